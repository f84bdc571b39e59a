"""Reads a request that is meant for other members: "remind Tom at 6", "on the family calendar".

The words that say whom it is for are put in the first person, the rest is read as usual, and its new records get an
audience. Only a member's name counts, so for anyone else a message reads as it would with no members.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from rapidfuzz.distance import OSA

from gateway.language.intents import CREATE_ACTIONS, US, Audience, Intent
from gateway.language.reading import Reading
from gateway.language.sharing import rewordings
from gateway.language.sharing.circle import Circle
from gateway.language.sharing.rewordings import REMIND, Rewording
from gateway.language.slots import targets
from gateway.language.slots.members import split_names
from gateway.language.text import Text

Read = Callable[[str], Reading]

_LONGEST = 400
_PLANS = ("reminders.create", "tasks.create", "events.create")
_OPENING = rf"{REMIND}\b|(?:add|put) .{{1,60}}? (?:to|on) my\b|(?:note|todo):"
_NEXT_REQUEST = re.compile(rf"(?i)(?:[,;.]?\s+(?:and|also|then)(?: also| then)?,?\s+|[.;]\s+|\n)(?={_OPENING})")
_CLAUSE = re.compile(r"[,.;!?]\s+|\s[-–—]\s")
_MOST_CLAUSES = 3
_OURS = re.compile(r"(?i)\b(?:us|we|both|family|shared|joint|share)\b")
_CUES = ("remind", "assign", "calendar", "alternate", "family")
_LOOKALIKES = {"remand", "rewind", "reminds", "resign", "assigns", "calendars", "alternates", "alternated"}


def read(raw: str, read_plain: Read, circle: Circle) -> Reading:
    if not circle.names or len(raw) > _LONGEST:
        return read_plain(raw)
    pieces = _NEXT_REQUEST.split(re.sub(r"\b[a-zA-Z]{5,10}\b", _respelt, raw))
    reworded = [rewordings.find(piece, circle, before=" ".join(pieces[:at])) for at, piece in enumerate(pieces)]
    if not any(reworded):
        return _without_remarks(raw, read_plain, circle)
    readings = [
        _read_one(new, read_plain, circle) if new else read_plain(piece)
        for piece, new in zip(pieces, reworded, strict=True)
    ]
    requests = [reading for reading, new in zip(readings, reworded, strict=True) if new or not _is_remark(reading)]
    intents = tuple(intent for reading in requests for intent in reading.intents)
    return Reading(intents, requests[0].when, any(reading.has_pasted for reading in readings))


def _respelt(word: re.Match[str]) -> str:
    typed = word[0].lower()
    return next((cue for cue in _CUES if OSA.distance(typed, cue) == 1 and typed not in _LOOKALIKES), word[0])


def _is_remark(reading: Reading) -> bool:
    return all(intent.route == "general" for intent in reading.intents)


def _without_remarks(raw: str, read_plain: Read, circle: Circle) -> Reading:
    """Read a message by its one clause about sharing, if the others only give a reason."""
    whole, clauses = read_plain(raw), _CLAUSE.split(raw)
    is_read = any(intent.action.startswith("spaces.") for intent in whole.intents)
    if is_read or not circle.is_touched_by(raw) or raw.lower().startswith("note"):
        return whole
    readings = [read_plain(clause) for clause in clauses] if 1 < len(clauses) <= _MOST_CLAUSES else []
    sharing = [reading for reading in readings if reading.intents[0].action.startswith("spaces.")]
    others = (intent for reading in readings if reading not in sharing for intent in reading.intents)
    if len(sharing) == 1 and not any(intent.action in CREATE_ACTIONS and not intent.loose for intent in others):
        return replace(sharing[0], has_pasted=whole.has_pasted)
    return replace(whole, intents=tuple(_with_hint(intent, raw, circle) for intent in whole.intents))


def _with_hint(intent: Intent, raw: str, circle: Circle) -> Intent:
    """Offer to share a new record, where words about other members were left out of its title."""
    title = intent.arguments.get("title")
    if intent.fallback:
        return replace(intent, fallback=_with_hint(intent.fallback, raw, circle))
    if intent.action not in _PLANS or not title or intent.arguments.get("list") or circle.is_group:
        return intent
    is_ours = bool(_OURS.search(raw)) and not _OURS.search(title)
    names = [] if circle.named_in(title) else circle.named_in(raw)
    if intent.action == "events.create":
        audience = Audience(calendar="") if is_ours or names else None
    else:
        audience = Audience(names=(US,) if is_ours else split_names(names[0])) if is_ours or names else None
    return _for(intent, audience.but(if_given=title)) if audience else intent


def _read_one(rewording: Rewording, read_plain: Read, circle: Circle) -> Reading:
    reading, audience = read_plain(rewording.text), rewording.audience
    first, *others = _addressed(reading.intents, rewording) if rewording.may_be_new else reading.intents
    if audience.calendar is not None and first.action in ("agenda.show", "events.list"):
        arguments = {"calendar": audience.calendar, "when": first.arguments.get("when")}
        first = Intent("spaces.calendar", arguments, fallback=first)
    elif rewording.existing and not others:
        text = Text(rewording.existing, circle.local)
        target = targets.named(text, text.whole)
        target = target.but(in_full=not rewording.may_be_new, may_be_errand=True)
        is_it, is_definite = not (target.words or target.when), text.words(text.whole)[0] in ("the", "my", "our")
        if is_definite or not first.arguments.get("when"):
            how = {"verb": "assign"} if audience.calendar is None else {"verb": "share", "calendar": audience.calendar}
            whose = {"names": audience.names, "takes_turns": audience.takes_turns}
            if not (audience.takes_turns and first.arguments.get("when")):
                first = Intent("spaces.apply", {**how, **whose, "target": target}, fallback=None if is_it else first)
    return replace(reading, intents=(first, *others))


def _addressed(intents: tuple[Intent, ...], rewording: Rewording) -> list[Intent]:
    """Give one request its audience. The message's others may be the user's own business, so they only get a button."""
    audience, plans = rewording.audience, [intent for intent in intents if _last(intent).action in _PLANS]
    if audience == Audience():
        return list(intents)
    fitting = [intent for intent in plans if _last(intent).action == rewording.action]
    fitting = fitting or (plans if audience.calendar is None and len(intents) == 1 else [])
    meant = fitting[0] if fitting and not (fitting[1:] and audience.calendar is not None) else None
    return [
        _for(intent, audience if intent is meant else audience.but(if_given=_last(intent).arguments.get("title") or ""))
        if intent in fitting
        else intent
        for intent in intents
    ]


def _last(intent: Intent) -> Intent:
    return _last(intent.fallback) if intent.fallback else intent


def _for(intent: Intent, audience: Audience) -> Intent:
    if intent.fallback:
        return replace(intent, fallback=_for(intent.fallback, audience))
    return replace(intent, arguments={**intent.arguments, "audience": audience})
