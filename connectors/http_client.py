"""HTTP for every provider: deadlines, a size limit, waiting when told to, and failures sorted by what to do."""

import json
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2

from connectors import public_hosts
from connectors.formats.batch import EntryError
from connectors.services import ProviderError

Json = dict[str, Any]

MAX_PAGES = 2000
_READ_SECONDS, _TOTAL_SECONDS = 20, 120
_MAX_BYTES = 100 * 2**20
_MAX_WAIT = 5.0
_TRIES = 3
# Google gives these as 403, though they are no refusal of the request itself.
_RATE_LIMITED = re.compile(rb'(?i)"(?:(?:user)?rate_?limit|daily_?limit|quota)_?exceeded"')
_NOT_ENABLED = re.compile(rb"accessNotConfigured|SERVICE_DISABLED")


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: httpx2.Headers
    content: bytes

    @property
    def json(self) -> Json:
        with parsing():
            return dict(json.loads(self.content or "{}"))

    def raise_for_status(self) -> "HttpResponse":
        if self.status < 300:
            return self
        if self.status == 401:
            raise ProviderError("dead", "it refuses the sign-in")
        if self.status in (404, 410):
            raise ProviderError("gone", f"it has no such thing (HTTP {self.status})")
        if self.status in (409, 412):
            raise ProviderError("changed", "it has changed there")
        if self.is_throttled:
            raise ProviderError("down", "it is limiting how fast I may ask")
        if self.status == 403 and _NOT_ENABLED.search(self.content):
            raise ProviderError("down", "one of its APIs is not enabled in your Google Cloud project")
        if self.status == 403:
            raise ProviderError("refused", "access to it is denied (HTTP 403)")
        is_unsure = self.status >= 500 or self.status == 408
        raise ProviderError("unsure" if is_unsure else "refused", f"it answered HTTP {self.status}")

    @property
    def is_throttled(self) -> bool:
        return self.status == 429 or (self.status == 403 and bool(_RATE_LIMITED.search(self.content)))


@contextmanager
def parsing() -> Iterator[None]:
    """Turn an answer of unknown shape into a failure of the whole listing, so that it deletes nothing."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, EntryError) as error:
        raise ProviderError("unsure", f"its answer could not be read ({type(error).__name__})") from None


def client(*, public_only: bool = False) -> httpx2.Client:
    """Make a client. One that is `public_only` uses no proxy, which would hide where a request goes."""
    return httpx2.Client(
        timeout=_READ_SECONDS,
        headers={"User-Agent": "SecondBrain"},
        verify=_ssl_context(),
        trust_env=not public_only,
        event_hooks={"request": [lambda request: request.extensions.update(trace=_check_public)] * public_only},
    )


def _check_public(step: str, details: Json) -> None:
    if step == "connection.connect_tcp.started":
        try:
            public_hosts.resolve(details["host"], details["port"])
        except OSError:
            raise ProviderError("down", "it cannot be reached") from None
    elif step == "connection.connect_tcp.complete":
        public_hosts.check_peer(details["return_value"].get_extra_info("socket"))


@cache
def _ssl_context() -> ssl.SSLContext:
    """Load the certificates once, as it costs more than an idle sync. httpx2 honours SSL_CERT_FILE and SSL_CERT_DIR."""
    return httpx2.create_ssl_context()


def call(
    http: httpx2.Client,
    method: str,
    url: str,
    *,
    max_bytes: int = _MAX_BYTES,
    seconds: float | None = None,
    **options: Any,
) -> HttpResponse:
    """Make a request, retrying if it is throttled, which is safe since it was not acted on."""
    for tries_left in reversed(range(_TRIES)):
        response = _request_once(
            http, method, url, options=options, max_bytes=max_bytes, seconds=seconds or _TOTAL_SECONDS
        )
        try:
            wait = float(response.headers.get("retry-after", 1))
        except ValueError:
            wait = _MAX_WAIT + 1
        if not response.is_throttled or not tries_left or not 0 <= wait <= _MAX_WAIT:
            break
        time.sleep(wait)
    return response


def _request_once(
    http: httpx2.Client, method: str, url: str, options: Json, *, max_bytes: int, seconds: float
) -> HttpResponse:
    content, deadline = bytearray(), time.monotonic() + seconds
    try:
        with http.stream(method, url, **options) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > max_bytes or time.monotonic() > deadline:
                    raise ProviderError("unsure", "its answer is too large or too slow")
            return HttpResponse(response.status_code, response.headers, bytes(content))
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        reason = "its certificate is not trusted" if "CERTIFICATE" in str(error).upper() else "it cannot be reached"
        raise ProviderError("down", reason) from None
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError):
        raise ProviderError("refused", "that is not a web address") from None
    except httpx2.HTTPError as error:
        raise ProviderError("unsure", f"the connection was lost ({type(error).__name__})") from None
