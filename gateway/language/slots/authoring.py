"""Reads a request for a routine, whose parts people give in any order: what it does, for what, when, and where to.

Each part claims its words. What stands beside the main cue is the subject, and nothing else of weight may be left over.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gateway.language import words
from gateway.language.grammar import Grammar, Parse
from gateway.language.slots import routines, targets
from gateway.language.slots.titles import Found, add_time, has_colon
from gateway.language.text import Span, Text

_WORTH_A_LOOK = re.compile(
    r"brief|review|summar|recap|digest|rundown|roundup|overview|update|report|follow|radar|agenda check|24 hours|due"
    r"|deadline|mention|watch|(?:comes|crops|pops|shows|turns) up|appears|keep me|prep|context"
    r"|thing (?:new )?(?:about|on|re|con|say)"
)
_LONGEST = 50
_LEADS_IN = words.word_set(
    """for of on about with re regarding covering involving that just only everything focused focusing scoped limited
    mention mentions"""
)
_ARTICLES = words.word_set("the my our")
_CONDITIONS = words.word_set("if unless when whenever")
_TAKE_AN_OBJECT = ("mention", "posted", "review", "reviewing", "scheduled_review")
_DOING = ("inform", "start", "send", "change", "watch")


@dataclass(frozen=True)
class _Cues:
    grammar: Grammar[None]
    kinds: list[dict[str, Any]]
    frame: frozenset[str]
    trailing: frozenset[str]


@cache
def _cues() -> _Cues:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    grammar: Grammar[None] = Grammar(data["phrases"])
    for name, template in data["cues"].items():
        grammar.rule(name, template)(lambda _: True)
    return _Cues(grammar, data["kind"], words.word_set(data["frame"]), words.word_set(data["trailing"]))


class _Request:
    """Places count the words of the message, and not its marks."""

    def __init__(self, text: Text, span: Span) -> None:
        self.text, self.positions = text, text.word_positions(span)
        self.words = ["" if text.tokens[at].quoted else text.tokens[at].word for at in self.positions]
        self.claimed: dict[int, str] = {}
        self._parse = Parse(_cues().grammar, self.words, None)

    def find(self, cue: str) -> Iterator[range]:
        for at in range(len(self.words)):
            for end, _ in self._parse.read(cue, at)[:1]:
                yield range(at, end)

    def first(self, cue: str) -> range | None:
        return next(self.find(cue), None)

    def claim(self, places: range, name: str) -> None:
        self.claimed |= dict.fromkeys(places, name)

    def is_free(self, places: range) -> bool:
        return not any(place in self.claimed for place in places)

    def span(self, places: range) -> Span:
        return Span(self.positions[places[0]], self.positions[places[-1]] + 1)

    def places(self, span: Span) -> range:
        inside = [place for place, at in enumerate(self.positions) if span.start <= at < span.end]
        return range(inside[0], inside[-1] + 1)

    def opens_a_clause(self, place: int) -> bool:
        tokens, at = self.text.tokens, self.positions[place]
        between = self.text.raw[tokens[self.positions[place - 1]].end : tokens[at].start] if place else ","
        return bool(re.search(r"[,;!?]|\. | [-–—] ", between))


def routine(text: Text, span: Span, found: Found) -> bool:
    said = text.words(span)
    is_condition = said[:1] == ["when"] and "?" not in text.raw and said[1:2] not in (["is"], ["are"], ["did"], ["do"])
    is_asked = text.is_question and not is_condition and said[:1] not in (["can"], ["could"], ["would"])
    if is_asked or len(said) > _LONGEST or not _WORTH_A_LOOK.search(" ".join(said)):
        return False
    if text.words(text.whole)[0] == "no" and text.tokens[1].kind != "mark":  # That "no" is no courtesy.
        return False
    whole = _Request(text, span)
    is_a_reminder = whole.first("inform") and whole.first("to_do")
    if is_a_reminder or whole.first("other_request") or any(match.start == 0 for match in whole.find("other_opening")):
        return False
    for kind in _cues().kinds:
        for names in (combination.split() for combination in kind["cues"]):
            read: Found = {"capability": kind["capability"]}
            if all(map(whole.first, names)) and _read(whole, names, read, must_repeat=kind.get("repeats", False)):
                found.update(read)
                return True
    return False


def by_cues(text: Text) -> Found | None:
    """Tell the capability from the cues alone, for a message that the tagger takes for a routine."""
    request = _Request(text, text.whole)
    kinds = (kind for kind in _cues().kinds if any(request.first(cues.split()[-1]) for cues in kind["cues"]))
    fitting = [kind for kind in _cues().kinds if any(all(map(request.first, cues.split())) for cues in kind["cues"])]
    if (kind := next(iter(fitting), None) or next(kinds, None)) is None:
        return None
    found: Found = {"capability": kind["capability"]}
    _take_delivery(request, found)
    if kind["capability"] == "deadline-watch":
        _take_window(request, found)
    return found


def _read(request: _Request, names: list[str], found: Found, *, must_repeat: bool) -> bool:
    request.claimed, capability = {}, found["capability"]
    anchor = request.first(names[-1]) or range(0)
    for name in reversed(names):
        request.claim(next(filter(request.is_free, request.find(name)), range(0)), name)
    _take_delivery(request, found)
    if capability == "deadline-watch":
        _take_window(request, found)
    if capability == "pre-meeting-brief":
        _take_length(request, found, "lead_minutes")
    if capability not in ("pre-meeting-brief", "follow-up-watch") and not _take_timing(request, found):
        return False
    subject = _subject(request, anchor, names[-1])
    if subject:
        request.claim(subject, "subject")
        found["topic"] = request.text.cut(request.span(subject)).strip("\"“”'‘’")
    for name in (*_DOING, *names):
        for places in filter(request.is_free, request.find(name)):
            request.claim(places, name)
    doing = set(request.claimed.values())
    if subject and _is_a_day(request, subject):
        return False  # "Yesterday's brief" is one that is kept.
    if must_repeat and not ("when" in found and found["when"].repeats):
        return False
    if "change" in doing and capability not in ("morning-brief", "evening-wrap-up", "weekly-review"):
        return False  # That is for one that exists, which is found by its name.
    if (
        subject
        and subject.start < anchor.start
        and not doing.intersection(_DOING)
        and names[-1] in ("morning", "weekly", "reviewing")
    ):
        return False  # "Design review every Friday" is a meeting.
    is_wanted = len(found) > 1 or doing.intersection(("start", "inform", "watch")) or len(names) > 1
    is_whole = (
        subject or capability not in ("topic-watch", "scheduled-review") or names[-1] in ("posted", "scheduled_review")
    )
    return bool(is_wanted and is_whole) and _is_all_read(request, spare=len(names) > 1)


def _is_a_day(request: _Request, subject: range) -> bool:
    said = request.text.cut(request.span(subject))
    meant = targets.named(request.text, request.span(subject))
    return meant.when is not None and meant.words is None and not said.isdigit()


def _take_delivery(request: _Request, found: Found) -> None:
    for name in ("not_via", "via", "store"):
        for places in filter(request.is_free, request.find(name)):
            if name == "via":
                found["delivery"] = routines.channel_in(" ".join(request.words[places.start : places.stop]))
            request.claim(places, name)
    if request.words[:2] == ["telegram", "me"]:
        found["delivery"] = "telegram"


def _take_length(request: _Request, found: Found, name: str) -> None:
    """Not the "2 hours" of "every 2 hours". A unit alone counts after "next": "in the next week"."""
    for place, word in enumerate(request.words):
        before, at = request.words[place - 1] if place else "", request.positions[place]
        length = request.text.times.length_at(at)
        if length is None and (before == "next" or word == "week") and (unit := request.text.times.unit(at, at + 1)):
            length = at + 1, unit
        if length and before not in ("every", "each", "at") and place not in request.claimed and length[1].minutes >= 1:
            request.claim(request.places(Span(at, length[0])), name)
            found[name] = length[1].minutes if name == "lead_minutes" else max(1, round(length[1].minutes / 60))
            return


def _take_window(request: _Request, found: Found) -> None:
    _take_length(request, found, "due_within_hours")
    if request.first("overdue"):
        found["include_overdue"] = not request.first("no_overdue")
    for name in ("no_overdue", "overdue", "due"):
        for places in request.find(name):
            request.claim(places, name)
    for place, word in enumerate(request.words):
        if word in ("tomorrow", "today", "include", "included", "including", "plus"):
            request.claim(range(place, place + 1), "window")


def _take_timing(request: _Request, found: Found) -> bool:
    """Repeats, times of day and "on Friday". Other day-like words belong to the subject, as in "the May campaign"."""
    text = request.text
    for place, at in enumerate(request.positions):  # "A monthly review", where the time reader would see a title.
        is_adjective = (
            request.words[place].endswith("ly") and place not in request.claimed and place + 1 in request.claimed
        )
        if is_adjective and (parts := text.times.exactly(at, at + 1)) and parts.repeats and add_time(found, parts):
            request.claim(range(place, place + 1), "when")
    taken = [request.span(range(place, place + 1)) for place in request.claimed]
    for piece in request.span(range(len(request.words))).without(taken):
        at = piece.start
        while at < piece.end:
            phrase = next(iter(text.times.within(at, piece.end, opens_with_time=True)), None)
            if phrase is None:
                break
            parts, at = phrase.parts, phrase.end
            is_led = phrase.preposition in ("on", "from") or text.tokens[max(0, phrase.start - 1)].word == "to"
            if (
                parts.repeats
                or parts.run
                or parts.clocks
                or parts.start
                or (is_led and parts.weekdays)
                or parts.only_qualifies
            ):
                if not add_time(found, parts):
                    return False
                request.claim(request.places(Span(phrase.start, phrase.end)), "when")
    return "when" not in found or not found["when"].only_qualifies


def _stops(request: _Request) -> set[int]:
    """Where a subject cannot go on: what is claimed, and a phrase that begins the asking again."""
    asking = (match for name in ("inform", "send", "briefing", "meetings") for match in request.find(name))
    is_plain = ("me", "a", "an", "it", "them", "know", "up", "meetings", "calls")
    return {
        *request.claimed,
        *(match.start for match in asking if set(request.words[match.start : match.stop + 1]) & set(is_plain)),
    }


def _subject(request: _Request, anchor: range, cue: str) -> range | None:
    after = None if cue == "comes_up" else _subject_after(request, anchor, cue)
    places = after or _subject_before(request, anchor, cue)
    return places if _is_telling(request, places) else None


def _is_telling(request: _Request, places: range) -> bool:
    return not {request.words[place] for place in places} <= _cues().frame


def _subject_after(request: _Request, anchor: range, cue: str) -> range | None:
    said, stops, start = request.words, _stops(request), anchor.stop
    stops |= {match.start for match in request.find("comes_up")}
    is_led = cue in _TAKE_AN_OBJECT or said[start - 1] in ("meet", "see", "to")
    while start < len(said) and (start in stops or said[start] in _LEADS_IN | _ARTICLES):
        is_led = said[start] in _LEADS_IN or (is_led and not request.opens_a_clause(start))
        start += 1
    end = start
    while end < len(said) and end not in stops and said[end] not in _CONDITIONS and said[end : end + 2] != ["and", "i"]:
        if request.opens_a_clause(end) and (end > start or said[end - 1] not in _LEADS_IN):
            break
        end += 1
    while end > start and said[end - 1] in _cues().trailing:
        end -= 1
    is_labelled = start < end and has_colon(
        request.text, Span(request.positions[start - 1] + 1, request.positions[start]), {}
    )
    return range(start, end) if (is_led or is_labelled) and _is_telling(request, range(start, end)) else None


def _subject_before(request: _Request, anchor: range, cue: str) -> range:
    said, stops, end = request.words, _stops(request), anchor.start
    while end and (request.claimed.get(end - 1) == "any_task" or (cue == "due" and said[end - 1] in ("is", "are"))):
        end -= 1
    stops |= {match.stop - 1 for name in _DOING for match in request.find(name)}
    ends_it = _CONDITIONS | {"time", "anytime", "for"} if cue == "comes_up" else _cues().frame
    start = end
    while start and start - 1 not in stops and said[start - 1] not in ends_it:
        start -= 1
        if request.opens_a_clause(start):
            break
    return range(start + (start < end and said[start] in _ARTICLES), end)


def _is_all_read(request: _Request, *, spare: bool) -> bool:
    """A clause in which nothing was claimed is a remark, as in "7 is too early, move my brief to 8".

    With `spare`, the cues are so telling that one unknown word is let by.
    """
    unread = 0
    starts = [place for place in range(len(request.words)) if request.opens_a_clause(place)]
    for clause in map(range, starts, (*starts[1:], len(request.words))):
        left = [place for place in clause if place not in request.claimed and request.words[place] not in _cues().frame]
        unread += 0 if request.is_free(clause) and clause.start == 0 else len(left)
    return unread <= spare
