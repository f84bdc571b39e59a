"""Events, notes, people, links and search."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("schedule", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("all_day", sa.Boolean(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("attendees", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("people", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("exceptions", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("alert_minutes", sa.Integer(), nullable=True),
        sa.Column("alert_at", sa.DateTime(), nullable=True),
        sa.Column("first_at", sa.DateTime(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_events_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_events_user_id_last_at_first_at"), "events", ["user_id", "last_at", "first_at"], unique=False
    )
    op.create_table(
        "links",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=True),
        sa.Column("tags", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_links_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_links")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_links_user_id"), "links", ["user_id"], unique=False)
    op.create_table(
        "notes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("tags", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("shared", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_notes_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_notes")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_notes_user_id_archived_pinned"), "notes", ["user_id", "archived", "pinned"], unique=False)
    op.create_table(
        "people",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("phones", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("emails", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("company", sa.Text(), nullable=True),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("relationship", sa.Text(), nullable=True),
        sa.Column("birthday", sa.Text(), nullable=True),
        sa.Column("last_contact", sa.Date(), nullable=True),
        sa.Column("notes", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_people_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_people")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_people_user_id"), "people", ["user_id"], unique=False)
    op.create_index(op.f("ix_inbox_user_id_id"), "inbox", ["user_id", "id"], unique=False)
    op.add_column("preferences", sa.Column("hours", sa.JSON(none_as_null=True), server_default="{}", nullable=False))
    op.add_column("preferences", sa.Column("event_minutes", sa.Integer(), server_default="60", nullable=False))
    op.add_column("preferences", sa.Column("alert_minutes", sa.Integer(), server_default="10", nullable=True))
    op.add_column("reminders", sa.Column("paused", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("reminders", sa.Column("nag_minutes", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("event_id", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("event_occurrence", sa.DateTime(), nullable=True))
    op.add_column("reminders", sa.Column("lead_minutes", sa.Integer(), nullable=True))
    op.add_column("reminders", sa.Column("shared", sa.JSON(none_as_null=True), nullable=True))
    op.create_index(op.f("ix_reminders_event_id"), "reminders", ["event_id"], unique=False)
    op.add_column("inbox", sa.Column("origin", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_inbox_origin"), "inbox", ["origin"], unique=False)
    op.add_column("buttons", sa.Column("turn", sa.Integer(), nullable=True))
    (_postgres_index if op.get_bind().dialect.name == "postgresql" else _sqlite_index)()


def _postgres_index() -> None:
    """English stems, with no stop words. It starts empty, as every such database does."""
    op.execute("CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english)")
    op.execute("CREATE TEXT SEARCH CONFIGURATION stems (COPY = simple)")
    op.execute("ALTER TEXT SEARCH CONFIGURATION stems ALTER MAPPING FOR asciiword WITH stems")
    op.execute(
        "CREATE TABLE search_index (rowid bigint PRIMARY KEY, user_id integer, label text, body text, words tsvector)"
    )
    op.execute("CREATE INDEX search_index_words ON search_index USING gin (words)")


def _sqlite_index() -> None:
    op.execute(
        "CREATE VIRTUAL TABLE search_index USING fts5("
        "label, body, user_id UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2')"
    )
    fill = "INSERT INTO search_index (rowid, user_id, label, body) SELECT"
    op.execute(f"{fill} id * 64, user_id, title, trim(coalesce(details, '') || ' ' || coalesce(list, '')) FROM tasks")
    op.execute(f"{fill} id * 64 + 1, user_id, title, '' FROM reminders")
