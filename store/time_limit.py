"""A limit on the processor time of one piece of work. A thread cannot be stopped from outside, so its loops check."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time

from store.errors import TimeLimitError

SECONDS = 5.0
"""What one request may take. It counts the processor, so a busy host or a wait for the network costs none of it."""

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def limited() -> Iterator[None]:
    token = _deadline.set(thread_time() + SECONDS)
    try:
        yield
    finally:
        _deadline.reset(token)


def check() -> None:
    """Raise if the limit has passed. It raises only once, so that what was begun can be rolled back."""
    if (deadline := _deadline.get()) is not None and thread_time() > deadline:
        _deadline.set(None)
        raise TimeLimitError(
            f"That took more than the {SECONDS:g} seconds that I allow one request, so I stopped, and nothing was "
            "changed. Ask for less at a time, such as fewer days."
        )


def lift() -> None:
    """Let the work under way take what it takes, since it can neither be split nor done without."""
    _deadline.set(None)
