"""Recognises an event that a provider has only rewritten in its own way, so that it counts as no change."""

from dataclasses import replace
from datetime import datetime
from itertools import islice

from connectors.services import Remote
from store.records.base import Record
from store.records.events import Event
from store.time.schedules import TICK, Schedule

_OCCURRENCES_COMPARED = 150


def in_our_form(remote: Remote[Event], ours: Record | None) -> Remote[Event]:
    """Rewrite their event in our form where it means the same. Else a push returns as a change, blocking undo."""
    theirs = remote.record
    if theirs is None or not isinstance(ours, Event) or theirs.all_day != ours.all_day:
        return remote
    if theirs.schedule == ours.schedule or _expansion(theirs.schedule) == _expansion(ours.schedule):
        theirs = theirs.but(schedule=ours.schedule)
    as_ours = theirs.but(exceptions=ours.exceptions)
    originals = {exception.original for exception in (*theirs.exceptions, *ours.exceptions)}
    is_same = all(_appearance(theirs, original) == _appearance(as_ours, original) for original in originals)
    return replace(remote, record=as_ours if is_same else theirs)


def _expansion(schedule: Schedule) -> object:
    repeat = schedule.repeat
    end = repeat and (repeat.count, repeat.until and repeat.until.date())
    return end, list(islice(schedule.after(schedule.first - TICK), _OCCURRENCES_COMPARED))


def _appearance(event: Event, original: datetime) -> object:
    occurrence = event.occurrence(original)
    return occurrence and (occurrence.start, occurrence.end, occurrence.title, occurrence.location, occurrence.free)
