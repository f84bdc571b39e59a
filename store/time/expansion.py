"""Expands a recurrence rule from any day on, at a cost that does not depend on the rule's age.

dateutil always walks from the first occurrence, and cannot be stopped while it searches for one that never comes. The
tests hold this module to its results.
"""

import calendar
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import groupby
from typing import TYPE_CHECKING

from store import time_limit

if TYPE_CHECKING:
    from store.time.repeats import Repeat

_BUDGET = 20_000
"""How many days may be looked at between two occurrences. A 29 February on a given weekday needs far fewer."""
_LAST_DAY = date(9000, 12, 31).toordinal()
_DAY_MINUTES = 24 * 60
_UNIT_MINUTES = {"MINUTELY": 1, "HOURLY": 60}

Day = tuple[date, Sequence[int]]
"""A day, and its times as minutes since midnight, in order."""


class Expansion:
    """One walk through a rule whose days are spelled out. It knows nothing of a count or an end."""

    def __init__(self, rule: "Repeat", start: datetime, *, clamps: bool) -> None:
        """With `clamps`, a day that a month lacks falls on its last."""
        self._rule, self._start, self._clamps = rule, start.replace(microsecond=0), clamps
        self._unit = _UNIT_MINUTES.get(rule.frequency)
        self._first_period = self._period(start.date())
        self._times_by_phase: dict[int, list[int]] = {}
        self._budget, self._refills = _BUDGET, True

    def moments(self, since: datetime) -> Iterator[datetime]:
        since, second = max(since, self._start), self._start.second
        for day, times in self.days(since.date()):
            skipped = bisect_left(times, 60 * since.hour + since.minute) if day == since.date() else 0
            for minutes in times[skipped:]:
                if (moment := datetime(day.year, day.month, day.day, minutes // 60, minutes % 60, second)) >= since:
                    yield moment

    def nth(self, count: int) -> datetime | None:
        """Find an occurrence by its number, from 1. One that is over a century's search away is not found."""
        self._budget, self._refills = 2 * _BUDGET, False
        for day, times in self.days(self._start.date()):
            past = bisect_left(times, 60 * self._start.hour + self._start.minute) if day == self._start.date() else 0
            if count <= len(times) - past:
                return datetime.combine(day, time(*divmod(times[past + count - 1], 60), self._start.second))
            count -= len(times) - past
        return None

    def days(self, since: date) -> Iterator[Day]:
        """Yield the days that have occurrences, until the budget for finding the next is spent."""
        if self._rule.positions and not self._unit:
            days = self._picked_days(since)
        else:
            days = ((day, self._times(day)) for day in self._matching_days(since.toordinal()))
        for day, times in days:
            if times and day >= since:
                self._budget = _BUDGET if self._refills else self._budget
                yield day, times

    def _picked_days(self, since: date) -> Iterator[Day]:
        """Apply BYSETPOS to each whole period. As in dateutil, the first week begins with the rule."""
        first, times = self._period_start(self._period(since)), self._times(since)
        first = max(first, self._start.toordinal()) if self._rule.frequency == "WEEKLY" else first
        for _, period in groupby(self._matching_days(first), key=self._period):
            days = list(period)
            picks = (divmod(at, len(times)) for at in self._picked(range(len(days) * len(times))))
            for index, own in groupby(picks, key=lambda pick: pick[0]):
                yield days[index], [times[at] for _, at in own]

    def _picked(self, values: Sequence[int]) -> list[int]:
        places = (at - (at > 0) for at in self._rule.positions if abs(at) <= len(values))
        return sorted({values[at] for at in places}) if self._rule.positions else list(values)

    def _period(self, day: date) -> int:
        """Number the year, month, week or day that a day is in."""
        match self._rule.frequency:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return 12 * day.year + day.month - 1
            case "WEEKLY":
                return (day.toordinal() - 1 - self._rule.week_start) // 7
        return day.toordinal()

    def _period_start(self, period: int) -> int:
        """Return the ordinal of a period's first day."""
        if self._rule.frequency in ("YEARLY", "MONTHLY"):
            year, month = (period, 0) if self._rule.frequency == "YEARLY" else divmod(period, 12)
            return date(min(year, 9001), month + 1, 1).toordinal()
        return 7 * period + 1 + self._rule.week_start if self._rule.frequency == "WEEKLY" else period

    def _matching_days(self, cursor: int) -> Iterator[date]:
        """Yield the days that pass the rule's filters, a month or a period at a time, jumping those it leaves out."""
        rule, interval = self._rule, 1 if self._unit else self._rule.interval
        while cursor <= _LAST_DAY and self._budget > 0:
            time_limit.check()
            day = date.fromordinal(cursor)
            period, self._budget = self._period(day), self._budget - 1
            if ahead := (self._first_period - period) % interval:
                cursor = self._period_start(period + ahead)
            elif rule.months and day.month not in rule.months:
                year, month = min((day.year + (month < day.month), month) for month in rule.months)
                cursor = date(year, month, 1).toordinal()
            else:
                length = calendar.monthrange(day.year, day.month)[1]
                end = cursor + length - day.day + 1
                end = min(end, self._period_start(period + 1)) if interval > 1 else end
                yield from self._days_of_month(day, day.day + end - cursor, length)
                cursor = end

    def _days_of_month(self, first: date, end: int, length: int) -> Iterator[date]:
        numbers: Sequence[int] = range(first.day, end)
        if monthdays := self._rule.monthdays:
            named = {length + 1 + day if day < 0 else min(day, length) if self._clamps else day for day in monthdays}
            numbers = sorted(number for number in named if number in numbers)
        self._budget -= len(numbers)
        days = (first.replace(day=number) for number in numbers)
        return (day for day in days if self._has_weekday(day, length) and self._has_place_in_year(day))

    def _has_weekday(self, day: date, month_length: int) -> bool:
        rule = self._rule
        nths = [nth for nth, weekday in rule.weekdays if weekday == day.weekday()]
        if not nths or 0 in nths or rule.frequency not in ("MONTHLY", "YEARLY"):
            return bool(nths) or not rule.weekdays
        is_of_year = rule.frequency == "YEARLY" and not rule.months
        place, length = _place_in_year(day) if is_of_year else (day.day, month_length)
        return (place + 6) // 7 in nths or -((length - place) // 7 + 1) in nths

    def _has_place_in_year(self, day: date) -> bool:
        rule = self._rule
        if rule.year_days:
            place, length = _place_in_year(day)
            if place not in rule.year_days and place - length - 1 not in rule.year_days:
                return False
        if not rule.weeks:
            return True
        # A week is of the year that holds its fourth day.
        place, length = _place_in_year(date.fromordinal(day.toordinal() + 3 - (day.weekday() - rule.week_start) % 7))
        return (place + 6) // 7 in rule.weeks or -((length - place) // 7 + 1) in rule.weeks

    def _times(self, day: date) -> list[int]:
        """List a day's times. Those of a rule by hours or minutes depend on where its steps enter the day."""
        rule, start, unit = self._rule, self._start, self._unit
        elapsed = (start.toordinal() - day.toordinal()) * _DAY_MINUTES + 60 * start.hour + start.minute
        phase = elapsed // unit % rule.interval * unit if unit else 0
        if phase not in self._times_by_phase:
            if unit:
                steps: Sequence[int] = range(phase, _DAY_MINUTES, unit * rule.interval)
            else:
                steps = [60 * hour for hour in sorted(set(rule.hours or (start.hour,)))]
            within = [0] if unit == 1 else sorted(set(rule.minutes or (start.minute,)))
            within = self._picked(within) if unit else within
            times = (step + minute for step in steps if step // 60 in (rule.hours or range(24)) for minute in within)
            self._times_by_phase[phase] = [at for at in times if at % 60 in (rule.minutes or range(60))]
        return self._times_by_phase[phase]


def _place_in_year(day: date) -> tuple[int, int]:
    """Return a day's number in its year, and that year's length."""
    return day.toordinal() - date(day.year, 1, 1).toordinal() + 1, 365 + calendar.isleap(day.year)
