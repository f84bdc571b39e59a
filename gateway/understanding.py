"""From a message and its situation to an intent: a button, the answer to our question, a sentence, or none."""

from dataclasses import dataclass, replace

from gateway.actions.catalog import ACTIONS
from gateway.language import places
from gateway.language.intents import Intent, Route
from gateway.language.reading import Reading, read, read_time
from gateway.language.times.when import When
from gateway.situation import Situation
from store.messages import MAX_MESSAGE, TOO_LONG, Incoming
from store.questions import Question


@dataclass(frozen=True)
class Understood:
    intent: Intent
    when: When | None = None
    ends_question: bool = False
    choice: str | None = None
    """The set of buttons of which this press is the one allowed."""


def explanation(text: str) -> Intent:
    return Intent("general.explain", {"text": text}, "general")


def _unsure(**arguments: object) -> Intent:
    return Intent("general.unsure", arguments, "general")


def understand(incoming: Incoming, situation: Situation) -> Understood | None:
    """None for an edit that left the text as it was, which Telegram sends at times and which needs no answer."""
    text, question = incoming.text, situation.question
    if incoming.kind == "press":
        return _pressed(situation)
    if incoming.kind == "edit" and text == situation.edited_from:
        return None
    if len(text) > MAX_MESSAGE:
        return Understood(explanation(TOO_LONG))
    if incoming.kind in ("forward", "attachment"):
        return Understood(_unsure(why=incoming.kind, title=text or None))
    if not text:
        return Understood(_unsure(why="empty"))
    reading = read(text, situation.local)
    if question and incoming.kind == "text" and (answer := _answer(question, text, reading, situation)):
        return answer
    has_words = any(map(str.isalnum, text)) and not text.startswith("/")
    intent = reading.intent or _unsure(title=reading.title if has_words else None, when=reading.when)
    if situation.made:
        intent = _amending(intent, text, situation)
    # A question about a time can wait while other things are done. One for a title would swallow the next stray words.
    ends_question = intent.action == "general.never_mind" or (question is not None and question.wants != "when")
    return Understood(intent, reading.when, ends_question)


def _pressed(situation: Situation) -> Understood:
    pressed, question = situation.pressed, situation.question
    if pressed is None or pressed.action not in ACTIONS:
        return Understood(explanation("That button has expired. Tell me in words what you'd like."))
    route: Route = "general" if pressed.action.startswith("general.") else "personal_assistant"
    answers = question is not None and question.choice == pressed.choice
    return Understood(Intent(pressed.action, pressed.arguments, route), None, answers, pressed.choice)


def _answer(question: Question, text: str, reading: Reading, situation: Situation) -> Understood | None:
    """None if the message is a new request rather than an answer."""
    local, given = situation.local, dict(question.arguments)
    earlier = When.model_validate(given["when"]) if isinstance(given.get("when"), dict) else None
    is_request = reading.intent is not None and not reading.intent.loose
    when = None
    if question.wants == "when":
        when = read_time(text, local)
        if when is None:
            return None
    elif is_request or text.startswith("/"):
        return None
    elif question.wants == "place":
        if not places.find(text):
            return None
        given["place"] = text
    else:
        given["title"], when = reading.title or (None if reading.when else text), reading.when
        if when and earlier and earlier.clock_said and (earlier.day_said or not when.day_said) and reading.title:
            given["title"], when = text, None  # The time is settled, so one in the title belongs to the title.
    if when:
        given["when"] = when.over(earlier, local) if earlier else when
    return Understood(Intent(question.action, given), when, ends_question=True)


def _amending(intent: Intent, text: str, situation: Situation) -> Intent:
    """An edited message changes the record that it made, rather than make a second."""
    assert situation.made is not None
    if ACTIONS[intent.action].accepts("replaces"):
        return replace(intent, arguments={**intent.arguments, "replaces": situation.made})
    if when := read_time(text, situation.local):  # The message was the answer to "when?".
        return Intent(f"{situation.made.kind}.update", {"id": situation.made.id, "when": when})
    if intent.action == "general.unsure":
        return explanation("I couldn't make sense of your edit, so what I saved before is unchanged.")
    return intent
