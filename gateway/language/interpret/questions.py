"""Builds the intents that read, and those for a message that asks for nothing of ours."""

import re
from dataclasses import replace
from typing import Any

from gateway.language import keywords, places, words
from gateway.language.intents import Intent, Route, Target
from gateway.language.interpret import doubts
from gateway.language.interpret.times import TimeReading, read_spans
from gateway.language.slots import errands, people, targets
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Text
from gateway.language.times.parts import Parts
from gateway.language.times.resolution import resolve_span

_ELSEWHERE: dict[str, tuple[str, Route]] = {
    "mailread": ("mail.read", "email"),
    "mailwrite": ("mail.write", "email"),
    "workread": ("workspace.read", "workspace"),
    "workwrite": ("workspace.write", "workspace"),
    "help": ("general.help", "general"),
}
_SURE_CHAT, _SURE_QUESTION = 0.8, 0.9
_THE_TIME = re.compile(r"(?i)\bwhat(?: time is it|['’]?s the time| is the time)\b.*\b(?:there|for (?:her|him|them))\b")
_PLACE_NAME = re.compile(r"(?<=\w )([A-Z]\w+(?: [A-Z]\w+)?)|\bin (\w+)")
_TASK_WORDS = words.word_set("task tasks todo todos due deadline deadlines overdue list dos")
_DONE_YET = re.compile(
    r"(?i)\b(?:did|was|has|have)\b.*\blast\b(?! (?:week|month|year|night))|\blast time\b|\blong since\b"
)
_HOW_LONG = re.compile(
    r"(?i)\bhow (?:many (?:days|weeks|months|sleeps)|(?:long|far)\b.*\b(?:until|till?|before|to go|away))\b"
)
_AT_PRESENT = re.compile(r"(?i)(?:for )?(?:the|my) day|(?:right )?now|currently|at (?:the moment|present)")
_ABOUT_US = words.word_set("you your help bot how commands")


def question(tagging: Tagging, request: Request) -> Intent:
    text, act = tagging.text, request.act
    reading = read_spans(tagging, request.all("when", "shared"))
    if reading.unread and _AT_PRESENT.fullmatch(reading.unread):
        reading = TimeReading(None if act == "tasks" else Parts(day=text.local.today))
    when = resolve_span(reading.parts, text.local) if reading.parts and not reading.unread else None
    dated: dict[str, Any] = {"when": when} if when else {}
    search = Intent("search.answer", {"text": text.raw}, loose=True)
    if act == "person":
        search = Intent("search.answer", {"text": text.raw, "likely": "people"}, guessed_as=("people", "read"))
        name = people.without_possessive(text.cut(span)) if (span := request.first("name")) else None
        return Intent("people.show", {"name": name}, loose=True, fallback=search) if name else search
    if act == "find":
        span = request.first("target")
        if span is None:  # "And where?"
            is_bare = not keywords.telling_words(text) and when is None
            return Intent("items.show", {"target": Target()}, tentative=True, fallback=search) if is_bare else search
        by_name, target = Intent("search.find", {"text": text.cut(span)}, loose=True), targets.named(text, span)
        lookup = Intent("items.show", {"target": target}, loose=True, tentative=True)
        lookup = replace(lookup, fallback=replace(search, fallback=by_name))
        if _DONE_YET.search(text.raw):
            return Intent("items.last_time", {"target": target}, loose=True, tentative=True, fallback=lookup)
        if _HOW_LONG.search(text.raw):
            return Intent("items.countdown", {"target": target}, loose=True, tentative=True, fallback=lookup)
        return lookup
    if act == "tasks":
        listed: dict[str, Any] = {}
        if (span := request.first("list")) and errands.list_name(text, span, listed) and listed["list"]:
            dated["list"] = listed["list"]
    act = "agenda" if when and act != "free" and "list" not in dated and request.acts[act] < _SURE_CHAT else act
    if act == "tasks" and when and "list" not in dated and _TASK_WORDS.isdisjoint(text.words(text.whole)):
        act = "agenda"  # "What am I meant to do on Saturday?" is about all of that day.
    action = {"agenda": "agenda.show" if when else "events.list", "free": "agenda.free"}.get(act, f"{act}.list")
    if reading.unread and not when:  # Some other days' answer would be worse than none.
        return Intent(
            "general.explain", {"text": f"{doubts.unread(reading.unread)} Name a day or some dates."}, doubtful=True
        )
    among_tasks = (
        Intent("search.find", {"text": dated["list"], "kind": "tasks"}, tentative=True) if "list" in dated else None
    )
    asks_advice = "should" in tagging.own_words  # A list is only the best that we can do with no model.
    is_doubtful = request.acts[act] < _SURE_QUESTION or asks_advice
    return Intent(action, dated, loose=True, fallback=among_tasks, doubtful=is_doubtful)


def time_elsewhere(text: Text) -> Intent | None:
    """Read a question for the time whose place stands apart: "Bo is in Lima, what time is it there?"."""
    named = _PLACE_NAME.finditer(text.raw) if _THE_TIME.search(text.raw) else ()
    place = next((name for match in named if places.find(name := match[1] or match[2])), None)
    return Intent("general.time", {"place": place}, "general") if place else None


def no_request(tagging: Tagging, request: Request) -> Intent:
    text = tagging.text
    is_about_us = request.acts["help"] >= _SURE_CHAT and not _ABOUT_US.isdisjoint(text.words(text.whole))
    if request.act in _ELSEWHERE and (request.act != "help" or is_about_us):
        action, route = _ELSEWHERE[request.act]
        return Intent(action, route=route, loose=True, doubtful=request.act == "help")
    if request.act == "foreign":
        return Intent("general.unsure", {"text": text.raw, "why": "foreign"}, "general", loose=True)
    if request.act == "chat" and not text.raw.endswith("?") and request.chance(("chat", "outside")) >= _SURE_CHAT:
        return Intent("general.unsure", {"text": text.raw, "why": "chat"}, "general", loose=True)
    return unread(text)


def unread(text: Text) -> Intent:
    """Offer to keep a message that was not understood. A question is first tried on the user's records."""
    if not any(map(str.isalnum, text.raw)):
        return Intent("general.unsure", route="general", loose=True)
    when, taken = keywords.time_in(text)
    arguments = {"text": text.raw, "title": text.cut(text.whole, taken) or None, "when": when}
    offer = Intent(
        "general.unsure", arguments | ({"why": "question"} if text.is_question else {}), "general", loose=True
    )
    if text.is_question or words.QUESTION_WORDS.intersection(text.words(text.whole)[:3]):
        return Intent("search.answer", {"text": text.raw}, loose=True, fallback=offer, tentative=True)
    return offer
