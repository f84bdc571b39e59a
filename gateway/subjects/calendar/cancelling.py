"""Cancelling an event, or some of its times."""

from itertools import islice

from gateway import repeats, timing
from gateway.base import ByOccurrence, Call, Pause, Reply, change_receipt, say
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.calendar.updates import ask_one_or_all, find_occurrence
from store import event_writes
from store.changelog import changes
from store.errors import ActionError
from store.event_writes import EventPatch
from store.queries import calendar
from store.records import events
from store.records.events import Event
from store.time.occurrences import Occurrence
from store.time.schedules import day_start
from store.values import Internal


@action("events.delete", "write", tool=True)
def delete(call: Call, args: ByOccurrence) -> Reply:
    """Cancel an event, a whole series, or one occurrence of it. Its reminders go with it."""
    event = call.record(Event, args.id)
    if event.schedule.rrule and args.which is None:
        occurrence = find_occurrence(call, event, args.occurrence)
        return ask_one_or_all(call, delete, args, occurrence=occurrence, verb="Cancel")
    if event.schedule.rrule and args.which == "one":
        return _cancel(call, event, [find_occurrence(call, event, args.occurrence)])
    line, reminders = event.describe(call.local), events.reminders_of(call.scope, event.id)
    changes.remove(call.scope, event)
    had_reminder = any(reminder.next_at for reminder in reminders)
    return say(f"🗑 Cancelled: {line}", "Its reminder is gone too." if had_reminder else None)


class Skip(ByOccurrence):
    when: When | str | None = None
    upcoming: Internal[bool] = False
    count: Internal[int] = 1


@action("events.skip", "write", tool=True)
def skip(call: Call, args: Skip) -> Reply:
    """Leave out the next occurrence of a series, or those on some days."""
    event, local = call.record(Event, args.id), call.local
    if event.schedule.rrule is None:
        return delete(call, id=event.id)
    if repeats.is_all_its_days(event.schedule, args.when):
        return delete(call, id=event.id, which="all")
    if rest := repeats.without_days(event.schedule, args.when):
        saved = event_writes.update(call.scope, event, EventPatch(rrule=rest))
        return change_receipt(local, event, saved)
    if args.when is None:
        first = find_occurrence(call, event, args.occurrence)
        return _cancel(call, event, [first, *islice(event.ending_after(first.end), args.count - 1)])
    bounds = ((day_start(first, local.zone), local.day_end(last)) for first, last in timing.day_ranges(call, args.when))
    planned = (occurrence for start, end in bounds for occurrence in calendar.between(call.scope, start, end))
    return _cancel(call, event, [occurrence for occurrence in planned if occurrence.event.id == event.id])


@action("events.pause", "write")
def pause(call: Call, args: Pause) -> Reply:
    """Leave out the times of a series until a moment."""
    event = call.record(Event, args.id)
    if (until := args.ends_at(call)) is None:
        raise ActionError(f"Say until when, as in “pause it until 12 April”.\n{event.describe(call.local)}")
    times = repeats.paused_times(event.schedule, args.since or call.scope.now, until) if event.schedule.rrule else ()
    return _cancel(call, event, [occurrence for original in times if (occurrence := event.occurrence(original))])


class Resume(ByOccurrence):
    when: When | str | None = None


@action("events.resume", "write")
def resume(call: Call, args: Resume) -> Reply:
    """Bring back the next cancelled times of a series, or those from a day on."""
    event = call.record(Event, args.id)
    since = max(call.scope.now, day_start(timing.day_range(call, args.when)[0], call.local.zone))
    cancelled = {override.original for override in event.exceptions if override.start is None}
    if not (back := repeats.first_gap(event.schedule, cancelled, since)):
        raise ActionError(f"None of its times is cancelled, so nothing has changed.\n{event.describe(call.local)}")
    saved = event_writes.update(call.scope, event, EventPatch(restore=tuple(back)))
    more = f" and {len(back) - 1} more" if back[1:] else ""
    return say(saved.regular_occurrence(back[0]).describe(call.local, sign="📅 Back on:") + more, about=(saved,))


def _cancel(call: Call, event: Event, skipped: list[Occurrence]) -> Reply:
    if not skipped:
        raise ActionError(f"There is nothing to skip then.\n{event.describe(call.local)}")
    patch = EventPatch(cancel=tuple(occurrence.original for occurrence in skipped))
    event = event_writes.update(call.scope, event, patch)
    more = f" and {len(skipped) - 1} more" if skipped[1:] else ""
    back = next(event.ending_after(skipped[-1].end), None) if more else None
    rest = f"It is back {call.local.when(back.days(call.local)[0])}." if back else "The rest stay."
    return say(skipped[0].describe(call.local, sign="🗑 Cancelled:") + more, rest, about=(event,))
