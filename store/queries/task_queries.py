"""Queries for the tasks that are open, due or done."""

from datetime import date, datetime
from itertools import islice
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    Text,
    bindparam,
    case,
    cast,
    func,
    or_,
)

from store.changelog import changes
from store.db.scope import Scope, user_select
from store.patches import Day, Short
from store.records.base import Record
from store.records.tasks import TABLE, Priority, Status, Task, deadline, is_overdue
from store.search import index, similarity
from store.search.listing import SpaceFilter, TextFilters
from store.time.schedules import TICK, day_start

_URGENCY = {"high": 0, "medium": 1, "low": 2}
_MOST_SIMILAR = 50
_THINGS = """shopping shop grocery grocerie supermarket store buy market hardware pharmacy chemist costco tesco aldi
    lidl ikea amazon walmart target packing pack wish wishlist gift present christma xma reading read book movie film
    watch watchlist show music song recipe ingredient food meal restaurant guest name idea bucket someday supplie"""
_CHECKLISTS = frozenset(_THINGS.split())
_c = TABLE.c
_IS_OPEN = _c.status.in_(("todo", "in_progress"))
_OPEN = user_select(TABLE, _IS_OPEN)
_OWN = _OPEN.where(_c.assignee.is_(None) | (_c.assignee == bindparam("user")) | (_c.user_id == bindparam("user")))
"""Leaves out what is somebody else's to do."""
_DUE_BY = _OWN.where(or_(_c.due_at <= bindparam("moment"), _c.due_day <= bindparam("day")))
_DUE_ON = _OWN.where(
    _c.due_at.between(bindparam("start"), bindparam("end")) | _c.due_day.between(bindparam("first"), bindparam("last"))
)
_REPEATING = _OWN.where(_c.schedule.is_not(None))
_MOST_LATER = 400
_LATELY_DONE = user_select(TABLE, _c.status == "done").order_by(_c.id.desc()).limit(_MOST_SIMILAR)
_AMONG = user_select(TABLE, _c.id.in_(bindparam("ids", expanding=True)))
_SOONEST = (
    func.coalesce(cast(_c.due_at, Text), cast(_c.due_day, Text)).nulls_last(),
    case(_URGENCY, value=_c.priority),
    _c.id,
)


def _is_due_by(scope: Scope, day: date) -> ColumnElement[bool]:
    return (_c.due_day <= day) | (_c.due_at < scope.local.day_end(day))


class TaskFilters(TextFilters, SpaceFilter):
    status: Status | None = None
    priority: Priority | None = None
    list: Short | None = None
    due_by: Day | None = None

    def condition(self, scope: Scope, kind: type[Record], name: str, value: Any) -> ColumnElement[bool]:
        if name == "list":
            return func.lower(_c.list) == func.lower(value)
        return _is_due_by(scope, value) if name == "due_by" else super().condition(scope, kind, name, value)

    def order(self, table: Table) -> tuple[Any, ...]:
        if self.status == "done":  # The same order, in a form that an index can give.
            return (_c.id.desc(),)
        return _c.status == "done", case((_c.status == "done", -_c.id), else_=0), *_SOONEST


def is_checklist(name: str | None) -> bool:
    """Whether a list holds things to buy, pack, read or watch, rather than work."""
    return bool(name) and not _CHECKLISTS.isdisjoint(
        word.removesuffix("s") for word in similarity.plain_words(name or "")
    )


def focus(scope: Scope, today: date, limit: int) -> list[Task]:
    """List the open tasks that most need doing: due by today, begun, urgent, and then the soonest. Not the shopping."""
    rank = case((_is_due_by(scope, today), 0), (_c.status == "in_progress", 1), (_c.priority == "high", 2), else_=3)
    is_work = _c.list.is_(None) | _c.list.not_in(list(filter(is_checklist, list_names(scope))))
    query = _OWN.where(is_work | (rank < 3))
    return changes.load(scope, Task, query.order_by(rank, *_SOONEST).limit(limit))


def _in_order(scope: Scope, query: Select[Any], **values: Any) -> list[Task]:
    local = scope.local

    def place(task: Task) -> tuple[bool, datetime, int, int]:
        return task.due is None, deadline(task, local) or local.now, _URGENCY[task.priority], task.id

    return sorted(changes.load(scope, Task, query, **values), key=place)


def unfinished(scope: Scope) -> list[Task]:
    """Soonest first, then those with no date; the more urgent first among equals."""
    return _in_order(scope, _OPEN)


def count_unfinished(scope: Scope) -> int:
    return scope.connection.scalar(scope.select(TABLE, _IS_OPEN).with_only_columns(func.count(_c.id))) or 0


def finished(scope: Scope) -> list[Task]:
    return changes.load(scope, Task, scope.select(TABLE, _c.status == "done").order_by(_c.id.desc()))


def finished_like(scope: Scope, words: str) -> list[Task]:
    """The newest, in which a slip may yet be recognised, and those of any age that have some of the words."""
    refs = index.matching(scope, similarity.keywords(words), [Task.KIND], _MOST_SIMILAR, every=False)
    older = changes.load(scope, Task, _AMONG, ids=[ref.id for ref in refs]) if refs else []
    found = {task.id: task for task in (*changes.load(scope, Task, _LATELY_DONE), *older) if task.status == "done"}
    return [found[number] for number in sorted(found, reverse=True)]


def due_by(scope: Scope, moment: datetime) -> list[Task]:
    """Unfinished tasks due at or before `moment`, or on a day that has begun by then."""
    return _in_order(scope, _DUE_BY, moment=moment, day=scope.local.date_of(moment))


def due_on(scope: Scope, first: date, last: date) -> list[Task]:
    local = scope.local
    start, end = day_start(first, local.zone), local.day_end(last) - TICK
    return _in_order(scope, _DUE_ON, start=start, end=end, first=first, last=last)


def repeating(scope: Scope) -> list[Task]:
    return changes.load(scope, Task, _REPEATING)


def due_later_on(scope: Scope, first: date, last: date) -> list[Task]:
    """List the later times that repeating tasks will have on some days, each as the task will be then."""
    local, later = scope.local, []
    start, end = day_start(first, local.zone), local.day_end(last) - TICK
    for task in repeating(scope):
        if task.schedule and not task.schedule.from_completion and not is_overdue(task, local):
            times = task.schedule.between(max(start, (deadline(task, local) or start) + TICK), end)
            by_day = {local.date_of(at): at for at in reversed(list(islice(times, _MOST_LATER)))}
            later += [task.but(due_at=at) if task.due_at else task.but(due_day=day) for day, at in by_day.items()][::-1]
    return later


def overdue(scope: Scope) -> list[Task]:
    return [task for task in due_by(scope, scope.now) if is_overdue(task, scope.local)]


def list_names(scope: Scope) -> dict[str, int]:
    """Each list that has ever had a task, with the number still open."""
    open_count = func.count(_c.id).filter(_IS_OPEN)
    query = scope.select(TABLE, _c.list.is_not(None)).with_only_columns(_c.list, open_count)
    shared = {space.name: 0 for space in scope.household.of_kind("list")}
    return shared | {name: count for name, count in scope.connection.execute(query.group_by(_c.list))}  # noqa: C416
