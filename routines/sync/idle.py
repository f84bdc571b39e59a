"""Keeps an IDLE open to each IMAP account, so that new mail prompts a sync."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic

from connectors.keyring import Keyring
from connectors.services import ProviderError
from routines.sync import notifications
from store.accounts import accounts
from store.accounts.accounts import Account
from store.errors import StoreError

_POLL_SECONDS = 3
_FIRST_WAIT, _MAX_WAIT = 5, 3600

_log = logging.getLogger(__name__)


def run_until_stopped(keyring: Keyring, stop: threading.Event, is_our_turn: Callable[[], bool]) -> None:
    """Start and stop a thread for each account as they come and go. One that is connected again gets a new one."""
    watching: dict[tuple[int, str], threading.Event] = {}
    while not stop.wait(_POLL_SECONDS):
        with suppress(StoreError):
            with keyring.database.read() as connection:
                working = accounts.working_everywhere(connection, "imap") if is_our_turn() else []
            wanted = {(account.id, account.secret): account for account in working}
            for key in watching.keys() - wanted.keys():
                watching.pop(key).set()
            for key in wanted.keys() - watching.keys():
                watching[key] = threading.Event()
                threading.Thread(
                    target=_watch, args=[keyring, wanted[key], watching[key]], name="idle", daemon=True
                ).start()
    for stop_one in watching.values():
        stop_one.set()


def _watch(keyring: Keyring, account: Account, stop: threading.Event) -> None:
    from connectors.imap import Imap

    on_mail = partial(notifications.prompt_sync, keyring.database, keyring.clock, account.user_id, account.id)
    wait = 0
    while not stop.wait(wait):
        began = monotonic()
        try:
            Imap(keyring.decrypt(account.secret), keyring.clock).watch(on_mail, stop)
        except (ProviderError, StoreError) as error:
            _log.info("Account %d is not being watched for new mail just now: %s.", account.id, error)
            is_hopeless = isinstance(error, ProviderError) and error.reason in ("dead", "refused")
            doubled = _FIRST_WAIT if monotonic() - began > max(wait, 60) else max(2 * wait, _FIRST_WAIT)
            wait = _MAX_WAIT if is_hopeless else min(doubled, _MAX_WAIT)
