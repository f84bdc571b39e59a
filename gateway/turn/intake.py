"""Gets a message's files ready for its turn, with no transaction open: fetches them, and reads or listens to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from time import monotonic, sleep

from connectors.models.messages import ModelError
from connectors.models.metered import Caller, Models
from gateway.assistant import loop
from gateway.assistant.model_turn import TurnTakenError
from gateway.presence import Presence
from routines.memory import file_reader
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import UserError
from store.queues import inbox
from store.queues.inbox import InboxEntry
from store.records.base import File, Shared
from store.records.files import Upload
from store.time.schedules import Clock

RAMBLE_WORDS = 25
"""A dictation this long may turn out to be a note, so its recording is held ready."""

_ALBUM_GAP_SECONDS = 1.0
"""Telegram sends an album as separate messages, and does not say how many."""
_READING_SECONDS = 30.0
"""How long a reply waits for all its files' text. What is left is read afterwards."""
_LONGEST_DICTATION = timedelta(minutes=10)
_LONGEST_AWAITED_RECORDING = timedelta(minutes=2)
_ENDINGS = {"photo": "jpg", "voice": "ogg", "audio": "mp3", "document": "bin"}


@dataclass
class Intake:
    models: Models
    database: Database
    clock: Clock
    presence: Presence
    extend_lease: Callable[[], None]
    _contents: dict[str, bytes] = field(default_factory=dict)

    def with_album(self, entry: InboxEntry) -> InboxEntry:
        """Wait for the rest of an album, and make it all one message."""
        while entry.incoming.album and entry.incoming.kind != "edit":
            sleep(_ALBUM_GAP_SECONDS)
            with self.database.write() as connection:
                merged = inbox.merge_album(Scope(connection, entry.user_id, self.clock()), entry)
            if merged == entry:
                break
            entry = merged
        return entry

    def receive(self, entry: InboxEntry) -> tuple[InboxEntry, tuple[Upload, ...]]:
        """Return the entry, a voice note as if it had been typed, and the files that it may keep."""
        incoming, file = entry.incoming, entry.incoming.file
        is_own = incoming.kind == "attachment" and not incoming.text
        if is_own and file and file.kind in ("voice", "video_note"):
            upload = self._fetch(entry, incoming.shared)
            upload = upload if upload.refusal else self._listen(entry, upload, file)
            if not upload.file.text:
                return entry, (upload,)
            dictated = incoming.but(kind="text", text=upload.file.text, file=None, recording=file, heard=True)
            entry = replace(entry, incoming=dictated)
            with self.database.write() as connection:  # So a restart does not listen, or pay, again.
                inbox.save_incoming(Scope(connection, entry.user_id, self.clock()), entry)
        if (recording := entry.incoming.recording) and len(entry.incoming.text.split()) >= RAMBLE_WORDS:
            upload = self._fetch(entry, incoming.shared.but(file=recording))
            return entry, (replace(upload, file=upload.file.but(is_read=True)),)
        parts = (part for part in entry.incoming.parts if part.file and incoming.kind != "edit")
        return entry, self.read_files(entry, parts)

    def read_files(self, entry: InboxEntry, parts: Iterable[Shared]) -> tuple[Upload, ...]:
        deadline = monotonic() + _READING_SECONDS
        return tuple(self._read(entry, self._fetch(entry, part), deadline) for part in parts)

    def download(self, file: File) -> bytes:
        """Fetch a file's bytes, once in a turn."""
        self._contents[file.id] = self._contents.get(file.id) or self.presence.fetch(file)
        return self._contents[file.id]

    def _fetch(self, entry: InboxEntry, part: Shared) -> Upload:
        file, refusal = part.file, None
        assert file is not None
        self.extend_lease()
        try:
            self.download(file)
        except UserError as error:
            refusal = str(error)
        name = file.name or f"{file.kind.replace('_', '-')}-{entry.sent_at:%Y-%m-%d}.{_ENDINGS.get(file.kind, 'mp4')}"
        origin = {"at": entry.sent_at, "message_id": part.message_id or "", "album": entry.incoming.album}
        upload = Upload.of(self._contents.get(file.id, b""), name, file.media_type, source=file, **origin)
        return replace(upload, refusal=refusal)

    def _listen(self, entry: InboxEntry, upload: Upload, file: File) -> Upload:
        """Transcribe a dictation. One that cannot be heard now is marked to be acted on later."""
        if (file.seconds or 0) > _LONGEST_DICTATION.total_seconds():
            return replace(upload, remark="It is over ten minutes, so I'll read it for search and not act on it.")
        read = self._with_text(entry, upload, seconds=_READING_SECONDS)
        if read.file.is_read:
            return read if read.file.text or read.remark else replace(read, remark="I heard no words in it.")
        remark = f"{read.remark} I've done nothing with what it says, and will listen to it when I can."
        return replace(read, file=read.file.but(is_dictation=True), remark=remark)

    def _read(self, entry: InboxEntry, upload: Upload, deadline: float) -> Upload:
        source, seconds = upload.file.source, deadline - monotonic()
        is_long = source is not None and (source.seconds or 0) > _LONGEST_AWAITED_RECORDING.total_seconds()
        return upload if upload.refusal or is_long or seconds <= 0 else self._with_text(entry, upload, seconds=seconds)

    def _with_text(self, entry: InboxEntry, upload: Upload, seconds: float) -> Upload:
        caller = Caller(entry.actor_id, entry.id, before_each=lambda _: self.extend_lease())
        try:
            found = file_reader.read(self.models, caller, upload.file, upload.content, seconds=seconds)
        except ModelError as error:
            if error.reason == "cancelled":
                raise TurnTakenError from None
            is_final = error.reason == "rejected"
            return replace(upload, file=upload.file.but(is_read=is_final), remark=loop.describe_error(error))
        return replace(upload, file=upload.file.but(text=found.text, is_read=found.is_final), remark=found.remark)
