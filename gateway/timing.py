"""Helpers for the actions that set and change times."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

from dateutil.relativedelta import relativedelta

from gateway.base import Call
from gateway.language.times.when import PARTS_OF_DAY, When
from store.errors import ActionError
from store.messages.wording import Due, Local
from store.patches import Start
from store.records.events import DAY_MINUTES
from store.time.schedules import TICK, Schedule, day_start, instant, wall_time


def part_of_day(when: When) -> tuple[time, time] | None:
    """Return the hours of "Friday afternoon", where no clock time narrows them."""
    return None if when.clock_said else PARTS_OF_DAY.get(when.part)


def valid_time(call: Call, when: When | str, *, spans: bool = False) -> When:
    parsed = call.time(when, spans=spans)
    if parsed.fault:
        raise ActionError(parsed.fault)
    return parsed


def single_time(call: Call, when: When | str, *, spans: bool = False) -> When:
    """Read a record's new time. It cannot become several records."""
    parsed = call.time(when, spans=spans)
    if parsed.more or parsed.more_clocks:
        raise ActionError(
            "One record can't have all of those times, so nothing has changed. Give it one, and add the rest."
        )
    return parsed


def has_passed(moment: datetime, call: Call) -> bool:
    """Whether it had passed when the user sent the message."""
    return moment <= call.sent_at


def as_when(due: Due, schedule: Schedule | None, local: Local) -> When:
    """Return a record's current time as a `When`, so that a correction can be applied to it."""
    start = wall_time(due, local.zone) if isinstance(due, datetime) else datetime.combine(due, local.hours.default)
    repeat = schedule.repeat if schedule else None
    if schedule and repeat and repeat.count:
        remaining = sum(1 for _ in schedule.after(instant(start, local.zone) - timedelta(seconds=1)))
        repeat = replace(repeat, count=max(remaining, 1))
    # A plain daily or weekly repeat is not tied to its next day: moved to a later hour, it may come today.
    starts_later = schedule is not None and schedule.start > local.wall + timedelta(days=1)
    is_tied = repeat is None or repeat.interval > 1 or starts_later
    when = When(start=start, day_said=is_tied, clock_said=isinstance(due, datetime), rrule=repeat and str(repeat))
    return when.but(from_completion=bool(schedule and schedule.from_completion))


def shifted(when: When, by: timedelta, local: Local) -> When:
    """Move a time. Whole days keep the wall time; anything shorter is elapsed time."""
    if by % timedelta(days=1):
        start = wall_time(instant(when.start, local.zone) + by, local.zone)
        return When(start=start, day_said=start.date() != when.start.date() or not when.rrule).applied_to(when, local)
    return When(start=when.start + by, clock_said=when.clock_said).applied_to(when, local)


def moved(current: When, when: When | None, shift: timedelta | None, local: Local) -> When:
    """Lay a requested time over a record's own, or with none, shift that."""
    if when is None:
        return shifted(current, shift or timedelta(), local)
    if when.vague and when.last_day:  # "To next week" keeps its weekday, and "to April" its date.
        first, old = when.start.date(), current.start.date()
        span = [first + timedelta(days=offset) for offset in range((when.last_day - first).days + 1)]
        same = (day for day in span if (day.day == old.day if len(span) > 7 else day.weekday() == old.weekday()))
        when = when.nearest_to(current.start) if current.timed else when
        when = when.but(start=datetime.combine(next(same, first), when.start.time()), last_day=None, other=None)
    return _near_its_date(when, current.start, local).applied_to(current, local)


def _near_its_date(when: When, old: datetime, local: Local) -> When:
    """Count "the 20th", and for a record some weeks away "Thursday", from the record's own date."""
    if when.by_monthday and not when.onwards:
        later = (when.start + relativedelta(months=ahead, day=when.start.day) for ahead in range(13))
        start = min((at for at in later if at.day == when.start.day), key=lambda at: abs(at - old))
    elif when.by_weekday and old - local.wall > timedelta(weeks=2) and not when.onwards:
        start = datetime.combine(old.date() + timedelta(days=when.start.weekday() - old.weekday()), when.start.time())
    else:
        return when
    other = when.other and when.other.but(start=when.other.start + (start - when.start))
    return when if when.instant else when.but(start=start, other=other)


def is_within(moment: datetime, when: When, local: Local) -> bool:
    """Whether a moment is at the hour, or in the part of the day, that was said, if any was."""
    clock, part = wall_time(moment, local.zone).time(), part_of_day(when)
    clocks = {reading.start.time() for reading in (when, when.other) if reading and reading.clock_said}
    return clock in clocks if clocks else part is None or part[0] <= clock < part[1]


def occurrence_meant(schedule: Schedule, when: When, local: Local) -> datetime | None:
    """Find the one time of a daily or weekly series that a new time is for: "at 10 this week", "on the 23rd"."""
    repeat, day = schedule.repeat, when.start.date()
    if repeat is None or when.rrule or not when.day_said or repeat.frequency in ("MONTHLY", "YEARLY"):
        return None
    monday = day - timedelta(days=day.weekday())
    windows = [(day, when.last_day or day), (monday, monday + timedelta(days=6))]
    if when.by_weekday and repeat.frequency == "WEEKLY" and len(repeat.weekdays) < 2:
        return None
    for first, last in windows[: 1 if when.by_weekday else 2]:
        times = list(
            islice(schedule.between(max(day_start(first, local.zone), local.now), local.day_end(last) - TICK), 2)
        )
        if len(times) == 1 or (times and first == last):
            return times[0]
    return None


def snooze_end(call: Call, when: When | str | None, usual: datetime | None) -> datetime:
    """Return when a snooze ends, by default in ten minutes. A day with no time keeps the `usual` time of day."""
    local = call.as_sent
    end = valid_time(call, when or "in 10 minutes")
    if usual and not end.timed:
        end = end.but(start=datetime.combine(end.start.date(), wall_time(usual, local.zone).time()))
    until = end.schedule(local).first
    if until <= call.sent_at:
        raise ActionError(f"That has passed ({call.local.when(until)}). Try “snooze 20 minutes” or “snooze until 5pm”.")
    return until


def day_range(call: Call, when: When | str | None) -> tuple[date, date]:
    """Return the first and last day that a question is about; today if it names none."""
    if when is None:
        return call.as_sent.today, call.as_sent.today
    span = valid_time(call, when, spans=True)
    first = span.start.date() if span.day_said else call.as_sent.today
    return first, min(span.last_day or first, first + timedelta(days=366))


def day_ranges(call: Call, when: When | str) -> list[tuple[date, date]]:
    """Return each stretch of days that is named, as "Monday and Thursday" names two."""
    ranges = []
    for part in valid_time(call, when, spans=True).each(call.as_sent):
        schedule = part.schedule(call.as_sent)
        if schedule.repeat and schedule.repeat.count:
            days = map(call.local.date_of, islice(schedule.after(schedule.first - TICK), 31))
            ranges += [(day, day) for day in days]
        else:
            ranges.append(day_range(call, part))
    return ranges


def describe_days(first: date, last: date, local: Local) -> str:
    return local.when(first) if first == last else f"{local.date(first)} to {local.date(last)}"


def alternative_label(when: When, local: Local) -> str | None:
    """Return the label of a button that takes the less likely reading of a time."""
    other = when.other
    if other is None or other.start.hour < 6:  # Nobody who means the small hours leaves that unsaid.
        return None
    day = None if when.rrule or other.start.date() == when.start.date() else local.date(other.start.date())
    clock = None if other.start.time() == when.start.time() else local.clock(other.start.time())
    return f"I meant {', '.join(filter(None, (day, clock)))}"


def to_start(when: When, local: Local) -> Start:
    """Return a time as a patch takes it: a moment if it has a time of day, and otherwise its day."""
    return when.schedule(local).but(rrule=None) if when.timed else when.start.date()


def due_fields(when: When | None, local: Local) -> dict[str, Any]:
    """Return a patch's `due` and `rrule`. "This week" is due by its end; "next week" is for when it starts."""
    if when is None:
        return {"due": None, "rrule": None}
    is_under_way = when.last_day and not when.timed and when.start.date() <= local.today
    counting = {"from_completion": True} if when.from_completion else {}
    return {"due": when.last_day if is_under_way else to_start(when, local), "rrule": when.rrule, **counting}


def duration_minutes(when: When) -> int | None:
    """Return how long something lasts, if its end, its length or its last day was said."""
    if when.timed:
        return when.minutes
    return ((when.last_day - when.start.date()).days + 1) * DAY_MINUTES if when.last_day and not when.rrule else None
