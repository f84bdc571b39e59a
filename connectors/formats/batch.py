"""The records and problems that come from reading a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import TypeVar

from store.errors import UserError
from store.records.base import Record
from store.records.files import StoredFile

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called with the number of entries done, and the total."""

MAX_ENTRIES = 200_000
_PROGRESS_EVERY = 500


@dataclass(frozen=True)
class ImportItem:
    record: Record
    key: str | None = None
    """The file's identifier for it, such as a UID, by which a later version of it is known."""
    is_outside: bool = False
    """Whether one of our exports says that its words are not the user's own."""


@dataclass
class Batch:
    items: list[ImportItem] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A message for each entry that was left out, with its position."""
    is_export: bool = False
    """Whether it is our own export, so that its records refer to each other by id, and their words are the user's."""
    passed_over: int = 0
    """How many files in a folder or archive were hidden, binned or of a kind that we do not read."""
    content_of: Callable[[StoredFile], bytes | None] = lambda _file: None
    """Unpacks the bytes of one of a zip export's files."""
    notices: list[tuple[str, str, str, datetime]] = field(default_factory=list)


class UnknownFormatError(UserError):
    """A file is in no form that we read."""


class EntryError(Exception):
    """One entry of a file cannot be read. The text says why."""


def numbered(entries: Sequence[T], progress: Progress | None) -> Iterator[tuple[int, T]]:
    """Enumerate entries from 1, reporting progress now and then."""
    for number, entry in enumerate(entries, 1):
        if progress and number % _PROGRESS_EVERY == 0:
            progress(number, len(entries))
        yield number, entry


def check_count(entries: Iterable[object]) -> None:
    """Refuse a file of too many entries, given a cheap match for each, before any is parsed."""
    if next(islice(entries, MAX_ENTRIES, None), None) is not None:
        raise UserError(f"It has more than the limit of {MAX_ENTRIES:,} entries. Split it, and import the parts.")
