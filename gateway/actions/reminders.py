"""Setting, listing and changing reminders."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from pydantic import Field

from gateway.actions import finding, occurrences, people, subjects, timing
from gateway.actions.declaring import Arguments, Call, One, Reply, action, say
from gateway.actions.describing import choices
from gateway.actions.finding import Hit
from gateway.actions.paging import Paged, page
from gateway.language import words
from gateway.language.intents import Anchor, Target
from gateway.language.times.when import When
from routines.agenda import Entry
from routines.lines import describe
from store import changes, events, reminders
from store.messages import Offer
from store.records import Event, Reminder, Shared
from store.repeats import Repeat
from store.schedules import TICK, Schedule, day_start, wall_time
from store.wording import headline

_ONLY_YOU = "I message nobody but you, so it is you that I'll remind."


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    also: When | None = None
    """A second time, for a second reminder with the same title."""
    instead: bool = False
    """It takes the place of one with the same title."""
    anchor: Anchor | None = None
    event_id: int | None = None
    """The anchor's event, once the user has chosen among several."""
    nag_minutes: int | None = Field(None, ge=1)
    shared: Shared | None = None
    for_another: bool = False
    """The user asked for someone else to be reminded."""


@action("reminders.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Set a reminder: once, repeating, or relative to an event."""
    if given.anchor and not given.when:
        return _anchored(call, given, given.anchor)
    if (given.title or "it").lower() in words.PRONOUNS and given.when and (snoozed := _snoozing(call, given)):
        return snoozed
    title, shared = subjects.meant(call, given.title, given.shared)
    given, earlier = given.but(title=title, shared=shared, anchor=None), call.earlier(Reminder)
    if title is None:
        return create.ask(given, "title", "What should I remind you about?")
    when = call.time(given.when) if given.when else None
    if when is None and earlier and earlier.next_at:
        return _receipt(call, [call.keep(earlier.but(title=title, shared=shared))], None)
    if when is None or (obstacle := _obstacle(call, when)):
        return _ask_when(given, obstacle if when else None)
    more = (When(start=datetime.combine(call.as_sent.today, clock), day_said=False) for clock in when.more_clocks)
    made = []
    if given.instead:
        namesakes = [one.ref for one in reminders.waiting(call.scope) if one.title.casefold() == title.casefold()]
        call.replacing.extend(namesakes if len(namesakes) == 1 and not call.replacing else ())
    for each in (when, *filter(None, [given.also]), *(one.over(when, call.as_sent) for one in more)):
        reminder = _timed(call, call.earlier(Reminder) or _blank(call, title), each)
        made.append(call.keep(reminder.but(title=title, shared=shared, nag_minutes=given.nag_minutes)))
    receipt = _receipt(call, made, when)
    return replace(receipt, lines=(*receipt.lines, _ONLY_YOU)) if given.for_another else receipt


def _blank(call: Call, title: str) -> Reminder:
    return Reminder(title=title, schedule=Schedule(start=datetime.min, zone=call.local.zone.key), next_at=None)


def _ask_when(given: Create, obstacle: str | None) -> Reply:
    question = f"When should I remind you? ({headline(given.title or '')})"
    offers = [create.offer(label, once=True, **given.stored(when=label)) for label in ("In 1 hour", "Tomorrow")]
    as_task = Offer(
        "No time: make it a task", "tasks.create", {"title": given.title, "shared": given.shared}, once=True
    )
    return create.ask(given, "when", f"{obstacle} {question}" if obstacle else question, *offers, as_task)


def _snoozing(call: Call, given: Create) -> Reply | None:
    """Just after one has gone off, "remind me in an hour" is about that one."""
    ref = call.recent[0][0] if call.spoken_of() else None
    if (
        ref is None
        or ref.occurrence is None
        or f"{ref.kind}.snooze" not in call.actions
        or call.time(given.when or "").rrule
    ):
        return None
    return call.actions[f"{ref.kind}.snooze"](call, id=ref.id, occurrence=ref.occurrence, when=given.when)


def _anchored(call: Call, given: Create, anchor: Anchor) -> Reply:
    target, lead = anchor.target, timedelta(minutes=anchor.minutes)
    if given.event_id:
        among = finding.resolve(call, target.but(kind=None), [Event.KIND]).sure
        hits = [hit for hit in among if hit.record.id == given.event_id] or [Hit(call.record(Event, given.event_id))]
    elif target.words or target.when or target.soonest:
        hits = finding.resolve(call, target.but(kind=None), [Event.KIND]).sure
    else:
        hits = [Hit(event)] if isinstance(event := call.spoken_of(), Event) else []
    hits = list({hit.record.id: hit for hit in reversed(hits)}.values())[::-1]
    if len(hits) > 1:
        return choices(call, "Which one?", [(hit, create.name, given.stored(event_id=hit.record.id)) for hit in hits])
    own_title = None if (given.title or "it").lower() in words.PRONOUNS else given.title
    if not hits:
        return _unanchored(call, given.but(title=own_title or target.words, anchor=None), target, lead)
    event = call.record(Event, hits[0].record.id)
    wanted = _blank(call, own_title or event.title).but(event_id=event.id, lead_minutes=_lead(call, event, anchor))
    only = hits[0].occurrence if event.schedule.rrule else None
    reminder = events.timed_for(call.scope, wanted.but(nag_minutes=given.nag_minutes, event_occurrence=only), event)
    if reminder is None:
        return _ask_when(given.but(title=wanted.title, anchor=None), "That time has passed.")
    reminder = call.keep(reminder)
    each_time = f"And likewise for each {event.title} after that." if event.schedule.rrule and not only else None
    return say(describe(reminder, call.local), each_time, about=(reminder,))


def _lead(call: Call, event: Event, anchor: Anchor) -> int:
    """ "The night before" becomes the hours from then to the event, and at least one."""
    local, one = call.local, events.coming(call.scope, event)
    if anchor.part is None or one is None:
        return anchor.minutes
    day = one.days(local)[0]
    starts = datetime.combine(day, local.hours.default) if event.all_day else wall_time(one.start, local.zone)
    wanted = datetime.combine(day, getattr(local.hours, anchor.part)) - timedelta(minutes=anchor.minutes)
    return max(0 if event.all_day else 60, (starts - wanted) // timedelta(minutes=1))


def _unanchored(call: Call, given: Create, target: Target, lead: timedelta) -> Reply:
    """With no such event, "an hour before my flight at 6" is still plain enough."""
    if said := target.when:
        start = wall_time(said.schedule(call.as_sent).first - lead, call.local.zone)
        return create(call, **given.stored(when=said.but(start=start, instant=None, other=None)))
    if birthday := people.birthday_named(call, target.words or ""):
        start = datetime.combine(birthday, call.local.hours.default) - lead
        start += relativedelta(years=start <= call.as_sent.wall)
        yearly = When(start=start, clock_said=False, rrule=str(Repeat("YEARLY").spelled_out(start)))
        return create(call, **given.stored(when=yearly))
    if given.title is None:
        return create.ask(given, "title", "What should I remind you about?")
    return _ask_when(given, f"I can't find {f'“{target.words}”' if target.words else 'that'} in your calendar.")


def _obstacle(call: Call, when: When) -> str | None:
    first = when.schedule(call.as_sent).first
    if when.fault or not timing.has_passed(first, call):
        return when.fault
    if when.clock_said or when.start.date() < call.as_sent.today:
        return f"That time has passed ({call.local.when(first if when.clock_said else when.start.date())})."
    return "I need a time of day for that."


def _timed(call: Call, reminder: Reminder, when: When) -> Reminder:
    """At a new time. A series keeps the days that it was to skip, and what has been snoozed."""
    schedule, was = when.schedule(call.as_sent), reminder.schedule
    if schedule == was:
        return reminder
    zone = ZoneInfo(schedule.zone)
    days = {*when.except_days, *(wall_time(skip, zone).date() for skip in reminder.skips)} if schedule.rrule else set()
    stretches = ((day_start(day, zone), day_start(day + timedelta(days=1), zone) - TICK) for day in sorted(days))
    skips = tuple(one for start, end in stretches for one in schedule.between(start, end))
    kept = {"snoozes": reminder.snoozes, "done_for": reminder.done_for} if schedule.rrule and was.rrule else {}
    moved = reminder.but(**{"snoozes": (), "done_for": None, **kept}, schedule=schedule, skips=skips)
    return moved.but(event_id=None, event_occurrence=None, lead_minutes=None).armed_after(schedule.first - TICK)


def _receipt(call: Call, made: list[Reminder], when: When | None) -> Reply:
    label = timing.other_reading(when, call.local) if when else None
    other = (update.offer(label, once=True, id=made[0].id, when=when.other),) if when and label else ()
    return say(*(describe(reminder, call.local) for reminder in made), offers=other, about=tuple(made))


class Listing(Paged):
    when: When | str | None = None


@action("reminders.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the reminders that have yet to fire, perhaps only for some days."""
    local, found, days = call.local, reminders.current(call.scope), ""
    if given.when:
        first, last = timing.days_of(call, given.when)
        found = [one for one in found if reminders.firings(one, day_start(first, local.zone), local.day_end(last))]
        days = f" for {timing.describe_days(first, last, local)}"
    if not found:
        return say(f"No reminders{days}." if days else "No reminders. Try “remind me to stretch in 20 minutes”.")
    return page(f"Reminders{days}", [Entry(describe(one, local), one.ref) for one in found], list_.name, given)


class Update(One):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: bool = False
    nag_minutes: int | None = Field(None, ge=0)
    """0 stops the nagging."""


@action("reminders.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Rename a reminder, move it, or have it nag. What a new time leaves unsaid stays as it was."""
    reminder, local = call.record(Reminder, given.id), call.as_sent
    if given.ask_when:
        return update.ask(given.but(ask_when=False), "when", f"When should it be? ({headline(reminder.title)})")
    reminder = reminder.but(title=given.title or reminder.title)
    if given.nag_minutes is not None:
        reminder = occurrences.nagging(call, reminder, given.nag_minutes)
    if not (given.when or given.shift):
        return _receipt(call, [changes.save(call.scope, reminder)], None)
    said, repeat = call.time(given.when) if given.when else None, reminder.schedule.repeat
    # A day does not change a daily series, so "move it to 11 today" can only mean today's.
    names_one = said is not None and said.day_said and repeat is not None and repeat.frequency == "DAILY"
    is_one = repeat is not None and not (said and said.rrule) and (given.which == "one" or names_one)
    due = reminder.next_at or reminder.wakes_at or reminder.schedule.first
    if is_one and said and given.which != "one":
        day = day_start(said.start.date(), local.zone)
        due = next(reminder.schedule.between(day, local.day_end(said.start.date())), due)
    due = given.occurrence if is_one and given.which == "one" and given.occurrence else due
    present = timing.as_when(due, None if is_one else reminder.schedule, local)
    when = said.over(present, local) if said else timing.shifted(present, given.shift or timedelta(), local)
    if obstacle := _obstacle(call, when):
        return update.ask(given.but(when=None, shift=None), "when", f"{obstacle} When should it be?")
    if is_one:
        return occurrences.put_off(call, reminder, due, when.schedule(local).first)
    return _receipt(call, [changes.save(call.scope, _timed(call, reminder, when))], when)
