"""Turns a message and its situation into intents: a button, the answer to our question, or what the words ask for."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from gateway.language import commands, pasted, sharing, words
from gateway.language.intents import Intent, Route, explanation
from gateway.language.interpret.doubts import NOT_ASKED
from gateway.language.lessons import read_with_lessons
from gateway.language.matching import Phrasebook
from gateway.language.reading import Reading, read_time
from gateway.language.sharing.circle import Circle
from gateway.language.times.when import When
from gateway.registry import Registry
from gateway.turn import answers, captions, drafts, follow_ups
from gateway.turn.drafts import RecordDraft
from gateway.turn.situation import Edit, Situation
from store.messages.buttons import PressedButton
from store.messages.model import MAX_MESSAGE, TOO_LONG, Incoming
from store.messages.questions import Question
from store.messages.wording import Local
from store.records.base import Shared
from store.records.files import StoredFile

_MOST_OF_A_FILE = 2000
_ROUTES: dict[str, Route] = {"general": "general", "mails": "email"}


@dataclass(frozen=True)
class Understanding:
    intents: tuple[Intent, ...]
    when: When | None = None
    is_answer: bool = False
    """Whether it answers the pending question."""
    ends_question: bool = False
    press: str | None = None
    """The token of the button that it presses, by a tap or in words."""
    edit: Edit | None = None
    """The earlier message to revert, since this one replaces it."""
    text: str = ""
    """The user's own words, which a draft offers to keep as a note."""
    keeps_first: bool = False
    """Whether it keeps a forward or a recording, whatever comes of the intents that are in doubt."""
    has_pasted: bool = False
    """Whether the message holds text that somebody else wrote, whatever it was taken to ask for."""


def _unsure(**arguments: Any) -> Understanding:
    return Understanding((Intent("general.unsure", arguments, "general"),))


def warm_up(phrasebook: Phrasebook) -> None:
    """Build the grammars and load the tagger, which a process otherwise does for its first message."""
    for text in ("remind me tomorrow at 3pm to call Sam", "the weather is fine"):
        read_with_lessons(text, Local(datetime(2000, 1, 1, tzinfo=UTC), ZoneInfo("UTC")), phrasebook, lessons=())


def _read(text: str, situation: Situation, registry: Registry) -> Reading:
    read = partial(read_with_lessons, local=situation.local, phrasebook=registry.phrasebook, lessons=situation.lessons)
    reading = sharing.read(text, read, Circle(situation.members, situation.local))
    has_file = situation.files or any(ref.kind == StoredFile.KIND for about in situation.recent[:1] for ref in about)
    reading = captions.without_false_attach(reading, has_file=bool(has_file))
    return situation.with_plugins(text, reading, situation.local) if situation.with_plugins else reading


def _first_intent(text: str, situation: Situation, registry: Registry) -> Intent:
    return _read(text, situation, registry).intents[0]


def understand(incoming: Incoming, situation: Situation, registry: Registry) -> Understanding | None:
    """Work out what a message asks for. Return None for an edit that asks for nothing new, which needs no answer."""
    text = incoming.text
    if incoming.kind == "press":
        return Understanding((), press=text)
    if len(text) > MAX_MESSAGE:
        return Understanding((explanation(TOO_LONG),))
    if incoming.contact:
        card = incoming.contact.model_dump(include={"name", "phones", "emails"})
        return Understanding((Intent("people.save", {**card, "is_new": True}),))
    if incoming.location:
        return Understanding((Intent("settings.locate", {"location": incoming.location}),), ends_question=True)
    if incoming.kind == "forward":
        return _understand_forward(incoming, situation, registry)
    reading = _read(text, situation, registry) if text else None
    if incoming.file:
        understanding = _understand_file(text, reading, situation)
    elif reading:
        understanding = _understand_text(incoming, reading, situation, registry=registry)
    else:
        return _unsure(why="attachment" if incoming.kind == "attachment" else "empty")
    return understanding and replace(understanding, has_pasted=bool(reading and reading.has_pasted))


def _understand_text(
    incoming: Incoming, reading: Reading, situation: Situation, registry: Registry
) -> Understanding | None:
    text, question = incoming.text, situation.question
    taker = situation.last_messages[0].takes_reply if situation.is_reply and situation.last_messages else None
    if taker and not commands.split(text):
        arguments = {**taker, "arguments": {**taker["arguments"], "text": text}}
        return Understanding((Intent("plugins.run", arguments, otherwise=reading.intents),))
    if incoming.kind == "edit" and situation.edit:
        return _understand_edit(text, reading, situation.edit, situation=situation, registry=registry)
    if incoming.kind == "text" and (token := answers.chosen_button(text, situation)):
        return Understanding((), press=token)
    if question is None and (outcome := follow_ups.read_outcome(text, situation, reading.intents[0])):
        return Understanding((outcome,))
    if about_pasted := _with_pasted_text(text, reading, situation):
        return about_pasted
    if situation.uploads and (ramble := captions.as_ramble(text, reading)):
        return Understanding(ramble, ends_question=True, keeps_first=True)
    if question and question.action == drafts.SAVE:
        if draft := drafts.corrected(
            RecordDraft.model_validate(question.arguments), text, reading.intents[0], situation.local
        ):
            return Understanding(draft.intents(), reading.when, is_answer=True, ends_question=True)
    elif question and (answer := answers.read_answer(question, text, reading.intents[0], local=situation.local)):
        when = answer.arguments.get("when")
        when = when if reading.when and isinstance(when, When) else None
        return Understanding((answer,), when, is_answer=True, ends_question=True)
    if len(reading.intents) == 1:
        earlier = partial(_first_intent, situation=situation, registry=registry)
        reading = replace(
            reading, intents=follow_ups.read(text, situation, reading.intents[0], earlier) or reading.intents
        )
    # A question about a time can wait while other things are done. One for a title would swallow the next stray words.
    cannot_wait = question is not None and question.wants != "when"
    ends_question = cannot_wait or reading.intents[0].action == "general.never_mind"
    return Understanding(reading.intents, reading.when, ends_question=ends_question, text=text)


def _with_pasted_text(text: str, reading: Reading, situation: Situation) -> Understanding | None:
    """Read an instruction and somebody else's text together, where they came as two messages, in either order."""
    first, question, local = reading.intents[0], situation.question, situation.local
    if question and question.wants == "title" and question.action in pasted.INSTRUCTIONS and NOT_ASKED in first.doubts:
        intents = [] if question.arguments.get("when") else pasted.read(text, local, question.action)
        return Understanding(tuple(intents), is_answer=True, ends_question=True, text=text) if intents else None
    draft = RecordDraft.model_validate(question.arguments) if question and question.action == drafts.SAVE else None
    theirs = situation.shared.text if situation.shared else draft.text if draft and draft.is_pasted else None
    if first.action in ("events.create", "people.save") and situation.files and situation.files[0].text:
        theirs = situation.files[0].text[:_MOST_OF_A_FILE]
    if not theirs or len(reading.intents) > 1 or first.action not in pasted.INSTRUCTIONS or first.arguments.get("when"):
        return None
    subject = (first.arguments.get("title") or first.arguments.get("name") or "this").lower()
    is_about_it = subject in words.PRONOUNS or (first.action == "events.create" and not first.loose)
    intents = pasted.read(theirs, local, first.action, text) if is_about_it and "shared" not in first.arguments else []
    if first.action == "tasks.create" and not any(
        intent.arguments.get("when") or intent.arguments.get("list") for intent in intents
    ):
        return None
    if draft and [intent.action for intent in intents] == [request.action for request in draft.requests]:
        intents = [replace(intent, doubts=()) for intent in intents]  # They have seen it, and asked for it.
    if situation.files and situation.shared:  # So that the record gets the file.
        source = Shared(text=theirs, message_id=situation.shared.message_id)
        intents = [replace(one, arguments={**one.arguments, "shared": source}) for one in intents]
    return Understanding(tuple(intents), is_answer=bool(draft), ends_question=True, text=theirs) if intents else None


def understand_press(
    understanding: Understanding, pressed: PressedButton | None, question: Question | None, registry: Registry
) -> Understanding:
    if pressed is None or (pressed.action not in registry.actions and pressed.action != drafts.SAVE):
        return Understanding((explanation("That button has expired. Tell me in words what you'd like."),))
    route: Route = _ROUTES.get(pressed.action.partition(".")[0], "personal_assistant")
    is_answer = question is not None and question.choice == pressed.choice
    intents: tuple[Intent, ...] = (Intent(pressed.action, pressed.arguments, route),)
    if pressed.action == drafts.SAVE:
        intents = RecordDraft.model_validate(pressed.arguments).intents()
    return replace(understanding, intents=intents, is_answer=is_answer, ends_question=is_answer)


def _understand_forward(incoming: Incoming, situation: Situation, registry: Registry) -> Understanding:
    """Take a forward as the "this" of a waiting request, or else as a note and perhaps a draft. It never commands."""
    question, comment, local = situation.question, situation.edit, situation.local
    keep = (Intent(captions.KEEP),) if situation.uploads else ()
    if question and question.wants == "title":
        answer = _pointed_at(
            Intent(question.action, {**question.arguments, "title": "this"}), incoming, local, registry=registry
        )
        if answer:
            return Understanding((*keep, *answer), is_answer=True, ends_question=True)
    if comment:
        intent = _read(comment.old_text, situation, registry).intents[0]
        if (intent.arguments.get("title") or "").lower() in words.PRONOUNS and (
            answer := _pointed_at(intent, incoming, local, registry=registry)
        ):
            return Understanding((*keep, *answer), ends_question=True, edit=comment)
    if not incoming.text and not incoming.file:
        return _unsure(why="attachment")
    is_only_a_file = not incoming.text and any(not upload.refusal for upload in situation.uploads)
    note = () if is_only_a_file else (Intent("notes.create", {"shared": incoming.shared}),)
    if _is_waiting(situation):
        return Understanding((*keep, *note))
    offered = pasted.suggestions(incoming.text, local) or captions.suggestions(situation.files, local)
    return Understanding((*keep, *note, *offered), keeps_first=True, ends_question=True)


def _is_waiting(situation: Situation) -> bool:
    """Whether we have asked a question, whose place a draft would take."""
    return situation.question is not None and situation.question.action != drafts.SAVE


def _understand_file(caption: str, reading: Reading | None, situation: Situation) -> Understanding | None:
    """Keep a file, and do what its caption asks. If that is nothing, offer a draft of what the file itself holds."""
    edit = situation.edit
    intents: tuple[Intent, ...] = (Intent(captions.KEEP),)
    if edit and edit.old_text == caption:
        return None
    if reading:
        if about_it := _with_pasted_text(caption, reading, replace(situation, question=None)):
            return replace(about_it, intents=(*intents, *about_it.intents), edit=edit, text="")
        if len(intents := captions.with_caption(caption, reading)) > 1:
            return Understanding(intents, reading.when, ends_question=True, edit=edit)
    offered = [] if edit or _is_waiting(situation) else captions.suggestions(situation.files, situation.local)
    return Understanding((*intents, *offered), ends_question=bool(offered), edit=edit)


def _pointed_at(intent: Intent, forward: Incoming, local: Local, registry: Registry) -> tuple[Intent, ...]:
    """Complete a request whose "this" is a forward. An event or a contact is read out of its words."""
    is_read = intent.action in ("events.create", "people.save") and not intent.arguments.get("when")
    if is_read and (intents := pasted.read(forward.text, local, intent.action)):
        return tuple(intents)
    return (intent,) if registry.actions[intent.action].accepts("shared") else ()


def _understand_edit(
    text: str, reading: Reading, edit: Edit, *, situation: Situation, registry: Registry
) -> Understanding | None:
    """Take an edited message as replacing its earlier version, rather than as a second request."""
    if text == edit.old_text or reading.intents == _read(edit.old_text, situation, registry).intents:
        return None
    if outcome := follow_ups.read_outcome(text, situation, reading.intents[0]):
        return Understanding((outcome,), edit=edit)
    created = [change.after for change in edit.changes if change.after and not change.before]
    first = reading.intents[0]
    if len(created) == 1 and first.loose and f"{created[0].KIND}.update" in registry.actions:
        update = registry.actions[f"{created[0].KIND}.update"]
        if update.accepts("when") and (when := read_time(text, situation.local)):  # It was the answer to "when?".
            return Understanding((Intent(update.name, {"id": created[0].id, "when": when}),), when)
    if edit.changes and first.action == "general.unsure":
        return Understanding((explanation("I couldn't make sense of your edit, so what I saved before is unchanged."),))
    return Understanding(reading.intents, reading.when, ends_question=True, edit=edit, text=text)
