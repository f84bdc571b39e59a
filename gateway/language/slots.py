"""Readers for the open parts of a sentence. Each turns its words into arguments, or declines them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from typing import Any

from gateway.language import places
from gateway.language.intents import Target
from gateway.language.text import Span, Text
from gateway.language.times.clocks import after
from gateway.language.times.parts import SURE, Parts
from gateway.language.times.phrases import combine

Found = dict[str, Any]
"""The arguments so far. `when` holds Parts until the whole sentence has been read."""

_JOINERS = {"to", "that", "about", "of", "for", "re", "saying", "called", "named", "titled"}
_OWN_NEEDS = [words.split() for words in ("i need to", "i have to", "i must", "i should", "ive got to", "i gotta")]
_PRIORITIES = {
    ("high", "priority"): "high",
    ("top", "priority"): "high",
    ("priority", "high"): "high",
    ("low", "priority"): "low",
    ("priority", "low"): "low",
    ("medium", "priority"): "medium",
    ("normal", "priority"): "medium",
    ("priority", "medium"): "medium",
}
_URGENT = {"urgent", "urgently", "important", "asap"}
_DETERMINERS = {"the", "my", "that", "this", "these", "those", "a", "an", "our", "of"}
_PRONOUNS = {"it", "one", "them", "item", "ones", "thing", "again"}
_KINDS = {
    word: kind
    for kind, words in {
        "tasks": "task tasks todo todos",
        "reminders": "reminder reminders",
        "routines": "routine routines",
    }.items()
    for word in words.split()
}


def _add_time(found: Found, parts: Parts | None) -> bool:
    both = found["when"].plus(parts) if parts and "when" in found else parts
    if both:
        found["when"] = both
    return both is not None


def _title_and_time(text: Text, span: Span, found: Found, taken: list[Span], *, opens_with_time: bool) -> bool:
    start, end = text.times.without_marks(span.start, span.end)
    phrases = text.times.within(start, end, opens_with_time=opens_with_time)
    parts, used = combine(phrases, start, found.get("when"))
    taken = [*taken, *(Span(phrase.start, phrase.end) for phrase in used)]
    left = [at for at in text.word_positions(span) if not any(gap.start <= at < gap.end for gap in taken)]
    words = [text.tokens[at].word for at in left]
    opening = int(bool(words) and words[0] in _JOINERS and not text.tokens[left[0]].quoted)
    opening += next((len(need) for need in _OWN_NEEDS if words[opening : opening + len(need)] == need), 0)
    if opening:
        taken.append(Span(span.start, left[opening - 1] + 1))
    if parts:
        found["when"] = parts
    if title := text.cut(span, taken):
        found["title"] = title
    return True


def _errand(text: Text, span: Span, found: Found) -> bool:
    """tomorrow to call Sam; to call Sam at 5; for 15 minutes to check the oven"""
    words = text.word_positions(span)
    if words and text.tokens[words[0]].word == "for":
        for stop in (*(at for at in words[2:6] if text.tokens[at].word in _JOINERS), span.end):
            if (length := text.times.length(words[0] + 1, stop)) and length.elapsed and "when" not in found:
                found["when"] = after(text.local, length, SURE)
                return _title_and_time(text, Span(stop, span.end), found, [], opens_with_time=False)
    return _title_and_time(text, span, found, [], opens_with_time=True)


def _task(text: Text, span: Span, found: Found) -> bool:
    """send the forms by Friday, high priority"""
    positions, words, taken = text.word_positions(span), text.words(span), []
    for index, pair in enumerate(pairwise(words)):
        if pair in _PRIORITIES and (index == 0 or words[index - 1] not in _DETERMINERS):
            found["priority"] = _PRIORITIES[pair]
            lead = index > 0 and words[index - 1] in ("with", "as", "its")
            taken = [Span(positions[index - lead], positions[index + 1] + 1)]
    if not taken and len(words) > 1:
        first, last = positions[0], positions[-1]
        if words[-1] in _URGENT and (text.tokens[last - 1].kind == "mark" or words[-1] in ("asap", "urgently")):
            found["priority"], taken = "high", [Span(last, last + 1)]
        elif words[0] in _URGENT and text.tokens[first + 1].kind == "mark":
            found["priority"], taken = "high", [Span(first, first + 1)]
    if taken and taken[0].end > positions[-1]:
        span = Span(span.start, taken[0].start - (text.tokens[taken[0].start - 1].word == "("))
        taken = []
    return _title_and_time(text, span, found, taken, opens_with_time=False)


def _when(text: Text, span: Span, found: Found) -> bool:
    return _add_time(found, text.times.exactly(span.start, span.end))


def _delay(text: Text, span: Span, found: Found) -> bool:
    """As `when`, but "10 minutes" and "10" count from now."""
    if length := text.times.length(span.start, span.end):
        return _add_time(found, after(text.local, length, SURE))
    if minutes := text.times.number(span.start, span.end):
        return _add_time(found, Parts(SURE, elapsed=timedelta(minutes=minutes)))
    return _when(text, span, found)


def _later_by(text: Text, span: Span, found: Found, direction: int = 1) -> bool:
    length = text.times.length(span.start, span.end)
    if length:
        found["shift"] = direction * timedelta(days=length.days + 30 * length.months, seconds=length.seconds)
    return length is not None


def _earlier_by(text: Text, span: Span, found: Found) -> bool:
    return _later_by(text, span, found, direction=-1)


def _window(text: Text, span: Span, found: Found) -> bool:
    """48 hours, three days, week"""
    length = text.times.length(span.start, span.end) or text.times.unit(span.start, span.end)
    if length:
        found["due_within_hours"] = max(1, round(length.months * 720 + length.days * 24 + length.seconds / 3600))
    return length is not None


def _target(text: Text, span: Span, found: Found) -> bool:
    """it; the second one; the dentist reminder; my task to call Sam; all my tasks"""
    positions = text.word_positions(span)

    def word(index: int) -> str:
        return text.tokens[positions[index]].word if positions and not text.tokens[positions[index]].quoted else ""

    target = Target(kind=found.pop("kind", None))
    if word(0) in ("all", "every", "everything") and (len(positions) == 1 or word(-1) in _KINDS):
        target, positions = target.but(every=True), positions[1:]
    while word(0) in _DETERMINERS:
        positions = positions[1:]
    if word(0) in _KINDS:
        target, positions = target.but(kind=_KINDS[word(0)]), positions[1:]
        positions = positions[word(0) in _JOINERS :]
        if len(positions) == 1 and word(0) == "one":  # "task one"
            target, positions = target.but(position=1), []
    elif word(-1) in _KINDS:
        target, positions = target.but(kind=_KINDS[word(-1)]), positions[:-1]
    while word(-1) in _PRONOUNS and (len(positions) == 1 or word(-1) == "one"):
        positions = positions[:-1]
    if positions:
        rest = Span(positions[word(0) in ("number", "no") and len(positions) > 1], positions[-1] + 1)
        place = text.times.number(rest.start, rest.end) or text.times.number(rest.start, rest.end, "which")
        whole = Span(positions[0], positions[-1] + 1)
        target = target.but(position=place) if place and place < 1000 else target.but(words=text.cut(whole))
    found["target"] = target
    return True


def _place(text: Text, span: Span, found: Found) -> bool:
    found["place"] = text.cut(span) if text.tokens[span.start].word != "-" else "-" + text.cut(span)
    return True


def _known_place(text: Text, span: Span, found: Found) -> bool:
    """Mumbai, but not "a meeting"."""
    words = text.word_positions(span)
    found["place"] = text.cut(Span(words[0], words[-1] + 1))
    return bool(places.find(found["place"], in_passing=True))


def _title(text: Text, span: Span, found: Found) -> bool:
    found["title"] = text.cut(span)
    return True


@dataclass(frozen=True)
class Slot:
    read: Callable[[Text, Span, Found], bool]
    most_words: int
    """The most that it takes when more of the sentence follows."""
    to_the_end: bool = False
    """Whether it may also be all the rest of the message, however much or little that is."""
    order: int = 0
    """Slots are read in this order, so that an errand knows of a time given elsewhere in the sentence."""


_OPEN = Slot(_errand, 60, to_the_end=True, order=1)
SLOTS = {
    "errand": _OPEN,
    "task": replace(_OPEN, read=_task),
    "title": Slot(_title, 60),
    "anything": Slot(lambda *_: True, 30, to_the_end=True),
    "whatever": Slot(lambda *_: True, 30),
    "when": Slot(_when, 16),
    "also_when": Slot(_when, 16),
    "delay": Slot(_delay, 10),
    "later_by": Slot(_later_by, 6),
    "earlier_by": Slot(_earlier_by, 6),
    "window": Slot(_window, 5),
    "target": Slot(_target, 24, order=1),
    "place": Slot(_place, 6),
    "known_place": Slot(_known_place, 6),
}
