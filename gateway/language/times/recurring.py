"""Resolves a repeat: its rule, and where it begins and ends."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from gateway.language.times.clocks import DAY
from gateway.language.times.hours import at_minutes, clock_minutes, clock_readings
from gateway.language.times.parts import Parts
from gateway.language.times.when import When, first_upcoming
from store.messages.wording import Local
from store.time.repeats import Frequency, Repeat
from store.time.schedules import wall_time

_NEVER = "That repeat has no time left in it."
_WAKING = (8 * 60, 20 * 60)
"""The first and last of "three times a day"."""
_SPREAD_WEEKS = {2: (0, 3), 3: (0, 2, 4), 4: (0, 1, 3, 4), 5: (0, 1, 2, 3, 4), 6: (0, 1, 2, 3, 4, 5)}


def _period(parts: Parts) -> tuple[Frequency, int]:
    """Return the period that was said, or the one that the days imply."""
    if parts.period:
        return ("WEEKLY", 1) if parts.period == ("DAILY", 1) and parts.weekdays and not parts.day else parts.period
    if parts.months:
        return "YEARLY", 1
    if parts.monthdays or any(which for which, _ in parts.weekdays or ()):
        return "MONTHLY", 1
    return "WEEKLY" if parts.weekdays else "DAILY", 1


def _with_days_spread(parts: Parts, local: Local) -> Parts:
    """Choose the days of "twice a week", where none were said."""
    count, (frequency, interval) = parts.days_a_period or 1, _period(parts)
    if count == 1 or interval > 1 or parts.weekdays or parts.monthdays or parts.months:
        return parts
    if frequency == "WEEKLY" and count in _SPREAD_WEEKS:
        return replace(parts, weekdays=tuple((0, day) for day in _SPREAD_WEEKS[count]))
    if frequency == "MONTHLY" and count <= 4:
        return replace(parts, monthdays=tuple(range(1, 28, 28 // count))[:count])
    if frequency == "YEARLY" and 12 % count == 0:
        return replace(parts, period=("MONTHLY", 12 // count), days_a_period=None)
    return parts


def _rule(parts: Parts) -> Repeat:
    """Build the rule for its days. A date that does not fit the period, as in "daily on 3 March", only starts it."""
    frequency, interval = _period(parts)
    weekdays = () if frequency == "DAILY" and parts.day else parts.weekdays or ()
    if parts.except_weekdays:
        days = [day for _, day in weekdays] or range(7)
        weekdays = tuple((0, day) for day in days if day not in parts.except_weekdays)
        frequency = "WEEKLY" if (frequency, interval) == ("DAILY", 1) else frequency
    if frequency not in ("MONTHLY", "YEARLY"):
        return Repeat(frequency, interval, weekdays, months=parts.only_months or (), count=parts.count)
    months = parts.only_months or (parts.months if frequency == "YEARLY" or not parts.day else None)
    monthdays = () if weekdays and parts.day else parts.monthdays or ()
    monthdays = monthdays or ((1,) if parts.months and not (weekdays or parts.day) else ())
    if frequency == "YEARLY" and not months and parts.day:
        months = (parts.day.month,)
    repeat = Repeat(frequency, interval, weekdays, monthdays=monthdays, months=months or (), count=parts.count)
    return replace(repeat, positions=parts.positions or (), year_days=parts.year_days or ())


def _misfit(parts: Parts, repeat: Repeat) -> str | None:
    """Say what the rule would leave out or get wrong of what was said."""
    is_short = repeat.frequency not in ("MONTHLY", "YEARLY")
    has_nth = any(which for which, _ in repeat.weekdays)
    days = len(repeat.weekdays or repeat.monthdays or (0,)) * len(repeat.months or (0,))
    is_each_week = repeat.weekdays and not (is_short or has_nth or repeat.positions or repeat.monthdays)
    if is_short and (has_nth or (parts.monthdays and not parts.day)):
        return "it counts in days or weeks, but names a day of the month"
    if parts.days_a_period and (days != parts.days_a_period or is_each_week):
        return "say which days"
    if parts.times_a_day and len(parts.clocks or ()) not in (0, 1, parts.times_a_day):
        return f"it is {parts.times_a_day} times a day, but has {len(parts.clocks or ())} times of day"
    if repeat.positions and ((parts.clocks or ())[1:] or parts.times_a_day):
        return "a working day of the month can have only one time of day"
    if parts.from_completion and (parts.weekdays or parts.monthdays) and not parts.day:
        return "it can count from when it is done, or keep to set days, but not both"
    return None


def _times_of_day(parts: Parts, repeat: Repeat, local: Local) -> tuple[Repeat, list[int]]:
    """Return the rule with its hours spelled out where there are several, and the times that it starts from."""
    clocks, count = clock_minutes(parts, local), parts.times_a_day or 1
    first = clocks[0] if parts.clocks else _WAKING[0]
    ends = clock_readings(parts.end_clock, None) if parts.end_clock else []
    last = min((end + DAY * (end <= first) for end in ends), default=first + _WAKING[1] - _WAKING[0])
    if count > 1 and len(parts.clocks or ()) < 2:
        clocks = [first + 60 * round((last - first) / 60 * index / (count - 1)) for index in range(count)]
    elif ends and repeat.is_subdaily:
        step = repeat.interval * (60 if repeat.frequency == "HOURLY" else 1)
        window = (at_minutes(local.today, minutes).time() for minutes in range(first, last + 1, step))
        return replace(repeat, frequency="DAILY", interval=1).at_clocks(window), [first]
    clocks = sorted({minutes % DAY for minutes in clocks})
    if len(clocks) > 1 and len({minutes % 60 for minutes in clocks}) == 1 and not repeat.is_subdaily:
        return replace(repeat, hours=tuple(minutes // 60 for minutes in clocks), minutes=(clocks[0] % 60,)), clocks[:1]
    return repeat, clocks


def _until(parts: Parts, repeat: Repeat, start: datetime, local: Local) -> datetime | None:
    if parts.lasting:
        lasting = parts.lasting
        if lasting.hours or lasting.minutes:
            return (start if parts.clocks else local.wall) + lasting
        if repeat.stride and not lasting.months:  # A course of doses round the clock has all of its last day's.
            return start + lasting - timedelta(seconds=1)
        # "Daily for 10 days" is ten days' worth; longer periods run to the same date, as in "Fridays for a month".
        if repeat.frequency == "DAILY" or repeat.is_subdaily:
            return datetime.combine(start.date() + lasting - timedelta(days=1), time(23, 59, 59))
        begins = parts.start or local.today
        # From a Tuesday, "Tuesdays for 4 weeks" would end on a fifth.
        is_whole_periods = repeat.frequency != "WEEKLY" or not (lasting.months or lasting.years)
        last = begins + lasting - timedelta(days=is_whole_periods and start.date() == begins)
        return datetime.combine(last, time(23, 59, 59))
    if parts.until_clock:
        ends = [at_minutes(parts.until or start.date(), minutes) for minutes in clock_readings(parts.until_clock, None)]
        return min((end for end in ends if end >= start), default=ends[0] + timedelta(days=1))
    if parts.until:
        until = parts.until
        if parts.start and until < parts.start:  # "from November until March"
            until += relativedelta(years=1)
        return datetime.combine(until, time(23, 59, 59))
    return None


def resolve_repeat(parts: Parts, local: Local) -> When:
    now, parts = local.wall.replace(microsecond=0), _with_days_spread(parts, local)
    if misfit := _misfit(parts, _rule(parts)):
        return When(start=now, fault=f"I can't follow that repeat: {misfit}.")
    repeat, (first, *more) = _times_of_day(parts, _rule(parts), local)
    if not parts.repeats:  # "on Monday and Wednesday": once each
        repeat = replace(repeat, count=len(repeat.weekdays or repeat.monthdays) * len(repeat.hours or (0,)))
    if parts.day and parts.last_day and repeat.frequency not in ("MONTHLY", "YEARLY"):  # "every day next week"
        parts = replace(parts, start=parts.start or parts.day, until=parts.until or parts.last_day)
    if parts.day and repeat.is_subdaily and (parts.end_clock or not parts.clocks) and not (parts.until or parts.count):
        parts = parts if parts.lasting else replace(parts, until=parts.day)  # "Every hour tomorrow."
    names_days = bool(repeat.weekdays or repeat.monthdays or repeat.year_days)
    day = parts.start or (None if names_days and not repeat.is_subdaily else parts.day)
    # A window that is open now has its next time today, even if it began yesterday evening.
    start = at_minutes(day or local.today, first if day or not repeat.hours else 0)
    is_timed = bool(parts.clocks or parts.times_a_day)
    moment = None
    if repeat.stride and (parts.elapsed or not (is_timed or parts.part or (day and day > local.today))):
        moment = local.now.replace(microsecond=0) + (parts.elapsed or repeat.stride)
        start, is_timed = wall_time(moment, local.zone), True
    repeat = repeat if parts.from_completion else repeat.with_days(start)
    keep_phase = not names_days and (day is not None or repeat.frequency != "DAILY")
    upcoming = start if moment else first_upcoming(repeat, start, now, keep_phase=keep_phase)
    until = upcoming and _until(parts, repeat, upcoming, local=local)
    if upcoming is None or (until and until < upcoming) or (parts.except_weekdays and not repeat.weekdays):
        return When(start=now, fault=_NEVER)
    return When(
        start=upcoming,
        day_said=day is not None,
        rule_implied=day is None and not names_days and not repeat.is_subdaily,
        clock_said=is_timed,
        part_said=bool(parts.part),
        rrule=str(replace(repeat, until=until, count=None if until else repeat.count)),
        instant=moment,
        for_its_days=bool(parts.for_its_days),
        days_only=bool(parts.days_only and not parts.period),
        onwards=parts.start is not None,
        from_completion=bool(parts.from_completion),
        overnight=bool(parts.overnight),
        except_days=parts.except_days or (),
        more_clocks=tuple(at_minutes(local.today, minutes).time() for minutes in more),
    )
