"""Reads an Evernote notebook (.enex). Attachments are left out."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import islice
from xml.etree import ElementTree

from connectors import html_text
from connectors.formats.batch import Batch, ImportItem, check_count
from connectors.formats.markdown_notes import as_tags
from store.records.notes import Note
from store.text import clean_text, join_lines

_MOST_TAGS = 200_000


def read(text: str, written_at: datetime) -> Batch:
    """Parse each note by itself, so that a bad one spoils no other, and no declaration of entities is ever read."""
    check_count(re.finditer("<note>", text))
    batch = Batch()
    for number, block in enumerate(islice(text.split("<note>"), 1, None), 1):
        try:
            if block.count("<") > _MOST_TAGS:
                raise ElementTree.ParseError
            element = ElementTree.fromstring(f"<note>{''.join(block.rpartition('</note>')[:2])}")
        except ElementTree.ParseError:
            batch.problems.append(f"Note {number}: it is damaged or too long.")
        else:
            batch.items.append(ImportItem(_note(element, written_at)))
    return batch


def _note(element: ElementTree.Element, written_at: datetime) -> Note:
    markup = re.sub(
        r"<en-todo([^<>]*)>", lambda box: "[x] " if "true" in box[1] else "[ ] ", element.findtext("content", "")
    )
    content = join_lines(html_text.extract(markup).text, element.findtext("note-attributes/source-url"))
    with suppress(ValueError):
        created = datetime.strptime(element.findtext("created", ""), "%Y%m%dT%H%M%S%z")
        written_at = created if 1900 <= created.year <= 2400 else written_at
    return Note(
        title=clean_text(element.findtext("title", "")) or "Untitled",
        content=clean_text(content),
        tags=as_tags(tag.text or "" for tag in element.iterfind("tag")),
        written_at=written_at,
    )
