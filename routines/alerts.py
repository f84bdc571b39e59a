"""Reminders, and tasks whose time has come."""

from datetime import datetime

from routines.runs import Run
from store import changes, notices, outbox, tasks
from store.messages import Draft, Offer
from store.records import Record, Reminder, Task
from store.schedules import TICK
from store.scope import Scope
from store.wording import counted, headline

_SNOOZES = {"Snooze 10 min": "in 10 minutes", "1 hour": "in 1 hour", "Tomorrow": "tomorrow"}


def send_reminder(run: Run) -> None:
    """However many occurrences have passed, one notice goes out, for the latest."""
    with run.write() as scope:
        reminder = changes.get(scope, Reminder, run.job.record_id)
        assert reminder is not None
        passed = _passed(reminder, scope.now)
        woken = [snooze for snooze in reminder.snoozes if snooze.until <= scope.now]
        lines = [f"⏰ {headline(reminder.title)}"]
        if len(passed) > 1:
            lines.append(f"Missed {counted(len(passed) - 1, 'earlier one')}, from {scope.local.when(passed[0])}.")
        if _replace_unsent(scope, reminder):
            lines.append("I couldn't reach you with the earlier ones.")
        due, occurrence = (passed[-1], passed[-1]) if passed else (woken[-1].until, woken[-1].occurrence)
        _post(scope, reminder, lines, "reminder", due, occurrence)
        reminder = reminder.but(snoozes=tuple(snooze for snooze in reminder.snoozes if snooze not in woken))
        changes.save(scope, reminder.armed_after(scope.now) if passed else reminder)


def send_task_alert(run: Run) -> None:
    with run.write() as scope:
        task = changes.get(scope, Task, run.job.record_id)
        assert task is not None
        assert task.alert_at is not None
        due = f" · due {scope.local.when(task.due)}" if task.due else ""
        _post(
            scope, task, [f"🔔 {headline(task.title)}{due}"], "alert", task.alert_at, tasks.deadline(task, scope.local)
        )
        changes.save(scope, task.but(alert_at=None))


def _passed(reminder: Reminder, now: datetime) -> list[datetime]:
    if reminder.next_at is None or reminder.next_at > now:
        return []
    later = reminder.schedule.between(reminder.next_at + TICK, now)
    return [reminder.next_at, *(occurrence for occurrence in later if occurrence not in reminder.skips)]


def _replace_unsent(scope: Scope, reminder: Reminder) -> bool:
    """After an outage a series makes one catch-up, as after downtime. The rest stay in the web inbox."""
    unsent = [
        parcel
        for parcel in outbox.pending_notices(scope)
        if any(ref.occurrence and ref.but(occurrence=None) == reminder.ref for ref in parcel.message.about)
    ]
    for parcel in unsent:
        outbox.close(scope.connection, parcel)
    return bool(unsent)


def _post(
    scope: Scope, record: Record, lines: list[str], source: str, due: datetime, occurrence: datetime | None
) -> None:
    which = {"id": record.id, "occurrence": occurrence}
    offers = (
        Offer("Done", f"{record.KIND}.complete", which),
        *(Offer(label, f"{record.KIND}.snooze", {**which, "when": when}) for label, when in _SNOOZES.items()),
    )
    draft = Draft(tuple(lines), offers, about=(record.ref.but(occurrence=occurrence),), due=due)
    notices.post(scope, draft, key=f"{source}:{record.id}:{due.isoformat()}", source=source, title=record.label)
