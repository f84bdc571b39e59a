"""Syncs an account: at start, on each quarter hour, after a change to one of its events, and when asked."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from connectors.keyring import Keyring, Services
from connectors.services import Calendars, Contacts, ProviderError
from routines.scheduler.job_run import JobRun
from routines.sync import events, mail, people
from routines.sync.context import LEASE, AccountRemovedError, SyncContext
from store import time_limit
from store.accounts import accounts, conditions, sync_mappings
from store.accounts.accounts import Account, Collection
from store.changelog import changes
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft
from store.messages.wording import pluralize
from store.queues import jobs
from store.records.calendar import unfinished
from store.records.mails import Mail

_DEAD_RETRY_WAIT = timedelta(hours=6)
_DEFAULT_CHOSEN_MARK = "default-calendar"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SyncOutcome:
    text: str
    is_ok: bool


def run(run: JobRun) -> None:
    with run.read() as scope:
        account = accounts.get(scope, run.job.record_id)
    outcome = sync_account(run.keyring, account) if account else None
    with run.write() as scope:  # This fails, as it should, if a change has asked for another sync meanwhile.
        account = accounts.get(scope, run.job.record_id)
        wait = _DEAD_RETRY_WAIT if account and account.dead_since else timedelta()
        next_run = jobs.next_scan(scope.now + wait) if outcome else scope.now + timedelta(seconds=2)
        jobs.schedule(scope, accounts.JOB, run.job.record_id, next_run if account else None)


def sync_all(keyring: Keyring, user_id: int) -> Iterator[SyncOutcome]:
    """Sync each of a user's accounts. If another process is syncing one, wait for it and then sync it again."""
    with keyring.database.read() as connection:
        connected = accounts.list_all(Scope(connection, user_id, keyring.clock()))
    for account in connected:
        while (outcome := sync_account(keyring, account)) is None:
            time.sleep(0.2)
        yield outcome


def sync_account(keyring: Keyring, account: Account) -> SyncOutcome | None:
    """Sync an account. Return None if it is being synced already."""
    with keyring.database.write() as connection:
        scope = Scope(connection, account.user_id, keyring.clock())
        account, zone = accounts.get(scope, account.id) or account, scope.local.zone
        if account.busy_until and account.busy_until > scope.now:
            return None
        accounts.update(scope, account.id, busy_until=scope.now + LEASE)
        for collection in accounts.collections(scope, account_id=account.id):
            if collection.use not in account.uses:  # It has been connected again, for less.
                _drop(replace(scope, origin="sync"), collection)
    sync, errors = SyncContext(keyring, account), []
    try:
        with keyring.open_services(account, zone) as services:
            errors = _sync_parts(sync, services)
    except ProviderError as error:
        errors = [error]
    except AccountRemovedError:
        return SyncOutcome(f"{account.label} has been disconnected.", is_ok=True)
    finally:
        with keyring.database.write() as connection:
            accounts.update(Scope(connection, account.user_id, keyring.clock()), account.id, busy_until=None)
    with keyring.database.write() as connection:
        return _record_outcome(Scope(connection, account.user_id, keyring.clock()), sync, errors)


def _sync_parts(sync: SyncContext, services: Services) -> list[ProviderError]:
    """Sync contacts, calendars and mail, and return the errors. Only a dead grant stops the other parts."""
    errors: list[ProviderError] = []

    def attempt(part: Callable[[], None]) -> bool:
        before = len(errors)
        try:
            part()
        except ProviderError as error:
            if error.reason == "dead":
                raise
            errors.append(error)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            _log.exception("Syncing account %d failed.", sync.account.id)
            errors.append(ProviderError("unsure", f"its answer could not be used ({type(error).__name__})"))
        return len(errors) == before

    def sync_calendars(service: Calendars) -> None:
        """Pull every calendar before pushing to any, since a queued event may be in another already."""
        listed = _refresh_collections(sync, service, "calendar")
        pulled = [calendar for calendar in listed if attempt(partial(events.pull, sync, service, calendar))]
        sync.has_read_calendars = pulled == listed
        for collection in pulled:
            attempt(partial(events.push, sync, service, collection))

    def sync_contacts(service: Contacts) -> None:
        for collection in _refresh_collections(sync, service, "contacts"):
            attempt(partial(people.pull, sync, service, collection))

    if services.contacts:
        attempt(partial(sync_contacts, services.contacts))
    if services.calendars:
        attempt(partial(sync_calendars, services.calendars))
    if services.mailbox:
        attempt(partial(mail.pull, sync, services.mailbox))
    return errors


def _refresh_collections(sync: SyncContext, service: Calendars | Contacts, use: str) -> list[Collection]:
    listed = service.collections()
    with sync.write() as scope:
        saved = [accounts.save_collection(scope, sync.account, collection) for collection in listed]
        # An answer with none at all is likelier a fault than the truth.
        for gone in accounts.collections(scope, account_id=sync.account.id, use=use) if saved else ():
            if gone not in saved:
                _drop(scope, gone)
        writable = [collection for collection in saved if collection.writable and use == "calendar"]
        if writable and not conditions.get_mark(scope, _DEFAULT_CHOSEN_MARK) and not accounts.default_calendar(scope):
            set_default_calendar(scope, writable[0], is_user_choice=False)
    return saved


def set_default_calendar(scope: Scope, chosen: Collection | None, *, is_user_choice: bool) -> None:
    """Set the default calendar, and queue for it the coming local events that are in none and have no guests."""
    accounts.set_default_calendar(scope, chosen)
    if is_user_choice:
        conditions.set_mark(scope, _DEFAULT_CHOSEN_MARK)
    for event in unfinished(scope, scope.now) if chosen else ():
        if event.source == "local" and not event.attendees and not sync_mappings.for_record(scope, event.ref):
            sync_mappings.queue_push(scope, event, chosen)


def _drop(scope: Scope, collection: Collection) -> None:
    (events.drop if collection.use == "calendar" else people.drop)(scope, collection)
    accounts.delete_collection(scope, collection)


def disconnect(scope: Scope, account: Account) -> None:
    """Remove an account and what was synced from it. Nothing is changed at the provider."""
    time_limit.lift()
    scope = Scope(scope.connection, scope.user_id, scope.now, "sync")
    for collection in accounts.collections(scope, account_id=account.id):
        _drop(scope, collection)
    for mail_record in changes.find(scope, Mail, account_id=account.id):
        changes.erase(scope, mail_record)
    accounts.remove(scope, account)


def _record_outcome(scope: Scope, sync: SyncContext, errors: list[ProviderError]) -> SyncOutcome:
    account = sync.account
    if not errors:
        accounts.update(scope, account.id, synced_at=scope.now, problem=None, dead_since=None)
        sent = f", {pluralize(sync.pushed, 'change')} sent" if sync.pushed else ""
        return SyncOutcome(f"{account.label}: synced, {pluralize(sync.changes, 'change')} here{sent}.", is_ok=True)
    if sync.has_read_calendars and errors[0].reason != "dead":  # A mail error does not make an agenda old.
        accounts.update(scope, account.id, synced_at=scope.now, dead_since=None)
    return SyncOutcome(record_error(scope, account, errors[0]), is_ok=False)


def record_error(scope: Scope, account: Account, error: ProviderError) -> str:
    """Record a provider's error on the account, and return it in words. A dead grant is announced once."""
    text = f"{account.label}: {error}."
    if error.reason != "dead":
        accounts.update(scope, account.id, problem=str(error))
        return text
    since = (accounts.get(scope, account.id) or account).dead_since or scope.now
    accounts.update(scope, account.id, problem=str(error), dead_since=since)
    text += f" To reconnect, run this where I am installed: secondbrain connect {account.provider}"
    key = f"dead:{account.id}:{since.isoformat()}"
    notices.post(scope, Draft((f"⚠️ {text}",)), key=key, source="system", title="An account needs reconnecting")
    return text
