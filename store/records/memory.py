"""What is kept so that it can be found, recalled or learned from."""

from datetime import date, datetime
from typing import ClassVar, Literal

from store.records.base import Record, joined

EntityKind = Literal["person", "organisation", "project", "place"]


class Capture(Record):
    KIND = "captures"

    source: str
    title: str
    text: str
    digest: str
    at: datetime

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return self.text

    @property
    def is_outside(self) -> bool:
        return True


class Entity(Record):
    """One is stored only to hold its other names. The rest are known from the records that name them."""

    KIND = "entities"

    name: str
    aliases: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name


class Lesson(Record):
    KIND = "lessons"

    sort: Literal["phrase", "phrasing"]
    said: str
    """A phrase; or for a phrasing, how it was first read and the words around its title and time."""
    means: str
    """Other words; or for a phrasing, the kind of record."""
    example: str | None = None

    @property
    def label(self) -> str:
        return self.example or self.said


class Prediction(Record):
    KIND = "predictions"
    BOOKKEEPING: ClassVar[set[str]] = {"ask_at"}

    claim: str
    percent: int
    day: date
    ask_at: datetime | None = None
    came_true: bool | None = None

    @property
    def label(self) -> str:
        return self.claim

    @property
    def body(self) -> str:
        return ""

    @property
    def wakes_at(self) -> datetime | None:
        return self.ask_at if self.came_true is None else None


class JournalEntry(Record):
    KIND = "journal"

    day: date
    lines: tuple[str, ...]
    figures: dict[str, int]

    @property
    def label(self) -> str:
        return self.day.isoformat()

    @property
    def text(self) -> str:
        return joined(*self.lines)

    @property
    def is_outside(self) -> bool:
        """It may quote any record."""
        return True
