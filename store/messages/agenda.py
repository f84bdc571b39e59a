"""What a day holds, in the words that the morning brief and "what's on?" share."""

from collections import defaultdict
from datetime import date, datetime, timedelta

from store.db.scope import Scope
from store.messages.lists import ListItem, list_item
from store.messages.model import Offer
from store.messages.wording import Local, capitalize, join_dotted
from store.queries import calendar, task_queries
from store.records import people, reminders, tasks
from store.records.tasks import Task
from store.text import first_line
from store.time.gaps import free_between
from store.time.occurrences import Occurrence
from store.time.schedules import day_start, instant

_WORTH_NAMING = timedelta(hours=1)


def _hours_on(day: date, occurrence: Occurrence, local: Local) -> str:
    first, last = occurrence.days(local)
    if occurrence.event.all_day or first < day < last:
        return "All day:"
    start, end = local.clock(occurrence.start), local.clock(occurrence.end)
    if day == first:
        return f"{start}–{end}" if day == last else f"From {start}:"
    return f"Until {end}:"


def complete_button(task: Task, local: Local) -> Offer:
    """Make a button that completes a task, and leaves the message's other buttons as they are."""
    arguments = {"id": task.id, "occurrence": tasks.deadline(task, local)}
    return Offer(f"✓ {first_line(capitalize(task.title), 28)}", "tasks.complete", arguments, alone=True)


def overdue(scope: Scope) -> list[ListItem]:
    return [list_item(task, scope.local) for task in task_queries.overdue(scope)]


def by_day(scope: Scope, first: date, last: date) -> dict[date, list[ListItem]]:
    """List by day the events and what is still to come, in order, then tasks with no time. Omit empty days."""
    return {day: [item for _, item in timed] for day, timed in _timed_by_day(scope, first, last).items()}


def with_free_time(scope: Scope, day: date) -> list[ListItem]:
    """List a day with the free stretches of its working hours, if any event takes up part of those."""
    local = scope.local
    start, end = (
        instant(datetime.combine(day, hour), local.zone) for hour in (local.hours.default, local.hours.evening)
    )
    busy = [(one.start, one.end) for one in calendar.blocking(scope, calendar.between(scope, start, end))]
    gaps = free_between(max(start, scope.now.replace(second=0, microsecond=0)), end, busy, at_least=_WORTH_NAMING)
    free = [(at, ListItem(f"🟢 {local.clock(at)}–{local.clock(until)} free", is_heading=False)) for at, until in gaps]
    timed = [*(free if busy else ()), *_timed_by_day(scope, day, day).get(day, [])]
    return [item for _, item in sorted(timed, key=lambda pair: pair[0])]


def _timed_by_day(scope: Scope, first: date, last: date) -> dict[date, list[tuple[datetime, ListItem]]]:
    local = scope.local
    due = [
        task
        for task in task_queries.due_on(scope, first, last)
        if last < local.today or not tasks.is_overdue(task, local)
    ]
    due += task_queries.due_later_on(scope, first, last) if last > local.today else []
    waiting = reminders.waiting(scope, before=local.day_end(last))
    occurrences = calendar.between(scope, day_start(first, local.zone), local.day_end(last))
    birthdays = people.with_birthdays(scope, first, last)
    agenda, on_day = {}, defaultdict[date, list[Occurrence]](list)
    for occurrence in occurrences:
        begins, ends = occurrence.days(local)
        for ordinal in range(max(begins, first).toordinal(), min(ends, last).toordinal() + 1):
            on_day[date.fromordinal(ordinal)].append(occurrence)
    for day in (first + timedelta(days=offset) for offset in range((last - first).days + 1)):
        midnight = day_start(day, local.zone)
        timed = [
            (midnight, ListItem(f"🎂 {person.name}'s birthday", person.ref))
            for person in birthdays
            if person.birthday_from(day) == day
        ]
        for occurrence in on_day[day]:
            text = f"📅 {_hours_on(day, occurrence, local)} {capitalize(occurrence.title)}{occurrence.location_suffix}"
            text += occurrence.sharing_suffix(local)
            timed.append((max(midnight, occurrence.bounds(local)[0]), ListItem(text, occurrence.ref)))
        for reminder in waiting:
            if moments := reminders.firings(reminder, midnight, local.day_end(day)):
                more = f" (and {len(moments) - 1} more)" if len(moments) > 1 else ""
                text = f"⏰ {local.clock(moments[0])} {capitalize(reminder.title)}{more}"
                text = join_dotted(text, reminder.sharing(local))
                timed.append((moments[0], ListItem(text, reminder.ref)))
        for task in due:
            if task.due and local.date_of(task.due) == day:
                clock = f"{local.clock(task.due_at)} " if task.due_at else ""
                text = f"☐ {clock}{task.summary(local, with_due=False)}"
                timed.append((task.due_at or local.day_end(day), ListItem(text, task.ref)))
        if timed:
            agenda[day] = sorted(timed, key=lambda pair: pair[0])
    return agenda
