"""The Deadline Watch: warns of each task once, when its deadline comes into the window."""

from datetime import datetime, timedelta

from routines.kinds.base import Capability, RoutineResult
from routines.notices import candidates
from routines.runner.context import MAX_SLEEP, ScanContext
from store.messages import agenda, evidence, notices
from store.messages.evidence import Evidence
from store.messages.lists import capped, list_item
from store.messages.model import Offer
from store.queries import task_queries
from store.queues import jobs
from store.records import tasks
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.schedules import TICK, day_start

_MAX_SHOWN = 25
_MAX_BUTTONS = 5


def _key(watch: Routine, task: Task) -> str:
    # A task that is put off has a new deadline, which deserves its own warning.
    return f"deadline-watch:{watch.id}:{task.id}:{task.due}"


def _horizon(context: ScanContext, window: timedelta) -> datetime:
    """Return the latest deadline to warn of now.

    The last scan before quiet hours looks as far as midnight's would, so that 23:59 is announced the day before.
    However short the window, it also covers what falls due before the morning's first scan.
    """
    quiet, local = context.scope.preferences.quiet, context.local
    if quiet.start == quiet.end or not context.reached(quiet.next_start(local) - jobs.SCAN_EVERY):
        return context.now + window
    return max(local.day_end(local.today) - TICK + window, quiet.next_end(local))


def check(context: ScanContext, watch: Routine) -> RoutineResult:
    scope, local, window = context.scope, context.local, timedelta(hours=watch.due_within_hours or 0)
    horizon = context.now + window if watch.schedule else _horizon(context, window)

    def is_near(task: Task) -> bool:
        due = task.due_at or day_start(task.due_day or local.today, local.zone)
        return context.reached(due - (horizon - context.now))

    near = [task for task in task_queries.due_by(scope, horizon + MAX_SLEEP) if is_near(task)]
    near = [task for task in near if watch.include_overdue or not tasks.is_overdue(task, local)]
    warned = notices.mentioned(scope, [_key(watch, task) for task in near])
    unwarned = [task for task in near if _key(watch, task) not in warned and context.covers(watch, task)]
    if not unwarned:
        return RoutineResult(watch)
    first = unwarned[0]
    if len(unwarned) == 1:
        offers = [Offer("Done", "tasks.complete", {"id": first.id, "occurrence": tasks.deadline(first, local)})]
    else:
        offers = [agenda.complete_button(task, local) for task in unwarned[:_MAX_BUTTONS]]
    title = f"Due soon: {watch.topic}" if watch.topic else "Due soon"
    shown = capped([list_item(task, local) for task in unwarned], _MAX_SHOWN)
    draft = candidates.list_draft(f"⏳ {title}", shown, offers)
    proofs = tuple(evidence.record_state(task) for task in unwarned)
    grounds = Evidence(
        why=f"You asked to be warned of tasks due within {watch.window}.",
        proofs=proofs,
        mentions=(*(_key(watch, task) for task in unwarned), *map(candidates.mention_key, proofs)),
    )
    last_deadline = max(filter(None, (tasks.deadline(task, local) for task in unwarned)))
    expires_at = None if watch.include_overdue else last_deadline
    key = _key(watch, first).partition(":")[2]
    candidate = candidates.for_routine(watch, key, draft, title=title, grounds=grounds, expires_at=expires_at)
    return RoutineResult(watch, [candidate])


CAPABILITY = Capability(
    key="deadline-watch",
    name="Deadline Watch",
    rank=8,
    description="warns of tasks as they fall due",
    timing="watching",
    options={"due_within_hours": 24, "include_overdue": False},
    check=check,
)
