"""Ranks the open tasks by deadline and priority, each with its reason."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from store.db.scope import Scope
from store.messages.lists import ListItem
from store.messages.wording import Local, capitalize, format_minutes, join_dotted
from store.queries import task_queries
from store.records import tasks
from store.records.tasks import Task

_PRESSING_FROM, _PRESSING_WITHIN = 40, timedelta(days=7)
_MOST_RANKED = 200
_FOR_PRIORITY = {"high": 40, "medium": 0, "low": -20}
_FOR_BEGUN = 15
_IMMINENT = timedelta(hours=2)
_STALE_DAYS = 14
_LONG_MINUTES = 120


@dataclass(frozen=True)
class RankedTask:
    task: Task
    """What to do. For a task with open subtasks, the first of those."""
    score: int
    reason: str
    is_pressing: bool
    """Whether it is worth opening a brief with. One that is weeks away is not, whatever its priority."""
    parent: Task | None = None

    @property
    def row(self) -> ListItem:
        minutes, step = self.task.estimate_minutes, f"next step of “{self.parent.title}”" if self.parent else None
        takes = f"takes {format_minutes(minutes)}" if minutes else None
        return ListItem(join_dotted(f"☐ {capitalize(self.task.title)}", step, self.reason, takes), self.task.ref)


def _urgency(task: Task, local: Local, day: date) -> int:
    if task.due is None:
        return 0
    days, needs = (local.date_of(task.due) - day).days, timedelta(minutes=task.estimate_minutes or 0)
    if tasks.is_overdue(task, local):
        return 75 if days >= -_STALE_DAYS else 35  # What has waited for weeks can wait for today's deadline.
    if task.due_at and task.due_at - local.now <= _IMMINENT + needs:
        return 125
    days -= needs >= timedelta(minutes=_LONG_MINUTES)  # A long job has to begin a day sooner.
    return 80 if days <= 0 else 50 if days == 1 else 30 if days <= 3 else 15 if days <= 7 else 5


def _ranked(task: Task, local: Local, day: date) -> RankedTask:
    is_begun = task.status == "in_progress"
    due = f"{'was due' if tasks.is_overdue(task, local) else 'due'} {local.when(task.due)}" if task.due else None
    reasons = (due, "high priority" if task.priority == "high" else None, "already begun" if is_begun else None)
    score = _urgency(task, local, day) + _FOR_PRIORITY[task.priority] + _FOR_BEGUN * is_begun
    is_pressing = score >= _PRESSING_FROM and local.date_of(task.due or day) - day <= _PRESSING_WITHIN
    return RankedTask(task, score, ", ".join(filter(None, reasons)) or "no deadline", is_pressing)


def rank(scope: Scope, day: date | None = None) -> list[RankedTask]:
    """List the tasks that could be done on a day, the most pressing first. One that repeats waits for its own day."""
    local = scope.local
    day = day or local.today
    doable = [
        task
        for task in task_queries.focus(scope, day, _MOST_RANKED)
        if not (task.schedule and task.due and local.date_of(task.due) > day)
    ]
    parent_ids, ranked = {task.parent_id for task in doable}, []
    for task in doable:
        own = _ranked(task, local, day)
        if task.id in parent_ids:
            step = min((step for step in doable if step.parent_id == task.id), key=lambda step: step.id)
            ranked.append(replace(own, task=step, parent=task))
        elif task.parent_id is None or task.due or task.priority == "high":
            ranked.append(own)
    ranked.sort(key=lambda one: -one.score)
    return [one for at, one in enumerate(ranked) if all(other.task.id != one.task.id for other in ranked[:at])]
