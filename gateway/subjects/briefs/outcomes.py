"""What the user says came of a meeting, as a note and tasks."""

from datetime import datetime

from pydantic import Field

from gateway.base import NEVER_MIND, Arguments, Call, Reply, say
from gateway.language import commitments
from gateway.registry import action
from routines.kinds import follow_up
from store.accounts import conditions
from store.messages.wording import capitalize, join_dotted
from store.records import notes
from store.records.events import Event
from store.records.notes import Note, NotePatch


class Outcome(Arguments):
    id: int
    occurrence: datetime | None = None
    text: str | None = Field(None, min_length=1)


@action("briefs.outcome", "write")
def outcome(call: Call, args: Outcome) -> Reply:
    """Keep what came of a meeting as a note, and make a task of each thing that the user says that they will do."""
    event, local = call.record(Event, args.id), call.local
    if args.text is None:
        return outcome.ask(args, "text", f"What came of it? ({capitalize(event.title)})", NEVER_MIND)
    if commitments.is_nothing(args.text):
        return say("All right, nothing to keep.")
    conditions.set_mark(call.scope, follow_up.ANSWERED)
    title = join_dotted(event.title, local.date(local.date_of(args.occurrence or event.schedule.first)))
    note = call.create(Note, NotePatch.of(title=title, content=args.text), notes.create, notes.update)
    made = [call.actions["tasks.create"](call, **task) for task in commitments.read(args.text, call.as_sent)]
    lines = (note.describe(local), *(line for reply in made for line in reply.lines))
    return Reply(lines, about=(note.ref, *(ref for reply in made for ref in reply.about)), topic=Note.KIND)
