"""The jobs that run routines: one for each that keeps a time, and the horizon scan for the rest.

The scan runs on the quarter hour. It sleeps through those in which nothing has changed and no watch's moment has come.
"""

from routines import catch_up, extraction, observer, polish, rounds
from routines.outlook import Outlook
from routines.rounds import Round
from routines.runs import Run
from store import changes, jobs
from store.records import Routine

ALONE = "look"
"""A job for one part of a scan that failed. Its record is a routine, or with none, the observer."""
_OBSERVER = 0


def run_routine(run: Run) -> None:
    with run.read() as scope:
        routine = changes.get(scope, Routine, run.job.record_id)
        if routine is None or routine.next_run is None:
            return None
        is_digested = routine.capability != "morning-brief" and catch_up.is_needed(scope, run.job)
        made = None if is_digested else rounds.timed(Outlook(scope), routine)
    if made is None:
        return catch_up.run(run)
    (made,) = polish.polished(run, [made])
    with run.write() as scope:
        return rounds.commit(scope, made)


def _look(outlook: Outlook, routine: Routine) -> Round:
    """In quiet hours nothing is looked for, so that the morning gets what is true by then, in one message."""
    is_asleep = outlook.is_quiet and routine.capability != "pre-meeting-brief"
    return Round(routine) if is_asleep else rounds.watch(outlook, routine)


def run(run: Run) -> None:
    if run.job.attempts > 1:
        return _split(run)
    with run.read() as scope:
        is_digested = run.clock() - run.job.due_at > catch_up.LONG
        if not is_digested:
            outlook, sequence, apart = Outlook(scope), changes.sequence(scope), jobs.due_times(scope, ALONE)
            made = [_look(outlook, one) for one in outlook.routines if one.schedule is None and one.id not in apart]
            seen = None if _OBSERVER in apart else observer.look(outlook)
    if is_digested:
        return catch_up.run(run)
    watched = polish.polished(run, made)
    with run.write() as scope:
        is_stale = changes.sequence(scope) != sequence or outlook.next_scan <= scope.now
        for one in watched:
            rounds.commit(scope, one)
        if seen:
            observer.commit(scope, seen)
        extraction.arm_if_behind(run, scope)
        return jobs.arm(scope, jobs.SCAN, 0, jobs.next_scan(scope.now) if is_stale else outlook.next_scan)


def _split(run: Run) -> None:
    """The last attempt raised or hung. Each part gets a job of its own, so that the one at fault stops no other."""
    with run.write() as scope:
        watching = [one.id for one in changes.every(scope, Routine, enabled=True) if one.schedule is None]
        for part in {*watching, _OBSERVER} - jobs.due_times(scope, ALONE).keys():
            jobs.arm(scope, ALONE, part, scope.now)
        jobs.arm(scope, jobs.SCAN, 0, jobs.next_scan(scope.now))


def run_alone(run: Run) -> None:
    with run.read() as scope:
        outlook = Outlook(scope)
        made = [_look(outlook, one) for one in outlook.routines if one.id == run.job.record_id and not one.schedule]
        seen = observer.look(outlook) if run.job.record_id == _OBSERVER else None
    with run.write() as scope:
        for one in made:
            rounds.commit(scope, one)
        if seen:
            observer.commit(scope, seen)
        jobs.arm(scope, ALONE, run.job.record_id, None)
        jobs.wake_scan(scope)
