"""Words that point at a record which exists already."""

import re

from gateway.language import words
from gateway.language.intents import Target
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.parts import LIKELY, Parts
from gateway.language.times.resolution import resolve_span
from store.messages.wording import WEEKDAYS

KIND_WORDS = {
    word: kind
    for kind, said in {
        "tasks": "task tasks todo todos",
        "reminders": "reminder reminders",
        "events": "event events",
        "notes": "note notes",
        "people": "contact contacts",
        "links": "link links bookmark bookmarks",
        "routines": "routine routines",
    }.items()
    for word in said.split()
}

_STAND_INS = {"it", "one", "them", "item", "items", "ones", "thing", "things", "again", "entry", "him", "her"}
_DAYS = "|".join((*WEEKDAYS, "yesterday", "today", "tomorrow", "tmrw", "tonight"))
_POSSESSIVE = re.compile(
    rf"\b(?:({_DAYS})(?:['’]|(?=s (?!and )\w))|(week|weekend|month|morning|afternoon|evening)['’])s\b", re.IGNORECASE
)
_EVERY = ("all", "every", "everything", "both")
_LONGEST_TIME = 9
_ENDS = {"first": 1, "top": 1, "last": -1, "bottom": -1}


def target(text: Text, span: Span, found: Found) -> bool:
    """it; the second one; the dentist reminder; my task to call Sam; tomorrow's standup; all my tasks"""
    if text.words(span)[0] in ("a", "an", "up", "another", "new") and text.words(span)[1:]:
        return False  # "Set up a call on Friday" is not about the call that there is already.
    if {"except", "but", "apart", "besides"}.intersection(text.words(span)[1:]) and text.words(span)[0] in _EVERY:
        return False  # The tagger finds what is left out.
    meant = named(text, span)
    kind, known = found.pop("kind", None) or meant.kind, found.pop("target", meant)
    meant = meant.but(kind=kind, when=meant.when or known.when, list=found.pop("list", None))
    found["target"] = meant.but(every=meant.every or known.every, for_good=known.for_good)
    return True


def named_target(text: Text, span: Span, found: Found) -> bool:
    """the cleaner; it; but not a day, a calendar, or what looks like a person's name"""
    said = text.words(span)
    is_a_name = len(said) == 1 and text.cut(span).istitle()
    if is_a_name or said[-1] in ("calendar", "me") or not target(text, span, found):
        return False
    return bool(found["target"].words or not found["target"].when)


def occasion(text: Text, span: Span, found: Found) -> bool:
    """half term; Christmas; 5 May"""
    found["target"] = named(text, span)
    if parts := text.times.exactly(span.start, span.end):
        found["when"] = parts
    return True


def from_now_on(text: Text, span: Span, found: Found) -> bool:
    found["target"] = Target(every=True, for_good=True)
    return " ".join(text.words(span)) in ("from now on", "going forward", "permanently", "for good")


def named(text: Text, span: Span) -> Target:
    said = text.cut(span) if text.word_positions(span) else ""
    if any(token.quoted for token in text.tokens[span.start : span.end]):
        said = text.as_typed(span)
    rest = Text(_POSSESSIVE.sub(lambda match: match[1] or match[2], said), text.local)
    parts, timing = _time_at_an_end(rest)
    positions = [at for piece in rest.whole.without(timing) for at in rest.word_positions(piece)]

    def word(index: int) -> str:
        is_there = -len(positions) <= index < len(positions)
        return rest.tokens[positions[index]].word if is_there and not rest.tokens[positions[index]].quoted else ""

    meant = Target(when=resolve_span(parts, text.local) if parts else None)
    if [word(index) for index in range(len(positions))][-2:] in (["lot"], ["the", "lot"], ["whole", "lot"]):
        return meant.but(every=True)
    if word(0) in _EVERY or "series" in (word(-1), word(1), word(2)):
        meant = meant.but(every=True, count=2 if word(0) == "both" else 1)
        filler: tuple[str, ...] = (*_EVERY, "series", "whole", "entire", "future", "upcoming")
        filler += ("thats", "left", "remaining", "due", "else") if word(0) == "everything" else ()
        positions = [at for at in positions if rest.tokens[at].word not in filler]
    while word(0) in words.DETERMINERS:
        positions = positions[1:]
    if word(0) == "next" or (word(0) == "first" and word(1) in words.OCCASIONS):
        is_counted = len(positions) > 2 and rest.times.number(positions[1], positions[1] + 1) is not None
        meant, positions = meant.but(soonest=True), positions[1 + is_counted :]
    if word(0) in ("completed", "finished", "done", "overdue") and (word(1) in KIND_WORDS or word(1) in _STAND_INS):
        meant, positions = meant.but(every=True, state="overdue" if word(0) == "overdue" else "done"), positions[1:]
    if word(-1) in KIND_WORDS or word(0) in KIND_WORDS:
        leads = word(0) in KIND_WORDS and not (word(-1) in KIND_WORDS and word(1) not in words.JOINERS)
        kind_word = word(0) if leads else word(-1)
        positions = positions[1 + (word(1) in words.JOINERS) :] if leads else positions[:-1]
        meant = meant.but(kind=KIND_WORDS[kind_word], every=meant.every or (kind_word.endswith("s") and not positions))
        if leads and len(positions) == 1 and word(0) == "one":  # "task one"
            return meant.but(position=1)
    while word(-1) in _STAND_INS and (len(positions) == 1 or word(-1) == "one"):
        positions = positions[:-1]
    if not positions:
        return meant.but(said=said if parts else None)
    if run := _run_of_places(rest, positions):
        return meant.but(position=run[0], count=run[1])
    number = Span(positions[word(0) in ("number", "no") and len(positions) > 1], positions[-1] + 1)
    place = rest.times.number(number.start, number.end) or rest.times.number(number.start, number.end, "which")
    if place and place < 1000:
        return meant.but(position=place)
    return meant.but(words=rest.cut(Span(positions[0], positions[-1] + 1), timing), said=said)


def _run_of_places(text: Text, positions: list[int]) -> tuple[int, int] | None:
    """Read "first two", "last 3" or "2 to 4" as a place in a list and a count."""
    said, last = [text.tokens[at].word for at in positions], positions[-1]
    count = text.times.number(last, last + 1)
    if count and len(said) == 2 and said[0] in _ENDS:
        return _ENDS[said[0]], count
    first = text.times.number(positions[0], positions[0] + 1)
    is_run = last - positions[0] == 2 and text.tokens[last - 1].word in ("to", "through", "-")
    return (first, count - first + 1) if first and count and is_run and first < count else None


def _time_at_an_end(text: Text) -> tuple[Parts | None, list[Span]]:
    """ "Friday's standup", "my 3pm with Tom", "the dentist on the 12th". A stronger time is taken from anywhere."""
    start, end = text.times.without_marks(0, len(text.tokens))
    while start < end and text.tokens[start].word in ("my", "the", "all", "both", "of", "our"):
        start += 1
    edges = [Span(start, stop) for stop in range(min(end, start + _LONGEST_TIME), start, -1)]
    edges += [Span(at, end) for at in range(max(start + 1, end - _LONGEST_TIME), end)]
    edges += [Span(phrase.start, phrase.end) for phrase in text.times.within(start, end)]
    parts, used = None, list[Span]()
    for edge in edges:
        is_free = all(edge.end <= other.start or edge.start >= other.end for other in used)
        said = text.times.exactly(edge.start, edge.end) if is_free else None
        is_time = said and (said.strength >= LIKELY or text.words(edge) == ["yesterday"])
        is_led = edge.end == end and edge.start > start and text.words(edge)[:1] in (["on"], ["at"], ["from"])
        is_time = is_time or (is_led and said and said.start is not None)  # "From Monday."
        if (
            said
            and is_time
            and (not said.repeats or (is_led and said.days_only))
            and (both := parts.plus(said) if parts else said)
        ):
            parts = both
            used.append(edge)
    return parts, used
