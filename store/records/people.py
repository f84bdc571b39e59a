"""Contacts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import ConfigDict, Field
from sqlalchemy import Column, ColumnElement, Date, Index, Integer, Text, bindparam, func
from typing_extensions import TypedDict

from store.changelog import changes
from store.db.scope import Scope, user_select
from store.db.tables.base import Json, required, user_table
from store.errors import FieldError
from store.messages.wording import MONTHS, WEEKDAYS, Local, capitalize, format_days, join_dotted
from store.patches import Day, Long, Patch, Short, Title
from store.records.base import Record
from store.search.listing import TextFilters
from store.search.similarity import plain_words, sort_key, stem
from store.text import join_lines
from store.values import Value

TABLE = user_table(
    "people",
    required("name", Text),
    required("phones", Json),
    required("emails", Json),
    Column("title", Text),
    Column("company", Text),
    Column("location", Text),
    Column("relationship", Text),
    Column("birthday", Text),
    Column("last_contact", Date),
    Column("notes", Text),
    Column("keep_in_touch_days", Integer),
    Index(None, "user_id"),
)


class ContactPoint(Value):
    value: str
    label: str | None = None


class _MainContactPoints(TypedDict):
    phone: str | None
    email: str | None


class Person(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "people", "contact", TABLE, 4
    JOURNAL_VERB = "👤 Added"

    name: str
    phones: tuple[ContactPoint, ...] = ()
    emails: tuple[ContactPoint, ...] = ()
    """The first of each is the main one."""
    title: str | None = None
    company: str | None = None
    location: str | None = None
    relationship: str | None = None
    birthday: str | None = None
    """1985-05-14, or --05-14 where the year is not known, as in a vCard."""
    last_contact: date | None = None
    notes: str | None = None
    keep_in_touch_days: int | None = None
    """The longest that the user wants to go without contact."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def body(self) -> str:
        values = [point.value for point in (*self.phones, *self.emails)]
        digits = [re.sub(r"\D", "", phone.value) for phone in self.phones]
        return join_lines(self.title, self.company, self.location, self.relationship, self.notes, *values, *digits)

    def birthday_from(self, day: date) -> date | None:
        """Return the first birthday on or after a day. 29 February falls on the 28th in a year that lacks it."""
        if self.birthday is None:
            return None
        month, day_of_month = int(self.birthday[-5:-3]), int(self.birthday[-2:])

        def in_year(year: int) -> date:
            try:
                return date(year, month, day_of_month)
            except ValueError:
                return date(year, month, day_of_month - 1)

        return in_year(day.year) if in_year(day.year) >= day else in_year(day.year + 1)

    @property
    def state(self) -> str:
        return f"{self.last_contact} {self.birthday} {self.keep_in_touch_days}"

    @property
    def work(self) -> str:
        return " at ".join(filter(None, (self.title, self.company)))

    def describe(self, local: Local) -> str:
        main = (points[0].value for points in (self.phones, self.emails) if points)
        return join_dotted(f"👤 {self.name}", self.relationship, self.work, *main)

    def describe_fully(self, scope: Scope) -> list[str]:
        return [join_dotted(f"👤 {self.name}", self.relationship), *self.details(scope.local)]

    def details(self, local: Local, field: str | None = None, label: str | None = None) -> list[str]:
        """Word all the details, or those of one field. A label narrows that only if there is something under it."""
        if field == "relationship":
            return [capitalize(self.relationship)] if self.relationship else []
        lines: dict[str, list[str]] = {}
        for name, icon in (("phones", "📞"), ("emails", "✉️")):
            points = [point for point in getattr(self, name) if point.label == label and label] or getattr(self, name)
            lines[name] = [f"{icon} {point.value}{f' ({point.label})' if point.label else ''}" for point in points]
        born, days = describe_birthday(self.birthday), self.keep_in_touch_days
        other_details = {
            "company": self.work and f"💼 {self.work}",
            "location": self.location and f"📍 {self.location}",
            "birthday": born and f"🎂 {born}",
            "last_contact": f"Last contact: {local.when(self.last_contact)}" if self.last_contact else None,
            "keep_in_touch": f"Keep in touch every {format_days(days)}" if days else None,
            "notes": self.notes,
        }
        lines |= {name: [line] for name, line in other_details.items() if line}
        if field:
            return lines.get("company" if field == "title" else field, [])
        return [line for group in lines.values() for line in group]

    def computed(self, local: Local) -> _MainContactPoints:
        phone, email = (points[0].value if points else None for points in (self.phones, self.emails))
        return {"phone": phone, "email": email}


_NO_YEAR = (0, 1604)
"""What Apple writes for a year that is not known."""


def format_birthday(year: int | None, month: int, day: int) -> str | None:
    try:
        date(year or 2000, month, day)
    except ValueError:
        return None
    return f"{'-' if not year or year in _NO_YEAR else f'{year:04}'}-{month:02}-{day:02}"


def describe_birthday(stored: str | None) -> str:
    return f"{int(stored[-2:])} {MONTHS[int(stored[-5:-3]) - 1]} {stored[:-6].strip('-')}".strip() if stored else ""


def parse_birthday(text: str) -> str | None:
    """Read 1985-05-14, 19850514 or --0514, perhaps with a time after it, into the stored form."""
    match = re.match(r"(\d{4}|-)-?(\d\d)-?(\d\d)(?!\d)", text.strip())
    return format_birthday(int(match[1]) if match[1] != "-" else None, int(match[2]), int(match[3])) if match else None


class _ContactPointFields(ContactPoint):
    model_config = ConfigDict(extra="forbid")

    value: Title
    label: Short | None = None


class PersonPatch(Patch):
    name: Title | None = None
    phone: Short | None = Field(None, description="The main one.")
    email: Short | None = Field(None, description="The main one.")
    phones: Annotated[tuple[_ContactPointFields, ...], Field(max_length=50)] | None = None
    emails: Annotated[tuple[_ContactPointFields, ...], Field(max_length=50)] | None = None
    title: Short | None = None
    company: Short | None = None
    location: Short | None = None
    relationship: Short | None = None
    birthday: Short | None = Field(None, description="1985-05-14, or --05-14 with no year.")
    last_contact: Day | None = None
    notes: Long | None = None
    keep_in_touch_days: int | None = Field(None, ge=1, le=3660)


def create(scope: Scope, patch: PersonPatch) -> Person:
    return update(scope, Person(id=patch.replaces, name=patch.require("name")), patch)


def update(scope: Scope, person: Person, patch: PersonPatch) -> Person:
    optional = ("title", "company", "location", "relationship", "last_contact", "notes", "keep_in_touch_days")
    values = patch.values("name", optional=optional)
    if patch.has("birthday"):
        values["birthday"] = parse_birthday(patch.birthday or "")
        if patch.birthday and not values["birthday"]:
            raise FieldError("birthday", "write it as 1985-05-14, or as --05-14 with no year.")
    for name in ("phone", "email"):
        values[f"{name}s"] = _contact_points(getattr(person, f"{name}s"), patch, name)
    return changes.save(scope, person.but(**values))


def _contact_points(stored: tuple[ContactPoint, ...], patch: PersonPatch, name: str) -> tuple[ContactPoint, ...]:
    """Return the phones or emails after a patch. A new main one replaces the first, or moves up if it is there."""
    listed, main = getattr(patch, f"{name}s"), getattr(patch, name) or None
    points = () if patch.has(f"{name}s") and not main else stored
    if listed is not None:
        points = tuple(ContactPoint(value=point.value, label=point.label or None) for point in listed)
    if not patch.has(name) or main == (stored[0].value if stored else None):
        return points
    if any(point.value == main for point in points):
        return tuple(sorted(points, key=lambda point: point.value != main))
    return (ContactPoint(value=main, label=points[0].label if points else None), *points[1:]) if main else points[1:]


class PersonFilters(TextFilters):
    ALPHABETICAL_BY = "name"

    relationship: Short | None = None
    contacted_since: Day | None = None
    not_contacted_since: Day | None = None

    def condition(self, scope: Scope, kind: type[Record], name: str, value: Any) -> ColumnElement[bool]:
        last = TABLE.c.last_contact
        if name == "relationship":
            return func.lower(TABLE.c.relationship) == func.lower(value)
        if name.endswith("contacted_since"):
            return last.__ge__(value) if name == "contacted_since" else last.is_(None) | (last < value)
        return super().condition(scope, kind, name, value)


_MONTH_AND_DAY = func.substr(TABLE.c.birthday, func.length(TABLE.c.birthday) - 4)
_BORN_ON = user_select(TABLE, _MONTH_AND_DAY.in_(bindparam("days", expanding=True))).order_by(TABLE.c.id)
_KEEP_IN_TOUCH = user_select(TABLE, TABLE.c.keep_in_touch_days.is_not(None)).order_by(TABLE.c.id)
_NAMES = user_select(TABLE).with_only_columns(TABLE.c.id, TABLE.c.name, TABLE.c.relationship)
_EMAILS = user_select(TABLE).with_only_columns(TABLE.c.id, TABLE.c.emails)
_NOT_FIRST_NAMES = {"dr", "mr", "mrs", "ms", "the", ""}


def with_birthdays(scope: Scope, first: date, last: date) -> list[Person]:
    """List the people whose birthdays fall on these days."""
    days = {f"{first + timedelta(days=offset):%m-%d}" for offset in range(min((last - first).days, 366) + 1)}
    candidates = changes.load(scope, Person, _BORN_ON, days=[*days, "02-29"])
    return [person for person in candidates if (day := person.birthday_from(first)) and day <= last]


def with_keep_in_touch(scope: Scope) -> list[Person]:
    return changes.load(scope, Person, _KEEP_IN_TOUCH)


def _without_possessives(text: str) -> str:
    return re.sub(r"['’]s\b", "", text)


@lru_cache(maxsize=20_000)
def _match_keys(name: str, relationship: str | None = None) -> frozenset[str]:
    return frozenset((name.casefold(), *map(stem, plain_words(f"{name} {relationship or ''}"))))


_FULL_NAME = re.compile(r"\bwith ([A-Z][a-z]+) ([A-Z][a-z]+)\b")


class ContactIndex:
    """Finds contacts among thousands, reading in full only those that may be meant."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @cached_property
    def _names(self) -> list[tuple[int, frozenset[str]]]:
        return [(row[0], _match_keys(*row[1:])) for row in self._scope.run(_NAMES).all()]

    @cached_property
    def _by_address(self) -> dict[str, list[int]]:
        ids_by_address = defaultdict(list)
        for row in self._scope.run(_EMAILS):
            for point in row.emails:
                ids_by_address[point["value"].casefold()].append(row.id)
        return ids_by_address

    def by_ids(self, ids: Iterable[int]) -> list[Person]:
        return [person for person_id in sorted(set(ids)) if (person := changes.get(self._scope, Person, person_id))]

    def ids_by_name(self) -> list[int]:
        """List everyone's id in order of name, ignoring accents."""
        return [row.id for row in sorted(self._scope.run(_NAMES), key=lambda row: (sort_key(row.name), row.id))]

    def matching(self, text: str) -> list[Person]:
        """List the people whose name or relationship has any word of a text."""
        text_keys = _match_keys(text) | _match_keys(_without_possessives(text))
        return self.by_ids(person_id for person_id, keys in self._names if not keys.isdisjoint(text_keys))

    def named_in(self, text: str) -> list[Person]:
        """List the people that a text names: in full, or by a first name that only one of them has."""
        candidates = self.matching(text)
        padded = " ".join(["", *plain_words(_without_possessives(text)), ""])
        names = [" ".join(plain_words(person.name)) for person in candidates]
        first_names = [name.partition(" ")[0] for name in names]
        in_full = [index for index, name in enumerate(names) if name and f" {name} " in padded]
        taken = {first_names[index] for index in in_full} | _NOT_FIRST_NAMES
        # "With Dana Okafor" is not the only Dana that we know, if she has another surname.
        others = {first.casefold() for first, last in _FULL_NAME.findall(text) if last not in (*WEEKDAYS, *MONTHS)}
        taken |= {first for first, name in zip(first_names, names, strict=True) if first in others and first != name}
        unique = {name for name in set(first_names) - taken if f" {name} " in padded and first_names.count(name) == 1}
        by_first_name = [index for index, name in enumerate(first_names) if name in unique]
        return [candidates[index] for index in (*in_full, *by_first_name)]

    def by_emails(self, addresses: Collection[str]) -> list[Person]:
        id_lists = (self._by_address.get(address.casefold(), ()) for address in addresses)
        return self.by_ids(person_id for ids in id_lists for person_id in ids)


def likely_names(scope: Scope, limit: int = 40) -> list[str]:
    """List the names that the user is likeliest to say: of those last in touch, and then of the newest contacts."""
    table = Person.TABLE
    query = scope.select(table).with_only_columns(table.c.name)
    ordered = query.order_by(table.c.last_contact.desc().nulls_last(), table.c.id.desc()).limit(limit)
    return [name[:40] for name in scope.connection.scalars(ordered)]
