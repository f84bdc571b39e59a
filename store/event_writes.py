"""The `create` and `update` of events."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field

from store import occasions
from store.changelog import changes
from store.db.scope import Scope
from store.errors import FieldError
from store.patches import Long, Short, Start, Title
from store.records import events
from store.records.events import DAY_MINUTES, Event
from store.records.people import ContactIndex
from store.spaces.shareable import ShareablePatch
from store.time import rescheduling
from store.time.occurrences import Occurrence, Override
from store.time.repeats import Repeat
from store.time.schedules import TICK, Schedule, wall_time
from store.values import Internal

_LONGEST = 3660 * DAY_MINUTES


class EventPatch(ShareablePatch):
    title: Title | None = None
    start: Start | None = Field(None, description="A day makes it all-day.")
    end: Start | None = Field(None, description="For an all-day event, its last day. Left out, the length stays.")
    rrule: str | None = None
    location: Short | None = None
    description: Long | None = None
    attendees: Annotated[tuple[Title, ...], Field(max_length=200)] | None = None
    free: bool | None = Field(None, description="Whether it leaves its time free, and so clashes with nothing.")
    alert_minutes: int | None = Field(None, ge=0, le=40_320)
    occurrence: Start | None = Field(None, description="To change one time of a series, as a listing gave it.")
    minutes: Internal[int | None] = None
    except_days: Internal[tuple[date, ...]] = ()
    cancel: Internal[tuple[datetime, ...]] = ()
    restore: Internal[tuple[datetime, ...]] = ()


def create(scope: Scope, patch: EventPatch) -> Event:
    title, _, usual = patch.require("title"), patch.require("start"), scope.preferences
    unset = Schedule.fixed(scope.now, scope.local.zone)
    alert, journey = usual.alert_minutes, occasions.journey(title)
    if journey and alert is not None:
        alert = max(alert, occasions.JOURNEY_ALERT_MINUTES[journey])
    blank = Event(id=patch.replaces, title="", schedule=unset, minutes=usual.event_minutes, alert_minutes=alert)
    return update(scope, blank, patch.but(title=title))


def update(scope: Scope, event: Event, patch: EventPatch) -> Event:
    """Change an event or one occurrence of it. A series keeps its exceptions on the days that it still has."""
    occurrence = find_occurrence(event, patch.occurrence)
    current = occurrence or event.regular_occurrence(event.schedule.first)
    start = patch.require("start") if patch.has("start") else None
    minutes, named = _length(scope, current, start, patch), patch.values("title", "free", optional=("location",))
    event = event.but(**patch.values("attendees", optional=("description",)), **patch.sharing(scope, event))
    if patch.has("alert_minutes"):
        event = event.but(alert_minutes=patch.alert_minutes)
    if named.get("title", current.title) != current.title:
        people = tuple(person.id for person in ContactIndex(scope).named_in(named["title"]))
        event = event.but(people=people or event.people)
    if occurrence:
        event = _with_changed(event, occurrence, start, {"minutes": minutes, **named})
    else:
        if event.all_day and start is None and minutes % DAY_MINUTES:
            raise FieldError("start", "an all-day event needs a time of day before it can have that length.")
        event = _rescheduled(scope, event, start, patch).but(minutes=minutes, **named)
        if event.fault and event.schedule != current.event.schedule:
            raise FieldError("rrule", f"an event cannot have a repeat that {event.fault}.")
    event = event.but(exceptions=tuple(one for one in event.exceptions if one.original not in patch.restore))
    left_out = (moment for day in patch.except_days for moment in rescheduling.on_day(event.schedule, day))
    for original in (*patch.cancel, *left_out):
        event = event.with_override(Override(original=original))
    event = changes.save(scope, events.with_derived_fields(scope, event))
    events.realign_reminders(scope, event.id)
    return event


def find_occurrence(event: Event, original: Start | None) -> Occurrence | None:
    """Return the occurrence of a series that is named, or None for the event as a whole."""
    if original is None or event.schedule.rrule is None:
        return None
    if occurrence := event.occurrence(_instant(original)):
        return occurrence
    raise FieldError("occurrence", "the series has no such occurrence.")


def _instant(start: Start) -> datetime:
    return start.first if isinstance(start, Schedule) else datetime.combine(start, time(), UTC)


def _length(scope: Scope, current: Occurrence, start: Start | None, patch: EventPatch) -> int:
    local, end, was_all_day = scope.local, patch.end, current.event.all_day
    all_day, begins = (isinstance(start, date), _instant(start)) if start else (was_all_day, current.start)
    usual = DAY_MINUTES if all_day else scope.preferences.event_minutes
    kept = current.minutes if all_day == was_all_day else usual
    if end is None:
        minutes = patch.minutes or kept
    else:
        if all_day:
            ends = _instant(end if isinstance(end, date) else local.date_of(end.first)) + timedelta(days=1)
        else:
            ends = local.day_end(end) if isinstance(end, date) else end.first
        minutes = (ends - begins) // timedelta(minutes=1)
        # A record that is sent back with a later start still has its old end.
        minutes = kept if ends == current.end and minutes < 1 else 1 if minutes == 0 and not all_day else minutes
    if not 0 < minutes <= _LONGEST:
        raise FieldError("end", "it must be after the start, and within ten years of it.")
    return minutes


def _with_changed(event: Event, occurrence: Occurrence, start: Start | None, values: dict[str, Any]) -> Event:
    if start and isinstance(start, date) != event.all_day:
        raise FieldError("start", "one time of a series cannot differ from the rest in being all-day.")
    own = {"title": occurrence.title, "location": occurrence.location, "free": occurrence.free, **values}
    differing = {name: "" if value is None else value for name, value in own.items() if value != getattr(event, name)}
    begins = _instant(start) if start else occurrence.start
    return event.with_override(Override(original=occurrence.original, start=begins, **differing))


def _rescheduled(scope: Scope, event: Event, start: Start | None, patch: EventPatch) -> Event:
    old, all_day = event.schedule, isinstance(start, date) if start else event.all_day
    rule = patch.rrule if patch.has("rrule") else old.rrule
    if event.title and (rule, all_day, _instant(start) if start else old.first) == (
        old.rrule,
        event.all_day,
        old.first,
    ):
        return event
    schedule = Schedule.fixed(_instant(start), ZoneInfo("UTC")) if isinstance(start, date) else start or old
    if old.repeat and rule == old.rrule:
        if not (all_day or event.all_day):  # A series keeps its own zone.
            schedule = Schedule.fixed(schedule.first, ZoneInfo(old.zone))
        if (repeat := rescheduling.following_day(old.repeat, old.start, schedule.start)) is None:
            raise FieldError(
                "start", "the series has no occurrence then. Change its repeat too, or move just one time."
            )
        rule = str(
            rescheduling.single_rule(rescheduling.following_clock(repeat, old.start.minute, schedule.start), "start")
        )
    if all_day and rule and Repeat.parse(rule).hours:
        rule = str(replace(Repeat.parse(rule), hours=(), minutes=()))
    schedule = schedule.but(rrule=rule, follows=False, strict=True)
    first = rescheduling.first_occurrence(schedule)
    if first != schedule.first and not rescheduling.has_same_pattern(rule, old.rrule):
        schedule = schedule.but(start=wall_time(first, ZoneInfo(schedule.zone)))
    exceptions = _carried(event, schedule, is_same_sort=all_day == event.all_day) if rule else ()
    return event.but(schedule=schedule, all_day=all_day, exceptions=tuple(exceptions))


def _carried(event: Event, schedule: Schedule, *, is_same_sort: bool) -> Iterator[Override]:
    """Yield the exceptions as they apply to a new schedule. Between timed and all-day, only cancellations can."""
    for override in event.exceptions:
        if override.start and not is_same_sort:
            continue
        if override.start and event.schedule.next_after(override.original - TICK) != override.original:
            yield override  # An extra date, which no rule gives.
            continue
        for original in rescheduling.counterparts(event.schedule, schedule, override.original)[
            : 1 if override.start else None
        ]:
            yield override.but(
                original=original, start=original if override.start == override.original else override.start
            )
