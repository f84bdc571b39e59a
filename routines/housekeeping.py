"""Once a day, forgets the plumbing that has served its purpose. Records and unseen notices are never touched."""

from datetime import timedelta

from routines.runs import Run
from store import buttons, changes, inbox, jobs, notices, outbox, tokens

JOB = "housekeeping"
EVERY = timedelta(days=1)
_KEEP = timedelta(days=90)


def run(run: Run) -> None:
    with run.write() as scope:
        for prune in (inbox.prune, outbox.prune, notices.prune, buttons.prune, changes.prune):
            prune(scope, scope.now - _KEEP)
        tokens.prune(scope)
        jobs.arm(scope, JOB, 0, scope.now + EVERY)
