"""Connects a user on the stage to a fake Google or Microsoft, by the real sign-in."""

import base64
from contextlib import contextmanager
from typing import get_args

from cryptography.fernet import Fernet

from connectors import http_client
from connectors.oauth import Session, SignIn
from store.accounts import accounts
from store.accounts.accounts import Account, Use
from store.queries import calendar
from tests.support.fake_google import FakeGoogle
from tests.support.fake_graph import FakeGraph

FAKES = {"google": FakeGoogle, "microsoft": FakeGraph}
_REDIRECT = "http://127.0.0.1:1"


@contextmanager
def serving(provider, clock):
    fake = FAKES[provider](clock)
    try:
        yield fake
    finally:
        fake.close()
    assert not fake.faults, fake.faults[0]


def consent(link):
    """The address at which a browser ends. It is not visited."""
    with http_client.client() as browser:
        return browser.get(link).headers["Location"]


def connect(user, fake, *uses):
    """With the first sync done."""
    secret = dict(zip(("client_id", "client_secret"), fake.CLIENT, strict=True), stand_in=fake.url)
    with http_client.client() as http:
        session = Session(http, fake.PROVIDER, secret, lambda _: None)
        sign_in = SignIn(session, uses or get_args(Use))
        name, granted = sign_in.finish(_REDIRECT, consent(sign_in.link(_REDIRECT)))
    # Stretching a key is slow on purpose, and the tests of the real process cover it.
    vars(user.app.keyring).setdefault("_cipher", Fernet(base64.urlsafe_b64encode(bytes(32))))
    sealed = user.app.keyring.encrypt(session.secret)
    with user.app.writing(user.app.owner_id) as scope:
        account = Account(provider=fake.PROVIDER, name=name, uses=granted, secret=sealed, connected_at=user.now)
        accounts.connect(scope, account)
    user.run_until(user.now)


def coming(user, days=("2027-03-10", "2027-04-01")):
    """Our own calendar, in the form of `Diary.shown`."""
    with user.app.reading(user.app.owner_id) as scope:
        found = calendar.between(scope, *map(user.moment, days))
    return [
        (one.title, f"{one.start:%m-%d}" if one.event.all_day else f"{one.start.astimezone(user.zone):%m-%d %H:%M}")
        for one in found
    ]
