import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import migrations
from bot import settings, wiring
from bot.subjects import registry
from store.accounts import users
from store.changelog import changes
from store.db import schema, tables
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import StoreError
from store.records.tasks import Task
from tests.support.postgres import scratch
from tests.support.user import User


def set_pragma(user, pragma):
    with user.app.database.read() as connection:
        connection.exec_driver_sql(f"PRAGMA {pragma}")


def test_the_migrations_make_exactly_the_tables_and_every_row_has_an_owner():
    registry()  # Each record's table joins the metadata as its subject is loaded.
    database = scratch()
    schema.migrate(database)
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": migrations.is_declared})
        assert compare_metadata(context, tables.metadata) == []
    assert [name for name, table in tables.metadata.tables.items() if "user_id" not in table.c] == ["users"]


def test_a_migration_that_fails_leaves_nothing_half_made(tmp_path, monkeypatch):
    def fail_at_the_end(connection, metadata, real=migrations.upgrade):
        real(connection, metadata)
        raise RuntimeError

    monkeypatch.setattr(migrations, "upgrade", fail_at_the_end)
    with pytest.raises(RuntimeError):
        schema.migrate(Database(tmp_path / "brain.db"))
    with closing(sqlite3.connect(tmp_path / "brain.db")) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []


def test_on_a_full_disk_nothing_is_called_saved_and_nothing_earlier_is_lost():
    user = User(database=Database(None))
    user.say("todo: before")
    set_pragma(user, "max_page_count = 1")
    with pytest.raises(StoreError, match=r"is full\. Free some space"):
        user.say("todo: " + "long " * 3000)
    set_pragma(user, "max_page_count = 100000")
    user.say("todo: after")
    assert [message.text for message in user.shown] == ["☐ Before", "☐ After"]


def test_a_read_only_database_says_so():
    user = User(database=Database(None))
    set_pragma(user, "query_only = ON")
    with pytest.raises(StoreError, match=r"read-only\. Make it writable"):
        user.say("todo: anything")


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "brain.db").write_text("my diary\n" * 100)
    with (
        pytest.raises(StoreError, match="not a Second Brain database"),
        wiring.open_app(settings.Settings(home=tmp_path)),
    ):
        pass
    assert (tmp_path / "brain.db").read_text() == "my diary\n" * 100


def test_one_user_cannot_reach_anothers_record():
    user = User()
    user.say("todo: mine")
    with user.app.database.write() as connection:
        (mine,) = changes.find(Scope(connection, user.app.owner_id, user.now), Task)
        other = users.create(connection, "UTC", user.now)
        assert changes.get(other, Task, mine.id) is None
        changes.delete(other, mine)
    assert user.kept("tasks") == ["mine"]


def test_a_disk_that_fills_inside_a_savepoint_is_named_as_that():
    with closing(Database(None)) as database:

        def fill():
            with database.write() as connection, connection.begin_nested():
                connection.exec_driver_sql("CREATE TABLE filler (content)")
                connection.exec_driver_sql("PRAGMA max_page_count = 10")
                connection.exec_driver_sql("INSERT INTO filler VALUES (zeroblob(1000000))")

        with pytest.raises(StoreError, match="is full") as raised:
            fill()
    assert "no such savepoint" in str(raised.value.__cause__)
