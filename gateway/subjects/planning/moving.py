"""The buttons that move what has slipped."""

from datetime import date, datetime
from typing import Literal

from gateway.base import Arguments, Call, Reply, say
from gateway.language.times.when import When
from gateway.registry import action
from store.changelog import changes
from store.errors import ActionError
from store.messages.wording import capitalize
from store.records import tasks
from store.records.base import Ref
from store.records.reminders import Reminder
from store.records.tasks import Task


class Move(Arguments):
    kind: Literal["tasks", "reminders"]
    id: int
    occurrence: datetime | None = None
    when: When | str | None = None


@action("planning.move", "write")
def move(call: Call, args: Move) -> Reply:
    """Ask when an overdue task or an unanswered reminder should be instead, and move that one time of it."""
    record = call.record(call.scope.kinds[args.kind], args.id)
    if args.when is None:
        is_timed = isinstance(record, Reminder) or getattr(record, "due_at", None)
        soon = {"In an hour": "in 1 hour"} if is_timed else {"Today": "today"}
        times = {**soon, "Tomorrow": "tomorrow", "Next Monday": "monday"}
        offers = (move.offer(label, once=True, **args.stored(when=when)) for label, when in times.items())
        return move.ask(args, "when", f"When should it be? ({capitalize(record.label)})", *offers)
    if isinstance(record, Reminder):
        return call.actions["reminders.snooze"](call, id=args.id, occurrence=args.occurrence, when=args.when)
    return call.actions["tasks.update"](call, id=args.id, when=args.when, which="one")


class MoveAll(Arguments):
    records: tuple[Ref, ...]
    to: date


def _is_as_listed(call: Call, ref: Ref) -> bool:
    record = changes.get_by_ref(call.scope, ref)
    if isinstance(record, Task):
        return not record.is_over and tasks.deadline(record, call.local) == ref.occurrence
    return isinstance(record, Reminder) and not (record.done_for == ref.occurrence or record.snoozes or record.paused)


@action("planning.move_all", "write")
def move_all(call: Call, args: MoveAll) -> Reply:
    """Move what a wrap-up listed as open to a day, except what has been done or moved since."""
    if args.to < call.local.today:
        raise ActionError("That day has passed, so I moved nothing. Say “wrap up my day” for a new list.")
    refs, when = [ref for ref in args.records if _is_as_listed(call, ref)], args.to.isoformat()
    moved = [move(call, **ref.model_dump(), when=when) for ref in refs]
    if not moved:
        return say("Those have all been done or moved already.")
    return Reply(tuple(reply.lines[0] for reply in moved), about=tuple(refs))
