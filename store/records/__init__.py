"""The things a user keeps. Each is saved through the change log, so each can be undone."""

from store.records.assistant import Brief, BriefKind, Capability, Preferences, QuietHours, Routine
from store.records.base import Channel, File, Record, Ref, Shared
from store.records.calendar import Departure, Event, Occurrence
from store.records.errands import Priority, Reminder, Snooze, Task
from store.records.knowledge import Labelled, Link, Note, Person
from store.records.mail import Mail

__all__ = [
    "RECORD_TYPES",
    "Brief",
    "BriefKind",
    "Capability",
    "Channel",
    "Departure",
    "Event",
    "File",
    "Labelled",
    "Link",
    "Mail",
    "Note",
    "Occurrence",
    "Person",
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

RECORD_TYPES: dict[str, type[Record]] = {
    kind.KIND: kind for kind in (Preferences, Reminder, Task, Event, Note, Person, Link, Routine, Brief, Mail)
}
