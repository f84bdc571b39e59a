"""Fetches a web page's title and readable text. Only public addresses are ever connected to."""

import http.client
import re
import socket
import ssl
import threading
from contextlib import suppress
from time import monotonic
from urllib.parse import quote, urljoin, urlsplit

from connectors import html_text, public_hosts
from connectors.html_text import TitledText
from connectors.services import ProviderError
from store.text import clean_text

_TIMEOUT_SECONDS, _MAX_BYTES, _MAX_CHARACTERS, _MAX_REDIRECTS = 15, 2 * 2**20, 100_000, 5


def _connect(host: str, port: int, seconds: float) -> socket.socket:
    """Connect to a public host. Its name is resolved once, so the address that was checked is the one used."""
    address = min(public_hosts.resolve(host, port), key=lambda address: ":" in address)
    connection = socket.create_connection((address, port), seconds)
    public_hosts.check_peer(connection)
    return connection


def _cut_off(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _get(url: str, seconds: float) -> tuple[http.client.HTTPResponse, bytes]:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or seconds <= 0:
        raise ProviderError("refused", "it is not a plain web address, or took too long")
    host, is_secure = parts.hostname.encode("idna").decode(), parts.scheme == "https"
    client = http.client.HTTPConnection(host, parts.port or (443 if is_secure else 80))
    client.default_port = 443 if is_secure else 80
    with _connect(host, client.port, seconds) as plain, plain.dup() as handle:
        # A socket's own timeout is per read, which a response that trickles would never meet.
        timer = threading.Timer(seconds, _cut_off, [handle])
        timer.start()
        try:
            client.sock = ssl.create_default_context().wrap_socket(plain, server_hostname=host) if is_secure else plain
            path = quote(parts._replace(scheme="", netloc="", fragment="").geturl() or "/", safe="%/:?&=@+,;$!*'()~")
            client.request("GET", path, headers={"User-Agent": "SecondBrain", "Accept": "text/html, text/plain"})
            response = client.getresponse()
            is_text = response.status == 200 and response.headers.get_content_maintype() == "text"
            return response, response.read(_MAX_BYTES) if is_text else b""
        finally:
            timer.cancel()
            client.close()


def fetch(url: str) -> TitledText:
    deadline = monotonic() + _TIMEOUT_SECONDS
    try:
        for _ in range(_MAX_REDIRECTS + 1):
            response, raw = _get(url, deadline - monotonic())
            if response.status not in (301, 302, 303, 307, 308):
                break
            url = urljoin(url, response.headers.get("location", ""))
    except (OSError, http.client.HTTPException) as error:
        raise ProviderError("down", f"it cannot be reached ({type(error).__name__})") from None
    except ValueError:
        raise ProviderError("refused", "it is not a web address") from None
    if not raw:
        status = response.status
        raise ProviderError("down" if status >= 500 else "refused", f"it gave no text (HTTP {status})")
    declared = re.search(rb"""(?i)charset=["']?([\w-]+)""", raw[:2000])
    charset = response.headers.get_content_charset() or (declared[1].decode() if declared else "utf-8")
    try:
        text = raw.decode(charset, "replace")
    except (LookupError, ValueError):
        text = raw.decode("utf-8", "replace")
    if response.headers.get_content_subtype() != "html":
        return TitledText("", clean_text(text[:_MAX_CHARACTERS]))
    page = html_text.extract(text, main_only=True)
    return TitledText(page.title[:200], page.text[:_MAX_CHARACTERS])
