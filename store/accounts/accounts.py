"""A user's accounts with outside providers, and the calendars and address books in them."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection

from store.db import tables
from store.db.scope import Scope
from store.queues import jobs
from store.values import Value

JOB = "sync"
_STALE_AFTER = timedelta(hours=1)

Provider = Literal["google", "microsoft", "dav", "imap", "ics"]
Use = Literal["calendar", "contacts", "mail", "files"]
Display = Literal["blocks", "shown", "hidden"]
"""Whether a calendar's events make the user busy, are only listed, or are left out."""
PROVIDERS: dict[Provider, str] = {
    "google": "Google",
    "microsoft": "Microsoft",
    "dav": "CalDAV",
    "imap": "IMAP",
    "ics": "Calendar feed",
}


class Account(Value):
    id: int = 0
    user_id: int = 0
    provider: Provider
    name: str
    uses: tuple[Use, ...]
    """Empty once it is disconnected, while what was synced from it is being removed."""
    secret: str = Field(repr=False)
    """Encrypted. It holds the addresses too, since a feed's address is its password."""
    connected_at: datetime
    synced_at: datetime | None = None
    problem: str | None = None
    dead_since: datetime | None = None
    """Set while its provider refuses the password or grant."""
    busy_until: datetime | None = None

    @property
    def label(self) -> str:
        return f"{PROVIDERS[self.provider]} ({self.name})"

    @property
    def username(self) -> str:
        """Usually an email address. A CalDAV account's name goes on with " at " and its server."""
        return self.name.partition(" at ")[0]


class Collection(Value):
    id: int = 0
    account_id: int = 0
    use: Literal["calendar", "contacts"]
    key: str
    name: str
    writable: bool = False
    is_default: bool = False
    cursor: str | None = None
    is_own: bool = True
    """False for a calendar that its provider says is someone else's."""
    chosen_display: Display | None = None
    problem: str | None = None
    """Why it cannot be read, if the rest of its account can."""

    @property
    def display(self) -> Display:
        return self.chosen_display or ("blocks" if self.is_own else "shown")


def list_all(scope: Scope, use: Use | None = None, provider: str | None = None) -> list[Account]:
    accounts = (Account.model_validate(row._asdict()) for row in scope.rows(tables.accounts) if row.uses)
    return [account for account in accounts if use in (None, *account.uses) and provider in (None, account.provider)]


def working_everywhere(connection: Connection, provider: Provider) -> list[Account]:
    """List every user's accounts at a provider, but for those that are disconnected or refuse the sign-in."""
    columns = tables.accounts.c
    rows = connection.execute(
        tables.accounts.select().where(columns.provider == provider, columns.dead_since.is_(None))
    )
    return [Account.model_validate(row._asdict()) for row in rows if row.uses]


def get(scope: Scope, account_id: int) -> Account | None:
    row = scope.rows(tables.accounts, id=account_id).first()
    return Account.model_validate(row._asdict()) if row else None


def connect(scope: Scope, account: Account) -> Account:
    """Save an account and queue its sync. Reconnecting one clears its errors and keeps all that was synced."""
    key = {"provider": account.provider, "name": account.name}
    values = account.model_dump(include={"uses", "secret", "connected_at", "problem", "dead_since"})
    scope.put(tables.accounts, key, **values)
    saved = Account.model_validate(scope.rows(tables.accounts, **key).one()._asdict())
    jobs.schedule(scope, JOB, saved.id, due_at=scope.now)
    return saved


def update(scope: Scope, account_id: int, **values: Any) -> None:
    scope.update_rows(tables.accounts, {"id": account_id}, **values)


def remove(scope: Scope, account: Account) -> None:
    scope.connection.execute(scope.delete(tables.subscriptions, tables.subscriptions.c.account_id == account.id))
    scope.connection.execute(scope.delete(tables.accounts, tables.accounts.c.id == account.id))
    jobs.schedule(scope, JOB, account.id, due_at=None)


def collections(scope: Scope, **columns: Any) -> list[Collection]:
    return [Collection.model_validate(row._asdict()) for row in scope.rows(tables.collections, **columns)]


def save_collection(scope: Scope, account: Account, collection: Collection) -> Collection:
    key = {"account_id": account.id, "use": collection.use, "key": collection.key}
    listed = collection.model_dump(include={"name", "writable", "is_own"})
    if not scope.update_rows(tables.collections, key, **listed):
        scope.insert(tables.collections, **key, **listed, is_default=False)
    return collections(scope, **key)[0]


def update_collection(scope: Scope, collection: Collection, **values: Any) -> None:
    scope.update_rows(tables.collections, {"id": collection.id}, **values)


def describe_uses(scope: Scope, account: Account) -> str:
    """Word what an account gives. A server may turn out to have no calendar, or no address book."""
    found = {"mail", "files", *(collection.use for collection in collections(scope, account_id=account.id))}
    lacking = {"calendar": "no calendar", "contacts": "no address book"}
    return ", ".join(use if use in found or not account.synced_at else lacking[use] for use in account.uses)


def delete_collection(scope: Scope, collection: Collection) -> None:
    scope.connection.execute(scope.delete(tables.collections, tables.collections.c.id == collection.id))


def default_calendar(scope: Scope) -> Collection | None:
    return next(iter(collections(scope, is_default=True)), None)


def set_default_calendar(scope: Scope, collection: Collection | None) -> None:
    scope.update_rows(tables.collections, {"use": "calendar"}, is_default=False)
    if collection:
        scope.update_rows(tables.collections, {"id": collection.id}, is_default=True)


def sync_soon(scope: Scope, account_id: int | None = None) -> None:
    for account in list_all(scope):
        if account_id in (None, account.id):
            jobs.schedule(scope, JOB, account.id, due_at=scope.now)


def sync_all_soon(connection: Connection, now: datetime, *, is_alone: bool) -> None:
    """Queue a sync of every account at start-up. If this is the only server, no sync is still under way."""
    if is_alone:
        connection.execute(tables.accounts.update().values(busy_until=None))
    for row in connection.execute(tables.accounts.select().order_by(tables.accounts.c.user_id)).all():
        jobs.schedule(Scope(connection, row.user_id, now), JOB, row.id, due_at=now)


def stale_warnings(scope: Scope) -> list[str]:
    """Word a warning, for an agenda, about each calendar account whose data is old, and each unreadable calendar."""
    lines = []
    for account in list_all(scope, "calendar"):
        if account.dead_since or scope.now - (account.synced_at or account.connected_at) > _STALE_AFTER:
            synced_at = account.synced_at
            age = f"was last synced {scope.local.when(synced_at)}" if synced_at else "has never been synced"
            lines.append(f"⚠️ {account.label} {age}{', and needs reconnecting' if account.dead_since else ''}.")
            continue
        for calendar in collections(scope, account_id=account.id, use="calendar"):
            if calendar.problem and calendar.display != "hidden":
                lines.append(f"⚠️ I can't read {calendar.name}: {calendar.problem}. /accounts can hide it.")
    return lines
