"""OAuth for Google and Microsoft: signing in with PKCE or a device code, and calling their APIs with the grant."""

import base64
import hashlib
import json
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from connectors import http_client
from connectors.http_client import HttpResponse, Json
from connectors.services import ProviderError
from store.accounts.accounts import Use
from store.errors import UserError


@dataclass(frozen=True)
class OAuthProvider:
    authorize_url: str
    token_url: str
    identity_scopes: str
    scopes: Mapping[Use, str]
    authorize_params: Mapping[str, str]
    loopback: str
    device_url: str | None = None


_GOOGLE, _MICROSOFT = "https://www.googleapis.com/auth/", "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/"
PROVIDERS = {
    "google": OAuthProvider(
        authorize_url="https://accounts.google.com/o/oauth2/v2/auth",
        token_url="https://oauth2.googleapis.com/token",
        identity_scopes="openid email",
        scopes={
            "calendar": f"{_GOOGLE}calendar.events {_GOOGLE}calendar.calendarlist.readonly",
            "contacts": f"{_GOOGLE}contacts.readonly",
            "mail": f"{_GOOGLE}gmail.modify",
            "files": f"{_GOOGLE}drive.metadata.readonly",
        },
        authorize_params={"access_type": "offline", "prompt": "consent"},
        loopback="127.0.0.1",
    ),
    "microsoft": OAuthProvider(
        authorize_url=f"{_MICROSOFT}authorize",
        token_url=f"{_MICROSOFT}token",
        identity_scopes="openid email profile offline_access",
        scopes={
            "calendar": "Calendars.ReadWrite",
            "contacts": "Contacts.Read",
            "mail": "Mail.ReadWrite Mail.Send",
            "files": "Files.Read",
        },
        authorize_params={"prompt": "select_account"},
        loopback="localhost",
        device_url=f"{_MICROSOFT}devicecode",
    ),
}
_DECLINED = "The sign-in was declined, so nothing was connected. Try again, and allow access."
_NOT_THE_END = "That is not the address at which this sign-in ended. Nothing was connected; try again."
_ADMIN_CONSENT = (
    "Your organisation lets only an administrator approve apps. Ask one to grant admin consent to the app's "
    "permissions at entra.microsoft.com, and then try again."
)
_PERSONAL = (
    "The app's registration does not take personal Microsoft accounts. Set its supported account types to include "
    "them, and leave MICROSOFT_TENANT unset."
)
_REFUSALS = {  # Microsoft sends its own code beside a general one, so those come first.
    **dict.fromkeys(("AADSTS90094", "AADSTS90095", "AADSTS65001"), _ADMIN_CONSENT),
    "AADSTS50194": "The app is registered for one organisation only. Set MICROSOFT_TENANT to its directory (tenant) "
    "id, or make the registration multi-tenant.",
    "AADSTS9002331": "The app is registered for personal accounts only. Set MICROSOFT_TENANT to consumers.",
    **dict.fromkeys(("AADSTS50020", "AADSTS500200", "not enabled for consumers"), _PERSONAL),
    "AADSTS7000218": "Switch on “Allow public client flows” in the app's registration, and try again.",
    "AADSTS530035": "This tenant blocks device codes, so leave out --device-code.",
    "access_denied": _DECLINED,
    "authorization_declined": _DECLINED,
    "expired_token": "The code has expired, so nothing was connected. Run it again for a new one.",
    "invalid_client": "The provider does not accept that client. Check the client id and secret, and try again.",
}
_MAX_FAILED_POLLS = 3


def _explain(text: str) -> str | None:
    return next((message for code, message in _REFUSALS.items() if re.search(rf"\b{code}\b", text)), None)


def _sign_in_error(response: Json) -> UserError:
    error = response.get("error", "no lasting grant was given")
    general = f"The sign-in was refused ({error}). Check the client's settings, and try again."
    return UserError(_explain(f"{error} {response.get('error_description')}") or general)


def _query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.strip().partition("?")[2].partition("#")[0]))


class Session:
    """Calls an API with the client and tokens in `secret`. A `stand_in` there is an origin that replaces all hosts."""

    def __init__(self, http: httpx2.Client, provider: str, secret: Json, on_change: Callable[[Json], None]) -> None:
        self.provider, self.secret = PROVIDERS[provider], secret
        self._http, self._on_change = http, on_change

    def address(self, url: str) -> str:
        parts = urlsplit(url.replace("{tenant}", self.secret.get("tenant") or "common"))
        stand_in = self.secret.get("stand_in")
        return f"{stand_in}{parts._replace(scheme='', netloc='').geturl()}" if stand_in else parts.geturl()

    def post(self, url: str, **form: str) -> Json:
        client = {name: self.secret[name] for name in ("client_id", "client_secret") if self.secret.get(name)}
        response = http_client.call(self._http, "POST", self.address(url), data={**client, **form})
        return response.json if response.status in (400, 401) else response.raise_for_status().json

    def store_tokens(self, grant: Json) -> None:
        """Save a grant's tokens. Microsoft gives a new refresh token each time, and Google only at first."""
        tokens: Json = {name: grant[name] for name in ("access_token", "refresh_token") if name in grant}
        self.secret = {**self.secret, **tokens}
        self._on_change(self.secret)

    def _refresh(self) -> None:
        token = self.secret["refresh_token"]
        try:
            grant = self.post(self.provider.token_url, grant_type="refresh_token", refresh_token=token)
        except ProviderError as error:  # Whatever became of this, the request that it was for has not been made.
            raise ProviderError("down", str(error)) from None
        if "access_token" not in grant:
            is_temporary = grant.get("error") == "temporarily_unavailable"
            raise ProviderError("down" if is_temporary else "dead", "its grant has expired or been revoked")
        self.store_tokens(grant)

    def call(self, method: str, url: str, headers: Mapping[str, str] | None = None, **options: Any) -> HttpResponse:
        """Make a request, refreshing the access token only once it is refused."""
        for is_fresh in (False, True):
            bearer = {**(headers or {}), "Authorization": f"Bearer {self.secret.get('access_token')}"}
            response = http_client.call(self._http, method, self.address(url), headers=bearer, **options)
            if response.status != 401 or is_fresh:
                break
            self._refresh()
        return response


class SignIn:
    def __init__(self, session: Session, uses: tuple[Use, ...], nonces: tuple[str, str] | None = None) -> None:
        """Pass an earlier sign-in's `nonces` to finish it."""
        self._session, self._uses, self._service = session, uses, session.provider
        self._scope = " ".join((self._service.identity_scopes, *(self._service.scopes[use] for use in uses)))
        self.nonces = self._state, self._verifier = nonces or (secrets.token_urlsafe(16), secrets.token_urlsafe(48))

    def link(self, redirect: str) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self._verifier.encode()).digest()).decode().rstrip("=")
        params = {"client_id": self._session.secret["client_id"], "response_type": "code", "redirect_uri": redirect}
        params |= {"scope": self._scope, "state": self._state}
        params |= {"code_challenge": challenge, "code_challenge_method": "S256", **self._service.authorize_params}
        return f"{self._session.address(self._service.authorize_url)}?{urlencode(params)}"

    def has_our_state(self, final_url: str) -> bool:
        return _query_of(final_url).get("state") == self._state

    def finish(self, redirect: str, final_url: str) -> tuple[str, tuple[Use, ...]]:
        """Exchange the code in the browser's final URL, and return the account's name and its granted uses."""
        params = _query_of(final_url)
        if not self.has_our_state(final_url):  # Microsoft shows some errors on its own page, and those get pasted.
            raise UserError(_explain(final_url) or _NOT_THE_END)
        if "code" not in params:
            raise _sign_in_error(params)
        proof = {"code": params["code"], "code_verifier": self._verifier, "redirect_uri": redirect}
        return self._complete(self._session.post(self._service.token_url, grant_type="authorization_code", **proof))

    def by_device_code(self, show: Callable[[str], None]) -> tuple[str, tuple[Use, ...]]:
        device = self._session.post(self._service.device_url or "", scope=self._scope)
        if "device_code" not in device:
            raise _sign_in_error(device)
        show(f"On any device, open {device['verification_uri']} and enter the code {device['user_code']}")
        wait, grant = float(device.get("interval", 5)), {"error": "authorization_pending"}
        while grant.get("error") in ("authorization_pending", "slow_down"):
            wait += 5 * (grant["error"] == "slow_down")
            grant = self._poll(device["device_code"], wait)
        return self._complete(grant)

    def _poll(self, code: str, wait: float, tries: int = _MAX_FAILED_POLLS) -> Json:
        """Ask for the grant after a wait. The user may be half way through, so a brief failure is retried."""
        time.sleep(wait)
        try:
            grant_type = "urn:ietf:params:oauth:grant-type:device_code"
            return self._session.post(self._service.token_url, grant_type=grant_type, device_code=code)
        except ProviderError:
            if tries == 1:
                raise
            return self._poll(code, wait, tries - 1)

    def _complete(self, grant: Json) -> tuple[str, tuple[Use, ...]]:
        if "refresh_token" not in grant:
            raise _sign_in_error(grant)
        self._session.store_tokens(grant)
        with http_client.parsing():  # The token came straight from its issuer, so its signature needs no check.
            claims = json.loads(base64.urlsafe_b64decode(grant["id_token"].split(".")[1] + "=="))
            name = claims.get("email") or claims["preferred_username"]
        scope = str(grant.get("scope", self._scope)).lower()
        needed = {use: self._service.scopes[use].lower().split() for use in self._uses}
        return name.lower(), tuple(use for use in needed if all(part in scope for part in needed[use]))


def paginate(get: Callable[[Json | None], Json], next_field: str) -> Iterator[Json]:
    """Yield each page, passing `get` the one before. A page may be empty and still not be the last."""
    page = None
    for _ in range(http_client.MAX_PAGES):
        yield (page := get(page))
        if not page.get(next_field):
            return
    raise ProviderError("unsure", "its listing has no end")
