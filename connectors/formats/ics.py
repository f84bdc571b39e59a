"""Reads iCalendar. Each entry is parsed by itself, so that a bad one spoils no other."""

import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from icalendar import Component, Timezone

from connectors.formats import series, zones
from connectors.formats.batch import Batch, EntryError, ImportItem, Progress, check_count, numbered
from connectors.formats.series import UNNAMED_GUEST, CalendarEntry, Moment
from store.records.events import Event
from store.records.tasks import Priority, Task
from store.text import clean_text, join_lines
from store.time.occurrences import Override

_BOUNDARY = re.compile(r"^(BEGIN|END):(VEVENT|VTODO|VTIMEZONE)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_ALARM = re.compile(r"(?im)^BEGIN:VALARM.*\n(?:(?!(?:BEGIN|END):VALARM).*\n)*+END:VALARM[ \t]*\n")
"""An alarm has a UID and a SUMMARY of its own, which are not its event's."""
_TRIGGER = re.compile(r"(?m)^TRIGGER(?:;(?:RELATED=START|VALUE=DURATION))*:(-P(?:T?\d{1,3}[WDHMS])+|PT0[SM]|P0D) *$")
_TRIGGER_UNITS = re.compile(r"(\d+)([WDHM])")
_MINUTES = {"W": 7 * 24 * 60, "D": 24 * 60, "H": 60, "M": 1}
_UNREADABLE = (ValueError, OverflowError, TypeError, AttributeError, LookupError, OSError)
"""What icalendar raises for a value of the wrong kind, some of it only when the value is used.

A TZID such as "Europe" is opened as a file, and is a folder.
"""
_UNUSED = re.compile(r"(?i)(?:UID|DTSTAMP|CREATED|LAST-MODIFIED|SEQUENCE|CLASS|ATTACH|URL|X-ALT-DESC)[;:]")
"""Common properties that are not read from the parsed entry. Parsing is most of an import's time."""
_MAX_LINES = 10_000
_MAX_CARRIED_FORWARD = 50_000
"""A change to "this and all later" is stored as an exception for each, so a few lines can make thousands."""
_STATUSES = {"COMPLETED": "done", "CANCELLED": "done", "IN-PROCESS": "in_progress"}
_TIME_PROPERTIES = {"DTSTART", "DTEND", "DURATION", "RRULE", "EXDATE", "RDATE", "RECURRENCE-ID", "DUE"}


@dataclass
class ParsedCalendar:
    events: dict[str, tuple[Event, bool]] = field(default_factory=dict)
    """The events by UID, each with whether it is cancelled or declined."""
    parts: dict[str, list["_SeriesPart"]] = field(default_factory=dict)
    tasks: list[ImportItem] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    """The problems again, by the UIDs of their entries."""
    partial: set[str] = field(default_factory=set)
    """The UIDs of series of which the file has only single occurrences, as an invitation to one of them does."""

    def skip(self, uid: str, position: str, error: Exception) -> None:
        self.problems.append(f"{position}: {error if isinstance(error, EntryError) else 'part of it cannot be read'}.")
        self.unread[uid] = self.problems[-1]


class _SeriesPart(NamedTuple):
    position: str
    entry: CalendarEntry
    version: tuple[int, str]
    alert_minutes: int | None


def _alert_minutes(block: str) -> int | None:
    """Read the alarm that is nearest before the start, of those that count from it."""
    leads = (_TRIGGER_UNITS.findall(trigger) for trigger in _TRIGGER.findall(block))
    return min((sum(int(count) * _MINUTES[unit] for count, unit in lead) for lead in leads), default=None)


def _as_imported(event: Event, parts: list[_SeriesPart]) -> Event:
    """Add what a file's event keeps and a synced one does not: its alarm, and its occurrences' own descriptions."""
    own = ((part.entry.start, clean_text(part.entry.description)) for part in parts if part.entry.original)
    remarks = [f"{day:%Y-%m-%d}: {text}" for day, text in own if day and text and text != event.description]
    description = join_lines(event.description, *remarks)[: series.MAX_TEXT] or None
    alert = next((part.alert_minutes for part in reversed(parts) if not part.entry.original), None)
    return event.but(source="import", description=description, alert_minutes=None if event.all_day else alert)


def _version(block: str) -> tuple[int, str]:
    return int(re.sub(r"\D", "", _field(block, "SEQUENCE")) or 0), _field(block, "LAST-MODIFIED")


def _split_shared_uids(groups: dict[str, list[_SeriesPart]]) -> Iterator[tuple[str, list[_SeriesPart]]]:
    """Give a UID each to events that are not versions of each other. Some programs give all the same one."""
    for uid, parts in groups.items():
        masters = {f"{part.entry.start} {part.entry.title}": part for part in parts}
        is_one_version = len({part.version for part in parts}) == 1
        if len(masters) > 1 and is_one_version and not any(part.entry.original for part in parts):
            yield from ((f"{uid} {name}", [part]) for name, part in masters.items())
        else:
            yield uid, parts


def _blocks(text: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each component's kind and text, and whether it is complete."""
    edges = list(_BOUNDARY.finditer(text))
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge[1].upper() == "BEGIN":
            is_complete = following is not None and following[0].strip().upper() == f"END:{edge[2]}".upper()
            yield edge[2].upper(), text[edge.start() : following.end() if following else None], is_complete


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class CalendarReader:
    def __init__(self, zone: ZoneInfo, own_addresses: Collection[str] = ()) -> None:
        """Take `zone` for times that have none, and the user's addresses to find their own replies."""
        self._zone, self._own_addresses = zone, {address.lower() for address in own_addresses}
        self._zone_blocks: dict[str, str] = {}
        self._zones: dict[str, ZoneInfo | None] = {}

    def calendar(self, text: str, progress: Progress | None = None) -> ParsedCalendar:
        blocks, parsed = list(_blocks(re.sub(r"\n[ \t]", "", text))), ParsedCalendar()
        self._zone_blocks |= {_field(block, "TZID"): block for kind, block, _ in blocks if kind == "VTIMEZONE"}
        groups: dict[str, list[_SeriesPart]] = {}
        blocks = [block for block in blocks if block[0] != "VTIMEZONE"]
        for number, (kind, raw, is_complete) in numbered(blocks, progress):
            is_too_long = raw.count("\n") > _MAX_LINES
            block = raw[:2000] if is_too_long else _ALARM.sub("", raw)
            uid, title = _field(block, "UID"), clean_text(_field(block, "SUMMARY"))
            position = f"Entry {number} ({title[:40] or 'no title'})"
            try:
                if is_too_long:
                    raise EntryError(f"it has more than {_MAX_LINES:,} lines")
                component = _parse(block, is_complete=is_complete)
                if kind == "VTODO":
                    parsed.tasks.append(ImportItem(self._task(component), uid or None))
                else:
                    part = _SeriesPart(position, entry := self.entry(component), _version(block), _alert_minutes(raw))
                    groups.setdefault(uid or f"\n{entry.title}{entry.start}{entry.end}", []).append(part)
            except (EntryError, *_UNREADABLE) as error:
                parsed.skip(uid, position, error)
        room = _MAX_CARRIED_FORWARD
        for uid, parts in _split_shared_uids(groups):
            ordered = sorted(parts, key=lambda part: part.version)
            position, master, *_ = next((part for part in reversed(ordered) if part.entry.original is None), parts[0])
            others = [part.entry for part in ordered if part.entry.original and part.entry is not master]
            try:
                is_cancelled = all(entry.is_cancelled for entry in (master, *others))
                carries_forward = any(entry.affects_later for entry in others)
                if carries_forward and room < 0:
                    raise EntryError(f"the file changes more than {_MAX_CARRIED_FORWARD:,} later times of its series")
                room -= series.MAX_EXCEPTIONS * carries_forward  # What a refusal may have cost.
                event = series.build_event(master, others)
                room += (series.MAX_EXCEPTIONS - len(event.exceptions)) * carries_forward
                parsed.events[uid], parsed.parts[uid] = (event, is_cancelled), ordered
            except (EntryError, OverflowError) as error:
                parsed.skip(uid, position, error)
            parsed.partial |= {uid} if master.original else set()
        return parsed

    def entry(self, component: Component) -> CalendarEntry:
        start, end, original = (self._first(component, name) for name in ("DTSTART", "DTEND", "RECURRENCE-ID"))
        if start and end is None and "DURATION" in component:
            end = start + _as_list(component["DURATION"])[0].dt
        if isinstance(start, datetime) and str(component.get("X-MICROSOFT-CDO-ALLDAYEVENT")).upper() == "TRUE":
            start, end = start.date(), end.date() if isinstance(end, datetime) else end
        participants = (*_as_list(component.get("ORGANIZER")), *_as_list(component.get("ATTENDEE")))
        people = {_address(person): person for person in participants}
        replies = {people[own].params.get("PARTSTAT", "").upper() for own in self._own_addresses & people.keys()}
        guests = tuple(address for address in people if address not in self._own_addresses)
        rules = [rule.to_ical().decode() for rule in _as_list(component.get("RRULE"))]
        return CalendarEntry(
            start=start,
            end=end,
            title=_text(component, "SUMMARY"),
            location=_text(component, "LOCATION") if "LOCATION" in component else None,
            description=_text(component, "DESCRIPTION"),
            guests=guests if "ATTENDEE" in component else (),
            rule=rules[0] if rules and rules[0] else None,
            exdates=tuple(self._moments(component, "EXDATE")),
            rdates=tuple(self._moments(component, "RDATE")),
            original=original,
            affects_later=bool(original) and component["RECURRENCE-ID"].params.get("RANGE") == "THISANDFUTURE",
            is_cancelled="DECLINED" in replies or _text(component, "STATUS").upper() == "CANCELLED",
            is_free=_text(component, "TRANSP").upper() == "TRANSPARENT" if "TRANSP" in component else None,
        )

    def _task(self, component: Component) -> Task:
        due, rank = self._first(component, "DUE"), int(component.get("PRIORITY", 0))
        priority: Priority = "medium" if rank in (0, 5) else "high" if rank < 5 else "low"
        if not (title := clean_text(_text(component, "SUMMARY"))):
            raise EntryError("it has no title")
        task = Task(title=title, details=clean_text(_text(component, "DESCRIPTION")) or None, priority=priority)
        is_finished = "COMPLETED" in component or _text(component, "PERCENT-COMPLETE") == "100"
        task = task.but(status=_STATUSES.get(_text(component, "STATUS").upper() or "COMPLETED" * is_finished, "todo"))
        rules = [rule.to_ical().decode() for rule in _as_list(component.get("RRULE"))]
        return series.with_due(task, due, rules[0] if rules else None, self._zone) if due else task

    def _first(self, component: Component, name: str) -> Moment | None:
        return next(self._moments(component, name), None)

    def _moments(self, component: Component, name: str) -> Iterator[Moment]:
        for value in _as_list(component.get(name)):
            for stamp in getattr(value, "dts", [value]):
                moment = stamp.dt[0] if isinstance(stamp.dt, tuple) else stamp.dt
                if isinstance(moment, datetime):
                    tzid = value.params.get("TZID")
                    default = ZoneInfo("UTC") if moment.utcoffset() == timedelta() else self._zone
                    yield moment.replace(tzinfo=self._resolve_zone(tzid, moment.year) if tzid else default)
                elif isinstance(moment, date):
                    yield moment
                else:
                    raise EntryError(f"its {name} is not a date")

    def _resolve_zone(self, tzid: str, year: int) -> ZoneInfo:
        if tzid not in self._zones:
            zone = zones.by_name(tzid)
            if zone is None and tzid in self._zone_blocks and zones.is_plain(self._zone_blocks[tzid]):
                defined: Any = Timezone.from_ical(self._zone_blocks[tzid])
                zone = zones.equivalent(defined.to_tz(lookup_tzid=False), min(max(year, 2010), 2037), self._zone)
            self._zones[tzid] = zone or zones.by_offset(tzid)
        if (zone := self._zones[tzid]) is None:
            raise EntryError(f"its time zone, {tzid[:60]}, is unknown")
        return zone


def _address(person: Any) -> str:
    """Return a person's address. iCloud gives it beside a path. One that has none is a guest all the same, by name."""
    uri = re.sub("(?i)^mailto:", "", str(person))
    is_address = "@" in uri and "/" not in uri
    return str(uri if is_address else person.params.get("EMAIL") or person.params.get("CN") or UNNAMED_GUEST).lower()


def _field(block: str, name: str) -> str:
    match = re.search(rf"^{name}(?:;[^:\n]*)?:(.*)", block, re.MULTILINE | re.IGNORECASE)
    return match[1].strip().replace("\\,", ",") if match else ""


def _text(component: Component, name: str) -> str:
    return str(next(iter(_as_list(component.get(name))), ""))


def _parse(block: str, *, is_complete: bool) -> Component:
    if not is_complete:
        raise EntryError("it is cut short")
    with warnings.catch_warnings(action="ignore"):
        lines = (line.rstrip() for line in block.split("\n") if not _UNUSED.match(line))
        component = Component.from_ical("\n".join(lines))
    if unreadable := [name for name, _ in component.errors if name in _TIME_PROPERTIES]:
        raise EntryError(f"its {unreadable[0]} cannot be read")
    return component


def parse_properties(lines: list[str]) -> Component:
    """Parse an event from some properties alone, as Google gives a recurrence."""
    return _parse("\n".join(("BEGIN:VEVENT", *lines, "END:VEVENT")), is_complete=True)


def read(text: str, zone: ZoneInfo, progress: Progress | None = None) -> Batch:
    """Read a file. A cancelled event is kept with no occurrence, so that it is on record and on no agenda."""
    check_count(islice(_BOUNDARY.finditer(text), 0, None, 2))
    parsed, items = CalendarReader(zone).calendar(text, progress), []
    for uid, (event, is_cancelled) in parsed.events.items():
        # One occurrence must not pass for a new version of its whole series.
        key = f"{uid} {event.schedule.first}" if uid in parsed.partial else uid
        record = _as_imported(_cancelled(event) if is_cancelled else event, parsed.parts[uid])
        items.append(ImportItem(record, None if uid.startswith("\n") else key))
    return Batch([*items, *parsed.tasks], parsed.problems)


def _cancelled(event: Event) -> Event:
    return event.but(schedule=event.schedule.but(rrule=None), exceptions=(Override(original=event.schedule.first),))
