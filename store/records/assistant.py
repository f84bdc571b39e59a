"""How the assistant behaves for a user, and what it has written for them."""

from datetime import datetime
from typing import ClassVar, Literal, Self

from store.records.base import Channel, Record
from store.schedules import Schedule
from store.wording import Hours

Capability = Literal["morning-brief", "deadline-watch"]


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

    @property
    def label(self) -> str:
        return "settings"


class Routine(Record):
    KIND = "routines"
    BOOKKEEPING: ClassVar[set[str]] = {"next_run"}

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
    kind: str
    title: str
    content: str
    routine_id: int | None = None
    event_id: int | None = None

    @property
    def label(self) -> str:
        return self.title
