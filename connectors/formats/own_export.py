"""Reads back what `secondbrain export` wrote. A record with only the public fields is taken too."""

import json
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from connectors.formats import series
from connectors.formats.batch import BadEntry, Batch, Item
from connectors.formats.series import Entry, Moment
from store.errors import Problem
from store.records import Brief, Event, Link, Note, Person, Preferences, Record, Reminder, Routine, Task
from store.schedules import Schedule, wall_time
from store.wording import Local

Shape = dict[str, Any]

_KINDS: dict[str, type[Record]] = {
    "settings": Preferences,
    **{kind.KIND: kind for kind in (Person, Event, Task, Reminder, Note, Link, Routine, Brief)},
}
"""Each comes after those that it may refer to."""


def read(text: str, local: Local) -> Batch:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Problem(f"It is not valid JSON{where}. Export it again.") from None
    if not isinstance(whole, dict) or not any(isinstance(whole.get(name), list) for name in _KINDS):
        raise Problem("It is JSON, but not a Second Brain export, which has lists such as “tasks”.")
    batch = Batch(is_export=True)
    for name in (*_KINDS, "notices"):
        for number, shape in enumerate(whole[name] if isinstance(whole.get(name), list) else (), 1):
            try:
                _take(batch, name, {field: value for field, value in shape.items() if value is not None}, local)
            except ValidationError as error:
                fault = error.errors()[0]
                batch.problems.append(
                    f"Number {number} of the {name}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
                )
            except (BadEntry, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                batch.problems.append(
                    f"Number {number} of the {name}: {error if isinstance(error, BadEntry) else 'it cannot be read'}."
                )
    return batch


def _take(batch: Batch, name: str, shape: Shape, local: Local) -> None:
    if name == "notices":
        at = datetime.fromisoformat(shape["at"]).astimezone(UTC)
        batch.notices.append((str(shape["source"]), str(shape["title"]), str(shape["text"]), at))
        return
    record = _KINDS[name].model_validate(_COMPLETE.get(name, lambda shape, _: shape)(shape, local))
    if any(isinstance(value, datetime) and value.tzinfo is None for value in vars(record).values()):
        raise BadEntry("it has a time with no offset")
    schedule: Schedule | None = getattr(record, "schedule", None)
    ZoneInfo(record.zone if isinstance(record, Preferences) else schedule.zone if schedule else "UTC")
    if schedule:
        schedule.next_after(local.now)  # A rule that can't be followed must fail here, and not when it is due.
    batch.items.append(Item(record))


def _moment(said: str, zone: ZoneInfo) -> Moment:
    if len(said) == len("2027-03-11"):
        return date.fromisoformat(said)
    moment = datetime.fromisoformat(said)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _schedule(due: Moment, rule: str | None, local: Local) -> Schedule:
    start = wall_time(due, local.zone) if isinstance(due, datetime) else datetime.combine(due, local.hours.default)
    return Schedule(start=start, zone=local.zone.key, rrule=rule)


def _event(shape: Shape, local: Local) -> Shape:
    def entry(part: Shape, **more: Any) -> Entry:
        start, end = (_moment(part[name], local.zone) if part.get(name) else None for name in ("start", "end"))
        end = end + timedelta(days=1) if end and not isinstance(end, datetime) else end
        return Entry(start, end, part.get("title") or "", part.get("location") or "", **more)

    others = [
        entry(one, original=_moment(one["of"], local.zone), is_off=one["cancelled"])
        for one in shape.get("exceptions", ())
    ]
    made = series.event(entry(shape, rule=None if "schedule" in shape else shape.get("rrule")))
    event = Event.model_validate({**made.model_dump(), "source": "import", **shape, "exceptions": ()})
    # It is not in the calendar that it came from here, nor is it to be sent to another.
    source = "local" if event.source == "local" else "import"
    return event.but(source=source, exceptions=series.departures(event, entry(shape), others)).model_dump()


def _task(shape: Shape, local: Local) -> Shape:
    if "due" not in shape or {"due_day", "due_at"} & shape.keys():
        return shape
    due = _moment(shape["due"], local.zone)
    when = {"due_at": due, "alert_at": due} if isinstance(due, datetime) else {"due_day": due}
    return {**shape, **when, "schedule": _schedule(due, shape["rrule"], local) if "rrule" in shape else None}


def _reminder(shape: Shape, local: Local) -> Shape:
    if "schedule" in shape:
        return {"next_at": None, **shape}
    schedule = _schedule(_moment(shape["due"], local.zone), shape.get("rrule"), local)
    return {**shape, "schedule": schedule, "next_at": schedule.first}


def _person(shape: Shape, _: Local) -> Shape:
    return {**{f"{name}s": [{"value": shape[name]}] for name in ("phone", "email") if name in shape}, **shape}


_COMPLETE: dict[str, Callable[[Shape, Local], Shape]] = {
    "events": _event,
    "tasks": _task,
    "reminders": _reminder,
    "people": _person,
    "notes": lambda shape, local: {"written_at": local.now, "title": shape.get("content", "")[:60], **shape},
    "briefs": lambda shape, _: {"key": f"imported:{shape.get('title')}", **shape},
}
