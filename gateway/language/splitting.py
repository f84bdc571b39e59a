"""Parts a message into exact sentences that stand side by side. The tagger finds all other requests itself."""

import re
from collections.abc import Callable

from gateway.language import words
from gateway.language.choosing import WHOLE_ACTIONS, Message
from gateway.language.intents import CREATE_ACTIONS, MOST_REQUESTS, Intent
from gateway.language.interpret.doubts import SURE_ACT
from gateway.language.tagger.decoding import Tagging
from gateway.language.tagger.labels import CREATES

_BULLET = re.compile(r"^\s*(?:[-–•*·☐]|\d{1,2}[.)])\s+")
_JOINT = re.compile(r"(?:[.!?;,]?\s+(?:and|plus|also|then)(?:\s+(?:also|then))?,?|[.!?;,])\s+|\s*\n\s*", re.IGNORECASE)
_LONGEST = 300
_MOST_JOINTS = 4


def split(message: Message, read: Callable[[str], Message]) -> list[Message]:
    raw = message.text.raw
    if "\n" in raw and (lines := _exact_lines(raw, read)) and not (message.tagging and message.tagging.pasted):
        return lines
    joints = list(_JOINT.finditer(raw))[:_MOST_JOINTS] if len(raw) <= _LONGEST else []
    if not joints or (message.sentence and message.sentence.action in WHOLE_ACTIONS):
        return [message]
    for joint in joints:
        left, right = raw[: joint.start()], raw[joint.end() :]
        is_open = _is_open(message, joint.end()) and left.count('"') % 2 == 0
        if is_open and _stand_apart(read(left), read(right), whole=message.tagging):
            return [read(left), *split(read(right), read)]
    return [message]


def _exact_lines(raw: str, read: Callable[[str], Message]) -> list[Message]:
    """Return the lines if each is an exact sentence; one more than the most, if there are too many."""
    lines = [_BULLET.sub("", line).strip() for line in raw.split("\n") if line.strip()][: MOST_REQUESTS + 1]
    is_exact = all(len(line) <= _LONGEST and _is_whole(read(line).sentence) for line in lines)
    return [read(line) for line in lines] if is_exact else []


def _is_open(message: Message, offset: int) -> bool:
    """Whether a request could begin here: in the user's own words, and not inside a title, a note or "nag me"."""
    text, tagging = message.text, message.tagging
    at = next((at for at, token in enumerate(text.tokens) if token.start >= offset), None)
    if at is None or any(nag.start <= at < nag.end for nag, _ in text.find_spans("nag", text.whole)):
        return False
    return tagging is None or not (tagging.pasted or tagging.tags.get(at))


def _is_whole(sentence: Intent | None) -> bool:
    """Whether it is an exact sentence that leans on no other for its subject."""
    if sentence is None or sentence.loose or sentence.route == "general" or sentence.arguments.get("known_only"):
        return False
    subject = next(
        (sentence.arguments[name] for name in ("title", "text", "name", "url") if name in sentence.arguments), ""
    )
    return sentence.action not in CREATE_ACTIONS or (subject or "it").lower() not in words.PRONOUNS


def _stand_apart(left: Message, right: Message, whole: Tagging | None) -> bool:
    """Two new records are left to the tagger, which sees what they share."""
    if (second := right.sentence) is None or second.route == "general" or second.tentative:
        return False
    if (first := left.sentence) is None or first.route == "general" or first.tentative:
        return False
    alike = CREATES if second.action in CREATE_ACTIONS else (*CREATES, "change")
    is_one_record = whole and len(whole.requests) == 1 and whole.requests[0].chance(alike) > SURE_ACT
    if is_one_record and (first.loose or second.loose):
        return False
    if first.action in CREATE_ACTIONS:
        return _is_whole(first) and (whole is None or second.action not in CREATE_ACTIONS) and not second.loose
    is_repeated = first.arguments.get("verb") == second.arguments.get("verb") and "target" in second.arguments
    return not (is_repeated and not second.arguments["target"].said and second.arguments["verb"] != "update")
