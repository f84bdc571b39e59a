"""Making, listing and changing routines."""

from datetime import datetime, time, timedelta
from functools import partial

from pydantic import Field

from gateway import timing
from gateway.base import NEVER_MIND, Arguments, ById, Call, NoArguments, Reply, say
from gateway.language.commands import Command
from gateway.language.times.when import When
from gateway.registry import action
from gateway.subjects.briefs import actions as briefs
from gateway.subjects.routines import CapabilityKey, cadence
from routines import kinds
from routines.runner import runner
from routines.runner.context import ScanContext
from store.changelog import changes
from store.errors import ActionError
from store.messages import notices
from store.messages.model import Offer, heading
from store.records import routines
from store.records.base import Channel
from store.records.routines import Routine, RoutinePatch
from store.text import first_line
from store.time.schedules import TICK, Schedule
from store.values import Internal


class Options(Arguments):
    when: When | str | None = None
    delivery: Channel | None = None
    due_within_hours: int | None = Field(None, ge=1)
    include_overdue: bool | None = None
    lead_minutes: int | None = Field(None, ge=1)
    research: bool | None = None


def _receipt(call: Call, routine: Routine, *, with_usual_delivery: bool = False) -> Reply:
    purpose = kinds.purpose_of(routine, call.local)
    return say(routine.describe(call.local, purpose, with_usual_delivery=with_usual_delivery), about=(routine,))


def _update(call: Call, routine: Routine, patch: RoutinePatch) -> Reply:
    routine = routines.update(call.scope, routine, patch, kinds.get(routine.capability))
    return _receipt(call, routine, with_usual_delivery=patch.has("delivery"))


def _patch(call: Call, routine: Routine, options: Options) -> RoutinePatch:
    patch = RoutinePatch.of(**options.model_dump(include=set(Options.model_fields) - {"when"}))
    if not options.when:
        return patch
    return patch.but(**cadence.schedule_fields(call, routine, timing.valid_time(call, options.when)))


class Create(Options):
    capability: CapabilityKey
    topic: str | None = Field(None, min_length=1)


@action("routines.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Start a routine, perhaps for one subject or person. If there is such a one already, turn it on and change it."""
    capability = kinds.get(args.capability)
    if args.topic is None and capability.needs_topic:
        return create.ask(args, "topic", "Which subject or person is it for?", NEVER_MIND)
    blank, is_review = routines.blank(call.scope, capability), capability.needs_topic and capability.timing == "timed"
    patch = _patch(call, blank, args).but(topic=args.topic)
    wanted = routines.patched(call.scope, blank, patch, capability)
    if existing := _find_existing(call, wanted, is_timed=is_review and args.when is not None):
        skip_through = None if args.when else call.scope.now  # Asked for with no new time, it starts again at once.
        return _update(call, existing, _patch(call, existing, args).but(enabled=True, skip_through=skip_through))
    if is_review and args.when is None:
        suggestions = ("Every Monday at 9am", "Every Friday at 4pm", "Every weekday at 9am")
        offers = (create.offer(words, once=True, **args.stored(when=words)) for words in suggestions)
        return create.ask(args, "when", f"When should I review {args.topic}?", *offers)
    routine = call.create(Routine, patch, partial(routines.create, capability=capability))
    return _receipt(call, routine, with_usual_delivery=args.delivery is not None)


def _find_existing(call: Call, wanted: Routine, *, is_timed: bool) -> Routine | None:
    """Find the routine that "send my morning brief at 7" is about. A review at another time is a second one."""

    def timing_of(routine: Routine) -> object:
        return (routine.schedule.rrule, routine.schedule.start.time()) if is_timed and routine.schedule else None

    others = (routine for routine in changes.find(call.scope, Routine) if routine.ref not in call.replacing)
    same_subject = (routine for routine in others if routines.has_same_subject(wanted, routine))
    return next((routine for routine in same_subject if timing_of(routine) == timing_of(wanted)), None)


@action("routines.list", "read", tool=True, commands=(Command("routines", (4, "Briefs and watches")),))
def list_(call: Call, _: NoArguments) -> Reply:
    """List the routines, with buttons for each, and offer the catalogue."""
    existing, offers = changes.find(call.scope, Routine), []
    for routine in existing:
        switch, verb = (pause, "Pause") if routine.enabled else (resume, "Resume")
        offers.append(switch.offer(f"{verb} {first_line(routine.name, 36)}", id=routine.id))
    lines = [_receipt(call, routine).text for routine in existing] or ["None yet."]
    more = (show_catalog.offer("Add a routine"), Offer("What I notice", "observer.stats", {}))
    return say(heading("Routines"), *lines, offers=(*offers, *more), about=tuple(existing))


@action("routines.catalog", "read", tool=True)
def show_catalog(call: Call, _: NoArguments) -> Reply:
    """Say what routines there can be, with a button to add each that is missing."""
    in_use = {routine.capability for routine in changes.find(call.scope, Routine) if routine.topic is None}
    catalog = kinds.capabilities().items()
    offers = tuple(create.offer(f"Add {kind.name}", capability=key) for key, kind in catalog if key not in in_use)
    lines = (f"• {kind.name}: {kind.description}{' ✓' if key in in_use else ''}" for key, kind in catalog)
    hint = "Any can be for one subject or person: “create a morning brief for Harbor launch”."
    return say(heading("What a routine can do"), *lines, "", hint, offers=offers)


class Update(ById, Options):
    title: str | None = Field(None, min_length=1)
    shift: timedelta | None = None
    minutes: int | None = Field(
        None,
        ge=1,
        description='A bare length, as in "make it 48 hours": a deadline watch\'s window, or how early a meeting brief '
        "comes.",
    )
    without: tuple[int, ...] = Field((), description="Weekdays to leave out, with Monday as 0.")


@action("routines.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Change a routine's time, delivery or name, a deadline watch's window, or how early a meeting brief comes."""
    routine = call.record(Routine, args.id)
    if args.minutes and routine.due_within_hours:
        args = args.but(due_within_hours=max(1, round(args.minutes / 60)))
    elif args.minutes:
        args = args.but(lead_minutes=args.minutes)
    fewer_days = {"schedule": cadence.without_days(routine, args.without)} if args.without else {}
    if args.shift and routine.schedule:
        start = routine.schedule.start + args.shift
        args = args.but(when=When(start=start, day_said=start.date() != routine.schedule.start.date()))
    elif args.shift:
        raise ActionError(f"{routine.name} has no time to move.")
    patch = _patch(call, routine.but(**fewer_days), args)
    patch = patch if args.when else patch.but(**fewer_days)
    return _update(call, routine, patch.but(name=args.title or routine.name))


class Skip(ById):
    when: When | str | None = None
    upcoming: Internal[bool] = False
    until: bool = Field(
        False, description="`when` is the day on which it starts again, rather than the days to leave out."
    )


@action("routines.skip", "write", tool=True)
def skip(call: Call, args: Skip) -> Reply:
    """Hold back a routine that keeps a time: for its next run, or through some days."""
    routine, local = call.record(Routine, args.id), call.local
    if routine.schedule is None or routine.next_run is None:
        raise ActionError(f"{routine.name} has no next time to skip. You can pause it, and resume it later.")
    first, last = timing.day_range(call, args.when) if args.when else (local.date_of(routine.next_run),) * 2
    if first > local.date_of(routine.next_run) and not args.until:
        raise ActionError(f"I can only skip from its next run on.\n{routine.describe(local)}")
    through = local.day_end(first - timedelta(days=1) if args.until else last) - TICK if args.when else routine.next_run
    return _update(call, routine, RoutinePatch(skip_through=through))


class PauseRoutine(ById):
    since: Internal[datetime | None] = None
    until: Internal[datetime | None] = None


@action("routines.pause", "write", tool=True)
def pause(call: Call, args: PauseRoutine) -> Reply:
    """Stop a routine until it is resumed."""
    if args.until:
        first, last = (call.local.date_of(at) for at in (args.since or call.scope.now, args.until - TICK))
        return skip(call, id=args.id, when=When(start=datetime.combine(first, time()), last_day=last))
    return _update(call, call.record(Routine, args.id), RoutinePatch(enabled=False))


@action("routines.resume", "write", tool=True)
def resume(call: Call, args: ById) -> Reply:
    """Start a paused routine again."""
    return _update(call, call.record(Routine, args.id), RoutinePatch(enabled=True, skip_through=call.scope.now))


@action("routines.delete", "write", tool=True)
def delete(call: Call, args: ById) -> Reply:
    """Delete a routine. Its briefs are kept."""
    routine = call.record(Routine, args.id)
    changes.delete(call.scope, routine)
    return say(f"🗑 Deleted: {routine.name}. It won't run again.")


@action("routines.run", "read", tool=True, on_page=True)
def run(call: Call, args: ById) -> Reply:
    """Run a routine now, and answer with what it makes. Its timing stays as it is."""
    routine = call.record(Routine, args.id)
    if kind := kinds.get(routine.capability).brief_kind:
        return briefs.generate(
            call, kind=kind, topic=routine.topic, routine_id=routine.id, research=bool(routine.research)
        )
    # Run as if it were scheduled for this moment, so that nothing waits for a digest.
    now = Schedule.fixed(call.scope.now, call.local.zone)
    for candidate in runner.run_check(ScanContext(call.scope), routine.but(schedule=now)).candidates:
        for key in candidate.grounds.mentions:
            notices.mark_mentioned(call.scope, key)
        return Reply(candidate.draft.lines, candidate.draft.offers, candidate.draft.about)
    return say(f"{routine.name} has nothing new.", about=(routine,))
