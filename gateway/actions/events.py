"""Making, moving and cancelling events."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from pydantic import Field

from gateway.actions import history, people, subjects, timing
from gateway.actions.declaring import NEVER_MIND, Action, Arguments, Call, One, Refusal, Reply, action, say
from gateway.language import words
from gateway.language.places import key
from gateway.language.times.when import When
from routines.agenda import describe_occurrence
from routines.lines import describe
from store import accounts, changes, events, outside, twins
from store.accounts import Collection
from store.messages import Offer
from store.records import Departure, Event, Occurrence
from store.records.base import joined
from store.schedules import Schedule, day_start, instant, wall_time
from store.wording import Local, headline, length

_DAY = 24 * 60
_ON_ONE_DAY = words.OCCASIONS | {"call", "lunch", "dinner", "coffee", "drinks", "interview", "haircut", "dentist"}
_CLASHES_LOOKED_FOR = 8


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    minutes: int | None = Field(None, ge=1)
    all_day: bool = False
    location: str | None = None
    alert_minutes: int | None = None
    """Negative for no alert. Left out, the user's usual."""


@action("events.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Put an event in the calendar: timed, all day or over several days, once or repeating. It invites nobody."""
    title, _ = subjects.meant(call, given.title, None)
    if title is None:
        return create.ask(given.but(title=None), "title", "What's the event?")
    given, earlier = given.but(title=title), call.earlier(Event)
    when = call.time(given.when, spans=True) if given.when else None
    if when is None and earlier:
        event = earlier.but(title=title, location=given.location)
    elif when is None or (obstacle := _obstacle(call, when) or _vagueness(given, when)):
        as_task = Offer("No time: make it a task", "tasks.create", {"title": title}, once=True)
        question = f"When is it? ({headline(title)})"
        kept = given.but(when=when if when and not when.last_day else None)
        return create.ask(kept, "when", f"{obstacle} {question}" if when else question, as_task)
    else:
        usual = call.scope.preferences
        blank = Event(title=title, schedule=when.schedule(call.as_sent), location=given.location)
        event = _placed(call, blank, when, given.minutes or usual.event_minutes, all_day=given.all_day)
        event = _alerting(event, usual.alert_minutes if given.alert_minutes is None else given.alert_minutes)
    event = call.keep(events.prepared(call.scope, event.but(people=people.named_in(call, title))))
    if call.provider:
        twins.queue(call.scope, event, _calendar_named(call))
    return _receipt(call, event, None, when, says_alert=given.alert_minutes is not None)


def _calendar_named(call: Call) -> Collection:
    """The default if it is that provider's, or else the first there that can be written to."""
    ids = {account.id for account in accounts.every(call.scope, provider=call.provider)}
    theirs = [one for one in accounts.collections(call.scope, use="calendar") if one.writable and one.account_id in ids]
    if not theirs:
        raise Refusal("I know of no calendar there that I can write to. Say “sync now”, and try again.")
    return max(theirs, key=lambda one: one.is_default)


def _obstacle(call: Call, when: When) -> str | None:
    first = when.schedule(call.as_sent).first
    ends = first + timedelta(minutes=when.minutes or 0)
    is_past = (
        timing.has_passed(ends, call) if when.clock_said else (when.last_day or when.start.date()) < call.as_sent.today
    )
    if when.fault or not is_past:
        return when.fault
    return f"That time has passed ({call.local.when(first if when.clock_said else when.start.date())})."


def _vagueness(given: Create, when: When) -> str | None:
    if when.vague and not given.all_day and _ON_ONE_DAY.intersection(key(given.title or "").split()):
        return "I need a day for that."
    return "I need a time of day for that." if given.minutes and not when.timed else None


def _placed(call: Call, event: Event, when: When, minutes: int, *, all_day: bool) -> Event:
    """At a new time, as a whole. `minutes` is its length unless the time says another."""
    if all_day or not when.timed:
        days = (when.last_day - when.start.date()).days + 1 if when.last_day and not when.rrule else None
        midnight = datetime.combine(when.start.date(), time())
        schedule = Schedule(start=midnight, zone="UTC", rrule=when.rrule)
        event = event.but(all_day=True, minutes=_DAY * days if days else event.minutes if event.all_day else _DAY)
    else:
        schedule = when.schedule(call.as_sent)
        event = event.but(all_day=False, minutes=when.minutes or minutes)
    schedule, zone = schedule.but(follows=False, strict=True), ZoneInfo(schedule.zone)
    left_out = (
        schedule.between(day_start(day, zone), day_start(day + timedelta(days=1), zone) - timedelta(seconds=1))
        for day in when.except_days
    )
    return event.but(schedule=schedule, exceptions=tuple(Departure(original=one) for day in left_out for one in day))


def _alerting(event: Event, minutes: int | None) -> Event:
    return event.but(alert_minutes=None if minutes is None or minutes < 0 else minutes)


def _receipt(call: Call, event: Event, one: Occurrence | None, when: When | None, *, says_alert: bool) -> Reply:
    local = call.local
    lines = [f"{describe_occurrence(one, local)} (this one only)" if one else describe(event, local)]
    if says_alert:
        lines.append("🔕 No alert" if event.alert_minutes is None else f"🔔 {length(event.alert_minutes)} before")
    lines += [describe(reminder, local) for reminder in events.realign(call.scope, event.id)]
    clashes: list[Occurrence] = []
    for mine in [one] if one else islice(event.ending_after(call.scope.now), _CLASHES_LOOKED_FOR):
        others = [] if event.all_day else events.between(call.scope, mine.start, mine.end)
        if clashes := [other for other in others if other.event.id != event.id and not other.event.all_day]:
            lines += [describe_occurrence(other, local, sign="⚠️ Clashes with") for other in clashes[:3]]
            break
    label = timing.other_reading(when, local) if when else None
    other = (update.offer(label, once=True, id=event.id, when=when.other, which="all"),) if when and label else ()
    is_outside = bool(outside.among(call.scope, (clash.ref for clash in clashes)))
    return Reply(tuple(lines), other, about=(one.ref if one else event.ref,), outside=is_outside)


def _occurrence(call: Call, event: Event, original: datetime | None) -> Occurrence:
    """The one named; else the next; else, for an event that is over, the first."""
    found = event.occurrence(original) if original else events.coming(call.scope, event)
    if found is None and original and event.schedule.rrule:
        raise Refusal(f"That {event.title} has been cancelled or moved with its series.")
    return found or event.plain(event.schedule.first)


def _one_or_all(call: Call, asking: Action[One], given: One, one: Occurrence, verb: str) -> Reply:
    offers = (
        asking.offer(
            "Just this one", once=True, typed="one next", **given.stored(which="one", occurrence=one.original)
        ),
        asking.offer("All of them", once=True, typed="all every whole series", **given.stored(which="all")),
        NEVER_MIND,
    )
    return say(
        f"That repeats. {verb} just the next one, or all of them?", describe(one.event, call.local), offers=offers
    )


class Update(One):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: bool = False
    minutes: int | None = Field(None, ge=1)
    longer_by: int | None = None
    all_day: bool = False
    location: str | None = None
    alert_minutes: int | None = None
    text: str | None = None
    """To be added to its description."""


@action("events.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Move or change an event, or one occurrence of a series. What a new time leaves unsaid stays as it was."""
    event = call.record(Event, given.id)
    if given.ask_when:
        return update.ask(given.but(ask_when=False), "when", f"When should it be? ({headline(event.title)})")
    one, said = _occurrence(call, event, given.occurrence), call.time(given.when, spans=True) if given.when else None
    is_series = event.schedule.rrule is not None and not (said and said.rrule)
    if is_series and given.which is None and (said or given.shift):
        return _one_or_all(call, update, given, one, "Move")  # type: ignore[arg-type]
    is_one = is_series and given.which == "one"
    if given.alert_minutes is not None:
        event = _alerting(event, given.alert_minutes)
    event = event.but(description=joined(event.description, given.text) or None)
    minutes = (
        (said and said.minutes) or given.minutes or (one.minutes if is_one else event.minutes) + (given.longer_by or 0)
    )
    if minutes < 1:
        raise Refusal(f"That would leave nothing of it: it is {length(one.minutes)} long.")
    when = (
        _new_time(call, one, said, given.shift, keeps_rule=not is_one) if said or given.shift or given.all_day else None
    )
    if when and (obstacle := _obstacle(call, when)):
        return update.ask(given.but(when=None, shift=None), "when", f"{obstacle} When should it be?")
    if is_one:
        start = one.start if when is None else _start_of(call, event, when)
        title, location = given.title or one.title, given.location or one.location
        event = event.departing(
            Departure(original=one.original, start=start, minutes=minutes, title=title, location=location)
        )
    else:
        event = event.but(
            title=given.title or event.title,
            location=event.location if given.location is None else given.location or None,
        )
        event = (
            _moved(call, event, one, when, minutes, given)
            if when
            else event.but(minutes=minutes, all_day=event.all_day and not minutes % _DAY)
        )
    if given.title:
        event = event.but(people=people.named_in(call, given.title) or event.people)
    event = changes.save(call.scope, events.prepared(call.scope, event))
    shown = event.occurrence(one.original) if is_one else None
    receipt = _receipt(call, event, shown, None, says_alert=given.alert_minutes is not None)
    return replace(receipt, lines=(*receipt.lines, event.description)) if given.text and event.description else receipt


def _present(one: Occurrence, local: Local, *, keeps_rule: bool) -> When:
    due = one.days(local)[0] if one.event.all_day else one.start
    return timing.as_when(due, one.event.schedule if keeps_rule else None, local).but(day_said=True)


def _new_time(call: Call, one: Occurrence, said: When | None, shift: timedelta | None, *, keeps_rule: bool) -> When:
    local = call.as_sent
    is_new_hour = said is not None and not (said.day_said or said.rrule)
    present = _present(
        one, local, keeps_rule=keeps_rule and not is_new_hour and not (shift and shift % timedelta(days=1))
    )
    if said and said.vague and said.last_day:  # "To next week" keeps its weekday, and "to April" its date.
        is_month, day = (said.last_day - said.start.date()).days > 6, present.start.date()
        span = (
            said.start.date() + timedelta(days=offset) for offset in range((said.last_day - said.start.date()).days + 1)
        )
        same = next((one for one in span if (one.day == day.day if is_month else one.weekday() == day.weekday())), None)
        said = said.but(start=datetime.combine(same or said.start.date(), said.start.time()), last_day=None)
    return said.over(present, local) if said else timing.shifted(present, shift or timedelta(), local)


def _start_of(call: Call, event: Event, when: When) -> datetime:
    return datetime.combine(when.start.date(), time(), UTC) if event.all_day else when.schedule(call.as_sent).first


def _moved(call: Call, event: Event, one: Occurrence, when: When, minutes: int, given: Update) -> Event:
    schedule, zone = event.schedule, ZoneInfo(event.schedule.zone)
    if schedule.rrule and not when.rrule and not event.all_day:
        # A series at another time of day keeps its past and its exceptions.
        hour = wall_time(when.schedule(call.as_sent).first, zone).time()

        def at_that_hour(moment: datetime) -> datetime:
            return instant(datetime.combine(wall_time(moment, zone).date(), hour), zone)

        exceptions = tuple(departure.but(original=at_that_hour(departure.original)) for departure in event.exceptions)
        start = datetime.combine(schedule.start.date(), hour)
        return event.but(schedule=schedule.but(start=start), exceptions=exceptions, minutes=minutes)
    usual = call.scope.preferences.event_minutes if event.all_day and not given.minutes else minutes
    return _placed(call, event, when.but(rrule=when.rrule or schedule.rrule), usual, all_day=given.all_day)


@action("events.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Cancel an event, a whole series, or one occurrence of it. Its reminders go with it."""
    event = call.record(Event, given.id)
    if event.schedule.rrule and given.which is None:
        return _one_or_all(call, delete, given, _occurrence(call, event, given.occurrence), "Cancel")
    if event.schedule.rrule and given.which == "one":
        return _cancel(call, event, [_occurrence(call, event, given.occurrence)])
    line, reminders = describe(event, call.local), events.reminders_of(call.scope, event.id)
    history.remove(call, event)
    return say(f"🗑 Cancelled: {line}", "Its reminder is gone too." if any(one.next_at for one in reminders) else None)


class Skip(One):
    when: When | str | None = None
    upcoming: bool = False


@action("events.skip", "write")
def skip(call: Call, given: Skip) -> Reply:
    """Leave out the next occurrence of a series, or those on some days."""
    event, local = call.record(Event, given.id), call.local
    if event.schedule.rrule is None:
        return delete(call, id=event.id)
    if given.when is None:
        return _cancel(call, event, [_occurrence(call, event, given.occurrence)])
    first, last = timing.days_of(call, given.when)
    planned = events.between(call.scope, day_start(first, local.zone), local.day_end(last))
    return _cancel(call, event, [one for one in planned if one.event.id == event.id])


def _cancel(call: Call, event: Event, gone: list[Occurrence]) -> Reply:
    if not gone:
        raise Refusal(f"There is nothing to skip then.\n{describe(event, call.local)}")
    for one in gone:
        event = event.departing(Departure(original=one.original))
    event = changes.save(call.scope, events.prepared(call.scope, event))
    events.realign(call.scope, event.id)
    more = f" and {len(gone) - 1} more" if gone[1:] else ""
    return say(describe_occurrence(gone[0], call.local, sign="🗑 Cancelled:") + more, "The rest stay.", about=(event,))
