"""Giving an end to an event or to a series, and putting off an event's alert."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from gateway import timing
from gateway.base import ByOccurrence, Call, Reply, change_receipt, say
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.calendar.updates import find_occurrence
from store import event_writes
from store.errors import ActionError
from store.event_writes import EventPatch
from store.records import reminders
from store.records.events import Event
from store.records.reminders import Reminder, ReminderPatch
from store.time.schedules import Schedule, instant

_DAY = timedelta(days=1)


class End(ByOccurrence):
    when: When | str | None = None


def _rule_until(schedule: Schedule, when: When) -> str:
    until = when.start if when.clock_said else datetime.combine(when.start.date(), time(23, 59, 59))
    if schedule.repeat is None or until < schedule.start:
        raise ActionError("That would leave nothing of it. To cancel it, say so.")
    return str(replace(schedule.repeat, until=until, count=None))


@action("events.end", "write", tool=True)
def end_event(call: Call, args: End) -> Reply:
    """Set the time or day at which an event ends, or the last day of a series."""
    event, when = call.record(Event, args.id), timing.valid_time(call, args.when or "today")
    if event.schedule.rrule and when.day_said and not when.clock_said:
        saved = event_writes.update(call.scope, event, EventPatch(rrule=_rule_until(event.schedule, when)))
        return change_receipt(call.local, event, saved)
    if when.day_said and (meant := timing.occurrence_meant(event.schedule, when.but(by_weekday=False), call.local)):
        args, when = args.but(which="one", occurrence=meant), when.but(day_said=False)
    occurrence = find_occurrence(call, event, args.occurrence)
    first = occurrence.days(call.local)[0]
    if event.all_day:
        last = when.start.date()
        while last < first and when.start.day <= 28:  # "On the 14th" is the first such day after it begins.
            last = (last.replace(day=28) + timedelta(days=4)).replace(day=when.start.day)
        minutes = ((last - first).days + 1) * 24 * 60
    else:
        day = when.start.date() if when.day_said else first
        walls = [datetime.combine(day, reading.start.time()) for reading in (when, when.other) if reading]
        ends = [instant(wall, call.local.zone) for wall in walls]
        overnight = (instant(wall + _DAY, call.local.zone) for wall in walls if not when.day_said)
        ends += [end for end in overnight if end - occurrence.start < _DAY / 2]
        end = min((moment for moment in ends if moment > occurrence.start), default=occurrence.start)
        minutes = (end - occurrence.start) // timedelta(minutes=1)
    if minutes < 1:
        raise ActionError(f"That is before it begins, so nothing has changed.\n{event.describe(call.local)}")
    update = call.actions["events.update"]
    return update(call, id=event.id, occurrence=args.occurrence, which=args.which, minutes=minutes)


@action("reminders.end", "write", tool=True)
def end_reminder(call: Call, args: End) -> Reply:
    """Set the last day of a repeating reminder."""
    reminder = call.record(Reminder, args.id)
    rule = _rule_until(reminder.schedule, timing.valid_time(call, args.when or "today"))
    return change_receipt(call.local, reminder, reminders.update(call.scope, reminder, ReminderPatch(rrule=rule)))


@action("events.snooze", "write", tool=True)
def snooze(call: Call, args: End) -> Reply:
    """Be reminded of an event again in a while. The event stays where it is."""
    event, until = call.record(Event, args.id), timing.snooze_end(call, args.when, None)
    patch = ReminderPatch.of(title=event.title, due=Schedule.fixed(until, call.local.zone))
    reminder = reminders.create(call.scope, patch)
    return say(reminder.describe(call.local), about=(reminder,))
