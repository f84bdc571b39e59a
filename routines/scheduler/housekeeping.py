"""The nightly job: writes the journal, and prunes old queue rows, logs and cached mail."""

from datetime import datetime, time, timedelta

from routines.memory import journal
from routines.scheduler.job_run import JobRun
from routines.sync.mail import MAIL_RETENTION
from store import blobs
from store.accounts import tokens
from store.changelog import changes
from store.messages import buttons, notices, refusals
from store.messages.wording import Local
from store.queues import effects, inbox, jobs, outbox
from store.records import mails
from store.time.schedules import instant

_RUNS_AT = time(3, 30)
_RETENTION = timedelta(days=90)
_DELETED_FILE_RETENTION = timedelta(days=30)


def next_night(local: Local) -> datetime:
    return instant(datetime.combine(local.today + timedelta(days=1), _RUNS_AT), local.zone)


def run(run: JobRun) -> None:
    with run.write() as scope:
        journal.save_missing(scope, scope.local.date_of(run.job.due_at) - timedelta(days=1))
        for prune in (inbox.prune, outbox.prune, notices.prune, buttons.prune, changes.prune, refusals.prune):
            prune(scope, scope.now - _RETENTION)
        for prune in (mails.prune, effects.prune):
            prune(scope, scope.now - MAIL_RETENTION)
        blobs.prune(scope, scope.now - _DELETED_FILE_RETENTION)
        tokens.prune(scope)
        changes.prune_orphan_jobs(scope)
        jobs.schedule(scope, jobs.HOUSEKEEPING, 0, next_night(scope.local))
