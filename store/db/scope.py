"""One user's view of an open transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Connection,
    CursorResult,
    Delete,
    Executable,
    Insert,
    Select,
    Table,
    Update,
    bindparam,
)

from store.db import households, locking
from store.db.tables.base import is_shareable
from store.messages.wording import Local
from store.records.base import Kinds
from store.records.preferences import Preferences
from store.spaces.model import Household

Origin = Literal["user", "routine", "sync", "import", "plugin", "member", "group", "membership"]
"""The last three are: another member's change, one made in a group's chat, and what joining or leaving brings about."""

# The zones of the United States and the Philippines, where 3/4 is in March.
_MONTH_FIRST_ZONES = (
    *("US/", "America/New_York", "America/Detroit", "America/Chicago", "America/Denver", "America/Boise"),
    *("America/Phoenix", "America/Los_Angeles", "America/Anchorage", "America/Juneau", "America/Adak"),
    *("America/Indiana", "America/Kentucky", "America/North_Dakota", "America/Puerto_Rico"),
    *("Pacific/Honolulu", "Asia/Manila"),
)


@dataclass
class Scope:
    """One user's view of a transaction. Every statement built here is limited to their own rows and their spaces'.

    The user may be a space, as in a group's chat. It then sees nothing of its members'.
    """

    connection: Connection
    user_id: int
    now: datetime
    origin: Origin = "routine"
    turn: int | None = None
    spoken_at: datetime | None = None
    speaker_id: int | None = None
    """In a group, the member who spoke."""

    def __post_init__(self) -> None:
        locking.lock_user(self.connection, self.user_id)

    @property
    def actor_id(self) -> int:
        """Who is acting."""
        return self.speaker_id or self.user_id

    @cached_property
    def household(self) -> Household:
        return households.load(self.connection, self.user_id)

    @property
    def is_group(self) -> bool:
        return (space := self.household.own_space) is not None and space.kind == "group"

    @property
    def owner_ids(self) -> list[int]:
        """The user and the spaces whose records they can reach. A sync reaches only what is private."""
        shared = () if self.origin == "sync" else self.household.spaces
        return list(dict.fromkeys((self.user_id, *shared)))

    def of(self, user_id: int) -> "Scope":
        """Return another user's view of this transaction, for bookkeeping on their behalf."""
        return self if user_id == self.user_id else Scope(self.connection, user_id, self.now)

    @property
    def sent_at(self) -> datetime:
        """When the user spoke, which after downtime is earlier than now."""
        return self.spoken_at or self.now

    @property
    def local_as_sent(self) -> Local:
        return replace(self.local, now=self.sent_at)

    @property
    def kinds(self) -> Kinds:
        kinds: Kinds = self.connection.get_execution_options()["kinds"]
        return kinds

    def select(self, table: Table, *where: ColumnElement[bool]) -> Select[Any]:
        return table.select().where(self._is_visible(table), *where)

    def update(self, table: Table, *where: ColumnElement[bool]) -> Update:
        return table.update().where(self._is_visible(table), *where)

    def delete(self, table: Table, *where: ColumnElement[bool]) -> Delete:
        return table.delete().where(self._is_visible(table), *where)

    def _is_visible(self, table: Table) -> ColumnElement[bool]:
        return table.c.user_id.in_(self.owner_ids) if is_shareable(table) else table.c.user_id == self.user_id

    def run(self, query: Executable, /, **values: Any) -> CursorResult[Any]:
        """Run a prebuilt query, such as one from `user_select`, for this user."""
        owners = {"owners": self.owner_ids} if query.is_select else {}
        return self.connection.execute(query, {"user": self.user_id, **owners, **values})

    def insert(self, table: Table, /, **values: Any) -> int:
        result = self.connection.execute(_insert(table), {"user_id": self.user_id, **values})
        return int(result.scalar_one())

    def insert_all(self, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(_plain_insert(table), [{"user_id": self.user_id, **row} for row in rows])

    def put(self, table: Table, key: dict[str, Any], /, **values: Any) -> None:
        """Update the row with this key, or insert it."""
        if not self.update_rows(table, key, **values):
            self.insert(table, **key, **values)

    def update_rows(self, table: Table, key: dict[str, Any], /, **values: Any) -> int:
        """Update the rows whose columns have the key's values, and count them."""
        params = {**self._key_params(table, key), **values}
        return self.connection.execute(_update_by(table, tuple(key)), params).rowcount

    def rows(self, table: Table, /, **key: Any) -> CursorResult[Any]:
        """Select the rows whose columns have the key's values, oldest first."""
        return self.connection.execute(_select_by(table, tuple(key)), self._key_params(table, key))

    def _key_params(self, table: Table, key: dict[str, Any]) -> dict[str, Any]:
        owner = {"owners": self.owner_ids} if is_shareable(table) else {"user": self.user_id}
        return {f"key_{name}": value for name, value in key.items()} | owner

    @cached_property
    def preferences(self) -> Preferences:
        return Preferences.model_validate(self.rows(Preferences.TABLE).mappings().one())

    def refresh(self) -> None:
        """Forget the user's settings and spaces, after a change to them or a rollback."""
        for name in ("preferences", "household", "local"):
            vars(self).pop(name, None)

    @cached_property
    def local(self) -> Local:
        preferences = self.preferences
        customary = not preferences.zone.startswith(_MONTH_FIRST_ZONES)
        day_first = customary if preferences.day_first is None else preferences.day_first
        zone, hours = ZoneInfo(preferences.zone), preferences.hours
        return Local(self.now, zone, preferences.twelve_hour, day_first, hours, household=self.household)


# Building a statement costs more than running it, so the commonest kinds are built once.


def user_select(table: Table, *where: ColumnElement[bool]) -> Select[Any]:
    """Build a query like `Scope.select`, for whichever user it is later run for."""
    return table.select().where(_is_the_users(table), *where)


def _is_the_users(table: Table) -> ColumnElement[bool]:
    owner = table.c.user_id
    return owner.in_(bindparam("owners", expanding=True)) if is_shareable(table) else owner == bindparam("user")


def _key_conditions(table: Table, names: tuple[str, ...]) -> list[ColumnElement[bool]]:
    return [_is_the_users(table), *(table.c[name] == bindparam(f"key_{name}") for name in names)]


@cache
def _select_by(table: Table, names: tuple[str, ...]) -> Select[Any]:
    return table.select().where(*_key_conditions(table, names)).order_by(table.c.id)


@cache
def _update_by(table: Table, names: tuple[str, ...]) -> Update:
    return table.update().where(*_key_conditions(table, names))


@cache
def _insert(table: Table) -> Insert:
    return table.insert().returning(table.c.id)


@cache
def _plain_insert(table: Table) -> Insert:
    return table.insert()
