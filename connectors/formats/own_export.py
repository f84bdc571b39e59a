"""Reads back what `secondbrain export` wrote. A record with only the public fields is taken too."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from graphlib import TopologicalSorter
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from connectors.formats import series
from connectors.formats.batch import Batch, EntryError, ImportItem, UnknownFormatError
from connectors.formats.series import CalendarEntry, Moment
from store.messages.wording import Local
from store.records import files, people
from store.records.base import Kinds, Record, Shape
from store.records.events import Event
from store.records.preferences import Preferences
from store.serializers import SETTINGS
from store.spaces.shareable import Shareable
from store.text import clean_text
from store.time.schedules import Schedule, wall_time
from store.values import Value

_MAX_MINUTES = 3660 * 24 * 60
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError)
_NULLABLE = ("alert_minutes", "location")
"""Here a null means no alert or no place, and a missing field means the default or the series'."""
_RANGES = {
    "minutes": (1, _MAX_MINUTES),
    "nag_minutes": (1, _MAX_MINUTES),
    "lead_minutes": (-_MAX_MINUTES, _MAX_MINUTES),
    "due_within_hours": (0, _MAX_MINUTES // 60),
    "keep_in_touch_days": (0, 36_600),
    "percent": (0, 100),
}


def _kinds_in_order(kinds: Kinds) -> dict[str, type[Record]]:
    """Return the kinds by their names in an export: the settings first, and each after those that it refers to."""
    graph = {name: [other for other in kind.REFERENCES.values() if other != name] for name, kind in kinds.items()}
    order = TopologicalSorter(graph).static_order()
    exported = {name: kinds[name] for name in order if kinds[name].IN_EXPORT and name != Preferences.KIND}
    return {SETTINGS: Preferences} | exported


def read(document: Any, local: Local, kinds: Kinds) -> Batch:
    lists = _kinds_in_order(kinds)
    if not isinstance(document, dict) or not any(isinstance(document.get(name), list) for name in lists):
        raise UnknownFormatError("It is JSON, but not a Second Brain export, which has lists such as “tasks”.")
    batch = Batch(is_export=True)
    for name in (*lists, "notices"):
        for number, shape in enumerate(document[name] if isinstance(document.get(name), list) else (), 1):
            try:
                _add_record(batch, name, lists.get(name), shape=_clean(shape), local=local)
            except (EntryError, *_UNREADABLE) as error:
                batch.problems.append(f"Number {number} of the {name}: {_explain(error)}.")
    batch.items.sort(key=lambda item: (list(lists.values()).index(type(item.record)), _is_subtask(item.record)))
    return batch


def _is_subtask(record: Record) -> bool:
    return getattr(record, "parent_id", None) is not None


def _explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return str(error) if isinstance(error, EntryError) else "it cannot be read"


def _clean(value: Any) -> Any:
    """Make text fit to store, and drop each null that means the same as a missing field."""
    if isinstance(value, dict):
        return {name: _clean(child) for name, child in value.items() if child is not None or name in _NULLABLE}
    if isinstance(value, list):
        return list(map(_clean, value))
    return clean_text(value) if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value) else value


def _add_record(batch: Batch, name: str, kind: type[Record] | None, shape: Shape, local: Local) -> None:
    if kind is None:
        _check("at", at := datetime.fromisoformat(shape["at"]))
        batch.notices.append((str(shape["source"]), str(shape["title"]), str(shape["text"]), at.astimezone(UTC)))
        return
    record = kind.model_validate(_COMPLETERS.get(name, lambda shape, _: shape)(shape, local))
    record = record.as_private() if isinstance(record, Shareable) else record  # An import shares nothing.
    _check(name, record)
    if not record.label.strip():
        raise EntryError("it has no name or title")
    if isinstance(record, Preferences) and batch.items:
        raise EntryError("there can be only one")
    batch.items.append(ImportItem(record, is_outside=shape.get("outside") is True))


def _check(name: str, value: object) -> None:
    """Reject what a type allows and we can't act on, so that it fails here and not when it falls due or is shown."""
    match value:
        case Schedule():
            _check("start", value.start.date())
            _check("zone", value.zone)
            if value.start.tzinfo or value.fold not in (0, 1):
                raise EntryError("its schedule does not start at a wall time")
            if value.rrule:
                series.normalize_rule(value.rrule, value)
                value.next_after(value.first)
        case Value():
            for field, child in value:
                _check(field, child)
        case tuple():
            for child in value:
                _check(name, child)
        case datetime() | time() if (value.tzinfo is None) == isinstance(value, datetime):
            raise EntryError(f"its {name} {'should have no' if value.tzinfo else 'has no'} offset")
        case date() if not 1900 <= value.year <= 2400:
            raise EntryError(f"its {name} is in the year {value.year}")
        case int() if name.endswith(("minutes", "hours", "days")):
            low, high = _RANGES.get(name, (0, _MAX_MINUTES))
            if not low <= value <= high:
                raise EntryError(f"its {name}, {value}, is out of range")
        case str() if name == "zone" and not _is_zone(value):
            raise EntryError(f"its time zone, {value[:60]}, is unknown")
        case str() if name == "birthday" and people.parse_birthday(value) != value:
            raise EntryError(f"its birthday, {value[:30]}, is not a date such as 1985-05-14 or --05-14")


def _is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return False
    return True


def _moment(text: str, zone: ZoneInfo) -> Moment:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise EntryError(f"{text[:40]} is not a date such as 2027-03-11 or 2027-03-11T15:00+01:00") from None
    if len(text) <= len("2027-03-11"):
        return moment.date()
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _schedule(due: Moment, rule: str | None, local: Local) -> Schedule:
    start = wall_time(due, local.zone) if isinstance(due, datetime) else datetime.combine(due, local.hours.default)
    schedule = Schedule(start=start, zone=local.zone.key)
    return schedule.but(rrule=series.normalize_rule(rule, schedule) if rule else None)


def _complete_event(shape: Shape, local: Local) -> Shape:
    def entry(part: Shape, **fields: Any) -> CalendarEntry:
        start, end = (_moment(part[name], local.zone) if part.get(name) else None for name in ("start", "end"))
        end = end + timedelta(days=1) if end and not isinstance(end, datetime) else end
        location = (part["location"] or "") if "location" in part else None
        is_free = part["free"] is True if "free" in part else None
        return CalendarEntry(start, end, title=part.get("title") or "", location=location, is_free=is_free, **fields)

    others = [
        entry(exception, original=_moment(exception["of"], local.zone), is_cancelled=exception["cancelled"])
        for exception in shape.get("exceptions", ())
    ]
    plain = series.build_event(entry(shape, rule=None if "schedule" in shape else shape.get("rrule")))
    event = Event.model_validate({**plain.model_dump(), "source": "import", **shape, "exceptions": ()})
    _check("events", event)
    # It is not in the calendar that it came from here, nor is it to be sent to another.
    source = "local" if event.source == "local" else "import"
    return event.but(source=source, exceptions=series.build_overrides(event, entry(shape), others)).model_dump()


def _complete_task(shape: Shape, local: Local) -> Shape:
    if "due" not in shape or {"due_day", "due_at"} & shape.keys():
        return shape
    due = _moment(shape["due"], local.zone)
    due_fields = {"due_at": due, "alert_at": due} if isinstance(due, datetime) else {"due_day": due}
    return {**shape, **due_fields, "schedule": _schedule(due, shape["rrule"], local) if "rrule" in shape else None}


def _complete_reminder(shape: Shape, local: Local) -> Shape:
    if "schedule" in shape:
        return {"next_at": None, **shape}
    schedule = _schedule(_moment(shape["due"], local.zone), shape.get("rrule"), local)
    return {**shape, "schedule": schedule, "next_at": schedule.first}


def _complete_person(shape: Shape, _: Local) -> Shape:
    return {**{f"{name}s": [{"value": shape[name]}] for name in ("phone", "email") if name in shape}, **shape}


_COMPLETERS: dict[str, Callable[[Shape, Local], Shape]] = {
    "events": _complete_event,
    "tasks": _complete_task,
    "reminders": _complete_reminder,
    "people": _complete_person,
    "notes": lambda shape, local: {"written_at": local.now, "title": shape.get("content", "")[:60], **shape},
    "files": lambda shape, _: {
        **shape,
        "name": files.plain_name(shape["name"]),
        "message_id": f"import:{shape['digest']}",
    },
    "briefs": lambda shape, _: {
        "key": f"imported:{sha256(repr(sorted(shape.items())).encode()).hexdigest()[:32]}",
        **shape,
    },
}
