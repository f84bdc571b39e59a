"""What passes between the user and the assistant, in a form that belongs to no channel."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from store.messages.wording import Local
from store.records.base import File, Ref, Shared
from store.records.people import Person
from store.values import Value

LATE_AFTER = timedelta(minutes=1)
MAX_MESSAGE = 16_384
"""The longest text that a channel takes, in characters."""
TOO_LONG = f"That is longer than the {MAX_MESSAGE:,} characters that I can take at once. Send it in parts."


class Location(Value):
    latitude: float
    longitude: float
    name: str | None = None
    """A venue's name and address."""

    @property
    def as_text(self) -> str:
        return self.name or f"{self.latitude:.5f}, {self.longitude:.5f}"

    @property
    def map_url(self) -> str:
        return f"https://www.openstreetmap.org/?mlat={self.latitude:.5f}&mlon={self.longitude:.5f}"


class Incoming(Value):
    kind: Literal["text", "edit", "press", "forward", "attachment", "contact"] = "text"
    text: str = ""
    """For a press, the button's token; for an attachment, its caption."""
    sent_at: datetime
    """For an edit, when the original was sent."""
    edited_at: datetime | None = None
    message_id: str | None = None
    """The channel's name for the message; for a press, for the one that carries the button."""
    reply_to: str | None = None
    quoted: Shared | None = None
    """What the message replied to holds, where the channel tells."""
    file: File | None = None
    sender: str | None = None
    """For a forward, who wrote it."""
    contact: Person | None = None
    heard: bool = False
    """Whether the text is the transcript of a voice note."""
    recording: File | None = None
    """That voice note."""
    is_quote: bool = False
    """Whether `quoted` is only the words that the user picked out of a message."""
    album: str | None = None
    """The channel's name for the messages that were sent as one."""
    rest_of_album: tuple[Shared, ...] = ()
    location: Location | None = None
    thread: int | None = None
    """The topic of the chat that it was sent in."""
    tap_id: str | None = None
    """For a press, the channel's name for the tap, which it waits to have answered."""
    speaker_id: int | None = None
    """In a group, the member who sent it."""

    @property
    def parts(self) -> tuple[Shared, ...]:
        return self.shared, *self.rest_of_album

    @property
    def shared(self) -> Shared:
        return Shared(text=self.text, file=self.file, sender=self.sender, message_id=self.message_id)


class TextEntity(Value):
    start: int
    end: int
    style: Literal["bold", "italic", "struck", "code"]


class Line(Value):
    """A line of plain text. A channel that has markup escapes it."""

    text: str
    strong: bool = False
    stresses: tuple[TextEntity, ...] = ()
    """Styled parts of the text, which don't overlap, for a channel that can show them."""


def heading(text: str) -> Line:
    return Line(text=text, strong=True)


@dataclass(frozen=True)
class Offer:
    """A button before it is stored."""

    label: str
    action: str
    arguments: dict[str, Any]
    once: bool = False
    """Pressing it spends every such button on the same message, as suits the answers to one question."""
    alone: bool = False
    """Pressing it spends only itself, as suits ticking off one line of a list."""
    typed: tuple[str, ...] = ()
    """Answers that press it, such as "yes" or "2", while its message is our last."""
    finding: str | None = None
    """The key of the observer's finding that it fixes. A tap counts as acting on that finding."""
    lasts: timedelta | None = None


@dataclass(frozen=True)
class Draft:
    """A message before its buttons are stored."""

    lines: tuple[str | Line, ...]
    offers: tuple[Offer, ...] = ()
    about: tuple[Ref, ...] = ()
    due: datetime | None = None
    secret: bool = False
    shared: Shared | None = None
    listing: bool = False
    brief: int | None = None
    silent: bool = False
    outside: bool = False
    with_export: bool = False
    files: tuple[int, ...] = ()
    asks_location: bool = False
    web_app: str | None = None
    pin: Literal["now", "if_asked"] | None = None
    unpins: str | None = None
    asks_outcome: Ref | None = None
    live_list: str | None = None
    takes_reply: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        return "\n".join(line if isinstance(line, str) else line.text for line in self.lines)


class Button(Value):
    label: str
    token: str
    typed: tuple[str, ...] = ()
    style: Literal["success", "danger"] | None = None


class Message(Value):
    lines: tuple[Line, ...]
    buttons: tuple[Button, ...] = ()
    about: tuple[Ref, ...] = ()
    """The records that "it" or "the second one" would mean in an answer."""
    listing: bool = False
    """Whether it answers a question, so that "the first one" counts in it even if it holds one thing, or none."""
    due: datetime | None = None
    """The moment at which a notice should have arrived."""
    secret: bool = False
    """Holds a sign-in link, so the stored copy is wiped once it is sent."""
    shared: Shared | None = None
    """An earlier message that this one brings back. A channel that can points at it, and sends its file again."""
    brief: int | None = None
    """The id of the brief that it shows."""
    silent: bool = False
    """It can wait until the user next looks, so a channel that can delivers it without a sound."""
    outside: bool = False
    """It may repeat outside text that no record in `about` accounts for."""
    answers_pasted: bool = False
    """The user's message that it answers held outside text."""
    with_export: bool = False
    """A channel that can sends the user's export ahead of it, as a file."""
    notice: str | None = None
    """The key of the notice that it is."""
    files: tuple[int, ...] = ()
    """The ids of the user's files that go with it."""
    asks_location: bool = False
    """A channel that can offers a button that shares the user's location."""
    web_app: str | None = None
    """An address that a channel that can offers to open within itself."""
    thread: int | None = None
    """The topic of the message that it answers."""
    toast_for: str | None = None
    """The tap that it answers, if a passing toast is answer enough."""
    pin: Literal["now", "if_asked"] | None = None
    """For today's agenda: whether it is pinned as it is sent, or only kept up to date if the user pins it."""
    unpins: str | None = None
    edits: str | None = None
    """The earlier message whose text it replaces, in the place of being sent."""
    asks_outcome: Ref | None = None
    """The meeting of which it asks what came of it."""
    live_list: str | None = None
    """The shared list that it shows, and is to be kept in step with by edits."""
    takes_reply: dict[str, Any] | None = None
    """The plug-in's action that a reply to it is given to, in the place of being read as a request."""

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def as_of(self, local: Local) -> "Message":
        """Return the message as it reads when sent at `local.now`: marked late if it is."""
        if self.due is None or local.now - self.due < LATE_AFTER:
            return self
        return self.but(lines=(*self.lines, Line(text=f"Late: this was for {local.when(self.due)}.")), due=None)
