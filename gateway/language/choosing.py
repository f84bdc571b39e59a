"""Chooses among the sentences that fit one request, with the classifier as a check on the loose ones."""

from dataclasses import replace
from functools import cached_property

from gateway.language import classifier, guessing, matching
from gateway.language.intents import Intent
from gateway.language.matching import Match
from gateway.language.text import Text
from store.wording import Local

_ASSENT = 0.3
"""The least chance that the classifier must give a loose sentence's route and effect."""
_ASSENT_IF_EXACT = 0.15


class Request:
    """The words of one request."""

    def __init__(self, raw: str, local: Local) -> None:
        self.text = Text(raw, local)

    @cached_property
    def sentence(self) -> Intent | None:
        """Its best reading by a sentence, with nothing to fall back on."""
        lookups, settled = self._fits
        return lookups[0].intent if lookups and not (settled and lookups[0].sentence.is_tentative) else settled

    @cached_property
    def intent(self) -> Intent:
        """Each reading that depends on what the user has, in turn, and then one that does not."""
        lookups, last = self._fits
        if last is None and not any(map(self._is_surely_ours, lookups)):
            last = guessing.intent(self.text, self._guess)
        for match in reversed(lookups):
            last = replace(match.intent, otherwise=last)
        assert last is not None
        return last

    @cached_property
    def _guess(self) -> classifier.Guess:
        return classifier.guess(self.text)

    @cached_property
    def _fits(self) -> tuple[list[Match], Intent | None]:
        lookups: list[Match] = []
        for match in matching.matches(self.text):
            sentence = match.sentence
            if sentence.is_lookup:
                lookups.append(match)
                if not (sentence.loose or sentence.looks_up):
                    break
            elif not sentence.loose or sentence.telling or self._assents(match):
                return lookups, match.intent
        return lookups, None

    def _assents(self, match: Match) -> bool:
        when = match.intent.arguments.get("when")
        is_exact = match.intent.action == "events.create" and when is not None and when.day_said and when.clock_said
        return self._guess.chance([match.intent.route], "write") >= (_ASSENT_IF_EXACT if is_exact else _ASSENT)

    def _is_surely_ours(self, match: Match) -> bool:
        """Whether "I can't find that" is the right answer when the record is missing."""
        sentence = match.sentence
        if sentence.is_tentative:
            return False
        is_change = sentence.action in ("items.apply", "people.save", "people.forget")
        if is_change and not sentence.loose:
            return True
        return is_change and self._guess.route == "personal_assistant" and self._guess.effect == "write"
