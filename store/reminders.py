"""Queries over reminders."""

from datetime import datetime
from typing import Any

from sqlalchemy import Select, func

from store import changes
from store.records import Reminder
from store.schedules import TICK
from store.scope import Scope
from store.tables import jobs, reminders


def _waiting(scope: Scope) -> Select[Any]:
    alarm = (jobs.c.user_id == scope.user_id) & (jobs.c.kind == Reminder.KIND) & (jobs.c.record_id == reminders.c.id)
    return scope.select(reminders).join(jobs, alarm)


def waiting(
    scope: Scope, *, before: datetime | None = None, offset: int = 0, limit: int | None = None
) -> list[Reminder]:
    """Those that will fire again, soonest first."""
    query = _waiting(scope).where(jobs.c.due_at < before) if before else _waiting(scope)
    return changes.load(scope, Reminder, query.order_by(jobs.c.due_at, reminders.c.id).offset(offset).limit(limit))


def count_waiting(scope: Scope) -> int:
    return scope.connection.scalar(_waiting(scope).with_only_columns(func.count(reminders.c.id))) or 0


def firings(reminder: Reminder, start: datetime, end: datetime) -> list[datetime]:
    """The moments from `start` and before `end` at which it has yet to fire, snoozes included."""
    moments = {snooze.until for snooze in reminder.snoozes if start <= snooze.until < end}
    if reminder.next_at:
        moments |= set(reminder.schedule.between(max(start, reminder.next_at), end - TICK)) - set(reminder.skips)
    return sorted(moments)
