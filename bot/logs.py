"""The log says what happened. Unless asked to, it holds nothing that a user wrote."""

import logging
import sys
import traceback
from typing import Any


class _WithoutText(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where and of what kind, but not an exception's own words, which may quote whatever it was given."""
        error, parts = ei[1], list[str]()
        while error is not None and len(parts) < 5:
            parts.append(f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}")
            error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
        return "\nwhich came of\n".join(parts)


def start(*, with_text: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        (logging.Formatter if with_text else _WithoutText)("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    )
    logging.basicConfig(handlers=[handler])
    # Ours alone are raised to INFO: at that level httpx would log each address, and so the bot token.
    for name in ("bot", "gateway", "routines", "connectors"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
