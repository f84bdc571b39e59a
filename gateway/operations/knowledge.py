"""Setting the fields of notes, people and links."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated

from pydantic import Field

from connectors.formats.contacts import iso_birthday
from gateway.actions.declaring import Arguments, Call, Refusal, Reply, action
from gateway.operations import fields
from gateway.operations.fields import Day, Fields, Long, Short, Tags, Title
from store import changes
from store.records import Labelled, Link, Note, Person
from store.records.base import opening


class NoteFields(Fields):
    title: Short | None = None
    content: Long | None = None
    tags: Tags | None = None
    pinned: bool | None = None
    archived: bool | None = None


@action("notes.upsert", "write")
def note(call: Call, given: NoteFields) -> Reply:
    """Keep a note, or with an id, change some of its fields. With no title, it goes by its first line."""
    was = call.record(Note, given.id) if given.id else Note(title="", content="", written_at=call.sent_at)
    now = was.but(**given.plain("content", "tags", "pinned", "archived"))
    is_own_title = bool(given.title) if given.has("title") else was.title != opening(was.content)
    now = now.but(title=(given.title or was.title) if is_own_title else opening(now.content))
    if not now.title:
        raise Refusal("content: it is required, unless there is a title.")
    return fields.saved(call, changes.save(call.scope, now))


class Way(Arguments):
    value: Title
    label: Short | None = None


class PersonFields(Fields):
    name: Title | None = None
    phone: Short | None = None
    email: Short | None = None
    phones: Annotated[list[Way], Field(max_length=50)] | None = None
    emails: Annotated[list[Way], Field(max_length=50)] | None = None
    title: Short | None = None
    company: Short | None = None
    location: Short | None = None
    relationship: Short | None = None
    birthday: Short | None = Field(None, description="1985-05-14, or --05-14 with no year.")
    last_contact: Day | None = None
    notes: Long | None = None
    keep_in_touch_days: int | None = Field(None, ge=1, le=3660)


@action("people.upsert", "write")
def person(call: Call, given: PersonFields) -> Reply:
    """Add a contact, or with an id, change some of their fields. `phone` and `email` are the main ones."""
    was = call.record(Person, given.id) if given.id else Person(name=given.needed("name"))
    optional = ("title", "company", "location", "relationship", "last_contact", "notes", "keep_in_touch_days")
    now = was.but(**given.plain("name", optional=optional))
    if given.has("birthday"):
        now = now.but(birthday=iso_birthday(given.birthday or ""))
        if given.birthday and not now.birthday:
            raise Refusal("birthday: write it as 1985-05-14, or as --05-14 with no year.")
    for name in ("phone", "email"):
        had, listed, main = getattr(was, f"{name}s"), getattr(given, f"{name}s"), getattr(given, name)
        ways = (
            [Labelled(value=one.value, label=one.label or None) for one in listed] if listed is not None else list(had)
        )
        if given.has(name) and (main or None) != (had[0].value if had else None):
            same = [way for way in ways if way.value == main]
            label = ways[0].label if ways else None
            ways = (
                [*same, *(way for way in ways if way not in same)]
                if same
                else [*([Labelled(value=main, label=label)] if main else []), *ways[1:]]
            )
        now = now.but(**{f"{name}s": tuple(ways)})
    return fields.saved(call, changes.save(call.scope, now))


class LinkFields(Fields):
    url: Title | None = None
    title: Short | None = None
    summary: Long | None = None
    tags: Tags | None = None


def _address(said: str) -> str:
    for path in (PurePosixPath(said), PureWindowsPath(said)):
        if path.is_absolute():
            return path.as_uri()
    return f"https://{said}" if re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?(/|$)", said) else said


@action("links.upsert", "write")
def link(call: Call, given: LinkFields) -> Reply:
    """Save a link or a file's path, or with an id, change some of its fields."""
    was = call.record(Link, given.id) if given.id else Link(url=given.needed("url"), title="")
    now = was.but(**given.plain("url", "tags", optional=("summary",)))
    url = _address(now.url)
    title = (given.title if given.has("title") else was.title) or Link.name_for(url)
    return fields.saved(call, changes.save(call.scope, now.but(url=url, title=title)))
