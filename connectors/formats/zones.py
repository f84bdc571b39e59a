"""Finds the IANA zone for whatever a calendar calls a time zone."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

_REGIONS = {
    "eastern time": "America/New_York",
    "central time": "America/Chicago",
    "mountain time": "America/Denver",
    "pacific time": "America/Los_Angeles",
    "atlantic time": "America/Halifax",
    "arizona": "America/Phoenix",
    "alaska": "America/Anchorage",
    "hawaii": "Pacific/Honolulu",
    "beijing": "Asia/Shanghai",
    "coordinated universal time": "UTC",
}
_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])(\d{1,2})(?:[:.]?(\d\d))?")
_RULE = re.compile(r"(?im)^(?:R|EX)RULE[;:](.*)")
_YEARLY_CHANGE = re.compile(
    r"(?i)(?:(?:FREQ=YEARLY|(?:INTERVAL|COUNT|UNTIL|WKST|BYMONTH|BYHOUR|BYMINUTE|BYDAY)=[-+\w]+|BYMONTHDAY=[-\d,]{1,30})"
    r"(?:;|\s*$))+"
)
_MOST_RULES = 20


@cache
def _names() -> dict[str, str]:
    zones = {zone: zone for zone in available_timezones()} | WINDOWS_TO_OLSON
    return {name.lower(): zone for name, zone in zones.items()}


@cache
def _cities() -> dict[str, str]:
    places = (zone for zone in sorted(available_timezones()) if "/" in zone and not zone.startswith(("Etc", "US")))
    return {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in places}


def by_name(label: str) -> ZoneInfo | None:
    """Look up an IANA or Windows name, one with a vendor's prefix, or one such as "(GMT+10:00) Canberra, Sydney"."""
    name = label.strip(' "').lower()
    endings = ("/".join(name.split("/")[at:]) for at in range(name.count("/") + 1))
    place_list = re.sub(r"\(.*?\)", "", name) if name.startswith("(") else ""
    places = [place.strip() for place in re.split(r"[,/]", place_list)]
    matches = (*map(_names().get, endings), *map(_REGIONS.get, places), *map(_cities().get, places))
    return next((ZoneInfo(zone) for zone in matches if zone), None)


def is_plain(definition: str) -> bool:
    """Whether a VTIMEZONE has only a few yearly rules. icalendar walks each from its start, with no limit."""
    rules = _RULE.findall(definition)
    return len(rules) <= _MOST_RULES and all(map(_YEARLY_CHANGE.fullmatch, rules))


def equivalent(defined: tzinfo, year: int, preferred: ZoneInfo) -> ZoneInfo | None:
    """Find a zone that keeps the same time, all through a year, as one which a file defines for itself."""
    days = [datetime(year, 1, 4, 12) + timedelta(weeks=week) for week in range(52)]
    offsets = {day: day.replace(tzinfo=defined).utcoffset() for day in days}
    candidates = (preferred, *map(ZoneInfo, WINDOWS_TO_OLSON.values()))
    return next((zone for zone in candidates if all(zone.utcoffset(day) == offsets[day] for day in days)), None)


def by_offset(label: str) -> ZoneInfo | None:
    """Find a zone with a fixed offset, as the last resort for a label that gives nothing else."""
    if not (match := _OFFSET.search(label)):
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * int(f"{match[1]}1")
    zones, seasons = map(ZoneInfo, WINDOWS_TO_OLSON.values()), (datetime(2026, 1, 1), datetime(2026, 7, 1))
    return next((zone for zone in zones if all(zone.utcoffset(day) == offset for day in seasons)), None)
