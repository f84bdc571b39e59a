"""Merges one person's cards from several sources into one contact. The user's own edits win."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from store.accounts import sync_mappings
from store.changelog import changes, outside
from store.db.scope import Scope
from store.queries import calendar
from store.records.people import ContactPoint, Person
from store.search import similarity
from store.text import join_lines

_FIELDS = "name title company location relationship birthday notes last_contact keep_in_touch_days"
_DETAILS = ("title", "company", "location", "relationship", "birthday")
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


def duplicates(people: Iterable[Person]) -> list[list[Person]]:
    """Group the contacts that have one name, or like names and an address or number in common."""
    groups: list[list[Person]] = []
    by_key: dict[str, list[Person]] = {}
    for person in people:
        keys = list(_match_keys(person))
        fitting = (key for key in keys if key in by_key)
        key = next(
            (key for key in fitting if key.startswith("name") or _have_one_name(by_key[key][0], person, key)), None
        )
        if key is None:
            groups.append([])
        group = by_key[key] if key else groups[-1]
        group.append(person)
        by_key |= {key: group for key in keys if key not in by_key}
    return [group for group in groups if len(group) > 1]


def join(scope: Scope, people: Sequence[Person]) -> Person:
    """Make one contact of several. It is a synced one if there is any, so that its card goes on reaching it.

    A detail on which they differ goes in the notes.
    """
    kept, *others = sorted(people, key=lambda person: (not sync_mappings.for_record(scope, person.ref), person.id))
    for other in others:
        both = merge(kept, None, other)
        name = max(both.name, other.name, key=lambda name: ("@" not in name, len(name)))
        lost = [one.name for one in (kept, other) if not set(one.name.lower().split()) <= set(name.lower().split())]
        lost += [value for field in _DETAILS if (value := getattr(other, field)) and value != getattr(both, field)]
        notes = dict.fromkeys((kept.notes, other.notes, f"Also: {'; '.join(lost)}" if lost else None))
        contacted = max(filter(None, (kept.last_contact, other.last_contact)), default=None)
        kept = both.but(name=name, notes=join_lines(*notes) or None, last_contact=contacted)
        for event in calendar.with_person(scope, other.id):
            ids = (kept.id if person_id == other.id else person_id for person_id in event.people)
            changes.save(scope, event.but(people=tuple(dict.fromkeys(ids))))
        changes.delete(scope, other)
    if outside.among(scope, (other.ref for other in others)):
        outside.mark(scope, kept.ref)
    if kept == changes.get(scope, Person, kept.id):
        changes.delete(scope, kept)  # Logged as the user's own, it outlives its card, as the others would have.
    return changes.save(scope, kept)
