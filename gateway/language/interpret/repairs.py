"""Corrects a request's act and tags where its own words, or the time grammar, say otherwise."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from gateway.language import words
from gateway.language.interpret.times import read_spans
from gateway.language.tagger.decoding import Request, TaggedSpan, Tagging
from gateway.language.tagger.grouping import time_fields
from gateway.language.tagger.labels import CHANGES, CREATES
from gateway.language.text import Span

_KEEPING = ("reminder", "task", "shop", "event", "note", "contact", "link")
"""What pasted text can be asked to become."""
_STARTS = words.word_set("starting starts start beginning begins from except")
_BEFORE_HOURS = words.word_set("at in for every after by from until to -")
_CLAUSES = words.word_set("when before after once while")
_FREQUENCIES = words.word_set("daily weekly monthly yearly")
_ONLY_ERRANDS = (
    words.ERRAND_VERBS
    - words.ALSO_THINGS
    - words.EVENT_NOUNS
    - words.word_set("go run walk move leave study talk schedule arrange set")
)
_PRODDING = words.word_set("ping nudge poke buzz")
_MEALS = words.word_set("breakfast brunch lunch dinner supper coffee tea drinks")
_WORTH_A_DRAFT = 0.2


def repaired(tagging: Tagging) -> Tagging:
    requests, tagging = [], _with_whole_words_pasted(tagging)
    joined = _with_halves_joined(tagging, [_without_nagging(tagging, request) for request in tagging.requests])
    for request in _as_one_series(tagging, joined):
        spans = [part for tagged in _with_phrases_whole(request.spans) for part in _with_bounds_apart(tagging, tagged)]
        spans = [part for tagged in spans for part in _with_estimate_apart(tagging, tagged, request.act)]
        spans = _without_stray_dates(tagging, _with_edges_mended(tagging, spans, request.act))
        spans = _with_untagged_words(tagging, spans, request.act)
        request = _as_request(tagging, replace(request, spans=(*spans, *_frequency(tagging))))
        requests += _with_notes_apart(tagging, _with_kind(tagging, request))
    return replace(tagging, requests=tuple(requests))


def _with_whole_words_pasted(tagging: Tagging) -> Tagging:
    """A pasted text does not begin in the middle of "BA117"."""
    tokens, pasted = tagging.text.tokens, tagging.pasted
    if not (pasted and pasted.start):
        return tagging
    before = tokens[pasted.start - 1]
    is_cut = before.end == tokens[pasted.start].start and before.kind != "mark"
    return replace(tagging, pasted=replace(pasted, start=pasted.start - 1)) if is_cut else tagging


def _with_untagged_words(tagging: Tagging, spans: list[TaggedSpan], act: str) -> list[TaggedSpan]:
    """Give a title the verb of "ping the builder", which asks for no reminder, and an event its "for lunch"."""
    said = [token.word for token in tagging.text.tokens]
    if tagging.pasted or len(tagging.requests) > 1 or not spans:
        return spans
    if spans[0].tag == "title" and said[0] in _PRODDING and set(said[1 : spans[0].span.start]) <= words.DETERMINERS:
        return [replace(spans[0], span=Span(0, spans[0].span.end)), *spans[1:]]
    free = (at for at in range(1, len(said)) if tagging.tags.get(at) == "" == tagging.tags.get(at - 1))
    meals = [TaggedSpan("title", Span(at, at + 1)) for at in free if said[at - 1] == "for" and said[at] in _MEALS]
    return sorted((*spans, *meals[:1]), key=lambda tagged: tagged.span.start) if act == "event" and meals else spans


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


def _frequency(tagging: Tagging) -> list[TaggedSpan]:
    """Find the "daily" of "two daily reminders", which holds for every request."""
    pairs = enumerate(pairwise(token.word for token in tagging.text.tokens))
    places = (at for at, (word, noun) in pairs if word in _FREQUENCIES and noun in ("reminder", "reminders"))
    return [TaggedSpan("shared", Span(at, at + 1)) for at in places if tagging.tags.get(at) in ("", "aside")]


def _with_notes_apart(tagging: Tagging, request: Request) -> list[Request]:
    """Words to keep that fell into a request of another kind are a note, which is in doubt, and are not dropped."""
    stray = tuple(tagged for tagged in request.spans if tagged.tag == "text" and tagging.is_own(tagged.span.start))
    is_wordy = any(len(tagging.text.words(tagged.span)) > 2 for tagged in stray)
    is_its_value = request.act == "change" and {tagged.tag for tagged in request.spans} <= {"target", "text"}
    if not is_wordy or is_its_value or request.act == "note" or request.act not in (*CREATES, *CHANGES):
        return [request]
    return [request, Request({**dict.fromkeys(request.acts, 0.0), "note": _WORTH_A_DRAFT}, stray)]


def _without_nagging(tagging: Tagging, request: Request) -> Request:
    """The grammar reads "nag me every 15 minutes until it's done" by itself."""
    nags = [span for span, _ in tagging.text.find_spans("nag", tagging.text.whole)] if not tagging.pasted else []
    spans = (tagged for tagged in request.spans if not any(nag.start <= tagged.span.start < nag.end for nag in nags))
    return replace(request, spans=tuple(spans))


def _with_halves_joined(tagging: Tagging, requests: Sequence[Request]) -> list[Request]:
    """Join a request that has no subject to the one before: "I must ring Bo. Remind me at 5"; "it lasts two hours"."""
    joined = [requests[0]]
    for request in requests[1:]:
        last, has_subject = joined[-1], request.all("title", "text", "name", "url", "target")
        is_untimed = last.act in ("task", "reminder") and not last.all("when", "lead", "list")
        if not has_subject and is_untimed and request.act == "reminder":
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


def _with_bounds_apart(tagging: Tagging, tagged: TaggedSpan) -> list[TaggedSpan]:
    """Take a closing "starting tomorrow" out of a title."""
    text, span = tagging.text, tagged.span
    for at in range(span.start + 1, span.end - 1) if tagged.tag == "title" else ():
        if text.tokens[at].word == "starting" and text.times.exactly(at + 1, span.end):
            return [replace(tagged, span=Span(span.start, at)), TaggedSpan("when", Span(at, span.end))]
    return [replace(tagged, tag=_tag(tagging, tagged))]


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


def _as_request(tagging: Tagging, request: Request) -> Request:
    """Let pasted text ask for nothing but to be kept, and a likely enough new record outrank chat, for a draft."""
    is_pasted = tagging.pasted and not any(tagging.is_own(span.start) for span in request.all("target"))
    is_titled = request.all("title", "text", "name") and request.chance(CREATES) > _WORTH_A_DRAFT
    if is_pasted and request.act not in (*_KEEPING, "foreign", "mailwrite", "workwrite"):
        best = max(_KEEPING, key=request.acts.__getitem__) if is_titled else "note"
    elif request.act == "chat" and is_titled and not tagging.text.is_question:
        best = max(CREATES, key=request.acts.__getitem__)
    else:
        return request
    return replace(request, acts={**dict.fromkeys(request.acts, 0.0), best: max(request.acts[best], 0.01)})


def _with_kind(tagging: Tagging, request: Request) -> Request:
    """Settle between kinds that the tagger tells apart poorly."""
    act, text = request.act, tagging.text
    if act == "reminder" and not request.all("when", "shared", "lead", "length") and request.acts["task"] > 0.15:
        act = "task"
    is_errand = act in ("reminder", "task") and request.acts["event"] > 0.1
    if is_errand and (parts := read_spans(tagging, request.all("when")).parts) and parts.end_clock:
        act = "event"
    if act in ("event", "task") and _is_errand_for_a_day(tagging, request):
        as_task = {"task": request.chance(("task", "event", "reminder")), "event": 0.0, "reminder": 0.0}
        return replace(request, acts={**request.acts, **as_task})
    is_further_day = tagging.own_words[:1] == ["add"] and tagging.own_words[-1] in ("too", "well")
    if act in ("event", "reminder") and is_further_day and {tagged.tag for tagged in request.spans} == {"when"}:
        act = "change"  # "Add Thursdays too."
    if act == "task" and not request.first("list") and request.spans:
        others = [tagged.span for other in tagging.requests for tagged in other.spans if tagged not in request.spans]
        start = max((span.end for span in others if span.end <= request.spans[0].span.start), default=0)
        end = min((span.start for span in others if span.start >= request.spans[-1].span.end), default=len(text.tokens))
        said = {text.tokens[at].word for at in range(start, end) if tagging.tags.get(at) == "" and tagging.is_own(at)}
        act = "shop" if "shopping" in said and said.isdisjoint(("task", "todo", "do")) else act
    if act == request.act:
        return request
    return replace(request, acts={**request.acts, act: request.chance((act, request.act)), request.act: 0.0})


def _is_errand_for_a_day(tagging: Tagging, request: Request) -> bool:
    """Whether the whole request is a verb, its object and a day: "follow up with Bo on Friday"."""
    text, title, times = tagging.text, request.first("title"), request.all("when", "shared")
    is_errand = title is not None and text.tokens[title.start].word in _ONLY_ERRANDS and not tagging.pasted
    is_bare = words.REQUEST_WORDS.isdisjoint(tagging.own_words) and not request.all("place", "end", "length")
    return is_errand and is_bare and not any("clock" in time_fields(text, span) for span in times)
