"""Filtered and paged listings of records. The database does both, so a page costs the same however many there are."""

import json
from datetime import date
from typing import Any, TypeVar

from sqlalchemy import Select, Text, and_, case, cast, func, true

from store import changes, index, tables
from store.records import Record, Task
from store.scope import Scope

R = TypeVar("R", bound=Record)

_tasks, _notes, _people, _reminders = tables.tasks.c, tables.notes.c, tables.people.c, tables.reminders.c
_DUE = func.coalesce(cast(_tasks.due_at, Text), cast(_tasks.due_day, Text))
_URGENCY = case({"high": 0, "medium": 1}, value=_tasks.priority, else_=2)
_ORDERS: dict[str, tuple[Any, ...]] = {
    "tasks": (
        _tasks.status == "done",
        case((_tasks.status == "done", -_tasks.id), else_=0),
        _DUE.nulls_last(),
        _URGENCY,
    ),
    "notes": (_notes.pinned.desc(), _notes.id.desc()),
    "people": (func.lower(_people.name),),
    "links": (tables.links.c.id.desc(),),
    "captures": (tables.captures.c.id.desc(),),
    "briefs": (tables.briefs.c.made_at.desc(), tables.briefs.c.id.desc()),
    "events": (tables.events.c.first_at,),
    "reminders": (_reminders.paused, tables.jobs.c.due_at),
}
_MOST_LOOKED_AT = 2000


def _condition(scope: Scope, kind: type[Record], name: str, value: Any) -> Any:
    columns = changes.table_of(kind).c
    match name:
        case "q":
            return columns.id.in_(index.ids_with(scope, value, kind.KIND))
        case "tag":
            return cast(columns.tags, Text).contains(
                json.dumps(value.lstrip("#").lower(), ensure_ascii=False), autoescape=True
            )
        case "tags":
            return and_(true(), *(_condition(scope, kind, "tag", tag) for tag in value))
        case "due_by":
            return (columns.due_day <= value) | (columns.due_at < scope.local.day_end(value))
        case "contacted_since":
            return columns.last_contact >= value
        case "not_contacted_since":
            return columns.last_contact.is_(None) | (columns.last_contact < value)
        case "relationship" | "list":
            return func.lower(columns[name]) == func.lower(value)
    return columns[name] == value


def _filtered(scope: Scope, kind: type[Record], filters: dict[str, Any]) -> Select[Any]:
    table, jobs = changes.table_of(kind), tables.jobs.c
    query = scope.select(table, *(_condition(scope, kind, name, value) for name, value in filters.items()))
    if table is tables.reminders:  # One that has fired for the last time is over.
        alarm = (jobs.user_id == table.c.user_id) & (jobs.kind == kind.KIND) & (jobs.record_id == table.c.id)
        query = query.outerjoin(tables.jobs, alarm).where(jobs.id.is_not(None) | table.c.paused)
    return query


def page(scope: Scope, kind: type[R], filters: dict[str, Any], offset: int, limit: int) -> tuple[list[R], int]:
    """With how many there are in all."""
    query, table = _filtered(scope, kind, filters), changes.table_of(kind)
    total = scope.connection.scalar(query.with_only_columns(func.count(table.c.id))) or 0
    is_done = filters.get("status") == "done"  # The same order, in a form that an index can give.
    ordered = query.order_by(_tasks.id.desc()) if is_done else query.order_by(*_ORDERS.get(kind.KIND, ()), table.c.id)
    return changes.load(scope, kind, ordered.offset(offset).limit(limit)), total


def commonest(scope: Scope, kind: type[Record], field: str, limit: int) -> list[str]:
    """The values of a field, or the tags, among the newest records: what is worth offering as a filter."""
    table, counts = changes.table_of(kind), dict[str, int]()
    query = scope.select(table, table.c[field].is_not(None)).with_only_columns(table.c[field])
    for value in scope.connection.scalars(query.order_by(table.c.id.desc()).limit(_MOST_LOOKED_AT)):
        for one in value if isinstance(value, list) else [value]:
            counts[one] = counts.get(one, 0) + 1
    return sorted(sorted(counts, key=lambda one: -counts[one])[:limit])


def focus(scope: Scope, today: date, limit: int) -> list[Task]:
    """The open tasks that most need doing: due by today, begun, urgent, and then the soonest. Not the shopping."""
    is_due = (_tasks.due_day <= today) | (_tasks.due_at < scope.local.day_end(today))
    rank = case((is_due, 0), (_tasks.status == "in_progress", 1), (_tasks.priority == "high", 2), else_=3)
    query = scope.select(tables.tasks, _tasks.status != "done", _tasks.list.is_(None) | (rank < 3))
    return changes.load(scope, Task, query.order_by(rank, _DUE.nulls_last(), _URGENCY, _tasks.id).limit(limit))
