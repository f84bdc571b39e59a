"""The brief before a meeting."""

import re
from dataclasses import replace
from datetime import timedelta

from routines.briefs import writing
from routines.briefs.meetings import blank_brief, earlier_brief, meeting_candidate, needs_brief, open_tasks
from routines.briefs.writing import ComposedBrief, brief_rows
from routines.kinds.base import Capability, RoutineResult
from routines.memory.related import Meeting
from routines.notices import candidates
from routines.runner.context import ScanContext
from store import occasions
from store.db.scope import Scope
from store.messages import agenda
from store.messages.evidence import Evidence
from store.messages.lists import ListItem, capped
from store.messages.model import Offer
from store.messages.wording import Local, format_minutes, join_dotted
from store.records import files
from store.records.briefs import Brief
from store.records.captures import Capture
from store.records.files import StoredFile
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note
from store.records.people import Person
from store.records.routines import Routine
from store.time.occurrences import Occurrence

_DEFAULT_LEAD_MINUTES = 60
_LAST_MET = "Last met"
_WORTH_A_MESSAGE = {"About", "Tasks", "Notes", "Links", "Files", "Recent mail"}
"""The sections for which a lesson, a journey or a family meal gets a brief."""
_DUE = re.compile(r" · (?:was )?due .*")
_TASKS_AGAIN_AFTER, _AGAIN_AFTER = timedelta(days=6), timedelta(days=13)


def _person_item(person: Person, local: Local) -> ListItem:
    work = " at ".join(filter(None, (person.title, person.company)))
    last_contact = f"last contact {local.date(person.last_contact)}" if person.last_contact else None
    return ListItem(join_dotted(f"👤 {person.name}", person.relationship, work, last_contact, person.notes), person.ref)


def _content_lines(brief: Brief) -> set[str]:
    """Return the lines that could be news: all but the heading, the meeting itself, and when they last met."""
    text = re.sub(r" · last contact [^·\n]*[^·\s]", "", brief.content.partition(f"\n{_LAST_MET}\n")[0])
    return {_DUE.sub("", line) for line in text.split("\n")[2:]}


def write(scope: Scope, meeting: Meeting, topic: str | None = None) -> ComposedBrief | None:
    local, occurrence, event = scope.local, meeting.occurrence, meeting.occurrence.event
    previous, still_open = meeting.previous(), open_tasks(meeting)
    known = {email.value.casefold() for person in meeting.people for email in person.emails}
    guests = [ListItem(f"👤 {guest}", is_heading=False) for guest in event.attendees if guest.casefold() not in known]
    attached = files.attached_to(scope, [event.ref])
    sections = {
        "About": [ListItem(event.description, is_heading=False)] if event.description else [],
        "People": capped([*(_person_item(person, local) for person in meeting.people), *guests]),
        "Tasks": capped(brief_rows(still_open, local)),
        "Notes": capped(brief_rows((note for note in meeting.related(Note) if not note.archived), local)),
        "Links": capped(brief_rows(meeting.related(Link), local), 3),
        "Captures": capped(brief_rows(meeting.related(Capture), local), 3),
        "Files": capped(
            brief_rows({file.id: file for file in (*attached, *meeting.related(StoredFile))}.values(), local)
        ),
        "Recent mail": brief_rows(sorted(meeting.related(Mail), key=lambda mail: mail.at, reverse=True)[:3], local),
        _LAST_MET: [ListItem(previous.describe(local), previous.ref)] if previous else [],
    }
    offers = [agenda.complete_button(task, local) for task in still_open[:3]]
    offers.append(Offer("Add a note", "events.ask_for", {"id": event.id, "detail": "text"}, alone=True))
    if meeting.lacks_place:
        offers.append(Offer("Add a place", "events.ask_for", {"id": event.id, "detail": "location"}, alone=True))
    intro, name = [ListItem(occurrence.describe(local), occurrence.ref)], CAPABILITY.title(topic)
    blank = blank_brief(meeting, "pre_meeting", local, name=name, topic=topic)
    composed = writing.compose(scope, blank, sections, icon="📋", offers=offers, intro=intro, title=name)
    return composed and replace(composed, draft=replace(composed.draft, files=files.ids_for(scope, event.ref)))


def _unasked(context: ScanContext, routine: Routine, occurrence: Occurrence) -> ComposedBrief | None:
    """Write a meeting's brief if it is worth a message. With a subject, the user has said that it is."""
    if occurrence.title.startswith(occasions.FOCUS):
        return None
    meeting = Meeting(context.scope, occurrence, context.people)
    composed = write(context.scope, meeting, routine.topic)
    if composed is None or (routine.topic and not occurrence.event.schedule.rrule):
        return composed
    lines = _content_lines(composed.brief)
    if not (routine.topic or meeting.is_real_meeting or lines & _WORTH_A_MESSAGE):
        return None
    is_pressing = routine.topic or "Tasks" in lines
    last = earlier_brief(context, occurrence, "pre_meeting", _TASKS_AGAIN_AFTER if is_pressing else _AGAIN_AFTER)
    return None if last and lines <= _content_lines(last) | {""} else composed


def will_brief(context: ScanContext, occurrence: Occurrence) -> bool:
    """Whether a meeting is going to get a brief, as things stand."""
    routines = (routine for routine in context.routines if routine.capability == CAPABILITY.key)
    fitting = (one for one in routines if not occurrence.event.all_day and context.covers(one, occurrence.event))
    return any(_unasked(context, routine, occurrence) for routine in fitting)


def check(context: ScanContext, routine: Routine) -> RoutineResult:
    lead, briefs = timedelta(minutes=routine.lead_minutes or _DEFAULT_LEAD_MINUTES), []
    for occurrence in context.occurrences:
        is_ahead = not occurrence.event.all_day and occurrence.start > context.now
        if not (is_ahead and context.reached(occurrence.start - lead) and needs_brief(context, routine, occurrence)):
            continue
        if composed := _unasked(context, routine, occurrence):
            grounds = Evidence(why="This was about to begin, and you have things that bear on it.", ignores_quiet=True)
            candidate = meeting_candidate(routine, occurrence, composed, grounds=grounds, expires_at=occurrence.end)
            briefs.append(
                candidate if routine.topic else candidates.within_allowance(context.scope, candidate, occurrence)
            )
    return RoutineResult(routine, briefs)


CAPABILITY = Capability(
    key="pre-meeting-brief",
    name="Pre-Meeting Brief",
    rank=4,
    description="what you have on a meeting and its people",
    purpose=lambda *_: f"{format_minutes(_DEFAULT_LEAD_MINUTES)} before each event that I have something on",
    timing="meetings",
    options={"lead_minutes": None},
    is_default=True,
    check=check,
    brief_kind="pre_meeting",
    write_for_meeting=write,
    runs_in_quiet_hours=True,
    digest_lines=0,
)
