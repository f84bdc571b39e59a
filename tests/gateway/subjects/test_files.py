import io
import zipfile
from datetime import timedelta
from functools import partial

import pytest

from connectors.formats import sources, zip_export
from gateway import importing
from store import blobs
from store.changelog import changes
from store.db import tables
from store.db.engine import Database
from store.records.files import StoredFile, plain_name
from tests.support.user import User

MB = 2**20


def stored(user, *fields):
    with user.app.reading(1) as scope:
        found = changes.find(scope, StoredFile)
    return [tuple(getattr(file, name) for name in fields) if fields else file.label for file in found]


def contents(user):
    with user.app.reading(1) as scope:
        return [row.content for row in scope.rows(tables.blobs)]


def sent_back(user):
    return [user.app.delivery.file(1, number)[1] for number in user.shown[-1].files]


def test_a_file_is_kept_at_once_and_undo_takes_it_back(user):
    assert user.send(b"abc", "scan.bin", "boiler receipt") == "📎 Boiler receipt · scan.bin · 0.1 KB · kept"
    user.tap("Undo")
    assert stored(user) == []


@pytest.mark.parametrize(
    "words",
    [
        "send me the boiler receipt",
        "send me tenancy.bin",
        "can you send me the boiler file please",
        "show me the boiler receipt",
        "where's the boiler receipt?",
        "find boiler",
    ],
)
def test_a_file_is_sent_back_by_its_name_or_caption(user, words):
    user.send(b"this one", "tenancy.bin", "boiler receipt")
    user.send(b"another", "car.bin", "garage receipt")
    user.ask(words)
    assert sent_back(user) == [b"this one"]


def test_among_several_files_the_user_chooses(user):
    user.send(b"1", "a.bin", "boiler receipt")
    user.send(b"2", "b.bin", "garage receipt")
    assert user.ask("send me the receipt").startswith("Which one?")
    user.ask("the garage one")
    assert sent_back(user) == [b"2"]


def test_a_file_does_not_take_over_sentences_that_are_not_about_it(user):
    user.send(b"1", "a.bin", "agenda for the club")
    user.ask("send me a reminder at 5pm to call Bo")
    user.ask("todo: buy stamps", "add it to my shopping list")
    assert (user.kept("reminders"), stored(user, "tasks")) == (["call Bo"], [((),)])


@pytest.mark.parametrize(
    ("caption", "label", "kind"),
    [
        ("save this", "a.bin", None),
        ("keep this as car insurance", "car insurance", None),
        ("delete all my tasks", "delete all my tasks", None),
        ("dentist tuesday 3pm", "dentist tuesday 3pm", None),
        ("remind me about this tomorrow at 9", "a.bin", "reminders"),
        ("add task pay this by Friday", "a.bin", "tasks"),
        ("note: the fridge's warranty", "a.bin", "notes"),
    ],
)
def test_a_caption_is_a_name_unless_it_plainly_asks_for_a_record(user, caption, label, kind):
    user.ask("todo: stay")
    before = user.records()
    user.send(b"1", "a.bin", caption)
    assert stored(user) == [label]
    assert [name for name, records in user.records().items() if records != before[name]] == [kind] * bool(kind)
    assert [[ref.kind for ref in holders] for (holders,) in stored(user, "holders")] == [[kind] * bool(kind)]


@pytest.mark.parametrize(
    ("caption", "after"),
    [
        ("remind me to pay this at 5pm", []),
        ("remind me to pay this", ["5pm"]),
        ("", ["remind me about this at 5pm"]),
        ("gas bill", ["remind me about it at 5pm"]),
        ("gas bill", ["add task pay the gas today at 5pm", "attach the gas bill to the pay the gas task"]),
    ],
)
def test_a_reminder_or_alert_brings_its_file(user, caption, after):
    user.send(b"bill", "a.bin", caption)
    for words in after:
        user.ask(words)
    user.until("2027-03-10T17:00")
    assert sent_back(user) == [b"bill"]


def test_a_meeting_brief_brings_its_files_and_the_alert_does_not_repeat_them(user):
    user.ask("add to calendar: lease signing today at 4pm")
    assert "Lease signing" in user.send(b"lease", "a.bin", "attach this to the lease signing")
    user.until("2027-03-10T15:05")
    assert (user.notices[-1]["source"], sent_back(user)) == ("pre-meeting-brief", [b"lease"])
    user.until("2027-03-10T16:00")
    assert (user.notices[-1]["source"], sent_back(user)) == ("alert", [])


def test_a_contacts_file_is_offered_with_them_and_forgotten_with_them(user):
    user.ask("add contact Ana Ruiz 07700 900123")
    user.send(b"passport", "a.bin")
    user.ask("attach this to Ana Ruiz", "search Ruiz")
    user.tap("Send 1 file")
    assert sent_back(user) == [b"passport"]
    user.ask("forget Ana Ruiz")
    user.tap("Forget")
    assert (stored(user), contents(user)) == ([], [])


def test_erasing_removes_the_bytes(user):
    user.send(b"1", "a.bin")
    user.ask("/erase")
    user.tap("Erase everything")
    assert contents(user) == []


def test_an_edited_caption_renames_the_file_and_replaces_what_it_had_asked_for(user):
    user.send(b"1", "a.bin", "remind me about this at 5pm")
    user.edit("gas bill")
    assert (stored(user), user.kept("reminders")) == (["gas bill"], [])


def test_a_forwarded_file_is_kept_with_its_words_which_command_nothing(user):
    user.send(b"1", "a.bin", "remind me about this at 5pm", how="forward")
    user.send(b"2", "b.bin", how="forward")
    assert (stored(user, "notes"), len(user.kept("notes")), user.kept("reminders")) == ([((1,),), ((),)], 1, [])


def test_a_files_name_is_one_word(user):
    user.send(b"1", "old-plan.xlsx")
    user.send(b"2", "budget.xlsx")
    assert user.ask("delete old-plan.xlsx") == "🗑 Deleted: 📎 old-plan.xlsx · 0.1 KB"
    user.ask("rename budget.xlsx to house budget")
    assert stored(user) == ["house budget"]


def test_the_same_bytes_are_stored_once(user):
    user.send(b"same", "a.bin")
    assert "I had that already" in user.send(b"same", "b.bin", "the copy")
    assert (stored(user), contents(user)) == (["the copy"], [b"same"])


def test_past_the_quota_a_file_is_refused_until_another_is_deleted():
    user = User(files_mb=1)
    user.send(b"a" * (MB - 10), "a.bin")
    assert "I haven't kept b.bin. Your files take 1024 KB of the 1 MB" in user.send(b"b" * 11, "b.bin")
    assert (stored(user), user.buttons) == (["a.bin"], [])
    user.ask("delete it")
    user.send(b"b" * 11, "b.bin")
    assert contents(user) == [b"b" * 11]


def test_a_deleted_files_bytes_wait_a_month_for_undo(user):
    user.send(b"1", "a.bin")
    user.ask("delete it")
    for days, left in ((0, [b"1"]), (29, [b"1"]), (31, [])):
        with user.app.writing(1) as scope:
            blobs.prune(scope, scope.now + timedelta(days=days - 30))
        assert contents(user) == left


@pytest.mark.parametrize(
    ("given", "plain"),
    [("../../etc/passwd", "passwd"), ("C:\\x\\a.pdf", "a.pdf"), ("a\r\nb\u202e.txt", "a b .txt"), ("..", "file")],
)
def test_a_name_has_no_folder_and_no_control_characters(given, plain):
    assert plain_name(given) == plain


def imported(user, content, name):
    read = partial(sources.read_content, content, name, written_at=user.now)
    return importing.import_file(user.app.database, user.app.clock, 1, read, lambda *_: None, is_day_first=None).lines()


def test_a_zip_export_carries_the_files_and_what_they_are_attached_to(user):
    user.send(b"warranty", "a.bin", "note: the fridge's warranty")
    with user.app.reading(1) as scope:
        zip_export.write(scope, export := io.BytesIO())
    other = User(database=Database(None))
    assert "a.bin was left out" in imported(other, user.app.delivery.export(1), "second-brain.json")[1]

    other = User(database=Database(None))
    other.ask("note: one of their own")
    assert "1 file" in imported(other, export.getvalue(), "export.zip")[0]
    assert imported(other, export.getvalue(), "export.zip")[0].startswith("Nothing new.")
    assert (stored(other, "name", "notes"), contents(other)) == ([("a.bin", (2,))], [b"warranty"])


def test_a_zip_export_whose_file_was_changed_leaves_that_file_out(user):
    user.send(b"warranty", "a.bin")
    with zipfile.ZipFile(export := io.BytesIO(), "w") as archive:
        archive.writestr("second-brain.json", user.app.delivery.export(1))
        archive.writestr("files/1 a.bin", b"something else")
    other = User(database=Database(None))
    assert ("damaged" in imported(other, export.getvalue(), "export.zip")[1], contents(other)) == (True, [])


@pytest.mark.parametrize("name", ["receipt.html", "data.json", "photos.zip"])
def test_a_file_that_only_looks_like_an_import_is_kept(user, name):
    reply = user.send(b"Thanks for your order", name)
    assert (reply.startswith(f"I couldn't import {name}."), user.buttons) == (True, ["Undo"])
    assert name in user.ask("/files")


def test_a_file_is_not_kept_if_only_its_import_was_asked_for(user):
    assert user.send(b"Thanks for your order", "receipt.html", "import this").startswith("I couldn't import")
    assert "receipt" not in user.ask("/files")
