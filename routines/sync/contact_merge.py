"""Merges one person's cards from several sources into one contact. The user's own edits win."""

import re
from collections.abc import Collection, Iterator

from store.changelog import changes
from store.db.scope import Scope
from store.records.people import ContactPoint, Person
from store.search import similarity

_FIELDS = "name title company location relationship birthday notes last_contact keep_in_touch_days"
_LAST_DIGITS = 9
"""How many digits are compared, so that a number matches with or without its country code."""


def _normalize(point: ContactPoint) -> str:
    digits = re.sub(r"\D", "", point.value)
    return point.value.casefold() if "@" in point.value or not digits else digits[-_LAST_DIGITS:]


def _match_keys(person: Person) -> Iterator[str]:
    name = similarity.plain_words(person.name) or [person.name]
    yield from (f"email {_normalize(point)} {name[0]}" for point in person.emails)
    yield from (f"phone {_normalize(point)} {name[0]}" for point in person.phones)
    yield from (f"email {_normalize(point)}" for point in person.emails)
    yield f"name {' '.join(name)}"


class Directory:
    """Finds a card's contact: by address or number with a like name, or by a full name with nothing against it."""

    def __init__(self, scope: Scope) -> None:
        self._ids: dict[str, list[int]] = {}
        for person in changes.find(scope, Person):
            for key in _match_keys(person):
                self._ids.setdefault(key, []).append(person.id)

    def find(self, scope: Scope, card: Person, taken: Collection[int]) -> Person | None:
        """Find a card's contact. Two cards from one source are two people, so the ids in `taken` are passed over."""
        for key in _match_keys(card):
            free_ids = (person_id for person_id in self._ids.get(key, ()) if person_id not in taken)
            for person in filter(None, (changes.get(scope, Person, person_id) for person_id in free_ids)):
                if _may_be_same(person, card) if key.startswith("name") else _have_one_name(person, card, key):
                    return person
        return None


def _have_one_name(person: Person, card: Person, key: str) -> bool:
    """Whether two cards with an address in common are of one person. A couple or an office may share one."""
    fewer, more = sorted(
        (similarity.plain_words(each.name) for each in (person, card)), key=lambda name: len("".join(name))
    )
    is_shortened = all(any(word.startswith(short) for word in more) for short in fewer)
    return is_shortened or key.count(" ") > 1 or "@" in person.name + card.name


def _may_be_same(person: Person, card: Person) -> bool:
    is_bare = not (person.emails or person.phones) or not (card.emails or card.phones)
    is_contradicted = (person.emails and card.emails) or (person.phones and card.phones)
    return is_bare or (" " in card.name and not is_contradicted)


def merge(ours: Person, base: Person | None, theirs: Person) -> Person:
    """Merge their card into ours. `base` is its last version: a field follows theirs if ours is that, or unset."""
    fields = {}
    for name in _FIELDS.split():
        own, old = getattr(ours, name), getattr(base, name, None)
        is_placeholder = name == "name" and own in (point.value for point in (*ours.emails, *ours.phones))
        fields[name] = getattr(theirs, name) if own == old or is_placeholder else own
    for name in ("phones", "emails"):
        versions = (getattr(card, name, ()) for card in (ours, base, theirs))
        own, old, new = ({_normalize(point): point for point in points} for points in versions)
        retained = [point for key, point in own.items() if key in new or key not in old]
        fields[name] = (*retained, *(point for key, point in new.items() if key not in own and key not in old))
    return ours.but(**fields)
