"""Setting the fields of tasks and reminders."""

from datetime import date, datetime, timedelta
from typing import Literal

from gateway.actions import tasks
from gateway.actions.declaring import Call, Refusal, Reply, action
from gateway.operations import fields
from gateway.operations.fields import Fields, Long, Rule, Short, Time, Title
from store import changes
from store.records import Priority, Reminder, Task
from store.schedules import TICK, Schedule, instant

_JUST_NOW = timedelta(minutes=1)


def _schedule(call: Call, due: date | datetime, rule: str | None) -> Schedule:
    local = call.local
    at = due if isinstance(due, datetime) else instant(datetime.combine(due, local.hours.default), local.zone)
    schedule = Schedule.fixed(at, local.zone, rule).but(follows=rule is not None)
    if schedule.next_after(at - TICK) is None:
        raise Refusal("rrule: it ends before it begins.")
    return schedule


def _timing(
    call: Call, given: "TaskFields | ReminderFields", due: date | datetime | None, was: str | None
) -> tuple[date | datetime | None, str | None]:
    """The due time and the rule, each as it was unless it is given."""
    read = fields.moment(call, "due", given.due) if given.due else None
    due = read.at if read else None if given.has("due") else due
    said = given.rrule or (read and read.rule) or (None if given.has("rrule") or due is None else was)
    if said and due is None:
        raise Refusal("due: a repeat needs a day to start on.")
    return due, was if said == was else fields.rule(call, said, due) if due else None


class TaskFields(Fields):
    title: Title | None = None
    details: Long | None = None
    list: Short | None = None
    due: Time | None = None
    rrule: Rule | None = None
    status: Literal["todo", "in_progress", "done"] | None = None
    priority: Priority | None = None


@action("tasks.upsert", "write")
def task(call: Call, given: TaskFields) -> Reply:
    """Add a task, or with an id, change some of its fields. Finishing one that repeats moves it to its next time."""
    was = call.record(Task, given.id) if given.id else Task(title=given.needed("title"))
    now = was.but(**given.plain("title", "priority", "status", optional=("details", "list")))
    had = was.schedule.rrule if was.schedule else None
    due, rule = _timing(call, given, was.due, had)
    if (due, rule) != (was.due, had):
        schedule = _schedule(call, due, rule) if due and rule else None
        first = schedule.next_after(schedule.first - TICK) if schedule else due
        at = first if isinstance(due, datetime) and isinstance(first, datetime) else None
        day = call.local.date_of(first) if first and not at else None
        now = now.but(schedule=schedule, due_at=at, due_day=day, alert_at=at if at and at > call.scope.now else None)
    is_finished, is_reopened = (one.status == "done" != other.status for one, other in ((now, was), (was, now)))
    if is_reopened and now.alert_at and now.alert_at <= call.scope.now:
        now = now.but(alert_at=None)
    now = changes.save(call.scope, now.but(status=was.status) if is_finished else now)
    if is_finished:
        tasks.complete(call, id=now.id)
    return fields.saved(call, call.record(Task, now.id))


class ReminderFields(Fields):
    title: Title | None = None
    due: Time | None = None
    rrule: Rule | None = None


@action("reminders.upsert", "write")
def reminder(call: Call, given: ReminderFields) -> Reply:
    """Set a reminder, or with an id, change some of its fields. A day with no time means the usual hour."""
    was, now = call.record(Reminder, given.id) if given.id else None, call.scope.now
    title = given.plain("title").get("title") or (was.title if was else given.needed("title"))
    present = ((was.wakes_at or was.schedule.first).replace(microsecond=0), was.schedule.rrule) if was else (None, None)
    due, rule = _timing(call, given, *present)
    if due is None:
        raise Refusal("due: it is required.")
    if was and (due, rule) == present:
        return fields.saved(call, changes.save(call.scope, was.but(title=title)))
    schedule = _schedule(call, due, rule)
    kept = {"id": was.id, "shared": was.shared, "nag_minutes": was.nag_minutes} if was else {}
    made = (
        Reminder(title=title, schedule=schedule, next_at=None)
        .but(**kept)
        .armed_after(max(schedule.first - TICK, now - _JUST_NOW))
    )
    if made.next_at is None:
        raise Refusal(f"due: that time has passed ({call.local.when(schedule.first)}).")
    return fields.saved(call, changes.save(call.scope, made))
