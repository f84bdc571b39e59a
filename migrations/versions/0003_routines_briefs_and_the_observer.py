"""Routines, briefs and the observer."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "findings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("detector", sa.Text(), nullable=False),
        sa.Column("finding", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("notice_key", sa.Text(), nullable=True),
        sa.Column("tapped", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_findings_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_findings")),
        sa.UniqueConstraint("user_id", "key", name=op.f("uq_findings_user_id_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_findings_user_id_detector"), "findings", ["user_id", "detector"], unique=False)
    op.create_index(op.f("ix_findings_user_id_notice_key"), "findings", ["user_id", "notice_key"], unique=False)
    op.add_column("briefs", sa.Column("occurrence", sa.DateTime(), nullable=True))
    op.add_column("briefs", sa.Column("topic", sa.Text(), nullable=True))
    op.add_column("briefs", sa.Column("made_at", sa.DateTime(), nullable=True))
    op.add_column("briefs", sa.Column("edited", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("buttons", sa.Column("finding", sa.Text(), nullable=True))
    op.create_index(
        op.f("ix_changes_user_id_kind_record_id"), "changes", ["user_id", "kind", "record_id"], unique=False
    )
    op.create_index(op.f("ix_changes_user_id_origin_at"), "changes", ["user_id", "origin", "at"], unique=False)
    op.add_column("notices", sa.Column("channel", sa.Text(), server_default="telegram", nullable=False))
    op.add_column("notices", sa.Column("delivered_at", sa.DateTime(), nullable=True))
    op.add_column("notices", sa.Column("grounds", sa.JSON(none_as_null=True), nullable=True))
    op.create_index(
        op.f("ix_notices_user_id_source_delivered_at"), "notices", ["user_id", "source", "delivered_at"], unique=False
    )
    op.add_column("people", sa.Column("keep_in_touch_days", sa.Integer(), nullable=True))
    op.add_column("preferences", sa.Column("quiet", sa.JSON(none_as_null=True), server_default="{}", nullable=False))
    op.add_column("preferences", sa.Column("muted", sa.JSON(none_as_null=True), server_default="[]", nullable=False))
    op.add_column("routines", sa.Column("time_chosen", sa.Boolean(), server_default="0", nullable=False))
    op.add_column("routines", sa.Column("lead_minutes", sa.Integer(), nullable=True))
    op.add_column("routines", sa.Column("cursor", sa.Integer(), nullable=True))
