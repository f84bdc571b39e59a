"""Long texts that are kept to be searched: transcripts, articles, logs."""

from datetime import datetime
from hashlib import sha256
from typing import ClassVar

from sqlalchemy import Index, Text

from store.db.scope import Scope
from store.db.tables.base import Instant, required, user_table
from store.messages.wording import Local, join_dotted
from store.records.base import Record
from store.text import first_line

TABLE = user_table(
    "captures",
    required("source", Text),
    required("title", Text),
    required("text", Text),
    required("digest", Text),
    required("at", Instant),
    Index(None, "user_id", "digest"),
)


class Capture(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "captures", "capture", TABLE, 8
    IN_REPLAY, JOURNAL_VERB = False, "📥 Captured"
    HIDDEN: ClassVar[set[str]] = {"digest"}

    source: str
    title: str
    text: str
    digest: str
    at: datetime

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return self.text

    @property
    def is_outside(self) -> bool:
        return True

    def describe(self, local: Local) -> str:
        return join_dotted(f"📥 {self.title}", self.source, local.when(local.date_of(self.at)))

    def describe_fully(self, scope: Scope) -> list[str]:
        return [self.describe(scope.local), first_line(" ".join(self.text[:1000].split()), 400)]


def digest_of(text: str) -> str:
    return sha256(" ".join(text.split()).encode()).hexdigest()
