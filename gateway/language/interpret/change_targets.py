"""Reads which records a change is for: by name, by their time, or as "everything" with what that leaves out."""

import re
from itertools import pairwise
from typing import Any

from gateway.language import words
from gateway.language.intents import Target
from gateway.language.interpret.times import read_spans
from gateway.language.slots import errands, targets
from gateway.language.slots.people import without_possessive
from gateway.language.tagger.decoding import Request, Tagging
from gateway.language.text import Span
from gateway.language.times.resolution import resolve_span

_ALL = words.word_set("everything both all rest")
_ONCE = re.compile(
    r"(?i)\b(?:(?:just|only) (?:for )?(?:this|the) (?:once|one|time)|just once|one[- ]off|back to normal)\b"
)
_FOR_GOOD = re.compile(r"(?i)\b(?:from (?:now|here) on|going forward|permanently|for good|in future)\b")


def read(tagging: Tagging, request: Request) -> list[Target]:
    text, listed = tagging.text, dict[str, Any]()
    named = [_named(tagging, span) for span in request.all("target")]
    if not any(target.words or target.position or target.when or target.every for target in named):
        named = [_unnamed(tagging, request, kind=named[0].kind if named else None)]
    if (span := request.first("list")) and errands.list_name(text, span, listed):
        named = [target.but(list=listed["list"] or None, kind=target.kind or "tasks") for target in named]
    elif named[0].every and not named[0].words and not {"shopping", "groceries"}.isdisjoint(tagging.own_words):
        named = [target.but(list="shopping", kind="tasks") for target in named]
    # In "I got the tea but they had no jam", what was not got needs no leaving out.
    is_of_all = not named[0].words or named[0].every or not _ALL.isdisjoint(tagging.own_words)
    if is_of_all and (besides := tuple(text.cut(span) for span in request.all("except"))):
        named = [target.but(besides=besides, every=True) for target in named]
    is_all = "all" in tagging.own_words and request.act == "delete"
    is_for_good = request.act == "change" and _FOR_GOOD.search(text.raw) is not None
    if is_all or is_for_good or (request.act == "change" and "all of them" in text.raw.lower()):
        named = [target.but(every=bool(target.words) or target.every, for_good=is_for_good) for target in named]
    named = [target.but(once=True) for target in named] if _ONCE.search(text.raw) else named
    times = request.all("was") or (request.all("when", "end") if request.act in ("delete", "skip", "done") else [])
    was = read_spans(tagging, times).parts if request.act != "pause" else None
    if was is None or (was.repeats and request.act == "change") or (request.act == "done" and not named[0].every):
        return named
    return [target.but(when=target.when or resolve_span(was, text.local)) for target in named]


def _named(tagging: Tagging, span: Span) -> Target:
    """The "'s" of "swimming's been moved" is no part of the name."""
    target = targets.named(tagging.text, span)
    return target.but(words=without_possessive(target.words)) if target.words else target


def _unnamed(tagging: Tagging, request: Request, kind: str | None) -> Target:
    """Read "everything", "both" and "my reminders", which the tagger leaves unmarked."""
    said = tagging.own_words
    plurals = [targets.KIND_WORDS[word] for word in said if word in targets.KIND_WORDS and word.endswith("s")]
    pairs = list(pairwise((*said, "")))
    is_all = any(word in _ALL and after not in ("day", "good", "set", "else") for word, after in pairs)
    if request.act == "change" and not request.first("was"):  # Not "change both the day and the time".
        is_all = any(word in (*_ALL, "them") and after in ("to", "of", "back", "by", "") for word, after in pairs)
    is_period = request.act == "delete" and "clear" in said and request.all("was", "when")
    if is_all or is_period or plurals:
        return Target(every=True, count=2 if "both" in said else 1, kind=next(iter(plurals), kind))
    hints = " ".join(word for word in said if word not in words.AUXILIARIES | words.SMALL_WORDS)
    return Target(kind=kind, hints=hints if words.PRONOUNS.isdisjoint(said) and "its" not in said else "")
