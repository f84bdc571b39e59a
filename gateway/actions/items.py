"""Requests about "it" or "the dentist", which may be a record of any kind. They find it and pass the request on."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import ConfigDict

from gateway.actions import finding
from gateway.actions.declaring import Action, Arguments, Call, Reply, action, say
from gateway.actions.describing import describe
from gateway.actions.paging import Paged, page
from gateway.language.intents import Target
from routines.agenda import Entry
from store import changes, tasks
from store.messages import Offer
from store.records import Record, Ref, Routine
from store.wording import counted, headline

Verb = Literal["complete", "reopen", "update", "snooze", "skip", "pause", "resume", "delete"]

_MOST_CHOICES = 6
# A reminder has no paused state: "stop this" ends it, and undo brings it back.
_STANDS_IN = {"reminders.pause": "reminders.delete"}
_NEVER_MIND = Offer("Never mind", "general.never_mind", {}, once=True)


class Apply(Arguments):
    """Any further arguments are for the action that is finally run."""

    model_config = ConfigDict(extra="allow")

    verb: Verb
    target: Target = Target()
    kind: str | None = None


@action("items.apply", "write")
def apply(call: Call, given: Apply) -> Reply:
    """Do something to the record that some words, "it" or a place in the last list refer to."""
    extra, target = given.model_extra or {}, given.target.but(kind=given.target.kind or given.kind)
    able: dict[str, Action[Any]] = {}
    for kind in (target.kind,) if target.kind else finding.KINDS:
        name = f"{kind}.{given.verb}"
        declared = call.actions.get(_STANDS_IN.get(name, name))
        if declared and declared.accepts(*extra):
            able[kind] = declared
    if not able:
        return replace(say(f"I can't do that to {target.kind}."), topic=target.kind)
    if target.every:
        reply = _confirm_all(call, given.verb, target.kind)
    elif target.words:
        reply = _by_name(call, given.verb, target.words, able, extra)
    else:
        reply = _by_context(call, given.verb, target, able, extra)
    return replace(reply, topic=reply.topic or next(iter(able)))


def _run(call: Call, ref: Ref, able: dict[str, Action[Any]], extra: dict[str, Any]) -> Reply:
    return replace(able[ref.kind](call, id=ref.id, occurrence=ref.occurrence, **extra), topic=ref.kind)


def _choose(
    call: Call, question: str, records: list[Record], able: dict[str, Action[Any]], extra: dict[str, Any]
) -> Reply:
    shown = records[:_MOST_CHOICES]
    offers = [
        able[record.KIND].offer(f"{number}. {headline(record.label)}", once=True, id=record.id, **extra)
        for number, record in enumerate(shown, 1)
    ]
    lines = [f"{number}. {describe(record, call.local)}" for number, record in enumerate(shown, 1)]
    more = f"…and {len(records) - len(shown)} more: name it more fully." if records[_MOST_CHOICES:] else None
    return say(question, *lines, more, offers=(*offers, _NEVER_MIND), about=tuple(shown))


def _by_name(call: Call, verb: Verb, words: str, able: dict[str, Action[Any]], extra: dict[str, Any]) -> Reply:
    among = (
        tasks.finished(call.scope)
        if verb == "reopen"
        else [one for kind in able for one in finding.current(call, kind)]
    )
    matches = finding.named(words, among)
    if not matches.sure and "tasks" in able and verb in ("complete", "delete"):
        matches = replace(matches, sure=finding.named(words, tasks.finished(call.scope)).sure[:1])
    if len(matches.sure) == 1:
        return _run(call, matches.sure[0].ref, able, extra)
    if matches.sure:
        return _choose(call, "Which one?", matches.sure, able, extra)
    noun = f"a {next(iter(able))[:-1]}" if len(able) == 1 else "anything"
    missing = f"I can't find {noun} called “{words}”, so nothing has changed."
    return _choose(call, f"{missing} Did you mean:", matches.near, able, extra) if matches.near else say(missing)


def _by_context(call: Call, verb: Verb, target: Target, able: dict[str, Action[Any]], extra: dict[str, Any]) -> Reply:
    recent = call.recent
    if target.position:
        listed = next((about for about in recent if len(about) > 1), recent[0] if recent else ())
        if not 0 < abs(target.position) <= len(listed):
            return say("I don't have a list with that in it. Name it, or ask for /tasks or /reminders first.")
        recent = ((listed[target.position - (target.position > 0)],),)
    elif verb == "snooze":  # It is what has gone off that gets snoozed, even if we have spoken of other things since.
        recent = tuple(about for about in recent if about[0].occurrence) or recent
    elif target.kind:
        recent = tuple(about for about in recent if any(ref.kind == target.kind for ref in about))
    refs = list({(ref.kind, ref.id): ref for ref in (recent[0] if recent else ()) if ref.kind in able}.values())
    if len(refs) == 1:
        return _run(call, refs[0], able, extra)
    records = [record for ref in refs if (record := changes.follow(call.scope, ref))]
    if not records and target.kind:
        records = finding.current(call, target.kind)
        if "include_overdue" in extra:
            records = [one for one in records if isinstance(one, Routine) and one.capability == "deadline-watch"]
            if len(records) == 1:
                return _run(call, records[0].ref, able, extra)
    if records:
        return _choose(call, "Which one?", records, able, extra)
    return say("I'm not sure which one you mean, so nothing has changed. Say it again with its name.")


def _confirm_all(call: Call, verb: Verb, kind: str | None) -> Reply:
    if kind is None or verb not in ("delete", "pause"):
        return say("I do that to one thing at a time, so nothing has changed. Tell me which.")
    records = finding.current(call, kind)
    if not records:
        return say(f"You have no {kind}.")
    how_many = counted(len(records), kind[:-1])
    confirm = delete_many.offer(f"Delete {how_many}", once=True, refs=[record.ref for record in records])
    return say(f"Delete all your {kind}? That is {how_many}.", offers=(confirm, _NEVER_MIND))


class DeleteMany(Arguments):
    refs: list[Ref]


@action("items.delete_many", "write")
def delete_many(call: Call, given: DeleteMany) -> Reply:
    """Delete exactly these records, once the user has confirmed it."""
    records = [record for ref in given.refs if (record := changes.follow(call.scope, ref))]
    for record in records:
        changes.delete(call.scope, record)
    kind = given.refs[0].kind
    return replace(say(f"🗑 Deleted {counted(len(records), kind[:-1])}."), topic=kind)


class Find(Paged):
    title: str


@action("items.find", "read")
def find(call: Call, given: Find) -> Reply:
    """Look for tasks and reminders by words in their titles."""
    among = [*finding.current(call, "tasks"), *finding.current(call, "reminders"), *tasks.finished(call.scope)]
    matches = finding.named(given.title, among)
    found = matches.sure or matches.near
    if not found:
        return say(f"I have no task or reminder about “{given.title}”.")
    entries = [Entry(describe(record, call.local), record.ref) for record in found]
    return replace(
        page("I found" if matches.sure else "The nearest I have", entries, find.name, given), topic=found[0].KIND
    )
