"""The calendar for programs and the page, which can name one occurrence of a series."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from pydantic import Field

from gateway import resources, time_fields
from gateway.base import Arguments, Call, Reply
from gateway.fields import Time, Upsert
from gateway.registry import action, query
from gateway.resources import Cursor, RecordId
from gateway.subjects.calendar import RESOURCE
from store import event_writes
from store.accounts import accounts, sync_mappings
from store.changelog import changes
from store.errors import FieldError
from store.patches import Day, Short
from store.queries import calendar
from store.records.base import Shape
from store.records.events import Event
from store.search import index
from store.time.occurrences import Occurrence
from store.time.schedules import Schedule, day_start

_MAX_PER_SERIES = 1500
"""In one view of the calendar."""
_OF_THE_SERIES = {"rrule", "description", "attendees", "alert_minutes"}
_MAX_MATCHES = 10_000


def _read_bound(call: Call, field: str, text: str) -> datetime:
    start, _ = time_fields.read_start(call, field, text)
    if isinstance(start, Schedule):
        return start.first
    return day_start(start + timedelta(days=field == "to"), call.local.zone)


class EventQuery(Cursor):
    q: Short | None = Field(None, description="Words that it must hold.")
    start: Time | None = Field(None, alias="from")
    end: Time | None = Field(None, alias="to")


@query("events.query", http="/calendar", mcp="calendar_list", returns="records")
def list_events(call: Call, args: EventQuery) -> Shape:
    """List the events, each series once; or with `from` or `to`, the occurrences in that stretch."""
    if not (args.start or args.end):
        return RESOURCE.list_page(call, args)
    start = _read_bound(call, "from", args.start) if args.start else call.scope.now
    end = _read_bound(call, "to", args.end) if args.end else start + timedelta(days=366)
    if end < start:
        raise FieldError("to", "it is before from.")
    refs = index.matching(call.scope, args.q.split(), [Event.KIND], _MAX_MATCHES, every=True) if args.q else None
    stream = calendar.stream(call.scope, start, end, among=None if refs is None else {ref.id for ref in refs})
    following = args.cursor + args.limit
    items = [occurrence.shape(call.local) for occurrence in islice(stream, args.cursor, following + 1)]
    return {"items": items[: args.limit], "next": str(following) if items[args.limit :] else None}


class Days(Arguments):
    first: Day
    last: Day
    each: int


@query("events.days")
def days(call: Call, args: Days) -> Shape:
    """For each day of a stretch that has events, how many, and the first few."""
    local, cells = call.local, dict[str, Shape]()
    start, end = day_start(args.first, local.zone), local.day_end(args.last)
    for occurrence in calendar.stream(call.scope, start, end, _MAX_PER_SERIES):
        first, last = occurrence.days(local)
        first = max(first, args.first)
        for day in (first + timedelta(days=offset) for offset in range((min(last, args.last) - first).days + 1)):
            cell = cells.setdefault(day.isoformat(), {"count": 0, "items": []})
            cell["count"] += 1
            cell["items"] += [occurrence.shape(local)] if cell["count"] <= args.each else []
    return cells


class OccurrenceId(RecordId):
    occurrence: Time | None = Field(None, description="One time of a series, as a listing gave it.")


def _load(call: Call, args: OccurrenceId) -> tuple[Event, Occurrence | None]:
    event = call.record(Event, args.id)
    original = time_fields.read_start(call, "occurrence", args.occurrence)[0] if args.occurrence else None
    return event, event_writes.find_occurrence(event, original)


@query("events.get")
def get(call: Call, args: OccurrenceId) -> Shape:
    """Fetch one event or occurrence, with the calendar that it is in and whether it can be changed."""
    event, occurrence = _load(call, args)
    mappings = sync_mappings.for_record(call.scope, event.ref)
    synced = [owner for mapping in mappings for owner in accounts.collections(call.scope, id=mapping.collection_id)]
    name, is_writable = (synced[0].name, synced[0].writable) if synced else (None, True)
    return {**(occurrence or event).shape(call.local), "calendar": name, "writable": is_writable}


@action(
    "events.upsert",
    "write",
    arguments=RESOURCE.fields,
    http="/calendar/upsert",
    mcp="calendar_upsert",
    returns="record",
)
def upsert(call: Call, args: Upsert) -> Reply:
    """Add an event, or with an id, change some of its fields. A start that is a day makes it all-day."""
    before = changes.last_sequence(call.scope)
    series = call.record(Event, args.id).shape(call.local) if args.id else {}
    event, patch = RESOURCE.save(call, args)
    if patch.occurrence and series.get("rrule"):
        for name, value in args.model_dump(mode="json", include=_OF_THE_SERIES, exclude_unset=True).items():
            if (None if value in ("", []) else value) != (None if series[name] == [] else series[name]):
                raise FieldError(name, "it belongs to the whole series, so leave out occurrence to change it.")
    reply, occurrence = resources.receipt(call, event, before), event_writes.find_occurrence(event, patch.occurrence)
    if occurrence is None:
        return reply
    return replace(reply, lines=(occurrence.describe(call.local), *reply.lines[1:]), data=occurrence.shape(call.local))


@action("events.remove", "write", http="/calendar/delete", mcp="calendar_delete", on_page=True, returns="deletion")
def remove(call: Call, args: OccurrenceId) -> Reply:
    """Cancel an event, a whole series, or one occurrence. The user can undo it."""
    _, occurrence = _load(call, args)
    which = {"occurrence": occurrence.original, "which": "one"} if occurrence else {"which": "all"}
    return replace(call.actions["events.delete"](call, id=args.id, **which), data={"id": args.id, "deleted": True})
