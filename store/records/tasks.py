"""Tasks."""

import builtins
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from typing import ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import (
    Column,
    Date,
    Index,
    Integer,
    Text,
)
from typing_extensions import TypedDict

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, Json, required, shareable_table
from store.errors import FieldError
from store.messages.wording import Due, Local, capitalize, format_minutes, join_dotted
from store.patches import Id, Long, Short, Start, Title, due_of, wall_start
from store.records import activities
from store.records.base import Record
from store.spaces import group_lists
from store.spaces.model import Space
from store.spaces.shareable import Assignable, AssignablePatch
from store.text import join_lines
from store.time import rescheduling
from store.time.schedules import TICK, Schedule, day_start, instant, wall_time
from store.values import Internal

Status = Literal["todo", "in_progress", "done"]
Priority = Literal["low", "medium", "high"]

TABLE = shareable_table(
    "tasks",
    required("title", Text),
    Column("details", Text),
    Column("list", Text),
    required("status", Text),
    required("priority", Text),
    Column("due_day", Date),
    Column("due_at", Instant),
    Column("schedule", Json),
    Column("alert_at", Instant),
    Column("estimate_minutes", Integer),
    Column("parent_id", Integer),
    Index(None, "parent_id"),
    Index(None, "user_id", "status", "due_day"),
    Index(None, "user_id", "status", "due_at"),
    Index(None, "user_id", "status"),
    Index(None, "user_id", "list", "status"),
    is_assignable=True,
)


STEP = "↳ "
_MOST_LATER = 400
_MISSES_KEPT = timedelta(days=366)


class Timing(TypedDict):
    due: str | None
    rrule: str | None


class Task(Assignable):
    KIND, NOUN, TABLE, SEARCH_CODE = "tasks", "task", TABLE, 0
    JOURNAL_VERB = "☐ Added"
    BOOKKEEPING: ClassVar[set[str]] = {"alert_at"}
    REFERENCES: ClassVar[Mapping[str, str]] = {"parent_id": "tasks"}
    HIDDEN: ClassVar[set[str]] = {"due_day", "due_at", "schedule", "alert_at"}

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
    estimate_minutes: int | None = None
    parent_id: int | None = None
    """The task that it is a step of. A step has no steps of its own."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return join_lines(self.details, self.list)

    @property
    def due(self) -> Due | None:
        return self.due_at or self.due_day

    @property
    def planned_for(self) -> Due | None:
        return self.due

    @property
    def rrule(self) -> str | None:
        return self.schedule.rrule if self.schedule else None

    @property
    def is_over(self) -> bool:
        return self.status == "done"

    @property
    def wakes_at(self) -> datetime | None:
        return None if self.is_over else self.alert_at

    @property
    def state(self) -> str:
        return f"{self.status} {self.priority} {self.due}"

    @property
    def identity(self) -> object:
        return self.title, self.list, self.status, self.schedule.rrule if self.schedule else self.due

    def summary(self, local: Local, *, with_due: bool = True) -> str:
        due = self.due if with_due else None
        return join_dotted(
            capitalize(self.title),
            f"{'was due' if is_overdue(self, local) else 'due'} {local.when(due)}" if due else None,
            local.rule(self.schedule) if self.schedule else None,
            None if self.priority == "medium" else f"{self.priority} priority",
            f"takes {format_minutes(self.estimate_minutes)}" if self.estimate_minutes else None,
            self.list and f"{self.list} list",
            "in progress" if self.status == "in_progress" else None,
            self.sharing(local),
        )

    def describe(self, local: Local) -> str:
        return f"{'☑' if self.is_over else '☐'} {self.summary(local)}"

    def describe_fully(self, scope: Scope) -> builtins.list[str]:
        steps = (f"{STEP}{step.describe(scope.local)}" for step in subtasks(scope, self))
        return [self.describe(scope.local), *filter(None, [self.details]), *steps]

    @property
    def completion(self) -> object:
        return self.is_over

    def checked(self, scope: Scope, before: Self | None) -> Self:
        """Keep a subtask in its task's space, and a task of a shared list under that list's name."""
        parent = changes.get(scope, Task, self.parent_id) if self.parent_id and scope.household.spaces else None
        task = self.but(space_id=parent.space_id) if parent else self
        space = task.space(scope.local)
        return super(Task, task.but(list=space.name) if space and space.kind == "list" else task).checked(scope, before)

    def check_may_move(self, scope: Scope) -> None:
        if not self.parent_id:
            super().check_may_move(scope)

    @classmethod
    def follow_move(cls, scope: Scope, moved: Record) -> None:
        if isinstance(moved, Task):
            changes.save_all(scope, (step.but(space_id=moved.space_id) for step in subtasks(scope, moved)))

    def update_dependents(self, scope: Scope) -> None:
        for step in subtasks(scope, self) if changes.get(scope, Task, self.id) is None else ():
            changes.remove(scope, step)

    def computed(self, local: Local) -> Timing:
        return {"due": local.iso(self.due), "rrule": self.rrule}


class TaskPatch(AssignablePatch):
    title: Title | None = None
    details: Long | None = None
    list: Short | None = None
    due: Start | None = None
    rrule: str | None = None
    status: Status | None = Field(None, description="Finishing one that repeats moves it to its next time.")
    priority: Priority | None = None
    estimate_minutes: int | None = Field(None, ge=1, le=60_000, description="How long it should take.")
    parent_id: Id | None = Field(None, description="The task that this is a subtask of.")
    from_completion: Internal[bool] = False
    for_today: Internal[bool] = False
    """Whether finishing an overdue series counts as today's time of it, if it has one that is still to come."""
    only_once: Internal[bool] = False
    """Whether a new due time is for this time alone, and leaves the repeat as it is."""
    alert_at: Internal[datetime | None] = None


def create(scope: Scope, patch: TaskPatch) -> Task:
    return update(scope, Task(id=patch.replaces, title=patch.require("title")), patch)


def update(scope: Scope, task: Task, patch: TaskPatch) -> Task:
    named = patch.values("title", "priority", optional=("details", "list", "alert_at", "estimate_minutes", "parent_id"))
    if patch.parent_id not in (None, task.parent_id):
        _check_parent(scope, task, changes.get(scope, Task, patch.parent_id or 0))
    before, task = task, rescheduled(task, patch, scope.local_as_sent).but(**named)
    task = _placed(scope, before, task, patch)
    status = patch.values("status").get("status", task.status)
    if status == "done" and not task.is_over:
        return _finish(scope, task, for_today=patch.for_today)
    if (
        task.schedule
        and task.schedule == before.schedule
        and task.due != before.due
        and is_overdue(before, scope.local)
    ):
        # Moved onto a later time of its own, it has missed those before.
        passed = times_so_far(before, replace(scope.local, now=deadline(task, scope.local) or scope.now))[:-1]
        activities.log_missed(scope, task, [due for due in passed if due <= scope.now])
    if status != "done" and task.is_over:
        task = task.but(status=status, alert_at=task.due_at if task.due_at and task.due_at > scope.now else None)
    else:
        task = task.but(status=status)
    return changes.save(scope, task)


def _placed(scope: Scope, before: Task, task: Task, patch: TaskPatch) -> Task:
    """Put a task in the space that a patch names, or else in that of its new list."""
    is_named = patch.has("space_id") and patch.space_id != before.space_id
    if task.list != before.list and not is_named:
        old, new = before.space(scope.local), shared_list(scope, task.list)
        task = task.but(space_id=new.id if new else None if old and old.kind == "list" else task.space_id)
        patch = patch.but(space_id=task.space_id)
    return task.but(**patch.sharing(scope, task))


def shared_list(scope: Scope, name: str | None) -> Space | None:
    """Return the space that the user's additions to a list go to."""
    if not (name and scope.household.spaces):
        return None
    return next(iter(scope.household.of_kind("list", name)), None) or group_lists.chosen(scope, name)


def _check_parent(scope: Scope, task: Task, parent: Task | None) -> None:
    if parent is None or parent.id == task.id:
        raise FieldError("parent_id", "there is no such other task.")
    if parent.parent_id or subtasks(scope, task):
        raise FieldError("parent_id", "a subtask cannot have subtasks of its own.")


def subtasks(scope: Scope, task: Task) -> list[Task]:
    return changes.find(scope, Task, parent_id=task.id) if task.id and not task.parent_id else []


def _finish(scope: Scope, task: Task, *, for_today: bool) -> Task:
    """Finish a task with its subtasks. If it repeats, they open again for its next time."""
    local, until = scope.local, scope.now
    if task.schedule and task.due and for_today and local.date_of(task.due) < local.today:
        times = list(
            islice(task.schedule.between(day_start(local.today, local.zone), local.day_end(local.today) - TICK), 1)
        )
        until = max(until, *times) if times else until
    saved = changes.save(scope, _finished(scope, task, until))
    if task.schedule:
        *passed, due = times_so_far(task, replace(local, now=until))
        activities.log_missed(scope, task, passed)
        activities.log_done(scope, task, task.schedule, due)
    for step in subtasks(scope, task):
        changes.save(scope, step.but(status="done" if saved.is_over else "todo"))
    return saved


def times_so_far(task: Task, local: Local) -> list[datetime]:
    """List the time at which a repeating task is due, and those that have come round since while it stayed open."""
    assert task.schedule is not None
    due = task.due_at or instant(datetime.combine(task.due_day or local.today, task.schedule.start.time()), local.zone)
    since = max(deadline(task, local) or due, local.now - _MISSES_KEPT) + TICK
    return [
        due,
        *(() if task.schedule.from_completion else islice(task.schedule.between(since, local.now), _MOST_LATER)),
    ]


def rescheduled(task: Task, patch: TaskPatch, local: Local) -> Task:
    """Return the task with a patch's due time and rule, unsaved."""
    rule = patch.rrule if patch.has("rrule") else task.rrule
    start = patch.due if patch.has("due") else Schedule.fixed(task.due_at, local.zone) if task.due_at else task.due_day
    if start is None:
        if patch.rrule:
            raise FieldError("due", "a repeat needs a day to start on.")
        return task.but(due_day=None, due_at=None, alert_at=None, schedule=None)
    due = due_of(start)
    if (due, rule) == (task.due, task.rrule) and not patch.has("from_completion"):
        return task
    at = start if isinstance(start, Schedule) else wall_start(datetime.combine(start, local.hours.default), local.zone)
    schedule = None
    if task.schedule and patch.only_once:
        schedule = task.schedule
    elif task.schedule and rule == task.rrule:
        schedule = _moved_series(task.schedule, task.due_at or day_start(task.due_day or local.today, local.zone), at)
    elif task.schedule and due == task.due and rescheduling.has_same_pattern(rule, task.rrule):
        schedule = task.schedule.but(rrule=rule)
        rescheduling.first_occurrence(schedule)
    elif rule:
        schedule = at.but(rrule=rule, follows=at.follows or not patch.has("due"))
        first = rescheduling.first_occurrence(schedule)
        due = first if isinstance(due, datetime) else local.date_of(first)
    if schedule:
        was_so = task.schedule is not None and task.schedule.from_completion and rule == task.rrule
        schedule = schedule.but(from_completion=patch.from_completion if patch.has("from_completion") else was_so)
    if not isinstance(due, datetime):
        return task.but(schedule=schedule, due_day=due, due_at=None, alert_at=None)
    alert_at = task.alert_at if due == task.due_at else due if due > local.now else None
    return task.but(schedule=schedule, due_day=None, due_at=due, alert_at=alert_at)


def _moved_series(schedule: Schedule, due_at: datetime, start: Schedule) -> Schedule:
    """Return the schedule after the due time has moved. If the rule cannot follow, only that one time moves."""
    old = wall_time(due_at, ZoneInfo(start.zone))
    if schedule.from_completion:
        return start.but(rrule=schedule.rrule)
    repeat = schedule.repeat and rescheduling.following_day(schedule.repeat, old, start.start)
    if repeat is None or start.start > (repeat.until or start.start):
        return schedule
    repeat = rescheduling.single_rule(rescheduling.following_clock(repeat, old.minute, start.start), "due")
    return start.but(rrule=str(replace(repeat, count=rescheduling.remaining(schedule, due_at))))


def _finished(scope: Scope, task: Task, until: datetime) -> Task:
    done_until = max(deadline(task, scope.local) or until, until)
    alert = task.alert_at if task.schedule and task.alert_at and task.alert_at > done_until else None
    if alert and task.schedule and task.schedule.next_after(alert - TICK) == alert:
        done_until = alert - TICK  # After a move west, today's hour comes round again before it.
    if task.schedule and task.schedule.from_completion:
        task, done_until = task.but(schedule=rescheduling.after_completion(task.schedule, scope.sent_at)), scope.sent_at
    following = task.schedule.next_after(done_until) if task.schedule else None
    if following is None:
        return task.but(status="done")
    task = task.next_turn()
    if task.due_day:
        return task.but(status="todo", due_day=scope.local.date_of(following), alert_at=None)
    return task.but(status="todo", due_at=following, alert_at=following)


def deadline(task: Task, local: Local) -> datetime | None:
    """The last moment at which it is not overdue. A task due on a day has all of that day."""
    return local.day_end(task.due_day) - TICK if task.due_day else task.due_at


def is_overdue(task: Task, local: Local) -> bool:
    return task.status != "done" and (deadline(task, local) or local.now) < local.now
