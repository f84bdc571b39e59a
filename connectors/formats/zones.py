"""From whatever a calendar calls a time zone to its IANA name."""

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


@cache
def _names() -> dict[str, str]:
    return {
        name.lower(): zone for name, zone in {**{one: one for one in available_timezones()}, **WINDOWS_TO_OLSON}.items()
    }


@cache
def _cities() -> dict[str, str]:
    places = (zone for zone in sorted(available_timezones()) if "/" in zone and not zone.startswith(("Etc", "US")))
    return {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in places}


def named(said: str) -> ZoneInfo | None:
    """An IANA or Windows name, one with a vendor's prefix, or a label such as "(GMT+10:00) Canberra, Sydney"."""
    name = said.strip(' "').lower()
    endings = ("/".join(name.split("/")[at:]) for at in range(name.count("/") + 1))
    places = (
        [place.strip() for place in re.split(r"[,/]", re.sub(r"\(.*?\)", "", name))] if name.startswith("(") else []
    )
    found = (*map(_names().get, endings), *map(_REGIONS.get, places), *map(_cities().get, places))
    return next((ZoneInfo(zone) for zone in found if zone), None)


def like(defined: tzinfo, year: int, preferred: ZoneInfo) -> ZoneInfo | None:
    """A zone that keeps the same time as one which a file defines for itself, all through a year."""
    days = [datetime(year, 1, 4, 12) + timedelta(weeks=week) for week in range(52)]
    wanted = [day.replace(tzinfo=defined).utcoffset() for day in days]
    candidates = (preferred, *map(ZoneInfo, WINDOWS_TO_OLSON.values()))
    return next(
        (zone for zone in candidates if all(zone.utcoffset(day) == its for day, its in zip(days, wanted, strict=True))),
        None,
    )


def at_offset(said: str) -> ZoneInfo | None:
    """The last resort, for a label that gives only its offset."""
    match = _OFFSET.search(said)
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * int(f"{match[1]}1") if match else None
    fixed = (zone for zone in map(ZoneInfo, WINDOWS_TO_OLSON.values()) if offset is not None)
    return next(
        (zone for zone in fixed if {zone.utcoffset(datetime(2026, month, 1)) for month in (1, 7)} == {offset}), None
    )
