"""Messages to send. A row stays pending until its channel has accepted it or it is no longer wanted."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Text, bindparam, case, cast, func, select

from store.db import locking
from store.db.scope import Scope, user_select
from store.db.tables import inbox, notices, outbox, users
from store.messages.model import Incoming, Line, Message
from store.records.base import Channel

HELD = "held until quiet hours end"
_PENDING = outbox.c.status == "pending"
_READY_TIMES = (
    select(outbox.c.user_id, func.min(outbox.c.ready_at), func.max(outbox.c.leased_until))
    .where(outbox.c.channel == bindparam("channel"), _PENDING)
    .group_by(outbox.c.user_id)
)
_RANK = func.min(case((outbox.c.notice_id.is_(None) & outbox.c.error.is_(None), 0), else_=1))
_READY_USERS = (
    select(outbox.c.user_id, users.c.telegram_id, _RANK.label("rank"))
    .join(users, users.c.id == outbox.c.user_id)
    .where(outbox.c.channel == bindparam("channel"), _PENDING, users.c.telegram_id.is_not(None))
    .group_by(outbox.c.user_id, users.c.telegram_id)
    .having(func.min(outbox.c.ready_at) <= bindparam("now"))
    .having(func.max(outbox.c.leased_until).is_(None) | (func.max(outbox.c.leased_until) <= bindparam("now")))
    .order_by("rank", func.min(outbox.c.id))
    .limit(64)
)
_READY_USER = _READY_USERS.where(outbox.c.user_id == bindparam("user"))
_NEXT = (
    user_select(outbox, outbox.c.channel == bindparam("channel"), _PENDING)
    .where(outbox.c.error.is_(None) | (outbox.c.ready_at <= bindparam("now")))
    .order_by(case((outbox.c.notice_id.is_(None), 0), else_=1), outbox.c.id)
    .limit(1)
)
_RECENT = (
    user_select(
        outbox, outbox.c.at >= bindparam("since"), (outbox.c.status == "sent") | (_PENDING & outbox.c.error.is_(None))
    )
    .where((outbox.c.turn < bindparam("turn")) | (outbox.c.turn.is_(None) & (outbox.c.at <= bindparam("until"))))
    # A notice for the page or the terminal is no part of what was said elsewhere.
    .where(outbox.c.notice_id.is_(None) | (outbox.c.channel == bindparam("channel")) | (outbox.c.channel == "telegram"))
    .with_only_columns(outbox.c.at, cast(outbox.c.message, Text))
    .order_by(outbox.c.id.desc())
    .limit(20)
)
_PENDING_NOTICES = (
    user_select(outbox, outbox.c.channel == "telegram", _PENDING)
    .join(notices, notices.c.id == outbox.c.notice_id)
    .where(notices.c.key.like(bindparam("prefix")))
)
_UPDATE = outbox.update().where(outbox.c.id == bindparam("item"))


@dataclass(frozen=True)
class OutboxItem:
    id: int
    user_id: int
    message: Message
    notice_id: int | None
    attempts: int
    parts_sent: int
    expires_at: datetime | None


def _item(row: Row[Any]) -> OutboxItem:
    message = Message.model_validate(row.message)
    return OutboxItem(row.id, row.user_id, message, row.notice_id, row.attempts, row.parts_sent, row.expires_at)


def _redacted(message: Message) -> Message:
    return Message(lines=(Line(text="(a private link, not kept)"),)) if message.secret else message


def add(
    scope: Scope,
    channel: Channel,
    message: Message,
    *,
    notice_id: int | None = None,
    expires_at: datetime | None = None,
) -> int:
    """Store a message. Only Telegram's wait to be pushed; the page and the terminal get theirs directly."""
    is_pushed = channel == "telegram"
    return scope.insert(
        outbox,
        channel=channel,
        turn=scope.turn,
        notice_id=notice_id,
        message=message if is_pushed else _redacted(message),
        status="pending" if is_pushed else "sent",
        attempts=0,
        ready_at=scope.now,
        expires_at=expires_at,
        parts_sent=0,
        at=scope.now,
    )


def ready_times(connection: Connection, channel: Channel) -> dict[int, datetime]:
    """Return when each user with pending messages may next be tried. A user has one send under way at most."""
    rows = connection.execute(_READY_TIMES, {"channel": channel})
    return {user_id: max(ready_at, leased_until or ready_at) for user_id, ready_at, leased_until in rows}


def address_if_ready(scope: Scope, channel: Channel) -> int | None:
    """Return the user's Telegram id, if they have a message to try now."""
    row = scope.run(_READY_USER, channel=channel, now=scope.now).first()
    return row.telegram_id if row else None


def ready_users(connection: Connection, channel: Channel, now: datetime) -> list[tuple[int, int, bool]]:
    """List each user with a message to try now: id, Telegram id and whether it is a reply. Replies come first."""
    return [(row[0], row[1], row[2] == 0) for row in connection.execute(_READY_USERS, {"channel": channel, "now": now})]


def next_to_send(scope: Scope, channel: Channel) -> OutboxItem | None:
    """Return the next to send: replies before notices, each in order. A rejected message waits out its delay."""
    row = scope.run(_NEXT, channel=channel, now=scope.now).first()
    return _item(row) if row else None


def pending_notices(scope: Scope, key_prefix: str = "") -> list[OutboxItem]:
    """List the unsent notices, or those whose keys begin with a prefix."""
    return [_item(row) for row in scope.run(_PENDING_NOTICES, prefix=f"{key_prefix}%")]


def _update_where(connection: Connection, *where: ColumnElement[bool], **values: Any) -> None:
    connection.execute(outbox.update().where(*where), values)


def _update(connection: Connection, item: OutboxItem, **values: Any) -> None:
    connection.execute(_UPDATE, {"item": item.id, **values})


def lease(connection: Connection, item: OutboxItem, until: datetime) -> None:
    holder = locking.server_id(connection)
    _update(connection, item, error=None, leased_until=until, holder=holder, attempts=item.attempts + 1)


def save_progress(connection: Connection, item: OutboxItem, parts_sent: int, leased_until: datetime) -> None:
    _update(connection, item, parts_sent=parts_sent, leased_until=leased_until)


def finish(connection: Connection, item: OutboxItem, message_id: str | None = None) -> None:
    """Mark a message as sent under the channel's `message_id`, or with none, as dropped."""
    outcome: dict[str, Any] = {"status": "sent" if message_id else "dropped", "message_id": message_id}
    if item.message.secret:
        outcome["message"] = _redacted(item.message)
    _update(connection, item, leased_until=None, **outcome)


def postpone(connection: Connection, item: OutboxItem, until: datetime, error: str) -> None:
    """Delay this message alone; those behind it go ahead."""
    _update(connection, item, ready_at=until, leased_until=None, error=error)


def postpone_all(connection: Connection, item: OutboxItem, until: datetime) -> None:
    """Delay all the user's messages, keeping their order."""
    _update(connection, item, leased_until=None)
    _update_where(connection, outbox.c.user_id == item.user_id, _PENDING, outbox.c.ready_at < until, ready_at=until)


def retry_now(connection: Connection, channel: Channel, now: datetime, user_id: int | None = None) -> None:
    """End a delay that was set on all of a user's messages, or on every user's."""
    for_user = () if user_id is None else (outbox.c.user_id == user_id,)
    waiting = (outbox.c.channel == channel, _PENDING, outbox.c.error.is_(None), outbox.c.ready_at > now)
    _update_where(connection, *waiting, *for_user, ready_at=now)


def release_held(scope: Scope) -> None:
    """Make the notices held for quiet hours ready, for the gate to judge again."""
    scope.update_rows(outbox, {"status": "pending", "error": HELD}, ready_at=scope.now)


def release_all(connection: Connection, channel: Channel) -> None:
    _update_where(connection, outbox.c.channel == channel, _PENDING, leased_until=None)


def count_pending(connection: Connection, before: datetime) -> int:
    """Count the unsent messages from before a moment, except those held back on purpose."""
    waiting = (_PENDING, outbox.c.at < before, outbox.c.error.is_distinct_from(HELD))
    return connection.scalar(select(func.count()).where(*waiting)) or 0


def _messages(scope: Scope, *where: ColumnElement[bool], limit: int) -> list[Message]:
    rows = scope.connection.execute(scope.select(outbox, *where).order_by(outbox.c.id.desc()).limit(limit))
    return [Message.model_validate(row.message) for row in rows]


def recent(
    scope: Scope, channel: Channel, since: datetime, until: datetime, turn: int
) -> list[tuple[datetime, Message]]:
    """List what we had last said when the message of `turn` was sent, at `until`, newest first."""
    rows: Any = scope.run(_RECENT, channel=channel, since=since, until=until, turn=turn)
    return [(at, message) for at, text in rows if not (message := _parse_message(text)).edits]


@lru_cache(maxsize=100)
def _parse_message(text: str) -> Message:
    """Parse a stored message. It is cached, since each turn reads nearly the same ones as the turn before."""
    return Message.model_validate_json(text)


def get_sent(scope: Scope, channel: Channel, message_id: str) -> Message | None:
    return next(iter(_messages(scope, outbox.c.channel == channel, outbox.c.message_id == message_id, limit=1)), None)


def newest(scope: Scope, channel: Channel, limit: int) -> list[Message]:
    """List the last messages on a channel, newest first."""
    return _messages(scope, outbox.c.channel == channel, limit=limit)


def get_reply(scope: Scope, turn: int) -> Message | None:
    return next(iter(_messages(scope, outbox.c.turn == turn, limit=1)), None)


def exchanges(scope: Scope, channel: Channel, limit: int) -> list[tuple[Incoming, Message]]:
    """List the last turns on a channel, oldest first, except those of forms and programs, which have keys."""
    query = scope.select(outbox, outbox.c.channel == channel).join(inbox, inbox.c.id == outbox.c.turn)
    query = query.where(inbox.c.key.is_(None))
    rows = scope.connection.execute(query.add_columns(inbox.c.incoming).order_by(outbox.c.id.desc()).limit(limit))
    return [(Incoming.model_validate(row.incoming), Message.model_validate(row.message)) for row in rows][::-1]


def prune(scope: Scope, before: datetime) -> None:
    scope.connection.execute(scope.delete(outbox, ~_PENDING, outbox.c.at < before))
