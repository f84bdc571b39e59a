"""Asking for briefs, and looking after those that are kept."""

from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import Field

from gateway.actions import finding
from gateway.actions.declaring import Arguments, Call, Missing, One, Refusal, Reply, action, say
from gateway.actions.describing import choices
from gateway.actions.finding import Hit
from gateway.actions.paging import Paged, page
from gateway.language.intents import Target
from routines import agenda, rounds
from routines.briefs import meetings
from routines.briefs.writing import Written
from routines.lines import describe
from routines.outlook import Outlook
from routines.related import Meeting
from store import briefs, changes, events
from store.messages import heading
from store.records import Brief, BriefKind, Capability, Event, Occurrence, Routine
from store.records.base import joined

KIND_OF: dict[Capability, BriefKind] = {
    "morning-brief": "morning",
    "weekly-review": "weekly_review",
    "scheduled-review": "scheduled_review",
    "pre-meeting-brief": "pre_meeting",
    "follow-up-watch": "follow_up",
}
_CAPABILITY_OF = {kind: capability for capability, kind in KIND_OF.items()}
_NOTHING = {
    "morning": "Nothing on today, and nothing overdue.",
    "weekly_review": "There is nothing to review this week.",
}
_REACH = timedelta(days=14)
_MOST_LISTED = 200


class Generate(Arguments):
    kind: BriefKind = "morning"
    topic: str | None = Field(None, min_length=1)
    target: Target | None = None
    """The meeting. For a meeting brief, words that name none are taken as a subject."""
    event_id: int | None = None
    occurrence: datetime | None = None
    routine_id: int | None = None


@action("briefs.generate", "read")
def generate(call: Call, given: Generate) -> Reply:
    """Write a brief now: for the morning, the week, a subject or a meeting, or a follow-up for a meeting."""
    outlook = Outlook(call.scope)
    if given.routine_id:
        given = given.but(topic=call.record(Routine, given.routine_id).topic)
    if given.kind not in ("pre_meeting", "follow_up"):
        found = rounds.write(outlook, _CAPABILITY_OF[given.kind], given.topic)
        if found is None:
            raise Missing(say(f"I have nothing on “{given.topic}” for that." if given.topic else _NOTHING[given.kind]))
        return _kept(call, found, given.routine_id)
    meant = _meetings(call, outlook, given)
    if meant[1:]:
        which = [
            (Hit(one.event, one.original), {"event_id": one.event.id, "occurrence": one.original}) for one in meant
        ]
        return choices(call, "Which one?", [(hit, generate.name, given.stored(**it)) for hit, it in which])
    if meant:
        return _for_meeting(call, outlook, given, meant[0])
    if given.kind == "pre_meeting" and given.target and given.target.words and not given.target.when:
        return generate(call, kind="scheduled_review", topic=given.target.words)
    raise Missing(say("I can't find that meeting." if given.target else "I can't find a meeting for that."))


def _meetings(call: Call, outlook: Outlook, given: Generate) -> list[Occurrence]:
    """A brief is for the next that fits, and a follow-up for the last. Several only if a time names several."""
    scope, target, is_past = call.scope, given.target or Target(), given.kind == "follow_up"
    if given.event_id and given.occurrence:
        return list(filter(None, [call.record(Event, given.event_id).occurrence(given.occurrence)]))
    around = events.between(scope, scope.now - _REACH, scope.now + _REACH)
    begun, ahead = (
        [one for one in around if one.start <= scope.now][::-1],
        [one for one in around if one.end > scope.now],
    )
    near = [*begun, *ahead] if is_past else ahead
    spoken_of = call.spoken_of() if given.target and not (target.words or target.when or target.soonest) else None
    if given.event_id or isinstance(spoken_of, Event):
        event = call.record(Event, given.event_id or (spoken_of.id if spoken_of else 0))
        return [one for one in near if one.event == event][:1] or [
            events.coming(scope, event) or event.plain(event.schedule.first)
        ]
    if target.when:
        among = finding.at(
            call, [Hit(event) for event in {one.event.id: one.event for one in around}.values()], target.when
        )
        hits = (
            finding.named(target.words, among).sure
            if target.words and not finding.is_vague(target.but(when=None))
            else among
        )
        meant = [one for hit in hits for one in around if one.ref == hit.ref]
        if meant:
            return meant
    if target.words and not finding.is_vague(target) and target.words.lower() not in ("last meeting", "last call"):
        sure = {hit.record.id for hit in finding.named(target.words, [Hit(one.event) for one in near]).sure}
        return [one for one in near if one.event.id in sure][:1]
    subject = outlook.subject(given.topic) if given.topic else None
    timed = (one for one in (begun if is_past else ahead) if not one.event.all_day and not target.when)
    return [one for one in timed if subject is None or subject.covers(one.event)][:1]


def _for_meeting(call: Call, outlook: Outlook, given: Generate, one: Occurrence) -> Reply:
    meeting = Meeting(call.scope, one, outlook.people)
    found = (meetings.after if given.kind == "follow_up" else meetings.before)(call.scope, meeting, given.topic)
    if found is None:
        lines = (agenda.describe_occurrence(one, call.local), "I have no people, tasks, notes or links for it.")
        return Reply(lines, about=(one.ref,))
    return _kept(call, found, given.routine_id)


def _kept(call: Call, found: Written, routine_id: int | None) -> Reply:
    """Asking for a brief changes nothing of the user's, so keeping it is not theirs to undo."""
    earlier = briefs.under(call.scope, found.brief.key)
    routine_id = routine_id or (earlier.routine_id if earlier else None)
    brief = briefs.keep(replace(call.scope, origin="routine"), found.brief.but(routine_id=routine_id))
    if brief.edited:
        return _shown(brief, "You edited this one, so I've left it as it is.")
    return Reply(found.draft.lines, found.draft.offers, found.draft.about or (brief.ref,), brief=brief.id)


def _shown(brief: Brief, *more: str) -> Reply:
    first, *lines = brief.content.split("\n")
    offers = (
        ask_to_edit.offer("Edit", id=brief.id),
        regenerate.offer("Write afresh", id=brief.id),
        delete.offer("Delete", id=brief.id),
    )
    opening = (first,) if brief.edited else (heading(first),)
    title = (heading(f"📄 {brief.title}"),) if brief.title not in first and brief.edited else ()
    return Reply((*title, *opening, *lines, *more), offers, (brief.ref,), brief=brief.id)


class Listing(Paged):
    kind: BriefKind | None = None


@action("briefs.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the briefs that are kept, newest first."""
    found = briefs.newest(call.scope, _MOST_LISTED, given.kind)
    if not found:
        return say("No briefs yet. Try “brief me”." if given.kind is None else "None yet.")
    reply = page("Briefs", [agenda.Entry(describe(one, call.local), one.ref) for one in found], list_.name, given)
    titles = {one.id: one.title for one in found}
    opens = (show.offer(titles[ref.id], id=ref.id) for ref in reply.about[:5])
    return replace(reply, offers=(*opens, *reply.offers))


class Show(Arguments):
    id: int | None = None
    key: str | None = None


@action("briefs.show", "read")
def show(call: Call, given: Show) -> Reply:
    """Show a brief that is kept."""
    under_key = briefs.under(call.scope, given.key) if given.key else None
    return _shown(under_key or call.record(Brief, given.id or 0))


class Update(One):
    title: str | None = Field(None, min_length=1)
    text: str | None = Field(None, min_length=1)
    """To be added at the end, or with `rewrite`, to be all that it says."""
    rewrite: bool = False


@action("briefs.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Add to a brief, rewrite it or rename it. Its routine then leaves it alone."""
    brief = call.record(Brief, given.id)
    content = given.text if given.rewrite and given.text else joined(brief.content, given.text)
    return _shown(changes.save(call.scope, brief.but(title=given.title or brief.title, content=content, edited=True)))


@action("briefs.edit", "write")
def ask_to_edit(call: Call, given: One) -> Reply:
    """Ask what a brief should say instead."""
    brief = call.record(Brief, given.id)
    return update.ask(Update(id=brief.id, rewrite=True), "text", f"Send me what it should say. ({brief.title})")


@action("briefs.regenerate", "write")
def regenerate(call: Call, given: One) -> Reply:
    """Write a brief afresh from the records as they are now, with its own kind, subject and meeting. Edits are lost."""
    brief, outlook = call.record(Brief, given.id), Outlook(call.scope)
    if brief.event_id and brief.occurrence:
        event = changes.get(call.scope, Event, brief.event_id)
        one = event.occurrence(brief.occurrence if event.schedule.rrule else event.schedule.first) if event else None
        if one is None:
            raise Refusal("Its meeting has been cancelled, so I've left it as it is.")
        write = meetings.after if brief.kind == "follow_up" else meetings.before
        found = write(call.scope, Meeting(call.scope, one, outlook.people), brief.topic)
    else:
        found = rounds.write(outlook, _CAPABILITY_OF[brief.kind], brief.topic)
    if found is None:
        raise Refusal("There is nothing to put in it now, so I've left it as it is.")
    # A brief of an earlier day stays as the record of that day, and today's is written.
    place = brief if brief.event_id else briefs.under(call.scope, found.brief.key)
    kept = {"id": place.id, "key": place.key} if place else {}
    return _shown(changes.save(call.scope, found.brief.but(routine_id=brief.routine_id, **kept)))


@action("briefs.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a brief. Its routine carries on."""
    brief = call.record(Brief, given.id)
    changes.delete(call.scope, brief)
    return say(f"🗑 Deleted: {describe(brief, call.local)}")
