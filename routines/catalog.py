"""The eight things that a routine can do, and how a routine is said back."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time
from typing import Literal

from store import changes, jobs
from store.records import Capability, Routine
from store.schedules import Schedule
from store.scope import Scope
from store.wording import Local, counted, length

LEAD_MINUTES = 60
DIGEST_AT = time(18)
"""When a topic watch tells of what the user entered themselves."""


@dataclass(frozen=True)
class Kind:
    name: str
    makes: str
    timing: Literal["timed", "watching", "meetings"]
    """A watch looks on each scan unless it is given a time. What goes by meetings can't be given one."""
    rule: str | None = None
    at: time = time(9)
    is_default: bool = False
    needs_topic: bool = False


KINDS: Mapping[Capability, Kind] = {
    "morning-brief": Kind("Morning Brief", "the day ahead", "timed", "FREQ=DAILY", time(7), True),
    "weekly-review": Kind(
        "Weekly Review",
        "the week done and the week ahead",
        "timed",
        "FREQ=WEEKLY;BYDAY=MO",
        is_default=True,
    ),
    "next-24-hours-radar": Kind(
        "Daily Agenda Check",
        "tells you of plans as they come within 24 hours",
        "watching",
        is_default=True,
    ),
    "pre-meeting-brief": Kind(
        "Pre-Meeting Brief",
        "what you have on a meeting and its people",
        "meetings",
        is_default=True,
    ),
    "follow-up-watch": Kind(
        "Follow-Up Draft",
        "drafts a follow-up after each meeting that has none",
        "meetings",
        is_default=True,
    ),
    "scheduled-review": Kind("Review", "everything on one subject", "timed", "FREQ=WEEKLY;BYDAY=MO", needs_topic=True),
    "topic-watch": Kind("Topic Watch", "tells you of new mentions", "watching", needs_topic=True),
    "deadline-watch": Kind("Deadline Watch", "warns of tasks as they fall due", "watching"),
}
_WHERE = {"telegram": "on Telegram", "web": "on the web page", "terminal": "in the terminal"}


def titled(capability: Capability, topic: str | None) -> str:
    return f"{KINDS[capability].name}: {topic}" if topic else KINDS[capability].name


def new(scope: Scope, capability: Capability, topic: str | None = None) -> Routine:
    """With its usual timing, and not yet saved."""
    kind, local = KINDS[capability], scope.local
    start = datetime.combine(local.today, kind.at)
    schedule = Schedule(start=start, zone=local.zone.key, rrule=kind.rule) if kind.rule else None
    routine = Routine(capability=capability, name=titled(capability, topic), topic=topic, schedule=schedule)
    if capability == "deadline-watch":
        return routine.but(due_within_hours=24, include_overdue=False)
    return routine.but(cursor=changes.sequence(scope)) if capability == "topic-watch" else routine


def says(routine: Routine, local: Local, *, with_usual_delivery: bool = False) -> list[str | None]:
    """What it does, when, where it is delivered, and when it next runs."""
    where = _WHERE[routine.delivery] if with_usual_delivery or routine.delivery != "telegram" else None
    return [_work(routine, local), timing(routine, local), where, _coming(routine, local)]


def in_words(routine: Routine, local: Local) -> str:
    return " · ".join(filter(None, says(routine, local, with_usual_delivery=True)))


def timing(routine: Routine, local: Local) -> str | None:
    repeat = routine.schedule.repeat if routine.schedule else None
    if routine.schedule is None or repeat is None:
        return None
    is_said = repeat.hours or repeat.within_day
    return local.repeat(repeat) + ("" if is_said else f" at {local.clock(routine.schedule.start.time())}")


def window(routine: Routine) -> str:
    hours = routine.due_within_hours or 0
    return counted(hours // 24, "day") if hours > 48 and hours % 24 == 0 else counted(hours, "hour")


def _work(routine: Routine, local: Local) -> str | None:
    match routine.capability:
        case "deadline-watch":
            overdue = ", or overdue" if routine.include_overdue else ""
            return f"warns once of each task due within {window(routine)}{overdue}"
        case "pre-meeting-brief":
            return f"{length(routine.lead_minutes or LEAD_MINUTES)} before each event that I have something on"
        case "topic-watch" if routine.schedule is None:
            return f"tells you of new mentions; your own entries come together at {local.clock(DIGEST_AT)}"
    return None if KINDS[routine.capability].timing == "timed" else KINDS[routine.capability].makes


def _coming(routine: Routine, local: Local) -> str:
    if not routine.enabled:
        return "paused"
    if routine.schedule is None:
        return f"next check {local.clock(jobs.next_scan(local.now).astimezone(local.zone).time())}"
    return f"next {local.when(routine.next_run)}" if routine.next_run else "finished"
