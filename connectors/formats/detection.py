"""Tells what one file is from what it holds, and reads it."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from connectors import charsets
from connectors.formats import (
    bookmarks,
    contact_sheets,
    ics,
    json_files,
    markdown_notes,
    own_export,
    plain_sheets,
    sheets,
    textfiles,
    vcard,
)
from connectors.formats.apps import evernote, link_sheets, takeout, ticktick, todoist
from connectors.formats.batch import Batch, ImportItem, Progress, UnknownFormatError
from store.errors import UserError
from store.messages.wording import Local
from store.records.base import Kinds
from store.text import clean_text

NOTE_SUFFIXES = (".md", ".markdown", ".txt")
FORMATS_HINT = (
    "I can import .ics, .vcf, CSV of contacts, tasks, events or links, bookmarks, Markdown notes, "
    "exports from Google Takeout, Notion and Evernote, and my own."
)
_MAX_LINES = 4_000_000
_MAX_NOTE_BYTES = 2**20
_DECLARED = re.compile(rb"(?i)(?:[;\s]charset|<\?xml[^<>]{0,40} encoding)=[\"']?([\w-]{1,40})(?![\w-]*;ENCODING=Q)")


@dataclass(frozen=True)
class ImportOptions:
    local: Local
    kinds: Kinds
    set_due: todoist.SetDue
    day_first: bool | None = None
    """Whether dates put the day first, or None unless the user has said."""
    progress: Progress | None = None
    encoding: str | None = None
    """The encoding that the user has named."""


def read_file(raw: bytes, name: str, options: ImportOptions, written_at: datetime, *, is_note: bool = False) -> Batch:
    is_note = is_note or PurePath(name).suffix.lower() in NOTE_SUFFIXES[:2]
    if is_note and len(raw) > _MAX_NOTE_BYTES:
        return Batch(problems=["it is over 1 MB."])
    if max(raw.count(b"\n"), raw.count(b"\r")) > _MAX_LINES:
        raise UserError(f"It has more than the limit of {_MAX_LINES:,} lines. Split it, and import the parts.")
    is_folded = re.match(rb"(?i)\W*BEGIN:V", raw)  # Perhaps in the middle of a character.
    text, doubt = _decode(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", raw) if is_folded else raw, options.encoding)
    batch = _read_note(text, name, written_at) if is_note else _read_text(text, name, options, written_at)
    batch.problems += [doubt] if doubt and batch.items else []
    return batch


def _decode(raw: bytes, stated: str | None) -> tuple[str, str | None]:
    """Return the text, and a warning if its encoding is in doubt. An editor that saves as Unicode leaves old labels."""
    guessed = stated or textfiles.guess_encoding(raw)
    is_settled = bool(stated) or guessed.lower().startswith("utf") or raw.isascii()
    label = None if is_settled else _DECLARED.search(raw)
    declared = label and charsets.codec_for(label[1].decode())
    text = textfiles.decode(raw, declared or guessed)
    if (is_settled or declared) and "\ufffd" not in text:
        return text, None
    return text, f"It was read as {declared or guessed}. If letters look wrong, name its encoding with --encoding."


def _read_note(text: str, name: str, written_at: datetime) -> Batch:
    if len(text) > _MAX_NOTE_BYTES or text.count("\0") > 1 + len(text) // 1000:
        return Batch(problems=["it is not text, or is over 1 MB."])
    note = markdown_notes.read_note(text, name, written_at)
    return Batch([ImportItem(note)] if note else [])


def _read_text(text: str, name: str, options: ImportOptions, written_at: datetime) -> Batch:
    opening, may_be_note = text[:4000], PurePath(name).suffix.lower() in NOTE_SUFFIXES
    if re.match(r"\s*(?:<[?!][^<>]*>\s*)*<en-export", opening):
        return evernote.read(text, written_at)
    if opening.lstrip().startswith("{") and not may_be_note:
        return _read_json(text, name, options, written_at)
    if re.search(r"(?im)^\s*BEGIN:V(?:CALENDAR|EVENT)", opening):
        return ics.read(text, options.local.zone, options.progress)
    if re.search(r"(?im)^\s*BEGIN:VCARD", opening):
        return vcard.read(text, options.progress)
    if re.search(r"(?i)NETSCAPE-Bookmark-file|<DT><A |<title>Pocket Export", opening):
        return bookmarks.read(text)
    if opening.lstrip().startswith("[") and not may_be_note:
        return _read_json(text, name, options, written_at)
    if batch := _read_known_sheet(text, name, options):
        return batch
    if may_be_note:
        return _read_note(text, name, written_at)
    if batch := _read_other_sheet(text, options):
        return batch
    raise UnknownFormatError(f"It is {'not in a form that I know' if text.strip() else 'empty'}. {FORMATS_HINT}")


def _read_json(text: str, name: str, options: ImportOptions, written_at: datetime) -> Batch:
    document = json_files.parse(text)
    if takeout.is_keep_note(document):
        return takeout.read_keep_note(document, name, written_at)
    if takeout.is_task_lists(document):
        return takeout.read_task_lists(document)
    return own_export.read(document, options.local, options.kinds)


def _read_known_sheet(text: str, name: str, options: ImportOptions) -> Batch | None:
    if (rows := sheets.read_table(text, ticktick.is_header)) is not None:
        return ticktick.read(rows, options.local.zone)
    if (rows := sheets.read_table(text, todoist.is_header)) is not None:
        project = re.sub(r"\s*\[\w+\]$", "", PurePath(name).stem).lower()
        is_plain = not re.search(r"\[\w+\]$", PurePath(name).stem) or project == "inbox"
        list_name = None if is_plain else clean_text(project)
        return todoist.read(
            rows, list_name, options.set_due, stated_day_first=options.day_first, progress=options.progress
        )
    if (rows := sheets.read_table(text, contact_sheets.is_header)) is not None:
        return contact_sheets.read(rows, options.local.today, options.day_first, progress=options.progress)
    return None


def _read_other_sheet(text: str, options: ImportOptions) -> Batch | None:
    """Read a sheet whose header is of such common words that a line of a text note could pass for it."""
    if (rows := sheets.read_table(text, link_sheets.is_header)) is not None:
        return link_sheets.read(rows)
    if (rows := sheets.read_table(text, plain_sheets.is_header)) is not None:
        return plain_sheets.read(
            rows, options.local, options.set_due, stated_day_first=options.day_first, progress=options.progress
        )
    if (rows := sheets.read_table(text, contact_sheets.is_nameless_header)) is not None:
        return contact_sheets.read(rows, options.local.today, options.day_first, progress=options.progress)
    return None
