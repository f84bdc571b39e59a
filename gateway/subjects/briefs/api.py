"""Writing a brief for a program or the page."""

from dataclasses import replace
from typing import Any

from gateway import time_fields
from gateway.base import Arguments, Call, NoMatchError, Reply
from gateway.fields import Time
from gateway.registry import action
from gateway.subjects.briefs import actions
from routines import kinds
from routines.briefs import writing
from store.errors import FieldError
from store.messages.wording import join_dotted
from store.patches import Id, Short
from store.records import briefs, events
from store.records.briefs import Brief, BriefKind
from store.records.events import Event
from store.records.routines import Routine
from store.time.schedules import Schedule


class BriefRequest(Arguments):
    kind: BriefKind | None = None
    topic: Short | None = None
    event_id: Id | None = None
    occurrence: Time | None = None
    routine_id: Id | None = None


@action("briefs.write", "write", http="/briefs/generate", mcp="generate_brief", on_page=True, returns="record")
def write(call: Call, args: BriefRequest) -> Reply:
    """Write a brief now, and keep it. With no event, a meeting brief is for the next and a follow-up for the last."""
    routine = call.record(Routine, args.routine_id) if args.routine_id else None
    kind = args.kind or (kinds.get(routine.capability).brief_kind if routine else "morning")
    if kind is None:
        raise FieldError("routine_id", "that routine makes no briefs.")
    topic = routine.topic if routine else args.topic or None
    start = time_fields.read_start(call, "occurrence", args.occurrence)[0] if args.occurrence else None
    fields = {"kind": kind, "topic": topic, "event_id": args.event_id, "routine_id": args.routine_id}
    try:
        reply = actions.generate(call, **fields, occurrence=start.first if isinstance(start, Schedule) else None)
    except NoMatchError as error:
        if kinds.for_brief_kind(kind).write_for_meeting:
            raise FieldError("event_id", "there is no meeting to write that for.") from None
        reply = error.reply
    brief = call.record(Brief, reply.brief) if reply.brief else _save_empty(call, fields, reply)
    return Reply(
        (brief.describe(call.local), *([actions.KEPT_EDITED] if brief.edited else ())),
        about=(brief.ref,),
        data=brief.shape(call.local),
    )


def _save_empty(call: Call, fields: dict[str, Any], reply: Reply) -> Brief:
    """Save a brief that says only that there is nothing to say. Unasked, it would not be kept."""
    local, brief = call.local, Brief.model_validate({**fields, "key": "", "title": "", "content": reply.text})
    meeting = None
    if reply.about:
        ref = reply.about[0]
        event = call.record(Event, ref.id)
        meeting = event.occurrence(ref.occurrence or event.schedule.first) or events.next_occurrence(call.scope, event)
    if meeting:
        key = writing.meeting_key(brief.kind, meeting, brief.topic)
    else:
        key = writing.brief_key(brief.kind, local.today, brief.topic)
    name = kinds.for_brief_kind(brief.kind).title(brief.topic)
    title = join_dotted(name, meeting.title if meeting else local.date(local.today))
    link = {"event_id": meeting and meeting.event.id, "occurrence": meeting and meeting.original}
    brief = brief.but(key=key, title=title, made_at=local.now, **link)
    return briefs.save_generated(replace(call.scope, origin="routine"), brief)
