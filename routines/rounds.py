"""One round of one routine: what it would say now, and sending that through the gate."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from routines import catalog, gate, observer, tidings
from routines.briefs import morning, reviews
from routines.briefs.writing import Written
from routines.outlook import Outlook
from routines.tidings import Tiding
from routines.watches import deadlines, meetings, radar, topics
from store import changes
from store.evidence import Grounds
from store.findings import Finding
from store.records import Capability, Routine
from store.schedules import day_start, wall_time
from store.scope import Scope

_ON_TIME = timedelta(hours=1)
"""Any later, and it is no longer the time that the user chose."""


@dataclass(frozen=True)
class Round:
    routine: Routine
    tidings: list[Tiding] = field(default_factory=list)
    cursor: int | None = None


def write(
    outlook: Outlook, capability: Capability, topic: str | None, noticed: tuple[Finding, ...] = ()
) -> Written | None:
    """The brief of a capability that keeps a time."""
    if capability == "morning-brief":
        return morning.compose(outlook, topic, noticed)
    if capability == "scheduled-review" and topic:
        return reviews.of_subject(outlook, topic)
    return reviews.weekly(outlook, topic)


def watch(outlook: Outlook, routine: Routine) -> Round:
    match routine.capability:
        case "topic-watch":
            return Round(routine, *topics.look(outlook, routine))
        case "pre-meeting-brief":
            return Round(routine, meetings.before(outlook, routine))
        case "follow-up-watch":
            return Round(routine, meetings.after(outlook, routine))
        case "deadline-watch":
            return Round(routine, deadlines.look(outlook, routine))
    return Round(routine, radar.look(outlook, routine))


def timed(outlook: Outlook, routine: Routine) -> Round:
    """However many of its times have passed, it runs once, for the latest. A morning brief is only for its own day."""
    assert routine.schedule is not None
    assert routine.next_run is not None
    local = outlook.local
    is_morning = routine.capability == "morning-brief"
    since = max(routine.next_run, day_start(local.today, local.zone)) if is_morning else routine.next_run
    due = max(routine.schedule.between(since, outlook.now), default=None)
    if due is None:
        return Round(routine)
    made = (
        _brief(outlook, routine, due)
        if catalog.KINDS[routine.capability].timing == "timed"
        else watch(outlook, routine)
    )
    is_exempt = routine.time_chosen and outlook.now - due < _ON_TIME
    return replace(
        made, tidings=[replace(one, grounds=one.grounds.but(ignores_quiet=is_exempt)) for one in made.tidings]
    )


def _brief(outlook: Outlook, routine: Routine, due: datetime) -> Round:
    scope, local, is_morning = outlook.scope, outlook.local, routine.capability == "morning-brief"
    noticed = observer.held(scope) if is_morning and routine.topic is None else ()
    found = write(outlook, routine.capability, routine.topic, noticed)
    if found is None:
        return Round(routine)
    grounds = Grounds(
        why=f"Your {routine.name} runs {catalog.timing(routine, local)}.",
        mentions=tidings.told_keys(scope, found.draft.about) if is_morning else (),
    )
    following = routine.resumed(outlook.now).next_run
    ends = [moment for moment in (following, local.day_end(local.today) if is_morning else None) if moment]
    # By wall time, so that it does not come again if a change of zone brings its hour round again.
    which = wall_time(due, local.zone).isoformat()
    draft = replace(found.draft, due=due)
    tiding = tidings.of(routine, f"{routine.id}:{which}", found.brief.title, draft, grounds, min(ends, default=None))
    return Round(routine, [replace(tiding, briefs=(found.brief.but(routine_id=routine.id),), findings=noticed)])


def commit(scope: Scope, made: Round) -> None:
    for tiding in made.tidings:
        gate.admit(scope, tiding)
    move_on(scope, made)


def move_on(scope: Scope, made: Round) -> None:
    """Sets the routine's next run and its cursor, unless the user has changed it meanwhile."""
    routine = made.routine
    moved = routine.but(cursor=made.cursor or routine.cursor).resumed(scope.now)
    if moved != routine and changes.get(scope, Routine, routine.id) == routine:
        changes.save(scope, moved)
