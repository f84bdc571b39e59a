"""The brief before a meeting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from routines.briefs import research, writing
from routines.briefs.meetings import blank_brief, earlier_brief, meeting_candidate, needs_brief, open_tasks
from routines.briefs.research import Researcher
from routines.briefs.writing import ComposedBrief, brief_rows
from routines.kinds.base import Capability, RoutineResult
from routines.memory.related import Meeting
from routines.notices import candidates, gate
from routines.notices.candidates import NoticeCandidate
from routines.runner.context import ScanContext
from routines.scheduler.job_run import JobRun
from store import occasions
from store.changelog import changes
from store.db.scope import Scope
from store.messages import agenda, notices
from store.messages.evidence import Evidence
from store.messages.lists import ListItem, capped
from store.messages.model import Offer
from store.messages.wording import Local, format_minutes, join_dotted
from store.queues import jobs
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
_WORTH_A_MESSAGE = {"About", "Tasks", "Notes", "Links", "Files", "Recent mail", "Research"}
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


def write(
    scope: Scope, meeting: Meeting, topic: str | None = None, researched: Sequence[ListItem] = ()
) -> ComposedBrief | None:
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
        "Research": list(researched),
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


def _unasked(
    context: ScanContext, routine: Routine, occurrence: Occurrence, researched: Sequence[ListItem] = ()
) -> ComposedBrief | None:
    """Write a meeting's brief if it is worth a message. With a subject, the user has said that it is."""
    if occurrence.title.startswith(occasions.FOCUS):
        return None
    meeting = Meeting(context.scope, occurrence, context.people)
    composed = write(context.scope, meeting, routine.topic, researched=researched)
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


def _due(context: ScanContext, routine: Routine) -> list[Occurrence]:
    lead = timedelta(minutes=routine.lead_minutes or _DEFAULT_LEAD_MINUTES)
    ahead = (one for one in context.occurrences if not one.event.all_day and one.start > context.now)
    return [one for one in ahead if context.reached(one.start - lead) and needs_brief(context, routine, one)]


def _candidates(
    context: ScanContext, routine: Routine, occurrence: Occurrence, researched: Sequence[ListItem] = ()
) -> list[NoticeCandidate]:
    if (composed := _unasked(context, routine, occurrence, researched=researched)) is None:
        return []
    grounds = Evidence(why="This was about to begin, and you have things that bear on it.", ignores_quiet=True)
    candidate = meeting_candidate(routine, occurrence, composed, grounds=grounds, expires_at=occurrence.end)
    return [candidate if routine.topic else candidates.within_allowance(context.scope, candidate, occurrence)]


def _research_key(occurrence: Occurrence) -> str:
    return f"{notices.PLAN_MENTION}researched:{occurrence.event.id}:{occurrence.start.isoformat()}"


def _awaits_research(scope: Scope, routine: Routine, occurrence: Occurrence) -> bool:
    return bool(routine.research) and not notices.mentioned(scope, [_research_key(occurrence)])


def check(context: ScanContext, routine: Routine) -> RoutineResult:
    """Write the briefs that are due. Those with research are left to a job, since a scan must not wait for the web."""
    due = _due(context, routine)
    waiting = [one for one in due if _awaits_research(context.scope, routine, one)]
    briefs = [brief for one in due if one not in waiting for brief in _candidates(context, routine, one)]
    return RoutineResult(routine, briefs, job=jobs.RESEARCH if waiting else None)


def run_research(researcher: Researcher, run: JobRun) -> None:
    """Research the next meeting that awaits it, and send its brief. If an attempt fails, the next goes without."""
    with run.read() as scope:
        routine, context = changes.get(scope, Routine, run.job.record_id), ScanContext(scope)
        due = [one for one in _due(context, routine) if _awaits_research(scope, routine, one)] if routine else []
        plan = research.plan(scope, Meeting(scope, due[0], context.people)) if due and run.job.attempts == 1 else None
    researched = researcher.gather(run.job.user_id, plan) if plan else []
    with run.write() as scope:
        for occurrence in due[:1]:
            assert routine is not None
            notices.mark_mentioned(scope, _research_key(occurrence))
            for candidate in _candidates(ScanContext(scope), routine, occurrence, researched=researched):
                gate.admit(scope, candidate)
        jobs.schedule(scope, jobs.RESEARCH, run.job.record_id, scope.now if due[1:] else None)


CAPABILITY = Capability(
    key="pre-meeting-brief",
    name="Pre-Meeting Brief",
    rank=4,
    description="what you have on a meeting and its people",
    purpose=lambda *_: f"{format_minutes(_DEFAULT_LEAD_MINUTES)} before each event that I have something on",
    timing="meetings",
    options={"lead_minutes": None, "research": None},
    is_default=True,
    check=check,
    brief_kind="pre_meeting",
    write_for_meeting=write,
    runs_in_quiet_hours=True,
    digest_lines=0,
)
