"""Each habit's month, as data for the page and for programs."""

from calendar import monthrange
from collections import defaultdict
from datetime import date

from gateway.base import Call
from gateway.registry import query
from gateway.resources import Cursor
from routines.memory import habits
from routines.memory.habits import Habit
from store.patches import Day
from store.records.base import Shape


class Month(Cursor):
    day: Day | None = None


def _shape(call: Call, habit: Habit, first: date, last: date) -> Shape:
    days, today = defaultdict[date, set[str]](set), call.local.today
    for entry in (entry for entry in habit.entries if first <= entry.day <= last):
        days[entry.day].add("open" if entry.outcome == "missed" and entry.day == today else entry.outcome)

    def verdict(outcomes: set[str]) -> str:
        is_partial = "done" in outcomes and outcomes & {"missed", "open"}
        return "partly" if is_partial else next(one for one in ("done", "missed", "open", "skipped") if one in outcomes)

    latest = [entry.shape(call.local) for entry in habit.between("done", first, last)[-3:][::-1]]
    verdicts = {day.isoformat(): verdict(outcomes) for day, outcomes in days.items()}
    return {"name": habit.name, "summary": habit.summary(first, last), "days": verdicts, "latest": latest}


@query("habits.month", http="/habits", mcp="habits")
def month(call: Call, args: Month) -> Shape:
    """List the habits, each with what became of it on each day of a month: by default, this one."""
    day, known = args.day or call.local.today, habits.list_all(call.scope)
    first, last = day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
    shown = known[args.cursor : args.cursor + args.limit]
    return args.page([_shape(call, habit, first, last) for habit in shown], len(known))
