"""Reminders."""

from datetime import datetime, timedelta

from pydantic import Field

from gateway.actions import timing
from gateway.actions.declaring import Arguments, Call, One, Refusal, Reply, action, say
from gateway.actions.describing import describe
from gateway.actions.paging import Paged, page
from gateway.language.times.when import When
from routines.agenda import Entry
from store import changes, reminders
from store.messages import Offer
from store.records import Ref, Reminder, Snooze
from store.schedules import TICK, day_start
from store.wording import headline

_PRONOUNS = {"it", "this", "that"}
_FRESH = timedelta(hours=18)
"""How long after an occurrence "done" and "snooze" still mean that one rather than the next."""


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    replaces: Ref | None = None


@action("reminders.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Set a reminder, once or repeating."""
    if given.title and given.title.lower() in _PRONOUNS:
        meant = changes.follow(call.scope, call.recent[0][0]) if call.recent and len(call.recent[0]) == 1 else None
        given = given.but(title=meant.label if meant else None)
    if given.title is None:
        return create.ask(given, "title", "What should I remind you about?")
    when = call.time(given.when) if given.when else None
    if when is None or (obstacle := _obstacle(call, when)):
        question = f"When should I remind you? ({headline(given.title)})"
        offers = [create.offer(label, once=True, **given.stored(when=label)) for label in ("In 1 hour", "Tomorrow")]
        as_task = Offer("No time: make it a task", "tasks.create", given.stored(when=None), once=True)
        return create.ask(given, "when", f"{obstacle} {question}" if when else question, *offers, as_task)
    earlier = changes.follow(call.scope, given.replaces) if given.replaces else None
    made = [call.keep(_reminder(call, given.title, when, earlier), given.replaces)]
    for clock in when.more_clocks:
        at_that_time = When(start=datetime.combine(call.as_sent.today, clock), day_said=False)
        made.append(changes.save(call.scope, _reminder(call, given.title, at_that_time.over(when, call.as_sent))))
    return _receipt(call, made, when)


def _obstacle(call: Call, when: When) -> str | None:
    first = when.schedule(call.as_sent).first
    if when.fault or not timing.has_passed(first, call):
        return when.fault
    if when.clock_said or when.start.date() < call.as_sent.today:
        return f"That time has passed ({call.local.when(first if when.clock_said else when.start.date())})."
    return "I need a time of day for that."


def _reminder(call: Call, title: str, when: When, earlier: object = None) -> Reminder:
    schedule = when.schedule(call.as_sent)
    if isinstance(earlier, Reminder) and earlier.schedule == schedule:
        return earlier.but(title=title)
    return Reminder(title=title, schedule=schedule, next_at=schedule.next_after(schedule.first - TICK))


def _receipt(call: Call, made: list[Reminder], when: When | None) -> Reply:
    label = timing.other_reading(when, call.local) if when else None
    other = (update.offer(label, once=True, id=made[0].id, when=when.other),) if when and label else ()
    return say(*(describe(reminder, call.local) for reminder in made), offers=other, about=tuple(made))


class Listing(Paged):
    when: When | str | None = None


@action("reminders.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the reminders that have yet to fire, perhaps only for some days."""
    local, found, days = call.local, reminders.waiting(call.scope), ""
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


@action("reminders.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Rename a reminder or move it. What a new time leaves unsaid stays as it was."""
    reminder, local = call.record(Reminder, given.id), call.as_sent
    reminder = reminder.but(title=given.title or reminder.title)
    when = None
    if given.when or given.shift:
        due = reminder.next_at or reminder.wakes_at or reminder.schedule.first
        present = timing.as_when(due, reminder.schedule, local)
        when = call.time(given.when).over(present, local) if given.when else None
        when = when or timing.shifted(present, given.shift or timedelta(), local)
        if obstacle := _obstacle(call, when):
            return update.ask(given.but(when=None, shift=None), "when", f"{obstacle} When should it be?")
        reminder = _reminder(call, reminder.title, when).but(id=reminder.id)
    return _receipt(call, [changes.save(call.scope, reminder)], when)


def _just_fired(reminder: Reminder, now: datetime) -> datetime | None:
    if reminder.snoozes:
        return reminder.snoozes[-1].occurrence
    if reminder.schedule.rrule is None:
        return None if reminder.next_at else reminder.schedule.first
    latest = max(reminder.schedule.between(now - _FRESH, now), default=None)
    return None if latest == reminder.done_for else latest


def _without(reminder: Reminder, occurrence: datetime, now: datetime) -> Reminder:
    """With nothing more to come of this occurrence."""
    reminder = reminder.but(snoozes=tuple(snooze for snooze in reminder.snoozes if snooze.occurrence != occurrence))
    if reminder.schedule.rrule is None:
        return reminder.but(next_at=None, snoozes=())
    if occurrence > now and occurrence not in reminder.skips:
        reminder = reminder.but(skips=(*reminder.skips, occurrence))
    return reminder.armed_after(min(now, occurrence)) if occurrence == reminder.next_at else reminder


def _next_line(call: Call, reminder: Reminder) -> str | None:
    return f"Next: {call.local.when(reminder.wakes_at)}" if reminder.wakes_at else None


@action("reminders.complete", "write")
def complete(call: Call, given: One) -> Reply:
    """Tick off one occurrence of a reminder. A series carries on."""
    reminder, now = call.record(Reminder, given.id), call.scope.now
    occurrence = given.occurrence or _just_fired(reminder, now) or reminder.next_at or reminder.schedule.first
    reminder = changes.save(call.scope, _without(reminder, occurrence, now).but(done_for=occurrence))
    return say(f"✅ Done: {headline(reminder.title)}", _next_line(call, reminder), about=(reminder,))


class Timed(One):
    when: When | str | None = None


@action("reminders.snooze", "write")
def snooze(call: Call, given: Timed) -> Reply:
    """Bring one occurrence of a reminder back later. A series is otherwise unchanged."""
    reminder, now = call.record(Reminder, given.id), call.scope.now
    occurrence = given.occurrence or _just_fired(reminder, now) or reminder.next_at or reminder.schedule.first
    until = timing.snooze_end(call, given.when, occurrence)
    if until <= occurrence:  # It has not fired yet, so the wait counts from when it would have.
        until = occurrence + (until - call.sent_at)
    reminder = _without(reminder, occurrence, now)
    done_for = None if reminder.done_for == occurrence else reminder.done_for
    snoozes = (*reminder.snoozes, Snooze(occurrence=occurrence, until=until))
    reminder = changes.save(call.scope, reminder.but(snoozes=snoozes, done_for=done_for))
    line = f"💤 {headline(reminder.title)} · {call.local.when(reminder.snoozes[-1].until)}"
    return Reply((line,), about=(reminder.ref.but(occurrence=occurrence),))


@action("reminders.skip", "write")
def skip(call: Call, given: Timed) -> Reply:
    """Leave out the next occurrence of a repeating reminder, or those on some days."""
    reminder, local = call.record(Reminder, given.id), call.local
    skipped = [reminder.next_at] if reminder.next_at else []
    if given.when:
        first, last = timing.days_of(call, given.when)
        skipped = reminders.firings(reminder.but(snoozes=()), day_start(first, local.zone), local.day_end(last))
    if not skipped:
        raise Refusal(f"There is nothing to skip then.\n{describe(reminder, local)}")
    for occurrence in skipped:
        reminder = _without(reminder, occurrence, call.scope.now)
    reminder = changes.save(call.scope, reminder)
    which = local.when(skipped[0]) + (f" and {len(skipped) - 1} more" if skipped[1:] else "")
    return say(f"⏭ Skipping {headline(reminder.title)} · {which}", _next_line(call, reminder), about=(reminder,))


@action("reminders.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Cancel a reminder, or end a series."""
    reminder = call.record(Reminder, given.id)
    changes.delete(call.scope, reminder)
    repeat = reminder.schedule.repeat
    if repeat:
        return say(f"🛑 Stopped: {headline(reminder.title)} · {call.local.repeat(repeat)}")
    return say(f"🗑 Cancelled: {describe(reminder, call.local)}")
