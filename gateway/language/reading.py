"""The way into this folder: everything that can be told from a message's words alone."""

from dataclasses import dataclass

from gateway.language import commands, matching, slots
from gateway.language.intents import Intent
from gateway.language.text import Span, Text
from gateway.language.times.clocks import after
from gateway.language.times.parts import SURE
from gateway.language.times.when import When, settle
from store.wording import Local

_FILLERS = {
    *("okay", "oh", "um", "hmm", "er", "well", "yes", "yeah", "no", "sorry", "actually", "maybe", "perhaps", "please"),
    *("thanks", "thank", "you", "lets", "say", "do", "make", "set", "it", "that", "how", "what", "about", "around"),
    *("i", "meant", "mean", "think", "guess", "then", "instead", "would", "be", "is", "works", "good", "great", "fine"),
    *("remind", "me", "to", "for", "just", "try", "change", "move"),
}


@dataclass(frozen=True)
class Reading:
    intent: Intent | None
    when: When | None = None
    """The time that the message names, whether or not its intent uses one."""
    title: str | None = None
    """The message less that time, for when it turns out to be something to remember."""


def read(raw: str, local: Local) -> Reading:
    command = commands.read(raw)
    if isinstance(command, Intent):
        return Reading(command)
    text = Text(command, local)
    match = matching.match(text)
    if match and "when" in match.intent.arguments and not match.intent.loose:
        return Reading(match.intent, match.intent.arguments["when"])
    found: slots.Found = {}
    whole = Span(0, len(text.tokens))
    slots.SLOTS["errand"].read(text, whole, found)
    parts = found.get("when") or text.times.exactly(whole.start, whole.end)
    return Reading(match.intent if match else None, settle(parts, local) if parts else None, found.get("title"))


def read_time(raw: str, local: Local) -> When | None:
    """For words that should be a time and little else: the answer to "when?", or a button's "in 1 hour"."""
    text = Text(raw, local)
    positions = text.word_positions(Span(0, len(text.tokens)))
    said = [at for at in positions if text.tokens[at].word not in _FILLERS]
    if not said:
        return None
    # A filler next to the time may be part of it, as in "a week" or "about 5".
    for start in dict.fromkeys((said[0], *reversed([at for at in positions if at < said[0]]))):
        if parts := text.times.exactly(start, said[-1] + 1):
            return settle(parts, local)
        if length := text.times.length(start, said[-1] + 1):
            return settle(after(local, length, SURE), local)
    return None
