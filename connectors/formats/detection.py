"""Tells what a file is from what it holds, and reads it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath

from connectors.formats import (
    archives,
    bookmarks,
    contact_sheets,
    ics,
    markdown_notes,
    own_export,
    sheets,
    textfiles,
    todoist,
    vcard,
)
from connectors.formats.batch import Batch, ImportItem, Progress
from store.errors import UserError
from store.messages.wording import Local
from store.records.base import Kinds
from store.text import clean_text

MAX_BYTES = 100 * 2**20
_NOTE_SUFFIXES = (".md", ".markdown", ".txt")
_FORMATS_HINT = "I can import .ics, .vcf, contacts or Todoist CSV, bookmarks, Markdown notes and my own export."
_MAX_LINES = 4_000_000
_ZIP_MARK = b"PK\x03\x04"
_MAX_NOTE_BYTES = 2**20


@dataclass(frozen=True)
class ImportOptions:
    local: Local
    kinds: Kinds
    set_due: todoist.SetDue
    day_first: bool | None = None
    """Whether dates put the day first, or None unless the user has said."""
    progress: Progress | None = None


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"It is over the limit of {MAX_BYTES // 2**20} MB. Split it, and import the parts.")


def read_path(source: Path, options: ImportOptions) -> Batch:
    try:
        if not source.is_dir():
            _check_size(source.stat().st_size)
            with source.open("rb") as stream:
                return read_content(stream.read(MAX_BYTES + 1), source.name, options, written_at=_modified_at(source))
        files = sorted(file for file in source.rglob("*") if _is_note(file.relative_to(source)) and file.is_file())
        _check_size(sum(file.stat().st_size for file in files))
    except OSError as error:
        raise UserError(f"It cannot be read: {error.strerror}. Check the path and its permissions.") from error
    return _read_notes(_read_files(source, files))


def _is_note(name: PurePath) -> bool:
    return name.suffix.lower() in _NOTE_SUFFIXES and not any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _read_files(folder: Path, files: list[Path]) -> Iterator[tuple[str, bytes | None, datetime]]:
    for file in files:
        try:
            yield file.relative_to(folder).as_posix(), file.read_bytes(), _modified_at(file)
        except OSError:
            yield file.relative_to(folder).as_posix(), None, datetime.min


def _modified_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def _read_notes(files: Iterable[tuple[str, bytes | None, datetime]]) -> Batch:
    batch = Batch()
    for name, raw, written_at in files:
        text = textfiles.decode(raw) if raw is not None and len(raw) <= _MAX_NOTE_BYTES else None
        if text is None or text.count("\0") > 1 + len(text) // 1000:
            batch.problems.append(f"{name}: it is unreadable, not text, or over 1 MB.")
        elif note := markdown_notes.read_note(text, name, written_at):
            batch.items.append(ImportItem(note))
    if not batch.items and not batch.problems:
        raise UserError("There is no Markdown note with anything in it there.")
    return batch


def read_content(raw: bytes, name: str, options: ImportOptions, written_at: datetime) -> Batch:
    _check_size(len(raw))
    if raw.startswith(_ZIP_MARK):
        return _read_archive(raw, options, written_at)
    if max(raw.count(b"\n"), raw.count(b"\r")) > _MAX_LINES:
        raise UserError(f"It has more than the limit of {_MAX_LINES:,} lines. Split it, and import the parts.")
    is_folded = re.match(rb"(?i)\W*BEGIN:V", raw)  # Perhaps in the middle of a character.
    text = textfiles.decode(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", raw) if is_folded else raw)
    opening, suffix = text[:4000], PurePath(name).suffix.lower()
    if suffix in _NOTE_SUFFIXES[:2]:
        return _read_notes([(name, raw, written_at)])
    if re.search(r"(?im)^\s*BEGIN:V(?:CALENDAR|EVENT)", opening):
        return ics.read(text, options.local.zone, options.progress)
    if re.search(r"(?im)^\s*BEGIN:VCARD", opening):
        return vcard.read(text, options.progress)
    if re.search(r"(?i)NETSCAPE-Bookmark-file|<DT><A ", opening):
        return bookmarks.read(text)
    if opening.lstrip().startswith(("{", "[")) and suffix not in _NOTE_SUFFIXES:
        return own_export.read(text, options.local, options.kinds)
    if (rows := sheets.read_table(text, todoist.is_header)) is not None:
        project = re.sub(r"\s*\[\w+\]$", "", PurePath(name).stem).lower()
        is_plain = not re.search(r"\[\w+\]$", PurePath(name).stem) or project == "inbox"
        list_name = None if is_plain else clean_text(project)
        return todoist.read(
            rows, list_name, options.set_due, stated_day_first=options.day_first, progress=options.progress
        )
    if (rows := sheets.read_table(text, contact_sheets.is_header)) is not None:
        return contact_sheets.read(rows, options.local.today, options.day_first, progress=options.progress)
    if suffix in _NOTE_SUFFIXES:
        return _read_notes([(name, raw, written_at)])
    raise UserError(f"It is {'not in a form that I know' if text.strip() else 'empty'}. {_FORMATS_HINT}")


def _read_archive(raw: bytes, options: ImportOptions, written_at: datetime) -> Batch:
    """Read a zip file, as Google Calendar, Todoist and Notion export. Nothing in it is written to disk."""
    combined, is_empty = Batch(), True
    for name, data in archives.members(raw, (".ics", ".vcf", ".csv", *_NOTE_SUFFIXES[:2]), MAX_BYTES):
        try:
            is_nested = data.startswith(_ZIP_MARK)
            batch = Batch() if is_nested else read_content(data, name, options, written_at=written_at)
        except UserError as error:
            batch = Batch(problems=[str(error)])
        combined.items += batch.items
        combined.problems += [f"{name}: {problem}" for problem in batch.problems]
        is_empty = False
    if is_empty:
        raise UserError(f"It is a spreadsheet or archive with nothing that I can read. {_FORMATS_HINT}")
    return combined
