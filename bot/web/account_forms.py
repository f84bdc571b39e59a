"""Turns the page's forms for connecting an account into logins."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bot import account_setup
from bot.account_setup import Login
from bot.wiring import App
from connectors import http_client, known_hosts
from connectors.oauth import Session, SignIn
from connectors.services import ProviderError
from store.accounts import users
from store.accounts.accounts import Provider
from store.errors import UserError

_DEAD_END_PORT = 53682
"""A sign-in ends at this port of the user's own device. Nothing answers there, and they paste the address back."""
_TYPED: tuple[Provider, ...] = ("dav", "imap")
_NO_SERVER = "I don't know the servers of that address. Fill in at least one under “Another server”."
_EXPIRED = "That sign-in cannot be finished. Begin it again."


def connect(app: App, user_id: int, form: dict[str, str]) -> tuple[list[str], list[str]]:
    """Connect what a form describes, and return the lines to show and the errors. Of two logins, one may fail."""
    with app.reading(user_id) as scope:
        public_only = "pending" not in form and not users.get(scope.connection, user_id).is_owner
    logins = [_finish_sign_in(app, user_id, form)] if "pending" in form else _typed_logins(form)
    lines, errors = [], []
    for login in logins:
        try:
            lines += account_setup.connect(app, user_id, login, public_only=public_only)[1]
        except UserError as error:
            errors.append(
                f"{'Mail' if login.provider == 'imap' else 'Calendars'}: {error}" if logins[1:] else str(error)
            )
    return lines, errors


def _typed_logins(form: dict[str, str]) -> list[Login]:
    password, form = form.get("password", ""), {name: text.strip() for name, text in form.items()}
    if "feed" in form:
        return [account_setup.feed_login(form["feed"])]
    address = form.get("address", "")
    if not ((username := form.get("username") or address) and password):
        raise UserError("Fill in the address and the password.")
    dav_url, imap_url = _servers(form, address)
    logins = [account_setup.dav_login(dav_url, username, password)] if dav_url else []
    if imap_url:
        own = address if "@" in address else None
        logins.append(
            account_setup.imap_login(imap_url, username, password, address=own, smtp_url=form.get("smtp_url"))
        )
    if not logins:
        raise UserError(_NO_SERVER if form.keys() & {"calendars", "mail"} else "Tick what to connect.")
    if left := next(
        (name for name, url in (("calendars", dav_url), ("mail", imap_url)) if name in form and not url), None
    ):
        logins[0] = replace(logins[0], notes=(f"I know of no server for your {left}, so that is not connected.",))
    return logins


def _servers(form: dict[str, str], address: str) -> tuple[str | None, str | None]:
    """Return the calendar and mail servers: as named, or for what is ticked, those of a well-known provider."""
    dav, imap = (
        account_setup.server_url(provider, text, address) if (text := form.get(f"{provider}_url")) else None
        for provider in _TYPED
    )
    if known_hosts.is_outlook(dav or imap, address):
        raise UserError(known_hosts.OUTLOOK_ADVICE)
    if host := known_hosts.find(dav or imap, address):
        dav, imap = (
            dav or (host.caldav if "calendars" in form else None),
            imap or (host.imap if "mail" in form else None),
        )
    return dav, imap


@contextmanager
def _session(app: App, provider: Provider) -> Iterator[tuple[Session, str]]:
    """Yield a session with the owner's OAuth client, and the address at which its sign-in ends."""
    client = account_setup.oauth_client(app.oauth_clients, provider)
    with http_client.client() as http:
        session = Session(http, provider, client, lambda _: None)
        yield session, f"http://{session.provider.loopback}:{_DEAD_END_PORT}"


def begin_sign_in(app: App, user_id: int, provider: Provider) -> dict[str, str]:
    """Return the provider's link, and what finishing needs. That is kept in the form, encrypted."""
    with _session(app, provider) as (session, redirect):
        sign_in = SignIn(session, account_setup.USES[provider])
        pending = app.keyring.encrypt({"signing_in": user_id, "provider": provider, "nonces": sign_in.nonces})
        return {"link": sign_in.link(redirect), "pending": pending}


def _finish_sign_in(app: App, user_id: int, form: dict[str, str]) -> Login:
    try:
        pending = app.keyring.decrypt(form["pending"])
    except (ProviderError, ValueError):
        raise UserError(_EXPIRED) from None
    if pending.get("signing_in") != user_id:
        raise UserError(_EXPIRED)
    provider, uses = pending["provider"], account_setup.USES[pending["provider"]]
    with _session(app, provider) as (session, redirect):
        try:
            name, granted = SignIn(session, uses, tuple(pending["nonces"])).finish(redirect, form.get("final_url", ""))
        except ProviderError as error:
            raise UserError(f"Nothing was connected: {error}. Try again.") from None
    return account_setup.oauth_login(provider, name, session.secret, asked=uses, granted=granted)
