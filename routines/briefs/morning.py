"""The day ahead."""

from dataclasses import replace
from datetime import timedelta

from routines import agenda, catalog
from routines.briefs import writing
from routines.briefs.writing import Written
from routines.outlook import Outlook
from store import accounts, changes, notes, tasks
from store.findings import Finding
from store.messages import Offer
from store.records import Brief, Record, Ref, Task
from store.wording import listed

_LONG = 25
_MOST_TICKS = 5


def compose(outlook: Outlook, topic: str | None = None, noticed: tuple[Finding, ...] = ()) -> Written | None:
    scope, local = outlook.scope, outlook.local

    def is_wanted(ref: Ref | None) -> bool:
        record: Record | None = changes.follow(scope, ref) if ref and topic else None
        return topic is None or (record is not None and outlook.subject(topic).covers(record))

    today = [one for one in agenda.days(scope, local.today, local.today).get(local.today, []) if is_wanted(one.ref)]
    overdue = [one for one in agenda.overdue(scope) if is_wanted(one.ref)]
    recent = [note for note in notes.written_since(scope, scope.now - timedelta(days=1)) if is_wanted(note.ref)]
    shown = {one.ref for one in (*today, *overdue)}
    its_tasks = outlook.subject(topic).all_of(Task) if topic else []
    sections = {
        "Today": writing.capped(today, _LONG),
        "Overdue": writing.capped(overdue, 10),
        "Still open": writing.capped(
            writing.entries((task for task in its_tasks if task.status != "done" and task.ref not in shown), local)
        ),
        "Recent notes": writing.capped(writing.entries(recent, local), 4),
        "Also noticed": [agenda.Entry(line, is_heading=False) for finding in noticed for line in finding.lines],
    }
    due = [task for task in tasks.due_by(scope, local.day_end(local.today)) if task.ref in shown]
    offers = [agenda.tick(task, local) for task in due[:_MOST_TICKS]]
    offers += [finding.offers[0] for finding in noticed]
    offers += [Offer("Show all", "agenda.show", {})] if today[_LONG + 1 :] or overdue[11:] else []
    title = f"{catalog.titled('morning-brief', topic)} · {local.date(local.today)}"
    blank = Brief(key=writing.key("morning", local.today, topic), kind="morning", title=title, content="", topic=topic)
    found = writing.written(scope, blank, "☀️", sections, offers)
    watched = [one.topic for one in outlook.routines if one.capability == "topic-watch" and one.topic]
    footer = [*accounts.staleness(scope), *([f"👁 Watching {listed(watched)}"] if watched and not topic else [])]
    if found is None or not footer:
        return found
    # These lines are no reason to send a brief. Nor are they stored, or each watch would find its own name there.
    return replace(found, draft=replace(found.draft, lines=(*found.draft.lines, "", *footer)))
