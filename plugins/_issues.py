"""Keeps tasks in step with a tracker's open issues, for the GitHub and Linear plug-ins."""

from collections.abc import Mapping
from typing import Any

from secondbrain import Context

MOST_ISSUES = 200


def mirror(context: Context, issues: Mapping[str, dict[str, Any]], *, is_whole: bool) -> None:
    """Save a task for each open issue. Only a whole listing shows that one has gone, and finishes its task."""
    is_whole, issues = is_whole and len(issues) <= MOST_ISSUES, dict(list(issues.items())[:MOST_ISSUES])
    gone = [key for key in context.storage.get("open", []) if key not in issues]
    for key, fields in issues.items():
        context.save("tasks", {"status": "todo", **fields}, key=key)
    closed = gone[:MOST_ISSUES] if is_whole else []
    for key in closed:
        context.save("tasks", {"status": "done"}, key=key)
    context.storage["open"] = [*issues, *(key for key in gone if key not in closed)]
