"""The installation's ongoing faults, and marks of when things last worked, for the page and `doctor`."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from store.db.scope import Scope
from store.db.tables import conditions, marks

LAST_POLL, _BOT_PREFIX = "telegram-poll", "bot:"
IS_BOT_MARK = (marks.c.name == LAST_POLL) | marks.c.name.startswith(_BOT_PREFIX)
"""Matches the marks that are stored under the owner but hold nothing personal."""
_SAME_EPISODE_WITHIN = timedelta(hours=1)


@dataclass(frozen=True)
class Condition:
    name: str
    text: str
    since: datetime


def begin(scope: Scope, name: str, text: str) -> Condition:
    """Record a fault. One that soon returns is the same episode, so a flickering fault is reported once."""
    row = scope.rows(conditions, name=name).first()
    since = row.since if row and scope.now - (row.ended_at or scope.now) < _SAME_EPISODE_WITHIN else scope.now
    scope.put(conditions, {"name": name}, text=text, since=since, ended_at=None)
    return Condition(name, text, since)


def end(scope: Scope, name: str) -> None:
    ongoing = scope.update(conditions, conditions.c.name == name, conditions.c.ended_at.is_(None))
    scope.connection.execute(ongoing.values(ended_at=scope.now))


def ongoing(scope: Scope) -> list[Condition]:
    rows = scope.connection.execute(scope.select(conditions, conditions.c.ended_at.is_(None)).order_by(conditions.c.id))
    return [Condition(row.name, row.text, row.since) for row in rows]


def is_ongoing(connection: Connection, names: tuple[str, ...]) -> bool:
    """Whether the installation has one of some conditions just now."""
    query = select(conditions.c.id).where(conditions.c.name.in_(names), conditions.c.ended_at.is_(None))
    return connection.scalar(query.limit(1)) is not None


def get_mark(scope: Scope, name: str) -> datetime | None:
    row = scope.rows(marks, name=name).first()
    return row.at if row else None


def last_poll(connection: Connection) -> datetime | None:
    at: datetime | None = connection.scalar(select(marks.c.at).where(marks.c.name == LAST_POLL))
    return at


def set_mark(scope: Scope, name: str, at: datetime | None = None) -> None:
    scope.put(marks, {"name": name}, at=at or scope.now)


def set_bot_name(scope: Scope, name: str) -> None:
    scope.connection.execute(scope.delete(marks, marks.c.name.startswith(_BOT_PREFIX)))
    set_mark(scope, f"{_BOT_PREFIX}{name}")


def bot_name(scope: Scope) -> str | None:
    """Return the bot's username as Telegram last gave it, for links."""
    row = scope.connection.execute(scope.select(marks, marks.c.name.startswith(_BOT_PREFIX))).first()
    return str(row.name).removeprefix(_BOT_PREFIX) if row else None
