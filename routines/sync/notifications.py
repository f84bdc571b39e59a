"""Change notifications from providers. One only prompts a sync, so a false or a lost one does no harm."""

import logging
import secrets
from datetime import timedelta

from connectors.services import ProviderError, Subscriptions
from routines.sync.context import SyncContext
from store.accounts import accounts, subscriptions
from store.accounts.subscriptions import Subscription
from store.db.engine import Database
from store.db.scope import Scope
from store.queues import jobs
from store.time.schedules import Clock

PATH = "/push/{provider}"
_RETRY_WAIT = timedelta(hours=6)
_MIN_GAP = timedelta(seconds=2)
"""Between the end of a sync and one that is prompted, since notifications come in bursts."""

_log = logging.getLogger(__name__)


def renew(sync: SyncContext, service: Subscriptions, public_url: str) -> None:
    """Subscribe to whatever has no subscription, or one that is half spent. A failure costs only promptness."""
    account, url = sync.account, public_url + PATH.format(provider=sync.account.provider)
    with sync.read() as scope:
        existing, now = subscriptions.by_topic(scope, account.id), scope.now
        calendars = accounts.collections(scope, account_id=account.id, use="calendar")
    for topic in service.topics(account.uses, [calendar for calendar in calendars if not calendar.problem]):
        old = existing.get(topic)
        if old and old.url == url and old.renew_at > now:
            continue
        secret = secrets.token_urlsafe(32)
        new = Subscription(
            account_id=account.id, topic=topic, url=url, secret_hash=subscriptions.hash_secret(secret), renew_at=now
        )
        try:
            handle, lifetime = service.subscribe(topic, url, secret, replacing=old.handle if old else None)
            new = new.but(handle=handle, renew_at=now + lifetime / 2)
        except ProviderError as error:
            _log.info("Account %d will not announce some of its changes: %s.", account.id, error)
            new = (old or new).but(url=url, renew_at=now + (_RETRY_WAIT if error.is_lasting else jobs.SCAN_EVERY))
        with sync.write() as scope:
            subscriptions.save(scope, new)


def prompt_sync(database: Database, clock: Clock, user_id: int, account_id: int) -> None:
    with database.write() as connection:
        scope = Scope(connection, user_id, clock())
        if (account := accounts.get(scope, account_id)) and not account.dead_since:
            due_at = max(scope.now, account.synced_at + _MIN_GAP) if account.synced_at else scope.now
            jobs.schedule(scope, accounts.JOB, account_id, due_at=due_at)


def receive(database: Database, clock: Clock, secret: str) -> bool:
    """Act on a notification. Return False if its secret is not one that we gave out."""
    with database.read() as connection:
        subscription = subscriptions.with_secret(connection, secret)
    if subscription:
        prompt_sync(database, clock, subscription.user_id, subscription.account_id)
    return subscription is not None
