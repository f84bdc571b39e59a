"""What an action's handler receives and returns."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

from connectors.keyring import Keyring
from connectors.services import ProviderError
from gateway.fetching import Fetcher
from gateway.language.reading import read_time
from gateway.language.times.when import When
from store import blobs
from store.accounts.usage import Budget
from store.changelog import changes, history, outside
from store.db.scope import Scope
from store.errors import ActionError, NotFoundError
from store.messages import notices
from store.messages.model import Draft, Line, Message, Offer
from store.messages.notices import Notice
from store.messages.questions import MissingArgument
from store.messages.wording import Local
from store.patches import Patch
from store.queues import inbox
from store.records import files
from store.records.base import Channel, Record, Ref, Shared
from store.records.files import Upload
from store.spaces.shareable import NOT_SHARED, Shareable
from store.values import Internal, Value

if TYPE_CHECKING:
    from gateway.plugins.host import PluginHost
    from gateway.registry import Action, Registry
    from routines.briefs.research import Researcher

P = TypeVar("P", bound=Patch)
T = TypeVar("T")
R = TypeVar("R", bound=Record)
LaterWrite = Callable[[Scope], None]


class Arguments(Value):
    """Models and programs see a field's `description`, not its docstring: reading those slows the start by a fifth."""

    model_config = ConfigDict(extra="forbid")

    def stored(self, **changes: Any) -> dict[str, Any]:
        """Return the arguments as JSON, the form in which a button or a pending question stores them."""
        return {**self.model_dump(mode="json", exclude_defaults=True), **changes}


@dataclass(frozen=True)
class Ask:
    """A question for one missing argument. The answer runs the action again."""

    action: str
    arguments: dict[str, Any]
    wants: MissingArgument


@dataclass(frozen=True)
class Reply(Draft):
    asking: Ask | None = None
    topic: str | None = None
    """What it turned out to be about, where the action's name does not say."""
    did_write: bool = False
    """Whether anything was written. The turn fills it in."""
    is_guess: bool = False
    """Whether it may well not be what was asked for, so that a model should have the message if there is one."""
    data: dict[str, Any] = field(default_factory=dict)
    """The answer for a program."""


class NoMatchError(Exception):
    """The user has no such record. Unless their words can be read another way, this is the reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def say(*lines: str | Line | None, offers: tuple[Offer, ...] = (), about: tuple[Record, ...] = ()) -> Reply:
    return Reply(tuple(line for line in lines if line is not None), offers, tuple(record.ref for record in about))


def with_previous(reply: Reply, before: str, after: str) -> Reply:
    """Add to a receipt for a change the parts of the record's old description that the new one lacks."""
    old, new = (re.sub(r"^\W+ ", "", line).split(" · ") for line in (before, after))
    gone = " · ".join(part for part in old if part not in new)
    return replace(reply, lines=(reply.lines[0], f"Was: {gone}", *reply.lines[1:])) if gone else reply


def change_receipt(local: Local, before: Record, after: Record) -> Reply:
    line = after.describe(local)
    return with_previous(say(line, about=(after,)), before.describe(local), line)


@dataclass(frozen=True)
class Site:
    """What actions need to know of the installation."""

    url: str
    """The address of the web page."""
    public: bool
    user_home: Path
    """What `~` stands for in a file's path."""
    budget: Budget | None = None
    """The model's token caps, or None if there is no model."""
    file_quota: int = blobs.DEFAULT_QUOTA
    """The bytes of files that each user may keep."""
    data_folder: Path | None = None
    """Where the owner's skills and list of MCP servers are. A replay has none."""
    plugins: "PluginHost | None" = None
    researcher: "Researcher | None" = None

    def sign_in_link(self, code: str) -> str:
        return f"{self.url}/signin?code={code}"


@dataclass(frozen=True)
class Call:
    """The context in which an action runs: its transaction, and the conversation so far."""

    scope: Scope
    site: Site
    registry: "Registry"
    recent: tuple[tuple[Ref, ...], ...] = ()
    """What our last messages were about, newest first; only the one, if the user replied to one."""
    later_writes: list[LaterWrite] | None = None
    """While a question is answered with no write lock, the bookkeeping that is left for its reply's transaction."""
    is_fresh: bool = False
    """Whether the first of those is recent enough for "it" to mean it without asking."""
    is_reply: bool = False
    """Whether the user replied to one of our messages."""
    listed: tuple[Ref, ...] = ()
    """The list that "the second one" refers to."""
    shared: Shared | None = None
    """The message that "this" would mean."""
    replacing: list[Ref] = field(default_factory=list)
    """The records that an edited message had made, and that nothing has been written over yet."""
    last_messages: tuple[Message, ...] = ()
    """Our last messages, newest first; only the one, if the user replied to one."""
    fetcher: Fetcher | None = None
    channel: Channel = "telegram"
    provider: str | None = None
    """Google or Microsoft, where the user named it."""
    is_approved: bool = False
    """Whether the user has seen exactly what this does, and tapped."""
    uploads: tuple[Upload, ...] = ()
    """The files that the message brings, fetched and not yet kept."""

    @property
    def local(self) -> Local:
        return self.scope.local

    @property
    def as_sent(self) -> Local:
        return self.scope.local_as_sent

    @property
    def sent_at(self) -> datetime:
        return self.scope.sent_at

    @property
    def actions(self) -> Mapping[str, "Action[Any]"]:
        return self.registry.actions

    def record(self, kind: type[R], record_id: int) -> R:
        record = changes.get(self.scope, kind, record_id)
        if record is None:
            ref = Ref(kind=kind.KIND, id=record_id)
            was_shared = changes.is_out_of_reach(self.scope, ref) and history.first_seen(self.scope, ref)
            raise NotFoundError(NOT_SHARED if was_shared else f"That {kind.NOUN} has been deleted.")
        return record

    def time(self, when: When | str, *, spans: bool = False) -> When:
        """Return a time, reading it first if a button or a program gave it in words."""
        parsed = read_time(when, self.as_sent, spans=spans) if isinstance(when, str) else when
        if parsed is None:
            raise ActionError(f"I can't read “{when}” as a time.")
        return parsed

    def write_later(self, write: LaterWrite) -> None:
        """Do some bookkeeping that the reply does not depend on."""
        if self.later_writes is None:
            write(self.scope)
        else:
            self.later_writes.append(write)

    def last_record(self) -> Record | None:
        """Return the record that our last message was about, if it was recent and about only one."""
        is_single = self.is_fresh and self.recent and len({ref.but(occurrence=None) for ref in self.recent[0]}) == 1
        return changes.get_by_ref(self.scope, self.recent[0][0]) if is_single else None

    def fetch(self, key: Hashable, fetch: Callable[[Keyring], T]) -> T | ProviderError:
        assert self.fetcher is not None
        return self.fetcher.get(key, fetch)

    def last_notice(self) -> Notice | None:
        key = next((message.notice for message in self.last_messages if message.notice), None)
        return notices.get(self.scope, key) if key else None

    def record_to_replace(self, kind: type[R]) -> R | None:
        """For an edited message, return the record that the next new one of this kind will be written over."""
        records = (changes.get(self.scope, kind, ref.id) for ref in self.replacing if ref.kind == kind.KIND)
        return next(filter(None, records), None)

    def create(
        self,
        kind: type[R],
        patch: P,
        create: Callable[[Scope, P], R],
        update: Callable[[Scope, R, P], R] | None = None,
        *,
        shared: Shared | None = None,
    ) -> R:
        """Create a record, replacing any that an edited message had made. With `update`, that one keeps its state.

        It gets the files of the message that asked for it, and of the `shared` one that its "this" meant.
        """
        old = self.record_to_replace(kind)
        if old and update:
            space = old.space(self.local) if isinstance(old, Shareable) else None
            patch = (
                patch.but(space_id=None) if space and space.kind == "people" else patch
            )  # The edit says whose it is.
            record = update(self.scope, old, patch)
        else:
            record = create(self.scope, patch.but(replaces=old.id if old else 0))
        if record.ref in self.replacing:
            self.replacing.remove(record.ref)
        if self.shared and self.shared.text and self.shared.name in record.label:
            outside.mark(self.scope, record.ref)
        if kind.KIND in files.HOLDERS:
            asked = inbox.original_message(self.scope, self.scope.turn) if self.scope.turn else None
            own = asked.shared if asked and (asked.file or asked.recording) else None
            for message in (own, shared or getattr(record, "shared", None)):
                for file in files.sent_in(self.scope, message):
                    files.attach(self.scope, file, record.ref)
        return record


NEVER_MIND = Offer("Never mind", "general.never_mind", {}, once=True)


class NoArguments(Arguments):
    pass


class ById(Arguments):
    id: int
    occurrence: Internal[datetime | None] = None
    which: Internal[Literal["one", "all"] | None] = None


class ByOccurrence(ById):
    """Names a record that may repeat."""

    occurrence: datetime | None = None
    which: Literal["one", "all"] | None = Field(
        None,
        description="For something that repeats, whether the user has said that they mean that time alone or the "
        "series.",
    )


class Pause(ByOccurrence):
    since: Internal[datetime | None] = None
    until: Internal[datetime | None] = None
    """For a pause that ends by itself."""
    minutes: Internal[int | None] = None

    def ends_at(self, call: Call) -> datetime | None:
        return self.until or (call.sent_at + timedelta(minutes=self.minutes) if self.minutes else None)
