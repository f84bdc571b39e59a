"""The entry point of this package: everything that can be told from a message's words alone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache

from gateway.language import commands, estimates, keywords, workspace
from gateway.language.choosing import Message
from gateway.language.intents import MOST_REQUESTS, TOO_MANY, Intent
from gateway.language.interpret import doubts, revisions
from gateway.language.matching import Phrasebook
from gateway.language.slots import SLOTS
from gateway.language.slots.titles import Found
from gateway.language.splitting import split
from gateway.language.tagger.decoding import tag
from gateway.language.text import Text
from gateway.language.times.clocks import from_now
from gateway.language.times.parts import SURE
from gateway.language.times.resolution import resolve_half, resolve_span, resolve_time
from gateway.language.times.when import When
from store.messages.wording import Local
from store.time.schedules import instant, wall_time

_FILLERS = {
    *("okay", "oh", "um", "hmm", "er", "well", "yes", "yeah", "no", "sorry", "actually", "maybe", "perhaps", "please"),
    *("thanks", "thank", "you", "lets", "say", "do", "make", "set", "it", "that", "how", "what", "about", "around"),
    *("i", "meant", "mean", "think", "guess", "then", "instead", "would", "be", "is", "works", "good", "great", "fine"),
    *("remind", "me", "to", "for", "just", "try", "change", "move", "its", "go", "with", "like", "umm", "uh", "idk"),
    *("probably", "should", "will", "sounds", "mate", "ta", "sure", "ideally", "put", "book", "sometime"),
}
_LONGEST_BARE_NAME = 4
# "14:00-15:30" is a range, so with no seconds only a small negative offset is taken for one.
_OFFSET = r"Z|(?<=:\d\d:\d\d)-\d\d:\d\d|\+\d\d:\d\d|(?<=T\d\d:\d\d)-0\d:[03]0"
_MOMENT = rf"((?:19[7-9]|2[01]\d)\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:{_OFFSET})?)"
_ISO = re.compile(rf"{_MOMENT}(?:(?:/| to | [-–] ){_MOMENT})?", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    intents: tuple[Intent, ...]
    when: When | None = None
    """The time that the message names, whether or not its intent uses one."""
    has_pasted: bool = False
    """Whether the message holds text that somebody else wrote."""


def read(raw: str, local: Local, phrasebook: Phrasebook) -> Reading:
    command = commands.read(raw, phrasebook.commands)
    if isinstance(command, Intent):
        return Reading((command,))

    @cache
    def message(words: str) -> Message:
        return Message(words, local, phrasebook)

    def requests(words: str) -> list[Intent]:
        return [intent for piece in split(message(words), message) for intent in piece.intents()]

    intents = _with_estimate(command, local, requests) or requests(command)
    intents = [doubts.with_unread_repeat(intent) for intent in intents]
    has_pasted = message(command).has_pasted
    if len(intents) > MOST_REQUESTS:
        return Reading((TOO_MANY,), has_pasted=has_pasted)
    if len(intents) == 1 and intents[0].route == "workspace":
        intents = [workspace.resolved(command, intents[0], requests)]
    if len(intents) == 1 and intents[0].action in ("mails.list", "mails.open"):
        intents = [workspace.of_mailbox(command, intents[0])]
    first = intents[0]
    if command != raw and first.action == "general.unsure":  # A command that we don't have is nothing to keep.
        return Reading((Intent(first.action, route="general"),), has_pasted=has_pasted)
    when = first.arguments.get("when")
    if not isinstance(when, When) or first.fallback or (first.loose and "title" not in first.arguments):
        when, _ = keywords.time_in(message(command).text)
    return Reading(tuple(intents), when, has_pasted)


def _with_estimate(raw: str, local: Local, requests: Callable[[str], list[Intent]]) -> list[Intent]:
    """Read a message as one new task and how long it will take, if it is that."""
    rest, minutes = estimates.split_off(raw, local) or ("", 0)
    intents = requests(rest) if rest else []
    if len(intents) != 1 or intents[0].action != "tasks.create" or intents[0].arguments.get("more"):
        return []
    new = replace(intents[0], arguments={**intents[0].arguments, "estimate_minutes": minutes})
    # "Writing the report will take an hour" is first of a task that is there already.
    whole = requests(raw)[0] if new.loose else new
    return [replace(whole, fallback=new, otherwise=()) if whole.arguments.get("sure_only") else new]


def _read_iso(raw: str, local: Local) -> When | None:
    """Read an ISO 8601 moment, or two for a range, as a program writes them."""
    if not (match := _ISO.fullmatch(raw.strip())):
        return None
    try:
        moments = [datetime.fromisoformat(stamp.upper()) for stamp in match.groups() if stamp]
        start, *end = (moment.astimezone(UTC) if moment.tzinfo else instant(moment, local.zone) for moment in moments)
    except (ValueError, OverflowError):
        return None
    minutes = (end[0] - start) // timedelta(minutes=1) if end else None
    fault = "That ends before it begins." if minutes is not None and minutes < 1 else None
    return When(start=wall_time(start, local.zone), minutes=minutes, fault=fault)


def read_time(raw: str, local: Local, *, spans: bool = False, first_day: date | None = None) -> When | None:
    """Read words that should be a time and little else: the answer to "when?", or a button's "in 1 hour"."""
    if exact := _read_iso(raw, local):
        return exact
    text = Text(raw, local)
    positions = text.word_positions(text.whole)
    content = [at for at in positions if text.tokens[at].word not in _FILLERS]
    if not content:
        return None
    # A filler next to the time may be part of it, as in "a week" or "about 5".
    for start in dict.fromkeys((content[0], *reversed([at for at in positions if at < content[0]]))):
        if parts := text.times.exactly(start, content[-1] + 1, spans=spans):
            parts = replace(parts, start=parts.start or first_day) if parts.repeats else parts
            return resolve_span(parts, local) if spans else resolve_time(parts, local)
        if length := text.times.length(start, content[-1] + 1):
            return resolve_time(from_now(local, length, SURE), local)
    return None


def read_correction(raw: str, local: Local, *, spans: bool = False) -> When | None:
    """Read words that should be a record's new time and little else. A bare length is not one, but "pm" is."""
    text = Text(raw, local)
    content = [at for at in text.word_positions(text.whole) if text.tokens[at].word not in _FILLERS]
    if content and (half := text.times.number(content[0], content[-1] + 1, "half")) is not None:
        return resolve_half(half // 60, None, local)
    is_length = content and text.find_spans("length", text.whole) and not text.times.within(0, len(text.tokens))
    return None if is_length else read_time(raw, local, spans=spans)


def read_revision(raw: str, local: Local, *, has_gone_off: bool) -> list[Intent]:
    """Read words as new values for the record that we have just shown, if that is all that they hold."""
    tagging = tag(Text(raw, local))
    return revisions.read(tagging, has_gone_off=has_gone_off) if tagging else []


def read_title(raw: str, local: Local) -> str:
    """Read the name in an answer such as "oh, it's for the book club"."""
    text = Text(raw, local)
    tagging = tag(text) if len(text.tokens) > _LONGEST_BARE_NAME else None
    spans = [span for request in tagging.requests for span in request.all("title")] if tagging else []
    return text.cut(spans[0] if len(spans) == 1 else text.whole)


def read_as(slot: str, raw: str, local: Local, **known: object) -> Found:
    """Read all of the words as one slot, as for an answer, and return the arguments that they give."""
    text = Text(raw, local)
    arguments: Found = dict(known)
    SLOTS[slot].read(text, text.whole, arguments)
    resolve = resolve_span if arguments.pop("spans", False) else resolve_time
    return {**arguments, "when": resolve(parts, local)} if (parts := arguments.get("when")) else arguments
