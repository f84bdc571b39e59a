"""After a meeting: the draft of a follow-up if there is something to say in one, and otherwise a question."""

import re
from dataclasses import replace
from datetime import timedelta

from routines.briefs import writing
from routines.briefs.meetings import blank_brief, earlier_brief, meeting_candidate, needs_brief, open_tasks
from routines.briefs.writing import ComposedBrief
from routines.kinds.base import Capability, RoutineResult
from routines.memory.related import Meeting
from routines.notices import candidates
from routines.notices.candidates import NoticeCandidate
from routines.runner.context import ScanContext
from store.accounts import accounts, conditions
from store.changelog import history
from store.db.scope import Scope
from store.messages import notices
from store.messages.evidence import Evidence
from store.messages.lists import SHORT_LIST
from store.messages.model import Draft, Line, Offer, heading
from store.messages.wording import join_words
from store.records import briefs
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.search.similarity import plain_words
from store.time.occurrences import Occurrence
from store.time.schedules import TICK

ANSWERED = "meeting-outcome"
"""The mark of when the user last said what came of a meeting."""
_PURPOSE = "after a meeting, drafts a follow-up or asks what came of it"
_EXPIRES_AFTER = timedelta(days=2)
_DRAFT_GAP, _QUESTION_GAP = timedelta(days=6), timedelta(days=90)
_MOST_UNANSWERED, _UNANSWERED_WITHIN = 3, timedelta(days=14)
_GIVING = "send|email|share|forward"
_PRIVATE = re.compile(
    r"(?i)[,;:(–—]| - |\b(?:but|if|unless|before|after|once|so|because|without|not|dont|and|about|my|complaints?|final"
    r" warning|resignation|gift|present|surprise|card|flowers|private|confidential|secret)\b"
)


def _subject_of(meeting: Meeting) -> str | None:
    """Return what the title says that the meeting was about, as opposed to who it was with."""
    title = meeting.occurrence.title
    guests = re.search(r"\bwith (.*?)(?: about |$)", title)
    names = set(plain_words(" ".join((guests[1] if guests else "", *(person.name for person in meeting.people)))))
    subject = next((" ".join(part) for part in meeting.subjects if not names & set(plain_words(part[0]))), None)
    return subject if subject and (" " in subject or subject[0].isupper() or f"about {subject}" in title) else None


def _is_followed_up(context: ScanContext, meeting: Meeting) -> bool:
    """Whether the meeting has a follow-up already: a draft, or a task or reminder of the user's own."""
    if briefs.get_by_key(context.scope, writing.meeting_key("follow_up", meeting.occurrence)):
        return True
    titles = [task.title for task in open_tasks(meeting)]
    titles += [reminder.title for reminder in meeting.related(Reminder) if reminder.wakes_at]
    return any("followup" in "".join(plain_words(title)) for title in titles)


def _promises(meeting: Meeting) -> list[str]:
    """Word the open tasks that are plainly to send its one guest something. Any other is private, and stays out."""
    theirs = {email.value.lower() for person in meeting.people for email in person.emails}
    if len(meeting.people) != 1 or not theirs.issuperset(map(str.lower, meeting.addresses)):
        return []
    them, promises = "|".join(map(re.escape, meeting.names_of(meeting.people[0]))), []
    for task in open_tasks(meeting):
        forms = (rf"(?:{them}) ((?:the|an?|our) .+)", rf"(.+?) (?:to|with) (?:{them})")
        things = (match[1] for form in forms if (match := re.fullmatch(rf"(?i)(?:{_GIVING}) {form}", task.title)))
        promises += [f"• I'll send you {thing}" for thing in things if not _PRIVATE.search(thing)][:1]
    return promises[:SHORT_LIST]


def write(scope: Scope, meeting: Meeting, topic: str | None = None) -> ComposedBrief:
    local, occurrence, subject = scope.local, meeting.occurrence, _subject_of(meeting)
    names = [person.name.split()[0] for person in meeting.people]
    greeting = join_words(names) if names else "all"  # A name that is no contact's may as well be a firm's.
    day = occurrence.days(local)[0]
    when = {0: "today", 1: "yesterday"}.get((local.today - day).days, f"on {local.date(day)}")
    steps = _promises(meeting)
    blank = blank_brief(meeting, "follow_up", local, name=CAPABILITY.title(topic), topic=topic)
    lines: tuple[str | Line, ...] = (
        heading(f"✍️ {blank.title}"),
        "",
        f"Hi {greeting},",
        f"Thanks for your time {when}{f' on {subject}' if subject else ''}.",
        *(("Next steps as I have them:", *steps) if steps else ()),
        "Let me know if I've missed anything.",
    )
    args = {"title": f"Follow up: {occurrence.title}", "when": "tomorrow"}
    offers = [
        Offer("Remind me tomorrow", "reminders.create", args, once=True),
        Offer("Make it a task", "tasks.create", args, once=True),
        Offer("Add a note", "events.ask_for", {"id": occurrence.event.id, "detail": "text"}, alone=True),
    ]
    if meeting.addresses and accounts.list_all(scope, "mail"):
        offers.insert(0, Offer("Send by email", "mails.follow_up", {"key": blank.key}))
    draft = Draft(lines, tuple(offers))
    return ComposedBrief(blank.but(content=draft.text, made_at=scope.now), draft)


def _may_ask(context: ScanContext, occurrence: Occurrence, asking: int) -> bool:
    """Whether to ask what came of a meeting. Not twice of its kind, nor on and on, while no answer comes."""
    scope, since = context.scope, context.now - _UNANSWERED_WITHIN
    answered_at = conditions.get_mark(scope, ANSWERED)
    last = earlier_brief(context, occurrence, "follow_up", _QUESTION_GAP)
    if last and last.made_at and not (answered_at and answered_at >= last.made_at):
        return False
    sent = notices.between(scope, CAPABILITY.key, max(since, answered_at or since), context.now + TICK)
    return asking + sum(notice.message.asks_outcome is not None for notice in sent) < _MOST_UNANSWERED


def _question(occurrence: Occurrence, composed: ComposedBrief) -> ComposedBrief:
    lines = (
        f"💬 What came of “{occurrence.title}”?",
        "Reply to this, and I'll keep a note and make tasks of what you have to do.",
    )
    offers = (
        Offer(
            "Tell you now", "briefs.outcome", {"id": occurrence.event.id, "occurrence": occurrence.original}, alone=True
        ),
        Offer("Draft a thank-you", "briefs.show", {"key": composed.brief.key}),
    )
    return replace(composed, draft=Draft(lines, offers, asks_outcome=occurrence.ref))


def check(context: ScanContext, routine: Routine) -> RoutineResult:
    follow_ups, seen_ids = list[NoticeCandidate](), set()
    for occurrence in reversed(context.occurrences):
        event, end = occurrence.event, occurrence.end
        if event.all_day or not context.reached(end) or event.id in seen_ids:
            continue
        seen_ids.add(event.id)
        meeting = Meeting(context.scope, occurrence, context.people)
        # Whoever names a subject has said what they count as a meeting. Nobody writes to thank the daily standup.
        qualifies = routine.topic or (meeting.is_about_something and (meeting.people or not event.schedule.is_daily))
        if not qualifies or not needs_brief(context, routine, occurrence) or _is_followed_up(context, meeting):
            continue
        if event.source != "local" and (history.first_seen(context.scope, event.ref) or end) > end:
            continue  # It was over before it was synced or imported.
        if event.schedule.rrule and earlier_brief(context, occurrence, "follow_up", _DRAFT_GAP):
            continue
        composed = write(context.scope, meeting, routine.topic)
        if not (routine.topic or _promises(meeting)):
            if not _may_ask(context, occurrence, asking=sum(bool(one.draft.asks_outcome) for one in follow_ups)):
                continue
            composed = _question(occurrence, composed)
        grounds = Evidence(why="This meeting had ended, and you had no follow-up for it.")
        expires_at = max(end, context.now) + _EXPIRES_AFTER
        candidate = meeting_candidate(routine, occurrence, composed, grounds=grounds, expires_at=expires_at)
        follow_ups.append(candidates.unobtrusive(candidate, routine))
    return RoutineResult(routine, follow_ups[::-1])


CAPABILITY = Capability(
    key="follow-up-watch",
    name="Follow-Up Draft",
    rank=5,
    description=_PURPOSE,
    purpose=lambda routine, _: "drafts a follow-up after each meeting that has none" if routine.topic else _PURPOSE,
    timing="meetings",
    is_default=True,
    check=check,
    brief_kind="follow_up",
    write_for_meeting=write,
    digest_lines=1,
    polish="Rewrite this follow-up so that it reads naturally. Keep every fact and add none.",
)
