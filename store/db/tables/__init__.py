"""The tables other than those of records. A change to any table needs a migration; a test compares the two."""

from store.db.tables.accounts import accounts, collections, effects, pushes, subscriptions, sync_mappings
from store.db.tables.base import metadata, users
from store.db.tables.blobs import blobs
from store.db.tables.memory import cursors, refusals, relations
from store.db.tables.messages import (
    buttons,
    changes,
    conditions,
    findings,
    inbox,
    jobs,
    marks,
    mentions,
    model_calls,
    notices,
    outbox,
    pins,
    questions,
    summaries,
    tokens,
)
from store.db.tables.spaces import connections, live_lists, memberships, spaces

__all__ = [
    "accounts",
    "blobs",
    "buttons",
    "changes",
    "collections",
    "conditions",
    "connections",
    "cursors",
    "effects",
    "findings",
    "inbox",
    "jobs",
    "live_lists",
    "marks",
    "memberships",
    "mentions",
    "metadata",
    "model_calls",
    "notices",
    "outbox",
    "pins",
    "pushes",
    "questions",
    "refusals",
    "relations",
    "spaces",
    "subscriptions",
    "summaries",
    "sync_mappings",
    "tokens",
    "users",
]
