"""Against Radicale."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from connectors.dav.client import Dav
from connectors.services import ProviderError
from store.accounts import accounts
from tests.connectors.places import places, set_place
from tests.support.real_servers import PASSWORD
from tests.support.user import User

REVIEW = "SUMMARY:Review\nDTSTART:20270311T100000Z\nDTEND:20270311T110000Z"
GUESTS = "\nATTENDEE;PARTSTAT=ACCEPTED:mailto:ana@example.com\nX-THEIRS:kept"


@pytest.fixture
def synced(user, dav, connect):
    return connect(user, "dav", dav.secret)


@pytest.mark.slow
def test_an_event_made_in_chat_goes_there_and_comes_back_changed(installation, dav):
    arguments = ("connect", "dav", "--url", dav.secret["url"], "--username", dav.secret["username"], "--password-stdin")
    assert "refuses the sign-in" in installation.refusal(*arguments, stdin=b"wrong")
    assert "New events go to Work" in installation.run(*arguments, stdin=f"{PASSWORD}\r\n".encode()).stdout
    installation.run("chat", "lunch with Priya tomorrow 1-2pm")
    assert "1 change sent" in installation.run("sync").stdout
    ((path, text),) = dav.events().items()
    dav.put(path, text.replace("lunch with Priya", "Brunch").replace("Lunch with Priya", "Brunch"))
    installation.run("sync")
    exported = installation.run("export").stdout
    assert [event["title"] for event in installation.export()["events"]] == ["Brunch"]
    assert "horse" not in exported
    assert not any(b"horse" in file.read_bytes() for file in installation.home.iterdir())
    assert "another SECONDBRAIN_SECRET_KEY" in installation.refusal("sync", SECONDBRAIN_SECRET_KEY="other")
    assert installation.run("disconnect", "dav").stdout.startswith("Disconnected CalDAV")
    assert (len(installation.export()["events"]), len(dav.events())) == (1, 1)


def test_moving_deleting_and_undo_all_reach_it(synced, dav):
    synced.ask("dentist on friday at 3pm", "move it to 4pm")
    assert "20270312T160000" in "".join(dav.events().values())
    synced.say("cancel the dentist")
    assert dav.events() == {}
    synced.say("undo")
    assert "20270312T160000" in "".join(dav.events().values())
    synced.ask("undo", "sync now")
    assert "20270312T150000" in "".join(dav.events().values())
    assert (len(dav.events()), synced.kept("events", "start")) == (1, ["2027-03-12T15:00"])


def test_a_series_made_here_keeps_its_exceptions_both_ways(synced, dav):
    synced.ask("add yoga every monday at 6pm to my calendar", "cancel yoga on 15 march", "move yoga on 22 march to 7pm")
    before = synced.records()["events"]
    (text,) = dav.events().values()
    assert all(
        part in text for part in ("EXDATE;TZID=Europe/London:20270315T180000", "RECURRENCE-ID", "20270322T190000")
    )
    assert "0 changes" in synced.ask("sync now")
    assert synced.records()["events"] == before


def test_an_occurrence_inherits_its_place_until_that_is_cleared(synced, dav):
    moved = "RECURRENCE-ID:20270318T100000Z\nSUMMARY:Review\nDTSTART:20270318T140000Z\nDTEND:20270318T150000Z"
    dav.put_event("r", f"{REVIEW}\nLOCATION:Studio\nRRULE:FREQ=WEEKLY", moved)
    synced.say("sync now")
    assert places(synced) == ["Studio"] * 3
    set_place(synced, None, "2027-03-25T10:00")
    text = dav.events()["work/r.ics"]
    assert "LOCATION:" in text.splitlines()
    dav.put("work/r.ics", text.replace("Review", "Audit"))
    synced.say("sync now")
    assert (synced.kept("events"), places(synced)) == (["Audit"], ["Studio", "Studio", None])


def test_in_a_conflict_theirs_wins_and_ours_is_shown(synced, dav):
    dav.put_event("r", REVIEW)
    synced.say("sync now")
    dav.put_event("r", REVIEW.replace("T10", "T08"))
    synced.say("move the review to 3pm")
    assert synced.kept("events", "start") == ["2027-03-11T08:00"]
    (notice,) = synced.texts("system")
    assert "Yours was: 📅 Review · tomorrow, Thu 11 Mar, 15:00" in notice


def test_a_create_whose_answer_is_lost_is_made_once(synced, dav, monkeypatch):
    call = Dav.call

    def losing(self, method, url, **options):
        answer = call(self, method, url, **options)
        if method == "PUT":
            raise ProviderError("unsure", "the connection was lost")
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(Dav, "call", losing)
        synced.say("dentist on friday at 3pm")
    synced.ask("move it to 4pm", "sync now")
    assert (len(dav.events()), synced.kept("events", "start")) == (1, ["2027-03-12T16:00"])
    assert "T160000" in "".join(dav.events().values())


def test_a_listing_that_fails_deletes_nothing_and_loses_nothing(synced, dav, monkeypatch):
    dav.put_event("r", REVIEW)
    synced.say("sync now")
    dav.put_event("s", REVIEW.replace("Review", "Second"))
    call = Dav.call

    def failing(self, method, url, **options):
        if b"multiget" in options.get("content", b""):
            raise ProviderError("unsure", "it answered HTTP 500")
        return call(self, method, url, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Dav, "call", failing)
        assert "HTTP 500" in synced.ask("sync now")
    assert synced.kept("events") == ["Review"]
    synced.say("sync now")
    assert synced.kept("events") == ["Review", "Second"]


def test_an_expired_cursor_gives_a_full_sync(synced, dav):
    dav.put_event("r", REVIEW)
    synced.say("sync now")
    dav.http.delete("work/r.ics")
    with synced.app.writing(synced.app.owner_id) as scope:
        accounts.update_collection(
            scope, accounts.default_calendar(scope), cursor=f"http://radicale.org/ns/sync/{'0' * 64}"
        )
    synced.say("sync now")
    assert synced.kept("events") == []


def test_a_moved_meeting_shows_once_and_a_cancelled_one_gets_no_brief(synced, dav):
    moved = "RECURRENCE-ID:20270311T100000Z\nSUMMARY:Review\nDTSTART:20270312T140000Z\nDTEND:20270312T150000Z"
    dav.put_event("r", f"{REVIEW}{GUESTS}\nRRULE:FREQ=WEEKLY\nEXDATE:20270318T100000Z", moved)
    synced.ask("add contact Ana Ruiz ana@example.com", "todo: slides for the review", "sync now", "sync now")
    assert synced.ask("what's on this week?").count("Review") == 1
    assert "Review" not in synced.ask("what's on 18 march?")
    for day in ("12T13:00", "18T09:00"):
        synced.down_until(f"2027-03-{day}")
    assert synced.pushed("pre-meeting-brief") == ["2027-03-12T13:00"]


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Sydney"])
def test_an_all_day_event_is_its_own_day_everywhere(dav, connect, zone):
    dav.put_event("d", f"SUMMARY:Offsite\nDTSTART;VALUE=DATE:20270514\nDTEND;VALUE=DATE:20270515{GUESTS}")
    user = connect(User("2027-05-13T08:00", zone), "dav", dav.secret)
    assert ["Offsite" in user.ask(f"what's on {day} may?") for day in (13, 14, 15)] == [False, True, False]
    assert user.kept("events", "start", "end") == [("2027-05-14", "2027-05-14")]


def test_a_synced_event_has_no_alert_and_a_declined_one_is_left_out(synced, dav):
    dav.put_event("r", REVIEW.replace("0311T10", "0310T13").replace("0311T11", "0310T14"))
    dav.put_event("n", f"{REVIEW}\nATTENDEE;PARTSTAT=DECLINED:mailto:{dav.secret['username']}")
    synced.until("2027-03-10T13:00")
    assert (synced.kept("events", "source"), synced.pushed("alert")) == (["dav"], [])


def test_a_change_that_guests_would_hear_of_waits_for_a_tap(synced, dav):
    dav.put_event("r", REVIEW + GUESTS)
    assert "ana@example.com will hear of it" in synced.ask("sync now", "move the review to 3pm")
    synced.say("yes")
    assert (synced.kept("events", "start"), "T150000" in dav.events()["work/r.ics"]) == (["2027-03-11T10:00"], False)
    synced.press("Approve")
    assert all(part in dav.events()["work/r.ics"] for part in ("T150000", "X-THEIRS:kept", "PARTSTAT=ACCEPTED"))
    assert "will hear of it" in synced.ask("undo")
    synced.press("Approve")
    assert "T100000" in dav.events()["work/r.ics"]


def test_an_approval_is_refused_once_its_event_has_changed(synced, dav):
    dav.put_event("r", REVIEW + GUESTS)
    synced.ask("sync now", "cancel the review")
    dav.put_event("r", REVIEW.replace("Review", "Board review") + GUESTS)
    synced.say("sync now")
    assert ("has changed since" in synced.tap("Approve"), len(dav.events())) == (True, 1)


def test_inviting_shows_who_will_hear(synced, dav):
    synced.ask("add contact Ana Ruiz ana@example.com", "budget meeting friday at 3pm")
    assert "ana@example.com will hear" in synced.ask("invite Ana to the budget meeting")
    assert "ATTENDEE" not in "".join(dav.events().values())
    synced.press("Approve")
    assert "mailto:ana@example.com" in "".join(dav.events().values()).replace("\r\n ", "")


def test_the_default_calendar_can_be_another_or_none(synced, dav):
    dav.make("family", "C:calendar")
    synced.ask("sync now", "set my default calendar to Family", "dentist on friday at 3pm")
    synced.ask("don't sync new events", "haircut on monday at 3pm", "sync now")
    assert (len(dav.events()), len(dav.events("family"))) == (0, 1)


def test_a_card_joins_its_contact_and_the_users_edits_survive(synced, dav):
    def card(company, title):
        dav.put(
            "people/a.vcf",
            f"BEGIN:VCARD\nVERSION:3.0\nUID:a\nFN:Ana "
            f"Ruiz\nEMAIL:ANA@example.com\nORG:{company}\nTITLE:{title}\nEND:VCARD\n",
        )
        synced.say("sync now")

    synced.say("add contact Ana Ruiz ana@example.com")
    card("Acme", "Clerk")
    synced.say("Ana works at Globex")
    card("Initech", "Director")
    assert synced.kept("people", "company", "title") == [("Globex", "Director")]


def test_a_refused_password_is_told_once_and_stops_no_other_account(synced, dav, connect):
    connect(synced, "dav", {**dav.secret, "username": "nobody"})
    dav.put_event("r", REVIEW)
    synced.ask("sync now", "sync now")
    (notice,) = synced.texts("system")
    assert notice.endswith("secondbrain connect dav")
    agenda = synced.ask("what's on tomorrow?")
    assert ("Review" in agenda, "needs reconnecting" in agenda) == (True, True)


def test_a_feed_is_read_only_names_a_refused_event_once_and_half_of_one_deletes_nothing(user, connect):
    body = [f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:r\n{REVIEW}\nEND:VEVENT\nEND:VCALENDAR\n"]

    class Feed(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body[0].encode())

    with HTTPServer(("127.0.0.1", 0), Feed) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        connect(user, "ics", {"url": f"http://127.0.0.1:{server.server_port}/a.ics"})
        assert "can only read" in user.ask("cancel the review")
        dense = "BEGIN:VEVENT\nUID:p\nSUMMARY:Ping\nDTSTART:20270311T090000Z\nRRULE:FREQ=MINUTELY\nEND:VEVENT\n"
        body[0] = body[0].replace("END:VCALENDAR", f"{dense}END:VCALENDAR")
        user.say("sync now")
        user.say("sync now")
        user.until("2027-03-10T12:01")
        assert ["(Ping): its repeat comes more than 96" in text for text in user.texts("system")] == [True]
        body[0] = "BEGIN:VCALENDAR\n"
        assert "not a whole calendar" in user.ask("sync now")
        server.shutdown()
    assert user.kept("events") == ["Review"]
