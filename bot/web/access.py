"""Who a request is from: the bearer token, or the cookie that a one-time link was traded for."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from fastapi import Request, Response

from bot.web.rate_limit import RateLimiter
from bot.wiring import App
from gateway.plugins import background
from store.accounts import tokens
from store.db.scope import Scope

_COOKIE = "second_brain"


class RateLimitError(Exception):
    pass


def _client_ip(request: Request) -> str:
    return request.client.host if request.client else ""


class Access:
    def __init__(self, app: App, web_token: str) -> None:
        self._app = app
        self._web_token = web_token.encode()
        self._token_limiter, self._code_limiter = RateLimiter(app.clock, 100), RateLimiter(app.clock, 10)

    def is_our_host(self, request: Request) -> bool:
        """Check the Host header. Another site may have pointed its own name at us, but cannot do so with a number."""
        try:
            host = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            return host in ("localhost", urlsplit(self._app.site.url).hostname) or bool(ipaddress.ip_address(host))
        except ValueError:
            return False

    def user(self, request: Request) -> int | None:
        if header := request.headers.get("authorization"):
            if self._token_limiter.is_blocked(_client_ip(request)):
                raise RateLimitError
            if self._has_web_token(request):
                return self._app.owner_id
            self._token_limiter.record_failure(_client_ip(request), header)
        if session := request.cookies.get(_COOKIE):
            with self._app.database.read() as connection:
                return tokens.user_id_for(connection, "session", session, self._app.clock())
        return None

    def plugin_user(self, request: Request, name: str) -> int | None:
        """Return the user whose token for a plug-in a request bears."""
        if self._token_limiter.is_blocked(_client_ip(request)):
            raise RateLimitError
        scheme, _, token = (header := request.headers.get("authorization", "")).partition(" ")
        user_id = (
            background.user_for_token(self._app.plugins, name, token.strip()) if scheme.lower() == "bearer" else None
        )
        if user_id is None and header:
            self._token_limiter.record_failure(_client_ip(request), header)
        return user_id

    def is_forged(self, request: Request) -> bool:
        """Whether a browser says that another site made it send this. Only our own page may change anything."""
        if request.method in ("GET", "HEAD") or self._has_web_token(request):
            return False
        if source := request.headers.get("sec-fetch-site"):
            return source not in ("same-origin", "none")
        origin = request.headers.get("origin")
        ours = (request.headers.get("host"), urlsplit(self._app.site.url).netloc)
        return origin is not None and origin.partition("://")[2] not in ours

    def is_valid_code(self, code: str, request: Request) -> bool:
        if self._code_limiter.is_blocked(_client_ip(request)):
            raise RateLimitError
        with self._app.database.read() as connection:
            if tokens.user_id_for(connection, "sign-in", code, self._app.clock()) is not None:
                return True
        self._code_limiter.record_failure(_client_ip(request), code)
        return False

    def sign_in(self, code: str, request: Request, response: Response, *, once: str) -> bool:
        """Redeem the code, and set the cookie on `response`.

        A browser drops the answer to a first tap when there is a second. So the form that redeemed the code, which is
        known by its `once`, may be sent again for a minute.
        """
        if self._code_limiter.is_blocked(_client_ip(request)):
            raise RateLimitError
        with self._app.database.write() as connection:
            now, form = self._app.clock(), f"{code} {once}"
            if (user_id := tokens.redeem(connection, "sign-in", code, now)) and once:
                tokens.keep(Scope(connection, user_id, now), "second tap", form)
            user_id = user_id or tokens.user_id_for(connection, "second tap", form, now)
        if user_id is None:
            self._code_limiter.record_failure(_client_ip(request), code)
        else:
            self.start_session(user_id, request, response)
        return user_id is not None

    def start_session(self, user_id: int, request: Request, response: Response) -> None:
        with self._app.writing(user_id) as scope:
            session = tokens.issue(scope, "session")
        response.set_cookie(
            _COOKIE,
            session,
            max_age=int(tokens.LIFETIMES["session"].total_seconds()),
            httponly=True,
            samesite="lax",
            secure=request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:"),
        )

    def sign_out(self, request: Request, response: Response, *, everywhere: bool) -> None:
        with self._app.database.write() as connection:
            now = self._app.clock()
            user_id = tokens.redeem(connection, "session", request.cookies.get(_COOKIE, ""), now)
            if user_id and everywhere:
                for purpose in ("session", "sign-in", "second tap"):
                    tokens.revoke_all(Scope(connection, user_id, now), purpose)
        response.delete_cookie(_COOKIE)

    def _has_web_token(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode("latin-1"), self._web_token)
