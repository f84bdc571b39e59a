"""What a new user starts with."""

from datetime import datetime, time

from routines import housekeeping, scan
from store import changes, jobs, users
from store.engine import Database
from store.records import Routine
from store.schedules import Schedule
from store.scope import Scope


def ensure_owner(database: Database, zone: str, now: datetime) -> int:
    """The owner's id. Their row is made on first use."""
    with database.read() as connection:
        owner = users.owner(connection)
    if owner:
        return owner.id
    with database.write() as connection:
        if owner := users.owner(connection):
            return owner.id
        scope = users.create_owner(connection, zone, now)
        changes.save(scope, morning_brief(scope))
        jobs.arm(scope, scan.JOB, 0, scan.next_after(now))
        jobs.arm(scope, housekeeping.JOB, 0, now + housekeeping.EVERY)
        return scope.user_id


def morning_brief(scope: Scope) -> Routine:
    local = scope.local
    daily = Schedule(start=datetime.combine(local.today, time(7)), zone=local.zone.key, rrule="FREQ=DAILY")
    return Routine(capability="morning-brief", name="Morning Brief", schedule=daily).resumed(scope.now)
