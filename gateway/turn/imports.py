"""Imports the calendars, contacts and exports that are sent in chat."""

from functools import partial

from gateway import importing
from gateway.turn.intake import Intake
from store.errors import StoreError, UserError
from store.queues.inbox import InboxEntry
from store.records.base import File, Shared


def run(entry: InboxEntry, intake: Intake, *, file_quota: int) -> tuple[list[str], list[Shared]]:
    """Fetch and import a message's files. Return the lines of the report, and the parts that could not be read."""
    from connectors.formats import sources  # The parsers are slow to import.

    def progress(done: int, total: int) -> None:
        intake.extend_lease()
        intake.presence.draft(f"Importing: {done:,} of {total:,}…")

    unread: list[Shared] = []

    def report(part: Shared, file: File) -> list[str]:
        intake.extend_lease()
        content = None
        try:
            content = intake.download(file)
            read = partial(sources.read_content, content, file.name or "", written_at=intake.clock())
            day_first = importing.day_first(entry.incoming.text)
            return importing.import_file(
                intake.database,
                intake.clock,
                entry.user_id,
                read,
                progress,
                is_day_first=day_first,
                file_quota=file_quota,
            ).lines()
        except StoreError:
            raise
        except UserError as error:
            unread.extend([part] if content else [])
            return [f"I couldn't import {file.name or 'that'}. {error}"]

    return [line for part in entry.incoming.parts if part.file for line in report(part, part.file)], unread
