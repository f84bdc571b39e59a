"""Moving reminders, routines and tasks to the user's new time zone, at the same wall time."""

from store.changelog import changes
from store.db.scope import Scope
from store.records import activities, tasks
from store.records.base import Record
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.time.schedules import TICK, Schedule


def change(scope: Scope, zone: str, *, on_trip: bool = False) -> list[Record]:
    """Put the user in a zone, and return what has moved with them."""
    changes.save(scope, scope.preferences.but(zone=zone))
    return move_to_user_zone(scope, on_trip=on_trip)


def _rearmed(scope: Scope, reminder: Reminder, schedule: Schedule, *, on_trip: bool) -> Reminder:
    """Return a reminder in its new zone. A series loses no time of day: one that is past there comes at once.

    Nor does an hour come round twice on a trip. Otherwise it may, since the zone that it first came in may have been
    wrong, unless it has been ticked off.
    """
    old, now, repeat = reminder.schedule, scope.now, schedule.repeat
    moved = reminder.but(schedule=schedule, skips=tuple(old.same_wall_time(skip, schedule) for skip in reminder.skips))
    if repeat is None or repeat.is_subdaily or reminder.next_at is None or reminder.paused:
        return moved.armed_after(now)
    same_time = old.same_wall_time(reminder.next_at, schedule) - TICK
    last = activities.last_due(scope, reminder.id, reminder.next_at - TICK)
    keeps_its_place = on_trip or (last is not None and last.outcome != "missed")
    return moved.armed_after(same_time if keeps_its_place else min(now, same_time))


def move_to_user_zone(scope: Scope, *, on_trip: bool = False) -> list[Record]:
    """Move what follows the user's zone, and return it. A one-off that would then be past keeps its instant."""
    zone, now = scope.preferences.zone, scope.now

    def in_new_zone(schedule: Schedule | None) -> Schedule | None:
        return schedule.but(zone=zone) if schedule and schedule.follows and schedule.zone != zone else None

    moved: list[Record] = []
    for reminder in Reminder.current(scope):
        schedule = in_new_zone(reminder.schedule)
        if schedule is None or reminder.next_at is None or (schedule.rrule is None and reminder.next_at <= now):
            continue
        rearmed = _rearmed(scope, reminder, schedule, on_trip=on_trip)
        if rearmed.next_at:
            moved.append(rearmed.but(next_at=reminder.next_at) if reminder.next_at <= now else rearmed)
    for routine in changes.find(scope, Routine):
        if schedule := in_new_zone(routine.schedule):
            moved.append(routine.but(schedule=schedule).resumed(now))
    for task in tasks.unfinished(scope):
        if task.schedule and (schedule := in_new_zone(task.schedule)):
            due_at = task.due_at and task.schedule.same_wall_time(task.due_at, schedule)
            alert_at = due_at if task.alert_at == task.due_at else task.alert_at
            moved.append(task.but(schedule=schedule, due_at=due_at, alert_at=alert_at))
    return [changes.save(scope, record) for record in moved]
