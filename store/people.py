"""Queries over contacts."""

import re
from collections.abc import Sequence

from store import changes
from store.likeness import plain_words
from store.records import Person
from store.scope import Scope, own
from store.tables import people

_WITH_BIRTHDAYS = own(people, people.c.birthday.is_not(None)).order_by(people.c.id)
_KEPT_UP_WITH = own(people, people.c.keep_in_touch_days.is_not(None)).order_by(people.c.id)
_NOT_FIRST_NAMES = {"dr", "mr", "mrs", "ms", "the", ""}


def with_birthdays(scope: Scope) -> list[Person]:
    return changes.load(scope, Person, _WITH_BIRTHDAYS)


def kept_up_with(scope: Scope) -> list[Person]:
    return changes.load(scope, Person, _KEPT_UP_WITH)


def named_in(text: str, everyone: Sequence[Person]) -> list[Person]:
    """Those that a text names: in full, or by a first name that only one of them has."""
    said = " ".join(["", *plain_words(re.sub(r"['’]s\b", "", text)), ""])
    names = [" ".join(plain_words(person.name)) for person in everyone]
    firsts = [name.partition(" ")[0] for name in names]
    in_full = [at for at, name in enumerate(names) if name and f" {name} " in said]
    taken = {firsts[at] for at in in_full} | _NOT_FIRST_NAMES
    by_first = (
        at
        for at, first in enumerate(firsts)
        if f" {first} " in said and first not in taken and firsts.count(first) == 1
    )
    return [everyone[at] for at in (*in_full, *by_first)]
