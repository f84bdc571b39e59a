"""Imports a file's records. Doing it twice adds nothing, and no alert that is already past goes off."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby, islice
from time import monotonic, sleep

from connectors.formats.batch import Batch, ImportItem, Progress
from routines import kinds
from routines.sync.contact_merge import Directory, merge
from store import blobs
from store.accounts import sync_mappings
from store.accounts.sync_mappings import IMPORTED, SyncMapping
from store.changelog import changes, history, outside
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import ActionError
from store.messages import notices
from store.messages.wording import join_words, pluralize
from store.records import events
from store.records.base import Record
from store.records.briefs import Brief
from store.records.events import SYNCED_FIELDS, Event
from store.records.files import StoredFile
from store.records.people import Person
from store.records.preferences import Preferences
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.schedules import Clock

_BATCH_SIZE = 100
"""Records in one transaction, which keeps a reminder from waiting for the whole file."""
_SECONDS_AT_WORK, _SECONDS_PAUSED = 1.0, 0.12
"""Without pauses, another process that tries for the write lock every tenth of a second would never find it free."""
_MAX_PROBLEMS = 20


@dataclass
class ImportReport:
    added: Counter[str] = field(default_factory=Counter)
    updated: int = 0
    known: int = 0
    problems: list[str] = field(default_factory=list)
    paused: int = 0
    passed_over: int = 0

    def lines(self, max_problems: int | None = _MAX_PROBLEMS) -> list[str]:
        new = [pluralize(count, noun) for noun, count in self.added.items()]
        sentences = [f"Imported {join_words(new)}." if new else "Nothing new."]
        sentences += [f"{self.updated} updated."] if self.updated else []
        sentences += [f"{self.known} already here."] if self.known else []
        sentences += [f"{pluralize(self.passed_over, 'file')} passed over."] if self.passed_over else []
        if self.paused:
            sentences.append(f"{pluralize(self.paused, 'reminder')} whose time has passed came in paused.")
        shown = self.problems[:max_problems]
        more = [f"…and {len(self.problems) - len(shown)} more."] if self.problems[len(shown) :] else []
        return [" ".join(sentences), *(f"⚠️ {problem}" for problem in shown), *more]


def _identity(record: Record) -> str:
    return sha256(json.dumps([record.KIND, record.identity], default=str).encode()).hexdigest()[:32]


def _rescheduled(scope: Scope, reminder: Reminder) -> Reminder:
    """Move a repeating reminder to its next time, and drop the snoozes that ran out while it was in a file."""
    event = changes.get(scope, Event, reminder.event_id) if reminder.event_id else None
    is_late = reminder.next_at is not None and reminder.next_at <= scope.now
    reminder = (events.retimed(scope, reminder, event) if event and is_late else None) or reminder.resumed(scope.now)
    if reminder.next_at and reminder.next_at > scope.now:
        return reminder.but(snoozes=tuple(snooze for snooze in reminder.snoozes if snooze.until > scope.now))
    return reminder


def _slices(items: list[ImportItem]) -> Iterator[list[ImportItem]]:
    """Split items into transactions. A file's bytes take a while to write, so each has one of its own."""
    for are_files, run in groupby(items, lambda item: isinstance(item.record, StoredFile)):
        while part := list(islice(run, 1 if are_files else _BATCH_SIZE)):
            yield part


def import_batch(
    database: Database,
    clock: Clock,
    user_id: int,
    batch: Batch,
    progress: Progress,
    *,
    file_quota: int = blobs.DEFAULT_QUOTA,
) -> ImportReport:
    with database.read() as connection:
        importer = _Importer(Scope(connection, user_id, clock()), batch, file_quota)
    paused_at, done = monotonic(), 0
    for items in _slices(batch.items):
        for event in (item.record for item in items if isinstance(item.record, Event)):
            _ = event.schedule.last  # The end of a counted series is slow to find, and is cached. Hold no lock for it.
        with database.write() as connection:
            importer.add_all(Scope(connection, user_id, clock(), "import"), items)
        progress(done := done + len(items), len(batch.items))
        if monotonic() - paused_at >= _SECONDS_AT_WORK:
            sleep(_SECONDS_PAUSED)
            paused_at = monotonic()
    with database.write() as connection:
        importer.finish(Scope(connection, user_id, clock(), "import"))
    return importer.report


class _Importer:
    def __init__(self, scope: Scope, batch: Batch, file_quota: int) -> None:
        self._file_quota = file_quota
        self.report, self._batch = ImportReport(problems=list(batch.problems), passed_over=batch.passed_over), batch
        self._ids_by_identity: dict[str, list[int]] = {}
        types = {type(item.record) for item in batch.items}
        for record in (record for kind in types for record in changes.find(scope, kind)):
            self._ids_by_identity.setdefault(_identity(record), []).append(record.id)
        self._directory = Directory(scope) if Person in types else None
        self._seen: Counter[str] = Counter()
        self._taken: dict[str, set[int]] = {kind.KIND: set() for kind in types}
        self._new_ids: dict[tuple[str, int], int] = {}
        """From an export's ids to ours."""

    def add_all(self, scope: Scope, items: list[ImportItem]) -> None:
        """Add some items. A calendar's new events, of which there may be thousands, are created together."""
        keyed = [(item, self._next_key(item)) for item in items]
        are_events = not self._batch.is_export and all(isinstance(item.record, Event) for item in items)
        known = sync_mappings.known_keys(scope, IMPORTED, Event.KIND, [key for _, key in keyed]) if are_events else ()
        new = []
        for item, key in keyed:
            if are_events and key not in known and _identity(item.record) not in self._ids_by_identity:
                new.append((item, key))
            else:
                self._add(scope, item, key)
        saved = changes.create_all(scope, [self._prepared(scope, item.record) for item, _ in new])
        pairs = zip(new, saved, strict=True)
        mappings = [
            SyncMapping(IMPORTED, key, ours.ref, base=item.record if item.key else None) for (item, key), ours in pairs
        ]
        sync_mappings.add_all(scope, mappings)
        self.report.added.update(record.NOUN for record in saved)

    def _next_key(self, item: ImportItem) -> str:
        name = item.key or _identity(item.record)
        self._seen[name] += 1
        return f"{name}#{self._seen[name]}"

    def _add(self, scope: Scope, item: ImportItem, key: str) -> None:
        if isinstance(item.record, Routine) and item.record.capability not in kinds.capabilities():
            self.report.problems.append(f"“{item.record.name[:60]}” was left out: its capability is unknown.")
            return
        if isinstance(item.record, StoredFile) and (problem := self._store_content(scope, item.record)):
            self.report.problems.append(f"{item.record.name[:60]} was left out. {problem}")
            return
        record, identity = self._relinked(item.record), _identity(item.record)
        mapping = sync_mappings.get(scope, IMPORTED, record.KIND, key)
        taken = self._taken[record.KIND]
        is_unique = isinstance(record, Brief)  # The store holds only one under a key.
        same_ids = self._ids_by_identity.get(identity, ())
        free_ids = (record_id for record_id in same_ids if is_unique or record_id not in taken)
        same = (changes.get(scope, type(record), record_id) for record_id in free_ids)
        ours = (changes.get_by_ref(scope, mapping.ref) if mapping else None) or next(filter(None, same), None)
        if ours is None and isinstance(record, Person) and self._directory:
            ours = self._directory.find(scope, record, taken)
        if ours is None:
            saved = changes.save(scope, self._prepared(scope, record.but(id=0)))
            self.report.added[record.NOUN] += 1
        else:
            saved = changes.save(scope, self._updated(scope, ours, record, mapping=mapping))
        if (item.is_outside or not self._batch.is_export) and saved != ours:
            outside.mark(scope, saved.ref)
        taken.add(saved.id)
        if is_unique:
            self._ids_by_identity[identity] = [saved.id]
        self._new_ids[record.KIND, item.record.id] = saved.id
        sync_mappings.save(scope, SyncMapping(IMPORTED, key, saved.ref, base=record if item.key else None))
        self.report.updated += ours is not None and saved != ours
        self.report.known += saved == ours

    def _store_content(self, scope: Scope, file: StoredFile) -> str | None:
        """See that the user has a file's bytes, or return why they cannot."""
        if blobs.exists(scope, file.digest):
            return None
        if (content := self._batch.content_of(file)) is None:
            return "Its contents are not in this export, or are damaged. A zip export holds them."
        try:
            blobs.put(scope, content, self._file_quota)
        except ActionError as error:
            return str(error)
        return None

    def _relinked(self, record: Record) -> Record:
        """Replace the export's ids of other records by ours."""
        for name, kind in record.linked_kinds.items():
            old = getattr(record, name)
            ours = [self._new_ids.get((kind, number)) for number in (old if isinstance(old, tuple) else [old])]
            record = record.but(**{name: tuple(filter(None, ours)) if isinstance(old, tuple) else ours[0]})
        return record

    def _prepared(self, scope: Scope, record: Record) -> Record:
        match record:
            case Event():
                return events.with_derived_fields(scope, record)
            case Task() if record.alert_at and record.alert_at <= scope.now:
                return record.but(alert_at=record.schedule and record.due_at and record.schedule.next_after(scope.now))
            case Reminder():
                record = _rescheduled(scope, record)
                is_late = record.wakes_at is not None and record.wakes_at <= scope.now
                self.report.paused += is_late
                return record.but(paused=record.paused or is_late)
            case Routine():
                cursor = changes.last_sequence(scope) if kinds.get(record.capability).reads_changes else None
                return record.but(cursor=cursor).resumed(scope.now)
        return record

    def _updated(self, scope: Scope, ours: Record, record: Record, *, mapping: SyncMapping | None) -> Record:
        """Return our record updated from the file's, leaving what the user has changed here as it is."""
        base = mapping.base if mapping else None
        if isinstance(ours, Person) and isinstance(record, Person):
            return ours if mapping and base is None else merge(ours, base if isinstance(base, Person) else None, record)
        if isinstance(ours, Preferences | Routine) and not history.for_record(scope, ours.ref) and mapping is None:
            return self._prepared(scope, record.but(id=ours.id))
        if isinstance(ours, Task) and isinstance(base, Task) and isinstance(record, Task) and not ours.schedule:
            return ours if record.status == base.status else ours.but(status=record.status)
        is_imported = isinstance(ours, Event) and ours.source == "import"
        if is_imported and base and not events.differ_remotely(ours, base) and events.differ_remotely(base, record):
            return self._prepared(scope, ours.but(**{name: getattr(record, name) for name in SYNCED_FIELDS}))
        return ours

    def finish(self, scope: Scope) -> None:
        """Restore notices, and delete the default routines that an export lacks, unless they were changed here."""
        # An export gives the moment that a notice was sent, to the second, and not when it was made.
        stored = notices.newest(scope, None) if self._batch.notices else ()
        existing = {(old.source, old.title, (old.sent_at or old.at).replace(microsecond=0)) for old in stored}
        for source, title, text, at in self._batch.notices:
            if (source, title, at) not in existing:
                notices.restore(scope, source, title, text, at)
        is_full_export = Preferences.KIND in self._taken
        for routine in changes.find(scope, Routine) if is_full_export else ():
            is_default = kinds.get(routine.capability).is_default and not routine.topic
            is_untouched = is_default and not history.for_record(scope, routine.ref)
            if routine.id not in self._taken.get(Routine.KIND, ()) and is_untouched:
                changes.delete(scope, routine)
