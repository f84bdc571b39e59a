"""Moving reminders, routines and tasks to the user's new time zone, at the same wall time."""

from datetime import datetime, timedelta

from store.changelog import changes
from store.db.scope import Scope
from store.queries import task_queries
from store.records import activities
from store.records.base import Record
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.schedules import TICK, Schedule

_OVER_THE_DATE_LINE = timedelta(hours=18)


def change(scope: Scope, zone: str, *, trip_at: datetime | None = None) -> list[Record]:
    """Put the user in a zone, and return what has moved with them. After downtime, a trip's moment is in the past."""
    changes.save(scope, scope.preferences.but(zone=zone))
    return move_to_user_zone(scope, trip_at=trip_at)


def _counterpart(old: Schedule, new: Schedule, occurrence: datetime) -> datetime:
    """Return a time of a series in its new zone. Over the date line, a daily one keeps its rhythm and not its date."""
    moved = old.same_wall_time(occurrence, new)
    if old.is_daily and abs(moved - occurrence) > _OVER_THE_DATE_LINE:
        return old.same_wall_time(occurrence + timedelta(days=1 if moved < occurrence else -1), new)
    return moved


def _rearmed(scope: Scope, reminder: Reminder, schedule: Schedule, *, on_trip: bool) -> Reminder:
    """Return a reminder in its new zone. A series loses no time of day: one that is past there comes at once.

    Nor does an hour come round twice on a trip. Otherwise it may, since the zone that it first came in may have been
    wrong, unless it has been ticked off.
    """
    old, now, repeat = reminder.schedule, scope.now, schedule.repeat
    moved = reminder.but(schedule=schedule, skips=tuple(old.same_wall_time(skip, schedule) for skip in reminder.skips))
    if repeat is None or repeat.is_subdaily or reminder.next_at is None or reminder.paused:
        return moved.armed_after(now)
    same_time = _counterpart(old, schedule, reminder.next_at) - TICK
    last = activities.last_due(scope, reminder.id, reminder.next_at - TICK)
    keeps_its_place = on_trip or (last is not None and last.outcome != "missed")
    return moved.armed_after(same_time if keeps_its_place else min(now, same_time))


def _moved_task(task: Task, old: Schedule, schedule: Schedule, now: datetime) -> Task:
    """Return a repeating task in its new zone. A time that is past stays, so that its buttons still mean it."""
    due_at = _counterpart(old, schedule, task.due_at) if task.due_at and task.due_at > now else task.due_at
    alert_at = task.alert_at
    if alert_at and old.next_after(alert_at - TICK) == alert_at:
        alert_at = _counterpart(old, schedule, alert_at)
    return task.but(schedule=schedule, due_at=due_at, alert_at=alert_at)


def move_to_user_zone(scope: Scope, *, trip_at: datetime | None = None) -> list[Record]:
    """Move what follows the user's zone, and return it. A one-off that would then be past keeps its instant."""
    zone, now, since = scope.preferences.zone, scope.now, trip_at or scope.now

    def in_new_zone(schedule: Schedule | None) -> Schedule | None:
        return schedule.but(zone=zone) if schedule and schedule.follows and schedule.zone != zone else None

    moved: list[Record] = []
    own = (None, scope.user_id)  # What is shared keeps its zone, wherever one member goes.
    for reminder in Reminder.current(scope):
        schedule = in_new_zone(reminder.schedule)
        if schedule is None or reminder.space_id not in own or reminder.next_at is None:
            continue
        if schedule.rrule is None and reminder.next_at <= now:
            continue
        rearmed = _rearmed(scope, reminder, schedule, on_trip=trip_at is not None)
        is_owed = reminder.next_at <= (now if schedule.repeat and schedule.repeat.is_subdaily else since)
        if rearmed.next_at:
            moved.append(rearmed.but(next_at=reminder.next_at) if is_owed else rearmed)
    for routine in changes.find(scope, Routine):
        if schedule := in_new_zone(routine.schedule):
            moved.append(routine.but(schedule=schedule).resumed(now))
    for task in task_queries.unfinished(scope):
        if task.space_id in own and task.schedule and (schedule := in_new_zone(task.schedule)):
            moved.append(_moved_task(task, task.schedule, schedule, since))
    return [changes.save(scope, record) for record in moved]
