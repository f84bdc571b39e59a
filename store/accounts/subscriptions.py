"""The providers' subscriptions, by which they tell us that an account has changed."""

from datetime import datetime
from hashlib import sha256

from sqlalchemy import Connection

from store.db.scope import Scope
from store.db.tables import subscriptions
from store.values import Value


class Subscription(Value):
    user_id: int = 0
    account_id: int
    topic: str
    """What is watched, in its provider's terms."""
    url: str
    secret_hash: str
    handle: str | None = None
    """What its provider needs in order to renew or end it. None if it could not be made."""
    renew_at: datetime


def hash_secret(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def by_topic(scope: Scope, account_id: int) -> dict[str, Subscription]:
    rows = scope.rows(subscriptions, account_id=account_id)
    return {row.topic: Subscription.model_validate(row._asdict()) for row in rows}


def save(scope: Scope, subscription: Subscription) -> None:
    key = subscription.model_dump(include={"account_id", "topic"})
    scope.put(subscriptions, key, **subscription.model_dump(exclude={"user_id", *key}))


def with_secret(connection: Connection, secret: str) -> Subscription | None:
    row = connection.execute(subscriptions.select().where(subscriptions.c.secret_hash == hash_secret(secret))).first()
    return Subscription.model_validate(row._asdict()) if row else None
