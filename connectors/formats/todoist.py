"""A Todoist project, as it is exported to CSV."""

import re
from collections.abc import Callable

from connectors.formats import sheets
from connectors.formats.batch import Batch, Item
from connectors.formats.sheets import Row
from store.messages import tidy
from store.records import Priority, Task
from store.records.base import joined

Dating = Callable[[Task, str], Task | None]
"""Gives a task the due time that some words say, or None if they say none. The time reader is passed in as this."""

_PRIORITIES: dict[str, Priority] = {"1": "high", "2": "high"}
"""In these files 1 is the most urgent, and 4 means none."""
_NUMERIC = re.compile(r"\d{1,2}([-/.])\d{1,2}\1\d{2,4}")


def is_header(names: set[str]) -> bool:
    return {"type", "content"} <= names


def read(rows: list[Row], project: str | None, dating: Dating, told_day_first: bool | None) -> Batch:
    day_first = sheets.day_first(((row.line, row.first("date")) for row in rows), told_day_first)
    batch, made = Batch(), list[Task]()
    for row in rows:
        kind, content = row.first("type").lower(), tidy(row.first("content"))
        if kind == "note" and made:
            made[-1] = made[-1].but(details=joined(made[-1].details, content))
        elif kind == "task" and content and not row.fault:
            priority = _PRIORITIES.get(row.first("priority")[:1], "medium")
            task = Task(title=content, details=tidy(row.first("description")) or None, priority=priority, list=project)
            said = row.first("date", "deadline")
            dated = dating(task, _plain(said, day_first=day_first)) if said else task
            if dated is None:
                batch.problems.append(
                    f"Line {row.line}: “{said[:40]}” is not a date that I can read, so the task has none."
                )
            made.append(dated or task.but(details=joined(task.details, f"Due: {said}")))
        elif kind not in ("section", "meta"):
            batch.problems.append(f"Line {row.line}: {row.fault or 'it is not a task with a title'}.")
    batch.items = [Item(task) for task in made]
    return batch


def _plain(said: str, *, day_first: bool) -> str:
    """With any date in figures as ISO. Todoist's "every!" counts from completion, which is the nearest to "every"."""

    def iso(match: re.Match[str]) -> str:
        found = sheets.day(match[0], day_first=day_first)
        return found[0].isoformat() if found else match[0]

    return re.sub(rf"(?<![\d/.-]){_NUMERIC.pattern}", iso, re.sub(r"^ev(?:ery)?!?(?= )", "every", said))
