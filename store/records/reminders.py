"""Reminders."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo

from sqlalchemy import Boolean, Column, Index, Integer, Select, Table, Text, bindparam

from store.changelog import changes
from store.db.scope import Scope, user_select
from store.db.tables import jobs
from store.db.tables.base import Instant, Json, required, shareable_table
from store.errors import FieldError
from store.messages.wording import Local, capitalize, format_minutes, join_dotted
from store.patches import Start, Title, wall_start
from store.records import activities
from store.records.base import Record, Shared
from store.records.tasks import Timing
from store.search.listing import SpaceFilter, TextFilters
from store.spaces.shareable import Assignable, AssignablePatch
from store.time import rescheduling
from store.time.schedules import NEVER, TICK, Schedule, wall_time
from store.values import Internal, Value

TABLE = shareable_table(
    "reminders",
    required("title", Text),
    required("schedule", Json),
    Column("next_at", Instant),
    required("snoozes", Json),
    required("skips", Json),
    Column("done_for", Instant),
    Column("paused", Boolean, nullable=False, server_default="0"),
    Column("nag_minutes", Integer),
    Column("event_id", Integer),
    Column("event_occurrence", Instant),
    Column("lead_minutes", Integer),
    Column("shared", Json),
    Index(None, "user_id"),
    Index(None, "user_id", "paused"),
    Index(None, "event_id"),
    is_assignable=True,
)


_JUST_NOW = timedelta(minutes=1)
"""How long ago a new reminder's time may be, so that one for this very minute is taken."""


class Snooze(Value):
    occurrence: datetime
    until: datetime


class Reminder(Assignable):
    KIND, NOUN, TABLE, SEARCH_CODE = "reminders", "reminder", TABLE, 1
    IS_WATCHED = False
    REFERENCES: ClassVar[Mapping[str, str]] = {"event_id": "events"}
    HIDDEN: ClassVar[set[str]] = set(TABLE.c.keys()) - {"id", "title", *Assignable.SHARING_FIELDS}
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
        """Return it waiting for its first occurrence after `moment` that is not skipped."""
        skipped = set(self.skips)
        coming = (occurrence for occurrence in self.schedule.after(moment) if occurrence not in skipped)
        return self.but(next_at=next(coming, None), skips=tuple(skip for skip in self.skips if skip > moment))

    def occurrence_at(self, moment: datetime) -> datetime:
        """Return the occurrence that fires at a moment, which is another's if it has been moved there."""
        return next((snooze.occurrence for snooze in self.snoozes if snooze.until == moment), moment)

    def unskipped(self, occurrences: Collection[datetime], now: datetime) -> Self:
        """Return it with some coming occurrences back at their own times."""
        skips = tuple(skip for skip in self.skips if skip not in occurrences)
        rest = self.but(skips=skips, snoozes=tuple(one for one in self.snoozes if one.occurrence not in occurrences))
        return rest.armed_after(min(now, (self.next_at or NEVER) - TICK)) if skips != self.skips else rest

    def resumed(self, now: datetime) -> Self:
        return self.armed_after(now) if self.schedule.rrule and self.next_at and self.next_at < now else self

    def restored(self, now: datetime, current: Record | None) -> Self:
        """Return it as undo brings it back. A one-off that was sent meanwhile is not sent again for a past time."""
        was_sent = isinstance(current, Reminder) and current.next_at is None and current.done_for == self.done_for
        is_past = self.schedule.rrule is None and self.next_at is not None and self.next_at <= now
        return self.but(next_at=None) if was_sent and is_past else self.resumed(now)

    def without(self, occurrence: datetime, now: datetime) -> Self:
        """Return it with nothing more to come of one occurrence."""
        rest = self.but(snoozes=tuple(snooze for snooze in self.snoozes if snooze.occurrence != occurrence))
        if self.schedule.rrule is None:
            is_for_a_later_event = self.event_id and self.next_at and self.next_at != occurrence
            return rest if is_for_a_later_event else rest.but(next_at=None, snoozes=())
        if occurrence > now and occurrence not in self.skips:
            rest = rest.but(skips=(*self.skips, occurrence))
        return rest.armed_after(min(now, occurrence)) if occurrence == self.next_at else rest

    @property
    def is_outside(self) -> bool:
        return self.shared is not None

    @property
    def is_over(self) -> bool:
        return self.wakes_at is None

    @property
    def planned_for(self) -> datetime:
        return self.next_at or self.wakes_at or self.schedule.first

    @property
    def state(self) -> str:
        return f"{self.done_for} {self.paused} {self.schedule.start}"

    @property
    def identity(self) -> object:
        return self.title, self.schedule.start, self.schedule.rrule

    @property
    def completion(self) -> object:
        return self.done_for

    def describe(self, local: Local) -> str:
        return join_dotted(self._describe_timing(local), self.sharing(local))

    def _describe_timing(self, local: Local) -> str:
        title, repeat, lead = f"⏰ {capitalize(self.title)}", self.schedule.repeat, self.lead_minutes
        if self.paused:
            return join_dotted(title, local.repeat(repeat) if repeat else None, "paused")
        if self.wakes_at is None:
            return join_dotted(title, None if self.done_by else "done" if self.done_for else "already sent")
        notes = (
            f"{format_minutes(abs(lead))} {'before' if lead > 0 else 'after'}" if lead else None,
            f"again every {format_minutes(self.nag_minutes)} until done" if self.nag_minutes else None,
        )
        if repeat is None:
            return join_dotted(title, local.when(self.wakes_at), *notes)
        is_elsewhere = self.schedule.zone != local.zone.key and not repeat.stride
        rule = local.rule(self.schedule) + (f" ({self.schedule.zone} time)" if is_elsewhere else "")
        return join_dotted(title, rule, f"next {local.when(self.wakes_at)}", *notes)

    def computed(self, local: Local) -> Timing:
        return {"due": local.iso(self.wakes_at), "rrule": self.schedule.rrule}

    @classmethod
    def current(cls, scope: Scope) -> list[Self]:
        """List those that are waiting, and then those that are paused."""
        return [*changes.load(scope, cls, _WAITING, before=NEVER), *changes.find(scope, cls, paused=True)]


class ReminderPatch(AssignablePatch):
    title: Title | None = None
    due: Start | None = None
    rrule: str | None = None
    except_days: Internal[tuple[date, ...]] = ()
    skip: Internal[tuple[datetime, ...]] = ()
    unskip: Internal[tuple[datetime, ...]] = ()
    snooze: Internal[Snooze | None] = None
    snoozes: Internal[tuple[Snooze, ...]] = ()
    done_for: Internal[datetime | None] = None
    paused: Internal[bool] = False
    nag_minutes: Internal[int | None] = None
    shared: Internal[Shared | None] = None
    event_id: Internal[int | None] = None
    event_occurrence: Internal[datetime | None] = None
    lead_minutes: Internal[int | None] = None


def create(scope: Scope, patch: ReminderPatch) -> Reminder:
    title, _ = patch.require("title"), patch.require("due")
    unset = Schedule.fixed(datetime(1900, 1, 2, tzinfo=UTC), scope.local.zone)
    return update(scope, Reminder(id=patch.replaces, title=title, schedule=unset, next_at=None), patch)


def update(scope: Scope, reminder: Reminder, patch: ReminderPatch) -> Reminder:
    """Change a reminder. Through a new time or rule, a series keeps its pause, skips, count and other times of day."""
    if reminder.schedule.rrule:
        _log_habit(scope, reminder, patch)
    named = patch.values("title", optional=("nag_minutes", "shared")) | patch.sharing(scope, reminder)
    reminder, *split_off = _rescheduled(scope, reminder.but(**named), patch)
    reminder = reminder.but(**patch.values("paused", "snoozes", "event_id", "event_occurrence", "lead_minutes"))
    moved = [snooze.occurrence for snooze in reminder.snoozes] if patch.paused else []
    reminder = reminder.unskipped({*patch.unskip, *moved}, scope.now)
    # Where it goes to several people, one's snooze does not cancel what another has been promised.
    is_for_all = patch.snooze and reminder.space_id and not reminder.assignee
    promised = tuple(one for one in reminder.snoozes if is_for_all and one != patch.snooze and not reminder.nag_minutes)
    # Latest first, so that it is armed again only once.
    for occurrence in (
        *sorted(patch.skip, reverse=True),
        *filter(None, [patch.done_for, patch.snooze.occurrence if patch.snooze else None]),
    ):
        reminder = reminder.without(occurrence, scope.now)
    if patch.done_for and reminder.schedule.from_completion:
        afresh = rescheduling.after_completion(reminder.schedule, scope.sent_at)
        reminder = reminder.but(schedule=afresh, skips=()).armed_after(scope.sent_at)
    if patch.snooze:
        done_for = None if reminder.done_for == patch.snooze.occurrence else reminder.done_for
        reminder = reminder.but(snoozes=(*(promised or reminder.snoozes), patch.snooze), done_for=done_for)
    if patch.has("paused"):
        reminder = reminder.but(snoozes=()) if patch.paused else reminder.resumed(scope.now)
    saved = changes.save(scope, reminder.but(**patch.values("done_for")))
    for other in split_off:
        changes.save(scope, other)
    return saved


def _log_habit(scope: Scope, reminder: Reminder, patch: ReminderPatch) -> None:
    activities.reopen(scope, reminder, [*patch.unskip, *([patch.snooze.occurrence] if patch.snooze else [])])
    if patch.done_for:
        activities.log_done(scope, reminder, reminder.schedule, patch.done_for)


def _rescheduled(scope: Scope, reminder: Reminder, patch: ReminderPatch) -> list[Reminder]:
    """Return the reminder at its new time, and then any that take over the times of day which its rule can't hold."""
    old, now, snoozes = reminder.schedule, scope.sent_at, reminder.snoozes
    rule, start = patch.rrule if patch.has("rrule") else old.rrule, _new_start(scope.local, reminder, patch)
    if start is None or start.but(rrule=rule) == old:
        if rule == old.rrule and not patch.except_days:
            return [reminder]
        start, schedules = None, [rescheduling.with_rule(old, rule, reminder.next_at or old.first, now)]
    elif rule and rule == old.rrule:
        # If it is next due at a time that was moved off the rule, that is the time which moves again.
        moved = [snooze for snooze in reminder.snoozes if snooze.until == reminder.wakes_at and snooze.occurrence > now]
        reminder = reminder.but(snoozes=tuple(snooze for snooze in reminder.snoozes if snooze not in moved))
        start = start.but(from_completion=start.from_completion or old.from_completion)
        next_at = max(reminder.planned_for, now)
        schedules = rescheduling.moved_series(old, start, next_at=next_at, skips=reminder.skips)
        if not schedules and start.first > now:  # It next comes then, and after that goes on as it was.
            occurrence = moved[0].occurrence if moved else next_at
            rest = reminder.without(occurrence, scope.now).armed_after(start.first)
            return [rest.but(snoozes=(*rest.snoozes, Snooze(occurrence=occurrence, until=start.first)))]
        schedules = schedules or [start]
    else:
        schedules = [start.but(rrule=rule)]
    # The new time takes the place of a snooze on the same day, and of the gap that a move to that day had left.
    day = start and scope.local.date_of(start.first)
    gaps = {
        one.occurrence
        for one in snoozes
        if scope.local.date_of(one.until) == day == scope.local.date_of(one.occurrence)
    }
    reminder = reminder.but(skips=tuple(skip for skip in reminder.skips if skip not in gaps))
    first, *others = (_on_schedule(scope, reminder, schedule, patch.except_days) for schedule in schedules)
    if first.next_at is None and (start or not rescheduling.has_same_pattern(rule, old.rrule)):
        raise FieldError("due", f"that time has passed ({scope.local.when(first.schedule.first)}).")
    snoozes = tuple(snooze for snooze in first.snoozes if scope.local.date_of(snooze.until) != day)
    return [first.but(snoozes=snoozes), *(other.but(id=0, snoozes=()) for other in others if other.next_at)]


def _new_start(local: Local, reminder: Reminder, patch: ReminderPatch) -> Schedule | None:
    if isinstance(patch.due, date):
        clock = wall_time(reminder.planned_for, local.zone).time() if reminder.schedule.rrule else local.hours.default
        return wall_start(datetime.combine(patch.due, clock), local.zone)
    if patch.has("due") and patch.due is None and reminder.wakes_at:  # A paused one is read, and sent back, with none.
        raise FieldError("due", "it is required.")
    return patch.due


def _on_schedule(scope: Scope, reminder: Reminder, schedule: Schedule, except_days: tuple[date, ...]) -> Reminder:
    first, old = rescheduling.first_occurrence(schedule), reminder.schedule
    if not (schedule.rrule and old.rrule):
        reminder = reminder.but(snoozes=(), done_for=None, skips=())
    skips = {later for skip in reminder.skips for later in rescheduling.counterparts(old, schedule, skip)}
    skips |= {moment for day in except_days if schedule.rrule for moment in rescheduling.on_day(schedule, day)}
    moved = reminder.but(
        schedule=schedule, skips=tuple(sorted(skips)), event_id=None, event_occurrence=None, lead_minutes=None
    )
    if schedule.repeat:
        moved = moved.but(snoozes=tuple(_carried(scope, reminder, schedule)))
    since = scope.sent_at - _JUST_NOW
    if schedule.start == old.start and old.first <= scope.now:  # What has been sent is not sent again.
        since = min(reminder.next_at - TICK, scope.now) if reminder.next_at else scope.now
    return moved.armed_after(max(first - TICK, since))


def _carried(scope: Scope, reminder: Reminder, schedule: Schedule) -> Iterator[Snooze]:
    """Yield the snoozes as they apply to a new schedule. A moved time goes if the series now ends before it."""
    until = (schedule.repeat and schedule.repeat.until) or datetime.max
    for snooze in reminder.snoozes:
        if snooze.occurrence <= scope.now:
            yield snooze
        elif wall_time(snooze.occurrence, ZoneInfo(schedule.zone)) <= until:
            now_at = rescheduling.counterparts(reminder.schedule, schedule, snooze.occurrence)
            yield snooze.but(occurrence=now_at[0]) if now_at else snooze


_ALARM = (jobs.c.user_id == TABLE.c.user_id) & (jobs.c.kind == Reminder.KIND) & (jobs.c.record_id == TABLE.c.id)
_WAITING = (
    user_select(TABLE, jobs.c.due_at < bindparam("before")).join(jobs, _ALARM).order_by(jobs.c.due_at, TABLE.c.id)
)


class ReminderFilters(TextFilters, SpaceFilter):
    def query(self, scope: Scope, kind: type[Record]) -> Select[Any]:
        """Leave out those that have fired for the last time."""
        return super().query(scope, kind).outerjoin(jobs, _ALARM).where(jobs.c.id.is_not(None) | TABLE.c.paused)

    def order(self, table: Table) -> tuple[Any, ...]:
        return table.c.paused, jobs.c.due_at, table.c.id


def waiting(scope: Scope, *, before: datetime | None = None) -> list[Reminder]:
    """Those that will fire again, soonest first, but for those that are somebody else's to do."""
    return [one for one in changes.load(scope, Reminder, _WAITING, before=before or NEVER) if one.is_for(scope.user_id)]


def firings(reminder: Reminder, start: datetime, end: datetime) -> list[datetime]:
    """The moments from `start` and before `end` at which it has yet to fire, snoozes included."""
    moments = {snooze.until for snooze in reminder.snoozes if start <= snooze.until < end}
    if reminder.next_at and not reminder.paused:
        moments |= set(reminder.schedule.between(max(start, reminder.next_at), end - TICK)) - set(reminder.skips)
    return sorted(moments)
