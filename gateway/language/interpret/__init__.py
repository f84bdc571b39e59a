"""Turns what the tagger found into intents, each with its doubts."""

from dataclasses import replace

from gateway.language import words
from gateway.language.intents import CREATE_ACTIONS, MOST_REQUESTS, TOO_MANY, Intent
from gateway.language.interpret import changes, doubts, library, plans, questions, repairs
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.tagger.labels import CHANGES, CREATES, NO_REQUEST, QUESTIONS, TIME_TAGS

_FURTHER = words.word_set("another more second extra")
_TOPICS = {"reminder": "reminders", "event": "events", "note": "notes", "contact": "people", "link": "links"}


def interpret(tagging: Tagging) -> list[Intent]:
    if len(tagging.requests) > MOST_REQUESTS:
        return [TOO_MANY]
    if len(tagging.tags) < len(tagging.text.tokens) and not tagging.pasted and tagging.requests[0].act != "note":
        return [questions.unread(tagging.text)]  # The middle, which the tagger never saw, may hold requests too.
    tagging = repairs.repaired(tagging)
    requests, shared = tagging.requests, tuple(doubts.in_message(tagging))
    is_statement = (words.REQUEST_WORDS | _FURTHER).isdisjoint(tagging.own_words)
    has_own_spans = any(tag and tagging.is_own(at) for at, tag in tagging.tags.items())
    if tagging.pasted and not (has_own_spans or any(map(str.isalpha, tagging.own_words))):
        shared = (doubts.NOT_ASKED, *shared)
    planner, intents = plans.Plans(tagging), []
    for request in requests:
        found = (*shared, *doubts.in_request(request))
        for intent in _intents(tagging, request, planner, is_sure=not found):
            intents.append(_with_doubts(intent, found, is_statement=is_statement))
    wanted = [intent for intent in intents if intent.route != "general"]
    is_dropped = len(wanted) < len(intents) and any(request.spans for request in requests if request.act in NO_REQUEST)
    return [
        replace(intent, doubts=(*intent.doubts, doubts.UNSURE)) if is_dropped else intent for intent in wanted
    ] or intents[:1]


def _with_doubts(intent: Intent, found: tuple[str, ...], *, is_statement: bool) -> Intent:
    if intent.action in (*CREATE_ACTIONS, "routines.create"):
        return replace(intent, loose=is_statement, doubts=tuple(dict.fromkeys((*intent.doubts, *found))))
    return replace(intent, fallback=intent.fallback and _with_doubts(intent.fallback, found, is_statement=is_statement))


def _intents(tagging: Tagging, request: Request, planner: plans.Plans, *, is_sure: bool) -> list[Intent]:
    act = request.act
    if act in (*NO_REQUEST, "find", "person") and (asked := questions.time_elsewhere(tagging.text)):
        return [asked]
    if len(tagging.requests) == 1 and not tagging.pasted and act in (*CREATES, *CHANGES) and _is_wild_guess(request):
        return [questions.unread(tagging.text)]
    if act in plans.ACTS and not (request.spans or is_sure or tagging.pasted) and len(tagging.requests) == 1:
        offer = questions.unread(tagging.text)
        return [replace(offer, route="personal_assistant", guessed_as=(topic(tagging), "write"))]
    if act in plans.ACTS:
        planned = planner.intents(request)
        news = changes.as_news(tagging, request) if len(planned) == 1 and act in ("event", "task") else None
        return [replace(news, fallback=planned[0])] if news else planned
    if act in QUESTIONS:
        return [questions.question(tagging, request)]
    if act == "watch":
        return library.watch(tagging, request)
    if act in CHANGES:
        intents = changes.intents(tagging, request, is_sure=is_sure)
        return intents or [Intent("general.unchanged", guessed_as=("tasks", "write"), loose=True, doubtful=True)]
    builders = {"note": library.note, "contact": library.contact, "link": library.link, "routine": library.routine}
    if act in builders:
        return [builders[act](tagging, request) or questions.unread(tagging.text)]
    return [questions.no_request(tagging, request)]


def _is_wild_guess(request: Request) -> bool:
    """Whether nothing speaks for its act: it has no time, and others are together likelier."""
    return request.acts[request.act] < 0.5 and not request.all(*TIME_TAGS)


def topic(tagging: Tagging) -> str:
    """Name the kind of record that a message is most likely about."""
    act = tagging.requests[0].act
    act = "event" if act in CHANGES and tagging.requests[0].all("was", "when", "shift") else act
    others = {"task": "tasks", "shop": "tasks", "agenda": "events", "free": "events", "person": "people"}
    return {**_TOPICS, **others, "tasks": "tasks", "reminders": "reminders"}.get(act, "general")
