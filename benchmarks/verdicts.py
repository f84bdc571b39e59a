"""Judges what came of one labelled request."""

import re
from typing import Any


def judge(request: dict[str, Any], reply: str, before: dict[str, Any], after: dict[str, Any]) -> str:
    """A miss is wrong if it changed a record."""
    changed = [(kind, record) for kind, records in after.items() for record in records if record not in before[kind]]
    if "kind" in request:
        kind, record = changed[0] if len(changed) == 1 else (None, {})
        has_fields = all(part.lower() in str(record.get(name)).lower() for name, part in request["has"].items())
        is_right = kind == request["kind"] and has_fields
    else:
        is_right = before == after and bool(re.search(request["reply"], reply, re.IGNORECASE))
    return "right" if is_right else "missed" if before == after else "wrong"
