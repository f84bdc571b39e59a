"""What the actions that set and change times have in common."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from gateway.actions.declaring import Call, Refusal
from gateway.language.times.when import When
from store.schedules import Schedule, instant, wall_time
from store.wording import Due, Local

_PARTS_OF_DAY = {
    "morning": (time(6), time(12)),
    "lunch": (time(12), time(14)),
    "afternoon": (time(12), time(18)),
    "evening": (time(17), time(23)),
    "night": (time(17), time(23, 59)),
}


def part_of_day(when: When) -> tuple[time, time] | None:
    """The hours of "Friday afternoon", where no clock time narrows them."""
    return None if when.clock_said else _PARTS_OF_DAY.get(when.part or "")


def usable(call: Call, when: When | str, *, spans: bool = False) -> When:
    found = call.time(when, spans=spans)
    if found.fault:
        raise Refusal(found.fault)
    return found


def has_passed(moment: datetime, call: Call) -> bool:
    """By the time that the user spoke."""
    return moment <= call.sent_at


def as_when(due: Due, schedule: Schedule | None, local: Local) -> When:
    """A record's present time, for a correction to be laid over."""
    start = wall_time(due, local.zone) if isinstance(due, datetime) else datetime.combine(due, local.hours.default)
    repeat = schedule.repeat if schedule else None
    if schedule and repeat and repeat.count:
        left = sum(1 for _ in schedule.after(instant(start, local.zone) - timedelta(seconds=1)))
        repeat = replace(repeat, count=max(left, 1))
    # A plain daily or weekly repeat is not tied to its next day: moved to a later hour, it may come today.
    tied = (
        repeat is None
        or repeat.interval > 1
        or (schedule is not None and schedule.start > local.wall + timedelta(days=1))
    )
    return When(start=start, day_said=tied, clock_said=isinstance(due, datetime), rrule=repeat and str(repeat))


def shifted(when: When, by: timedelta, local: Local) -> When:
    """Whole days keep the wall time; anything shorter is elapsed time."""
    if by % timedelta(days=1):
        start = wall_time(instant(when.start, local.zone) + by, local.zone)
        return When(start=start, day_said=start.date() != when.start.date() or not when.rrule).over(when, local)
    return When(start=when.start + by, clock_said=when.clock_said).over(when, local)


def snooze_end(call: Call, when: When | str | None, usual: datetime | None) -> datetime:
    """Ten minutes unless said. A day with no time keeps the `usual` time of day."""
    local = call.as_sent
    said = usable(call, when or "in 10 minutes")
    if usual and not said.timed:
        said = said.but(start=datetime.combine(said.start.date(), wall_time(usual, local.zone).time()))
    until = said.schedule(local).first
    if until <= call.sent_at:
        raise Refusal(f"That has passed ({call.local.when(until)}). Try “snooze 20 minutes” or “snooze until 5pm”.")
    return until


def days_of(call: Call, when: When | str | None) -> tuple[date, date]:
    """The first and last day that a question is about; today if it names none."""
    if when is None:
        return call.as_sent.today, call.as_sent.today
    said = usable(call, when, spans=True)
    first = said.start.date() if said.day_said else call.as_sent.today
    return first, min(said.last_day or first, first + timedelta(days=366))


def describe_days(first: date, last: date, local: Local) -> str:
    return local.when(first) if first == last else f"{local.date(first)} to {local.date(last)}"


def other_reading(when: When, local: Local) -> str | None:
    """The label of a button that takes the less likely reading of a time."""
    other = when.other
    if other is None or other.start.hour < 6:  # Nobody who means the small hours leaves that unsaid.
        return None
    same_day, same_clock = (
        bool(when.rrule) or other.start.date() == when.start.date(),
        other.start.time() == when.start.time(),
    )
    words = (
        None if same_day else local.date(other.start.date()),
        None if same_clock else local.clock(other.start.time()),
    )
    return f"I meant {', '.join(filter(None, words))}"
