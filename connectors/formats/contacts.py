"""Builds a contact from the pieces that cards, sheets and providers give."""

import re
from collections.abc import Iterable
from datetime import date

from connectors.formats.batch import BadEntry
from store.messages import tidy
from store.records import Labelled, Person

_LABELS = {
    "fax": "fax",
    "cell": "mobile",
    "mobile": "mobile",
    "iphone": "mobile",
    "work": "work",
    "business": "work",
    "home": "home",
    "pager": "pager",
}
_NO_YEAR = (0, 1604)
"""What Apple writes for a year that is not known."""


def label(said: str) -> str | None:
    return next((name for word, name in _LABELS.items() if word in said.lower()), None)


def birthday(year: int | None, month: int, day: int) -> str | None:
    try:
        date(year or 2000, month, day)
    except ValueError:
        return None
    return f"{'-' if not year or year in _NO_YEAR else f'{year:04}'}-{month:02}-{day:02}"


def iso_birthday(said: str) -> str | None:
    """1985-05-14, 19850514 or --0514, perhaps with a time after it."""
    match = re.match(r"(\d{4}|-)-?(\d\d)-?(\d\d)(?!\d)", said.strip())
    return birthday(int(match[1]) if match[1] != "-" else None, int(match[2]), int(match[3])) if match else None


def no_birthday(said: str) -> str:
    return f"its birthday, {said[:30]}, is not a date, so it came in with none"


def _ways(pairs: Iterable[tuple[str, str]]) -> tuple[Labelled, ...]:
    """The first is the main one, which a fax should not be."""
    found: dict[str, Labelled] = {}
    for value, said in pairs:
        if value := tidy(value):
            found.setdefault(value.casefold(), Labelled(value=value, label=label(said)))
    return tuple(sorted(found.values(), key=lambda way: way.label in ("fax", "pager")))


def person(
    name: str, phones: Iterable[tuple[str, str]], emails: Iterable[tuple[str, str]], **details: str | None
) -> Person:
    """Numbers and addresses come with their labels. With no name, it goes by its firm, address or number."""
    numbers, addresses = _ways(phones), _ways(emails)
    given = {field: tidy(value or "") or None for field, value in details.items()}
    names = (" ".join(tidy(name).split()), given.get("company"), *(way.value for way in (*addresses, *numbers)))
    if not any(names):
        raise BadEntry("it has no name, address or number")
    return Person.model_validate({"name": next(filter(None, names)), "phones": numbers, "emails": addresses, **given})
