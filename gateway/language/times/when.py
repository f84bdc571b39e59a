"""A time as it has been understood."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from gateway.language.times.parts import DayPart
from store.messages.wording import Local
from store.time.repeats import Repeat
from store.time.schedules import Schedule
from store.values import Value

PARTS_OF_DAY: dict[str | None, tuple[time, time]] = {
    "morning": (time(6), time(12)),
    "lunch": (time(12), time(14)),
    "afternoon": (time(12), time(18)),
    "evening": (time(17), time(23)),
    "night": (time(17), time(23, 59)),
}


class When(Value):
    start: datetime
    """The first wall time. Where no time of day was said, it has the default hour."""
    day_said: bool = True
    clock_said: bool = True
    part_said: bool = False
    part: DayPart | None = None
    last_day: date | None = None
    vague: bool = False
    """Whether the range says roughly when, rather than for how long."""
    rule_implied: bool = False
    """Whether the repeat names no day, and so took its day from today."""
    minutes: int | None = None
    """How long it lasts, if an end or a length was said."""
    except_days: tuple[date, ...] = ()
    rrule: str | None = None
    instant: datetime | None = None
    """The exact moment, where the time does not depend on the user's zone: "in 2 hours", "at 3pm UTC"."""
    zone: str | None = None
    more_clocks: tuple[time, ...] = ()
    """Further times of day that one rule cannot hold, as in "8am and 8:30pm"."""
    more: "tuple[When, ...]" = ()
    """Further days or series that one rule cannot hold, as in "Mondays at 6 and Thursdays at 7"."""
    by_weekday: bool = False
    """Whether the day was named only by its weekday, which could be said of a whole series."""
    by_monthday: bool = False
    """Whether the day was named only by its number."""
    onwards: bool = False
    """Whether the day is where something begins: "from Monday"."""
    days_only: bool = False
    """Whether the repeat only names days, as "Tuesdays" does, and leaves how often as it was."""
    for_its_days: bool = False
    """Whether it gives some days a time of day, rather than a series new days: "7:30 at weekends"."""
    replaces_days: tuple[int, ...] | None = None
    """For weekdays that join those of a series, and do not replace them all: the ones that they do replace."""
    from_completion: bool = False
    """Whether the repeat counts from each time that it is done."""
    overnight: bool = False
    """Whether a short repeat was asked for in quiet hours too."""
    half: int | None = None
    """For "make it pm", which says nothing else: the hour at which that half of the day begins."""
    other: "When | None" = None
    """The less likely of two readings."""
    fault: str | None = None

    @property
    def timed(self) -> bool:
        return self.clock_said or self.part_said

    @property
    def names_weekdays(self) -> bool:
        """Whether it is a weekly repeat whose days were said."""
        return "FREQ=WEEKLY" in (self.rrule or "") and not (self.rule_implied or self.more)

    def schedule(self, local: Local) -> Schedule:
        schedule = Schedule(start=self.start, zone=local.zone.key, rrule=self.rrule)
        if self.instant:
            schedule = Schedule.fixed(self.instant, ZoneInfo(self.zone) if self.zone else local.zone, self.rrule)
        return schedule.but(from_completion=self.from_completion)

    def each(self, local: Local) -> list["When"]:
        """List it and its further times, each of which needs a record of its own."""
        first = self.but(more_clocks=(), more=())
        clocks = (When(start=datetime.combine(local.today, clock), day_said=False) for clock in self.more_clocks)
        kept = {"except_days": self.except_days, "from_completion": self.from_completion}
        later = (when for other in self.more for when in other.each(local))
        return [first, *(clock.applied_to(first, local).but(**kept) for clock in clocks), *later]

    def as_said(self, local: Local) -> date | datetime | None:
        """Return the moment, or only the day if no clock time was said."""
        if self.fault:
            return None
        return self.schedule(local).first if self.clock_said else self.start.date()

    def nearest_to(self, earlier: datetime) -> "When":
        """Of an hour that could be in either half of the day, take the reading that is nearer to an earlier one."""
        if self.other is None or self.other.start.time() == self.start.time():
            return self
        nearest = min(self, self.other, key=lambda reading: _distance(reading.start, earlier))
        return nearest.but(replaces_days=self.replaces_days)

    def applied_to(self, earlier: "When", local: Local) -> "When":
        """Apply this to an earlier time, as an answer or a correction. What it leaves unsaid stays as it was."""
        if self.fault or earlier.fault:
            return self
        return self._with_rest_of_rule(earlier)._laid_over(earlier, local)

    def _with_rest_of_rule(self, earlier: "When") -> "When":
        """Keep what a new repeat leaves unsaid of the old: its end, interval and window, and what it counts from."""
        if not (self.rrule and earlier.rrule) or self.replaces_days is not None:
            return self
        new, old, instant = Repeat.parse(self.rrule), Repeat.parse(earlier.rrule), self.instant
        new = new if new.until or new.count else replace(new, until=old.until, count=old.count)
        if self.days_only and old.frequency == "WEEKLY":
            new = replace(new, interval=old.interval)
        elif self.days_only and old.frequency == "MONTHLY" and old.weekdays and len(new.weekdays) == 1:
            new = replace(old, weekdays=tuple((nth, new.weekdays[0][1]) for nth, _ in old.weekdays))
        elif old.window and new.stride and not self.overnight:
            first, last = (60 * clock.hour + clock.minute for clock in old.window[:2])
            steps = range(first, last + 1 + 1440 * (last < first), new.stride // timedelta(minutes=1))
            clocks = (time(minutes // 60 % 24, minutes % 60) for minutes in steps)
            new, instant = replace(old, until=new.until, count=new.count).at_clocks(clocks), None
        is_counted = self.from_completion or (earlier.from_completion and self.rule_implied)
        new = replace(new, weekdays=(), monthdays=(), months=()) if is_counted else new
        return self.but(rrule=str(new), instant=instant, from_completion=is_counted)

    def _laid_over(self, earlier: "When", local: Local) -> "When":
        if self.instant:
            return self
        if self.half is not None:
            start = self.start.replace(hour=earlier.start.hour % 12 + self.half, minute=earlier.start.minute)
            return self.but(start=start, half=None, clock_said=True).applied_to(earlier, local)
        if self.replaces_days is not None and (joined := self._among_days_of(earlier, local)):
            return joined
        chosen = self.nearest_to(earlier.start) if earlier.timed else self
        timing = chosen if chosen.timed or not earlier.timed else earlier
        if chosen.day_said and not chosen.clock_said and earlier.clock_said and _is_in(earlier.start, chosen.part):
            timing = earlier  # Seven o'clock tonight, moved to "tomorrow night", is still at seven.
        start = datetime.combine(chosen.start.date(), timing.start.time())
        rule = chosen.rrule or earlier.rrule
        if (
            chosen.rrule and chosen.rule_implied and earlier.day_said and not chosen.from_completion
        ):  # "Make it weekly" is on its own day.
            start = datetime.combine(earlier.start.date(), start.time())
            rule = str(replace(Repeat.parse(chosen.rrule), weekdays=(), monthdays=(), months=()).with_days(start))
        elif chosen.rrule and not (chosen.day_said or chosen.timed):  # Its first day was chosen for another hour.
            start = datetime.combine(local.today, start.time())
        if not chosen.day_said and not chosen.rrule:
            on_same_day = datetime.combine(earlier.start.date(), start.time())
            start = on_same_day if earlier.day_said and on_same_day > local.wall else start
        if rule:
            repeat = Repeat.parse(rule)
            if chosen.rrule and earlier.rrule and not chosen.timed:
                repeat = repeat.with_times_of(Repeat.parse(earlier.rrule))
                start = start.replace(hour=0) if repeat.hours and start.date() == local.today else start
            if not chosen.rrule and chosen.timed and not repeat.is_subdaily:
                repeat = replace(repeat, hours=(), minutes=())
            if not chosen.rrule and chosen.day_said and repeat.frequency in ("WEEKLY", "MONTHLY", "YEARLY"):
                repeat = replace(repeat, weekdays=(), monthdays=(), months=(), positions=()).with_days(start)
            rule, start = str(repeat), first_upcoming(repeat, start, local.wall) or start
        return chosen.but(
            start=start,
            rrule=rule,
            day_said=chosen.day_said or earlier.day_said,
            clock_said=timing.clock_said,
            part_said=timing.part_said,
            minutes=chosen.minutes or earlier.minutes,
            other=None,
        )

    def _among_days_of(self, series: "When", local: Local) -> "When | None":
        old = Repeat.parse(series.rrule) if series.rrule else None
        if old is None or old.frequency != "WEEKLY" or self.rrule is None or self.timed:
            return None
        kept = {day for day in old.with_days(series.start).weekdays if day[1] not in (self.replaces_days or ())}
        repeat = replace(old, weekdays=tuple(sorted(kept.union(Repeat.parse(self.rrule).weekdays))))
        its_week = series.start - timedelta(days=series.start.weekday())
        start = its_week if old.interval > 1 else datetime.combine(local.today, series.start.time())
        return series.but(start=first_upcoming(repeat, start, local.wall, keep_phase=True) or start, rrule=str(repeat))


def _is_in(moment: datetime, part: DayPart | None) -> bool:
    return part in PARTS_OF_DAY and PARTS_OF_DAY[part][0] <= moment.time() < PARTS_OF_DAY[part][1]


def _distance(reading: datetime, earlier: datetime) -> int:
    """Say how far a reading's hour is from an earlier one. Nobody moves the day's plans to the small hours unsaid."""
    return abs(reading.hour - earlier.hour) + 12 * (reading.hour < 5 < earlier.hour)


def first_upcoming(repeat: Repeat, start: datetime, now: datetime, *, keep_phase: bool = False) -> datetime | None:
    """Return the first occurrence still ahead. "Every other Friday" begins on the nearest Friday, in whichever week."""
    loose = replace(repeat, count=None, interval=repeat.interval if keep_phase or repeat.is_subdaily else 1)
    return next((wall for wall in loose.expand(start, near=now) if wall > now), None)
