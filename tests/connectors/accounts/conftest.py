from itertools import count

import pytest

from store.accounts import accounts
from tests.support.real_servers import DavHome, Dovecot, Mailbox, Radicale

_USERS = [f"user{number}@example.com" for number in range(200)]
_unused, _numbers = iter(_USERS), count()


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    server = Radicale(tmp_path_factory.mktemp("radicale"), _USERS)
    yield server
    server.close()


@pytest.fixture
def dav(radicale):
    home = DavHome(radicale, next(_unused))
    yield home
    home.http.close()


@pytest.fixture(scope="session")
def dovecot():
    server = Dovecot()
    yield server
    server.close()


@pytest.fixture
def mailbox(dovecot):
    mailbox = Mailbox(dovecot, f"me{next(_numbers)}@example.com")
    yield mailbox
    mailbox.close()


@pytest.fixture
def connect():
    def connect(user, provider, secret):
        uses = {"dav": ("calendar", "contacts"), "imap": ("mail",), "ics": ("calendar",)}[provider]
        name, sealed = secret.get("username", "feed"), user.app.keyring.encrypt(secret)
        with user.app.writing(user.app.owner_id) as scope:
            accounts.connect(
                scope, accounts.Account(provider=provider, name=name, uses=uses, secret=sealed, connected_at=user.now)
            )
        user.run_until(user.now)
        return user

    return connect
