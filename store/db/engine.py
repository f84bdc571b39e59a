"""Connections and transactions. All that is particular to SQLite is here."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, StaticPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from store.db import guards
from store.errors import StoreError

ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": lambda value: to_json(value).decode(),
    "json_deserializer": from_json,
    "hide_parameters": True,
}

_BUSY_SECONDS = 10
_LOCKED = "The database {path} is locked by another program. Close that program and try again."
_OWN_LOCK = "Second Brain is taking long over a change to {path}. Try again in a minute; if it lasts, restart it."
_DAMAGED = "{path} is damaged or is not a Second Brain database. Restore a copy, or move it aside to start afresh."
_READ_ONLY = "Cannot write to {path}: it is read-only. Make it writable, or point SECONDBRAIN_HOME at another folder."
_ERROR_MESSAGES = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_FULL: "The disk that holds {path} is full. Free some space; what was saved before is safe.",
    sqlite3.SQLITE_IOERR: "Cannot write to {path}: the disk is full or failing. Free some space or check the disk.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "Cannot open {path}: the disk is read-only or full, or access is denied. Check both.",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
}


class Database:
    """One SQLite file, shared by this process's threads and by other processes.

    With no path it is a scratch store in memory, whose one connection the threads take in turn.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self.name = path, str(path)
        pool: dict[str, Any] = {"max_overflow": -1} if path else {"poolclass": StaticPool}
        self._engine = create_engine(
            URL.create("sqlite", database=str(path) if path else None),
            # The driver's own transaction handling is off: it would not roll back DDL, nor begin IMMEDIATE.
            connect_args={"isolation_level": None, "timeout": _BUSY_SECONDS, "check_same_thread": False},
            **ENGINE_OPTIONS,
            **pool,
        )
        event.listen(self._engine, "connect", _configure)
        # Threads queue here, where they wake at once, rather than in SQLite's sleeping busy handler.
        self._write_lock, self._is_locked_out = threading.Lock(), False
        self._turns: AbstractContextManager[object] = nullcontext() if path else threading.RLock()
        guards.install(self._engine)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Begin a transaction with the write lock, since a read that became a write could fail on another's commit."""
        if not self._write_lock.acquire(timeout=_BUSY_SECONDS * 2):
            raise StoreError((_LOCKED if self._is_locked_out else _OWN_LOCK).format(path=self.path))
        try:
            self._is_locked_out = True  # Until we have the file's lock, it is another program that holds us up.
            with self._transaction("BEGIN IMMEDIATE") as connection:
                self._is_locked_out = False
                yield connection
        finally:
            self._write_lock.release()

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        """Keep other processes from migrating at the same time.

        It also covers a new file's switch to WAL mode, which fails rather than waits if two try at once.
        """
        with FileLock(f"{self.path}.lock") if self.path else nullcontext():
            yield

    def attach(self, **options: object) -> None:
        """Make objects reachable from every connection, for code that has only a transaction."""
        self._engine.update_execution_options(**options)

    def check_integrity(self) -> str | None:
        """Check the file's integrity, and return an error message if it is damaged."""
        with self.read() as connection:
            is_intact = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
        return None if is_intact else _DAMAGED.format(path=self.path)

    def replace_with(self, other: "Database") -> None:
        """Replace all the data with a snapshot of another SQLite database."""
        with other._engine.connect() as source, self._engine.connect() as target:
            driver: Any = source.connection.driver_connection
            driver.backup(target.connection.driver_connection)

    def vacuum(self) -> None:
        """Shrink the file to what it holds."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._turns, self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
                connection.commit()
        except DBAPIError as error:
            if (message := _message_for(error)) is None:
                raise
            raise StoreError(message.format(path=self.path)) from error


def _message_for(error: BaseException | None) -> str | None:
    """Find a fault of the file among an error's causes.

    On a full disk SQLite ends the transaction itself, and our own rollback then fails with "no such savepoint".
    """
    if error is None:
        return None
    return _ERROR_MESSAGES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF) or _message_for(error.__context__)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # What is erased does not linger in the file's free pages.
