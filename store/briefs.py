"""Briefs, each under a stable key."""

from store import changes
from store.records import Brief, BriefKind
from store.scope import Scope
from store.tables import briefs


def under(scope: Scope, key: str) -> Brief | None:
    return next(iter(changes.every(scope, Brief, key=key)), None)


def keep(scope: Scope, brief: Brief) -> Brief:
    """Saves the brief over any earlier one with its key, unless the user has edited that."""
    earlier = under(scope, brief.key)
    if earlier and earlier.edited:
        return earlier
    return changes.save(scope, brief.but(id=earlier.id) if earlier else brief)


def newest(scope: Scope, limit: int, kind: BriefKind | None = None) -> list[Brief]:
    query = scope.select(briefs, *([briefs.c.kind == kind] if kind else []))
    return changes.load(scope, Brief, query.order_by(briefs.c.made_at.desc(), briefs.c.id.desc()).limit(limit))


def last_for_event(scope: Scope, event_id: int, kind: BriefKind) -> Brief | None:
    query = scope.select(briefs, briefs.c.event_id == event_id, briefs.c.kind == kind).order_by(briefs.c.id.desc())
    return next(iter(changes.load(scope, Brief, query.limit(1))), None)
