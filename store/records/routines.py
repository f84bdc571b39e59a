"""Routines. What each capability does is in routines/kinds; here is what all of them store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import count
from typing import ClassVar, Literal, Self

from pydantic import Field
from sqlalchemy import Boolean, Column, Index, Integer, Text
from typing_extensions import TypedDict

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, Json, required, user_table
from store.errors import ActionError, FieldError
from store.messages.wording import Local, format_minutes, join_dotted, pluralize
from store.patches import Patch, Short
from store.queues import jobs
from store.records.base import Channel, Record
from store.search.similarity import keywords
from store.time.schedules import TICK, Schedule, day_start
from store.values import Internal

TABLE = user_table(
    "routines",
    required("capability", Text),
    required("name", Text),
    required("enabled", Boolean),
    Column("topic", Text),
    required("delivery", Text),
    Column("schedule", Json),
    Column("next_run", Instant),
    Column("due_within_hours", Integer),
    Column("include_overdue", Boolean),
    Column("time_chosen", Boolean, nullable=False, server_default="0"),
    Column("lead_minutes", Integer),
    Column("research", Boolean),
    Column("cursor", Integer),
    Index(None, "user_id"),
)


_MAX = 50
_LONGEST_TOPIC = 100
_OPTIONS = {
    "due_within_hours": "a deadline watch",
    "include_overdue": "a deadline watch",
    "lead_minutes": "a meeting brief",
    "research": "a meeting brief",
}
_WHERE = {"telegram": "on Telegram", "web": "on the web page", "terminal": "in the terminal"}


@dataclass(frozen=True, kw_only=True)
class CapabilitySpec:
    """What the store needs to know of a capability."""

    key: str
    """It is stored, and programs see it."""
    name: str
    timing: Literal["timed", "watching", "meetings"]
    """A watch looks on each scan unless it is given a time. What goes by meetings can't be given one."""
    rule: str | None = None
    at: time = time(9)
    needs_topic: bool = False
    options: Mapping[str, object] = field(default_factory=dict)
    """The fields that only some capabilities have, with this one's defaults."""
    reads_changes: bool = False
    """Whether it keeps a cursor in the change log."""

    def title(self, topic: str | None) -> str:
        return f"{self.name}: {topic}" if topic else self.name


class _Computed(TypedDict):
    cadence: str | None
    at: str | None
    next_run: str | None


class Routine(Record):
    KIND, NOUN, TABLE = "routines", "routine", TABLE
    HIDDEN: ClassVar[set[str]] = {"schedule", "next_run", "cursor", "time_chosen"}
    DERIVED: ClassVar[set[str]] = {"cursor"}
    BOOKKEEPING: ClassVar[set[str]] = {"next_run", "cursor"}

    capability: str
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
    research: bool | None = None
    """Whether a meeting's brief also reads the web."""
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

    @property
    def identity(self) -> object:
        rule = self.schedule.rrule if self.schedule and self.capability == "scheduled-review" else None
        return self.capability, self.topic, self.due_within_hours, rule

    @property
    def window(self) -> str:
        hours = self.due_within_hours or 0
        return pluralize(hours // 24, "day") if hours > 48 and hours % 24 == 0 else pluralize(hours, "hour")

    def cadence(self, local: Local) -> str | None:
        """Word when it runs, if it keeps a time."""
        if self.schedule is None or (repeat := self.schedule.repeat) is None:
            return None
        has_times = repeat.hours or repeat.is_subdaily
        return local.repeat(repeat) + ("" if has_times else f" at {local.clock(self.schedule.start.time())}")

    def summary(self, local: Local, purpose: str | None = None, *, with_usual_delivery: bool = False) -> str:
        """Word what it does, when, where it is delivered, and when it next runs."""
        if self.due_within_hours:
            purpose = (
                f"warns once of each task due within {self.window}{', or overdue' if self.include_overdue else ''}"
            )
        elif self.lead_minutes:
            purpose = f"{format_minutes(self.lead_minutes)} before each event that I have something on"
        if not self.enabled:
            coming = "paused"
        elif self.schedule is None:
            coming = f"next check {local.clock(jobs.next_scan(local.now).astimezone(local.zone).time())}"
        else:
            coming = f"next {local.when(self.next_run)}" if self.next_run else "finished"
        where = _WHERE[self.delivery] if with_usual_delivery or self.delivery != "telegram" else None
        return join_dotted(purpose, "with research" if self.research else None, self.cadence(local), where, coming)

    def describe(self, local: Local, purpose: str | None = None, *, with_usual_delivery: bool = False) -> str:
        summary = self.summary(local, purpose, with_usual_delivery=with_usual_delivery)
        return f"{'🔁' if self.enabled else '⏸'} {self.name} · {summary}"

    def computed(self, local: Local) -> _Computed:
        return {
            "cadence": self.schedule.rrule if self.schedule else None,
            "at": self.schedule.start.time().isoformat("minutes") if self.schedule else None,
            "next_run": local.iso(
                jobs.next_scan(local.now) if self.enabled and self.schedule is None else self.next_run
            ),
        }


class RoutinePatch(Patch):
    name: Short | None = None
    enabled: bool | None = None
    topic: Short | None = None
    delivery: Channel | None = None
    due_within_hours: int | None = Field(None, ge=1, le=366 * 24)
    include_overdue: bool | None = None
    lead_minutes: int | None = Field(None, ge=15, le=24 * 60)
    research: bool | None = Field(None, description="Whether a meeting brief also reads links and company pages.")
    schedule: Internal[Schedule | None] = None
    time_chosen: Internal[bool] = False
    skip_through: Internal[datetime | None] = None
    """Its next run is the first after this."""


def blank(scope: Scope, capability: CapabilitySpec) -> Routine:
    """Return a routine with its capability's usual timing and options, unsaved."""
    start = datetime.combine(scope.local.today, capability.at)
    schedule = Schedule(start=start, zone=scope.local.zone.key, rrule=capability.rule) if capability.rule else None
    cursor = changes.last_sequence(scope) if capability.reads_changes else None
    routine = Routine(capability=capability.key, name=capability.name, schedule=schedule, cursor=cursor)
    return routine.but(**capability.options)


def create(scope: Scope, patch: RoutinePatch, capability: CapabilitySpec) -> Routine:
    """Start a routine. It never changes another, except to turn on one that is the same in every way."""
    routine = patched(scope, blank(scope, capability).but(id=patch.replaces), patch, capability)
    others = [other for other in changes.find(scope, Routine) if other.id != routine.id]
    same_subject = [other for other in others if has_same_subject(routine, other)]
    for other in same_subject:
        if routine.enabled and _settings(other) == _settings(routine) and patch.name in (None, "", other.name):
            return update(scope, other, RoutinePatch(enabled=True), capability)
    if same_subject and capability.timing == "meetings":  # Each meeting gets one brief, so a second would never run.
        name = same_subject[0].name
        raise FieldError("topic", f"you have “{name}” already. Change that one, or name another subject.")
    if len(others) >= _MAX:
        raise ActionError(f"You have {_MAX} routines, which is the most. Delete one first: /routines lists them.")
    names = {other.name for other in others}
    if routine.name in names and not routine.topic:
        numbered = (f"{routine.name} ({number})" for number in count(2))
        routine = routine.but(name=next(name for name in numbered if name not in names))
    return changes.save(scope, routine)


def update(scope: Scope, routine: Routine, patch: RoutinePatch, capability: CapabilitySpec) -> Routine:
    return changes.save(scope, patched(scope, routine, patch, capability))


def patched(scope: Scope, routine: Routine, patch: RoutinePatch, capability: CapabilitySpec) -> Routine:
    """Return a routine as a patch would leave it, unsaved."""
    _check_options(routine, patch, capability)
    chosen = patch.model_dump(include={"enabled", "delivery", *capability.options}, exclude_none=True)
    changed = routine.but(**chosen, **patch.values("time_chosen", optional=("topic", "schedule")))
    if capability.needs_topic and not changed.topic:
        raise FieldError("topic", f"a {capability.name.lower()} needs a subject or a person.")
    if changed.topic and (len(changed.topic) > _LONGEST_TOPIC or not keywords(changed.topic)):
        raise FieldError("topic", f"a topic needs a word in it, and can be {_LONGEST_TOPIC} characters at most.")
    if changed.schedule is None and capability.timing == "timed":
        raise FieldError("cadence", f"a {capability.name.lower()} needs a time.")
    if patch.name and patch.name != routine.name:
        changed = changed.but(name=patch.name)
    elif routine.name == _usual_name(routine, capability) or (patch.has("name") and not patch.name):
        changed = changed.but(name=_usual_name(changed, capability))
    if changed.enabled and not routine.enabled and routine.cursor is not None:
        changed = changed.but(cursor=changes.last_sequence(scope))  # It does not make up for the pause.
    if patch.skip_through or not (routine.schedule and routine.next_run):
        return changed.resumed(max(scope.now, patch.skip_through or scope.now))
    if changed.enabled and changed.schedule == routine.schedule:
        return changed
    is_skipping = routine.next_run > (routine.schedule.next_after(scope.now) or routine.next_run)
    first_day = day_start(scope.local.date_of(routine.next_run), scope.local.zone) - TICK
    return changed.resumed(max(scope.now, first_day) if is_skipping else scope.now)


def _check_options(routine: Routine, patch: RoutinePatch, capability: CapabilitySpec) -> None:
    for name, owner in _OPTIONS.items():
        if getattr(patch, name) and name not in capability.options:
            raise FieldError(name, f"that is a choice for {owner}, which {routine.name} is not.")
    if (patch.due_within_hours or 0) > 366 * 24:
        raise FieldError("due_within_hours", "a deadline watch can look a year ahead at most.")
    if patch.lead_minutes and not 15 <= patch.lead_minutes <= 24 * 60:
        raise FieldError("lead_minutes", "a meeting brief can come between 15 minutes and a day before.")


def _usual_name(routine: Routine, capability: CapabilitySpec) -> str:
    """Return the name that it has unless it is renamed. Deadline watches are told apart by their windows."""
    has_usual_window = routine.due_within_hours == capability.options.get("due_within_hours")
    return capability.title(routine.topic) + ("" if has_usual_window else f" ({routine.window})")


def has_same_subject(routine: Routine, other: Routine) -> bool:
    first, second = ((each.capability, keywords(each.topic or ""), each.due_within_hours) for each in (routine, other))
    return first == second


def _settings(routine: Routine) -> tuple[object, ...]:
    timing = routine.schedule and (routine.schedule.rrule, routine.schedule.start.time())
    return timing, routine.delivery, routine.include_overdue, routine.lead_minutes, bool(routine.research)
