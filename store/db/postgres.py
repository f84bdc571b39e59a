"""Connections and transactions on PostgreSQL, and the locks by which several servers share it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from sqlalchemy import Connection, column, create_engine, exc, make_url, text

from store.db import copying, guards, locking, schema, tables
from store.db.engine import ENGINE_OPTIONS, Database
from store.errors import StoreError, UserError

_MIGRATING, _POLLING, _ALIVE = 0x5B01, 0x5B02, 0x5B03
"""The first halves of our advisory locks' keys."""
_LIVE_SERVERS = f"""SELECT objid::bigint AS holder FROM pg_locks WHERE locktype = 'advisory' AND classid = {_ALIVE}
    AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
# With these, each end notices within half a minute that the other has gone without a word.
_KEEP_ALIVE = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
_CONNECT_ARGS: dict[str, Any] = {"autocommit": True, "connect_timeout": 10, "client_encoding": "utf8", **_KEEP_ALIVE}


class Postgres(Database):
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url).set(drivername="postgresql+psycopg")
        except (exc.ArgumentError, ValueError):
            raise UserError(
                "DATABASE_URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:5432/NAME."
            ) from None
        self.path, self.name = None, f"PostgreSQL at {address.host or 'its socket'}, database {address.database}"
        self._engine = create_engine(
            address, connect_args=_CONNECT_ARGS, pool_size=5, max_overflow=5, pool_timeout=20, **ENGINE_OPTIONS
        )
        guards.install(self._engine)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as connection:
            connection.info[locking.LOCKED_USERS] = None
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        timeouts = "SET LOCAL lock_timeout = '20s'; SET LOCAL idle_in_transaction_session_timeout = '5min'"
        with self._transaction(f"BEGIN ISOLATION LEVEL READ COMMITTED; {timeouts}") as connection:
            connection.info[locking.LOCKED_USERS] = set()
            yield connection

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        with self._transaction("BEGIN") as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATING}, 0)")
            yield

    def replace_with(self, other: Database) -> None:
        """Replace all the data with that of another database, which must have this release's schema."""
        schema.migrate(self)
        copying.copy(other, self)

    def check_integrity(self) -> str | None:
        return None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
                connection.commit()
        except (exc.TimeoutError, exc.DBAPIError) as error:
            cause = getattr(error, "orig", None)
            is_refusal = isinstance(cause, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction)
            is_misspelt = isinstance(cause, psycopg.ProgrammingError) and "connection option" in str(cause)
            if cause and not (isinstance(cause, psycopg.OperationalError) or is_refusal or is_misspelt):
                raise
            detail = str(cause or "every connection is busy").strip().partition("\n")[0].rpartition("failed: ")[2]
            raise StoreError(
                f"Cannot use {self.name}: {detail.rstrip('.')}. Check the server and DATABASE_URL."
            ) from error

    def dedicated_connection(self) -> psycopg.Connection[Any]:
        """Open a connection outside the pool, for locks that last."""
        _, url_args = self._engine.dialect.create_connect_args(self._engine.url)
        return psycopg.connect(**{**url_args, **_CONNECT_ARGS, "context": None})


class Fleet:
    """The servers on one database. Each holds a lock for as long as it lives, and one of them a second, to poll."""

    def __init__(self, database: Postgres) -> None:
        self.size, self.is_poller = 1, False
        self._database, self._server_id = database, secrets.randbelow(2**31)
        self._connection: psycopg.Connection[Any] | None = None
        database.attach(holder=self._server_id)

    def heartbeat(self) -> bool:
        """Take the poller's lock if it is free, and release dead servers' leases. Return whether there were any."""
        try:
            if self._connection is None:
                self._connection = self._database.dedicated_connection()
                for name, value in _KEEP_ALIVE.items():
                    self._connection.execute(f"SET tcp_{name} = {value}".encode())
                self._connection.execute("SELECT pg_advisory_lock(%s, %s)", [_ALIVE, self._server_id])
            self.size = len(self._connection.execute(_LIVE_SERVERS.encode()).fetchall())
            if not self.is_poller:
                self.is_poller = (True,) in self._connection.execute("SELECT pg_try_advisory_lock(%s, 0)", [_POLLING])
            return self._release_dead_leases()
        except psycopg.Error:
            self.close()
        except StoreError:
            pass
        return False

    def _release_dead_leases(self) -> bool:
        living, jobs, freed = text(_LIVE_SERVERS).columns(column("holder")), tables.jobs, 0
        abandoned_jobs = jobs.update().where(jobs.c.lease.is_not(None), jobs.c.holder.not_in(living))
        releases = [abandoned_jobs.values(lease=None, ready_at=jobs.c.due_at)]
        for table in (tables.inbox, tables.outbox):
            pending = table.update().where(table.c.channel.in_(("telegram", "web")), table.c.status == "pending")
            abandoned = pending.where(table.c.leased_until.is_not(None), table.c.holder.not_in(living))
            releases.append(abandoned.values(leased_until=None))
        for release in releases:
            with self._database.write() as connection:
                freed += connection.execute(release).rowcount
        return bool(freed)

    def close(self) -> None:
        connection, self._connection, self.is_poller = self._connection, None, False
        with suppress(psycopg.Error):
            if connection:
                connection.close()


def has_servers(database: Database) -> bool:
    with database.read() as connection:
        return connection.scalar(text(_LIVE_SERVERS)) is not None
