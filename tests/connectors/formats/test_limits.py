"""A file that would take far more than its size to read is refused, with the reason."""

import io
import struct
import tracemalloc
import zipfile
from random import Random

import pytest

from connectors.formats import ics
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
        ("FREQ=DAILY;UNTIL=00010101T000000", "cannot be read"),
        ("FREQ=HOURLY\nDURATION:P3650D", "under way at once"),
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


def test_such_changes_are_limited_over_the_whole_file(user, monkeypatch):
    monkeypatch.setattr(ics, "_MAX_CARRIED_FORWARD", 150)
    start = "DTSTART:20261221T090000Z"
    later = f"{start}\nRECURRENCE-ID;RANGE=THISANDFUTURE:20261221T090000Z\nLOCATION:Annexe"
    entries = [(uid, lines) for uid in "ABC" for lines in (f"{start}\nRRULE:FREQ=WEEKLY", later)]
    lines = import_file(user, calendar(*entries, ("Good", start)))
    assert user.kept("events") == ["A", "B", "Good"]
    assert "more than 150 later times" in lines[1]


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;BYSETPOS=1;COUNT=20000",
        "FREQ=HOURLY;INTERVAL=9999;COUNT=20000",
        f"FREQ=DAILY;BYHOUR={','.join(['9'] * 5000)};BYMINUTE={','.join(['0'] * 5000)}",
    ],
    ids=["a slow count", "a count past the last year", "repeated numbers"],
)
def test_an_odd_rule_that_can_be_followed_is_kept(user, rule):
    assert import_file(user, calendar(("Odd", f"DTSTART:20270101T090000Z\nRRULE:{rule}"))) == ["Imported 1 event."]
    assert len(user.kept("events", "rrule")[0]) < 70


def test_a_zone_that_changes_every_minute_is_unknown(user):
    part = "DTSTART:16010101T000000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nRRULE:FREQ=MINUTELY"
    parts = "".join(f"BEGIN:{name}\n{part}\nEND:{name}\n" for name in ("STANDARD", "DAYLIGHT"))
    text = calendar(("Odd", "DTSTART;TZID=Mine:20270101T090000"))
    text = text.replace("\n", f"\nBEGIN:VTIMEZONE\nTZID:Mine\n{parts}END:VTIMEZONE\n", 1)
    assert "its time zone, Mine, is unknown" in import_file(user, text)[1]


def test_a_to_do_for_every_minute_is_refused(user):
    text = calendar(("Ping", "DUE:20270101T090000Z\nRRULE:FREQ=MINUTELY")).replace("VEVENT", "VTODO")
    assert "more than 96 times a day" in import_file(user, text)[1]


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
