"""Corrects a request's act and tags where its own words, or the time grammar, say otherwise."""

from dataclasses import replace
from itertools import pairwise

from gateway.language import words
from gateway.language.interpret import joining, span_repairs
from gateway.language.interpret.times import read_spans
from gateway.language.tagger.decoding import Request, TaggedSpan, Tagging
from gateway.language.tagger.grouping import time_fields
from gateway.language.tagger.labels import CHANGES, CREATES
from gateway.language.text import Span

_KEEPING = ("reminder", "task", "shop", "event", "note", "contact", "link")
"""What pasted text can be asked to become."""
_FREQUENCIES = words.word_set("daily weekly monthly yearly")
_ONLY_ERRANDS = (
    words.ERRAND_VERBS
    - words.ALSO_THINGS
    - words.EVENT_NOUNS
    - words.word_set("go run walk move leave study talk schedule arrange set")
)
_WORTH_A_DRAFT = 0.2


def repaired(tagging: Tagging) -> Tagging:
    requests, tagging = [], _with_whole_words_pasted(tagging)
    for request in joining.joined(tagging, [_without_nagging(tagging, request) for request in tagging.requests]):
        spans = span_repairs.repaired(tagging, request)
        request = _as_request(tagging, replace(request, spans=(*spans, *_frequency(tagging))))
        requests += _with_notes_apart(tagging, _with_kind(tagging, request))
    return replace(tagging, requests=tuple(requests))


def _with_whole_words_pasted(tagging: Tagging) -> Tagging:
    """A pasted text does not begin in the middle of "BA117"."""
    tokens, pasted = tagging.text.tokens, tagging.pasted
    if not (pasted and pasted.start):
        return tagging
    before = tokens[pasted.start - 1]
    is_cut = before.end == tokens[pasted.start].start and "mark" not in (before.kind, tokens[pasted.start].kind)
    return replace(tagging, pasted=replace(pasted, start=pasted.start - 1)) if is_cut else tagging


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
