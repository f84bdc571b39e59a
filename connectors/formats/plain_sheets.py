"""Reads a sheet of tasks or events as someone would type it, or as Notion and Outlook write theirs."""

import re
from datetime import date, datetime, time, timedelta

from connectors.formats import series, sheets
from connectors.formats.apps.todoist import SetDue
from connectors.formats.batch import Batch, EntryError, ImportItem, Progress, numbered
from connectors.formats.series import CalendarEntry, Moment
from connectors.formats.sheets import Row
from store.messages.wording import Local
from store.records.events import Event
from store.records.tasks import Priority, Status, Task
from store.text import clean_text, join_lines

_TASKS = ("task", "tasks", "taskname", "todo", "action", "chore")
_EVENTS = ("event", "eventname", "meeting", "appointment")
_TITLES = (*_TASKS, *_EVENTS, "title", "subject", "name", "what", "item")
_DUE = ("due", "duedate", "deadline", "dueby", "by")
_DAYS = ("startdate", "date", "day", "when")
_STARTS = ("starttime", "start", "time", "from")
_ENDS = ("endtime", "end", "finish", "until", "to")
_STATES = ("status", "done", "completed", "complete")
_PLACES = ("location", "place", "where", "venue", "room")
_DETAILS = ("notes", "note", "description", "details", "comments")
_PRIORITIES: dict[str, Priority] = {"high": "high", "urgent": "high", "1": "high", "p1": "high", "low": "low"}
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("done", "yes", "y", "x", "true", "complete", "completed", "✓", "✔", "✅"), "done"),
    **dict.fromkeys(("in progress", "doing", "started"), "in_progress"),
}
_LONGEST_CLOCK = len("12:00:00 AM")
_SPAN = re.compile(
    r"(?i)(?P<first>\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?) ?(?:-|–|to) ?(?P<last>\d\d?(?:[:.]\d\d)?) ?(?P<half>[ap]m)?"
)


def _are_events(names: set[str]) -> bool:
    is_of_tasks = not names.isdisjoint((*_TASKS, *_DUE))
    return not is_of_tasks and not names.isdisjoint((*_EVENTS, *_STARTS, *_PLACES))


def is_header(names: set[str]) -> bool:
    if names.isdisjoint(_TITLES):
        return False
    if _are_events(names):
        return not names.isdisjoint((*_DAYS, "start"))
    return not names.isdisjoint((*_TASKS, *_DUE, *_STATES))


def read(
    rows: list[Row], local: Local, set_due: SetDue, *, stated_day_first: bool | None, progress: Progress | None
) -> Batch:
    dates = ((row.line, row.first(name)) for row in rows for name in (*_DUE, *_DAYS, "enddate", "start", "end"))
    reader = _RowReader(local, set_due, day_first=sheets.is_day_first(dates, stated_day_first))
    batch, are_events = Batch(), any(_are_events(set(row.cells)) for row in rows[:20])
    for _, row in numbered([row for row in rows if not row.is_total], progress):
        try:
            if row.problem or not (title := clean_text(row.first(*_TITLES))):
                raise EntryError(row.problem or "it has no title")
            record = reader.event(row, title) if are_events else reader.task(row, title, batch.problems)
        except (EntryError, OverflowError) as error:
            batch.problems.append(f"Line {row.line}: {error}.")
        else:  # It is recognised by its words, since "Friday" is another day when the file is next imported.
            batch.items.append(ImportItem(record, sheets.key_of(title, row.first(*_DUE, *_DAYS), row.first(*_STARTS))))
    return batch


class _RowReader:
    def __init__(self, local: Local, set_due: SetDue, *, day_first: bool) -> None:
        self._local, self._set_due, self._day_first = local, set_due, day_first

    def _dated(self, task: Task, *cells: str) -> Task | None:
        words = (sheets.spell_out_dates(clean_text(cell), day_first=self._day_first) for cell in cells if cell)
        return self._set_due(task, " ".join(words))

    def task(self, row: Row, title: str, problems: list[str]) -> Task:
        task = Task(
            title=title,
            details=clean_text(row.first(*_DETAILS)) or None,
            list=clean_text(row.first("list", "project", "category")).lower() or None,
            priority=_PRIORITIES.get(row.keyword("priority"), "medium"),
        )
        status = _STATUSES.get(row.first(*_STATES).casefold(), "todo")
        day = row.first(*_DUE, *_DAYS)
        dated = self._dated(task, day, _as_clock(row.first("time", "duetime"))) if day else task
        if dated is None:
            problems.append(f"Line {row.line}: “{day[:40]}” is not a date that I can read, so the task has none.")
        return (dated or task.but(details=join_lines(task.details, clean_text(f"Due: {day}")))).but(status=status)

    def _moment(self, day: str, clock: str) -> Moment:
        dated = self._dated(Task(title=""), day, _as_clock(clock)) if day or clock else None
        if dated is None or dated.schedule or not (due := dated.due):
            raise EntryError(f"“{f'{day} {clock}'.strip()[:40]}” is not a date that I can read")
        return due.astimezone(self._local.zone) if isinstance(due, datetime) else due

    def event(self, row: Row, title: str) -> Event:
        is_all_day = row.keyword("alldayevent") == "true" or row.keyword("time") == "allday"
        begins, *span_end = ("",) if is_all_day else _times(row.first(*_STARTS))
        ends = "" if is_all_day else row.first(*_ENDS) or "".join(span_end)
        start = self._moment(row.first(*_DAYS), begins)
        entry = CalendarEntry(
            start=start,
            end=self._end(start, row.first("enddate"), ends),
            title=title,
            location=row.first(*_PLACES),
            description=row.first(*_DETAILS),
        )
        return series.build_event(entry).but(source="import")

    def _end(self, start: Moment, day: str, clock: str) -> Moment:
        if not isinstance(start, datetime):
            last: date = self._moment(day or clock, "") if day or clock else start
            return datetime.combine(last, time()).date() + timedelta(days=1)
        if not clock:
            return start + timedelta(hours=1)
        end = self._moment(day or ("" if len(clock) > _LONGEST_CLOCK else start.date().isoformat()), clock)
        if not isinstance(end, datetime):
            raise EntryError("its end has no time of day")
        return end if end > start else end + timedelta(days=1)


def _times(cell: str) -> tuple[str, ...]:
    """Split "9:00-10:30" into its two times. In "2-3pm" the first takes the second's half of the day, if it can."""
    if not (span := _SPAN.fullmatch(cell)):
        return (cell,)
    first_hour, last_hour = (int(re.split(r"\D", span[name])[0]) % 12 for name in ("first", "last"))
    shared = span["half"] if span["half"] and span["first"][-1].isdigit() and first_hour <= last_hour else ""
    return span["first"] + shared, span["last"] + (span["half"] or "")


def _as_clock(cell: str) -> str:
    """Put a time so that it can be nothing else. A spreadsheet adds seconds."""
    if not cell or len(cell) > _LONGEST_CLOCK:
        return cell
    return "at " + re.sub(r"(?<=:\d\d):00", "", cell)
