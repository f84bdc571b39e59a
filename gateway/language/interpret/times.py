"""Reads the spans that the tagger marked as times. A word that the grammar cannot place is reported, never dropped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from gateway.language import places, words
from gateway.language.interpret import travel
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.tagger.grouping import is_retracted, time_fields
from gateway.language.text import Span, Text
from gateway.language.times.clocks import from_now
from gateway.language.times.hours import clock_readings
from gateway.language.times.numbers import Length
from gateway.language.times.parts import BARE, SURE, Parts

_LEADING = words.word_set("at in every each from until after next this except")
"""Words that change what a time means, so that one just before a span is taken into it."""
_GLUE = words.word_set(
    """at on in by for from to of the a and is its be it that due deadline before starting starts start beginning around
    about roughly approx approximately like say sometime some time sharp latest exactly hrs hours oclock onwards date
    day later back again please um uh er erm you know only itself local standard daylight summer us canada"""
)
_BRACKETS = re.compile(r"[()\[\]|•·\n]")
_UNTIL = re.compile(r"(?i)^\W*(?:until|till?|to|through|thru)\b")
_LOOSE_MERIDIEM = re.compile(r"(?i)(?<=\d):?([ap])m?\b")
_MOST_TOKENS = 40


@dataclass(frozen=True)
class TimeReading:
    parts: Parts | None = None
    unread: str | None = None
    """The words, if some of them could not be read or they contradict each other."""


def _own_text(tagging: Tagging, span: Span, *, is_end: bool) -> Text:
    text, start = tagging.text, span.start
    if start and not tagging.tags.get(start - 1) and text.tokens[start - 1].word in _LEADING:
        start -= text.tokens[start].word not in _LEADING
    typed = text.as_typed(Span(start, min(span.end, start + _MOST_TOKENS)))
    typed = re.sub(r"(?i)(?<=day|row|eek|end)['’]s\b", "", typed)
    typed = _LOOSE_MERIDIEM.sub(r"\1m", _UNTIL.sub("", typed) if is_end else typed)
    return text.excerpt(_BRACKETS.sub(" ", typed).replace('"', ""))


def _zone(name: str) -> str | None:
    zones = {place.zone for place in places.find(name)}
    return zones.pop() or None if len(zones) == 1 else None


def _spelled_out(text: Text) -> Text:
    """Complete a word that is a time only since the tagger says so: "weekend", "July", or 26 for the 26th."""
    said = text.words(text.whole)
    if said in (["week"], ["weekend"]):
        return Text(f"this {said[0]}", text.local)
    if len(said) == 1 and text.times.number(0, len(text.tokens), "month"):
        return Text(f"in {said[0]}", text.local)
    is_monthday = len(said) == 1 and said[0] in map(str, range(25, 32))
    return Text(f"{said[0]}th", text.local) if is_monthday else text


def _read_one(text: Text) -> tuple[list[Parts], bool]:
    """Return the pieces of one span, and whether they account for all of its words."""
    text = _spelled_out(text)
    if parts := text.times.exactly(0, len(text.tokens), spans=True):
        return [parts], True
    pieces, left = text.times.cover(0, len(text.tokens))
    remarks = {at for span, _ in text.find_spans("all_day", text.whole) for at in range(span.start, span.end)}
    left = [at for at in left if at not in remarks and not travel.is_airport(text.as_typed(Span(at, at + 1)))]
    left = [at for at in left if text.tokens[at].kind != "mark" and text.tokens[at].word not in _GLUE]
    if left and pieces and (zone := _zone(text.as_typed(Span(left[0], left[-1] + 1)))):
        return [*(replace(piece, zone=None) for piece in pieces), Parts(zone=zone)], True  # "(GMT+1) Berlin"
    return pieces, not left


def read_spans(
    tagging: Tagging, spans: Sequence[Span], *, counts_down: bool = False, is_end: bool = False
) -> TimeReading:
    """Read some spans as one time. With `counts_down`, a bare length such as "40 min" is counted from now."""
    texts, local = [_own_text(tagging, span, is_end=is_end) for span in spans[:6]], tagging.text.local
    if len(texts) == 1 and counts_down and (length := _bare_length(texts[0])):
        return TimeReading(from_now(local, length, SURE))
    joined = tagging.text.excerpt(" ".join(text.raw for text in texts))
    parts = joined.times.exactly(0, len(joined.tokens), spans=True) if len(texts) > 1 else None
    parts = None if parts and parts.repeats and parts.day else parts
    is_whole = len(spans) <= 6
    for pieces, is_read in map(_read_one, texts) if parts is None else ():
        is_whole &= is_read
        for piece in pieces:
            both = _together(parts, piece) if parts else piece
            parts, is_whole = both or parts, is_whole and both is not None
    if parts and parts.only_qualifies and (parts.until or parts.until_clock) and not parts.lasting:  # "Not till 3."
        clocks = (parts.until_clock,) if parts.until_clock else None
        parts = replace(parts, day=parts.until, clocks=clocks, until=None, until_clock=None)
    parts = None if parts is None or parts.only_qualifies else parts
    if parts and parts.zone == local.zone.key:
        parts = replace(parts, zone=None)
    is_whole &= bool(parts or joined.find_spans("all_day", joined.whole))
    if parts and parts.repeats and not is_whole:  # What could be read of it would be another repeat.
        return TimeReading(Parts(SURE, fault=f"I can't follow the repeat “{' '.join(joined.raw.split())[:120]}”."))
    return TimeReading(parts, None if not texts or is_whole else joined.raw)


def _together(first: Parts, second: Parts) -> Parts | None:
    """Join two pieces. A day beside a repeat is where the repeat starts."""
    for repeat, day in ((first, second), (second, first)):
        if repeat.repeats and day.day and not (day.repeats or day.last_day or repeat.start):
            is_weekday = day.weekdays and not day.monthdays and not repeat.weekdays
            bare = day.without_day()
            return repeat.plus(day if is_weekday else replace(bare, start=day.day))
    return first.plus(second)


def _bare_length(text: Text) -> Length | None:
    positions = text.word_positions(text.whole)
    skip = len(positions) > 1 and text.tokens[positions[0]].word in ("for", "another")
    return text.times.length(positions[skip], positions[-1] + 1) if positions else None


def read_length(tagging: Tagging, span: Span) -> Length | None:
    """Find the length of time in words such as "a 45-minute" or "back an hour"."""
    text = Text(tagging.text.as_typed(span).replace("-", " "), tagging.text.local)
    lengths = (length for _, length in text.find_spans("length", text.whole) or text.find_spans("unit", text.whole))
    return next(lengths, None)


def read_when(tagging: Tagging, request: Request, *, counts_down: bool = False) -> TimeReading:
    """Read a new record's time, with what is left of any that was taken back, and what all requests share."""
    own, retracted, text = request.all("when"), request.all("was"), tagging.text
    if own[1:] and is_retracted(text, *own[-2:]) and time_fields(text, own[-2]) & time_fields(text, own[-1]):
        retracted = [*retracted, own.pop(-2)]
    reading = read_spans(tagging, own, counts_down=counts_down)
    for was in reversed(retracted) if own else ():
        if old := read_spans(tagging, [was], counts_down=counts_down).parts:
            reading = _corrected(tagging, reading, old, spans=(was, own[-1]))
    if retracted and not own:  # Nothing took its place, so it may not have been taken back at all.
        reading = TimeReading(read_spans(tagging, retracted).parts, unread=text.as_typed(retracted[-1]))
    shared = read_spans(tagging, request.all("shared"))
    parts = reading.parts.completed_by(shared.parts) if reading.parts and shared.parts else reading.parts
    return TimeReading(parts or shared.parts, reading.unread or shared.unread)


def _corrected(tagging: Tagging, reading: TimeReading, old: Parts, spans: tuple[Span, Span]) -> TimeReading:
    text, (was, new) = tagging.text, spans
    number = text.times.number(new.start, new.end)
    if number and old.elapsed is not None:  # "In ten minutes, no, fifteen."
        unit = timedelta(hours=1) if any(word.startswith("h") for word in text.words(was)) else timedelta(minutes=1)
        return TimeReading(Parts(SURE, elapsed=number * unit))
    if old.elapsed is not None and (length := text.times.length(new.start, new.end)):
        return TimeReading(from_now(text.local, length, SURE))
    if (parts := reading.parts) is None:
        return reading
    if parts.day and parts.strength <= BARE + 2 and parts.monthdays and not parts.months and old.months and old.day:
        in_month = Text(f"{parts.monthdays[0]} {old.day:%B}", text.local).times.exactly(0, 2)
        parts = replace(parts, day=in_month.day, months=in_month.months) if in_month else parts
    if parts.clocks and old.clocks and old.clocks[0].settled and not (parts.clocks[0].settled or parts.part):
        nearest = min(clock_readings(parts.clocks[0], None), key=lambda at: abs(at - old.clocks[0].minutes))  # type: ignore[index]
        parts = replace(parts, clocks=(replace(parts.clocks[0], minutes=nearest, settled=True), *parts.clocks[1:]))
    if old.repeats and parts.weekdays and not parts.repeats:
        parts = replace(parts, habit=True, period=old.period, day=None, or_today=None)
    return replace(reading, parts=parts.completed_by(old))


def read_end(tagging: Tagging, spans: Sequence[Span]) -> TimeReading:
    """Read an end, such as "until 4:30" or "out on the 15th", as a plain day and time of day."""
    reading = read_spans(tagging, spans, is_end=True)
    if (parts := reading.parts) is None:
        return reading
    return replace(reading, parts=replace(parts, day=parts.last_day or parts.day, last_day=None, vague=None))


def pasted_dates(tagging: Tagging) -> list[Parts]:
    """List the different coming days that a pasted text names, by the grammar alone. One that is "due" comes first."""
    text, pasted = tagging.text, tagging.pasted
    phrases = text.times.within(pasted.start, pasted.end, spans=True) if pasted else []
    phrases.sort(key=lambda phrase: "due" not in text.words(Span(max(0, phrase.start - 3), phrase.end)))
    coming = [phrase.parts for phrase in phrases if phrase.parts.day and phrase.parts.day >= text.local.today]
    return [parts for at, parts in enumerate(coming) if all(parts.day != other.day for other in coming[:at])]
