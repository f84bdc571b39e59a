"""Routines for programs and the page, which give their timing as `cadence` and `at`."""

import re
from datetime import datetime, time

from gateway import fields, resources, time_fields, timing
from gateway.base import Call, NoArguments, Reply
from gateway.language.times.when import When
from gateway.registry import action, query
from gateway.subjects.routines import RESOURCE, RoutineTiming, cadence
from routines import kinds
from routines.kinds.base import Capability
from store.accounts import users
from store.changelog import changes
from store.errors import ActionError, FieldError
from store.records import routines
from store.records.base import Shape
from store.records.routines import Routine, RoutinePatch
from store.time.schedules import TICK, Schedule

_CADENCES = {"fortnightly": "every 2 weeks", "weekdays": "every weekday"}
_EACH_SCAN = "scan"


def _read_cadence(call: Call, text: str) -> When:
    if "=" in text:
        start = datetime.combine(call.local.today, time(9))
        rule = time_fields.followable(call, text, start.date())
        schedule = Schedule(start=start, zone=call.local.zone.key, rrule=rule)
        first = call.local.date_of(schedule.next_after(schedule.first - TICK) or schedule.first)
        return When(start=datetime.combine(first, time(9)), day_said=False, clock_said=False, rrule=schedule.rrule)
    try:
        return timing.valid_time(call, re.sub(r"^\w+", lambda word: _CADENCES.get(word[0].lower(), word[0]), text))
    except ActionError as error:
        raise FieldError("cadence", str(error)) from None


def _read_fields(call: Call, args: RoutineTiming) -> tuple[Routine, RoutinePatch, Capability]:
    """Return the routine that is named or a blank one, the patch for it, and its capability."""
    stored = RESOURCE.load(call, args)
    if stored and args.capability not in (None, stored.capability):
        raise FieldError("capability", "it cannot be changed. Make another routine.")
    if (key := stored.capability if stored else args.capability) is None:
        raise FieldError("capability", "it is required.")
    routine = stored or routines.blank(call.scope, kinds.get(key))
    patch, text = fields.to_patch(call, RoutinePatch, args, routine), (args.cadence or "").strip()
    rule, clock = (routine.schedule.rrule, routine.schedule.start.time()) if routine.schedule else (None, None)
    if text == _EACH_SCAN:
        patch = patch.but(schedule=None)
    elif text not in ("", rule) or args.at not in (None, clock):
        when = _read_cadence(call, text) if text else When(start=call.local.wall, day_said=False)
        if args.at and not (args.at == clock and when.timed and text and stored) and "HOURLY" not in (when.rrule or ""):
            when = when.but(start=datetime.combine(when.start.date(), args.at), clock_said=True, other=None)
        patch = patch.but(**cadence.schedule_fields(call, routine, when))
    return routine, patch, kinds.get(key)


def _summarized(call: Call, routine: Routine) -> Shape:
    purpose = kinds.purpose_of(routine, call.local)
    is_unpaired = routine.delivery == "telegram" and users.chat_id(call.scope.connection, call.scope.user_id) is None
    arriving = routine.but(delivery="web") if is_unpaired else routine
    return {**routine.shape(call.local), "words": arriving.summary(call.local, purpose, with_usual_delivery=True)}


@action(
    "routines.add", "write", arguments=RESOURCE.fields, http="/routines/create", mcp="routine_create", returns="record"
)
def add(call: Call, args: RoutineTiming) -> Reply:
    """Start a routine. If there is one already that is the same in every way, that one is turned on."""
    _, patch, capability = _read_fields(call, args.but(id=None))
    before = changes.last_sequence(call.scope)
    return resources.receipt(call, routines.create(call.scope, patch, capability), before)


@action(
    "routines.change",
    "write",
    arguments=RESOURCE.fields,
    http="/routines/update",
    mcp="routine_update",
    on_page=True,
    returns="record",
)
def change(call: Call, args: RoutineTiming) -> Reply:
    """Change some fields of a routine."""
    if args.id is None:
        raise FieldError("id", "it is required.")
    before = changes.last_sequence(call.scope)
    return resources.receipt(call, routines.update(call.scope, *_read_fields(call, args)), before)


@query("routines.preview", arguments=RESOURCE.fields)
def preview(call: Call, args: RoutineTiming) -> Shape:
    """Give what a routine would be with these fields. Nothing is saved."""
    return _summarized(call, routines.patched(call.scope, *_read_fields(call, args)))


@query("routines.described")
def described(call: Call, _: NoArguments) -> Shape:
    """List the routines, each with what it does and when in `words`."""
    return {"items": [_summarized(call, routine) for routine in changes.find(call.scope, Routine)], "next": None}


@query("routines.kinds", http="/routines/catalog", mcp="routine_catalog")
def catalog(call: Call, _: NoArguments) -> Shape:
    """List what a routine can do. `routine_id` is the user's routine of that kind with no subject, if there is one."""
    newest_first = reversed(changes.find(call.scope, Routine))
    unscoped = {routine.capability: routine.id for routine in newest_first if routine.topic is None}
    items = [
        {
            "capability": key,
            "name": kind.name,
            "description": kind.description,
            "timing": kind.timing,
            "needs_topic": kind.needs_topic,
            "routine_id": unscoped.get(key),
        }
        for key, kind in kinds.capabilities().items()
    ]
    return {"items": items, "next": None}
