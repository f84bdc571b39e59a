"""Queries over notes."""

from datetime import datetime

from store import changes
from store.records import Note
from store.scope import Scope
from store.tables import notes


def pinned(scope: Scope) -> list[Note]:
    """Newest first."""
    return changes.every(scope, Note, archived=False, pinned=True)[::-1]


def written_since(scope: Scope, since: datetime) -> list[Note]:
    """Newest first."""
    query = scope.select(notes, notes.c.written_at >= since, ~notes.c.archived)
    return changes.load(scope, Note, query.order_by(notes.c.id.desc()))
