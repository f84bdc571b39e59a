"""The tables for what is kept elsewhere."""

from sqlalchemy import Boolean, Column, Index, Integer, Text, UniqueConstraint

from store.tables.base import Instant, Json, owned, required

accounts = owned(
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

collections = owned(
    "collections",
    required("account_id", Integer),
    required("use", Text),
    required("key", Text),
    required("name", Text),
    required("writable", Boolean),
    required("is_default", Boolean),
    Column("cursor", Text),
    UniqueConstraint("user_id", "account_id", "use", "key"),
)

twins = owned(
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

pushes = owned(
    "pushes", required("event_id", Integer), Column("collection_id", Integer), UniqueConstraint("user_id", "event_id")
)

effects = owned(
    "effects",
    required("effect", Json),
    required("status", Text),
    required("attempts", Integer),
    required("at", Instant),
)

mails = owned(
    "mails",
    required("account_id", Integer),
    required("key", Text),
    Column("thread", Text),
    Column("message_id", Text),
    Column("references", Text),
    required("sender", Text),
    Column("sender_name", Text),
    Column("reply_to", Text),
    required("recipients", Json),
    required("subject", Text),
    required("snippet", Text),
    required("at", Instant),
    required("unread", Boolean),
    required("is_own", Boolean),
    UniqueConstraint("user_id", "account_id", "key"),
)
