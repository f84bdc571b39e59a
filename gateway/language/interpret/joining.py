"""Joins the requests that the tagger cut apart, and that are one."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.language import words
from gateway.language.interpret.times import read_spans
from gateway.language.tagger.decoding import Request, TaggedSpan, Tagging
from gateway.language.text import Span


def joined(tagging: Tagging, requests: Sequence[Request]) -> list[Request]:
    return _as_one_series(tagging, _with_halves_joined(tagging, requests))


def _with_halves_joined(tagging: Tagging, requests: Sequence[Request]) -> list[Request]:
    """Join a request that has no subject to the one before: "I must ring Bo. Remind me at 5"; "it lasts two hours"."""
    joined = [requests[0]]
    for request in requests[1:]:
        last, has_subject = joined[-1], request.all("title", "text", "name", "url", "target")
        is_untimed = last.act in ("task", "reminder") and not last.all("when", "lead", "list")
        if date := _one_date(tagging, last, request):
            joined[-1] = replace(last, spans=(*last.spans[:-1], TaggedSpan("when", date), *request.spans[1:]))
        elif not has_subject and is_untimed and request.act == "reminder":
            joined[-1] = replace(request, spans=(*last.spans, *request.spans))
        elif (not has_subject and request.act == last.act and not request.all("when", "lead", "to", "phone")) or (
            request.act == last.act == "note" and not _is_asked_for(tagging, last, request)
        ):
            joined[-1] = replace(last, spans=(*last.spans, *request.spans))
        elif _is_remark(last) and request.first("title") and request.first("when"):
            joined[-1] = request
        else:
            joined.append(request)
    return joined


def _one_date(tagging: Tagging, last: Request, request: Request) -> Span | None:
    """Find a date that was cut in two at its comma, between two requests: "Monday, August 2nd"."""
    if not (last.spans and request.spans and last.spans[-1].tag == request.spans[0].tag == "when"):
        return None
    text, weekday, rest = tagging.text, last.spans[-1].span, request.spans[0].span
    if text.words(Span(weekday.end, rest.start)) or not text.tokens[weekday.end - 1].word.endswith("day"):
        return None
    parts = text.times.exactly(weekday.start, rest.end)
    is_one = parts and parts.day and parts.monthdays and not (parts.fault or parts.others)
    return Span(weekday.start, rest.end) if is_one else None


def _as_one_series(tagging: Tagging, requests: list[Request]) -> list[Request]:
    """Join requests that have one title among them, and whose times together make one repeat."""
    spans = sorted({tagged for request in requests for tagged in request.spans}, key=lambda tagged: tagged.span.start)
    tags = [tagged.tag for tagged in spans]
    is_alike = len({request.act for request in requests}) == 1 and requests[0].act in ("reminder", "event")
    if not (requests[1:] and is_alike and tags.count("title") == 1 and set(tags) <= {"title", "when", "shared"}):
        return requests
    reading = read_spans(tagging, [tagged.span for tagged in spans if tagged.tag != "title"])
    if reading.unread or reading.parts is None or not reading.parts.repeats:
        return requests
    whole = (TaggedSpan("title" if tagged.tag == "title" else "when", tagged.span) for tagged in spans)
    return [replace(requests[0], spans=tuple(whole))]


def _is_asked_for(tagging: Tagging, last: Request, request: Request) -> bool:
    """Whether words between two requests ask for the second, which the heading of a note's next part does not."""
    between = Span(last.spans[-1].span.end, request.spans[0].span.start) if last.spans and request.spans else Span(0, 0)
    return not words.REQUEST_WORDS.union(("also", "another")).isdisjoint(tagging.text.words(between))


def _is_remark(request: Request) -> bool:
    """Whether it would be an errand, but names nothing to do: "Bo is back tomorrow, so remind me..."."""
    return request.act in ("task", "shop") and not request.all("title", "more", "url", "text", "list")
