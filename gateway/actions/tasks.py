"""Tasks."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from gateway.actions import finding, subjects, timing
from gateway.actions.declaring import Arguments, Call, Missing, One, Refusal, Reply, action, say
from gateway.actions.describing import in_full
from gateway.language.times.when import When
from routines.lines import describe
from store import changes, tasks
from store.records import Mail, Priority, Shared, Task
from store.records.base import joined
from store.wording import Local, headline

_MOST_AT_ONCE = 100


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    more: tuple[str, ...] = ()
    """Further titles, each a task with the same list, time and priority."""
    when: When | str | None = None
    priority: Priority = "medium"
    details: str | None = None
    list: str | None = None
    """Empty for "the list", which is the one just spoken of, if any."""
    known_list: bool = False
    """The words make sense only if there is such a list already."""
    shared: Shared | None = None


@action("tasks.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Add tasks, perhaps to a named list, perhaps due on a day or at a time. One with a time alerts then."""
    name = list_meant(call, given.list)
    if given.known_list and name not in tasks.list_names(call.scope):
        raise Missing(say("Which list? Say “add it to my shopping list”."))
    title, shared = subjects.meant(call, given.title, given.shared) if given.title or call.shared else (None, None)
    if title is None and isinstance(call.spoken_of(), Mail):
        title, shared = subjects.meant(call, "this", None)
    given = given.but(title=title, shared=shared, list=name)
    if title is None:
        return create.ask(given, "title", f"What should go on the {name} list?" if name else "What's the task?")
    if len(given.more) >= _MOST_AT_ONCE:
        raise Refusal(f"I add up to {_MOST_AT_ONCE} tasks at a time, so I added none of those.")
    when = call.time(given.when) if given.when else None
    if when and when.fault:
        undated = create.offer("No date", once=True, **given.stored(when=None))
        return create.ask(given, "when", f"{when.fault} When is it due? ({headline(title)})", undated)
    details = given.details or (shared.text if shared and shared.text != title else None) or None
    listed = changes.every(call.scope, Task, list=name, status="todo") if name and not when else []
    made, there = [], {task.title.casefold(): task for task in listed if task.ref not in call.replacing}
    for each in dict.fromkeys((title, *given.more)):
        task = (call.earlier(Task) or Task(title=each)).but(
            title=each, priority=given.priority, list=name, details=details
        )
        made.append(there.get(each.casefold()) or call.keep(due(task, when, call.as_sent)))
    if len(made) == 1 and not there.get(title.casefold()):
        return _receipt(call, made[0], when)
    lines = (describe(task, call.local) + (" (already there)" if task in there.values() else "") for task in made)
    return say(*lines, about=tuple(made))


def list_meant(call: Call, said: str | None) -> str | None:
    if said == "":
        spoken_of = changes.follow(call.scope, call.recent[0][0]) if call.recent and call.is_fresh else None
        return spoken_of.list if isinstance(spoken_of, Task) else None
    return said and (finding.list_named(call, said) or said)


def due(task: Task, when: When | None, local: Local) -> Task:
    """`local` is as at the moment that the user spoke."""
    if when is None:
        return task.but(due_day=None, due_at=None, alert_at=None, schedule=None)
    schedule = when.schedule(local)
    task = task.but(schedule=schedule if when.rrule else None)
    if not when.timed:
        # "This week" is due by its end; "next week" is for when it starts.
        day = when.last_day if when.last_day and when.start.date() <= local.today else when.start.date()
        return task.but(due_day=day, due_at=None, alert_at=None)
    if schedule.first == task.due_at:
        return task
    alert_at = None if schedule.first <= local.now else schedule.first
    return task.but(due_day=None, due_at=schedule.first, alert_at=alert_at)


def _receipt(call: Call, task: Task, when: When | None = None) -> Reply:
    label = timing.other_reading(when, call.local) if when else None
    other = (update.offer(label, once=True, id=task.id, when=when.other),) if when and label else ()
    return say(*in_full(call, task), offers=other, about=(task,))


class Update(One):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: bool = False
    priority: Priority | None = None
    status: Literal["todo", "in_progress"] | None = None
    undated: bool = False
    to_list: str | None = None
    text: str | None = None
    """To be added to its details."""


@action("tasks.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Change a task's title, due time, priority, status, list or details."""
    task, local = call.record(Task, given.id), call.as_sent
    if given.ask_when:
        return update.ask(given.but(ask_when=False), "when", f"When should it be? ({headline(task.title)})")
    task = task.but(**given.model_dump(include={"title", "priority", "status"}, exclude_none=True))
    present = timing.as_when(task.due or local.today, task.schedule, local)
    task = task.but(details=joined(task.details, given.text) or None)
    if given.to_list is not None:
        task = task.but(list=list_meant(call, given.to_list or None))
    if given.undated:
        task = due(task, None, call.as_sent)
    elif given.when:
        task = due(task, timing.usable(call, given.when).over(present, local), call.as_sent)
    elif given.shift:
        task = due(task, timing.shifted(present, given.shift, local), call.as_sent)
    return _receipt(call, changes.save(call.scope, task))


@action("tasks.complete", "write")
def complete(call: Call, given: One) -> Reply:
    """Finish a task. One that repeats moves on to its next occurrence."""
    task, local = call.record(Task, given.id), call.local
    is_old_button = task.schedule is not None and given.occurrence not in (None, tasks.deadline(task, local))
    if task.status == "done" or is_old_button:
        return say(f"✅ Already done: {headline(task.title)}", about=(task,))
    done_until = max(tasks.deadline(task, local) or local.now, local.now)
    following = task.schedule.next_after(done_until) if task.schedule else None
    if following is None:
        task = task.but(status="done")
    elif task.due_day:
        task = task.but(status="todo", due_day=local.date_of(following), alert_at=None)
    else:
        task = task.but(status="todo", due_at=following, alert_at=following)
    task = changes.save(call.scope, task)
    next_line = f"Next: {local.when(task.due)}" if following and task.due else None
    return say(f"✅ Done: {headline(task.title)}", next_line, about=(task,))


@action("tasks.reopen", "write")
def reopen(call: Call, given: One) -> Reply:
    """Put a finished task back on the list."""
    task = call.record(Task, given.id)
    alert_at = task.due_at if task.due_at and task.due_at > call.scope.now else None
    return _receipt(call, changes.save(call.scope, task.but(status="todo", alert_at=alert_at)))


class Snooze(One):
    when: When | str | None = None


@action("tasks.snooze", "write")
def snooze(call: Call, given: Snooze) -> Reply:
    """Alert about a task again later. Its due time stays."""
    task = call.record(Task, given.id)
    if task.status == "done":
        return say(f"✅ Already done: {headline(task.title)}", about=(task,))
    until = timing.snooze_end(call, given.when, task.due_at)
    task = changes.save(call.scope, task.but(alert_at=until))
    return say(f"💤 {headline(task.title)} · {call.local.when(task.alert_at or until)}", about=(task,))


@action("tasks.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a task."""
    task = call.record(Task, given.id)
    changes.delete(call.scope, task)
    return say(f"🗑 Deleted: {describe(task, call.local)}")
