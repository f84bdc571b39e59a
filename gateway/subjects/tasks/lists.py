"""Tasks as lists, with a button to tick off each."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import Literal

from gateway import timing
from gateway.base import Arguments, Call, NoArguments, NoMatchError, Reply, say
from gateway.language.commands import Command
from gateway.language.times.when import When
from gateway.references.paging import Paged, load_page, page_reply, paginate
from gateway.registry import action
from gateway.subjects.tasks.actions import resolve_list
from store.changelog import changes
from store.errors import ActionError
from store.messages import agenda, live_lists
from store.messages.lists import ListItem, list_item, section
from store.messages.model import heading
from store.messages.wording import Local, capitalize
from store.queries import task_queries
from store.queries.task_queries import TaskFilters
from store.records import tasks
from store.records.tasks import Task, TaskPatch
from store.spaces import invitations

_TITLES = {"open": "Tasks", "overdue": "Overdue", "done": "Done", "urgent": "High priority", "started": "In progress"}
_IF_EMPTY = {
    "open": "No open tasks. Add one with “todo: renew passport”.",
    "overdue": "Nothing is overdue.",
    "done": "No finished tasks yet.",
    "urgent": "Nothing is high priority.",
    "started": "Nothing is in progress.",
}


class Listing(Paged):
    which: Literal["open", "overdue", "done", "urgent", "started"] = "open"
    when: When | str | None = None
    list: str | None = None


@action("tasks.list", "read", tool=True, commands=(Command("tasks", (2, "Your open tasks")),))
def list_(call: Call, args: Listing) -> Reply:
    """List the open, overdue or finished tasks, those due on some days, or those on a named list."""
    scope, local, name = call.scope, call.local, resolve_list(call, args.list)
    title, if_empty = _TITLES[args.which], _IF_EMPTY[args.which]
    later: dict[int, Task] = {}
    if args.which == "done" and not (args.when or name):
        matches, total = load_page(scope, Task, TaskFilters(status="done"), args)
        entries = [list_item(task, local) for task in matches]
        return page_reply(title, entries, list_.name, args, total) if matches else say(if_empty)
    if args.when:
        first, last = timing.day_range(call, args.when)
        days = timing.describe_days(first, last, local)
        matches, title, if_empty = task_queries.due_on(scope, first, last), f"Due {days}", f"No tasks are due {days}."
        later = {task.id: task for task in reversed(task_queries.due_later_on(scope, first, last))}
        later = {task_id: task for task_id, task in later.items() if all(task_id != due.id for due in matches)}
        matches = [*matches, *later.values()]
    else:
        matches = {"overdue": task_queries.overdue, "done": task_queries.finished}.get(
            args.which, task_queries.unfinished
        )(scope)
    if args.which == "urgent":
        matches = [task for task in matches if task.priority == "high"]
    elif args.which == "started":
        matches = [task for task in matches if task.status == "in_progress"]
    if name:
        matches = [task for task in matches if task.list == name]
        title, if_empty = f"{capitalize(name)} list", f"Your {name} list is empty."
        if name not in task_queries.list_names(scope):
            raise NoMatchError(say(f"{if_empty} Start it with “add … to my {name} list”."))
        is_shared = scope.is_group or scope.household.of_kind("list", name) or any(task.space_id for task in matches)
        if is_shared and args.which == "open" and not (args.when or matches[live_lists.MOST_ITEMS :]):
            in_order = [row.ref.id for row in _with_steps_nested(matches, local) if row.ref]
            return Reply(**vars(live_lists.draft(scope, name, in_order)))
    if not matches:
        return say(if_empty)
    entries = []
    for group, grouped in groupby(sorted(matches, key=lambda task: task.list or ""), key=lambda task: task.list):
        lines = _with_steps_nested([task.but(list=None) for task in grouped], local)
        entries += section(capitalize(group), lines) if group and not name else lines
    due_now = [task for task in matches if task.id not in later]
    return _with_done_buttons(call, paginate(title, entries, list_.name, args.but(list=name)), due_now)


def _with_steps_nested(listed: list[Task], local: Local) -> list[ListItem]:
    ids, steps = {task.id for task in listed}, defaultdict[int | None, list[Task]](list)
    for task in sorted(listed, key=lambda task: task.id):
        steps[task.parent_id].append(task)
    rows = []
    for task in (task for task in listed if task.parent_id not in ids):
        rows.append(list_item(task, local))
        rows += [ListItem(f"{tasks.STEP}{step.describe(local)}", step.ref) for step in steps[task.id]]
    return rows


def _with_done_buttons(call: Call, reply: Reply, listed: list[Task]) -> Reply:
    open_tasks = {task.id: task for task in listed if task.status != "done"}
    buttons = [agenda.complete_button(open_tasks[ref.id], call.local) for ref in reply.about if ref.id in open_tasks]
    return replace(reply, offers=(*buttons, *reply.offers))


@action("tasks.lists", "read", tool=True)
def lists(call: Call, _: NoArguments) -> Reply:
    """Name the lists, with how much is open on each."""
    counts = {name: count for name, count in task_queries.list_names(call.scope).items() if count}
    if not counts:
        return say("No lists yet. Start one with “add milk and eggs to my shopping list”.")
    offers = tuple(list_.offer(capitalize(name), list=name) for name in counts)
    lines = (f"{capitalize(name)} · {count} open" for name, count in counts.items())
    return replace(say(heading("Lists"), *lines, offers=offers), outside=bool(call.scope.household.spaces))


class Rename(Arguments):
    list: str | None = None
    to_list: str


@action("tasks.rename_list", "write", tool=True)
def rename(call: Call, args: Rename) -> Reply:
    """Give a list another name."""
    name = resolve_list(call, args.list)
    listed = changes.find(call.scope, Task, list=name) if name else []
    if not args.to_list:
        raise ActionError("That name is taken by your tasks.")
    if not listed:
        raise ActionError(f"I can't find a list called “{args.list}”.")
    if tasks.shared_list(call.scope, args.to_list) and args.to_list != name:
        raise ActionError(
            f"Your {args.to_list} list is shared, and this would put all of it there. Choose another name."
        )
    for space in call.scope.household.of_kind("list", name):
        invitations.rename_list(call.scope, space, args.to_list)
        listed = [task for task in listed if task.space_id is None]
    for task in listed:
        tasks.update(call.scope, task, TaskPatch.of(list=args.to_list))
    return say(f"Your {name} list is now your {args.to_list} list.")
