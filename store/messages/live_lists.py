"""A shared list in a message, which is edited as the list changes. Each user's latest is kept up for two days."""

from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables import live_lists
from store.db.tables import outbox as outbox_table
from store.messages import agenda, buttons
from store.messages.model import Draft, Message, heading
from store.messages.wording import Local, capitalize, join_dotted, join_words
from store.queries import task_queries
from store.queues import jobs, outbox
from store.records import tasks
from store.records.tasks import Task
from store.text import first_line

MOST_ITEMS = 25
_MAX_LINE = 140
"""With the most items, this keeps it within the one message that can be edited."""
_KEPT_UP_FOR = timedelta(days=2)


def _line(task: Task, local: Local) -> str:
    name = local.household.name
    if task.space_id is None:
        whose = "only you see this"
    elif task.done_by:
        whose = f"done by {name(task.done_by)}"
    else:
        whose = join_dotted(task.whose_job(local), f"added by {name(task.added_by)}")
    plain = first_line(task.as_private().but(list=None).describe(local), _MAX_LINE - min(len(whose), 60) - 6)
    return first_line(f"{tasks.STEP if task.parent_id else ''}{plain} · {whose}", _MAX_LINE)


def draft(scope: Scope, name: str, shown_ids: Sequence[int]) -> Draft:
    """Word a list. What has been shown keeps its place, ticked off or not, so that "the second one" stays true."""
    local, space = scope.local, next(iter(scope.household.of_kind("list", name)), None)
    shown = [task for task_id in shown_ids if (task := changes.get(scope, Task, task_id)) and task.list == name]
    listed = [*shown, *(task for task in task_queries.unfinished(scope) if task.list == name and task not in shown)]
    listed = [task for task in listed if not task.is_over] if listed[MOST_ITEMS:] else listed
    listed, rest = listed[:MOST_ITEMS], len(listed) - MOST_ITEMS
    others = f"shared with {join_words(scope.household.others(space))}" if space else None
    lines = [_line(task, local) for task in listed] or ["Nothing is on it."]
    return Draft(
        (
            heading(first_line(join_dotted(f"{capitalize(name)} list", others), 300)),
            *lines,
            *[f"…and {rest} more."] * (rest > 0),
        ),
        tuple(agenda.complete_button(task, local) for task in listed if not task.is_over),
        tuple(task.ref for task in listed),
        listing=True,
        outside=True,
        live_list=name,
    )


def _digest(message: Draft | Message) -> str:
    return sha256(message.text.encode()).hexdigest()


def start(scope: Scope, message: Message, message_id: str) -> None:
    """Keep up a list that has just been sent, in the place of any earlier message of it."""
    values = {"message_id": message_id, "task_ids": [ref.id for ref in message.about], "digest": _digest(message)}
    scope.put(live_lists, {"list": message.live_list}, **values, edit_id=None, at=scope.now)
    jobs.schedule(scope, jobs.LIVE_LISTS, 0, scope.now)


def is_live(scope: Scope, message_id: str | None) -> bool:
    return message_id is not None and scope.rows(live_lists, message_id=message_id).first() is not None


def stop(scope: Scope, message_id: str) -> None:
    scope.connection.execute(scope.delete(live_lists, live_lists.c.message_id == message_id))


def refresh(scope: Scope) -> None:
    """Queue an edit for each list that no longer reads as its message does. It takes the place of an unsent one."""
    scope.connection.execute(scope.delete(live_lists, live_lists.c.at <= scope.now - _KEPT_UP_FOR))
    rows = scope.rows(live_lists).all()
    for row in rows:
        current = draft(scope, row.list, row.task_ids)
        if _digest(current) != row.digest:
            scope.connection.execute(scope.delete(outbox_table, outbox_table.c.id == row.edit_id))
            edit_id = outbox.add(scope, "telegram", buttons.attach(scope, current).but(edits=row.message_id))
            values = {"task_ids": [ref.id for ref in current.about], "digest": _digest(current), "edit_id": edit_id}
            scope.update_rows(live_lists, {"id": row.id}, **values)
    jobs.schedule(scope, jobs.LIVE_LISTS, 0, min((row.at + _KEPT_UP_FOR for row in rows), default=None))
