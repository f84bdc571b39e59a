"""Works out what a new event is called, and where, when and for how long it is."""

import re
from dataclasses import replace
from typing import Any

from gateway.language import words
from gateway.language.interpret import travel
from gateway.language.interpret.times import read_end, read_length
from gateway.language.slots.events import at_usual_hour
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.clocks import DAY
from gateway.language.times.modifiers import NO_ALERT
from gateway.language.times.parts import Parts
from gateway.language.times.resolution import resolve_span
from gateway.language.times.when import When
from store.search.similarity import plain_words

_ARTICLE = re.compile(r"(?i)^(?:schedule )?(?:an? )?(?=\S)")
_WHOSE = re.compile(r"\b(?!(?:He|She|It|There|Who|This|That)\b)[A-Z][a-z]+ has (?:an? )?$")
_GOING = re.compile(r"\bgo to (?:the )?$")
_LONGEST_PLACE = 200


def _phrase(tagging: Tagging, request: Request, tag: str) -> str | None:
    return " ".join(tagging.text.cut(span).split()) or None if (span := request.first(tag)) else None


def names(tagging: Tagging, request: Request, titles: list[str]) -> list[str]:
    """Add what a title would be poorer without: "flight to Oslo", "Mia has judo", "dinner at mum's"."""
    text, title, place = tagging.text, request.first("title"), request.first("place")
    if destination := _phrase(tagging, request, "to"):
        there = re.sub(r"\s*\(.*", "", destination) or destination
        starts = [name.removesuffix(" to") for name in titles] or [_phrase(tagging, request, "from") or "Travel"]
        return [start if there.casefold() in start.casefold() else f"{start} to {there}" for start in starts]
    if titles and (origin := _phrase(tagging, request, "from")) and not tagging.pasted:
        return [name if origin.casefold() in name.casefold() else f"{name} from {origin}" for name in titles]
    before = text.raw[: text.tokens[title.start].start] if title and len(titles) == 1 and not tagging.pasted else ""
    if lead := _WHOSE.search(before) or (
        words.EVENT_NOUNS.isdisjoint(plain_words(" ".join(titles))) and _GOING.search(before)
    ):
        return [f"{lead[0]}{titles[0]}"]
    if not titles and not words.REQUEST_WORDS.isdisjoint(tagging.own_words):  # "Make an appointment for Friday."
        return [word for word in tagging.own_words if word in ("meeting", "appointment")][:1]
    is_beside = title and place and text.words(Span(title.end, place.start)) in (["at"], ["in"])
    if title and place and is_beside and len(" ".join(titles).split()) == 1 and len(text.words(place)) <= 2:
        return [f"{titles[0]} {text.cut(Span(title.end, place.end))}"]
    return titles if title and text.tokens[title.start].quoted else [_ARTICLE.sub("", title) for title in titles]


def fields(tagging: Tagging, request: Request, parts: Parts | None, title: str) -> tuple[dict[str, Any], list[str]]:
    """Return the arguments besides the title, and the words that could not be read."""
    text, span = tagging.text, request.first("length")
    length, end = read_length(tagging, span) if span else None, read_end(tagging, request.all("end")[-1:])
    unread = [end.unread] if end.unread else []
    if span and length is None and not text.find_spans("all_day", text.whole):
        unread.append(text.as_typed(span))
    if parts and length and not parts.end_clock:
        parts = replace(parts, lasting=parts.lasting or length.delta)
    if parts and not parts.clocks and (start := read_end(tagging, request.all("end")[:-1]).parts):
        parts = parts.completed_by(start)  # Of two ends, the first is a start.
    when = _when(tagging, request, at_usual_hour(parts, title), end=end.parts) if parts else None
    places = [" ".join(text.cut(span).replace("\n", ", ").split()) for span in request.all("place", "url")]
    found = {"when": when, "location": ", ".join(places)[:_LONGEST_PLACE] or _phrase(tagging, request, "from")}
    minutes = {"minutes": length.minutes} if length and length.elapsed and not (when and when.timed) else {}
    return {**found, **minutes, **_remarks(tagging)}, unread


def _remarks(tagging: Tagging) -> dict[str, Any]:
    """Read what the tagger has no tag for: "all day" and "no alert"."""
    text = tagging.text
    if len(tagging.requests) > 1 or tagging.pasted:
        return {}
    is_silent = any(value == NO_ALERT for _, value in text.find_spans("alert", text.whole))
    return {"alert_minutes": NO_ALERT if is_silent else None, "all_day": bool(text.find_spans("all_day", text.whole))}


def _when(tagging: Tagging, request: Request, parts: Parts, end: Parts | None) -> When:
    local, origin, destination = tagging.text.local, _phrase(tagging, request, "from"), _phrase(tagging, request, "to")
    zone = travel.zone_of(origin, local) if origin and parts.clocks and not parts.zone else None
    parts = replace(parts, zone=zone) if zone and zone != local.zone.key else parts
    if end and destination and parts.clocks and end.clocks:
        there = travel.zone_of(destination, local) or parts.zone
        is_far = there and there.partition("/")[0] != (parts.zone or local.zone.key).partition("/")[0]
        there = parts.zone if is_far and not travel.is_flight(tagging.text.raw) else there  # It is a namesake.
        return travel.arriving(resolve_span(parts, local), end, there, local)
    if end and end.clocks and not (parts.clocks or end.day):  # With no start, the one time of day is that.
        parts = parts.completed_by(end)
    elif end:
        clock = end.clocks[0] if end.clocks and parts.clocks else None
        parts = replace(parts, until=end.day or parts.until, until_clock=clock)
    when = resolve_span(parts, local)
    if when.last_day and when.clock_said and not when.minutes and not when.vague:
        return when.but(minutes=(when.last_day - when.start.date()).days * DAY or None, last_day=None)
    return when
