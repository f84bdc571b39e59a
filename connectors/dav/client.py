"""The WebDAV that calendars and address books share: finding collections, and listing what has changed in one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import httpx2

from connectors import http_client
from connectors.http_client import HttpResponse, Json
from connectors.services import ProviderError
from store.accounts.accounts import Collection

_NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "a": "urn:ietf:params:xml:ns:carddav"}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
_COLLECTION_PROPERTIES = (
    "d:resourcetype",
    "d:displayname",
    "d:owner",
    "d:current-user-privilege-set",
    "c:supported-calendar-component-set",
)
_WRITING_RIGHTS = {"all", "write", "write-content"}
_BATCH_SIZE = 100
_MAX_REDIRECTS = 5


@dataclass(frozen=True)
class DavFlavour:
    """The names in which CalDAV and CardDAV differ."""

    well_known: str
    home: str
    kind: str
    multiget: str
    data: str


CALENDARS = DavFlavour("caldav", "c:calendar-home-set", "c:calendar", "c:calendar-multiget", "c:calendar-data")
ADDRESS_BOOKS = DavFlavour(
    "carddav", "a:addressbook-home-set", "a:addressbook", "a:addressbook-multiget", "a:address-data"
)


@dataclass(frozen=True)
class DavResource:
    url: str
    status: int
    element: Element

    def find(self, name: str) -> list[Element]:
        """Find elements among the properties that the server returned successfully."""
        groups = self.element.findall("d:propstat", _NAMESPACES)
        succeeded = (group for group in groups if " 200" in group.findtext("d:status", "", _NAMESPACES))
        return [match for group in succeeded for match in group.findall(f"d:prop/{name}", _NAMESPACES)]

    def text(self, name: str) -> str:
        return next((element.text or "" for element in self.find(name)), "").strip()


@dataclass
class DavChanges:
    texts: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The etag and content of each changed resource, by key."""
    gone: set[str] = field(default_factory=set)
    unchanged: set[str] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)
    """What the server listed, and then would not hand over."""
    cursor: str | None = None
    is_whole: bool = False


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def resource_key(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def resource_url(collection: Collection, key: str) -> str:
    return f"{collection.key.rstrip('/')}/{quote(key, safe='@')}"


class Dav:
    def __init__(self, http: httpx2.Client, url: str, secret: Json) -> None:
        self._http, self.url, self._credentials = http, url, (secret["username"], secret["password"])
        self._auth: httpx2.Auth = httpx2.BasicAuth(*self._credentials)

    def call(self, method: str, url: str, **options: Any) -> tuple[str, HttpResponse]:
        """Make a request, following redirects, and return the URL that responded with its response."""
        for _ in range(_MAX_REDIRECTS):
            self._check_trusted(url)
            response = http_client.call(self._http, method, url, auth=self._auth, **options)
            wants_digest = response.headers.get("www-authenticate", "").lower().startswith("digest")
            if response.status == 401 and wants_digest and isinstance(self._auth, httpx2.BasicAuth):
                self._auth = httpx2.DigestAuth(*self._credentials)
            elif response.status in (301, 302, 303, 307, 308) and "location" in response.headers:
                url = urljoin(url, response.headers["location"])
            else:
                return url, response
        raise ProviderError("refused", "it redirects without end")

    def _check_trusted(self, url: str) -> None:
        """Let the password go only to the host that it was given for, or over TLS to a sibling, as iCloud needs."""
        origin, target = urlsplit(self.url), urlsplit(url)
        domain, host = (origin.hostname or "").partition(".")[2], target.hostname
        is_sibling = domain in ("icloud.com", "fastmail.com") and (host or "").endswith(f".{domain}")
        if is_sibling and target.scheme == "https":
            return
        if host != origin.hostname or origin.scheme == "https" != target.scheme:
            raise ProviderError("refused", f"it sends me on to {host}; if you trust that, connect with its address")

    def _query(self, method: str, url: str, root: str, *, inner: str, depth: int) -> tuple[list[DavResource], Element]:
        body = f'<?xml version="1.0" encoding="utf-8"?><{root} {_XMLNS}>{inner}</{root}>'.encode()
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        url, response = self.call(method, url, content=body, headers=headers)
        try:
            document = ElementTree.fromstring(response.raise_for_status().content)
        except ElementTree.ParseError:
            document = None
        if document is None or response.status != 207:
            raise ProviderError("unsure" if response.status == 207 else "refused", "its answer is not WebDAV's")
        resources = []
        with http_client.parsing():
            for element in document.findall("d:response", _NAMESPACES):
                href = urljoin(url, element.findtext("d:href", "", _NAMESPACES).strip())
                resources.append(
                    DavResource(href, int(element.findtext("d:status", "- 200", _NAMESPACES).split()[1]), element)
                )
        return resources, document

    def properties(self, url: str, depth: int, *names: str) -> list[DavResource]:
        elements = "".join(f"<{name}/>" for name in names)
        return self._query("PROPFIND", url, "d:propfind", inner=f"<d:prop>{elements}</d:prop>", depth=depth)[0]

    def _links(self, url: str, name: str) -> list[str]:
        links = ((owner, link) for owner in self.properties(url, 0, name) for link in owner.find(f"{name}/d:href"))
        return [urljoin(owner.url, (link.text or "").strip()) for owner, link in links]

    def principal(self, flavour: DavFlavour) -> str:
        """Find the user's principal: at the address given, the standard one, or where Nextcloud has it."""
        installation = re.sub(r"/(?:index\.php|apps|login)(?:[/?#].*)?$", "", self.url).rstrip("/")
        *first, last = (
            self.url,
            urljoin(self.url, f"/.well-known/{flavour.well_known}"),
            f"{installation}/remote.php/dav/",
        )
        for url in first:
            try:
                return self._principal_at(url)
            except ProviderError as error:
                if not error.is_lasting or (url == self.url and "sends me on" in str(error)):
                    raise
                refusal = error
        try:
            return self._principal_at(last)
        except ProviderError as error:
            raise (refusal if error.is_lasting else error) from None

    def _principal_at(self, url: str) -> str:
        return next(iter(self._links(url, "d:current-user-principal")), self.url)

    def own_addresses(self) -> list[str]:
        links = self._links(self.principal(CALENDARS), "c:calendar-user-address-set")
        names = [self._credentials[0], *(link.removeprefix("mailto:") for link in links if link.startswith("mailto:"))]
        return [address.lower() for address in names if "@" in address]

    def collections(self, flavour: DavFlavour) -> Iterator[Collection]:
        """List all the user's collections, unless the account's URL is that of one in particular."""
        principal = self.principal(flavour)
        homes = self._links(principal, flavour.home) or [principal]
        resources = [resource for home in homes for resource in self.properties(home, 1, *_COLLECTION_PROPERTIES)]
        use: Literal["calendar", "contacts"] = "calendar" if flavour is CALENDARS else "contacts"
        for resource in [*filter(self._is_named_by_url, resources)] or resources:
            name = resource.text("d:displayname") or resource_key(resource.url.rstrip("/"))
            if resource.status != 200 and _path(resource.url) in map(_path, homes):
                raise ProviderError("unsure", f"it could not list its collections (HTTP {resource.status})")
            if resource.status not in (200, 404):
                yield Collection(use=use, key=resource.url, name=name, problem=f"it answered HTTP {resource.status}")
            components = [kind.get("name") for kind in resource.find("c:supported-calendar-component-set/c:comp")]
            privileges = resource.find("d:current-user-privilege-set/d:privilege/*")
            rights = {privilege.tag.rpartition("}")[2] for privilege in privileges}
            is_usable = flavour is ADDRESS_BOOKS or not components or "VEVENT" in components
            if is_usable and resource.find(f"d:resourcetype/{flavour.kind}"):
                writable, owner = not rights or bool(rights & _WRITING_RIGHTS), resource.text("d:owner/d:href")
                is_own = writable and (not owner or _path(owner) in map(_path, (principal, *homes)))
                yield Collection(use=use, key=resource.url, name=name, writable=writable, is_own=is_own)

    def _is_named_by_url(self, resource: DavResource) -> bool:
        is_typed = len(resource.find("d:resourcetype/*")) > 1 and not resource.find("d:resourcetype/d:principal")
        return is_typed and unquote(resource.url).rstrip("/") == unquote(self.url).rstrip("/")

    def changes(self, flavour: DavFlavour, collection: Collection, etags: Mapping[str, str | None]) -> DavChanges:
        resources, changes = self._list(collection)
        latest = {}
        for resource in resources:
            if resource_key(resource.url) and resource.url.rstrip("/") != collection.key.rstrip("/"):
                latest[resource_key(resource.url)] = resource
            elif resource.status not in (200, 404):
                HttpResponse(resource.status, httpx2.Headers(), b"").raise_for_status()
        changes.gone = {key for key, resource in latest.items() if resource.status == 404}
        changes.unchanged = {key for key in latest if etags.get(key) and latest[key].text("d:getetag") == etags[key]}
        paths = [urlsplit(latest[key].url).path for key in sorted(latest.keys() - changes.gone - changes.unchanged)]
        for start in range(0, len(paths), _BATCH_SIZE):
            inner = f"<d:prop><d:getetag/><{flavour.data}/></d:prop>"
            inner += "".join(f"<d:href>{escape(path)}</d:href>" for path in paths[start : start + _BATCH_SIZE])
            for resource in self._query("REPORT", collection.key, flavour.multiget, inner=inner, depth=1)[0]:
                if resource.status == 404:
                    changes.gone.add(resource_key(resource.url))
                if text := resource.text(flavour.data):
                    changes.texts[resource_key(resource.url)] = resource.text("d:getetag"), text
        changes.missing = latest.keys() - changes.gone - changes.unchanged - changes.texts.keys()
        return changes

    def _list(self, collection: Collection) -> tuple[list[DavResource], DavChanges]:
        """List what changed since the cursor, or everything if that has expired or the server has no cursors."""
        for cursor in dict.fromkeys((collection.cursor, None)):
            try:
                resources, next_cursor = self._list_since(collection, cursor)
            except ProviderError as error:
                if error.reason not in ("refused", "changed", "gone") and "501" not in str(error):
                    raise
            else:
                return resources, DavChanges(cursor=next_cursor, is_whole=cursor is None)
        return self.properties(collection.key, 1, "d:getetag"), DavChanges(is_whole=True)

    def _list_since(self, collection: Collection, cursor: str | None) -> tuple[list[DavResource], str | None]:
        resources = []
        for _ in range(http_client.MAX_PAGES):
            inner = f"<d:sync-token>{escape(cursor or '')}</d:sync-token>"
            inner += "<d:sync-level>1</d:sync-level><d:prop><d:getetag/></d:prop>"
            page, document = self._query("REPORT", collection.key, "d:sync-collection", inner=inner, depth=0)
            resources += [resource for resource in page if resource.status != 507]
            cursor = document.findtext("d:sync-token", None, _NAMESPACES)
            if all(resource.status != 507 for resource in page):
                return resources, cursor
        raise ProviderError("unsure", "its listing has no end")
