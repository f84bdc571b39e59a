"""Shared spaces and groups."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "connections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("other_id", sa.Integer(), nullable=False),
        sa.Column("accepts_shares", sa.Boolean(), nullable=False),
        sa.Column("shares_free_time", sa.Boolean(), nullable=False),
        sa.Column("declined_at", sa.DateTime(), nullable=True),
        sa.Column("alias", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["other_id"], ["users.id"], name=op.f("fk_connections_other_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_connections_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_connections")),
        sa.UniqueConstraint("user_id", "other_id", name=op.f("uq_connections_user_id_other_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "live_lists",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("list", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("task_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("edit_id", sa.Integer(), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_live_lists_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_live_lists")),
        sa.UniqueConstraint("user_id", "list", name=op.f("uq_live_lists_user_id_list")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memberships",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("space_id", sa.Integer(), nullable=False),
        sa.Column("is_active", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["space_id"], ["users.id"], name=op.f("fk_memberships_space_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_memberships_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_memberships")),
        sa.UniqueConstraint("user_id", "space_id", name=op.f("uq_memberships_user_id_space_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_memberships_space_id"), "memberships", ["space_id"], unique=False)
    op.create_table(
        "spaces",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("chat_id", sa.BigInteger(), nullable=True),
        sa.Column("thread", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_spaces_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_spaces")),
        sa.UniqueConstraint("chat_id", name=op.f("uq_spaces_chat_id")),
        sa.UniqueConstraint("user_id", name=op.f("uq_spaces_user_id")),
        sqlite_autoincrement=True,
    )
    op.add_column("activities", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("activities", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("activities", sa.Column("assignee", sa.Integer(), nullable=True))
    op.add_column("activities", sa.Column("rotation", sa.JSON(none_as_null=True), server_default="[]", nullable=False))
    op.add_column("activities", sa.Column("done_by", sa.Integer(), nullable=True))
    op.add_column("changes", sa.Column("actor", sa.Integer(), nullable=True))
    op.add_column("events", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("events", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("files", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("files", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("notes", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("notes", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("assignee", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("rotation", sa.JSON(none_as_null=True), server_default="[]", nullable=False))
    op.add_column("reminders", sa.Column("done_by", sa.Integer(), nullable=True))
    op.add_column("tasks", sa.Column("space_id", sa.Integer(), nullable=True))
    op.add_column("tasks", sa.Column("added_by", sa.Integer(), nullable=True))
    op.add_column("tasks", sa.Column("assignee", sa.Integer(), nullable=True))
    op.add_column("tasks", sa.Column("rotation", sa.JSON(none_as_null=True), server_default="[]", nullable=False))
    op.add_column("tasks", sa.Column("done_by", sa.Integer(), nullable=True))
    op.add_column("users", sa.Column("last_name", sa.Text(), nullable=True))
    op.add_column("users", sa.Column("username", sa.Text(), nullable=True))
    op.add_column("users", sa.Column("is_sharing", sa.Boolean(), server_default=sa.false(), nullable=False))
