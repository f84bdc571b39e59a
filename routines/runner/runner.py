"""Runs one routine: works out what it would send now, and passes that through the gate."""

from dataclasses import replace
from datetime import datetime, timedelta

from routines import kinds
from routines.kinds.base import RoutineResult
from routines.notices import candidates, gate
from routines.observer import observer
from routines.runner.context import ScanContext
from store.changelog import changes
from store.db.scope import Scope
from store.messages.evidence import Evidence
from store.queues import jobs
from store.records import briefs
from store.records.routines import Routine
from store.time.schedules import day_start, wall_time

_ON_TIME = timedelta(hours=1)
"""A run later than this is no longer at the time that the user chose, so quiet hours apply to it."""


def run_check(context: ScanContext, routine: Routine) -> RoutineResult:
    check = kinds.get(routine.capability).check
    assert check is not None
    return check(context, routine)


def run_scheduled(context: ScanContext, routine: Routine) -> RoutineResult:
    """Run a scheduled routine once, for the latest time that has passed. A morning brief is only for its own day."""
    assert routine.schedule is not None
    assert routine.next_run is not None
    local = context.local
    capability = kinds.get(routine.capability)
    since = max(routine.next_run, day_start(local.today, local.zone)) if capability.is_about_today else routine.next_run
    due = max(routine.schedule.between(since, context.now), default=None)
    if due is None:
        return RoutineResult(routine)
    result = _write_brief(context, routine, due) if capability.write else run_check(context, routine)
    is_exempt = routine.time_chosen and context.now - due < _ON_TIME
    marked = [replace(notice, grounds=notice.grounds.but(ignores_quiet=is_exempt)) for notice in result.candidates]
    return replace(result, candidates=marked)


def _write_brief(context: ScanContext, routine: Routine, due: datetime) -> RoutineResult:
    scope, local, capability = context.scope, context.local, kinds.get(routine.capability)
    assert capability.write is not None
    context.held_findings = observer.held(scope) if capability.brief_kind == "morning" and not routine.topic else ()
    composed = capability.write(context, routine.topic)
    if composed is None:
        return RoutineResult(routine)
    quiet, was_due = scope.preferences.quiet, replace(local, now=due)
    has_waited = not routine.time_chosen and quiet.contains(was_due.wall.time())
    draft = replace(composed.draft, due=quiet.next_end(was_due) if has_waited else due)
    brief = composed.brief.but(routine_id=routine.id)
    if (earlier := briefs.get_by_key(scope, brief.key)) and earlier.edited:
        draft = replace(
            draft, lines=(*draft.lines, "", "The copy in /briefs is the one that you edited, and stays so.")
        )
    mentions = candidates.mention_keys(scope, draft.about) if capability.is_about_today else ()
    grounds = Evidence(why=f"Your {routine.name} runs {routine.cadence(local)}.", mentions=mentions)
    day_end = local.day_end(local.today) if capability.is_about_today else None
    expires_at = min(filter(None, (routine.resumed(context.now).next_run, day_end)), default=None)
    # By wall time, so that it does not come again if a change of zone brings its hour round again.
    key = f"{routine.id}:{wall_time(due, local.zone).isoformat()}"
    candidate = candidates.for_routine(routine, key, draft, title=brief.title, grounds=grounds, expires_at=expires_at)
    return RoutineResult(routine, [replace(candidate, briefs=(brief,), findings=context.held_findings)])


def commit(scope: Scope, result: RoutineResult) -> None:
    for candidate in result.candidates:
        gate.admit(scope, candidate)
    advance(scope, result)


def advance(scope: Scope, result: RoutineResult) -> None:
    """Save the routine's next run and its cursor, unless the user has changed it meanwhile."""
    routine = result.routine
    if result.job and routine.id not in jobs.due_times(scope, result.job):
        jobs.schedule(scope, result.job, routine.id, scope.now)
    advanced = routine.but(cursor=result.cursor or routine.cursor).resumed(scope.now)
    if advanced != routine and changes.get(scope, Routine, routine.id) == routine:
        changes.save(scope, advanced)
