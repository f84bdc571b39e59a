"""Marks the work that is traced and timed. It costs next to nothing until the wiring sets a recorder."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Attributes = dict[str, str | int]
"""Only names from the code, and counts. Never a user's words, an address or an error's text."""
Recorder = Callable[[str, Attributes], AbstractContextManager[Attributes]]

_recorder: Recorder | None = None


def set_recorder(recorder: Recorder | None) -> None:
    global _recorder  # One for the process, as the collector is.
    _recorder = recorder


def span(name: str, /, **attributes: str | int) -> AbstractContextManager[Attributes]:
    """Trace a block. It is given the attributes, to add what it finds out."""
    return _recorder(name, attributes) if _recorder else nullcontext(attributes)
