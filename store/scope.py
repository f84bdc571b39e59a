"""One user's view of an open transaction."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Delete, Select, Table, Update, insert

from store import tables
from store.records import Preferences
from store.wording import Local

Origin = Literal["user", "routine"]

# The zones of the United States and the Philippines, where 3/4 is in March.
_MONTH_FIRST_ZONES = (
    *("US/", "America/New_York", "America/Detroit", "America/Chicago", "America/Denver", "America/Boise"),
    *("America/Phoenix", "America/Los_Angeles", "America/Anchorage", "America/Juneau", "America/Adak"),
    *("America/Indiana", "America/Kentucky", "America/North_Dakota", "America/Puerto_Rico"),
    *("Pacific/Honolulu", "Asia/Manila"),
)


@dataclass
class Scope:
    """Every statement built here is limited to the user's own rows."""

    connection: Connection
    user_id: int
    now: datetime
    origin: Origin = "routine"
    turn: int | None = None

    def select(self, table: Table, *where: ColumnElement[bool]) -> Select[Any]:
        return table.select().where(table.c.user_id == self.user_id, *where)

    def update(self, table: Table, *where: ColumnElement[bool]) -> Update:
        return table.update().where(table.c.user_id == self.user_id, *where)

    def delete(self, table: Table, *where: ColumnElement[bool]) -> Delete:
        return table.delete().where(table.c.user_id == self.user_id, *where)

    def insert(self, table: Table, /, **values: Any) -> int:
        result = self.connection.execute(insert(table).returning(table.c.id), {"user_id": self.user_id, **values})
        return int(result.scalar_one())

    def put(self, table: Table, key: dict[str, Any], /, **values: Any) -> None:
        """Updates the row with this key, or makes it."""
        same = (table.c[name] == value for name, value in key.items())
        if not self.connection.execute(self.update(table, *same), values).rowcount:
            self.insert(table, **key, **values)

    @cached_property
    def preferences(self) -> Preferences:
        return Preferences.model_validate(self.connection.execute(self.select(tables.preferences)).mappings().one())

    def preferences_changed(self) -> None:
        vars(self).pop("preferences", None)

    @property
    def local(self) -> Local:
        chosen = self.preferences
        customary = not chosen.zone.startswith(_MONTH_FIRST_ZONES)
        day_first = customary if chosen.day_first is None else chosen.day_first
        return Local(self.now, ZoneInfo(chosen.zone), chosen.twelve_hour, day_first)
