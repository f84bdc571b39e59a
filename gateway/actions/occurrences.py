"""Ticking off, snoozing, skipping and stopping a reminder."""

from datetime import datetime, timedelta

from gateway.actions import timing
from gateway.actions.declaring import Call, One, Refusal, Reply, action, say
from gateway.language.times.when import When
from routines.lines import describe
from store import changes, reminders
from store.records import Reminder, Snooze
from store.schedules import day_start
from store.wording import headline

_LOOK_BACK = [timedelta(days=days) for days in (0.05, 1, 8, 62, 800)]


def _meant(reminder: Reminder, now: datetime) -> datetime:
    """The last that went off, unless three quarters of the wait for the next have passed."""
    schedule = reminder.schedule
    if reminder.snoozes:
        return reminder.snoozes[-1].occurrence
    latest = next(filter(None, (max(schedule.between(now - back, now), default=None) for back in _LOOK_BACK)), None)
    ahead = reminder.armed_after(now).next_at
    if latest and ahead:
        return ahead if ahead - now < (ahead - latest) / 4 else latest
    return latest or ahead or schedule.first


def nagging(call: Call, reminder: Reminder, minutes: int) -> Reminder:
    """With another interval, or with 0, none. One that has gone off already begins or ends its nagging now."""
    occurrence, now = _meant(reminder, call.sent_at), call.scope.now
    is_open = occurrence <= now and occurrence != reminder.done_for
    again = (Snooze(occurrence=occurrence, until=now + timedelta(minutes=minutes)),) if minutes else ()
    return reminder.but(nag_minutes=minutes or None, snoozes=again if is_open else reminder.snoozes)


def _without(reminder: Reminder, occurrence: datetime, now: datetime) -> Reminder:
    """With nothing more to come of this occurrence."""
    reminder = reminder.but(snoozes=tuple(snooze for snooze in reminder.snoozes if snooze.occurrence != occurrence))
    if reminder.schedule.rrule is None:
        is_for_a_later_event = reminder.event_id and reminder.next_at and reminder.next_at != occurrence
        return reminder if is_for_a_later_event else reminder.but(next_at=None, snoozes=())
    if occurrence > now and occurrence not in reminder.skips:
        reminder = reminder.but(skips=(*reminder.skips, occurrence))
    return reminder.armed_after(min(now, occurrence)) if occurrence == reminder.next_at else reminder


def _next_line(call: Call, reminder: Reminder) -> str | None:
    return f"Next: {call.local.when(reminder.wakes_at)}" if reminder.wakes_at else None


@action("reminders.complete", "write")
def complete(call: Call, given: One) -> Reply:
    """Tick off one occurrence of a reminder. A series carries on."""
    reminder, now = call.record(Reminder, given.id), call.scope.now
    occurrence = given.occurrence or _meant(reminder, call.sent_at)
    if occurrence == reminder.done_for:
        return say(f"✅ Already done: {headline(reminder.title)}", _next_line(call, reminder), about=(reminder,))
    reminder = changes.save(call.scope, _without(reminder, occurrence, now).but(done_for=occurrence))
    return say(f"✅ Done: {headline(reminder.title)}", _next_line(call, reminder), about=(reminder,))


class Timed(One):
    when: When | str | None = None


@action("reminders.snooze", "write")
def snooze(call: Call, given: Timed) -> Reply:
    """Bring one occurrence of a reminder back later. A series is otherwise unchanged."""
    reminder = call.record(Reminder, given.id)
    occurrence = given.occurrence or _meant(reminder, call.sent_at)
    until = timing.snooze_end(call, given.when, occurrence)
    if until <= occurrence:  # It has not fired yet, so the wait counts from when it would have.
        until = occurrence + (until - call.sent_at)
    return put_off(call, reminder, occurrence, until)


def put_off(call: Call, reminder: Reminder, occurrence: datetime, until: datetime) -> Reply:
    reminder = _without(reminder, occurrence, call.scope.now)
    done_for = None if reminder.done_for == occurrence else reminder.done_for
    snoozes = (*reminder.snoozes, Snooze(occurrence=occurrence, until=until))
    reminder = changes.save(call.scope, reminder.but(snoozes=snoozes, done_for=done_for))
    line = f"💤 {headline(reminder.title)} · {call.local.when(reminder.snoozes[-1].until)}"
    return Reply((line,), about=(reminder.ref.but(occurrence=occurrence),))


class Skip(Timed):
    upcoming: bool = False
    """The user said "the next one", so it is not the one that has just gone off."""


@action("reminders.skip", "write")
def skip(call: Call, given: Skip) -> Reply:
    """Leave out the next occurrence of a repeating reminder, or those on some days."""
    reminder, local = call.record(Reminder, given.id), call.local
    skipped = [reminder.next_at] if reminder.next_at else []
    if given.when:
        first, last = timing.days_of(call, given.when)
        skipped = reminders.firings(reminder.but(snoozes=()), day_start(first, local.zone), local.day_end(last))
    gone_off = (
        given.occurrence if given.occurrence and given.occurrence <= call.sent_at and not given.upcoming else None
    )
    if gone_off and (given.when is None or (not skipped and first <= local.date_of(gone_off) <= last)):
        skipped = [gone_off]
    if not skipped:
        raise Refusal(f"There is nothing to skip then.\n{describe(reminder, local)}")
    return _skipping(call, reminder, skipped)


def _skipping(call: Call, reminder: Reminder, skipped: list[datetime]) -> Reply:
    for occurrence in skipped:
        reminder = _without(reminder, occurrence, call.scope.now)
    reminder = changes.save(call.scope, reminder)
    which = call.local.when(skipped[0]) + (f" and {len(skipped) - 1} more" if skipped[1:] else "")
    return say(f"⏭ Skipping {headline(reminder.title)} · {which}", _next_line(call, reminder), about=(reminder,))


@action("reminders.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Cancel a reminder, or end a series."""
    reminder = call.record(Reminder, given.id)
    repeat = reminder.schedule.repeat
    if repeat and given.which == "one" and given.occurrence:
        return _skipping(call, reminder, [given.occurrence])
    changes.delete(call.scope, reminder)
    if repeat:
        return say(f"🛑 Stopped: {headline(reminder.title)} · {call.local.repeat(repeat)}")
    return say(f"🗑 Cancelled: {describe(reminder, call.local)}")


@action("reminders.pause", "write")
def pause(call: Call, given: One) -> Reply:
    """Hold a reminder back until it is resumed."""
    reminder = changes.save(call.scope, call.record(Reminder, given.id).but(paused=True, snoozes=()))
    return say(describe(reminder, call.local), about=(reminder,))


@action("reminders.resume", "write")
def resume(call: Call, given: One) -> Reply:
    """Let a paused reminder go off again. A series does not make up for what it missed."""
    reminder = changes.save(call.scope, call.record(Reminder, given.id).but(paused=False).resumed(call.scope.now))
    return say(describe(reminder, call.local), about=(reminder,))
