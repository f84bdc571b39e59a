"""Events. A series is one record, with its exceptions inside."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import ClassVar, Self

from store.records.base import Record, Ref, joined
from store.schedules import TICK, Schedule, day_start
from store.values import Value
from store.wording import Local


class Departure(Value):
    """One occurrence that differs from its series."""

    original: datetime
    start: datetime | None = None
    """None if it is cancelled."""
    minutes: int | None = None
    title: str | None = None
    location: str | None = None


@dataclass(frozen=True)
class Occurrence:
    event: "Event"
    original: datetime
    """Where the rule puts it, which names it however it is moved."""
    start: datetime
    end: datetime
    title: str
    location: str | None

    @property
    def ref(self) -> Ref:
        return self.event.ref.but(occurrence=self.original)

    @property
    def minutes(self) -> int:
        return (self.end - self.start) // timedelta(minutes=1)

    def days(self, local: Local) -> tuple[date, date]:
        """The first and last that it touches."""
        last = max(self.start, self.end - TICK)
        if self.event.all_day:
            return self.start.date(), last.date()
        return local.date_of(self.start), local.date_of(last)

    def bounds(self, local: Local) -> tuple[datetime, datetime]:
        """Its start and end as the user lives them."""
        if not self.event.all_day:
            return self.start, self.end
        first, last = self.days(local)
        return day_start(first, local.zone), local.day_end(last)


class Event(Record):
    KIND = "events"
    BOOKKEEPING: ClassVar[set[str]] = {"alert_at"}

    title: str
    schedule: Schedule
    """An all-day event's runs on midnights in UTC, so that it is the same dates wherever it is read."""
    all_day: bool = False
    minutes: int = 60
    location: str | None = None
    description: str | None = None
    attendees: tuple[str, ...] = ()
    """Guests, who hear of it. Naming someone in chat does not make them one."""
    people: tuple[int, ...] = ()
    """The user's contacts that it is with."""
    source: str = "local"
    exceptions: tuple[Departure, ...] = ()
    alert_minutes: int | None = None
    alert_at: datetime | None = None
    first_at: datetime | None = None
    last_at: datetime | None = None
    """All of it lies between these two, which lets a query skip it. `last_at` is None for a series with no end."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return joined(self.location, self.description, *self.attendees, *(one.title for one in self.exceptions))

    @property
    def wakes_at(self) -> datetime | None:
        return self.alert_at

    def plain(self, original: datetime) -> Occurrence:
        """As the series has it, exceptions aside."""
        end = original + timedelta(minutes=self.minutes)
        return Occurrence(self, original, original, end, self.title, self.location)

    def occurrence(self, original: datetime) -> Occurrence | None:
        """None if it is cancelled, or no longer part of the series."""
        for one in self.exceptions:
            if one.original == original:
                return self._departed(one)
        return self.plain(original) if self.schedule.next_after(original - TICK) == original else None

    def ending_after(self, moment: datetime) -> Iterator[Occurrence]:
        """In order of their starts."""
        apart = {one.original for one in self.exceptions}
        starts = self.schedule.after(moment - timedelta(minutes=self.minutes))
        moved = [found for one in self.exceptions if (found := self._departed(one)) and found.end > moment]
        return heapq.merge(
            (self.plain(start) for start in starts if start not in apart),
            sorted(moved, key=lambda one: one.start),
            key=lambda one: one.start,
        )

    def departing(self, departure: Departure) -> Self:
        others = (one for one in self.exceptions if one.original != departure.original)
        return self.but(exceptions=(*others, departure))

    def resumed(self, now: datetime) -> Self:
        """Waiting for its first alert after `now`."""
        if self.alert_minutes is None or self.all_day:
            return self.but(alert_at=None)
        lead = timedelta(minutes=self.alert_minutes)
        alerts = (one.start - lead for one in self.ending_after(now + lead))
        return self.but(alert_at=next((alert for alert in alerts if alert > now), None))

    def _departed(self, one: Departure) -> Occurrence | None:
        if one.start is None:
            return None
        end = one.start + timedelta(minutes=one.minutes or self.minutes)
        return Occurrence(self, one.original, one.start, end, one.title or self.title, one.location or self.location)
