"""Corrects the tags of a change by the words that lead up to each span: a start, an end, a reason or an exception."""

import re
from dataclasses import replace

from gateway.language import words
from gateway.language.interpret import clauses
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.tagger.grouping import time_fields
from gateway.language.text import Span

VALUE_TAGS = ("when", "end", "length", "shift", "place", "priority")
RENAMING = words.word_set("call called name named rename renamed title titled retitle label labeled labelled subject")

_PLACING = words.word_set("location place venue address")
_FIELDS = words.word_set("the its start starting end ending finish time day date name title length duration location")
_SAYING = words.word_set("type say put write")
_EVERYTHING = re.compile(r"(?i)\b(?:all|everything|every|lot|rest|whole|clear|wipe|empty)\b")
_EXCEPTING = re.compile(
    r"(?i)\b(?:except(?: for)?|bar|(?:apart|aside) from|other than|besides|excluding|minus|but(?: not)?|keep|leave)"
    r"(?: (?:the|my|that))? $"
)
_NEXT_FEW = re.compile(
    r"(?i)\b(?:the )?next (?:[2-9]|two|three|four|five|six|seven|eight|nine|ten)\b(?! (?:hour|day|week|month))"
)
_FOR_A_LENGTH = re.compile(r"(?i)for [\w. ]+ (?:hours?|hrs?|minutes|mins?)")
_ENDS = re.compile(
    r"(?i)\b(?:ends?|ending|finish(?:es|ing)?|wraps? up|be done|(?:is|it['’]?s|be) over|last (?:day|one|dose)"
    r"|(?:runs?|running|go(?:es|ing)?|lasts?) (?:on )?(?:until|till?))\b"
)
_STARTS = re.compile(
    r"(?i)\b(?:starts?|starting|begins?|leaves|departs|kicks? off|(?:can|won|isn)['’]?t\b.*\b(?:till?|until))\b"
)


def repaired(tagging: Tagging, request: Request) -> Request:
    request = _as_counted_skip(tagging, _with_exceptions(tagging, request))
    if request.act != "change":
        return request
    return _without_reasons(tagging, _with_ends_and_starts(tagging, _without_field_names(tagging, request)))


def _with_exceptions(tagging: Tagging, request: Request) -> Request:
    """Every name after the "except" of "everything except" is left out."""
    text, named = tagging.text, request.all("target")
    leading = (text.raw[: text.tokens[span.start].start] for span in named)
    first = next((at for at, lead in enumerate(leading) if _EVERYTHING.search(lead) and _EXCEPTING.search(lead)), None)
    for span in named[first:] if first is not None else ():
        request = request.retagged(span, "except")
    return request


def _as_counted_skip(tagging: Tagging, request: Request) -> Request:
    """To cancel "the next two" of a series is to skip them. The count names no day."""
    found = _NEXT_FEW.search(tagging.text.raw)
    if not (found and request.act in ("delete", "skip") and request.first("target")):
        return request
    inside = {at for at, token in enumerate(tagging.text.tokens) if found.start() <= token.start < found.end()}
    counts = [span for span in request.all("was", "when") if inside >= set(range(span.start, span.end))]
    kept = tuple(tagged for tagged in request.spans if tagged.span not in counts)
    return replace(request.taken_as("skip"), spans=kept)


def _without_field_names(tagging: Tagging, request: Request) -> Request:
    """ "The end time" names no record, and the "type" of "I meant to type 4" is no title."""
    for tag, names in (("target", _FIELDS), ("title", _SAYING)):
        for span in request.all(tag):
            request = request.retagged(span, "aside") if set(tagging.text.words(span)) <= names else request
    return request


def is_of_the_end(tagging: Tagging, span: Span) -> bool | None:
    """Say whether the last verb before a span, in its clause, speaks of an end or of a start. None if of neither."""
    text = tagging.text
    own = (at for at in clauses.leading(text, span) if not tagging.tags.get(at) or at == span.start)
    lead = " ".join(text.as_typed(Span(at, at + 1)) for at in own if at < span.start or text.tokens[at].word == "until")
    end, start = (max((match.end() for match in verbs.finditer(lead)), default=0) for verbs in (_ENDS, _STARTS))
    return None if end == start else end > start


def _with_ends_and_starts(tagging: Tagging, request: Request) -> Request:
    times = request.all("when", "end")
    if len(times) == 1 and _FOR_A_LENGTH.fullmatch(tagging.text.as_typed(times[0])):
        return request.retagged(times[0], "length")
    for span in times if len(times) == 1 else ():
        is_end = is_of_the_end(tagging, span)
        is_range = (parts := tagging.text.times.exactly(span.start, span.end, spans=True)) and parts.end_clock
        if is_end is not None and not is_range and (not is_end or tagging.text.words(span)[0] != "end"):
            request = request.retagged(span, "end" if is_end else "when")
    return request


def _without_reasons(tagging: Tagging, request: Request) -> Request:
    """Drop or retag the spans that say why, or which, rather than what it is to be."""
    said, text = set(tagging.own_words), tagging.text
    times, title, shift = request.all("when"), request.first("title"), request.first("shift")
    if title and said & _PLACING and not (said & RENAMING or request.first("place")):
        request = request.retagged(title, "place")
    elif title and not (said & RENAMING or request.first("old")):
        is_reason = any(not clauses.is_same(text, title, span) for span in request.all(*VALUE_TAGS))
        request = request.retagged(title, "aside") if is_reason or request.first("url") else request
    lengths = request.all("length")
    if lengths[1:] and not clauses.is_same(text, *lengths[:2]) and not clauses.is_denied(text, lengths[1]):
        request = request.retagged(lengths[0], "aside")  # "An hour is too long. Make it 20 minutes."
    if times[1:] and not clauses.is_same(text, *times[-2:]) and _clash(tagging, *times[-2:]):
        return request.retagged(times[-2], "aside")  # "It will rain Saturday. Do Sunday."
    is_which = times and shift and times[0].start < shift.start and not request.first("was")
    return request.retagged(times[0], "was") if is_which else request  # "Everything on Friday back a day."


def _clash(tagging: Tagging, first: Span, second: Span) -> bool:
    """Whether two times both name a day, or both a time of day."""
    return bool(time_fields(tagging.text, first) & time_fields(tagging.text, second))
