"""Decides which meetings get a brief before, and which a follow-up after. Each gets one, however many routines fit."""

from dataclasses import replace
from datetime import datetime, timedelta

from routines import catalog, tidings
from routines.briefs import meetings, writing
from routines.briefs.writing import Written
from routines.outlook import Outlook
from routines.related import Meeting
from routines.tidings import Tiding
from routines.watches.radar import is_daily
from store import briefs, evidence, history, likeness, notices
from store.evidence import Grounds
from store.records import Brief, Occurrence, Reminder, Routine, Task

_SERIES_GAP = timedelta(days=6)
"""A series that meets more often than this gets one follow-up in that time, and another brief only if there is news."""
_FOLLOW_UP_KEEPS = timedelta(days=2)


def _is_in_charge(outlook: Outlook, routine: Routine, one: Occurrence) -> bool:
    """A routine for the meeting's subject comes before the plain one."""
    rivals = sorted(
        (other for other in outlook.routines if other.capability == routine.capability),
        key=lambda other: other.topic is None,
    )
    return next((other.id for other in rivals if outlook.covers(other, one.event)), None) == routine.id


def _recent(outlook: Outlook, one: Occurrence, like: Brief) -> Brief | None:
    """The last of its kind, if that was for another time of the same series, a short while ago."""
    last = briefs.last_for_event(outlook.scope, one.event.id, like.kind) if one.event.schedule.rrule else None
    return last if last and last.occurrence and timedelta() < one.original - last.occurrence < _SERIES_GAP else None


def _substance(brief: Brief) -> set[str]:
    return set(brief.content.partition(f"\n{meetings.LAST_MET}\n")[0].split("\n")[2:])


def _tiding(routine: Routine, one: Occurrence, found: Written, grounds: Grounds, expires_at: datetime) -> Tiding:
    grounds = grounds.but(proofs=(evidence.of_occurrence(one),))
    tiding = tidings.of(routine, _key(one), found.brief.title, found.draft, grounds, expires_at)
    return replace(tiding, briefs=(found.brief.but(routine_id=routine.id),))


def _key(one: Occurrence) -> str:
    return f"{one.event.id}:{one.start.isoformat()}"


def _is_open(outlook: Outlook, routine: Routine, one: Occurrence) -> bool:
    is_told = notices.exists(outlook.scope, f"{routine.capability}:{_key(one)}")
    return not is_told and _is_in_charge(outlook, routine, one)


def before(outlook: Outlook, routine: Routine) -> list[Tiding]:
    lead, made = timedelta(minutes=routine.lead_minutes or catalog.LEAD_MINUTES), []
    for one in outlook.occurrences:
        is_near = not one.event.all_day and one.start > outlook.now and outlook.reached(one.start - lead)
        if not is_near or not _is_open(outlook, routine, one):
            continue
        found = meetings.before(outlook.scope, Meeting(outlook.scope, one, outlook.people), routine.topic)
        last = _recent(outlook, one, found.brief) if found else None
        if found and not (last and _substance(found.brief) <= _substance(last) | {""}):
            grounds = Grounds(why="This was about to begin, and you have things that bear on it.", ignores_quiet=True)
            made.append(_tiding(routine, one, found, grounds, one.end))
    return made


def _is_followed_up(outlook: Outlook, meeting: Meeting) -> bool:
    """By a draft, or by a task or reminder of the user's own."""
    if briefs.under(outlook.scope, writing.meeting_key("follow_up", meeting.one)):
        return True
    errands = (
        *(task.title for task in meeting.related(Task) if task.status != "done"),
        *(reminder.title for reminder in meeting.related(Reminder) if reminder.wakes_at),
    )
    return any("followup" in "".join(likeness.plain_words(title)) for title in errands)


def after(outlook: Outlook, routine: Routine) -> list[Tiding]:
    made, seen = [], set()
    for one in reversed(outlook.occurrences):
        if one.event.all_day or not outlook.reached(one.end) or one.event.id in seen:
            continue
        seen.add(one.event.id)
        meeting = Meeting(outlook.scope, one, outlook.people)
        # Whoever names a subject has said what they count as a meeting. Nobody writes to thank the daily standup.
        is_worth_one = routine.topic or (meeting.is_one and (meeting.people or not is_daily(one.event.schedule)))
        if not is_worth_one or not _is_open(outlook, routine, one) or _is_followed_up(outlook, meeting):
            continue
        if one.event.source != "local" and (history.first_seen(outlook.scope, one.event.ref) or one.end) > one.end:
            continue  # It was over before it was synced or imported.
        found = meetings.after(outlook.scope, meeting, routine.topic)
        if not _recent(outlook, one, found.brief):
            grounds = Grounds(why="This meeting had ended, and you had no follow-up for it.")
            made.append(_tiding(routine, one, found, grounds, max(one.end, outlook.now) + _FOLLOW_UP_KEEPS))
    return made[::-1]
