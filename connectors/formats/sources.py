"""Reads what is given to import: a file, a gzipped one, or a folder or zip of them, which are read alike."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath

from connectors.formats import archives, detection, zip_export
from connectors.formats.batch import MAX_ENTRIES, Batch, UnknownFormatError, check_count
from connectors.formats.detection import FORMATS_HINT, NOTE_SUFFIXES, ImportOptions
from store.errors import UserError

MAX_BYTES = 100 * 2**20
_TOLD_BY_NAME = (".ics", ".vcf", ".csv", ".enex", *NOTE_SUFFIXES)
_OFTEN_OTHER = (".json", ".html", ".htm")
"""Most such files in a folder are nothing to import, so one that is unknown is only counted."""
_NOTION_TWIN = re.compile(r" [0-9a-f]{32}_all\.csv$")
"""Notion writes each database twice, under its name and id."""


@dataclass(frozen=True)
class _Member:
    name: str
    content: bytes | None
    """None for a file that is passed over."""
    written_at: datetime


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"It is over the limit of {MAX_BYTES // 2**20} MB. Split it, and import the parts.")


def _is_wanted(name: str) -> bool:
    path = PurePath(name)
    suffixes = (*_TOLD_BY_NAME, *_OFTEN_OTHER, ".zip")
    is_hidden = any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)
    return path.suffix.lower() in suffixes and not (is_hidden or _NOTION_TWIN.search(name))


def _modified_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC)


def read_path(source: Path, options: ImportOptions) -> Batch:
    try:
        if not source.is_dir():
            if zip_export.is_one(source):  # It may be far over the limit, and is read a file at a time.
                return zip_export.read(source, options)
            _check_size(source.stat().st_size)
            with source.open("rb") as stream:
                return read_content(stream.read(MAX_BYTES + 1), source.name, options, written_at=_modified_at(source))
        files = {file.relative_to(source).as_posix(): file for file in sorted(source.rglob("*")) if file.is_file()}
        wanted = {name: file for name, file in files.items() if _is_wanted(name)}
        _check_size(sum(file.stat().st_size for file in wanted.values()))
    except OSError as error:
        raise UserError(f"It cannot be read: {error.strerror}. Check the path and its permissions.") from error
    combined = Batch(passed_over=len(files) - len(wanted))
    return _read_members(_on_disk(wanted, combined.problems), combined, options)


def _on_disk(files: dict[str, Path], problems: list[str]) -> Iterator[_Member]:
    for name, file in files.items():
        try:
            content, written_at = file.read_bytes(), _modified_at(file)
            is_zip = file.suffix.lower() == ".zip"
            members = archives.members(content, _is_wanted, MAX_BYTES) if is_zip else [(name, content)]
            yield from (_Member(*member, written_at) for member in members)
        except UserError as error:
            problems.append(f"{name}: {error}")
        except OSError as error:
            problems.append(f"{name}: it cannot be read: {error.strerror}.")


def read_content(raw: bytes, name: str, options: ImportOptions, written_at: datetime) -> Batch:
    _check_size(len(raw))
    if raw.startswith(archives.GZIP_MARK):
        raw, name = archives.gunzip(raw, MAX_BYTES), name.removesuffix(".gz")
    elif raw.startswith(archives.ZIP_MARK) and zip_export.is_one(io.BytesIO(raw)):
        return zip_export.read(io.BytesIO(raw), options)
    elif raw.startswith(archives.ZIP_MARK):
        members = archives.members(raw, _is_wanted, MAX_BYTES)
        return _read_members((_Member(*member, written_at) for member in members), Batch(), options)
    batch = detection.read_file(raw, name, options, written_at)
    if name.lower().endswith(NOTE_SUFFIXES) and not (batch.items or batch.problems):
        raise UserError("There is no Markdown note with anything in it there.")
    return batch


def _read_members(members: Iterable[_Member], combined: Batch, options: ImportOptions) -> Batch:
    for member in members:
        batch = _read_member(member, options)
        combined.items += batch.items
        combined.problems += [f"{member.name}: {problem}" for problem in batch.problems]
        combined.passed_over += batch.passed_over
        if len(combined.items) > MAX_ENTRIES:
            check_count(combined.items)
    if not (combined.items or combined.problems):
        raise UserError(f"It is a folder, spreadsheet or archive with nothing that I can read. {FORMATS_HINT}")
    return combined


def _read_member(member: _Member, options: ImportOptions) -> Batch:
    if member.content is None:
        return Batch(passed_over=1)
    suffix = PurePath(member.name).suffix.lower()
    try:
        batch = detection.read_file(
            member.content, member.name, options, member.written_at, is_note=suffix in NOTE_SUFFIXES
        )
    except UserError as error:
        is_other = isinstance(error, UnknownFormatError) and suffix in _OFTEN_OTHER
        return Batch(passed_over=1) if is_other else Batch(problems=[str(error)])
    # An export's records refer to each other by id, so it cannot be mixed with other files.
    return Batch(problems=["It is an export of mine. Import it by itself."]) if batch.is_export else batch
