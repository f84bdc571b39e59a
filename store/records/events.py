"""Events. A series is one record, with its exceptions inside. Reminders that are tied to an event move with it."""

import heapq
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from operator import attrgetter
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text, false
from typing_extensions import TypedDict

from store import occasions
from store.accounts import sync_mappings
from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, Json, required, shareable_table
from store.errors import ActionError
from store.messages.wording import Due, Local, join_dotted, join_words
from store.records import trips
from store.records.base import Record, Shape
from store.records.people import Person
from store.records.reminders import Reminder
from store.search.listing import SpaceFilter, TextFilters
from store.spaces.shareable import Shareable
from store.text import join_lines
from store.time.occurrences import Occurrence, Override
from store.time.repeats import TOO_DENSE, Repeat
from store.time.schedules import TICK, Schedule, day_start, instant

TABLE = shareable_table(
    "events",
    required("title", Text),
    required("schedule", Json),
    required("all_day", Boolean),
    required("minutes", Integer),
    Column("location", Text),
    Column("description", Text),
    required("attendees", Json),
    required("people", Json),
    required("source", Text),
    required("exceptions", Json),
    Column("free", Boolean, nullable=False, server_default=false()),
    Column("alert_minutes", Integer),
    Column("alert_at", Instant),
    required("first_at", Instant),
    Column("last_at", Instant),
    Index(None, "user_id", "last_at", "first_at"),
)


SYNCED_FIELDS = frozenset(
    ("title", "schedule", "all_day", "minutes", "location", "description", "attendees", "exceptions", "free")
)
"""The fields of an event that its provider keeps. The rest, such as its alert, is ours alone."""
ANY_ZONE = timedelta(hours=15)
"""How far an all-day event's stored midnights can be from the user's."""
DAY_MINUTES = 24 * 60
_DAY = timedelta(days=1)
_MOST_AT_ONCE = 400


class _EventTimes(TypedDict):
    start: str
    end: str
    rrule: str | None
    exceptions: list[Shape]


class Event(Shareable):
    KIND, NOUN, TABLE, SEARCH_CODE = "events", "event", TABLE, 2
    JOURNAL_VERB = "🗓 Planned"
    HIDDEN: ClassVar[set[str]] = {"schedule", "all_day", "minutes", "exceptions", "alert_at", "first_at", "last_at"}
    DERIVED: ClassVar[set[str]] = {"alert_at", "first_at", "last_at"}
    REFERENCES: ClassVar[Mapping[str, str]] = {"people": "people"}
    BOOKKEEPING: ClassVar[set[str]] = {"alert_at"}

    title: str
    schedule: Schedule
    """An all-day event's schedule is on midnights in UTC, so that it is the same dates wherever it is read."""
    all_day: bool = False
    minutes: int = 60
    location: str | None = None
    description: str | None = None
    attendees: tuple[str, ...] = ()
    """Guests, who hear of it. Naming someone in chat does not make them one."""
    people: tuple[int, ...] = ()
    """The user's contacts that it is with."""
    source: str = "local"
    exceptions: tuple[Override, ...] = ()
    free: bool = False
    """Whether it leaves its time free for other things."""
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
        titles = (override.title for override in self.exceptions)
        return join_lines(self.location, self.description, *self.attendees, *titles)

    @property
    def wakes_at(self) -> datetime | None:
        return self.alert_at

    @property
    def fault(self) -> str | None:
        """Why its repeat cannot be followed. A stored series with a fault is set aside: it has only its first time."""
        return _fault(self.schedule.rrule, self.schedule.start, self.minutes) if self.schedule.rrule else None

    def regular_occurrence(self, original: datetime) -> Occurrence:
        """Return an occurrence as the series has it, ignoring exceptions."""
        end = original + timedelta(minutes=self.minutes)
        return Occurrence(self, original, original, end, self.title, self.location, self.free)

    def occurrence(self, original: datetime) -> Occurrence | None:
        """Return an occurrence by its original start, or None if it is cancelled or no longer in the series."""
        for override in self.exceptions:
            if override.original == original:
                return self.apply_override(override)
        return self.regular_occurrence(original) if self.schedule.next_after(original - TICK) == original else None

    def ending_after(self, moment: datetime) -> Iterator[Occurrence]:
        """Yield the occurrences that end after `moment`, in order of their starts."""
        overridden = {override.original for override in self.exceptions}
        schedule = self.schedule.but(rrule=None) if self.fault else self.schedule
        starts = schedule.after(moment - timedelta(minutes=self.minutes))
        regular = (self.regular_occurrence(start) for start in starts if start not in overridden)
        if not overridden:
            return regular
        changed = filter(None, map(self.apply_override, self.exceptions))
        moved = sorted((occurrence for occurrence in changed if occurrence.end > moment), key=attrgetter("start"))
        return heapq.merge(regular, moved, key=attrgetter("start"))

    def with_override(self, override: Override) -> Self:
        others = (other for other in self.exceptions if other.original != override.original)
        return self.but(exceptions=(*others, override))

    def resumed(self, now: datetime) -> Self:
        """Return it waiting for its first alert after `now`."""
        if self.alert_minutes is None or self.all_day:
            return self.but(alert_at=None)
        lead = timedelta(minutes=self.alert_minutes)
        alerts = (occurrence.start - lead for occurrence in self.ending_after(now + lead))
        return self.but(alert_at=next((alert for alert in alerts if alert > now), None))

    def apply_override(self, override: Override) -> Occurrence | None:
        if override.start is None:
            return None
        end = override.start + timedelta(minutes=override.minutes or self.minutes)
        location = self.location if override.location is None else override.location or None
        free = self.free if override.free is None else override.free
        return Occurrence(self, override.original, override.start, end, override.title or self.title, location, free)

    @property
    def is_outside(self) -> bool:
        return self.source != "local"

    @property
    def planned_for(self) -> Due:
        return self.schedule.start.date() if self.all_day else self.schedule.first

    @property
    def identity(self) -> object:
        return self.title, self.schedule.first, self.schedule.rrule, self.minutes

    def describe(self, local: Local) -> str:
        shown = next(self.ending_after(local.now), None) or self.regular_occurrence(self.schedule.first)
        skipped = [
            local.date(self.regular_occurrence(original).days(local)[0])
            for original in sorted(override.original for override in self.exceptions if override.start is None)
            if original > local.now and self.schedule.next_after(original - TICK)
        ]
        if self.fault:
            return join_dotted(shown.describe(local), f"set aside: its repeat {self.fault}")
        rule = local.repeat(self.schedule.repeat) if self.schedule.repeat else None
        return join_dotted(shown.describe(local), rule, f"not {join_words(skipped[:4])}" if skipped else None)

    def describe_fully(self, scope: Scope) -> list[str]:
        names = [person.name for person_id in self.people if (person := changes.get(scope, Person, person_id))]
        guests = f"Guests: {', '.join(self.attendees)}" if self.attendees else None
        details = (f"With {join_words(names)}" if names else None, guests, self.description)
        return [self.describe(scope.local), *filter(None, details)]

    def computed(self, local: Local) -> _EventTimes:
        exceptions, first = [], self.regular_occurrence(self.schedule.first).own_fields(local)
        for override in self.exceptions:
            moved, usual = self.apply_override(override), self.regular_occurrence(override.original).own_fields(local)
            fields = moved.own_fields(local) if moved else {}
            exceptions.append({"of": usual["start"], "cancelled": not moved, **fields})
        return {"start": first["start"], "end": first["end"], "rrule": self.schedule.rrule, "exceptions": exceptions}

    def checked(self, scope: Scope, before: Self | None) -> Self:
        if self.space_id and (self.attendees or self.source not in ("local", "import")):
            cause = "has guests" if self.attendees else "comes from a connected calendar"
            raise ActionError(f"An event that {cause} can't be shared here, since others here could then change it.")
        return super().checked(scope, before)

    def after_others_change(self, scope: Scope) -> None:
        realign_reminders(scope, self.id, may_delete=False)

    def on_change(self, scope: Scope, before: Self | None, after: Self | None) -> None:
        if scope.origin == "user" and differ_remotely(before, after):
            sync_mappings.queue_push(scope, self)
        if before and not before.schedule.rrule and occasions.journey(before.title):
            arrives = after.regular_occurrence(after.schedule.first).end if after else None
            trips.follow_journey(scope, before.regular_occurrence(before.schedule.first).end, arrives)

    def update_dependents(self, scope: Scope) -> None:
        realign_reminders(scope, self.id)


@lru_cache(maxsize=8192)
def _fault(rule: str, start: datetime, minutes: int) -> str | None:
    repeat = Repeat.parse(rule)
    if fault := repeat.fault(start):
        return fault
    if repeat.is_too_dense(start):
        return TOO_DENSE
    starts = repeat.expand(start, strict=True) if minutes > DAY_MINUTES else ()
    during_first = takewhile(lambda later: later < start + timedelta(minutes=minutes), starts)
    is_piled = next(islice(during_first, _MOST_AT_ONCE, None), None) is not None
    return f"has more than {_MOST_AT_ONCE:,} of its times under way at once" if is_piled else None


def differ_remotely(first: Record | None, second: Record | None) -> bool:
    """Whether two versions of an event differ in anything that its provider keeps."""

    def synced(event: Record | None) -> dict[str, Any] | None:
        if not isinstance(event, Event) or event.space_id:  # No provider has a shared event.
            return None
        return {name: set(event.exceptions) if name == "exceptions" else getattr(event, name) for name in SYNCED_FIELDS}

    return synced(first) != synced(second)


class EventFilters(TextFilters, SpaceFilter):
    def order(self, table: Table) -> tuple[Any, ...]:
        return table.c.first_at, table.c.id


def next_occurrence(scope: Scope, event: Event) -> Occurrence | None:
    """Return the occurrence under way, or else the next."""
    ahead = event.ending_after(scope.now - ANY_ZONE)
    return next((occurrence for occurrence in ahead if occurrence.bounds(scope.local)[1] > scope.now), None)


def with_derived_fields(scope: Scope, event: Event) -> Event:
    """Return an event with its span and its next alert worked out, ready to be saved."""
    schedule, length = event.schedule, timedelta(minutes=event.minutes)
    moved = [occurrence for override in event.exceptions if (occurrence := event.apply_override(override))]
    last = schedule.last
    return event.resumed(scope.now).but(
        first_at=min([schedule.first, *(occurrence.start for occurrence in moved)]),
        last_at=last and max([last + length, *(occurrence.end for occurrence in moved)]),
    )


def reminders_of(scope: Scope, event_id: int) -> list[Reminder]:
    return changes.find(scope, Reminder, event_id=event_id)


def reminder_time(scope: Scope, event: Event, lead_minutes: int, original: datetime | None) -> datetime | None:
    """Return when to remind of an event's first occurrence that still leaves time for it, or of only one.

    An all-day event is taken to start at the default hour.
    """
    local, lead = scope.local, timedelta(minutes=lead_minutes)
    since = scope.now - abs(lead) - _DAY
    for occurrence in filter(None, [_occurrence_that_day(event, original)]) if original else event.ending_after(since):
        start, end = occurrence.bounds(local)
        if event.all_day:
            start = instant(datetime.combine(occurrence.days(local)[0], local.hours.default), local.zone)
        if (moment := (end if lead < timedelta() else start) - lead) > scope.now:
            return moment
    return None


def retimed(scope: Scope, reminder: Reminder, event: Event) -> Reminder | None:
    """Return a reminder set for its event's next time, or None if there is none."""
    moment = reminder_time(scope, event, reminder.lead_minutes or 0, reminder.event_occurrence)
    return reminder.but(schedule=Schedule.fixed(moment, scope.local.zone), next_at=moment) if moment else None


def _occurrence_that_day(event: Event, original: datetime) -> Occurrence | None:
    """Find an occurrence by its original start, even if its series has since moved to another hour."""
    zone = ZoneInfo(event.schedule.zone)
    new_start = event.schedule.next_after(day_start(original.astimezone(zone).date(), zone) - TICK)
    is_same_day = new_start is not None and new_start.astimezone(zone).date() == original.astimezone(zone).date()
    return event.occurrence(original) or (event.occurrence(new_start) if new_start and is_same_day else None)


def realign_reminders(scope: Scope, event_id: int, *, may_delete: bool = True) -> list[Reminder]:
    """Move an event's reminders with it, or delete them with it. Return those that moved.

    One whose new time has passed, for an event that has not begun, fires at once. One that may not be deleted is
    silenced, and so comes back if another member's Undo brings the event back.
    """
    event, moved = changes.get(scope, Event, event_id), []
    for reminder in reminders_of(scope, event_id):
        original = reminder.event_occurrence
        ahead = (
            None
            if event is None
            else _occurrence_that_day(event, original)
            if original
            else next_occurrence(scope, event)
        )
        timed = retimed(scope, reminder, event) if event else None
        if timed is None and reminder.next_at and ahead and ahead.start > scope.now:
            timed = reminder.but(schedule=Schedule.fixed(scope.now, scope.local.zone), next_at=scope.now)
        if timed and timed.next_at != reminder.next_at:
            moved.append(changes.save(scope, timed))
        elif timed is None and not may_delete:
            changes.save(scope, reminder.but(next_at=None))
        elif timed is None and (reminder.next_at or event is None):
            changes.delete(scope, reminder)
    return moved
