"""Leaving out some times of a repeating task."""

from datetime import datetime
from itertools import islice

from gateway import timing
from gateway.base import ByOccurrence, Call, Pause, Reply, change_receipt
from gateway.language.times.when import When
from gateway.registry import action
from store.errors import ActionError
from store.records import activities, tasks
from store.records.tasks import Task, TaskPatch
from store.time.schedules import TICK, Schedule
from store.values import Internal

_MOST_LOGGED = 100


class Skip(ByOccurrence):
    when: When | str | None = None
    upcoming: Internal[bool] = False
    count: Internal[int] = 1


@action("tasks.skip", "write")
def skip(call: Call, args: Skip) -> Reply:
    """Move a repeating task on to a later time, without its being done."""
    task, schedule = _repeating(call, args.id)
    due_by = tasks.deadline(task, call.local) or call.scope.now
    if args.when is None:
        return _move_on(call, task, next(islice(schedule.after(due_by), args.count - 1, None), None))
    first, last = timing.day_range(call, args.when)
    if task.due and call.local.date_of(task.due) < first:
        raise ActionError(f"I can skip only a task's next times, so nothing has changed.\n{task.describe(call.local)}")
    return _move_on(call, task, schedule.next_after(call.local.day_end(last) - TICK))


@action("tasks.pause", "write")
def pause(call: Call, args: Pause) -> Reply:
    """Move a repeating task on to its first time after a pause."""
    task, schedule = _repeating(call, args.id)
    if (until := args.ends_at(call)) is None or args.since not in (None, call.sent_at):
        raise ActionError(f"Say until when, as in “pause it until 12 April”.\n{task.describe(call.local)}")
    return _move_on(call, task, schedule.next_after(until - TICK))


def _repeating(call: Call, task_id: int) -> tuple[Task, Schedule]:
    task = call.record(Task, task_id)
    if task.schedule is None:
        raise ActionError(f"That doesn't repeat. You can move it, or delete it.\n{task.describe(call.local)}")
    return task, task.schedule


def _move_on(call: Call, task: Task, to: datetime | None) -> Reply:
    local = call.local
    if to is None or to <= (tasks.deadline(task, local) or to) - TICK * (task.due_at is None):
        raise ActionError(f"There is no later time to move it to, so nothing has changed.\n{task.describe(local)}")
    due = Schedule.fixed(to, local.zone) if task.due_at else local.date_of(to)
    saved = tasks.update(call.scope, task, TaskPatch(due=due, only_once=True))
    first, *since = tasks.times_so_far(task, local)
    *missed, latest = first, *(time for time in since if time < to)
    coming = islice(_repeating(call, task.id)[1].between(latest + TICK, to - TICK), _MOST_LOGGED)
    activities.log_missed(call.scope, task, missed)
    activities.log_skipped(call.scope, task, [latest, *coming])
    return change_receipt(local, task, saved)
