"""Finds the routine or brief that some words name.

Their titles are made of everyday words, so "the meeting" or "the check" must not be enough: the words have to say what
kind of routine it is.
"""

import re
from collections.abc import Collection

from gateway.base import Call
from gateway.language.intents import Target
from store.changelog import changes
from store.records import briefs
from store.records.base import Record
from store.records.briefs import Brief, BriefKind
from store.records.routines import Routine
from store.search import similarity

_BRIEF = r"(?:brief|briefing|summary|summaries|digest|rundown)s?"
_WARNING = r"(?:watch|watcher|watches|alert|warning|reminder|notification|ping|message|check)s?"
_NAMES: tuple[tuple[str, tuple[str, ...], BriefKind | None], ...] = (
    (rf"(?:pre ?)?meetings? (?:{_BRIEF}|prep)|pre ?meeting", ("pre-meeting-brief",), "pre_meeting"),
    (rf"follow ?ups? (?:drafts?|routine|{_WARNING})|follow ?ups", ("follow-up-watch",), "follow_up"),
    (rf"(?:week|weekly) (?:reviews?|recap|{_BRIEF})", ("weekly-review",), "weekly_review"),
    (rf"wrap ?ups?|(?:evening|nightly|end of (?:the )?day) (?:recap|{_BRIEF})", ("evening-wrap-up",), "evening"),
    (rf"(?:morning|daily) (?:{_BRIEF}|message|update)", ("morning-brief",), "morning"),
    (r"(?:daily )?agenda checks?|(?:next )?(?:24 ?(?:hours?|h) )?radar", ("next-24-hours-radar",), None),
    (rf"(?:deadlines?|due(?: date| soon)?) {_WARNING}", ("deadline-watch",), None),
    (rf"(?:topic|mention|keyword) {_WARNING}", ("topic-watch",), None),
    (r"scheduled reviews?", ("scheduled-review",), "scheduled_review"),
)
_LOOSE_NAMES: tuple[tuple[str, tuple[str, ...], BriefKind | None], ...] = (
    (r"(?:watch|watcher|watches|alerts|notifications|mentions)", ("topic-watch", "deadline-watch"), None),
    (r"reviews?", ("scheduled-review",), None),
    (r"follow ?up(?: draft)?|drafts?", ("follow-up-watch",), "follow_up"),
    (_BRIEF, ("morning-brief", "pre-meeting-brief", "weekly-review"), None),
)
_POINTING = {"this", "that", "last", "latest"}
_FILLER = {"routine", "routines", "all", "hour", "hours", "h", "day", "days", "default", "plain", "main", "normal"}
_MOST_BRIEFS = 200


def _stems(text: str) -> set[str]:
    ignored = similarity.STOP_WORDS | _FILLER | _POINTING
    return {similarity.stem(word) for word in similarity.plain_words(text) if word not in ignored}


def _readings(text: str) -> list[tuple[tuple[str, ...], BriefKind | None, set[str], bool]]:
    """List each way in which the words name a kind, as (capabilities, kind of brief, other words, is plain)."""
    plain, readings = " ".join(similarity.plain_words(text)), []
    for names, is_plain in ((_NAMES, True), (_LOOSE_NAMES, False)):
        for pattern, capabilities, kind in names:
            for match in re.finditer(rf"\b(?:{pattern})\b", plain):
                readings.append(
                    (capabilities, kind, _stems(f"{plain[: match.start()]} {plain[match.end() :]}"), is_plain)
                )
    return readings


def _own_stems(routine: Routine) -> set[str]:
    return _stems(routine.name.partition(":")[2] or routine.name) | _stems(routine.topic or "")


def _routines(call: Call, text: str, *, is_routine: bool) -> tuple[list[Routine], bool]:
    routines = changes.find(call.scope, Routine)
    for capabilities, _, rest, is_plain in _readings(text):
        of_kind = (routine for routine in routines if routine.capability in capabilities)
        matches = [routine for routine in of_kind if rest <= _own_stems(routine)]
        if not rest and not is_plain:
            matches = [routine for routine in matches if routine.capability == capabilities[0]] or matches
            matches = [] if capabilities == ("follow-up-watch",) and not is_routine else matches
        if matches:
            means_default = not rest and similarity.plain_words(text)[0] != "all"
            return [routine for routine in matches if routine.topic is None and means_default] or matches, is_plain
    wanted = _stems(text)
    exact = [routine for routine in routines if _stems(routine.name) == wanted]
    return exact or [routine for routine in routines if is_routine and wanted and wanted <= _stems(routine.name)], False


def _briefs(call: Call, target: Target, text: str) -> list[Brief]:
    """Find the latest brief that fits."""
    day = target.when.start.date() if target.when and target.when.day_said else None
    when_words = _stems(text) - _stems(target.words or "") if day else set()
    shown_id = next((message.brief for message in call.last_messages if message.brief), None)
    for _, kind, rest, _ in _readings(text):
        if kind or not rest - when_words or re.search(r"brief|review", text, re.IGNORECASE):
            matches = [
                brief
                for brief in briefs.newest(call.scope, _MOST_BRIEFS, kind)
                if rest - when_words <= _stems(brief.title) and (day is None or call.local.date(day) in brief.title)
            ]
            if matches:
                on_show = [brief for brief in matches if brief.id == shown_id and day is None]
                return on_show or [brief for brief in matches if not (brief.topic or brief.event_id)][:1] or matches[:1]
    return []


def resolve(call: Call, target: Target, kinds: Collection[str]) -> tuple[list[Record], bool]:
    """Return what the words could name, and whether they do so plainly enough to rule out other kinds of record."""
    text = target.said or target.words or ""
    if not (_readings(text) or target.kind == Routine.KIND or Routine.KIND in kinds):
        return [], False
    routines, is_plain = list[Routine](), False
    for words in filter(None, (text, None if target.when else target.words)):
        if Routine.KIND in kinds and not routines:
            routines, is_plain = _routines(call, words, is_routine=target.kind == Routine.KIND)
    latest = _briefs(call, target, text) if Brief.KIND in kinds and target.kind is None else []
    is_on_show = bool(latest and call.last_messages and call.last_messages[0].brief == latest[0].id)
    is_pointed_at = bool(_POINTING.intersection(similarity.plain_words(text)))
    is_one_of_many = bool(latest and latest[0].event_id and not text.lower().endswith("s"))
    if latest and (is_pointed_at or (is_on_show and is_one_of_many) or not routines):
        return [*latest], is_on_show or (is_pointed_at and "review" not in text.lower())
    return [*routines], is_plain
