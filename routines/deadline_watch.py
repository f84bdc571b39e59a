"""Warns of each task once, when its deadline comes into the watch's window."""

from datetime import datetime, timedelta

from routines import agenda
from store import changes, notices, tasks
from store.messages import Draft, Offer, heading
from store.records import Routine, Task
from store.scope import Scope

_MOST_SHOWN = 25


def _key(watch: Routine, task: Task) -> str:
    # A task that is put off has a new deadline, which deserves its own warning.
    return f"deadline-watch:{watch.id}:{task.id}:{task.due}"


def find(scope: Scope, watch: Routine, as_of: datetime, at_least: datetime) -> list[Task]:
    """The tasks not yet warned of that are in the window as it will stand at `as_of`, or due by `at_least`."""
    in_window = tasks.due_by(scope, max(at_least, as_of + timedelta(hours=watch.due_within_hours or 0)))
    wanted = (task for task in in_window if watch.include_overdue or not tasks.is_overdue(task, scope.local))
    return [task for task in wanted if not notices.was_mentioned(scope, _key(watch, task))]


def warn(scope: Scope, watch: Routine, found: list[Task]) -> None:
    local = scope.local
    # What was finished or changed since we looked is left for the next scan to judge.
    found = [task for task in found if changes.get(scope, Task, task.id) == task]
    if not found or changes.get(scope, Routine, watch.id) != watch:
        return
    for task in found:
        notices.mention(scope, _key(watch, task))
    shown = found[:_MOST_SHOWN]
    lines = [agenda.task_entry(task, local).text for task in shown]
    if len(found) > len(shown):
        lines.append(f"…and {len(found) - len(shown)} more.")
    done = Offer("Done", "tasks.complete", {"id": found[0].id, "occurrence": tasks.deadline(found[0], local)})
    offer = done if len(found) == 1 else Offer("Show my tasks", "tasks.list", {})
    last_deadline = max(filter(None, (tasks.deadline(task, local) for task in found)))
    notices.post(
        scope,
        Draft((heading("⏳ Due soon"), *lines), (offer,), tuple(task.ref for task in shown)),
        key=_key(watch, found[0]),
        source=watch.capability,
        title="Due soon",
        delivery=watch.delivery,
        expires_at=None if watch.include_overdue else last_deadline,
    )
