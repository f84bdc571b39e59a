"""Each file in `schemas/` holds the rows that the product wrote while that schema was its newest."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

import migrations
from bot import settings, wiring
from store import serializers
from store.changelog import changes
from store.db import schema, tables
from store.db.engine import Database
from store.messages.model import Incoming
from tests.support.user import User

SCHEMAS = sorted((Path(__file__).parent / "schemas").glob("*.jsonl"))


def populate(home, dump):
    heading, *lines = map(json.loads, dump.read_text(encoding="utf-8").splitlines())
    rows = [(line["table"], line["row"]) for line in lines]
    with closing(Database(home / "brain.db")) as database, database.write() as connection:
        migrations.upgrade(connection, tables.metadata, dump.stem)
        for table, row in rows:
            names, placeholders = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
            connection.exec_driver_sql(f"INSERT INTO {table} ({names}) VALUES ({placeholders})", tuple(row.values()))
    return heading["titles"], rows


def test_each_schema_has_a_populated_database():
    versions = (Path(migrations.__file__).parent / "versions").glob("0*.py")
    assert [dump.stem for dump in SCHEMAS] == sorted(version.name[:4] for version in versions)


@pytest.mark.parametrize("dump", SCHEMAS, ids=lambda dump: dump.stem)
def test_every_record_survives_the_upgrade_and_still_works(tmp_path, dump):
    titles, rows = populate(tmp_path, dump)
    now = User(database=Database(None)).now
    with wiring.open_app(settings.Settings(home=tmp_path), clock=lambda: now) as app:
        with app.reading(1) as scope:
            for table, row in rows:
                query = f"SELECT * FROM {table} WHERE rowid = {row.get('id') or row['rowid']}"
                stored = dict(scope.connection.exec_driver_sql(query).mappings().one())
                assert stored.items() >= {(name, value) for name, value in row.items() if name != "rowid"}
            export = serializers.for_export(scope)
            assert changes.last_sequence(scope) >= sum(table == "changes" for table, _ in rows)
        for kind, expected in titles.items():
            assert {record.get("title") or record["name"] for record in export[kind]} >= set(expected)
        reply = app.gateway.converse(1, "web", Incoming(text="search kettles", sent_at=now))
        assert "Descale the kettle" in reply.message.text
        now = now.replace(month=4)
        list(app.scheduler.run_due())
        with app.reading(1) as scope:
            assert any("dentist" in notice["text"] for notice in serializers.for_export(scope)["notices"])


def test_an_upgrade_is_backed_up_first_and_only_then(tmp_path):
    populate(tmp_path, SCHEMAS[1])
    for _ in range(2):
        with wiring.open_app(settings.Settings(home=tmp_path)):
            pass
    (backup,) = (tmp_path / "backups").iterdir()
    with ZipFile(backup) as archive, closing(Database(Path(archive.extract("brain.db", backup.parent)))) as former:
        assert (backup.name.startswith("before-upgrade"), schema.revision(former)) == (True, "0002")


def test_synced_events_are_read_again_for_their_free_flag_unless_a_change_is_waiting(tmp_path):
    populate(tmp_path, SCHEMAS[6])
    with closing(sqlite3.connect(tmp_path / "brain.db")) as database:
        database.executescript(
            """INSERT INTO collections VALUES (1, 1, 1, 'calendar', 'main', 'Work', 1, 0, 'cursor');
            INSERT INTO twins VALUES
                (1, 1, 1, 'a', 'events', 1, 'etag', NULL), (2, 1, 1, 'b', 'events', 2, 'etag', NULL),
                (3, 1, 1, 'c', 'events', 3, NULL, NULL), (4, 1, 2, 'd', 'people', 1, 'etag', NULL);
            INSERT INTO pushes VALUES (1, 1, 2, 1);"""
        )
        with wiring.open_app(settings.Settings(home=tmp_path)):
            assert database.execute("SELECT cursor, is_own FROM collections").fetchall() == [(None, 1)]
            etags = database.execute("SELECT etag FROM twins ORDER BY id").fetchall()
    assert etags == [("unknown",), ("etag",), (None,), ("etag",)]
