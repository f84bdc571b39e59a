"""The shapes of answers, for the OpenAPI document. Each may have further fields."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from store.records import BriefKind, Capability, Channel, Priority
from store.records.errands import Status

T = TypeVar("T")


class _Shape(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class Page(_Shape, Generic[T]):
    items: list[T]
    next: str | None


class Error(_Shape):
    detail: str


class Record(_Shape):
    id: int


class Deleted(Record):
    deleted: bool
    undo_token: str | None


class Hit(Record):
    kind: str


class Reminder(Record):
    title: str
    due: str | None
    rrule: str | None


class Task(Reminder):
    details: str | None
    list: str | None
    status: Status
    priority: Priority


class Event(Record):
    title: str
    start: str
    end: str
    rrule: str | None
    location: str | None
    description: str | None
    attendees: list[str]
    source: str


class Note(Record):
    title: str
    content: str
    tags: list[str]
    pinned: bool
    archived: bool


class Person(Record):
    name: str
    phone: str | None
    email: str | None
    title: str | None
    company: str | None
    location: str | None
    relationship: str | None
    birthday: str | None
    last_contact: str | None
    notes: str | None


class Link(Record):
    url: str
    title: str
    summary: str | None
    tags: list[str]


class Brief(Record):
    kind: BriefKind
    title: str
    content: str
    routine_id: int | None
    event_id: int | None


class Routine(Record):
    capability: Capability
    name: str
    enabled: bool
    topic: str | None
    next_run: str | None
    delivery: Channel
    due_within_hours: int | None
    include_overdue: bool | None
