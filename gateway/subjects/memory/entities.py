"""One page on a person or thing, their other names, and forgetting them."""

from dataclasses import replace
from operator import attrgetter
from typing import TypeVar

from pydantic import Field

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.references.choices import choices
from gateway.references.resolve import RecordHit
from gateway.registry import Action, action
from routines.briefs.writing import brief_rows
from routines.memory import dossier
from routines.memory.dossier import Dossier
from store import blobs
from store.accounts import sync_mappings
from store.changelog import changes, redaction
from store.messages import lists
from store.messages.lists import ListItem, capped
from store.messages.model import Line, heading
from store.messages.wording import capitalize, join_words, pluralize
from store.queries import calendar
from store.records import events, files
from store.records.activities import Activity
from store.records.base import Record
from store.records.briefs import Brief
from store.records.captures import Capture
from store.records.entities import Entity
from store.records.events import Event
from store.records.files import StoredFile
from store.records.journal import JournalEntry
from store.records.lessons import Lesson
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note
from store.records.people import Person
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.records.tasks import Task
from store.search.relations import Relation
from store.spaces.shareable import space_of
from store.text import first_line

_MAX_SHOWN = 12
_NO_LIMIT = 100_000


class Named(Arguments):
    name: str = Field(min_length=1, max_length=100)
    id: int | None = Field(None, description="The contact, where several have the name.")


N = TypeVar("N", bound=Named)


def _open_dossier(call: Call, asking: Action[N], args: N) -> Dossier | Reply:
    """Return the dossier for a name, or a reply that asks which contact is meant."""
    entity = dossier.entity_named(call.scope, args.name)
    name = entity.name if entity else args.name
    people = [call.record(Person, args.id)] if args.id else dossier.matching_people(call.scope, name)
    if people[1:]:
        options = [(RecordHit(person), asking.name, args.stored(id=person.id)) for person in people]
        return choices(call, f"Which {args.name}?", options)
    return Dossier(call.scope, name, people[0] if people else None)


def _relation_item(call: Call, relation: Relation) -> ListItem:
    record = changes.get_by_ref(call.scope, relation.cites)
    dated = f" of {call.local.date(call.local.date_of(record.written_at))}" if isinstance(record, Note) else ""
    noun = call.scope.kinds[relation.cites.kind].NOUN
    title = f" “{first_line(record.label, 30)}”" if isinstance(record, Capture | Task) else ""
    line = f"• {capitalize(relation.subject)} {relation.predicate} {relation.object} ({noun}{dated}{title})"
    return ListItem(line, relation.cites)


@action("entities.show", "read", tool=True)
def show(call: Call, args: Named) -> Reply:
    """Show all that is known of a person, organisation, project or place: relations, meetings, tasks and notes."""
    subject = _open_dossier(call, show, args)
    if isinstance(subject, Reply):
        return subject
    records = subject.records()
    if not (records or subject.person):
        raise NoMatchError(say(f"I have nothing about “{first_line(args.name)}”."))
    relations = subject.relations(records)
    sections = _sections(call, records, relations, person=subject.person)
    body = [item for title, items in sections.items() for item in lists.section(title, capped(items))]
    if subject.person:
        first, *details = subject.person.describe_fully(call.scope)
    else:
        first, details = " · ".join(filter(None, (capitalize(subject.name), subject.entity_kind(relations)))), []
    details += [f"Also called {join_words(subject.entity.aliases)}"] if subject.entity else []
    about = (*([subject.person.ref] if subject.person else []), *(item.ref for item in body if item.ref))
    lines: tuple[str | Line, ...] = (heading(first), *details, *(item.line for item in body))
    return Reply(lines, about=tuple(dict.fromkeys(about)), topic="people")


def _sections(
    call: Call, records: list[Record], relations: list[Relation], *, person: Person | None
) -> dict[str, list[ListItem]]:
    local, cited, start = call.local, {relation.cites for relation in relations}, attrgetter("start")
    meetings = [record for record in records if isinstance(record, Event)]
    coming = sorted(filter(None, (events.next_occurrence(call.scope, event) for event in meetings)), key=start)
    past = sorted(filter(None, (calendar.last_before(event, local.now) for event in meetings)), key=start, reverse=True)
    own_ref = person.ref if person else None
    attached = files.attached_to(call.scope, [own_ref] if own_ref else [])
    named_files = [record for record in records if isinstance(record, StoredFile)]
    return {
        "Relations": [_relation_item(call, relation) for relation in relations if relation.cites != own_ref],
        "Coming up": [ListItem(meeting.describe(local), meeting.ref) for meeting in coming],
        "Past meetings": [ListItem(meeting.describe(local), meeting.ref) for meeting in past],
        "Open": brief_rows(filter(_is_open, records), local),
        "Notes": brief_rows((record for record in records if isinstance(record, Note | Capture | Link)), local),
        "Files": brief_rows({file.id: file for file in (*attached, *named_files)}.values(), local),
        "People": brief_rows(
            (other for other in records if isinstance(other, Person) and other.ref not in cited), local
        ),
    }


def _is_open(record: Record) -> bool:
    if isinstance(record, Reminder):
        return record.wakes_at is not None
    return isinstance(record, Task) and record.status != "done"


class Alias(Named):
    alias: str = Field(min_length=1, max_length=100)


@action("entities.alias", "write", tool=True)
def alias(call: Call, args: Alias) -> Reply:
    """Give a person, organisation, project or place another name."""
    subject = _open_dossier(call, alias, args)
    if isinstance(subject, Reply):
        return subject
    entity = subject.entity or Entity(name=subject.name)
    entity = changes.save(call.scope, entity.but(aliases=tuple(dict.fromkeys((*entity.aliases, args.alias)))))
    return say(entity.describe(call.local))


class Forget(Named):
    shown: list[str] | None = None
    """The records that the user was shown. If they are no longer just those, the user is asked again."""


def _erased_and_kept(call: Call, subject: Dossier) -> tuple[list[Record], list[Record]]:
    """Return what forgetting erases, and what it keeps: other contacts, what is shared, and synced events."""
    mentions = subject.records((*call.scope.kinds.searched, Brief.KIND, Mail.KIND), _NO_LIMIT)
    unindexed = (record for kind in (Routine, Lesson, Activity) for record in changes.find(call.scope, kind))
    texts = (
        (record, f"{record.label} {getattr(record, 'means', '')} {getattr(record, 'details', '')}")
        for record in unindexed
    )
    mentions += [record for record, text in texts if subject.is_named_in(text)]
    to_keep: list[Record] = []
    for record in mentions:
        mappings = sync_mappings.for_record(call.scope, record.ref) if isinstance(record, Event) else []
        if isinstance(record, Person) or space_of(record) or any(mapping.etag for mapping in mappings):
            to_keep.append(record)
    to_erase = [*filter(None, (subject.person, subject.entity)), *(one for one in mentions if one not in to_keep)]
    attached = files.attached_to(call.scope, (record.ref for record in to_erase))
    return [*to_erase, *(file for file in attached if file not in to_erase and not file.space_id)], to_keep


@action("entities.forget", "write")
def forget(call: Call, args: Forget) -> Reply:
    """Erase a person or thing with every record that names it, after asking. It cannot be undone."""
    subject, scope = _open_dossier(call, forget, args), call.scope
    if isinstance(subject, Reply):
        return subject
    to_erase, to_keep = _erased_and_kept(call, subject)
    is_a_name = any(
        args.name.title() in f" {record.label} {record.body}"[2:] and record.label.casefold() != args.name.casefold()
        for record in to_erase
    )
    if not (subject.person or subject.entity or is_a_name):
        raise NoMatchError(say(f"I know nobody called “{first_line(args.name)}”, so nothing has changed."))
    shown = sorted(f"{record.KIND}:{record.id}" for record in to_erase if not isinstance(record, Brief | Mail))
    if args.shown != shown:
        confirm = forget.offer(f"Forget {subject.name}", once=True, typed="yes", **args.stored(shown=shown))
        lines = (record.describe(call.local) for record in to_erase[:_MAX_SHOWN])
        more = f"…and {len(to_erase) - _MAX_SHOWN} more." if to_erase[_MAX_SHOWN:] else None
        count = pluralize(len(to_erase), "record")
        question = f"Forget {subject.name}? This erases {count} with their history, and cannot be undone."
        left = [record.describe(call.local) for record in to_keep[:_MAX_SHOWN]]
        footer = ["", "These also name them, and are for you to change:", *left] if left else []
        return replace(say(question, *lines, more, *footer, offers=(confirm, NEVER_MIND)), topic="people", outside=True)
    as_routine = replace(scope, origin="routine")
    for record in to_erase:
        if changes.get_by_ref(scope, record.ref):
            changes.erase(as_routine, record)
            record.update_dependents(as_routine)
    for day in changes.find(scope, JournalEntry):
        changes.save(as_routine, day.but(lines=tuple(line for line in day.lines if not subject.is_named_in(line))))
    blobs.delete_unused(scope)
    redaction.scrub(scope, subject.names, subject.is_named_in)
    return replace(say(f"Forgotten: {pluralize(len(to_erase), 'record')}, with their history."), topic="people")
