"""Queries over the change log.

`column.concat("")` keeps a column from being looked up in an index, which steers the query to a narrower index.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, func, select

from store.db.scope import Origin, Scope, user_select
from store.db.tables import changes as log
from store.records.base import Record, Ref

_BY_USER = (log.c.user_id == bindparam("user"), log.c.origin == "user")
_FOR_RECORD = (log.c.user_id == bindparam("user"), log.c.kind == bindparam("kind"), log.c.record_id == bindparam("id"))
_LAST_TOUCHED = select(func.max(log.c.at)).where(*_FOR_RECORD, log.c.origin.concat("") == "user")
_TOUCHED = select(log.c.kind, log.c.record_id, log.c.at).where(*_BY_USER, log.c.at > bindparam("since"))
_MAX_TOUCHED = 2000
_IS_OWN, _IS_ROUTINE = (log.c.origin == "user") | (log.c.origin == "import"), log.c.origin == "routine"
_AFTER = user_select(
    log,
    log.c.sequence > bindparam("sequence"),
    log.c.kind.concat("").in_(bindparam("kinds", expanding=True)),
    (_IS_OWN & (log.c.at < bindparam("own_before")))
    | (_IS_ROUTINE & (log.c.kind == "briefs"))
    | ~(_IS_OWN | _IS_ROUTINE),
).order_by(log.c.sequence)


@dataclass(frozen=True)
class LogEntry:
    sequence: int
    at: datetime
    origin: Origin
    ref: Ref
    before: Record | None
    after: Record | None
    actor_id: int | None


def _entry(scope: Scope, row: Row[Any]) -> LogEntry:
    before, after = (side and scope.kinds[row.kind].model_validate(side) for side in (row.before, row.after))
    return LogEntry(row.sequence, row.at, row.origin, Ref(kind=row.kind, id=row.record_id), before, after, row.actor)


def _entries(scope: Scope, *where: ColumnElement[bool]) -> list[LogEntry]:
    return [_entry(scope, row) for row in scope.connection.execute(scope.select(log, *where).order_by(log.c.sequence))]


def for_record(scope: Scope, ref: Ref) -> list[LogEntry]:
    """List what the user has done to a record and not undone, oldest first."""
    return [_entry(scope, row) for row in scope.rows(log, kind=ref.kind, record_id=ref.id, undoable=True)]


def entries_after(scope: Scope, sequence: int) -> list[LogEntry]:
    return _entries(scope, log.c.sequence > sequence)


def members_entries_after(scope: Scope, sequence: int) -> list[LogEntry]:
    """List what other members have done since a numbered change, but for what they did in a group's sight."""
    return _entries(scope, log.c.origin == "member", log.c.sequence > sequence)


def refs_after(scope: Scope, sequence: int, limit: int) -> list[tuple[int, Ref]]:
    """List the sequence number and record of each of the next changes."""
    query = scope.select(log, log.c.sequence > sequence).with_only_columns(log.c.sequence, log.c.kind, log.c.record_id)
    rows = scope.connection.execute(query.order_by(log.c.sequence).limit(limit))
    return [(row.sequence, Ref(kind=row.kind, id=row.record_id)) for row in rows]


def user_entries_between(scope: Scope, start: datetime, end: datetime) -> list[LogEntry]:
    """List what the user did in a period, and has not undone."""
    return _entries(scope, log.c.origin == "user", log.c.at >= start, log.c.at < end, log.c.undoable)


def plugin_entries_between(scope: Scope, kind: type[Record], start: datetime, end: datetime) -> list[LogEntry]:
    """List what plug-ins did to the records of a kind in a period."""
    return _entries(
        scope, log.c.origin == "plugin", log.c.at >= start, log.c.at < end, log.c.kind.concat("") == kind.KIND
    )


def creating_turn(scope: Scope, ref: Ref) -> int | None:
    row = scope.rows(log, kind=ref.kind, record_id=ref.id).first()
    return row.turn if row else None


def has_user_changes(scope: Scope, ref: Ref) -> bool:
    """Whether the user has created, changed or imported a record."""
    return any(row.origin in ("user", "import") for row in scope.rows(log, kind=ref.kind, record_id=ref.id))


def first_seen(scope: Scope, ref: Ref) -> datetime | None:
    row = scope.rows(log, kind=ref.kind, record_id=ref.id).first()
    return row.at if row else None


def last_user_edit(scope: Scope, ref: Ref) -> datetime | None:
    """Return when the user last changed a record."""
    return scope.run(_LAST_TOUCHED, kind=ref.kind, id=ref.id).scalar()


def user_edits_since(scope: Scope, since: datetime) -> list[tuple[Ref, datetime]]:
    """List the records that the user has changed, and when. Only the latest are kept, to bound memory."""
    rows = deque(scope.run(_TOUCHED, since=since), _MAX_TOUCHED)
    return [(Ref(kind=row.kind, id=row.record_id), row.at) for row in rows]


def user_entries_since(scope: Scope, kind: type[Record], since: datetime) -> list[LogEntry]:
    """List what the user has done to records of a kind since a moment, and not undone."""
    return _entries(scope, log.c.origin == "user", log.c.at > since, log.c.undoable, log.c.kind.concat("") == kind.KIND)


def entries_for_watch(scope: Scope, sequence: int, kinds: Collection[str], own_before: datetime) -> list[LogEntry]:
    """List the changes after a numbered one: the user's own only up to a moment, and of the scheduler's only briefs."""
    rows = scope.run(_AFTER, sequence=sequence, kinds=list(kinds), own_before=own_before)
    return [_entry(scope, row) for row in rows]


def written_since(scope: Scope, sequence: int) -> list[Record]:
    """List the records saved after a numbered change, as they are now."""
    saved = {entry.ref: entry.after for entry in entries_after(scope, sequence)}.values()
    return [record for record in saved if record and not record.is_side_effect]
