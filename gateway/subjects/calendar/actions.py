"""Making events."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice
from typing import Any

from pydantic import Field

from gateway import repeats, timing
from gateway.base import Arguments, Ask, Call, Reply
from gateway.language import words
from gateway.language.intents import Audience
from gateway.language.places import normalize
from gateway.language.times.when import When
from gateway.references import pointing
from gateway.registry import action
from gateway.subjects.trips import journeys
from routines.observer.detectors.clashes import mention_key
from store import event_writes, occasions
from store.accounts import accounts, sync_mappings
from store.accounts.accounts import Collection
from store.changelog import changes, history, outside
from store.errors import ActionError
from store.event_writes import EventPatch
from store.messages import notices
from store.messages.model import Offer
from store.messages.wording import capitalize, format_minutes
from store.queries import calendar
from store.records.base import Shared
from store.records.events import Event
from store.records.reminders import Reminder
from store.time.occurrences import Occurrence
from store.values import Internal

_ONE_DAY_WORDS = words.OCCASIONS | {"call", "lunch", "dinner", "coffee", "drinks", "interview", "haircut", "dentist"}
_CLASH_LOOKAHEAD = 8
_UNTITLED = "Event"


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    minutes: int | None = Field(None, ge=1)
    all_day: bool = False
    location: str | None = None
    alert_minutes: int | None = Field(None, description="Negative for no alert. Left out, the user's usual.")
    shared: Internal[Shared | None] = None
    """The pasted text that it comes from, which becomes its description."""
    audience: Internal[Audience | None] = None


@action("events.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Put an event in the calendar: timed, all day or over several days, once or repeating. It invites nobody."""
    title, pointed_at = pointing.resolve_this(call, args.title, None)
    when = call.time(args.when, spans=True) if args.when else None
    if title is None and not (when and when.timed):
        return create.ask(args.but(title=None), "title", "What's the event?")
    args, before = args.but(title=title), changes.last_sequence(call.scope)
    patch = EventPatch.of(title=title or _UNTITLED).but(location=args.location)
    patch = patch.but(description=args.shared.text) if args.shared else patch
    if when is None and call.record_to_replace(Event):
        saved = [call.create(Event, patch, event_writes.create, event_writes.update)]
    elif when is None or (problem := time_problem(call, when) or _missing_detail(args, when)):
        as_task = Offer("No time: make it a task", "tasks.create", {"title": title}, once=True)
        question = f"When is it? ({capitalize(title or _UNTITLED)})"
        pending = args.but(when=when if when and not when.last_day else None)
        return create.ask(pending, "when", f"{problem} {question}" if when else question, as_task)
    else:
        length = {"minutes": args.minutes} if args.minutes and when.timed and not args.all_day else {}
        patches = (
            patch.but(**length | time_fields(call, time, all_day=args.all_day)) for time in when.each(call.as_sent)
        )
        alerted = (with_alert(timed, args.alert_minutes) for timed in patches)
        saved = [call.create(Event, timed, event_writes.create, shared=args.shared or pointed_at) for timed in alerted]
    for event in saved if call.provider else ():
        sync_mappings.queue_push(call.scope, event, _provider_calendar(call))
    replies = [
        receipt(call, event, since=before, show_alert=args.alert_minutes is not None, when=when) for event in saved
    ]
    lines = tuple(line for reply in replies for line in reply.lines)
    is_outside = any(reply.outside for reply in replies)
    reply = replace(replies[0], lines=lines, about=tuple(event.ref for event in saved), outside=is_outside)
    return asking_for_name(reply, saved[0]) if len(saved) == 1 else reply


def asking_for_name(reply: Reply, event: Event) -> Reply:
    """Ask what an event with no name is called. Its time is kept, whether or not an answer follows."""
    if event.title != _UNTITLED:
        return reply
    asking = Ask("events.update", {"id": event.id, "which": "all"}, "title")
    return replace(reply, lines=(*reply.lines, "What shall I call it?"), asking=asking)


def _provider_calendar(call: Call) -> Collection:
    """Choose a writable calendar at the provider that the user named: the default if it is there, else the first."""
    ids = {account.id for account in accounts.list_all(call.scope, provider=call.provider)}
    calendars = accounts.collections(call.scope, use="calendar")
    writable = [collection for collection in calendars if collection.writable and collection.account_id in ids]
    if not writable:
        raise ActionError("I know of no calendar there that I can write to. Say “sync now”, and try again.")
    return max(writable, key=lambda collection: collection.is_default)


def time_problem(call: Call, when: When) -> str | None:
    first = when.schedule(call.as_sent).first
    ends = first + timedelta(minutes=when.minutes or 0)
    last_day = when.last_day or when.start.date()
    is_past = timing.has_passed(ends, call) if when.clock_said else last_day < call.as_sent.today
    if when.from_completion:
        return "An event is never done, so it can't repeat from then. A task can."
    if when.fault or not is_past:
        return when.fault
    return f"That time has passed ({call.local.when(first if when.clock_said else when.start.date())})."


def _missing_detail(args: Create, when: When) -> str | None:
    if when.vague and not args.all_day and _ONE_DAY_WORDS.intersection(normalize(args.title or "").split()):
        return "I need a day for that."
    return "I need a time of day for that." if args.minutes and not when.timed else None


def time_fields(call: Call, when: When, *, all_day: bool) -> dict[str, Any]:
    when = when.but(clock_said=False, part_said=False) if all_day else when
    length = {"minutes": minutes} if (minutes := timing.duration_minutes(when)) else {}
    start = timing.to_start(when, call.as_sent)
    return {"start": start, "rrule": when.rrule, "except_days": when.except_days, **length}


def with_alert(patch: EventPatch, minutes: int | None) -> EventPatch:
    return patch if minutes is None else patch.but(alert_minutes=None if minutes < 0 else minutes)


def receipt(
    call: Call, event: Event, *, since: int, show_alert: bool, only: Occurrence | None = None, when: When | None = None
) -> Reply:
    """Describe a saved event or one occurrence of it, the reminders moved `since` a numbered change, and clashes."""
    local, alert = call.local, event.alert_minutes
    lines = [f"{only.describe(local)} (this one only)" if only else event.describe(local)]
    coming = (occurrence.start for occurrence in event.ending_after(call.scope.now))
    lines += filter(None, [repeats.next_three(event.schedule, () if only else coming, local, timed=not event.all_day)])
    is_journey = occasions.journey(event.title) and alert and not event.all_day
    if show_alert or (is_journey and alert != call.scope.preferences.alert_minutes):
        lines.append("🔕 No alert" if alert is None else f"🔔 {format_minutes(alert)} before")
    written = history.written_since(call.scope, since)
    lines += [record.describe(local) for record in written if isinstance(record, Reminder)]
    clashes: list[Occurrence] = []
    for occurrence in [only] if only else islice(event.ending_after(call.scope.now), _CLASH_LOOKAHEAD):
        others = (
            [] if event.all_day or occurrence.free else calendar.between(call.scope, occurrence.start, occurrence.end)
        )
        if clashes := [other for other in calendar.blocking(call.scope, others) if other.event.id != event.id]:
            lines += [other.describe(local, sign="⚠️ Clashes with") for other in clashes[:3]]
            for clash in clashes[:3]:
                notices.mark_mentioned(call.scope, mention_key(occurrence, clash))
            break
    label = timing.alternative_label(when, local) if when else None
    other = {"id": event.id, "when": when and when.other and when.other.but(for_its_days=False), "which": "all"}
    offers: tuple[Offer, ...] = (Offer(label, "events.update", other, once=True),) if label else ()
    offers += journeys.zone_offers(call, event)
    is_outside = bool(outside.among(call.scope, (clash.ref for clash in clashes)))
    return Reply(tuple(lines), offers, about=(only.ref if only else event.ref,), outside=is_outside)
