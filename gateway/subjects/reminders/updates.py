"""Changing a reminder: all of it, one of its times, or some of its days."""

from datetime import datetime, timedelta

from pydantic import Field

from gateway import repeats, timing
from gateway.base import ByOccurrence, Call, Reply, with_previous
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.reminders import occurrences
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
    nag_minutes: int | None = Field(None, ge=0)
    """0 stops the nagging."""


@action("reminders.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Rename a reminder, move it, or have it nag. What a new time leaves unsaid stays as it was."""
    reminder, local = call.record(Reminder, args.id), call.as_sent
    if args.ask_when:
        return update.ask(args.but(ask_when=False), "when", f"When should it be? ({capitalize(reminder.title)})")
    patch = ReminderPatch() if args.nag_minutes is None else occurrences.nag_patch(call, reminder, args.nag_minutes)
    patch = patch.but(title=args.title or reminder.title)
    if not (args.when or args.shift):
        return _save(call, reminder, patch)
    requested = timing.single_time(call, args.when) if args.when else None
    single = _single_occurrence(call, reminder, args, requested)
    current = timing.as_when(single or reminder.planned_for, None if single else reminder.schedule, local)
    when = timing.moved(current, requested, args.shift, local)
    if problem := time_problem(call, when):
        return update.ask(args.but(when=None, shift=None), "when", f"{problem} When should it be?")
    if single:
        snooze = Snooze(occurrence=single, until=when.schedule(local).first)
        reply = occurrences.save_snooze(call, reminder, patch.but(snooze=snooze))
        return with_previous(reply, call.local.when(single), call.local.when(snooze.until))
    if requested is None or not requested.rrule:
        return _save(call, reminder, patch.but(**time_fields(call, when) | {"rrule": reminder.schedule.rrule}), when)
    if rest := repeats.on_other_days(reminder.schedule, requested):
        fields = time_fields(call, repeats.as_part_of(reminder.schedule, requested))
        part = patch.but(nag_minutes=reminder.nag_minutes, shared=reminder.shared, **fields)
        return _save(call, reminder, patch.but(rrule=rest), part=part)
    waking = repeats.outside_quiet_hours(call, when)
    return _save(call, reminder, patch.but(**time_fields(call, waking or when)), when, without_night=bool(waking))


def _single_occurrence(call: Call, reminder: Reminder, args: Update, requested: When | None) -> datetime | None:
    """Return the one time of a series that is to move, or None if it all is."""
    repeat = reminder.schedule.repeat
    if repeat is None or (requested and requested.rrule):
        return None
    if args.which == "one":
        return args.occurrence or reminder.planned_for
    # A day does not change a daily series, so "move it to 11 today" can only mean today's.
    is_daily = requested is not None and requested.day_said and repeat.frequency == "DAILY"
    if requested is None or (args.which == "all" and not (is_daily or requested.vague)):
        return None
    meant = timing.occurrence_meant(reminder.schedule, requested, call.local)
    return meant or (occurrences.on_day(call, reminder, requested.start.date()) if is_daily else None)


def _save(
    call: Call,
    reminder: Reminder,
    patch: ReminderPatch,
    when: When | None = None,
    *,
    part: ReminderPatch | None = None,
    without_night: bool = False,
) -> Reply:
    """Apply a patch, and make the reminder that takes over a `part` of the series."""
    sequence = changes.last_sequence(call.scope)
    saved = reminders.update(call.scope, reminder, patch)
    if part:
        reminders.create(call.scope, part)
    reply = receipt(call, history.written_since(call.scope, sequence) or [saved], when, without_night=without_night)
    return (
        with_previous(reply, reminder.describe(call.local), saved.describe(call.local)) if reminder.wakes_at else reply
    )
