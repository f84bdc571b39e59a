"""Turning a time in the user's words into a routine's schedule."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from gateway.base import Call
from gateway.language.times.when import When
from routines import kinds
from store.errors import ActionError
from store.records.routines import Routine
from store.time.repeats import Repeat
from store.time.schedules import Schedule


def schedule_fields(call: Call, routine: Routine, when: When) -> dict[str, Any]:
    """Return a patch's fields for a new time. What that leaves unsaid stays as it was."""
    local, kind, old = call.as_sent, kinds.get(routine.capability), routine.schedule
    repeat, new_repeat = (old and old.repeat) or Repeat("DAILY"), Repeat.parse(when.rrule) if when.rrule else None
    if kind.timing == "meetings":
        raise ActionError(f"{routine.name} goes by your meetings, so it has no time to set.")
    if new_repeat and new_repeat.is_subdaily:
        if new_repeat.frequency == "MINUTELY" and new_repeat.interval < 60:
            raise ActionError("A routine can run once an hour at most.")
        return {"schedule": when.schedule(local), "time_chosen": False}
    has_fixed_day = repeat.frequency != "DAILY" and not repeat.is_subdaily and len(repeat.weekdays) < 2
    if when.more_clocks or when.more or (not new_repeat and (when.instant or (when.day_said and not has_fixed_day))):
        raise ActionError("Give me one time of day, and days if you like: “at 6:45” or “weekdays at 8”.")
    if kind.is_about_today:
        when = when.other if when.other and (when.other.start.hour < 12) == (kind.at.hour < 12) else when
        when = when.but(part_said=False) if when.part == "morning" else when
    coming = (old and old.next_after(local.now)) if has_fixed_day else None
    day = local.date_of(coming) if coming else local.today
    usual = datetime.combine(day, old.start.time() if old and not repeat.is_subdaily else kind.at)
    implies_day = (when.rule_implied and new_repeat.frequency != "DAILY") if new_repeat else repeat.interval > 1
    keeps_day = has_fixed_day and implies_day
    current = When(start=usual, day_said=keeps_day, rrule=str(Repeat("DAILY") if repeat.is_subdaily else repeat))
    schedule = when.but(other=None).applied_to(current, local).schedule(local)
    return {"schedule": schedule, "time_chosen": routine.time_chosen or when.timed}


def without_days(routine: Routine, weekdays: tuple[int, ...]) -> Schedule:
    repeat = routine.schedule.repeat if routine.schedule else None
    if not (routine.schedule and repeat and repeat.interval == 1 and repeat.frequency in ("DAILY", "WEEKLY")):
        raise ActionError(f"{routine.name} is not daily or weekly, so I can't leave days out of it.")
    current = repeat.weekdays or ((0, day) for day in range(7))
    remaining = tuple((nth, day) for nth, day in current if day not in weekdays)
    if not remaining:
        raise ActionError(f"That would leave {routine.name} no day. You can pause it instead.")
    return routine.schedule.but(rrule=str(replace(repeat, frequency="WEEKLY", weekdays=remaining)))
