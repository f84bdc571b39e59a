"""Queries over contacts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache

from sqlalchemy import bindparam, func

from store import changes
from store.likeness import plain_words, stem
from store.records import Person
from store.scope import Scope, own
from store.tables import people

_MONTH_AND_DAY = func.substr(people.c.birthday, func.length(people.c.birthday) - 4)
_BORN_ON = own(people, _MONTH_AND_DAY.in_(bindparam("days", expanding=True))).order_by(people.c.id)
_KEPT_UP_WITH = own(people, people.c.keep_in_touch_days.is_not(None)).order_by(people.c.id)
_NAMES = own(people).with_only_columns(people.c.id, people.c.name, people.c.relationship)
_EMAILS = own(people).with_only_columns(people.c.id, people.c.emails)
_NOT_FIRST_NAMES = {"dr", "mr", "mrs", "ms", "the", ""}


def with_birthdays(scope: Scope, first: date, last: date) -> list[Person]:
    """Those who have one on these days."""
    days = {f"{first + timedelta(days=ahead):%m-%d}" for ahead in range(min((last - first).days, 366) + 1)}
    likely = changes.load(scope, Person, _BORN_ON, days=[*days, "02-29"])
    return [person for person in likely if (day := person.birthday_from(first)) and day <= last]


def kept_up_with(scope: Scope) -> list[Person]:
    return changes.load(scope, Person, _KEPT_UP_WITH)


def _without_possessives(text: str) -> str:
    return re.sub(r"['’]s\b", "", text)


@lru_cache(maxsize=20_000)
def _keys(name: str, relationship: str | None = None) -> frozenset[str]:
    return frozenset((name.casefold(), *map(stem, plain_words(f"{name} {relationship or ''}"))))


class Roster:
    """Finds contacts among thousands, reading in full only those that may be meant."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @cached_property
    def _names(self) -> list[tuple[int, frozenset[str]]]:
        return [(row[0], _keys(*row[1:])) for row in self._scope.run(_NAMES).all()]

    @cached_property
    def _by_address(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row in self._scope.run(_EMAILS):
            for way in row.emails:
                found[way["value"].casefold()].append(row.id)
        return found

    def numbered(self, ids: Iterable[int]) -> list[Person]:
        return [person for number in sorted(set(ids)) if (person := changes.get(self._scope, Person, number))]

    def in_order(self) -> list[int]:
        """Everyone's id, by name, whatever its accents."""
        return [row.id for row in sorted(self._scope.run(_NAMES), key=lambda row: (plain_words(row.name), row.id))]

    def like(self, text: str) -> list[Person]:
        """Those whose name or relationship has any of its words."""
        said = _keys(text) | _keys(_without_possessives(text))
        return self.numbered(number for number, keys in self._names if not keys.isdisjoint(said))

    def named_in(self, text: str) -> list[Person]:
        """Those that a text names: in full, or by a first name that only one of them has."""
        return _named_in(text, self.like(text))

    def at(self, addresses: Collection[str]) -> list[Person]:
        return self.numbered(number for one in addresses for number in self._by_address.get(one.casefold(), ()))


def _named_in(text: str, among: Sequence[Person]) -> list[Person]:
    said = " ".join(["", *plain_words(_without_possessives(text)), ""])
    names = [" ".join(plain_words(person.name)) for person in among]
    firsts = [name.partition(" ")[0] for name in names]
    in_full = [at for at, name in enumerate(names) if name and f" {name} " in said]
    taken = {firsts[at] for at in in_full} | _NOT_FIRST_NAMES
    by_first = (
        at
        for at, first in enumerate(firsts)
        if f" {first} " in said and first not in taken and firsts.count(first) == 1
    )
    return [among[at] for at in (*in_full, *by_first)]
