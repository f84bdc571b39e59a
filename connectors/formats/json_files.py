"""Parses a JSON file of a size that was never checked."""

import json
from typing import Any

from connectors.formats.batch import UnknownFormatError
from store.errors import UserError

_SMALL = 100_000


def parse(text: str) -> Any:
    # Each object or list takes some 70 bytes once it is parsed, and no real export has them this close together.
    if text.count("{") + text.count("[") + text.count(",") // 4 > _SMALL + len(text) // 16:
        raise UnknownFormatError("It is JSON, but not a Second Brain export: it is nearly all brackets and commas.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"It is not valid JSON{where}. Export it again.") from None
