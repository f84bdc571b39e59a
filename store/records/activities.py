"""The log of habits: each time of a repeating reminder or task, and whatever else the user says that they did."""

from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta
from typing import Any, ClassVar, Literal, Self

from sqlalchemy import Column, Date, Index, Integer, Table, Text, bindparam

from store.changelog import changes, outside
from store.db.scope import Scope, user_select
from store.db.tables.base import Instant, required, shareable_table
from store.errors import FieldError
from store.messages.wording import Local, capitalize, join_dotted
from store.patches import Id, Patch, Short, Start, Title
from store.records.base import Record, Ref
from store.search.listing import Filters
from store.spaces.shareable import Assignable
from store.time.schedules import TICK, Schedule, day_start
from store.values import Internal

Outcome = Literal["done", "skipped", "missed"]

TABLE = shareable_table(
    "activities",
    required("title", Text),
    required("outcome", Text),
    required("day", Date),
    Column("at", Instant),
    Column("due", Instant),
    Column("details", Text),
    Column("reminder_id", Integer),
    Column("task_id", Integer),
    Index(None, "user_id", "day"),
    Index(None, "user_id", "reminder_id", "due"),
    Index(None, "user_id", "task_id", "due"),
    is_assignable=True,
)
SIGNS: dict[Outcome, str] = {"done": "✅", "skipped": "⏭", "missed": "✖️"}
JUST_BEFORE = timedelta(hours=6)
"""Within this of a series' time, "it" is still that one, though the date may have changed."""

_LINKS = {"reminders": "reminder_id", "tasks": "task_id"}
_LAST_DUE = (
    user_select(TABLE, TABLE.c.reminder_id == bindparam("id"), TABLE.c.due <= bindparam("now"))
    .order_by(TABLE.c.due.desc())
    .limit(1)
)


class Activity(Assignable):
    KIND, NOUN, TABLE = "activities", "activity", TABLE
    IN_REPLAY = IS_WATCHED = False
    REFERENCES: ClassVar[Mapping[str, str]] = {field: kind for kind, field in _LINKS.items()}

    title: str
    outcome: Outcome = "done"
    """A reminder's time is logged as missed when it goes off, and stays so until it is ticked off or skipped."""
    day: date
    """The day that it counts for. Yesterday's dose is yesterday's, even if it is ticked off today."""
    at: datetime | None = None
    """When it was done or skipped, if that is known."""
    due: datetime | None = None
    """The time of the series that it stands for."""
    details: str | None = None
    reminder_id: int | None = None
    task_id: int | None = None

    @property
    def label(self) -> str:
        return self.title

    @property
    def is_side_effect(self) -> bool:
        return self.due is not None

    @property
    def identity(self) -> object:
        return self.title, self.day, self.due or self.at

    @property
    def series(self) -> list[Ref]:
        """The reminder or task that it is a time of, if any."""
        return [Ref(kind=kind, id=number) for kind, field in _LINKS.items() if (number := getattr(self, field))]

    @property
    def completion(self) -> object:
        return self.outcome == "done"

    def on_change(self, scope: Scope, before: Self | None, after: Self | None) -> None:
        """An entry repeats its series' title, so it is outside text if that is."""
        if before is None and outside.among(scope, self.series):
            outside.mark(scope, self.ref)

    def describe(self, local: Local) -> str:
        at = self.at if self.outcome == "done" else self.due
        when = local.when(at if at and local.date_of(at) == self.day else self.day)
        by = f"by {local.household.name(self.done_by)}" if self.done_by else None
        return join_dotted(f"{SIGNS[self.outcome]} {capitalize(self.details or self.title)}", when, by)


class ActivityPatch(Patch):
    title: Title | None = None
    at: Start | None = None
    outcome: Outcome | None = None
    details: Short | None = None
    reminder_id: Internal[int | None] = None
    task_id: Internal[int | None] = None


class ActivityFilters(Filters):
    outcome: Outcome | None = None
    reminder_id: Id | None = None
    task_id: Id | None = None

    def order(self, table: Table) -> tuple[Any, ...]:
        return table.c.day.desc(), table.c.id.desc()


def create(scope: Scope, patch: ActivityPatch) -> Activity:
    title, today = patch.require("title"), scope.local_as_sent.today
    return update(scope, Activity(id=patch.replaces, title=title, day=today, at=scope.sent_at), patch)


def update(scope: Scope, activity: Activity, patch: ActivityPatch) -> Activity:
    activity = activity.but(**patch.values("title", "outcome", optional=("details", "reminder_id", "task_id")))
    at = patch.at.first if isinstance(patch.at, Schedule) else patch.at
    if at and scope.local.iso(at) != scope.local.iso(activity.at):
        moment = at if isinstance(at, datetime) else day_start(at, scope.local.zone)
        if moment > scope.now:
            raise FieldError("at", "that time is still to come.")
        activity = activity.but(day=scope.local.date_of(at), at=at if isinstance(at, datetime) else None)
    return changes.save(scope, activity)


def for_time(scope: Scope, series: Record, due: datetime) -> Activity | None:
    return next(iter(changes.find(scope, Activity, due=due, **{_LINKS[series.KIND]: series.id})), None)


def last_due(scope: Scope, reminder_id: int, now: datetime) -> Activity | None:
    """Return the entry of a reminder's latest time so far."""
    return next(iter(changes.load(scope, Activity, _LAST_DUE, id=reminder_id, now=now)), None)


def missed(local: Local, series: Record, due: datetime) -> Activity:
    """Make the entry of a time that nothing has been heard of, unsaved."""
    blank = Activity(title=series.label, outcome="missed", day=local.date_of(due), due=due)
    whose = series.model_dump(include={"space_id", "assignee"})
    return blank.but(**whose, **{_LINKS[series.KIND]: series.id})


def log_missed(scope: Scope, series: Record, times: Collection[datetime]) -> None:
    """Log some times of a series, unless they have an entry."""
    new = [missed(scope.local, series, due) for due in times if for_time(scope, series, due) is None]
    changes.create_all(scope, new)


def log_done(scope: Scope, series: Record, schedule: Schedule, due: datetime) -> None:
    local, at = scope.local, scope.sent_at
    entry, day = for_time(scope, series, due) or missed(local, series, due), local.date_of(at)
    comes_again = any(schedule.between(due + TICK, local.day_end(day) - TICK)) and not schedule.from_completion
    if entry.outcome != "done":
        day = min(day, entry.day) if comes_again else day
        changes.save(scope, entry.but(outcome="done", at=at, day=day))


def log_skipped(scope: Scope, series: Record, times: Collection[datetime]) -> None:
    for due in times:
        entry = for_time(scope, series, due) or missed(scope.local, series, due)
        changes.save(scope, entry.but(outcome="skipped", at=scope.sent_at))


def reopen(scope: Scope, series: Record, times: Collection[datetime]) -> None:
    """Take back what was logged of some times, which are to come again."""
    for entry in filter(None, (for_time(scope, series, due) for due in times)):
        if entry.due and entry.due > scope.now:
            changes.delete(scope, entry)
        else:
            changes.save(scope, entry.but(outcome="missed", at=None))
