"""The one write path for records, and the log that it keeps."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Executable, bindparam, func, select

from store.changelog import entries, fan_out
from store.changelog.entries import Change
from store.db import tables
from store.db.scope import Scope, user_select
from store.errors import ActionError
from store.queues import jobs
from store.records.base import Record, Ref
from store.search import index
from store.spaces.shareable import NOT_SHARED, check_member, space_of

R = TypeVar("R", bound=Record)
_log, _users = tables.changes, tables.users
_FENCE = "undo"
_LAST_SEQUENCE = select(_users.c.last_change).where(_users.c.id == bindparam("user"))
_LAST_UNDOABLE = (
    user_select(_log, _log.c.undoable, func.coalesce(_log.c.actor, _log.c.user_id) == bindparam("actor"))
    .with_only_columns(_log.c.turn)
    .order_by(_log.c.sequence.desc())
    .limit(1)
)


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
    before, saved = _write(scope, record)
    if before != saved:
        _log_changes(scope, [Change(before, saved)])
    return saved


def save_all(scope: Scope, records: Iterable[Record]) -> None:
    """Save some records as `save` would, and log them together."""
    if made := [change for record in records if (change := Change(*_write(scope, record))).before != change.after]:
        _log_changes(scope, made)


def _write(scope: Scope, record: R) -> tuple[R | None, R]:
    kind, table = type(record), record.TABLE
    before = get(scope, kind, record.id) if record.id else None
    if record.id and before is None and is_out_of_reach(scope, record.ref):
        raise ActionError(NOT_SHARED)
    if before == record or before == (record := record.checked(scope, before)):
        return before, record
    values = record.model_dump(exclude=set() if record.id else {"id"}) | {"user_id": _owner_id(scope, record)}
    record_id = record.id
    if before:
        scope.update_rows(table, {"id": values.pop("id")}, **values)
    else:
        record_id = scope.insert(table, **values)
    saved = get(scope, kind, record_id)
    assert saved is not None
    return before, saved


def _owner_id(scope: Scope, record: Record | None) -> int:
    return space_of(record) or scope.user_id


def is_out_of_reach(scope: Scope, ref: Ref) -> bool:
    """Whether a record exists where the user cannot see it."""
    table = scope.kinds[ref.kind].TABLE
    return scope.connection.scalar(select(table.c.user_id).where(table.c.id == ref.id)) not in (None, *scope.owner_ids)


def create_all(scope: Scope, records: Sequence[R]) -> list[R]:
    """Create some records of one kind as `save` would, in a few statements for them all."""
    if not records:
        return []
    kind = type(records[0])
    table, checked = kind.TABLE, (record.checked(scope, None) for record in records)
    rows = [{"user_id": _owner_id(scope, record), **record.model_dump(exclude={"id"})} for record in checked]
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
    if space_id := space_of(record):
        check_member(scope, space_id)
    if scope.connection.execute(scope.delete(table, table.c.id == record.id)).rowcount:
        _log_changes(scope, [Change(record, None)])


def remove(scope: Scope, record: Record) -> None:
    """Delete a record, and what depends on it."""
    delete(scope, record)
    record.update_dependents(scope)


def _log_changes(scope: Scope, made: Sequence[Change]) -> None:
    """Log some changes for all who can see them, and bring the alarms and the search index into step."""
    for change in made:
        _set_alarm(scope, change)
    index.update(scope, [(change.before, change.after) for change in made])
    entries.append(scope, made, scope.origin, actor_id=scope.actor_id)
    fan_out.to_members(scope, made)
    for change in made:
        change.record.on_change(scope, change.before, change.after)
        for kind in scope.kinds.values() if change.is_move else ():
            kind.follow_move(scope, change.record)


def _set_alarm(scope: Scope, change: Change) -> None:
    """Set a record's job. That of a shared record is its space's."""
    record, before, after = change.record, change.before, change.after
    if before and before.wakes_at and (change.is_move or not (after and after.wakes_at)):
        jobs.schedule(scope.of(_owner_id(scope, before)), record.KIND, record.id, due_at=None)
    if after and after.wakes_at:
        jobs.schedule(scope.of(_owner_id(scope, after)), record.KIND, record.id, due_at=after.wakes_at)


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
    turn: int | None = scope.run(_LAST_UNDOABLE, actor=scope.actor_id).scalar()
    return turn


def actor_of(scope: Scope, turn: int) -> int | None:
    """Return who made the changes of a turn."""
    row = scope.rows(_log, turn=turn).first()
    return (row.actor or scope.user_id) if row else None


def has_changed_hands(scope: Scope, change: Change) -> bool:
    """Whether a record is not in the space that a change left it in. Reverting could then show it to others."""
    current, ref = get_by_ref(scope, change.record.ref), change.record.ref
    if current:
        return space_of(current) != space_of(change.record)
    return is_out_of_reach(scope, ref) or space_of(change.before) not in (None, *scope.owner_ids)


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


def fence_undo(scope: Scope) -> None:
    """Note that this turn has done something which Undo cannot take back, so that "undo" does not reach past it."""
    scope.put(tables.cursors, {"name": _FENCE}, sequence=scope.turn or 0, piece=0)


def pass_fence(scope: Scope, turn: int | None) -> bool:
    """Remove the note, and return whether it stood in the way of undoing a turn."""
    fence = scope.rows(tables.cursors, name=_FENCE).first()
    scope.connection.execute(scope.delete(tables.cursors, tables.cursors.c.name == _FENCE))
    return fence is not None and fence.sequence > (turn or 0)


def disable_undo(scope: Scope, turn: int) -> None:
    scope.connection.execute(scope.update(_log, _log.c.turn == turn).values(undoable=False))


def prune(scope: Scope, before: datetime) -> None:
    """Delete the log of the scheduler's own bookkeeping, and of plug-ins. What the user did is kept."""
    scope.connection.execute(scope.delete(_log, _log.c.origin.in_(("routine", "plugin")), _log.c.at < before))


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
