"""Which records have to do with a subject, a person or a meeting."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise, takewhile
from typing import TypeVar

from store import occasions
from store.changelog import changes
from store.db.scope import Scope
from store.messages.wording import MONTHS, WEEKDAYS
from store.records.base import Record, Ref
from store.records.captures import Capture
from store.records.events import Event
from store.records.files import StoredFile
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note
from store.records.people import ContactIndex, Person
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.search import index, ranking, similarity, vectors
from store.time.occurrences import Occurrence

R = TypeVar("R", bound=Record)

_MAX_MATCHES = 200
_GENERIC = (
    "meet appointment appt session chat lunch dinner breakfast coffee drinks team weekly daily monthly quick visit"
)
_STOP_WORDS = occasions.MEETING_WORDS | frozenset(_GENERIC.split()) | similarity.STOP_WORDS
_SEPARATOR = re.compile(r"\b(?:with|about|re|and|on|for|at)\b|w/|[:,&/()]| [-–—] ", re.I)
_WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*")
_FAMILY = "mum mom mother dad father sister brother wife husband partner girlfriend boyfriend son daughter"
_CLOSE = f"{_FAMILY} child kid niece nephew grandson granddaughter grandma grandad grandpa granny friend"
_PLACE_HINT = re.compile(r"https?://|\b(?:call|phone|ring|zoom|teams|skype|online|video|room|office|at|in)\b", re.I)
_ADULT_AT = 18
_CROWD = 8
"""Among more people than this, being in the same meeting is not being in touch."""
_TOGETHER = re.compile(r"(?i)\b(?:with|call|ring|meet|meeting|see|visit|lunch|dinner|coffee|drinks|breakfast)\b|w/")
_MAX_LOOK_BACK = timedelta(days=370)


def _name_queries(person: Person, contacts: ContactIndex) -> list[list[str]]:
    """Return the words to search for a person by: the full name, and the first name if it is theirs alone."""
    full = person.name.split()
    return [full, *([full[:1]] if full[1:] and contacts.named_in(full[0]) == [person] else [])]


def _names_any(words: str, text: str) -> bool:
    return not set(words.split()).isdisjoint(similarity.plain_words(text))


def _is_about_a_namesake(record: Record, name: str, contacts: ContactIndex) -> bool:
    """Whether a record has someone else of the same first name, such as Dana Whitfield, and lacks this surname."""
    first, *others = name.split()
    text = f"{record.label}\n{record.body}"
    if not others or _names_any(" ".join(similarity.plain_words(others[-1])), text):
        return False
    known = (person.name.casefold() for person in contacts.matching(first) if person.name.split()[0] == first)
    is_known = any(" " in other and _names_any(" ".join(similarity.plain_words(other)[-1:]), text) for other in known)
    surnames = re.findall(rf"\b{re.escape(first)} ([A-Z][\w'’-]*[a-z])\b", text)
    return is_known or any(surname not in (*WEEKDAYS, *MONTHS) for surname in surnames)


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

    def names_of(self, person: Person) -> list[str]:
        """List the full name, and the first name if it is theirs alone."""
        return [" ".join(words) for words in _name_queries(person, self._contacts)]

    def _is_child(self, person: Person) -> bool:
        year = (person.birthday or "").partition("-")[0]
        return year.isdigit() and self._scope.local.today.year - int(year) < _ADULT_AT

    @property
    def is_real_meeting(self) -> bool:
        """Whether it is with other adults, as opposed to a haircut, a lesson, a journey or dinner with Mum."""
        event, title = self.occurrence.event, self.occurrence.title
        adults = (person for person in self.people if not self._is_child(person))
        has_others = any(not _names_any(_CLOSE, person.relationship or person.name) for person in adults)
        if event.all_day or occasions.is_personal(title):
            return False
        is_family = not has_others and (self.people or _names_any(_FAMILY, title)) and " about " not in title
        is_together = has_others and _is_together(event)
        return bool(not is_family and (event.attendees or is_together or occasions.has_meeting_word(title)))

    @property
    def is_about_something(self) -> bool:
        """Whether more could come of it than of lunch with a neighbour."""
        event, title = self.occurrence.event, self.occurrence.title
        is_work = any(person.company or person.title or person.relationship for person in self.people)
        has_purpose = event.attendees or is_work or self.topics or occasions.has_meeting_word(title)
        return self.is_real_meeting and bool(has_purpose)

    @property
    def lacks_place(self) -> bool:
        """Whether it is a meeting with no place or link. A series' place is known."""
        occurrence, event = self.occurrence, self.occurrence.event
        has_place = occurrence.location or _PLACE_HINT.search(f"{occurrence.title} {event.description or ''}")
        return not has_place and not event.schedule.rrule and self.is_real_meeting

    @cached_property
    def subjects(self) -> list[list[str]]:
        """The keywords of each part of its title: "Call with Jo about Q3 pricing" has Jo, and Q3 pricing."""
        parts = map(_WORD.findall, _SEPARATOR.split(occasions.MEETING_PHRASE.sub(",", self.occurrence.title)))
        keywords = ([word for word in part if word.lower() not in _STOP_WORDS] for part in parts)
        return [part for part in keywords if part]

    @cached_property
    def topics(self) -> list[list[str]]:
        """Its subjects without its people's names, by which they are searched for with more care."""
        names = {word for person in self.people for word in similarity.plain_words(person.name)}
        parts = (
            [word for word in part if names.isdisjoint(similarity.plain_words(word.removesuffix("'s")))]
            for part in self.subjects
        )
        return [part for part in parts if part]

    @cached_property
    def _refs(self) -> list[Ref]:
        kinds, scope = (
            (Task.KIND, Note.KIND, Link.KIND, Reminder.KIND, Mail.KIND, Capture.KIND, StoredFile.KIND),
            self._scope,
        )
        # What is known of Mia does not bear on "Mia has swimming".
        present = self.people if _is_together(self.occurrence.event) else []
        refs = _search(scope, (name for person in present for name in _name_queries(person, self._contacts)), kinds)
        refs += _search(scope, ([address] for address in self.addresses[:10]), [Mail.KIND])
        for words in self.topics if self.subjects else [self.occurrence.title.split()] * (" " in self.occurrence.title):
            # Where nothing has the whole of a subject, two neighbouring words of it will do, and failing that a name.
            names = [[word] for word in words if word[0].isupper() and len(word) > 2]
            names = [] if occasions.is_personal(self.occurrence.title) else names
            fallbacks = ([words], [list(pair) for pair in pairwise(words)], names)
            refs = [*next(filter(None, (_search(scope, queries, kinds) for queries in fallbacks)), []), *refs]
        similar = vectors.similar_to(scope, self.occurrence.event.ref, kinds) if self.topics else []
        return list(dict.fromkeys((*refs, *(hit.ref for hit in similar[:5] if hit.cosine >= ranking.RELATED_COSINE))))

    def related(self, kind: type[R]) -> list[R]:
        typed = re.findall(r"\bwith ([A-Z][a-z]+ [A-Z][a-z]+)\b", self.occurrence.title)
        names = {*(person.name for person in self.people), *typed}

        def is_theirs(record: Record) -> bool:
            is_other = [_is_about_a_namesake(record, name, self._contacts) for name in names]
            return not any(is_other) or any(name in f"{record.label}\n{record.body}" for name in names)

        return list(filter(is_theirs, _load(self._scope, self._refs, kind)))

    def previous(self) -> Occurrence | None:
        """Find the latest earlier meeting with any of its people."""
        meetings = (last_meeting(self._scope, person, self._contacts) for person in self.people)
        earlier = (occurrence for occurrence in meetings if occurrence and occurrence.start < self.occurrence.start)
        return max(earlier, key=lambda occurrence: occurrence.start, default=None)


def _is_together(event: Event) -> bool:
    """Whether the user spends it with the people that it names, as they do not "Mia's swimming" or "Ana away"."""
    is_named = _TOGETHER.search(event.title) or occasions.has_meeting_word(event.title)
    return bool(not event.all_day and not event.title.startswith(occasions.FOCUS) and (event.attendees or is_named))


def people_met(scope: Scope, occurrences: Iterable[Occurrence], contacts: ContactIndex) -> dict[int, date]:
    """Return the day of each contact's latest meeting that is over, where that is after their last known contact."""
    met: dict[int, date] = {}
    for occurrence in (one for one in occurrences if one.end <= scope.now and _is_together(one.event)):
        day, people = scope.local.date_of(occurrence.start), Meeting(scope, occurrence, contacts).people
        met |= {person.id: day for person in people if day > (person.last_contact or date.min) and not people[_CROWD:]}
    return met


def record_contact(scope: Scope, met: Mapping[int, date]) -> None:
    for person_id, day in met.items():
        if (person := changes.get(scope, Person, person_id)) and day > (person.last_contact or date.min):
            changes.save(scope, person.but(last_contact=day))


def last_meeting(scope: Scope, person: Person, contacts: ContactIndex) -> Occurrence | None:
    """Find the latest meeting with a person in the past year."""
    first_name, past = person.name.split()[:1], list[Occurrence]()
    for event in _load(scope, _search(scope, [first_name], [Event.KIND]), Event):
        if _is_together(event) and (person.id in event.people or person in contacts.named_in(event.title)):
            occurrences = event.ending_after(scope.now - _MAX_LOOK_BACK)
            past += takewhile(lambda occurrence: occurrence.end <= scope.now, occurrences)
    return max(past, key=lambda occurrence: occurrence.start, default=None)
