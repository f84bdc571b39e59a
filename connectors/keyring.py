"""Opens an account's services from its stored secret. Providers' modules are imported only when one is opened."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from connectors import known_hosts
from connectors.services import Calendars, Contacts, Files, Mailbox, ProviderError, Subscriptions
from store.accounts import accounts
from store.accounts.accounts import Account
from store.db.engine import Database
from store.db.scope import Scope
from store.time.schedules import Clock

if TYPE_CHECKING:
    import httpx2
    from cryptography.fernet import Fernet


@dataclass(frozen=True)
class Services:
    calendars: Calendars | None = None
    contacts: Contacts | None = None
    mailbox: Mailbox | None = None
    files: Files | None = None
    subscriptions: Subscriptions | None = None


class Keyring:
    def __init__(self, database: Database, clock: Clock, key: Callable[[], str], public_url: str | None = None) -> None:
        self.database, self.clock, self._key = database, clock, key
        self.public_url = public_url if public_url and public_url.startswith("https:") else None
        """Where providers can announce changes. They insist on HTTPS."""

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        # The key may be a phrase that someone chose, so it is stretched.
        stretched = hashlib.scrypt(self._key().encode(), salt=b"second-brain", n=2**14, r=8, p=1, dklen=32)
        return Fernet(base64.urlsafe_b64encode(stretched))

    def encrypt(self, secret: dict[str, Any]) -> str:
        return self._cipher.encrypt(json.dumps(secret).encode()).decode()

    def decrypt(self, sealed: str) -> dict[str, Any]:
        from cryptography.fernet import InvalidToken

        try:
            return dict(json.loads(self._cipher.decrypt(sealed)))
        except InvalidToken:
            raise ProviderError("dead", "it was saved under another SECONDBRAIN_SECRET_KEY") from None

    @contextmanager
    def open_services(self, account: Account, zone: ZoneInfo) -> Iterator[Services]:
        from connectors import http_client

        secret = self.decrypt(account.secret)
        with http_client.client(public_only=secret.get("public_only", False)) as http:
            services = self._services(http, account, secret, zone=zone)
            uses = {"calendars": "calendar", "contacts": "contacts", "mailbox": "mail", "files": "files"}
            yield replace(services, **{name: None for name, use in uses.items() if use not in account.uses})

    def _services(self, http: "httpx2.Client", account: Account, secret: dict[str, Any], zone: ZoneInfo) -> Services:
        clock, name = self.clock, account.name
        if account.provider == "imap":
            from connectors.imap import Imap

            return Services(mailbox=Imap(secret, clock))
        if account.provider in ("dav", "ics"):
            from connectors.dav.client import Dav
            from connectors.dav.services import DavCalendars, DavContacts, Feed

            if account.provider == "ics":
                return Services(Feed(http, secret["url"], zone))
            caldav, carddav = (Dav(http, url, secret) for url in known_hosts.dav_urls(secret["url"]))
            return Services(DavCalendars(caldav, zone, clock), DavContacts(carddav))

        from connectors.oauth import Session

        session = Session(http, account.provider, secret, on_change=partial(self._save_secret, account))
        if account.provider == "google":
            from connectors.google.calendars import GoogleCalendars
            from connectors.google.channels import GoogleChannels
            from connectors.google.services import Drive, Gmail, GoogleContacts

            return Services(
                calendars=GoogleCalendars(session, zone, clock),
                contacts=GoogleContacts(session),
                mailbox=Gmail(session, name, clock),
                files=Drive(session),
                subscriptions=GoogleChannels(session, clock),
            )

        from connectors.microsoft.calendars import OutlookCalendars
        from connectors.microsoft.services import OneDrive, OutlookContacts, OutlookMail
        from connectors.microsoft.subscriptions import GraphSubscriptions

        return Services(
            calendars=OutlookCalendars(session, name, zone=zone, clock=clock),
            contacts=OutlookContacts(session),
            mailbox=OutlookMail(session, name, clock),
            files=OneDrive(session),
            subscriptions=GraphSubscriptions(session, clock),
        )

    def _save_secret(self, account: Account, secret: dict[str, Any]) -> None:
        with self.database.write() as connection:
            accounts.update(Scope(connection, account.user_id, self.clock()), account.id, secret=self.encrypt(secret))
