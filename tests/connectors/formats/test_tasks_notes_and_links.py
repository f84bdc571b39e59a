import io
import zipfile

import pytest

from store.errors import UserError
from tests.connectors.formats.helpers import FILES, import_file, sample


def test_a_todoist_project(user):
    assert import_file(user, sample("todoist.csv"), "Home [2203306141].csv") == ["Imported 5 tasks."]
    assert user.kept("tasks", "title", "due", "rrule", "priority", "details") == [
        ("Renew passport", "2027-04-20", None, "high", "Photos first, then the form\nBooth at the café"),
        ("Water plants", "2027-03-15T09:00", "FREQ=WEEKLY;BYDAY=MO", "medium", None),
        ("File taxes", "2027-01-05", None, "high", "Deadline: 2027-01-31"),
        ("Ring the bank", "2027-03-11", None, "medium", None),
        ("Read more", None, None, "medium", None),
    ]
    assert set(user.kept("tasks", "list")) == {"home"}


def test_tomorrows_task_is_not_added_again_on_another_day(user):
    import_file(user, FILES / "todoist.csv")
    user.down_until("2027-03-12T12:00")
    assert import_file(user, FILES / "todoist.csv") == ["Nothing new. 5 already here."]


@pytest.mark.parametrize(("text", "expected"), [("04/05/2027 at 10am", "2027-04-05T10:00"), ("4/5", "2027-04-05")])
def test_a_tasks_ambiguous_date_is_named_and_then_read_as_told(user, text, expected):
    sheet = f"TYPE,CONTENT,DATE\ntask,Pay,{text}\n"
    with pytest.raises(UserError, match=f"Line 2 has the date {text}"):
        import_file(user, sheet)
    import_file(user, sheet, day_first=False)
    assert user.kept("tasks", "due") == [expected]


def test_a_bad_rows_comment_goes_to_no_other_task(user):
    assert import_file(user, "TYPE,CONTENT,DATE\ntask,Pay,jeden Montag\ntask,,\nnote,Lost,\n") == [
        "Imported 1 task.",
        "⚠️ Line 2: “jeden Montag” is not a date that I can read, so the task has none.",
        "⚠️ Line 3: it is not a task with a title.",
        "⚠️ Line 4: it is a comment on no task.",
    ]
    assert user.kept("tasks", "details") == ["Due: jeden Montag"]


def test_bookmarks_keep_their_addresses_and_folders(user):
    assert (
        import_file(user, FILES / "bookmarks.html")[1] == "⚠️ Bookmark 2 (Bookmarklet): it is not a web or file address."
    )
    assert user.kept("links", "url", "title", "summary", "tags") == [
        ("https://example.com/soup?a=1&b=2", "Soup & crème", "For cold days", ["good-food", "winter"]),
        ("https://example.org/?page=1&region=eu&copy=2", "News", None, []),
    ]


def test_a_folder_of_notes(user, tmp_path):
    files = {
        "a.md": sample("note.md").replace("---\n", "--- \n").encode(),
        "b/Ideas.txt": b"[ ] a shed",
        "c.md": b"# Books\nDune",
        "d.md": b"---\nBetween rules\n---\nAfter",
        "e.md": b"\x89PNG" + bytes(99),
        ".trash/old.md": b"Gone",
        "photo.png": b"\x89PNG",
    }
    for name, content in files.items():
        (tmp_path / "vault" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "vault" / name).write_bytes(content)
    assert import_file(user, tmp_path / "vault") == [
        "Imported 4 notes. 2 files passed over.",
        "⚠️ e.md: it is not text, or is over 1 MB.",
    ]
    assert user.kept("notes", "title", "content", "tags") == [
        ("Café plans", "Try the one by the river. #leeds\n\n- ask Zoë", ["food", "day-trips", "leeds"]),
        ("Ideas", "[ ] a shed", []),
        ("Books", "# Books\nDune", []),
        ("d", "---\nBetween rules\n---\nAfter", []),
    ]


def test_a_text_file_that_opens_with_a_bracket_is_a_note(user):
    assert import_file(user, "[ ] a shed", "Ideas.txt") == ["Imported 1 note."]


def test_a_zip_is_read_file_by_file(user):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("me/calendar.ics", sample("calendar.ics"))
        archive.writestr("sums.csv", "a,b\n1,2\n")
    summary, problem = import_file(user, packed.getvalue())
    assert summary == "Imported 2 events and 1 task."
    assert problem.startswith("⚠️ sums.csv: It is not in a form that I know.")


@pytest.mark.parametrize("file", sorted(FILES.iterdir()), ids=lambda file: file.name)
def test_importing_twice_adds_nothing(user, file):
    import_file(user, file)
    before = user.records()
    assert import_file(user, file)[0].startswith("Nothing new.")
    assert user.records() == before
