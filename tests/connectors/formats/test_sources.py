"""Folders, archives and encodings."""

import gzip
import io
import json
import zipfile

import pytest

from connectors.formats import markdown_notes
from store.changelog import changes
from store.errors import UserError
from store.records.notes import Note
from tests.connectors.formats.helpers import calendar, export, import_file
from tests.support.user import User

FILES = {
    "a.md": "Kept",
    "deep/b.txt": "Tasks\nalso kept",
    ".trash/c.md": "Binned",
    "marks.html": '<!DOCTYPE NETSCAPE-Bookmark-file-1><DT><A HREF="http://a.example">a</A>',
    "page.html": "<p>Hello</p>",
    "photo.jpg": "",
}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_folder_a_zip_and_a_zip_in_a_zip_read_alike(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    for source in (tmp_path, zipped(FILES), zipped({"Part-1.zip": zipped(FILES)})):
        assert import_file(User(), source) == ["Imported 2 notes and 1 link. 3 files passed over."]


def test_zips_inside_share_the_outer_limit_and_go_one_deep(user):
    inner = zipped({"a.md": "x" * 6_000_000})
    with pytest.raises(UserError, match="unpacks to more than"):
        import_file(user, zipped({"1.zip": inner, "2.zip": inner}))
    deep = zipped({"1.zip": zipped({"a.md": "Kept", "2.zip": zipped({"b.md": "Too deep"})})})
    assert import_file(user, deep) == ["Imported 1 note. 1 file passed over."]


def test_a_gzipped_export_is_read_and_one_that_swells_is_not(user):
    user.say("todo: oil the hinge")
    import_file(second := User(), gzip.compress(json.dumps(export(user)).encode()), "second-brain.json.gz")
    assert second.kept("tasks") == ["oil the hinge"]
    with pytest.raises(UserError, match="unpacks to more than"):
        import_file(user, gzip.compress(b" " * 11 * 2**20))


def test_notes_with_only_titles_survive_either_export(user):
    with user.app.writing(user.app.owner_id) as scope:
        notes = [changes.save(scope, Note(title=title, content="", written_at=user.now)) for title in ("Yes", "a: b")]
    for source in (zipped(dict(markdown_notes.to_files(notes))), json.dumps(export(user))):
        import_file(second := User(), source)
        assert second.kept("notes") == ["Yes", "a: b"]


@pytest.mark.parametrize(
    ("text", "title", "tags", "kept"),
    [
        (
            "---\ntitle: >\n  Bo's plan\n  for June\ntags: [a, 'b c']\n---\nDig",
            "Bo's plan for June",
            ["a", "b-c"],
            "Dig",
        ),
        ("---\nTopic: roof\nWe chose slate.\n---\nEnd", "n", [], "We chose slate."),
        ('<b style="color: #aa0011">Now</b> #diy', "n", ["diy"], "Now"),
    ],
)
def test_front_matter_is_yaml_and_what_is_not_is_kept(user, text, title, tags, kept):
    import_file(user, text, "n.md")
    assert user.kept("notes", "title", "tags") == [(title, tags)]
    assert kept in user.kept("notes", "content")[0]


@pytest.mark.parametrize(
    ("name", "saved_as", "parameter", "stated", "warning"),
    [
        ("Zoë Müller", "cp1252", "", None, "read as Windows-1252"),
        ("Ελένη", "cp1253", ";CHARSET=windows-1253", None, None),
        ("Zoë Müller", "utf-8", ";CHARSET=windows-1252", None, None),
        ("Łukasz Żak", "cp1250", "", "cp1250", None),
    ],
)
def test_an_encoding_is_stated_declared_or_else_guessed_and_named(user, name, saved_as, parameter, stated, warning):
    lines = import_file(user, f"BEGIN:VCARD\nFN{parameter}:{name}\nEND:VCARD\n".encode(saved_as), encoding=stated)
    assert user.kept("people", "name") == [name]
    assert [warning in line for line in lines[1:]] == ([True] if warning else [])


def test_two_who_share_an_address_stay_two_and_a_shorter_name_is_one_of_them(user):
    for name in ("Ida Moss", "Ned Moss", "N. Moss"):
        import_file(user, f"BEGIN:VCARD\nFN:{name}\nEMAIL:mosses@example.com\nEND:VCARD\n")
    assert user.kept("people", "name") == ["Ida Moss", "Ned Moss"]


def test_a_contact_sheet_needs_no_names_and_may_repeat_a_column(user):
    import_file(user, "Company,Phone,Phone\nAcme,111111,222222\nTotal,1,\n", "firms.csv")
    assert user.kept("people", "name") == ["Acme"]
    assert [phone["value"] for phone in export(user)["people"][0]["phones"]] == ["111111", "222222"]


def test_a_quoted_line_may_go_on_after_a_space(user):
    import_file(user, "BEGIN:VCARD\nFN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Zo=C3=\n =AB\nEND:VCARD\n")
    assert user.kept("people", "name") == ["Zoë"]


@pytest.mark.parametrize("sign", ["PERCENT-COMPLETE:100", "COMPLETED:20270101T100000Z"])
def test_a_to_do_may_be_finished_with_no_status(user, sign):
    import_file(user, calendar(f"UID:a SUMMARY:Sweep {sign}", kind="VTODO"))
    assert user.kept("tasks", "status") == ["done"]


def test_an_alarm_and_an_occurrences_own_description_are_kept(user):
    series = "UID:a SUMMARY:Clinic DTSTART:20270311T130000Z RRULE:FREQ=WEEKLY BEGIN:VALARM TRIGGER:-PT1H30M END:VALARM"
    one = "UID:a SUMMARY:Clinic RECURRENCE-ID:20270318T130000Z DTSTART:20270318T130000Z DESCRIPTION:Fasting"
    import_file(user, calendar(series, one))
    assert user.kept("events", "alert_minutes", "description") == [(90, "2027-03-18: Fasting")]


def test_a_folder_opens_its_zips_and_passes_over_only_notions_own_twins(user, tmp_path):
    (tmp_path / "people_all.csv").write_text("Name,Email\nAna Silva,ana@example.org\n")
    (tmp_path / f"People {'a' * 32}_all.csv").write_text("Name,Email\nTom Reed,tom@example.org\n")
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.writestr("Boiler.md", "Serviced in May")
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 and no more")
    report = " ".join(import_file(user, tmp_path))
    assert ("1 file passed over" in report, "broken.zip: It is a zip file that is damaged" in report) == (True, True)
    assert (user.kept("people", "name"), user.kept("notes")) == (["Ana Silva"], ["Boiler"])
