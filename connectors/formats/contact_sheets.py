"""Reads contacts as Google, Outlook and Thunderbird write them in CSV."""

import re
import unicodedata
from datetime import date

from connectors.formats import contacts, sheets
from connectors.formats.batch import Batch, EntryError, ImportItem, Progress, numbered
from connectors.formats.sheets import Row
from store.records import people
from store.records.people import Person

_NAMES = {"name", "fullname", "displayname", "firstname", "givenname", "lastname", "familyname", "surname"}
_PHONE = re.compile(
    r"phone\d+value|(?!radio|ttytdd|assistant|hotel).*(?:phone|fax|mobile|pager|cellular|tel)(?:number)?\d?"
)
_EMAIL = re.compile(r"email\d+value|(?:primary|secondary|work|home)?email\d?(?:address)?\d?")
_BIRTHDAYS = ("birthday", "birthdate", "dateofbirth")
_MANGLED = re.compile(r"(?i)\d[.,]\d+E\+\d+")
"""What a spreadsheet makes of a long number, losing its last digits."""


def is_header(names: set[str]) -> bool:
    has_contact_column = any(_PHONE.fullmatch(name) or _EMAIL.fullmatch(name) for name in names)
    return bool(names & _NAMES) and (has_contact_column or len(names & {*_NAMES, *_BIRTHDAYS}) > 1)


def is_nameless_header(names: set[str]) -> bool:
    """Whether it heads contacts that go by their company or address."""
    return any(_EMAIL.fullmatch(name) or (_PHONE.fullmatch(name) and len(name) < 20) for name in names)


def read(rows: list[Row], today: date, stated_day_first: bool | None, progress: Progress | None = None) -> Batch:
    birthdays = ((row.line, row.first(*_BIRTHDAYS)) for row in rows)
    batch, day_first = Batch(), sheets.is_day_first(birthdays, stated_day_first)
    phones, emails = (_columns(rows, pattern) for pattern in (_PHONE, _EMAIL))
    for _, row in numbered(rows, progress):
        if row.is_total:
            continue
        numbers, born = _contact_points(row, phones), _birthday_text(row)
        birthday = _birthday(born, today, day_first=day_first) if born else None
        problems = [contacts.birthday_problem(born)] if born and not birthday else []
        mangled = [number for number in numbers if _MANGLED.fullmatch(number[0])]
        problems += [f"a spreadsheet has rounded its number to {value}, which was left out" for value, _ in mangled]
        try:
            person = _person(row, [number for number in numbers if number not in mangled], _contact_points(row, emails))
            batch.items.append(ImportItem(person.but(birthday=birthday)))
        except EntryError as error:
            problems = [str(error)]
        batch.problems += [f"Line {row.line}: {problem}." for problem in problems]
    return batch


def _columns(rows: list[Row], pattern: re.Pattern[str]) -> list[str]:
    """List the matching columns, first ones before second ones, in whatever order the sheet has them."""
    names = filter(pattern.fullmatch, next((row.cells for row in rows if row.cells), {}))
    return sorted(names, key=lambda name: (int(re.sub(r"\D", "", name)[:3] or 1), not name.startswith("primary")))


def _contact_points(row: Row, columns: list[str]) -> list[tuple[str, str]]:
    """List (value, label) pairs, a mobile first as the main one. Exchange's /o=Firm/cn=Sam is no address."""
    points = []
    for name in filter(row.first, columns):
        stem = name.removesuffix("value")
        label = unicodedata.normalize("NFKC", row.first(f"{stem}type", f"{stem}label") or name)
        points += [(value.strip(), label) for value in row.cells[name].split(":::") if value[:3].lower() != "/o="]
    return sorted(points, key=lambda pair: (contacts.standard_label(pair[1]) != "mobile", not pair[1].startswith("*")))


def _birthday_text(row: Row) -> str:
    text = row.first(*_BIRTHDAYS)
    if "birthmonth" in row.cells:  # Thunderbird's "Birth Day" is only the day of the month.
        parts = row.first("birthyear"), row.first("birthmonth"), text
        year, month, day = (re.sub(r"[.,]0+$", "", part) for part in parts)
        text = f"{year.zfill(4)}-{month.zfill(2)}-{day.zfill(2)}"
    return text if text.strip("0/.- ") else ""


def _birthday(text: str, today: date, *, day_first: bool) -> str | None:
    if re.match(r"(?:\d{4}|-)-\d\d-\d\d|\d{8}$|--", text):
        return people.parse_birthday(text)
    if (parsed := sheets.parse_day(text, day_first=day_first)) is None:
        return None
    day, has_year = parsed
    return people.format_birthday(day.year - 100 * (day > today) if has_year else None, day.month, day.day)


def _person(row: Row, phones: list[tuple[str, str]], emails: list[tuple[str, str]]) -> Person:
    if row.problem:
        raise EntryError(row.problem)
    parts = (
        ("nameprefix",),
        ("firstname", "givenname"),
        ("middlename", "additionalname"),
        ("lastname", "familyname", "surname"),
        ("namesuffix", "suffix"),
    )
    is_outlook = "jobtitle" in row.cells  # There, "Title" is Mr or Dr.
    location = row.first("address1formatted", "homecity", "businesscity", "workcity", "city", "location")
    return contacts.build_person(
        row.first("name", "fullname", "displayname") or " ".join(row.first(*names) for names in parts),
        phones,
        emails,
        company=row.first("organization1name", "organizationname", "company", "organization", "organisation"),
        title=row.first("organization1title", "organizationtitle", "jobtitle", *(() if is_outlook else ("title",))),
        location=location.replace("\n", ", ").replace(" ::: ", "; "),
        notes=row.first("notes", "note"),
    )
