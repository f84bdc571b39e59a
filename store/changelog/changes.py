"""The one write path for records, and the log that it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Executable, bindparam, func, select

from store.changelog import outside
from store.db import tables
from store.db.scope import Scope, user_select
from store.queues import jobs
from store.records.base import Record, Ref
from store.search import index, relations

R = TypeVar("R", bound=Record)
_log, _users = tables.changes, tables.users
_LAST_SEQUENCE = select(_users.c.last_change).where(_users.c.id == bindparam("user"))
_LAST_UNDOABLE = (
    user_select(_log, _log.c.undoable).with_only_columns(_log.c.turn).order_by(_log.c.sequence.desc()).limit(1)
)
# Updating the user's row is the lock under which sequence numbers are taken.
_TAKE_SEQUENCE = (
    _users.update()
    .where(_users.c.id == bindparam("user"))
    .values(last_change=_users.c.last_change + bindparam("count"))
    .returning(_users.c.last_change)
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


def load(scope: Scope, kind: type[R], query: Executable, **values: Any) -> list[R]:
    return [kind.model_validate(row._asdict()) for row in scope.run(query, **values)]


def find(scope: Scope, kind: type[R], /, **columns: Any) -> list[R]:
    return [kind.model_validate(row._asdict()) for row in scope.rows(kind.TABLE, **columns)]


def get(scope: Scope, kind: type[R], record_id: int) -> R | None:
    return next(iter(find(scope, kind, id=record_id)), None)


def get_by_ref(scope: Scope, ref: Ref) -> Record | None:
    return get(scope, scope.kinds[ref.kind], ref.id)


def save(scope: Scope, record: R) -> R:
    """Create or replace a record, log the change and schedule its job. Return it as the database now has it."""
    kind = type(record)
    table = kind.TABLE
    before = get(scope, kind, record.id) if record.id else None
    if before == record:
        return record
    values = record.model_dump(exclude=set() if record.id else {"id"})
    record_id = record.id
    if before:
        scope.update_rows(table, {"id": values.pop("id")}, **values)
    else:
        record_id = scope.insert(table, **values)
    saved = get(scope, kind, record_id)
    assert saved is not None
    _log_changes(scope, [Change(before, saved)])
    return saved


def create_all(scope: Scope, records: Sequence[R]) -> list[R]:
    """Create some records of one kind as `save` would, in a few statements for them all."""
    if not records:
        return []
    kind = type(records[0])
    table, rows = kind.TABLE, [{"user_id": scope.user_id, **record.model_dump(exclude={"id"})} for record in records]
    inserted = scope.connection.execute(table.insert().returning(*table.c), rows)
    saved = [kind.model_validate(row._asdict()) for row in sorted(inserted, key=lambda row: row.id)]
    _log_changes(scope, [Change(None, record) for record in saved])
    return saved


def seed(scope: Scope, record: Record) -> None:
    """Insert a record that a new user starts with. That changes nothing of theirs, so it is not logged."""
    record_id = scope.insert(record.TABLE, **record.model_dump(exclude={"id"}))
    if record.wakes_at:
        jobs.schedule(scope, record.KIND, record_id, due_at=record.wakes_at)


def delete(scope: Scope, record: Record) -> None:
    table = record.TABLE
    scope.connection.execute(scope.delete(table, table.c.id == record.id))
    _log_changes(scope, [Change(record, None)])


def remove(scope: Scope, record: Record) -> None:
    """Delete a record, and what depends on it."""
    delete(scope, record)
    record.update_dependents(scope)


def _log_changes(scope: Scope, made: Sequence[Change]) -> None:
    """Log some changes, and bring the alarms, the marks of outside text and the search index into step."""
    last = scope.connection.execute(_TAKE_SEQUENCE, {"user": scope.user_id, "count": len(made)}).scalar_one()
    common = {"turn": scope.turn, "origin": scope.origin, "undoable": scope.origin == "user", "at": scope.now}
    rows = []
    for sequence, change in enumerate(made, last - len(made) + 1):
        record, before, after = change.record, change.before, change.after
        own = {"sequence": sequence, "kind": record.KIND, "record_id": record.id, "before": before, "after": after}
        rows.append(common | own)
        wakes_at = after.wakes_at if after else None
        if wakes_at or (before and before.wakes_at):
            jobs.schedule(scope, record.KIND, record.id, due_at=wakes_at)
        if before and (after is None or (before.label, before.body) != (after.label, after.body)):
            relations.delete_for_record(scope, record.ref)
    scope.insert_all(_log, rows)
    kept = (change for change in made if change.after)
    outside.mark(scope, *(change.record.ref for change in kept if _brings_outside_text(scope, change)))
    if scope.origin != "routine":
        jobs.wake_scan(scope)
    index.update(scope, [(change.before, change.after) for change in made])
    for change in made:
        change.record.on_change(scope, change.before, change.after)


def _brings_outside_text(scope: Scope, change: Change) -> bool:
    return scope.origin == "sync" or (change.record.is_outside and not change.before)


def in_turns(scope: Scope, *turns: int) -> list[Change]:
    """List the net changes of some turns that are not undone: one per record, in the order first touched."""
    query = scope.select(_log, _log.c.turn.in_(turns), _log.c.undoable)
    net: dict[tuple[str, int], Change] = {}
    # Asked to sort them, SQLite would walk the user's whole log.
    for row in sorted(scope.connection.execute(query), key=lambda row: row.sequence):
        key = (row.kind, row.record_id)
        before, after = (side and scope.kinds[row.kind].model_validate(side) for side in (row.before, row.after))
        net[key] = Change(net[key].before if key in net else before, after)
    return [change for change in net.values() if change.before != change.after]


def last_sequence(scope: Scope) -> int:
    """Return the sequence number of the user's latest change."""
    return int(scope.connection.execute(_LAST_SEQUENCE, {"user": scope.user_id}).scalar_one())


def last_undoable_turn(scope: Scope) -> int | None:
    turn: int | None = scope.run(_LAST_UNDOABLE).scalar()
    return turn


def is_superseded(scope: Scope, change: Change) -> bool:
    current = get_by_ref(scope, change.record.ref)
    if current is None or change.after is None:
        return current is not change.after
    ignored = current.BOOKKEEPING
    return current.model_dump(exclude=ignored) != change.after.model_dump(exclude=ignored)


def revert(scope: Scope, change: Change) -> None:
    current = get_by_ref(scope, change.record.ref)
    if change.before:
        save(scope, change.before.restored(scope.now, current))
    elif current:
        delete(scope, current)


def disable_undo(scope: Scope, turn: int) -> None:
    scope.connection.execute(scope.update(_log, _log.c.turn == turn).values(undoable=False))


def prune(scope: Scope, before: datetime) -> None:
    """Delete the log of the scheduler's own bookkeeping. What the user did is kept."""
    scope.connection.execute(scope.delete(_log, _log.c.origin == "routine", _log.c.at < before))


def prune_orphan_jobs(scope: Scope) -> None:
    """Delete any job whose record is gone. Normally a job goes when it has run."""
    job = tables.jobs.c
    for kind in scope.connection.scalars(scope.select(tables.jobs).with_only_columns(job.kind).distinct()).all():
        if kind in scope.kinds:
            table = scope.kinds[kind].TABLE
            has_record = select(table.c.id).where(table.c.id == job.record_id).exists()
            scope.connection.execute(scope.delete(tables.jobs, job.kind == kind, ~has_record))


def erase(scope: Scope, record: Record) -> None:
    """Delete a record and its history. The log keeps only that it changed, so that its vectors are dropped too."""
    delete(scope, record)
    clear_history(scope, record.ref)


def clear_history(scope: Scope, ref: Ref) -> None:
    scope.update_rows(_log, {"kind": ref.kind, "record_id": ref.id}, before=None, after=None, undoable=False)


def count(scope: Scope, kind: type[Record]) -> int:
    table = kind.TABLE
    return scope.connection.scalar(scope.select(table).with_only_columns(func.count(table.c.id))) or 0
