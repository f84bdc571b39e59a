"""`secondbrain export`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from store.errors import UserError


def export(
    form: Annotated[
        Literal["json", "zip", "ics", "vcf", "markdown"],
        typer.Option(
            "--format", help="All records; those and the files, as a zip; or only the events, contacts or notes."
        ),
    ] = "json",
    to: Annotated[Path | None, typer.Option(help="A file in place of standard output; for markdown, a folder.")] = None,
) -> None:
    """Print the owner's (or SECONDBRAIN_USER's) records as one JSON object, or write them in another format."""
    from bot import settings, wiring
    from connectors.formats import ics_writing, markdown_notes, vcard, zip_export
    from store import serializers
    from store.changelog import changes
    from store.records.events import Event
    from store.records.notes import Note
    from store.records.people import Person

    if form == "markdown" and to is None:
        raise UserError("Markdown is a file for each note. Name their folder: --to FOLDER.")
    if form == "zip" and to is None:
        raise UserError("Name the zip file: --to FILE.zip.")
    if to and to.exists() and to.is_dir() != (form == "markdown"):
        raise UserError(f"{to} is {'a folder' if to.is_dir() else 'not a folder'}. Give --to another name.")
    if to and form != "markdown" and not to.parent.is_dir():
        raise UserError(f"There is no folder {to.parent}. Make it, or give --to another name.")
    with wiring.open_app(settings.load()) as app, app.reading(app.owner_id) as scope:
        if form == "markdown" and to:
            to.mkdir(parents=True, exist_ok=True)
            for name, text in markdown_notes.to_files(changes.find(scope, Note)):
                (to / name).write_text(text, encoding="utf-8")
            return
        if form == "zip" and to:
            with to.open("wb") as file:
                zip_export.write(scope, file)
            return
        if form == "ics":
            events = ((ics_writing.export_uid(event), event) for event in changes.find(scope, Event))
            text = ics_writing.write_calendar(events, scope.now)
        elif form == "vcf":
            text = vcard.write(changes.find(scope, Person))
        else:
            text = serializers.export_json(scope)
    (to.write_bytes if to else sys.stdout.buffer.write)(text.encode())
    sys.stdout.flush()
