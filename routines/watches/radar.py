"""The Daily Agenda Check: plans that have come within 24 hours, and that the user has not lately seen.

When one does, the rest of its day goes with it, so that a full day costs one message. Reminders speak for themselves,
and what happens every day is no news.
"""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from routines import agenda, tidings
from routines.agenda import Entry
from routines.briefs.writing import capped
from routines.outlook import Outlook
from routines.tidings import Tiding
from store import evidence, history, notices, tasks
from store.evidence import Grounds, Proof
from store.messages import Draft, Offer, heading
from store.records import Event, Routine, Task
from store.schedules import Schedule, day_start, instant

_WINDOW = timedelta(hours=24)
_JUST_ENTERED = timedelta(hours=12)


@dataclass(frozen=True)
class _Plan:
    record: Event | Task
    at: datetime
    entry: Entry
    proof: Proof


def is_daily(schedule: Schedule | None) -> bool:
    repeat = schedule.repeat if schedule else None
    return bool(
        repeat and repeat.interval == 1 and (repeat.frequency == "DAILY" or repeat.within_day or repeat.weekdays[3:])
    )


def _plans(outlook: Outlook, *, with_tasks: bool) -> list[_Plan]:
    local, found = outlook.local, []

    def moment(day: date) -> datetime:
        return instant(datetime.combine(day, local.hours.default), local.zone)

    for one in outlook.occurrences:
        at = moment(one.days(local)[0]) if one.event.all_day else one.start
        if at > outlook.now and not is_daily(one.event.schedule):
            entry = Entry(agenda.describe_occurrence(one, local), one.ref)
            found.append(_Plan(one.event, at, entry, evidence.of_occurrence(one)))
    for task in tasks.due_on(outlook.scope, local.today, local.today + timedelta(days=2)) if with_tasks else ():
        at = task.due_at or moment(task.due_day or local.today)
        if at > outlook.now and not is_daily(task.schedule):
            found.append(_Plan(task, at, agenda.task_entry(task, local), evidence.of(task)))
    return sorted(found, key=lambda plan: plan.at)


def _was_just_entered(outlook: Outlook, plan: _Plan) -> bool:
    """On the day that it came into the window, within hours of that, or since."""
    came_in, local = plan.at - _WINDOW, outlook.local
    touched = history.last_touched(outlook.scope, plan.record.ref)
    return touched is not None and touched >= min(
        came_in - _JUST_ENTERED, day_start(local.date_of(came_in), local.zone)
    )


def look(outlook: Outlook, radar: Routine) -> list[Tiding]:
    local = outlook.local
    plain = [one for one in outlook.routines if one.topic is None]
    plans = _plans(outlook, with_tasks=all(one.capability != "deadline-watch" for one in plain))
    if any(one.capability == "morning-brief" and one.next_run and one.next_run <= outlook.now for one in plain):
        plans = [plan for plan in plans if local.date_of(plan.at) > local.today]  # Today's are about to be in that.
    told = notices.mentioned(outlook.scope, [tidings.told_key(plan.proof) for plan in plans])
    plans = [plan for plan in plans if tidings.told_key(plan.proof) not in told]

    def is_news(plan: _Plan) -> bool:
        return outlook.covers(radar, plan.record) and not _was_just_entered(outlook, plan)

    arrived = [plan for plan in plans if outlook.reached(plan.at - _WINDOW) and is_news(plan)]
    if not arrived:
        return []
    last_day = local.date_of(arrived[-1].at)
    found = [plan for plan in plans if local.date_of(plan.at) <= last_day and is_news(plan)]
    proofs, shown = tuple(plan.proof for plan in found), capped([plan.entry for plan in found], 20)
    title = f"Coming up: {radar.topic}" if radar.topic else "Coming up"
    draft = Draft(
        (heading(f"🔭 {title}"), *(one.line for one in shown)),
        (Offer("Show that day", "agenda.show", {"when": last_day.isoformat()}),),
        tuple(one.ref for one in shown if one.ref),
    )
    mentions = tuple(map(tidings.told_key, proofs))
    grounds = Grounds(
        why="These were coming within a day, and you hadn't seen them lately.", proofs=proofs, mentions=mentions
    )
    return [tidings.of(radar, mentions[0], title, draft, grounds, found[-1].at)]
