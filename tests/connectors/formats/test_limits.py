"""A file that would take far more than its size to read is refused, with the reason."""

import io
import struct
import tracemalloc
import zipfile
from random import Random

import pytest

from store.errors import UserError
from tests.connectors.formats.helpers import import_file

ALL_DAY_LONG = f"BYHOUR={','.join(map(str, range(24)))};BYMINUTE={','.join(map(str, range(0, 60, 2)))}"


def calendar(*entries):
    events = (f"BEGIN:VEVENT\nUID:{uid}\nSUMMARY:{uid}\n{lines}\nEND:VEVENT\n" for uid, lines in entries)
    return f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n"


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("FREQ=MINUTELY;INTERVAL=2", "more than 96 times a day"),
        (f"FREQ=MONTHLY;BYDAY=MO,TU,WE;{ALL_DAY_LONG}", "more than 96 times a day"),
        ("FREQ=MINUTELY;INTERVAL=14;BYDAY=WE;BYHOUR=9;BYMINUTE=0", "never comes"),
        ("FREQ=WEEKLY;INTERVAL=2000000000", "out of range"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_named_and_spoils_no_other_entry(user, rule, reason):
    start = "DTSTART:20261221T090000Z"
    lines = import_file(user, calendar(("Bad", f"{start}\nRRULE:{rule}"), ("Good", start)))
    assert user.kept("events") == ["Good"]
    assert "(Bad)" in lines[1]
    assert reason in lines[1]


def test_a_change_to_all_later_times_of_a_frequent_series_is_refused(user):
    start = "DTSTART:20261221T090000Z"
    later = f"{start}\nRECURRENCE-ID;RANGE=THISANDFUTURE:20261221T090000Z\nLOCATION:Annexe"
    lines = import_file(user, calendar(("Ping", f"{start}\nRRULE:FREQ=HOURLY"), ("Ping", later)))
    assert "more than 5,000 of its times differ" in lines[1]


def lying_about_its_size(raw):
    at = raw.rindex(b"PK\x01\x02") + 24
    return raw[:at] + struct.pack("<I", 100) + raw[at + 4 :]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped(b"\n" * 30_000_000), "unpacks to more than"),
        (lambda: lying_about_its_size(zipped(b"\n" * 30_000_000)), "damaged"),
        (lambda: zipped(b"a,b\n", zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: b"\n" * 4_000_001, "4,000,000 lines"),
        (lambda: b"Name,Email\n" + b"\n" * 300_000, "200,000 lines"),
        (lambda: b"BEGIN:VCARD\n" * 200_001, "200,000 entries"),
        (lambda: b'{"tasks": [' + b"{}," * 500_000 + b"{}]}", "brackets and commas"),
    ],
)
def test_a_file_that_swells_is_refused_before_it_does(user, make, reason):
    raw = make()
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=reason):
            import_file(user, raw)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


def test_a_damaged_zip_gives_no_traceback(user):
    whole, random, refused = zipped(b"Name,Email\nAna,ana@example.com\n" * 20), Random(1), 0
    for _ in range(300):
        raw = bytearray(whole)
        for _ in range(3):
            raw[random.randrange(4, len(raw))] = random.choice((0, 255, random.randrange(256)))
        try:
            import_file(user, bytes(raw))
        except UserError:
            refused += 1
    assert refused > 150


def test_one_entry_of_too_many_lines_is_left_out(user):
    card = "BEGIN:VCARD\nFN:Ana\n" + "X:b\n" * 200_000 + "END:VCARD\n"
    assert "more than 200,000 lines" in import_file(user, card)[1]
    assert "more than 10,000 lines" in import_file(user, calendar(("Long", "X-A:b\n" * 10_000)))[1]
