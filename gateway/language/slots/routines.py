"""A routine's subject, timing and delivery, and the observer's settings."""

import re
from datetime import time

from gateway.language import words
from gateway.language.intents import Target
from gateway.language.slots import targets
from gateway.language.slots.titles import Found, add_time
from gateway.language.text import Span, Text
from gateway.language.times.hours import clock_readings
from gateway.language.times.parts import BARE, ClockTime
from store.messages.wording import WEEKDAYS
from store.records.base import Channel

_CHANNELS: dict[Channel, str] = {
    "telegram": r"telegram|tg|here|(?:this )?chat|(?:my )?phone",
    "web": r"(?:web|website|site|browser|dashboard|webpage|page)(?: (?:page|inbox|app|ui|dashboard))?|inbox",
    "terminal": r"terminal|cli|command line|console|shell",
}
_DETECTORS = {
    "clashes": r"clash|conflict|overlap|double book|collision",
    "birthdays": r"birthday",
    "postponed": r"snooz|postpon|put off|putting off",
    "stalled": r"stall|stale|stuck",
    "duplicates": r"duplicate|dupe",
    "out_of_touch": r"in touch|of touch",
    "placeless": r"(?:no|missing|without(?: a)?) (?:place|location|link)",
    "all": r"^observer$|^observations$|^suggestions$",
}
_NOT_SUBJECTS = words.PRONOUNS | words.word_set(
    "me anything something everything meetings meeting now all each every any"
)
_ANOTHER_REQUEST = re.compile(r"\b(?:remind me|and (?:add|create|delete|cancel|move|set|put|schedule|note))\b")
_A_ROUTINE = re.compile(
    r"\b(?:brief|briefing|review|recap|watch|watche|radar|agenda check|routine|follow ?up(?: draft)?"
    r"|deadline (?:alert|warning))s?(?:$| (?:for|on|of|about) )"
)
_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}


def topic(text: Text, span: Span, found: Found) -> bool:
    """Harbor launch; the budget; "Q3 plan" """
    positions, said = text.word_positions(span), text.words(span)
    if len(said) > 1 and said[0] in ("the", "my", "our") and not text.tokens[positions[0]].quoted:
        span = Span(positions[0] + 1, span.end)
    found["topic"] = text.cut(span).strip("\"“”'‘’")
    is_empty = set(said) <= _NOT_SUBJECTS | words.SMALL_WORDS
    is_a_time = (parts := text.times.exactly(span.start, span.end)) is not None and parts.strength > BARE + 1
    return not (is_empty or is_a_time or _ANOTHER_REQUEST.search(" ".join(said)))


def _is_once(text: Text, span: Span) -> bool:
    is_each = {"meetings", "calls", "every", "each", "any", "all", "events"}.intersection(text.words(span))
    return not is_each and not any(phrase.parts.repeats for phrase in text.times.within(span.start + 1, span.end))


def one_topic(text: Text, span: Span, found: Found) -> bool:
    """With no repeat after it, which would ask for a routine."""
    return _is_once(text, span) and topic(text, span, found)


def name_of_topic(text: Text, span: Span, found: Found) -> bool:
    """One that is written as a name, where any other words would be a chore or an event: "keep an eye on the oven"."""
    return topic(text, span, found) and (found["topic"] != found["topic"].lower() or '"' in text.raw or "“" in text.raw)


def a_routine(text: Text, span: Span, found: Found) -> bool:
    """Words that end in, or begin with, a name for a routine."""
    said = text.words(span)
    return said[0] != "me" and bool(_A_ROUTINE.search(" ".join(said))) and targets.target(text, span, found)


def one_meeting(text: Text, span: Span, found: Found) -> bool:
    """my 2pm; the Acme call. Not "my meetings with Jo", which asks for a routine."""
    found["target"] = targets.named(text, span)
    return _is_once(text, span)


def my_meeting(text: Text, span: Span, found: Found) -> bool:
    """my 2pm; the Acme call. Not "flights to Rome" or "the best kettle", which are things to do."""
    words = text.words(span)
    is_timed = bool(text.times.exactly(span.start + 1, span.end))
    is_meeting = is_timed or not {"meeting", "call", "interview"}.isdisjoint(words)
    return words[0] in ("my", "the", "our", "tomorrows", "todays") and is_meeting and one_meeting(text, span, found)


def watched(text: Text, span: Span, found: Found) -> bool:
    """The subject of a watch, which another routine may have as well; or "it"."""
    said = text.cut(span)
    is_named = not set(text.words(span)) <= words.PRONOUNS
    name = f"{said} watch" if text.words(span)[-1] in ("deadlines", "deadline") else f"topic watch {said}"
    found["target"] = Target(words=name if is_named else None, kind=found.pop("kind"))
    return True


def a_brief(text: Text, span: Span, found: Found) -> bool:
    said = text.words(span)
    is_named = said[-1] in ("brief", "briefing", "draft") and said[0] in words.DETERMINERS | {"todays"}
    return is_named and targets.target(text, span, found)


def cadence(text: Text, span: Span, found: Found) -> bool:
    """A repeat, a time of day or a weekday. A bare number or a month belongs to the subject."""
    parts = text.times.exactly(span.start, span.end)
    is_led = text.words(span)[0] == "on" or text.tokens[max(0, span.start - 1)].word == "to"
    is_timing = parts and (
        parts.repeats or (parts.clocks and (parts.strength > BARE or is_led)) or (parts.day and is_led)
    )
    return bool(is_timing) and add_time(found, parts)


def repeat(text: Text, span: Span, found: Found) -> bool:
    parts = text.times.exactly(span.start, span.end)
    return parts is not None and parts.repeats and add_time(found, parts)


def channel_in(said: str) -> Channel | None:
    return next((name for name, pattern in _CHANNELS.items() if re.search(rf"\b(?:{pattern})\b", said)), None)


def channel(text: Text, span: Span, found: Found) -> bool:
    said = " ".join(text.words(span))
    found["delivery"] = next((name for name, pattern in _CHANNELS.items() if re.fullmatch(pattern, said)), None)
    return found["delivery"] is not None


def detector(text: Text, span: Span, found: Found) -> bool:
    """clashes; duplicate tasks; meetings with no location"""
    said = " ".join(text.words(span))
    found["detector"] = next((name for name, pattern in _DETECTORS.items() if re.search(pattern, said)), None)
    return found["detector"] is not None and not re.search(r"['’]s\b", text.cut(span))


def quiet_hours(text: Text, span: Span, found: Found) -> bool:
    """11pm to 8am; between 22:30 and 7. With no am or pm, they begin in the evening and end in the morning."""
    halves = re.split(r"\s*(?:[-–—]|\b(?:to|until|till|and)\b)\s*", text.cut(span), flags=re.IGNORECASE)
    clocks = [_clock(re.sub(r"^(?:from|between) ", "", half, flags=re.IGNORECASE), text) for half in halves]
    if len(clocks) != 2 or clocks[0] is None or clocks[1] is None:
        return False
    for name, clock, part in (("start", clocks[0], "night"), ("end", clocks[1], "morning")):
        found[name] = time(*divmod(clock_readings(clock, part)[0] % (24 * 60), 60))  # type: ignore[arg-type]
    return True


def _clock(said: str, text: Text) -> ClockTime | None:
    alone = Text(f"at {said}", text.local)
    parts = alone.times.exactly(0, len(alone.tokens))
    return parts.clocks[0] if parts and parts.clocks else None


def how_often(text: Text, span: Span, found: Found) -> bool:
    """every month; every 2 weeks; weekly"""
    parts = text.times.exactly(span.start, span.end)
    if parts is None or parts.period is None or parts.period[0] not in _DAYS:
        return False
    found["keep_in_touch_days"] = _DAYS[parts.period[0]] * parts.period[1]
    return True


def days_off(text: Text, span: Span, found: Found) -> bool:
    """weekends; Mondays and Fridays. One Friday alone is a day to skip."""
    names = {"weekends": (5, 6), "weekdays": range(5), **{f"{day.lower()}s": (at,) for at, day in enumerate(WEEKDAYS)}}
    said = [word for word in text.cut(span).lower().replace(",", " ").split() if word not in ("and", "or", "the")]
    found["without"] = sorted({day for word in said for day in names.get(word, ())})
    return bool(said) and all(word in names for word in said)
