"""The tables for messages, jobs, the change log, tokens and usage."""

from sqlalchemy import Boolean, Column, Index, Integer, Text, UniqueConstraint

from store.db.tables.base import Instant, Json, required, user_table

changes = user_table(
    "changes",
    required("sequence", Integer),
    Column("turn", Integer),
    required("origin", Text),
    required("kind", Text),
    required("record_id", Integer),
    Column("before", Json),
    Column("after", Json),
    required("undoable", Boolean),
    Column("actor", Integer),
    required("at", Instant),
    UniqueConstraint("user_id", "sequence"),
    Index(None, "user_id", "turn"),
    Index(None, "user_id", "kind", "record_id"),
    Index(None, "user_id", "origin", "at"),
)

jobs = user_table(
    "jobs",
    required("kind", Text),
    required("record_id", Integer),
    required("due_at", Instant),
    required("ready_at", Instant),
    Column("lease", Text),
    Column("holder", Integer),
    required("attempts", Integer),
    UniqueConstraint("user_id", "kind", "record_id"),
    Index(None, "kind", "ready_at"),
    Index(None, "user_id", "kind", "due_at"),
)

inbox = user_table(
    "inbox",
    required("channel", Text),
    Column("key", Text),
    Column("message_id", Text),
    required("incoming", Json),
    required("status", Text),
    required("attempts", Integer),
    Column("leased_until", Instant),
    Column("holder", Integer),
    Column("error", Text),
    required("at", Instant),
    Column("origin", Integer, index=True),
    UniqueConstraint("channel", "key"),
    Index(None, "channel", "status"),
    Index(None, "user_id", "id"),
    Index(None, "user_id", "message_id"),
)

outbox = user_table(
    "outbox",
    required("channel", Text),
    Column("turn", Integer),
    Column("notice_id", Integer),
    required("message", Json),
    required("status", Text),
    required("attempts", Integer),
    required("ready_at", Instant),
    Column("leased_until", Instant),
    Column("holder", Integer),
    Column("expires_at", Instant),
    required("parts_sent", Integer),
    Column("message_id", Text),
    Column("error", Text),
    required("at", Instant),
    Index(None, "channel", "status", "user_id"),
    Index(None, "user_id", "message_id"),
    Index(None, "user_id", "id"),
    Index(None, "user_id", "turn"),
    Index(None, "notice_id"),
)

notices = user_table(
    "notices",
    required("key", Text),
    required("source", Text),
    required("title", Text),
    required("message", Json),
    required("at", Instant),
    Column("sent_at", Instant),
    Column("read_at", Instant),
    Column("channel", Text, nullable=False, server_default="telegram"),
    Column("delivered_at", Instant),
    Column("grounds", Json),
    Index(None, "user_id", "source", "delivered_at"),
    UniqueConstraint("user_id", "key"),
    Index(None, "user_id", "id"),
)

findings = user_table(
    "findings",
    required("key", Text),
    required("detector", Text),
    required("finding", Json),
    Column("notice_key", Text),
    required("tapped", Boolean),
    required("at", Instant),
    UniqueConstraint("user_id", "key"),
    Index(None, "user_id", "notice_key"),
    Index(None, "user_id", "detector"),
)

mentions = user_table("mentions", required("key", Text), required("at", Instant), UniqueConstraint("user_id", "key"))

questions = user_table("questions", required("question", Json), required("at", Instant), UniqueConstraint("user_id"))

buttons = user_table(
    "buttons",
    required("token", Text),
    required("action", Text),
    required("arguments", Json),
    Column("choice", Text, index=True),
    required("spent", Boolean),
    Column("finding", Text),
    Column("expires_at", Instant),
    Column("turn", Integer),
    required("at", Instant),
    UniqueConstraint("token"),
)

tokens = user_table(
    "tokens",
    required("purpose", Text),
    required("digest", Text),
    required("expires_at", Instant),
    UniqueConstraint("digest"),
)

conditions = user_table(
    "conditions",
    required("name", Text),
    required("text", Text),
    required("since", Instant),
    Column("ended_at", Instant),
    UniqueConstraint("user_id", "name"),
)

marks = user_table("marks", required("name", Text), required("at", Instant), UniqueConstraint("user_id", "name"))

model_calls = user_table(
    "model_calls",
    Column("turn", Integer),
    required("role", Text),
    required("model", Text),
    required("outcome", Text),
    required("input_tokens", Integer),
    required("output_tokens", Integer),
    required("cached_tokens", Integer),
    required("at", Instant),
    Index(None, "user_id", "at"),
    Index(None, "user_id", "turn"),
)

summaries = user_table("summaries", required("text", Text), required("last_turn", Integer), UniqueConstraint("user_id"))

pins = user_table(
    "pins",
    required("message_id", Text),
    required("digest", Text),
    Column("edit_id", Integer),
    UniqueConstraint("user_id"),
)
