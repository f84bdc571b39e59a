"""What was done on a day, from its changes and its calendar."""

from collections import Counter
from datetime import date, timedelta

from store.changelog import changes, history
from store.changelog.history import LogEntry
from store.db.scope import Scope
from store.messages.wording import capitalize
from store.queries import calendar
from store.queries.task_queries import is_checklist
from store.records.activities import Activity
from store.records.base import Record
from store.records.captures import Capture
from store.records.journal import JournalEntry
from store.records.people import Person
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.time.schedules import day_start

_MAX_LINES = 60
_MAX_DAYS_BACK = 31


def _finishes(entry: LogEntry) -> bool:
    """Whether a change ticks something off. For a series, that is its entry in the log of habits."""
    before, after = entry.before, entry.after
    if isinstance(after, Activity):
        return after.outcome == "done" != getattr(before, "outcome", None)
    if isinstance(after, Reminder) and isinstance(before, Reminder):
        return after.schedule.rrule is None and after.done_for not in (None, before.done_for)
    return (
        isinstance(after, Task) and isinstance(before, Task) and after.is_over > before.is_over and not after.schedule
    )


def finished_on(scope: Scope, day: date) -> list[Record]:
    """List what the user ticked off or logged on a day, and has not opened again. Not the shopping."""
    log = history.user_entries_between(scope, day_start(day, scope.local.zone), scope.local.day_end(day))
    records = filter(None, (changes.get_by_ref(scope, entry.ref) for entry in log if _finishes(entry)))
    kept = (one for one in records if not isinstance(one, Task) or (one.is_over and not is_checklist(one.list)))
    return list({record.label: record for record in kept}.values())


def _activity(entry: LogEntry, day: date) -> tuple[str, str] | None:
    """Return the figure that a change counts towards and its verb, or None if the journal leaves it out."""
    before, after = entry.before, entry.after
    if _finishes(entry):
        return "done", "✅ Finished"
    if isinstance(after, Person) and after.last_contact == day != getattr(before, "last_contact", None):
        return "contacts", "💬 Spoke to"
    return (f"new_{after.KIND}", after.JOURNAL_VERB) if after and not before and after.JOURNAL_VERB else None


def _compose(scope: Scope, day: date) -> JournalEntry:
    local = scope.local
    start, end = day_start(day, local.zone), min(local.day_end(day), scope.now + timedelta(seconds=1))
    lines = []
    for occurrence in calendar.between(scope, start, end) if start < end else ():
        clock = "" if occurrence.event.all_day else f"{local.clock(occurrence.start)} "
        lines.append(f"📅 {clock}{capitalize(occurrence.title)}")
    figures = Counter({"events": len(lines)})
    activities: dict[tuple[str, int], tuple[str, str]] = {}
    captured = history.plugin_entries_between(scope, Capture, start, end)
    for entry in (*captured, *history.user_entries_between(scope, start, end)):
        key = entry.ref.kind, entry.ref.id
        if (activity := _activity(entry, day)) and entry.after:
            figure, verb = activity
            activities[key] = figure, f"{verb}: {capitalize(entry.after.label)}"
            figures[figure] += 1
        elif entry.after is None and key in activities and activities[key][0].startswith("new"):
            del activities[key]
    lines += [line for _, line in sorted(activities.values(), key=lambda activity: activity[0])]
    more = [f"…and {len(lines) - _MAX_LINES} more."] if len(lines) > _MAX_LINES else []
    return JournalEntry(day=day, lines=(*lines[:_MAX_LINES], *more), figures=dict(+figures))


def entry_for(scope: Scope, day: date) -> JournalEntry:
    return next(iter(changes.find(scope, JournalEntry, day=day)), None) or _compose(scope, day)


def save_missing(scope: Scope, since: date) -> None:
    """Save an entry for each past day that has anything in it and no entry yet."""
    today = scope.local.today
    for days_ago in range(min((today - since).days, _MAX_DAYS_BACK), 0, -1):
        if (entry := entry_for(scope, today - timedelta(days=days_ago))).lines and not entry.id:
            changes.save(scope, entry)
