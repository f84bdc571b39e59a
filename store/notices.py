"""What the assistant has said by itself. Every notice is in the web inbox; most are pushed to Telegram as well."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from store import buttons, outbox, users
from store.messages import Draft, Message
from store.records import Channel
from store.scope import Scope
from store.tables import mentions, notices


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


def post(
    scope: Scope,
    draft: Draft,
    *,
    key: str,
    source: str,
    title: str,
    delivery: Channel = "telegram",
    expires_at: datetime | None = None,
) -> bool:
    """Does nothing and gives False if the key has been used, which makes a rerun harmless."""
    if scope.rows(notices, key=key).first():
        return False
    message = buttons.attach(scope, draft)
    notice_id = scope.insert(notices, key=key, source=source, title=title, message=message, at=scope.now)
    paired = users.get(scope.connection, scope.user_id).telegram_id is not None
    outbox.add(scope, delivery if paired else "web", message, notice_id=notice_id, expires_at=expires_at)
    return True


def newest(scope: Scope, limit: int | None, *, before: int | None = None, unseen: bool | None = None) -> list[Notice]:
    """A notice is unseen while it has neither reached Telegram nor been read on the page."""
    query = scope.select(notices).order_by(notices.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(notices.c.id < before)
    if unseen is not None:
        is_unseen = notices.c.sent_at.is_(None) & notices.c.read_at.is_(None)
        query = query.where(is_unseen if unseen else ~is_unseen)
    return [
        Notice(
            row.id, row.source, row.title, Message.model_validate(row.message), row.at, row.sent_at, bool(row.read_at)
        )
        for row in scope.connection.execute(query)
    ]


def mark_sent(connection: Connection, notice_id: int, now: datetime) -> None:
    connection.execute(notices.update().where(notices.c.id == notice_id).values(sent_at=now))


def mark_read(scope: Scope, ids: Collection[int] | None) -> int:
    """Marks these notices read, or with None all. Telegram is no longer tried for them."""
    chosen = () if ids is None else (notices.c.id.in_(ids),)
    unread = scope.update(notices, notices.c.read_at.is_(None), *chosen)
    for parcel in outbox.pending_notices(scope):
        if ids is None or parcel.notice_id in ids:
            outbox.close(scope.connection, parcel)
    return scope.connection.execute(unread.values(read_at=scope.now)).rowcount


def withdraw(scope: Scope, key: str) -> None:
    """A notice that no longer holds is not pushed, nor shown as new."""
    mark_read(scope, [row.id for row in scope.rows(notices, key=key) if row.sent_at is None])


def was_mentioned(scope: Scope, key: str) -> bool:
    """One notice can tell of several things; each has a key of its own, so that it is told once."""
    return scope.rows(mentions, key=key).first() is not None


def mention(scope: Scope, key: str) -> None:
    scope.put(mentions, {"key": key}, at=scope.now)


def prune(scope: Scope, before: datetime) -> None:
    seen = notices.c.sent_at.is_not(None) | notices.c.read_at.is_not(None)
    scope.connection.execute(scope.delete(notices, seen, notices.c.at < before))
