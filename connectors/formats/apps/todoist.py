"""Reads a Todoist project that was exported to CSV."""

import re
from collections.abc import Callable

from connectors.formats import sheets
from connectors.formats.batch import Batch, ImportItem, Progress, numbered
from connectors.formats.sheets import Row
from store.records.tasks import Priority, Task
from store.text import clean_text, join_lines

SetDue = Callable[[Task, str], Task | None]
"""Returns a task with the due time that some words give, or None. The caller passes the time reader in as this."""

_PRIORITIES: dict[str, Priority] = {"1": "high", "2": "high"}
"""In these files 1 is the most urgent, and 4 means none."""


def is_header(names: set[str]) -> bool:
    return {"type", "content"} <= names


def read(
    rows: list[Row], project: str | None, set_due: SetDue, stated_day_first: bool | None, progress: Progress | None
) -> Batch:
    dates = ((row.line, row.first(name)) for row in rows for name in ("date", "deadline"))
    batch, day_first, follows_task = Batch(), sheets.is_day_first(dates, stated_day_first), False
    for _, row in numbered(rows, progress):
        kind, content = row.keyword("type"), clean_text(row.first("content"))
        if kind == "note" and follows_task and isinstance(last := batch.items[-1].record, Task):
            batch.items[-1] = ImportItem(
                last.but(details=join_lines(last.details, content) or None), batch.items[-1].key
            )
        elif follows_task := bool(kind == "task" and content and not row.problem):
            task, due_text = _task(row, content, project), clean_text(row.first("date", "deadline"))
            words = sheets.spell_out_dates(re.sub(r"(?i)^ev(?=!? )", "every", due_text), day_first=day_first)
            dated = set_due(task, words) if due_text else task
            if dated is None:
                problem = f"“{due_text[:40]}” is not a date that I can read, so the task has none"
                batch.problems.append(f"Line {row.line}: {problem}.")
            # It is recognised by its words, since "tomorrow" is another day when the file is next imported.
            key = sheets.key_of(content, project, due_text)
            batch.items.append(ImportItem(dated or task.but(details=join_lines(task.details, f"Due: {due_text}")), key))
        elif kind not in ("section", "meta"):
            problem = "it is a comment on no task" if kind == "note" else "it is not a task with a title"
            batch.problems.append(f"Line {row.line}: {row.problem or problem}.")
    return batch


def _task(row: Row, title: str, project: str | None) -> Task:
    deadline = f"Deadline: {row.first('deadline')}" if row.first("date") and row.first("deadline") else None
    details = clean_text(join_lines(row.first("description"), deadline)) or None
    priority = _PRIORITIES.get(row.keyword("priority").removeprefix("p")[:1], "medium")
    return Task(title=title, details=details, priority=priority, list=project)
