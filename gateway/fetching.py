"""Lets an action use the network with no transaction open.

It asks for what it needs. The first time, that ends the transaction; the thing is fetched; and the action is run again.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from connectors.keyring import Keyring
from connectors.services import Trouble

T = TypeVar("T")


class _Needed(Exception):
    def __init__(self, key: Hashable, fetch: Callable[[Keyring], object]) -> None:
        self.key, self.fetch = key, fetch


class Fetcher:
    """For one turn."""

    def __init__(self, keyring: Keyring, before_each: Callable[[], None]) -> None:
        self._keyring, self._before_each = keyring, before_each
        self._fetched: dict[Hashable, Any] = {}

    def get(self, key: Hashable, fetch: Callable[[Keyring], T]) -> T | Trouble:
        if key not in self._fetched:
            raise _Needed(key, fetch)
        found: T | Trouble = self._fetched[key]
        return found

    def around(self, transaction: Callable[[], T]) -> T:
        while True:
            try:
                return transaction()
            except _Needed as needed:
                key, fetch = needed.key, needed.fetch
            self._before_each()
            try:
                self._fetched[key] = fetch(self._keyring)
            except Trouble as trouble:
                self._fetched[key] = trouble
