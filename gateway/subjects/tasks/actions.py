"""Tasks."""

from dataclasses import replace
from datetime import timedelta
from itertools import product
from typing import Literal

from pydantic import Field

from gateway import repeats, timing
from gateway.base import Arguments, ById, ByOccurrence, Call, NoMatchError, Reply, say, with_previous
from gateway.language import commitments
from gateway.language.intents import Audience
from gateway.language.times.when import When
from gateway.references import pointing, resolve
from gateway.registry import action
from store.changelog import changes
from store.errors import ActionError
from store.messages import agenda
from store.messages.model import Offer
from store.messages.wording import capitalize, join_dotted
from store.queries import task_queries
from store.records import tasks
from store.records.activities import Activity
from store.records.base import Shared
from store.records.mails import Mail
from store.records.tasks import Priority, Task, TaskPatch
from store.text import join_lines
from store.time.schedules import TICK, day_start
from store.values import Internal

_MAX_AT_ONCE = 100


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    more: tuple[str, ...] = Field((), description="Further titles, each a task with the same list, time and priority.")
    when: When | str | None = None
    priority: Priority = "medium"
    details: str | None = None
    list: str | None = Field(None, description='Empty for "the list", which is the one just spoken of, if any.')
    estimate_minutes: int | None = Field(None, ge=1, le=60_000)
    known_list: Internal[bool] = False
    """The words make sense only if there is such a list already."""
    shared: Internal[Shared | None] = None
    audience: Internal[Audience | None] = None


@action("tasks.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Add tasks, perhaps to a named list, perhaps due on a day or at a time. One with a time alerts then."""
    name = resolve_list(call, args.list)
    if args.known_list and name not in task_queries.list_names(call.scope):
        raise NoMatchError(say("Which list? Say “add it to my shopping list”."))
    title, shared = pointing.resolve_this(call, args.title, args.shared) if args.title or call.shared else (None, None)
    if title is None and isinstance(call.last_record(), Mail):
        title, shared = pointing.resolve_this(call, "this", None)
    args = args.but(title=title, shared=shared, list=name)
    if title is None:
        return create.ask(args, "title", f"What should go on the {name} list?" if name else "What's the task?")
    if len(args.more) >= _MAX_AT_ONCE:
        raise ActionError(f"I add up to {_MAX_AT_ONCE} tasks at a time, so I added none of those.")
    when = call.time(args.when) if args.when else None
    if when and when.fault:
        undated = create.offer("No date", once=True, **args.stored(when=None))
        return create.ask(args, "when", f"{when.fault} When is it due? ({capitalize(title)})", undated)
    details = args.details or (shared and f"{shared.text}\n".removeprefix(f"{title}\n").strip()) or None
    space = tasks.shared_list(call.scope, name)
    where = {"user_id": space.id if space else call.scope.user_id, "list": name}
    listed = changes.find(call.scope, Task, **where, status="todo") if name and not when else []
    saved, existing = [], {task.title.casefold(): task for task in listed if task.ref not in call.replacing}
    for text, time in product(dict.fromkeys((title, *args.more)), when.each(call.as_sent) if when else [None]):
        fields = {"list": name, "details": details, **timing.due_fields(time, call.as_sent)}
        patch = TaskPatch.of(title=text, priority=args.priority, estimate_minutes=args.estimate_minutes).but(**fields)
        saved.append(
            existing.get(text.casefold()) or call.create(Task, patch, tasks.create, tasks.update, shared=shared)
        )
    if len(saved) == 1 and not existing.get(title.casefold()):
        reply = _receipt(call, saved[0], when)
        return replace(reply, offers=(*reply.offers, *_group_offers(call, saved)))
    lines = (task.describe(call.local) + (" (already there)" if task in existing.values() else "") for task in saved)
    return say(*lines, offers=_group_offers(call, saved), about=tuple(saved))


def _group_offers(call: Call, saved: list[Task]) -> tuple[Offer, ...]:
    """Offer to move private additions to a group that has a list of the same name."""
    name, task_ids = saved[0].list, [task.id for task in saved]
    groups = call.scope.household.of_kind("group") if name and saved[0].space_id is None else []
    return tuple(
        Offer(f"Use the list of {group.name}", "spaces.add_own", {"id": group.id, "task_ids": task_ids}, alone=True)
        for group in groups
        if call.scope.rows(Task.TABLE, user_id=group.id, list=name).first()
    )


def resolve_list(call: Call, name: str | None) -> str | None:
    """Return the stored name of a list, or the name itself if it is new. Empty means the list just spoken of."""
    if name == "":
        spoken_of = changes.get_by_ref(call.scope, call.recent[0][0]) if call.recent and call.is_fresh else None
        return spoken_of.list if isinstance(spoken_of, Task) else None
    return name and (resolve.find_list(call, name) or name)


def _receipt(call: Call, task: Task, when: When | None = None) -> Reply:
    label = timing.alternative_label(when, call.local) if when else None
    offers = (update.offer(label, once=True, id=task.id, when=when.other),) if when and label else ()
    line, *details = task.describe_fully(call.scope)
    since = task.due_at or day_start(task.due_day or call.local.today, call.local.zone)
    coming = (at.astimezone(call.local.zone) for at in task.schedule.after(since - TICK)) if task.schedule else ()
    next_times = repeats.next_three(task.schedule, coming, call.local, timed=task.due_at is not None)
    return say(line, next_times, *details, offers=offers, about=(task,))


class Update(ByOccurrence):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: Internal[bool] = False
    priority: Priority | None = None
    status: Literal["todo", "in_progress"] | None = None
    undated: bool = False
    to_list: str | None = None
    text: str | None = Field(None, description="To be added to its details.")
    estimate_minutes: int | None = Field(None, ge=1, le=60_000)
    steps: tuple[str, ...] = Field((), description="The titles of subtasks to add.")


@action("tasks.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Change a task's title, due time, priority, status, list, details or estimate, or add subtasks."""
    task, local = call.record(Task, args.id), call.as_sent
    if args.ask_when:
        return update.ask(args.but(ask_when=False), "when", f"When should it be? ({capitalize(task.title)})")
    details = args.text and join_lines(task.details, args.text)
    patch = TaskPatch.of(title=args.title, priority=args.priority, status=args.status, details=details or None)
    patch = patch.but(estimate_minutes=args.estimate_minutes) if args.estimate_minutes else patch
    _add_steps(call, task, args.steps)
    if args.to_list is not None:
        patch = patch.but(list=resolve_list(call, args.to_list or None))
    if args.undated:
        patch = patch.but(due=None)
    elif args.when or args.shift:
        new_time = timing.valid_time(call, timing.single_time(call, args.when)) if args.when else None
        if new_time and task.schedule and (rest := repeats.on_other_days(task.schedule, new_time)):
            return _split(call, task, patch.but(rrule=rest), repeats.as_part_of(task.schedule, new_time))
        current = timing.as_when(task.due or local.today, None if args.which == "one" else task.schedule, local)
        is_span = new_time is not None and new_time.vague  # A task for "next week" has no weekday to keep.
        when = (
            new_time.applied_to(current, local)
            if new_time and is_span
            else timing.moved(current, new_time, args.shift, local)
        )
        fields = timing.due_fields(when, local)
        is_new_rule = new_time is not None and new_time.rrule is not None
        patch = patch.but(**{"from_completion": False} | fields) if is_new_rule else patch.but(due=fields["due"])
        patch = patch.but(only_once=True) if args.which == "one" and not is_new_rule else patch
    saved = tasks.update(call.scope, task, patch)
    return with_previous(_receipt(call, saved), task.describe(call.local), saved.describe(call.local))


def _add_steps(call: Call, task: Task, steps: tuple[str, ...]) -> None:
    if len(steps) > _MAX_AT_ONCE:
        raise ActionError(f"I add up to {_MAX_AT_ONCE} tasks at a time, so I added none of those.")
    if steps and task.parent_id:
        raise ActionError(f"“{capitalize(task.title)}” is a subtask itself, so it can't have any.")
    existing = {step.title.casefold() for step in tasks.subtasks(call.scope, task)} if steps else set()
    for step in (commitments.as_task(text, call.as_sent) for text in dict.fromkeys(steps)):
        if step["title"].casefold() not in existing:
            patch = TaskPatch.of(title=step["title"], list=task.list, parent_id=task.id)
            call.create(Task, patch.but(**timing.due_fields(step.get("when"), call.as_sent)), tasks.create)


def _split(call: Call, task: Task, rest: TaskPatch, when: When) -> Reply:
    """Give some days of a repeating task a time of their own."""
    part = TaskPatch.of(
        title=task.title, details=task.details, list=task.list, priority=task.priority, **task.placement
    )
    both = (
        tasks.update(call.scope, task, rest),
        tasks.create(call.scope, part.but(**timing.due_fields(when, call.as_sent))),
    )
    reply = say(*(saved.describe(call.local) for saved in both), about=both)
    return with_previous(reply, task.describe(call.local), both[0].describe(call.local))


@action("tasks.complete", "write", tool=True, on_page=True)
def complete(call: Call, args: ById) -> Reply:
    """Finish a task. One that repeats moves on to its next occurrence."""
    task, local = call.record(Task, args.id), call.local
    is_old_button = task.schedule is not None and args.occurrence not in (None, tasks.deadline(task, local))
    is_ahead = task.schedule and task.due and local.date_of(task.due) > local.today and args.occurrence is None
    is_repeated = is_ahead and changes.find(call.scope, Activity, task_id=task.id, day=local.today, outcome="done")
    if task.status == "done" or is_old_button or (is_repeated and task.schedule and task.schedule.is_daily):
        return say(f"✅ Already done: {capitalize(task.title)}{task.by_whom(local)}", about=(task,))
    task = tasks.update(call.scope, task, TaskPatch(status="done", for_today=args.occurrence is None))
    done = f"✅ Done: {capitalize(task.title)}{task.but(done_by=call.scope.actor_id).by_whom(local)}"
    turn = task.whose_job(local) if task.rotation else None
    next_line = join_dotted(f"Next: {local.when(task.due)}", turn) if task.due and not task.is_over else None
    parent = changes.get(call.scope, Task, task.parent_id) if task.parent_id else None
    if parent is None or parent.is_over:
        return say(done, next_line, about=(task,))
    left = [step for step in tasks.subtasks(call.scope, parent) if not step.is_over]
    rest = f"Next step: {capitalize(left[0].title)}" if left else f"That was the last step of “{parent.title}”."
    button = agenda.complete_button(left[0] if left else parent, local)
    return say(done, next_line, rest, offers=(button,), about=(task,))


@action("tasks.reopen", "write", tool=True)
def reopen(call: Call, args: ById) -> Reply:
    """Put a finished task back on the list."""
    return _receipt(call, tasks.update(call.scope, call.record(Task, args.id), TaskPatch(status="todo")))


class SnoozeTask(ById):
    when: When | str | None = None


@action("tasks.snooze", "write", tool=True)
def snooze(call: Call, args: SnoozeTask) -> Reply:
    """Alert about a task again later. Its due time stays."""
    task = call.record(Task, args.id)
    if task.status == "done":
        return say(f"✅ Already done: {capitalize(task.title)}", about=(task,))
    until = timing.snooze_end(call, args.when, task.due_at)
    task = tasks.update(call.scope, task, TaskPatch(alert_at=until))
    return say(f"💤 {capitalize(task.title)} · {call.local.when(task.alert_at or until)}", about=(task,))
