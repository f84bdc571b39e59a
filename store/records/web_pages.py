"""Pages that a plug-in has found, such as a feed's items or a browser's history. They are kept only to be searched."""

from datetime import datetime
from urllib.parse import unquote

from sqlalchemy import Boolean, Index, Text

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, required, user_table
from store.messages.wording import Local, join_dotted
from store.patches import Long, Patch, Short, Title
from store.records.base import Record
from store.text import first_line, join_lines

TABLE = user_table(
    "web_pages",
    required("source", Text),
    required("url", Text),
    required("title", Text),
    required("text", Text),
    required("is_news", Boolean),
    required("at", Instant),
    Index(None, "user_id"),
)


class WebPage(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "web_pages", "web page", TABLE, 11
    IN_REPLAY = False

    source: str = ""
    url: str = ""
    title: str
    text: str = ""
    is_news: bool = False
    at: datetime

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return join_lines(self.text, unquote(self.url))

    @property
    def passages(self) -> list[str]:
        return [self.title, self.text]

    @property
    def is_outside(self) -> bool:
        return True

    @property
    def is_over(self) -> bool:
        """What the user saved themselves comes first in a search."""
        return True

    @property
    def is_watched(self) -> bool:
        return self.is_news

    @property
    def identity(self) -> object:
        return self.source, self.url, self.title

    def describe(self, local: Local) -> str:
        return join_dotted(f"{'📰' if self.is_news else '🌐'} {first_line(self.title, 160)}", self.source, self.url)

    def describe_fully(self, scope: Scope) -> list[str]:
        return [self.describe(scope.local), *filter(None, [first_line(" ".join(self.text.split()), 400)])]


class WebPagePatch(Patch):
    source: Short | None = None
    url: Short | None = None
    title: Title | None = None
    text: Long | None = None
    is_news: bool | None = None


def save(scope: Scope, page: WebPage | None, patch: WebPagePatch) -> WebPage:
    page = page or WebPage(title=patch.require("title"), at=scope.now)
    return changes.save(scope, page.but(**patch.values("source", "url", "title", "text", "is_news")))
