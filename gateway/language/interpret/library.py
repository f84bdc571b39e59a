"""Builds the intents for new notes, contacts, links and routines."""

import re
from typing import Any

from gateway.language import words
from gateway.language.intents import Intent
from gateway.language.interpret import doubts
from gateway.language.interpret.times import read_spans
from gateway.language.slots import authoring, library, people
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.resolution import resolve_time
from store.records.base import Shared

_ABOUT_THE_NOTE = words.REQUEST_WORDS | words.word_set("that it this please thanks thank keep fyi")
_CARD_FIELDS = {"name": "name", "company": "company", "job": "title", "relation": "relationship", "place": "location"}


def note(tagging: Tagging, request: Request) -> Intent:
    """Keep the marked words. Where the tagger is unsure what is outside them, keep more rather than less."""
    text, spans = tagging.text, request.all("text") or request.all("title")
    if tagging.pasted and len(tagging.requests) == 1:
        start, end = min(s.start for s in (*spans, tagging.pasted)), max(s.end for s in (*spans, tagging.pasted))
        return Intent("notes.create", {"shared": Shared(text=text.as_typed(Span(start, end)))})
    if not spans:
        return Intent("notes.create")
    start, end = spans[0].start, spans[-1].end
    if len(tagging.requests) == 1:
        likely = [at for at in tagging.tags if tagging.tags[at] or tagging.chance(at, ("text",)) > 0.2]
        start, end = min(likely), max(likely) + 1
        heading = set(text.words(Span(0, start))) - _ABOUT_THE_NOTE - words.SMALL_WORDS - {"notes"}
        start = 0 if heading and "\n" in text.raw[: text.tokens[start].start] else start
        rest = text.words(Span(end, len(text.tokens)))
        end = len(text.tokens) if len(rest) > 1 and _ABOUT_THE_NOTE.isdisjoint(rest) else end
    while end < len(text.tokens) and text.tokens[end].joined and text.tokens[end].word not in ",.;":
        end += 1
    arguments: dict[str, Any] = {}
    library.note(text, Span(start, end), arguments)
    return Intent("notes.create", arguments)


def contact(tagging: Tagging, request: Request) -> Intent:
    text, arguments = tagging.text, dict[str, Any]()
    for tag, field in _CARD_FIELDS.items():
        if span := max(request.all(tag), key=lambda span: span.end - span.start, default=None):
            arguments[field] = " ".join(text.cut(span).replace("\n", ", ").split())
    if title := request.first("title"):  # "Mia's birthday"
        arguments.setdefault("name", re.sub(r"['’]s .*", "", text.cut(title)))
    name = arguments.get("name") or arguments.get("relationship") or arguments.get("company") or arguments.get("title")
    arguments["name"] = people.without_possessive(name or "") or None
    found: list[str] = []
    for span in _contact_points(tagging, request):
        lead = Span(max(0, span.start - 2), span.start)
        label = " ".join(word for word in text.words(lead) if word.isalpha())
        count = len(arguments.get("phones", ())) + len(arguments.get("emails", ()))
        people.take_contact_points(f"{label} {people.spelled_out(text.as_typed(span))}", arguments)
        if count == len(arguments.get("phones", ())) + len(arguments.get("emails", ())):
            found.append(doubts.unread(text.as_typed(span)))
    if span := request.first("birthday"):
        arguments["birthday"] = people.birthday(text.cut(span).removeprefix("on "), text.local)
        found += [] if arguments["birthday"] else [doubts.unread(text.as_typed(span))]
    if tagging.pasted and len(tagging.requests) == 1:
        arguments |= {"is_new": True, "shared": Shared(text=text.as_typed(tagging.pasted))}
    has_details = any(value for field, value in arguments.items() if field != "name")
    return Intent("people.save", arguments, doubts=(*found, *(() if has_details else (doubts.UNSURE,))))


def _contact_points(tagging: Tagging, request: Request) -> list[Span]:
    """List the numbers and addresses. The tagger may cut a dictated number in pieces, and may miss an address."""
    text, spans = tagging.text, list[Span]()
    for span in request.all("phone", "email"):
        whole = Span(spans[-1].start, span.end) if spans else span
        is_more = spans and people.is_one_number(text.as_typed(whole))
        spans[len(spans) - bool(is_more) :] = [whole if is_more else span]
    if len(tagging.requests) == 1 and not request.first("email"):
        addresses = (at for at, token in enumerate(text.tokens) if token.kind == "address" and not token.is_link)
        spans += [Span(at, at + 1) for at in addresses][:1]
    return spans


def link(tagging: Tagging, request: Request) -> Intent | None:
    text, arguments = tagging.text, dict[str, Any]()
    urls = request.all("url") if len(tagging.requests) > 1 else []
    if not library.link(text, Span(urls[0].start, urls[-1].end) if urls else text.whole, arguments):
        return None
    if (span := request.first("title")) and (text.words(span)[1:] or text.tokens[span.start - 1].word == "as"):
        arguments["title"] = text.cut(span)
    elif len(arguments.get("title", "").split()) < 4 or len(tagging.requests) > 1:
        arguments.pop("title", None)
    return Intent("links.create", arguments)


def watch(tagging: Tagging, request: Request) -> list[Intent]:
    topics = [tagging.text.cut(span) for span in request.all("title")] or [""]
    return [Intent("routines.create", {"capability": "topic-watch", "topic": topic or None}) for topic in topics]


def routine(tagging: Tagging, request: Request) -> Intent | None:
    """Read a routine that is asked for amid other words, from its cues and the marked time and topic."""
    text, title = tagging.text, request.first("title")
    if (arguments := authoring.by_cues(text)) is None:
        return None
    reading = read_spans(tagging, request.all("when"))
    if reading.parts and "due_within_hours" not in arguments:
        arguments["when"] = resolve_time(reading.parts, text.local)
    arguments |= {"topic": text.cut(title)} if title else {}
    return Intent("routines.create", arguments, doubts=(doubts.UNSURE,))
