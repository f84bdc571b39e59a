"""What a file turned out to hold."""

from dataclasses import dataclass, field
from datetime import datetime

from store.records import Record


@dataclass(frozen=True)
class Item:
    record: Record
    key: str | None = None
    """Its file's own name for it, such as a UID, by which a later version of it is known."""


@dataclass
class Batch:
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One for each entry that was left out, with its position."""
    is_export: bool = False
    """It is one of ours, so its records refer to each other by id, and their words are the user's."""
    notices: list[tuple[str, str, str, datetime]] = field(default_factory=list)


class BadEntry(Exception):
    """Its text says what is wrong with one entry."""
