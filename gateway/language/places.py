"""Finds the time zone of a place by its name.

places.tsv has a row per city, country and US state, most populous first: name, zone (empty where there are several),
country code, state, and a note. It is made by scripts/build_places.py.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from store.search.similarity import plain_words

TABLE = Path(__file__).with_name("places.tsv")

_ALIASES = {
    "new york city": "nyc, ny, manhattan",
    "san francisco": "sf, san fran, bay area, silicon valley",
    "los angeles": "la",
    "las vegas": "vegas",
    "philadelphia": "philly",
    "mumbai": "bombay",
    "bengaluru": "bangalore",
    "kolkata": "calcutta",
    "chennai": "madras",
    "ho chi minh city": "saigon, ho chi minh",
    "kyiv": "kiev",
    "koln": "cologne",
    "frankfurt am main": "frankfurt",
    "rio de janeiro": "rio",
    "denpasar": "bali",
    "kuala lumpur": "kl",
    "hong kong": "hk",
    "united kingdom": "uk, britain, great britain, england, scotland, wales, northern ireland",
    "united states": "us, usa, america, states",
    "united arab emirates": "uae",
    "netherlands": "holland",
    "south korea": "korea",
    "czechia": "czech republic",
    "new zealand": "nz",
}
_IN_EVERY_CITY = {"chinatown", "downtown", "midtown", "uptown", "old town", "new town", "soho", "central", "west end"}
_RIVAL_RANK = 4
"""A namesake further down the table than this many times the best known is not meant unless its region is named."""
_CANONICAL = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split(", ")}
_LETTERS = {
    "utc gmt": "UTC",
    "et est edt eastern": "America/New_York",
    "ct cst cdt central": "America/Chicago",
    "mt mst mdt mountain": "America/Denver",
    "pt pst pdt pacific": "America/Los_Angeles",
    "akst akdt": "America/Anchorage",
    "hst": "Pacific/Honolulu",
    "brt": "America/Sao_Paulo",
    "bst": "Europe/London",
    "cet cest": "Europe/Berlin",
    "eet eest": "Europe/Athens",
    "msk": "Europe/Moscow",
    "sast": "Africa/Johannesburg",
    "pkt": "Asia/Karachi",
    "ist": "Asia/Kolkata",
    "sgt": "Asia/Singapore",
    "hkt": "Asia/Hong_Kong",
    "jst": "Asia/Tokyo",
    "kst": "Asia/Seoul",
    "awst": "Australia/Perth",
    "acst acdt": "Australia/Adelaide",
    "aest aedt aet": "Australia/Sydney",
    "nzst nzdt nzt": "Pacific/Auckland",
}
ZONE_LETTERS = {word: zone for words, zone in _LETTERS.items() for word in words.split()}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?([0-9]{1,2})(?::?([0-9]{2}))?")
_ODD_OFFSETS = {
    "+3:30": "Asia/Tehran",
    "+4:30": "Asia/Kabul",
    "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu",
    "+6:30": "Asia/Yangon",
    "+9:30": "Australia/Darwin",
}


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    zone: str
    """Empty for a country or state that keeps several times."""
    country: str = ""
    state: str = ""
    note: str = ""
    rank: int = 0
    """By population, from 1."""


def normalize(name: str) -> str:
    return " ".join("st" if word == "saint" else word for word in plain_words(name)).removeprefix("the ")


@cache
def _places() -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    for rank, row in enumerate(TABLE.read_text(encoding="utf-8").splitlines(), 1):
        name, zone, country, state, note = [*row.split("\t"), "", "", "", ""][:5]
        place = Place(name, zone, country, state=state, note=note, rank=rank)
        places.setdefault(normalize(place.name), []).append(place)
    return places


@cache
def _zone_names() -> dict[str, str]:
    zones = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()  # zoneinfo's list opens every file.
    return {zone.casefold(): zone for zone in zones if "/" in zone or zone == "UTC"}


def zone_named(text: str) -> str | None:
    """Return the zone for a name such as "europe/london", "PST" or "UTC+2"."""
    name = text.strip().casefold()
    if name in ZONE_LETTERS:
        return ZONE_LETTERS[name]
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset[1], int(offset[2]), offset[3] or "00"
        if minutes != "00":
            return _ODD_OFFSETS.get(f"{sign}{hours}:{minutes}")
        name = f"etc/gmt{'-' if sign == '+' else '+'}{hours}"  # The database's signs are the other way round.
    return _zone_names().get(name.replace(" ", "_")) if "/" in name else None


def find(text: str, *, in_passing: bool = False) -> list[Place]:
    """Find the places that the words could mean, the best known first: "Mumbai", "Portland, Maine", "Cambridge UK".

    `in_passing` is for "I'm in ...", where a town that is also an ordinary word needs its capital letter.
    """
    if (zone := zone_named(text)) and not (in_passing and text.islower() and len(text) > 3 and "/" not in text):
        return [Place(zone, zone)]
    words = normalize(text).split()
    if in_passing and " ".join(words) in _IN_EVERY_CITY:
        return []
    if words in (["dc"], ["washington"]):  # The state is the more populous, but people mean the city.
        return [*find("Washington DC"), *(_lookup("washington") if words == ["washington"] else ())]
    for cut in range(len(words), 0, -1):
        name, region = " ".join(words[:cut]), " ".join(words[cut:])
        matches = [place for place in _lookup(name) if not region or _lies_in(place, region)]
        if in_passing and text.islower() and not region and any(place.note == "word" for place in matches[:1]):
            return []
        if matches:
            return [place for place in matches if place.rank <= matches[0].rank * _RIVAL_RANK]
    return []


def _lookup(name: str) -> list[Place]:
    return _places().get(_CANONICAL.get(name, name), [])


def _lies_in(place: Place, region: str) -> bool:
    countries = {other.country for other in _lookup(region) if other.note == "country"}
    return place.country in countries or region in map(normalize, (place.country, *place.state.split("/")))
