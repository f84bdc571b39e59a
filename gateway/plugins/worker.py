"""Runs a plug-in's code on a thread of its own, so that nothing has to wait for it for ever."""

import ctypes
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")


class Worker(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.value: T | None = None
        self.error: BaseException | None = None
        self._started_at = monotonic()
        self._thread = threading.Thread(target=self._run, args=[work], name="plug-in", daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self.value = work()
        except BaseException as error:  # It may call sys.exit.
            self.error = error

    def ends_within(self, seconds: float) -> bool:
        """Wait until it has ended, or has run for so long in all."""
        self._thread.join(max(0, self._started_at + seconds - monotonic()))
        return not self._thread.is_alive()

    def has_passed(self, seconds: float) -> bool:
        return self._thread.is_alive() and monotonic() - self._started_at > seconds

    def interrupt(self) -> None:
        """End a loop that would otherwise take the processor from everyone. A call that blocks is left to end."""
        if self._thread.is_alive() and self._thread.ident:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread.ident), ctypes.py_object(SystemExit))


def describe_crash(error: BaseException, folder: Path | None) -> str:
    """Name an exception and its last line in a plug-in's own folder. Its text is left out, as it may hold a secret."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if folder and Path(frame.filename).is_relative_to(folder)]
    return type(error).__name__ + (f" in {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else "")
