"""Changes to a part of a repeating reminder: some weekdays, one of its hours, a stretch of days, or from a day on."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from gateway import repeats, timing
from gateway.base import Call
from gateway.language.times.when import When
from gateway.subjects.reminders.actions import time_fields
from store.records import reminders
from store.records.reminders import Reminder, ReminderPatch, Snooze
from store.time.schedules import wall_time


def change_part(call: Call, reminder: Reminder, when: When, occurrence: datetime | None) -> Reminder | None:
    """Make a change that is for a part of a series, and return what is left of that. None if it is no such change."""
    schedule, local = reminder.schedule, call.as_sent
    if schedule.repeat is None:
        return None
    if rest := repeats.on_other_days(schedule, when):
        return _split(call, reminder, rest, repeats.as_part_of(schedule, when))
    if rest := repeats.before_change(schedule, when, local):
        later = when.applied_to(timing.as_when(reminder.planned_for, schedule, local), local)
        return _split(call, reminder, rest, repeats.from_day_on(schedule, later, when, local))
    if moved := repeats.moved_in_stretch(schedule, when, local):
        for original, start in moved.items():
            snooze = Snooze(occurrence=original, until=start)
            reminder = (
                reminder
                if _is_off(reminder, original)
                else reminders.update(call.scope, reminder, ReminderPatch(snooze=snooze))
            )
        return reminder
    has_several_hours = schedule.repeat.hours[1:] and not schedule.repeat.is_subdaily
    if occurrence and has_several_hours and when.clock_said and not (when.day_said or when.rrule):
        return _move_one_hour(call, reminder, wall_time(occurrence, ZoneInfo(schedule.zone)), when)
    return None


def _is_off(reminder: Reminder, occurrence: datetime) -> bool:
    return occurrence in reminder.skips and all(snooze.occurrence != occurrence for snooze in reminder.snoozes)


def _split(call: Call, reminder: Reminder, rest: str, when: When) -> Reminder:
    """Leave a reminder with the `rest` of its rule, and make another for a part, as paused and skipped as it was."""
    saved = reminders.update(call.scope, reminder, ReminderPatch(rrule=rest))
    kept = {name: getattr(reminder, name) for name in ("title", "nag_minutes", "shared", "paused")} | reminder.placement
    skipped = {"except_days": tuple({call.local.date_of(skip) for skip in reminder.skips})}
    reminders.create(call.scope, ReminderPatch().but(**kept | time_fields(call, when) | skipped))
    return saved


def _move_one_hour(call: Call, reminder: Reminder, old: datetime, when: When) -> Reminder:
    """Move one of several times of day. One at other minutes past the hour becomes a reminder of its own."""
    repeat, new = repeats.counted_out(reminder.schedule), when.nearest_to(old).start.time()
    others = tuple(hour for hour in repeat.hours if hour != old.hour)
    if new.minute == old.minute:
        rule = replace(repeat, hours=tuple(sorted({*others, new.hour})))
        return reminders.update(call.scope, reminder, ReminderPatch(rrule=str(rule)))
    start = datetime.combine(old.date(), new)
    start += timedelta(days=start <= call.as_sent.wall)
    part = When(start=start, rrule=str(replace(repeat, hours=(), minutes=())))
    return _split(call, reminder, str(replace(repeat, hours=others)), part)
