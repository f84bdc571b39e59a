"""Choosing tasks for the time that there is."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time, timedelta

from pydantic import Field

from gateway import timing
from gateway.base import NEVER_MIND, Arguments, Call, Reply, say
from gateway.language.commands import Command
from gateway.language.times.when import When
from gateway.registry import action
from routines.planning import priorities
from routines.planning.priorities import RankedTask
from store import event_writes, occasions
from store.changelog import changes, outside
from store.errors import ActionError
from store.event_writes import EventPatch
from store.messages import agenda
from store.messages.model import Offer, heading
from store.messages.wording import capitalize, format_minutes
from store.queries import calendar
from store.queues import jobs
from store.records.tasks import Task
from store.time.gaps import Stretch, free_between
from store.time.occurrences import Occurrence
from store.time.schedules import TICK, Schedule, instant
from store.values import Internal, Value

_NOTHING = "You have no open tasks to choose from."
_MINUTE = timedelta(minutes=1)
_USUAL_MINUTES = 30
"""What a plan allows for a task with no estimate."""
_SHORTEST_GAP = timedelta(minutes=10)
_MOST_BLOCKS, _MOST_SHOWN = 6, 3
_BEDTIME = time(22)


class Next(Arguments):
    minutes: int | None = Field(None, ge=1, description="The time that the user says they have.")
    by_urgency: bool = Field(False, description="Whether to rank by urgency alone, whatever time there is.")
    quickest: Internal[bool] = False


def _busy(call: Call, start: datetime, end: datetime) -> list[Occurrence]:
    return calendar.blocking(call.scope, calendar.between(call.scope, start, end))


def _has_outside_text(call: Call, ranked: Iterable[RankedTask]) -> bool:
    """Whether someone else wrote any of these tasks, their parents or today's events, which a reply may name."""
    events = (one.ref for one in _busy(call, call.scope.now, call.local.day_end(call.local.today)))
    named = (task.ref for one in ranked for task in (one.task, one.parent) if task)
    return bool(outside.among(call.scope, (*events, *named)))


def _time_at_hand(call: Call) -> tuple[int | None, str | None]:
    """Return the minutes until the next event today, counted from the end of any that is on, and a line on that."""
    local, now = call.local, call.scope.now
    end = local.day_end(local.today)
    busy = _busy(call, now, end)
    gaps = free_between(now, end, [(one.start, one.end) for one in busy], at_least=_MINUTE)
    start, until = gaps[0] if gaps else (end, end)
    current = next((one for one in busy if one.end == start > now), None)
    following = next((one for one in busy if one.start == until), None)
    lead = f"“{capitalize(current.title)}” is on until {local.clock(start)}." if current else None
    if following is None:
        return None, lead
    minutes = (until - start) // _MINUTE
    gap = f"{format_minutes(minutes)} until “{capitalize(following.title)}” at {local.clock(until)}."
    return minutes, f"{lead} Then you have {gap}" if lead else f"You have {gap}"


@action("planning.next", "read", tool=True, commands=(Command("next", pattern=""),))
def next_(call: Call, args: Next) -> Reply:
    """Say which task to do now, from deadlines, priority, estimates and the time until the next event."""
    if not (ranked := priorities.rank(call.scope)):
        return say(_NOTHING)
    minutes, remark = (args.minutes, None) if args.minutes or args.by_urgency else _time_at_hand(call)
    fitting = [one for one in ranked if (one.task.estimate_minutes or 0) <= (minutes or one.task.estimate_minutes or 0)]
    if args.quickest or (minutes and minutes < _USUAL_MINUTES):  # What is known to be short goes first.
        fitting.sort(
            key=lambda one: (
                (one.task.estimate_minutes or _USUAL_MINUTES) if args.quickest else not one.task.estimate_minutes
            )
        )
    first, *others = (fitting or ranked)[:_MOST_SHOWN]
    too_long = [ranked[0]] if fitting and ranked[0] not in fitting and ranked[0].score > first.score else []
    lines = [
        heading("Most urgent" if args.by_urgency else "Do this now" if fitting else "Nothing fits, so make a start on")
    ]
    lines += [first.row.line]
    for title, rows in (("Then", others), ("More pressing, but it won't fit", too_long)):
        lines += [heading(title), *(one.row.line for one in rows)] if rows else []
    start = Offer("Start it", "tasks.update", {"id": first.task.id, "status": "in_progress"}, alone=True)
    offers = (agenda.complete_button(first.task, call.local), *([start] if first.task.status == "todo" else ()))
    shown = (first, *others, *too_long)
    reply = say(*lines, remark, offers=offers, about=tuple(one.task for one in shown))
    return replace(reply, outside=_has_outside_text(call, shown))


class Plan(Arguments):
    when: When | str | None = None
    since: Internal[time | None] = None
    until: Internal[time | None] = None


class Block(Value):
    task_id: int
    start: datetime
    minutes: int


class Blocks(Arguments):
    blocks: tuple[Block, ...]


def _hours(call: Call, args: Plan) -> Stretch:
    """Return what is left of the working day, of the part that was named, or after work, of the evening."""
    local, when = call.local, call.time(args.when, spans=True) if args.when else None
    day = when.start.date() if when and when.day_said else local.today
    begins, ends = (when and timing.part_of_day(when)) or (local.hours.default, local.hours.evening)
    start, end, bedtime = (
        instant(datetime.combine(day, hour), local.zone)
        for hour in (args.since or max(begins, local.hours.default), args.until or min(ends, _BEDTIME), _BEDTIME)
    )
    start = max(start, jobs.next_scan(call.scope.now - TICK))
    return start, bedtime if end - start < _USUAL_MINUTES * _MINUTE and not (
        args.until or (when and when.part)
    ) else end


def _place(ranked: list[RankedTask], gaps: list[Stretch]) -> list[tuple[RankedTask, Block]]:
    """Give each task in turn the first gap that holds it."""
    placed: list[tuple[RankedTask, Block]] = []
    for one in ranked:
        minutes = one.task.estimate_minutes or _USUAL_MINUTES
        at = next((at for at, (start, end) in enumerate(gaps) if end - start >= minutes * _MINUTE), None)
        if at is not None and len(placed) < _MOST_BLOCKS:
            start, end = gaps[at]
            gaps[at] = start + -(-minutes // 5) * 5 * _MINUTE, end
            placed.append((one, Block(task_id=one.task.id, start=start, minutes=minutes)))
    return placed


@action("planning.plan", "read", tool=True, commands=(Command("plan", pattern=""),))
def plan(call: Call, args: Plan) -> Reply:
    """Fit the most pressing tasks between a day's events. It only proposes: the user's tap blocks the time."""
    local, (start, end) = call.local, _hours(call, args)
    if end - start < _SHORTEST_GAP:
        return say("There is no time left to plan then.", offers=(plan.offer("Plan tomorrow", when="tomorrow"),))
    day, busy = local.date_of(start), _busy(call, start, end)
    blocked = {one.title.removeprefix(occasions.FOCUS) for one in busy}
    ranked = [one for one in priorities.rank(call.scope, day) if one.task.title not in blocked]
    placed = _place(ranked, free_between(start, end, [(one.start, one.end) for one in busy], at_least=_SHORTEST_GAP))
    rows = [(one.start, one.end, f"📅 {capitalize(one.title)}", one.ref) for one in busy]
    for one, block in placed:
        text = f"☐ {capitalize(one.task.title)} · {one.reason}"
        rows.append((block.start, block.start + block.minutes * _MINUTE, text, one.task.ref))
    rows.sort(key=lambda row: row[0])
    lines = [f"{local.clock(begins)}–{local.clock(ends)} {text}" for begins, ends, text, _ in rows]
    chosen = [one for one, _ in placed]
    left = [one.row.text for one in ranked if one not in chosen and one.is_pressing][:_MOST_SHOWN]
    blocks = [block.model_dump(mode="json") for _, block in placed]
    closing = "Nothing is in your calendar until you tap." if placed else None if ranked else _NOTHING
    reply = say(
        heading(f"A plan for {local.when(day)}"),
        *lines,
        *(["", heading("No room for"), *left] if left else ()),
        closing,
    )
    offers = (block_time.offer("Block this time", once=True, typed="yes block", blocks=blocks), NEVER_MIND)
    reply = replace(reply, offers=offers if placed else (), about=tuple(row[3] for row in rows))
    return replace(reply, outside=_has_outside_text(call, ranked))


@action("planning.block", "write")
def block_time(call: Call, args: Blocks) -> Reply:
    """Put a plan's tasks in the calendar, with no alerts. Any that is done, or whose time has gone, is left out."""
    saved, local = [], call.local
    for block in args.blocks:
        task, end = changes.get(call.scope, Task, block.task_id), block.start + block.minutes * _MINUTE
        if task and not task.is_over and end > call.scope.now and not _busy(call, block.start, end):
            patch = EventPatch.of(title=f"{occasions.FOCUS}{task.title}", start=Schedule.fixed(block.start, local.zone))
            saved.append(event_writes.create(call.scope, patch.but(minutes=block.minutes, alert_minutes=None)))
    if not saved:
        raise ActionError("That plan is out of date, so I blocked nothing. Say “plan my day” for a new one.")
    is_partial = len(saved) < len(args.blocks)
    rest = "I left out what is done, past or now taken." if is_partial else None
    return replace(say(*(event.describe(local) for event in saved), rest, about=tuple(saved)), topic="events")
