"""Briefs, each under a stable key."""

from store import changes
from store.records import Brief
from store.scope import Scope


def keep(scope: Scope, brief: Brief) -> Brief:
    """Saves the brief over any earlier one with its key."""
    earlier = changes.every(scope, Brief, key=brief.key)
    return changes.save(scope, brief.but(id=earlier[0].id) if earlier else brief)
