"""Reads a request that is meant for other members: "remind Tom at 6", "on the family calendar".

The words that say whom it is for are put in the first person, the rest is read as usual, and its new records get an
audience. Only a member's name counts, so for anyone else a message reads as it would with no members.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from rapidfuzz.distance import OSA

from gateway.language.intents import Audience, Intent
from gateway.language.reading import Reading
from gateway.language.sharing import rewordings
from gateway.language.sharing.circle import Circle
from gateway.language.sharing.rewordings import REMIND, Rewording
from gateway.language.slots import targets
from gateway.language.text import Text

Read = Callable[[str], Reading]

_LONGEST = 400
_PLANS = ("reminders.create", "tasks.create", "events.create")
_NEXT_REQUEST = re.compile(rf"(?i)(?:[,;.]?\s+(?:and|also|then)(?: also| then)?,?\s+|[.;]\s+|\n)(?={REMIND}\b)")
_CLAUSE = re.compile(r"[,.;!?]\s+|\s[-–—]\s")
_MOST_CLAUSES = 3
_CUES = ("remind", "assign", "calendar", "alternate")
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
    return Reading(tuple(intent for reading in requests for intent in reading.intents), requests[0].when)


def _respelt(word: re.Match[str]) -> str:
    typed = word[0].lower()
    return next((cue for cue in _CUES if OSA.distance(typed, cue) == 1 and typed not in _LOOKALIKES), word[0])


def _is_remark(reading: Reading) -> bool:
    return all(intent.route == "general" for intent in reading.intents)


def _without_remarks(raw: str, read_plain: Read, circle: Circle) -> Reading:
    """Read a message by its one clause about sharing, if the others only give a reason."""
    whole, clauses = read_plain(raw), _CLAUSE.split(raw)
    is_read = any(intent.action.startswith("spaces.") for intent in whole.intents)
    if (
        is_read
        or not 1 < len(clauses) <= _MOST_CLAUSES
        or not circle.is_touched_by(raw)
        or raw.lower().startswith("note")
    ):
        return whole
    readings = [read_plain(clause) for clause in clauses]
    sharing = [reading for reading in readings if reading.intents[0].action.startswith("spaces.")]
    is_alone = all(
        one.loose or one.route == "general" for other in readings if other not in sharing for one in other.intents
    )
    return sharing[0] if len(sharing) == 1 and is_alone else whole


def _read_one(rewording: Rewording, read_plain: Read, circle: Circle) -> Reading:
    reading, audience = read_plain(rewording.text), rewording.audience
    first, *others = (_for(intent, audience) for intent in reading.intents) if rewording.may_be_new else reading.intents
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


def _for(intent: Intent, audience: Audience) -> Intent:
    is_its = audience != Audience() and intent.action in (_PLANS if audience.calendar is None else _PLANS[-1:])
    arguments = {**intent.arguments, "audience": audience} if is_its else intent.arguments
    return replace(intent, arguments=arguments, fallback=intent.fallback and _for(intent.fallback, audience))
