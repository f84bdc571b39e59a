"""The state that the parts of one account's sync share."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from time import thread_time
from typing import TypeVar

from connectors.keyring import Keyring
from store.accounts import accounts
from store.accounts.accounts import Account
from store.db.scope import Scope

T = TypeVar("T")

LEASE = timedelta(minutes=5)
_BATCH_SIZE, _BATCH_SECONDS = 100, 0.5


class AccountRemovedError(Exception):
    """The account was removed while it was being synced."""


@dataclass
class SyncContext:
    keyring: Keyring
    account: Account
    changes: int = 0
    pushed: int = 0
    has_read_calendars: bool = False

    @contextmanager
    def read(self) -> Iterator[Scope]:
        with self.keyring.database.read() as connection:
            yield Scope(connection, self.account.user_id, self.keyring.clock(), "sync")

    @contextmanager
    def write(self) -> Iterator[Scope]:
        with self.keyring.database.write() as connection:
            scope = Scope(connection, self.account.user_id, self.keyring.clock(), "sync")
            if accounts.get(scope, self.account.id) is None:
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
