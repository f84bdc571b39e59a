"""The things a user keeps. Each is saved through the change log, so each can be undone."""

from datetime import date, datetime
from typing import ClassVar, Literal, Self

from store.schedules import Schedule
from store.values import Value

Channel = Literal["telegram", "web", "terminal"]
Status = Literal["todo", "in_progress", "done"]
Priority = Literal["low", "medium", "high"]
Capability = Literal["morning-brief", "deadline-watch"]


class Ref(Value):
    """Points at a record, and for one that repeats perhaps at a single occurrence."""

    kind: str
    id: int
    occurrence: datetime | None = None


class Record(Value):
    KIND: ClassVar[str]
    """The table's name."""
    BOOKKEEPING: ClassVar[set[str]] = set()
    """Fields that move on by themselves as time passes. Undo does not count that as the record having changed."""

    id: int = 0
    """0 until it is saved."""

    @property
    def ref(self) -> Ref:
        return Ref(kind=self.KIND, id=self.id)

    @property
    def label(self) -> str:
        """What the user calls it."""
        raise NotImplementedError

    @property
    def wakes_at(self) -> datetime | None:
        """When the scheduler next has work to do for it."""
        return None

    def resumed(self, now: datetime) -> Self:
        """As it should be when undo brings it back at `now`."""
        return self


class Preferences(Record):
    KIND = "preferences"

    zone: str
    twelve_hour: bool = False
    day_first: bool | None = None
    """How to read 3/4. None goes by the custom of the zone."""

    @property
    def label(self) -> str:
        return "settings"


class Snooze(Value):
    occurrence: datetime
    until: datetime


class Reminder(Record):
    KIND = "reminders"
    BOOKKEEPING: ClassVar[set[str]] = {"next_at", "snoozes"}

    title: str
    schedule: Schedule
    next_at: datetime | None
    """The first occurrence not yet sent."""
    snoozes: tuple[Snooze, ...] = ()
    skips: tuple[datetime, ...] = ()
    """Coming occurrences that are not to be sent."""
    done_for: datetime | None = None
    """The latest occurrence that the user has ticked off."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def wakes_at(self) -> datetime | None:
        return min(filter(None, (self.next_at, *(snooze.until for snooze in self.snoozes))), default=None)

    def armed_after(self, moment: datetime) -> Self:
        """Waiting for its first occurrence after `moment` that is not skipped."""
        coming = (occurrence for occurrence in self.schedule.after(moment) if occurrence not in self.skips)
        return self.but(next_at=next(coming, None), skips=tuple(skip for skip in self.skips if skip > moment))

    def resumed(self, now: datetime) -> Self:
        return self.armed_after(now) if self.schedule.rrule and self.next_at and self.next_at < now else self


class Task(Record):
    KIND = "tasks"
    BOOKKEEPING: ClassVar[set[str]] = {"alert_at"}

    title: str
    details: str | None = None
    list: str | None = None
    status: Status = "todo"
    priority: Priority = "medium"
    due_day: date | None = None
    due_at: datetime | None = None
    """A task is due on a day or at a moment, never both."""
    schedule: Schedule | None = None
    """Only for a task that repeats: finishing it moves it to the next occurrence."""
    alert_at: datetime | None = None

    @property
    def label(self) -> str:
        return self.title

    @property
    def due(self) -> date | datetime | None:
        return self.due_at or self.due_day

    @property
    def wakes_at(self) -> datetime | None:
        return None if self.status == "done" else self.alert_at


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


RECORD_TYPES: dict[str, type[Record]] = {kind.KIND: kind for kind in (Preferences, Reminder, Task, Routine, Brief)}
