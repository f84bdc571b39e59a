"""Who is served."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam

from store import changes
from store.records import Preferences
from store.scope import Scope
from store.tables import users


@dataclass(frozen=True)
class User:
    id: int
    telegram_id: int | None


@cache
def _by(column: str) -> Select[Any]:
    return users.select().where(users.c[column] == bindparam("value"))


def _find(connection: Connection, column: str, value: int | str) -> User | None:
    row = connection.execute(_by(column), {"value": value}).first()
    return User(row.id, row.telegram_id) if row else None


def get(connection: Connection, user_id: int) -> User:
    user = _find(connection, "id", user_id)
    assert user is not None
    return user


def progress(connection: Connection) -> list[tuple[int, str, int]]:
    """Each user's id, when they were made, and the number of their last change."""
    return [(row.id, row.created_at.isoformat(), row.last_change) for row in connection.execute(users.select())]


def owner(connection: Connection) -> User | None:
    return _find(connection, "role", "owner")


def with_telegram_id(connection: Connection, telegram_id: int) -> User | None:
    return _find(connection, "telegram_id", telegram_id)


def create_owner(connection: Connection, zone: str, now: datetime) -> Scope:
    row = users.insert().values(role="owner", last_change=0, created_at=now).returning(users.c.id)
    scope = Scope(connection, connection.execute(row).scalar_one(), now)
    changes.seed(scope, Preferences(zone=zone))
    return scope


def attach_telegram(connection: Connection, user_id: int, telegram_id: int) -> None:
    connection.execute(users.update().where(users.c.id == user_id).values(telegram_id=telegram_id))
