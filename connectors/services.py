"""The interfaces of an account's services. Each provider implements some, and callers never know which provider."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, Literal, Protocol, TypeVar

from connectors.formats.batch import EntryError
from store.accounts.accounts import Collection
from store.queues.effects import OutgoingMail
from store.records.base import Record
from store.records.events import Event
from store.records.mails import Mail
from store.records.people import Person

R = TypeVar("R", bound=Record)


class ProviderError(Exception):
    """A provider's failure, classed by what to do about it. Its text never holds a secret or a URL with one in it.

    dead: the password or grant is refused. down: it may work later. unsure: a request went out, and no answer came.
    changed: the etag is stale. gone: there is no such thing, or the cursor has expired. refused: it will never work.
    """

    def __init__(self, why: Literal["dead", "down", "unsure", "changed", "gone", "refused"], detail: str) -> None:
        super().__init__(detail)
        self.reason = why

    @property
    def is_lasting(self) -> bool:
        """Whether it is about the one thing that was asked for, and trying again will not help."""
        return self.reason in ("refused", "gone")


@dataclass(frozen=True)
class Remote(Generic[R]):
    key: str
    etag: str
    record: R | None
    """The record, or None if it is cancelled, declined or deleted."""
    previous_key: str | None = None
    """The key that we made it under, where its provider has given it another."""


@dataclass
class ChangeSet(Generic[R]):
    """What has changed in a collection. It is returned only once every page has come."""

    changed: list[Remote[R]] = field(default_factory=list)
    cursor: str | None = None
    is_whole: bool = False
    """Whether it lists everything, so that what is neither `changed` nor `unchanged` is gone."""
    unchanged: set[str] = field(default_factory=set)
    """Keys, including those of entries that could not be read."""
    problems: dict[str, str] = field(default_factory=dict)
    """A sentence for each entry that could not be read, by its key."""
    is_incomplete: bool = False
    """Whether some of those were withheld, so that the cursor must stay for them to be asked for again."""
    since: datetime | None = None
    """It says nothing of events that ended before this."""
    until: datetime | None = None
    """Nor of those that begin after this."""

    @contextmanager
    def reading(self, key: str, name: str | None, parts: Iterable[str] = ()) -> Iterator[None]:
        """Read one entry. If it is unreadable or forbidden, it is named and left as it was, and the rest go on."""
        try:
            yield
        except (EntryError, ProviderError, ValueError, LookupError, TypeError, AttributeError) as error:
            if isinstance(error, ProviderError) and not error.is_lasting:
                raise
            reason = error if isinstance(error, EntryError | ProviderError) else "part of it cannot be read"
            self.is_incomplete |= isinstance(error, ProviderError)
            self.unchanged |= {key, *parts}
            self.problems[key] = f"{name or 'An event'}: {reason}."


class Calendars(Protocol):
    def collections(self) -> list[Collection]: ...

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Event]: ...

    def key_for(self, calendar: Collection, token: str) -> str:
        """Make a key from 32 hex digits. Creating an event twice under it makes only one."""

    def get(self, calendar: Collection, key: str) -> Remote[Event]: ...

    def create(self, calendar: Collection, key: str, event: Event) -> Remote[Event]: ...

    def update(self, calendar: Collection, key: str, etag: str, base: Event, event: Event) -> Remote[Event]: ...

    def delete(self, calendar: Collection, key: str, etag: str | None) -> None: ...


class Contacts(Protocol):
    def collections(self) -> list[Collection]: ...

    def changes(self, book: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Person]: ...


@dataclass(frozen=True)
class MailQuery:
    unread: bool = False
    sender: str | None = None
    about: str | None = None
    since: datetime | None = None
    sent: bool = False
    limit: int = 10


class Mailbox(Protocol):
    def search(self, search: MailQuery, known: Container[str] = ()) -> list[Mail]:
        """List matching mail, newest first, without the `known` keys. It marks nothing as read."""

    def text(self, key: str) -> str: ...

    def archive(self, key: str) -> None: ...

    def mark_read(self, key: str) -> None: ...

    def send(self, mail: OutgoingMail) -> None: ...

    def draft(self, mail: OutgoingMail) -> None: ...


@dataclass(frozen=True)
class Document:
    name: str
    url: str


class Subscriptions(Protocol):
    """A provider's way of telling us that something has changed."""

    def topics(self, uses: Container[str], calendars: list[Collection]) -> list[str]: ...

    def subscribe(self, topic: str, url: str, secret: str, replacing: str | None) -> tuple[str, timedelta]:
        """Have changes announced at `url`, in the place of an earlier handle. Return a handle and how long it lasts."""


class Files(Protocol):
    def search(self, words: str, limit: int) -> list[Document]: ...
