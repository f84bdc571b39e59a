"""Importing by the command and by Telegram, and what follows a large import."""

import sqlite3
import threading
from contextlib import closing
from datetime import date, datetime, timedelta

from connectors.formats.sources import MAX_BYTES
from routines.sync import importer
from store.db.engine import Database
from tests.connectors.formats.helpers import FILES, calendar, import_file
from tests.support.user import User


def test_the_command_names_what_it_refuses_in_one_line_and_takes_the_rest(installation, tmp_path):
    with (tmp_path / "huge.ics").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    (tmp_path / "born.csv").write_text("Name,Birthday\nAnn,03/04/1990\n")
    line = installation.refusal("import", "--month-first", "huge.ics", "missing.vcf", "born.csv")
    assert "huge.ics was not imported. It is over the limit of 100 MB." in line
    assert "missing.vcf was not imported. It cannot be read: No such file or directory." in line
    assert "BDAY:1990-03-04\r\n" in installation.run("export", "--format", "vcf").stdout


def test_an_export_with_nowhere_to_go_says_why(installation):
    assert installation.refusal("export", "--to", "gone/brain.json").startswith("There is no folder gone.")
    assert installation.refusal("export", "--to", ".").startswith(". is a folder.")


def test_a_file_sent_in_telegram_is_imported_and_a_forwarded_one_is_not(bot, telegram):
    def send(name, content, **fields):
        telegram.files[name] = content
        return telegram.ask(document={"file_id": name, "file_unique_id": name, "file_name": name}, **fields).text

    bot.start()
    origin = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}
    cards, born = (FILES / "cards.vcf").read_bytes(), b"Name,Birthday\nAnn,03/04/1990\n"
    assert "Imported" not in send("cards.vcf", cards, forward_origin=origin, caption="import this")
    assert "Line 2 has the date 03/04/1990" in send("born.csv", born)
    assert send("born.csv", born, caption="day first") == "Imported 1 contact."
    assert "over the limit of 20 MB" in send("big.ics", bytes(21 * 2**20))
    assert [(person["name"], person["birthday"]) for person in bot.export()["people"]] == [("Ann", "1990-04-03")]


def test_another_process_can_write_during_a_long_import(tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "_SECONDS_AT_WORK", 0)
    user, counts = User(database=Database(tmp_path / "store.db")), []

    def write():
        with closing(sqlite3.connect(tmp_path / "store.db", timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            counts.extend(other.execute("SELECT count(*) FROM people").fetchone())

    rival = threading.Timer(0.01, write)
    sheet = "Name,Phone\n" + "".join(f"Ann {number},{number}\n" for number in range(499))
    import_file(user, sheet, progress=lambda done, _: done == 100 and rival.start())
    rival.join()
    assert counts[0] < 499


def test_a_long_import_shows_progress_and_its_past_sets_off_nothing(user):
    starts = (datetime(2027, 3, 10, 9) - timedelta(hours=5 * back) for back in range(500))
    file = calendar(
        *(f"UID:{at:%j%H} SUMMARY:Sync DTSTART:{at:%Y%m%dT%H%M%S} ATTENDEE:mailto:a@b.example" for at in starts)
    )
    steps = []
    assert import_file(user, file, progress=lambda *step: steps.append(step)) == ["Imported 500 events."]
    assert steps == [(500, 500), *((done, 500) for done in range(100, 501, 100))]
    days = (date(2027, 3, 9) - timedelta(days=back) for back in range(50))
    import_file(user, "TYPE,CONTENT,DATE\n" + "".join(f"task,Chore {day:%j},{day} 10:00\n" for day in days))
    user.until("2027-03-12T12:00")
    assert [notice["source"] for notice in user.notices] == ["morning-brief"] * 2
