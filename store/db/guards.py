"""Checks made before each statement: that its request has time left, and that a read has not turned into a write."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, event

from store import time_limit

_ONLY_READING = "only reading"


class WriteInReadError(Exception):
    """Work that was tried with no write lock needs one after all."""


def install(engine: Engine) -> None:
    event.listen(engine, "before_cursor_execute", _check)


@contextmanager
def only_reading(connection: Connection) -> Iterator[None]:
    info = connection.info
    info[_ONLY_READING] = True
    try:
        yield
    finally:
        del info[_ONLY_READING]


def _check(connection: Connection, _cursor: Any, _sql: str, _values: Any, context: Any, _many: bool) -> None:
    time_limit.check()
    if (context.isinsert or context.isupdate or context.isdelete) and _ONLY_READING in connection.info:
        raise WriteInReadError
