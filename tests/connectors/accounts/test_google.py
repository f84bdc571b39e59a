"""What is Google's own, and Google beside Microsoft."""

import pytest

from tests.support.oauth_accounts import coming, connect, serving

ANA = "ana@example.org"


@pytest.fixture
def google(user):
    with serving("google", lambda: user.now) as fake:
        yield fake


@pytest.fixture
def outlook(user):
    with serving("microsoft", lambda: user.now) as fake:
        yield fake


def test_a_grant_that_dies_on_the_eighth_day_is_told_once_and_agendas_give_their_age(user, google):
    google.is_in_testing = True
    google.diary.add("Dentist", "2027-03-19T15:00")
    connect(user, google)
    for moment in ("17T11:00", "17T13:00", "18T09:00", "19T09:00"):
        user.down_until(f"2027-03-{moment}")
    user.ask("sync now", "check my email", "Lunch on saturday at 1pm")
    (notice,) = [text for text in user.texts("system") if "Google" in text]
    assert "secondbrain connect google" in notice
    agenda = user.ask("what's on today?")
    for words in ("Dentist", "last synced", "17 Mar", "11:00", "needs reconnecting"):
        assert words in agenda
    connect(user, google)
    assert "⚠️" not in user.ask("what's on today?")
    assert google.diary.shown() == coming(user) == [("Dentist", "03-19 15:00"), ("Lunch", "03-20 13:00")]


def test_a_token_service_that_is_down_is_no_dead_grant(user, google):
    connect(user, google, "calendar")
    google.accesses.clear()
    google.fail("POST /token", 503)
    assert user.ask("sync now").startswith("⚠️")
    assert user.ask("sync now").startswith("🔄")
    assert user.texts("system") == []


def test_an_api_that_is_not_enabled_is_named_and_does_not_age_the_calendar(user, google):
    google.fail("/gmail/", google.error(403, "accessNotConfigured"), times=9)
    connect(user, google)
    user.down_until("2027-03-10T15:00")
    assert "not enabled" in user.ask("/accounts")
    assert "⚠️" not in user.ask("what's on tomorrow?")


def test_a_spent_quota_keeps_the_change_for_later(user, google):
    connect(user, google, "calendar")
    google.fail("POST .*/events", google.error(403, "quotaExceeded", {"Retry-After": 600}))
    user.ask("Lunch on friday at 1pm", "sync now")
    assert (google.diary.shown(), user.texts("system")) == ([("Lunch", "03-12 13:00")], [])


@pytest.mark.parametrize("status", [400, 410])
def test_contacts_are_read_afresh_when_their_cursor_expires_after_a_week(user, google, status):
    google.page_size, google.expired_status = 2, status
    for name in ("Ana Silva", "Tom Reed", "Kim Park"):
        google.set_contact(name[:3], name, born="05-14")
    connect(user, google, "contacts")
    del google.contacts["Tom"]
    user.down_until("2027-03-18T12:00")
    assert user.kept("people", "name", "birthday") == [("Ana Silva", "--05-14"), ("Kim Park", "--05-14")]


def test_a_contact_whose_resource_name_changes_is_still_one(user, google):
    google.set_contact("old", "Ana Silva")
    connect(user, google, "contacts")
    del google.contacts["old"]
    google.set_contact("new", "Ana Reed", was="old")
    user.ask("sync now")
    assert user.kept("people", "name") == ["Ana Reed"]


def test_a_cancelled_occurrence_comes_back_on_undo(user, google):
    google.diary.add("Yoga", "2027-03-16T18:00", weeks=2)
    connect(user, google, "calendar")
    user.ask("cancel yoga on 23 March", "undo")
    assert google.diary.shown() == coming(user) == [("Yoga", "03-16 18:00"), ("Yoga", "03-23 18:00")]


def test_a_guest_of_one_occurrence_sees_it_and_can_leave_it(user, google):
    diary = google.diary
    weekly = diary.add("Board", "2027-03-11T10:00", weeks=3, organiser=ANA, guests={google.address: "accepted"})
    for day in ("2027-03-18", "2027-03-25"):
        diary.change(diary.on(weekly, day))
    del diary.items[weekly.id]
    connect(user, google, "calendar")
    assert coming(user) == [("Board", "03-18 10:00"), ("Board", "03-25 10:00")]
    user.ask("cancel board on 18 March")
    user.tap("Approve")
    assert [item.is_gone for item in diary.items.values()] == [True, False]
    diary.keep(weekly)
    user.ask("sync now")
    assert coming(user) == [("Board", "03-11 10:00"), ("Board", "03-25 10:00")]


def test_a_change_that_only_the_organiser_may_make_is_taken_back(user, google):
    google.diary.add("Pitch", "2027-03-11T10:00", organiser=ANA, guests={google.address: "accepted"})
    connect(user, google, "calendar")
    user.ask("move pitch to 2pm")
    user.press("Approve")
    assert coming(user) == [("Pitch", "03-11 10:00")]
    assert "wouldn't take your change" in user.texts("system")[0]


def test_a_working_location_is_no_event_and_a_limited_writer_may_write(user, google):
    google.diary.calendars["team"] = ("Team", "writerWithoutPrivateAccess")
    google.diary.add("Home", "2027-03-11", own={"eventType": "workingLocation"})
    connect(user, google, "calendar")
    user.ask("make Team my default calendar", "Lunch on friday at 1pm")
    assert coming(user) == google.diary.shown("team") == [("Lunch", "03-12 13:00")]


def test_one_failing_account_stops_no_other(user, google, outlook):
    connect(user, google)
    connect(user, outlook)
    google.fail("", 500, times=99)
    outlook.diary.add("Dentist", "2027-03-11T15:00")
    outlook.receive(ANA, "Lease", "Friday?")
    assert [line[0] for line in user.ask("sync now").splitlines()] == ["⚠", "🔄"]
    assert coming(user) == [("Dentist", "03-11 15:00")]
    reply = user.ask("check my email")
    assert "Lease" in reply
    assert "⚠️ Google" in reply


def test_one_person_in_two_accounts_is_one_contact_and_the_users_edits_survive(user, google, outlook):
    google.set_contact("g", "Ana Silva", email=ANA, company="Northwind")
    outlook.set_contact("m", "Ana M. Silva", email=ANA.upper(), phone="+44 7700 900123", born="1985-05-14")
    connect(user, google, "contacts")
    connect(user, outlook, "contacts")
    user.ask("Ana works at Contoso")
    google.set_contact("g", "Ana Silva", email=ANA, company="Fabrikam")
    outlook.set_contact("m")
    user.ask("sync now")
    assert user.kept("people", "name", "company", "birthday") == [("Ana Silva", "Contoso", "1985-05-14")]
    assert "900123" in user.ask("what's Ana's number?")


@pytest.mark.parametrize(("provider", "place"), [("google", "my Google calendar"), ("microsoft", "Outlook")])
def test_the_name_of_the_calendar_is_no_part_of_an_events_name(user, provider, place):
    with serving(provider, lambda: user.now) as fake:
        fake.diary.add("Dentist", "2027-03-11T15:00")
        fake.diary.add("Yoga", "2027-03-12T18:00")
        connect(user, fake, "calendar")
        assert "15:00" in user.ask(f"when is the dentist in {place}?")
        user.ask(f"rename dentist to Orthodontist in {place}", f"invite {ANA} to yoga in {place}")
        user.tap("Approve")
        assert "Yoga" in user.ask(f"show {place}")
    assert [(event.title, [*event.guests]) for event in fake.diary.events()] == [("Orthodontist", []), ("Yoga", [ANA])]


def test_a_request_that_names_a_provider_keeps_to_it(user, google, outlook):
    google.diary.add("Dentist", "2027-03-11T15:00")
    outlook.diary.add("Standup", "2027-03-11T09:00")
    connect(user, google, "calendar")
    assert "No Microsoft account" in user.ask("add Lunch friday at 1 to Outlook")
    connect(user, outlook, "calendar")
    for text, shown in [("my Google calendar", "Dentist"), ("Outlook", "Standup"), ("my Outlook calendar", "Standup")]:
        reply = user.ask(f"what's on {text} tomorrow?")
        assert [title for title in ("Dentist", "Standup") if title in reply] == [shown], reply
    user.ask("add Lunch friday at 1 to Outlook", "add Microsoft Teams training friday at 4pm to my Google calendar")
    assert outlook.diary.shown()[1:] == [("Lunch", "03-12 13:00")]
    assert google.diary.shown()[1:] == [("Microsoft Teams training", "03-12 16:00")]
    user.ask("move lunch to 2pm in Outlook", "delete the dentist from my Google calendar")
    assert outlook.diary.shown()[1:] == [("Lunch", "03-12 14:00")]
    assert len(google.diary.shown()) == 1
    user.ask("add Economic outlook talk on saturday at 10am to my Google calendar")
    assert google.diary.shown()[1:] == [("Economic outlook talk", "03-13 10:00")]
