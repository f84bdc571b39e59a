"""Providers announce changes, which prompts a sync ahead of the quarter hour."""

import sqlite3
import threading
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from connectors import imap
from connectors.services import ProviderError
from tests.support import web
from tests.support.installation import eventually
from tests.support.oauth_accounts import FAKES, connect, serving
from tests.support.user import User


@pytest.fixture
def user():
    user = User()
    user.app.keyring.public_url = "https://127.0.0.1"
    return user


@pytest.fixture(params=FAKES)
def fake(request, user):
    with serving(request.param, lambda: user.now) as server:
        server.post = web.client(user).post
        yield server


def test_a_change_is_here_within_seconds_and_a_wrong_secret_prompts_nothing(user, fake):
    connect(user, fake, "calendar")
    fake.diary.add("Dentist", "2027-03-11T15:00")
    assert fake.announce(secret="guess") == [403]
    user.until("2027-03-10T12:01")
    assert user.kept("events") == []
    assert fake.announce() == [202]
    user.until("2027-03-10T12:01:05")
    assert user.kept("events") == ["Dentist"]


@pytest.mark.parametrize("gap", ["2027-03-14T08:00", "2027-03-30T08:00"], ids=["in time", "after it lapsed"])
def test_a_subscription_is_replaced_and_never_doubled(user, fake, gap):
    connect(user, fake, "calendar")
    first = fake.live_subscriptions()
    user.ask("sync now")
    assert fake.live_subscriptions() == first
    user.down_until(gap)
    user.ask("sync now")
    assert fake.live_subscriptions() != first
    assert fake.announce() == [202]


def test_a_refused_subscription_is_no_fault_of_the_account_and_is_not_asked_for_at_each_sync(user, fake):
    fake.fail(subscribing := "POST .*(watch|subscriptions)", 400)
    connect(user, fake, "calendar")
    fake.diary.add("Dentist", "2027-03-11T15:00")
    user.until("2027-03-10T12:16")
    assert (user.kept("events"), len(fake.asked(subscribing))) == (["Dentist"], 1)
    assert "HTTP" not in user.ask("/accounts")


def test_with_no_https_address_nothing_is_subscribed_to(fake):
    connect(User(public_url="http://brain.example"), fake, "calendar")
    assert fake.subscriptions == {}


@pytest.mark.parametrize("body", [b"", b"[]", b'{"value": [1]}', b'{"value": [{"clientState": 5}]}', b"\xff"])
def test_a_malformed_notification_is_refused(user, body):
    assert web.client(user).post("/push/microsoft", content=body).status_code == 400


def test_new_mail_prompts_a_sync_by_idle(installation, mailbox):
    flags = ("--url", mailbox.secret["url"], "--username", mailbox.secret["username"], "--password-stdin")
    installation.run("connect", "imap", *flags, stdin=b"secret")
    installation.start()
    with closing(sqlite3.connect(installation.home / "brain.db")) as database:

        def is_fetched():
            mailbox.arrives("Ana <ana@example.org>", "Harbor lease", "Signed.", datetime.now(UTC))
            time.sleep(0.5)
            return database.execute("SELECT 1 FROM mails").fetchone()

        is_waiting = "SELECT 1 FROM jobs WHERE kind = 'sync' AND due_at > datetime('now', '+1 second')"
        eventually(lambda: database.execute(is_waiting).fetchone())  # The sync at the start is over.
        eventually(is_fetched)  # One that comes before the IDLE has begun waits for the next sync, so more follow.


def test_a_lost_connection_ends_an_idle_rather_than_spinning(mailbox, monkeypatch):
    real = imap.IMAPClient.idle

    def idle_and_hang_up(client):
        real(client)
        client.socket().shutdown(1)

    monkeypatch.setattr(imap.IMAPClient, "idle", idle_and_hang_up)
    with pytest.raises(ProviderError, match="cannot be reached"):
        imap.Imap(mailbox.secret, datetime.now).watch(lambda: None, threading.Event())
