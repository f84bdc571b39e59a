"""Habits: the log of activities, gathered under the reminder, task or name that each belongs to."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from sqlalchemy import or_

from store.changelog import changes, outside
from store.db.scope import Scope
from store.messages.wording import join_dotted, pluralize
from store.queries import task_queries
from store.records import activities, tasks
from store.records.activities import TABLE, Activity, Outcome
from store.records.base import Ref
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.search import similarity

_MOST_ENTRIES = 3000
_TIMES = {1: "once", 2: "twice"}
_DAY = timedelta(days=1)


@dataclass
class Habit:
    scope: Scope
    name: str
    series: list[Reminder | Task] = field(default_factory=list)
    """What asks for it. Two reminders of one name, for morning and evening, are one habit."""
    titles: set[str] = field(default_factory=set)
    """The titles of its entries that belong to no present series."""

    @property
    def is_outside(self) -> bool:
        """Whether its name is someone else's words."""
        return bool(outside.among(self.scope, (one.ref for one in (*self.series, *self.entries[-1:]))))

    @cached_property
    def entries(self) -> list[Activity]:
        """Its latest entries up to today, oldest first. An open task's earlier times count as missed."""
        local, columns = self.scope.local, TABLE.c
        is_its = or_(
            columns.title.in_(self.titles) & (columns.user_id == self.scope.user_id),
            columns.reminder_id.in_([one.id for one in self.series if isinstance(one, Reminder)]),
            columns.task_id.in_([one.id for one in self.series if isinstance(one, Task)]),
        )
        is_so_far = (columns.day <= local.today) | (columns.outcome == "done")  # Over the date line, a day comes twice.
        query = self.scope.select(TABLE, is_its, is_so_far).order_by(columns.day.desc())
        entries = changes.load(self.scope, Activity, query.limit(_MOST_ENTRIES))
        for task in (one for one in self.series if isinstance(one, Task)):
            times = (due for due in tasks.times_so_far(task, local) if due <= local.now)
            entries += [activities.missed(local, task, due) for due in times]
        return sorted(entries, key=lambda entry: (entry.day, entry.due or entry.at or local.now, entry.id))

    @property
    def ref(self) -> Ref | None:
        """What "it" means for it: its series, or else its last entry."""
        return next((record.ref for record in (*self.series, *self.entries[-1:])), None)

    def between(self, outcome: Outcome, first: date, last: date) -> list[Activity]:
        return [entry for entry in self.entries if entry.outcome == outcome and first <= entry.day <= last]

    def count(self, outcome: Outcome, first: date, last: date) -> int:
        return len(self.between(outcome, first, last))

    @property
    def last_done(self) -> Activity | None:
        return next((entry for entry in reversed(self.entries) if entry.outcome == "done"), None)

    @cached_property
    def _runs(self) -> list[list[date]]:
        """The days of each run with no miss, the present run last. A skip breaks none, and today is not over yet."""
        runs: list[list[date]] = [[]]
        today, is_asked_for = self.scope.local.today, any(entry.due for entry in self.entries)
        for entry in self.entries:
            has_gap = not is_asked_for and runs[-1] and entry.day - runs[-1][-1] > _DAY
            if has_gap or (entry.outcome == "missed" and entry.day < today):
                runs.append([])
            if entry.outcome == "done" and entry.day not in runs[-1][-1:]:
                runs[-1].append(entry.day)
        has_lapsed = not is_asked_for and runs[-1] and today - runs[-1][-1] > _DAY
        return [*runs, []] if has_lapsed else runs

    @property
    def streak(self) -> str | None:
        return _describe_run(self._runs[-1])

    @property
    def best_streak(self) -> str | None:
        return _describe_run(max(self._runs, key=len))

    def summary(self, first: date, last: date) -> str:
        """Word some days of it, such as "done 5 of 7 · 1 skipped · 4 days in a row"."""
        done, skipped = self.count("done", first, last), self.count("skipped", first, last)
        missed = self.count("missed", first, min(last, self.scope.local.today - _DAY))
        if not (done or skipped or missed):
            return ""
        tally = f"done {done} of {done + missed}" if missed else f"done {_TIMES.get(done, f'{done} times')}"
        streak = f"{self.streak} in a row" if self._runs[-1][1:] else None
        return join_dotted(tally, f"{skipped} skipped" if skipped else None, streak)


def _describe_run(days: list[date]) -> str | None:
    is_daily = all(later - earlier == _DAY for earlier, later in pairwise(days))
    return pluralize(len(days), "day" if is_daily else "time") if days else None


def list_all(scope: Scope) -> list[Habit]:
    """List every repeating reminder and task, and all else that has been logged, by name."""
    habits: dict[tuple[str, ...], Habit] = {}

    def named(title: str) -> Habit:
        return habits.setdefault(tuple(map(similarity.stem, similarity.keywords(title))), Habit(scope, title))

    series: list[Reminder | Task] = [
        one for one in Reminder.current(scope) if one.schedule.rrule and one.is_for(scope.user_id)
    ]
    series += task_queries.repeating(scope)
    for record in series:
        named(record.title).series.append(record)
    present = {(record.KIND, record.id) for record in series}
    logged = (
        scope.select(TABLE, TABLE.c.user_id == scope.user_id)
        .with_only_columns(TABLE.c.title, TABLE.c.reminder_id, TABLE.c.task_id)
        .distinct()
    )
    for title, reminder_id, task_id in scope.connection.execute(logged):
        if present.isdisjoint({(Reminder.KIND, reminder_id), (Task.KIND, task_id)}):
            named(title).titles.add(title)
    return sorted(habits.values(), key=lambda habit: habit.name.casefold())
