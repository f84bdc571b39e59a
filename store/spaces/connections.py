"""What each member has agreed with each other: to take shares, and to show when they are free."""

from datetime import datetime, timedelta
from typing import Any

from store.db.scope import Scope
from store.db.tables import connections
from store.queries import calendar
from store.values import Value

_ASKED_AGAIN_AFTER = timedelta(days=7)


class Connection(Value):
    other_id: int
    accepts_shares: bool = False
    shares_free_time: bool = False
    declined_at: datetime | None = None
    alias: str | None = None
    """What the user calls the other, where that is not their name in Telegram."""

    def has_declined(self, now: datetime) -> bool:
        return self.declined_at is not None and now - self.declined_at < _ASKED_AGAIN_AFTER


def list_all(scope: Scope) -> list[Connection]:
    return [Connection.model_validate(row) for row in scope.rows(connections).mappings()]


def get(scope: Scope, other_id: int) -> Connection:
    row = scope.rows(connections, other_id=other_id).mappings().first()
    return Connection.model_validate(row) if row else Connection(other_id=other_id)


def update(scope: Scope, other_id: int, **values: Any) -> None:
    scope.put(
        connections, {"other_id": other_id}, **get(scope, other_id).but(**values).model_dump(exclude={"other_id"})
    )


def delete_all(scope: Scope) -> None:
    is_theirs = (connections.c.user_id == scope.user_id) | (connections.c.other_id == scope.user_id)
    scope.connection.execute(connections.delete().where(is_theirs))


def may_see_free_time(scope: Scope, other_id: int) -> bool:
    return get(scope.of(other_id), scope.user_id).shares_free_time


def busy_times(scope: Scope, other_id: int, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
    """List when another member is busy, and nothing more about it. They must have allowed that."""
    assert may_see_free_time(scope, other_id)
    other = scope.of(other_id)
    return [(one.start, one.end) for one in calendar.blocking(other, calendar.between(other, start, end))]
