"""Settles what was said against the present: which day, which half of it, and where a repeat begins."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from gateway.language.times.clocks import DAY, NOON
from gateway.language.times.parts import Clock, DayPart, Parts
from store.repeats import Frequency, Repeat
from store.schedules import Schedule, instant, wall_time
from store.values import Value
from store.wording import Local

_DEFAULT_HOUR = 9
_PART_HOURS: dict[DayPart, int] = {
    "morning": 9,
    "lunch": 12,
    "afternoon": 15,
    "closing": 17,
    "evening": 18,
    "night": 20,
}
_EARLIEST_LIKELY = 7 * 60
"""With nothing else to go by, "at 7" is in the morning and "at 6" in the evening."""
_NEVER = "That repeat has no time left in it."


class When(Value):
    start: datetime
    """The first wall time. Where no time of day was said, it has the default hour."""
    day_said: bool = True
    clock_said: bool = True
    part_said: bool = False
    last_day: date | None = None
    rrule: str | None = None
    instant: datetime | None = None
    """Set where the time does not depend on the user's zone: "in 2 hours", "at 3pm UTC"."""
    zone: str | None = None
    more_clocks: tuple[time, ...] = ()
    """Further times of day that one rule cannot hold, as in "8am and 8:30pm"."""
    other: "When | None" = None
    """The less likely of two readings."""
    fault: str | None = None

    @property
    def timed(self) -> bool:
        return self.clock_said or self.part_said

    def schedule(self, local: Local) -> Schedule:
        if self.instant:
            return Schedule.fixed(self.instant, ZoneInfo(self.zone) if self.zone else local.zone, self.rrule)
        return Schedule(start=self.start, zone=local.zone.key, rrule=self.rrule)

    def as_said(self, local: Local) -> date | datetime | None:
        """With no default hour added."""
        if self.fault:
            return None
        return self.schedule(local).first if self.clock_said else self.start.date()

    def over(self, earlier: "When", local: Local) -> "When":
        """This as an answer or a correction: what it leaves unsaid stays as it was."""
        if self.instant or self.fault or earlier.fault:
            return self
        meant = self
        if self.other and self.other.start.time() != self.start.time() and earlier.timed and not self.day_said:
            meant = min(self, self.other, key=lambda reading: abs(reading.start.hour - earlier.start.hour))
        timing = meant if meant.timed or not earlier.timed else earlier
        start = datetime.combine(meant.start.date(), timing.start.time())
        rule = meant.rrule or earlier.rrule
        if not meant.day_said and not meant.rrule:
            on_same_day = datetime.combine(earlier.start.date(), start.time())
            start = on_same_day if earlier.day_said and on_same_day > local.wall else start
        if rule:
            repeat = Repeat.parse(rule)
            if not meant.rrule and meant.timed and not repeat.within_day:
                repeat = replace(repeat, hours=(), minutes=())
            if not meant.rrule and meant.day_said and repeat.frequency in ("WEEKLY", "MONTHLY", "YEARLY"):
                repeat = replace(repeat, weekdays=(), monthdays=(), months=()).spelled_out(start)
            rule, start = str(repeat), _first_of(repeat, start, local.wall) or start
        return meant.but(
            start=start,
            rrule=rule,
            day_said=meant.day_said or earlier.day_said,
            clock_said=timing.clock_said,
            part_said=timing.part_said,
            other=None,
        )


def settle(parts: Parts, local: Local) -> When:
    if parts.fault:
        return When(start=local.wall, fault=parts.fault)
    if parts.zone:
        there = replace(local, zone=ZoneInfo(parts.zone))
        when = settle(replace(parts, zone=None), there)
        moment = instant(when.start, there.zone)
        return when.but(start=wall_time(moment, local.zone), instant=moment, zone=parts.zone, other=None)
    if parts.repeats or len(parts.weekdays or ()) > 1 or len(parts.monthdays or ()) > 1:
        return _repeating(parts, local)
    if parts.elapsed is not None:
        moment = (local.now + parts.elapsed).replace(microsecond=0)
        return When(start=wall_time(moment, local.zone), instant=moment)
    readings = _once(parts, local)
    if parts.other_day:
        readings[1:] = _once(replace(parts, day=parts.other_day), local)[:1]
    return readings[0].but(other=readings[1]) if len(readings) > 1 else readings[0]


def _readings(clock: Clock, part: DayPart | None) -> list[int]:
    """Minutes since midnight, the likelier first. Past 24 hours is the night after."""
    early = clock.minutes % NOON
    if part == "night" and (clock.minutes < 5 * 60 or (not clock.settled and early < 5 * 60)):
        return [early + DAY]
    if clock.settled:
        return [clock.minutes]
    if part:
        return [early if part == "morning" or (part == "lunch" and early >= 11 * 60) else early + NOON]
    return [early, early + NOON] if early >= _EARLIEST_LIKELY else [early + NOON, early]


def _clocks(parts: Parts) -> list[int]:
    """Each time of a list in its likelier reading, given that lists run forward: "9, 1 and 8"."""
    chosen: list[int] = []
    for clock in parts.clocks or ():
        readings = _readings(clock, parts.part)
        chosen.append(next((minutes for minutes in readings if minutes > max(chosen, default=-1)), readings[0]))
    return chosen or [60 * (_PART_HOURS[parts.part] if parts.part else _DEFAULT_HOUR)]


def _on(day: date, minutes: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(minutes=minutes)


def _once(parts: Parts, local: Local) -> list[When]:
    """The readings of a time that does not repeat, the likelier first."""
    now, today, day = local.wall, local.today, parts.day or parts.start
    first, *more = _clocks(parts)
    readings = _readings(parts.clocks[0], parts.part) if parts.clocks and not more else [first]
    if parts.or_today and (parts.clocks or parts.part) and _on(today, readings[0]) > now:
        day = today
    if day is None:
        starts = [_on(today, minutes % DAY) for minutes in readings]
        starts = [
            start if start >= now.replace(second=0, microsecond=0) else start + timedelta(days=1) for start in starts
        ]
        # The nearest comes first unless it is in the small hours; but late at night "at 6:30" is the morning's.
        night = now.hour >= 21 or now.hour < 5
        starts.sort(key=lambda start: (start.hour < (5 if night else 7), start))
    else:
        starts = sorted((_on(day, minutes) for minutes in readings), key=lambda start: start < now)
    when = When(
        start=starts[0],
        day_said=day is not None,
        clock_said=bool(parts.clocks),
        part_said=bool(parts.part),
        last_day=parts.last_day,
        more_clocks=tuple(_on(today, minutes).time() for minutes in more),
    )
    return [when, *(when.but(start=start) for start in starts[1:] if start > now)]


def _period(parts: Parts) -> tuple[Frequency, int]:
    """The one that was said, or the one that the days imply."""
    if parts.period:
        return ("WEEKLY", 1) if parts.period == ("DAILY", 1) and parts.weekdays and not parts.day else parts.period
    if parts.months:
        return "YEARLY", 1
    if parts.monthdays or any(which for which, _ in parts.weekdays or ()):
        return "MONTHLY", 1
    return "WEEKLY" if parts.weekdays else "DAILY", 1


def _rule(parts: Parts) -> Repeat:
    """Which days it falls on. A date that does not fit the period, as in "daily on 3 March", only starts it."""
    frequency, interval = _period(parts)
    weekdays = () if frequency == "DAILY" and parts.day else parts.weekdays or ()
    if parts.except_weekdays:
        days = [day for _, day in weekdays] or range(7)
        weekdays = tuple((0, day) for day in days if day not in parts.except_weekdays)
        frequency = "WEEKLY" if (frequency, interval) == ("DAILY", 1) else frequency
    if frequency not in ("MONTHLY", "YEARLY"):
        return Repeat(
            frequency, interval, tuple((which, day) for which, day in weekdays if not which), count=parts.count
        )
    months = parts.months if frequency == "YEARLY" else None
    monthdays = () if weekdays else parts.monthdays or ()
    if frequency == "YEARLY" and not months and parts.day:
        months = (parts.day.month,)
    return Repeat(frequency, interval, weekdays, monthdays, months or (), count=parts.count)


def _times_of_day(parts: Parts, repeat: Repeat) -> tuple[Repeat, list[int]]:
    """The rule with its hours spelled out where there are several, and the times that it starts from."""
    clocks = _clocks(parts)
    if parts.times_a_day and parts.times_a_day > 1 and not parts.clocks:
        clocks = [60 * round(8 + 12 * index / (parts.times_a_day - 1)) for index in range(parts.times_a_day)]
    if parts.end_clock and repeat.within_day:
        last = min(
            minutes for minutes in (*_readings(parts.end_clock, None), DAY) if minutes > clocks[0] or minutes == DAY
        )
        step = repeat.interval * (60 if repeat.frequency == "HOURLY" else 1)
        if 60 % step == 0 and step < 60:
            hours = tuple(range(clocks[0] // 60, -(-last // 60)))
            return replace(
                repeat, interval=1, frequency="HOURLY", hours=hours, minutes=tuple(range(0, 60, step))
            ), clocks
        clocks = list(range(clocks[0], last + 1, step))
        repeat = replace(repeat, frequency="WEEKLY" if repeat.weekdays else "DAILY", interval=1)
    clocks = sorted({minutes % DAY for minutes in clocks})
    if len(clocks) > 1 and len({minutes % 60 for minutes in clocks}) == 1 and not repeat.within_day:
        return replace(repeat, hours=tuple(minutes // 60 for minutes in clocks), minutes=(clocks[0] % 60,)), clocks[:1]
    return repeat, clocks


def _first_of(repeat: Repeat, start: datetime, now: datetime, *, keep_phase: bool = False) -> datetime | None:
    """The first occurrence still ahead. "Every other Friday" begins on the nearest Friday, whichever week that is."""
    loose = replace(repeat, count=None, interval=repeat.interval if keep_phase or repeat.within_day else 1)
    return next((wall for wall in loose.expand(start, near=now) if wall > now), None)


def _until(parts: Parts, repeat: Repeat, start: datetime, local: Local) -> datetime | None:
    if parts.lasting:
        lasting = parts.lasting
        if lasting.hours or lasting.minutes:
            return (start if parts.clocks else local.wall) + lasting
        # "Daily for 10 days" is ten days' worth; longer periods run to the same date, as in "Fridays for a month".
        if repeat.frequency == "DAILY" or repeat.within_day:
            return datetime.combine(start.date() + lasting - timedelta(days=1), time(23, 59, 59))
        return datetime.combine((parts.start or local.today) + lasting, time(23, 59, 59))
    if parts.until_clock:
        ends = [_on(parts.until or start.date(), minutes) for minutes in _readings(parts.until_clock, None)]
        return min((end for end in ends if end >= start), default=ends[0] + timedelta(days=1))
    if parts.until:
        until = parts.until
        if parts.start and until < parts.start:  # "from November until March"
            until += relativedelta(years=1)
        return datetime.combine(until, time(23, 59, 59))
    return None


def _repeating(parts: Parts, local: Local) -> When:
    now = local.wall.replace(microsecond=0)
    repeat, (first, *more) = _times_of_day(parts, _rule(parts))
    if not parts.repeats:  # "on Monday and Wednesday": once each
        repeat = replace(repeat, count=len(repeat.weekdays or repeat.monthdays) * len(repeat.hours or (0,)))
    names_days = bool(repeat.weekdays or repeat.monthdays)
    day = parts.start or (None if names_days else parts.day)
    start = _on(day or local.today, first)
    timed = bool(parts.clocks or parts.times_a_day)
    moment = None
    if repeat.stride and (parts.elapsed or not (timed or parts.part or (day and day > local.today))):
        moment = local.now.replace(microsecond=0) + (parts.elapsed or repeat.stride)
        start, timed = wall_time(moment, local.zone), True
    repeat = repeat.spelled_out(start)
    keep_phase = not names_days and (day is not None or repeat.frequency != "DAILY")
    found = start if moment else _first_of(repeat, start, now, keep_phase=keep_phase)
    until = found and _until(parts, repeat, found, local)
    if found is None or (until and until < found) or (parts.except_weekdays and not repeat.weekdays):
        return When(start=now, fault=_NEVER)
    return When(
        start=found,
        day_said=day is not None,
        clock_said=timed,
        part_said=bool(parts.part),
        rrule=str(replace(repeat, until=until, count=None if until else repeat.count)),
        instant=moment,
        more_clocks=tuple(_on(local.today, minutes).time() for minutes in more),
    )
