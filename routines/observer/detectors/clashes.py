"""Two events at once, in the next fortnight. Two series that clash every week are reported once."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from routines.observer.detectors import duplicates
from routines.observer.detectors.base import DetectorContext, short, suggestion
from store.messages import evidence, notices
from store.messages.findings import Finding
from store.queries import calendar
from store.time.occurrences import Occurrence

_AHEAD = timedelta(days=14)
_MAX_MINUTES = 6 * 60
"""An event longer than this, such as a day's conference, is expected to have other things inside it."""


def overlapping(planned: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, Occurrence]]:
    """Yield the pairs that overlap, each with the one entered earlier first. `planned` must be in order of starts."""
    timed = [one for one in planned if not (one.event.all_day or one.free) and one.minutes <= _MAX_MINUTES]
    for position, earlier in enumerate(timed):
        for later in timed[position + 1 :]:
            if later.start >= earlier.end:
                break
            if later.event.id != earlier.event.id:
                yield (earlier, later) if earlier.event.id < later.event.id else (later, earlier)


def _first_free_start(moving: Occurrence, start: datetime, planned: Sequence[Occurrence]) -> datetime:
    length = moving.end - moving.start
    for other in planned:
        if other != moving and other.end > start and other.start < start + length:
            start = other.end
    return start


def mention_key(one: Occurrence, other: Occurrence) -> str:
    """Build the key that marks a clash as one that a receipt has told of."""
    return f"clash:{':'.join(sorted((_key(one), _key(other))))}"


def _key(occurrence: Occurrence) -> str:
    """Identify an occurrence. All those of a series that have not been moved share one key."""
    event = occurrence.event
    is_regular = event.schedule.rrule and occurrence.start == occurrence.original
    return f"{event.id}@{event.schedule.start.time() if is_regular else occurrence.start}"


def detect(context: DetectorContext) -> Iterator[Finding]:
    now, local, seen_keys = context.scan.now, context.local, set()
    planned = calendar.blocking(context.scope, calendar.between(context.scope, now, now + _AHEAD))
    for first, second in overlapping(planned):
        key = f"{_key(first)}:{_key(second)}"
        if (
            key in seen_keys
            or min(first.start, second.start) <= now
            or duplicates.is_same_event(first.event, second.event)
            or notices.mentioned(context.scope, [mention_key(first, second)])
        ):
            continue
        seen_keys.add(key)
        name, free = short(second.title), _first_free_start(second, first.end, planned)
        target = {"id": second.event.id, "occurrence": second.original, "which": "one"}
        yield context.finding(
            key,
            f"{first.title} clashes with {second.title}",
            ("⚠️ These two clash:", first.describe(local), second.describe(local)),
            suggestion(f"Move {name} to {local.clock(free)}", "events.update", **target, shift=free - second.start),
            suggestion("Another time", "events.update", **target, ask_when=True),
            suggestion(f"Cancel {name}", "events.delete", **target),
            why="These two events overlap.",
            proofs=map(evidence.occurrence_state, (first, second)),
            until=min(first.start, second.start),
        )
