"""Briefs, each under a stable key."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import Boolean, Column, Integer, Table, Text, UniqueConstraint

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, required, user_table
from store.messages.wording import Local
from store.patches import Id, Long, Patch, Title
from store.records.base import Record
from store.records.events import Event
from store.search.listing import TextFilters

BriefKind = Literal["morning", "weekly_review", "scheduled_review", "pre_meeting", "follow_up", "evening"]

TABLE = user_table(
    "briefs",
    required("key", Text),
    required("kind", Text),
    required("title", Text),
    required("content", Text),
    Column("routine_id", Integer),
    Column("event_id", Integer),
    Column("occurrence", Instant),
    Column("topic", Text),
    Column("made_at", Instant),
    Column("edited", Boolean, nullable=False, server_default="0"),
    UniqueConstraint("user_id", "key"),
)


class Brief(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "briefs", "brief", TABLE, 6
    IN_SEARCH = False  # It only repeats other records.
    HIDDEN: ClassVar[set[str]] = {"key", "occurrence"}
    REFERENCES: ClassVar[Mapping[str, str]] = {"routine_id": "routines", "event_id": "events"}

    key: str
    kind: BriefKind
    title: str
    content: str
    routine_id: int | None = None
    event_id: int | None = None
    occurrence: datetime | None = None
    topic: str | None = None
    made_at: datetime | None = None
    edited: bool = False
    """The user has changed its words, so only they may have it written afresh."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return self.content

    @property
    def identity(self) -> object:
        return self.key

    def describe(self, local: Local) -> str:
        return f"📄 {self.title}"

    def describe_fully(self, scope: Scope) -> list[str]:
        return self.content.split("\n")


class BriefPatch(Patch):
    title: Title | None = None
    content: Long | None = None


def update(scope: Scope, brief: Brief, patch: BriefPatch) -> Brief:
    """Rename or rewrite a brief. Its routine then leaves it alone."""
    changed = brief.but(**patch.values("title", "content"))
    return changes.save(scope, changed.but(edited=brief.edited or changed != brief))


class BriefFilters(TextFilters):
    kind: BriefKind | None = None
    routine_id: Id | None = None
    event_id: Id | None = None

    def order(self, table: Table) -> tuple[Any, ...]:
        return table.c.made_at.desc(), table.c.id.desc()


def get_by_key(scope: Scope, key: str) -> Brief | None:
    return next(iter(changes.find(scope, Brief, key=key)), None)


def save_generated(scope: Scope, brief: Brief) -> Brief:
    """Save a brief over any earlier one with its key, unless the user has edited that."""
    earlier = get_by_key(scope, brief.key)
    if earlier and earlier.edited:
        return earlier
    event = changes.get(scope, Event, brief.event_id) if brief.event_id and earlier is None else None
    if event and not event.schedule.rrule:  # It may have been moved since its last brief, which is then out of date.
        former = changes.find(scope, Brief, event_id=event.id, kind=brief.kind, edited=False)
        earlier = next((other for other in former if other.topic == brief.topic), None)
    return changes.save(scope, brief.but(id=earlier.id) if earlier else brief)


def newest(scope: Scope, limit: int, kind: BriefKind | None = None) -> list[Brief]:
    query = scope.select(TABLE, *([TABLE.c.kind == kind] if kind else []))
    return changes.load(scope, Brief, query.order_by(TABLE.c.made_at.desc(), TABLE.c.id.desc()).limit(limit))


def made_since(scope: Scope, kind: BriefKind, since: datetime) -> list[Brief]:
    query = scope.select(TABLE, TABLE.c.kind == kind, TABLE.c.made_at >= since)
    return changes.load(scope, Brief, query.order_by(TABLE.c.made_at.desc(), TABLE.c.id.desc()))


def last_for_event(scope: Scope, event_id: int, kind: BriefKind) -> Brief | None:
    query = scope.select(TABLE, TABLE.c.event_id == event_id, TABLE.c.kind == kind).order_by(TABLE.c.id.desc())
    return next(iter(changes.load(scope, Brief, query.limit(1))), None)
