"""Questions whose answer is a record's time: how long until it is, and when it last happened."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from gateway.base import Arguments, Call, NoMatchError, Reply, say
from gateway.language.intents import Target
from gateway.language.times.when import When
from gateway.references import names, resolve
from gateway.registry import action
from gateway.subjects.people.actions import next_birthday
from store.changelog import changes, history
from store.messages.wording import Due, capitalize, format_minutes, pluralize
from store.records import events
from store.records.base import Record
from store.records.events import Event
from store.records.notes import Note
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.search import index, similarity

_PLANS = (Event.KIND, Task.KIND, Reminder.KIND)
_MOST_SEARCHED = 50
_LOOK_BACK = timedelta(days=400)


class Dated(Arguments):
    target: Target
    when: When | None = None
    """A day that is asked about in the place of a record."""


@action("items.countdown", "read")
def countdown(call: Call, args: Dated) -> Reply:
    """Say how long it is until something."""
    hits = resolve.resolve(call, args.target, _PLANS).sure if args.target.words else []
    coming = [(due, hit.record) for hit in hits if (due := _next_time(call, hit.record))]
    if coming:
        due, record = min(coming, key=lambda pair: call.local.date_of(pair[0]))
        return replace(say(_wait(call, due), record.describe(call.local), about=(record,)), topic=record.KIND)
    day = next_birthday(call, args.target.words or "") or (args.when.as_said(call.local) if args.when else None)
    if day is None:
        raise NoMatchError(say(f"I have no date for “{args.target.said}”."))
    return replace(say(_wait(call, day), capitalize(call.local.when(day))), topic=Event.KIND)


def _next_time(call: Call, record: Record) -> Due | None:
    if not isinstance(record, Event):
        return record.planned_for
    if (occurrence := events.next_occurrence(call.scope, record)) is None:
        return None
    return occurrence.days(call.local)[0] if record.all_day else occurrence.start


def _wait(call: Call, due: Due) -> str:
    days = (call.local.date_of(due) - call.local.today).days
    if isinstance(due, datetime) and timedelta() < due - call.sent_at < timedelta(days=1):
        return f"In {format_minutes(-((call.sent_at - due) // timedelta(minutes=1)))}."
    if days <= 0:
        return "It is today." if days == 0 else f"It was {pluralize(-days, 'day')} ago."
    weeks = " and ".join(pluralize(count, unit) for count, unit in ((days // 7, "week"), (days % 7, "day")) if count)
    return f"In {pluralize(days, 'day')}{f' ({weeks})' if days >= 14 else ''}."


@action("items.last_time", "read")
def last_time(call: Call, args: Dated) -> Reply:
    """Say when something was last done, noted or held."""
    words = args.target.words or ""
    refs = index.matching(call.scope, similarity.keywords(words), (*_PLANS, Note.KIND), _MOST_SEARCHED, every=False)
    records = (record for ref in refs if (record := changes.get_by_ref(call.scope, ref)))
    past = [(at, record) for record in records if names.is_about(words, record) and (at := _happened_at(call, record))]
    if not past:
        raise NoMatchError(say(f"I have no record of “{args.target.said}” having happened."))
    at, record = max(past, key=lambda pair: pair[0])
    verb = "noted" if isinstance(record, Note) else "on" if isinstance(record, Event) else "done"
    shown: date | datetime = at.date() if isinstance(record, Event) and record.all_day else at
    line = record.describe(call.local) if isinstance(record, Note) else capitalize(record.label)
    return replace(say(f"Last {verb} {call.local.when(shown)}:", line, about=(record,)), topic=record.KIND)


def _happened_at(call: Call, record: Record) -> datetime | None:
    if isinstance(record, Note):
        return record.written_at
    if isinstance(record, Event):
        past = None
        for occurrence in record.ending_after(
            min(call.sent_at - _LOOK_BACK, record.last_at or call.sent_at) - timedelta(days=1)
        ):
            if occurrence.start > call.sent_at:
                break
            past = occurrence.start
        return past
    entries = history.for_record(call.scope, record.ref)
    return max((entry.at for entry in entries if _is_finishing(entry.before, entry.after)), default=None)


def _is_finishing(before: Record | None, after: Record | None) -> bool:
    if isinstance(before, Reminder) and isinstance(after, Reminder):
        return after.done_for not in (None, before.done_for)
    if not (isinstance(before, Task) and isinstance(after, Task)) or before.is_over:
        return False
    is_rolled_on = after.rrule and after.due != before.due and (after.schedule == before.schedule or _counts(after))
    return after.is_over or bool(is_rolled_on)


def _counts(task: Task) -> bool:
    return task.schedule is not None and task.schedule.from_completion
