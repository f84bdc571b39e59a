"""Once a day, forgets the plumbing that has served its purpose. Records and unseen notices are never touched."""

from datetime import timedelta

from routines.runs import Run
from routines.sync.mail import KEPT_FOR
from store import buttons, changes, effects, inbox, jobs, mails, notices, outbox, tokens

JOB = "housekeeping"
EVERY = timedelta(days=1)
_KEEP = timedelta(days=90)


def run(run: Run) -> None:
    with run.write() as scope:
        for prune in (inbox.prune, outbox.prune, notices.prune, buttons.prune, changes.prune):
            prune(scope, scope.now - _KEEP)
        tokens.prune(scope)
        for prune in (mails.prune, effects.prune):
            prune(scope, scope.now - KEPT_FOR)
        jobs.arm(scope, JOB, 0, scope.now + EVERY)
