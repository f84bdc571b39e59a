"""What was not done in time: overdue tasks, and reminders that went off and got no answer."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from store.changelog import changes
from store.db.scope import Scope
from store.messages import notices
from store.messages.lists import ListItem, list_item
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.records import activities, tasks
from store.records.base import Ref
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.text import first_line
from store.time.schedules import day_start

_MAX_LABEL = 18
_USUALLY_TICKED_WITHIN = timedelta(days=7)


@dataclass(frozen=True)
class Slipped:
    record: Task | Reminder
    row: ListItem
    occurrence: datetime | None
    can_move: bool = True

    @property
    def offers(self) -> list[Offer]:
        kind, name = self.record.KIND, first_line(capitalize(self.record.title), _MAX_LABEL)
        which = {"id": self.record.id, "occurrence": self.occurrence}
        done, move = Offer(f"Done: {name}", f"{kind}.complete", which, alone=True), {"kind": kind, **which}
        return [done, Offer(f"Move: {name}", "planning.move", move, alone=True)] if self.can_move else [done]


def of_task(scope: Scope, task: Task) -> Slipped:
    return Slipped(task, list_item(task, scope.local), tasks.deadline(task, scope.local))


def unanswered(scope: Scope, day: date) -> list[Slipped]:
    """List the reminders that went off on a day, and were neither ticked off nor put off. Of a series, the last."""
    local = scope.local
    sent = notices.between(scope, "reminder", day_start(day, local.zone), local.day_end(day))
    latest = {ref.id: ref for notice in sent for ref in notice.message.about if ref.kind == Reminder.KIND}
    return list(filter(None, (_unanswered(scope, ref, day) for ref in latest.values())))


def _unanswered(scope: Scope, ref: Ref, day: date) -> Slipped | None:
    local, reminder, due = scope.local, changes.get(scope, Reminder, ref.id), ref.occurrence
    if reminder is None or due is None or reminder.event_id or reminder.snoozes or reminder.paused:
        return None
    row = ListItem(f"⏰ {capitalize(reminder.title)} · was {local.when(due)}", ref)
    if reminder.schedule.repeat is None:
        return None if reminder.done_for or reminder.next_at else Slipped(reminder, row, due)
    entry = activities.for_time(scope, reminder, due)
    if entry is None or entry.outcome != "missed" or reminder.schedule.repeat.is_subdaily:
        return None
    next_day = local.day_end(day + timedelta(days=1))
    if not any(reminder.schedule.between(local.day_end(day), next_day)):
        return Slipped(reminder, row, due)
    # Moved to a day that has its own, it would be a double dose. And one that is never ticked off has not slipped.
    is_usually_ticked = reminder.done_for and due - reminder.done_for <= _USUALLY_TICKED_WITHIN
    return Slipped(reminder, row, due, can_move=False) if is_usually_ticked else None
