"""Web links and references to files."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import ClassVar, Self
from urllib.parse import unquote

from sqlalchemy import Column, Index, Text

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Json, required, user_table
from store.errors import FieldError
from store.messages.wording import Local, capitalize, hashtags, join_dotted
from store.patches import Long, Patch, Short, Tags, Title, add_tags
from store.queues import jobs
from store.records.base import Record
from store.text import first_line, join_lines

TABLE = user_table(
    "links",
    required("url", Text),
    required("title", Text),
    Column("summary", Text),
    Column("page", Text),
    required("tags", Json),
    Index(None, "user_id"),
)


class Link(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "links", "link", TABLE, 5
    JOURNAL_VERB = "🔗 Saved"
    HIDDEN: ClassVar[set[str]] = {"page"}
    BOOKKEEPING: ClassVar[set[str]] = {"title", "page"}

    url: str
    title: str
    summary: str | None = None
    tags: tuple[str, ...] = ()
    page: str | None = None
    """The readable text at its address."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return join_lines(unquote(self.url), self.summary, *self.tags, self.page)

    @staticmethod
    def name_for(url: str) -> str:
        """Make a title from a file's name, the words at the end of a web address, or its host."""
        host, *path = re.split(r"[?#]", url.partition("://")[2])[0].split("/")
        last = unquote(next(filter(None, reversed(path)), ""))
        if url.lower().startswith("file:"):
            return last or url
        slug = re.sub(r"[-_+]+", " ", re.sub(r"\.(html?|php|aspx?)$", "", last))
        return first_line(slug) if re.search(r"[^\W\d]{3,} [^\W\d]{2,}", slug) else host.removeprefix("www.") or url

    @property
    def passages(self) -> list[str]:
        return [self.title, self.summary or "", " ".join(self.tags), self.page or ""]

    @property
    def identity(self) -> object:
        return self.url

    def describe(self, local: Local) -> str:
        return join_dotted(f"🔗 {capitalize(self.title)}", self.url, hashtags(self.tags))

    def describe_fully(self, scope: Scope) -> list[str]:
        return [self.describe(scope.local), *filter(None, [self.summary])]

    def on_change(self, scope: Scope, before: Self | None, after: Self | None) -> None:
        if scope.origin == "user" and after and after.url != (before and before.url):
            jobs.schedule(scope, jobs.READ_LINK, self.id, due_at=scope.now)


class LinkPatch(Patch):
    url: Title | None = None
    title: Short | None = None
    summary: Long | None = None
    tags: Tags | None = None


def create(scope: Scope, patch: LinkPatch) -> Link:
    """Save a link. One that is saved already gains the title, summary and tags instead."""
    url = _as_url(patch.require("url"))
    if existing := get_by_url(scope, url, besides=patch.replaces):
        tags = add_tags(existing.tags, patch.tags or ())
        additions = LinkPatch.of(title=patch.title or None, summary=patch.summary or None, tags=tags)
        return update(scope, existing, additions)
    return update(scope, Link(id=patch.replaces, url=url, title=""), patch)


def update(scope: Scope, link: Link, patch: LinkPatch) -> Link:
    url = _as_url(patch.values("url").get("url", link.url))
    if url != link.url and (existing := get_by_url(scope, url, besides=link.id)):
        raise FieldError("url", f"that is saved already, as “{existing.title}”.")
    title = (patch.title if patch.has("title") else link.title) or Link.name_for(url)
    return changes.save(scope, link.but(**patch.values("tags", optional=("summary",)), url=url, title=title))


def get_by_url(scope: Scope, url: str, *, besides: int = 0) -> Link | None:
    return next((link for link in changes.find(scope, Link, url=_as_url(url)) if link.id != besides), None)


def _as_url(text: str) -> str:
    """Turn a file's path or a bare host name into an address."""
    for path in (PurePosixPath(text), PureWindowsPath(text)):
        if path.is_absolute():
            return path.as_uri()
    return f"https://{text}" if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?(/|$)", text) else text
