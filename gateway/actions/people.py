"""People."""

import re
from datetime import date, timedelta
from typing import Literal

from pydantic import Field

from gateway.actions import finding, timing
from gateway.actions.declaring import Action, Arguments, Call, Missing, One, Refusal, Reply, action, say
from gateway.actions.describing import choices, in_full
from gateway.actions.finding import Hit
from gateway.actions.paging import PAGE, Paged, first_shown, one_page, page
from gateway.language.places import key
from gateway.language.times.when import When
from routines.agenda import Entry
from routines.lines import describe, person_details
from store import changes, people
from store.records import Labelled, Person
from store.records.base import joined

_PRONOUNS = {"he", "she", "him", "her", "his", "their", "they", "them"}
_PLAIN_FIELDS = {"title", "company", "location", "relationship", "birthday"}
_FIELD_NAMES = {"phones": "number", "emails": "email address", "last_contact": "last contact", "title": "job title"}


def named_in(call: Call, title: str) -> tuple[int, ...]:
    return tuple(person.id for person in people.Roster(call.scope).named_in(title))


def birthday_named(call: Call, said: str) -> date | None:
    """The next, for words such as "Ana's birthday"."""
    ids = named_in(call, said) if key(said).endswith(("birthday", "bday")) else ()
    return call.record(Person, ids[0]).birthday_from(call.local.today) if len(ids) == 1 else None


class Who(Arguments):
    name: str | None = Field(None, min_length=1)
    id: int | None = None


def _found(call: Call, given: Who) -> list[Person]:
    if given.id:
        return [call.record(Person, given.id)]
    if (given.name or "").lower() in _PRONOUNS:
        spoken_of = call.spoken_of()
        if not isinstance(spoken_of, Person):
            raise Missing(say("Who do you mean? Say it again with their name."))
        return [spoken_of]
    return finding.contacts(call, given.name or "")


def _which(call: Call, asking: Action[Who], given: Who, found: list[Person]) -> Reply:
    return choices(call, f"Which {given.name}?", [(Hit(one), asking.name, given.stored(id=one.id)) for one in found])


def _unknown(given: Who) -> str:
    return f"I have no contact called “{given.name}”."


class Save(Who):
    phones: tuple[Labelled, ...] = ()
    emails: tuple[Labelled, ...] = ()
    title: str | None = None
    company: str | None = None
    location: str | None = None
    relationship: str | None = None
    birthday: str | None = Field(None, pattern=r"^(\d{4}|-)-\d\d-\d\d$")
    last_contact: date | Literal["today"] | None = None
    notes: str | None = None
    keep_in_touch_days: int | None = Field(None, ge=0)
    """0 for no longer."""
    new_name: str | None = None
    is_new: bool = False
    """A whole card: it is someone else unless the name is just the same."""
    adds: bool = False
    """A number or address goes beside those with its label, rather than in their place."""
    known: bool = False
    """A passing remark, which makes no new contact without a tap."""


@action("people.save", "write")
def save(call: Call, given: Save) -> Reply:
    """Add a contact, or set some details of one."""
    if given.name is None and given.id is None:
        return save.ask(given, "title", "Who is it? Tell me their name, and a number or email if you like.")
    found = _found(call, given)
    if given.is_new:
        found = [one for one in found if key(one.name) == key(given.name or "") and one.ref not in call.replacing][:1]
    if len(found) > 1:
        return _which(call, save, given, found)  # type: ignore[arg-type]
    if not found and given.known:
        add = save.offer(f"Add {given.name}", once=True, typed="yes add", **given.stored(known=False))
        raise Missing(say(f"{_unknown(given)} Nothing has changed.", offers=(add,)))
    name = given.name or ""
    person = found[0] if found else Person(name=name.title() if name.islower() else name)
    keeps = given.adds or given.is_new
    person = person.but(
        **given.model_dump(include=_PLAIN_FIELDS, exclude_none=True),
        name=given.new_name or person.name,
        phones=_merged(person.phones, given.phones, keeps=keeps),
        emails=_merged(person.emails, given.emails, keeps=keeps),
        notes=joined(person.notes, given.notes) or None,
    )
    if given.keep_in_touch_days is not None:
        person = person.but(keep_in_touch_days=given.keep_in_touch_days or None)
    if spoke := call.as_sent.today if given.last_contact == "today" else given.last_contact:
        person = person.but(last_contact=max(spoke, person.last_contact or spoke))
    person = changes.save(call.scope, person) if found else call.keep(person)
    return say(*in_full(call, person), about=(person,))


def _merged(ways: tuple[Labelled, ...], new: tuple[Labelled, ...], *, keeps: bool) -> tuple[Labelled, ...]:
    """A new one takes the place of the one with its label; no label and "mobile" count as the same."""
    merged = list(ways)
    for way in new:
        same = [
            at
            for at, old in enumerate(merged)
            if re.sub(r"\W", "", old.value).lower() == re.sub(r"\W", "", way.value).lower()
        ]
        rivals = [
            at for at, old in enumerate(ways) if {way.label, old.label} <= {None, "mobile"} or way.label == old.label
        ]
        if places := same or ([] if keeps else rivals):
            merged[places[0]] = way.but(label=way.label or merged[places[0]].label)
        else:
            merged.append(way)
    return tuple(merged)


class Detail(Who):
    field: str | None = None
    label: str | None = None


@action("people.show", "read")
def show(call: Call, given: Detail) -> Reply:
    """Show a contact, or one detail of them."""
    found = _found(call, given)
    if not found:
        raise Missing(say(_unknown(given)))
    lines = []
    for person in found[:10]:
        if given.field in (None, "name"):
            lines += in_full(call, person)
        elif details := person_details(person, call.local, given.field, given.label):
            lines += [f"👤 {person.name}", *details]
        else:
            lines.append(f"I have no {_FIELD_NAMES.get(given.field or '', given.field)} for {person.name}.")
    return say(*lines, about=tuple(found[:10]))


@action("people.forget", "write")
def forget(call: Call, given: Detail) -> Reply:
    """Remove one detail from a contact, or with none named, the contact."""
    found = _found(call, given)
    if not found:
        raise Missing(say(f"{_unknown(given)} Nothing has changed."))
    if len(found) > 1:
        return _which(call, forget, given, found)  # type: ignore[arg-type]
    person, field = found[0], given.field
    if field is None:
        return delete(call, id=person.id)
    if field in ("phones", "emails"):
        person = person.but(
            **{field: tuple(way for way in getattr(person, field) if given.label not in (None, way.label))}
        )
    elif field in _PLAIN_FIELDS:
        person = person.but(**{field: None})
    else:
        raise Refusal(f"A contact needs a name. To delete them, say “delete contact {person.name}”.")
    person = changes.save(call.scope, person)
    return say(*in_full(call, person), about=(person,))


class Update(One):
    title: str | None = Field(None, min_length=1)
    """Their new name."""
    text: str | None = None


@action("people.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Rename a contact, or add to the notes about them."""
    return save(call, id=given.id, new_name=given.title, notes=given.text)


@action("people.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a contact."""
    person = call.record(Person, given.id)
    changes.delete(call.scope, person)
    return say(f"🗑 Deleted: {describe(person, call.local)}")


@action("people.list", "read")
def list_(call: Call, given: Paged) -> Reply:
    """List the contacts by name."""
    roster = people.Roster(call.scope)
    ids = roster.in_order()
    if not ids:
        return say("No contacts yet. Try “add contact Jordan Lee 07700 900123”, or share one from Telegram.")
    first = first_shown(given, len(ids))
    shown = [call.record(Person, number) for number in ids[first : first + PAGE]]
    return one_page(
        "Contacts", [Entry(describe(person, call.local), person.ref) for person in shown], list_.name, given, len(ids)
    )


class Birthdays(Paged):
    when: When | str | None = None


@action("people.birthdays", "read")
def birthdays(call: Call, given: Birthdays) -> Reply:
    """List the birthdays of some days, or all of them from today."""
    today = call.local.today
    first, last = timing.days_of(call, given.when) if given.when else (today, today + timedelta(days=366))
    dated = [(day, one) for one in people.with_birthdays(call.scope, first, last) if (day := one.birthday_from(first))]
    entries = [
        Entry(f"🎂 {one.name} · {call.local.when(day)}", one.ref)
        for day, one in sorted(dated, key=lambda pair: pair[0])
    ]
    return page("Birthdays", entries, birthdays.name, given) if entries else say("I know of no birthdays then.")
