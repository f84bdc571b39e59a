"""Routines: the morning brief and deadline watches."""

from datetime import datetime

from pydantic import Field

from gateway.actions import timing
from gateway.actions.declaring import Arguments, Call, Nothing, One, Refusal, Reply, action, say
from gateway.actions.describing import describe
from gateway.language.times.when import When
from routines import morning_brief, newcomer
from store import changes
from store.messages import heading
from store.records import Routine

_LONGEST_WINDOW_HOURS = 366 * 24


def _saved(call: Call, routine: Routine) -> Reply:
    routine = changes.save(call.scope, routine.resumed(call.scope.now))
    return say(describe(routine, call.local), about=(routine,))


@action("routines.list", "read")
def list_(call: Call, _: Nothing) -> Reply:
    """List the routines, with a button to pause or resume each."""
    found = changes.every(call.scope, Routine)
    offers = tuple(
        pause.offer(f"Pause {one.name}", id=one.id) if one.enabled else resume.offer(f"Resume {one.name}", id=one.id)
        for one in found
    )
    have = {one.capability for one in found}
    if "morning-brief" not in have:
        offers += (set_morning_brief.offer("Add a morning brief"),)
    if "deadline-watch" not in have:
        offers += (watch_deadlines.offer("Add a deadline watch"),)
    lines = [describe(one, call.local) for one in found] or ["None yet."]
    return say(heading("Routines"), *lines, offers=offers, about=tuple(found))


class WatchDeadlines(Arguments):
    due_within_hours: int = Field(24, ge=1)


@action("routines.watch_deadlines", "write")
def watch_deadlines(call: Call, given: WatchDeadlines) -> Reply:
    """Warn once of each task as its deadline comes within some hours."""
    hours = given.due_within_hours
    if hours > _LONGEST_WINDOW_HOURS:
        raise Refusal("A deadline watch can look a year ahead at most.")
    for routine in changes.every(call.scope, Routine):
        if routine.capability == "deadline-watch" and routine.due_within_hours == hours:
            return _saved(call, routine.but(enabled=True))
    name = "Deadline Watch" if hours == 24 else f"Deadline Watch ({hours} h)"
    watch = Routine(capability="deadline-watch", name=name, due_within_hours=hours, include_overdue=False)
    watch = call.keep(watch)
    return say(describe(watch, call.local), about=(watch,))


class SetMorningBrief(Arguments):
    when: When | str | None = None


@action("routines.set_morning_brief", "write")
def set_morning_brief(call: Call, given: SetMorningBrief) -> Reply:
    """Turn the morning brief on, perhaps at another time or on other days."""
    existing = (routine for routine in changes.every(call.scope, Routine) if routine.capability == "morning-brief")
    routine = next(existing, None) or newcomer.morning_brief(call.scope)
    return _saved(call, _retimed(call, routine.but(enabled=True), given.when))


def _retimed(call: Call, routine: Routine, said: When | str | None) -> Routine:
    if said is None:
        return routine
    if routine.schedule is None:
        raise Refusal(f"{routine.name} looks every 15 minutes, so it has no time to change.")
    local, when = call.as_sent, timing.usable(call, said)
    if when.instant or when.more_clocks or (when.day_said and not when.rrule):
        raise Refusal("Give me one time of day, and days if you like: “at 6:45” or “weekdays at 8”.")
    if when.other and when.other.start.hour < 12 and routine.capability == "morning-brief":
        when = when.other
    usual = datetime.combine(local.today, routine.schedule.start.time())
    when = when.but(other=None).over(When(start=usual, day_said=False, rrule=routine.schedule.rrule), local)
    return routine.but(schedule=when.schedule(local))


class Update(One):
    when: When | str | None = None
    include_overdue: bool | None = None


@action("routines.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Change when a routine runs, or whether a deadline watch includes overdue tasks."""
    routine = _retimed(call, call.record(Routine, given.id), given.when)
    if given.include_overdue is not None:
        if routine.capability != "deadline-watch":
            raise Refusal(f"That is a choice for a deadline watch. {routine.name} always shows overdue tasks.")
        routine = routine.but(include_overdue=given.include_overdue)
    return _saved(call, routine)


@action("routines.pause", "write")
def pause(call: Call, given: One) -> Reply:
    """Stop a routine until it is resumed."""
    return _saved(call, call.record(Routine, given.id).but(enabled=False))


@action("routines.resume", "write")
def resume(call: Call, given: One) -> Reply:
    """Start a paused routine again."""
    return _saved(call, call.record(Routine, given.id).but(enabled=True))


@action("routines.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a routine."""
    routine = call.record(Routine, given.id)
    changes.delete(call.scope, routine)
    return say(f"🗑 Deleted: {routine.name}")


@action("routines.brief_now", "read")
def brief_now(call: Call, _: Nothing) -> Reply:
    """Show the morning brief as it stands now."""
    draft = morning_brief.compose(call.scope)
    return Reply(draft.lines, draft.offers, draft.about) if draft else say("Nothing on today, and nothing overdue.")
