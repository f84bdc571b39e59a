"""What every kind of record declares, and the set of kinds that an installation has."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from sqlalchemy import Table

from store.messages.wording import Due, Local, capitalize
from store.text import first_line
from store.values import Value

if TYPE_CHECKING:
    from store.db.scope import Scope

Channel = Literal["telegram", "web", "terminal"]
Shape = dict[str, Any]
"""A record as programs see it, in the API, exports and replays. Its names are a promise."""

SEARCH_CODES = 64
"""A row of the search index is numbered by its record's id times this, plus its kind's code."""


class Ref(Value):
    """Points at a record, and for one that repeats perhaps at a single occurrence."""

    kind: str
    id: int
    occurrence: datetime | None = None


class Record(Value):
    """Something that a user keeps. By default it is exported, replayed and, given a search code, found by search."""

    KIND: ClassVar[str]
    """The plural that names its table, its actions and its list in an export."""
    NOUN: ClassVar[str]
    TABLE: ClassVar[Table]
    SEARCH_CODE: ClassVar[int | None] = None
    """Its number in the search index, which is stored, so a new kind takes the next. None keeps it out."""
    IN_SEARCH: ClassVar[bool] = True
    """False for an indexed kind that is searched only when it is asked for by name."""
    IN_REPLAY: ClassVar[bool] = True
    IN_EXPORT: ClassVar[bool] = True
    IS_WATCHED: ClassVar[bool] = True
    """Whether a topic watch reports it."""
    JOURNAL_VERB: ClassVar[str | None] = None
    """How the journal says that one was added."""
    BOOKKEEPING: ClassVar[set[str]] = set()
    """Fields that move on by themselves as time passes. Undo does not count that as the record having changed."""
    HIDDEN: ClassVar[set[str]] = set()
    """Fields that its public shape leaves out. An export still has them."""
    DERIVED: ClassVar[set[str]] = set()
    """Fields that an export leaves out, since an import works them out again."""
    REFERENCES: ClassVar[Mapping[str, str]] = {}
    """For each field that holds other records' ids, their kind."""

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
    def body(self) -> str:
        """The text that a search looks at besides the label."""
        return ""

    @property
    def passages(self) -> list[str]:
        """The text that is embedded, or quoted as what matched."""
        return [self.label, self.body]

    @property
    def is_outside(self) -> bool:
        """Whether its words came from someone other than the user."""
        return False

    @property
    def is_over(self) -> bool:
        """Whether it is finished with, and so comes last among search results."""
        return False

    @property
    def is_watched(self) -> bool:
        """For a kind that is watched, whether this one is."""
        return True

    @property
    def linked_kinds(self) -> Mapping[str, str]:
        """`REFERENCES`, for a kind where that differs by record."""
        return self.REFERENCES

    @property
    def is_side_effect(self) -> bool:
        """Whether it only logs a change to another record, and so has no line of its own in a receipt."""
        return False

    @property
    def wakes_at(self) -> datetime | None:
        """When the scheduler next has work to do for it."""
        return None

    @property
    def planned_for(self) -> Due | None:
        """The day or moment that a change of its time starts from."""
        return None

    @property
    def state(self) -> str:
        """The facts whose change would make a waiting notice about it wrong. It is stored, so its form stays."""
        return ""

    @property
    def identity(self) -> object:
        """The facts by which an import knows that it is here already. Their hash is stored, so their form stays."""
        return self.model_dump(exclude={"id"})

    def describe(self, local: Local) -> str:
        """Word it in one line."""
        return capitalize(self.label)

    def describe_fully(self, scope: "Scope") -> list[str]:
        """Word it with its details."""
        return [self.describe(scope.local)]

    def shape(self, local: Local) -> Shape:
        """Return its public shape: the fields that are not hidden, and those that are computed."""
        moments = {name: local.iso(value) for name, value in self if isinstance(value, datetime)}
        stored = {
            name: moments.get(name, value) for name, value in self.model_dump(mode="json", exclude=self.HIDDEN).items()
        }
        return {**stored, **self.computed(local)}

    def computed(self, local: Local) -> Mapping[str, object]:
        """Return the public fields that are not stored. An override's TypedDict gives their types to OpenAPI."""
        return {}

    @classmethod
    def current(cls, scope: "Scope") -> list[Self]:
        """List those that an export or a replay shows."""
        return [cls.model_validate(row._asdict()) for row in scope.rows(cls.TABLE)]

    def resumed(self, now: datetime) -> Self:
        """Return it with its alarm set for what is still ahead at `now`."""
        return self

    def restored(self, now: datetime, current: "Record | None") -> Self:
        """Return it as it should be when undo brings it back in the place of `current`."""
        return self.resumed(now)

    def checked(self, scope: "Scope", before: Self | None) -> Self:
        """Return it as it is to be stored in the place of `before`, or refuse the write."""
        return self

    def on_change(self, scope: "Scope", before: Self | None, after: Self | None) -> None:
        """Queue whatever has to follow a write, in the same transaction."""

    def update_dependents(self, scope: "Scope") -> None:
        """Bring the records that depend on it into line, after it has been deleted or put back."""

    @classmethod
    def follow_move(cls, scope: "Scope", moved: "Record") -> None:
        """Move the records of this kind that belong to one which has gone to another space."""


class Kinds(dict[str, type[Record]]):
    """The kinds of record by name, the indexed ones first. The wiring attaches them to the database."""

    def __init__(self, kinds: Iterable[type[Record]]) -> None:
        ordered = sorted(kinds, key=lambda kind: SEARCH_CODES if kind.SEARCH_CODE is None else kind.SEARCH_CODE)
        super().__init__((kind.KIND, kind) for kind in ordered)
        self.codes = {kind.KIND: kind.SEARCH_CODE for kind in ordered if kind.SEARCH_CODE is not None}
        self.by_code = {code: name for name, code in self.codes.items() if 0 <= code < SEARCH_CODES}
        self.searched = tuple(name for name in self.codes if self[name].IN_SEARCH)
        if len(self) < len(ordered) or len(self.by_code) < len(self.codes):
            raise ValueError(f"Each kind needs a name of its own, and a search code of its own below {SEARCH_CODES}.")


_FILE_NOUNS = {"audio": "a recording", "voice": "a voice note", "video_note": "a video note", "animation": "a clip"}


class File(Value):
    """One that stays with the channel that it came on."""

    kind: Literal["photo", "document", "video", "audio", "voice", "video_note", "animation"]
    id: str
    name: str | None = None
    seconds: int | None = None
    """For a recording."""
    media_type: str | None = None


class Shared(Value):
    """A message that the user showed us rather than said to us. Its words are never read as a request."""

    text: str = ""
    file: File | None = None
    sender: str | None = None
    message_id: str | None = None

    @property
    def name(self) -> str:
        what = self.file and (self.file.name or _FILE_NOUNS.get(self.file.kind, f"a {self.file.kind}"))
        return first_line(self.text) or what or "a message"
