"""Brings a database up to this release's schema."""

from contextlib import AbstractContextManager, nullcontext

from filelock import FileLock
from sqlalchemy import inspect, text

import migrations
from store.engine import Database
from store.errors import StoreProblem
from store.tables import metadata


def migrate(database: Database) -> None:
    """All of an upgrade happens or none of it. A database from a newer release is left untouched."""
    # The lock also covers a new file's switch to WAL mode, which fails rather than waits if two processes try at once.
    lock: AbstractContextManager[object] = FileLock(f"{database.path}.lock") if database.path else nullcontext()
    with lock:
        known, current = migrations.revisions(), _revision(database)
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise StoreProblem(
                f"{database.path} was written by a newer version of Second Brain (schema {current}; this version "
                f"knows up to {known[-1]}). Upgrade Second Brain; the data has not been touched."
            )
        with database.write() as connection:
            migrations.upgrade(connection, metadata)


def _revision(database: Database) -> str | None:
    with database.read() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version")) or None
