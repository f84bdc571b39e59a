"""Pairing codes, sign-in codes, web sessions and plug-ins' tokens. Only a digest of each is kept."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Connection, select

from store.db.scope import Scope
from store.db.tables import tokens

Purpose = Literal["pair", "invite", "sign-in", "second tap", "session", "plugin"]

LIFETIMES: dict[Purpose, timedelta] = {
    "pair": timedelta(hours=24),
    "invite": timedelta(days=7),
    "sign-in": timedelta(hours=1),
    "second tap": timedelta(minutes=1),
    "session": timedelta(days=90),
    "plugin": timedelta(days=36_500),
}


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


def _is_valid(purpose: Purpose, token: str, now: datetime) -> ColumnElement[bool]:
    return (tokens.c.digest == _digest(token)) & (tokens.c.purpose == purpose) & (tokens.c.expires_at > now)


def issue(scope: Scope, purpose: Purpose) -> str:
    """Create a token, whose alphabet and length suit a Telegram start link."""
    keep(scope, purpose, token := secrets.token_urlsafe(24))
    return token


def keep(scope: Scope, purpose: Purpose, token: str) -> None:
    scope.insert(tokens, purpose=purpose, digest=_digest(token), expires_at=scope.now + LIFETIMES[purpose])


def user_id_for(connection: Connection, purpose: Purpose, token: str, now: datetime) -> int | None:
    user_id: int | None = connection.scalar(select(tokens.c.user_id).where(_is_valid(purpose, token, now)))
    return user_id


def redeem(connection: Connection, purpose: Purpose, token: str, now: datetime) -> int | None:
    """Use up a token, and return its user's id."""
    delete = tokens.delete().where(_is_valid(purpose, token, now))
    return connection.execute(delete.returning(tokens.c.user_id)).scalar()


def revoke_all(scope: Scope, purpose: Purpose) -> None:
    scope.connection.execute(scope.delete(tokens, tokens.c.purpose == purpose))


def count(scope: Scope, purpose: Purpose) -> int:
    return sum(row.expires_at > scope.now for row in scope.rows(tokens, purpose=purpose))


def prune(scope: Scope) -> None:
    scope.connection.execute(scope.delete(tokens, tokens.c.expires_at <= scope.now))
