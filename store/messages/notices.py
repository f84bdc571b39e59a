"""What the assistant has said by itself. Every notice is in the web inbox; most are pushed to Telegram as well."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, literal

from store.accounts import users
from store.db.scope import Scope, user_select
from store.db.tables import mentions, notices, spaces
from store.messages import buttons
from store.messages.evidence import Evidence
from store.messages.model import Draft, Line, Message
from store.messages.wording import Local
from store.queues import outbox
from store.records.base import Channel, Shape

_MENTIONED = user_select(mentions, mentions.c.key.in_(bindparam("keys", expanding=True)))
PLAN_MENTION = "told:"
"""The prefix of the mentions of plans, which are of no use once the plan is past."""


@dataclass(frozen=True)
class Notice:
    id: int
    source: str
    title: str
    message: Message
    at: datetime
    sent_at: datetime | None
    """When Telegram accepted it."""
    read: bool
    grounds: Evidence | None
    """None for what the user set for that very moment, and for reports of faults."""

    def shape(self, local: Local) -> Shape:
        at = self.sent_at or self.at
        return {
            "id": self.id,
            "source": self.source,
            "title": self.title,
            "text": self.message.as_of(replace(local, now=at)).text,
            "at": local.iso(at),
            "read": self.read,
            "delivered": self.sent_at is not None,
            "buttons": [button.label for button in self.message.buttons],
            "button_tokens": [button.token for button in self.message.buttons],
        }


def _from_row(row: Row[Any]) -> Notice:
    grounds = Evidence.model_validate(row.grounds) if row.grounds else None
    message = Message.model_validate(row.message)
    return Notice(row.id, row.source, row.title, message, row.at, row.sent_at, bool(row.read_at), grounds)


def post(
    scope: Scope,
    draft: Draft,
    *,
    key: str,
    source: str,
    title: str,
    delivery: Channel = "telegram",
    expires_at: datetime | None = None,
    grounds: Evidence | None = None,
) -> bool:
    """Store a notice and queue it. If its key has been used, do nothing and return False: a rerun is harmless."""
    if exists(scope, key):
        return False
    thread = scope.rows(spaces).one().thread if scope.is_group else None
    message = buttons.attach(scope, draft).but(notice=key, thread=thread)
    is_unpaired = delivery == "telegram" and users.get(scope.connection, scope.user_id).telegram_id is None
    channel: Channel = "web" if is_unpaired else delivery
    notice_id = scope.insert(
        notices,
        key=key,
        source=source,
        title=title,
        message=message,
        at=scope.now,
        channel=channel,
        delivered_at=None if channel == "telegram" else scope.now,
        grounds=grounds,
    )
    outbox.add(scope, channel, message, notice_id=notice_id, expires_at=expires_at)
    return True


def restore(scope: Scope, source: str, title: str, text: str, at: datetime) -> None:
    """Store a notice from an export, as read and never to be sent."""
    if not scope.rows(notices, source=source, title=title, at=at).first():
        message, key = Message(lines=(Line(text=text),)), f"restored:{buttons.new_token()}"
        scope.insert(notices, key=key, source=source, title=title, message=message, at=at, read_at=at, channel="web")


def exists(scope: Scope, key: str) -> bool:
    return scope.rows(notices, key=key).first() is not None


def get(scope: Scope, key: str) -> Notice | None:
    row = scope.rows(notices, key=key).first()
    return _from_row(row) if row else None


def count_delivered(scope: Scope, source: str, since: datetime) -> int:
    query = scope.select(notices, notices.c.source == source, notices.c.delivered_at >= since)
    return scope.connection.scalar(query.with_only_columns(func.count(notices.c.id))) or 0


def between(scope: Scope, source: str, start: datetime, end: datetime) -> list[Notice]:
    """List a source's notices that were made in a period, oldest first."""
    query = scope.select(notices, notices.c.source == source, notices.c.at >= start, notices.c.at < end)
    return [_from_row(row) for row in scope.connection.execute(query.order_by(notices.c.id))]


def for_terminal(scope: Scope, limit: int) -> list[Notice]:
    """List the terminal's last unread notices, oldest first."""
    query = scope.select(notices, notices.c.channel == "terminal", notices.c.read_at.is_(None))
    return [_from_row(row) for row in scope.connection.execute(query.order_by(notices.c.id.desc()).limit(limit))][::-1]


def newest(scope: Scope, limit: int | None, *, before: int | None = None, unseen: bool | None = None) -> list[Notice]:
    """List notices, newest first. One is unseen while it has neither reached Telegram nor been read on the page."""
    query = scope.select(notices).order_by(notices.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(notices.c.id < before)
    if unseen is not None:
        is_unseen = notices.c.sent_at.is_(None) & notices.c.read_at.is_(None)
        query = query.where(is_unseen if unseen else ~is_unseen)
    return [_from_row(row) for row in scope.connection.execute(query)]


def mark_sent(connection: Connection, notice_id: int, now: datetime) -> None:
    connection.execute(notices.update().where(notices.c.id == notice_id).values(sent_at=now, delivered_at=now))


def mark_read(scope: Scope, ids: Collection[int] | None) -> int:
    """Mark these notices read, or with None all, and count them. Telegram is no longer tried for them."""
    id_filter = () if ids is None else (notices.c.id.in_(ids),)
    unread = scope.update(notices, notices.c.read_at.is_(None), *id_filter)
    for item in outbox.pending_notices(scope):
        if ids is None or item.notice_id in ids:
            outbox.finish(scope.connection, item)
    delivered_at = func.coalesce(notices.c.delivered_at, literal(scope.now, notices.c.delivered_at.type))
    return scope.connection.execute(unread.values(read_at=scope.now, delivered_at=delivered_at)).rowcount


def withdraw(scope: Scope, key: str) -> None:
    """Withdraw a notice that is no longer true, so that it is neither pushed nor shown as new."""
    mark_read(scope, [row.id for row in scope.rows(notices, key=key) if row.sent_at is None])


def erase(scope: Scope, notice: Notice) -> None:
    """Delete a notice and its mentions, so that whatever part of it is still true can be reported afresh."""
    scope.connection.execute(scope.delete(notices, notices.c.id == notice.id))
    keys = notice.grounds.mentions if notice.grounds else ()
    scope.connection.execute(scope.delete(mentions, mentions.c.key.in_(keys)))


def mentioned(scope: Scope, keys: Collection[str]) -> set[str]:
    """Return the keys that a notice has mentioned. Each thing in a notice has its own, so it is reported once."""
    return {row.key for row in scope.run(_MENTIONED, keys=list(keys))} if keys else set()


def mark_mentioned(scope: Scope, key: str) -> None:
    scope.put(mentions, {"key": key}, at=scope.now)


def prune(scope: Scope, before: datetime) -> None:
    seen = notices.c.sent_at.is_not(None) | notices.c.read_at.is_not(None)
    scope.connection.execute(scope.delete(notices, seen, notices.c.at < before))
    scope.connection.execute(scope.delete(mentions, mentions.c.key.startswith(PLAN_MENTION), mentions.c.at < before))
