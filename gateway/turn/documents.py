"""Handles a file sent in chat: imports it, or saves a text or PDF as a capture."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from connectors.formats import prose
from gateway import importing
from gateway.base import Call, Reply
from gateway.presence import Presence
from gateway.subjects.memory import captures
from store.db.engine import Database
from store.errors import StoreError, UserError
from store.queues.inbox import InboxEntry
from store.time.schedules import Clock

_SAVE_CAPTION = re.compile(
    r"(?i)(?:please )?(?:(?:save|keep|capture|read|store|remember)(?: (?:this|it)(?: \w+)?)?)?\W*(?:please)?"
)


def process(
    database: Database, clock: Clock, entry: InboxEntry, presence: Presence, extend_lease: Callable[[], None]
) -> Callable[[Call], Reply] | None:
    """Fetch and read the file. Return a function that makes the reply, for the transaction that ends the turn."""
    incoming, file = entry.incoming, entry.incoming.file
    name, is_import = (file and file.name) or "", importing.is_import_request(incoming)
    is_prose = incoming.kind == "attachment" and PurePath(name).suffix.lower() in prose.SUFFIXES
    if file is None or not (is_import or (is_prose and _SAVE_CAPTION.fullmatch(incoming.text))):
        return None

    def progress(done: int, total: int) -> None:
        extend_lease()
        presence.draft(f"Importing: {done:,} of {total:,}…")

    extend_lease()
    try:
        raw = presence.fetch(file)
        if not is_import:
            return partial(
                captures.create, source="file", title=name[:200], text=prose.extract_text(raw, captures.MAX_LENGTH)
            )
        from connectors.formats import sources  # The parsers are slow to import.

        read = partial(sources.read_content, raw, name, written_at=clock())
        day_first = importing.day_first(incoming.text)
        report = importing.import_file(
            database, clock, entry.user_id, read=read, progress=progress, is_day_first=day_first
        )
        lines = report.lines()
    except StoreError:
        raise
    except UserError as error:
        lines = [f"I couldn't {'import' if is_import else 'keep'} {name or 'that'}. {error}"]
    return lambda _: Reply(tuple(lines), outside=True)
