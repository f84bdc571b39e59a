"""Which records have to do with a subject, a person or a meeting."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import pairwise, takewhile
from typing import TypeVar

from store.changelog import changes
from store.db.scope import Scope
from store.records.base import Record, Ref
from store.records.captures import Capture
from store.records.events import Event
from store.records.files import StoredFile
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note
from store.records.occurrences import Occurrence
from store.records.people import ContactIndex, Person
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.search import index, ranking, similarity, vectors

R = TypeVar("R", bound=Record)

_MAX_MATCHES = 200
_MEETING = """meeting mtg call sync review interview standup catchup workshop demo kickoff retro retrospective checkin
    briefing debrief consultation negotiation pitch huddle 1on1 onboarding planning"""
_MEETING_WORDS = frozenset(_MEETING.split())
_MEETING_PHRASE = re.compile(
    r"\b(?:1[:-]1|1[ -]on[ -]1|one[ -](?:on|to)[ -]one|(?:catch|stand)[ -]up|check[ -]in|kick[ -]off|all[ -]hands)\b",
    re.I,
)
_GENERIC = (
    "meet appointment appt session chat lunch dinner breakfast coffee drinks team weekly daily monthly quick visit"
)
_STOP_WORDS = _MEETING_WORDS | frozenset(_GENERIC.split()) | similarity.STOP_WORDS
_SEPARATOR = re.compile(r"\b(?:with|about|re|and|on|for|at)\b|w/|[:,&/()]| [-–—] ", re.I)
_WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*")
_FAMILY = "mum mom mother dad father sister brother wife husband partner girlfriend boyfriend son daughter"
_MAX_LOOK_BACK = timedelta(days=370)


def _name_queries(person: Person, contacts: ContactIndex) -> list[list[str]]:
    """Return the words to search for a person by: the full name, and the first name if it is theirs alone."""
    full = person.name.split()
    return [full, *([full[:1]] if full[1:] and contacts.named_in(full[0]) == [person] else [])]


def _names_family(text: str) -> bool:
    return not set(_FAMILY.split()).isdisjoint(similarity.plain_words(text))


def _search(scope: Scope, queries: Iterable[Sequence[str]], kinds: Collection[str]) -> list[Ref]:
    refs = (ref for terms in queries for ref in index.matching(scope, terms, kinds, _MAX_MATCHES, every=True))
    return list(dict.fromkeys(refs))


def _load(scope: Scope, refs: Iterable[Ref], kind: type[R]) -> list[R]:
    return [record for ref in refs if ref.kind == kind.KIND and (record := changes.get(scope, kind, ref.id))]


class Topic:
    """A routine's scope. It covers a record that has all its words, or that names the contact that it stands for."""

    def __init__(self, scope: Scope, topic: str, contacts: ContactIndex) -> None:
        self._scope = scope
        words = [word for word in topic.split() if word.lower() not in similarity.STOP_WORDS] or topic.split()
        keywords = set(similarity.keywords(topic))
        named = contacts.named_in(topic)
        self._people = [person for person in named if keywords <= set(similarity.plain_words(person.name))]
        self._queries = [words, *(name for person in self._people for name in _name_queries(person, contacts))]

    def covers(self, record: Record) -> bool:
        if isinstance(record, Event) and any(person.id in record.people for person in self._people):
            return True
        is_indexed = record.SEARCH_CODE is not None
        return is_indexed and any(index.has_all_terms(self._scope, record.ref, words) for words in self._queries)

    def all_of(self, kind: type[R]) -> list[R]:
        return _load(self._scope, _search(self._scope, self._queries, [kind.KIND]), kind)


class Meeting:
    """One occurrence of an event, and what the user has that bears on it."""

    def __init__(self, scope: Scope, occurrence: Occurrence, contacts: ContactIndex) -> None:
        self._scope, self._contacts, self.occurrence = scope, contacts, occurrence

    @cached_property
    def people(self) -> list[Person]:
        contacts, event, title = self._contacts, self.occurrence.event, self.occurrence.title
        people = (*contacts.by_ids(event.people), *contacts.named_in(title), *contacts.by_emails(event.attendees))
        return sorted({person.id: person for person in people}.values(), key=lambda person: person.id)

    @property
    def addresses(self) -> list[str]:
        """The email addresses of its guests and of its other people."""
        guests = self.occurrence.event.attendees
        others = (person for person in self.people if not any(email.value.lower() in guests for email in person.emails))
        return [*guests, *(person.emails[0].value for person in others if person.emails)]

    @property
    def is_real_meeting(self) -> bool:
        """Whether it is a meeting, as opposed to a haircut, a holiday or dinner with Mum."""
        event, title = self.occurrence.event, self.occurrence.title
        has_others = any(not _names_family(person.relationship or person.name) for person in self.people)
        is_family = not has_others and (self.people or _names_family(title))
        has_meeting_word = _MEETING_WORDS.intersection(similarity.plain_words(title)) or _MEETING_PHRASE.search(title)
        return not event.all_day and bool(event.attendees or has_others or (has_meeting_word and not is_family))

    @cached_property
    def subjects(self) -> list[list[str]]:
        """The keywords of each part of its title: "Call with Jo about Q3 pricing" has Jo, and Q3 pricing."""
        parts = map(_WORD.findall, _SEPARATOR.split(_MEETING_PHRASE.sub(",", self.occurrence.title)))
        keywords = ([word for word in part if word.lower() not in _STOP_WORDS] for part in parts)
        return [part for part in keywords if part]

    @cached_property
    def _refs(self) -> list[Ref]:
        kinds, scope = (
            (Task.KIND, Note.KIND, Link.KIND, Reminder.KIND, Mail.KIND, Capture.KIND, StoredFile.KIND),
            self._scope,
        )
        refs = _search(scope, (name for person in self.people for name in _name_queries(person, self._contacts)), kinds)
        refs += _search(scope, ([address] for address in self.addresses[:10]), [Mail.KIND])
        for words in self.subjects or [self.occurrence.title.split()] * (" " in self.occurrence.title):
            # Where nothing has the whole of a subject, two neighbouring words of it will do, and failing that a name.
            names = [[word] for word in words if word[0].isupper() and len(word) > 2]
            fallbacks = ([words], [list(pair) for pair in pairwise(words)], names)
            refs = [*next(filter(None, (_search(scope, queries, kinds) for queries in fallbacks)), []), *refs]
        similar = vectors.similar_to(scope, self.occurrence.event.ref, kinds) if self.subjects else []
        return list(dict.fromkeys((*refs, *(hit.ref for hit in similar[:5] if hit.cosine >= ranking.RELATED_COSINE))))

    def related(self, kind: type[R]) -> list[R]:
        return _load(self._scope, self._refs, kind)

    def previous(self) -> Occurrence | None:
        """Find the latest earlier meeting with any of its people."""
        meetings = (last_meeting(self._scope, person, self._contacts) for person in self.people)
        earlier = (occurrence for occurrence in meetings if occurrence and occurrence.start < self.occurrence.start)
        return max(earlier, key=lambda occurrence: occurrence.start, default=None)


def last_meeting(scope: Scope, person: Person, contacts: ContactIndex) -> Occurrence | None:
    """Find the latest meeting with a person in the past year."""
    first_name, past = person.name.split()[:1], list[Occurrence]()
    for event in _load(scope, _search(scope, [first_name], [Event.KIND]), Event):
        if not event.all_day and (person.id in event.people or person in contacts.named_in(event.title)):
            occurrences = event.ending_after(scope.now - _MAX_LOOK_BACK)
            past += takewhile(lambda occurrence: occurrence.end <= scope.now, occurrences)
    return max(past, key=lambda occurrence: occurrence.start, default=None)
