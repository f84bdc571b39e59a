"""Connecting accounts on the page: well-known hosts, TLS, and what a member may reach."""

import html
import re
import socket
import ssl
from contextlib import closing
from datetime import UTC, datetime

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from bot import account_setup
from connectors import http_client, known_hosts, public_hosts, smtp
from connectors.imap import Imap
from connectors.services import ProviderError
from routines.scheduler import onboarding
from store.accounts import accounts, tokens, users
from store.db import tables
from tests.support import real_servers, web
from tests.support.fake_provider import CLIENT_ID, CLIENT_SECRET
from tests.support.installation import free_port
from tests.support.oauth_accounts import FAKES, consent, serving
from tests.support.real_servers import PASSWORD
from tests.support.user import User


class Visitor:
    """Signed in on the page, as the owner or as a new member."""

    def __init__(self, user, *, is_member=False):
        self.user, self.id, self.browser = user, user.app.owner_id, web.client(user)
        if is_member:
            with user.app.database.write() as connection:
                onboarding.create_defaults(scope := users.create(connection, "Europe/London", user.now))
                self.id = scope.user_id
        with user.app.writing(self.id) as scope:
            self.browser.cookies["second_brain"] = tokens.issue(scope, "session")

    def post(self, page="accounts", **form):
        return html.unescape(self.browser.post(f"/{page}", data=form).text)

    def dav(self, secret, **form):
        usual = {"address": secret["username"], "password": secret["password"], "dav_url": secret["url"]}
        return self.post(**usual | form)

    def mail(self, secret, **form):
        usual = {name: secret[name] for name in ("address", "password", "smtp_url")}
        return self.post(**usual | {"imap_url": secret["url"]} | form)

    @property
    def accounts(self):
        with self.user.app.reading(self.id) as scope:
            return accounts.list_all(scope)


@pytest.fixture
def owner():
    return Visitor(User())


@pytest.fixture
def member(owner):
    return Visitor(owner.user, is_member=True)


def test_an_account_is_connected_checked_and_removed_and_its_password_is_kept_nowhere_in_clear(owner, dav):
    refusal = owner.dav(dav.secret, password="wrong horse")
    assert "app password" in refusal
    assert ("wrong horse" in refusal, dav.secret["url"] in refusal, owner.accounts) == (False, True, [])
    assert "for calendar, contacts." in owner.dav(dav.secret)
    (account,) = owner.accounts
    assert "synced, 0 changes" in owner.post("do", do="accounts.sync", id=account.id, back="system")
    with owner.user.app.database.read() as connection:
        rows = [row for table in tables.metadata.tables.values() for row in connection.execute(table.select())]
    assert "horse" not in str(rows)
    question = owner.post("do", do="accounts.disconnect", id=account.id, back="system")
    owner.post("press", token=re.search(r'value="([^"]+)">Disconnect', question)[1])
    assert owner.accounts == []


def test_a_server_with_no_address_book_is_not_said_to_sync_contacts(owner, dav):
    dav.http.delete("people/")
    assert "It has no address book yet." in owner.dav(dav.secret)
    assert "calendar, no address book · synced" in owner.user.ask("sync now", "/accounts")


def test_a_nextcloud_is_found_from_the_address_of_any_of_its_pages(owner, dav, monkeypatch):
    real, server = http_client.call, dav.secret["url"]

    def call(http, method, url, **options):
        if re.search("/apps/|well-known", url):
            return http_client.HttpResponse(405, {}, b"")
        return real(http, method, url.replace("cloud/remote.php/dav/", ""), **options)

    monkeypatch.setattr(http_client, "call", call)
    assert "for calendar, contacts." in owner.dav(dav.secret, dav_url=f"{server}cloud/index.php/apps/files/?dir=/")


@pytest.mark.parametrize(
    ("address", "hosts"),
    [
        ("Ana@iCloud.com", ["caldav.icloud.com", "contacts.icloud.com", "imap.mail.me.com", "smtp.mail.me.com"]),
        ("ana@fastmail.fm", ["caldav.fastmail.com", "carddav.fastmail.com", "imap.fastmail.com", "smtp.fastmail.com"]),
        ("ana@gmail.com", ["imap.gmail.com", "smtp.gmail.com"]),
        (
            "ana@yahoo.co.uk",
            ["caldav.calendar.yahoo.com", "carddav.address.yahoo.com", "imap.mail.yahoo.com", "smtp.mail.yahoo.com"],
        ),
    ],
)
def test_a_well_known_address_is_enough(owner, monkeypatch, address, hosts):
    urls = []

    def record(_app, _user_id, login, **_):
        secret = login.secret
        urls.extend(
            known_hosts.dav_urls(secret["url"]) if login.provider == "dav" else (secret["url"], secret["smtp_url"])
        )
        return None, []

    monkeypatch.setattr(account_setup, "connect", record)
    owner.post(address=address, password="abcd", calendars="on", mail="on")
    assert [re.split("[/:]+", url)[1] for url in urls] == hosts


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("ana@hotmail.co.uk", "take no password"),
        ("ana@outlook.com", "take no password"),
        ("ana@icloud.com.example.org", "don't know the servers"),
        ("ana@notgmail.com", "don't know the servers"),
    ],
)
def test_an_address_that_cannot_be_connected_says_why(owner, address, words):
    assert words in owner.post(address=address, password="abcd", calendars="on", mail="on")


def test_the_command_line_asks_for_an_app_password_and_no_server(installation):
    done = installation.run("connect", "imap", "--username", "ana@icloud.com")
    assert ("iCloud takes an app password" in done.stdout, "--password-stdin" in done.stderr) == (True, True)


def test_sending_is_tried_on_connecting(owner, mailbox):
    assert "not send any: the SMTP server" in owner.mail(mailbox.secret, smtp_url=f"smtp://127.0.0.1:{free_port()}")
    assert re.search(r"Connected IMAP \S+ for mail\.</p>\s*<form", owner.mail(mailbox.secret))


def test_a_member_cannot_name_the_hosts_own_network(member, dav, mailbox):
    pages = (member.dav(dav.secret), member.mail(mailbox.secret), member.post(feed=f"{dav.secret['url']}a.ics"))
    assert ["Only the owner can connect" in page for page in pages] == [True] * 3
    assert member.accounts == []
    with pytest.raises(ProviderError, match="not a public address"):
        smtp.check({**mailbox.secret, "public_only": True})


def test_a_members_server_is_checked_at_every_sync_and_again_once_connected(member, dav, mailbox, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(public_hosts, "is_public", lambda _: True)
        member.dav(dav.secret), member.mail(mailbox.secret)
    monkeypatch.setattr(public_hosts, "resolve", lambda *_: ["203.0.113.1"])  # The name changes between two lookups.
    member.post("do", do="accounts.sync")
    assert [account.problem for account in member.accounts] == [public_hosts.NOT_PUBLIC] * 2


def test_a_name_that_does_not_resolve_is_no_crash(member, monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert "cannot be reached" in member.post(feed="https://nowhere.example/a.ics")


@pytest.mark.parametrize("provider", FAKES)
def test_a_member_signs_in_by_pasting_the_last_address_and_nobody_else_can_finish_it(provider):
    with serving(provider, lambda: datetime.now(UTC)) as fake:
        client = {"CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": fake.CLIENT[1] and CLIENT_SECRET, "API_URL": fake.url}
        user = User(oauth={f"{provider.upper()}_{name}": value for name, value in client.items() if value})
        owner, member = Visitor(user), Visitor(user, is_member=True)
        page = member.post(provider=provider)
        pending, link = (re.search(pattern, page)[1] for pattern in (r'"pending" value="(.*?)"', r'href="(http.*?)"'))
        final_url = consent(link)
        assert "Begin it again" in owner.post(pending=pending, final_url=final_url)
        assert "not the address" in member.post(pending=pending, final_url="http://[")
        assert "for calendar, contacts, mail, files." in member.post(pending=pending, final_url=final_url)
        assert (len(member.accounts), owner.accounts) == (1, [])


@pytest.fixture
def trust(tmp_path, monkeypatch):
    def trust():
        real_servers.authority().cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        http_client._ssl_context.cache_clear()

    yield trust
    http_client._ssl_context.cache_clear()


@pytest.mark.parametrize("is_upgraded", [False, True], ids=["from the start", "STARTTLS"])
def test_mail_goes_over_tls_and_only_to_a_trusted_certificate(dovecot, mailbox, trust, monkeypatch, is_upgraded):
    monkeypatch.setattr(smtp, "LOOPBACK", ())
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    real_servers.authority().issue_cert("127.0.0.1").configure_cert(context)
    tls = {"tls_context": context, "require_starttls": True} if is_upgraded else {"ssl_context": context}
    tls["authenticator"] = lambda *details: AuthResult(success=details[-1].password == b"secret")
    (server := Controller(mailbox, "127.0.0.1", free_port(), server_hostname="localhost", **tls)).start()
    secure, port = ("", dovecot.port) if is_upgraded else ("s", dovecot.tls_port)
    urls = {"url": f"imap{secure}://127.0.0.1:{port}", "smtp_url": f"smtp{secure}://127.0.0.1:{server.port}"}
    secret = mailbox.secret | urls
    try:
        for check in (Imap(secret, datetime.now).check, lambda: smtp.check(secret)):
            with pytest.raises(ProviderError, match="not trusted"):
                check()
        trust()
        Imap(secret, datetime.now).check()
        smtp.send(secret, ("ana@example.org",), b"Subject: Over TLS\r\n\r\nHello")
        with pytest.raises(ProviderError, match="securely"):  # The mailbox's own server offers no TLS.
            smtp.check(mailbox.secret)
    finally:
        server.stop()
    assert [mail["Subject"] for _, mail in mailbox.received] == ["Over TLS"]


def test_caldav_goes_over_tls_and_only_to_a_trusted_certificate(owner, tmp_path, trust):
    with closing(real_servers.Radicale(tmp_path, ["ana"], tls=True)) as server:
        secret = {"url": server.url, "username": "ana", "password": PASSWORD}
        assert "certificate is not trusted" in owner.dav(secret)
        trust()
        assert "Connected CalDAV" in owner.dav(secret)


@pytest.mark.parametrize("status", [403, 503])
def test_connecting_again_while_calendars_fail_does_not_drop_them(owner, dav, monkeypatch, status):
    owner.dav(dav.secret)
    real = http_client.call

    def call(http, method, url, **options):
        is_failing = b"calendar-home-set" in options["content"]
        return http_client.HttpResponse(status, {}, b"") if is_failing else real(http, method, url, **options)

    monkeypatch.setattr(http_client, "call", call)
    owner.dav(dav.secret)
    assert [account.uses for account in owner.accounts] == [("calendar", "contacts")]


def test_what_is_ticked_and_has_no_server_is_named(owner, dav):
    assert "no server for your mail" in owner.dav(dav.secret, calendars="on", mail="on")
