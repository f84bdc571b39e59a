"""Tasks."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from gateway.actions import timing
from gateway.actions.declaring import Arguments, Call, One, Reply, action, say
from gateway.actions.describing import describe
from gateway.actions.paging import Paged, page
from gateway.language.times.when import When
from routines import agenda
from store import changes, tasks
from store.records import Priority, Ref, Task
from store.wording import headline


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    priority: Priority = "medium"
    replaces: Ref | None = None


@action("tasks.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Add a task, perhaps due on a day or at a time. One with a time alerts then."""
    if given.title is None:
        return create.ask(given, "title", "What's the task?")
    when = call.time(given.when) if given.when else None
    if when and when.fault:
        undated = create.offer("No date", once=True, **given.stored(when=None))
        return create.ask(given, "when", f"{when.fault} When is it due? ({headline(given.title)})", undated)
    earlier = changes.follow(call.scope, given.replaces) if given.replaces else None
    task = earlier if isinstance(earlier, Task) else Task(title=given.title)
    task = _due(call, task.but(title=given.title, priority=given.priority), when)
    return _receipt(call, call.keep(task, given.replaces), when)


def _due(call: Call, task: Task, when: When | None) -> Task:
    if when is None:
        return task.but(due_day=None, due_at=None, alert_at=None, schedule=None)
    schedule = when.schedule(call.as_sent)
    task = task.but(schedule=schedule if when.rrule else None)
    if not when.timed:
        # "This week" is due by its end; "next week" is for when it starts.
        day = when.last_day if when.last_day and when.start.date() <= call.as_sent.today else when.start.date()
        return task.but(due_day=day, due_at=None, alert_at=None)
    if schedule.first == task.due_at:
        return task
    alert_at = None if timing.has_passed(schedule.first, call) else schedule.first
    return task.but(due_day=None, due_at=schedule.first, alert_at=alert_at)


def _receipt(call: Call, task: Task, when: When | None = None) -> Reply:
    label = timing.other_reading(when, call.local) if when else None
    other = (update.offer(label, once=True, id=task.id, when=when.other),) if when and label else ()
    return say(describe(task, call.local), offers=other, about=(task,))


class Listing(Paged):
    which: Literal["open", "overdue", "done"] = "open"
    when: When | str | None = None


@action("tasks.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the open, overdue or finished tasks, or those due on some days."""
    scope, local = call.scope, call.local
    if given.when:
        first, last = timing.days_of(call, given.when)
        days = timing.describe_days(first, last, local)
        found, title, none = tasks.due_on(scope, first, last), f"Due {days}", f"No tasks are due {days}."
    elif given.which == "overdue":
        found, title, none = tasks.overdue(scope), "Overdue", "Nothing is overdue."
    elif given.which == "done":
        found, title, none = tasks.finished(scope), "Done", "No finished tasks yet."
    else:
        found, title, none = tasks.unfinished(scope), "Tasks", "No open tasks. Add one with “todo: renew passport”."
    return page(title, [agenda.task_entry(task, local) for task in found], list_.name, given) if found else say(none)


class Update(One):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    priority: Priority | None = None
    status: Literal["todo", "in_progress"] | None = None


@action("tasks.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Change a task's title, due time, priority or status."""
    task, local = call.record(Task, given.id), call.as_sent
    task = task.but(**given.model_dump(include={"title", "priority", "status"}, exclude_none=True))
    present = timing.as_when(task.due or local.today, task.schedule, local)
    if given.when:
        task = _due(call, task, timing.usable(call, given.when).over(present, local))
    elif given.shift:
        task = _due(call, task, timing.shifted(present, given.shift, local))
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
