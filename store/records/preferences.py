"""A user's settings."""

from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Self

from sqlalchemy import Boolean, Column, Integer, Text, UniqueConstraint

from store.db.tables.base import Json, required, user_table
from store.messages.wording import Hours, Local
from store.records.base import Record
from store.time.schedules import instant
from store.values import Value

if TYPE_CHECKING:
    from store.db.scope import Scope

TABLE = user_table(
    "preferences",
    required("zone", Text),
    required("twelve_hour", Boolean),
    Column("day_first", Boolean),
    Column("hours", Json, nullable=False, server_default="{}"),
    Column("event_minutes", Integer, nullable=False, server_default="60"),
    Column("alert_minutes", Integer, server_default="10"),
    Column("quiet", Json, nullable=False, server_default="{}"),
    Column("muted", Json, nullable=False, server_default="[]"),
    UniqueConstraint("user_id"),
)


class QuietHours(Value):
    """The hours in which unasked notices wait. There are none if start and end are the same."""

    start: time = time(22)
    end: time = time(7)

    def contains(self, wall: time) -> bool:
        if self.start > self.end:
            return not self.end <= wall < self.start
        return self.start <= wall < self.end

    def next_start(self, local: Local) -> datetime:
        return _next_time_at(self.start, local)

    def next_end(self, local: Local) -> datetime:
        return _next_time_at(self.end, local)


def _next_time_at(clock: time, local: Local) -> datetime:
    day = local.today + timedelta(days=clock <= local.wall.time())
    return instant(datetime.combine(day, clock), local.zone)


class Preferences(Record):
    KIND, NOUN, TABLE = "preferences", "set of settings", TABLE
    IN_REPLAY = False

    zone: str
    twelve_hour: bool = False
    day_first: bool | None = None
    """How to read 3/4. None goes by the custom of the zone."""
    hours: Hours = Hours()
    event_minutes: int = 60
    alert_minutes: int | None = 10
    """How long before a new event it alerts, if at all."""
    quiet: QuietHours = QuietHours()
    muted: tuple[str, ...] = ()
    """The observer's detectors that are switched off."""

    @property
    def label(self) -> str:
        return "settings"

    @property
    def identity(self) -> object:
        return None

    def describe(self, local: Local) -> str:
        clock, order = "12-hour" if local.twelve_hour else "24-hour", "day" if local.day_first else "month"
        return f"⚙️ {self.zone}, {clock} clock, {order} first"

    def on_change(self, scope: "Scope", before: Self | None, after: Self | None) -> None:
        scope.refresh()
