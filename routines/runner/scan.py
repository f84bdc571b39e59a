"""The jobs that run routines: one for each that has a schedule, and the horizon scan for the rest.

The scan runs on the quarter hour. It sleeps through those in which nothing has changed and no watch's moment has come.
"""

from collections.abc import Callable, Mapping

from routines import kinds
from routines.kinds.base import RoutineResult
from routines.memory import extraction, related
from routines.notices import polish
from routines.observer import observer
from routines.runner import catch_up, runner
from routines.runner.context import ScanContext
from routines.scheduler.job_run import JobRun
from store.changelog import changes
from store.queues import jobs
from store.records.routines import Routine

ISOLATED_JOB = "look"
"""The job that runs one part of a failed scan by itself. Its record id is a routine's, or 0 for the observer."""
_OBSERVER_ID = 0


def run_routine(run: JobRun, plugin_sections: Callable[[int], Mapping[str, list[str]]] = lambda _: {}) -> None:
    with run.read() as scope:
        routine = changes.get(scope, Routine, run.job.record_id)
    is_morning = routine is not None and routine.capability == "morning-brief" and not routine.topic
    sections = plugin_sections(run.job.user_id) if is_morning else {}
    with run.read() as scope:
        routine = changes.get(scope, Routine, run.job.record_id)
        if routine is None or routine.next_run is None:
            return None
        needs_digest = kinds.get(routine.capability).digest_lines and catch_up.is_needed(scope, run.job)
        context = ScanContext(scope)
        context.plugin_sections = sections
        must_wait = context.is_quiet and not routine.time_chosen and not needs_digest
        result = None if needs_digest or must_wait else runner.run_scheduled(context, routine)
    if must_wait:  # It is written when it can be sent, so that it is true then.
        with run.write() as scope:
            return jobs.schedule(scope, Routine.KIND, routine.id, scope.preferences.quiet.next_end(scope.local))
    if result is None:
        return catch_up.run(run)
    (result,) = polish.apply(run, [result])
    with run.write() as scope:
        return runner.commit(scope, result)


def _check_if_awake(context: ScanContext, routine: Routine) -> RoutineResult:
    """Run a watch, except in quiet hours, so that the morning gets what is true by then, in one message."""
    is_asleep = context.is_quiet and not kinds.get(routine.capability).runs_in_quiet_hours
    return RoutineResult(routine) if is_asleep else runner.run_check(context, routine)


def run(run: JobRun) -> None:
    if run.job.attempts > 1:
        return _split(run)
    with run.read() as scope:
        needs_digest = run.clock() - run.job.due_at > catch_up.MIN_DOWNTIME
        if not needs_digest:
            context, sequence = ScanContext(scope), changes.last_sequence(scope)
            isolated = jobs.due_times(scope, ISOLATED_JOB)
            watches = [routine for routine in context.routines if routine.schedule is None]
            results = [_check_if_awake(context, watch) for watch in watches if watch.id not in isolated]
            observation = None if _OBSERVER_ID in isolated else observer.observe(context)
            met = related.people_met(scope, context.occurrences, context.people)
    if needs_digest:
        return catch_up.run(run)
    results = polish.apply(run, results)
    with run.write() as scope:
        is_stale = changes.last_sequence(scope) != sequence or context.next_scan <= scope.now
        for result in results:
            runner.commit(scope, result)
        if observation:
            observer.commit(scope, observation)
        related.record_contact(scope, met)
        extraction.schedule_if_behind(run, scope)
        return jobs.schedule(scope, jobs.SCAN, 0, jobs.next_scan(scope.now) if is_stale else context.next_scan)


def _split(run: JobRun) -> None:
    """Give each part of a scan that raised or hung a job of its own, so that the one at fault stops no other."""
    with run.write() as scope:
        watch_ids = [routine.id for routine in changes.find(scope, Routine, enabled=True) if routine.schedule is None]
        for part in {*watch_ids, _OBSERVER_ID} - jobs.due_times(scope, ISOLATED_JOB).keys():
            jobs.schedule(scope, ISOLATED_JOB, part, scope.now)
        jobs.schedule(scope, jobs.SCAN, 0, jobs.next_scan(scope.now))


def run_isolated(run: JobRun) -> None:
    with run.read() as scope:
        context = ScanContext(scope)
        watches = [routine for routine in context.routines if routine.id == run.job.record_id and not routine.schedule]
        results = [_check_if_awake(context, routine) for routine in watches]
        observation = observer.observe(context) if run.job.record_id == _OBSERVER_ID else None
    with run.write() as scope:
        for result in results:
            runner.commit(scope, result)
        if observation:
            observer.commit(scope, observation)
        jobs.schedule(scope, ISOLATED_JOB, run.job.record_id, None)
        jobs.wake_scan(scope)
