"""Making, listing and changing routines."""

from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import Field

from gateway.actions import briefs, timing
from gateway.actions.declaring import NEVER_MIND, Arguments, Call, Nothing, One, Refusal, Reply, action, say
from gateway.language.times.when import When
from routines import catalog, rounds
from routines.catalog import KINDS
from routines.lines import describe, dotted
from routines.outlook import Outlook
from store import changes, notices
from store.likeness import telling
from store.messages import Offer, heading
from store.records import Capability, Channel, Routine
from store.records.base import opening
from store.repeats import Repeat
from store.schedules import TICK, Schedule

_LONGEST_WINDOW_HOURS = 366 * 24
_LONGEST_TOPIC = 100
_MOST_ROUTINES = 50


class Options(Arguments):
    when: When | str | None = None
    delivery: Channel | None = None
    due_within_hours: int | None = Field(None, ge=1)
    include_overdue: bool | None = None
    lead_minutes: int | None = Field(None, ge=1)


def _saved(call: Call, routine: Routine, given: Options | None = None) -> Reply:
    routine = routine.resumed(call.scope.now)
    routine = changes.save(call.scope, routine) if routine.id else call.keep(routine)
    said = catalog.says(routine, call.local, with_usual_delivery=bool(given and given.delivery))
    return say(dotted(f"{'🔁' if routine.enabled else '⏸'} {routine.name}", *said), about=(routine,))


def configured(call: Call, routine: Routine, given: Options) -> Routine:
    if (given.due_within_hours or given.include_overdue is not None) and routine.capability != "deadline-watch":
        raise Refusal(f"That is a choice for a deadline watch, which {routine.name} is not.")
    if (given.due_within_hours or 0) > _LONGEST_WINDOW_HOURS:
        raise Refusal("A deadline watch can look a year ahead at most.")
    if given.lead_minutes and routine.capability != "pre-meeting-brief":
        raise Refusal(f"That is a choice for a meeting brief, which {routine.name} is not.")
    if given.lead_minutes and not 15 <= given.lead_minutes <= 24 * 60:
        raise Refusal("A meeting brief can come between 15 minutes and a day before.")
    routine = routine.but(**given.model_dump(include=set(Options.model_fields) - {"when"}, exclude_none=True))
    return _named(_retimed(call, routine, timing.usable(call, given.when)) if given.when else routine)


def _named(routine: Routine) -> Routine:
    """Deadline watches are told apart by their windows."""
    usual = catalog.titled(routine.capability, routine.topic)
    if routine.due_within_hours is None or not routine.name.startswith(usual):
        return routine
    return routine.but(name=usual if routine.due_within_hours == 24 else f"{usual} ({catalog.window(routine)})")


def _retimed(call: Call, routine: Routine, when: When) -> Routine:
    local, kind, was = call.as_sent, KINDS[routine.capability], routine.schedule
    repeat, said = (was and was.repeat) or Repeat("DAILY"), Repeat.parse(when.rrule) if when.rrule else None
    if kind.timing == "meetings":
        raise Refusal(f"{routine.name} goes by your meetings, so it has no time to set.")
    if said and said.within_day:
        if said.frequency == "MINUTELY" and said.interval < 60:
            raise Refusal("A routine can run once an hour at most.")
        return routine.but(schedule=when.schedule(local), time_chosen=False)
    has_a_day = repeat.frequency != "DAILY" and not repeat.within_day and len(repeat.weekdays) < 2
    if when.more_clocks or (not said and (when.instant or (when.day_said and not has_a_day))):
        raise Refusal("Give me one time of day, and days if you like: “at 6:45” or “weekdays at 8”.")
    if routine.capability == "morning-brief":
        when = when.other if when.other and when.other.start.hour < 12 else when
        when = when.but(part_said=False) if when.part == "morning" else when
    coming = (was and was.next_after(local.now)) if has_a_day else None
    day = local.date_of(coming) if coming else local.today
    usual = datetime.combine(day, was.start.time() if was and not repeat.within_day else kind.at)
    is_tied = has_a_day and (when.rule_implied and said.frequency != "DAILY" if said else repeat.interval > 1)
    present = When(start=usual, day_said=is_tied, rrule=str(Repeat("DAILY") if repeat.within_day else repeat))
    schedule = when.but(other=None).over(present, local).schedule(local)
    return routine.but(schedule=schedule, time_chosen=routine.time_chosen or when.timed)


class Create(Options):
    capability: Capability
    topic: str | None = Field(None, min_length=1)


@action("routines.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Start a routine, perhaps for one subject or person. If there is such a one already, turn it on and change it."""
    if given.topic is None and KINDS[given.capability].needs_topic:
        return create.ask(given, "topic", "Which subject or person is it for?", NEVER_MIND)
    check_topic(given.topic)
    fresh = configured(call, catalog.new(call.scope, given.capability, given.topic), given)
    twin = twin_of(call, fresh, is_timed=given.when is not None)
    if given.capability == "scheduled-review" and given.when is None and not twin:
        usual = ("Every Monday at 9am", "Every Friday at 4pm", "Every weekday at 9am")
        offers = (create.offer(label, once=True, **given.stored(when=label)) for label in usual)
        return create.ask(given, "when", f"When should I review {given.topic}?", *offers)
    return _saved(call, configured(call, switched_on(call, twin), given) if twin else fresh, given)


def check_topic(topic: str | None) -> None:
    if topic and (len(topic) > _LONGEST_TOPIC or not telling(topic)):
        raise Refusal(f"A topic needs a word in it, and can be {_LONGEST_TOPIC} characters at most.")


def twin_of(call: Call, fresh: Routine, *, is_timed: bool) -> Routine | None:
    """The one that it would be the same as. With none, there has to be room for another.

    There can be several deadline watches with different windows, and several reviews on different days.
    """

    def facts(one: Routine) -> tuple[object, ...]:
        rule = one.schedule.rrule if one.schedule and is_timed and one.capability == "scheduled-review" else None
        return one.capability, telling(one.topic or ""), one.due_within_hours, rule

    every = [one for one in changes.every(call.scope, Routine) if one.ref not in call.replacing]
    twin = next((one for one in every if facts(one) == facts(fresh)), None)
    if twin is None and len(every) >= _MOST_ROUTINES:
        raise Refusal(f"You have {_MOST_ROUTINES} routines, which is the most. Delete one first: /routines lists them.")
    return twin


def switched_on(call: Call, routine: Routine) -> Routine:
    """A topic watch does not make up for the time that it was paused."""
    is_behind = routine.cursor is not None and not routine.enabled
    return routine.but(enabled=True, cursor=changes.sequence(call.scope) if is_behind else routine.cursor)


@action("routines.list", "read")
def list_(call: Call, _: Nothing) -> Reply:
    """List the routines, with buttons for each, and offer the catalogue."""
    found, offers = changes.every(call.scope, Routine), []
    for one in found:
        switch, verb = (pause, "Pause") if one.enabled else (resume, "Resume")
        offers.append(switch.offer(f"{verb} {opening(one.name, 36)}", id=one.id))
    lines = [describe(one, call.local) for one in found] or ["None yet."]
    more = (show_catalog.offer("Add a routine"), Offer("What I notice", "observer.stats", {}))
    return say(heading("Routines"), *lines, offers=(*offers, *more), about=tuple(found))


@action("routines.catalog", "read")
def show_catalog(call: Call, _: Nothing) -> Reply:
    """Say what routines there can be, with a button to add each that is missing."""
    have = {one.capability for one in changes.every(call.scope, Routine) if one.topic is None}
    offers = tuple(
        create.offer(f"Add {kind.name}", capability=name) for name, kind in KINDS.items() if name not in have
    )
    lines = (f"• {kind.name}: {kind.makes}{' ✓' if name in have else ''}" for name, kind in KINDS.items())
    scoping = "Any can be for one subject or person: “create a morning brief for Harbor launch”."
    return say(heading("What a routine can do"), *lines, "", scoping, offers=offers)


class Update(One, Options):
    title: str | None = Field(None, min_length=1)
    shift: timedelta | None = None
    minutes: int | None = Field(None, ge=1)
    """A bare length, as in "make it 48 hours": a deadline watch's window, or how early a meeting brief comes."""
    without: tuple[int, ...] = ()
    """Weekdays to leave out, with Monday as 0."""


@action("routines.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Change a routine's time, delivery or name, a deadline watch's window, or how early a meeting brief comes."""
    routine = call.record(Routine, given.id)
    if given.minutes and routine.due_within_hours:
        given = given.but(due_within_hours=max(1, round(given.minutes / 60)))
    elif given.minutes:
        given = given.but(lead_minutes=given.minutes)
    if given.without:
        routine = routine.but(schedule=_without(routine, given.without))
    if given.shift and routine.schedule:
        start = routine.schedule.start + given.shift
        given = given.but(when=When(start=start, day_said=start.date() != routine.schedule.start.date()))
    elif given.shift:
        raise Refusal(f"{routine.name} has no time to move.")
    return _saved(call, configured(call, routine.but(name=given.title or routine.name), given), given)


def _without(routine: Routine, weekdays: tuple[int, ...]) -> Schedule:
    repeat = routine.schedule.repeat if routine.schedule else None
    if not (routine.schedule and repeat and repeat.interval == 1 and repeat.frequency in ("DAILY", "WEEKLY")):
        raise Refusal(f"{routine.name} is not daily or weekly, so I can't leave days out of it.")
    left = tuple(one for one in repeat.weekdays or ((0, day) for day in range(7)) if one[1] not in weekdays)
    if not left:
        raise Refusal(f"That would leave {routine.name} no day. You can pause it instead.")
    return routine.schedule.but(rrule=str(replace(repeat, frequency="WEEKLY", weekdays=left)))


class Skip(One):
    when: When | str | None = None
    upcoming: bool = False
    until: bool = False
    """`when` is the day on which it starts again, rather than the days to leave out."""


@action("routines.skip", "write")
def skip(call: Call, given: Skip) -> Reply:
    """Hold back a routine that keeps a time: for its next run, or through some days."""
    routine, local = call.record(Routine, given.id), call.local
    if routine.schedule is None or routine.next_run is None:
        raise Refusal(f"{routine.name} has no next time to skip. You can pause it, and resume it later.")
    first, last = timing.days_of(call, given.when) if given.when else (local.date_of(routine.next_run),) * 2
    if first > local.date_of(routine.next_run) and not given.until:
        raise Refusal(f"I can only skip from its next run on.\n{describe(routine, local)}")
    after = local.day_end(first - timedelta(days=1) if given.until else last) - TICK if given.when else routine.next_run
    routine = changes.save(call.scope, routine.but(next_run=routine.schedule.next_after(max(after, local.now))))
    return say(describe(routine, local), about=(routine,))


@action("routines.pause", "write")
def pause(call: Call, given: One) -> Reply:
    """Stop a routine until it is resumed."""
    return _saved(call, call.record(Routine, given.id).but(enabled=False))


@action("routines.resume", "write")
def resume(call: Call, given: One) -> Reply:
    """Start a paused routine again."""
    return _saved(call, switched_on(call, call.record(Routine, given.id)))


@action("routines.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a routine. Its briefs are kept."""
    routine = call.record(Routine, given.id)
    changes.delete(call.scope, routine)
    return say(f"🗑 Deleted: {routine.name}. It won't run again.")


@action("routines.run", "read")
def run(call: Call, given: One) -> Reply:
    """Run a routine now, and answer with what it makes. Its timing stays as it is."""
    routine = call.record(Routine, given.id)
    if routine.capability in briefs.KIND_OF:
        return briefs.generate(
            call, kind=briefs.KIND_OF[routine.capability], topic=routine.topic, routine_id=routine.id
        )
    # As if it kept a time and this were it, so that nothing waits for a digest.
    now = Schedule.fixed(call.scope.now, call.local.zone)
    for tiding in rounds.watch(Outlook(call.scope), routine.but(schedule=now)).tidings:
        for key in tiding.grounds.mentions:
            notices.mention(call.scope, key)
        return Reply(tiding.draft.lines, tiding.draft.offers, tiding.draft.about)
    return say(f"{routine.name} has nothing new.", about=(routine,))
