"""Reads a message in the light of what its user has taught."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from gateway.language import keywords
from gateway.language.intents import Intent
from gateway.language.interpret.doubts import UNSURE
from gateway.language.matching import Phrasebook
from gateway.language.reading import Reading, read, read_as, read_time
from gateway.language.text import Text
from store.messages.wording import Local
from store.records.lessons import Lesson
from store.search.similarity import STOP_WORDS, plain_words

KINDS = ("tasks", "reminders", "events", "notes")
_SAVING_ACTIONS = (*(f"{kind}.create" for kind in KINDS), "general.unsure")
_COURTESIES = {"please", "thanks", "hey", "hi", "okay", "also", "oh", "and", "just"}


def _title(intent: Intent) -> str | None:
    """Return the title or text to save, if it is a request to save one thing or was not understood."""
    is_saving = intent.action in _SAVING_ACTIONS and not intent.arguments.get("more")
    return (intent.arguments.get("title") or intent.arguments.get("text")) if is_saving else None


def _last_fallback(intent: Intent) -> Intent:
    """Return the reading that holds when no record is named."""
    return _last_fallback(intent.fallback) if intent.fallback else intent


def phrasing(raw: str, intent: Intent, local: Local) -> str | None:
    """Return a message's pattern: its action, and its words less title and time, or if none are left, its first."""
    if (title := _title(intent := _last_fallback(intent))) is None or intent.arguments.get("shared"):
        return None  # Pasted words teach nothing.
    text = Text(raw, local)
    untimed = text.cut(text.whole, keywords.time_in(text, spans=intent.action == "events.create")[1])
    title_words = set(plain_words(title))
    title_words |= set(plain_words(" ".join(str(intent.arguments.get(name) or "") for name in ("location", "details"))))
    words = [word for word in plain_words(untimed) if word not in _COURTESIES]
    # Only the words that lead up to the title, or failing those, that follow it: the rest vary with it.
    lead = list(takewhile(lambda word: word not in title_words, words))
    frame = lead or [word for word in words if word not in title_words and word not in STOP_WORDS] or words[:1]
    return f"{intent.action}: {' '.join(frame)}"


def recast(raw: str, intent: Intent, kind: str, local: Local) -> Intent:
    """Return the same request, for another kind of record."""
    intent = _last_fallback(intent)
    title, when = _title(intent) or raw, intent.arguments.get("when")
    if kind == "notes":
        start = raw.casefold().find(title.split()[0].casefold())
        return Intent("notes.create", {"text": raw[start:] if when and start >= 0 else title})
    arguments: dict[str, Any] = {"title": title, "when": when}
    if intent.action == "notes.create" and (errand := read_as("errand", title, local)).get("when"):
        arguments = {"title": errand.get("title") or title, "when": errand["when"]}
    return Intent(f"{kind}.create", arguments, doubts=tuple(doubt for doubt in intent.doubts if doubt != UNSURE))


def _with_phrases(raw: str, local: Local, phrasebook: Phrasebook, meanings: Mapping[str, str]) -> Reading:
    """Read with taught phrases replaced. A note keeps its words, as does a title in which a time was left unread."""
    plain = read(raw, local, phrasebook)
    first, last = plain.intents[0], _last_fallback(plain.intents[0])
    if not meanings or first.action.startswith("lessons.") or last.action.startswith(("lessons.", "notes.create")):
        return plain
    alternatives = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    pattern = re.compile(rf"(?i)(?<!\w)(?:{alternatives})(?!\w)")
    used = [meanings[phrase] for phrase in map(str.casefold, pattern.findall(raw)) if phrase in meanings]
    if not used:
        return plain
    taught = read(pattern.sub(lambda match: meanings.get(match[0].casefold(), match[0]), raw), local, phrasebook)
    title = _title(_last_fallback(taught.intents[0])) or ""
    return plain if any(meaning in title and read_time(meaning, local) for meaning in used) else taught


def read_with_lessons(raw: str, local: Local, phrasebook: Phrasebook, lessons: Sequence[Lesson]) -> Reading:
    meanings = {lesson.said.casefold(): lesson.means for lesson in lessons if lesson.sort == "phrase"}
    kinds = {lesson.said: lesson.means for lesson in lessons if lesson.sort == "phrasing"}
    reading = _with_phrases(raw, local, phrasebook, meanings=meanings)
    first = reading.intents[0]
    pattern = phrasing(raw, first, local) if kinds and len(reading.intents) == 1 else None
    # What the tagger makes of a bare statement can differ from what was made of it when the lesson was taught.
    frame = pattern.partition(": ")[2] if pattern else None
    is_bare = first.loose or plain_words(_title(first) or "")[:1] == [frame]
    alike = (said for said in kinds if is_bare and said.partition(": ")[2] == frame)
    if kind := kinds.get(pattern or "") or kinds.get(next(alike, "")):
        return replace(reading, intents=(_with_last_fallback(first, recast(raw, first, kind, local=local)),))
    return reading


def _with_last_fallback(intent: Intent, last: Intent) -> Intent:
    return replace(intent, fallback=_with_last_fallback(intent.fallback, last)) if intent.fallback else last
