"""Queries over tasks."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Select, bindparam, func, or_

from store import changes, index, likeness
from store.records import Task
from store.schedules import TICK, day_start
from store.scope import Scope, own
from store.tables import tasks
from store.wording import Local

_IS_OPEN = tasks.c.status.in_(("todo", "in_progress"))
_OPEN = own(tasks, _IS_OPEN)
_DUE_BY = _OPEN.where(or_(tasks.c.due_at <= bindparam("moment"), tasks.c.due_day <= bindparam("day")))
_DUE_ON = _OPEN.where(
    tasks.c.due_at.between(bindparam("start"), bindparam("end"))
    | tasks.c.due_day.between(bindparam("first"), bindparam("last"))
)
_MOST_LIKE = 50
_LATELY_DONE = own(tasks, tasks.c.status == "done").order_by(tasks.c.id.desc()).limit(_MOST_LIKE)
_AMONG = own(tasks, tasks.c.id.in_(bindparam("ids", expanding=True)))
_URGENCY = {"high": 0, "medium": 1, "low": 2}


def deadline(task: Task, local: Local) -> datetime | None:
    """The last moment at which it is not overdue. A task due on a day has all of that day."""
    return local.day_end(task.due_day) - TICK if task.due_day else task.due_at


def is_overdue(task: Task, local: Local) -> bool:
    return task.status != "done" and (deadline(task, local) or local.now) < local.now


def _in_order(scope: Scope, query: Select[Any], **values: Any) -> list[Task]:
    local = scope.local

    def place(task: Task) -> tuple[bool, datetime, int, int]:
        return task.due is None, deadline(task, local) or local.now, _URGENCY[task.priority], task.id

    return sorted(changes.load(scope, Task, query, **values), key=place)


def unfinished(scope: Scope) -> list[Task]:
    """Soonest first, then those with no date; the more urgent first among equals."""
    return _in_order(scope, _OPEN)


def count_unfinished(scope: Scope) -> int:
    return scope.connection.scalar(scope.select(tasks, _IS_OPEN).with_only_columns(func.count(tasks.c.id))) or 0


def finished(scope: Scope) -> list[Task]:
    return changes.load(scope, Task, scope.select(tasks, tasks.c.status == "done").order_by(tasks.c.id.desc()))


def finished_like(scope: Scope, words: str) -> list[Task]:
    """The newest, in which a slip may yet be recognised, and those of any age that have some of the words."""
    refs = index.matching(scope, likeness.telling(words), [Task.KIND], _MOST_LIKE, every=False)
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


def overdue(scope: Scope) -> list[Task]:
    return [task for task in due_by(scope, scope.now) if is_overdue(task, scope.local)]


def list_names(scope: Scope) -> dict[str, int]:
    """Each list that has ever had a task, with the number still open."""
    open_count = func.count(tasks.c.id).filter(_IS_OPEN)
    query = scope.select(tasks, tasks.c.list.is_not(None)).with_only_columns(tasks.c.list, open_count)
    return {name: count for name, count in scope.connection.execute(query.group_by(tasks.c.list))}  # noqa: C416
