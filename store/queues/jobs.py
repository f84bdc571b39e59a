"""What is due and when. There is a job for each record with an alarm, and for each user's recurring work.

`ready_at` is when a job may be claimed: its due time, or the end of a lease or of a back-off.
"""

import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, case, func, or_, select

from store.db import locking
from store.db.scope import Scope, user_select
from store.db.tables import jobs
from store.db.tables.base import Instant

SCAN, PIN, DIGEST, LIVE_LISTS = "scan", "pin", "shared-digest", "live-lists"
HOUSEKEEPING = "housekeeping"
READ_LINK, READ_FILE = "read-link", "read-file"
RESEARCH = "research"
PLUGIN_JOBS = PLUGIN_TICK, PLUGIN_DETECT, PLUGIN_CHANNEL = "plugin-tick", "plugin-detect", "plugin-channel"
SCAN_EVERY = timedelta(minutes=15)

# Building a statement costs more than running it, so those of the scheduler's loop are built once.
_UPDATE = jobs.update().where(jobs.c.id == bindparam("job"))
_LEASE_OF = select(jobs.c.lease, jobs.c.ready_at).where(jobs.c.id == bindparam("job")).with_for_update()
_SOONER = case((jobs.c.kind == PIN, bindparam("now", type_=Instant)), else_=bindparam("to", type_=Instant))
_BRING_FORWARD = (
    jobs.update()
    .where(jobs.c.user_id == bindparam("user"), (jobs.c.kind == SCAN) | (jobs.c.kind == PIN), jobs.c.due_at > _SOONER)
    .values(due_at=_SOONER, ready_at=_SOONER)
)


@dataclass(frozen=True)
class Job:
    id: int
    user_id: int
    kind: str
    record_id: int
    lease: str
    attempts: int
    due_at: datetime
    was_abandoned: bool
    """The last attempt passed its time cap."""


def next_scan(now: datetime) -> datetime:
    """Return the next quarter hour, which is one in every time zone too."""
    hour = now.replace(minute=0, second=0, microsecond=0)
    return hour + SCAN_EVERY * ((now - hour) // SCAN_EVERY + 1)


def wake_scan(scope: Scope) -> None:
    """Bring the scan forward after a change, since it sleeps while it could find nothing, and the pinned agenda too."""
    scope.run(_BRING_FORWARD, now=scope.now, to=next_scan(scope.now))


def bring_forward(scope: Scope, kind: str) -> None:
    """Make a job due now, if the user has it."""
    scope.update_rows(jobs, {"kind": kind}, due_at=scope.now, ready_at=scope.now, lease=None, attempts=0)


def due_times(scope: Scope, kind: str) -> dict[int, datetime]:
    """Return when each job of a kind is due, by record id."""
    return {row.record_id: row.due_at for row in scope.rows(jobs, kind=kind)}


def schedule(scope: Scope, kind: str, record_id: int, due_at: datetime | None) -> None:
    """Set or clear a job. Any lease on it ends, so a run that began on the old state cannot commit."""
    if due_at is None:
        scope.connection.execute(scope.delete(jobs, jobs.c.kind == kind, jobs.c.record_id == record_id))
    else:
        scope.put(jobs, {"kind": kind, "record_id": record_id}, due_at=due_at, ready_at=due_at, lease=None, attempts=0)


def schedule_by(scope: Scope, kind: str, record_id: int, due_at: datetime) -> None:
    """See that a job begins a run by some moment. A run that is under way does not count."""
    row = scope.rows(jobs, kind=kind, record_id=record_id).first()
    if row is None or row.lease or row.ready_at > due_at:
        schedule(scope, kind, record_id, due_at)


def next_ready(connection: Connection, kinds: Collection[str]) -> datetime | None:
    return min(filter(None, connection.execute(_earliest_per_kind(tuple(kinds))).one()), default=None)


@cache
def _earliest_per_kind(kinds: tuple[str, ...]) -> Select[Any]:
    # One minimum per kind is a single step in the index; a minimum over all kinds would read every row.
    return select(*(select(func.min(jobs.c.ready_at)).where(jobs.c.kind == kind).scalar_subquery() for kind in kinds))


@cache
def _oldest_ready(kinds: tuple[str, ...]) -> Select[Any]:
    is_of_kinds = or_(*(jobs.c.kind == kind for kind in kinds))
    return (
        jobs.select()
        .where(is_of_kinds, jobs.c.ready_at <= bindparam("now"))
        .order_by(jobs.c.ready_at, jobs.c.id)
        .limit(1)
        .with_for_update(skip_locked=True)
    )


def claim(connection: Connection, kinds: Collection[str], now: datetime, cap: Callable[[str], timedelta]) -> Job | None:
    """Lease the job that has been ready longest, for the time that `cap` allows its kind."""
    row = connection.execute(_oldest_ready(tuple(kinds)), {"now": now}).first()
    if row is None:
        return None
    lease, attempts, holder = secrets.token_hex(8), row.attempts + 1, locking.server_id(connection)
    values = {"lease": lease, "holder": holder, "ready_at": now + cap(row.kind), "attempts": attempts}
    connection.execute(_UPDATE, {"job": row.id, **values})
    was_abandoned = row.lease is not None
    return Job(row.id, row.user_id, row.kind, row.record_id, lease, attempts, row.due_at, was_abandoned)


@cache
def _due_for_user(kinds: tuple[str, ...]) -> Select[Any]:
    is_fresh = (jobs.c.kind.in_(kinds), jobs.c.due_at <= bindparam("now"), jobs.c.attempts == 0)
    return user_select(jobs, *is_fresh).with_only_columns(jobs.c.kind, jobs.c.record_id).limit(bindparam("limit"))


def also_due(scope: Scope, kinds: Collection[str], *, limit: int) -> list[tuple[str, int]]:
    """List the kind and record id of some of the user's due jobs that nobody has tried yet."""
    rows = scope.run(_due_for_user(tuple(kinds)), now=scope.now, limit=limit)
    return [(row.kind, row.record_id) for row in rows]


def give_way(scope: Scope, kinds: Collection[str], *, until: datetime) -> None:
    """Put the user's ready jobs behind those of everyone else that are ready now."""
    is_ready = (jobs.c.kind.in_(tuple(kinds)), jobs.c.ready_at < until, jobs.c.attempts == 0)
    scope.connection.execute(scope.update(jobs, *is_ready, jobs.c.due_at <= scope.now).values(ready_at=until))


def has_lease(connection: Connection, job: Job, now: datetime) -> bool:
    row = connection.execute(_LEASE_OF, {"job": job.id}).first()
    return row is not None and row.lease == job.lease and row.ready_at > now


def postpone(connection: Connection, job: Job, until: datetime) -> None:
    still_leased = jobs.update().where(jobs.c.id == job.id, jobs.c.lease == job.lease)
    connection.execute(still_leased.values(lease=None, ready_at=until))


def release_all(connection: Connection) -> None:
    connection.execute(jobs.update().where(jobs.c.ready_at != jobs.c.due_at).values(lease=None, ready_at=jobs.c.due_at))


def count_overdue(connection: Connection, before: datetime) -> int:
    """Count overdue jobs, except those that wait on the network and so may well take longer."""
    is_local = jobs.c.kind.not_in(("sync", READ_LINK, READ_FILE, "extract", RESEARCH, *PLUGIN_JOBS))
    return connection.scalar(select(func.count()).where(jobs.c.due_at < before, is_local)) or 0


def failing(scope: Scope, attempts: int) -> list[tuple[str, int]]:
    """List the kind and record id of each job that has been tried so many times without an outcome."""
    rows = scope.connection.execute(scope.select(jobs, jobs.c.attempts >= attempts))
    return [(row.kind, row.record_id) for row in rows]
