"""A plug-in's HTTP requests."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

from connectors.services import ProviderError
from secondbrain import PluginError, Response, UnavailableError

_MAX_BYTES, _MAX_REDIRECTS, _SECONDS = 10 * 2**20, 5, 10
_REDIRECTS = (301, 302, 303, 307, 308)


def request(method: str, url: str, *, options: Mapping[str, Any], is_trusted: bool) -> Response:
    """Only a request that `is_trusted` reaches private addresses. A redirect elsewhere loses that, and its headers."""
    from connectors import http_client  # Slow to import.

    for _ in range(_MAX_REDIRECTS + 1):
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError
            with http_client.client(public_only=not is_trusted) as http:
                answer = http_client.call(
                    http, method, url, max_bytes=_MAX_BYTES, seconds=_SECONDS, timeout=_SECONDS, **options
                )
        except ValueError:
            raise PluginError("That is not a web address.") from None
        except ProviderError as error:
            raise (PluginError if error.is_lasting else UnavailableError)(f"{parts.hostname}: {error}.") from None
        if answer.status == 429:
            raise UnavailableError(f"{parts.hostname} is limiting how fast I may ask.")
        if answer.status >= 500:
            raise UnavailableError(f"{parts.hostname} is not working just now (HTTP {answer.status}).")
        if method.upper() != "GET" or answer.status not in _REDIRECTS:
            return Response(status=answer.status, url=url, headers=dict(answer.headers), content=answer.content)
        url = urljoin(url, answer.headers.get("location", ""))
        is_same = url.startswith(f"{parts.scheme}://{parts.netloc}/")
        is_trusted, options = is_trusted and is_same, {"headers": options.get("headers")} if is_same else {}
    raise PluginError("That address redirects too often.")
