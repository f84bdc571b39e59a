"""The message that shows today's agenda at the top of the chat, and is kept up to date by edits."""

from hashlib import sha256

from store.db.scope import Scope
from store.db.tables import outbox as outbox_table
from store.db.tables import pins
from store.messages import agenda, lists
from store.messages.lists import ListItem
from store.messages.model import Draft, Message, heading
from store.queues import jobs, outbox
from store.text import first_line

_MAX_TODAY, _MAX_OVERDUE = 25, 8
_MAX_LINE = 100
"""With those two, this keeps it within the one message that can be edited."""


def draft(scope: Scope) -> Draft:
    local = scope.local
    today = lists.capped(agenda.by_day(scope, local.today, local.today).get(local.today, []), _MAX_TODAY)
    rows = today or [ListItem("Nothing more today.", is_heading=False)]
    rows += lists.section("Overdue", lists.capped(agenda.overdue(scope), _MAX_OVERDUE))
    lines = (row.line.but(text=first_line(row.text, _MAX_LINE)) for row in rows)
    about = tuple(row.ref for row in rows if row.ref)
    return Draft((heading(f"📌 Today, {local.date(local.today)}"), *lines), about=about, listing=True)


def message_id(scope: Scope) -> str | None:
    row = scope.rows(pins).first()
    return row.message_id if row else None


def start(scope: Scope, pinned: str, text: str) -> None:
    """Keep a message up to date from now on, in the place of any other."""
    scope.put(pins, {}, message_id=pinned, digest=_digest(text))
    jobs.schedule(scope, jobs.PIN, 0, scope.now)


def adopt(scope: Scope, pinned: str) -> None:
    """Keep a message that the user has pinned up to date, if it is a day's agenda."""
    if (
        (message := outbox.get_sent(scope, "telegram", pinned))
        and (message.pin or message.edits)
        and not message.live_list
    ):
        start(scope, pinned, message.text)


def stop(scope: Scope) -> None:
    scope.connection.execute(scope.delete(pins))
    jobs.schedule(scope, jobs.PIN, 0, None)


def refresh(scope: Scope) -> None:
    """Queue an edit if the day no longer reads as the message does. It takes the place of any earlier edit."""
    if (row := scope.rows(pins).first()) is None:
        return stop(scope)
    current = draft(scope)
    if _digest(current.text) != row.digest:
        scope.connection.execute(scope.delete(outbox_table, outbox_table.c.id == row.edit_id))
        edit = Message.model_validate({"lines": current.lines, "about": current.about, "edits": row.message_id})
        scope.update_rows(pins, {}, digest=_digest(current.text), edit_id=outbox.add(scope, "telegram", edit))
    return jobs.schedule(scope, jobs.PIN, 0, jobs.next_scan(scope.now))


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
