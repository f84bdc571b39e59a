"""The tables for shared spaces, and for what their members have agreed to."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Text, UniqueConstraint

from store.db.tables.base import Instant, Json, required, user_table, users


def _user_column(name: str) -> Column[int]:
    return Column(name, Integer, ForeignKey(users.c.id, ondelete="CASCADE"), nullable=False)


# A space is a row of `users`, which has its name, and the id of its group's chat while the bot is in that.
spaces = user_table(
    "spaces",
    required("kind", Text),
    required("owner_id", Integer),
    Column("chat_id", BigInteger, unique=True),
    Column("thread", Integer),
    UniqueConstraint("user_id"),
)

memberships = user_table(
    "memberships",
    _user_column("space_id"),
    required("is_active", Boolean),
    UniqueConstraint("user_id", "space_id"),
    Index(None, "space_id"),
)

# What a user has said about one other.
connections = user_table(
    "connections",
    _user_column("other_id"),
    required("accepts_shares", Boolean),
    required("shares_free_time", Boolean),
    Column("declined_at", Instant),
    Column("alias", Text),
    UniqueConstraint("user_id", "other_id"),
)

live_lists = user_table(
    "live_lists",
    required("list", Text),
    required("message_id", Text),
    required("task_ids", Json),
    required("digest", Text),
    Column("edit_id", Integer),
    required("at", Instant),
    UniqueConstraint("user_id", "list"),
)
