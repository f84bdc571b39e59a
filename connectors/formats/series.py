"""Builds an event from a calendar's entries: a master, and one for each occurrence that differs from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from itertools import islice
from zoneinfo import ZoneInfo

from connectors.formats.batch import EntryError
from store.records.events import Event
from store.records.tasks import Task
from store.text import clean_text
from store.time.occurrences import Override
from store.time.repeats import TOO_DENSE, Repeat
from store.time.schedules import TICK, Schedule, instant, wall_time

Moment = date | datetime
"""A day, or a time with a ZoneInfo."""
UNNAMED_GUEST = "a guest with no address"

_DAY_MINUTES = 24 * 60
_MAX_MINUTES = 3660 * _DAY_MINUTES
MAX_EXCEPTIONS = 5000
_LAST_YEAR = 2400
MAX_TEXT = 16_000


@dataclass(frozen=True)
class CalendarEntry:
    start: Moment | None
    """The start, or None for a cancelled occurrence, of which little else may be known."""
    end: Moment | None = None
    title: str = ""
    location: str | None = None
    """The place: empty if there is none, and None if it is not given, so that an occurrence has its series'."""
    description: str = ""
    guests: tuple[str, ...] = ()
    rule: str | None = None
    exdates: tuple[Moment, ...] = ()
    rdates: tuple[Moment, ...] = ()
    original: Moment | None = None
    affects_later: bool = False
    """Whether its change holds for the occurrences after it too."""
    is_cancelled: bool = False
    """Whether it is cancelled, or declined by the user."""
    is_free: bool | None = None
    """None if it is not given, so that an occurrence is as its series."""


def _clean(text: str) -> str | None:
    return clean_text(text)[:MAX_TEXT] or None


def _minutes(entry: CalendarEntry) -> int:
    start, end = entry.start, entry.end
    if isinstance(start, datetime):
        length = end.astimezone(UTC) - start.astimezone(UTC) if isinstance(end, datetime) else timedelta()
        return min(max(length // timedelta(minutes=1), 1), _MAX_MINUTES)
    last = end.date() if isinstance(end, datetime) else end
    return min(max((last - start).days if last and start else 1, 1) * _DAY_MINUTES, _MAX_MINUTES)


def _parse_rule(rule: str, schedule: Schedule, *, all_day: bool) -> Repeat:
    parts = {name: value for name, _, value in (part.partition("=") for part in rule.upper().split(";")) if value}
    if parts.get("FREQ") not in ("MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
        raise EntryError(f"its repeat, {rule[:60]}, has no frequency that can be used")
    try:
        until = _parse_until(parts.pop("UNTIL"), ZoneInfo(schedule.zone), all_day=all_day) if "UNTIL" in parts else None
        repeat = replace(Repeat.parse(";".join(f"{name}={value}" for name, value in parts.items())), until=until)
    except (ValueError, IndexError, OverflowError, TypeError):
        raise EntryError(f"its repeat, {rule[:60]}, cannot be read") from None
    if fault := repeat.fault(schedule.start):
        raise EntryError(f"its repeat, {rule[:60]}, cannot be followed: it {fault}")
    return repeat.with_days(schedule.start)


def normalize_rule(rule: str, schedule: Schedule, *, all_day: bool = False) -> str:
    """Put a rule from outside in the form that we store. Raises EntryError if it cannot be followed."""
    return str(_parse_rule(rule, schedule, all_day=all_day))


def with_due(task: Task, due: Moment, rule: str | None, zone: ZoneInfo) -> Task:
    """Give a task from outside its due time, and perhaps a rule. Raises EntryError."""
    if not 1900 <= due.year <= _LAST_YEAR:
        raise EntryError(f"it is due in the year {due.year}")
    if rule:
        moment = due if isinstance(due, datetime) else datetime.combine(due, time(9), zone)
        assert isinstance(moment.tzinfo, ZoneInfo)
        schedule = Schedule.fixed(moment, moment.tzinfo)
        repeat = _parse_rule(rule, schedule, all_day=False)
        if repeat.is_too_dense(schedule.start):
            raise EntryError(f"its repeat {TOO_DENSE}")
        task = task.but(schedule=schedule.but(rrule=str(repeat)))
    return task.but(due_at=due, alert_at=due) if isinstance(due, datetime) else task.but(due_day=due)


def _parse_until(text: str, zone: ZoneInfo, *, all_day: bool) -> datetime | None:
    moment = datetime.fromisoformat(text)
    if moment.year > _LAST_YEAR:  # Some calendars say "for ever" with the year 4500 or 9999.
        return None
    if moment.year < 1900:
        raise ValueError
    if all_day and moment.tzinfo and moment.second == 0:  # Exchange gives the last day's local midnight, in UTC.
        moment += timedelta(hours=12)
    if all_day or "T" not in text:
        return datetime.combine(moment.date(), time(23, 59, 59))
    return wall_time(moment, zone) if moment.tzinfo else moment


def to_instant(moment: Moment, event: Event) -> datetime:
    """Convert to UTC. A day in a timed series means its usual time, and a time in an all-day one means its day."""
    zone = ZoneInfo(event.schedule.zone)
    if not 1600 <= moment.year <= 9000:
        raise EntryError(f"it has a date in the year {moment.year}")
    if not isinstance(moment, datetime):
        return instant(datetime.combine(moment, event.schedule.start.time()), zone)
    if event.all_day:
        if moment.utcoffset() == timedelta() and moment.hour > 12:  # A midnight east of Greenwich, given in UTC.
            moment += timedelta(hours=12)
        return datetime.combine(moment.date(), time(), UTC)
    return moment.astimezone(UTC).replace(microsecond=0)


def schedule_from(start: Moment) -> Schedule:
    if not isinstance(start, datetime):
        return Schedule(start=datetime.combine(start, time()), zone="UTC", follows=False, strict=True)
    assert isinstance(start.tzinfo, ZoneInfo)
    return Schedule.fixed(start.replace(microsecond=0), start.tzinfo).but(strict=True)


def build_event(master: CalendarEntry, others: Iterable[CalendarEntry] = ()) -> Event:
    """Build an event. With no master, any of its occurrences will do, and the rest become further dates."""
    start = master.start
    if start is None or not 1900 <= start.year <= _LAST_YEAR:
        raise EntryError("it has no start that can be read")
    schedule, all_day = schedule_from(start), not isinstance(start, datetime)
    plain = Event(
        title=_clean(master.title) or "(no title)",
        schedule=schedule.but(rrule=str(_parse_rule(master.rule, schedule, all_day=all_day)) if master.rule else None),
        all_day=all_day,
        minutes=_minutes(master),
        location=_clean(master.location or ""),
        description=_clean(master.description),
        attendees=tuple(sorted(set(filter(None, (clean_text(guest).lower() for guest in master.guests))))),
        free=bool(master.is_free),
    )
    if plain.fault:
        raise EntryError(f"its repeat {plain.fault}")
    return plain.but(exceptions=build_overrides(plain, master, list(others)))


def build_overrides(event: Event, master: CalendarEntry, others: list[CalendarEntry]) -> tuple[Override, ...]:
    schedule, by_start = event.schedule, dict[datetime, Override]()
    room = MAX_EXCEPTIONS - len(master.rdates) - len(master.exdates)
    # The start counts as an occurrence even where the rule would not give it.
    for start in (schedule.first, *(to_instant(moment, event) for moment in master.rdates)):
        if not is_by_rule(event, start):
            by_start[start] = Override(original=start, start=start)
    for entry in sorted(others, key=lambda entry: not entry.affects_later):
        if moment := entry.original or entry.start:
            first = to_instant(moment, event)
            later = schedule.between(first, first + timedelta(days=730)) if entry.affects_later else [first]
            starts = list(islice(later, max(room, 0) + 1))
            if (room := room - len(starts)) < 0:
                break
            by_start |= {start: _override(event, entry, start, offset=start - first) for start in starts}
    if room < 0:
        raise EntryError(f"more than {MAX_EXCEPTIONS:,} of its times differ from its repeat")
    for start in (to_instant(moment, event) for moment in master.exdates):
        if is_by_rule(event, start) or start in by_start:
            by_start[start] = Override(original=start)
    return tuple(
        override
        for start, override in sorted(by_start.items())
        if not (is_by_rule(event, start) and override == Override(original=start, start=start))
    )


def is_by_rule(event: Event, start: datetime) -> bool:
    return event.schedule.next_after(start - TICK) == start


def _override(event: Event, entry: CalendarEntry, original: datetime, offset: timedelta) -> Override:
    if entry.is_cancelled or entry.start is None:
        return Override(original=original)
    minutes, title, location = _minutes(entry), _clean(entry.title), _clean(entry.location or "")
    return Override(
        original=original,
        start=to_instant(entry.start, event) + offset,
        minutes=None if minutes == event.minutes else minutes,
        title=None if title == event.title else title,
        location=None if entry.location is None or location == event.location else location or "",
        free=None if entry.is_free == event.free else entry.is_free,
    )


def addresses(guests: Iterable[str]) -> list[str]:
    """List the guests who can be invited, leaving out those that a calendar gave with no address."""
    return sorted(guest for guest in guests if "@" in guest)


def to_local(event: Event, moment: datetime) -> Moment:
    """Convert one of an event's instants to the day or local time that a calendar writes."""
    return moment.date() if event.all_day else moment.astimezone(ZoneInfo(event.schedule.zone))


def format_rule(event: Event) -> str | None:
    """Return an event's rule with its end as RFC 5545 wants it: a day, or a time in UTC."""
    repeat = event.schedule.repeat
    if repeat is None or repeat.until is None:
        return event.schedule.rrule
    if event.all_day:
        until = f"{repeat.until:%Y%m%d}"
    else:
        until = f"{instant(repeat.until, ZoneInfo(event.schedule.zone)):%Y%m%dT%H%M%SZ}"
    return f"{replace(repeat, until=None)};UNTIL={until}"


def changed_occurrences(base: Event | None, event: Event, now: datetime) -> list[datetime]:
    """List the original starts of the occurrences that a push has to write one by one."""
    before = base.exceptions if base and base.schedule == event.schedule else ()
    changed = set(before) ^ set(event.exceptions)
    coming = [moved for moved in event.exceptions if moved.start and moved.start > now]
    for name in ("location", "free") if base else ():  # A provider's exception has its own copy of these.
        if getattr(base, name) != getattr(event, name):
            changed |= {moved for moved in coming if getattr(moved, name) is None}
    return sorted({override.original for override in changed})


def etag(master_etag: str, event: Event | None) -> str:
    """Add a digest of a series' exceptions to its master's etag, which need not change when they do."""
    exceptions = event.exceptions if event else ()
    data = "".join(override.model_dump_json(exclude_none=True) for override in exceptions)
    return f"{master_etag} {sha256(data.encode()).hexdigest()[:16]}"


def if_match(etag: str | None) -> dict[str, str]:
    """Return the header that makes a write depend on the provider's own part of an etag, if there is one."""
    return {"If-Match": etag.partition(" ")[0]} if etag else {}
