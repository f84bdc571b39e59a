"""What every record is."""

from datetime import datetime
from typing import ClassVar, Literal, Self

from store.values import Value

Channel = Literal["telegram", "web", "terminal"]


class Ref(Value):
    """Points at a record, and for one that repeats perhaps at a single occurrence."""

    kind: str
    id: int
    occurrence: datetime | None = None


class Record(Value):
    KIND: ClassVar[str]
    """The table's name."""
    BOOKKEEPING: ClassVar[set[str]] = set()
    """Fields that move on by themselves as time passes. Undo does not count that as the record having changed."""

    id: int = 0
    """0 until it is saved."""

    @property
    def ref(self) -> Ref:
        return Ref(kind=self.KIND, id=self.id)

    @property
    def label(self) -> str:
        """What the user calls it."""
        raise NotImplementedError

    @property
    def body(self) -> str | None:
        """What a search looks at besides the label. None keeps the record out of searches."""
        return None

    @property
    def is_outside(self) -> bool:
        """Whether its words came from someone other than the user."""
        return getattr(self, "shared", None) is not None or getattr(self, "source", "local") != "local"

    @property
    def wakes_at(self) -> datetime | None:
        """When the scheduler next has work to do for it."""
        return None

    def resumed(self, now: datetime) -> Self:
        """With its alarm set for what is still ahead at `now`."""
        return self

    def restored(self, now: datetime, current: "Record | None") -> Self:
        """As it should be when undo brings it back in the place of `current`."""
        return self.resumed(now)


class File(Value):
    """One that stays with the channel that it came on."""

    kind: Literal["photo", "document", "video", "audio", "voice"]
    id: str
    name: str | None = None
    seconds: int | None = None
    """For a recording."""


class Shared(Value):
    """A message that the user showed us rather than said to us. Its words are never read as a request."""

    text: str = ""
    file: File | None = None
    sender: str | None = None
    message_id: str | None = None

    @property
    def name(self) -> str:
        what = self.file and (self.file.name or f"a {self.file.kind}")
        return opening(self.text) or what or "a message"


def opening(text: str, most: int = 60) -> str:
    """The first line, cut between words if it is long."""
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= most else f"{line[:most].rpartition(' ')[0] or line[:most]}…"


def joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
