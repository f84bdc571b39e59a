"""The morning brief: what matters most, the day in order, and what has slipped."""

from dataclasses import replace
from datetime import time, timedelta

from routines.briefs import slipped, writing
from routines.briefs.writing import ComposedBrief
from routines.kinds.base import Capability
from routines.planning import priorities
from routines.runner.context import ScanContext
from store.accounts import accounts
from store.changelog import changes
from store.messages import agenda, lists
from store.messages.lists import ListItem
from store.messages.model import Offer
from store.messages.wording import join_words
from store.queries import task_queries
from store.records import tasks
from store.records.base import Ref
from store.records.tasks import Task

_MAX_TODAY = 25
_MAX_SLIPPED = 8
_MAX_BUTTONS = 5


def write(context: ScanContext, topic: str | None) -> ComposedBrief | None:
    scope, local, findings = context.scope, context.local, context.held_findings

    def is_wanted(ref: Ref | None) -> bool:
        record = changes.get_by_ref(scope, ref) if ref and topic else None
        return topic is None or (record is not None and context.subject(topic).covers(record))

    ranked = [one for one in priorities.rank(scope) if is_wanted((one.parent or one.task).ref)]
    first = [one for one in ranked if one.is_pressing][:1]
    today = [row for row in agenda.with_free_time(scope, local.today) if is_wanted(row.ref)]
    late = [slipped.of_task(scope, task) for task in task_queries.overdue(scope)]
    late = [
        one for one in (*late, *slipped.unanswered(scope, local.today - timedelta(days=1))) if is_wanted(one.row.ref)
    ]
    # A task with no time of day is not said twice.
    said = {one.task.ref for one in first if not one.task.due_at}
    undated = [one.parent or one.task for one in ranked if one not in first]
    undated = [task for task in undated if task.priority == "high" and not task.due]
    shown = {*said, *(row.ref for row in today), *(one.row.ref for one in late), *(task.ref for task in undated)}
    topic_tasks = context.subject(topic).all_of(Task) if topic else []
    still_open = [task for task in topic_tasks if task.status != "done" and task.ref not in shown]
    sections = {
        "Most important": [one.row for one in first],
        "Today": lists.capped([row for row in today if row.ref not in said], _MAX_TODAY),
        "Slipped": lists.capped([one.row for one in late if one.row.ref not in said], _MAX_SLIPPED),
        "High priority, with no date": lists.capped(writing.brief_rows(undated, local), 4),
        "Still open": lists.capped(writing.brief_rows(still_open, local)),
        "An early start tomorrow": [row for row in writing.early_start(context) if is_wanted(row.ref)],
        **{
            title: [ListItem(line, is_heading=False) for line in lines]
            for title, lines in context.plugin_sections.items()
        },
        "Also noticed": [ListItem(line, is_heading=False) for finding in findings for line in finding.lines],
    }
    due = {
        task.id: task for task in (*(one.task for one in first), *task_queries.due_on(scope, local.today, local.today))
    }
    due = {number: task for number, task in due.items() if task.ref in shown and not tasks.is_overdue(task, local)}
    offers = [agenda.complete_button(task, local) for task in due.values()][:_MAX_BUTTONS]
    offers += [offer for one in late[: _MAX_SLIPPED + 1 + len(said)] for offer in one.offers]
    offers += [offer for finding in findings for offer in finding.offers[:1]]
    if len(today) > _MAX_TODAY + 1 or len(late) > _MAX_SLIPPED + 1:
        offers.append(Offer("Show all", "agenda.show", {}))
    blank = writing.blank_for_today("morning", local, name=CAPABILITY.title(topic), topic=topic)
    composed = writing.compose(scope, blank, sections, icon="☀️", offers=offers)
    watched = [routine.topic for routine in context.routines if routine.capability == "topic-watch" and routine.topic]
    footer = [
        *accounts.stale_warnings(scope),
        *([f"👁 Watching {join_words(watched)}"] if watched and not topic else []),
    ]
    if composed is None or not footer:
        return composed
    # These lines are no reason to send a brief. Nor are they stored, or each watch would find its own name there.
    return replace(composed, draft=replace(composed.draft, lines=(*composed.draft.lines, "", *footer)))


CAPABILITY = Capability(
    key="morning-brief",
    name="Morning Brief",
    rank=1,
    description="the day ahead",
    timing="timed",
    rule="FREQ=DAILY",
    at=time(7),
    is_default=True,
    brief_kind="morning",
    write=write,
    if_empty="Nothing on today, and nothing overdue.",
    is_about_today=True,
    digest_lines=0,
)
