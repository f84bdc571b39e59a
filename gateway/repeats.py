"""What the actions for reminders, tasks and events share about repeats."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from gateway.base import Call
from gateway.language.times.when import When, first_upcoming
from store.errors import ActionError
from store.messages.wording import Local
from store.time.repeats import Repeat
from store.time.schedules import TICK, Schedule, day_start, instant, wall_time

_SHORT = timedelta(hours=2)
_MOST_PAUSED, _MOST_MOVED = 2000, 62
_DAY_END, _SECOND = time(23, 59, 59), timedelta(seconds=1)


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


def without_restated_rule(schedule: Schedule | None, when: When) -> When:
    """Drop the "every day" of "9pm every day" where it is daily already, so that only the hour changes."""
    old, new = schedule.repeat if schedule else None, Repeat.parse(when.rrule) if when.rrule else None
    if not (old and new and when.timed) or new.hours or new.until or new.count or old.is_subdaily or when.more:
        return when
    is_same = (new.frequency, new.weekdays) == (old.frequency, old.weekdays) and new.frequency in ("DAILY", "WEEKLY")
    is_same &= new.interval == old.interval or when.days_only
    other = when.other and when.other.but(rrule=None)
    return when.but(rrule=None, other=other) if is_same and not when.from_completion else when


def counted_out(schedule: Schedule) -> Repeat:
    """Return a series' rule with a last day in the place of a count, so that its parts end together."""
    repeat = schedule.repeat
    assert repeat is not None
    last = wall_time(max(schedule.after(schedule.first - TICK)), ZoneInfo(schedule.zone)) if repeat.count else None
    return replace(repeat, count=None, until=datetime.combine(last.date(), _DAY_END)) if last else repeat


def until_day_before(schedule: Schedule, day: date) -> str:
    repeat = counted_out(schedule)
    return str(replace(repeat, until=min(repeat.until or datetime.max, datetime.combine(day, time()) - _SECOND)))


def before_change(schedule: Schedule, when: When, local: Local) -> str | None:
    """Return the rule for the times before a change "from Monday", if it is such a change and any are to come."""
    first = schedule.next_after(local.now) if when.onwards and schedule.rrule and not when.last_day else None
    return until_day_before(schedule, when.start.date()) if first and local.date_of(first) < when.start.date() else None


def from_day_on(schedule: Schedule, changed: When, asked: When, local: Local) -> When:
    """Return the series that takes over on the day of a change "from Monday". With only a new hour, its days stay."""
    if asked.rrule:
        return changed
    first = schedule.next_after(day_start(asked.start.date(), local.zone) - TICK)
    if first is None or counted_out(schedule).hours:
        raise ActionError("I can't change that repeat from a later day, so nothing has changed.")
    start = datetime.combine(local.date_of(first), changed.start.time())
    return changed.but(start=start, rrule=str(counted_out(schedule)))


def moved_in_stretch(schedule: Schedule, when: When, local: Local) -> dict[datetime, datetime]:
    """Map to its new start each time in "at 9 next week" or "at 9 until Sunday", if that holds several."""
    if not (schedule.rrule and when.last_day and when.clock_said) or when.rrule:
        return {}
    since = max(local.now, day_start(when.start.date(), local.zone)) if when.day_said else local.now
    times = paused_times(schedule, since, local.day_end(when.last_day))
    if len(times) > _MOST_MOVED or len(set(map(local.date_of, times))) < len(times):
        raise ActionError("That would move too many of its times, or several in a day, so nothing has changed.")
    clock = when.nearest_to(schedule.start).start.time()
    starts = {at: instant(datetime.combine(local.date_of(at), clock), local.zone) for at in times}
    return {at: start for at, start in starts.items() if start > local.now} if times[1:] or not when.vague else {}


def first_gap(schedule: Schedule, left_out: Collection[datetime], since: datetime) -> list[datetime]:
    """List the first unbroken run of left-out times from a moment on, which is what a pause has made."""
    first = min((at for at in left_out if at >= since), default=None)
    return list(takewhile(lambda at: at in left_out, schedule.after(first - TICK))) if first else []


def is_all_its_days(schedule: Schedule | None, when: When | str | None) -> bool:
    """Whether "on Tuesdays" names every day that a series has."""
    repeat = schedule.repeat if schedule else None
    if not (repeat and repeat.weekdays and isinstance(when, When) and when.names_weekdays):
        return False
    named = Repeat.parse(when.rrule or "")
    return not (named.count or named.until) and {day for _, day in repeat.weekdays} <= {
        day for _, day in named.weekdays
    }


def paused_times(schedule: Schedule, since: datetime, until: datetime) -> tuple[datetime, ...]:
    """List the occurrences that a pause leaves out: from one moment, and before another."""
    times = tuple(islice(schedule.between(since, until - TICK), _MOST_PAUSED + 1))
    if len(times) > _MOST_PAUSED:
        raise ActionError(
            f"That would skip more than {_MOST_PAUSED:,} times. Pause it with no end, and resume it then."
        )
    return times
