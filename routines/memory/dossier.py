"""All that the records say of one person, organisation, project or place."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from store.changelog import changes
from store.db.scope import Scope
from store.queries import calendar
from store.records import people
from store.records.base import Record
from store.records.entities import Entity, EntityKind
from store.records.events import Event
from store.records.notes import Note
from store.records.people import Person
from store.search import index, relations, similarity
from store.search.relations import Relation

_NAME = r"[A-ZÀ-Þ][\w’'&-]*(?: [A-ZÀ-Þ][\w&-]*){0,2}"
_VERBS = (
    "works (?:at|for|on|with)|lives in|moved to|is based in|leads|runs|manages|owns|founded|joined|left|reports to|"
    "is married to|introduced|is part of|acquired|supplies|sponsors"
)
_VERB_RELATION = re.compile(rf"({_NAME}) (?:now |also )?({_VERBS}) (?:the )?({_NAME})")
_ROLE_RELATION = re.compile(rf"({_NAME}) is ({_NAME}?)['’]s ([a-z]+)")
_IMPLIED_KINDS: dict[str, EntityKind] = {
    "works at": "organisation",
    "works for": "organisation",
    "lives in": "place",
    "is held at": "place",
    "works on": "project",
    "leads": "project",
}
_NAMES_AND_WORDS = "will may mark bill rose grace hope joy pat rob sue art june april ray jack frank dawn drew"
_ALSO_WORDS = frozenset(_NAMES_AND_WORDS.split())
_MAX_RECORDS = 100


def _is_same_name(name: str, other: str) -> bool:
    return similarity.plain_words(name) == similarity.plain_words(other)


def _stated_relations(record: Record) -> Iterator[Relation]:
    if isinstance(record, Person):
        fields = {"works at": record.company, "lives in": record.location, "is your": record.relationship}
        yield from (Relation(record.name, verb, other, cites=record.ref) for verb, other in fields.items() if other)
    if isinstance(record, Event) and record.location:
        yield Relation(record.title, "is held at", record.location, cites=record.ref)
    if isinstance(record, Person):
        text = record.notes or ""
    else:
        text = record.content if isinstance(record, Note) else record.body or ""
    yield from (Relation(name, verb, other, cites=record.ref) for name, verb, other in _VERB_RELATION.findall(text))
    for name, other, role in _ROLE_RELATION.findall(text):
        yield Relation(name, f"is the {role} of", other, cites=record.ref)


def matching_people(scope: Scope, name: str) -> list[Person]:
    """Find the contacts with exactly this name, or failing that, with all its words in theirs."""
    refs = index.matching(scope, name.split(), [Person.KIND], _MAX_RECORDS, every=True)
    contacts = filter(None, (changes.get(scope, Person, ref.id) for ref in refs))
    words = set(similarity.plain_words(name))
    matches = [person for person in contacts if words <= set(similarity.plain_words(person.name))]
    return [person for person in matches if _is_same_name(person.name, name)] or matches


def entity_named(scope: Scope, *names: str) -> Entity | None:
    for entity in changes.find(scope, Entity):
        if any(_is_same_name(known, name) for known in (entity.name, *entity.aliases) for name in names):
            return entity
    return None


class Dossier:
    def __init__(self, scope: Scope, name: str, person: Person | None) -> None:
        self._scope, self.person, self.name = scope, person, person.name if person else name
        self.entity = entity_named(scope, self.name, name)

    @cached_property
    def names(self) -> list[str]:
        """Every name, alias and address that it goes by. A first name counts if no other contact has it."""
        first = self.name.split()[0]
        is_unique = self.person and people.ContactIndex(self._scope).named_in(first) == [self.person]
        points = [point.value for point in (*self.person.emails, *self.person.phones)] if self.person else []
        aliases = self.entity.aliases if self.entity else ()
        return list(dict.fromkeys((self.name, *([first] if is_unique else []), *aliases, *points)))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # A name that is also an ordinary word needs its capital: "Will" is not "will", but "dana" is Dana.
        forms = (
            f"(?i:{re.escape(name)})" if " " in name or name.lower() not in _ALSO_WORDS else re.escape(name.title())
            for name in self.names
        )
        return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)")

    def is_named_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def records(self, kinds: Collection[str] = (), limit: int = _MAX_RECORDS) -> list[Record]:
        """List the records that name it, newest first within each kind, and then a contact's linked events."""
        kinds = kinds or self._scope.kinds.searched
        refs = {ref for name in self.names for ref in index.matching(self._scope, [name], kinds, limit, every=True)}
        matches = (changes.get_by_ref(self._scope, ref) for ref in sorted(refs, key=lambda ref: (ref.kind, -ref.id)))
        others = (record for record in matches if record and record != self.person)
        named = [record for record in others if self.is_named_in(f"{record.label}\n{record.body}")]
        linked = calendar.with_person(self._scope, self.person.id) if self.person and Event.KIND in kinds else []
        return [*named, *(event for event in linked if event.ref not in refs)]

    def relations(self, records: list[Record]) -> list[Relation]:
        sources = [self.person, *records] if self.person else records
        stated = (relation for record in sources for relation in _stated_relations(record))
        unique: dict[tuple[str, ...], Relation] = {}
        for relation in (*stated, *relations.for_names(self._scope, self.names)):
            is_subject = self.is_named_in(relation.subject)
            if self.is_named_in(relation.object) or (is_subject and relation.predicate != "is held at"):
                subject = self.name if is_subject else relation.subject
                unique.setdefault((subject.casefold(), relation.predicate, relation.object.casefold()), relation)
        return list(unique.values())

    def entity_kind(self, known: list[Relation]) -> EntityKind | None:
        implied = (_IMPLIED_KINDS.get(relation.predicate) for relation in known if self.is_named_in(relation.object))
        return "person" if self.person else next(filter(None, implied), None)
