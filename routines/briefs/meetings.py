"""What the brief before a meeting and the follow-up after it share. A meeting gets one of each at most."""

from dataclasses import replace
from datetime import datetime, timedelta

from routines.briefs import writing
from routines.briefs.writing import ComposedBrief
from routines.memory.related import Meeting
from routines.notices import candidates
from routines.notices.candidates import NoticeCandidate
from routines.runner.context import ScanContext
from store.messages import evidence, notices
from store.messages.evidence import Evidence
from store.messages.wording import Local, capitalize, join_dotted
from store.records import briefs
from store.records.briefs import Brief, BriefKind
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.occurrences import Occurrence


def _notice_key(occurrence: Occurrence) -> str:
    return f"{occurrence.event.id}:{occurrence.start.isoformat()}"


def blank_brief(meeting: Meeting, kind: BriefKind, local: Local, *, name: str, topic: str | None) -> Brief:
    occurrence, event_id = meeting.occurrence, meeting.occurrence.event.id
    title = join_dotted(name, capitalize(occurrence.title), local.date(occurrence.days(local)[0]))
    # A meeting needs one follow-up, whichever routine drafts it.
    key = writing.meeting_key(kind, occurrence, topic if kind == "pre_meeting" else None)
    return Brief(
        key=key, kind=kind, title=title, content="", event_id=event_id, occurrence=occurrence.original, topic=topic
    )


def open_tasks(meeting: Meeting) -> list[Task]:
    return [task for task in meeting.related(Task) if task.status != "done"]


def needs_brief(context: ScanContext, routine: Routine, occurrence: Occurrence) -> bool:
    """Whether the meeting has had no such notice and falls to this routine. A scoped one goes before the plain one."""
    if notices.exists(context.scope, f"{routine.capability}:{_notice_key(occurrence)}"):
        return False
    rivals = [other for other in context.routines if other.capability == routine.capability]
    rivals.sort(key=lambda other: other.topic is None)
    return next((other.id for other in rivals if context.covers(other, occurrence.event)), None) == routine.id


def earlier_brief(context: ScanContext, occurrence: Occurrence, kind: BriefKind, within: timedelta) -> Brief | None:
    """Return the last brief of a kind for an earlier meeting of the same series or title, if that was recent."""
    title = f" · {capitalize(occurrence.title)} · "
    for brief in briefs.made_since(context.scope, kind, context.now - within):
        is_alike = brief.event_id == occurrence.event.id or title in brief.title
        if is_alike and brief.occurrence and brief.occurrence < occurrence.original:
            return brief
    return None


def meeting_candidate(
    routine: Routine, occurrence: Occurrence, composed: ComposedBrief, *, grounds: Evidence, expires_at: datetime
) -> NoticeCandidate:
    key, brief = _notice_key(occurrence), composed.brief.but(routine_id=routine.id)
    grounds = grounds.but(proofs=(evidence.occurrence_state(occurrence),))
    candidate = candidates.for_routine(routine, key, composed.draft, title=brief.title, grounds=grounds)
    return replace(candidate, expires_at=expires_at, briefs=(brief,))
