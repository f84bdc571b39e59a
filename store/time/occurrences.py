"""One occurrence of an event, and how it may differ from its series."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from store.messages.wording import Local, capitalize
from store.records.base import Ref, Shape
from store.time.schedules import TICK, day_start
from store.values import Value

if TYPE_CHECKING:
    from store.records.events import Event


class Override(Value):
    """How one occurrence differs from its series. A field that is None is as the series has it."""

    original: datetime
    start: datetime | None = None
    """None if it is cancelled."""
    minutes: int | None = None
    title: str | None = None
    location: str | None = None
    """Empty if it has no place although the series has one."""
    free: bool | None = None


@dataclass(frozen=True)
class Occurrence:
    event: "Event"
    original: datetime
    """The start that the rule gives it, which identifies it however it is moved."""
    start: datetime
    end: datetime
    title: str
    location: str | None
    free: bool

    @property
    def ref(self) -> Ref:
        return self.event.ref.but(occurrence=self.original)

    @property
    def minutes(self) -> int:
        return (self.end - self.start) // timedelta(minutes=1)

    def days(self, local: Local) -> tuple[date, date]:
        """Return the first and last days that it touches."""
        last = max(self.start, self.end - TICK)
        if self.event.all_day:
            return self.start.date(), last.date()
        return local.date_of(self.start), local.date_of(last)

    def bounds(self, local: Local) -> tuple[datetime, datetime]:
        """Return its start and end. Those of an all-day event are the user's own midnights."""
        if not self.event.all_day:
            return self.start, self.end
        first, last = self.days(local)
        return day_start(first, local.zone), local.day_end(last)

    @property
    def location_suffix(self) -> str:
        """Its place as the end of a line, unless the title says it."""
        return f" · {self.location}" if self.location and self.location.casefold() not in self.title.casefold() else ""

    def describe(self, local: Local, *, sign: str = "📅") -> str:
        """Word it in one line, such as "📅 Design review · Thu 6 May, 14:00–15:30 · Room 4"."""
        first, last = self.days(local)
        if self.event.all_day:
            span = f"{local.when(first)}, all day" if first == last else f"{local.when(first)} to {local.date(last)}"
        elif self.end - self.start < timedelta(hours=12) or first == last:
            span = f"{local.when(self.start)}–{local.clock(self.end)}"
        else:
            span = f"{local.when(self.start)} to {local.when(self.end)}"
        free = " · shown as free" if self.free and not self.event.all_day else ""
        return f"{sign} {capitalize(self.title)} · {span}{self.location_suffix}{free}{self.sharing_suffix(local)}"

    def sharing_suffix(self, local: Local) -> str:
        return f" · {sharing}" if (sharing := self.event.sharing(local)) else ""

    def own_fields(self, local: Local) -> Shape:
        """Return the public fields in which it can differ from its series."""
        start, end = self.days(local) if self.event.all_day else (self.start, self.end)
        times = {"start": local.iso(start), "end": local.iso(end)}
        return {**times, "title": self.title, "location": self.location, "free": self.free}

    def shape(self, local: Local) -> Shape:
        """Return its event's shape at its own time. `occurrence` names it within a series, however it is moved."""
        name = local.iso(self.original) if self.event.schedule.rrule else None
        return {**self.event.but(exceptions=()).shape(local), **self.own_fields(local), "occurrence": name}
