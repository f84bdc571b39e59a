"""Members and lease holders."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("jobs", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("outbox", sa.Column("holder", sa.Integer(), nullable=True))
    op.add_column("users", sa.Column("name", sa.Text(), nullable=True))
