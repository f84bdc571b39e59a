"""Changing an event: all of it, one of its times, or some of its days."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field

from gateway import repeats, timing
from gateway.base import NEVER_MIND, ByOccurrence, Call, Reply, say, with_previous
from gateway.language.times.when import When
from gateway.registry import Action, action
from gateway.subjects.calendar.actions import asking_for_name, receipt, time_fields, time_problem, with_alert
from store import event_writes
from store.changelog import changes
from store.errors import ActionError
from store.event_writes import EventPatch
from store.messages.wording import capitalize, format_minutes
from store.queries import calendar
from store.records import events
from store.records.events import Event
from store.text import join_lines
from store.time.occurrences import Occurrence
from store.time.schedules import Schedule, wall_time
from store.values import Internal

A = TypeVar("A", bound=ByOccurrence)


def find_occurrence(call: Call, event: Event, original: datetime | None) -> Occurrence:
    """Return the occurrence that is named, else the next, else (for an event that is over) the first."""
    occurrence = event.occurrence(original) if original else events.next_occurrence(call.scope, event)
    if occurrence is None and original and event.schedule.rrule:
        is_cancelled = any(override.original == original for override in event.exceptions)
        day = call.local.date(event.regular_occurrence(original).days(call.local)[0])
        way_back = f"cancelled. To bring it back, say “resume {event.title} from {day}”"
        raise ActionError(f"That {event.title} has been {way_back if is_cancelled else 'moved with its series'}.")
    return occurrence or event.regular_occurrence(event.schedule.first)


def ask_one_or_all(call: Call, asking: Action[A], args: A, *, occurrence: Occurrence, verb: str) -> Reply:
    just_this = args.stored(which="one", occurrence=occurrence.original)
    offers = (
        asking.offer("Just this one", once=True, typed="one next", **just_this),
        asking.offer("All of them", once=True, typed="all every whole series", **args.stored(which="all")),
        NEVER_MIND,
    )
    question = f"That repeats. {verb} just the next one, or all of them?"
    return say(question, occurrence.event.describe(call.local), offers=offers)


class Update(ByOccurrence):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: Internal[bool] = False
    minutes: int | None = Field(None, ge=1)
    longer_by: int | None = None
    keeps_end: Internal[bool] = False
    all_day: bool = False
    location: str | None = None
    free: bool | None = Field(None, description="Whether it leaves its time free.")
    alert_minutes: int | None = None
    text: str | None = Field(None, description="To be added to its description.")


@action("events.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Move or change an event, or one occurrence of a series. What a new time leaves unsaid stays as it was."""
    event = call.record(Event, args.id)
    if args.ask_when:
        return update.ask(args.but(ask_when=False), "when", f"When should it be? ({capitalize(event.title)})")
    requested = timing.single_time(call, args.when, spans=True) if args.when else None
    if requested and (reply := _change_part(call, event, requested)):
        return reply
    if requested and requested.rrule and not (bare := repeats.without_restated_rule(event.schedule, requested)).rrule:
        requested, args = bare, args.but(which="all")
    if requested and requested.onwards and event.schedule.rrule and not requested.rrule:  # That is its next time.
        requested, args = requested.but(day_said=not requested.timed), args.but(which="all")
    is_open = requested is not None and (args.which is None or (args.which == "all" and requested.vague))
    if requested and is_open and (meant := timing.occurrence_meant(event.schedule, requested, call.local)):
        args = args.but(which="one", occurrence=meant)
    occurrence = find_occurrence(call, event, args.occurrence)
    is_series = event.schedule.rrule is not None and not (requested and requested.rrule)
    if is_series and args.which is None and (requested or args.shift):
        return ask_one_or_all(call, update, args, occurrence=occurrence, verb="Move")
    is_single = is_series and args.which == "one"
    new_length = (requested and requested.minutes) or args.minutes
    minutes = new_length or (occurrence.minutes if is_single else event.minutes) + (args.longer_by or 0)
    if minutes < 1:
        raise ActionError(f"That would leave nothing of it: it is {format_minutes(occurrence.minutes)} long.")
    is_moved = requested or args.shift or args.all_day
    when = _new_time(call, occurrence, requested, shift=args.shift, keeps_rule=not is_single) if is_moved else None
    if when and (problem := time_problem(call, when)):
        return update.ask(args.but(when=None, shift=None), "when", f"{problem} When should it be?")
    if when and args.keeps_end and (first := when.schedule(call.as_sent).first) < occurrence.end:
        new_length = minutes = (occurrence.end - first) // timedelta(minutes=1)
    description = args.text and join_lines(event.description, args.text)
    patch = EventPatch.of(title=args.title, location=args.location, free=args.free, description=description or None)
    patch = with_alert(patch, args.alert_minutes)
    if new_length or args.longer_by:
        patch = patch.but(minutes=None if args.all_day or (when and not when.timed) else minutes)
    if is_single:
        patch = patch.but(occurrence=Schedule.fixed(occurrence.original, call.local.zone))
    if when:
        patch = patch.but(**_moved_fields(call, event, when, is_single=is_single, all_day=args.all_day))
    before = changes.last_sequence(call.scope)
    saved = event_writes.update(call.scope, event, patch)
    shown = saved.occurrence(occurrence.original) if is_single else None
    reply = receipt(call, saved, since=before, show_alert=args.alert_minutes is not None, only=shown)
    reply = replace(reply, lines=(*reply.lines, saved.description)) if args.text and saved.description else reply
    if args.free is False and not calendar.blocking(call.scope, [shown or find_occurrence(call, saved, None)]):
        cause = "An all-day event blocks no time." if saved.all_day else "Its calendar blocks no time: see /accounts."
        reply = replace(reply, lines=(*reply.lines, f"You still count as free then. {cause}"))
    old, new = (occurrence, shown) if shown else (event, saved)
    return asking_for_name(with_previous(reply, old.describe(call.local), new.describe(call.local)), saved)


def _change_part(call: Call, event: Event, when: When) -> Reply | None:
    """Make a change that is for some weekdays of a series, for a stretch of days, or from a day on."""
    schedule, local = event.schedule, call.as_sent
    if rest := repeats.on_other_days(schedule, when):
        return _split(call, event, rest, repeats.as_part_of(schedule, when))
    if rest := repeats.before_change(schedule, when, local):
        later = _new_time(call, find_occurrence(call, event, None), when, shift=None, keeps_rule=True)
        return _split(call, event, rest, repeats.from_day_on(schedule, later, when, local))
    moved = {} if event.all_day else repeats.moved_in_stretch(schedule, when, local)
    moved = {original: start for original, start in moved.items() if event.occurrence(original)}
    for original, start in moved.items():
        patch = EventPatch(occurrence=Schedule.fixed(original, local.zone), start=Schedule.fixed(start, local.zone))
        event = event_writes.update(call.scope, event, patch)
    lines = (occurrence.describe(call.local) for occurrence in filter(None, map(event.occurrence, moved)))
    return say(*lines, "The rest stay.", about=(event,)) if moved else None


def _split(call: Call, event: Event, rest: str, when: When) -> Reply:
    """Give a part of a series a time of its own. It becomes a second event, which has no guests."""
    if event.attendees or event.source != "local":
        raise ActionError("Others share that series, so I won't split it. Change it in its own calendar.")
    kept = (
        event.model_dump(include={"title", "minutes", "location", "description", "free", "alert_minutes"})
        | event.placement
    )
    part = event_writes.create(call.scope, EventPatch().but(**kept | time_fields(call, when, all_day=False)))
    zone = ZoneInfo(part.schedule.zone)
    cancelled = tuple(override.original.astimezone(zone).date() for override in event.exceptions if not override.start)
    part = event_writes.update(call.scope, part, EventPatch(except_days=cancelled)) if cancelled else part
    others = event_writes.update(call.scope, event, EventPatch(rrule=rest))
    reply = say(others.describe(call.local), part.describe(call.local), about=(others, part))
    return with_previous(reply, event.describe(call.local), others.describe(call.local))


def _moved_fields(call: Call, event: Event, when: When, *, is_single: bool, all_day: bool) -> dict[str, Any]:
    """Return a patch's fields for a new time. A series at another time of day keeps its first day, and so its past."""
    schedule, moment = event.schedule, when.schedule(call.as_sent).but(rrule=None)
    if is_single:
        return {"start": when.start.date() if event.all_day else moment}
    if schedule.rrule and not when.rrule and not event.all_day:
        clock = wall_time(moment.first, ZoneInfo(schedule.zone)).time()
        return {"start": schedule.but(start=datetime.combine(schedule.start.date(), clock), rrule=None)}
    return time_fields(call, when, all_day=all_day) | {"rrule": when.rrule or schedule.rrule}


def _new_time(
    call: Call, occurrence: Occurrence, when: When | None, *, shift: timedelta | None, keeps_rule: bool
) -> When:
    """Lay a requested time over an occurrence's own, or with none, shift that."""
    local, event = call.as_sent, occurrence.event
    is_new_hour = (when and not (when.day_said or when.rrule)) or (shift and shift % timedelta(days=1))
    start = occurrence.days(local)[0] if event.all_day else occurrence.start
    schedule = event.schedule if keeps_rule and not is_new_hour else None
    current = timing.as_when(start, schedule, local).but(day_said=True)
    return timing.moved(current, when, shift, local)
