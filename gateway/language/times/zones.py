"""Time zones that are named beside a time: by letters, offset, IANA name or place."""

from collections.abc import Iterator
from datetime import datetime

from gateway.language import places
from gateway.language.grammar import Parse
from gateway.language.times.parts import BARE, TIMES, Parts
from store.messages.wording import Local

_UNIVERSAL = ("utc", "gmt")
_LONGEST_PLACE = 3
_LONGEST_NAME = 9
_AREAS = {"africa", "america", "antarctica", "asia", "atlantic", "australia", "europe", "indian", "pacific", "us"}
_ALSO_WORDS = {"cat", "eat", "west", "wet", "met"}


def _own_letters(local: Local) -> set[str]:
    names = (datetime(local.today.year, month, 1, tzinfo=local.zone).tzname() or "" for month in (1, 7))
    return {name.lower() for name in names if name.isalpha()} - {*_UNIVERSAL, *_ALSO_WORDS}


@TIMES.terminal("zone_letters")
def _letters(parse: Parse[Local], at: int) -> Iterator[tuple[int, Parts]]:
    """EST, pacific. Letters that the user's own zone has mean that zone: IST is Irish and Israeli too."""
    word = parse.words[at] if at < len(parse.words) else ""
    if word in _own_letters(parse.context):
        yield at + 1, Parts(BARE)
    elif word in places.ZONE_LETTERS:
        yield at + 1, Parts(BARE, zone=places.ZONE_LETTERS[word])


@TIMES.terminal("zone_in_full")
def _in_full(parse: Parse[Local], at: int) -> Iterator[tuple[int, Parts]]:
    """UTC+2, Europe/Berlin, New York time"""
    words = parse.words[at : at + _LONGEST_NAME]
    if len(words) > 2 and words[0] in _UNIVERSAL and words[1] in "+-" and words[2][:1].isdigit():
        name = "".join(words[:3]).replace(".", ":")
        zone = places.zone_named(name)
        yield at + 3, Parts(BARE, zone=zone, fault=None if zone else f"I know no time zone at {name.upper()}.")
    elif len(words) > 2 and words[0] in _AREAS and words[1] == "/":
        for count in range(len(words), 2, -1):
            if zone := places.zone_named(" ".join(words[:count]).replace(" / ", "/").replace(" _ ", " ")):
                yield at + count, Parts(BARE, zone=zone)
    elif "time" in words[1 : _LONGEST_PLACE + 1] and words[0].isalpha():
        name = " ".join(words[: words.index("time", 1)])
        if parts := _of_place(name, parse.context):
            yield at + words.index("time", 1) + 1, parts


def _of_place(name: str, local: Local) -> Parts | None:
    if name in ("my", "local", "our"):
        return Parts(BARE)
    zones = [place.zone for place in places.find(name, in_passing=True)]
    if not zones or local.zone.key in zones:
        return Parts(BARE) if zones else None
    return Parts(BARE, zone=zones[0]) if zones[0] else Parts(BARE, fault="That place has several times. Name a city.")


@TIMES.rule("zone", "{zone_in_full:zone}", "[us] {zone_letters:zone} [[standard|daylight] time]")
def _zone(_: Local, zone: Parts) -> Parts:
    return zone


@TIMES.rule("zone", "{bracket:opening} {zone} {bracket:closing}")
def _in_brackets(_: Local, opening: bool, zone: Parts, closing: bool) -> Parts | None:
    return zone if opening and not closing else None


TIMES.vocabulary("bracket", {"(": True, ")": False})
TIMES.rule("piece", "[in] {zone_in_full:zone}")(_zone)
