"""What is Microsoft's own."""

import pytest

from tests.support.fake_graph_calendar import MEETING_BLOCK
from tests.support.oauth_accounts import coming, connect, serving
from tests.support.user import User


@pytest.fixture
def outlook(user):
    with serving("microsoft", lambda: user.now) as fake:
        yield fake


def test_each_new_refresh_token_is_kept(user, outlook):
    connect(user, outlook, "calendar")
    for _ in range(2):
        outlook.accesses.clear()
        assert user.ask("sync now").startswith("🔄")
    outlook.revoke()
    assert "secondbrain connect microsoft" in user.ask("sync now")


def test_a_lost_sync_state_is_known_by_its_code_whatever_the_status(user, outlook):
    outlook.page_size, outlook.expired_status = 1, 400
    outlook.set_contact("a", "Ana Silva", born="05-14")
    outlook.set_contact("t", "Tom Reed")
    connect(user, outlook, "contacts", "calendar")
    del outlook.contacts["t"]
    outlook.epoch += 1
    assert user.ask("sync now").startswith("🔄")
    assert user.kept("people", "name", "birthday") == [("Ana Silva", "--05-14")]


def test_the_first_contact_comes_and_the_last_goes(user, outlook):
    connect(user, outlook, "contacts")
    for name in ("Ana Silva", None):
        outlook.set_contact("a", name)
        user.ask("sync now")
        assert user.kept("people", "name") == ([name] if name else [])


def test_a_series_keeps_the_summer_time_of_its_windows_zone(user, outlook):
    outlook.diary.add("New York call", "2027-03-11T09:00", zone="America/New_York", weeks=4)
    outlook.diary.add("Old", "2027-03-26T09:00", weeks=2, own={"originalStartTimeZone": "tzone://Microsoft/Custom"})
    connect(user, outlook, "calendar")
    starts = [when for _, when in coming(user, ("2027-03-10", "2027-04-03"))]
    assert starts == ["03-11 14:00", "03-18 13:00", "03-25 13:00", "03-26 09:00", "04-01 14:00", "04-02 09:00"]


def test_a_zone_that_graph_does_not_list_is_written_as_one_that_keeps_the_same_time(outlook):
    user = User(zone="Europe/Amsterdam")
    connect(user, outlook, "calendar")
    user.ask("add Yoga every tuesday at 6pm to my calendar")
    assert outlook.diary.shown() == [("Yoga", f"03-{day} 17:00") for day in (16, 23, 30)]
    assert "0 changes here" in user.ask("sync now")


def test_a_moved_day_of_an_all_day_series_made_in_auckland_shows_once(user, outlook):
    bins = outlook.diary.add("Bins", "2027-03-11", zone="Pacific/Auckland", weeks=2)
    outlook.diary.move(outlook.diary.on(bins, "2027-03-18"), "2027-03-19")
    connect(user, outlook, "calendar")
    assert coming(user) == [("Bins", "03-11"), ("Bins", "03-19")]


def test_the_window_moves_on_and_an_event_that_leaves_it_is_not_lost(user, outlook):
    near = outlook.diary.add("Wedding", "2027-03-20T14:00")
    outlook.diary.add("Reunion", "2028-09-01T18:00")
    connect(user, outlook, "calendar")
    outlook.diary.move(near, "2029-03-20T14:00")
    user.ask("sync now")
    assert user.kept("events", "title", "start") == [("Wedding", "2029-03-20T14:00")]
    user.down_until("2027-06-20T12:00")
    assert user.kept("events") == ["Wedding", "Reunion"]


def test_what_outlook_cannot_do_is_said(user, outlook):
    outlook.diary.add("Yoga", "2027-03-16T18:00", weeks=2)
    connect(user, outlook, "calendar")
    user.ask("cancel yoga on 23 March", "undo")
    assert outlook.diary.shown() == coming(user) == [("Yoga", "03-16 18:00")]
    assert "cannot bring back" in user.texts("system")[0]
    user.ask("add Payroll on the 1st and 15th of every month at 9am to my calendar")
    assert "only here" in user.texts("system")[1]
    assert user.kept("events") == ["Yoga", "Payroll"]


def test_a_repeat_on_the_31st_takes_outlooks_meaning(user, outlook):
    connect(user, outlook, "calendar")
    user.ask("add Payroll on the 31st of every month at 9am to my calendar")
    both = [("Payroll", "03-31 09:00"), ("Payroll", "04-30 09:00")]
    assert coming(user, ("2027-03-10", "2027-05-01")) == outlook.diary.shown(until="2027-05-01") == both


def test_mail_can_be_asked_for_by_outlooks_name(user, outlook):
    outlook.receive("ana@example.org", "Lease", "Friday?")
    connect(user, outlook, "mail")
    assert "Lease" in user.ask("any unread mail in Outlook?")


def test_the_user_is_no_guest_of_their_own_meeting(user, outlook):
    outlook.diary.add("Review", "2027-03-12T10:00", guests={"ana@example.org": "accepted"})
    connect(user, outlook, "calendar")
    assert user.kept("events", "attendees") == [["ana@example.org"]]


@pytest.fixture
def teams_meeting(user, outlook):
    own = {"onlineMeeting": {"joinUrl": "https://teams.example/1"}}
    outlook.diary.add("Review", "2027-03-11T09:00", description="Join the meeting", own=own)
    (key,) = outlook.diary.items
    outlook.html_bodies[key] = f"<html><body>{MEETING_BLOCK}<p>Join the meeting</p></div></body></html>"
    connect(user, outlook, "calendar")
    return key


def test_a_note_is_added_to_a_teams_meetings_own_body(user, outlook, teams_meeting):
    user.app.direct.run(user.app.owner_id, "events.update", {"id": 1, "text": "bring the <new> figures"})
    user.ask("sync now")
    assert outlook.html_bodies[teams_meeting].endswith("</div><p>bring the &lt;new&gt; figures</p></body></html>")
    assert outlook.diary.items[teams_meeting].own["onlineMeeting"]
    assert user.kept("events", "description") == ["Join the meeting\nbring the <new> figures"]


def test_a_teams_meetings_description_is_not_rewritten(user, outlook, teams_meeting):
    user.app.direct.run(user.app.owner_id, "events.upsert", {"id": 1, "description": "Something else"})
    user.ask("sync now")
    assert outlook.diary.items[teams_meeting].own["onlineMeeting"]
    assert any("online meeting" in message.text for message in user.shown)
