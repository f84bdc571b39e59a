"""Words reminders and the alerts of tasks and events as they fall due, and arms each for its next time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from routines.notices import candidates, recipients
from store.changelog import changes
from store.db.scope import Scope
from store.messages import notices
from store.messages.model import Draft, Offer
from store.messages.wording import capitalize, pluralize
from store.queues import outbox
from store.records import activities, briefs, events, files, tasks
from store.records.base import Record
from store.records.events import Event
from store.records.reminders import Reminder, Snooze
from store.records.tasks import Task
from store.time.occurrences import Occurrence
from store.time.schedules import TICK

_MOST_LOGGED = 100
_SNOOZES = {"Snooze 10 min": "in 10 minutes", "1 hour": "in 1 hour", "Tomorrow": "tomorrow"}


@dataclass(frozen=True)
class Alert:
    reader: Scope
    draft: Draft
    key: str
    source: str
    title: str
    expires_at: datetime | None = None

    def post(self) -> None:
        notices.post(
            self.reader, self.draft, key=self.key, source=self.source, title=self.title, expires_at=self.expires_at
        )


def fire_reminder(scope: Scope, record_id: int) -> list[Alert]:
    """Fire a due reminder. However many occurrences have passed, one notice goes out, for the latest."""
    reminder = changes.get(scope, Reminder, record_id)
    assert reminder is not None
    passed = _passed_occurrences(reminder, scope.now)
    woken = [snooze for snooze in reminder.snoozes if snooze.until <= scope.now]
    due, occurrence = (passed[-1], passed[-1]) if passed else (woken[-1].until, woken[-1].occurrence)
    earlier = activities.for_time(scope, reminder, occurrence) if reminder.rotation else None
    shown, alerts = reminder.but(assignee=earlier.assignee) if earlier else reminder, []
    for reader in recipients.for_alert(scope, shown):
        lines = [
            f"⏰ {capitalize(shown.title)}",
            *recipients.sharing_lines(reader, shown),
            *_context_lines(reader, shown),
        ]
        if len(passed) > 1:
            lines.append(f"Missed {pluralize(len(passed) - 1, 'earlier one')}, from {reader.local.when(passed[0])}.")
        if _drop_unsent(reader, reminder):
            lines.append("I couldn't reach you with the earlier ones.")
        alerts.append(_alert(reader, reminder, lines, source="reminder", due=due, occurrence=occurrence))
    if (repeat := reminder.schedule.repeat) and repeat.frequency != "MINUTELY":
        activities.log_missed(scope, reminder, {*passed[-_MOST_LOGGED:], occurrence})
    snoozes = [snooze for snooze in reminder.snoozes if snooze not in woken]
    if reminder.nag_minutes:
        gap = timedelta(minutes=reminder.nag_minutes)
        snoozes = [Snooze(occurrence=occurrence, until=(due if due + gap / 2 > scope.now else scope.now) + gap)]
    reminder = reminder.but(snoozes=tuple(snoozes))
    reminder = reminder.armed_after(scope.now).next_turn() if passed else reminder
    event = changes.get(scope, Event, reminder.event_id) if reminder.event_id else None
    changes.save(scope, (event and events.retimed(scope, reminder, event)) or reminder)
    return alerts


def _context_lines(scope: Scope, reminder: Reminder) -> list[str]:
    """Describe the event that a reminder is for, or quote the message that it brings back."""
    event = changes.get(scope, Event, reminder.event_id) if reminder.event_id else None
    if event and (reminder.lead_minutes or 0) > 0 and (upcoming := events.next_occurrence(scope, event)):
        return [upcoming.describe(scope.local)]
    shared = reminder.shared
    if shared and shared.text and (shared.text != reminder.title or shared.sender):
        return [f"{shared.sender}: “{shared.text}”" if shared.sender else f"“{shared.text}”"]
    return []


def fire_event(scope: Scope, record_id: int) -> list[Alert]:
    """Fire an event's alert. A late one is still sent while the event lasts."""
    event = changes.get(scope, Event, record_id)
    assert event is not None
    assert event.alert_at is not None
    lead, since = timedelta(minutes=event.alert_minutes or 0), event.alert_at
    alerts = []
    for occurrence in event.ending_after(scope.now):
        if (due := occurrence.start - lead) > scope.now:
            break
        if due >= since:
            alerts += [_event_alert(reader, occurrence, due) for reader in recipients.for_alert(scope, event)]
    changes.save(scope, event.resumed(scope.now))
    return alerts


def _event_alert(scope: Scope, occurrence: Occurrence, due: datetime) -> Alert:
    event, line = occurrence.event, occurrence.describe(scope.local, sign="🔔")
    brief = briefs.last_for_event(scope, event.id, "pre_meeting")
    brief = brief if brief and brief.occurrence == occurrence.original else None
    is_carried = brief and notices.mentioned(scope, [candidates.carried_key(occurrence)])
    lines = (line, *(brief.content.split("\n")[2:] if brief and is_carried else ()))
    attached = files.ids_for(scope, event.ref) if is_carried or not brief else ()
    draft = Draft(lines, about=(occurrence.ref,), due=due, files=attached, outside=bool(is_carried))
    key = f"alert:event:{event.id}:{due.isoformat()}"
    return Alert(scope, draft, key=key, source="alert", title=occurrence.title, expires_at=occurrence.end)


def fire_task(scope: Scope, record_id: int) -> list[Alert]:
    task = changes.get(scope, Task, record_id)
    assert task is not None
    assert task.alert_at is not None
    alerts = []
    for reader in recipients.for_alert(scope, task):
        due = f" · due {reader.local.when(task.due)}" if task.due else ""
        lines = [f"🔔 {capitalize(task.title)}{due}", *recipients.sharing_lines(reader, task)]
        occurrence = tasks.deadline(task, reader.local)
        alerts.append(_alert(reader, task, lines, source="alert", due=task.alert_at, occurrence=occurrence))
    # A task that repeats alerts at each of its times, whether or not the last was ticked off.
    following = task.schedule.next_after(scope.now) if task.schedule and task.due_at else None
    changes.save(scope, task.but(alert_at=following))
    return alerts


def _passed_occurrences(reminder: Reminder, now: datetime) -> list[datetime]:
    if reminder.next_at is None or reminder.next_at > now:
        return []
    later = reminder.schedule.between(reminder.next_at + TICK, now)
    return [reminder.next_at, *(occurrence for occurrence in later if occurrence not in reminder.skips)]


def _drop_unsent(scope: Scope, reminder: Reminder) -> bool:
    """Take a reminder's unsent notices off the outbox, so an outage ends in one catch-up. They stay on the web."""
    unsent = outbox.pending_notices(scope, f"reminder:{reminder.id}:")
    for outbox_item in unsent:
        outbox.finish(scope.connection, outbox_item)
    return bool(unsent)


def _alert(
    scope: Scope, record: Record, lines: list[str], *, source: str, due: datetime, occurrence: datetime | None
) -> Alert:
    args = {"id": record.id, "occurrence": occurrence}
    offers = (
        Offer("Done", f"{record.KIND}.complete", args),
        *(Offer(label, f"{record.KIND}.snooze", {**args, "when": when}) for label, when in _SNOOZES.items()),
    )
    shared = record.shared if isinstance(record, Reminder) else None
    about, attached = (record.ref.but(occurrence=occurrence),), files.ids_for(scope, record.ref)
    draft = Draft(tuple(lines), offers, about=about, due=due, shared=shared, files=attached)
    return Alert(scope, draft, key=f"{source}:{record.id}:{due.isoformat()}", source=source, title=record.label)
