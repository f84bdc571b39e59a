"""The Daily Agenda Check: plans that have come within 24 hours, and that the user has not lately seen.

When one does, the rest of its day goes with it, so that a full day costs one message. Reminders speak for themselves,
and what happens every day is no news.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from routines.kinds import pre_meeting
from routines.kinds.base import Capability, RoutineResult
from routines.notices import candidates
from routines.runner.context import ScanContext
from store.changelog import history
from store.messages import evidence, notices
from store.messages.evidence import Evidence, RecordState
from store.messages.lists import ListItem, capped, list_item
from store.messages.model import Offer
from store.queries import task_queries
from store.records.events import Event
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.occurrences import Occurrence
from store.time.schedules import day_start, instant

_WINDOW = timedelta(hours=24)
_JUST_ENTERED = timedelta(hours=12)
_MAX_SHOWN = 20


@dataclass(frozen=True)
class _Plan:
    record: Event | Task
    at: datetime
    row: ListItem
    proof: RecordState
    occurrence: Occurrence | None = None


def _upcoming_plans(context: ScanContext, *, with_tasks: bool) -> list[_Plan]:
    local, plans = context.local, []

    def default_time(day: date) -> datetime:
        return instant(datetime.combine(day, local.hours.default), local.zone)

    for occurrence in context.occurrences:
        at = default_time(occurrence.days(local)[0]) if occurrence.event.all_day else occurrence.start
        if at > context.now and not occurrence.event.schedule.is_daily:
            row = ListItem(occurrence.describe(local), occurrence.ref)
            plans.append(
                _Plan(occurrence.event, at, row, proof=evidence.occurrence_state(occurrence), occurrence=occurrence)
            )
    for task in task_queries.due_on(context.scope, local.today, local.today + timedelta(days=2)) if with_tasks else ():
        at = task.due_at or default_time(task.due_day or local.today)
        if at > context.now and not (task.schedule and task.schedule.is_daily):
            plans.append(_Plan(task, at, list_item(task, local), proof=evidence.record_state(task)))
    return sorted(plans, key=lambda plan: plan.at)


def _was_just_entered(context: ScanContext, plan: _Plan) -> bool:
    """Whether the user touched the plan on the day that it came into the window, within hours of that, or since."""
    came_in, local = plan.at - _WINDOW, context.local
    cutoff = min(came_in - _JUST_ENTERED, day_start(local.date_of(came_in), local.zone))
    touched = history.last_user_edit(context.scope, plan.record.ref)
    return touched is not None and touched >= cutoff


def _is_told_anyway(context: ScanContext, plan: _Plan) -> bool:
    """Whether a plan is no reason for a message: it gets another of its own, or is weekly and in a morning brief."""
    occurrence, schedule = plan.occurrence, plan.record.schedule
    own = candidates.own_keys(Evidence(why="", proofs=(plan.proof,)))
    if occurrence and (notices.mentioned(context.scope, own) or pre_meeting.will_brief(context, occurrence)):
        return True
    repeat = schedule.repeat if schedule and not (occurrence and occurrence.start != occurrence.original) else None
    briefs = (one.next_run for one in context.routines if one.capability == "morning-brief" and one.topic is None)
    is_briefed = any(at and at < plan.at for at in briefs)
    return is_briefed and repeat is not None and (repeat.frequency, repeat.interval) == ("WEEKLY", 1)


def check(context: ScanContext, radar: Routine) -> RoutineResult:
    local = context.local
    unscoped = [routine for routine in context.routines if routine.topic is None]
    plans = _upcoming_plans(context, with_tasks=all(routine.capability != "deadline-watch" for routine in unscoped))
    brief_times = (routine.next_run for routine in unscoped if routine.capability == "morning-brief")
    if any(at and at <= context.now for at in brief_times):
        plans = [plan for plan in plans if local.date_of(plan.at) > local.today]  # Today's are about to be in that.
    mentioned = notices.mentioned(context.scope, [candidates.mention_key(plan.proof) for plan in plans])
    plans = [plan for plan in plans if candidates.mention_key(plan.proof) not in mentioned]

    def is_news(plan: _Plan) -> bool:
        return context.covers(radar, plan.record) and not _was_just_entered(context, plan)

    arrived = [plan for plan in plans if context.reached(plan.at - _WINDOW) and is_news(plan)]
    if radar.topic is None and radar.schedule is None:
        arrived = [plan for plan in arrived if not _is_told_anyway(context, plan)]
    if not arrived:
        return RoutineResult(radar)
    last_day = local.date_of(arrived[-1].at)
    news = [plan for plan in plans if local.date_of(plan.at) <= last_day and is_news(plan)]
    title = f"Coming up: {radar.topic}" if radar.topic else "Coming up"
    show_day = Offer("Show that day", "agenda.show", {"when": last_day.isoformat()})
    draft = candidates.list_draft(f"🔭 {title}", capped([plan.row for plan in news], _MAX_SHOWN), [show_day])
    proofs = tuple(plan.proof for plan in news)
    mentions = tuple(map(candidates.mention_key, proofs))
    why = "These were coming within a day, and you hadn't seen them lately."
    grounds = Evidence(why=why, proofs=proofs, mentions=mentions)
    candidate = candidates.for_routine(radar, mentions[0], draft, title=title, grounds=grounds, expires_at=news[-1].at)
    return RoutineResult(radar, [candidates.unobtrusive(candidate, radar)])


CAPABILITY = Capability(
    key="next-24-hours-radar",
    name="Daily Agenda Check",
    rank=3,
    description="tells you of plans as they come within 24 hours",
    timing="watching",
    is_default=True,
    check=check,
)
