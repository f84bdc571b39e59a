"""An address book, read into the contacts. Nothing is written back."""

from connectors.services import Contacts, Remote
from routines.merging import Directory, merged
from routines.sync.working import Work
from store import accounts, changes, history, twins
from store.accounts import Collection
from store.records import Person
from store.scope import Scope
from store.twins import Twin


def pull(work: Work, service: Contacts, book: Collection) -> None:
    with work.read() as scope:
        known = twins.within(scope, book.id)
    listing, taken = service.changes(book, {twin.key: twin.etag for twin in known}), {twin.ref.id for twin in known}
    with work.read() as scope:
        directory = Directory(scope) if listing.changed else None

    def take(scope: Scope, remote: Remote[Person]) -> None:
        keys = filter(None, (remote.key, remote.made_as))
        twin = next(filter(None, (twins.under(scope, book.id, Person.KIND, key) for key in keys)), None)
        ours, card = changes.get(scope, Person, twin.ref.id) if twin else None, remote.record
        if card is None:
            work.changes += bool(twin and _let_go(scope, twin))
            return
        if twin:
            twins.drop(scope, twin)
        if twin is None or ours:  # One that the user has deleted stays deleted.
            ours = ours or (directory.find(scope, card, taken) if directory else None)
            saved = changes.save(
                scope,
                merged(ours, twin.base if twin and isinstance(twin.base, Person) else None, card) if ours else card,
            )
            work.changes += saved != ours
            twin = Twin(book.id, remote.key, saved.ref)
        taken.add(twin.ref.id)
        twins.keep(scope, Twin(book.id, remote.key, twin.ref, remote.etag, card))

    seen = listing.unchanged | {key for remote in listing.changed for key in (remote.key, remote.made_as)}
    unlisted = [Remote[Person](twin.key, "", None) for twin in known if listing.is_whole and twin.key not in seen]
    work.each([*listing.changed, *unlisted], take)
    with work.write() as scope:
        accounts.set_cursor(scope, book, listing.cursor)


def _let_go(scope: Scope, twin: Twin) -> bool:
    """The contact goes too, unless another account has them, or the user has had a hand in it."""
    twins.drop(scope, twin)
    person = changes.get(scope, Person, twin.ref.id)
    if person is None or twins.of(scope, twin.ref) or history.is_the_users(scope, twin.ref):
        return False
    changes.delete(scope, person)
    return True


def drop(scope: Scope, book: Collection) -> None:
    for twin in twins.within(scope, book.id):
        _let_go(scope, twin)
