"""The tables for connected accounts and for syncing with them."""

from sqlalchemy import Boolean, Column, Index, Integer, Text, UniqueConstraint, true

from store.db.tables.base import Instant, Json, required, user_table

accounts = user_table(
    "accounts",
    required("provider", Text),
    required("name", Text),
    required("uses", Json),
    required("secret", Text),
    required("connected_at", Instant),
    Column("synced_at", Instant),
    Column("problem", Text),
    Column("dead_since", Instant),
    Column("busy_until", Instant),
    UniqueConstraint("user_id", "provider", "name"),
)

collections = user_table(
    "collections",
    required("account_id", Integer),
    required("use", Text),
    required("key", Text),
    required("name", Text),
    required("writable", Boolean),
    required("is_default", Boolean),
    Column("cursor", Text),
    Column("is_own", Boolean, nullable=False, server_default=true()),
    Column("chosen_display", Text),
    Column("problem", Text),
    UniqueConstraint("user_id", "account_id", "use", "key"),
)

sync_mappings = user_table(
    "twins",
    required("collection_id", Integer),
    required("key", Text),
    required("kind", Text),
    required("record_id", Integer),
    Column("etag", Text),
    Column("base", Json),
    UniqueConstraint("user_id", "collection_id", "kind", "key"),
    Index(None, "user_id", "kind", "record_id"),
)

pushes = user_table(
    "pushes", required("event_id", Integer), Column("collection_id", Integer), UniqueConstraint("user_id", "event_id")
)

subscriptions = user_table(
    "subscriptions",
    required("account_id", Integer),
    required("topic", Text),
    required("url", Text),
    required("secret_hash", Text),
    Column("handle", Text),
    required("renew_at", Instant),
    UniqueConstraint("user_id", "account_id", "topic"),
    Index(None, "secret_hash"),
)

effects = user_table(
    "effects",
    required("effect", Json),
    required("status", Text),
    required("attempts", Integer),
    required("at", Instant),
)
