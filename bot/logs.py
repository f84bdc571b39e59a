"""The log says what happened. Unless asked to, it holds nothing that a user wrote."""

import logging
import sys
import traceback
import warnings
from time import monotonic
from typing import Any


class _WithoutText(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where and of what kind, but not an exception's own words, which may quote whatever it was given."""
        error, parts = ei[1], list[str]()
        while error is not None and len(parts) < 5:
            parts.append(f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}")
            error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
        return "\nwhich came of\n".join(parts)


class _OnceAMinute(logging.Filter):
    """Every loop meets the same trouble, and each would say so."""

    def __init__(self) -> None:
        super().__init__()
        self._last = ("", 0.0)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR or record.exc_info:
            return True
        if (text := record.getMessage()) == self._last[0] and monotonic() - self._last[1] < 60:
            return False
        self._last = text, monotonic()
        return True


def start(*, with_text: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        (logging.Formatter if with_text else _WithoutText)("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    )
    handler.addFilter(_OnceAMinute())
    if not with_text:  # A library's warning may quote the value that it was given.
        warnings.simplefilter("ignore")
    logging.basicConfig(handlers=[handler])
    # Ours alone are raised to INFO: at that level httpx would log each address, and so the bot token.
    for name in ("bot", "gateway", "routines", "connectors"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
