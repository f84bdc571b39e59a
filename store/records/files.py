"""Files that a user keeps: photos, documents and recordings. Their bytes are in `store/blobs.py`."""

import mimetypes
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import PureWindowsPath
from typing import Any, ClassVar, Self

from pydantic import Field
from sqlalchemy import Boolean, Column, Index, Integer, Text, cast, literal, select

from store.changelog import changes
from store.db.scope import Scope
from store.db.tables import blobs
from store.db.tables.base import Instant, Json, required, shareable_table
from store.errors import FieldError
from store.messages.wording import Local, capitalize, join_dotted
from store.patches import Id, Long, Patch, Short
from store.queues import jobs
from store.records.base import File, Record, Ref, Shared
from store.spaces.shareable import Shareable, space_of
from store.text import clean_text, first_line, join_lines

HOLDERS = ("notes", "tasks", "events", "people", "reminders")
"""The kinds that a file can be attached to. It has a field of ids named after each."""
MOST_IN_A_MESSAGE = 10
UNKNOWN_TYPE = "application/octet-stream"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_TYPES = {".docx": DOCX, ".ogg": "audio/ogg", ".oga": "audio/ogg", ".m4a": "audio/mp4", ".webp": "image/webp"}
_TYPES |= dict.fromkeys((".text", ".log", ".srt", ".rst", ".md"), "text/plain")
_SIGNS = {"image": ("🖼", "photo picture"), "audio": ("🎧", "recording audio"), "video": ("🎬", "video recording")}

TABLE = shareable_table(
    "files",
    required("name", Text),
    required("media_type", Text),
    required("size", Integer),
    required("digest", Text),
    required("caption", Text),
    required("at", Instant),
    *(required(kind, Json) for kind in HOLDERS),
    required("message_id", Text),
    Column("album", Text),
    Column("source", Json),
    required("is_dictation", Boolean),
    required("is_read", Boolean),
    required("text", Text),
    Index(None, "user_id", "digest"),
    Index(None, "user_id", "message_id"),
)


def format_size(size: int) -> str:
    unit, name = next((unit for unit in ((2**30, "GB"), (2**20, "MB")) if size >= unit[0]), (2**10, "KB"))
    return f"{max(round(size / unit, 1 if size < 10 * unit else 0), 0.1 if size else 0):g} {name}"


def plain_name(name: str) -> str:
    """Reduce a name that somebody else chose to one line with no folder in it, keeping its ending."""
    path = PureWindowsPath(" ".join(re.sub(r"[\x00-\x1f\u202a-\u202e\u2066-\u2069]", " ", clean_text(name)).split()))
    return f"{path.stem[:180]}{path.suffix[:20]}".strip(". ") or "file"


def media_type_of(name: str, declared: str | None) -> str:
    declared = (declared or "").partition(";")[0].strip().lower()
    by_name = _TYPES.get(PureWindowsPath(name).suffix.lower()) or mimetypes.guess_type(name)[0]
    return by_name or (declared if re.fullmatch(r"[a-z]+/[a-z0-9.+-]{1,100}", declared) else UNKNOWN_TYPE)


class StoredFile(Shareable):
    KIND, NOUN, TABLE, SEARCH_CODE = "files", "file", TABLE, 10
    IN_REPLAY, JOURNAL_VERB = False, "📎 Kept"
    BOOKKEEPING: ClassVar[set[str]] = {"text", "is_read", "is_dictation"}
    HIDDEN: ClassVar[set[str]] = {"message_id", "album", "source", "is_dictation"}
    DERIVED: ClassVar[set[str]] = {"is_dictation", "album"}
    REFERENCES: ClassVar[Mapping[str, str]] = {kind: kind for kind in HOLDERS}

    name: str
    media_type: str = Field(pattern=r"^[a-z]+/[a-zA-Z0-9.+_-]+$")
    size: int
    digest: str = Field(description="The SHA-256 of its bytes.", pattern="^[0-9a-f]{64}$")
    caption: str = ""
    at: datetime
    notes: tuple[int, ...] = ()
    tasks: tuple[int, ...] = ()
    events: tuple[int, ...] = ()
    people: tuple[int, ...] = ()
    reminders: tuple[int, ...] = ()
    message_id: str = ""
    """Names the message or the upload that brought it, by which "this" finds it."""
    album: str | None = None
    source: File | None = None
    """The channel's own copy, which is quicker to send than the bytes."""
    is_dictation: bool = False
    """A voice note that could not be listened to yet, and may hold a request."""
    is_read: bool = Field(False, description="False while its text has yet to be read.")
    text: str = Field("", description="What was read from it.")

    @property
    def label(self) -> str:
        return first_line(self.caption) or self.name

    @property
    def body(self) -> str:
        what = _SIGNS.get(self.media_type.partition("/")[0], ("", "document"))[1]
        return join_lines(self.caption, self.name, self.text, f"{what} file")

    @property
    def passages(self) -> list[str]:
        return [self.caption or self.name, self.text]

    @property
    def is_outside(self) -> bool:
        return True

    @property
    def identity(self) -> object:
        return self.digest

    @property
    def is_recording(self) -> bool:
        return self.media_type.startswith("audio/") or (self.source is not None and self.source.kind == "video_note")

    @property
    def as_shared(self) -> Shared:
        return Shared(file=self.source, message_id=self.message_id)

    @property
    def holders(self) -> list[Ref]:
        return [Ref(kind=kind, id=number) for kind in HOLDERS for number in getattr(self, kind)]

    def describe(self, local: Local) -> str:
        sign = _SIGNS.get(self.media_type.partition("/")[0], ("📎", ""))[0]
        has_own_name = self.source is None or self.source.name is not None
        title = capitalize(self.label) if self.caption else self.name
        return join_dotted(
            f"{sign} {title}",
            self.name if self.caption and has_own_name else None,
            format_size(self.size),
            self.sharing(local),
        )

    def describe_fully(self, scope: Scope) -> list[str]:
        text = first_line(" ".join(self.text[:1000].split()), 400)
        kept = f"Kept {scope.local.when(scope.local.date_of(self.at))}."
        return [self.describe(scope.local), *([f"“{text}”"] if text else []), kept]

    def check_may_move(self, scope: Scope) -> None:
        """It goes wherever its record may."""

    @classmethod
    def follow_move(cls, scope: Scope, moved: Record) -> None:
        for file in attached_to(scope, [moved.ref]):
            if file.added_by in (None, scope.actor_id) or space_of(moved):  # Another's file is not taken from them.
                _follow(scope, file, moved)

    def on_change(self, scope: Scope, before: Self | None, after: Self | None) -> None:
        if after and (before is None or before.space_id != after.space_id) and scope.household.spaces:
            _copy_content(scope, after)
        if after is None or after.is_read:
            jobs.schedule(scope, jobs.READ_FILE, self.id, None)
        elif before is None or before.is_read:
            jobs.schedule(scope, jobs.READ_FILE, self.id, scope.now)


@dataclass(frozen=True)
class Upload:
    """A file on its way in, which is held in memory until its turn's transaction."""

    file: StoredFile
    content: bytes = b""
    refusal: str | None = None
    """Why it cannot be kept."""
    remark: str | None = None
    """Why its text has not been read, or not all of it."""

    @classmethod
    def of(cls, content: bytes, name: str, declared_type: str | None, **fields: object) -> "Upload":
        name = plain_name(name)
        own = {"name": name, "media_type": media_type_of(name, declared_type), "size": len(content)}
        return cls(StoredFile.model_validate({**own, "digest": sha256(content).hexdigest(), **fields}), content)


def _ids_of(kind: str) -> Any:
    return Field(None, max_length=1000, description=f"The ids of the {kind} that it is attached to.")


class FilePatch(Patch):
    name: Short | None = None
    caption: Long | None = None
    notes: tuple[Id, ...] | None = _ids_of("notes")
    tasks: tuple[Id, ...] | None = _ids_of("tasks")
    events: tuple[Id, ...] | None = _ids_of("events")
    people: tuple[Id, ...] | None = _ids_of("people")
    reminders: tuple[Id, ...] | None = _ids_of("reminders")


def update(scope: Scope, file: StoredFile, patch: FilePatch) -> StoredFile:
    changed = file.but(
        name=plain_name(patch.name) if patch.name else file.name,
        caption=(patch.caption or "") if patch.has("caption") else file.caption,
        **{kind: tuple(dict.fromkeys(getattr(patch, kind) or ())) for kind in HOLDERS if patch.has(kind)},
    )
    added = {ref: changes.get_by_ref(scope, ref) for ref in changed.holders if ref not in file.holders}
    for ref, holder in added.items():
        if holder is None:
            raise FieldError(ref.kind, f"there is no {scope.kinds[ref.kind].NOUN} {ref.id}.")
    saved = changes.save(scope, changed)
    for holder in filter(None, added.values()):
        saved = _follow(scope, saved, holder) if space_of(holder) else saved
    return saved


def _follow(scope: Scope, file: StoredFile, holder: Record) -> StoredFile:
    """Put a file in its record's space. If it has other records, it stays with those, and this one gets a copy."""
    space_id = space_of(holder)
    if file.space_id == space_id:
        return file
    if file.holders == [holder.ref]:
        return changes.save(scope, file.but(space_id=space_id))
    only_holder = dict.fromkeys(HOLDERS, ()) | {holder.KIND: (holder.id,)}
    changes.save(scope, file.but(id=0, space_id=space_id, message_id="", album=None, **only_holder))
    others = tuple(number for number in getattr(file, holder.KIND) if number != holder.id)
    return changes.save(scope, file.but(**{holder.KIND: others}))


def _copy_content(scope: Scope, file: StoredFile) -> None:
    """Give a file's space the bytes too, so that the file outlives the member who sent it."""
    owner_id, columns = file.space_id or scope.user_id, blobs.c
    holding = select(columns.user_id).where(columns.user_id.in_(scope.owner_ids), columns.digest == file.digest)
    if (owners := scope.connection.scalars(holding).all()) and owner_id not in owners:
        source = select(literal(owner_id), columns.digest, columns.size, columns.content)
        source = source.where(columns.user_id == owners[0], columns.digest == file.digest)
        scope.connection.execute(blobs.insert().from_select(["user_id", "digest", "size", "content"], source))


def attach(scope: Scope, file: StoredFile, holder: Ref) -> StoredFile:
    return update(scope, file, FilePatch.of(**{holder.kind: (*getattr(file, holder.kind), holder.id)}))


def attached_to(scope: Scope, holders: Iterable[Ref]) -> list[StoredFile]:
    """List the files that are attached to any of some records, oldest first."""
    ids: set[int] = set()
    for holder in {holder.but(occurrence=None) for holder in holders if holder.kind in HOLDERS}:
        column = TABLE.c[holder.kind]
        query = scope.select(TABLE, cast(column, Text).contains(str(holder.id))).with_only_columns(TABLE.c.id, column)
        ids.update(file_id for file_id, held_by in scope.connection.execute(query) if holder.id in held_by)
    return [file for file_id in sorted(ids) if (file := changes.get(scope, StoredFile, file_id))]


def ids_for(scope: Scope, holder: Ref) -> tuple[int, ...]:
    """Return the files that go with a message about a record."""
    return tuple(file.id for file in attached_to(scope, [holder])[:MOST_IN_A_MESSAGE])


def sent_in(scope: Scope, message: Shared | None) -> list[StoredFile]:
    """List the files that came in a message, or in its album."""
    own = changes.find(scope, StoredFile, message_id=message.message_id) if message and message.message_id else []
    return changes.find(scope, StoredFile, album=own[0].album) if own and own[0].album else own
