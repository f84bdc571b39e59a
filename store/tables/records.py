"""A table for each kind of record."""

from sqlalchemy import Boolean, Column, Date, Index, Integer, Text, UniqueConstraint

from store.tables.base import Instant, Json, owned, required

preferences = owned(
    "preferences",
    required("zone", Text),
    required("twelve_hour", Boolean),
    Column("day_first", Boolean),
    Column("hours", Json, nullable=False, server_default="{}"),
    Column("event_minutes", Integer, nullable=False, server_default="60"),
    Column("alert_minutes", Integer, server_default="10"),
    Column("quiet", Json, nullable=False, server_default="{}"),
    Column("muted", Json, nullable=False, server_default="[]"),
    UniqueConstraint("user_id"),
)

reminders = owned(
    "reminders",
    required("title", Text),
    required("schedule", Json),
    Column("next_at", Instant),
    required("snoozes", Json),
    required("skips", Json),
    Column("done_for", Instant),
    Column("paused", Boolean, nullable=False, server_default="0"),
    Column("nag_minutes", Integer),
    Column("event_id", Integer),
    Column("event_occurrence", Instant),
    Column("lead_minutes", Integer),
    Column("shared", Json),
    Index(None, "user_id"),
    Index(None, "user_id", "paused"),
    Index(None, "event_id"),
)

tasks = owned(
    "tasks",
    required("title", Text),
    Column("details", Text),
    Column("list", Text),
    required("status", Text),
    required("priority", Text),
    Column("due_day", Date),
    Column("due_at", Instant),
    Column("schedule", Json),
    Column("alert_at", Instant),
    Index(None, "user_id", "status", "due_day"),
    Index(None, "user_id", "status", "due_at"),
    Index(None, "user_id", "status"),
    Index(None, "user_id", "list", "status"),
)

events = owned(
    "events",
    required("title", Text),
    required("schedule", Json),
    required("all_day", Boolean),
    required("minutes", Integer),
    Column("location", Text),
    Column("description", Text),
    required("attendees", Json),
    required("people", Json),
    required("source", Text),
    required("exceptions", Json),
    Column("alert_minutes", Integer),
    Column("alert_at", Instant),
    required("first_at", Instant),
    Column("last_at", Instant),
    Index(None, "user_id", "last_at", "first_at"),
)

notes = owned(
    "notes",
    required("title", Text),
    required("content", Text),
    required("tags", Json),
    required("pinned", Boolean),
    required("archived", Boolean),
    Column("shared", Json),
    required("written_at", Instant),
    Index(None, "user_id", "archived", "pinned"),
    Index(None, "user_id", "written_at"),
)

people = owned(
    "people",
    required("name", Text),
    required("phones", Json),
    required("emails", Json),
    Column("title", Text),
    Column("company", Text),
    Column("location", Text),
    Column("relationship", Text),
    Column("birthday", Text),
    Column("last_contact", Date),
    Column("notes", Text),
    Column("keep_in_touch_days", Integer),
    Index(None, "user_id"),
)

links = owned(
    "links",
    required("url", Text),
    required("title", Text),
    Column("summary", Text),
    Column("page", Text),
    required("tags", Json),
    Index(None, "user_id"),
)

routines = owned(
    "routines",
    required("capability", Text),
    required("name", Text),
    required("enabled", Boolean),
    Column("topic", Text),
    required("delivery", Text),
    Column("schedule", Json),
    Column("next_run", Instant),
    Column("due_within_hours", Integer),
    Column("include_overdue", Boolean),
    Column("time_chosen", Boolean, nullable=False, server_default="0"),
    Column("lead_minutes", Integer),
    Column("cursor", Integer),
    Index(None, "user_id"),
)

briefs = owned(
    "briefs",
    required("key", Text),
    required("kind", Text),
    required("title", Text),
    required("content", Text),
    Column("routine_id", Integer),
    Column("event_id", Integer),
    Column("occurrence", Instant),
    Column("topic", Text),
    Column("made_at", Instant),
    Column("edited", Boolean, nullable=False, server_default="0"),
    UniqueConstraint("user_id", "key"),
)
