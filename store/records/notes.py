"""Notes."""

from datetime import datetime
from typing import Any, ClassVar

from pydantic import Field
from sqlalchemy import Boolean, Column, Index, Table, Text

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, Json, required, shareable_table
from store.errors import FieldError
from store.messages.wording import Local, capitalize, hashtags, join_dotted
from store.patches import Long, Short, Tags
from store.records.base import Shared
from store.search.listing import SpaceFilter, TagFilters
from store.spaces.shareable import Shareable, ShareablePatch
from store.text import first_line, join_lines
from store.values import Internal

TABLE = shareable_table(
    "notes",
    required("title", Text),
    required("content", Text),
    required("tags", Json),
    required("pinned", Boolean),
    required("archived", Boolean),
    Column("shared", Json),
    required("written_at", Instant),
    Index(None, "user_id", "archived", "pinned"),
    Index(None, "user_id", "written_at"),
)


class Note(Shareable):
    KIND, NOUN, TABLE, SEARCH_CODE = "notes", "note", TABLE, 3
    JOURNAL_VERB = "📝 Noted"
    HIDDEN: ClassVar[set[str]] = {"shared", "written_at"}

    title: str
    content: str
    tags: tuple[str, ...] = ()
    pinned: bool = False
    archived: bool = False
    shared: Shared | None = None
    """Set where the words are a forward's, and so not the user's own."""
    written_at: datetime

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return join_lines(self.content, *self.tags, self.shared.sender if self.shared else None)

    @property
    def has_own_title(self) -> bool:
        return not self.content.startswith(self.title.removesuffix("…"))

    @property
    def passages(self) -> list[str]:
        return [self.title if self.has_own_title else "", self.content, " ".join(self.tags)]

    @property
    def is_outside(self) -> bool:
        return self.shared is not None

    @property
    def is_over(self) -> bool:
        return self.archived

    @property
    def state(self) -> str:
        return str(self.archived)

    @property
    def identity(self) -> object:
        return self.content or self.title

    def describe(self, local: Local) -> str:
        sender = self.shared and self.shared.sender and f"from {self.shared.sender}"
        title = f"{'📌' if self.pinned else '📝'} {capitalize(self.title)}"
        archived = "archived" if self.archived else None
        return join_dotted(title, sender or None, hashtags(self.tags), archived, self.sharing(local))

    def describe_fully(self, scope: Scope) -> list[str]:
        local = scope.local
        if self.has_own_title:
            lines = [self.describe(local), self.content]
        else:
            lines = [self.but(title=self.content).describe(local)]
        return [*filter(None, lines), f"Noted {local.when(local.date_of(self.written_at))}."]


class NotePatch(ShareablePatch):
    title: Short | None = Field(None, description="With none, it goes by its first line.")
    content: Long | None = None
    tags: Tags | None = None
    pinned: bool | None = None
    archived: bool | None = None
    shared: Internal[Shared | None] = None


def create(scope: Scope, patch: NotePatch) -> Note:
    return update(scope, Note(id=patch.replaces, title="", content="", written_at=scope.sent_at), patch)


def update(scope: Scope, note: Note, patch: NotePatch) -> Note:
    own_title = note.title if note.title != first_line(note.content) else None
    # A record that is sent back has the title that its old first line gave it.
    title = patch.title if patch.has("title") and patch.title != note.title else own_title
    note = note.but(**patch.values("content", "tags", "pinned", "archived", optional=("shared",)))
    if not (title := title or first_line(note.content)):
        raise FieldError("content", "it is required, unless there is a title.")
    return changes.save(scope, note.but(title=title, **patch.sharing(scope, note)))


class NoteFilters(TagFilters, SpaceFilter):
    pinned: bool | None = None
    archived: bool | None = None

    def order(self, table: Table) -> tuple[Any, ...]:
        return table.c.pinned.desc(), table.c.id.desc()


def pinned(scope: Scope) -> list[Note]:
    """List the pinned notes that are not archived, newest first."""
    return changes.find(scope, Note, archived=False, pinned=True)[::-1]


def written_since(scope: Scope, since: datetime) -> list[Note]:
    """List the notes written since a moment that are not archived, newest first."""
    query = scope.select(TABLE, TABLE.c.written_at >= since, ~TABLE.c.archived)
    return changes.load(scope, Note, query.order_by(TABLE.c.id.desc()))
