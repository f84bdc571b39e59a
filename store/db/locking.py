"""One user's writes happen one at a time. SQLite has one writer anyway; in PostgreSQL the user's row is the lock.

Those who share write to each other's logs, and could deadlock over their rows. So they all take one more lock first.
"""

from sqlalchemy import Connection, bindparam, func, select

from store.db.tables import users

LOCKED_USERS = "users held"
"""The key in a connection's `info` for the users that it has locked, during a write that needs such locks."""

_SHARING = 0x5B04
"""The first half of that lock's key."""
_LOCK = select(users.c.id).where(users.c.id == bindparam("user")).with_for_update(key_share=True)
_TRY_LOCK = _LOCK.with_for_update(key_share=True, skip_locked=True)
_LOCK_ALONE, _TRY_LOCK_ALONE = (lock.where(~users.c.is_sharing) for lock in (_LOCK, _TRY_LOCK))
_LOCK_SHARING = select(func.pg_advisory_xact_lock(_SHARING, 0).is_not(None))
_TRY_LOCK_SHARING = select(func.pg_try_advisory_xact_lock(_SHARING, 0))


def lock_user(connection: Connection, user_id: int, *, wait: bool = True) -> bool:
    """Lock a user's row. Return False if another transaction has it and `wait` is off."""
    locked: set[int] | None = connection.info.get(LOCKED_USERS)
    if locked is None or user_id in locked:
        return True
    alone, sharing, own = (
        (_LOCK_ALONE, _LOCK_SHARING, _LOCK) if wait else (_TRY_LOCK_ALONE, _TRY_LOCK_SHARING, _TRY_LOCK)
    )
    user = {"user": user_id}
    if not (connection.scalar(alone, user) or (connection.scalar(sharing) and connection.scalar(own, user))):
        return False
    locked.add(user_id)
    return True


def lock_for_sharing(connection: Connection) -> None:
    """Take the lock of those who share, for a user who is about to."""
    if connection.info.get(LOCKED_USERS) is not None:
        connection.execute(_LOCK_SHARING)


def server_id(connection: Connection) -> int | None:
    """Return this server's id, if there may be several. By it, the others know the leases of one that has died."""
    number: int | None = connection.get_execution_options().get("holder")
    return number
