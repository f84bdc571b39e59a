"""Setting reminders."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from pydantic import Field

from gateway import repeats, timing
from gateway.base import Arguments, Call, Reply, say
from gateway.language import words
from gateway.language.intents import ME, Anchor, Audience, Target
from gateway.language.interpret.leads import Lead
from gateway.language.times.when import When
from gateway.references import pointing, resolve
from gateway.references.choices import choices
from gateway.references.resolve import RecordHit
from gateway.registry import action
from gateway.subjects.people.actions import next_birthday
from store.changelog import changes
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.records import events, reminders
from store.records.base import Record, Shared
from store.records.events import Event
from store.records.reminders import Reminder, ReminderPatch
from store.records.tasks import Task
from store.time.repeats import Repeat
from store.time.schedules import TICK, Schedule, wall_time
from store.values import Internal

_ONLY_YOU = "I can message only the members here, so it is you that I'll remind."

_NOT_JOINED = "It will come here, for everyone. I know people in this group once they have tapped Join, under /help."


class Create(Arguments):
    title: str | None = Field(None, min_length=1)
    when: When | str | None = None
    also: Internal[When | None] = None
    """A second time, for a second reminder with the same title. Only stored buttons and questions hold it."""
    instead: Internal[bool] = False
    """It takes the place of one with the same title."""
    anchor: Internal[Anchor | None] = None
    event_id: int | None = Field(None, description="The anchor's event, once the user has chosen among several.")
    nag_minutes: int | None = Field(None, ge=1)
    shared: Internal[Shared | None] = None
    for_another: Internal[bool] = False
    """The user asked for someone else to be reminded, who is not a member."""
    audience: Internal[Audience | None] = None


@action("reminders.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Set a reminder: once, repeating, or relative to an event."""
    if args.anchor and not args.when:
        return _create_for_event(call, args, args.anchor)
    is_again = (args.title or "it").lower() in words.PRONOUNS and (
        args.audience is None or args.audience.names == (ME,)
    )
    if is_again and args.when and (snoozed := _snooze_last_fired(call, args)):
        return snoozed
    title, shared = pointing.resolve_this(call, args.title, args.shared)
    args, earlier = args.but(title=title, shared=shared, anchor=None), call.record_to_replace(Reminder)
    if title is None:
        return create.ask(args, "title", "What should I remind you about?")
    when = call.time(args.when) if args.when else None
    patch = ReminderPatch.of(title=title).but(shared=shared)
    if when is None and earlier and earlier.next_at:
        return receipt(call, [call.create(Reminder, patch, reminders.create, reminders.update)], None)
    if when is None or (problem := time_problem(call, when)):
        return _ask_when(args, problem if when else None)
    created, waking = [], repeats.outside_quiet_hours(call, when)
    if args.instead:
        namesakes = [old.ref for old in reminders.waiting(call.scope) if old.title.casefold() == title.casefold()]
        call.replacing.extend(namesakes if len(namesakes) == 1 and not call.replacing else ())
    for time in (*(waking or when).each(call.as_sent), *filter(None, [args.also])):
        timed = patch.but(nag_minutes=args.nag_minutes, **time_fields(call, time))
        created.append(call.create(Reminder, timed, reminders.create, reminders.update))
    reply = receipt(call, created, when, without_night=bool(waking))
    remark = _NOT_JOINED if call.scope.is_group else _ONLY_YOU
    return replace(reply, lines=(*reply.lines, remark)) if args.for_another else reply


def _ask_when(args: Create, problem: str | None) -> Reply:
    question = f"When should I remind you? ({capitalize(args.title or '')})"
    offers = [create.offer(label, once=True, **args.stored(when=label)) for label in ("In 1 hour", "Tomorrow")]
    task = {"title": args.title, "shared": args.shared, "audience": args.audience}
    as_task = Offer("No time: make it a task", "tasks.create", task, once=True)
    return create.ask(args, "when", f"{problem} {question}" if problem else question, *offers, as_task)


def _snooze_last_fired(call: Call, args: Create) -> Reply | None:
    """Snooze what has just fired, if anything has: "remind me in an hour" is then about that."""
    ref = call.recent[0][0] if call.last_record() else None
    if ref is None or ref.occurrence is None:
        return None
    if f"{ref.kind}.snooze" not in call.actions or call.time(args.when or "").rrule:
        return None
    return call.actions[f"{ref.kind}.snooze"](call, id=ref.id, occurrence=ref.occurrence, when=args.when)


def _create_for_event(call: Call, args: Create, anchor: Anchor) -> Reply:
    target, lead = anchor.target, timedelta(minutes=anchor.minutes)
    if args.event_id:
        matches = resolve.resolve(call, target.but(kind=None), [Event.KIND]).sure
        hits = [hit for hit in matches if hit.record.id == args.event_id] or [
            RecordHit(call.record(Event, args.event_id))
        ]
    elif target.words or target.when or target.soonest:
        hits = resolve.resolve(call, target.but(kind=None), [Event.KIND]).sure
    elif not (hits := _named_in_title(call, args.title)):
        spoken_of = call.last_record()
        if isinstance(spoken_of, Reminder) and spoken_of.event_id:  # "And the day before" is of that reminder's event.
            spoken_of = changes.get(call.scope, Event, spoken_of.event_id)
        hits = [RecordHit(spoken_of)] if isinstance(spoken_of, Event) else []
    hits = list({hit.record.id: hit for hit in reversed(hits)}.values())[::-1]
    if len(hits) > 1:
        return choices(call, "Which one?", [(hit, create.name, args.stored(event_id=hit.record.id)) for hit in hits])
    own_title = None if (args.title or "it").lower() in words.PRONOUNS else args.title
    if not hits and (task := _dated_task(call, target, own_title)):
        return create(
            call, **args.stored(title=own_title or task.title, anchor=None, when=_before_task(call, task, anchor))
        )
    if not hits:
        return _create_without_event(call, args.but(title=own_title or target.words, anchor=None), target, lead)
    event = call.record(Event, hits[0].record.id)
    title, lead_minutes = own_title or event.title, _lead_minutes(call, event, anchor)
    occurrence = hits[0].occurrence if event.schedule.rrule else None
    if (moment := events.reminder_time(call.scope, event, lead_minutes, occurrence)) is None:
        return _ask_when(args.but(title=title, anchor=None), "That time has passed.")
    link = {"event_id": event.id, "event_occurrence": occurrence, "lead_minutes": lead_minutes}
    due = Schedule.fixed(moment, call.local.zone)
    patch = ReminderPatch.of(title=title, due=due, nag_minutes=args.nag_minutes, **link)
    reminder = call.create(Reminder, patch, reminders.create)
    each_time = f"And likewise for each {event.title} after that." if event.schedule.rrule and not occurrence else None
    return say(reminder.describe(call.local), each_time, about=(reminder,))


def _named_in_title(call: Call, title: str | None) -> list[RecordHit]:
    """Find the event of "remind me about parents evening an hour before", which outranks the one just spoken of."""
    return resolve.resolve(call, Target(words=title), [Event.KIND]).sure if title else []


def _dated_task(call: Call, target: Target, title: str | None) -> Task | None:
    name = target.words or title
    named = [hit.record for hit in resolve.resolve(call, Target(words=name), [Task.KIND]).sure] if name else []
    task = named[0] if len(named) == 1 else None if target.words or target.when else call.last_record()
    return task if isinstance(task, Task) and task.due else None


def _before_task(call: Call, task: Task, anchor: Anchor) -> When:
    due = timing.as_when(task.due or call.local.today, None, call.local)
    return Lead(anchor.minutes, anchor.part).before(due, call.as_sent)


def _lead_minutes(call: Call, event: Event, anchor: Anchor) -> int:
    """Return how long before the event to remind. "The night before" counts from then, and is an hour at least."""
    local, occurrence = call.local, events.next_occurrence(call.scope, event)
    if anchor.part is None or occurrence is None:
        return anchor.minutes
    day = occurrence.days(local)[0]
    starts = datetime.combine(day, local.hours.default) if event.all_day else wall_time(occurrence.start, local.zone)
    wanted = datetime.combine(day, getattr(local.hours, anchor.part)) - timedelta(minutes=anchor.minutes)
    return max(0 if event.all_day else 60, (starts - wanted) // timedelta(minutes=1))


def _create_without_event(call: Call, args: Create, target: Target, lead: timedelta) -> Reply:
    """Set a reminder whose event is not in the calendar: "an hour before my flight at 6" is still plain enough."""
    if when := target.when:
        start = wall_time(when.schedule(call.as_sent).first - lead, call.local.zone)
        return create(call, **args.stored(when=when.but(start=start, instant=None, other=None)))
    if birthday := next_birthday(call, target.words or ""):
        start = datetime.combine(birthday, call.local.hours.default) - lead
        start += relativedelta(years=start <= call.as_sent.wall)
        yearly = When(start=start, clock_said=False, rrule=str(Repeat("YEARLY").with_days(start)))
        return create(call, **args.stored(when=yearly))
    if args.title is None:
        return create.ask(args, "title", "What should I remind you about?")
    return _ask_when(args, f"I can't find {f'“{target.words}”' if target.words else 'that'} in your calendar.")


def time_problem(call: Call, when: When) -> str | None:
    first = when.schedule(call.as_sent).first
    if when.fault or not timing.has_passed(first, call):
        return when.fault
    if when.clock_said or when.start.date() < call.as_sent.today:
        return f"That time has passed ({call.local.when(first if when.clock_said else when.start.date())})."
    return "I need a time of day for that."


def time_fields(call: Call, when: When) -> dict[str, Any]:
    return {"due": when.schedule(call.as_sent).but(rrule=None), "rrule": when.rrule, "except_days": when.except_days}


def receipt(call: Call, saved: Sequence[Record], when: When | None, *, without_night: bool = False) -> Reply:
    """Describe saved reminders. `when` is the time as it was asked for."""
    lines = [line for reminder in saved for line in (reminder.describe(call.local), _next_three(call, reminder))]
    label, offers = timing.alternative_label(when, call.local) if when else None, []
    if when and without_night:
        lines.append("It keeps out of your quiet hours.")
        offers.append(_offer_time("Include the night", saved[0], when.but(overnight=True, instant=None)))
    elif when and when.other and label:
        offers.append(_offer_time(label, saved[0], when.other))
    return say(*lines, offers=tuple(offers), about=tuple(saved))


def _offer_time(label: str, reminder: Record, when: When) -> Offer:
    return Offer(label, "reminders.update", {"id": reminder.id, "when": when.but(for_its_days=False)}, once=True)


def _next_three(call: Call, reminder: Record) -> str | None:
    if not isinstance(reminder, Reminder) or reminder.next_at is None or reminder.paused:
        return None
    coming = (at for at in reminder.schedule.after(reminder.next_at - TICK) if at not in reminder.skips)
    return repeats.next_three(reminder.schedule, coming, call.local)
