"""The agenda, the coming events, and free time."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial

from pydantic import Field

from gateway import timing
from gateway.base import Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.language.times.when import When
from gateway.references.paging import PAGE_SIZE, Paged, paginate
from gateway.registry import action
from routines.notices import candidates
from store.accounts import sync_mappings
from store.changelog import changes
from store.messages import agenda, lists, notices, pins
from store.messages.lists import ListItem, list_item
from store.messages.model import Line, Offer, heading
from store.messages.wording import capitalize, join_words, pluralize
from store.queries import calendar, task_queries
from store.queues import inbox
from store.records import notes, reminders
from store.records.base import Ref
from store.records.events import Event
from store.records.links import Link
from store.records.notes import Note
from store.records.people import Person
from store.time.gaps import free_between
from store.time.occurrences import Occurrence
from store.time.schedules import day_start, instant

_WAKING_HOURS = (time(8), time(22))
_DEFAULT_SLOT_MINUTES = 30
_MIN_GAP = timedelta(minutes=15)
_MAX_FREE_DAYS = 14
_PER_SECTION = 6


class Show(Paged):
    when: When | str | None = None


@action("agenda.show", "read", tool=True, commands=(Command("today", (1, "What's on today")),))
def show(call: Call, args: Show) -> Reply:
    """Show the events, reminders and tasks of a day or a stretch of days; today's include what is overdue."""
    local = call.local
    first, last = timing.day_range(call, args.when)
    days = agenda.by_day(call.scope, first, last)
    if call.provider:
        for day, items in days.items():
            events = ((item, item.ref) for item in items if item.ref and item.ref.kind == Event.KIND)
            days[day] = [item for item, ref in events if sync_mappings.hosted_by(call.scope, ref, call.provider)]
        days = {day: items for day, items in days.items() if items}
    if first == last:
        entries = days.get(first, [])
    else:
        entries = [entry for day, items in days.items() for entry in lists.section(capitalize(local.when(day)), items)]
    if first <= local.today <= last and not call.provider:
        entries += lists.section("Overdue", agenda.overdue(call.scope))
    title = timing.describe_days(first, last, local)
    if entries:
        reply = paginate(capitalize(title), entries, show.name, args)
        # Having just seen tomorrow, the user needs no notice of it.
        for key in candidates.mention_keys(call.scope, reply.about) if last <= local.today + timedelta(days=1) else ():
            call.write_later(partial(notices.mark_mentioned, key=key))
        return _pinnable(call, reply) if first == last == local.today and not call.provider else reply
    if open_count := task_queries.count_unfinished(call.scope):
        show_tasks = Offer("Show my tasks", "tasks.list", {})
        return say(f"Nothing on for {title}. You have {pluralize(open_count, 'open task')}.", offers=(show_tasks,))
    return say(f"Nothing on for {title}.")


def _pinnable(call: Call, reply: Reply) -> Reply:
    """Offer to pin today's agenda, to one who asked by the command and has none pinned."""
    asked = inbox.original_message(call.scope, call.scope.turn) if call.scope.turn else None
    is_offered = call.channel == "telegram" and asked and asked.text.startswith("/") and not pins.message_id(call.scope)
    return replace(
        reply, pin="if_asked", offers=(*reply.offers, *([Offer("📌 Pin", "agenda.pin", {})] if is_offered else ()))
    )


class Upcoming(Paged):
    limit: int | None = Field(None, ge=1)


@action("events.list", "read", tool=True)
def upcoming(call: Call, args: Upcoming) -> Reply:
    """List the coming events, each series once."""
    scope = call.scope
    coming = [first for first in calendar.upcoming(scope) if sync_mappings.hosted_by(scope, first.ref, call.provider)]
    if args.limit:
        series = (first.event.ending_after(scope.now) for first in coming)
        not_begun = (next((later for later in times if later.start > scope.now), None) for times in series)
        coming = sorted(filter(None, not_begun), key=lambda occurrence: occurrence.start)[: args.limit]
    if not coming:
        return say("Nothing is coming up in your calendar. Try “lunch with Priya tomorrow at 1”.")
    entries = [ListItem(occurrence.event.describe(call.local), occurrence.ref) for occurrence in coming]
    return paginate("Next" if args.limit else "Coming up", entries, upcoming.name, args)


class Free(Paged):
    when: When | str | None = None


@action("agenda.free", "read", tool=True)
def free(call: Call, args: Free) -> Reply:
    """Say whether the user is free at a time, or when they are free on some days."""
    local = call.local
    when = timing.valid_time(call, args.when, spans=True) if args.when else None
    if when and when.clock_said:
        start = when.schedule(call.as_sent).first
        planned = calendar.between(call.scope, start, start + timedelta(minutes=when.minutes or _DEFAULT_SLOT_MINUTES))
        is_busy = bool(calendar.blocking(call.scope, planned))
        verdict = f"No, you're busy {local.when(start)}." if is_busy else f"Yes, you're free {local.when(start)}."
        shown = [ListItem(occurrence.describe(local), occurrence.ref) for occurrence in planned[:PAGE_SIZE]]
        more = [f"…and {len(planned) - len(shown)} more."] if planned[len(shown) :] else []
        return Reply(
            (verdict, *(item.text for item in shown), *more), about=tuple(item.ref for item in shown if item.ref)
        )
    first, last = timing.day_range(call, when)
    hours = (when and timing.part_of_day(when)) or _WAKING_HOURS
    days = [first + timedelta(days=offset) for offset in range(min((last - first).days + 1, _MAX_FREE_DAYS))]
    planned = calendar.between(call.scope, day_start(days[0], local.zone), local.day_end(days[-1]))
    busy = [(occurrence.start, occurrence.end) for occurrence in calendar.blocking(call.scope, planned)]
    lines: list[str | Line] = []
    about: list[Ref] = []
    for number, day in enumerate(days[args.offset :], args.offset):
        if len(lines) >= 2 * PAGE_SIZE:
            return Reply(tuple(lines), (free.offer("More", **args.stored(offset=number)),), tuple(about))
        summary, *items = _free_time(call, day, hours, among=planned, busy=busy)
        lines += (summary.line, *(item.line for item in items))
        about += (item.ref for item in items if item.ref)
    return Reply(tuple(lines) or ("That has passed.",), about=tuple(dict.fromkeys(about)))


def _free_time(
    call: Call, day: date, hours: tuple[time, time], *, among: list[Occurrence], busy: list[tuple[datetime, datetime]]
) -> list[ListItem]:
    """List a heading that says when a day is free, and then the first of its events."""
    local = call.local
    start, end = (instant(datetime.combine(day, hour), local.zone) for hour in hours)
    start = max(start, call.scope.now.replace(second=0, microsecond=0))
    bounded = ((occurrence, *occurrence.bounds(local)) for occurrence in among)
    planned = [one for one, begins, ends in bounded if begins < end and ends > start]
    stretches = free_between(start, end, busy, at_least=_MIN_GAP)
    gaps = [f"{local.clock(begins)}–{local.clock(ends)}" for begins, ends in stretches]
    verdict = f"free {join_words(gaps)}" if gaps else "no free time" if planned else "that is over"
    items = [ListItem(occurrence.describe(local), occurrence.ref) for occurrence in planned]
    return [ListItem(f"{capitalize(local.when(day))}: {verdict}"), *lists.capped(items, PAGE_SIZE // 2)]


@action("agenda.overview", "read", tool=True, commands=(Command("overview"),))
def overview(call: Call, _: NoArguments) -> Reply:
    """Show today, what is overdue, the next events, pinned notes, and how much is kept of each kind."""
    scope, local = call.scope, call.local
    later = [occurrence for occurrence in calendar.upcoming(scope) if occurrence.days(local)[0] > local.today]
    sections = {
        "Today": agenda.by_day(scope, local.today, local.today).get(local.today, []),
        "Overdue": agenda.overdue(scope),
        "Coming up": [ListItem(occurrence.describe(local), occurrence.ref) for occurrence in later],
        "To do": [
            list_item(task, local)
            for task in task_queries.unfinished(scope)
            if not task_queries.is_checklist(task.list) and (not task.due or local.date_of(task.due) > local.today)
        ],
        "Pinned": [ListItem(note.describe(local), note.ref) for note in notes.pinned(scope)],
    }
    entries = [entry for title, items in sections.items() for entry in lists.section(title, items[:_PER_SECTION])]
    counts = {"open task": task_queries.count_unfinished(scope), "reminder": len(reminders.waiting(scope))}
    for noun, kind in (("event", Event), ("note", Note), ("contact", Person), ("link", Link)):
        counts[noun] = changes.count(scope, kind)
    totals = " · ".join(pluralize(count, noun) for noun, count in counts.items())
    title = heading(f"Overview · {local.date(local.today)}")
    lines = (entry.line for entry in entries)
    return Reply((title, totals, *lines), about=tuple(entry.ref for entry in entries if entry.ref))
