"""`secondbrain import`"""

import sys
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from store.errors import StoreError, UserError

_PROGRESS_SECONDS = 2.0


def import_(
    files: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How 03/04 is meant, where a file does not show.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding, such as windows-1250.")] = None,
) -> None:
    """Take in calendars, contacts, tasks, notes, bookmarks or an export."""
    from bot import settings, wiring
    from connectors import charsets
    from connectors.formats import sources
    from gateway import importing

    if encoding and charsets.codec_for(encoding) is None:
        raise UserError(f"There is no encoding called {encoding}. Try utf-8, or a name such as windows-1250.")
    printed_at, errors = monotonic(), []

    def progress(verb: str, done: int, total: int) -> None:
        nonlocal printed_at
        if done < total and monotonic() - printed_at >= _PROGRESS_SECONDS:
            printed_at = monotonic()
            print(f"  {verb} {done:,} of {total:,}", file=sys.stderr)

    with wiring.open_app(settings.load()) as app:
        for file in files:
            try:
                report = importing.import_file(
                    app.database,
                    app.clock,
                    app.owner_id,
                    partial(sources.read_path, file),
                    partial(progress, "saved"),
                    is_day_first=day_first,
                    file_quota=app.site.file_quota,
                    parse_progress=partial(progress, "read"),
                    encoding=encoding and charsets.codec_for(encoding),
                )
            except StoreError:
                raise
            except UserError as error:
                errors.append(f"{file} was not imported. {error}")
            else:
                print(f"{file}:", "\n".join(report.lines(None)))
    if errors:
        raise UserError(" ".join(errors))
