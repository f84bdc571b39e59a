"""Makes the history and bookmarks of the host's Chrome and Firefox searchable."""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from secondbrain import Context, Plugin, PluginError, Setting, UnavailableError

plugin = Plugin(
    "Browser",
    "It makes the bookmarks and recent history of Chrome and Firefox on the host searchable.",
    settings=[
        Setting("leave_out", "Sites to leave out, with their subdomains, such as: mybank.com, mail.google.com"),
        Setting("folder", "A profile's folder, to read in the place of those that are found."),
    ],
    owner_only=True,
)

_PROFILES = (
    *(f".config/{name}/*" for name in ("google-chrome", "chromium")),
    *(f"Library/Application Support/{name}/*" for name in ("Google/Chrome", "Chromium", "Firefox/Profiles")),
    *(f"{parent}.mozilla/firefox/*" for parent in ("", "snap/firefox/common/", ".var/app/org.mozilla.firefox/")),
    *(".config/mozilla/firefox/*", "snap/chromium/common/chromium/*"),
    *("AppData/Local/Google/Chrome/User Data/*", "AppData/Roaming/Mozilla/Firefox/Profiles/*"),
)
_HISTORY = timedelta(days=90)
_MOST_VISITED, _MOST_BOOKMARKS, _PER_RUN = 2000, 5000, 200
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600
# Each gives an address, a title and when it was last visited, in seconds since 1970.
_CHROME_HISTORY = (
    f"SELECT url, title, last_visit_time / 1000000 - {_SECONDS_FROM_1601_TO_1970} FROM urls WHERE NOT hidden"
)
_FIREFOX_HISTORY = "SELECT url, title, last_visit_date / 1000000 FROM moz_places WHERE NOT hidden AND last_visit_date"
_FIREFOX_BOOKMARKS = (
    "SELECT url, coalesce(b.title, p.title) FROM moz_bookmarks b JOIN moz_places p ON p.id = b.fk WHERE type = 1"
)
_SIGN_IN_LINK = re.compile(r"(?i)(?:reset|verify|confirm|magic|invit|activat|login|token)[^/]*/[\w.-]*[0-9]")
_PRIVATE_PARAMETER = re.compile(r"(?i)token|key|secret|pass|pwd|jwt|auth|session|sig|^code$|^state$|^otp$|^utm_")


def _query(file: Path, *statements: str) -> list[list[Any]]:
    """Read a copy, since a running browser keeps its database locked."""
    with TemporaryDirectory() as folder:
        for part in (file, *file.parent.glob(f"{file.name}-wal")):
            shutil.copyfile(part, Path(folder, part.name))
        with closing(sqlite3.connect(Path(folder, file.name))) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            return [database.execute(statement).fetchall() for statement in statements]


def _chrome_bookmarks(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict) and node.get("type") == "url":
        yield node["url"], node.get("name", "")
    for child in node.get("children", []) if isinstance(node, dict) else ():
        yield from _chrome_bookmarks(child)


def _read(context: Context) -> tuple[list[Any], list[Any]]:
    """Return every profile's visits, newest first, and its bookmarks. One that is unreadable fails the whole run."""
    named = context.settings["folder"]
    profiles = (
        [Path(named).expanduser()] if named else [path for pattern in _PROFILES for path in Path.home().glob(pattern)]
    )
    files = [
        file for one in profiles for name in ("History", "Bookmarks", "places.sqlite") if (file := one / name).is_file()
    ]
    if not files:
        raise PluginError("I find no Chrome or Firefox profile on the host. Name one: /plugins browser folder …")
    visits, bookmarks = list[Any](), list[Any]()
    for file in files:
        try:
            if file.name == "Bookmarks":
                bookmarks += _chrome_bookmarks({"children": list(json.loads(file.read_bytes())["roots"].values())})
            elif file.name == "History":
                visits += _query(file, _CHROME_HISTORY)[0]
            else:
                visited, marked = _query(file, _FIREFOX_HISTORY, _FIREFOX_BOOKMARKS)
                visits, bookmarks = visits + visited, bookmarks + marked
        except (OSError, sqlite3.Error, ValueError, KeyError):
            raise UnavailableError(f"{file} cannot be read just now.") from None
    since = (context.now - _HISTORY).timestamp()
    return sorted((visit for visit in visits if visit[2] >= since), key=lambda visit: -visit[2]), bookmarks


def _cleaned(url: str, left_out: list[str]) -> str | None:
    """Return a web address without what could sign someone in, or None if it is to be left out."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
    except ValueError:
        return None
    if (
        parts.scheme not in ("http", "https")
        or _SIGN_IN_LINK.search(parts.path)
        or any(f".{host}".endswith(f".{site}") for site in left_out)
    ):
        return None
    query = urlencode([pair for pair in parse_qsl(parts.query) if not _PRIVATE_PARAMETER.search(pair[0])])
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query, fragment="").geturl()[:2000]


@plugin.tick(every=timedelta(hours=1))
def refresh(context: Context) -> None:
    """Keep just what the browsers have, so that what is cleared there, or left out, goes from here too."""
    sites = re.split(r"[\s,;]+", context.settings["leave_out"].lower())
    left_out = [re.sub(r"^(?:\w+://)?(?:www\.|\*\.)?([^/:]*).*", r"\1", site) for site in sites if site]
    visits, bookmarks = _read(context)
    wanted: dict[str, dict[str, str]] = {}
    for source, rows, most in (("bookmark", bookmarks, _MOST_BOOKMARKS), ("history", visits, _MOST_VISITED)):
        most += len(wanted)
        for address, title, *_ in rows:
            title = " ".join("".join(filter(str.isprintable, re.sub(r"[?#]\S*=\S*", "", title or ""))).split())[:300]
            if len(wanted) < most and title and (url := _cleaned(address, left_out)):
                wanted.setdefault(url, {"source": source, "url": url, "title": title})
    by_key = {sha256(f"{page['source']} {url}".encode()).hexdigest()[:20]: page for url, page in wanted.items()}
    saved = set(context.saved_keys())
    gone, new = sorted(saved - by_key.keys()), [key for key in by_key if key not in saved]
    for key in gone[:_PER_RUN]:
        context.delete(key)
    for key in new[:_PER_RUN]:
        context.save("web_pages", by_key[key], key=key)
    if gone[_PER_RUN:] or new[_PER_RUN:]:
        context.wake_in(timedelta(seconds=5))
