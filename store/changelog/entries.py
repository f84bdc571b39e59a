"""Appends changes to one user's log."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam

from store.changelog import outside
from store.db.scope import Origin, Scope
from store.db.tables import changes as log
from store.db.tables import users
from store.queues import jobs
from store.records.base import Record
from store.search import relations
from store.spaces.shareable import space_of

# Updating the user's row is the lock under which sequence numbers are taken.
_TAKE_SEQUENCE = (
    users.update()
    .where(users.c.id == bindparam("user"))
    .values(last_change=users.c.last_change + bindparam("count"))
    .returning(users.c.last_change)
)


@dataclass(frozen=True)
class Change:
    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record is not None
        return record

    @property
    def is_move(self) -> bool:
        """Whether the record has gone from one space to another."""
        return bool(self.before and self.after) and space_of(self.before) != space_of(self.after)


def append(scope: Scope, made: Sequence[Change], origin: Origin, *, actor_id: int) -> None:
    """Log some changes, mark the outside text in them, and wake what follows the log."""
    last = scope.connection.execute(_TAKE_SEQUENCE, {"user": scope.user_id, "count": len(made)}).scalar_one()
    common = {"turn": scope.turn, "origin": origin, "undoable": origin == "user", "actor": actor_id, "at": scope.now}
    rows = []
    for sequence, change in enumerate(made, last - len(made) + 1):
        record, before, after = change.record, change.before, change.after
        own = {"sequence": sequence, "kind": record.KIND, "record_id": record.id, "before": before, "after": after}
        rows.append(common | own)
        if before and (after is None or (before.label, before.body) != (after.label, after.body)):
            relations.delete_for_record(scope, record.ref)
    scope.insert_all(log, rows)
    kept = (change for change in made if change.after)
    outside.mark(scope, *(change.record.ref for change in kept if _brings_outside_text(change, origin)))
    if origin != "routine":
        jobs.wake_scan(scope)
    if any(space_of(change.before) or space_of(change.after) for change in made if change.record.KIND == "tasks"):
        jobs.bring_forward(scope, jobs.LIVE_LISTS)


def _brings_outside_text(change: Change, origin: Origin) -> bool:
    """Every shared record does, since its wording names other members even where they have not changed it."""
    return (
        origin in ("sync", "plugin") or bool(space_of(change.after)) or (change.record.is_outside and not change.before)
    )
