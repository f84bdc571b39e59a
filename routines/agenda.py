"""What a day holds, in the words that the morning brief and "what's on?" share."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from store import reminders, tasks
from store.messages import Line
from store.records import Ref, Task
from store.schedules import day_start
from store.scope import Scope
from store.wording import Local, headline

_PRIORITY_NOTES = {"high": "high priority", "low": "low priority"}


@dataclass(frozen=True)
class Entry:
    text: str
    ref: Ref | None = None
    """None for a heading or a gap."""

    @property
    def line(self) -> Line:
        return Line(text=self.text, strong=self.ref is None and bool(self.text))


def section(title: str, entries: list[Entry]) -> list[Entry]:
    return [Entry(""), Entry(title), *entries] if entries else []


def describe_task(task: Task, local: Local, *, with_due: bool = True) -> str:
    due = task.due if with_due else None
    notes = (
        due and f"{'was due' if tasks.is_overdue(task, local) else 'due'} {local.when(due)}",
        task.schedule and task.schedule.repeat and local.repeat(task.schedule.repeat),
        _PRIORITY_NOTES.get(task.priority),
        "in progress" if task.status == "in_progress" else None,
    )
    return " · ".join([headline(task.title), *(note for note in notes if note)])


def task_entry(task: Task, local: Local) -> Entry:
    return Entry(f"{'☑' if task.status == 'done' else '☐'} {describe_task(task, local)}", task.ref)


def overdue(scope: Scope) -> list[Entry]:
    return [task_entry(task, scope.local) for task in tasks.overdue(scope)]


def days(scope: Scope, first: date, last: date) -> dict[date, list[Entry]]:
    """For each day that has any: what is still to come, in order of time, then the tasks due at no set time."""
    local = scope.local
    due = [task for task in tasks.due_on(scope, first, last) if last < local.today or not tasks.is_overdue(task, local)]
    waiting = reminders.waiting(scope, before=local.day_end(last))
    found = {}
    for day in (first + timedelta(days=offset) for offset in range((last - first).days + 1)):
        placed: list[tuple[datetime, Entry]] = []
        for reminder in waiting:
            if moments := reminders.firings(reminder, day_start(day, local.zone), local.day_end(day)):
                more = f" (and {len(moments) - 1} more)" if len(moments) > 1 else ""
                text = f"⏰ {local.clock(moments[0])} {headline(reminder.title)}{more}"
                placed.append((moments[0], Entry(text, reminder.ref)))
        for task in due:
            if task.due and local.date_of(task.due) == day:
                clock = f"{local.clock(task.due_at)} " if task.due_at else ""
                text = f"☐ {clock}{describe_task(task, local, with_due=False)}"
                placed.append((task.due_at or local.day_end(day), Entry(text, task.ref)))
        if placed:
            found[day] = [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]
    return found
