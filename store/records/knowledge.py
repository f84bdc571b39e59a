"""Notes, people and links."""

import re
from datetime import date, datetime
from typing import ClassVar
from urllib.parse import unquote

from store.records.base import Record, Shared, joined, opening
from store.values import Value


class Note(Record):
    KIND = "notes"

    title: str
    content: str
    tags: tuple[str, ...] = ()
    pinned: bool = False
    archived: bool = False
    shared: Shared | None = None
    """Set where the words are a forward's, and so not the user's own."""
    written_at: datetime

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return joined(self.content, *self.tags, self.shared.sender if self.shared else None)


class Labelled(Value):
    value: str
    label: str | None = None


class Person(Record):
    KIND = "people"

    name: str
    phones: tuple[Labelled, ...] = ()
    emails: tuple[Labelled, ...] = ()
    """The first of each is the main one."""
    title: str | None = None
    company: str | None = None
    location: str | None = None
    relationship: str | None = None
    birthday: str | None = None
    """1985-05-14, or --05-14 where the year is not known, as in a vCard."""
    last_contact: date | None = None
    notes: str | None = None
    keep_in_touch_days: int | None = None
    """The longest that the user wants to go without contact."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def body(self) -> str:
        ways = [way.value for way in (*self.phones, *self.emails)]
        digits = [re.sub(r"\D", "", phone.value) for phone in self.phones]
        return joined(self.title, self.company, self.location, self.relationship, self.notes, *ways, *digits)

    def birthday_from(self, day: date) -> date | None:
        """The first on or after a day. 29 February is kept on the 28th in a year that lacks it."""
        if self.birthday is None:
            return None
        month, of_month = int(self.birthday[-5:-3]), int(self.birthday[-2:])

        def in_year(year: int) -> date:
            try:
                return date(year, month, of_month)
            except ValueError:
                return date(year, month, of_month - 1)

        return in_year(day.year) if in_year(day.year) >= day else in_year(day.year + 1)


class Link(Record):
    KIND = "links"
    BOOKKEEPING: ClassVar[set[str]] = {"title", "page"}

    url: str
    title: str
    summary: str | None = None
    tags: tuple[str, ...] = ()
    page: str | None = None
    """The readable text at its address."""

    @property
    def label(self) -> str:
        return self.title

    @property
    def body(self) -> str:
        return joined(unquote(self.url), self.summary, *self.tags, self.page)

    @staticmethod
    def name_for(url: str) -> str:
        """A file's name, or the words at the end of a web address, or its host."""
        host, *path = re.split(r"[?#]", url.partition("://")[2])[0].split("/")
        last = unquote(next(filter(None, reversed(path)), ""))
        if url.lower().startswith("file:"):
            return last or url
        slug = re.sub(r"[-_+]+", " ", re.sub(r"\.(html?|php|aspx?)$", "", last))
        return opening(slug) if re.search(r"[^\W\d]{3,} [^\W\d]{2,}", slug) else host.removeprefix("www.") or url
