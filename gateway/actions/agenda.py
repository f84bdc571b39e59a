"""What's on, and when nothing is."""

from datetime import date, datetime, time, timedelta

from pydantic import Field

from gateway.actions import timing
from gateway.actions.declaring import Arguments, Call, Nothing, Reply, action, say
from gateway.actions.paging import Paged, page
from gateway.language.times.when import When
from routines import agenda, tidings
from routines.lines import describe
from store import changes, events, notes, notices, reminders, tasks, twins
from store.messages import Line, Offer, heading
from store.records import Event, Link, Note, Person
from store.schedules import day_start, instant
from store.wording import counted, headline, listed

_WAKING_HOURS = (time(8), time(22))
_A_SLOT = 30
_LEAST_GAP = timedelta(minutes=15)
_MOST_FREE_DAYS = 14
_OVERVIEW_EACH = 6


class Show(Paged):
    when: When | str | None = None


@action("agenda.show", "read")
def show(call: Call, given: Show) -> Reply:
    """Show the events, reminders and tasks of a day or a stretch of days; today's include what is overdue."""
    local = call.local
    first, last = timing.days_of(call, given.when)
    days = agenda.days(call.scope, first, last)
    if call.provider:
        theirs = {
            day: [
                one
                for one in found
                if one.ref and one.ref.kind == Event.KIND and twins.is_with(call.scope, one.ref, call.provider)
            ]
            for day, found in days.items()
        }
        days = {day: found for day, found in theirs.items() if found}
    if first == last:
        entries = days.get(first, [])
    else:
        entries = [entry for day, found in days.items() for entry in agenda.section(headline(local.when(day)), found)]
    if first <= local.today <= last and not call.provider:
        entries += agenda.section("Overdue", agenda.overdue(call.scope))
    title = timing.describe_days(first, last, local)
    if entries:
        reply = page(headline(title), entries, show.name, given)
        # Having just seen tomorrow, the user needs no notice of it.
        for key in tidings.told_keys(call.scope, reply.about) if last <= local.today + timedelta(days=1) else ():
            notices.mention(call.scope, key)
        return reply
    if others := tasks.count_unfinished(call.scope):
        see_them = Offer("Show my tasks", "tasks.list", {})
        return say(f"Nothing on for {title}. You have {counted(others, 'open task')}.", offers=(see_them,))
    return say(f"Nothing on for {title}.")


class Upcoming(Paged):
    limit: int | None = Field(None, ge=1)


@action("events.list", "read")
def upcoming(call: Call, given: Upcoming) -> Reply:
    """List the coming events, each series once."""
    found = [one for one in events.upcoming(call.scope) if twins.is_with(call.scope, one.ref, call.provider)]
    if given.limit:
        ahead = (
            next((one for one in first.event.ending_after(call.scope.now) if one.start > call.scope.now), None)
            for first in found
        )
        found = sorted(filter(None, ahead), key=lambda one: one.start)[: given.limit]
    if not found:
        return say("Nothing is coming up in your calendar. Try “lunch with Priya tomorrow at 1”.")
    entries = [agenda.Entry(describe(one.event, call.local), one.ref) for one in found]
    return page("Next" if given.limit else "Coming up", entries, upcoming.name, given)


class Free(Arguments):
    when: When | str | None = None


@action("agenda.free", "read")
def free(call: Call, given: Free) -> Reply:
    """Say whether the user is free at a time, or when they are free on some days."""
    local = call.local
    when = timing.usable(call, given.when, spans=True) if given.when else None
    if when and when.clock_said:
        start = when.schedule(call.as_sent).first
        planned = events.between(call.scope, start, start + timedelta(minutes=when.minutes or _A_SLOT))
        is_busy = any(not one.event.all_day for one in planned)
        verdict = f"No, you're busy {local.when(start)}." if is_busy else f"Yes, you're free {local.when(start)}."
        lines = (verdict, *(agenda.describe_occurrence(one, local) for one in planned))
        return Reply(lines, about=tuple(one.ref for one in planned))
    first, last = timing.days_of(call, when)
    hours = (when and timing.part_of_day(when)) or _WAKING_HOURS
    days = [first + timedelta(days=offset) for offset in range(min((last - first).days + 1, _MOST_FREE_DAYS))]
    planned = events.between(call.scope, day_start(days[0], local.zone), local.day_end(days[-1]))
    return Reply(
        tuple(line for day in days for line in _free_on(call, day, hours)), about=tuple(one.ref for one in planned)
    )


def _free_on(call: Call, day: date, hours: tuple[time, time]) -> list[str | Line]:
    local = call.local
    start, end = (instant(datetime.combine(day, hour), local.zone) for hour in hours)
    start = max(start, call.scope.now.replace(second=0, microsecond=0))
    planned, gaps, at = events.between(call.scope, start, end), [], start
    for busy_from, busy_until in [*((one.start, one.end) for one in planned if not one.event.all_day), (end, end)]:
        if busy_from - at >= _LEAST_GAP:
            gaps.append(f"{local.clock(at)}–{local.clock(busy_from)}")
        at = max(at, busy_until)
    verdict = f"free {listed(gaps)}" if gaps else "no free time" if planned else "that is over"
    return [
        heading(f"{headline(local.when(day))}: {verdict}"),
        *(agenda.describe_occurrence(one, local) for one in planned),
    ]


@action("agenda.overview", "read")
def overview(call: Call, _: Nothing) -> Reply:
    """Show today, what is overdue, the next events, pinned notes, and how much is kept of each kind."""
    scope, local = call.scope, call.local
    later = [one for one in events.upcoming(scope) if one.days(local)[0] > local.today]
    sections = {
        "Today": agenda.days(scope, local.today, local.today).get(local.today, []),
        "Overdue": agenda.overdue(scope),
        "Coming up": [agenda.Entry(agenda.describe_occurrence(one, local), one.ref) for one in later],
        "To do": [
            agenda.task_entry(task, local)
            for task in tasks.unfinished(scope)
            if not task.list and (not task.due or local.date_of(task.due) > local.today)
        ],
        "Pinned": [agenda.Entry(describe(note, local), note.ref) for note in notes.pinned(scope)],
    }
    entries = [entry for title, found in sections.items() for entry in agenda.section(title, found[:_OVERVIEW_EACH])]
    amounts = {
        "open task": tasks.count_unfinished(scope),
        "reminder": len(reminders.waiting(scope)),
        **{
            noun: changes.count(scope, kind)
            for noun, kind in (("event", Event), ("note", Note), ("contact", Person), ("link", Link))
        },
    }
    totals = " · ".join(counted(amount, noun) for noun, amount in amounts.items())
    lines: tuple[str | Line, ...] = (
        heading(f"Overview · {local.date(local.today)}"),
        totals,
        *(entry.line for entry in entries),
    )
    return Reply(lines, about=tuple(entry.ref for entry in entries if entry.ref))
