"""Runs a plug-in outside any turn, and commits its changes: for a section of a brief, a route or a command."""

import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import ValidationError

from gateway.plugins import effects, preferences, records
from gateway.plugins.catalog import Loaded
from gateway.plugins.context import RunContext, as_json, to_lines
from gateway.plugins.effects import Effects
from gateway.plugins.host import MOST_TRIES, Outcome, PluginHost
from gateway.plugins.worker import describe_crash
from secondbrain import PluginError
from store.accounts import tokens
from store.changelog import changes
from store.errors import ActionError, NotFoundError, UserError
from store.messages.model import Draft, Offer, heading
from store.records.base import Shape

T = TypeVar("T")

SECTION_SECONDS, ROUTE_SECONDS = 6.0, 10.0
_MOST_SECTION_LINES = 8


def _commit(host: PluginHost, user_id: int, wanted: Effects) -> bool:
    """Make a run's changes, with a receipt for its records. Return False if it has to rerun."""
    with host.writing(user_id) as scope:
        if effects.is_overtaken(scope, wanted):
            return False
        call, before = host.call(scope), changes.last_sequence(scope)
        changed = effects.commit(call, wanted)
        if lines := records.receipt(call, changed):
            span = {"after": before, "through": changes.last_sequence(scope)}
            about = tuple(record.ref for record, is_kept in changed[: len(lines)] if is_kept)
            undo = Offer("Undo", "plugins.undo", span, once=True)
            draft = Draft((heading(f"🔌 {wanted.title}"), *lines), (undo,), about, silent=True, outside=True)
            effects.post(scope, wanted, f"receipt:{secrets.token_hex(8)}", draft)
    return True


def run_and_commit(
    host: PluginHost, user_id: int, loaded: Loaded, work: Callable[[RunContext], T], *, part: str, seconds: float
) -> Outcome[T]:
    """Run some of a plug-in's code, and make its changes unless it has been switched off meanwhile."""
    for _ in range(MOST_TRIES):
        outcome = host.run(user_id, loaded, work, part=part, seconds=seconds)
        if outcome.effects.is_empty:
            return outcome
        with host.reading(user_id) as scope:
            if loaded.name not in host.switched_on(scope):
                return outcome
        try:
            if _commit(host, user_id, outcome.effects):
                return outcome
        except (ActionError, ValidationError) as error:
            reason = str(error) if isinstance(error, ActionError) else "its fields are not valid."
            host.note_problem(user_id, loaded.name, part, fault := f"A record from its {part} was refused: {reason}")
            host.on_crash(error)
            return Outcome(outcome.effects, error=fault, is_fault=True)
    return Outcome(outcome.effects, error=f"{loaded.title} is busy.", is_passing=True)


def report(host: PluginHost, user_id: int, outcome: Outcome[Any], part: str) -> None:
    """Keep why some unasked work was refused, for /plugins. Tell the user once, if it will not pass by itself."""
    if not outcome.error or outcome.is_fault:
        return
    if host.note_problem(user_id, outcome.effects.plugin, part, outcome.error) and not outcome.is_passing:
        with host.writing(user_id) as scope:
            draft = Draft((f"⚠️ {outcome.effects.title}: {outcome.error}",), outside=True)
            effects.post(scope, outcome.effects, f"problem:{part}:{scope.local.today}", draft)


def brief_sections(host: PluginHost, user_id: int) -> dict[str, list[str]]:
    """Gather the user's plug-ins' sections of the morning brief. One that fails is left out."""

    def gather(loaded: Loaded, title: str) -> list[str]:
        def work(context: RunContext) -> list[str]:
            lines = (line for text in loaded.declared.sections[title](context) for line in to_lines(text) if line)
            return list(lines)[:_MOST_SECTION_LINES]

        outcome = run_and_commit(host, user_id, loaded, work, part="section", seconds=SECTION_SECONDS)
        report(host, user_id, replace(outcome, is_passing=True), "section")
        return outcome.value or []

    wanted = [(loaded, title) for loaded in host.active(user_id) for title in loaded.declared.sections]
    sections: dict[str, list[str]] = {}
    with ThreadPoolExecutor() as pool:
        for (_, title), lines in zip(wanted, pool.map(lambda pair: gather(*pair), wanted), strict=True):
            sections.setdefault(title, []).extend(lines)
    return sections


def user_for_token(host: PluginHost, name: str, token: str) -> int | None:
    """Return whose token this is, if it is for this plug-in."""
    with host.keyring.database.read() as connection:
        user_id = tokens.user_id_for(connection, "plugin", token, host.keyring.clock())
    if user_id is None or name not in host.catalog.sources():
        return None
    with host.reading(user_id) as scope:
        return user_id if secrets.compare_digest(preferences.current_token(scope, host.keyring, name), token) else None


def answer_route(host: PluginHost, user_id: int, name: str, *, route: str, body: Shape) -> Shape:
    """Answer a request. A user's requests to one plug-in are taken one at a time."""
    loaded = next((one for one in host.active(user_id) if one.name == name), None)
    if loaded and loaded.problem:
        raise UserError(f"The {name} plug-in is not working. {loaded.problem}")
    if loaded is None or (function := loaded.declared.routes.get(route)) is None:
        raise NotFoundError(f"The {name} plug-in {'has no such route' if loaded else 'is off'}.")
    lock = host.locks[user_id, name, "route"]
    if not lock.acquire(timeout=ROUTE_SECONDS):
        raise UserError(f"{loaded.title} is busy.")
    try:

        def work(context: RunContext) -> Shape:
            return dict(as_json(function(context, body)))

        outcome = run_and_commit(host, user_id, loaded, work, part=f"route {route}", seconds=ROUTE_SECONDS)
    finally:
        lock.release()
    if outcome.error:
        raise (UserError if outcome.is_fault or outcome.is_passing else ActionError)(outcome.error)
    return outcome.value or {}


def run_command(host: PluginHost, user_id: int, loaded: Loaded, *, command: str, words: list[str]) -> None:
    """Run a command of the program, on this thread and with no time limit, since it may ask questions."""
    context = RunContext(host, user_id, loaded)
    with host.reading(user_id) as scope:
        if not preferences.may_use(scope, loaded):
            raise UserError(f"{loaded.title} is only for the owner. Unset SECONDBRAIN_USER.")
    try:
        loaded.declared.commands[command](context, words)
        if not (context.effects.is_empty or _commit(host, user_id, context.effects)):
            raise UserError(f"{loaded.title} was busy, and nothing was saved. Run that again.")
    except (PluginError, ActionError) as error:
        raise UserError(str(error)) from None
    except (UserError, OSError):
        raise
    except Exception as error:
        raise UserError(f"{loaded.title} failed: {describe_crash(error, host.catalog.folder)}: {error}") from None
