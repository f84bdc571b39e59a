"""What a new user starts with."""

from datetime import datetime

from routines import catalog, housekeeping
from store import changes, jobs, users
from store.engine import Database
from store.scope import Scope


def furnish(scope: Scope) -> None:
    for capability, kind in catalog.KINDS.items():
        if kind.is_default:
            changes.seed(scope, catalog.new(scope, capability).resumed(scope.now))
    jobs.arm(scope, jobs.SCAN, 0, jobs.next_scan(scope.now))
    jobs.arm(scope, housekeeping.JOB, 0, housekeeping.next_night(scope.local))


def ensure_owner(database: Database, zone: str, now: datetime) -> int:
    """The owner's id. Their row is made on first use."""
    with database.read() as connection:
        owner = users.owner(connection)
    if owner:
        return owner.id
    with database.alone(), database.write() as connection:
        if owner := users.owner(connection):
            return owner.id
        furnish(scope := users.create(connection, zone, now, is_owner=True))
        return scope.user_id
