"""Queries over reminders."""

from datetime import datetime

from sqlalchemy import bindparam

from store import changes
from store.records import Reminder
from store.schedules import NEVER, TICK
from store.scope import Scope, own
from store.tables import jobs, reminders

_ALARM = (jobs.c.user_id == reminders.c.user_id) & (jobs.c.kind == Reminder.KIND) & (jobs.c.record_id == reminders.c.id)
_WAITING = (
    own(reminders, jobs.c.due_at < bindparam("before")).join(jobs, _ALARM).order_by(jobs.c.due_at, reminders.c.id)
)


def waiting(scope: Scope, *, before: datetime | None = None) -> list[Reminder]:
    """Those that will fire again, soonest first."""
    return changes.load(scope, Reminder, _WAITING, before=before or NEVER)


def current(scope: Scope) -> list[Reminder]:
    """Those that are waiting, and then those that are paused."""
    return [*waiting(scope), *changes.every(scope, Reminder, paused=True)]


def firings(reminder: Reminder, start: datetime, end: datetime) -> list[datetime]:
    """The moments from `start` and before `end` at which it has yet to fire, snoozes included."""
    moments = {snooze.until for snooze in reminder.snoozes if start <= snooze.until < end}
    if reminder.next_at and not reminder.paused:
        moments |= set(reminder.schedule.between(max(start, reminder.next_at), end - TICK)) - set(reminder.skips)
    return sorted(moments)
