"""Queries over notes."""

from datetime import datetime

from store import changes
from store.records import Note
from store.scope import Scope
from store.tables import notes


def listed(scope: Scope, *, archived: bool = False, pinned_only: bool = False) -> list[Note]:
    """Pinned ones first, then the newest."""
    query = scope.select(notes, notes.c.archived == archived).order_by(notes.c.pinned.desc(), notes.c.id.desc())
    return changes.load(scope, Note, query.where(notes.c.pinned) if pinned_only else query)


def written_since(scope: Scope, since: datetime) -> list[Note]:
    """Newest first."""
    query = scope.select(notes, notes.c.written_at >= since, ~notes.c.archived)
    return changes.load(scope, Note, query.order_by(notes.c.id.desc()))
