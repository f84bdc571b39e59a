"""When something happens: a wall time, a zone and perhaps a repeat, turned into instants."""

import operator
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, takewhile
from zoneinfo import ZoneInfo

from pydantic import Field

from store import time_limit
from store.time.repeats import Repeat
from store.values import Value

Clock = Callable[[], datetime]
"""Returns the present instant, in UTC."""

TICK = timedelta(microseconds=1)
NEVER = datetime.max.replace(tzinfo=UTC)
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)
_CENTURY = timedelta(days=36_525)


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """Convert a wall time to UTC. A repeated one is its first showing; a skipped one moves on by the gap's length."""
    return wall.replace(tzinfo=zone).astimezone(UTC)


def wall_time(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)


def day_start(day: date, zone: ZoneInfo) -> datetime:
    return instant(datetime.combine(day, time()), zone)


class Schedule(Value):
    start: datetime
    """The first wall time in `zone`."""
    zone: str
    rrule: str | None = None
    follows: bool = True
    """Whether the wall time goes with the user to a new zone. "In 2 hours" and "at 3pm UTC" do not."""
    fold: int = 0
    """1 when `start` is the second showing of a wall time that a clock change repeats."""
    strict: bool = False
    """Whether a month that lacks the rule's day is skipped, as it is for an event."""
    from_completion: bool = Field(False, exclude_if=operator.not_)
    """Whether the repeat counts afresh from each time that it is done."""

    @classmethod
    def fixed(cls, moment: datetime, zone: ZoneInfo, rrule: str | None = None) -> "Schedule":
        wall = wall_time(moment, zone)
        return cls(start=wall.replace(fold=0), zone=zone.key, rrule=rrule, follows=False, fold=wall.fold)

    @property
    def repeat(self) -> Repeat | None:
        return Repeat.parse(self.rrule) if self.rrule else None

    @property
    def is_daily(self) -> bool:
        """Whether it repeats on four or more days of every week."""
        repeat = self.repeat
        if not repeat or repeat.interval != 1:
            return False
        return bool(repeat.frequency == "DAILY" or repeat.is_subdaily or len(repeat.weekdays) >= 4)

    @property
    def first(self) -> datetime:
        return instant(self.start.replace(fold=self.fold), ZoneInfo(self.zone))

    @property
    def last(self) -> datetime | None:
        """An instant after which it does not come, or None if there is none in sight."""
        repeat = self.repeat
        if repeat is None:
            return self.first
        if repeat.stride and repeat.count:
            span = repeat.stride * (repeat.count - 1)
            return self.first + span if span < _CENTURY else None
        wall = repeat.last(self.start, strict=self.strict)
        return wall and max(self.first, *(instant(wall.replace(fold=fold), ZoneInfo(self.zone)) for fold in (0, 1)))

    def after(self, moment: datetime) -> Iterator[datetime]:
        """Yield the occurrences later than `moment`, in order, each instant once."""
        for occurrence in self._occurrences_near(moment):
            if occurrence > moment:
                moment = occurrence
                yield occurrence

    def next_after(self, moment: datetime) -> datetime | None:
        return next(self.after(moment), None)

    def between(self, start: datetime, end: datetime) -> Iterator[datetime]:
        """Yield the occurrences from `start` to `end`, both included."""
        return takewhile(lambda occurrence: occurrence <= end, self.after(start - TICK))

    def same_wall_time(self, occurrence: datetime, other: "Schedule") -> datetime:
        return instant(wall_time(occurrence, ZoneInfo(self.zone)), ZoneInfo(other.zone))

    def _occurrences_near(self, moment: datetime) -> Iterator[datetime]:
        zone, repeat, first = ZoneInfo(self.zone), self.repeat, self.first
        if repeat is None:
            yield first
        elif stride := repeat.stride:
            for index in count(max(0, (moment - first) // stride)):
                time_limit.check()
                occurrence = first + index * stride
                if index >= (repeat.count or index + 1) or wall_time(occurrence, zone) > (repeat.until or datetime.max):
                    return
                yield occurrence
        else:
            near = wall_time(moment, zone) - _LONGEST_CLOCK_CHANGE
            for wall in repeat.expand(self.start, near, strict=self.strict):
                yield instant(wall, zone)
