"""How a series follows a change of its time or rule, and what becomes of its exceptions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import groupby, islice, product
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from store.errors import FieldError
from store.time.repeats import Repeat
from store.time.schedules import TICK, Schedule, day_start, wall_time

_STEPS = {
    "MINUTELY": "minutes",
    "HOURLY": "hours",
    "DAILY": "days",
    "WEEKLY": "weeks",
    "MONTHLY": "months",
    "YEARLY": "years",
}


def on_day(schedule: Schedule, day: date) -> list[datetime]:
    """List a schedule's occurrences on a day of its own zone."""
    zone = ZoneInfo(schedule.zone)
    return list(schedule.between(day_start(day, zone), day_start(day + timedelta(days=1), zone) - TICK))


def first_occurrence(schedule: Schedule) -> datetime:
    if first := schedule.next_after(schedule.first - TICK):
        return first
    raise FieldError("rrule", "it ends before it begins.")


def has_same_pattern(rule: str | None, other: str | None) -> bool:
    """Whether two rules differ in nothing but when they end."""
    return (
        bool(rule and other)
        and len({replace(Repeat.parse(str(text)), count=None, until=None) for text in (rule, other)}) == 1
    )


def following_day(repeat: Repeat, old: datetime, new: datetime) -> Repeat | None:
    """Return the rule for a series whose occurrence has moved from one wall time to another.

    A rule with one day takes the new one. The result is None if it has several, or a window of hours, and lacks that.
    """
    pattern = replace(repeat, interval=1, count=None, until=None)
    pattern = pattern if repeat.is_subdaily else replace(pattern, hours=(), minutes=())
    if (old.date() == new.date() and not repeat.is_subdaily) or next(pattern.expand(new), None) == new.replace(
        microsecond=0
    ):
        return repeat
    has_days = repeat.frequency != "DAILY" and not repeat.is_subdaily
    if not has_days or max(map(len, (repeat.weekdays, repeat.monthdays, repeat.months))) > 1:
        return None
    return replace(repeat, weekdays=(), monthdays=(), months=(), positions=(), year_days=(), weeks=()).with_days(new)


def following_clock(repeat: Repeat, minute: int, new: datetime) -> list[Repeat]:
    """Return the rules for a series in which the time of day nearest to a new one has moved, and the others stay.

    One rule cannot hold times such as 8:00 and 21:30, so there may be several. The first has the new time.
    `minute` is that of the series' start, which a rule may leave unsaid.
    """
    if not repeat.hours or repeat.is_subdaily:
        return [repeat]
    clocks = {time(*clock) for clock in product(repeat.hours, repeat.minutes or (minute,))}
    if (clock := time(new.hour, new.minute)) in clocks and repeat.minutes:
        return [repeat]
    clocks = clocks - {min(sorted(clocks), key=lambda other: _clock_distance(other, clock))} | {clock}
    if len(clocks) == 1:
        return [replace(repeat, hours=(), minutes=())]
    ordered = sorted(clocks, key=lambda other: (other.minute != new.minute, other.minute, other.hour))
    return [
        replace(repeat, hours=tuple(other.hour for other in group), minutes=(minute,))
        for minute, group in groupby(ordered, key=lambda other: other.minute)
    ]


def _clock_distance(first: time, second: time) -> int:
    return abs((first.hour - second.hour) * 60 + first.minute - second.minute)


def single_rule(rules: list[Repeat], field: str) -> Repeat:
    if rules[1:]:
        raise FieldError(field, "its times of day have to be at the same minutes past the hour.")
    return rules[0]


def remaining(schedule: Schedule, since: datetime) -> int | None:
    """Count the occurrences from a moment on, for a series that ends after so many and has not ended."""
    repeat = schedule.repeat
    return (sum(1 for _ in schedule.after(since - TICK)) or repeat.count) if repeat and repeat.count else None


def counterparts(old: Schedule, new: Schedule, occurrence: datetime) -> list[datetime]:
    """List what an occurrence has become under a new schedule: those on the same day that take its place."""
    day = wall_time(occurrence, ZoneInfo(old.zone)).date()
    before, after = on_day(old, day), on_day(new, day)
    if occurrence in after or len(before) < 2:
        return [occurrence] if occurrence in after and len(before) > 1 else after
    return sorted(set(after) - set(before), key=lambda moment: abs(moment - occurrence))[:1]


def moved_series(
    schedule: Schedule, start: Schedule, *, next_at: datetime, skips: Sequence[datetime]
) -> list[Schedule]:
    """Return what is left of a series after its next occurrence has moved, and the later ones with it.

    The result is empty if the rule cannot follow to that time. `next_at` is the first occurrence still to come.
    """
    repeat, zone, new = schedule.repeat, ZoneInfo(start.zone), start.start
    old, left = wall_time(next_at, zone), remaining(schedule, next_at)
    if repeat and repeat.hours[1:] and not repeat.is_subdaily:
        coming = (wall_time(at, zone) for at in islice(schedule.after(next_at - TICK), len(repeat.hours)))
        moved = min(coming, key=lambda wall: _clock_distance(wall.time(), new.time()), default=old)
        if new.date() <= moved.date():  # Its other times of day before then are still to come.
            begins = new if moved == old and new.date() == old.date() and new < old else old
            start, old = start.but(start=begins.replace(second=0, microsecond=0)), new
    if repeat is None or (repeat := following_day(repeat, old, new)) is None or new > (repeat.until or new):
        return []
    rules = following_clock(replace(repeat, count=None), schedule.start.minute, new)
    parts = [start.but(rrule=str(rule)) for rule in rules]
    if left is None:
        return parts
    # A skipped time that the new start brings back in takes up one of the count, as it did before.
    left += sum(len(counterparts(schedule, parts[0], skip)) for skip in skips if skip < next_at)
    firings = sorted(
        (at, place) for place, part in enumerate(parts) for at in islice(part.after(start.first - TICK), left)
    )
    counts = Counter(place for _, place in firings[:left])
    return [start.but(rrule=str(replace(rules[place], count=counts[place]))) for place in sorted(counts)] or parts


def after_completion(schedule: Schedule, now: datetime) -> Schedule:
    """Return a series that counts from completion, as it goes on once it has been done."""
    repeat, wall = schedule.repeat, wall_time(now, ZoneInfo(schedule.zone)).replace(microsecond=0)
    if repeat is None or not schedule.from_completion:
        return schedule
    start = wall if repeat.stride else datetime.combine(wall.date(), schedule.start.time())
    step: dict[str, Any] = {_STEPS[repeat.frequency]: repeat.interval}
    rest = replace(repeat, count=repeat.count and repeat.count - 1)
    rest = replace(rest, until=wall) if rest.count == 0 else rest
    return schedule.but(start=start + relativedelta(**step), rrule=str(rest), fold=0)


def with_rule(schedule: Schedule, rule: str | None, next_at: datetime, now: datetime) -> Schedule:
    """Return a schedule with another rule, at the hour of its next occurrence. One under way goes on from today."""
    if has_same_pattern(rule, schedule.rrule):
        return schedule.but(rrule=rule)
    zone = ZoneInfo(schedule.zone)
    start = wall_time(next_at, zone)
    if rule is None:
        return schedule.but(start=start, rrule=None)
    repeat = Repeat.parse(rule)
    if schedule.first <= now and repeat.interval == 1:
        start = datetime.combine(wall_time(now, zone).date(), start.time())
    first = schedule.but(start=start, rrule=str(replace(repeat, count=None))).next_after(now)
    follows = schedule.follows or schedule.rrule is None
    return schedule.but(start=wall_time(first, zone) if first else start, rrule=rule, follows=follows)
