"""How the assistant behaves for a user, and what it has written for them."""

from datetime import datetime, time, timedelta
from typing import ClassVar, Literal, Self

from store.records.base import Channel, Record
from store.schedules import Schedule, instant
from store.values import Value
from store.wording import Hours, Local

Capability = Literal[
    "morning-brief",
    "weekly-review",
    "next-24-hours-radar",
    "pre-meeting-brief",
    "follow-up-watch",
    "scheduled-review",
    "topic-watch",
    "deadline-watch",
]
BriefKind = Literal["morning", "weekly_review", "scheduled_review", "pre_meeting", "follow_up"]


class QuietHours(Value):
    """There are none if the two are the same."""

    start: time = time(22)
    end: time = time(7)

    def include(self, wall: time) -> bool:
        if self.start > self.end:
            return not self.end <= wall < self.start
        return self.start <= wall < self.end

    def next_start(self, local: Local) -> datetime:
        return _next(self.start, local)

    def next_end(self, local: Local) -> datetime:
        return _next(self.end, local)


def _next(clock: time, local: Local) -> datetime:
    day = local.today + timedelta(days=clock <= local.wall.time())
    return instant(datetime.combine(day, clock), local.zone)


class Preferences(Record):
    KIND = "preferences"

    zone: str
    twelve_hour: bool = False
    day_first: bool | None = None
    """How to read 3/4. None goes by the custom of the zone."""
    hours: Hours = Hours()
    event_minutes: int = 60
    alert_minutes: int | None = 10
    """How long before a new event it alerts, if at all."""
    quiet: QuietHours = QuietHours()
    muted: tuple[str, ...] = ()
    """The observer's detectors that are switched off."""

    @property
    def label(self) -> str:
        return "settings"


class Routine(Record):
    KIND = "routines"
    BOOKKEEPING: ClassVar[set[str]] = {"next_run", "cursor"}

    capability: Capability
    name: str
    enabled: bool = True
    topic: str | None = None
    delivery: Channel = "telegram"
    schedule: Schedule | None = None
    """None for a routine that runs on each horizon scan."""
    next_run: datetime | None = None
    due_within_hours: int | None = None
    include_overdue: bool | None = None
    time_chosen: bool = False
    """The user named the time of day, so quiet hours don't apply to it."""
    lead_minutes: int | None = None
    """How long before a meeting its brief comes, where that is not an hour."""
    cursor: int | None = None
    """For a topic watch, the number of the last change that it has dealt with."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def wakes_at(self) -> datetime | None:
        return self.next_run

    def resumed(self, now: datetime) -> Self:
        return self.but(next_run=self.schedule.next_after(now) if self.schedule and self.enabled else None)


class Brief(Record):
    KIND = "briefs"

    key: str
    kind: BriefKind
    title: str
    content: str
    routine_id: int | None = None
    event_id: int | None = None
    occurrence: datetime | None = None
    topic: str | None = None
    made_at: datetime | None = None
    edited: bool = False
    """The user has changed its words, so only they may have it written afresh."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return self.content
