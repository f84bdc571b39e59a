"""Runs one action by name, for a form or a program. A write is a turn like any other, so it can be undone."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from connectors.keyring import Keyring
from gateway import acting, replying
from gateway.actions.catalog import ACTIONS
from gateway.actions.declaring import Action, Call, Missing, Refusal, Site
from gateway.fetching import Fetcher
from routines.recall import Recall
from store import buttons, inbox, notices, refusals
from store.engine import Database
from store.messages import Incoming, Message, tidy
from store.schedules import Clock
from store.scope import Scope

WAITING = "Others would hear of that, so nothing has changed. The user has been asked to approve it."


@dataclass(frozen=True)
class Done:
    data: dict[str, Any]
    turn: int | None = None
    receipt: Message | None = None
    is_waiting: bool = False
    """Nothing has changed, and it takes the user's tap."""


def faults(errors: list[Any]) -> str:
    """Names each field. Pydantic's own words would echo the whole input."""
    named = (
        f"{'.'.join(map(str, one['loc'])) or 'body'}: {one['msg'].removeprefix('Value error, ')}" for one in errors[:10]
    )
    return tidy("; ".join(named))


class Direct:
    def __init__(self, database: Database, clock: Clock, site: Site, keyring: Keyring, recall: Recall | None) -> None:
        self._recall = recall
        self._database, self._clock, self._site, self._keyring = database, clock, site, keyring

    def run(self, user_id: int, name: str, arguments: dict[str, Any], *, is_present: bool = False) -> Done:
        """Raises Refusal, having changed nothing. Unless the user `is_present`, an approval goes as a notice."""
        from gateway.operations import OPERATIONS

        action, fetcher = OPERATIONS.get(name) or ACTIONS[name], Fetcher(self._keyring, self._recall, lambda: None)
        work = (
            self._read
            if name in OPERATIONS and action.effect == "read"
            else partial(self._write, is_present=is_present)
        )
        try:
            return fetcher.around(lambda: work(user_id, action, arguments, fetcher))
        except ValidationError as error:
            refusal = Refusal(faults(error.errors()))
        except Missing as missing:
            refusal = Refusal(missing.reply.text)
        except Refusal as refused:
            refusal = refused
        if action.effect != "read":
            with self._database.write() as connection:
                refusals.note(Scope(connection, user_id, self._clock()), name, tidy(str(refusal)))
        raise refusal

    def _call(self, scope: Scope, fetcher: Fetcher) -> Call:
        return Call(scope, scope.now, self._site, ACTIONS, fetcher=fetcher, channel="web")

    def _read(self, user_id: int, action: Action[Any], arguments: dict[str, Any], fetcher: Fetcher) -> Done:
        with self._database.read() as connection:
            return Done(action(self._call(Scope(connection, user_id, self._clock()), fetcher), **arguments).data)

    def _write(
        self, user_id: int, action: Action[Any], arguments: dict[str, Any], fetcher: Fetcher, *, is_present: bool
    ) -> Done:
        with self._database.write() as connection:
            scope = Scope(connection, user_id, self._clock(), "user")
            entry = inbox.add(scope, "web", Incoming(kind="press", sent_at=scope.now), key=buttons.new_token())
            assert entry is not None
            scope.turn = entry.id
            inbox.finish(scope, entry)
            reply = acting.perform(self._call(scope, fetcher), action, arguments)
            is_waiting = any(offer.lasts for offer in reply.offers)
            if is_waiting and not is_present:
                asking = replace(reply, lines=("A program has asked for a change.", *reply.lines))
                notices.post(
                    scope, asking, key=f"approval:{entry.id}", source="system", title="A change needs your tap"
                )
                return Done({}, is_waiting=True)
            return Done(reply.data, entry.id, replying.answer(scope, entry, acting.with_undo(scope, reply)), is_waiting)
