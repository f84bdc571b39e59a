import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest


@pytest.fixture
def chrome(owner, tmp_path):
    """Its history, held locked as a running Chrome holds it."""
    (profile := tmp_path / ".config/google-chrome/Default").mkdir(parents=True)
    folder = {
        "type": "folder",
        "children": [{"type": "url", "name": "Sourdough guide", "url": "https://bake.example/guide"}],
    }
    (profile / "Bookmarks").write_text(
        json.dumps({"roots": {"bookmark_bar": {"children": [folder]}, "sync_transaction_version": "1"}})
    )
    recent = int(owner.now.timestamp() + 11_644_473_600) * 10**6
    with closing(sqlite3.connect(profile / "History", isolation_level=None)) as database:
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; CREATE TABLE urls (url, title, last_visit_time, hidden)"
        )
        rows = [
            ("https://me:pw@kites.example/box?size=2&access_token=abc#top", "Box kites?t=abc", recent, 0),
            ("https://kites.example/reset-password/a1b2c3", "Kites: choose a password", recent, 0),
            ("https://login.mybank.example/", "Kites savings account", recent, 0),
            ("chrome://settings", "Kites settings", recent, 0),
            ("https://old.example/", "Ancient kites", recent - 200 * 86_400 * 10**6, 0),
        ]
        database.executemany("INSERT INTO urls VALUES (?, ?, ?, ?)", rows)
        yield database


def test_history_and_bookmarks_are_searchable_without_secrets_and_without_a_word(owner, chrome):
    owner.ask(
        "keep an eye on kites",
        "/plugins browser leave_out https://www.mybank.example/, x.example",
        "/plugins browser on",
    )
    assert [line for line in owner.ask("search kites").split("\n") if "🌐" in line] == [
        "🌐 Box kites · history · https://kites.example/box?size=2"
    ]
    assert "🌐 Sourdough guide · bookmark" in owner.ask("search sourdough")
    owner.run_until(owner.now + timedelta(hours=8))
    assert owner.notices == []


def test_what_is_left_out_later_or_cleared_in_the_browser_leaves_no_trace(owner, chrome):
    assert "savings" in owner.ask("/plugins browser on", "search savings")
    chrome.execute("DELETE FROM urls WHERE title LIKE 'Box kites%'")
    assert "🌐" not in owner.ask("/plugins browser leave_out mybank.example", "search kites")
    with owner.app.reading(1) as scope:
        assert "Box kites" not in str(scope.connection.exec_driver_sql("SELECT * FROM changes").all())


def test_firefox_is_read_with_its_write_ahead_log_and_a_damaged_profile_removes_nothing(owner, tmp_path):
    (profile := tmp_path / ".mozilla/firefox/ab12.default-release").mkdir(parents=True)
    with closing(sqlite3.connect(profile / "places.sqlite")) as database:
        database.executescript(f"""PRAGMA journal_mode = WAL;
            CREATE TABLE moz_places (id, url, title, last_visit_date, hidden);
            CREATE TABLE moz_bookmarks (type, fk, title);
            INSERT INTO moz_places VALUES
                (1, 'https://a.example/', 'Tide tables', {int(owner.now.timestamp()) * 10**6}, 0),
                (2, 'https://b.example/', NULL, NULL, 0);
            INSERT INTO moz_bookmarks VALUES (1, 2, 'Tide clock'), (2, NULL, 'Toolbar');""")
        assert owner.ask("/plugins browser on", "search tide").count("🌐") == 2
    (profile / "places.sqlite").write_bytes(b"damaged" * 100)
    owner.run_until(owner.now + timedelta(hours=2))
    assert owner.ask("search tide").count("🌐") == 2
    assert "places.sqlite cannot be read" in owner.ask("/plugins")


def test_it_is_the_owners_alone(owner, chrome):
    owner.add_members("Ana", "Tom")
    owner.speak_as("Tom")
    assert "only for the owner" in owner.ask("/plugins browser on")
    assert "Browser" not in owner.ask("/plugins")
