"""Corrections and taught phrases, and what was refused."""

from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from gateway import timing
from gateway.base import Arguments, ById, Call, NoArguments, NoMatchError, Reply, say
from gateway.language import lessons, words
from gateway.language.intents import Intent
from gateway.language.reading import read
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.history import undo
from store.changelog import changes, history, outside
from store.errors import ActionError
from store.messages import questions, refusals
from store.messages.model import Incoming, heading
from store.queues import inbox
from store.records.base import Record
from store.records.events import Event
from store.records.lessons import Lesson
from store.records.notes import Note
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.search import similarity
from store.text import first_line, join_lines

_MAX_LESSONS = 200
_MAX_LISTED = 20
_JUST_NOW = timedelta(minutes=30)


def _learn(call: Call, lesson: Lesson) -> Lesson:
    known = changes.find(call.scope, Lesson)
    key = (lesson.sort, lesson.said.casefold())
    same = next((old for old in known if (old.sort, old.said.casefold()) == key), None)
    if same is None and len(known) >= _MAX_LESSONS:
        hint = "Ask “what have you learned?” to drop some."
        raise ActionError(f"I can keep {_MAX_LESSONS} things that you have taught me. {hint}")
    return changes.save(call.scope, lesson.but(id=same.id if same else 0))


class Teach(Arguments):
    said: str = Field(min_length=1)
    means: str = Field(min_length=1)


@action("lessons.teach", "write", tool=True)
def teach(call: Call, args: Teach) -> Reply:
    """Learn that some words of the user's stand for others."""
    if len(args.said) > 60 or len(args.means) > 200:
        raise ActionError("A phrase can be 60 characters long, and its meaning 200.")
    if set(similarity.plain_words(args.said)) <= words.SMALL_WORDS | words.PRONOUNS | {"undo", "forget"}:
        raise ActionError(f"“{args.said}” is too common a word to be given another meaning.")
    return say(_learn(call, Lesson(sort="phrase", said=args.said, means=args.means)).describe(call.local))


class Convert(Arguments):
    to: Literal["tasks", "reminders", "events", "notes"]


def _conversion_source(call: Call) -> tuple[Record | None, Incoming | None]:
    """Return the record just spoken of and the message that made it, or only the last message if it made nothing."""
    scope = call.scope
    this_turn = inbox.InboxEntry(scope.turn or 0, scope.user_id, call.channel, Incoming(sent_at=scope.now))
    earlier = inbox.previous_entries(scope, this_turn, 1)
    last = earlier[0].incoming if earlier and call.sent_at - earlier[0].incoming.sent_at < _JUST_NOW else None
    if last and last.kind == "text" and call.last_messages and not call.last_messages[0].about:
        return None, last
    record = call.last_record()
    turn = history.creating_turn(scope, record.ref) if record else None
    return record, inbox.original_message(scope, turn) if turn else None


def _converted_arguments(call: Call, record: Record, to: str, recast: dict[str, Any]) -> dict[str, Any]:
    """Build the new record's arguments from the old one as it is now, which may differ from what was first said."""
    if isinstance(record, Note):
        intent = Intent("notes.create", {"text": record.content})
        arguments = lessons.recast(record.content, intent, to, call.as_sent).arguments
        details = {"details": record.content} if to == "tasks" and "\n" in record.content else {}
        return {**arguments, "title": first_line(arguments["title"], 200), **details}
    assert isinstance(record, Task | Reminder | Event)
    due = record.wakes_at if isinstance(record, Reminder) else record.planned_for
    if to == "notes":
        text = recast.get("text", "")
        body = getattr(record, "details", None) or getattr(record, "description", None)
        return {"text": join_lines(text if record.title in text else record.title, body)}
    when = timing.as_when(due, record.schedule, call.local) if due else None
    original = recast.get("when")
    is_usual_hour = (
        isinstance(original, When) and when is not None and original.start == when.start and not original.timed
    )
    return {"title": record.title, "when": original if is_usual_hour else when}


@action("lessons.convert", "write")
def convert(call: Call, args: Convert) -> Reply:
    """Turn what was just saved into another kind of record, and read that phrasing so from now on."""
    (record, message), scope = _conversion_source(call), call.scope
    text = message.text if message and message.kind == "text" else ""
    local = replace(call.local, now=message.sent_at) if message else call.local
    intent = read(text, local, call.registry.phrasebook).intents[0] if text else None
    phrasing = lessons.phrasing(text, intent, local) if intent else None
    if (record is None and phrasing is None) or (record and record.KIND not in lessons.KINDS):
        raise NoMatchError(say("I'm not sure what you mean, so nothing has changed."))
    if record and args.to == record.KIND:
        return say(f"It is one already: {record.describe(call.local)}", about=(record,))
    arguments = lessons.recast(text, intent, args.to, local).arguments if intent and phrasing else {}
    fresh = replace(call, recent=(), shared=None, replacing=[record.ref] if record else [])
    questions.clear(scope)
    if record:
        arguments = _converted_arguments(call, record, to=args.to, recast=arguments)
    reply = call.actions[f"{args.to}.create"](fresh, **arguments)
    if reply.asking:  # The old one goes only once the new one is made.
        call.replacing.extend(fresh.replacing)
    else:
        undo.delete_replaced(fresh)
    for ref in reply.about if record and outside.among(scope, [record.ref]) else ():
        outside.mark(scope, ref)
    reply = replace(reply, topic=args.to)
    if phrasing is None:
        return reply
    if phrasing.startswith(f"{args.to}."):  # That is how it is read untaught.
        for lesson in changes.find(scope, Lesson, said=phrasing):
            changes.delete(scope, lesson)
        return reply
    lesson = _learn(call, Lesson(sort="phrasing", said=phrasing, means=args.to, example=first_line(text, 80)))
    noun = f"{'an' if args.to == 'events' else 'a'} {call.scope.kinds[args.to].NOUN}"
    promise = f"From now on I'll take “{phrasing.partition(': ')[2]} …” for {noun}."
    lines = (promise, *reply.lines) if reply.asking else (*reply.lines, promise)
    return replace(reply, lines=lines, offers=(*reply.offers, delete.offer("Just this once", id=lesson.id)))


@action("lessons.list", "read", tool=True)
def list_(call: Call, _: NoArguments) -> Reply:
    """List the phrases and corrections that have been learned."""
    learned = changes.find(call.scope, Lesson)[::-1]
    if not learned:
        return say("Nothing yet. Teach me with “when I say EOD I mean 6pm”, or correct me with “no, that was a task”.")
    shown = learned[:_MAX_LISTED]
    offers = tuple(delete.offer(f"Forget “{first_line(lesson.label, 24)}”", id=lesson.id) for lesson in shown)
    lines = (lesson.describe(call.local) for lesson in learned)
    return say(heading("What you have taught me"), *lines, offers=offers, about=tuple(learned))


@action("lessons.delete", "write", tool=True)
def delete(call: Call, args: ById) -> Reply:
    """Forget one thing that was learned."""
    lesson = call.record(Lesson, args.id)
    changes.delete(call.scope, lesson)
    return say(f"Forgotten: {lesson.describe(call.local)}")


class Unlearn(Arguments):
    said: str | None = Field(None, description="Left out, all of it.")


@action("lessons.unlearn", "write", tool=True)
def unlearn(call: Call, args: Unlearn) -> Reply:
    """Forget what was learned about some words."""
    phrase = similarity.plain_words(args.said or "")
    matches = changes.find(call.scope, Lesson)
    if phrase:
        matches = [lesson for lesson in matches if similarity.plain_words(lesson.said.rpartition(": ")[2]) == phrase]
    if not matches:
        raise NoMatchError(say("I have learned no such thing."))
    return say(*(delete(call, id=lesson.id).text for lesson in matches))


@action("lessons.refusals", "read", tool=True)
def refused(call: Call, _: NoArguments) -> Reply:
    """List the latest requests that were refused, with the reasons."""
    newest = refusals.newest(call.scope, 10)
    lines = [f"• {call.local.when(at)}: " + reason.partition("\n")[0] for at, _, reason in newest]
    if not lines:
        return Reply(("I have refused nothing lately.",), outside=True)
    return Reply((heading("What I have refused"), *lines), outside=True)
