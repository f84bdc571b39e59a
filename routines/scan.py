"""The horizon scan: every 15 minutes, the routines that watch rather than keep a time."""

from datetime import datetime, time, timedelta

from routines import deadline_watch
from routines.runs import Run
from store import changes, jobs
from store.records import Routine
from store.schedules import instant

JOB = "scan"
_EVERY = timedelta(minutes=15)
_QUIET_FROM, _QUIET_UNTIL = time(22), time(7)


def next_after(now: datetime) -> datetime:
    """On the quarter hour, which is one in every time zone too."""
    hour = now.replace(minute=0, second=0, microsecond=0)
    return hour + _EVERY * ((now - hour) // _EVERY + 1)


def _is_quiet(wall: datetime) -> bool:
    return not _QUIET_UNTIL <= wall.time() < _QUIET_FROM


def run(run: Run) -> None:
    with run.read() as scope:
        local = scope.local
        routines = [] if _is_quiet(local.wall) else changes.every(scope, Routine)
        # The evening's last scan looks as far as midnight's would, so that a deadline of 23:59 is told the day before.
        is_last = _is_quiet(local.wall + _EVERY)
        as_of = local.day_end(local.today) - timedelta(seconds=1) if is_last else scope.now
        # And however short the window, it tells of what will fall due before the morning's first.
        at_least = (
            instant(datetime.combine(local.today + timedelta(days=1), _QUIET_UNTIL), local.zone) if is_last else as_of
        )
        watches = [routine for routine in routines if routine.enabled and routine.capability == "deadline-watch"]
        findings = [(watch, deadline_watch.find(scope, watch, as_of, at_least)) for watch in watches]
    with run.write() as scope:
        for watch, found in findings:
            deadline_watch.warn(scope, watch, found)
        jobs.arm(scope, JOB, 0, next_after(scope.now))
