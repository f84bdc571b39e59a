"""What every call to Graph shares."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from connectors import oauth
from connectors.http_client import HttpResponse, Json
from connectors.oauth import Session
from connectors.services import ProviderError

API = "https://graph.microsoft.com/v1.0/me"
# Without the first, an item's id changes when it moves to another folder.
_PREFER = 'IdType="ImmutableId", outlook.body-content-type="text", odata.maxpagesize=100'
AS_HTML = {"Prefer": 'IdType="ImmutableId"'}


def url(*parts: str) -> str:
    return "/".join((API, *(quote(part, safe="") for part in parts)))


def call(
    session: Session, method: str, address: str, headers: Mapping[str, str] | None = None, **options: Any
) -> HttpResponse:
    if urlsplit(session.address(address))[:2] != urlsplit(session.address(API))[:2]:
        raise ProviderError("refused", "it gave a link to another host")
    response = session.call(method, address, {"Prefer": _PREFER, **(headers or {})}, **options)
    if 400 <= response.status < 500 and b"syncstatenotfound" in response.content.lower():
        raise ProviderError("gone", "its cursor has expired")
    return response.raise_for_status()


def list_all(session: Session, address: str, **params: object) -> tuple[list[Json], str | None]:
    """Fetch every item, and the delta link that gives what changes next."""

    def get(previous: Json | None) -> Json:
        if previous:
            return call(session, "GET", previous["@odata.nextLink"]).json
        return call(session, "GET", address, params=params or None).json

    pages = list(oauth.paginate(get, "@odata.nextLink"))
    return [item for page in pages for item in page["value"]], pages[-1].get("@odata.deltaLink")
