"""Reads TickTick's backup, a CSV file."""

from datetime import datetime
from zoneinfo import ZoneInfo

from connectors.formats import series, zones
from connectors.formats.batch import Batch, EntryError, ImportItem
from connectors.formats.sheets import Row, key_of
from store.records.tasks import Priority, Task
from store.text import clean_text

_PRIORITIES: dict[str, Priority] = {"1": "low", "5": "high"}


def is_header(names: set[str]) -> bool:
    return {"listname", "title", "ischecklist"} <= names


def read(rows: list[Row], zone: ZoneInfo) -> Batch:
    batch = Batch()
    for row in rows:
        title, list_name = clean_text(row.first("title")), clean_text(row.first("listname")).lower()
        if row.problem or not title:
            batch.problems.append(f"Line {row.line}: {row.problem or 'it has no title'}.")
            continue
        task = Task(
            title=title,
            details=clean_text(row.first("content")) or None,
            list=None if list_name in ("", "inbox") else list_name,
            status="todo" if row.keyword("status") in ("", "0") else "done",
            priority=_PRIORITIES.get(row.keyword("priority"), "medium"),
        )
        try:
            task = _with_due(task, row, zones.by_name(row.first("timezone")) or zone)
        except (EntryError, ValueError, OverflowError):
            batch.problems.append(f"Line {row.line}: its date or repeat cannot be read, so the task has none.")
        batch.items.append(ImportItem(task, key_of(title, list_name, row.first("createdtime"), str(task.due))))
    return batch


def _with_due(task: Task, row: Row, zone: ZoneInfo) -> Task:
    """A day with no time is given as its local midnight, in UTC."""
    if not (written := row.first("duedate", "startdate")):
        return task
    moment = datetime.fromisoformat(written)
    moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    is_day = row.keyword("isallday") == "true" or not (moment.hour or moment.minute)
    rule = row.first("repeat").removeprefix("RRULE:") if task.status == "todo" else ""
    return series.with_due(task, moment.date() if is_day else moment, rule, zone)
