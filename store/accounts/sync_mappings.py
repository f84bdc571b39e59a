"""Ties a record to its copy in an account or in an imported file, and queues the events that are to be sent there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row, func

from store.accounts import accounts
from store.accounts.accounts import Collection, Display
from store.db.scope import Scope
from store.db.tables import pushes, sync_mappings
from store.records.base import Record, Ref

if TYPE_CHECKING:
    from store.records.events import Event

IMPORTED = 0
"""Stands for the collection of all imported files."""


@dataclass(frozen=True)
class SyncMapping:
    collection_id: int
    key: str
    ref: Ref
    etag: str | None = None
    """None while we are making the copy, and don't know that it is there."""
    base: Record | None = None
    """The copy as it was when the two last agreed."""


@dataclass(frozen=True)
class Push:
    id: int
    event_id: int
    collection_id: int


def _mapping(scope: Scope, row: Row[Any]) -> SyncMapping:
    base = scope.kinds[row.kind].model_validate(row.base) if row.base else None
    return SyncMapping(row.collection_id, row.key, Ref(kind=row.kind, id=row.record_id), row.etag, base)


def get(scope: Scope, collection_id: int, kind: str, key: str) -> SyncMapping | None:
    row = scope.rows(sync_mappings, collection_id=collection_id, kind=kind, key=key).first()
    return _mapping(scope, row) if row else None


def for_record(scope: Scope, ref: Ref) -> list[SyncMapping]:
    """List a record's mappings to accounts, leaving out those to imported files."""
    rows = scope.rows(sync_mappings, kind=ref.kind, record_id=ref.id)
    return [_mapping(scope, row) for row in rows if row.collection_id]


def in_collection(scope: Scope, collection_id: int) -> list[SyncMapping]:
    """List a collection's mappings, without loading their `base`."""
    columns = sync_mappings.c
    query = scope.select(sync_mappings, columns.collection_id == collection_id)
    rows = scope.connection.execute(query.with_only_columns(columns.key, columns.kind, columns.record_id, columns.etag))
    return [SyncMapping(collection_id, row.key, Ref(kind=row.kind, id=row.record_id), row.etag) for row in rows]


def count_in(scope: Scope, collection_ids: Sequence[int]) -> int:
    query = scope.select(sync_mappings, sync_mappings.c.collection_id.in_(collection_ids))
    return scope.connection.scalar(query.with_only_columns(func.count(sync_mappings.c.id))) or 0


def save(scope: Scope, mapping: SyncMapping) -> None:
    key = {"collection_id": mapping.collection_id, "kind": mapping.ref.kind, "key": mapping.key}
    scope.put(sync_mappings, key, record_id=mapping.ref.id, etag=mapping.etag, base=mapping.base)


def add_all(scope: Scope, mappings: Sequence[SyncMapping]) -> None:
    """Save mappings whose keys are known to be new."""
    rows = [
        {"collection_id": new.collection_id, "key": new.key, "etag": new.etag, "base": new.base}
        | {"kind": new.ref.kind, "record_id": new.ref.id}
        for new in mappings
    ]
    scope.insert_all(sync_mappings, rows)


def known_keys(scope: Scope, collection_id: int, kind: str, keys: Sequence[str]) -> set[str]:
    columns = sync_mappings.c
    query = scope.select(sync_mappings, columns.collection_id == collection_id, columns.kind == kind)
    return set(scope.connection.scalars(query.where(columns.key.in_(keys)).with_only_columns(columns.key)))


def delete(scope: Scope, mapping: SyncMapping) -> None:
    columns = sync_mappings.c
    key = (columns.collection_id == mapping.collection_id, columns.kind == mapping.ref.kind, columns.key == mapping.key)
    scope.connection.execute(scope.delete(sync_mappings, *key))


def _calendar_ids(scope: Scope, ref: Ref) -> list[int]:
    """List the calendars that an event is in, and then any that it is queued for."""
    synced = [mapping.collection_id for mapping in for_record(scope, ref)]
    return synced + [row.collection_id for row in scope.rows(pushes, event_id=ref.id)]


def calendar_of(scope: Scope, event: "Event") -> Collection | None:
    """Return the calendar that an event is in, is queued for, or would be sent to."""
    for collection_id in _calendar_ids(scope, event.ref):
        if calendars := accounts.collections(scope, id=collection_id):
            return calendars[0]
    return None if event.source in ("import", "ics") else accounts.default_calendar(scope)


def event_ids(scope: Scope, display: Display) -> set[int]:
    """Return the ids of the events in the calendars that are displayed in some way."""
    calendars = (calendar for calendar in accounts.collections(scope, use="calendar") if calendar.display == display)
    if not (ids := [calendar.id for calendar in calendars]):
        return set()
    query = scope.select(sync_mappings, sync_mappings.c.collection_id.in_(ids))
    return set(scope.connection.scalars(query.with_only_columns(sync_mappings.c.record_id)))


def hosted_by(scope: Scope, ref: Ref, provider: str | None) -> bool:
    """Whether an event is in one of a provider's calendars, or queued for one. True if no provider is named."""
    if provider is None:
        return True
    calendar_ids = _calendar_ids(scope, ref)
    return any(
        collection.id in calendar_ids
        for account in accounts.list_all(scope, provider=provider)
        for collection in accounts.collections(scope, account_id=account.id)
    )


def queue_push(scope: Scope, event: "Event", calendar: Collection | None = None) -> None:
    """Queue an event to be pushed. The row is made anew, so a push already under way can't pass for this one."""
    if calendar := calendar or calendar_of(scope, event):
        scope.connection.execute(scope.delete(pushes, pushes.c.event_id == event.id))
        scope.insert(pushes, event_id=event.id, collection_id=calendar.id)
        accounts.sync_soon(scope, calendar.account_id)


def queued_pushes(scope: Scope, collection_id: int) -> list[Push]:
    return [Push(row.id, row.event_id, row.collection_id) for row in scope.rows(pushes, collection_id=collection_id)]


def finish_push(scope: Scope, push: Push) -> None:
    scope.connection.execute(scope.delete(pushes, pushes.c.id == push.id))
