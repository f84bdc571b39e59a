"""The tables for what is recalled and learned."""

from sqlalchemy import Boolean, Column, Date, Index, Integer, Text, UniqueConstraint

from store.tables.base import Instant, Json, owned, required

captures = owned(
    "captures",
    required("source", Text),
    required("title", Text),
    required("text", Text),
    required("digest", Text),
    required("at", Instant),
    Index(None, "user_id", "digest"),
)
entities = owned("entities", required("name", Text), required("aliases", Json), Index(None, "user_id"))
relations = owned(
    "relations",
    required("subject", Text),
    required("predicate", Text),
    required("object", Text),
    required("kind", Text),
    required("record_id", Integer),
    Index(None, "user_id", "kind", "record_id"),
)
lessons = owned(
    "lessons",
    required("sort", Text),
    required("said", Text),
    required("means", Text),
    Column("example", Text),
    Index(None, "user_id"),
)
predictions = owned(
    "predictions",
    required("claim", Text),
    required("percent", Integer),
    required("day", Date),
    Column("ask_at", Instant),
    Column("came_true", Boolean),
    Index(None, "user_id"),
)
journal = owned(
    "journal", required("day", Date), required("lines", Json), required("figures", Json), Index(None, "user_id", "day")
)
refusals = owned(
    "refusals",
    required("action", Text),
    required("reason", Text),
    required("at", Instant),
    Index(None, "user_id", "at"),
)
cursors = owned(
    "cursors",
    required("name", Text),
    required("sequence", Integer),
    required("piece", Integer),
    UniqueConstraint("user_id", "name"),
)
