"""The weekly review: the week done and the week ahead."""

from datetime import timedelta

from routines.briefs import writing
from routines.briefs.reviews import MAX_ROWS, WEEK, done_this_week, each_series_once
from routines.briefs.writing import ComposedBrief, brief_rows
from routines.kinds.base import Capability
from routines.memory import habits
from routines.observer.detectors import out_of_touch
from routines.runner.context import ScanContext
from store.changelog import changes, history
from store.messages.lists import ListItem, capped
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.queries import calendar, task_queries
from store.records import notes, people, predictions, tasks
from store.records.base import Record
from store.records.links import Link


def _habits(context: ScanContext) -> list[ListItem]:
    """Sum up the seven days before today, of each habit that the user has ticked off or logged in the last month."""
    last = context.local.today - timedelta(days=1)
    kept = (habit for habit in habits.list_all(context.scope) if habit.count("done", last - 4 * WEEK, last))
    summaries = ((habit, habit.summary(context.local.today - WEEK, last)) for habit in kept)
    return [ListItem(f"🔁 {capitalize(habit.name)} · {text}", habit.ref) for habit, text in summaries if text]


def write(context: ScanContext, topic: str | None) -> ComposedBrief | None:
    scope, local, now = context.scope, context.local, context.now

    def is_wanted(record: Record) -> bool:
        return topic is None or context.subject(topic).covers(record)

    last_day = local.today + WEEK - timedelta(days=1)
    fortnight = calendar.between(scope, now - WEEK, local.day_end(last_day))
    planned = [occurrence for occurrence in fortnight if is_wanted(occurrence.event)]
    still_open = [
        task for task in task_queries.unfinished(scope) if topic or task.due or not task_queries.is_checklist(task.list)
    ]
    still_open = list(filter(is_wanted, still_open))
    overdue = [task for task in still_open if tasks.is_overdue(task, local)]
    due = [task for task in still_open if task.due and task not in overdue and local.date_of(task.due) <= last_day]
    link_ids = {entry.ref.id for entry in history.user_entries_since(scope, Link, now - WEEK) if entry.before is None}
    links = (link for link_id in sorted(link_ids) if (link := changes.get(scope, Link, link_id)) and is_wanted(link))
    birthdays = [
        ListItem(f"🎂 {person.name} · {local.date(day)}", person.ref)
        for person in people.with_birthdays(scope, local.today, last_day)
        if (day := person.birthday_from(local.today)) and is_wanted(person)
    ]
    neglected = [
        ListItem(f"👤 {person.name} · {out_of_touch.describe_gap(last, local)}", person.ref)
        for person, last in out_of_touch.overdue(context, by=last_day)
        if is_wanted(person)
    ]
    past = [occurrence for occurrence in planned if occurrence.end <= now and not occurrence.event.schedule.rrule]
    ahead = [occurrence for occurrence in planned if occurrence.end > now]
    score = None if topic else predictions.describe_score(scope)
    sections = {
        "Done this past week": capped(done_this_week(context, is_wanted)),
        "Habits": [] if topic else capped(_habits(context), MAX_ROWS),
        "What was on": capped(each_series_once(context, past)),
        "The next seven days": [*capped(each_series_once(context, ahead), MAX_ROWS), *birthdays],
        "Due": capped(brief_rows(due, local), MAX_ROWS),
        "Overdue": capped(brief_rows(overdue, local)),
        "Open, with no date": capped(brief_rows((task for task in still_open if not task.due), local)),
        "People to get back to": capped(neglected),
        "New notes": capped(brief_rows(filter(is_wanted, notes.written_since(scope, now - WEEK)), local)),
        "Saved links": capped(brief_rows(links, local)),
        "Predictions": [ListItem(f"🔮 {score}", is_heading=False)] if score else [],
    }
    offers = (
        Offer("Show the week", "agenda.show", {"when": "the next 7 days"}),
        Offer("Show my tasks", "tasks.list", {}),
    )
    blank = writing.blank_for_today("weekly_review", local, name=CAPABILITY.title(topic), topic=topic)
    return writing.compose(scope, blank, sections, icon="🗓", offers=offers)


CAPABILITY = Capability(
    key="weekly-review",
    name="Weekly Review",
    rank=2,
    description="the week done and the week ahead",
    timing="timed",
    rule="FREQ=WEEKLY;BYDAY=MO",
    is_default=True,
    brief_kind="weekly_review",
    write=write,
    if_empty="There is nothing to review this week.",
    polish="Sum up this weekly review for its owner in two or three sentences. Add no facts.",
    polish_is_summary=True,
)
