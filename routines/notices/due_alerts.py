"""The job for a reminder or alert that is due. A flood of one user's goes out as digests, between other users' jobs."""

import logging
from collections.abc import Callable, Mapping
from datetime import timedelta
from operator import attrgetter

from routines.notices import alerts
from routines.notices.alerts import Alert
from routines.scheduler.job_run import JobRun
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft, heading
from store.messages.wording import pluralize
from store.queues import jobs, outbox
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
                alert.post()
            return
        due += [alert for kind, record_id in others for alert in _fire_apart(scope, kind, record_id)]
        for reader in {alert.reader.user_id: alert.reader for alert in due}.values():
            _post_digests(reader, [alert for alert in due if alert.reader.user_id == reader.user_id])
        jobs.give_way(scope, FIRE, until=run.clock() + _GIVE_WAY)


def _fire_apart(scope: Scope, kind: str, record_id: int) -> list[Alert]:
    """Fire one of many. If that fails it is left to its own job, and spoils no other."""
    try:
        with scope.connection.begin_nested():
            return FIRE[kind](scope, record_id)
    except (AssertionError, ValueError, LookupError, OverflowError):
        _log.warning("The %s %d could not go in a digest.", kind, record_id)
        return []


def _post_digests(scope: Scope, due: list[Alert]) -> None:
    """Post alerts together. One that brings a message or a file goes alone, and those that go out of date go apart."""
    for alert in (alert for alert in due if alert.draft.shared or alert.draft.files):
        alert.post()
    plain = [alert for alert in due if not (alert.draft.shared or alert.draft.files)]
    lasting, expiring = ([alert for alert in plain if bool(alert.expires_at) is ends] for ends in (False, True))
    for group in filter(None, (lasting, expiring)):
        title = f"{pluralize(len(group), 'thing')} {'are' if group[1:] else 'is'} due"
        lines = (heading(title), *(line for alert in group for line in alert.draft.lines))
        about = tuple(ref for alert in group for ref in alert.draft.about)
        draft = Draft(lines, about=about, due=min(alert.draft.due or scope.now for alert in group))
        ends_at = max(filter(None, (alert.expires_at for alert in group)), default=None)
        notices.post(scope, draft, key=f"digest:{group[0].key}", source="reminder", title=title, expires_at=ends_at)
    _drop_superseded(scope)


def _drop_superseded(scope: Scope) -> None:
    """Take an unsent digest off the outbox once later ones have all of its reminders. It stays on the web."""
    later: set[tuple[str, int]] = set()
    for digest in sorted(outbox.pending_notices(scope, "digest:"), key=attrgetter("id"), reverse=True):
        members = {(ref.kind, ref.id) for ref in digest.message.about}
        if members <= later:
            outbox.finish(scope.connection, digest)
        later |= {member for member in members if member[0] == Reminder.KIND}
