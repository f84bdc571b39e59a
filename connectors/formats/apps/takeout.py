"""Reads Google Keep's notes and Google Tasks' lists, as Takeout gives them in JSON."""

from datetime import UTC, date, datetime
from pathlib import PurePath
from typing import Any

from pydantic import AliasGenerator, BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from connectors.formats.batch import Batch, ImportItem
from connectors.formats.markdown_notes import as_tags
from store.errors import UserError
from store.records.notes import Note
from store.records.tasks import Task
from store.text import clean_text, join_lines

_DEFAULT_LIST = "my tasks"
_LAST_MICROSECOND = 10**16


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=AliasGenerator(validation_alias=to_camel))


class _Piece(_Shape):
    """A line of a checklist, a label, or a link."""

    text: str = ""
    is_checked: bool = False
    name: str = ""
    url: str = ""


class _KeepNote(_Shape):
    title: str = ""
    text_content: str = ""
    list_content: list[_Piece] = []
    labels: list[_Piece] = []
    annotations: list[_Piece] = []
    is_pinned: bool = False
    is_archived: bool = False
    is_trashed: bool = False
    created_timestamp_usec: int = 0


class _GoogleTask(_Shape):
    id: str | None = None
    title: str = ""
    notes: str = ""
    status: str = ""
    due: datetime | None = None
    """Only its day means anything."""
    deleted: bool = False


def is_keep_note(document: Any) -> bool:
    return isinstance(document, dict) and "isTrashed" in document and "userEditedTimestampUsec" in document


def is_task_lists(document: Any) -> bool:
    return isinstance(document, dict) and document.get("kind") == "tasks#taskLists"


def read_keep_note(document: Any, name: str, written_at: datetime) -> Batch:
    try:
        kept = _KeepNote.model_validate(document)
    except ValidationError as error:
        raise UserError(f"It is a Keep note whose {error.errors()[0]['loc'][0]} cannot be read.") from None
    ticks = (f"- [{'x' if line.is_checked else ' '}] {line.text}" for line in kept.list_content)
    links = (link.url for link in kept.annotations if link.url not in kept.text_content)
    title, content = clean_text(kept.title), clean_text(join_lines(kept.text_content, *ticks, *links))
    if kept.is_trashed or not (title or content):
        return Batch(passed_over=1)
    if 0 < kept.created_timestamp_usec < _LAST_MICROSECOND:
        written_at = datetime.fromtimestamp(kept.created_timestamp_usec // 10**6, UTC)
    note = Note(
        title=title or content.partition("\n")[0][:80] or PurePath(name).stem,
        content=content,
        tags=as_tags(label.name for label in kept.labels),
        pinned=kept.is_pinned,
        archived=kept.is_archived,
        written_at=written_at,
    )
    return Batch([ImportItem(note)])


def _items(holder: Any) -> list[Any]:
    return holder["items"] if isinstance(holder, dict) and isinstance(holder.get("items"), list) else []


def read_task_lists(document: Any) -> Batch:
    batch = Batch()
    for task_list in _items(document):
        for number, shape in enumerate(_items(task_list), 1):
            list_name = clean_text(str(task_list.get("title") or _DEFAULT_LIST)).lower()
            try:
                theirs = _GoogleTask.model_validate(shape)
            except ValidationError:
                batch.problems.append(f"Task {number} of {list_name[:40]}: part of it cannot be read.")
                continue
            if not theirs.deleted and (task := _task(theirs, list_name)):
                batch.items.append(ImportItem(task, theirs.id and clean_text(theirs.id)))
    return batch


def _task(theirs: _GoogleTask, list_name: str) -> Task | None:
    details = clean_text(theirs.notes)
    if not (title := clean_text(theirs.title) or details.partition("\n")[0][:80]):
        return None
    day: date | None = theirs.due.date() if theirs.due and 1900 <= theirs.due.year <= 2400 else None
    task = Task(title=title, details=details or None, list=None if list_name == _DEFAULT_LIST else list_name)
    return task.but(status="done" if theirs.status == "completed" else "todo", due_day=day)
