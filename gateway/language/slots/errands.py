"""What a reminder or a task is for."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from gateway.language import words
from gateway.language.intents import Anchor
from gateway.language.slots import targets
from gateway.language.slots.titles import Found, take_time, take_title
from gateway.language.text import Span, Text
from gateway.language.times.clocks import from_now
from gateway.language.times.parts import SURE, Parts

_PRIORITIES: dict[tuple[str, ...], str] = {
    (level, name) if level_first else (name, level): priority
    for priority, levels in {"high": "high top", "low": "low", "medium": "medium normal"}.items()
    for level in levels.split()
    for name in ("priority", "prio")
    for level_first in (True, False)
}
_URGENT = {"urgent", "urgently", "important", "asap"}
_USUAL_LEAD = 30
_DETAILS = re.compile(r"\n|(?<=\W)(?:details?|notes?|description) ?:", re.IGNORECASE)
_PLAIN_LISTS = {"", "to do", "todo", "to dos", "todos", "task", "tasks", "things to do", "to", "do", "main", "current"}
_NOT_LISTS = {"reminder", "reminders", "contact", "contacts", "play", "mailing", "email", "calendar", "notes", "links"}


def errand(text: Text, span: Span, found: Found) -> bool:
    """tomorrow to call Sam; to call Sam at 5; for 15 minutes to check the oven; an hour before the dentist"""
    taken = []
    for stretch, minutes in text.find_spans("nag", span):
        # "Until it's done" alone says no interval, so it does not overrule one that was said.
        found["nag_minutes"] = (
            minutes if "nag_minutes" not in found or "every" in text.words(stretch) else found["nag_minutes"]
        )
        taken.append(stretch)
    taken += _countdown(text, span, found) or _anchor(text, span, found, taken)
    take_title(text, span, found, [*taken, *take_time(text, span, found, taken, expected=True)])
    if "instead" in text.words(text.whole)[-2:]:
        found["instead"] = True
    if (
        "nag_minutes" in found
        and (parts := found.get("when"))
        and parts.period
        and parts.period[0] in ("MINUTELY", "HOURLY")
    ):
        found["nag_minutes"] = parts.period[1] * (60 if parts.period[0] == "HOURLY" else 1)
        once = replace(parts, period=None)
        found["when"] = Parts(SURE, elapsed=timedelta(minutes=found["nag_minutes"])) if once.only_qualifies else once
    return True


def telling(text: Text, span: Span, found: Found) -> bool:
    """Theresa about the tickets; the team to bring water"""
    if [*text.words(span), "me"][0] in ("me", "us") or not errand(text, span, found) or "title" not in found:
        return False
    if found["title"].split()[0].lower() in words.ERRAND_VERBS | {"meet"}:
        del found["for_another"]  # "remind call Sam"
    else:
        found["title"] = re.sub(r"^tell (.{1,30}?) of ", r"tell \1 about ", f"tell {found['title']}")
    return True


def _countdown(text: Text, span: Span, found: Found) -> list[Span]:
    positions = text.word_positions(span)
    if positions and "when" not in found and not text.find_spans("lead", span):
        first = positions[text.tokens[positions[0]].word == "for" and len(positions) > 1]
        end, length = text.times.length_at(first) or (span.end + 1, None)
        is_whole = end == span.end or (end < span.end and text.tokens[end].word in (*words.JOINERS, ",", ":", "-"))
        if length and length.elapsed and is_whole:
            found["when"] = from_now(text.local, length, SURE)
            return [Span(span.start, end)]
    return []


def _anchor(text: Text, span: Span, found: Found, taken: list[Span]) -> list[Span]:
    """Only where nothing else says when: in "at 6 to eat an hour before the swim" it is part of the errand."""
    leads = text.find_spans("lead", span)
    if (
        not leads
        and (first := text.word_positions(span)[:2])
        and text.words(span)[:2] in (["before", "my"], ["before", "the"])
    ):
        leads = [(Span(first[0], first[1]), _USUAL_LEAD)]
    for lead, value in leads[:1]:
        minutes, part = value if isinstance(value, tuple) else (value, None)
        if any(
            phrase.start <= lead.start and phrase.end > lead.end for phrase in text.times.within(span.start, span.end)
        ):
            return []  # "3 days before 5 May" is a time by itself.
        ends = (at for at in range(lead.end, span.end) if text.tokens[at].word in ("to", "that", "about", ",", ":"))
        whole = Span(lead.start, min([*ends, *(gap.start for gap in taken if gap.start >= lead.end), span.end]))
        elsewhere: Found = dict(found)
        take_time(text, span, elsewhere, [*taken, whole], expected=lead.start > span.start)
        if "when" not in elsewhere:
            found["anchor"] = Anchor(target=targets.named(text, Span(lead.end, whole.end)), minutes=minutes, part=part)
            return [whole]
    return []


def task(text: Text, span: Span, found: Found) -> bool:
    """send the forms by Friday, high priority"""
    positions = text.word_positions(span)
    marker = (
        _DETAILS.search(text.raw, text.tokens[positions[0]].end, text.tokens[span.end - 1].end) if positions else None
    )
    if marker:
        rest = next((at for at in range(span.start, span.end) if text.tokens[at].start >= marker.end()), span.end)
        if not text.times.exactly(rest, span.end):
            found["details"] = text.as_typed(Span(rest, span.end)) or None
            span = Span(
                span.start, next(at for at in range(span.start, span.end) if text.tokens[at].end > marker.start())
            )
    taken = _priority(text, span, found)
    take_title(text, span, found, [*taken, *take_time(text, span, found, taken)])
    parts = re.split(r",\s+(?:and\s+|then\s+)?|\s+and\s+(?=\S+ )", found.get("title", ""))
    if "," in found.get("title", "") and all(_is_errand(part) for part in parts):
        found["title"], *found["more"] = parts
    return True


def _is_errand(part: str) -> bool:
    return " " in part and part.split()[0].lower() in words.ERRAND_VERBS


def _priority(text: Text, span: Span, found: Found) -> list[Span]:
    positions, said = text.word_positions(span), text.words(span)
    for index, pair in enumerate(pairwise(said)):
        if pair in _PRIORITIES and (index == 0 or said[index - 1] not in words.DETERMINERS):
            found["priority"] = _PRIORITIES[pair]
            lead = index > 0 and said[index - 1] in ("with", "as", "its")
            return [Span(positions[index - lead], positions[index + 1] + 1)]
    if len(said) > 1:
        last = positions[-1 - (said[-2] in ("its", "very") and len(said) > 2)]
        if said[-1] in _URGENT and (text.tokens[last - 1].kind == "mark" or said[-1] not in ("important",)):
            found["priority"] = "high"
            return [Span(last, positions[-1] + 1)]
        if said[0] in _URGENT and text.tokens[positions[0] + 1].kind == "mark":
            found["priority"] = "high"
            return [Span(positions[0], positions[0] + 1)]
    return []


def items(text: Text, span: Span, found: Found) -> bool:
    """milk, eggs and bread. On the plain to-do list they are errands, whose "and" is their own."""
    whole = text.as_typed(span)
    if text.words(span)[-1:] == ["back"]:
        return False  # "Put eggs back on the list" is about the ones that were there.
    if found.get("list", "") is None or not whole:
        return task(text, span, found)
    if "\n" in whole:
        parts = [re.sub(r"^\s*(?:[-–•*·]|\d+[.)])\s*", "", line) for line in whole.split("\n")]
    else:
        task(text, span, found)
        if "more" in found or "title" not in found or _is_errand(found["title"]) or text.tokens[span.start].quoted:
            return True
        parts = [found["title"]]
    pieces = [piece for part in parts for piece in listed(part)]
    if pieces:
        found["title"], *found["more"] = pieces
    return True


def addition(text: Text, span: Span, found: Found) -> bool:
    """A few things after an "and" or "also", with no verb or time: one more for the list."""
    said = text.words(span)
    is_led = (
        span.start > 0
        and text.tokens[span.start - 1].word in ("and", "also")
        and not text.times.within(span.start, span.end)
    )
    is_clause = (
        words.ERRAND_VERBS - {"water"} | words.AUXILIARIES | words.PRONOUNS | {"i", "you", "im", "thanks"}
    ).intersection(said)
    return is_led and not is_clause and items(text, span, found)


def listed(said: str) -> list[str]:
    """The things of "a, b and c". Where there are commas, only the last "and" parts them."""
    *others, last = re.split(r",(?!\d{3})\s*|\s+\+\s+", re.sub(r",\s*(?:and|&)\s+", ", ", said))
    pieces = (*others, *re.split(r"(?i)\s+(?:and|&|n)\s+", last))
    return [piece.strip() for piece in pieces if piece.strip()]


def list_name(text: Text, span: Span, found: Found) -> bool:
    """The "shopping" of "my shopping list". The to-do list is no list at all."""
    positions = text.word_positions(span)
    while positions and text.tokens[positions[0]].word in words.DETERMINERS | {"new", "entire", "whole"}:
        positions = positions[1:]
    said = [text.tokens[at].word for at in positions]
    if " ".join(said) in _PLAIN_LISTS:
        found["list"] = None if said else ""
        return True
    found["list"] = "shopping" if said == ["shopping"] else text.cut(Span(positions[0], positions[-1] + 1)).lower()
    is_clause = {"my", "on", "in", "from", "is", "list", "me", "i", "you", "rid", "and"} | words.QUESTION_WORDS
    return said[-1] not in _NOT_LISTS and not is_clause.intersection(said)


def other_list(text: Text, span: Span, found: Found) -> bool:
    named: Found = {}
    is_list = list_name(text, span, named)
    found["to_list"] = named["list"] or ""
    return is_list


def priority(text: Text, span: Span, found: Found) -> bool:
    """high priority; urgent"""
    said = tuple(text.words(span))
    lesser: dict[tuple[str, ...], str] = {
        ("not", "urgent"): "low",
        ("very", "important"): "high",
        ("very", "urgent"): "high",
    }
    found["priority"] = "high" if said in (("urgent",), ("important",)) else {**_PRIORITIES, **lesser}.get(said)
    return found["priority"] is not None


def level(text: Text, span: Span, found: Found) -> bool:
    found["priority"] = _PRIORITIES.get((*text.words(span), "priority"))
    return found["priority"] is not None or priority(text, span, found)


def priority_in(typed: str) -> str:
    """Read words that are known to give a priority: "no rush", "p1", "top priority"."""
    if level := re.search(r"(?i)\b(?:p|priority ?|!!)([1-4])\b", typed):
        return ("high", "medium", "medium", "low")[int(level[1]) - 1]
    said = set(re.findall(r"[a-z]+", typed.lower()))
    if said & {"low", "lowest", "lower", "no", "not", "non", "whenever", "someday", "isn", "less", "minor", "wait"}:
        return "low"
    return "medium" if said & {"medium", "normal", "mid", "med"} else "high"


def steps(text: Text, span: Span, found: Found, *, at_least: int = 1) -> bool:
    """book the hall, order the cake then send invites; or a line each"""
    typed = re.sub(
        r"(?i)\W+(?:add|put|make) (?:those|them|these) (?:in )?(?:as )?(?:steps|sub-?tasks)\W*$",
        "",
        text.as_typed(span),
    )
    lines = re.split(r"\n|,? (?:and )?then | / | and another(?: one| step)? to | (?=\d[.)] )", typed)
    lines = [re.sub(r"^\s*(?:[-–•*·]|\d+[.)])\s*", "", line).strip(" .") for line in lines]
    parts = [
        part
        for line in lines
        for part in ([line] if "\n" in text.raw.strip() and lines[1:] else re.split(r"[,;] ", line))
    ]
    is_series = "," in lines[-1] and parts[-1] != lines[-1]
    and_next = r"^and | and (?!.* and )" if is_series else rf" and (?=(?:{'|'.join(words.ERRAND_VERBS)})\b)"
    found["steps"] = [step.strip() for step in (*parts[:-1], *re.split(and_next, parts[-1])) if step.strip()]
    return len(found["steps"]) >= at_least
