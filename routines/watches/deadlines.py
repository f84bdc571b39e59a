"""Warns of each task once, when its deadline comes into the watch's window."""

from datetime import datetime, timedelta

from routines import agenda, catalog, tidings
from routines.briefs.writing import capped
from routines.outlook import LONGEST_SLEEP, Outlook
from routines.tidings import Tiding
from store import evidence, jobs, notices, tasks
from store.evidence import Grounds
from store.messages import Draft, Offer, heading
from store.records import Routine, Task
from store.schedules import TICK, day_start

_MOST_SHOWN = 25


def _key(watch: Routine, task: Task) -> str:
    # A task that is put off has a new deadline, which deserves its own warning.
    return f"deadline-watch:{watch.id}:{task.id}:{task.due}"


def _horizon(outlook: Outlook, window: timedelta) -> datetime:
    """The last scan before quiet hours looks as far as midnight's would, so that 23:59 is told the day before.

    And however short the window, it tells of what will fall due before the morning's first.
    """
    quiet, local = outlook.scope.preferences.quiet, outlook.local
    if quiet.start == quiet.end or not outlook.reached(quiet.next_start(local) - jobs.SCAN_EVERY):
        return outlook.now + window
    return max(local.day_end(local.today) - TICK + window, quiet.next_end(local))


def look(outlook: Outlook, watch: Routine) -> list[Tiding]:
    scope, local, window = outlook.scope, outlook.local, timedelta(hours=watch.due_within_hours or 0)
    horizon = outlook.now + window if watch.schedule else _horizon(outlook, window)

    def is_near(task: Task) -> bool:
        due = task.due_at or day_start(task.due_day or local.today, local.zone)
        return outlook.reached(due - (horizon - outlook.now))

    near = [task for task in tasks.due_by(scope, horizon + LONGEST_SLEEP) if is_near(task)]
    near = [task for task in near if watch.include_overdue or not tasks.is_overdue(task, local)]
    warned = notices.mentioned(scope, [_key(watch, task) for task in near])
    found = [task for task in near if _key(watch, task) not in warned and outlook.covers(watch, task)]
    if not found:
        return []
    shown = capped([agenda.task_entry(task, local) for task in found], _MOST_SHOWN)
    done = Offer("Done", "tasks.complete", {"id": found[0].id, "occurrence": tasks.deadline(found[0], local)})
    offers = (done,) if len(found) == 1 else (*(agenda.tick(task, local) for task in found[:5]),)
    title = f"Due soon: {watch.topic}" if watch.topic else "Due soon"
    draft = Draft(
        (heading(f"⏳ {title}"), *(one.line for one in shown)), offers, tuple(one.ref for one in shown if one.ref)
    )
    proofs = tuple(evidence.of(task) for task in found)
    grounds = Grounds(
        why=f"You asked to be warned of tasks due within {catalog.window(watch)}.",
        proofs=proofs,
        mentions=(*(_key(watch, task) for task in found), *map(tidings.told_key, proofs)),
    )
    last_deadline = max(filter(None, (tasks.deadline(task, local) for task in found)))
    key = _key(watch, found[0]).partition(":")[2]
    return [tidings.of(watch, key, title, draft, grounds, None if watch.include_overdue else last_deadline)]
