"""The routines and jobs that a new user starts with."""

from datetime import datetime

from routines import kinds
from routines.observer.detectors import DETECTORS
from routines.scheduler import housekeeping
from store.accounts import users
from store.changelog import changes
from store.db.engine import Database
from store.db.scope import Scope
from store.queues import jobs
from store.records import routines
from store.spaces import groups


def create_defaults(scope: Scope) -> None:
    for capability in kinds.capabilities().values():
        if capability.is_default:
            changes.seed(scope, routines.blank(scope, capability).resumed(scope.now))
    jobs.schedule(scope, jobs.SCAN, 0, jobs.next_scan(scope.now))
    jobs.schedule(scope, jobs.HOUSEKEEPING, 0, housekeeping.next_night(scope.local))


def link_group(member: Scope, chat_id: int, title: str, thread: int | None) -> None:
    """Link a group's chat. A new one has no routines, and the observer says nothing there."""
    group = groups.link(member, chat_id, title, thread)
    if not jobs.due_times(group, jobs.SCAN):
        changes.save(group, group.preferences.but(muted=tuple(DETECTORS)))
        jobs.schedule(group, jobs.SCAN, 0, jobs.next_scan(group.now))


def ensure_owner(database: Database, zone: str, now: datetime) -> int:
    """Return the owner's id, creating their row on first use."""
    with database.read() as connection:
        owner = users.get_owner(connection)
    if owner:
        return owner.id
    with database.migration_lock(), database.write() as connection:
        if owner := users.get_owner(connection):
            return owner.id
        create_defaults(scope := users.create(connection, zone, now, is_owner=True))
        return scope.user_id
