"""The users that an installation serves."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, false

from store.accounts import conditions
from store.changelog import changes
from store.db import tables
from store.db.households import PEOPLE
from store.db.scope import Scope
from store.db.tables import users
from store.records.preferences import Preferences
from store.search import index


@dataclass(frozen=True)
class User:
    id: int
    telegram_id: int | None
    is_owner: bool
    name: str | None
    last_name: str | None
    username: str | None


def _user(row: Row[Any]) -> User:
    return User(row.id, row.telegram_id, row.role == "owner", row.name, row.last_name, row.username)


@cache
def _select_by(column: str) -> Select[Any]:
    return users.select().where(users.c[column] == bindparam("value"))


def _find(connection: Connection, column: str, value: int | str) -> User | None:
    row = connection.execute(_select_by(column), {"value": value}).first()
    return _user(row) if row else None


def get(connection: Connection, user_id: int) -> User:
    user = _find(connection, "id", user_id)
    assert user is not None
    return user


def chat_id(connection: Connection, user_id: int) -> int | None:
    """Return a user's or a group's id in Telegram, if they still exist and have one."""
    user = _find(connection, "id", user_id)
    return user.telegram_id if user else None


def change_positions(connection: Connection) -> list[tuple[int, str, int]]:
    """List each user's id, creation time and last change number. A group counts, since it can be searched."""
    rows = connection.execute(users.select().where(users.c.role != "space"))
    return [(row.id, row.created_at.isoformat(), row.last_change) for row in rows]


def any_has_changes(connection: Connection) -> bool:
    return any(last_change for _, _, last_change in change_positions(connection))


def get_owner(connection: Connection) -> User | None:
    return _find(connection, "role", "owner")


def get_by_telegram_id(connection: Connection, telegram_id: int) -> User | None:
    return _find(connection, "telegram_id", telegram_id)


def list_all(connection: Connection) -> list[User]:
    return [_user(row) for row in connection.execute(users.select().where(PEOPLE).order_by(users.c.id))]


def create(
    connection: Connection, zone: str, now: datetime, *, is_owner: bool = False, name: str | None = None
) -> Scope:
    insert = users.insert().values(role="owner" if is_owner else "member", name=name, last_change=0, created_at=now)
    scope = Scope(connection, connection.execute(insert.returning(users.c.id)).scalar_one(), now)
    changes.seed(scope, Preferences(zone=zone))
    return scope


def set_names(
    connection: Connection, user_id: int, name: str, last_name: str | None = None, username: str | None = None
) -> None:
    connection.execute(
        users.update().where(users.c.id == user_id).values(name=name, last_name=last_name, username=username)
    )


def attach_telegram(connection: Connection, user_id: int, telegram_id: int | None) -> None:
    connection.execute(users.update().where(users.c.id == user_id).values(telegram_id=telegram_id))


def remove(scope: Scope) -> None:
    """Delete a user and all their data. They must have left their spaces."""
    index.clear(scope)
    scope.connection.execute(users.delete().where(users.c.id == scope.user_id))


def wipe(scope: Scope) -> None:
    """Delete a user's data, except who they are, their settings, their model usage and the turn under way."""
    index.clear(scope)
    spared = {tables.inbox: tables.inbox.c.id == scope.turn, tables.marks: conditions.IS_BOT_MARK}
    for table in dict.fromkeys((*tables.metadata.tables.values(), *(kind.TABLE for kind in scope.kinds.values()))):
        if table not in (users, Preferences.TABLE, tables.model_calls):
            scope.connection.execute(
                table.delete().where(table.c.user_id == scope.user_id, ~spared.get(table, false()))
            )
    scope.connection.execute(users.update().where(users.c.id == scope.user_id).values(created_at=scope.now))
