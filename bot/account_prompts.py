"""Walks the user through connecting an account in a terminal."""

import getpass
import re
import sys
from dataclasses import dataclass

from bot import account_setup, oauth_callback
from bot.account_setup import Login
from bot.wiring import App
from connectors import http_client, known_hosts
from connectors.formats import textfiles
from connectors.oauth import Session, SignIn
from connectors.services import ProviderError
from routines.sync import runner
from store.accounts import accounts
from store.accounts.accounts import Provider, Use
from store.errors import UserError

_OAUTH_HELP = {
    "google": """\
Google needs an OAuth client of your own. At https://console.cloud.google.com/ make a project, enable the Calendar,
People, Gmail and Drive APIs, and create a client of the type "Desktop app".""",
    "microsoft": """\
Microsoft needs an app registration of your own. At https://entra.microsoft.com/ register one for any organisation and
personal accounts, add the platform "Mobile and desktop" with the redirect http://localhost, and allow public client
flows. A personal account has no directory to register it in until you sign up for Azure, which is free.""",
}
_TESTING_WARNING = (
    "Warning: while your Google app is in Testing, its grant ends after seven days. Publish the app first."
)


@dataclass(frozen=True)
class ConnectFlags:
    url: str | None
    username: str | None
    password_stdin: bool
    smtp_url: str | None
    address: str | None
    client_id: str | None
    use: str | None
    device_code: bool


def connect(app: App, provider: Provider, flags: ConnectFlags) -> None:
    if provider == "dav" and re.search(r"(?i)^webcals?:|\.ics(\?|$)", flags.url or "") and not flags.username:
        provider = "ics"
    uses = _parse_uses(provider, flags.use)
    if provider in _OAUTH_HELP:
        login = _oauth_login(app, provider, flags, uses=uses)
    elif provider == "ics":
        login = account_setup.feed_login(_require(flags.url, "The feed's address", "--url"))
    else:
        login = _password_login(provider, flags, uses)
    account, lines = account_setup.connect(app, app.owner_id, login)
    print(*lines, sep="\n")
    if outcome := runner.sync_account(app.keyring, account):
        print(outcome.text)
    with app.reading(app.owner_id) as scope:
        default = accounts.default_calendar(scope)
    if default and default.account_id == account.id:
        print(f"New events go to {default.name}. To change that, say /accounts.")


def _parse_uses(provider: Provider, text: str | None) -> tuple[Use, ...]:
    offered = account_setup.USES[provider]
    wanted = set(re.findall(r"\w+", text.lower())) if text else set(offered)
    if not wanted or not wanted <= set(offered):
        raise UserError(f"--use is {text!r}. For {provider}, give some of: {', '.join(offered)}.")
    return tuple(use for use in offered if use in wanted)


def _require(value: str | None, question: str, flag: str) -> str:
    if not value and sys.stdin.isatty():
        value = (getpass.getpass if "assword" in question or "ecret" in question else input)(f"{question}: ")
    if not value:
        raise UserError(f"{question} is missing. Give it with {flag}.")
    return value


def _password_login(provider: Provider, flags: ConnectFlags, uses: tuple[Use, ...]) -> Login:
    username = _require(flags.username or flags.address, "Your email address or user name", "--username").strip()
    url = account_setup.server_url(provider, flags.url, username)
    url = url or account_setup.server_url(provider, _require(None, "The server's address", "--url"), username)
    assert url is not None
    piped = textfiles.decode(sys.stdin.buffer.read()).strip("\n") if flags.password_stdin else None
    if known_hosts.find(url) and not piped:
        print(account_setup.password_advice(url))
    password = _require(piped, "The password", "--password-stdin")
    if provider == "dav":
        return account_setup.dav_login(url, username, password, uses=uses)
    return account_setup.imap_login(url, username, password, address=flags.address, smtp_url=flags.smtp_url)


def _oauth_login(app: App, provider: Provider, flags: ConnectFlags, uses: tuple[Use, ...]) -> Login:
    secret = account_setup.oauth_client(app.oauth_clients, provider)
    if flags.device_code and provider == "google":
        raise UserError(
            "Google's device codes cannot be used for mail. Leave out --device-code: no browser is needed here."
        )
    if not (client_id := flags.client_id or secret["client_id"]):
        print(_OAUTH_HELP[provider])
    secret["client_id"] = _require(client_id, "The client id", f"--client-id or {provider.upper()}_CLIENT_ID")
    if provider == "google":
        secret["client_secret"] = _require(secret["client_secret"], "The client secret", "GOOGLE_CLIENT_SECRET")
        print(_TESTING_WARNING)
    with http_client.client() as http:
        session = Session(http, provider, secret, lambda _: None)
        sign_in = SignIn(session, uses)
        try:
            if flags.device_code:
                name, granted = sign_in.by_device_code(print)
            else:
                name, granted = oauth_callback.sign_in_by_browser(sign_in, session.provider.loopback)
        except ProviderError as error:
            raise UserError(f"Nothing was connected: {error}. Run it again.") from None
    return account_setup.oauth_login(provider, name, session.secret, asked=uses, granted=granted)
