"""What a day holds, in the words that the morning brief and "what's on?" share."""

from dataclasses import dataclass
from datetime import date, timedelta

from store import events, people, reminders, tasks
from store.messages import Line, Offer
from store.records import Occurrence, Ref, Task
from store.records.base import opening
from store.schedules import day_start
from store.scope import Scope
from store.wording import Local, headline

_PRIORITY_NOTES = {"high": "high priority", "low": "low priority"}


@dataclass(frozen=True)
class Entry:
    text: str
    ref: Ref | None = None
    """None for a heading or a gap."""
    is_heading: bool = True
    """For one with no record."""

    @property
    def line(self) -> Line:
        return Line(text=self.text, strong=self.ref is None and self.is_heading and bool(self.text))


def section(title: str, entries: list[Entry]) -> list[Entry]:
    return [Entry(""), Entry(title), *entries] if entries else []


def describe_task(task: Task, local: Local, *, with_due: bool = True) -> str:
    due = task.due if with_due else None
    notes = (
        due and f"{'was due' if tasks.is_overdue(task, local) else 'due'} {local.when(due)}",
        task.schedule and task.schedule.repeat and local.repeat(task.schedule.repeat),
        _PRIORITY_NOTES.get(task.priority),
        task.list and f"{task.list} list",
        "in progress" if task.status == "in_progress" else None,
    )
    return " · ".join([headline(task.title), *(note for note in notes if note)])


def describe_occurrence(one: Occurrence, local: Local, *, sign: str = "📅") -> str:
    """Such as "📅 Design review · Thu 6 May, 14:00–15:30 · Room 4"."""
    first, last = one.days(local)
    if one.event.all_day:
        span = f"{local.when(first)}, all day" if first == last else f"{local.when(first)} to {local.date(last)}"
    elif one.end - one.start < timedelta(hours=12) or first == last:
        span = f"{local.when(one.start)}–{local.clock(one.end)}"
    else:
        span = f"{local.when(one.start)} to {local.when(one.end)}"
    return f"{sign} {headline(one.title)} · {span}{_place(one)}"


def _place(one: Occurrence) -> str:
    return f" · {one.location}" if one.location and one.location.casefold() not in one.title.casefold() else ""


def _hours_on(day: date, one: Occurrence, local: Local) -> str:
    first, last = one.days(local)
    if one.event.all_day or first < day < last:
        return "All day:"
    if day == first:
        return f"{local.clock(one.start)}–{local.clock(one.end)}" if day == last else f"From {local.clock(one.start)}:"
    return f"Until {local.clock(one.end)}:"


def task_entry(task: Task, local: Local) -> Entry:
    return Entry(f"{'☑' if task.status == 'done' else '☐'} {describe_task(task, local)}", task.ref)


def tick(task: Task, local: Local) -> Offer:
    """A button that finishes it, and leaves the message's other buttons as they are."""
    which = {"id": task.id, "occurrence": tasks.deadline(task, local)}
    return Offer(f"✓ {opening(headline(task.title), 28)}", "tasks.complete", which, alone=True)


def overdue(scope: Scope) -> list[Entry]:
    return [task_entry(task, scope.local) for task in tasks.overdue(scope)]


def days(scope: Scope, first: date, last: date) -> dict[date, list[Entry]]:
    """For each day that has any: its events and what is still to come, in order, then tasks with no set time."""
    local = scope.local
    due = [task for task in tasks.due_on(scope, first, last) if last < local.today or not tasks.is_overdue(task, local)]
    waiting = reminders.waiting(scope, before=local.day_end(last))
    planned = events.between(scope, day_start(first, local.zone), local.day_end(last))
    celebrating = people.with_birthdays(scope, first, last)
    found = {}
    for day in (first + timedelta(days=offset) for offset in range((last - first).days + 1)):
        dawn = day_start(day, local.zone)
        placed = [
            (dawn, Entry(f"🎂 {person.name}'s birthday", person.ref))
            for person in celebrating
            if person.birthday_from(day) == day
        ]
        for one in planned:
            if one.days(local)[0] <= day <= one.days(local)[1]:
                text = f"📅 {_hours_on(day, one, local)} {headline(one.title)}{_place(one)}"
                placed.append((max(dawn, one.bounds(local)[0]), Entry(text, one.ref)))
        for reminder in waiting:
            if moments := reminders.firings(reminder, dawn, local.day_end(day)):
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
