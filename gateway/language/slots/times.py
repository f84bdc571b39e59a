"""Slots that hold a time or a length of time, and nothing else."""

from datetime import time, timedelta

from gateway.language.intents import Target
from gateway.language.slots.titles import Found, add_time
from gateway.language.text import Span, Text
from gateway.language.times.clocks import from_now
from gateway.language.times.hours import clock_readings
from gateway.language.times.parts import BARE, SURE, Parts
from gateway.language.times.resolution import resolve_time
from store.time.schedules import day_start


def when(text: Text, span: Span, found: Found) -> bool:
    return add_time(found, text.times.exactly(span.start, span.end))


def plain(text: Text, span: Span, found: Found) -> bool:
    """As `when`, but not a bare number, which here would be a count."""
    return when(text, span, found) and found["when"].strength > BARE


def stretch(text: Text, span: Span, found: Found) -> bool:
    """As `when`, but it may last: "2 to 3pm", "Monday to Wednesday"."""
    parts = text.times.exactly(span.start, span.end, spans=True)
    if parts and parts.strength == BARE and parts.day and parts.clocks:
        return False  # "The second one" is not one o'clock on the 2nd.
    found["spans"] = parts is not None and not (parts.run and parts.clocks)
    return add_time(found, parts)


def old(text: Text, span: Span, found: Found) -> bool:
    """The time that a record has now, which helps to tell which is meant."""
    parts = text.times.exactly(span.start, span.end)
    found["target"] = Target(when=resolve_time(parts, text.local) if parts else None)
    return parts is not None


def correction(text: Text, span: Span, found: Found) -> bool:
    """A bare time, with a word beside it that marks a change of mind."""
    around = {token.word for token in (*text.tokens[: span.start], *text.tokens[span.end :])}
    is_marked = bool(around & {"actually", "sorry", "no", "wait", "oops", "instead", "correction", "nope"})
    return (is_marked or "*" in text.raw) and stretch(text, span, found)


def delay(text: Text, span: Span, found: Found) -> bool:
    """As `when`, but "10 minutes" and "10" count from now."""
    if length := text.times.length(span.start, span.end):
        return add_time(found, from_now(text.local, length, SURE))
    if minutes := text.times.number(span.start, span.end):
        return add_time(found, Parts(SURE, elapsed=timedelta(minutes=minutes)))
    return when(text, span, found)


def back_on(text: Text, span: Span, found: Found) -> bool:
    """The moment at which a pause is over. For a day, that is as it begins."""
    if (parts := text.times.exactly(span.start, span.end)) is None or parts.repeats or parts.fault or parts.last_day:
        return False
    end, local = resolve_time(parts, text.local), text.local
    found["until"] = end.schedule(local).first if end.timed else day_start(end.start.date(), local.zone)
    return True


def minutes(text: Text, span: Span, found: Found, *, name: str, sign: int = 1) -> bool:
    """90 minutes; an hour; day"""
    length = text.times.length(span.start, span.end) or text.times.unit(span.start, span.end)
    if length is None or length.minutes < 1:
        return False
    found[name] = timedelta(minutes=sign * length.minutes) if name == "shift" else sign * length.minutes
    return True


def window(text: Text, span: Span, found: Found) -> bool:
    """48 hours, three days, week"""
    length = text.times.length(span.start, span.end) or text.times.unit(span.start, span.end)
    if length:
        found["due_within_hours"] = max(1, round(length.minutes / 60))
    return length is not None


def clock(text: Text, span: Span, found: Found) -> bool:
    """A time of day, for the part of the day that the sentence has named."""
    parts = text.times.exactly(span.start, span.end)
    if parts is None or not parts.clocks or parts.day:
        return False
    part = found.get("part")
    found["at"] = time(*divmod(clock_readings(parts.clocks[0], None if part == "default" else part)[0] % (24 * 60), 60))
    return True
