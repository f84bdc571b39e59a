"""Chooses between the exact sentences that fit a message and the tagger's reading of it."""

from dataclasses import replace
from functools import cached_property

from gateway.language import matching, new_records
from gateway.language.intents import CREATE_ACTIONS, Intent, Target
from gateway.language.interpret import change_repairs, interpret
from gateway.language.interpret.questions import unread
from gateway.language.matching import Match, Phrasebook
from gateway.language.tagger.decoding import Tagging, tag
from gateway.language.tagger.labels import CHANGES, CREATES, NO_REQUEST
from gateway.language.text import Text
from store.messages.wording import Local

WHOLE_ACTIONS = (
    *("routines.create", "mails.send", "mails.draft", "mails.pick", "predictions.create", "lessons.teach"),
    *("planning.next", "planning.plan", "briefs.generate"),
)
"""All the clauses of such a sentence are its own, though each may look like a request."""

_ASSENT = 0.3
_VETO = 0.9
_SHORT = 6


class Message:
    """The words of a message, or of one of its lines or clauses."""

    def __init__(self, raw: str, local: Local, phrasebook: Phrasebook) -> None:
        self.text, self._phrasebook = Text(raw, local), phrasebook

    @cached_property
    def tagging(self) -> Tagging | None:
        return tag(self.text)

    @cached_property
    def _fits(self) -> tuple[list[Match], Match | None]:
        """The sentences that hold only if the user has the record that they name, and the first that holds anyway."""
        lookups: list[Match] = []
        for match in matching.matches(self.text, self._phrasebook.grammar):
            if not match.sentence.is_lookup:
                return lookups, match
            lookups.append(match)
            if not (match.sentence.loose or match.sentence.looks_up):
                break
        return lookups, None

    @property
    def sentence(self) -> Intent | None:
        """Its best reading by a sentence, with nothing to fall back on."""
        lookups, settled = self._fits
        best = lookups[0] if lookups and not (settled and lookups[0].intent.tentative) else settled
        return best.intent if best else None

    @property
    def has_pasted(self) -> bool:
        return not self._is_exact and self.tagging is not None and self.tagging.pasted is not None

    @property
    def _is_exact(self) -> bool:
        lookups, settled = self._fits
        return settled is not None and not lookups and _is_beyond_doubt(self.text, settled)

    def intents(self) -> list[Intent]:
        lookups, settled = self._fits
        if settled and self._is_exact:
            return [settled.intent]
        if (tagging := self.tagging) is None:
            last = settled.intent if settled and not _needs_assent(settled) else unread(self.text)
            return [_chain(lookups, None if not settled and any(map(_is_command, lookups)) else last)]
        lookups = [match for match in lookups if _may_look_up(tagging, match)]
        if lookups and _says_more(tagging):
            lookups = [
                match
                for match in lookups
                if _takes_steps(match) or not match.intent.action.startswith(("items.", "tasks."))
            ]
        if settled and _needs_assent(settled) and not _may_be_mail(tagging):
            settled = None
        if settled and settled.intent.action.startswith("search.") and tagging.requests[0].acts["agenda"] > _VETO:
            settled = None  # "Remind me what I have on Friday."
        if settled and tagging.pasted and (tagging.pasted.start <= 1 or settled.intent.action == "lessons.teach"):
            settled = settled if settled.intent.action in CREATE_ACTIONS else None  # Pasted words never command.
        if settled and settled.intent.action in CREATE_ACTIONS:
            first, *others = new_records.choose(tagging, settled.intent)
        elif settled and (settled.intent.action in WHOLE_ACTIONS or not (tagging.pasted or tagging.requests[1:])):
            first, others = settled.intent, []
        else:
            first, *others = interpret(tagging)
        if all(match.sentence.loose for match in lookups):
            if others:
                return [first, *others]
            if lookups and not settled and _outranks(tagging, first, lookups[0].intent):
                return [_ending_with(first, _chain(lookups, None))]
        if others and all(match.sentence.unlikely or match.intent.action == "trips.create" for match in lookups):
            return [replace(_chain(lookups, None), otherwise=(first, *others))]
        return [_chain(lookups, None if not settled and any(map(_is_command, lookups)) else first)]


def _is_beyond_doubt(text: Text, match: Match) -> bool:
    """Whether a sentence has no open slot, or only one for words that are not read: the tagger need not run."""
    is_closed = not any(isinstance(value, str) and " " in value for value in match.intent.arguments.values())
    return not match.sentence.loose and is_closed and match.intent.action not in CREATE_ACTIONS and len(text.raw) < 60


def _needs_assent(match: Match) -> bool:
    return match.sentence.loose and not match.sentence.telling


def _may_be_mail(tagging: Tagging) -> bool:
    """With a day, a list or another request beside it, "email Ana about the lease" is an errand for later."""
    first, *others = tagging.requests
    is_bare = (
        first.act == "task" and not others and not first.all("when", "list", "priority") and not first.all("title")[1:]
    )
    return is_bare or first.acts["mailwrite"] >= _ASSENT


def _is_command(match: Match) -> bool:
    """Whether "I can't find that" is the right answer when the record is missing."""
    sentence = match.sentence
    is_named = sentence.action in ("items.apply", "people.save", "people.forget")
    return is_named and not (sentence.loose or sentence.unlikely)


def _takes_steps(match: Match) -> bool:
    return "steps" in match.intent.arguments or match.intent.arguments.get("verb") == "split"


def _takes_all(match: Match) -> bool:
    """Whether its open slot is meant to hold what looks like further requests."""
    return "text" in match.intent.arguments or _takes_steps(match) or match.intent.action.startswith("trips.")


def _may_look_up(tagging: Tagging, match: Match) -> bool:
    """Refuse a change that rests on pasted words, and a loose sentence that the tagger surely takes for chat."""
    first = tagging.requests[0]
    if tagging.pasted:
        return not match.sentence.loose and tagging.pasted.start > 1 and _takes_all(match)
    named = match.intent.arguments.get("target")
    if match.intent.action == "items.reword" and named and named.when and not named.words:
        return False  # "Not this week, Bo is doing it" gives nothing a new name.
    if match.intent.action == "habits.log" and any(other.act in (*CREATES, *CHANGES) for other in tagging.requests[1:]):
        return False
    if not match.sentence.loose:
        return len(tagging.requests) == 1 or _takes_all(match)
    is_long = len(tagging.text.word_positions(tagging.text.whole)) > _SHORT and "name" not in match.intent.arguments
    return not (is_long and first.chance(NO_REQUEST) > _VETO) and len(tagging.requests) == 1


def _says_more(tagging: Tagging) -> bool:
    """Whether a change has an exception, or several new values. A sentence's open slot would swallow the rest."""
    request = tagging.requests[0]
    if request.chance(CHANGES) < _VETO or tagging.requests[1:]:
        return False
    tags = {tagged.tag for tagged in change_repairs.repaired(tagging, request).spans}
    return "except" in tags or (request.act == "change" and len(tags & {"title", *change_repairs.VALUE_TAGS}) > 1)


def _outranks(tagging: Tagging, tagged: Intent, loose: Intent) -> bool:
    """Whether the tagger's change goes ahead of a loose sentence's, whose open slots swallow reasons and bounds."""
    request, arguments = tagging.requests[0], tagged.arguments
    is_sure = tagged.action.startswith(("items.", "events.add")) and not arguments.get("confirm")
    target, named = arguments.get("target") or Target(), loose.arguments.get("target") or Target()
    verb = loose.arguments.get("verb")
    if verb in ("resume", "end") or (verb in ("stop", "delete") and named.when) or "tags" in loose.arguments:
        return False  # The tagger has no acts for these.
    is_name_missed = named.words and not target.words and not any(map(tagging.tags.get, _positions_of(tagging, named)))
    is_less_exact = (
        is_name_missed or (named.position and not target.position) or (named.every and named.when and not target.when)
    )
    has_more = request.act in ("change", "pause") or target.besides or "count" in arguments
    return bool(is_sure and has_more and not is_less_exact)


def _positions_of(tagging: Tagging, target: Target) -> list[int]:
    return [at for at, token in enumerate(tagging.text.tokens) if token.word in (target.words or "").lower().split()]


def _ending_with(intent: Intent, last: Intent) -> Intent:
    return replace(intent, fallback=_ending_with(intent.fallback, last) if intent.fallback else last)


def _chain(lookups: list[Match], last: Intent | None) -> Intent:
    """Link readings so that each is tried if the one before names no record."""
    for match in reversed(lookups):
        last = replace(match.intent, fallback=last)
    assert last is not None
    return last
