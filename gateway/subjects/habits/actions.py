"""Logging something that was done, with or without a reminder for it."""

from dataclasses import replace
from datetime import date, datetime, time

from pydantic import Field

from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.language import medicine
from gateway.language.intents import Target
from gateway.references import resolve
from gateway.registry import action
from gateway.subjects.habits import matching
from routines.memory.habits import Habit
from store.changelog import changes, history
from store.messages.model import Offer
from store.patches import wall_start
from store.records import activities, reminders, tasks
from store.records.activities import Activity, ActivityPatch
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.time.schedules import day_start, instant
from store.values import Internal


class Log(Arguments):
    name: str = Field(min_length=1, max_length=200, description="The habit, such as “run” or “take paracetamol”.")
    text: str | None = Field(None, description="What was done, with any amount.")
    at: datetime | date | None = Field(None, description="A wall time or a day, if it was not just now.")
    near: Internal[time | None] = None
    """The usual hour of the part of the day that was said, which tells the morning's dose from the evening's."""
    known_only: Internal[bool] = False
    """The words are a log only if they name something that has been logged before."""

    def patch(self, call: Call) -> ActivityPatch:
        at = wall_start(self.at.replace(tzinfo=None), call.local.zone) if isinstance(self.at, datetime) else self.at
        return ActivityPatch.of(at=at, details=self.text if self.text != self.name else None)


@action("habits.log", "write", tool=True)
def log(call: Call, args: Log) -> Reply:
    """Log something that the user has done, such as a run or a dose. If a series asks for it, that is ticked off."""
    said = args.text or args.name
    found = matching.find(call, said) or matching.find(call, args.name)
    habit = found[0] if len(found) == 1 else None
    named = resolve.resolve(call, Target(words=said), [Task.KIND, Reminder.KIND]).sure
    one_offs = [hit.record for hit in named if not getattr(getattr(hit.record, "schedule", None), "rrule", None)]
    if args.known_only and not one_offs and (reply := _not_a_dose(call, said)):
        return reply
    is_others = args.known_only and (habit is None or habit.series or one_offs)
    if is_others or (found[1:] and any(one.series for one in found)):
        raise NoMatchError(say("I have no log of that."))
    if habit and habit.series:
        return _tick_off(call, habit, args)
    entry = call.create(Activity, args.patch(call).but(title=habit.name if habit else args.name), activities.create)
    ticked = [call.actions[f"{one.KIND}.complete"](call, id=one.id).lines[0] for one in one_offs if not one_offs[1:]]
    streak = matching.find(call, entry.title)[0].streak if habit else None
    run = f"{streak} in a row." if streak and not streak.startswith("1 ") else None
    return say(f"Logged: {entry.describe(call.local)}", run, *ticked, about=(entry,))


def _not_a_dose(call: Call, said: str) -> Reply | None:
    """Answer "collected my metformin", which a looser reading would take for the dose."""
    verb, _, rest = said.lower().partition(" ")
    if medicine.is_taking(verb) or any(habit.series for habit in matching.find(call, said) if verb[:4] in habit.name):
        return None
    taken = (habit for habit in matching.find(call, rest) if habit.series and medicine.is_habit(habit.name))
    if (habit := next(taken, None)) is None:
        return None
    offers = (
        Offer("I took it too", "habits.log", {"name": habit.name}, once=True),
        Offer("Save as a note", "notes.create", {"text": said}, once=True),
    )
    return say(f"That isn't taking it, so I haven't ticked off “{habit.name}”.", offers=offers)


def _time_meant(call: Call, habit: Habit, args: Log, day: date) -> tuple[Reminder, datetime] | None:
    """Choose among the times that a habit's reminders have on a day: the nearest to any that was said."""
    local, by_id = call.local, {one.id: one for one in habit.series if isinstance(one, Reminder)}
    logged = [entry for entry in habit.entries if entry.day == day and entry.reminder_id in by_id]
    past = [(by_id[entry.reminder_id or 0], entry.due, entry.outcome) for entry in logged if entry.due]
    start, end = max(call.sent_at, day_start(day, local.zone)), local.day_end(day)
    coming = [(one, one.occurrence_at(at)) for one in by_id.values() for at in reminders.firings(one, start, end)]
    if clock := args.at.time() if isinstance(args.at, datetime) else args.near:
        moment, times = instant(datetime.combine(day, clock), local.zone), [*(one[:2] for one in past), *coming]
        return min(times, key=lambda pair: abs(pair[1] - moment), default=None)
    unanswered = [(one, due) for one, due, outcome in past if outcome == "missed"]
    if day < call.as_sent.today:
        return next(reversed(unanswered), None)
    times = [*(one[:2] for one in past[-1:]), *coming] if habit.series[1:] else []
    return min(times, key=lambda pair: abs(pair[1] - call.sent_at) * (3 if pair[1] > call.sent_at else 1), default=None)


def _tick_off(call: Call, habit: Habit, args: Log) -> Reply:
    """Tick off the time of a series that is meant, with the time and the words that were said."""
    today, before, patch = call.as_sent.today, changes.last_sequence(call.scope), args.patch(call)
    day = args.at.date() if isinstance(args.at, datetime) else args.at or today
    series, occurrence = _time_meant(call, habit, args, day) or (habit.series[0], None)
    if day < today and isinstance(series, Task) and series.due and call.local.date_of(series.due) <= day:
        occurrence = tasks.deadline(series, call.local)
    if day < today and occurrence is None:
        link = {"reminder_id" if isinstance(series, Reminder) else "task_id": series.id}
        entry = call.create(Activity, patch.but(title=habit.name, **link), activities.create)
        return say(f"Logged: {entry.describe(call.local)}", about=(entry,))
    reply = call.actions[f"{series.KIND}.complete"](call, id=series.id, occurrence=occurrence)
    written = (entry.after for entry in history.entries_after(call.scope, before))
    for entry in (one for one in written if isinstance(one, Activity) and one.outcome == "done"):
        activities.update(call.scope, entry, patch)
    return replace(reply, topic=series.KIND)
