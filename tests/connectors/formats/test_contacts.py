import pytest

from connectors.formats import vcard
from store.errors import UserError
from tests.connectors.formats.helpers import FILES, import_file, sample

SHEETS = ["google-old.csv", "google-new.csv", "outlook.csv", "thunderbird.csv"]
DETAILS = ("name", "phone", "email", "company", "title", "birthday", "notes")
ZOE = ("Zoë Müller", "+44 7700 900001", "zoe@example.com", "Acme", "Engineer", "1985-05-14", "Likes tea, not coffee")


def card(*lines):
    return "\r\n".join(("BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", ""))


@pytest.mark.parametrize("name", SHEETS)
def test_each_programs_sheet_gives_the_same_person(user, name):
    assert len(import_file(user, FILES / name)) == 1
    assert user.kept("people", *DETAILS)[0] == ZOE
    assert user.kept("people", "name", "phone")[-1] == ("Tom O'Neil", "07700 900002")


def test_one_person_from_five_files_is_one_contact(user):
    for name in (*SHEETS, "cards.vcf"):
        import_file(user, FILES / name)
    assert user.kept("people", "name") == ["Zoë Müller", "Tom O'Neil", "Patel", "Ana Silva"]


def test_outlooks_other_columns_are_not_taken_for_a_job_number_or_address(user):
    import_file(user, FILES / "outlook.csv")
    assert user.kept("people", *DETAILS)[1] == (
        "Patel",
        "020 7946 0009",
        "patel@example.com",
        None,
        None,
        "1970-03-04",
        None,
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace("tea;", "tea,"),
        lambda text: text.replace(",", "\t").replace("tea\t", "tea,"),
        lambda text: "My contacts\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
        lambda text: text.replace("1985,05,14", "1985.0,5.0,14.0"),
        lambda text: "\n".join(
            ",".join(line.split(",")[::-1]) for line in text.replace('"Likes tea, not coffee"', "@@").split("\n")
        ).replace("@@", '"Likes tea, not coffee"'),
    ],
)
def test_a_sheet_saved_another_way_reads_the_same(user, resave):
    lines = import_file(user, resave(sample("thunderbird.csv")))
    assert [line for line in lines if "read as Windows-1252" not in line] == ["Imported 2 contacts."]
    assert user.kept("people", *DETAILS)[0] == ZOE


@pytest.mark.parametrize("text", ["14/05/1985", "5/14/85", "14.5.1985", "14 May 1985", "1985/05/14", "1985-05-14 0:00"])
def test_a_birthday_is_read_however_it_is_spelled(user, text):
    import_file(user, f"Name,Birthday\nAnn,{text}\n")
    assert user.kept("people", "birthday") == ["1985-05-14"]


@pytest.mark.parametrize(("day_first", "expected"), [(True, "1990-04-03"), (False, "1990-03-04")])
def test_an_ambiguous_date_is_named_until_the_user_says(user, day_first, expected):
    sheet = "Name,Birthday\nAnn,\nBob,03/04/1990\n"
    with pytest.raises(UserError, match=r"Line 3 has the date 03/04/1990.*--day-first"):
        import_file(user, sheet)
    assert user.kept("people", "name") == []
    import_file(user, sheet, day_first=day_first)
    assert user.kept("people", "birthday") == [None, expected]


def test_bad_rows_are_named_and_spoil_no_other(user):
    rows = ["Name,Phone,Birthday", 'Ann,"123,', "Bob,4.47701E+11,", "Cy,1,31181", ",,1990-01-01", "Di,1,,x", '"Ed",5,']
    assert import_file(user, "\n".join(rows)) == [
        "Imported 3 contacts.",
        "⚠️ Line 2: it has a quote mark that is never closed.",
        "⚠️ Line 3: a spreadsheet has rounded its number to 4.47701E+11, which was left out.",
        "⚠️ Line 4: its birthday, 31181, is not a date, so it came in with none.",
        "⚠️ Line 5: it has no name, address or number.",
        "⚠️ Line 6: it has more cells than the header.",
    ]
    assert user.kept("people", "name", "phone") == [("Bob", None), ("Cy", "1"), ("Ed", "5")]


@pytest.mark.parametrize(
    "resave",
    [str, lambda text: text.replace("=\n", "= \n"), lambda text: text.replace("END:VCARD\n", "END:VCARD")],
    ids=["plain", "spaces after a soft break", "files joined"],
)
def test_cards_of_each_version(user, resave):
    assert import_file(user, resave(sample("cards.vcf"))) == ["Imported 3 contacts."]
    assert user.kept("people", "name", "phone", "email", "company", "birthday", "notes") == [
        ("Zoë Müller", "+44 7700 900001", "zoe@example.com", None, "1985-05-14", None),
        ("Tom O'Neil", "07700 900002", None, "Acme, Ltd", "--12-03", "Met at the café\nOwes me a book"),
        ("Ana Silva", "+351-21-000-0000", "ana@example.com", None, "--02-29", None),
    ]


def test_bad_cards_are_named_and_spoil_no_other(user):
    cards = card("NOTE:nobody") + "BEGIN:VCARD\r\nFN:Cut\r\n" + card("FN:Ann", "BDAY:spring", r"NOTE:C:\Users")
    assert import_file(user, cards) == [
        "Imported 1 contact.",
        "⚠️ Card 1: it has no name, address or number.",
        "⚠️ Card 2: it is cut short.",
        "⚠️ Card 3: its birthday, spring, is not a date, so it came in with none.",
    ]
    assert user.kept("people", "name", "notes") == [("Ann", r"C:\Users")]


def test_a_newer_card_updates_its_contact(user):
    import_file(user, card("UID:1", "FN:Ann Lee", "TEL:111", "ORG:Acme"))
    assert import_file(user, card("UID:1", "FN:Ann Lee", "TEL:222", "ORG:Globex")) == ["Nothing new. 1 updated."]
    assert user.kept("people", "phone", "company") == [("222", "Globex")]


def test_namesakes_with_different_addresses_stay_apart(user):
    import_file(user, card("FN:Ann Lee", "EMAIL:ann@example.com"))
    import_file(user, card("FN:Ann Lee", "EMAIL:lee@example.org"))
    assert user.kept("people", "email") == ["ann@example.com", "lee@example.org"]


def test_a_written_card_is_folded_by_bytes():
    person = vcard.read_card(card("FN:Ann", f"NOTE:{'猫 ' * 90}end").replace("\r", ""))[0]
    written = vcard.write([person])
    assert max(len(line.encode()) for line in written.split("\r\n")) <= 75
    assert vcard.read_card(written.replace("\r", ""))[0] == person
