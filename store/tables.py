"""The schema as it stands. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is not None and value.tzinfo is None:
            raise ValueError("a wall time was given where an instant is needed")
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
_Json = JSON(none_as_null=True)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _owned(name: str, *items: SchemaItem) -> Table:
    """A table whose rows belong to a user. Ids are never reused, so an old button cannot reach a new record."""
    owner = Column("user_id", Integer, ForeignKey("users.id", ondelete="CASCADE"), nullable=False)
    return Table(name, metadata, Column("id", Integer, primary_key=True), owner, *items, sqlite_autoincrement=True)


users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("role", Text),
    Column("telegram_id", BigInteger, unique=True),
    _required("last_change", Integer),
    _required("created_at", Instant),
    sqlite_autoincrement=True,
)

preferences = _owned(
    "preferences",
    _required("zone", Text),
    _required("twelve_hour", Boolean),
    Column("day_first", Boolean),
    Column("hours", _Json, nullable=False, server_default="{}"),
    Column("event_minutes", Integer, nullable=False, server_default="60"),
    Column("alert_minutes", Integer, server_default="10"),
    UniqueConstraint("user_id"),
)

reminders = _owned(
    "reminders",
    _required("title", Text),
    _required("schedule", _Json),
    Column("next_at", Instant),
    _required("snoozes", _Json),
    _required("skips", _Json),
    Column("done_for", Instant),
    Column("paused", Boolean, nullable=False, server_default="0"),
    Column("nag_minutes", Integer),
    Column("event_id", Integer),
    Column("event_occurrence", Instant),
    Column("lead_minutes", Integer),
    Column("shared", _Json),
    Index(None, "user_id"),
    Index(None, "event_id"),
)

tasks = _owned(
    "tasks",
    _required("title", Text),
    Column("details", Text),
    Column("list", Text),
    _required("status", Text),
    _required("priority", Text),
    Column("due_day", Date),
    Column("due_at", Instant),
    Column("schedule", _Json),
    Column("alert_at", Instant),
    Index(None, "user_id", "status", "due_day"),
    Index(None, "user_id", "status", "due_at"),
)

events = _owned(
    "events",
    _required("title", Text),
    _required("schedule", _Json),
    _required("all_day", Boolean),
    _required("minutes", Integer),
    Column("location", Text),
    Column("description", Text),
    _required("attendees", _Json),
    _required("people", _Json),
    _required("source", Text),
    _required("exceptions", _Json),
    Column("alert_minutes", Integer),
    Column("alert_at", Instant),
    _required("first_at", Instant),
    Column("last_at", Instant),
    Index(None, "user_id", "last_at", "first_at"),
)

notes = _owned(
    "notes",
    _required("title", Text),
    _required("content", Text),
    _required("tags", _Json),
    _required("pinned", Boolean),
    _required("archived", Boolean),
    Column("shared", _Json),
    _required("written_at", Instant),
    Index(None, "user_id", "archived", "pinned"),
)

people = _owned(
    "people",
    _required("name", Text),
    _required("phones", _Json),
    _required("emails", _Json),
    Column("title", Text),
    Column("company", Text),
    Column("location", Text),
    Column("relationship", Text),
    Column("birthday", Text),
    Column("last_contact", Date),
    Column("notes", Text),
    Index(None, "user_id"),
)

links = _owned(
    "links",
    _required("url", Text),
    _required("title", Text),
    Column("summary", Text),
    _required("tags", _Json),
    Index(None, "user_id"),
)

routines = _owned(
    "routines",
    _required("capability", Text),
    _required("name", Text),
    _required("enabled", Boolean),
    Column("topic", Text),
    _required("delivery", Text),
    Column("schedule", _Json),
    Column("next_run", Instant),
    Column("due_within_hours", Integer),
    Column("include_overdue", Boolean),
    Index(None, "user_id"),
)

briefs = _owned(
    "briefs",
    _required("key", Text),
    _required("kind", Text),
    _required("title", Text),
    _required("content", Text),
    Column("routine_id", Integer),
    Column("event_id", Integer),
    UniqueConstraint("user_id", "key"),
)

changes = _owned(
    "changes",
    _required("sequence", Integer),
    Column("turn", Integer),
    _required("origin", Text),
    _required("kind", Text),
    _required("record_id", Integer),
    Column("before", _Json),
    Column("after", _Json),
    _required("undoable", Boolean),
    _required("at", Instant),
    UniqueConstraint("user_id", "sequence"),
    Index(None, "user_id", "turn"),
)

jobs = _owned(
    "jobs",
    _required("kind", Text),
    _required("record_id", Integer),
    _required("due_at", Instant),
    _required("ready_at", Instant),
    Column("lease", Text),
    _required("attempts", Integer),
    UniqueConstraint("user_id", "kind", "record_id"),
    Index(None, "kind", "ready_at"),
    Index(None, "user_id", "kind", "due_at"),
)

inbox = _owned(
    "inbox",
    _required("channel", Text),
    Column("key", Text),
    Column("message_id", Text),
    _required("incoming", _Json),
    _required("status", Text),
    _required("attempts", Integer),
    Column("leased_until", Instant),
    Column("error", Text),
    _required("at", Instant),
    Column("origin", Integer, index=True),
    UniqueConstraint("channel", "key"),
    Index(None, "channel", "status"),
    Index(None, "user_id", "id"),
    Index(None, "user_id", "message_id"),
)

outbox = _owned(
    "outbox",
    _required("channel", Text),
    Column("turn", Integer),
    Column("notice_id", Integer),
    _required("message", _Json),
    _required("status", Text),
    _required("attempts", Integer),
    _required("ready_at", Instant),
    Column("leased_until", Instant),
    Column("expires_at", Instant),
    _required("parts_sent", Integer),
    Column("message_id", Text),
    Column("error", Text),
    _required("at", Instant),
    Index(None, "channel", "status", "user_id"),
    Index(None, "user_id", "message_id"),
    Index(None, "user_id", "id"),
    Index(None, "notice_id"),
)

notices = _owned(
    "notices",
    _required("key", Text),
    _required("source", Text),
    _required("title", Text),
    _required("message", _Json),
    _required("at", Instant),
    Column("sent_at", Instant),
    Column("read_at", Instant),
    UniqueConstraint("user_id", "key"),
    Index(None, "user_id", "id"),
)

mentions = _owned("mentions", _required("key", Text), _required("at", Instant), UniqueConstraint("user_id", "key"))

questions = _owned("questions", _required("question", _Json), _required("at", Instant), UniqueConstraint("user_id"))

buttons = _owned(
    "buttons",
    _required("token", Text),
    _required("action", Text),
    _required("arguments", _Json),
    Column("choice", Text, index=True),
    _required("spent", Boolean),
    Column("turn", Integer),
    _required("at", Instant),
    UniqueConstraint("token"),
)

tokens = _owned(
    "tokens",
    _required("purpose", Text),
    _required("digest", Text),
    _required("expires_at", Instant),
    UniqueConstraint("digest"),
)

conditions = _owned(
    "conditions",
    _required("name", Text),
    _required("text", Text),
    _required("since", Instant),
    Column("ended_at", Instant),
    UniqueConstraint("user_id", "name"),
)

marks = _owned("marks", _required("name", Text), _required("at", Instant), UniqueConstraint("user_id", "name"))
