"""The job for a reminder or alert that is due. A flood of one user's goes out as digests, between other users' jobs."""

import logging
from collections.abc import Callable, Mapping
from datetime import timedelta

from routines.notices import alerts
from routines.notices.alerts import Alert
from routines.scheduler.job_run import JobRun
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft, heading
from store.queues import jobs
from store.records.events import Event
from store.records.reminders import Reminder
from store.records.tasks import Task

FIRE: Mapping[str, Callable[[Scope, int], list[Alert]]] = {
    Reminder.KIND: alerts.fire_reminder,
    Task.KIND: alerts.fire_task,
    Event.KIND: alerts.fire_event,
}

_MOST_SINGLY = 20
_PER_DIGEST = 100
_GIVE_WAY = timedelta(milliseconds=1)

_log = logging.getLogger(__name__)


def send(run: JobRun) -> None:
    with run.write() as scope:
        others = jobs.also_due(scope, FIRE, limit=_PER_DIGEST - 1)
        due = FIRE[run.job.kind](scope, run.job.record_id)
        if len(others) < _MOST_SINGLY:
            for alert in due:
                alert.post(scope)
            return
        due += [alert for kind, record_id in others for alert in _fire_apart(scope, kind, record_id)]
        _post_digest(scope, due)
        jobs.give_way(scope, FIRE, until=run.clock() + _GIVE_WAY)


def _fire_apart(scope: Scope, kind: str, record_id: int) -> list[Alert]:
    """Fire one of many. If that fails it is left to its own job, and spoils no other."""
    try:
        with scope.connection.begin_nested():
            return FIRE[kind](scope, record_id)
    except (AssertionError, ValueError, LookupError, OverflowError):
        _log.warning("The %s %d could not go in a digest.", kind, record_id)
        return []


def _post_digest(scope: Scope, due: list[Alert]) -> None:
    if not due:
        return
    title = f"{len(due)} things are due"
    lines = (heading(title), *(line for alert in due for line in alert.draft.lines))
    about = tuple(ref for alert in due for ref in alert.draft.about)
    draft = Draft(lines, about=about, due=min(alert.draft.due or scope.now for alert in due))
    notices.post(scope, draft, key=f"digest:{due[0].key}", source="reminder", title=title)
