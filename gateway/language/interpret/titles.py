"""Puts a request's titles together from its spans."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from gateway.language import words
from gateway.language.slots.errands import listed
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span, Text

_POINTER = re.compile(r"(?i)\b(?:this|it|that|these)(?: one)?$|(?<=^pay)$|(?<=^renew)$")
_CONNECTIVE = re.compile(r"^(?:and|&|to) | (?:and|&|for|at|by|is|are|the)$")
_PARTING = re.compile(r"(?i)[^\w '’]|\b(?:and|then|also|plus|or|n|um|uh|er|called|named|titled)\b")
_NAMING = words.word_set("called named titled")
_RETRACTING = words.word_set("no not scratch wait")
_ADDRESSEES = words.word_set("name applicant patient guest passenger candidate customer")
_LONGEST_HEADING = 5
_GENERIC = words.OCCASIONS | words.word_set("task reminder event reservation tickets ticket bill")


@dataclass(frozen=True)
class Titles:
    titles: tuple[str, ...] = ()
    is_guess: bool = False


def read(tagging: Tagging, request: Request) -> Titles:
    is_list = request.act == "shop" or request.first("list") is not None
    spans = _joined(tagging, request, is_list=is_list)
    titles = [_CONNECTIVE.sub("", " ".join(map(tagging.text.cut, pieces))) for pieces in spans]
    if request.act == "event" and titles[1:] and tagging.text.tokens[spans[-1][0].start - 1].word in _NAMING:
        return Titles((titles[-1],))
    if tagging.pasted and not is_list:
        own = [title for title, pieces in zip(titles, spans, strict=True) if tagging.is_own(pieces[0].start)]
        is_one_thing = request.act == "event" or request.first("when") is not None or len(titles) - len(own) < 2
        if is_one_thing and all(map(_POINTER.search, own)):
            return _from_pasted(tagging, request, [pieces[0] for pieces in spans], own)
        titles = own or titles
    if not is_list:  # "Task:" is no title.
        titles = [title for title in titles if title.lower() not in _GENERIC] or titles
    elif len(tagging.requests) == 1 and not tagging.pasted:
        lines = (line for title in titles for line in title.split("\n"))
        titles = [item for line in lines for item in (listed(line) if ", " in line else [line])]
    if is_list and spans[1:] and tagging.text.tokens[spans[-1][0].start - 1].word == ",":
        titles[-1:] = listed(titles[-1])  # After commas, the last "and" parts two things.
    unique = list({title.lower(): " ".join(title.split()) for title in titles if title}.values())
    if not is_list:  # A false start: "regrout, um, regrout the shower".
        unique = [title for title in unique if not any(other.startswith(f"{title} ") for other in unique)]
    # Something among or after several titles may take one of them back.
    rest = range(spans[0][0].end, len(tagging.text.tokens)) if unique[1:] and not tagging.pasted else ()
    has_second_thought = any(tagging.text.tokens[at].word in _RETRACTING and not tagging.tags.get(at) for at in rest)
    return Titles(tuple(unique), is_guess=(is_list and len(unique) < len(titles)) or has_second_thought)


def _joined(tagging: Tagging, request: Request, *, is_list: bool) -> list[list[Span]]:
    """List each title's pieces. Only on a list do two titles stand with no "and" or mark between them."""
    titles, early = list[list[Span]](), list[Span]()
    for tagged in request.spans:
        span, last = tagged.span, titles[-1][-1] if titles else None
        if tagged.tag == "title" and last and not is_list and _goes_on(tagging, last, span, act=request.act):
            titles[-1][-1] = replace(last, end=span.end)
        elif tagged.tag == "title" and last and request.act == "event" and _is_purpose(tagging, span):
            titles[-1].append(replace(span, start=span.start - 1))
        elif tagged.tag == "title":
            titles, early = [*titles, [span, *early]], []
        elif tagged.tag == "more":
            (titles[-1] if titles else early).append(span)
    if not titles and request.act != "task" and not request.first("lead"):
        early = early or request.all("target")[:1]
    return titles or ([early] if early else [])


def _goes_on(tagging: Tagging, last: Span, span: Span, act: str) -> bool:
    text = tagging.text
    gap = text.raw[text.tokens[last.end - 1].end : text.tokens[span.start].start]
    if gap == " and ":  # Errands begin with verbs, so this is one: "buy foil and a mop".
        return act != "event" and text.tokens[span.start].word in words.DETERMINERS
    is_empty = not any(map(tagging.tags.get, range(last.end, span.start)))
    return is_empty and not _PARTING.search(gap) and len(gap.split()) <= (0 if tagging.pasted else 2)


def _is_purpose(tagging: Tagging, span: Span) -> bool:
    """Whether a second title says what the first is for: "meet Bo tomorrow for lunch"."""
    return not tagging.pasted and tagging.text.tokens[span.start - 1].word in ("for", "about", "to")


def _from_pasted(tagging: Tagging, request: Request, spans: list[Span], own: list[str]) -> Titles:
    """Name the one thing that a pasted text is about. The user's "pay this" becomes "pay water bill"."""
    text = tagging.text
    theirs = [span for span in spans if not tagging.is_own(span.start) and not _is_addressee(text, span)]
    telling = [
        span for span in theirs if any(len(word) > 2 and word.isalpha() for word in set(text.words(span)) - _GENERIC)
    ]
    best = max(telling or theirs, key=lambda span: tagging.mean_chance(span, "title"), default=None)
    if best is None and (request.first("to") or request is not tagging.requests[0]):
        return Titles(tuple(own))
    title = " ".join(text.cut(best).split()) if best else _heading(tagging)
    if best and not telling and (place := request.first("place")):
        title = f"{title} at {text.cut(place).splitlines()[0].partition(',')[0]}"
    if title and (noun := _noun_for_it(tagging)) and noun not in title.lower():
        title = f"{noun}: {title}"
    errand = _POINTER.sub("", own[0]).strip() if own else ""
    return Titles((f"{errand} {title}".strip(),) if title else tuple(own), is_guess=best is None)


def _is_addressee(text: Text, span: Span) -> bool:
    label = [token.word for token in text.tokens[max(0, span.start - 2) : span.start]]
    return label[1:] == [":"] and label[0] in _ADDRESSEES


def _heading(tagging: Tagging) -> str:
    """Guess a title: the pasted text's first line if that is short and no greeting, or else its likeliest words."""
    text = tagging.text
    first = re.split(r"\n|[.!:] ", text.as_typed(tagging.pasted))[0].strip() if tagging.pasted else ""
    if 0 < len(first.split()) <= _LONGEST_HEADING and not re.match(r"(?i)hi\b|hello|dear|hey|from\b|reminder", first):
        return first
    return " ".join(text.cut(span).split()) if (span := tagging.likeliest_pasted("title")) else ""


def _noun_for_it(tagging: Tagging) -> str | None:
    """Find the "wedding" of "put the wedding in my calendar", if the pasted text has that word too."""
    theirs = set(tagging.text.words(tagging.pasted)) if tagging.pasted else set()
    nouns = (word for before, word in pairwise(tagging.own_words) if before in ("the", "my", "our"))
    return next((noun for noun in nouns if noun in theirs - words.REQUEST_WORDS - _GENERIC - {"date", "day"}), None)
