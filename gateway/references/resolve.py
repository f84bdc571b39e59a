"""Finds the records that the user's words name."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice

from gateway import timing
from gateway.base import Call
from gateway.language import words
from gateway.language.intents import Target
from gateway.language.places import normalize
from gateway.language.times.when import When
from gateway.references import names, routine_names
from gateway.references.names import stems
from store.accounts import sync_mappings
from store.changelog import changes
from store.queries import calendar, task_queries
from store.records import reminders, tasks, trips
from store.records.base import Record, Ref
from store.records.briefs import Brief
from store.records.events import Event
from store.records.files import StoredFile
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note
from store.records.people import ContactIndex, Person
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.records.tasks import Task
from store.records.trips import Trip
from store.search import index, ranking, similarity
from store.time.schedules import day_start

_ROUTINE_KINDS = (Routine.KIND, Brief.KIND)
_ONLY_BY_NAME = ("captures", "predictions", StoredFile.KIND)
_MOST_SEARCHED = 50
_JUST_OVER = timedelta(hours=3)
_SAME_LIST = {"grocery": "shopping", "groceries": "shopping", "shop": "shopping"}


@dataclass(frozen=True)
class RecordHit:
    record: Record
    occurrence: datetime | None = None

    @property
    def ref(self) -> Ref:
        return self.record.ref.but(occurrence=self.occurrence)


@dataclass(frozen=True)
class Matches:
    sure: list[RecordHit] = field(default_factory=list)
    """The records whose title is the words, or failing that, has them all."""
    near: list[RecordHit] = field(default_factory=list)
    """The records that have some of the words, the best first."""


def resolve(call: Call, target: Target, kinds: Collection[str]) -> Matches:
    """Find what a target names. A routine or a brief gives way to other records, unless the words plainly name it."""
    if not (target.words or target.said):
        return _search(call, target, [kind for kind in kinds if kind not in _ROUTINE_KINDS or kind == target.kind])
    routines, is_plain = routine_names.resolve(call, target, kinds)
    others = _search(call, target, [kind for kind in kinds if kind not in _ROUTINE_KINDS])
    is_namesake = any(stems(hit.record.label) == stems(target.said or "") for hit in others.sure)
    if not routines or (others.sure and not is_plain):
        return others
    return Matches([*(others.sure if is_namesake else ()), *map(RecordHit, routines)])


def _search(call: Call, target: Target, kinds: Collection[str]) -> Matches:
    """Search some kinds, reading the words first for what they say of kind and time, and then as a plain title."""
    narrowed = [kind for kind in kinds if target.kind in (None, kind)]
    hits = [RecordHit(record) for kind in narrowed for record in candidates(call, kind, target)]
    on_time = filter_by_time(call, hits, target.when) if target.when else hits
    matches = match_title(target.words, on_time) if target.words else Matches(on_time)
    if not matches.sure and target.words and set(normalize(target.words).split()) <= words.OCCASIONS:
        matches = Matches([hit for hit in on_time if isinstance(hit.record, Event)])
    if target.in_full:  # Then "the dentist" is not "ring the dentist" either.
        is_errand = target.may_be_errand or names.is_errand(target.words or "")
        plans = (hit for hit in matches.sure if isinstance(hit.record, Event | Task))
        whole = (hit for hit in plans if has_all(target.words or "", hit.record))
        return Matches([hit for hit in whole if is_errand or not names.is_errand(hit.record.label)])
    if target.words and not (matches.sure or matches.near):
        matches = Matches(near=_by_meaning(call, target.words, on_time))
    if target.soonest and matches.sure:
        return Matches(_soonest(call, matches.sure))
    if matches.sure or target.said is None or (target.kind is None and target.when is None):
        return _plans_first(matches, target.words or "")
    any_kind = [RecordHit(record) for kind in kinds for record in candidates(call, kind, target.but(words=target.said))]
    any_time = match_title(target.words, hits) if target.words else Matches()
    return Matches(match_title(target.said, any_kind).sure, [*any_time.sure, *any_time.near])


def candidates(call: Call, kind: str, target: Target) -> list[Record]:
    """List the records of a kind that could be meant, a reminder that has just fired included."""
    scope = call.scope
    if kind == Task.KIND:
        load = {"done": task_queries.finished, "overdue": task_queries.overdue, None: task_queries.unfinished}[
            target.state
        ]
        loaded = (
            task_queries.finished_like(scope, target.words) if target.state == "done" and target.words else load(scope)
        )
        name = find_list(call, target.list) if target.list else None
        return [task for task in loaded if not target.list or task.list == (name or target.list)]
    # Mail, lessons and logged activities are only meant as "it" or "the second one".
    if target.list or target.state or kind in (Mail.KIND, "lessons", "activities"):
        return []
    if kind == Event.KIND:
        since = min(scope.now - _JUST_OVER, target.when.schedule(call.as_sent).first if target.when else scope.now)
        cutoff = since - _JUST_OVER
        current = (
            event
            for event in calendar.unfinished(scope, since, with_hidden=True)
            if event.fault or next(event.ending_after(cutoff), None)
        )
        return [event for event in current if sync_mappings.hosted_by(scope, event.ref, call.provider)]
    if kind == Reminder.KIND:
        waiting: dict[int, Record] = {reminder.id: reminder for reminder in Reminder.current(scope)}
        for ref in {ref for about in call.recent for ref in about if ref.kind == kind and ref.id not in waiting}:
            if (fired := changes.get(scope, Reminder, ref.id)) and not fired.done_for:
                waiting[ref.id] = fired
        return list(waiting.values())
    if kind == Trip.KIND:
        return [*trips.current(scope)] if "trip" in (target.said or target.words or "").lower() else []
    if kind in _ONLY_BY_NAME and not target.words:
        return []
    if kind in (Note.KIND, Link.KIND, *_ONLY_BY_NAME) and target.words:
        terms = similarity.keywords(target.words.replace(".", " ") if kind == StoredFile.KIND else target.words)
        refs = index.matching(scope, terms, [kind], _MOST_SEARCHED, every=False)
        return [record for ref in refs if (record := changes.get_by_ref(scope, ref))]
    if kind == Person.KIND and target.words:
        return [*ContactIndex(scope).matching(target.words)]
    return changes.find(scope, scope.kinds[kind])


def load(call: Call, refs: Iterable[Ref]) -> list[RecordHit]:
    return [RecordHit(record, ref.occurrence) for ref in refs if (record := changes.get_by_ref(call.scope, ref))]


def in_last_list(call: Call, target: Target) -> list[RecordHit]:
    """Find the records at a target's places in the list that was last shown, or nothing if it is too short."""
    position, shown = target.position or 0, call.listed
    first = position - 1 if position > 0 else len(shown) + position + 1 - target.count
    return load(call, shown[first : first + target.count]) if 0 <= first <= len(shown) - target.count else []


def has_all(typed: str, record: Record) -> bool:
    fit = names.fit(typed, record)
    return fit is not None and fit.level >= names.COMPLETE


def contacts(call: Call, name: str) -> list[Person]:
    """Find the people that a name, or a relationship, surely means."""
    matches = match_title(name, map(RecordHit, ContactIndex(call.scope).matching(name)))
    return [hit.record for hit in matches.sure if isinstance(hit.record, Person)]


def find_list(call: Call, typed: str) -> str | None:
    """Return the user's own name for a list. Groceries are the shopping, unless they keep both."""
    names = task_queries.list_names(call.scope)
    alike = (name for name in names if stems(_SAME_LIST.get(name, name)) == stems(_SAME_LIST.get(typed, typed)))
    return typed if typed in names else next(alike, None)


def filter_by_time(call: Call, hits: list[RecordHit], when: When) -> list[RecordHit]:
    """Keep the hits that fall on the days, and at the time if one was said. "My 3pm" is the nearest such."""
    local = call.local
    first, last = timing.day_range(call, when)
    start, end = day_start(first, local.zone), local.day_end(last if when.day_said else first + timedelta(days=7))
    occurrences = calendar.between(call.scope, start, end)
    dated: list[tuple[datetime, RecordHit]] = []
    for record in (hit.record for hit in hits):
        if isinstance(record, Event):
            own = (occurrence for occurrence in occurrences if occurrence.event.id == record.id)
            dated += [(occurrence.bounds(local)[0], RecordHit(record, occurrence.original)) for occurrence in own]
        elif isinstance(record, Reminder):
            moments = reminders.firings(record, start, end)
            dated += [(moment, RecordHit(record, record.occurrence_at(moment))) for moment in moments]
        elif isinstance(record, Task) and start <= (deadline := tasks.deadline(record, local) or end) < end:
            dated.append((deadline, RecordHit(record)))
    dated = [(moment, hit) for moment, hit in dated if timing.is_within(moment, when, local)]
    nearest = min((local.date_of(moment) for moment, _ in dated), default=None)
    dated.sort(key=lambda pair: pair[0])
    return [hit for moment, hit in dated if when.day_said or local.date_of(moment) == nearest]


def _soonest(call: Call, hits: list[RecordHit]) -> list[RecordHit]:
    ahead: list[tuple[datetime, RecordHit]] = []
    for record in (hit.record for hit in hits):
        if isinstance(record, Event):
            not_begun = (later for later in record.ending_after(call.scope.now) if later.start > call.scope.now)
            ahead += [(later.start, RecordHit(record, later.original)) for later in islice(not_begun, 1)]
        elif isinstance(record, Reminder) and record.next_at:
            ahead.append((record.next_at, RecordHit(record, record.next_at)))
    return (
        [min(ahead, key=lambda pair: pair[0])[1]]
        if ahead
        else [hit for hit in hits if not isinstance(hit.record, Event)]
    )


def _plans_first(matches: Matches, typed: str) -> Matches:
    """Prefer plans: "the dentist" is the appointment, rather than its own reminder or a note that mentions it."""
    plans = [hit for hit in matches.sure if not isinstance(hit.record, Note | Link | Person | StoredFile)]
    people = (hit for hit in matches.sure if isinstance(hit.record, Person))
    namesakes = [hit for hit in people if set(stems(typed)) <= set(stems(hit.record.label))]
    plans = [*plans, *namesakes] if plans else matches.sure
    ids = {hit.record.id for hit in plans if isinstance(hit.record, Event)}
    plans = [hit for hit in plans if getattr(hit.record, "event_id", None) not in ids]
    # "My flight" is the flight, and not "check in for the flight".
    errands = [hit for hit in plans if isinstance(hit.record, Task | Reminder) and names.is_errand(hit.record.label)]
    errands = errands if ids and not names.is_errand(typed) else []
    return Matches([hit for hit in plans if hit not in errands], [*errands, *matches.near])


def match_title(typed: str, hits: Iterable[RecordHit]) -> Matches:
    """Rank hits by their words. The best are sure if they have all the words, or one stands alone as close."""
    fits = [(fit, hit) for hit in hits if (fit := names.fit(typed, hit.record))]
    fits.sort(key=lambda pair: pair[0], reverse=True)
    best = [hit for fit, hit in fits if fit == fits[0][0]]
    is_alone = len({hit.record.ref for hit in best}) == 1
    is_sure = fits and (fits[0][0].level >= names.COMPLETE or (fits[0][0].level == names.CLOSE and is_alone))
    return Matches(best if is_sure else [], [hit for _, hit in fits[len(best) if is_sure else 0 :]])


def _by_meaning(call: Call, typed: str, hits: list[RecordHit]) -> list[RecordHit]:
    """Find the hits that plainly mean the same as some words, where embeddings are on."""
    kinds = sorted({hit.record.KIND for hit in hits}.intersection(call.scope.kinds.searched))
    near = call.fetcher.near(call.scope.user_id, typed, kinds) if call.fetcher and kinds else []
    strong = [ref for ref, hit in ranking.nearest_per_record(near).items() if hit.cosine >= ranking.STRONG_COSINE]
    return [hit for ref in strong for hit in hits if hit.record.ref == ref]


def is_vague(target: Target) -> bool:
    """Whether it is no more than "the meeting", which may as well be "it"."""
    return set(stems(target.words or "")) <= names.VAGUE | {"call", "event"}
