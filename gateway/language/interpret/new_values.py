"""Reads what a change gives a record: its new time, end, length, place, name or priority, or a pause's bounds."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from gateway.language import words
from gateway.language.interpret.change_repairs import is_of_the_end
from gateway.language.interpret.times import TimeReading, read_end, read_length, read_spans
from gateway.language.slots import errands
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.parts import Parts
from gateway.language.times.resolution import resolve_half, resolve_span, resolve_time
from gateway.language.times.when import When
from store.time.schedules import day_start

_EARLIER = words.word_set("earlier forward forwards up sooner prepone preponed")
_LATER = words.word_set("later back delayed late")
_MOVING = _LATER | words.word_set("push pushed move moved delay postpone shift")
_LONGER = words.word_set("longer extend extended extra over overrun overrunning")
_SHORTER = words.word_set("shorter shorten less cut knock trim")
_ENDING = words.word_set("ends end finishes last stop stops")
_RESUMING = words.word_set("again resume restart back")
_CORRECTING = words.word_set("meant mean not obviously")
_HALVES = {"morning": 0, "evening": 12, "night": 12, "afternoon": 12}
_SAME_END = re.compile(
    r"(?i)\b(?:same|keep|leave)\b[^,.]{0,16}\b(?:end|ending|finish)\b"
    r"|\b(?:end|finish)\w* (?:time )?(?:is |stays |can stay )?(?:the )?(?:same|right|fine|correct|unchanged|as it is)"
)


def read(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    """Return the new values as arguments, with an end as `ends`. Return None if one of them cannot be read."""
    readers = {"pause": _pause, "snooze": _snooze, "skip": _skip, "change": _change}
    if request.act in readers:
        return readers[request.act](tagging, request)
    return {"status": "in_progress"} if request.act == "started" else {}


def _snooze(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    reading = read_spans(tagging, request.all("when", "length", "shift", "end"), counts_down=True, is_end=True)
    if reading.unread:
        return None
    return {"when": resolve_time(reading.parts, tagging.text.local)} if reading.parts else {}


def _skip(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    """Read "the next two". The days to skip say which times, and so are part of the target."""
    text = tagging.text
    timed = {at for span in request.all("was", "when", "end", "length") for at in range(span.start, span.end)}
    counts = (at + 1 for at, token in enumerate(text.tokens[:-1]) if token.word == "next")
    count = next((text.times.number(at, at + 1) for at in counts if at not in timed), None)
    if count:
        return {"count": count}
    return None if read_spans(tagging, request.all("was", "when")).unread else {}


def _change(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    text, fields = tagging.text, _times(tagging, request)
    if fields is None:
        return None
    for tag in ("shift", "length"):
        if span := request.first(tag):
            if (length := read_length(tagging, span)) is None or not length.minutes:
                return None
            fields |= _by_length(tag, length.minutes, set(text.words(span)), set(tagging.own_words))
            if "shift" in fields and is_of_the_end(tagging, span):  # "Finish half an hour later."
                fields["longer_by"] = fields.pop("shift") // timedelta(minutes=1)
    spans = {
        "location": request.all("place")[:2],
        "title": request.all("title")[:1],
        "text": request.all("text", "url"),
    }
    fields |= {field: " ".join(map(text.cut, pieces)) for field, pieces in spans.items() if pieces}
    fields |= {"priority": errands.priority_in(text.as_typed(span))} if (span := request.first("priority")) else {}
    fields |= {"keeps_end": True} if fields.keys() & {"when", "shift"} and _SAME_END.search(text.raw) else {}
    if "when" in fields and (shift := fields.pop("shift", None)):  # "Back an hour, to 4" says one thing twice.
        return fields if (fields["when"].clock_said if shift % timedelta(days=1) else fields["when"].day_said) else None
    return fields


def _times(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    local, spans = tagging.text.local, request.all("when", "shared")
    start, end = _start(tagging, request, spans), read_end(tagging, request.all("end"))
    if half := _half(tagging, spans):
        return {"when": half}
    if start.unread or end.unread or (request.first("end") and end.parts is None):
        return None
    not_till = start.parts and not start.parts.clocks and (start.parts.until_clock or start.parts.end_clock)
    if start.parts and not_till and is_of_the_end(tagging, spans[0]) is False:  # "They can't come till 12."
        start = TimeReading(replace(start.parts, clocks=(not_till,), end_clock=None, until_clock=None))
    if end.parts is None:
        return {"when": resolve_span(start.parts, local)} if start.parts else {}
    if start.parts is None:  # "Until 5" is an event's end, but "until the 15th" is more often a later deadline.
        is_end = end.parts.clocks or not _ENDING.isdisjoint(tagging.own_words)
        return {"ends" if is_end else "when": resolve_time(end.parts, local)}
    if end.parts.clocks and not start.parts.clocks:
        return {"when": resolve_span(start.parts, local), "ends": resolve_time(end.parts, local)}
    until = end.parts.day if end.parts.day != start.parts.day else None
    clock = end.parts.clocks[0] if end.parts.clocks else start.parts.end_clock
    return {"when": resolve_span(replace(start.parts, end_clock=clock, until=until or start.parts.until), local)}


def _start(tagging: Tagging, request: Request, spans: list[Span]) -> TimeReading:
    """Read the new time, with the days of a series that it is for: "on Sundays make it 8"."""
    reading, was = read_spans(tagging, spans), read_spans(tagging, request.all("was")).parts
    if reading.parts and reading.parts.clocks and was and was.repeats and not was.clocks:
        return replace(reading, parts=reading.parts.plus(was) or reading.parts)
    return reading


def _half(tagging: Tagging, spans: list[Span]) -> When | None:
    """Read "pm", and "in the evening" where it corrects the half of the day, with any day beside it."""
    text = tagging.text
    pieces = [parts for span in spans for parts in text.times.cover(span.start, span.end)[0]]
    halves = [minutes // 60 for span in spans for _, minutes in text.find_spans("half", span)]
    if not (halves or _CORRECTING.isdisjoint(tagging.own_words)):
        halves = [_HALVES[parts.part] for parts in pieces if parts.part in _HALVES and not parts.day]
    if len(halves) != 1 or any(parts.clocks or parts.repeats for parts in pieces):
        return None
    return resolve_half(halves[0], next((parts.day for parts in pieces if parts.day), None), text.local)


def as_range(tagging: Tagging, request: Request) -> When | None:
    """Read an old time and a new one that could as well be a start and an end: "from 2 to 3"."""
    text, was, spans = tagging.text, request.first("was"), request.all("when")
    if not (was and spans and text.words(Span(was.end, spans[-1].start + 1))[:1] == ["to"]):
        return None
    parts = read_spans(tagging, [*spans[:-1], Span(was.start, spans[-1].end)]).parts
    return resolve_span(parts, text.local) if parts and parts.end_clock else None


def _pause(tagging: Tagging, request: Request) -> dict[str, Any] | None:
    """Read how long a pause is: as `since` and `until`, or as `when` if it is for some days."""
    text, local = tagging.text, tagging.text.local
    days, ends = request.all("was", "when"), request.all("end", "length")
    if days and not ends:
        leading = text.words(Span(max(0, days[-1].start - 4), days[-1].start + 1))
        ends = [days.pop()] if "until" in leading[-2:] or not _RESUMING.isdisjoint(leading) else []
    during = read_spans(tagging, days)
    if during.unread and (len(days) > 1 or ends or not read_length(tagging, days[0])):
        return None
    ends = ends or (days if during.unread else [])
    if not ends:
        return {"when": resolve_span(during.parts, local)} if during.parts else {}
    since = (
        max(local.now, day_start(resolve_span(during.parts, local).start.date(), local.zone))
        if during.parts
        else local.now
    )
    if end := read_spans(tagging, ends[:1], is_end=True).parts:
        return {"since": since, "until": _first_moment_back(tagging, end, ends[0])}
    length = read_length(tagging, ends[0])
    return {"since": since, "until": since + length.delta} if length else None


def _first_moment_back(tagging: Tagging, end: Parts, span: Span) -> datetime:
    """A pause is over as the day of "until" begins, but only after that of "through" or "the end of"."""
    local = tagging.text.local
    when = resolve_span(end, local)
    if when.timed:
        return when.schedule(local).first
    is_through = not {"through", "thru", "end", "after", "to", "for"}.isdisjoint(tagging.text.words(span))
    return local.day_end(when.last_day or when.start.date()) if is_through else day_start(when.start.date(), local.zone)


def _by_length(tag: str, minutes: int, inside: set[str], around: set[str]) -> dict[str, Any]:
    """Tell a move from a change of length, by the words inside the span and then by those around it."""
    for said in (inside, around):
        if said & (_LONGER | _SHORTER) and not (tag == "length" and "to" in said):
            return {"longer_by": -minutes if said & _SHORTER else minutes}
        if said & {"more", "another"} and not said & _EARLIER:
            return (
                {"longer_by": minutes}
                if tag == "length" or not around & _MOVING
                else {"shift": timedelta(minutes=minutes)}
            )
        if tag == "shift" and said & (_EARLIER | _LATER | (inside & {"early", "before"})):
            return {"shift": timedelta(minutes=minutes if said & _LATER else -minutes)}
    if tag == "length":
        return {"longer_by" if "add" in inside | around else "minutes": minutes}
    return {"shift": timedelta(minutes=minutes)}
