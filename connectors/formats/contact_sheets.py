"""Contacts as Google, Outlook and Thunderbird write them in CSV."""

import re
from collections.abc import Iterator
from datetime import date

from connectors.formats import contacts, sheets
from connectors.formats.batch import BadEntry, Batch, Item
from connectors.formats.sheets import Row
from store.records import Person

_NAMES = {"name", "fullname", "displayname", "firstname", "givenname", "lastname", "familyname", "surname"}
_PHONE = re.compile(r"phone\d+value|(?!radio|ttytdd).*(?:phone|fax|mobile|pager|cellular|tel)(?:number)?\d?")
_EMAIL = re.compile(r"email\d+value|(?:primary|secondary|work|home)?email\d?(?:address)?")
_BIRTHDAYS = ("birthday", "birthdate", "dateofbirth")


def is_header(names: set[str]) -> bool:
    has_ways = any(_PHONE.fullmatch(name) or _EMAIL.fullmatch(name) for name in names)
    return bool(names & _NAMES) and (has_ways or len(names & {*_NAMES, *_BIRTHDAYS}) > 1)


def read(rows: list[Row], today: date, told_day_first: bool | None) -> Batch:
    batch, day_first = Batch(), sheets.day_first(((row.line, row.first(*_BIRTHDAYS)) for row in rows), told_day_first)
    for row in rows:
        try:
            batch.items.append(Item(_person(row, today, day_first=day_first)))
        except BadEntry as fault:
            batch.problems.append(f"Line {row.line}: {fault}.")
    return batch


def _ways(row: Row, pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """A mobile number comes first, as the main one."""
    found = []
    for name, cell in row.cells.items():
        stem = name.removesuffix("value")
        said = row.first(f"{stem}type", f"{stem}label") or name
        found += [(value, said) for value in cell.split(":::")] if pattern.fullmatch(name) else []
    return iter(sorted(found, key=lambda way: (contacts.label(way[1]) != "mobile", not way[1].startswith("*"))))


def _birthday(row: Row, today: date, *, day_first: bool) -> str | None:
    said = row.first(*_BIRTHDAYS)
    if "birthmonth" in row.cells:  # Thunderbird's "Birth Day" is only the day of the month.
        said = f"{row.first('birthyear').zfill(4)}-{row.first('birthmonth').zfill(2)}-{said.zfill(2)}"
    if not said.strip("0/.- "):
        return None
    if known := contacts.iso_birthday(said):
        return known
    if (found := sheets.day(said, day_first=day_first)) is None:
        raise BadEntry(f"its birthday, {said[:30]}, is not a date")
    day, has_year = found
    return contacts.birthday(day.year - 100 * (day > today) if has_year else None, day.month, day.day)


def _person(row: Row, today: date, *, day_first: bool) -> Person:
    if row.fault:
        raise BadEntry(row.fault)
    parts = (
        ("nameprefix",),
        ("firstname", "givenname"),
        ("middlename", "additionalname"),
        ("lastname", "familyname", "surname"),
        ("namesuffix", "suffix"),
    )
    is_outlook = "jobtitle" in row.cells or "firstname" in row.cells  # There, "Title" is Mr or Dr.
    return contacts.person(
        row.first("name", "fullname", "displayname") or " ".join(row.first(*names) for names in parts),
        _ways(row, _PHONE),
        _ways(row, _EMAIL),
        company=row.first("organization1name", "organizationname", "company", "organization", "organisation"),
        title=row.first("organization1title", "organizationtitle", "jobtitle", *(() if is_outlook else ("title",))),
        location=row.first("address1formatted", "homecity", "businesscity", "workcity", "city", "location").replace(
            "\n", ", "
        ),
        birthday=_birthday(row, today, day_first=day_first),
        notes=row.first("notes", "note"),
    )
