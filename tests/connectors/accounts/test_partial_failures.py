"""One calendar or one item that cannot be had costs only itself."""

import re
from dataclasses import replace

import pytest

from connectors import http_client
from routines.sync import removal
from store.accounts import accounts
from store.db import tables
from tests.support.oauth_accounts import FAKES, coming, connect, serving


@pytest.fixture(params=FAKES)
def fake(request, user):
    with serving(request.param, lambda: user.now) as server:
        yield server


@pytest.mark.parametrize("status", [403, 404])
def test_a_forbidden_calendar_is_named_and_its_account_stays_in_good_standing(user, fake, status):
    fake.diary.calendars["team"] = ("Team", False)
    fake.diary.add("Offsite", "2027-03-12T09:00", calendar="team")
    connect(user, fake, "calendar")
    fake.fail("calendars/team/", status, times=1000)
    fake.diary.add("Dentist", "2027-03-11T15:00")
    assert re.fullmatch(r"🔄 .*1 change here\. I can't read Team: .*", user.ask("sync now"))
    user.until("2027-03-10T15:00")
    assert [title for title, _ in coming(user)] == ["Dentist", "Offsite"]
    (warning,) = re.findall("⚠️.*", user.ask("what's on tomorrow?"))
    assert warning.startswith("⚠️ I can't read Team")
    assert "⚠️" not in user.ask("hide the Team calendar", "what's on tomorrow?")
    fake.mend()
    assert "HTTP" not in user.ask("sync now", "/accounts")


def test_a_forbidden_series_is_named_and_the_rest_are_read(user, fake):
    yoga = fake.diary.add("Yoga", "2027-03-11T18:00", weeks=1)
    connect(user, fake, "calendar")
    fake.diary.change(yoga, location="Hall")
    fake.diary.add("Dentist", "2027-03-11T15:00")
    fake.fail(f"events/{re.escape(yoga.id)}", 403, times=10)
    assert user.ask("sync now").startswith("🔄")
    assert [title for title, _ in coming(user)] == ["Dentist", "Yoga"]
    user.until("2027-03-10T12:01")
    assert "access to it is denied" in user.texts("system")[0]
    fake.mend()
    user.ask("sync now")
    assert user.kept("events", "location") == ["Hall", None]


def rewriting(monkeypatch, pattern, replacement, *, when):
    """Edits the server's answers to the requests whose bodies hold some words."""
    real = http_client.call

    def call(http, method, url, **options):
        response = real(http, method, url, **options)
        is_meant = when in options.get("content", b"")
        return replace(response, content=re.sub(pattern, replacement, response.content)) if is_meant else response

    monkeypatch.setattr(http_client, "call", call)


def test_an_item_that_is_listed_and_not_handed_over_is_named_and_fetched_later(user, dav, connect, monkeypatch):
    connect(user, "dav", dav.secret)
    for name in ("choir", "tennis"):
        dav.put_event(name, f"SUMMARY:{name}\nDTSTART:20270311T150000Z\nDTEND:20270311T160000Z")
    with monkeypatch.context() as patch:
        rewriting(patch, rb"(?s)<response><href>[^<]*choir\.ics.*?</response>", b"", when=b"multiget")
        assert user.ask("sync now").startswith("🔄")
    user.until("2027-03-10T12:01")
    assert "choir.ics: the server lists it" in user.texts("system")[0]
    user.ask("sync now")
    assert user.kept("events") == ["tennis", "choir"]


def test_a_collection_that_the_listing_forbids_keeps_its_name_and_events(user, dav, connect, monkeypatch):
    dav.make("home", "C:calendar")
    dav.put_event("choir", "SUMMARY:Choir\nDTSTART:20270311T150000Z\nDTEND:20270311T160000Z", calendar="home")
    connect(user, "dav", dav.secret)
    forbidden = rb"\1<status>HTTP/1.1 403 Forbidden</status></response>"
    rewriting(monkeypatch, rb"(?s)(<href>[^<]*/home/</href>).*?</response>", forbidden, when=b"resourcetype")
    assert user.ask("sync now").startswith("🔄")
    assert (user.kept("events"), "📅 Home" in user.ask("/accounts")) == (["Choir"], True)
    assert "👤" not in user.ask("/accounts")


def test_a_home_that_cannot_be_listed_deletes_nothing(user, dav, connect, monkeypatch):
    dav.put_event("choir", "SUMMARY:Choir\nDTSTART:20270311T150000Z\nDTEND:20270311T160000Z")
    connect(user, "dav", dav.secret)
    failed = rb"\1<status>HTTP/1.1 500 Error</status></response></multistatus>"
    rewriting(monkeypatch, rb"(?s)(<href>[^<]*</href>).*", failed, when=b"resourcetype")
    assert (user.ask("sync now")[0], user.kept("events")) == ("⚠", ["Choir"])


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_large_account_is_forgotten_at_once_and_emptied_by_its_job(user, fake, monkeypatch, comes_back):
    monkeypatch.setattr(removal, "_AT_ONCE", 2)
    for day in (11, 12, 13):
        fake.diary.add(f"Visit {day}", f"2027-03-{day}T09:00")
    connect(user, fake, "calendar")
    with user.app.writing(user.app.owner_id) as scope:  # Its job has to wait.
        accounts.update(scope, accounts.list_all(scope)[0].id, busy_until=user.moment("2027-03-10T12:00:30"))
    user.ask("/accounts")
    user.tap("Disconnect")
    assert "gone shortly" in user.tap("Disconnect")
    assert user.ask("/accounts").startswith("No account is connected")
    assert len(user.kept("events")) == 3
    if comes_back:
        connect(user, fake, "calendar")
    user.until("2027-03-10T12:01")
    assert coming(user) == (fake.diary.shown() if comes_back else [])
    with user.app.reading(user.app.owner_id) as scope:
        assert ("Visit 11" in str(scope.rows(tables.changes).all())) == comes_back


def test_a_merged_contact_outlives_the_card_that_it_was_kept_under(user, fake):
    for key in "ab":
        fake.set_contact(key, "Ana Silva", phone="07700 900123")
    connect(user, fake, "contacts")
    assert user.ask("merge the two Ana contacts").startswith("Merged")
    fake.set_contact("a")
    user.ask("sync now")
    assert user.kept("people", "name") == ["Ana Silva"]
