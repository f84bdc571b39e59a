"""The evening wrap-up: what got done, what is left, and how tomorrow begins."""

from datetime import time, timedelta

from routines.briefs import slipped, writing
from routines.briefs.writing import ComposedBrief
from routines.kinds.base import Capability
from routines.memory import journal
from routines.runner.context import ScanContext
from store.messages.lists import ListItem, capped
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.queries import task_queries
from store.records.base import Record

_MAX_ROWS = 15
_MAX_BUTTONS = 5


def write(context: ScanContext, topic: str | None) -> ComposedBrief | None:
    scope, local = context.scope, context.local

    def is_wanted(record: Record) -> bool:
        return topic is None or context.subject(topic).covers(record)

    done = [record for record in journal.finished_on(scope, local.today) if is_wanted(record)]
    left = [slipped.of_task(scope, task) for task in task_queries.due_by(scope, scope.now)]
    left = [one for one in (*left, *slipped.unanswered(scope, local.today)) if is_wanted(one.record)][:_MAX_ROWS]
    first, tomorrow = writing.first_tomorrow(context), local.today + timedelta(days=1)
    ahead = [ListItem(first.describe(local), first.ref)] if first and is_wanted(first.event) else []
    ahead += writing.brief_rows(filter(is_wanted, task_queries.due_on(scope, tomorrow, tomorrow)), local)
    sections = {
        "Done today": capped([ListItem(f"✅ {capitalize(one.label)}", one.ref) for one in done], _MAX_ROWS),
        "Still open": [one.row for one in left],
        "Tomorrow": capped(ahead),
    }
    moving = [one.record.ref.but(occurrence=one.occurrence).model_dump(mode="json") for one in left if one.can_move]
    label = "Move all to tomorrow" if moving[1:] else "Move it to tomorrow"
    move = Offer(label, "planning.move_all", {"records": moving, "to": tomorrow.isoformat()}, alone=True)
    offers = [*([move] if moving else ()), *(one.offers[0] for one in left[:_MAX_BUTTONS])]
    blank = writing.blank_for_today("evening", local, name=CAPABILITY.title(topic), topic=topic)
    return writing.compose(scope, blank, sections, icon="🌙", offers=offers)


CAPABILITY = Capability(
    key="evening-wrap-up",
    name="Evening Wrap-Up",
    rank=9,
    description="what got done, and what moves to tomorrow",
    timing="timed",
    rule="FREQ=DAILY",
    at=time(20),
    brief_kind="evening",
    write=write,
    if_empty="Nothing was ticked off today, nothing is left over, and tomorrow is clear.",
    is_about_today=True,
    digest_lines=0,
)
