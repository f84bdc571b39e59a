"""Runs a plug-in's action within a turn."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import secondbrain
from connectors.services import ProviderError
from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.plugins import effects, preferences, records
from gateway.plugins.arguments import ArgumentError
from gateway.plugins.catalog import Loaded
from gateway.plugins.context import RunContext, to_lines
from gateway.plugins.host import MOST_TRIES, PluginHost
from store.errors import ActionError, FieldError

T = TypeVar("T")

ACTION_SECONDS = 15.0


class Request(Arguments):
    plugin: str
    action: str
    arguments: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies it)


def outside_transaction(call: Call, key: tuple[object, ...], work: Callable[[PluginHost], T]) -> T:
    """Do work that may run a plug-in's code. The turn is rolled back for it, and run again."""
    host = call.site.plugins
    assert host is not None
    result = call.fetch(("plugins", *key), lambda _: work(host))
    assert not isinstance(result, ProviderError)
    return result


def load(call: Call, name: str) -> Loaded:
    """Return a plug-in that works and that the user may use, or say why not."""
    loaded = outside_transaction(call, ("load", name), lambda host: host.catalog.load(name))
    if loaded.problem:
        raise ActionError(f"The {name} plug-in is not working. {loaded.problem}")
    if not preferences.may_use(call.scope, loaded):
        raise ActionError(f"{loaded.title} reads the host, so it is only for the owner of this Second Brain.")
    return loaded


def run(call: Call, loaded: Loaded, request: Request) -> Reply:
    """Run an action, make its changes in this turn, and reply with its words and our own receipts."""
    if (declared := loaded.declared.actions.get(request.action)) is None:
        raise ActionError(f"{loaded.title} no longer has that.")
    try:
        arguments = loaded.signatures[request.action].read(request.arguments, call.as_sent)
    except ArgumentError as error:
        raise ActionError(str(error)) from None

    def work(context: RunContext) -> Reply | None:
        answer = declared.function(context, **arguments)
        if declared.read_only and context.effects.records:
            raise ValueError("A read-only action cannot save or delete records.")
        answer = secondbrain.Reply(answer) if isinstance(answer, str) else answer
        return None if answer is None else Reply(to_lines(answer.text), context.offers(answer.buttons))

    user_id, part = call.scope.user_id, f"action {request.action}"
    for attempt in range(MOST_TRIES):
        key = ("run", request.model_dump_json(), attempt)
        outcome = outside_transaction(
            call, key, lambda host: host.run(user_id, loaded, work, part=part, seconds=ACTION_SECONDS)
        )
        if outcome.error:
            return Reply((outcome.error,), topic="plugins", outside=True)
        if outcome.value is None:
            raise NoMatchError(say(f"{loaded.title} has no answer to that."))
        if not effects.is_overtaken(call.scope, outcome.effects):
            # What a question caches is not the user's to undo.
            writer = replace(call, scope=replace(call.scope, origin="plugin")) if declared.read_only else call
            try:
                changed = effects.commit(writer, outcome.effects)
            except FieldError as error:
                raise ActionError(f"{loaded.title} gave a record that I can't save. {error}") from None
            lines = (*records.receipt(call, changed), outcome.value.text)
            about = tuple(record.ref for record, _ in changed if record.KIND not in records.QUIET_KINDS)
            return Reply(to_lines("\n".join(lines) or "👍"), outcome.value.offers, about, outside=True)
    raise ActionError(f"{loaded.title} is busy, and nothing was changed. Try again.")
