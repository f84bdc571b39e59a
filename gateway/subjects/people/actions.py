"""People."""

import re
from datetime import date, timedelta
from typing import Literal, TypeVar

from pydantic import Field

from gateway import timing
from gateway.base import Arguments, ById, Call, NoMatchError, Reply, say
from gateway.language.places import normalize
from gateway.language.times.when import When
from gateway.references import resolve
from gateway.references.choices import choices
from gateway.references.paging import PAGE_SIZE, Paged, page_reply, page_start, paginate
from gateway.references.resolve import RecordHit
from gateway.registry import Action, action
from store.errors import ActionError
from store.messages.lists import ListItem
from store.records import people
from store.records.base import Shared
from store.records.people import ContactPoint, Person, PersonPatch
from store.text import join_lines
from store.values import Internal

_PRONOUNS = {"he", "she", "him", "her", "his", "their", "they", "them"}
_PLAIN_FIELDS = {"title", "company", "location", "relationship", "birthday"}
_FIELD_NAMES = {"phones": "number", "emails": "email address", "last_contact": "last contact", "title": "job title"}


def next_birthday(call: Call, text: str) -> date | None:
    """Return the date of the next birthday that words such as "Ana's birthday" name."""
    named = people.ContactIndex(call.scope).named_in(text) if normalize(text).endswith(("birthday", "bday")) else []
    return named[0].birthday_from(call.local.today) if len(named) == 1 else None


class Who(Arguments):
    name: str | None = Field(None, min_length=1)
    id: int | None = None


W = TypeVar("W", bound=Who)


def _find_people(call: Call, args: Who) -> list[Person]:
    if args.id:
        return [call.record(Person, args.id)]
    if (args.name or "").lower() in _PRONOUNS:
        spoken_of = call.last_record()
        if not isinstance(spoken_of, Person):
            raise NoMatchError(say("Who do you mean? Say it again with their name."))
        return [spoken_of]
    return resolve.contacts(call, args.name or "")


def _ask_which(call: Call, asking: Action[W], args: W, matches: list[Person]) -> Reply:
    options = [(RecordHit(person), asking.name, args.stored(id=person.id)) for person in matches]
    return choices(call, f"Which {args.name}?", options)


def _no_such_contact(args: Who) -> str:
    return f"I have no contact called “{args.name}”."


class Save(Who):
    phones: tuple[ContactPoint, ...] = ()
    emails: tuple[ContactPoint, ...] = ()
    title: str | None = None
    company: str | None = None
    location: str | None = None
    relationship: str | None = None
    birthday: str | None = Field(None, pattern=r"^(\d{4}|-)-\d\d-\d\d$")
    last_contact: date | Literal["today"] | None = None
    notes: str | None = None
    keep_in_touch_days: int | None = Field(None, ge=0, description="0 for no longer.")
    new_name: str | None = None
    is_new: bool = Field(False, description="A whole card: it is someone else unless the name is just the same.")
    adds: bool = Field(
        False, description="A number or address goes beside those with its label, rather than in their place."
    )
    known: Internal[bool] = False
    """A passing remark, which makes no new contact without a tap."""
    shared: Internal[Shared | None] = None
    """The pasted text that it comes from, which is kept in its notes."""


@action("people.save", "write", tool=True)
def save(call: Call, args: Save) -> Reply:
    """Add a contact, or set some details of one."""
    if args.name is None and args.id is None:
        return save.ask(args, "title", "Who is it? Tell me their name, and a number or email if you like.")
    matches = _find_people(call, args)
    if args.is_new:
        namesakes = (other for other in matches if normalize(other.name) == normalize(args.name or ""))
        matches = [other for other in namesakes if other.ref not in call.replacing][:1]
    if len(matches) > 1:
        return _ask_which(call, save, args, matches=matches)
    if not matches and args.known:
        add = save.offer(f"Add {args.name}", once=True, typed="yes add", **args.stored(known=False))
        raise NoMatchError(say(f"{_no_such_contact(args)} Nothing has changed.", offers=(add,)))
    name = args.name or ""
    person = matches[0] if matches else Person(name=name.title() if name.islower() else name)
    append = args.adds or args.is_new
    contacted = call.as_sent.today if args.last_contact == "today" else args.last_contact
    patch = PersonPatch.of(
        **args.model_dump(include={*_PLAIN_FIELDS, "keep_in_touch_days"}),
        name=args.new_name or person.name,
        phones=_merge_points(person.phones, args.phones, append=append),
        emails=_merge_points(person.emails, args.emails, append=append),
        notes=join_lines(person.notes, args.notes, args.shared.text if args.shared else None),
        last_contact=contacted and max(contacted, person.last_contact or contacted),
    )
    if matches:
        person = people.update(call.scope, person, patch)
    else:
        person = call.create(Person, patch, people.create, shared=args.shared)
    return say(*person.describe_fully(call.scope), about=(person,))


def _merge_points(
    existing: tuple[ContactPoint, ...], new: tuple[ContactPoint, ...], *, append: bool
) -> tuple[ContactPoint, ...]:
    """Add numbers or addresses. Unless appended, each replaces the one with its label; no label counts as "mobile"."""
    merged = list(existing)
    for point in new:
        same_value = [at for at, old in enumerate(merged) if _bare_value(old) == _bare_value(point)]
        labels = (None, "mobile") if point.label in (None, "mobile") else (point.label,)
        same_label = [] if append else [at for at, old in enumerate(existing) if old.label in labels]
        if replaced := same_value or same_label:
            merged[replaced[0]] = point.but(label=point.label or merged[replaced[0]].label)
        else:
            merged.append(point)
    return tuple(merged)


def _bare_value(point: ContactPoint) -> str:
    return re.sub(r"\W", "", point.value).lower()


class Detail(Who):
    field: str | None = None
    label: str | None = None


@action("people.show", "read", tool=True)
def show(call: Call, args: Detail) -> Reply:
    """Show a contact, or one detail of them."""
    matches = _find_people(call, args)
    if not matches:
        raise NoMatchError(say(_no_such_contact(args)))
    lines = []
    for person in matches[:10]:
        if args.field in (None, "name"):
            lines += person.describe_fully(call.scope)
        elif details := person.details(call.local, args.field, args.label):
            lines += [f"👤 {person.name}", *details]
        else:
            lines.append(f"I have no {_FIELD_NAMES.get(args.field or '', args.field)} for {person.name}.")
    return say(*lines, about=tuple(matches[:10]))


@action("people.forget", "write", tool=True)
def forget(call: Call, args: Detail) -> Reply:
    """Remove one detail from a contact, or with none named, the contact."""
    matches = _find_people(call, args)
    if not matches:
        raise NoMatchError(say(f"{_no_such_contact(args)} Nothing has changed."))
    if len(matches) > 1:
        return _ask_which(call, forget, args, matches=matches)
    person, field = matches[0], args.field
    if field is None:
        return call.actions["people.delete"](call, id=person.id)
    if field not in (*_PLAIN_FIELDS, "phones", "emails"):
        raise ActionError(f"A contact needs a name. To delete them, say “delete contact {person.name}”.")
    remaining = None
    if field not in _PLAIN_FIELDS:
        remaining = tuple(point for point in getattr(person, field) if args.label not in (None, point.label))
    person = people.update(call.scope, person, PersonPatch().but(**{field: remaining}))
    return say(*person.describe_fully(call.scope), about=(person,))


class Update(ById):
    title: str | None = Field(None, min_length=1, description="Their new name.")
    text: str | None = None


@action("people.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Rename a contact, or add to the notes about them."""
    return save(call, id=args.id, new_name=args.title, notes=args.text)


@action("people.list", "read", tool=True)
def list_(call: Call, args: Paged) -> Reply:
    """List the contacts by name."""
    ids = people.ContactIndex(call.scope).ids_by_name()
    if not ids:
        return say("No contacts yet. Try “add contact Jordan Lee 07700 900123”, or share one from Telegram.")
    first = page_start(args, len(ids))
    shown = [call.record(Person, person_id) for person_id in ids[first : first + PAGE_SIZE]]
    items = [ListItem(person.describe(call.local), person.ref) for person in shown]
    return page_reply("Contacts", items, list_.name, args, len(ids))


class Birthdays(Paged):
    when: When | str | None = None


@action("people.birthdays", "read", tool=True)
def birthdays(call: Call, args: Birthdays) -> Reply:
    """List the birthdays of some days, or all of them from today."""
    today = call.local.today
    first, last = timing.day_range(call, args.when) if args.when else (today, today + timedelta(days=366))
    celebrating = people.with_birthdays(call.scope, first, last)
    dated = [(day, person) for person in celebrating if (day := person.birthday_from(first))]
    dated.sort(key=lambda pair: pair[0])
    entries = [ListItem(f"🎂 {person.name} · {call.local.when(day)}", person.ref) for day, person in dated]
    return paginate("Birthdays", entries, birthdays.name, args) if entries else say("I know of no birthdays then.")
