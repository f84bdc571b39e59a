"""The nightly job: writes the journal, and forgets the plumbing that has served its purpose."""

from datetime import datetime, time, timedelta

from routines import journal
from routines.runs import Run
from routines.sync.mail import KEPT_FOR
from store import buttons, changes, effects, inbox, jobs, mails, notices, outbox, refusals, tokens
from store.schedules import instant
from store.wording import Local

JOB = "housekeeping"
_AT = time(3, 30)
_KEEP = timedelta(days=90)


def next_night(local: Local) -> datetime:
    return instant(datetime.combine(local.today + timedelta(days=1), _AT), local.zone)


def run(run: Run) -> None:
    with run.write() as scope:
        journal.write_up(scope, scope.local.date_of(run.job.due_at) - timedelta(days=1))
        for prune in (inbox.prune, outbox.prune, notices.prune, buttons.prune, changes.prune, refusals.prune):
            prune(scope, scope.now - _KEEP)
        for prune in (mails.prune, effects.prune):
            prune(scope, scope.now - KEPT_FOR)
        tokens.prune(scope)
        changes.prune_alarms(scope)
        jobs.arm(scope, JOB, 0, next_night(scope.local))
