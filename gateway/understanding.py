"""From a message and its situation to intents: a button, the answer to our question, or what the words ask for."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from gateway import answers
from gateway.actions.catalog import ACTIONS
from gateway.language import words
from gateway.language.intents import Intent, Route
from gateway.language.lessons import read_with
from gateway.language.reading import explanation, read_time
from gateway.language.times.when import When
from gateway.situation import Edit, Situation
from store.buttons import Pressed
from store.messages import MAX_MESSAGE, TOO_LONG, Incoming
from store.wording import Local

_ROUTES: dict[str, Route] = {"general": "general", "mails": "email"}


@dataclass(frozen=True)
class Understood:
    intents: tuple[Intent, ...]
    when: When | None = None
    answers: bool = False
    """Whether it is the answer to the pending question."""
    ends_question: bool = False
    press: str | None = None
    """The token of the button that it presses, by a tap or in words."""
    redoes: Edit | None = None
    """What is to be taken back, since this message stands in its place."""


def _unsure(**arguments: Any) -> Understood:
    return Understood((Intent("general.unsure", arguments, "general"),))


@cache
def warm_up() -> None:
    """Builds the grammars and loads the classifier, which a process otherwise does for its first message."""
    for text in ("remind me tomorrow at 3pm to call Sam", "the weather is fine"):
        read_with(text, Local(datetime(2000, 1, 1, tzinfo=UTC), ZoneInfo("UTC")), ())


def understand(incoming: Incoming, situation: Situation) -> Understood | None:
    """None for an edit that asks for nothing new, which needs no answer."""
    text = incoming.text
    if incoming.kind == "press":
        return Understood((), press=text)
    if len(text) > MAX_MESSAGE:
        return Understood((explanation(TOO_LONG),))
    if incoming.contact:
        return Understood(
            (
                Intent(
                    "people.save", {**incoming.contact.model_dump(include={"name", "phones", "emails"}), "is_new": True}
                ),
            )
        )
    if incoming.kind == "forward":
        return _forwarded(incoming, situation)
    if incoming.kind == "edit" and situation.edit:
        return _edited(text, situation.edit, situation)
    if not text:
        return _unsure(why="file" if incoming.file else "attachment" if incoming.kind == "attachment" else "empty")
    if incoming.kind == "text" and (token := answers.button(text, situation)):
        return Understood((), press=token)
    reading, question = read_with(text, situation.local, situation.lessons), situation.question
    if question and (answer := answers.to_question(question, text, reading, situation)):
        return Understood((answer,), answer.arguments.get("when") if reading.when else None, True, True)
    # A question about a time can wait while other things are done. One for a title would swallow the next stray words.
    ends_question = reading.intents[0].action == "general.never_mind" or (
        question is not None and question.wants != "when"
    )
    return Understood(reading.intents, reading.when, ends_question=ends_question)


def pressing(understood: Understood, pressed: Pressed | None, situation: Situation) -> Understood:
    if pressed is None or pressed.action not in ACTIONS:
        return Understood((explanation("That button has expired. Tell me in words what you'd like."),))
    route: Route = _ROUTES.get(pressed.action.partition(".")[0], "personal_assistant")
    is_answer = situation.question is not None and situation.question.choice == pressed.choice
    intents = (Intent(pressed.action, pressed.arguments, route),)
    return replace(understood, intents=intents, answers=is_answer, ends_question=is_answer)


def _forwarded(incoming: Incoming, situation: Situation) -> Understood:
    """Its words are never read. It is what a request about "this" was waiting for, or else a note."""
    question, comment = situation.question, situation.edit
    if question and question.wants == "title" and ACTIONS[question.action].accepts("shared"):
        intent = Intent(question.action, {**question.arguments, "title": "this"})
        return Understood((intent,), answers=True, ends_question=True)
    if comment:
        intent = read_with(comment.was, situation.local, situation.lessons).intents[0]
        if ACTIONS[intent.action].accepts("shared") and intent.arguments.get("title", "").lower() in words.PRONOUNS:
            return Understood((intent,), ends_question=True, redoes=comment)
    if not incoming.text and not incoming.file:
        return _unsure(why="attachment")
    return Understood((Intent("notes.create", {"shared": incoming.shared}),))


def _edited(text: str, edit: Edit, situation: Situation) -> Understood | None:
    """An edited message stands in the place of what it said before, rather than ask for a second thing."""
    reading = read_with(text, situation.local, situation.lessons)
    if text == edit.was or reading.intents == read_with(edit.was, situation.local, situation.lessons).intents:
        return None
    made = [change.after for change in edit.changes if change.after and not change.before]
    first = reading.intents[0]
    if len(made) == 1 and first.loose and f"{made[0].KIND}.update" in ACTIONS:
        update = ACTIONS[f"{made[0].KIND}.update"]
        if update.accepts("when") and (when := read_time(text, situation.local)):  # It was the answer to "when?".
            return Understood((Intent(update.name, {"id": made[0].id, "when": when}),), when)
    if edit.changes and first.action == "general.unsure":
        return Understood((explanation("I couldn't make sense of your edit, so what I saved before is unchanged."),))
    return Understood(reading.intents, reading.when, ends_question=True, redoes=edit)
