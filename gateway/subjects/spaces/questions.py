"""Questions about what is shared: whether someone has done a thing, whose turn it is, and a shared calendar."""

from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from gateway import timing
from gateway.base import Call, NoMatchError, Reply, say
from gateway.language.times.when import When
from gateway.references import resolve
from gateway.references.paging import Paged, paginate
from gateway.references.resolve import RecordHit
from gateway.registry import action
from gateway.subjects.spaces import naming, sharing
from gateway.subjects.spaces.naming import Named
from store.changelog import changes, history
from store.db.scope import Scope
from store.messages.lists import ListItem
from store.messages.wording import capitalize
from store.queries import calendar
from store.records.activities import Activity
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.time.schedules import day_start

R = TypeVar("R", Task, Reminder)
_MOST_LOADED = 300
_LATELY = timedelta(days=7)


def _newest_shared(scope: Scope, kind: type[R]) -> list[R]:
    query = scope.select(kind.TABLE, kind.TABLE.c.space_id.is_not(None)).order_by(kind.TABLE.c.id.desc())
    return changes.load(scope, kind, query.limit(_MOST_LOADED))


def _status(call: Call, job: Task | Reminder) -> str:
    """Describe a job, and for a series, what came of its last time."""
    local, link = call.local, {f"{job.NOUN}_id": job.id}
    past = (
        entry
        for entry in changes.find(call.scope, Activity, **link)
        if entry.at or (entry.due or local.now) < local.now
    )
    if (last := max(past, key=lambda entry: entry.due or local.now, default=None)) is None:
        return job.describe(local)
    outcome = (
        f"done by {local.household.name(last.done_by)}"
        if last.done_by
        else "skipped"
        if last.outcome == "skipped"
        else "not ticked off"
    )
    return f"{job.describe(local)} · last time ({local.when(last.day)}) {outcome}"


class Jobs(Named, Paged):
    text: str | None = None
    """Words of the one that is asked about."""
    turns: bool = False


@action("spaces.jobs", "read")
def jobs(call: Call, args: Jobs) -> Reply:
    """Show what some members have been given to do and whether they did it, or whose turn something is."""
    user_ids = naming.resolve(call, jobs.name, args)
    shared: list[Task | Reminder] = [*_newest_shared(call.scope, Task), *_newest_shared(call.scope, Reminder)]
    matches = [job for job in shared if job.rotation or not args.turns]
    if args.text:
        named = resolve.match_title(args.text, map(RecordHit, matches))
        matches = [job for job in matches if RecordHit(job) in (named.sure or named.near[:1])][:3]
    elif not args.turns:
        matches = [job for job in matches if {job.assignee, *job.rotation} & set(user_ids)]
        matches = [
            job
            for job in matches
            if not job.is_over or call.scope.now - (history.first_seen(call.scope, job.ref) or call.scope.now) < _LATELY
        ]
    if not matches and (args.text or args.turns):
        raise NoMatchError(say("I can't find that among what you share."))
    if not matches:
        return replace(
            say(f"Nothing that you share is for {naming.listed(call, user_ids or [call.scope.actor_id])}."),
            outside=True,
        )
    title = (
        "Whose turn it is"
        if args.turns
        else _verdict(matches[0])
        if args.text
        else f"For {naming.listed(call, user_ids)}"
    )
    return paginate(title, [ListItem(_status(call, job), job.ref) for job in matches], jobs.name, args)


def _verdict(job: Task | Reminder) -> str:
    if job.schedule and job.schedule.rrule:
        return capitalize(job.title)
    return "Yes, that's ticked off." if job.completion else "That isn't ticked off yet."


class SharedCalendar(Paged):
    calendar: str
    when: When | None = None


@action("spaces.calendar", "read")
def show_calendar(call: Call, args: SharedCalendar) -> Reply:
    """Show what is on a shared calendar: on some days, or all that is coming."""
    scope, local = call.scope, call.local
    spaces = scope.household.of_kind("calendar", sharing.calendar_name(call, args.calendar)) or scope.household.of_kind(
        "group"
    )
    if not spaces:
        raise NoMatchError(say("You have no shared calendar yet. Say “share a family calendar with Tom”."))
    first, last = timing.day_range(call, args.when)
    planned = (
        calendar.between(scope, day_start(first, local.zone), local.day_end(last))
        if args.when
        else calendar.upcoming(scope)
    )
    rows = [
        ListItem(one.describe(local), one.ref)
        for one in planned
        if one.event.space_id in {space.id for space in spaces}
    ]
    days = f" for {timing.describe_days(first, last, local)}" if args.when else ""
    if not rows:
        return replace(say(f"Nothing is on the {spaces[0].name} calendar{days}."), outside=True)
    return paginate(f"{capitalize(spaces[0].name)} calendar{days}", rows, show_calendar.name, args)
