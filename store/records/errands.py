"""Reminders and tasks."""

from datetime import date, datetime
from typing import ClassVar, Literal, Self

from store.records.base import Record, Shared, joined
from store.schedules import Schedule
from store.values import Value

Status = Literal["todo", "in_progress", "done"]
Priority = Literal["low", "medium", "high"]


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
    paused: bool = False
    nag_minutes: int | None = None
    """An occurrence comes again at this interval until it is ticked off."""
    event_id: int | None = None
    event_occurrence: datetime | None = None
    """Of a series, the one that it is for. With none, it comes for each."""
    lead_minutes: int | None = None
    """How long before its event it fires; if negative, how long after the event's end. It moves with the event."""
    shared: Shared | None = None
    """The message that it brings back."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return self.shared.text if self.shared else ""

    @property
    def wakes_at(self) -> datetime | None:
        moments = () if self.paused else (self.next_at, *(snooze.until for snooze in self.snoozes))
        return min(filter(None, moments), default=None)

    def armed_after(self, moment: datetime) -> Self:
        """Waiting for its first occurrence after `moment` that is not skipped."""
        coming = (occurrence for occurrence in self.schedule.after(moment) if occurrence not in self.skips)
        return self.but(next_at=next(coming, None), skips=tuple(skip for skip in self.skips if skip > moment))

    def resumed(self, now: datetime) -> Self:
        return self.armed_after(now) if self.schedule.rrule and self.next_at and self.next_at < now else self

    def restored(self, now: datetime, current: Record | None) -> Self:
        """A one-off that has been sent meanwhile is not sent again for a time that is past."""
        was_sent = isinstance(current, Reminder) and current.next_at is None and current.done_for == self.done_for
        is_past = self.schedule.rrule is None and self.next_at is not None and self.next_at <= now
        return self.but(next_at=None) if was_sent and is_past else self.resumed(now)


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
    def body(self) -> str:
        return joined(self.details, self.list)

    @property
    def due(self) -> date | datetime | None:
        return self.due_at or self.due_day

    @property
    def wakes_at(self) -> datetime | None:
        return None if self.status == "done" else self.alert_at
