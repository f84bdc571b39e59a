"""Setting the fields of routines and briefs."""

import re
from dataclasses import replace
from datetime import datetime, time
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from gateway.actions import briefs, routines
from gateway.actions.declaring import Arguments, Call, Missing, Nothing, Refusal, Reply, action
from gateway.language.times.when import When
from gateway.operations import fields
from gateway.operations.fields import Fields, Id, Long, Rule, Short, Time, Title
from routines import catalog
from routines.briefs import writing
from routines.catalog import KINDS
from store import briefs as kept
from store import changes, events, shapes
from store.records import Brief, BriefKind, Capability, Channel, Event, Routine
from store.schedules import TICK, Schedule

_CADENCES = {"fortnightly": "every 2 weeks", "weekdays": "every weekday"}
_EACH_SCAN = "scan"


class RoutineFields(Fields):
    READ_ONLY: ClassVar[tuple[str, ...]] = ("next_run",)

    capability: Capability | None = None
    name: Short | None = None
    enabled: bool | None = None
    topic: Short | None = None
    delivery: Channel | None = None
    due_within_hours: int | None = Field(None, ge=1, le=366 * 24)
    include_overdue: bool | None = None
    lead_minutes: int | None = Field(None, ge=15, le=24 * 60)
    cadence: Rule | None = Field(
        None,
        description="hourly, daily, weekdays, weekly, fortnightly, monthly; words such as “every Friday at 4pm”; "
        "an RFC 5545 rule; or for a watch, scan.",
    )
    at: Annotated[time, AfterValidator(lambda one: one.replace(tzinfo=None))] | None = Field(
        None, description="The time of day, as 16:00."
    )


def _when(call: Call, said: str) -> When:
    if "=" in said:
        start = datetime.combine(call.local.today, time(9))
        schedule = Schedule(start=start, zone=call.local.zone.key, rrule=fields.rule(call, said, start.date()))
        first = schedule.next_after(schedule.first - TICK) or schedule.first
        return When(
            start=datetime.combine(call.local.date_of(first), time(9)),
            day_said=False,
            clock_said=False,
            rrule=schedule.rrule,
        )
    try:
        return call.time(re.sub(r"^\w+", lambda word: _CADENCES.get(word[0].lower(), word[0]), said))
    except Refusal as refusal:
        raise Refusal(f"cadence: {refusal}") from None


def _built(call: Call, given: RoutineFields) -> Routine:
    was = (
        call.record(Routine, given.id)
        if given.id
        else catalog.new(call.scope, given.needed("capability"), given.topic or None)
    )
    if given.capability not in (None, was.capability):
        raise Refusal("capability: it cannot be changed. Make another routine.")
    routine, kind = was.but(**given.plain(optional=("topic",))), KINDS[was.capability]
    if kind.needs_topic and not routine.topic:
        raise Refusal(f"topic: a {kind.name.lower()} needs a subject or a person.")
    routines.check_topic(routine.topic)
    is_usual_name = was.name.startswith(catalog.titled(was.capability, was.topic)) and (
        routine.topic != was.topic or given.has("name")
    )
    new_name = given.name if given.name != was.name else None
    routine = routine.but(
        name=new_name or (catalog.titled(was.capability, routine.topic) if is_usual_name else was.name)
    )
    said = (given.cadence or "").strip()
    if said == _EACH_SCAN:
        if kind.timing == "timed":
            raise Refusal(f"cadence: a {kind.name.lower()} needs a time.")
        routine, said = routine.but(schedule=None), ""
    elif (said and said != (was.schedule and was.schedule.rrule)) or (
        given.at and given.at != (was.schedule and was.schedule.start.time())
    ):
        when = _when(call, said) if said else When(start=call.local.wall, day_said=False)
        when = (
            when.but(start=datetime.combine(when.start.date(), given.at), clock_said=True, other=None)
            if given.at and "HOURLY" not in (when.rrule or "")
            else when
        )
        routine = routines.configured(call, routine, routines.Options(when=when))
    options = given.model_dump(
        include={"delivery", "due_within_hours", "include_overdue", "lead_minutes"}, exclude_none=True
    )
    if routine.capability != "deadline-watch" and not options.get("include_overdue"):
        options.pop("include_overdue", None)
    routine = routines.configured(call, routine, routines.Options(**options))
    routine = (
        routines.switched_on(call, routine)
        if given.enabled
        else routine.but(enabled=False)
        if given.enabled is False
        else routine
    )
    return routine.but(name=new_name or routine.name).resumed(call.scope.now)


@action("routines.add", "write")
def add_routine(call: Call, given: RoutineFields) -> Reply:
    """Start a routine. If there is such a one already, it is turned on and changed."""
    fresh = _built(call, given.but(id=None))
    twin = routines.twin_of(call, fresh, is_timed=given.has("cadence"))
    enabled = given.enabled is not False
    return fields.saved(
        call, changes.save(call.scope, _built(call, given.but(id=twin.id, enabled=enabled)) if twin else fresh)
    )


@action("routines.change", "write")
def change_routine(call: Call, given: RoutineFields) -> Reply:
    """Change some fields of a routine."""
    given.needed("id")
    return fields.saved(call, changes.save(call.scope, _built(call, given)))


@action("routines.preview", "read")
def preview(call: Call, given: RoutineFields) -> Reply:
    """What a routine would be with these fields. Nothing is saved."""
    return Reply((), data=_in_words(call, _built(call, given)))


@action("routines.described", "read")
def described(call: Call, _: Nothing) -> Reply:
    """The routines, each with what it does and when in `words`."""
    items = [_in_words(call, one) for one in changes.every(call.scope, Routine)]
    return Reply((), data={"items": items, "next": None})


def _in_words(call: Call, routine: Routine) -> shapes.Shape:
    return {**shapes.of(routine, call.local), "words": catalog.in_words(routine, call.local)}


@action("routines.kinds", "read")
def kinds(call: Call, _: Nothing) -> Reply:
    """List what a routine can do. `routine_id` is the user's routine of that kind with no subject, if there is one."""
    plain = {one.capability: one.id for one in reversed(changes.every(call.scope, Routine)) if one.topic is None}
    items = [
        {
            "capability": name,
            "name": kind.name,
            "description": kind.makes,
            "timing": kind.timing,
            "needs_topic": kind.needs_topic,
            "routine_id": plain.get(name),
        }
        for name, kind in KINDS.items()
    ]
    return Reply((), data={"items": items, "next": None})


class Generate(Arguments):
    kind: BriefKind | None = None
    topic: Short | None = None
    event_id: Id | None = None
    occurrence: Time | None = None
    routine_id: Id | None = None


@action("briefs.write", "write")
def generate(call: Call, given: Generate) -> Reply:
    """Write a brief now, and keep it. With no event, a meeting brief is for the next and a follow-up for the last."""
    routine = call.record(Routine, given.routine_id) if given.routine_id else None
    kind = given.kind or (briefs.KIND_OF.get(routine.capability) if routine else "morning")
    topic = routine.topic if routine else given.topic or None
    if kind is None or (kind == "scheduled_review" and not topic):
        raise Refusal("routine_id: that routine makes no briefs." if kind is None else "topic: a review needs one.")
    named = fields.moment(call, "occurrence", given.occurrence).at if given.occurrence else None
    asked = {"kind": kind, "topic": topic, "event_id": given.event_id, "routine_id": given.routine_id}
    try:
        reply = briefs.generate(call, **asked, occurrence=named if isinstance(named, datetime) else None)
    except Missing as missing:
        if kind in ("pre_meeting", "follow_up"):
            raise Refusal("event_id: there is no meeting to write that for.") from None
        reply = missing.reply
    brief = (
        call.record(Brief, reply.brief)
        if reply.brief
        else _bare(call, Brief.model_validate({**asked, "key": "", "title": "", "content": reply.text}), reply)
    )
    return fields.saved(call, brief)


def _bare(call: Call, brief: Brief, reply: Reply) -> Brief:
    """One that says only that there is nothing to say. Unasked, it would not be kept."""
    local, capability = call.local, next(name for name, kind in briefs.KIND_OF.items() if kind == brief.kind)
    event = call.record(Event, reply.about[0].id) if reply.about else None
    one = event and (
        event.occurrence(reply.about[0].occurrence or event.schedule.first) or events.coming(call.scope, event)
    )
    key = (
        writing.meeting_key(brief.kind, one, brief.topic) if one else writing.key(brief.kind, local.today, brief.topic)
    )
    title = f"{catalog.titled(capability, brief.topic)} · {one.title if one else local.date(local.today)}"
    brief = brief.but(
        key=key, title=title, made_at=local.now, event_id=one and one.event.id, occurrence=one and one.original
    )
    return kept.keep(replace(call.scope, origin="routine"), brief)


class BriefFields(Fields):
    READ_ONLY: ClassVar[tuple[str, ...]] = ("routine_id", "event_id", "topic", "made_at", "edited")

    title: Title | None = None
    content: Long | None = None


@action("briefs.change", "write")
def change_brief(call: Call, given: BriefFields) -> Reply:
    """Rename or rewrite a brief. Its routine then leaves it alone."""
    was = call.record(Brief, given.needed("id"))
    now = was.but(**given.plain("title", "content"))
    return fields.saved(call, changes.save(call.scope, now.but(edited=was.edited or now != was)))
