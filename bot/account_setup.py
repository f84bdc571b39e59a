"""Connects an account, for the command line and for the page. Nothing is stored until its provider has accepted it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import get_args
from urllib.parse import urlsplit

from bot.wiring import App
from connectors import known_hosts, public_hosts, smtp
from connectors.http_client import Json
from connectors.imap import Imap
from connectors.keyring import Services
from connectors.services import ProviderError
from store.accounts import accounts
from store.accounts.accounts import Account, Provider, Use
from store.errors import UserError
from store.messages.wording import join_words

USES: dict[Provider, tuple[Use, ...]] = {
    "google": get_args(Use),
    "microsoft": get_args(Use),
    "dav": ("calendar", "contacts"),
    "imap": ("mail",),
    "ics": ("calendar",),
}
_OAUTH_SETTINGS = {
    "client_id": "CLIENT_ID",
    "client_secret": "CLIENT_SECRET",
    "tenant": "TENANT",
    "stand_in": "API_URL",
}


@dataclass(frozen=True)
class Login:
    provider: Provider
    name: str
    secret: Json
    uses: tuple[Use, ...]
    notes: tuple[str, ...] = ()
    """What the user should know once it is connected."""


def _parse_address(text: str, *schemes: str) -> str:
    """Validate a server's address. The first scheme is the default."""
    url = text.strip() if "://" in text else f"{schemes[0]}://{text.strip()}"
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        is_valid = False
    if not is_valid:
        forms = " or ".join(f"{scheme}://HOST" for scheme in schemes)
        raise UserError(f"That is not a server's address. Write it as {forms}.")
    return url


def feed_login(text: str) -> Login:
    """A feed's address is its password, so its name shows only the host."""
    url = _parse_address(text, "https", "http", "webcal", "webcals")
    return Login("ics", f"{urlsplit(url).hostname} {sha256(url.encode()).hexdigest()[:4]}", {"url": url}, USES["ics"])


def server_url(provider: Provider, text: str | None, username: str) -> str | None:
    """Return the server that is given, or else the one that a well-known address has."""
    schemes = ("imaps", "imap") if provider == "imap" else ("https", "http")
    url = _parse_address(text, *schemes) if text else None
    if known_hosts.is_outlook(url, username):
        raise UserError(known_hosts.OUTLOOK_ADVICE)
    if url or not (host := known_hosts.find(None, username)):
        return url
    if provider == "dav" and host.caldav is None:
        raise UserError(f"{host.name} gives only mail for an app password. For the rest, connect Google instead.")
    return host.imap if provider == "imap" else host.caldav


def password_advice(url: str) -> str:
    if host := known_hosts.find(url):
        return f"{host.name} takes an app password, not your usual one. Make one at {host.app_passwords}."
    return "With two-step sign-in, as on Nextcloud, it takes an app password."


def dav_login(url: str, username: str, password: str, uses: tuple[Use, ...] = USES["dav"]) -> Login:
    name = f"{username} at {urlsplit(url).hostname}/{urlsplit(url).path.strip('/')}".removesuffix("/")
    return Login("dav", name, {"url": url, "username": username, "password": password}, uses)


def imap_login(url: str, username: str, password: str, *, address: str | None, smtp_url: str | None) -> Login:
    domain, host = (urlsplit(url).hostname or "").removeprefix("imap."), known_hosts.find(url)
    address = address or (username if "@" in username else f"{username}@{domain}")
    smtp_url = _parse_address(smtp_url or (host.smtp if host else smtp.default_url(url)), "smtp", "smtps")
    secret = {"url": url, "username": username, "password": password, "address": address, "smtp_url": smtp_url}
    return Login("imap", address, secret, USES["imap"])


def oauth_client(variables: Mapping[str, str], provider: Provider) -> Json:
    return {key: variables.get(f"{provider.upper()}_{suffix}") for key, suffix in _OAUTH_SETTINGS.items()}


def oauth_login(
    provider: Provider, name: str, secret: Json, *, asked: tuple[Use, ...], granted: tuple[Use, ...]
) -> Login:
    if not granted:
        raise UserError("Nothing was connected, since no access was granted. Try again, and tick the boxes.")
    withheld = [use for use in asked if use not in granted]
    notes = (f"Access was not granted for {join_words(withheld)}. To add it, connect again.",) if withheld else ()
    return Login(provider, name, secret, granted, notes)


def connect(app: App, user_id: int, login: Login, *, public_only: bool = False) -> tuple[Account, list[str]]:
    """Check a login, save it and queue its first sync. Return the account, and the lines to show."""
    secret = {**login.secret, "public_only": public_only}
    account = Account(
        user_id=user_id,
        provider=login.provider,
        name=login.name,
        uses=login.uses,
        secret=app.keyring.encrypt(secret),
        connected_at=app.clock(),
    )
    try:
        uses, notes = _check_mail(app, secret) if login.provider == "imap" else _check_collections(app, account)
    except ProviderError as error:
        raise UserError(f"Nothing was connected: {error}. {_advice(login, error)}") from None
    with app.writing(user_id) as scope:
        earlier = [old for old in accounts.list_all(scope, provider=login.provider) if old.name == login.name]
        kept = {*uses, *(use for old in earlier for use in old.uses)}  # Dropping a use deletes what came of it.
        account = accounts.connect(scope, account.but(uses=tuple(use for use in login.uses if use in kept)))
    return account, [f"Connected {account.label} for {', '.join(uses)}.", *login.notes, *notes]


def _advice(login: Login, error: ProviderError) -> str:
    if str(error) == public_hosts.NOT_PUBLIC:
        return "Only the owner can connect a server on this host's own network."
    if error.reason == "dead" and "password" in login.secret:
        return f"Check the user name and password. {password_advice(login.secret['url'])}"
    return "Check the address, user name and password." if "password" in login.secret else "Check the address."


def _check_mail(app: App, secret: Json) -> tuple[tuple[Use, ...], list[str]]:
    Imap(secret, app.clock).check()
    try:
        smtp.check(secret)
    except ProviderError as error:
        return USES["imap"], [f"I can read its mail, but not send any: {error}. Connect it again with its SMTP server."]
    return USES["imap"], []


def _check_collections(app: App, account: Account) -> tuple[tuple[Use, ...], list[str]]:
    """Return the uses that an account really has, and a line for each that it lacks."""
    if account.provider not in ("dav", "ics"):
        return account.uses, []
    with app.reading(account.user_id) as scope:
        zone = scope.local.zone
    with app.keyring.open_services(account, zone) as services:
        if account.provider == "dav":
            return _served_uses(services)
        assert services.calendars is not None
        services.calendars.changes(services.calendars.collections()[0], {})
    return account.uses, []


def _served_uses(services: Services) -> tuple[tuple[Use, ...], list[str]]:
    uses: list[Use] = []
    notes, errors = [], []
    for use, service in zip(USES["dav"], (services.calendars, services.contacts), strict=True):
        noun = "calendar" if use == "calendar" else "address book"
        try:
            if service and not service.collections():
                notes.append(f"It has no {noun} yet.")
            uses += [use] if service else []
        except ProviderError as error:
            if not (error.is_lasting or error.reason == "dead"):
                raise
            errors.append(error)
            notes.append(f"I found no {noun} there: {error}.")
    if not uses:
        raise errors[0]
    return tuple(uses), notes
