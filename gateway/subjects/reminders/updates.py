"""Changing a reminder: all of it, one of its times, or some of its days."""

from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import Field

from gateway import repeats, timing
from gateway.base import ByOccurrence, Call, Reply, with_previous
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.reminders import occurrences, series
from gateway.subjects.reminders.actions import receipt, time_fields, time_problem
from store.changelog import changes, history
from store.messages.wording import capitalize
from store.records import reminders
from store.records.reminders import Reminder, ReminderPatch, Snooze
from store.values import Internal


class Update(ByOccurrence):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    shift: timedelta | None = None
    ask_when: Internal[bool] = False
    nag_minutes: int | None = Field(None, ge=0, description="0 stops the nagging.")


@action("reminders.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Rename a reminder, move it, or have it nag. What a new time leaves unsaid stays as it was."""
    reminder, local = call.record(Reminder, args.id), call.as_sent
    if args.ask_when:
        return update.ask(args.but(ask_when=False), "when", f"When should it be? ({capitalize(reminder.title)})")
    patch = ReminderPatch() if args.nag_minutes is None else occurrences.nag_patch(call, reminder, args.nag_minutes)
    patch = patch.but(title=args.title or reminder.title)
    sequence = changes.last_sequence(call.scope)
    if not (args.when or args.shift):
        return _receipt(call, reminder, reminders.update(call.scope, reminder, patch), since=sequence)
    requested = timing.single_time(call, args.when, spans=True) if args.when else None
    requested = requested and repeats.without_restated_rule(reminder.schedule, requested)
    named = None if args.which == "one" else args.occurrence
    if requested and (saved := series.change_part(call, reminder, requested, named)):
        return _receipt(call, reminder, reminders.update(call.scope, saved, patch), since=sequence)
    single = _single_occurrence(call, reminder, args, requested)
    now_at = next((snooze.until for snooze in reminder.snoozes if snooze.occurrence == single), single)
    current = timing.as_when(now_at or reminder.planned_for, None if single else reminder.schedule, local)
    when = timing.moved(current, requested, args.shift, local)
    if problem := time_problem(call, when):
        return update.ask(args.but(when=None, shift=None), "when", f"{problem} When should it be?")
    if single:
        snooze = Snooze(occurrence=single, until=when.schedule(local).first)
        reply = occurrences.save_snooze(call, reminder, patch.but(snooze=snooze))
        return with_previous(reply, call.local.when(now_at or single), call.local.when(snooze.until))
    waking = repeats.outside_quiet_hours(call, when) if requested and requested.rrule else None
    fields = time_fields(call, waking or when)
    fields["rrule"] = fields["rrule"] if requested and requested.rrule else reminder.schedule.rrule
    if not (requested and requested.day_said) and _is_over_for_today(call, reminder):
        fields["except_days"] = (*fields["except_days"], local.today)
    saved = reminders.update(call.scope, reminder, patch.but(**fields))
    return _receipt(call, reminder, saved, since=sequence, when=when, without_night=bool(waking))


def _is_over_for_today(call: Call, reminder: Reminder) -> bool:
    """Whether a series' one time today has been ticked off, or lies in a pause. A later hour must not bring it back."""
    local, repeat = call.local, reminder.schedule.repeat
    if repeat is None or repeat.hours[1:] or repeat.is_subdaily:
        return False
    is_done = reminder.done_for is not None and local.date_of(reminder.done_for) == local.today
    coming = reminder.schedule.next_after(call.scope.now)
    return is_done or (coming in reminder.skips and not reminder.snoozes)


def _single_occurrence(call: Call, reminder: Reminder, args: Update, requested: When | None) -> datetime | None:
    """Return the one time of a series that is to move, or None if it all is."""
    repeat = reminder.schedule.repeat
    if repeat is None or (requested and (requested.rrule or requested.onwards)):
        return None
    if args.which == "one":
        return args.occurrence or reminder.planned_for
    # A day does not change a daily series, so "move it to 11 today" can only mean today's.
    is_daily = requested is not None and requested.day_said and repeat.frequency == "DAILY"
    if requested is None or (args.which == "all" and not (is_daily or requested.vague)):
        return None
    meant = timing.occurrence_meant(reminder.schedule, requested, call.local)
    return meant or (occurrences.on_day(call, reminder, requested.start.date()) if is_daily else None)


def _receipt(
    call: Call, before: Reminder, saved: Reminder, *, since: int, when: When | None = None, without_night: bool = False
) -> Reply:
    """Describe a changed reminder, any that have taken over a part of it, and any of its times that have moved."""
    local, written = call.local, {record.ref: record for record in history.written_since(call.scope, since)}
    reply = receipt(call, list(written.values()) or [saved], when, without_night=without_night)
    moved = [snooze.until for snooze in saved.snoozes if snooze not in before.snoozes]
    if moved and saved.schedule == before.schedule:
        days = timing.describe_days(local.date_of(moved[0]), local.date_of(moved[-1]), local)
        reply = replace(reply, lines=(*reply.lines, f"At {local.clock(moved[0])} for {days}, and then as before."))
    return with_previous(reply, before.describe(local), saved.describe(local)) if before.wakes_at else reply
