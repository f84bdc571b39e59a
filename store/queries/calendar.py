"""Queries for the events and occurrences in a stretch of time."""

import heapq
from collections import deque
from collections.abc import Container, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice, takewhile

from sqlalchemy import Text, bindparam, cast, union_all

from store.accounts import sync_mappings
from store.accounts.accounts import Display
from store.changelog import changes
from store.db.scope import Scope, user_select
from store.messages.wording import Local
from store.records.events import ANY_ZONE, TABLE, Event, next_occurrence
from store.time.occurrences import Occurrence
from store.time.schedules import NEVER, TICK

_STARTED = user_select(TABLE, TABLE.c.first_at < bindparam("until"))
# As two halves, each of which the index answers. With an OR, every past event would be looked at.
_NOT_OVER = union_all(
    _STARTED.where(TABLE.c.last_at.is_(None)), _STARTED.where(TABLE.c.last_at > bindparam("since"))
).order_by("first_at", "id")
_MAY_BE_DENSE = user_select(TABLE, cast(TABLE.c.schedule, Text).contains("MINUTE"))
_BY_MINUTES = union_all(
    _MAY_BE_DENSE.where(TABLE.c.last_at.is_(None)), _MAY_BE_DENSE.where(TABLE.c.last_at > bindparam("since"))
)


def between(scope: Scope, start: datetime, end: datetime) -> list[Occurrence]:
    """List the occurrences that overlap a period, in order."""
    local, matches = scope.local, []
    for event in unfinished(scope, start, before=end):
        margin = ANY_ZONE if event.all_day else timedelta()
        for occurrence in event.ending_after(start - margin):
            if occurrence.start >= end + margin:
                break
            if occurrence.bounds(local)[0] < end and occurrence.bounds(local)[1] > start:
                matches.append(occurrence)
    return sorted(matches, key=partial(_sort_key, local))


def stream(
    scope: Scope, start: datetime, end: datetime, each: int | None = None, among: Container[int] | None = None
) -> Iterator[Occurrence]:
    """Yield what `between` lists, lazily, with at most `each` occurrences of a series."""
    local = scope.local

    def overlapping(event: Event) -> Iterator[Occurrence]:
        for occurrence in event.ending_after(start - (ANY_ZONE if event.all_day else timedelta())):
            starts_at, ends_at = occurrence.bounds(local)
            if starts_at >= end:
                return
            if ends_at > start:
                yield occurrence

    events = (event for event in unfinished(scope, start, before=end) if among is None or event.id in among)
    return heapq.merge(*(islice(overlapping(event), each) for event in events), key=partial(_sort_key, local))


def _sort_key(local: Local, occurrence: Occurrence) -> tuple[datetime, bool, int]:
    return occurrence.bounds(local)[0], not occurrence.event.all_day, occurrence.event.id


def unfinished(
    scope: Scope, moment: datetime, *, before: datetime | None = None, with_hidden: bool = False
) -> list[Event]:
    """List the events that have not ended by `moment`, with a margin of some hours either side."""
    until = before + ANY_ZONE if before else NEVER
    found = changes.load(scope, Event, _NOT_OVER, since=moment - ANY_ZONE, until=until)
    hidden = set() if with_hidden else _ids_displayed_as(scope, "hidden", among=found)
    return [event for event in found if event.id not in hidden]


def _ids_displayed_as(scope: Scope, display: Display, among: Iterable[Event]) -> set[int]:
    """An event that the user made here is theirs, whichever calendar it was sent to."""
    synced = {event.id for event in among if event.source not in ("local", "import")}
    return synced & sync_mappings.event_ids(scope, display) if synced else set()


def attended(scope: Scope, occurrences: list[Occurrence]) -> list[Occurrence]:
    """Leave out the occurrences of calendars that are only shown, such as a colleague's."""
    only_shown = _ids_displayed_as(scope, "shown", among=(occurrence.event for occurrence in occurrences))
    return [occurrence for occurrence in occurrences if occurrence.event.id not in only_shown]


def blocking(scope: Scope, occurrences: list[Occurrence]) -> list[Occurrence]:
    """Keep the occurrences during which the user is busy."""
    return attended(scope, [one for one in occurrences if not (one.event.all_day or one.free)])


def last_before(event: Event, moment: datetime) -> Occurrence | None:
    """Return the last occurrence that had ended by `moment`. A series is searched only a year back."""
    since = moment - timedelta(days=370) if event.schedule.rrule else event.schedule.first - TICK
    ended = takewhile(lambda occurrence: occurrence.end <= moment, event.ending_after(since))
    return next(iter(deque(ended, maxlen=1)), None)


def upcoming(scope: Scope) -> list[Occurrence]:
    """List the next occurrence of each event, soonest first."""
    occurrences = filter(None, (next_occurrence(scope, event) for event in unfinished(scope, scope.now)))
    return sorted(occurrences, key=lambda occurrence: occurrence.bounds(scope.local)[0])


def with_person(scope: Scope, person_id: int) -> list[Event]:
    candidates = changes.load(scope, Event, scope.select(TABLE, cast(TABLE.c.people, Text).contains(str(person_id))))
    return [event for event in candidates if person_id in event.people]


def set_aside(scope: Scope) -> list[Event]:
    """List the series that are too dense to follow. Only an earlier release, or its export, could have stored them."""
    return [event for event in changes.load(scope, Event, _BY_MINUTES, since=scope.now) if event.fault]
