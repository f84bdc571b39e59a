"""Queries over the calendar, and the way to write to it."""

import heapq
from collections import deque
from collections.abc import Container, Iterator
from datetime import datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from sqlalchemy import Text, bindparam, cast, union_all

from store import changes
from store.records import Event, Occurrence, Reminder
from store.schedules import NEVER, TICK, Schedule, day_start, instant
from store.scope import Scope, own
from store.tables import events

_ANY_ZONE = timedelta(hours=15)
"""How far an all-day event's stored midnights can be from the user's."""
_DAY = timedelta(days=1)
_BEGUN = own(events, events.c.first_at < bindparam("until"))
# As two halves, each of which the index answers. With an OR, every past event would be looked at.
_NOT_OVER = union_all(
    _BEGUN.where(events.c.last_at.is_(None)), _BEGUN.where(events.c.last_at > bindparam("since"))
).order_by("first_at", "id")


def between(scope: Scope, start: datetime, end: datetime) -> list[Occurrence]:
    """Those that overlap the stretch, in order."""
    local, found = scope.local, []
    for event in not_over(scope, start, before=end):
        margin = _ANY_ZONE if event.all_day else timedelta()
        for one in event.ending_after(start - margin):
            if one.start >= end + margin:
                break
            if one.bounds(local)[0] < end and one.bounds(local)[1] > start:
                found.append(one)
    return sorted(found, key=lambda one: (one.bounds(local)[0], not one.event.all_day, one.event.id))


def stream(
    scope: Scope, start: datetime, end: datetime, each: int | None = None, among: Container[int] | None = None
) -> Iterator[Occurrence]:
    """As `between`, worked out only as far as it is read, and for each series only so far as `each`."""
    local = scope.local

    def its(event: Event) -> Iterator[tuple[datetime, bool, int, Occurrence]]:
        bounded = (
            (one.bounds(local), one)
            for one in event.ending_after(start - (_ANY_ZONE if event.all_day else timedelta()))
        )
        within = (pair for pair in takewhile(lambda pair: pair[0][0] < end, bounded) if pair[0][1] > start)
        return ((bounds[0], not event.all_day, event.id, one) for bounds, one in islice(within, each))

    wanted = (event for event in not_over(scope, start, before=end) if among is None or event.id in among)
    return (one[-1] for one in heapq.merge(*map(its, wanted), key=lambda one: one[:3]))


def not_over(scope: Scope, moment: datetime, *, before: datetime | None = None) -> list[Event]:
    """With a margin of some hours either side."""
    return changes.load(
        scope, Event, _NOT_OVER, since=moment - _ANY_ZONE, until=before + _ANY_ZONE if before else NEVER
    )


def coming(scope: Scope, event: Event) -> Occurrence | None:
    """The one under way, or else the next."""
    ahead = event.ending_after(scope.now - _ANY_ZONE)
    return next((one for one in ahead if one.bounds(scope.local)[1] > scope.now), None)


def last_before(event: Event, moment: datetime) -> Occurrence | None:
    """Of a series, only within the past year."""
    since = moment - timedelta(days=370) if event.schedule.rrule else event.schedule.first - TICK
    return next(iter(deque(takewhile(lambda one: one.end <= moment, event.ending_after(since)), maxlen=1)), None)


def upcoming(scope: Scope) -> list[Occurrence]:
    """The next of each event, soonest first."""
    found = filter(None, (coming(scope, event) for event in not_over(scope, scope.now)))
    return sorted(found, key=lambda one: one.bounds(scope.local)[0])


def prepared(scope: Scope, event: Event) -> Event:
    """With its span and its next alert worked out, ready to be saved."""
    schedule, repeat, length = event.schedule, event.schedule.repeat, timedelta(minutes=event.minutes)
    moved = [found for one in event.exceptions if (found := event.occurrence(one.original))]
    last: datetime | None = None
    if repeat and repeat.until:
        last = instant(repeat.until, scope.local.zone) + _DAY
    elif repeat is None or repeat.count:
        last = next(iter(deque(schedule.after(schedule.first), maxlen=1)), schedule.first)
    return event.resumed(scope.now).but(
        first_at=min([schedule.first, *(one.start for one in moved)]),
        last_at=last and max([last + length, *(one.end for one in moved)]),
    )


def with_person(scope: Scope, person_id: int) -> list[Event]:
    likely = changes.load(scope, Event, scope.select(events, cast(events.c.people, Text).contains(str(person_id))))
    return [event for event in likely if person_id in event.people]


def reminders_of(scope: Scope, event_id: int) -> list[Reminder]:
    return changes.every(scope, Reminder, event_id=event_id)


def timed_for(scope: Scope, reminder: Reminder, event: Event) -> Reminder | None:
    """Set for the event's first occurrence that still leaves time for it. None if there is none.

    An all-day event is taken to start at the default hour.
    """
    local, lead = scope.local, timedelta(minutes=reminder.lead_minutes or 0)
    only = reminder.event_occurrence
    for one in filter(None, [_on_its_day(event, only)]) if only else event.ending_after(scope.now - abs(lead) - _DAY):
        start, end = one.bounds(local)
        if event.all_day:
            start = instant(datetime.combine(one.days(local)[0], local.hours.default), local.zone)
        moment = (end if lead < timedelta() else start) - lead
        if moment > scope.now:
            return reminder.but(schedule=Schedule.fixed(moment, local.zone), next_at=moment)
    return None


def _on_its_day(event: Event, original: datetime) -> Occurrence | None:
    """An occurrence is still itself after its series has moved to another hour."""
    zone = ZoneInfo(event.schedule.zone)
    now_at = event.schedule.next_after(day_start(original.astimezone(zone).date(), zone) - TICK)
    is_same_day = now_at is not None and now_at.astimezone(zone).date() == original.astimezone(zone).date()
    return event.occurrence(original) or (event.occurrence(now_at) if now_at and is_same_day else None)


def realign(scope: Scope, event_id: int) -> list[Reminder]:
    """Moves an event's reminders with it, or drops them with it. Gives those that moved.

    One whose new time has passed, for an event that has not begun, fires at once.
    """
    event, moved = changes.get(scope, Event, event_id), []
    for reminder in reminders_of(scope, event_id):
        only = reminder.event_occurrence
        ahead = None if event is None else _on_its_day(event, only) if only else coming(scope, event)
        timed = timed_for(scope, reminder, event) if event else None
        if timed is None and reminder.next_at and ahead and ahead.start > scope.now:
            timed = reminder.but(schedule=Schedule.fixed(scope.now, scope.local.zone), next_at=scope.now)
        if timed and timed.next_at != reminder.next_at:
            moved.append(changes.save(scope, timed))
        elif timed is None and (reminder.next_at or event is None):
            changes.delete(scope, reminder)
    return moved
