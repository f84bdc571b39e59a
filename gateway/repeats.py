"""What the actions for reminders, tasks and events share about repeats."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice

from gateway.base import Call
from gateway.language.times.when import When, first_upcoming
from store.errors import ActionError
from store.messages.wording import Local
from store.time.repeats import Repeat
from store.time.schedules import TICK, Schedule

_SHORT = timedelta(hours=2)
_MOST_PAUSED = 2000


def next_three(schedule: Schedule | None, times: Iterable[datetime], local: Local, *, timed: bool = True) -> str | None:
    """Word the first of some times of a series, unless its rule makes them plain."""
    repeat = schedule.repeat if schedule else None
    if schedule is None or repeat is None or repeat.is_simple or schedule.from_completion:
        return None
    shown, last_day = [], None
    for moment in islice(times, 3):
        day = local.date_of(moment) if timed else moment.date()
        shown.append(" ".join([local.date(day)] * (day != last_day) + [local.clock(moment)] * timed))
        last_day = day
    return f"Next: {', '.join(shown)}" if shown[1:] else None


def outside_quiet_hours(call: Call, when: When) -> When | None:
    """Return a short repeat without the user's quiet hours, or None if it is to be kept as it was asked for.

    One that ends within a day, or after so many times, is for now and not for every night.
    """
    repeat, quiet = Repeat.parse(when.rrule) if when.rrule else None, call.scope.preferences.quiet
    if repeat is None or repeat.hours or when.overnight or when.from_completion or when.zone:
        return None
    gap = replace(repeat, weekdays=()).stride
    is_brief = repeat.count or (repeat.until and repeat.until - when.start < timedelta(days=1))
    hours = [hour for hour in range(24) if not (quiet.contains(time(hour)) or quiet.contains(time(hour, 59)))]
    if gap is None or gap > _SHORT or is_brief or not 2 < len(hours) < 24:
        return None
    waking = replace(repeat, hours=tuple(hours))
    start = when.start.replace(second=0)
    first = first_upcoming(waking, start, start - TICK)
    return when.but(start=first, rrule=str(waking), instant=None) if first else None


def on_other_days(schedule: Schedule | None, when: When) -> str | None:
    """Return the rule for the days that a change such as "7:30 at weekends" does not name, if it is such a change."""
    old = schedule.repeat if schedule else None
    is_joining = when.replaces_days is not None and when.timed
    if (
        old is None
        or not (when.rrule and (when.for_its_days or is_joining))
        or old.frequency not in ("DAILY", "WEEKLY")
    ):
        return None
    days, named = set(old.weekdays or ((0, day) for day in range(7))), set(Repeat.parse(when.rrule).weekdays)
    named = {(0, day) for day in when.replaces_days or ()} if is_joining else named
    if not (days - named if is_joining else named < days):
        return None
    if old.count or old.interval > 1 or old.is_subdaily or (old.hours and when.timed):
        raise ActionError("I can't set some days of that repeat apart, so nothing has changed.")
    return str(replace(old, frequency="WEEKLY", weekdays=tuple(sorted(days - named))))


def without_days(schedule: Schedule, when: When | str | None) -> str | None:
    """Return the rule that is left when "Fridays" are dropped for good, if that is what is to be skipped."""
    repeat = Repeat.parse(when.rrule) if isinstance(when, When) and when.rrule else None
    if not isinstance(when, When) or repeat is None or repeat.count or repeat.until:
        return None
    if rest := on_other_days(schedule, when.but(for_its_days=True)):
        return rest
    raise ActionError("Those are not just some of its days, so nothing has changed.")


def as_part_of(schedule: Schedule, when: When) -> When:
    """Give a part of a series the last day of the whole, and what it leaves unsaid of the hour."""
    when = when.nearest_to(schedule.start)
    until = schedule.repeat.until if schedule.repeat else None
    repeat = Repeat.parse(when.rrule or "")
    return when.but(rrule=str(replace(repeat, until=repeat.until or until)))


def paused_times(schedule: Schedule, since: datetime, until: datetime) -> tuple[datetime, ...]:
    """List the occurrences that a pause leaves out: from one moment, and before another."""
    times = tuple(islice(schedule.between(since, until - TICK), _MOST_PAUSED + 1))
    if len(times) > _MOST_PAUSED:
        raise ActionError(
            f"That would skip more than {_MOST_PAUSED:,} times. Pause it with no end, and resume it then."
        )
    return times
