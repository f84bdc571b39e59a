"""A release's data folder opens, its backup restores and its export imports."""

import json
import zipfile
from contextlib import closing

import pytest

from tests.compatibility.effects import differences
from tests.compatibility.harness import STORE, Release, Server

pytestmark = pytest.mark.slow

_CHANGED_BY_IMPORT = {
    "reminders": ("next_at",),  # A paused series moves on to its next time.
    "events": ("people", "source"),
    "briefs": ("routine_id", "key"),
    "notices": ("read", "delivered"),
}
_SORTED_BY = ("title", "name", "said", "claim", "day", "at")


@pytest.fixture
def empty(release, tmp_path):
    with closing(Server(tmp_path, STORE, release.resumed_at)) as server:
        yield server


def test_the_data_opens_and_exports_the_same_records(release, tmp_path):
    with release.installed(tmp_path) as server:
        assert differences(release.exports, server.exports()) == []


@pytest.mark.parametrize("made_on", ["sqlite", "postgres"])
def test_a_backup_restores_with_its_keys_and_search_index(release, empty, made_on):
    source = Release(release.folder, made_on)
    empty.output_of("restore", source.data / "backup.zip")
    assert differences(source.exports, empty.exports()) == []
    with zipfile.ZipFile(source.data / "data-folder.zip") as folder:
        for name in ("secret-key", "web-token"):
            assert (empty.home / name).read_bytes() == folder.read(name)
    assert "blue pot" in empty.output_of("chat", "search spare key")


def _comparable(export):
    """Sort each kind, put events' titles in the place of their ids, and leave out what an import changes."""
    titles = {event["id"]: event["title"] for event in export["events"]}
    comparable = {}
    for kind, records in export.items():
        changed = {"id", *_CHANGED_BY_IMPORT.get(kind, ())}
        kept = [{field: value for field, value in record.items() if field not in changed} for record in records]
        for record in kept:
            if record.get("event_id"):
                record["event_id"] = titles[record["event_id"]]
            if "exceptions" in record:
                record["exceptions"] = sorted(record["exceptions"], key=lambda exception: exception["of"])
        comparable[kind] = sorted(kept, key=lambda record: [str(record.get(field)) for field in _SORTED_BY])
    return comparable


def test_an_export_imports(release, empty):
    frozen, file = release.exports["owner"], empty.folder / "export.json"
    file.write_text(json.dumps(frozen))
    assert "⚠️" not in empty.output_of("import", file)
    imported = empty.export()
    assert differences(_comparable(frozen), _comparable({kind: imported[kind] for kind in frozen})) == []
