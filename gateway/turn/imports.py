"""Imports the calendars, contacts and exports that are sent in chat."""

from collections.abc import Callable
from functools import partial

from gateway import importing
from gateway.presence import Presence
from store.db.engine import Database
from store.errors import StoreError, UserError
from store.queues.inbox import InboxEntry
from store.records.base import File, Shared
from store.time.schedules import Clock


def run(
    database: Database,
    clock: Clock,
    entry: InboxEntry,
    *,
    presence: Presence,
    extend_lease: Callable[[], None],
    file_quota: int,
) -> tuple[list[str], list[Shared]]:
    """Fetch and import a message's files. Return the lines of the report, and the parts that could not be read."""
    from connectors.formats import sources  # The parsers are slow to import.

    def progress(done: int, total: int) -> None:
        extend_lease()
        presence.draft(f"Importing: {done:,} of {total:,}…")

    unread: list[Shared] = []

    def report(part: Shared, file: File) -> list[str]:
        extend_lease()
        content = None
        try:
            content = presence.fetch(file)
            read = partial(sources.read_content, content, file.name or "", written_at=clock())
            day_first = importing.day_first(entry.incoming.text)
            return importing.import_file(
                database, clock, entry.user_id, read, progress, is_day_first=day_first, file_quota=file_quota
            ).lines()
        except StoreError:
            raise
        except UserError as error:
            unread.extend([part] if content else [])
            return [f"I couldn't import {file.name or 'that'}. {error}"]

    return [line for part in entry.incoming.parts if part.file for line in report(part, part.file)], unread
