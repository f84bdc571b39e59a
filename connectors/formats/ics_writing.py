"""Writes iCalendar: whole calendars, and changes to one that a server holds."""

from collections.abc import Iterable
from datetime import date, datetime
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

import icalendar

from connectors.formats import ics, series
from store.records.events import Event
from store.time.occurrences import Occurrence

_ZONE_SPAN = date(2000, 1, 1), date(2038, 1, 1)
"""The span for which a zone's rules are written out."""


def _empty_calendar() -> Any:
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Second Brain//EN")
    calendar.add("version", "2.0")
    return calendar


def _serialize(calendar: Any) -> str:
    calendar.add_missing_timezones(*_ZONE_SPAN)
    return str(calendar.to_ical().decode())


def _set(component: Any, name: str, value: object) -> None:
    component.pop(name, None)
    if value:
        component.add(name, value)


def _fill(component: Any, occurrence: Occurrence, now: datetime) -> None:
    _set(component, "dtstamp", now)
    _set(component, "summary", occurrence.title)
    _set(component, "location", occurrence.location)
    if (
        occurrence.event.location and not occurrence.location
    ):  # Left out, it would be read as inherited from the series.
        component.add("location", "")
    if occurrence.free or occurrence.event.free or "transp" in component:
        _set(component, "transp", "TRANSPARENT" if occurrence.free else "OPAQUE")
    _set(component, "duration", None)
    _set(component, "dtstart", series.to_local(occurrence.event, occurrence.start))
    _set(component, "dtend", series.to_local(occurrence.event, occurrence.end))


def _fill_master(master: Any, event: Event, now: datetime, organiser: str | None, invited: Iterable[str] = ()) -> None:
    _fill(master, event.regular_occurrence(event.schedule.first), now)
    _set(master, "description", event.description)
    rule = series.format_rule(event)
    _set(master, "rrule", rule and icalendar.vRecur.from_ical(rule))
    cancelled = [override.original for override in event.exceptions if override.start is None and rule]
    moved = [override.original for override in event.exceptions if override.start]
    _set(master, "exdate", [series.to_local(event, start) for start in cancelled])
    _set(master, "rdate", [series.to_local(event, start) for start in moved if not series.is_by_rule(event, start)])
    if not rule and event.occurrence(event.schedule.first) is None:
        _set(master, "status", "CANCELLED")
    for guest in series.addresses(set(event.attendees) - set(invited)):
        master.add("attendee", f"mailto:{guest}", {"RSVP": "TRUE", "PARTSTAT": "NEEDS-ACTION"})
        if organiser and "organizer" not in master:
            master.add("organizer", f"mailto:{organiser}")


def _overrides(event: Event, uid: str, now: datetime, existing: dict[datetime, Any]) -> list[Any]:
    components = []
    for occurrence in filter(None, map(event.apply_override, event.exceptions)):
        component = existing.get(occurrence.original) or icalendar.Event({"uid": uid})
        _set(component, "recurrence-id", series.to_local(event, occurrence.original))
        _fill(component, occurrence, now)
        components.append(component)
    return components


def export_uid(event: Event) -> str:
    """Make an event's UID for an export. Its id alone would be the same in every installation."""
    return f"{event.id}-{sha256(f'{event.title}{event.schedule.start}'.encode()).hexdigest()[:16]}@second-brain"


def write_calendar(events: Iterable[tuple[str, Event]], now: datetime, organiser: str | None = None) -> str:
    """Write a calendar from (UID, event) pairs."""
    document = _empty_calendar()
    for uid, event in events:
        master = icalendar.Event({"uid": uid})
        _fill_master(master, event, now, organiser=organiser)
        document.subcomponents += [master, *_overrides(event, uid, now, existing={})]
    return _serialize(document)


def apply_change(text: str, base: Event, event: Event, now: datetime, organiser: str | None) -> str:
    """Apply a change to a server's text, keeping its alarms, replies, attachments and other programs' properties."""
    document: Any = icalendar.Calendar.from_ical(text)
    entries = document.walk("VEVENT")
    master = next((entry for entry in entries if "recurrence-id" not in entry), entries[0])
    reader = ics.CalendarReader(ZoneInfo(base.schedule.zone))
    originals = ((reader.entry(entry).original, entry) for entry in entries if entry is not master)
    existing = {series.to_instant(original, base): entry for original, entry in originals if original}
    _fill_master(master, event, now, organiser=organiser, invited=base.attendees)
    _set(master, "sequence", int(master.get("sequence", 0)) + 1)
    others = [entry for entry in document.subcomponents if entry.name != "VEVENT"]
    document.subcomponents = [*others, master, *_overrides(event, str(master.get("uid")), now, existing=existing)]
    return _serialize(document)
