"""Runs one action by name, for a form or a program. A write is a turn like any other, so it can be undone."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from connectors.keyring import Keyring
from gateway import execute
from gateway.base import Call, NoMatchError, Site
from gateway.fetching import Fetcher
from gateway.registry import Action, Registry
from gateway.turn import dispatch, replies
from routines.memory.recall import Recall
from store import telemetry, time_limit
from store.changelog import changes
from store.db import tables
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import ActionError, InvalidError, TimeLimitError
from store.messages import buttons, notices, refusals
from store.messages.model import Incoming
from store.queues import inbox
from store.records.files import Upload
from store.text import clean_text
from store.time.schedules import Clock

AWAITING_APPROVAL = "Others would hear of that, so nothing has changed. The user has been asked to approve it."


@dataclass(frozen=True)
class DirectResult:
    data: dict[str, Any]
    turn: int | None = None
    undo_token: str | None = None
    is_waiting: bool = False
    """Whether it waits for the user's tap, with nothing changed yet."""


def describe_errors(errors: list[Any]) -> str:
    """Describe validation errors field by field. Pydantic's own text would echo the whole input."""
    fields = ((".".join(map(str, error["loc"])) or "body", error["msg"]) for error in errors[:10])
    return clean_text("; ".join(f"{name}: {message.removeprefix('Value error, ')}" for name, message in fields))


class ActionRunner:
    def __init__(
        self, database: Database, clock: Clock, site: Site, registry: Registry, keyring: Keyring, recall: Recall | None
    ) -> None:
        self._database, self._clock, self._site = database, clock, site
        self._registry, self._keyring, self._recall = registry, keyring, recall

    def run(
        self,
        user_id: int,
        name: str,
        arguments: dict[str, Any],
        *,
        is_present: bool = False,
        uploads: tuple[Upload, ...] = (),
        once: str | None = None,
    ) -> DirectResult:
        """Run an action, or raise ActionError and change nothing. Unless the user `is_present`, approvals are sent.

        A write with the `once` of an earlier one is not made again. It gives that one's turn, and no data.
        """
        action, fetcher = self._registry.actions[name], Fetcher(self._keyring, self._recall, lambda: None)
        work = (
            self._read if action.is_query else partial(self._write, is_present=is_present, uploads=uploads, once=once)
        )
        try:
            with telemetry.span("turn", channel="api", topic=action.topic, effect=action.effect):
                return fetcher.run(lambda: work(user_id, action, arguments, fetcher=fetcher))
        except ValidationError as invalid:
            error: ActionError = InvalidError(describe_errors(invalid.errors()))
        except NoMatchError as missing:
            error = ActionError(missing.reply.text)
        except TimeLimitError as overrun:
            error = ActionError(str(overrun))
        except ActionError as refused:
            error = refused
        if action.effect != "read":
            with self._database.write() as connection:
                refusals.add(Scope(connection, user_id, self._clock()), name, clean_text(str(error)))
        raise error

    def created(self, user_id: int, kind: str, once_prefix: str) -> int | None:
        """Return the id of a record that was made by a write whose `once` begins so."""
        with self._database.read() as connection:
            scope = Scope(connection, user_id, self._clock())
            written = changes.in_turns(scope, *inbox.turns_by_key(scope, "web", f"{user_id}:{once_prefix}"))
        made = (change.after for change in written if change.after and not change.before)
        return next((record.id for record in made if kind == record.KIND), None)

    def _call(self, scope: Scope, fetcher: Fetcher) -> Call:
        return Call(scope, self._site, self._registry, fetcher=fetcher, channel="web")

    def _read(self, user_id: int, action: Action[Any], arguments: dict[str, Any], fetcher: Fetcher) -> DirectResult:
        with self._database.read() as connection, time_limit.limited():
            call = self._call(Scope(connection, user_id, self._clock()), fetcher)
            return DirectResult(action(call, **arguments).data)

    def _write(
        self,
        user_id: int,
        action: Action[Any],
        arguments: dict[str, Any],
        fetcher: Fetcher,
        *,
        is_present: bool,
        uploads: tuple[Upload, ...],
        once: str | None,
    ) -> DirectResult:
        with self._database.write() as connection, time_limit.limited():
            scope = Scope(connection, user_id, self._clock(), origin="user")
            key = f"{user_id}:{once}" if once else buttons.new_token()
            if (entry := inbox.add(scope, "web", Incoming(kind="press", sent_at=scope.now), key=key)) is None:
                return DirectResult({}, scope.rows(tables.inbox, channel="web", key=key).one().id)
            scope.turn = entry.id
            inbox.finish(scope, entry)
            reply = execute.perform(replace(self._call(scope, fetcher), uploads=uploads), action, arguments)
            is_waiting = any(offer.lasts for offer in reply.offers)
            if is_waiting and not is_present:
                draft = replace(reply, lines=("A program has asked for a change.", *reply.lines))
                notices.post(scope, draft, key=f"approval:{entry.id}", source="system", title="A change needs your tap")
                return DirectResult({}, is_waiting=True)
            reply = dispatch.with_undo(scope, reply)
            stored = zip(reply.offers, replies.send(scope, entry, reply).buttons, strict=False)
            undo_token = next((button.token for offer, button in stored if offer.action == "history.undo"), None)
            return DirectResult(reply.data, entry.id, undo_token, is_waiting=is_waiting)
