"""Which events make the user busy: those not marked free, in calendars that block time."""

import pytest

from store.db import tables
from tests.support.oauth_accounts import FAKES, connect, serving

AT_THREE = "am I free tomorrow at 3pm?"


@pytest.fixture(params=FAKES)
def fake(request, user):
    with serving(request.param, lambda: user.now) as server:
        yield server


def test_an_event_made_here_is_set_free_and_busy_in_words(user):
    user.ask("add to calendar: cleaner tomorrow 2pm to 5pm")
    assert "shown as free" in user.ask("show the cleaner as free")
    assert user.ask(AT_THREE).startswith("Yes, you're free")
    assert "free 08:00–22:00" in user.ask("when am I free tomorrow?")
    assert "Clashes" not in user.ask("add to calendar: dentist tomorrow at 4pm")
    assert "Clashes with Dentist" in user.ask("mark the cleaner as busy")
    assert user.ask(AT_THREE).startswith("No")


def test_the_flag_goes_both_ways(user, fake):
    cleaner = fake.diary.add("Cleaner", "2027-03-11T15:00", free=True)
    connect(user, fake, "calendar")
    assert user.ask(AT_THREE).startswith("Yes")
    user.ask("mark the cleaner as busy", "sync now")
    assert not fake.diary.find(cleaner.id).free
    user.ask("undo", "sync now")
    assert fake.diary.find(cleaner.id).free


def test_one_time_of_a_series_has_a_flag_of_its_own(user, fake):
    diary, yoga = fake.diary, fake.diary.add("Yoga", "2027-03-11T15:00", weeks=3)
    diary.change(diary.on(yoga, "2027-03-18"), free=True)
    connect(user, fake, "calendar")
    days = ("11", "18", "25")
    assert [user.ask(f"am I free on {day} March at 3pm?")[:2] for day in days] == ["No", "Ye", "No"]
    user.ask("show tomorrow's yoga as free", "sync now")
    assert [diary.on(yoga, f"2027-03-{day}").free for day in days] == [True, True, False]


def test_moving_one_time_leaves_it_out_of_office(user):
    with serving("microsoft", lambda: user.now) as fake:
        yoga = fake.diary.add("Yoga", "2027-03-11T15:00", weeks=3, own={"showAs": "oof"})
        connect(user, fake, "calendar")
        user.ask("move tomorrow's yoga to 4pm", "sync now")
        moved = fake.diary.on(yoga, "2027-03-11")
        assert (moved.start.hour, moved.own["showAs"]) == (16, "oof")


def test_the_flag_goes_both_ways_by_caldav(user, dav, connect):
    dav.put_event("cleaner", "SUMMARY:Cleaner\nDTSTART:20270311T150000Z\nDTEND:20270311T160000Z\nTRANSP:TRANSPARENT")
    connect(user, "dav", dav.secret)
    assert user.ask(AT_THREE).startswith("Yes")
    user.ask("mark the cleaner as busy", "sync now")
    assert "TRANSP:OPAQUE" in dav.events()["work/cleaner.ics"]


@pytest.fixture
def with_toms(user, fake):
    """Tom lets the user change his calendar."""
    fake.diary.calendars["tom@example.org"] = ("Tom", True)
    fake.diary.owners["tom@example.org"] = "tom@example.org"
    fake.diary.add("Site visit", "2027-03-11T15:00", calendar="tom@example.org", guests={"ana@example.org": "accepted"})
    connect(user, fake, "calendar")
    return user


def test_someone_elses_calendar_is_shown_and_brings_no_clash_or_brief(with_toms):
    assert "Site visit" in with_toms.ask("what's on tomorrow?")
    assert with_toms.ask(AT_THREE).startswith("Yes")
    assert "Clashes" not in with_toms.ask("add to calendar: dentist tomorrow at 3pm")
    with_toms.until("2027-03-11T18:00")
    others = [notice["text"] for notice in with_toms.notices if "Morning Brief" not in notice["text"]]
    assert [text for text in others if "Site visit" in text] == []


def test_a_calendar_is_made_to_block_hidden_and_brought_back(with_toms):
    with_toms.ask("count Tom's calendar as busy", "sync now")
    assert with_toms.ask(AT_THREE).startswith("No")
    with_toms.ask("/accounts")
    with_toms.tap("Show or hide calendars")
    with_toms.tap("Tom")
    assert "left out" in with_toms.tap("Hide")
    assert with_toms.ask("what's on tomorrow?").startswith("Nothing on")
    assert "Tom · hidden" in with_toms.ask("/accounts")
    assert "leave you free" in with_toms.ask("unhide Tom's calendar")
    assert "no such calendar" in with_toms.ask("hide the Holidays calendar")


def test_what_the_user_made_here_counts_whichever_calendar_it_went_to(with_toms):
    with_toms.ask("hide the Personal calendar", "add to calendar: dentist tomorrow at 3pm", "sync now")
    assert with_toms.ask(AT_THREE).startswith("No")


@pytest.mark.parametrize("text", ["mark Ana as free", "mark Friday as free", "show me as available for Friday"])
def test_a_day_or_a_person_is_not_taken_for_an_event(user, text):
    user.ask("add to calendar: lunch with Ana on Friday at 1pm", text)
    assert user.kept("events", "free") == [False]


def test_marking_as_busy_says_so_if_that_blocks_nothing(user):
    assert "still count as free" in user.ask("add to calendar: conference on Friday", "mark the conference as busy")


def test_a_change_made_just_after_the_upgrade_is_no_conflict_with_the_flag(user, fake):
    cleaner = fake.diary.add("Cleaner", "2027-03-11T15:00")
    connect(user, fake, "calendar")
    fake.diary.change(cleaner, free=True)
    with user.app.database.write() as connection:
        connection.execute(tables.sync_mappings.update().values(etag="unknown"))
    user.ask("move the cleaner to 5pm", "sync now")
    assert (fake.diary.shown(), user.kept("events", "free")) == ([("Cleaner", "03-11 17:00")], [True])
