"""The weekly review, and the review of one subject."""

from datetime import timedelta
from itertools import groupby

from routines import agenda, catalog, predictions
from routines.agenda import Entry
from routines.briefs import writing
from routines.briefs.writing import Written, capped, entries
from routines.detectors import out_of_touch
from routines.outlook import Outlook
from store import changes, events, history, notes, people, tasks
from store.messages import Offer
from store.records import Brief, BriefKind, Capability, Event, Link, Note, Occurrence, Person, Record, Reminder, Task
from store.wording import headline

_WEEK = timedelta(days=7)
_LONG = 15


def _blank(outlook: Outlook, kind: BriefKind, capability: Capability, topic: str | None) -> Brief:
    today = outlook.local.today
    title = f"{catalog.titled(capability, topic)} · {outlook.local.date(today)}"
    return Brief(key=writing.key(kind, today, topic), kind=kind, title=title, content="", topic=topic)


def _done(outlook: Outlook, within: timedelta) -> list[Task]:
    """Not the shopping."""
    touched = {
        entry.ref.id for entry in history.by_the_user(outlook.scope, Task, outlook.now - within) if _finishes(entry)
    }
    found = (changes.get(outlook.scope, Task, task_id) for task_id in sorted(touched))
    return [task for task in found if task and task.status == "done" and not task.list]


def _finishes(entry: history.Entry) -> bool:
    return getattr(entry.after, "status", None) == "done" != getattr(entry.before, "status", None)


def _ticked(done: list[Task]) -> list[Entry]:
    return [Entry(f"☑ {headline(task.title)}", task.ref) for task in done]


def _each_series_once(outlook: Outlook, planned: list[Occurrence]) -> list[Entry]:
    by_event = groupby(sorted(planned, key=lambda one: one.event.id), key=lambda one: one.event.id)
    found = []
    for first, *others in sorted((list(its) for _, its in by_event), key=lambda its: its[0].start):
        more = f" (and {len(others)} more)" if others else ""
        found.append(Entry(agenda.describe_occurrence(first, outlook.local) + more, first.ref))
    return found


def weekly(outlook: Outlook, topic: str | None = None) -> Written | None:
    scope, local, now = outlook.scope, outlook.local, outlook.now

    def is_wanted(record: Record) -> bool:
        return topic is None or outlook.subject(topic).covers(record)

    last_day = local.today + _WEEK - timedelta(days=1)
    planned = [one for one in events.between(scope, now - _WEEK, local.day_end(last_day)) if is_wanted(one.event)]
    still_open = [task for task in tasks.unfinished(scope) if is_wanted(task) and (topic or task.due or not task.list)]
    overdue = [task for task in still_open if tasks.is_overdue(task, local)]
    due = [task for task in still_open if task.due and task not in overdue and local.date_of(task.due) <= last_day]
    added = {entry.ref.id for entry in history.by_the_user(scope, Link, now - _WEEK) if entry.before is None}
    links = (link for link_id in sorted(added) if (link := changes.get(scope, Link, link_id)) and is_wanted(link))
    birthdays = [
        Entry(f"🎂 {person.name} · {local.date(day)}", person.ref)
        for person in people.with_birthdays(scope, local.today, last_day)
        if (day := person.birthday_from(local.today)) and is_wanted(person)
    ]
    neglected = [
        Entry(f"👤 {person.name} · {out_of_touch.since(last, local)}", person.ref)
        for person, last in out_of_touch.overdue(outlook, by=last_day)
        if is_wanted(person)
    ]
    past = [one for one in planned if one.end <= now and not one.event.schedule.rrule]
    sections = {
        "Done this past week": capped(_ticked([task for task in _done(outlook, _WEEK) if is_wanted(task)])),
        "What was on": capped(_each_series_once(outlook, past)),
        "The next seven days": [
            *capped(_each_series_once(outlook, [one for one in planned if one.end > now]), _LONG),
            *birthdays,
        ],
        "Due": capped(entries(due, local), _LONG),
        "Overdue": capped(entries(overdue, local)),
        "Open, with no date": capped(entries((task for task in still_open if not task.due), local)),
        "People to get back to": capped(neglected),
        "New notes": capped(entries(filter(is_wanted, notes.written_since(scope, now - _WEEK)), local)),
        "Saved links": capped(entries(links, local)),
        "Predictions": [Entry(f"🔮 {score}", is_heading=False)]
        if not topic and (score := predictions.score(scope))
        else [],
    }
    offers = (
        Offer("Show the week", "agenda.show", {"when": "the next 7 days"}),
        Offer("Show my tasks", "tasks.list", {}),
    )
    return writing.written(scope, _blank(outlook, "weekly_review", "weekly-review", topic), "🗓", sections, offers)


def of_subject(outlook: Outlook, topic: str) -> Written | None:
    scope, local, subject = outlook.scope, outlook.local, outlook.subject(topic)
    still_open = [task for task in subject.all_of(Task) if task.status != "done"]
    still_open.sort(key=lambda task: (task.due is None, tasks.deadline(task, local) or local.now))
    coming = sorted(
        filter(None, (events.coming(scope, one) for one in subject.all_of(Event))), key=lambda one: one.start
    )
    waiting = (reminder for reminder in subject.all_of(Reminder) if reminder.wakes_at)
    kept = sorted((note for note in subject.all_of(Note) if not note.archived), key=lambda note: -note.id)
    sections = {
        "Open": capped(entries(still_open, local), _LONG),
        "Coming up": capped([*_each_series_once(outlook, coming), *entries(waiting, local)]),
        "Done this past week": capped(_ticked([task for task in _done(outlook, _WEEK) if subject.covers(task)])),
        "Notes": capped(entries(kept, local)),
        "People": capped(entries(subject.all_of(Person), local)),
        "Links": capped(entries(subject.all_of(Link), local)),
    }
    offers = [*(agenda.tick(task, local) for task in still_open[:4]), Offer("Show all", "search.find", {"text": topic})]
    return writing.written(
        scope, _blank(outlook, "scheduled_review", "scheduled-review", topic), "🔎", sections, offers
    )
