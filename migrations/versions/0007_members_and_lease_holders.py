"""Members, lease holders, and indexes for years of records."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("jobs", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("outbox", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("users", sa.Column("name", sa.Text(), nullable=True))
    op.create_index("ix_reminders_user_id_paused", "reminders", ["user_id", "paused"])
    op.create_index("ix_tasks_user_id_status", "tasks", ["user_id", "status"])
    op.create_index("ix_tasks_user_id_list_status", "tasks", ["user_id", "list", "status"])
    op.create_index("ix_notes_user_id_written_at", "notes", ["user_id", "written_at"])
