"""Corrects where a request's spans begin and end, and what they are."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.language import words
from gateway.language.interpret.times import read_spans
from gateway.language.tagger.decoding import Request, TaggedSpan, Tagging
from gateway.language.tagger.grouping import time_fields
from gateway.language.text import Span

_STARTS = words.word_set("starting starts start beginning begins from except")
_BEFORE_HOURS = words.word_set("at in for every after by from until to -")
_CLAUSES = words.word_set("when before after once while")
_PRODDING = words.word_set("ping nudge poke buzz")
_OPENERS = words.word_set(
    """got have had ok okay oh so also hey hi please pls new next another quick btw fyi just yeah yes um uh right well
    pencil block plan enter insert log slot stick pop chuck arrange organise organize attend attending having"""
).union(words.REQUEST_WORDS, words.SMALL_WORDS, words.DETERMINERS, words.AUXILIARIES, words.ERRAND_VERBS)
_MEALS = words.word_set("breakfast brunch lunch dinner supper coffee tea drinks")


def repaired(tagging: Tagging, request: Request) -> list[TaggedSpan]:
    spans = [part for tagged in _with_phrases_whole(request.spans) for part in _with_bounds_apart(tagging, tagged)]
    spans = [part for tagged in spans for part in _with_estimate_apart(tagging, tagged, request.act)]
    spans = _without_stray_dates(tagging, _with_edges_mended(tagging, spans, request.act))
    return _with_untagged_words(tagging, spans, request.act)


def _with_phrases_whole(spans: Sequence[TaggedSpan]) -> list[TaggedSpan]:
    """Join the touching pieces of what a request has only one of: "New" and "York", or "about" and "two hours"."""
    whole = list(spans[:1])
    for tagged in spans[1:]:
        last = whole[-1]
        if last.tag == tagged.tag and tagged.tag in ("to", "from", "length") and last.span.end == tagged.span.start:
            whole[-1] = replace(last, span=Span(last.span.start, tagged.span.end))
        else:
            whole.append(tagged)
    return whole


def _with_bounds_apart(tagging: Tagging, tagged: TaggedSpan) -> list[TaggedSpan]:
    """Take a closing "starting tomorrow" out of a title."""
    text, span = tagging.text, tagged.span
    for at in range(span.start + 1, span.end - 1) if tagged.tag == "title" else ():
        if text.tokens[at].word == "starting" and text.times.exactly(at + 1, span.end):
            return [replace(tagged, span=Span(span.start, at)), TaggedSpan("when", Span(at, span.end))]
    return [replace(tagged, tag=_tag(tagging, tagged))]


def _tag(tagging: Tagging, tagged: TaggedSpan) -> str:
    text, span = tagging.text, tagged.span
    if tagged.tag == "end" and not _STARTS.isdisjoint(text.words(Span(max(0, span.start - 1), span.start + 1))):
        return "when"
    if tagged.tag == "to" and span.start and text.tokens[span.start - 1].word == "from":
        return "from"
    for lead, _ in text.find_spans("lead", span) if tagged.tag == "when" else ():
        if "day" not in time_fields(text, Span(lead.end, span.end)):  # "Two days before 5 May" is a time by itself.
            return "lead"
    return tagged.tag


def _with_estimate_apart(tagging: Tagging, tagged: TaggedSpan, act: str) -> list[TaggedSpan]:
    """Take a "2h" off either end of a day. It is an event's length, and stays in an errand's title."""
    text, (start, end) = tagging.text, (tagged.span.start, tagged.span.end)
    for at in (start, end - 2) if tagged.tag == "when" and end - start > 2 else ():
        is_led = at and text.tokens[at - 1].word in _BEFORE_HOURS
        rest = Span(start + 2, end) if at == start else Span(start, at)
        if text.times.is_estimate(at) and not is_led and text.times.exactly(rest.start, rest.end):
            estimate = TaggedSpan("length" if act == "event" else "more", Span(at, at + 2))
            return sorted((estimate, replace(tagged, span=rest)), key=lambda part: part.span.start)
    return [tagged]


def _with_edges_mended(tagging: Tagging, spans: list[TaggedSpan], act: str) -> list[TaggedSpan]:
    """Give a lead its hour ("the day before, at 6"), and a title its last word or number ("unit 6 Friday 5pm")."""
    text, mended = tagging.text, spans[:1]
    for tagged in spans[1:]:
        last, span = mended[-1], tagged.span
        gap = len(text.word_positions(Span(last.span.end, span.start))) if tagged.tag == "when" else None
        is_its_hour = last.tag == "lead" and gap is not None and gap <= 2 and time_fields(text, span) == {"clock"}
        # "When I get back" is no time that we can keep, so it stays in the title, and we ask for one.
        is_clause = act == "reminder" and last.tag == "title" and gap == 0 and text.words(span)[0] in _CLAUSES
        is_name = last.tag in ("title", "place") and gap == 0 and _is_name(tagging, span, spans)
        if is_its_hour or is_name or (is_clause and read_spans(tagging, [span]).parts is None):
            mended[-1] = replace(last, span=Span(last.span.start, span.end))
        elif last.tag == "title" and gap == 0 and _has_stray_number(tagging, span):
            mended[-1] = replace(last, span=Span(last.span.start, span.start + 1))
            mended.append(replace(tagged, span=Span(span.start + 1, span.end)))
        else:
            mended.append(tagged)
    return mended


def _is_name(tagging: Tagging, span: Span, spans: list[TaggedSpan]) -> bool:
    """Whether a weekday ends a name, since the day is given apart: "at Ruby Tuesday on Friday"."""
    text = tagging.text
    others = (tagged.span for tagged in spans if tagged.tag == "when" and tagged.span.start >= span.end)
    is_word = span.end - span.start == 1 and text.as_typed(span).istitle()
    return is_word and any(text.words(other)[0] == "on" and "day" in time_fields(text, other) for other in others)


def _has_stray_number(tagging: Tagging, span: Span) -> bool:
    is_counted = tagging.text.tokens[span.start].word.isdigit() and span.end - span.start > 1
    rest = Span(span.start + 1, span.end)
    return bool(is_counted and read_spans(tagging, [span]).unread and not read_spans(tagging, [rest]).unread)


def _without_stray_dates(tagging: Tagging, spans: list[TaggedSpan]) -> list[TaggedSpan]:
    """Of the dates of a pasted text, drop one that has passed, such as the letter's own, if another is to come."""
    pasted = [tagged for tagged in spans if tagged.tag == "when" and not tagging.is_own(tagged.span.start)]
    readings = ((tagged, read_spans(tagging, [tagged.span]).parts) for tagged in pasted if pasted[1:])
    days = {tagged: parts.day for tagged, parts in readings if parts and parts.day}
    past = [tagged for tagged, day in days.items() if day < tagging.text.local.today]
    return [tagged for tagged in spans if tagged not in past] if len(past) < len(days) else spans


def _with_untagged_words(tagging: Tagging, spans: list[TaggedSpan], act: str) -> list[TaggedSpan]:
    """Give a title the verb of "ping the builder", or an event the "Mia" before it and the "for lunch" after."""
    said = [token.word for token in tagging.text.tokens]
    if tagging.pasted or len(tagging.requests) > 1 or not spans:
        return spans
    is_prod = said[0] in _PRODDING and set(said[1 : spans[0].span.start]) <= words.DETERMINERS
    is_name = tagging.text.as_typed(Span(0, 1)).istitle() and said[0] not in _OPENERS and tagging.tags.get(0) == ""
    if spans[0].tag == "title" and (is_prod or (is_name and act == "event" and spans[0].span.start == 1)):
        return [replace(spans[0], span=Span(0, spans[0].span.end)), *spans[1:]]
    free = (at for at in range(1, len(said)) if tagging.tags.get(at) == "" == tagging.tags.get(at - 1))
    meals = [TaggedSpan("title", Span(at, at + 1)) for at in free if said[at - 1] == "for" and said[at] in _MEALS]
    return sorted((*spans, *meals[:1]), key=lambda tagged: tagged.span.start) if act == "event" and meals else spans
