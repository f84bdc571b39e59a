"""The things a user keeps. Each is saved through the change log, so each can be undone."""

from store.records.assistant import Brief, BriefKind, Capability, Preferences, QuietHours, Routine
from store.records.base import Channel, File, Record, Ref, Shared
from store.records.calendar import Departure, Event, Occurrence
from store.records.errands import Priority, Reminder, Snooze, Task
from store.records.knowledge import Labelled, Link, Note, Person
from store.records.mail import Mail
from store.records.memory import Capture, Entity, EntityKind, JournalEntry, Lesson, Prediction

__all__ = [
    "MEMORY_TYPES",
    "RECORD_TYPES",
    "Brief",
    "BriefKind",
    "Capability",
    "Capture",
    "Channel",
    "Departure",
    "Entity",
    "EntityKind",
    "Event",
    "File",
    "JournalEntry",
    "Labelled",
    "Lesson",
    "Link",
    "Mail",
    "Note",
    "Occurrence",
    "Person",
    "Prediction",
    "Preferences",
    "Priority",
    "QuietHours",
    "Record",
    "Ref",
    "Reminder",
    "Routine",
    "Shared",
    "Snooze",
    "Task",
]

MEMORY_TYPES: tuple[type[Record], ...] = (Capture, Entity, Lesson, Prediction, JournalEntry)
_CORE: tuple[type[Record], ...] = (Preferences, Reminder, Task, Event, Note, Person, Link, Routine, Brief, Mail)
RECORD_TYPES: dict[str, type[Record]] = {kind.KIND: kind for kind in (*_CORE, *MEMORY_TYPES)}
