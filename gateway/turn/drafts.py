"""A draft: new records that may be a misreading, shown as they would be saved, and saved by a tap or a word."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from gateway.base import Ask, Call, Reply
from gateway.language import words
from gateway.language.intents import CREATE_ACTIONS, Intent, Target
from gateway.language.interpret.doubts import NOT_ASKED, UNSURE
from gateway.language.reading import read_correction
from gateway.language.times.when import When
from gateway.references import resolve
from gateway.references.names import stems
from store.messages.model import Offer
from store.messages.questions import ActionRequest
from store.messages.wording import Local
from store.records.base import Record, Shared
from store.values import Value

SAVE = "drafts.save"
"""What a draft's button and its question store in the place of an action. It stands for the requests that it holds."""

_PLANS = ("reminders.create", "tasks.create", "events.create")
_LABELS = {
    "reminders.create": ("Remind me", "remind reminder me"),
    "tasks.create": ("Add task", "task tasks todo"),
    "events.create": ("Add to calendar", "event calendar diary"),
    "notes.create": ("Keep as a note", "note notes"),
    "people.save": ("Save contact", "contact"),
    "links.create": ("Save link", "link"),
    "routines.create": ("Start it", "start"),
}
_CORRECTABLE = {"title", "location", "minutes", "priority", "all_day"}


class RecordDraft(Value):
    requests: tuple[ActionRequest, ...]
    text: str
    """The message as it was typed."""
    is_pasted: bool = False
    """Whether all of it is somebody else's text, for which an instruction may follow."""

    def intents(self) -> tuple[Intent, ...]:
        return tuple(Intent(request.action, request.arguments) for request in self.requests)

    def as_kind(self, action: str) -> "RecordDraft":
        if action == "notes.create" and not self.is_of(action):
            note = {"shared": self.pasted} if self.pasted else {"text": self.text}
            return self.but(requests=(ActionRequest(action=action, arguments=to_jsonable_python(note)),))
        if self.is_of(action):
            return self
        requests = []
        for arguments in (request.arguments for request in self.requests):
            titles = (arguments.get("title") or arguments.get("text"), *arguments.get("more", ()))
            kept = {name: arguments[name] for name in ("when", "shared", "audience") if name in arguments}
            requests += [ActionRequest(action=action, arguments={"title": title, **kept}) for title in titles]
        return self.but(requests=tuple(requests))

    def is_of(self, *actions: str) -> bool:
        return all(request.action in actions for request in self.requests)

    @property
    def pasted(self) -> Shared | None:
        shared = (request.arguments.get("shared") for request in self.requests)
        return next((Shared.model_validate(text) for text in shared if text), None)

    def offer(self, label: str, typed: str) -> Offer:
        return Offer(label, SAVE, self.model_dump(mode="json"), once=True, typed=tuple(typed.split()))


def _namesake(call: Call, intent: Intent) -> Record | None:
    """Find the saved record that a bare statement of a plan may be news of."""
    title, kind = intent.arguments.get("title"), intent.action.removesuffix(".create")
    is_statement = intent.loose and intent.arguments.get("when") and not call.replacing
    if not (title and is_statement and kind in ("events", "tasks")):
        return None
    records = (hit.record for hit in resolve.resolve(call, Target(words=title), [kind]).sure)
    if kind == "tasks":
        return next((task for task in records if resolve.has_all(title, task)), None)
    return next((event for event in records if set(stems(event.label)) == set(stems(title))), None)


def doubted(call: Call, intent: Intent) -> Intent:
    """Add the doubt that needs the store: that the user has this already."""
    if (record := _namesake(call, intent)) is None:
        return intent
    return replace(intent, doubts=(f"You have one already: {record.describe(call.local)}", *intent.doubts))


def present(call: Call, intents: Sequence[Intent], trial: Reply, text: str) -> Reply:
    """Build the draft's message from the reply that its requests gave when they were tried and rolled back."""
    doubts = (doubt for intent in intents for doubt in intent.doubts if doubt not in (UNSURE, NOT_ASKED))
    reasons = tuple(dict.fromkeys(doubts))[:2]
    if not trial.did_write:  # It lacks a detail, so the question for that is as good as a draft.
        return replace(trial, lines=(*reasons, *trial.lines), is_guess=True)
    requests = (ActionRequest(action=i.action, arguments=to_jsonable_python(i.arguments)) for i in intents)
    draft = RecordDraft(requests=tuple(requests), text=text, is_pasted=NOT_ASKED in intents[0].doubts)
    main = intents[0].action
    is_one_kind = all(intent.action == main or "anchor" in intent.arguments for intent in intents)
    label, typed = _LABELS[main] if is_one_kind else ("Save all", "all")
    offers = [draft.offer(label, f"yes save add {typed}")]
    if len(intents) == 1 and (record := _namesake(call, intents[0])):
        moving = {"id": record.id, "when": intents[0].arguments["when"]}
        offers.append(Offer("Move the one I have", f"{record.KIND}.update", moving, once=True, typed=("move",)))
    is_plain = draft.is_of(*_PLANS) and all("title" in intent.arguments for intent in intents)
    for action in (*(_PLANS if is_plain and is_one_kind else ()), "notes.create"):
        if action != main and (action != "events.create" or all("when" in intent.arguments for intent in intents)):
            offers += [draft.as_kind(action).offer(*_LABELS[action])] if text or action != "notes.create" else []
    return Reply(
        ("Not saved yet. Is this right?", *trial.lines, *reasons),
        tuple(offers),
        asking=Ask(SAVE, draft.model_dump(mode="json"), "correction"),
        topic=trial.topic,
        is_guess=True,
        outside=trial.outside or draft.pasted is not None,
    )


def corrected(draft: RecordDraft, raw: str, intent: Intent, local: Local) -> RecordDraft | None:
    """Return the draft as some words correct it, or None if they are about something else: their `intent`."""
    if intent.action == "lessons.convert":
        return draft.as_kind(f"{intent.arguments['to']}.create")
    subject = intent.arguments.get("title") or intent.arguments.get("text") or intent.arguments.get("name")
    if intent.action in CREATE_ACTIONS and (subject or "").lower() in words.PRONOUNS:  # "Add it to my calendar."
        can_change = intent.action == "notes.create" or (intent.action in _PLANS and draft.is_of(*_PLANS))
        draft = draft.as_kind(intent.action) if can_change else draft
        changes = {"when": intent.arguments["when"]} if intent.arguments.get("when") else {}
        return (_changed(draft, changes, local) if changes else draft) if draft.is_of(intent.action) else None
    if when := read_correction(raw, local, spans=draft.is_of("events.create")):
        return _changed(draft, {"when": when}, local)
    reading: Intent | None = intent
    while reading:
        target, title = reading.arguments.get("target") or Target(), draft.requests[0].arguments.get("title") or ""
        if reading.action == "items.reword" and target.words and target.words.lower() in title.lower():
            at = title.lower().index(target.words.lower())
            reworded = title[:at] + reading.arguments["title"] + title[at + len(target.words) :]
            return _changed(draft, {"title": reworded}, local)
        changes = {name: value for name, value in reading.arguments.items() if name in (*_CORRECTABLE, "when")}
        if reading.arguments.get("verb") == "update" and changes and not target.words:
            return _changed(draft, changes, local)
        reading = reading.fallback
    return None


def _changed(draft: RecordDraft, changes: dict[str, Any], local: Local) -> RecordDraft | None:
    """Change the draft's one record. Where it has several, a correction could mean any."""
    first, *others = draft.requests
    takes = {"tasks.create": {"priority"}, "events.create": {"location", "minutes", "all_day"}}.get(first.action, set())
    if first.action not in _PLANS or changes.keys() - {"title", "when", *takes}:
        return None
    if any("anchor" not in other.arguments for other in others):
        return None
    if "when" in changes and first.arguments.get("when"):
        changes = changes | {"when": changes["when"].applied_to(When.model_validate(first.arguments["when"]), local)}
    return draft.but(requests=(first.but(arguments={**first.arguments, **to_jsonable_python(changes)}), *others))
