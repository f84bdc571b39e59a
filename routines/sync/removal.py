"""Removes what was synced from a collection or an account. Nothing is changed at the provider."""

from dataclasses import replace

from routines.sync import events, people
from routines.sync.context import SyncContext
from store.accounts import accounts, sync_mappings
from store.accounts.accounts import Account, Collection
from store.accounts.sync_mappings import SyncMapping
from store.changelog import changes
from store.db.scope import Scope
from store.queues import jobs
from store.records.events import Event
from store.records.mails import Mail

_AT_ONCE = 200
"""More records than this are removed in batches by the account's sync job, so that nobody waits for the write lock."""


def _unlink(scope: Scope, mapping: SyncMapping) -> None:
    (events.unlink if mapping.ref.kind == Event.KIND else people.unlink)(scope, mapping)


def _delete_collection(scope: Scope, collection: Collection) -> None:
    for mapping in sync_mappings.in_collection(scope, collection.id):
        _unlink(scope, mapping)
    for push in sync_mappings.queued_pushes(scope, collection.id):
        sync_mappings.finish_push(scope, push)
    accounts.delete_collection(scope, collection)


def drop_collection(sync: SyncContext, collection: Collection) -> None:
    with sync.write() as scope:
        accounts.update_collection(scope, collection, cursor=None)  # Should it come back, it is read in full.
        mappings = sync_mappings.in_collection(scope, collection.id)
    sync.in_batches(mappings, _unlink)
    with sync.write() as scope:
        _delete_collection(scope, collection)


def finish_disconnecting(sync: SyncContext) -> None:
    with sync.read() as scope:
        mails = changes.find(scope, Mail, account_id=sync.account.id)
    sync.in_batches(mails, changes.erase)
    with sync.write() as scope:
        accounts.remove(scope, sync.account)


def disconnect(scope: Scope, account: Account) -> bool:
    """Forget an account's password, and remove what was synced from it. Return False if that is left to its job."""
    scope, collections = replace(scope, origin="sync", turn=None), accounts.collections(scope, account_id=account.id)
    mails = changes.find(scope, Mail, account_id=account.id)
    if len(mails) + sync_mappings.count_in(scope, [collection.id for collection in collections]) > _AT_ONCE:
        accounts.update(scope, account.id, uses=(), secret="")
        for collection in collections:
            accounts.update_collection(scope, collection, writable=False, is_default=False)
        jobs.schedule(scope, accounts.JOB, account.id, due_at=scope.now)
        return False
    for collection in collections:
        _delete_collection(scope, collection)
    for mail in mails:
        changes.erase(scope, mail)
    accounts.remove(scope, account)
    return True
