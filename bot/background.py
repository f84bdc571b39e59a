"""The server's background work: starting it, waking it, and letting it finish."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from store.errors import StoreError

P = ParamSpec("P")
T = TypeVar("T")

_RETRY_SECONDS = 1

_log = logging.getLogger(__name__)


class BackgroundTasks:
    """Short tasks that nobody waits for. One that fails is logged, and stops no other."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_done)
        return task

    async def finish(self, seconds: float) -> None:
        """Give running tasks time to record their outcome, then cancel them."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)
        for task in self._tasks:
            task.cancel()

    def _on_done(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("A background task failed.", exc_info=task.exception())


class Wakeup:
    """Wakes a loop early. It can be set from any thread, and a wake-up while the loop is busy is not lost."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = asyncio.Event()

    def set(self) -> None:
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self, seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()


async def retry_store(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run store work on a thread, retrying for as long as the disk is full or the database locked."""
    return await retry_store_on(None, partial(work, *args, **kwargs))


async def retry_store_on(executor: Executor | None, work: Callable[[], T]) -> T:
    while True:
        try:
            return await asyncio.get_running_loop().run_in_executor(executor, work)
        except StoreError:
            await asyncio.sleep(_RETRY_SECONDS)
