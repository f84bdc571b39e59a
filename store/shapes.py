"""Records as outside programs see them, in exports, replays and the API. These names are a promise."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from store import changes, jobs, notices, outside, reminders
from store.notices import Notice
from store.records import (
    MEMORY_TYPES,
    RECORD_TYPES,
    Brief,
    Capture,
    Event,
    Link,
    Note,
    Occurrence,
    Person,
    Record,
    Reminder,
    Routine,
    Task,
)
from store.scope import Scope
from store.wording import Local

Shape = dict[str, Any]


def of(record: Record, local: Local) -> Shape:
    match record:
        case Reminder():
            return _reminder(record, local)
        case Task():
            return _task(record, local)
        case Event():
            return _event(record, local)
        case Person():
            return _person(record)
        case Brief():
            return _brief(record, local)
        case Routine():
            return _routine(record, local)
        case Capture():
            return {**record.model_dump(exclude={"digest"}), "at": local.iso(record.at)}
    return record.model_dump(mode="json", exclude={"shared", "written_at", "page", "ask_at"})


def occurrence(one: Occurrence, local: Local) -> Shape:
    """Its event's shape at its own time. `occurrence` names it within a series, however it is moved."""
    name = local.iso(one.original) if one.event.schedule.rrule else None
    event = _event(one.event.but(exceptions=()), local)
    return {**event, **_span(one, local), "title": one.title, "location": one.location, "occurrence": name}


def everything(scope: Scope) -> dict[str, list[Shape]]:
    kept = {kind.KIND: changes.every(scope, kind) for kind in (Task, Event, Note, Person, Link, Brief, Routine)}
    found: dict[str, Sequence[Record]] = {"reminders": reminders.current(scope), **kept}
    return {kind: [of(record, scope.local) for record in records] for kind, records in found.items()}


def whole(scope: Scope) -> dict[str, list[Shape]]:
    """For an export: each shape over all else that is stored of its record, so that importing it loses nothing."""
    worked_out, found = {"first_at", "last_at", "cursor"}, everything(scope)
    found |= {kind.KIND: [of(one, scope.local) for one in changes.every(scope, kind)] for kind in MEMORY_TYPES}
    for kind, shapes in found.items():
        stored = {one.id: one for one in changes.every(scope, RECORD_TYPES[kind])}
        left_out = worked_out | ({"alert_at"} if kind == Event.KIND else set())
        marked = {ref.id: {"outside": True} for ref in outside.every(scope, kind)}
        found[kind] = [
            {**stored[shape["id"]].model_dump(mode="json", exclude=left_out), **shape, **marked.get(shape["id"], {})}
            for shape in shapes
        ]
    # A button's token acts for whoever holds it, so it has no place in a file.
    told = [notice(one, scope.local) for one in reversed(notices.newest(scope, None))]
    found["notices"] = [{name: one[name] for name in one if not name.startswith("button")} for one in told]
    return {**found, "settings": [scope.preferences.model_dump(mode="json")]}


def exported(scope: Scope) -> str:
    return json.dumps(whole(scope), ensure_ascii=False, indent=2) + "\n"


def _reminder(record: Reminder, local: Local) -> Shape:
    return {"id": record.id, "title": record.title, "due": local.iso(record.wakes_at), "rrule": record.schedule.rrule}


def _task(record: Task, local: Local) -> Shape:
    return {
        **record.model_dump(include={"id", "title", "details", "list", "status", "priority"}),
        "due": local.iso(record.due),
        "rrule": record.schedule.rrule if record.schedule else None,
    }


def _span(one: Occurrence, local: Local) -> Shape:
    start, end = one.days(local) if one.event.all_day else (one.start, one.end)
    return {"start": local.iso(start), "end": local.iso(end)}


def _event(record: Event, local: Local) -> Shape:
    span = partial(_span, local=local)
    exceptions = []
    for one in record.exceptions:
        moved = record.occurrence(one.original)
        instead = {**span(moved), "title": moved.title, "location": moved.location} if moved else {}
        exceptions.append({"of": span(record.plain(one.original))["start"], "cancelled": moved is None, **instead})
    fields = {"id", "title", "location", "description", "attendees", "people", "source", "alert_minutes"}
    return {
        **record.model_dump(mode="json", include=fields),
        **span(record.plain(record.schedule.first)),
        "rrule": record.schedule.rrule,
        "exceptions": exceptions,
    }


def _person(record: Person) -> Shape:
    phone, email = (ways[0].value if ways else None for ways in (record.phones, record.emails))
    return {**record.model_dump(mode="json"), "phone": phone, "email": email}


def _brief(record: Brief, local: Local) -> Shape:
    return {**record.model_dump(exclude={"key", "occurrence"}), "made_at": local.iso(record.made_at)}


def _routine(record: Routine, local: Local) -> Shape:
    scanning = record.enabled and record.schedule is None
    return {
        **record.model_dump(exclude={"schedule", "next_run", "cursor", "time_chosen"}),
        "cadence": record.schedule.rrule if record.schedule else None,
        "at": record.schedule.start.time().isoformat("minutes") if record.schedule else None,
        "next_run": local.iso(jobs.next_scan(local.now) if scanning else record.next_run),
    }


def notice(record: Notice, local: Local) -> Shape:
    at = record.sent_at or record.at
    return {
        "id": record.id,
        "source": record.source,
        "title": record.title,
        "text": record.message.as_of(replace(local, now=at)).text,
        "at": local.iso(at),
        "read": record.read,
        "delivered": record.sent_at is not None,
        "buttons": [button.label for button in record.message.buttons],
        "button_tokens": [button.token for button in record.message.buttons],
    }
