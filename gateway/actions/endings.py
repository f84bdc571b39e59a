"""Giving an end to an event or to a series, and putting off an event's alert."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from gateway.actions import timing
from gateway.actions.declaring import Call, One, Refusal, Reply, action, say
from gateway.language.times.when import When
from routines.lines import describe
from store import changes, events
from store.records import Event, Reminder
from store.schedules import Schedule, instant


class End(One):
    when: When | str | None = None


def _ended(schedule: Schedule, when: When) -> Schedule:
    until = when.start if when.clock_said else datetime.combine(when.start.date(), time(23, 59, 59))
    if schedule.repeat is None or until < schedule.start:
        raise Refusal("That would leave nothing of it. To cancel it, say so.")
    return schedule.but(rrule=str(replace(schedule.repeat, until=until, count=None)))


@action("events.end", "write")
def end_event(call: Call, given: End) -> Reply:
    """Set the time or day at which an event ends, or the last day of a series."""
    event, when = call.record(Event, given.id), timing.usable(call, given.when or "today")
    if event.schedule.rrule and when.day_said:
        event = changes.save(call.scope, events.prepared(call.scope, event.but(schedule=_ended(event.schedule, when))))
        events.realign(call.scope, event.id)
        return say(describe(event, call.local), about=(event,))
    one = events.coming(call.scope, event) or event.plain(event.schedule.first)
    first = one.days(call.local)[0]
    if event.all_day:
        last = when.start.date()
        while last < first and when.start.day <= 28:  # "On the 14th" is the first such day after it begins.
            last = (last.replace(day=28) + timedelta(days=4)).replace(day=when.start.day)
        minutes = ((last - first).days + 1) * 24 * 60
    else:
        day = when.start.date() if when.day_said else first
        ends = (
            instant(datetime.combine(day, each.start.time()), call.local.zone) for each in (when, when.other) if each
        )
        minutes = (min((end for end in ends if end > one.start), default=one.start) - one.start) // timedelta(minutes=1)
    if minutes < 1:
        raise Refusal(f"That is before it begins, so nothing has changed.\n{describe(event, call.local)}")
    return call.actions["events.update"](
        call, id=event.id, occurrence=given.occurrence, which=given.which, minutes=minutes
    )


@action("reminders.end", "write")
def end_reminder(call: Call, given: End) -> Reply:
    """Set the last day of a repeating reminder."""
    reminder = call.record(Reminder, given.id)
    schedule = _ended(reminder.schedule, timing.usable(call, given.when or "today"))
    reminder = changes.save(call.scope, reminder.but(schedule=schedule).armed_after(call.scope.now))
    return say(describe(reminder, call.local), about=(reminder,))


@action("events.snooze", "write")
def snooze(call: Call, given: End) -> Reply:
    """Be reminded of an event again in a while. The event stays where it is."""
    event, until = call.record(Event, given.id), timing.snooze_end(call, given.when, None)
    again = Reminder(title=event.title, schedule=Schedule.fixed(until, call.local.zone), next_at=until)
    again = changes.save(call.scope, again)
    return say(describe(again, call.local), about=(again,))
