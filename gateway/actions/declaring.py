"""How an action is declared, what its handler is given, and what it gives back."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import ConfigDict

from connectors.keyring import Keyring
from connectors.services import Trouble
from gateway.fetching import Fetcher
from gateway.language.reading import read_time
from gateway.language.times.when import When
from store import changes, notices, outside
from store.messages import Draft, Line, Message, Offer
from store.notices import Notice
from store.questions import Wanted
from store.records import Channel, Record, Ref, Shared
from store.scope import Scope
from store.usage import Budget
from store.values import Value
from store.wording import Local

APPROVAL_LASTS = timedelta(hours=1)

Effect = Literal["read", "write", "outbound", "none"]
T = TypeVar("T")
R = TypeVar("R", bound=Record)


class Arguments(Value):
    model_config = ConfigDict(extra="forbid")

    def stored(self, **changes: Any) -> dict[str, Any]:
        """As a button or a pending question keeps them."""
        return {**self.model_dump(mode="json", exclude_defaults=True), **changes}


A = TypeVar("A", bound=Arguments)


class Refusal(Exception):
    """The action cannot be done, for the reason given to the user. Anything that it wrote is rolled back."""


class NoSuch(Refusal):
    """The user has no record with that id."""


@dataclass(frozen=True)
class Asking:
    action: str
    arguments: dict[str, Any]
    wants: Wanted


@dataclass(frozen=True)
class Reply(Draft):
    asking: Asking | None = None
    topic: str | None = None
    """Where the action's own name does not say what it turned out to be about."""
    is_deed: bool = False
    """Whether anything was written. The turn fills it in."""
    is_a_guess: bool = False
    """It may well not be what was asked for, so a model should have the message if there is one."""
    data: dict[str, Any] = field(default_factory=dict)
    """The answer for a program."""


class Missing(Exception):
    """The user has no such record. Unless their words can be read another way, this is the reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def say(*lines: str | Line | None, offers: tuple[Offer, ...] = (), about: tuple[Record, ...] = ()) -> Reply:
    return Reply(tuple(line for line in lines if line is not None), offers, tuple(record.ref for record in about))


@dataclass(frozen=True)
class Site:
    """What actions need to know of the installation."""

    url: str
    """Of the web page."""
    public: bool
    budget: Budget | None = None
    """None if there is no model."""

    def sign_in_link(self, code: str) -> str:
        return f"{self.url}/signin?code={code}"


@dataclass(frozen=True)
class Call:
    scope: Scope
    sent_at: datetime
    """When the user spoke, which after downtime is earlier than now."""
    site: Site
    actions: Mapping[str, "Action[Any]"]
    recent: tuple[tuple[Ref, ...], ...] = ()
    """What our last messages were about, newest first; only the one, if the user replied to one."""
    is_fresh: bool = False
    """Whether the first of those is recent enough for "it" to mean it without asking."""
    listed: tuple[Ref, ...] = ()
    """What "the second one" counts in."""
    shared: Shared | None = None
    """The message that "this" would mean."""
    replacing: list[Ref] = field(default_factory=list)
    """The records that an edited message had made, and that nothing has been written over yet."""
    said: tuple[Message, ...] = ()
    """Our last messages, newest first; only the one, if the user replied to one."""
    fetcher: Fetcher | None = None
    channel: Channel = "telegram"
    provider: str | None = None
    """Google or Microsoft, where the user named it."""
    is_approved: bool = False
    """The user has seen just what this does, and tapped."""

    @property
    def local(self) -> Local:
        return self.scope.local

    @property
    def as_sent(self) -> Local:
        return replace(self.scope.local, now=self.sent_at)

    def record(self, kind: type[R], record_id: int) -> R:
        record = changes.get(self.scope, kind, record_id)
        if record is None:
            raise NoSuch(f"That {kind.__name__.lower()} has been deleted.")
        return record

    def time(self, when: When | str, *, spans: bool = False) -> When:
        """A button or a program may give a time in words."""
        found = read_time(when, self.as_sent, spans=spans) if isinstance(when, str) else when
        if found is None:
            raise Refusal(f"I can't read “{when}” as a time.")
        return found

    def spoken_of(self) -> Record | None:
        """The one record that our last message was about."""
        is_one = self.is_fresh and self.recent and len({ref.but(occurrence=None) for ref in self.recent[0]}) == 1
        return changes.follow(self.scope, self.recent[0][0]) if is_one else None

    def fetch(self, key: Hashable, fetch: Callable[[Keyring], T]) -> T | Trouble:
        assert self.fetcher is not None
        return self.fetcher.get(key, fetch)

    def last_notice(self) -> Notice | None:
        key = next((message.notice for message in self.said if message.notice), None)
        return notices.under(self.scope, key) if key else None

    def earlier(self, kind: type[R]) -> R | None:
        """For an edited message, the record that the next new one of this kind will be written over."""
        found = (changes.get(self.scope, kind, ref.id) for ref in self.replacing if ref.kind == kind.KIND)
        return next(filter(None, found), None)

    def keep(self, record: R) -> R:
        """Saves a new record, in the place of one that an edited message had made."""
        if earlier := self.earlier(type(record)):
            self.replacing.remove(earlier.ref)
        record = changes.save(self.scope, record.but(id=earlier.id if earlier else 0))
        if self.shared and self.shared.text and self.shared.name in record.label:
            outside.mark(self.scope, record.ref)
        return record


@dataclass(frozen=True)
class Action(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    effect: Effect
    handler: Callable[[Call, A], Reply]

    @property
    def topic(self) -> str:
        return self.name.partition(".")[0]

    def accepts(self, *names: str) -> bool:
        return set(names) <= self.arguments.model_fields.keys()

    def __call__(self, call: Call, /, **arguments: Any) -> Reply:
        return self.handler(call, self.arguments.model_validate(arguments))

    def ask(self, arguments: A, wants: Wanted, question: str, *offers: Offer) -> Reply:
        """A reply that asks for one missing argument. The answer brings the action back, complete."""
        return Reply((question,), offers, asking=Asking(self.name, arguments.stored(), wants))

    def approval(self, label: str, /, **arguments: Any) -> Offer:
        """A button that takes a tap, works once, and expires."""
        return Offer(label, self.name, arguments, once=True, lasts=APPROVAL_LASTS)

    def offer(self, label: str, /, *, once: bool = False, typed: str = "", **arguments: Any) -> Offer:
        return Offer(label, self.name, arguments, once, typed=tuple(typed.split()))


def action(name: str, effect: Effect) -> Callable[[Callable[[Call, A], Reply]], Action[A]]:
    """The handler's docstring is the description, and its second parameter's type is the model of the arguments.

    Names and arguments are stored in buttons and pending questions, so they can be added to but not changed.
    """

    def declare(handler: Callable[[Call, A], Reply]) -> Action[A]:
        model = list(get_type_hints(handler).values())[1]
        return Action(name, inspect.getdoc(handler) or "", model, effect, handler)

    return declare


NEVER_MIND = Offer("Never mind", "general.never_mind", {}, once=True)


class Nothing(Arguments):
    pass


class One(Arguments):
    id: int
    occurrence: datetime | None = None
    """For something that repeats, which time of it."""
    which: Literal["one", "all"] | None = None
    """For something that repeats, whether the user has said that they mean that time alone or the series."""
