"""Imports a file, from the command line or from chat."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from gateway import timing
from gateway.language import words
from gateway.language.reading import read_time
from store import blobs
from store.db.engine import Database
from store.db.scope import Scope
from store.messages.model import Incoming
from store.messages.wording import Local
from store.records import tasks
from store.records.tasks import Task, TaskPatch
from store.time.schedules import Clock

if TYPE_CHECKING:
    from connectors.formats.batch import Batch
    from connectors.formats.detection import ImportOptions
    from routines.sync.importer import ImportReport

_SUFFIXES = words.word_set(".ics .ical .vcf .vcard .csv .tsv .html .htm .json .md .markdown .enex .zip .gz")
_CAPTION = re.compile(
    r"(?i)(?:please )?(?:/?import(?: (?:this|these|it|them)(?: \w+)?)?)?\W*(?:(day|month)[ -]first)?\W*(?:please)?"
)


def is_import_request(incoming: Incoming) -> bool:
    """Whether it is the user's own file, with no caption that asks for something else. A forward is never imported."""
    documents = [part.file for part in incoming.parts if part.file and part.file.kind == "document"]
    if incoming.kind != "attachment" or len(documents) < len(incoming.parts) or not _CAPTION.fullmatch(incoming.text):
        return False
    suffixes = {PurePath(file.name or "").suffix.lower() for file in documents}
    return "import" in incoming.text.lower() or suffixes <= _SUFFIXES


def day_first(caption: str) -> bool | None:
    match = _CAPTION.fullmatch(caption)
    return match[1].lower() == "day" if match and match[1] else None


def _with_due(local: Local, task: Task, phrase: str) -> Task | None:
    when = read_time(phrase[:200], local)
    if when is None or when.fault or when.more or when.more_clocks:
        return None
    return tasks.rescheduled(task, TaskPatch.of(**timing.due_fields(when, local)), local)


def import_file(
    database: Database,
    clock: Clock,
    user_id: int,
    read: Callable[["ImportOptions"], "Batch"],
    progress: Callable[[int, int], None],
    *,
    is_day_first: bool | None,
    parse_progress: Callable[[int, int], None] | None = None,
    encoding: str | None = None,
    file_quota: int = blobs.DEFAULT_QUOTA,
) -> "ImportReport":
    """Import a file. If it cannot be read as a whole, raise UserError and import nothing.

    `progress` is called while saving, and while parsing too unless that has a callback of its own.
    """
    from connectors.formats.detection import ImportOptions  # The parsers are slow to import.
    from routines.sync import importer

    with database.read() as connection:
        scope = Scope(connection, user_id, clock())
        local, kinds = scope.local, scope.kinds
    batch = read(
        ImportOptions(local, kinds, partial(_with_due, local), is_day_first, parse_progress or progress, encoding)
    )
    return importer.import_batch(database, clock, user_id, batch, progress, file_quota=file_quota)
