"""Ticking off, snoozing, skipping and stopping a reminder."""

from datetime import date, datetime, timedelta
from itertools import islice

from gateway import repeats, timing
from gateway.base import ByOccurrence, Call, Pause, Reply, change_receipt, say
from gateway.language.times.when import When
from gateway.registry import action
from store.changelog import changes
from store.errors import ActionError
from store.messages.wording import capitalize, join_dotted
from store.records import activities, reminders
from store.records.activities import ActivityPatch
from store.records.reminders import Reminder, ReminderPatch, Snooze
from store.time.schedules import TICK, day_start, wall_time
from store.values import Internal

_LOOK_BACK = [timedelta(days=days) for days in (0.05, 1, 8, 62, 800)]
_MOVED_BY_LESS_THAN, _LONG_PAST = timedelta(hours=23), timedelta(hours=12)


def _current_occurrence(call: Call, reminder: Reminder) -> datetime:
    """Return the occurrence that fired last, or the next once three quarters of the wait for it have passed."""
    schedule, now = reminder.schedule, call.sent_at
    if reminder.snoozes:
        return reminder.snoozes[-1].occurrence
    latest = next(filter(None, (max(schedule.between(now - back, now), default=None) for back in _LOOK_BACK)), None)
    # Since it went off, the series may have moved to another hour or zone.
    logged = activities.last_due(call.scope, reminder.id, now)
    if logged and logged.due and not (latest and activities.for_time(call.scope, reminder, latest)):
        latest = logged.due if latest is None or latest - logged.due < _MOVED_BY_LESS_THAN else latest
    upcoming = reminder.armed_after(now).next_at
    if latest and upcoming:
        return upcoming if upcoming - now < (upcoming - latest) / 4 else latest
    return latest or upcoming or schedule.first


def _just_done(call: Call, reminder: Reminder) -> datetime:
    """Return the occurrence that "I've done it" means. Once an earlier day's is settled or long past, it is today's."""
    local, now, current = call.local, call.sent_at, _current_occurrence(call, reminder)
    today = local.date_of(now)
    is_over = now - current > (activities.JUST_BEFORE if current == reminder.done_for else _LONG_PAST)
    if reminder.snoozes or local.date_of(current) >= today or not is_over:
        return current
    return next(reminder.schedule.between(now, local.day_end(today) - TICK), current)


def on_day(call: Call, reminder: Reminder, day: date) -> datetime:
    """Return a series' first occurrence on a day, or else its next."""
    times = reminder.schedule.between(day_start(day, call.local.zone), call.local.day_end(day))
    return next(times, reminder.planned_for)


def nag_patch(call: Call, reminder: Reminder, minutes: int) -> ReminderPatch:
    """Build a patch that sets the nag interval, or with 0 clears it. If the reminder has fired, it applies at once."""
    occurrence, now = _current_occurrence(call, reminder), call.scope.now
    is_open = occurrence <= now and occurrence != reminder.done_for
    snoozes = (Snooze(occurrence=occurrence, until=now + timedelta(minutes=minutes)),) if minutes else ()
    return ReminderPatch(nag_minutes=minutes or None, snoozes=snoozes if is_open else reminder.snoozes)


def _next_line(call: Call, reminder: Reminder) -> str | None:
    turn = reminder.whose_job(call.local) if reminder.rotation else None
    return join_dotted(f"Next: {call.local.when(reminder.wakes_at)}", turn) if reminder.wakes_at else None


@action("reminders.complete", "write", tool=True, on_page=True)
def complete(call: Call, args: ByOccurrence) -> Reply:
    """Tick off one occurrence of a reminder. A series carries on."""
    reminder = call.record(Reminder, args.id)
    occurrence, local = args.occurrence or _just_done(call, reminder), call.local
    logged = activities.for_time(call.scope, reminder, occurrence)
    done = logged if logged and logged.outcome == "done" else None
    is_long_ago = done and done.day < call.as_sent.today and call.sent_at - occurrence > activities.JUST_BEFORE
    if is_long_ago and args.occurrence is None:  # Once more, between its times.
        activities.create(call.scope, ActivityPatch.of(title=reminder.title, reminder_id=reminder.id))
    elif done or occurrence == reminder.done_for:
        when = f" · {local.when(done.at)}" if done and done.at else ""
        when += reminder.but(done_by=done.done_by if done else reminder.done_by).by_whom(local)
        return say(
            f"✅ Already done: {capitalize(reminder.title)}{when}", _next_line(call, reminder), about=(reminder,)
        )
    else:
        reminder = reminders.update(call.scope, reminder, ReminderPatch(done_for=occurrence))
    return say(
        f"✅ Done: {capitalize(reminder.title)}{reminder.by_whom(local)}", _next_line(call, reminder), about=(reminder,)
    )


class Timed(ByOccurrence):
    when: When | str | None = None


@action("reminders.snooze", "write", tool=True)
def snooze(call: Call, args: Timed) -> Reply:
    """Bring one occurrence of a reminder back later. A series is otherwise unchanged."""
    reminder = call.record(Reminder, args.id)
    occurrence = args.occurrence or _current_occurrence(call, reminder)
    has_moved = reminder.next_at and not reminder.schedule.rrule and occurrence < reminder.schedule.first
    if reminder.paused or (has_moved and not reminder.event_id):
        raise ActionError(
            f"That has been {'paused' if reminder.paused else 'moved'} since.\n{reminder.describe(call.local)}"
        )
    until = timing.snooze_end(call, args.when, occurrence)
    if until <= occurrence:  # It has not fired yet, so the wait counts from when it would have.
        until = occurrence + (until - call.sent_at)
    return save_snooze(call, reminder, ReminderPatch(snooze=Snooze(occurrence=occurrence, until=until)))


def save_snooze(call: Call, reminder: Reminder, patch: ReminderPatch) -> Reply:
    """Apply a patch that has a snooze, and reply about that one occurrence."""
    reminder = reminders.update(call.scope, reminder, patch)
    snooze = reminder.snoozes[-1]
    line = f"💤 {capitalize(reminder.title)} · {call.local.when(snooze.until)}"
    return Reply((line,), about=(reminder.ref.but(occurrence=snooze.occurrence),))


class Skip(Timed):
    upcoming: Internal[bool] = False
    """The user said "the next one", so it is not the one that has just gone off."""
    count: Internal[int] = 1


@action("reminders.skip", "write", tool=True)
def skip(call: Call, args: Skip) -> Reply:
    """Leave out the next occurrence of a repeating reminder, or those on some days."""
    reminder, local = call.record(Reminder, args.id), call.local
    if repeats.is_all_its_days(reminder.schedule, args.when):
        return delete(call, id=reminder.id)
    if rest := repeats.without_days(reminder.schedule, args.when):
        saved = reminders.update(call.scope, reminder, ReminderPatch(rrule=rest))
        return change_receipt(local, reminder, saved)
    coming = reminder.schedule.after(reminder.next_at - TICK) if reminder.next_at else iter(())
    skipped = list(islice((at for at in coming if at not in reminder.skips), args.count))
    days = timing.day_ranges(call, args.when) if args.when else []
    if days:
        bounds = ((day_start(first, local.zone), local.day_end(last)) for first, last in days)
        firings = [at for start, end in bounds for at in reminders.firings(reminder, start, end)]
        when = call.time(args.when or "", spans=True)
        named = [at for at in firings if timing.is_within(at, when, local)]
        skipped = [reminder.occurrence_at(at) for at in (named if firings[1:] else firings)]
    fired = args.occurrence if args.occurrence and args.occurrence <= call.sent_at and not args.upcoming else None
    if fired and (not days or (not skipped and days[0][0] <= local.date_of(fired) <= days[0][1])) and args.count == 1:
        skipped = [fired]
    last = activities.last_due(call.scope, reminder.id, call.sent_at) if days and not skipped else None
    if last and last.due and last.outcome == "missed" and days[0][0] <= last.day <= days[0][1]:
        skipped = [last.due]
    if not skipped:
        raise ActionError(f"There is nothing to skip then.\n{reminder.describe(local)}")
    return _skip_occurrences(call, reminder, skipped)


def _skip_occurrences(call: Call, reminder: Reminder, skipped: list[datetime]) -> Reply:
    reminder = reminders.update(call.scope, reminder, ReminderPatch(skip=tuple(skipped)))
    activities.log_skipped(call.scope, reminder, skipped if reminder.schedule.rrule else ())
    dates = call.local.when(skipped[0]) + (f" and {len(skipped) - 1} more" if skipped[1:] else "")
    return say(f"⏭ Skipping {capitalize(reminder.title)} · {dates}", _next_line(call, reminder), about=(reminder,))


@action("reminders.delete", "write", tool=True)
def delete(call: Call, args: ByOccurrence) -> Reply:
    """Cancel a reminder, or end a series."""
    reminder = call.record(Reminder, args.id)
    repeat = reminder.schedule.repeat
    if repeat and args.which == "one" and args.occurrence:
        return _skip_occurrences(call, reminder, [args.occurrence])
    changes.delete(call.scope, reminder)
    if repeat:
        return say(f"🛑 Stopped: {capitalize(reminder.title)} · {call.local.repeat(repeat)}")
    return say(f"🗑 Cancelled: {reminder.describe(call.local)}")


@action("reminders.pause", "write", tool=True)
def pause(call: Call, args: Pause) -> Reply:
    """Hold a reminder back until it is resumed."""
    reminder = call.record(Reminder, args.id)
    until, since = args.ends_at(call), args.since or call.scope.now
    if until is None:
        reminder = reminders.update(call.scope, reminder, ReminderPatch(paused=True))
        return say(reminder.describe(call.local), about=(reminder,))
    if not (held := repeats.paused_times(reminder.schedule, since, until)):
        raise ActionError(f"It does not come in that time, so nothing has changed.\n{reminder.describe(call.local)}")
    if reminder.schedule.rrule is None:
        return snooze(call, id=reminder.id, when=When(start=wall_time(until, call.local.zone), clock_said=False))
    earlier = _pause_from(reminder, since)  # A new end takes the place of the old.
    snoozes = tuple(snooze for snooze in reminder.snoozes if not since <= snooze.until < until)
    patch = ReminderPatch(skip=held, snoozes=snoozes, paused=False, unskip=earlier if held[0] in earlier else ())
    reminder = reminders.update(call.scope, reminder, patch)
    back = reminder.armed_after(held[-1]).next_at
    ending = f"back {call.local.when(back)}" if back else "it has no times after that"
    return say(f"⏸ {capitalize(reminder.title)} · paused from {call.local.when(held[0])} · {ending}", about=(reminder,))


def _pause_from(reminder: Reminder, since: datetime) -> tuple[datetime, ...]:
    """List the first run of skipped times from a moment on. One that has only been moved is not among them."""
    moved = {snooze.occurrence for snooze in reminder.snoozes}
    return tuple(at for at in repeats.first_gap(reminder.schedule, set(reminder.skips), since) if at not in moved)


@action("reminders.resume", "write", tool=True)
def resume(call: Call, args: Timed) -> Reply:
    """Let a paused or skipped reminder go off again, now or from a day. A series does not make up what it missed."""
    reminder, now = call.record(Reminder, args.id), call.scope.now
    since = max(now, day_start(timing.day_range(call, args.when)[0], call.local.zone))
    if reminder.paused:
        held = repeats.paused_times(reminder.schedule, now, since) if reminder.schedule.rrule else ()
        reminder = reminders.update(call.scope, reminder, ReminderPatch(paused=False))
        reminder = reminders.update(call.scope, reminder, ReminderPatch(skip=held))
    else:
        reminder = reminders.update(call.scope, reminder, ReminderPatch(unskip=_pause_from(reminder, since)))
    return say(reminder.describe(call.local), about=(reminder,))
