"""Says when the next job is due, and runs those that are. The server and a replay both drive it."""

import logging
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime, timedelta

from connectors.keyring import Keyring
from connectors.models.metered import ModelConfig, Models
from routines.memory import extraction, file_reader, link_reader, summary
from routines.notices import due_alerts, predictions, shared_digest, trips
from routines.runner import scan
from routines.scheduler import housekeeping
from routines.scheduler.job_run import JobRun, LeaseLostError
from routines.sync import mail_actions, runner
from store import telemetry
from store.accounts import accounts
from store.db.engine import Database
from store.errors import StoreError
from store.messages import live_lists, pins
from store.queues import effects, jobs
from store.records.predictions import Prediction
from store.records.routines import Routine
from store.records.trips import Trip
from store.time.schedules import Clock

Handler = Callable[[JobRun], None]


def _refresh_pin(run: JobRun) -> None:
    with run.write() as scope:
        pins.refresh(scope)


def _refresh_lists(run: JobRun) -> None:
    with run.write() as scope:
        live_lists.refresh(scope)


ALERT_JOBS: Mapping[str, Handler] = {
    **dict.fromkeys(due_alerts.FIRE, due_alerts.send),
    Prediction.KIND: predictions.ask,
    Trip.KIND: trips.run,
}
ROUTINE_JOBS: Mapping[str, Handler] = {
    Routine.KIND: scan.run_routine,
    jobs.SCAN: scan.run,
    scan.ISOLATED_JOB: scan.run_isolated,
    summary.JOB: summary.run,
    jobs.HOUSEKEEPING: housekeeping.run,
    jobs.PIN: _refresh_pin,
    jobs.LIVE_LISTS: _refresh_lists,
    jobs.DIGEST: shared_digest.run,
}
SYNC_JOBS: Mapping[str, Handler] = {accounts.JOB: runner.run}
MAIL_JOBS: Mapping[str, Handler] = {effects.JOB: mail_actions.run}
READING_JOBS: Mapping[str, Handler] = {jobs.READ_LINK: link_reader.skip, extraction.JOB: extraction.run}
FILE_JOBS: Mapping[str, Handler] = {jobs.READ_FILE: file_reader.run}
LOCAL_LANES = (ALERT_JOBS, ROUTINE_JOBS)
NETWORK_LANES: tuple[Collection[str], ...] = (
    *(SYNC_JOBS, MAIL_JOBS, READING_JOBS, FILE_JOBS),
    (jobs.RESEARCH, jobs.PLUGIN_CHANNEL),
    # Twice, so that one plug-in that hangs holds up no other.
    *[(jobs.PLUGIN_TICK, jobs.PLUGIN_DETECT)] * 2,
)

TIME_CAP = timedelta(seconds=30)
NETWORK_TIME_CAP = timedelta(minutes=15)
"""For jobs that wait on other people's servers, or on the worker that reads files."""
_MAX_BACK_OFF_SECONDS = 900
_HANGS_BEFORE_BACK_OFF = 2

_log = logging.getLogger(__name__)


def _time_cap(kind: str) -> timedelta:
    return NETWORK_TIME_CAP if any(kind in lane for lane in NETWORK_LANES) else TIME_CAP


class Scheduler:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        handlers: Mapping[str, Handler] | None = None,
        models: Models | None = None,
        keyring: Keyring | None = None,
        *,
        reads_links: bool = False,
        more_handlers: Mapping[str, Handler] | None = None,
    ) -> None:
        """`more_handlers` are those that the wiring builds: for plug-ins, their sections of briefs, and research."""
        self._keyring = keyring or Keyring(database, clock, secrets.token_hex)
        self._models = models or Models(ModelConfig(), database, clock)
        self._database = database
        self._clock = clock
        defaults = {**ALERT_JOBS, **ROUTINE_JOBS, **SYNC_JOBS, **MAIL_JOBS, **READING_JOBS, **FILE_JOBS}
        defaults |= more_handlers or {}
        if reads_links:
            defaults[jobs.READ_LINK] = link_reader.run
        self._handlers = handlers or defaults

    def next_due(self, kinds: Collection[str] | None = None) -> datetime | None:
        with self._database.read() as connection:
            return jobs.next_ready(connection, kinds or self._handlers)

    def run_due(self, kinds: Collection[str] | None = None) -> Iterator[jobs.Job]:
        """Run the due jobs one at a time, yielding each when it is over, so that the caller can stop or send."""
        while True:
            with self._database.write() as connection:
                now = self._clock()
                job = jobs.claim(connection, kinds or self._handlers, now, _time_cap)
            if job is None:
                return
            self._run(job)
            yield job

    def recover(self) -> None:
        """Release the last server's leases at start."""
        with self._database.write() as connection:
            jobs.release_all(connection)

    def _run(self, job: jobs.Job) -> None:
        # Each attempt at a job that hangs ties up its lane for the time cap, so they too are spaced out.
        if job.was_abandoned and job.attempts > _HANGS_BEFORE_BACK_OFF:
            return self._back_off(job)
        try:
            run = JobRun(self._database, self._clock, job, models=self._models, keyring=self._keyring)
            with telemetry.span("job", kind=job.kind):
                self._handlers[job.kind](run)
        except LeaseLostError:
            _log.info("Job %s %s was overtaken, and wrote nothing.", job.kind, job.record_id)
        except StoreError:
            raise
        except Exception:
            _log.exception("Job %s %s failed, and will be tried again.", job.kind, job.record_id)
            self._back_off(job)
        return None

    def _back_off(self, job: jobs.Job) -> None:
        wait = timedelta(seconds=min(2 ** min(job.attempts, 12), _MAX_BACK_OFF_SECONDS))
        with self._database.write() as connection:
            jobs.postpone(connection, job, self._clock() + wait)
