from zoneinfo import ZoneInfo

import pytest

from connectors.formats.ics import CalendarReader
from connectors.formats.ics_writing import write_calendar
from tests.connectors.formats.helpers import FILES, calendar, export, import_file, sample
from tests.connectors.places import places

GOOD = "UID:good SUMMARY:Good DTSTART:20270311T090000Z"


@pytest.mark.parametrize(
    "resave",
    [str, lambda text: text.encode("utf-16"), lambda text: text.replace("\n", " \r\n").replace("li \r", "li\r")],
    ids=["plain", "utf-16", "spaces at the ends of lines"],
)
def test_a_series_an_all_day_event_and_a_task(user, resave):
    assert import_file(user, resave(sample("calendar.ics"))) == ["Imported 2 events and 1 task."]
    assert user.kept("events", "title", "start", "end", "location", "description", "attendees") == [
        (
            "Stand-up",
            "2027-03-08T09:00",
            "2027-03-08T09:30",
            "Café, upstairs",
            "First line\nSecond line",
            ["zoe@example.com"],
        ),
        ("Trip", "2027-03-11", "2027-03-12", None, None, []),
    ]
    assert [
        (exception["of"][:16], exception.get("start", "")[:16]) for exception in export(user)["events"][0]["exceptions"]
    ] == [
        ("2027-03-15T09:00", ""),
        ("2027-03-22T09:00", "2027-03-23T14:00"),
    ]
    assert user.kept("tasks", "title", "due", "rrule", "priority") == [
        ("Bins", "2027-03-11T19:00", "FREQ=WEEKLY;BYDAY=TH", "high")
    ]
    assert "Long stand-up" in user.ask("what's on 23 March?")


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (":20270701T090000", "2027-07-01T09:00"),
        (":20270701T090000Z", "2027-07-01T10:00"),
        (";TZID=US/Eastern:20270701T090000", "2027-07-01T14:00"),
        (";TZID=/mozilla.org/20050126_1/Europe/Paris:20270701T090000", "2027-07-01T08:00"),
    ],
)
def test_a_time_is_read_in_its_zone_or_else_the_users(user, start, expected):
    import_file(user, calendar(f"SUMMARY:Call DTSTART{start}"))
    assert user.kept("events", "start") == [expected]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("DTSTART:soon", "its DTSTART cannot be read"),
        ("", "it has no start"),
        ("DTSTART;TZID=Europe:20270311T090000", "cannot be read"),
        ("DTSTART;TZID=Mars/Olympus:20270311T090000", "its time zone, Mars/Olympus, is unknown"),
        ("DTSTART:20270311T090000Z DURATION:20270311", "cannot be read"),
        ("DTSTART:20270311T090000Z RRULE:FREQ=DAILY EXDATE:00010101T000000Z", "in the year 1"),
        ("DTSTART:20270311T090000Z RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "cannot be followed"),
        ("DTSTART:20270311T090000Z RRULE:FREQ=MINUTELY;BYSETPOS=2", "cannot be followed"),
        ("DTSTART:20270311T090000Z RRULE:FREQ=DAILY;INTERVAL=700;BYDAY=MO", "cannot be followed"),
    ],
)
def test_a_bad_entry_is_named_and_the_rest_come_in(user, lines, reason):
    summary, problem = import_file(user, calendar(GOOD, f"UID:bad SUMMARY:Bad {lines}"))
    assert summary == "Imported 1 event."
    assert problem.startswith("⚠️ Entry 2 (Bad): ")
    assert reason in problem


def test_a_zone_that_the_file_defines_keeps_its_clock_changes(user):
    import_file(user, FILES / "own-zone.ics")
    assert user.kept("events", "start") == ["2027-03-11T14:00"]
    assert "13:00" in user.ask("what's on 18 March?")


def test_a_series_that_ends_in_9999_has_no_end(user):
    import_file(user, calendar(f"{GOOD} RRULE:FREQ=DAILY;UNTIL=99991231T235959Z"))
    assert user.kept("events", "rrule") == ["FREQ=DAILY"]


def test_different_events_that_share_a_uid_all_come_in(user):
    file = calendar(GOOD, "UID:good SUMMARY:Other DTSTART:20270312T090000Z")
    assert import_file(user, file) == ["Imported 2 events."]
    assert import_file(user, file) == ["Nothing new. 2 already here."]


def test_of_two_versions_the_later_stands(user):
    import_file(user, calendar("UID:good SEQUENCE:2 SUMMARY:Moved DTSTART:20270312T090000Z", GOOD))
    assert user.kept("events") == ["Moved"]


def test_an_alarms_uid_is_not_its_events(user):
    alarm = "BEGIN:VALARM UID:alarm TRIGGER:-PT5M END:VALARM"
    import_file(user, calendar(f"{alarm} {GOOD}"))
    import_file(user, calendar(f"{alarm} UID:other SUMMARY:Other DTSTART:20270312T090000Z"))
    assert user.kept("events") == ["Good", "Other"]


def test_a_newer_file_moves_an_event_unless_the_user_has(user):
    import_file(user, calendar(GOOD))
    assert import_file(user, calendar(GOOD.replace("T09", "T10"))) == ["Nothing new. 1 updated."]
    user.ask("move Good to 3pm")
    import_file(user, calendar(GOOD.replace("T09", "T11")))
    assert user.kept("events", "start") == ["2027-03-11T15:00"]


def test_one_occurrence_does_not_replace_its_series(user):
    import_file(user, FILES / "calendar.ics")
    import_file(user, calendar("UID:standup SUMMARY:Late RECURRENCE-ID:20270329T080000Z DTSTART:20270329T120000Z"))
    assert user.kept("events", "title", "rrule")[0] == ("Stand-up", "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270405T100000")


@pytest.mark.parametrize(("line", "place"), [("", "Studio"), ("LOCATION:", None), ("LOCATION:Park", "Park")])
def test_a_changed_occurrence_has_the_place_of_its_series_unless_it_says_otherwise(user, line, place):
    moved = f"UID:good SUMMARY:Good RECURRENCE-ID:20270318T090000Z DTSTART:20270318T100000Z {line}"
    import_file(user, calendar(f"{GOOD} LOCATION:Studio RRULE:FREQ=WEEKLY", moved))
    assert places(user) == ["Studio", place, "Studio"]


def test_a_cancelled_event_is_on_no_agenda(user):
    import_file(user, calendar(GOOD, "UID:off SUMMARY:Picnic STATUS:CANCELLED DTSTART:20270311T120000Z"))
    agenda = user.ask("what's on tomorrow?")
    assert "Good" in agenda
    assert "Picnic" not in agenda


@pytest.mark.parametrize(("reply", "is_declined"), [("ACCEPTED", False), ("DECLINED", True)])
def test_people_are_read_as_icloud_writes_them_and_one_with_no_address_is_still_a_guest(reply, is_declined):
    text = f"""BEGIN:VEVENT
UID:a
DTSTART:20270311T090000Z
ORGANIZER;CN=Ana;EMAIL=Ana@icloud.com:/aMTIz/principal/
ATTENDEE;PARTSTAT={reply};EMAIL=me@icloud.com:/aNDU2/principal/
ATTENDEE;CN=Bo Lind:urn:uuid:6b1e
END:VEVENT
"""
    event, is_gone = CalendarReader(ZoneInfo("UTC"), ["me@icloud.com"]).calendar(text).events["a"]
    assert (event.attendees, is_gone) == (("ana@icloud.com", "bo lind"), is_declined)
    assert "bo lind" not in write_calendar([("a", event)], event.schedule.first)
