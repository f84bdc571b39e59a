"""Listing the calendar, and setting the fields of events."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Annotated, ClassVar
from zoneinfo import ZoneInfo

from pydantic import Field

from gateway.actions import people
from gateway.actions.declaring import Arguments, Call, Refusal, Reply, action
from gateway.operations import fields, listing
from gateway.operations.fields import Day, Fields, Id, Long, Rule, Short, Time, Title
from routines.agenda import describe_occurrence
from store import accounts, changes, events, index, shapes, twins
from store.records import Departure, Event, Occurrence
from store.schedules import Schedule, day_start, instant, wall_time

_DAY = 24 * 60
_LONGEST = 3660 * _DAY
_MOST_OF_A_SERIES = 1500
"""In one view of the calendar."""
_MOST_MATCHES = 10_000


def _bound(call: Call, field: str, said: str) -> datetime:
    """A day as `to` is included."""
    at = fields.moment(call, field, said).at
    return at if isinstance(at, datetime) else day_start(at + timedelta(days=field == "to"), call.local.zone)


class Query(listing.Query):
    start: Time | None = Field(None, alias="from")
    end: Time | None = Field(None, alias="to")


@action("events.query", "read")
def query(call: Call, given: Query) -> Reply:
    """List the events, each series once; or with `from` or `to`, the occurrences in that stretch."""
    if not (given.start or given.end):
        return listing.page(call, Event, given, given.filters("start", "end"))
    start = _bound(call, "from", given.start) if given.start else call.scope.now
    end = _bound(call, "to", given.end) if given.end else start + timedelta(days=366)
    if end < start:
        raise Refusal("to: it is before from.")
    wanted = (
        {ref.id for ref in index.matching(call.scope, given.q.split(), [Event.KIND], _MOST_MATCHES, every=True)}
        if given.q
        else None
    )
    stream = events.stream(call.scope, start, end, among=wanted)
    found = list(islice(stream, given.cursor, given.cursor + given.limit + 1))
    items = [shapes.occurrence(one, call.local) for one in found[: given.limit]]
    return Reply((), data={"items": items, "next": str(given.cursor + given.limit) if found[given.limit :] else None})


class Days(Arguments):
    first: Day
    last: Day
    each: int


@action("events.days", "read")
def days(call: Call, given: Days) -> Reply:
    """For each day of a stretch that has events, how many, and the first few."""
    local, found = call.local, dict[str, shapes.Shape]()
    for one in events.stream(
        call.scope, day_start(given.first, local.zone), local.day_end(given.last), _MOST_OF_A_SERIES
    ):
        first, last = one.days(local)
        first = max(first, given.first)
        for day in (first + timedelta(days=offset) for offset in range((min(last, given.last) - first).days + 1)):
            cell = found.setdefault(day.isoformat(), {"count": 0, "items": []})
            cell["count"] += 1
            cell["items"] += [shapes.occurrence(one, local)] if cell["count"] <= given.each else []
    return Reply((), data=found)


def occurrence_of(call: Call, event: Event, said: str | None) -> Occurrence | None:
    """None for the event as a whole."""
    if not said or event.schedule.rrule is None:
        return None
    at = fields.moment(call, "occurrence", said).at
    if found := event.occurrence(at if isinstance(at, datetime) else datetime.combine(at, time(), UTC)):
        return found
    raise Refusal("occurrence: the series has no such occurrence.")


class Which(Arguments):
    id: Id
    occurrence: Time | None = Field(None, description="One time of a series, as a listing gave it.")


@action("events.get", "read")
def get(call: Call, given: Which) -> Reply:
    """One event or occurrence, with the calendar that it is in and whether it can be changed."""
    event = call.record(Event, given.id)
    one = occurrence_of(call, event, given.occurrence)
    homes = (
        home
        for twin in twins.of(call.scope, event.ref)
        for home in accounts.collections(call.scope, id=twin.collection_id)
    )
    home, shape = next(homes, None), shapes.occurrence(one, call.local) if one else shapes.of(event, call.local)
    return Reply((), data={**shape, "calendar": home and home.name, "writable": home is None or home.writable})


class EventFields(Fields):
    READ_ONLY: ClassVar[tuple[str, ...]] = ("source", "exceptions", "people")

    title: Title | None = None
    start: Time | None = None
    end: Time | None = Field(None, description="For an all-day event, its last day. Left out, the length stays.")
    rrule: Rule | None = None
    location: Short | None = None
    description: Long | None = None
    attendees: Annotated[list[Title], Field(max_length=200)] | None = None
    alert_minutes: int | None = Field(None, ge=0, le=40_320)
    occurrence: Time | None = Field(None, description="To change one time of a series, as a listing gave it.")


def _span(call: Call, given: EventFields, was: Occurrence | None) -> tuple[date | datetime, int, str | None]:
    """The start, the length, and any repeat that the start's words held."""
    local = call.local
    if was is None or given.has("start"):
        read = fields.moment(call, "start", given.needed("start"))
    else:
        read = fields.Read(was.days(local)[0] if was.event.all_day else was.start)
    start, end = read.at, fields.moment(call, "end", given.end).at if given.end else None
    is_timed = isinstance(start, datetime)
    if end is None:
        usual = call.scope.preferences.event_minutes if is_timed else _DAY
        minutes = read.minutes or (was.minutes if was and was.event.all_day != is_timed else usual)
    elif isinstance(start, datetime):
        end = end if isinstance(end, datetime) else local.day_end(end)
        minutes = max((end - start) // timedelta(minutes=1), 1) if end >= start else 0
    else:
        minutes = ((local.date_of(end) - start).days + 1) * _DAY
    if not 0 < minutes <= _LONGEST:
        raise Refusal("end: it must be after the start, and within ten years of it.")
    return start, minutes, read.rule


def _rescheduled(call: Call, event: Event, start: date | datetime, rule: str | None) -> Event:
    """A series keeps its own zone, and at another hour it keeps its exceptions."""
    was, all_day = event.schedule, not isinstance(start, datetime)
    zone = ZoneInfo("UTC" if all_day else call.local.zone.key if event.all_day or not event.id else was.zone)
    at = start if isinstance(start, datetime) else datetime.combine(start, time(), UTC)
    schedule = Schedule.fixed(at, zone, rule).but(strict=True)
    is_same_days = (all_day, rule, schedule.start.date()) == (event.all_day, was.rrule, was.start.date())
    if is_same_days and schedule.first == was.first:
        return event
    exceptions = tuple(
        one.but(original=instant(datetime.combine(wall_time(one.original, zone).date(), schedule.start.time()), zone))
        for one in event.exceptions
        if is_same_days
    )
    return event.but(schedule=schedule, all_day=all_day, exceptions=exceptions)


@action("events.upsert", "write")
def upsert(call: Call, given: EventFields) -> Reply:
    """Add an event, or with an id, change some of its fields. A start that is a day makes it all-day."""
    scope = call.scope
    blank = Schedule.fixed(scope.now, call.local.zone)
    event = (
        call.record(Event, given.id)
        if given.id
        else Event(title=given.needed("title"), schedule=blank, alert_minutes=scope.preferences.alert_minutes)
    )
    one = occurrence_of(call, event, given.occurrence)
    start, minutes, said_rule = _span(call, given, one or (event.plain(event.schedule.first) if given.id else None))
    named = given.plain("title", optional=("location",))
    event = event.but(**given.plain("attendees", optional=("description",)))
    event = event.but(alert_minutes=given.alert_minutes) if given.has("alert_minutes") else event
    if one:
        if isinstance(start, datetime) == event.all_day:
            raise Refusal("start: one time of a series cannot differ from the rest in being all-day.")
        at = start if isinstance(start, datetime) else datetime.combine(start, time(), UTC)
        own = {"title": one.title, "location": one.location, "minutes": minutes, **named}
        differing = {name: value for name, value in own.items() if value != getattr(event, name)}
        event = event.departing(Departure(original=one.original, start=at, **differing))
    else:
        had = event.schedule.rrule
        said = given.rrule or said_rule or (None if given.has("rrule") else had)
        event = _rescheduled(call, event, start, had if said == had else fields.rule(call, said, start))
        is_renamed = not event.id or named.get("title", event.title) != event.title
        event = event.but(**named, minutes=minutes)
        event = event.but(people=people.named_in(call, event.title) or event.people) if is_renamed else event
    event = changes.save(scope, events.prepared(scope, event))
    events.realign(scope, event.id)
    reply, moved = fields.saved(call, event), event.occurrence(one.original) if one else None
    return (
        replace(reply, lines=(describe_occurrence(moved, call.local),), data=shapes.occurrence(moved, call.local))
        if moved
        else reply
    )


@action("events.remove", "write")
def remove(call: Call, given: Which) -> Reply:
    """Cancel an event, a whole series, or one occurrence. The user can undo it."""
    one = occurrence_of(call, call.record(Event, given.id), given.occurrence)
    reply = call.actions["events.delete"](
        call, id=given.id, occurrence=one and one.original, which="one" if one else "all"
    )
    return replace(reply, data={"id": given.id, "deleted": True})
