"""Syncs an account: at start, on each quarter hour, after a change to one of its events, and when asked."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from connectors.keyring import Keyring, Services
from connectors.services import Calendars, Contacts, ProviderError
from routines.scheduler.job_run import JobRun
from routines.sync import events, mail, notifications, people, removal
from routines.sync.context import LEASE, AccountRemovedError, SyncContext
from store.accounts import accounts, conditions, sync_mappings
from store.accounts.accounts import Account, Collection
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft
from store.messages.wording import pluralize
from store.queries.calendar import unfinished
from store.queues import jobs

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


def sync_all(keyring: Keyring, user_id: int, only_id: int | None = None) -> Iterator[SyncOutcome]:
    """Sync each of a user's accounts, or only one."""
    with keyring.database.read() as connection:
        connected = accounts.list_all(Scope(connection, user_id, keyring.clock()))
    return (sync_when_free(keyring, account) for account in connected if only_id in (None, account.id))


def sync_when_free(keyring: Keyring, account: Account) -> SyncOutcome:
    """Sync an account. If another process is syncing it, wait for that and then sync it again."""
    while (outcome := sync_account(keyring, account)) is None:
        time.sleep(0.2)
    return outcome


def sync_account(keyring: Keyring, account: Account) -> SyncOutcome | None:
    """Sync an account, or finish removing one that has been disconnected. Return None if that is under way already."""
    with keyring.database.write() as connection:
        scope = Scope(connection, account.user_id, keyring.clock())
        account, zone = accounts.get(scope, account.id) or account, scope.local.zone
        if account.busy_until and account.busy_until > scope.now:
            return None
        accounts.update(scope, account.id, busy_until=scope.now + LEASE)
        unwanted = [one for one in accounts.collections(scope, account_id=account.id) if one.use not in account.uses]
    sync, errors = SyncContext(keyring, account), []
    disconnected = SyncOutcome(f"{account.label} has been disconnected.", is_ok=True)
    try:
        for collection in unwanted:
            removal.drop_collection(sync, collection)
        if not account.uses:
            removal.finish_disconnecting(sync)
            return disconnected
        with keyring.open_services(account, zone) as services:
            errors = _sync_parts(sync, services)
    except ProviderError as error:
        errors = [error]
    except AccountRemovedError:
        return disconnected
    finally:
        with keyring.database.write() as connection:
            accounts.update(Scope(connection, account.user_id, keyring.clock()), account.id, busy_until=None)
    with keyring.database.write() as connection:
        return _record_outcome(Scope(connection, account.user_id, keyring.clock()), sync, errors)


def _sync_parts(sync: SyncContext, services: Services) -> list[ProviderError]:
    """Sync contacts, calendars and mail, and return the errors. Only a dead grant stops the other parts."""
    errors: list[ProviderError] = []

    def attempt(part: Callable[[], None], collection: Collection | None = None) -> bool:
        """Run a part, and return whether it worked. If a `collection` is refused, the account is not to blame."""
        try:
            part()
        except ProviderError as error:
            if error.reason == "dead":
                raise
            if collection and error.is_lasting:
                _set_aside(sync, collection, error)
            else:
                errors.append(ProviderError(error.reason, f"{error}, for {collection.name}") if collection else error)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            _log.exception("Syncing account %d failed.", sync.account.id)
            errors.append(ProviderError("unsure", f"its answer could not be used ({type(error).__name__})"))
        else:
            return True
        return False

    def sync_calendars(service: Calendars) -> None:
        """Pull every calendar before pushing to any, since a queued event may be in another already."""
        listed, before = _refresh_collections(sync, service, "calendar"), len(errors)
        # With only one, as in a feed, its failure is the account's.
        pulled = [
            one for one in listed if attempt(partial(events.pull, sync, service, one), one if listed[1:] else None)
        ]
        sync.has_read_calendars = len(errors) == before
        for collection in pulled:
            attempt(partial(events.push, sync, service, collection))

    def sync_contacts(service: Contacts) -> None:
        for collection in _refresh_collections(sync, service, "contacts"):
            attempt(partial(people.pull, sync, service, collection), collection)

    if services.contacts:
        attempt(partial(sync_contacts, services.contacts))
    if services.calendars:
        attempt(partial(sync_calendars, services.calendars))
    if services.mailbox:
        attempt(partial(mail.pull, sync, services.mailbox))
    if services.subscriptions and sync.keyring.public_url:
        notifications.renew(sync, services.subscriptions, sync.keyring.public_url)
    return errors


def _set_aside(sync: SyncContext, collection: Collection, error: ProviderError) -> None:
    sync.unreadable.append(f"I can't read {collection.name}: {error}.")
    with sync.write() as scope:
        accounts.update_collection(scope, collection, problem=str(error))


def _refresh_collections(sync: SyncContext, service: Calendars | Contacts, use: str) -> list[Collection]:
    listed = service.collections()
    with sync.write() as scope:
        saved = [accounts.save_collection(scope, sync.account, one) for one in listed if not one.problem]
        known = {one.key: one for one in accounts.collections(scope, account_id=sync.account.id)}
    # One that is listed with a problem may be of any sort. If we know it, pulling it shows what is wrong.
    for failed in (one for one in listed if one.problem):
        if failed.key in known:
            saved += [known[failed.key]] if known[failed.key].use == use else []
        elif use == "calendar":
            sync.unreadable.append(f"I can't read {failed.name}: {failed.problem}.")
    stored = [collection for collection in known.values() if collection.use == use]
    for gone in stored if saved else ():  # An answer with none at all is likelier a fault than the truth.
        if gone not in saved:
            removal.drop_collection(sync, gone)
    writable = [one for one in saved if use == "calendar" and one.writable and one.is_own and not one.problem]
    with sync.write() as scope:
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


def _record_outcome(scope: Scope, sync: SyncContext, errors: list[ProviderError]) -> SyncOutcome:
    account = sync.account
    if not errors:
        accounts.update(scope, account.id, synced_at=scope.now, problem=None, dead_since=None)
        sent = f", {pluralize(sync.pushed, 'change')} sent" if sync.pushed else ""
        text = f"{account.label}: synced, {pluralize(sync.changes, 'change')} here{sent}."
        return SyncOutcome(" ".join((text, *sync.unreadable)), is_ok=True)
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
    text += f" To reconnect, send /web and open System, or run: secondbrain connect {account.provider}"
    key = f"dead:{account.id}:{since.isoformat()}"
    notices.post(scope, Draft((f"⚠️ {text}",)), key=key, source="system", title="An account needs reconnecting")
    return text
