"""Generating, listing, showing and editing briefs."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from pydantic import Field

from connectors.services import ProviderError
from gateway.base import Arguments, ById, Call, NoMatchError, Reply, say
from gateway.language.commands import Command
from gateway.language.intents import Target
from gateway.plugins.actions import outside_transaction
from gateway.plugins.background import brief_sections
from gateway.references import resolve
from gateway.references.choices import choices
from gateway.references.paging import Paged, paginate
from gateway.references.resolve import RecordHit
from gateway.registry import action
from routines import kinds
from routines.briefs import research, writing
from routines.briefs.writing import ComposedBrief
from routines.kinds import pre_meeting
from routines.memory.related import Meeting
from routines.runner.context import ScanContext
from store.changelog import changes
from store.errors import ActionError
from store.messages.lists import ListItem
from store.messages.model import Offer, heading
from store.queries import calendar
from store.records import briefs, events
from store.records.briefs import Brief, BriefKind, BriefPatch
from store.records.events import Event
from store.records.routines import Routine
from store.text import join_lines
from store.time.occurrences import Occurrence
from store.values import Internal

_MEETING_WINDOW = timedelta(days=14)
_MAX_LISTED = 200
_NOTHING_NOW = "There is nothing to put in it now."
KEPT_EDITED = "You edited this one, so I've left it as it is."


class Generate(Arguments):
    kind: BriefKind = "morning"
    topic: str | None = Field(None, min_length=1)
    target: Internal[Target | None] = None
    """The meeting. For a meeting brief, words that name none are taken as a subject."""
    event_id: int | None = None
    occurrence: datetime | None = None
    routine_id: int | None = None
    research: bool = Field(False, description="For a meeting: also read its links and its guests' company pages.")


def _context(call: Call, kind: BriefKind, topic: str | None) -> ScanContext:
    """Begin a scan. For the plain morning brief, it has the plug-ins' sections."""
    context, host, user_id = ScanContext(call.scope), call.site.plugins, call.scope.user_id
    if kind == "morning" and not topic and host and host.switched_on(call.scope):
        context.plugin_sections = outside_transaction(call, ("sections",), partial(brief_sections, user_id=user_id))
    return context


def _researched(call: Call, context: ScanContext, occurrence: Occurrence, topic: str | None) -> ComposedBrief | None:
    meeting, researcher, user_id = (
        Meeting(call.scope, occurrence, context.people),
        call.site.researcher,
        call.scope.actor_id,
    )
    assert researcher is not None
    plan = research.plan(call.scope, meeting)
    rows = call.fetch(("research", occurrence.ref), lambda _: researcher.gather(user_id, plan))
    assert not isinstance(rows, ProviderError)
    nothing = [ListItem("It has no links, guests' companies, mail or files that I could read.", is_heading=False)]
    return pre_meeting.write(call.scope, meeting, topic, researched=rows or nothing)


@action("briefs.generate", "read", tool=True)
def generate(call: Call, args: Generate) -> Reply:
    """Write a brief now: for the morning, the evening, the week, a subject or a meeting, or a follow-up."""
    if args.routine_id:
        args = args.but(topic=call.record(Routine, args.routine_id).topic)
    context = _context(call, args.kind, args.topic)
    capability = kinds.for_brief_kind(args.kind)
    if capability.write:
        composed = capability.write(context, args.topic)
        if composed is None:
            _empty_saved(call, writing.brief_key(args.kind, call.local.today, args.topic))
            line = f"I have nothing on “{args.topic}” for that." if args.topic else capability.if_empty
            raise NoMatchError(say(line))
        return _save_and_reply(call, composed, args.routine_id)
    meetings = _find_meetings(call, context, args)
    if meetings[1:]:
        hits = (RecordHit(meeting.event, meeting.original) for meeting in meetings)
        options = [(hit, generate.name, args.stored(event_id=hit.record.id, occurrence=hit.occurrence)) for hit in hits]
        return choices(call, "Which one?", options)
    if meetings:
        return _for_meeting(call, context, args, meeting=meetings[0])
    if args.kind == "pre_meeting" and args.target and args.target.words and not (args.target.when or args.research):
        return generate(call, kind="scheduled_review", topic=args.target.words)
    raise NoMatchError(say("I can't find that meeting." if args.target else "I can't find a meeting for that."))


def _find_meetings(call: Call, context: ScanContext, args: Generate) -> list[Occurrence]:
    """Find the next meeting that fits, or for a follow-up the last. Several only if a time names several."""
    scope, target, is_past = call.scope, args.target or Target(), args.kind == "follow_up"
    if args.event_id and args.occurrence:
        return list(filter(None, [call.record(Event, args.event_id).occurrence(args.occurrence)]))
    in_window = calendar.between(scope, scope.now - _MEETING_WINDOW, scope.now + _MEETING_WINDOW)
    begun = [meeting for meeting in reversed(in_window) if meeting.start <= scope.now]
    ahead = [meeting for meeting in in_window if meeting.end > scope.now]
    is_next = target.soonest or not (target.words or args.event_id or args.target)
    ahead = [meeting for meeting in ahead if meeting.start > scope.now or not is_next]
    candidates = [*begun, *ahead] if is_past else ahead
    spoken_of = call.last_record() if args.target and not (target.words or target.when or target.soonest) else None
    if args.event_id or isinstance(spoken_of, Event):
        event = call.record(Event, args.event_id or (spoken_of.id if spoken_of else 0))
        nearest = next((meeting for meeting in candidates if meeting.event == event), None)
        return [nearest or events.next_occurrence(scope, event) or event.regular_occurrence(event.schedule.first)]
    if target.when:
        by_id = {meeting.event.id: meeting.event for meeting in in_window}
        hits = resolve.filter_by_time(call, [RecordHit(event) for event in by_id.values()], target.when)
        if target.words and not resolve.is_vague(target.but(when=None)):
            hits = resolve.match_title(target.words, hits).sure
        if meetings := [meeting for hit in hits for meeting in in_window if meeting.ref == hit.ref]:
            return meetings
    if target.words and not resolve.is_vague(target) and target.words.lower() not in ("last meeting", "last call"):
        hits = resolve.match_title(target.words, [RecordHit(meeting.event) for meeting in candidates]).sure
        sure = {hit.record.id for hit in hits}
        return [meeting for meeting in candidates if meeting.event.id in sure][:1]
    subject = context.subject(args.topic) if args.topic else None
    timed = (meeting for meeting in (begun if is_past else ahead) if not meeting.event.all_day and not target.when)
    return [meeting for meeting in timed if subject is None or subject.covers(meeting.event)][:1]


def _write(
    context: ScanContext, kind: BriefKind, topic: str | None, meeting: Occurrence | None
) -> ComposedBrief | None:
    capability = kinds.for_brief_kind(kind)
    if meeting and capability.write_for_meeting:
        return capability.write_for_meeting(context.scope, Meeting(context.scope, meeting, context.people), topic)
    return capability.write(context, topic) if capability.write else None


def _for_meeting(call: Call, context: ScanContext, args: Generate, meeting: Occurrence) -> Reply:
    if args.research and args.kind == "pre_meeting":
        composed = _researched(call, context, meeting, topic=args.topic)
    else:
        composed = _write(context, args.kind, topic=args.topic, meeting=meeting)
    if composed is None:
        _empty_saved(call, writing.meeting_key(args.kind, meeting, args.topic))
        lines = (meeting.describe(call.local), "I have no people, tasks, notes or links for it.")
        return Reply(lines, about=(meeting.ref,))
    return _save_and_reply(call, composed, args.routine_id)


def _empty_saved(call: Call, key: str) -> None:
    """Take the old lines out of a brief that now has nothing in it."""
    if (brief := briefs.get_by_key(call.scope, key)) and not brief.edited:
        changes.save(replace(call.scope, origin="routine"), _emptied(call, brief, _NOTHING_NOW))


def _emptied(call: Call, brief: Brief, why: str) -> Brief:
    return brief.but(content=f"📄 {brief.title}\n{why}", made_at=call.scope.now, edited=False)


def _save_and_reply(call: Call, composed: ComposedBrief, routine_id: int | None) -> Reply:
    """Save a generated brief and reply with it. Asking changes nothing of the user's, so it is not theirs to undo."""
    earlier = briefs.get_by_key(call.scope, composed.brief.key)
    routine_id = routine_id or (earlier.routine_id if earlier else None)
    brief = briefs.save_generated(replace(call.scope, origin="routine"), composed.brief.but(routine_id=routine_id))
    if brief.edited:
        return _show_saved(brief, KEPT_EDITED)
    return Reply(composed.draft.lines, composed.draft.offers, composed.draft.about or (brief.ref,), brief=brief.id)


def _show_saved(brief: Brief, *more: str) -> Reply:
    first, *lines = brief.content.split("\n")
    offers = (
        ask_to_edit.offer("Edit", id=brief.id),
        regenerate.offer("Write afresh", id=brief.id),
        Offer("Delete", "briefs.delete", {"id": brief.id}),
    )
    opening = (first,) if brief.edited else (heading(first),)
    title = (heading(f"📄 {brief.title}"),) if brief.title not in first and brief.edited else ()
    return Reply((*title, *opening, *lines, *more), offers, (brief.ref,), brief=brief.id, data={"id": brief.id})


class Listing(Paged):
    kind: BriefKind | None = None


@action("briefs.list", "read", tool=True, commands=(Command("briefs"),))
def list_(call: Call, args: Listing) -> Reply:
    """List the briefs that are kept, newest first."""
    saved = briefs.newest(call.scope, _MAX_LISTED, args.kind)
    if not saved:
        return say("No briefs yet. Try “brief me”." if args.kind is None else "None yet.")
    items = [ListItem(brief.describe(call.local), brief.ref) for brief in saved]
    reply = paginate("Briefs", items, list_.name, args)
    titles = {brief.id: brief.title for brief in saved}
    open_buttons = (show.offer(titles[ref.id], id=ref.id) for ref in reply.about[:5])
    return replace(reply, offers=(*open_buttons, *reply.offers))


class Show(Arguments):
    id: int | None = None
    key: str | None = None


@action("briefs.show", "read", tool=True)
def show(call: Call, args: Show) -> Reply:
    """Show a brief that is kept."""
    by_key = briefs.get_by_key(call.scope, args.key) if args.key else None
    return _show_saved(by_key or call.record(Brief, args.id or 0))


class Update(ById):
    title: str | None = Field(None, min_length=1)
    text: str | None = Field(
        None, min_length=1, description="To be added at the end, or with `rewrite`, to be all that it says."
    )
    rewrite: bool = False


@action("briefs.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Add to a brief, rewrite it or rename it. Its routine then leaves it alone."""
    brief = call.record(Brief, args.id)
    content = args.text if args.rewrite and args.text else join_lines(brief.content, args.text)
    return _show_saved(briefs.update(call.scope, brief, BriefPatch.of(title=args.title, content=content)))


@action("briefs.edit", "write")
def ask_to_edit(call: Call, args: ById) -> Reply:
    """Ask what a brief should say instead."""
    brief = call.record(Brief, args.id)
    return update.ask(Update(id=brief.id, rewrite=True), "text", f"Send me what it should say. ({brief.title})")


@action("briefs.regenerate", "write", tool=True, on_page=True)
def regenerate(call: Call, args: ById) -> Reply:
    """Write a brief afresh from the records as they are now, with its own kind, subject and meeting. Edits are lost."""
    brief, meeting = call.record(Brief, args.id), None
    context = _context(call, brief.kind, brief.topic)
    if brief.event_id and brief.occurrence:
        event = changes.get(call.scope, Event, brief.event_id)
        if event:
            meeting = event.occurrence(brief.occurrence if event.schedule.rrule else event.schedule.first)
        if meeting is None:
            return _show_saved(changes.save(call.scope, _emptied(call, brief, "Its meeting has been cancelled.")))
    if meeting and brief.kind == "pre_meeting" and "\nResearch\n" in brief.content:
        composed = _researched(call, context, meeting, topic=brief.topic)
    else:
        composed = _write(context, brief.kind, topic=brief.topic, meeting=meeting)
    if composed is None:
        if brief.event_id is None and brief.key != writing.brief_key(brief.kind, call.local.today, brief.topic):
            raise ActionError("There is nothing to put in today's. That one stays as the record of its own day.")
        return _show_saved(changes.save(call.scope, _emptied(call, brief, _NOTHING_NOW)))
    # A brief of an earlier day stays as the record of that day, and today's is written.
    replaced = brief if brief.event_id else briefs.get_by_key(call.scope, composed.brief.key)
    identity = {"id": replaced.id, "key": replaced.key} if replaced else {}
    return _show_saved(changes.save(call.scope, composed.brief.but(routine_id=brief.routine_id, **identity)))
