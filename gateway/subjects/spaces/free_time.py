"""When several members are free. It shows free and busy alone, and only of those who have allowed it."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from gateway import timing
from gateway.base import Call, Reply, say
from gateway.language.times.when import When
from gateway.references import members
from gateway.registry import action
from gateway.subjects.spaces import naming
from gateway.subjects.spaces.naming import Named
from store.errors import ActionError
from store.messages import notices
from store.messages.model import Offer, heading
from store.messages.wording import capitalize, join_words
from store.queries import calendar
from store.spaces import connections, invitations
from store.time.gaps import free_between
from store.time.schedules import day_start, instant

_WAKING_HOURS = (time(8), time(22))
_USUAL_SLOT = timedelta(minutes=30)
_USUAL_DAYS, _MOST_DAYS = 7, 14


class Free(Named):
    when: When | str | None = None
    with_me: bool = True


@action("spaces.free", "read", tool=True)
def free(call: Call, args: Free) -> Reply:
    """Say when the user and other members are all free, or whether they are at a time."""
    scope, local = call.scope, call.local
    if not (user_ids := naming.resolve(call, free.name, args)):
        return call.actions["agenda.free"](call, when=args.when)
    if hidden := [user_id for user_id in user_ids if not connections.may_see_free_time(scope, user_id)]:
        return _ask_leave(call, hidden)
    when = timing.valid_time(call, args.when, spans=True) if args.when else None
    first, last = timing.day_range(call, when) if when else (local.today, local.today + timedelta(days=_USUAL_DAYS - 1))
    days = [first + timedelta(days=offset) for offset in range(min((last - first).days + 1, _MOST_DAYS))]
    start, end = day_start(days[0], local.zone), local.day_end(days[-1])
    if when and when.clock_said:
        start = when.schedule(call.as_sent).first
        end = start + (timedelta(minutes=when.minutes) if when.minutes else _USUAL_SLOT)
    busy = {user_id: connections.busy_times(scope, user_id, start, end) for user_id in user_ids}
    if args.with_me:
        busy[scope.user_id] = [
            (one.start, one.end) for one in calendar.blocking(scope, calendar.between(scope, start, end))
        ]
    if when and when.clock_said:
        taken = [user_id for user_id, times in busy.items() if times]
        verdict = f"No. Busy {local.when(start)}: " if taken else f"Yes. Free {local.when(start)}: "
        return replace(say(f"{verdict}{naming.listed(call, taken or list(busy))}."), outside=True)
    lines, everyones = [], sorted(stretch for times in busy.values() for stretch in times)
    for day in days:
        opens, closes = (
            instant(datetime.combine(day, hour), local.zone)
            for hour in (when and timing.part_of_day(when)) or _WAKING_HOURS
        )
        gaps = free_between(
            max(opens, scope.now.replace(second=0, microsecond=0)), closes, everyones, at_least=_USUAL_SLOT
        )
        hours = [f"{local.clock(begins)}–{local.clock(ends)}" for begins, ends in gaps]
        lines.append(f"{capitalize(local.when(day))}: {join_words(hours) if hours else 'no free time'}")
    return Reply((heading(f"Free for {naming.listed(call, list(busy))}"), *lines), outside=True)


def _ask_leave(call: Call, user_ids: list[int]) -> Reply:
    """Ask some members whether the user may see when they are free. Each is asked once a week at most."""
    scope, week = call.scope, call.local.today.isocalendar()[:2]
    asker = naming.listed(replace(call, scope=scope.of(user_ids[0])), [scope.user_id])
    offers = (
        show.offer("Allow", once=True, names=[members.by_id(scope.user_id)], tells=True),
        Offer("No", "general.never_mind", {}, once=True),
    )
    for member in map(scope.of, user_ids):
        if not notices.mentioned(member, [key := f"free time:{scope.user_id}:{week}"]):
            notices.mark_mentioned(member, key)
            question = (
                f"{asker} would like to see when you're free or busy. They would see nothing of what you're doing."
            )
            invitations.tell(member, question, offers=offers, silent=False)
    return replace(
        say(f"Only {naming.listed(call, user_ids)} can let you see when they're free. I've asked."), outside=True
    )


class Show(Named):
    on: bool = True
    tells: bool = False
    """Whether they have asked for it, and so are told."""


@action("spaces.show_free_time", "outbound")
def show(call: Call, args: Show) -> Reply:
    """Let some members see when the user is free, or stop that. With none named, it stops for all."""
    scope = call.scope
    seeing = [connection.other_id for connection in connections.list_all(scope) if connection.shares_free_time]
    if not (user_ids := naming.resolve(call, show.name, args) or ([] if args.on else seeing)):
        raise ActionError("Nobody can see when you're free.")
    for member in map(scope.of, user_ids):
        connections.update(scope, member.user_id, shares_free_time=args.on)
        if args.tells:
            invitations.tell(
                member,
                f"{naming.listed(replace(call, scope=member), [scope.user_id])} now lets you see when they're free.",
            )
    line = f"{capitalize(naming.listed(call, user_ids))} can {'now' if args.on else 'no longer'} see when you're free."
    undo = Offer(
        "Undo", show.name, {"names": list(map(members.by_id, user_ids)), "on": not args.on}, once=True, typed=("undo",)
    )
    return replace(say(line, offers=(undo,)), did_write=True, outside=True)
