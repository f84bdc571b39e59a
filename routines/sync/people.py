"""Reads an address book into the contacts. Nothing is written back."""

from connectors.services import Contacts, Remote
from routines.sync.contact_merge import Directory, merge
from routines.sync.context import SyncContext
from store.accounts import sync_mappings
from store.accounts.accounts import Collection
from store.accounts.sync_mappings import SyncMapping
from store.changelog import changes, history
from store.db.scope import Scope
from store.records.people import Person


def pull(sync: SyncContext, service: Contacts, book: Collection) -> None:
    with sync.read() as scope:
        known = sync_mappings.in_collection(scope, book.id)
    listing = service.changes(book, {mapping.key: mapping.etag for mapping in known})
    taken = {mapping.ref.id for mapping in known}
    with sync.read() as scope:
        directory = Directory(scope) if listing.changed else None

    def apply_remote(scope: Scope, remote: Remote[Person]) -> None:
        keys = filter(None, (remote.key, remote.previous_key))
        mapping = next(filter(None, (sync_mappings.get(scope, book.id, Person.KIND, key) for key in keys)), None)
        ours, card = changes.get(scope, Person, mapping.ref.id) if mapping else None, remote.record
        if card is None:
            sync.changes += bool(mapping and unlink(scope, mapping))
            return
        if mapping:
            sync_mappings.delete(scope, mapping)
        if mapping is None or ours:  # A contact that the user has deleted stays deleted.
            ours = ours or (directory.find(scope, card, taken) if directory else None)
            base = mapping.base if mapping and isinstance(mapping.base, Person) else None
            saved = changes.save(scope, merge(ours, base, card) if ours else card)
            sync.changes += saved != ours
            mapping = SyncMapping(book.id, remote.key, saved.ref)
        taken.add(mapping.ref.id)
        sync_mappings.save(scope, SyncMapping(book.id, remote.key, mapping.ref, etag=remote.etag, base=card))

    listed = listing.unchanged | {key for remote in listing.changed for key in (remote.key, remote.previous_key)}
    unlisted = [mapping.key for mapping in known if listing.is_whole and mapping.key not in listed]
    sync.in_batches([*listing.changed, *(Remote[Person](key, "", None) for key in unlisted)], apply_remote)
    sync.finish_pull(book, listing)


def unlink(scope: Scope, mapping: SyncMapping) -> bool:
    """Drop a mapping, and return whether its contact went too. One that is another account's or edited stays."""
    sync_mappings.delete(scope, mapping)
    person = changes.get(scope, Person, mapping.ref.id)
    if person is None or sync_mappings.for_record(scope, mapping.ref) or history.has_user_changes(scope, mapping.ref):
        return False
    changes.erase(scope, person)
    return True
