"""Logging something that was done, with or without a reminder for it."""

from dataclasses import replace
from datetime import date, datetime

from pydantic import Field

from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.language.intents import Target
from gateway.references import resolve
from gateway.registry import action
from gateway.subjects.habits import matching
from routines.memory.habits import Habit
from store.changelog import changes, history
from store.patches import Start, wall_start
from store.records import activities
from store.records.activities import Activity, ActivityPatch
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.values import Internal

_NOT_A_LOG = "I have no log of that."


class Log(Arguments):
    name: str = Field(min_length=1, max_length=200, description="The habit, such as “run” or “take paracetamol”.")
    text: str | None = Field(None, description="What was done, with any amount.")
    at: datetime | date | None = Field(None, description="A wall time or a day, if it was not just now.")
    known_only: Internal[bool] = False
    """The words are a log only if they name something that has been logged before."""


@action("habits.log", "write", tool=True)
def log(call: Call, args: Log) -> Reply:
    """Log something that the user has done, such as a run or a dose. If a series asks for it, that is ticked off."""
    found = matching.find(call, args.text or args.name) or matching.find(call, args.name)
    habit = found[0] if len(found) == 1 else None
    if (args.known_only and (habit is None or habit.series)) or (found[1:] and any(one.series for one in found)):
        raise NoMatchError(say(_NOT_A_LOG))
    at: Start | None = (
        wall_start(args.at.replace(tzinfo=None), call.local.zone) if isinstance(args.at, datetime) else args.at
    )
    patch = ActivityPatch.of(at=at, details=args.text if args.text != args.name else None)
    if habit and habit.series:
        return _tick_off(call, habit, args, patch)
    one_offs = resolve.resolve(call, Target(words=args.text or args.name), [Task.KIND, Reminder.KIND]).sure
    if len(one_offs) == 1 and args.known_only:
        raise NoMatchError(say(_NOT_A_LOG))
    entry = call.create(Activity, patch.but(title=habit.name if habit else args.name), activities.create)
    ticked = (
        call.actions[f"{one_offs[0].record.KIND}.complete"](call, id=one_offs[0].record.id).lines
        if len(one_offs) == 1
        else ()
    )
    streak = matching.find(call, entry.title)[0].streak if habit else None
    run = f"{streak} in a row." if streak and not streak.startswith("1 ") else None
    return say(f"Logged: {entry.describe(call.local)}", run, *ticked, about=(entry,))


def _tick_off(call: Call, habit: Habit, args: Log, patch: ActivityPatch) -> Reply:
    """Tick off a series' open time on the day that is meant, with the time and the words that were said."""
    today, before = call.as_sent.today, changes.last_sequence(call.scope)
    day = args.at.date() if isinstance(args.at, datetime) else args.at or today
    unanswered = [entry for entry in habit.between("missed", day, day) if entry.reminder_id]
    series = min(
        habit.series,
        key=lambda one: not (unanswered and one.id == unanswered[-1].reminder_id and isinstance(one, Reminder)),
    )
    if (
        day < today
        and not unanswered
        and not (isinstance(series, Task) and series.due and call.local.date_of(series.due) <= day)
    ):
        link = {"reminder_id" if isinstance(series, Reminder) else "task_id": series.id}
        entry = call.create(Activity, patch.but(title=habit.name, **link), activities.create)
        return say(f"Logged: {entry.describe(call.local)}", about=(entry,))
    occurrence = unanswered[-1].due if unanswered and (day < today or habit.series[1:]) else None
    reply = call.actions[f"{series.KIND}.complete"](call, id=series.id, occurrence=occurrence)
    written = (entry.after for entry in history.entries_after(call.scope, before))
    for entry in (one for one in written if isinstance(one, Activity) and one.outcome == "done"):
        activities.update(call.scope, entry, patch)
    return replace(reply, topic=series.KIND)
