"""The state that the parts of one account's sync share."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from itertools import islice
from time import thread_time
from typing import Any, TypeVar

from connectors.keyring import Keyring
from connectors.services import ChangeSet
from store.accounts import accounts
from store.accounts.accounts import Account, Collection
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft
from store.messages.wording import pluralize
from store.text import clean_text

T = TypeVar("T")

LEASE = timedelta(minutes=5)
_BATCH_SIZE, _BATCH_SECONDS = 100, 0.5
_MOST_PROBLEMS = 5


class AccountRemovedError(Exception):
    """The account was disconnected while it was being synced, or connected again while it was being removed."""


@dataclass
class SyncContext:
    keyring: Keyring
    account: Account
    changes: int = 0
    pushed: int = 0
    has_read_calendars: bool = False
    unreadable: list[str] = field(default_factory=list)
    """A sentence for each calendar or address book that the provider refuses."""

    @contextmanager
    def read(self) -> Iterator[Scope]:
        with self.keyring.database.read() as connection:
            yield Scope(connection, self.account.user_id, self.keyring.clock(), "sync")

    @contextmanager
    def write(self) -> Iterator[Scope]:
        with self.keyring.database.write() as connection:
            scope = Scope(connection, self.account.user_id, self.keyring.clock(), "sync")
            current = accounts.get(scope, self.account.id)
            if current is None or bool(current.uses) != bool(self.account.uses):
                raise AccountRemovedError
            accounts.update(scope, self.account.id, busy_until=scope.now + LEASE)
            yield scope

    def in_batches(self, items: Sequence[T], apply: Callable[[Scope, T], None]) -> None:
        """Apply a function to each item in short transactions, so that no reminder waits. It must be safe to repeat."""
        waiting = deque(items)
        while waiting:
            with self.write() as scope:
                deadline = thread_time() + _BATCH_SECONDS
                for _ in range(min(_BATCH_SIZE, len(waiting))):
                    apply(scope, waiting.popleft())
                    if thread_time() > deadline:
                        break

    def finish_pull(self, collection: Collection, listing: ChangeSet[Any]) -> None:
        """Move a collection's cursor, and name in one notice what could not be read. The same is not named again."""
        with self.write() as scope:
            cursor = collection.cursor if listing.is_incomplete else listing.cursor
            accounts.update_collection(scope, collection, cursor=cursor, problem=None)
            if problems := listing.problems:
                noun = "event" if collection.use == "calendar" else "contact"
                lines = (
                    f"⚠️ I left out {pluralize(len(problems), noun)} of {collection.name}, or kept what I had before.",
                    *(clean_text(problem)[:300] for problem in islice(problems.values(), _MOST_PROBLEMS)),
                )
                key = f"unread:{collection.id}:{sha256(' '.join(sorted(problems)).encode()).hexdigest()[:16]}"
                title = f"{noun.title()}s that I could not read"
                notices.post(scope, Draft(lines, outside=True), key=key, source="system", title=title)
