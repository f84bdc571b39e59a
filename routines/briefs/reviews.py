"""What the weekly review and the review of one subject share."""

from collections.abc import Callable
from datetime import timedelta

from routines.runner.context import ScanContext
from store.changelog import changes, history
from store.messages.lists import ListItem
from store.messages.wording import capitalize
from store.queries.task_queries import is_checklist
from store.records.tasks import Task
from store.time.occurrences import Occurrence

WEEK = timedelta(days=7)
MAX_ROWS = 15


def _finishes_task(entry: history.LogEntry) -> bool:
    return getattr(entry.after, "status", None) == "done" != getattr(entry.before, "status", None)


def done_this_week(context: ScanContext, is_wanted: Callable[[Task], bool]) -> list[ListItem]:
    """List the tasks that the user finished in the past week, except on a checklist such as the shopping."""
    log = history.user_entries_since(context.scope, Task, context.now - WEEK)
    task_ids = sorted({entry.ref.id for entry in log if _finishes_task(entry)})
    finished = filter(None, (changes.get(context.scope, Task, task_id) for task_id in task_ids))
    done = [task for task in finished if task.status == "done" and not is_checklist(task.list) and is_wanted(task)]
    return [ListItem(f"☑ {capitalize(task.title)}", task.ref) for task in done]


def each_series_once(context: ScanContext, occurrences: list[Occurrence]) -> list[ListItem]:
    """List each event's first occurrence, with a count of its others."""
    by_event: dict[int, list[Occurrence]] = {}
    for occurrence in occurrences:
        by_event.setdefault(occurrence.event.id, []).append(occurrence)
    rows = []
    for first, *others in sorted(by_event.values(), key=lambda series: (series[0].start, series[0].event.id)):
        more = f" (and {len(others)} more)" if others else ""
        rows.append(ListItem(first.describe(context.local) + more, first.ref))
    return rows
