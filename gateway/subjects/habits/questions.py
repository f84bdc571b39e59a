"""Whether, when and how often a habit was kept."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import Field

from gateway import timing
from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.language.commands import Command
from gateway.language.intents import Target
from gateway.references import names, resolve
from gateway.references.paging import Paged, paginate
from gateway.registry import action
from gateway.subjects.habits import matching
from routines.memory import habits
from routines.memory.habits import Habit
from store.changelog import history
from store.messages.lists import ListItem
from store.messages.model import Offer
from store.messages.wording import Due, Local, capitalize, join_dotted, join_words, pluralize
from store.records import tasks
from store.records.activities import JUST_BEFORE, Activity
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.text import first_line
from store.values import Internal

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_MOST_HABITS, _MOST_TIMES = 8, 10


class Ask(Arguments):
    text: str = Field(description="The habit, in a word or two.")
    with_remarks: Internal[str] = ""
    """The telling words of the whole message, for a question whose own name no habit."""
    mode: Literal["done", "last", "streak", "missed", "count"] = "done"
    first: date | None = None
    last: date | None = None


def _when(entry: Activity, local: Local) -> str:
    at = entry.at if entry.outcome == "done" else entry.due
    return local.when(at if at and local.date_of(at) == entry.day else entry.day)


def _last_line(habit: Habit, local: Local) -> str:
    if (last := habit.last_done) is None:
        return "It has never been ticked off."
    is_late = last.at and local.date_of(last.at) != last.day
    ticked = f"ticked off {local.when(last.at)}" if last.at and is_late else None
    return join_dotted(f"Last done {_when(last, local)}", ticked, last.details)


def _next_due(habit: Habit, local: Local) -> Due | None:
    times = [time for one in habit.series if (time := one.wakes_at if isinstance(one, Reminder) else one.due)]
    return min(times, key=lambda time: (local.date_of(time), local.iso(time)), default=None)


def _today(habit: Habit, local: Local) -> list[str]:
    """Answer for today. Any doubt is spelt out, since a wrong "not yet" means a double dose."""
    today = [entry for entry in habit.entries if entry.day == local.today]
    if habit.last_done and habit.last_done.day > local.today:  # Over the date line, this day has come round again.
        return [f"Yes, {local.when(habit.last_done.at or local.today)}."]
    done, latest = [entry for entry in today if entry.outcome == "done"], today[-1] if today else None
    clocks = [local.clock(entry.at) for entry in done if entry.at][-_MOST_TIMES:]
    at, coming, last = f", at {join_words(clocks)}" if clocks else "", _next_due(habit, local), habit.last_done
    is_due_today = coming is not None and local.date_of(coming) <= local.today
    clock = local.clock(coming) if is_due_today and isinstance(coming, datetime) and coming > local.now else None
    next_line = [f"The next is {local.when(coming)}."] if coming else []
    if latest and latest.outcome == "missed" and latest.due:
        if done:
            return [f"Not the {local.clock(latest.due)} one yet.", f"An earlier one was done{at}."]
        return ["Not yet.", f"It was due at {local.clock(latest.due)}. {_last_line(habit, local)}"]
    if done:
        return [f"Yes{at}.", *([f"The next is at {clock}."] if clock else ())]
    if latest:
        return ["No, you skipped it today.", _last_line(habit, local)]
    if last and last.at and last.due and local.now - last.due < JUST_BEFORE:  # Midnight or a flight came between.
        return [f"Yes, {local.when(last.at)}.", *next_line]
    if habit.series and not is_due_today:
        return ["No, and none is due today.", _last_line(habit, local), *next_line]
    return ["Not yet.", f"{f'It is due at {clock}. ' if clock else ''}{_last_line(habit, local)}"]


def _answer(habit: Habit, args: Ask, local: Local) -> list[str]:
    """Word the answer, its verdict first."""
    last = args.last or local.today
    first = args.first or (local.today if args.mode == "done" else local.today - _WEEK + _DAY)
    days = timing.describe_days(first, last, local) if args.first else "the last 7 days"
    done = habit.between("done", first, last)
    if args.mode == "streak":
        best = f"Your longest is {habit.best_streak}." if habit.best_streak != habit.streak else None
        return [
            f"{habit.streak} in a row." if habit.streak else "No streak just now.",
            best or _last_line(habit, local),
        ]
    if args.mode == "missed":
        gaps = [entry for entry in habit.entries if entry.outcome != "done" and first <= entry.day <= last]
        words = (
            "skipped" if one.outcome == "skipped" else "not yet" if one.day == local.today else None for one in gaps
        )
        lines = [join_dotted(capitalize(_when(one, local)), word) for one, word in zip(gaps, words, strict=True)]
        missed = habit.count("missed", first, min(last, local.today - _DAY))
        return [f"{missed or 'None'} missed ({days}).", *lines[-_MOST_TIMES:]]
    if args.mode == "last" and not (args.first and done):
        return [_last_line(habit, local)]
    if first == last == local.today:
        return _today(habit, local)
    times = [join_dotted(capitalize(_when(entry, local)), entry.details) for entry in done[-_MOST_TIMES:]]
    if args.mode == "count":
        return [f"{capitalize(habit.summary(first, last) or 'not once')} ({days}).", *times]
    verdict = (
        f"Yes, {pluralize(len(done), 'time')}." if done[1:] else "Yes." if done else f"Not that I know of ({days})."
    )
    return [verdict, *(times or [_last_line(habit, local)])]


def _done_buttons(habit: Habit, local: Local, label: str) -> list[Offer]:
    """Offer to tick off today's open time."""
    latest = habit.entries[-1] if habit.entries else None
    if not (latest and latest.outcome == "missed" and latest.day == local.today):
        return []
    series = next(
        (one for one in habit.series if one.id == (latest.task_id if isinstance(one, Task) else latest.reminder_id)),
        None,
    )
    occurrence = tasks.deadline(series, local) if isinstance(series, Task) else latest.due
    return (
        [Offer(label, f"{series.KIND}.complete", {"id": series.id, "occurrence": occurrence}, alone=True)]
        if series
        else []
    )


@action("habits.ask", "read", tool=True)
def ask(call: Call, args: Ask) -> Reply:
    """Say whether or when a repeating reminder, a repeating task or a logged activity was done, missed or kept up."""
    local, found = call.as_sent, matching.find(call, args.text) or matching.find(call, args.with_remarks)
    if not (args.text or args.with_remarks) and args.mode == "streak":
        return list_(call)
    others = resolve.resolve(call, Target(words=args.text), [Task.KIND]).sure if found else []
    is_one_off = any(
        isinstance(hit.record, Task)
        and not hit.record.rrule
        and (fit := names.fit(args.text, hit.record))
        and fit.level == names.EXACT
        for hit in others
    )
    if (
        not found
        or is_one_off
        or (args.mode == "last" and not any(habit.last_done for habit in found) and _was_done_before(call, found))
    ):
        raise NoMatchError(say("I have no log of that."))
    lines, offers = [], []
    for habit in found[:_MOST_HABITS]:
        verdict, *more = _answer(habit, args, local)
        name = capitalize(habit.name)
        lines += [f"{name}: {verdict}", *more] if found[1:] else [verdict, *more, f"🔁 {name}"]
        offers += _done_buttons(habit, local, f"Done: {first_line(name, 24)}" if found[1:] else "Done")
    about = tuple(habit.series[0] for habit in found[:_MOST_HABITS] if habit.series)
    reply = replace(say(*lines, offers=tuple(offers), about=about), topic=about[0].KIND if about else None)
    return replace(reply, outside=any(habit.is_outside for habit in found))


def _was_done_before(call: Call, found: list[Habit]) -> bool:
    """Whether the change log may know more, as it does of what was ticked off before there was a log of habits."""
    return any(history.for_record(call.scope, one.ref)[1:] for habit in found for one in habit.series)


@action("habits.list", "read", tool=True, commands=(Command("habits"),))
def list_(call: Call, args: Paged) -> Reply:
    """List the habits, each with its last seven days."""
    today, known = call.local.today, habits.list_all(call.scope)
    summaries = ((habit, habit.summary(today - _WEEK + _DAY, today)) for habit in known)
    rows = [
        ListItem(f"🔁 {capitalize(habit.name)} · {text or 'nothing this week'}", habit.ref) for habit, text in summaries
    ]
    if not rows:
        return say("No habits yet. Set a repeating reminder, or tell me what you did: “ran 5k”.")
    reply = paginate("Habits, in the last 7 days", rows, list_.name, args)
    return replace(reply, outside=any(habit.is_outside for habit in known))
