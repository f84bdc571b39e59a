"""A process for the heavy engines. It starts on need, is killed at a deadline, and ends when idle or orphaned."""

import importlib
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from store.errors import UserError

IDLE_SECONDS = 120.0


class EngineUnavailableError(Exception):
    """An engine is not installed, or has no model. The text says what the owner can do."""


class WorkerTimeoutError(Exception):
    """The work passed its deadline, or never got its turn."""


class Worker:
    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds, self._lock = idle_seconds, threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._idle_timer: threading.Timer | None = None
        self._is_stopped = False

    @property
    def pid(self) -> int | None:
        return self._child[0].pid if self._child else None

    def call(self, function: str, *arguments: object, seconds: float) -> Any:
        """Run `package.module:function` in the process. Raises UserError for a file that cannot be read."""
        deadline = monotonic() + seconds
        if self._is_stopped or not self._lock.acquire(timeout=seconds):
            raise WorkerTimeoutError
        try:
            result = self._exchange((function, arguments), deadline)
        finally:
            if self._idle_timer:
                self._idle_timer.cancel()
            self._idle_timer = threading.Timer(self._idle_seconds, self._end_if_idle)
            self._idle_timer.daemon = True
            self._idle_timer.start()
            self._lock.release()
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        """End the work under way, and refuse any more."""
        self._is_stopped = True
        if child := self._child:
            child[0].kill()

    def _exchange(self, request: object, deadline: float) -> Any:
        if self._child and self._child[0].poll() is not None:
            self._end()
        _, pipe = self._child = self._child or _start()
        try:
            pipe.send(request)
            if pipe.poll(max(0, deadline - monotonic())):
                return pipe.recv()
        except (EOFError, OSError):
            if not self._is_stopped:
                self._end()
                raise EngineUnavailableError("Reading it crashed, perhaps for want of memory on the server.") from None
        self._end()
        raise WorkerTimeoutError

    def _end_if_idle(self) -> None:
        if self._lock.acquire(blocking=False):
            self._end()
            self._lock.release()

    def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            child[0].kill()
            child[0].wait()
            child[1].close()


def _start() -> tuple["subprocess.Popen[bytes]", Connection]:
    ours, theirs = Pipe()
    with theirs:
        # -P keeps the working folder out of its imports. The engines' own output could quote a user's file.
        command = [sys.executable, "-P", "-m", __spec__.name, str(theirs.fileno())]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=quiet, stdout=quiet, stderr=quiet), ours


def serve(pipe: Connection) -> None:
    os.nice(5)  # Reminders and replies go first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            module, _, name = function.partition(":")
            try:
                result = getattr(importlib.import_module(module), name)(*arguments)
            except (UserError, EngineUnavailableError) as error:
                result = error
            except (ImportError, MemoryError) as error:
                result = EngineUnavailableError(f"The engine that reads it cannot run on this server: {error!r}.")
            except Exception:  # A damaged file makes a decoder raise anything at all.
                result = UserError("It is damaged, or in a form that I can't read.")
            pipe.send(result)


if __name__ == "__main__":
    # By its real name, so that the errors above are the same classes as those that the engines import.
    importlib.import_module(__spec__.name).serve(Connection(int(sys.argv[1])))
