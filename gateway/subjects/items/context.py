"""Finds what "it", "the second one" or a bare "done" is about, from our last messages."""

from datetime import datetime

from gateway import timing
from gateway.base import Call, NoMatchError, Reply, say
from gateway.language.intents import Target
from gateway.references import names, resolve
from gateway.references.resolve import RecordHit
from gateway.subjects.items import several
from gateway.subjects.items.request import UNCLEAR, ItemRequest
from store.changelog import changes
from store.records.base import Record, Ref
from store.records.briefs import Brief
from store.records.events import Event
from store.records.reminders import Reminder
from store.records.routines import Routine
from store.records.tasks import Task


def apply(request: ItemRequest) -> Reply:
    call, args, target = request.call, request.args, request.args.target
    if target.position:
        return _by_position(request)
    if reply := _apply_to_last_message(request):
        return reply
    if target.every and (len(hits := several.in_view(request)) != 1 or target.besides):
        if target.count > 1 and len(hits) > target.count:
            return request.choose("Which ones? Tap one, or give their numbers.", hits)
        return several.apply_to_all(request, hits)
    refs, is_fresh = _spoken_of(request)
    hits = resolve.load(call, [ref for ref in dict.fromkeys(refs) if target.kind in (None, ref.kind)])
    if hinted := _hinted_at(request, hits):
        return request.run(hinted[0]) if len(hinted) == 1 else request.choose("Which one?", hinted)
    if len(hits) == 1 and is_fresh and (reply := _as_event(request, hits[0].record)):
        return reply
    candidates = [hit for hit in hits if hit.record.KIND in request.capable] or _their_events(request, hits)
    if hits and not candidates and is_fresh and not (args.sure_only or args.correcting):
        raise NoMatchError(say(f"I can't do that to {hits[0].record.describe(call.local)}"))
    if args.correcting:
        candidates = candidates[-1:] if len(candidates) < 4 else []
    candidates = _without_own_reminders(candidates)
    if len(candidates) == 1 and is_fresh:
        return _apply_to_one(request, candidates[0])
    if args.sure_only or args.correcting:
        raise NoMatchError(say(UNCLEAR))
    if not candidates and target.kind in request.capable:
        candidates = [RecordHit(record) for record in resolve.candidates(call, target.kind or "", target)]
        if {"include_overdue", "due_within_hours"} & request.extra.keys():
            candidates = [hit for hit in candidates if isinstance(hit.record, Routine) and hit.record.due_within_hours]
            if len(candidates) == 1:
                return request.run(candidates[0])
    if candidates and is_fresh:
        return request.choose("Which one?", candidates)
    raise NoMatchError(request.choose("Which one do you mean?", candidates) if candidates else say(UNCLEAR))


def _by_position(request: ItemRequest) -> Reply:
    call = request.call
    if not (shown := resolve.in_last_list(call, request.args.target)):
        raise NoMatchError(say("I don't have a list with that in it. Name it, or ask for the list first."))
    hits = [hit for hit in shown if hit.record.KIND in request.capable] or _their_events(request, shown)
    if len(hits) < len(shown):
        odd = next(hit for hit in shown if hit not in hits)
        raise NoMatchError(say(f"I can't do that to {odd.record.describe(call.local)}"))
    if hits[1:]:
        return several.apply_to_all(request, hits)
    return request.run(hits[0], which=_which(request, hits[0])) if call.is_fresh else request.choose("This one?", hits)


def _apply_to_last_message(request: ItemRequest) -> Reply | None:
    """Apply "stop this" or "regenerate it" to the notice or brief just sent, not to something listed in it."""
    call, args = request.call, request.args
    last = call.last_messages[0] if call.last_messages else None
    if last is None:
        return None
    grounds = notice.grounds if last.notice and (notice := call.last_notice()) else None
    if grounds and args.verb in ("stop", "pause") and args.target.kind in (None, Routine.KIND) and not request.extra:
        return call.actions["notices.mute"](call, key=last.notice)
    if grounds and grounds.routine_id and (args.target.kind == Routine.KIND or args.verb == "run"):
        return request.run(RecordHit(call.record(Routine, grounds.routine_id)))
    if last.brief and args.verb in ("edit", "regenerate"):
        return request.run(RecordHit(call.record(Brief, last.brief)))
    return None


def _spoken_of(request: ItemRequest) -> tuple[tuple[Ref, ...], bool]:
    """Return what was last spoken of that the request could be about, and whether that was recent enough."""
    call, args = request.call, request.args
    recent = [about for about in call.recent if any(args.target.kind in (None, ref.kind) for ref in about)]
    last = recent[0] if recent else ()
    # What has gone off gets snoozed or ticked off, even if we have spoken of other things since.
    is_early = args.verb == "complete" and not any(_has_come_up(call, hit) for hit in resolve.load(call, last))
    for about in recent if args.verb == "snooze" or is_early else ():
        hits = resolve.load(call, about[:1]) if about[0].occurrence and about[0].kind in request.capable else []
        if hits and (args.verb == "snooze" or _is_unanswered(call, hits[0])):
            return about, True
    return last, call.is_fresh


def _hinted_at(request: ItemRequest, in_view: list[RecordHit]) -> list[RecordHit]:
    """Find the plans that a message with no name has a word of, as "Jen's cancelled" has of "coffee with Jen"."""
    call, hints = request.call, request.args.target.hints
    if not hints or call.is_reply or any(names.is_hinted_at(hints, hit.record) for hit in in_view):
        return []
    kinds = [kind for kind in (Event.KIND, Task.KIND, Reminder.KIND) if kind in request.capable]
    records = (record for kind in kinds for record in resolve.candidates(call, kind, Target()))
    return _without_own_reminders([RecordHit(record) for record in records if names.is_hinted_at(hints, record)])


def _is_unanswered(call: Call, hit: RecordHit) -> bool:
    is_past = hit.occurrence is not None and hit.occurrence <= call.sent_at
    return is_past and isinstance(hit.record, Reminder) and hit.record.done_for != hit.occurrence


def _has_come_up(call: Call, hit: RecordHit) -> bool:
    """Whether its time has come. A task with none comes up when it is spoken of, but not by being in a brief."""
    record = hit.record
    if isinstance(record, Reminder):
        return (hit.occurrence or record.schedule.first) <= call.sent_at or bool(record.snoozes)
    is_briefed = bool(call.last_messages and call.last_messages[0].brief)
    return not (is_briefed and isinstance(record, Task) and record.due_at and record.due_at > call.sent_at)


def _their_events(request: ItemRequest, hits: list[RecordHit]) -> list[RecordHit]:
    """A reminder can't be made longer, but its event can."""
    event_id = getattr(hits[0].record, "event_id", None) if len(hits) == 1 and Event.KIND in request.capable else None
    return [RecordHit(event)] if event_id and (event := changes.get(request.call.scope, Event, event_id)) else []


def _without_own_reminders(hits: list[RecordHit]) -> list[RecordHit]:
    """Of an event and its reminders, "it" is the event."""
    ids = {hit.record.id for hit in hits if isinstance(hit.record, Event)}
    return [hit for hit in hits if getattr(hit.record, "event_id", None) not in ids]


def _which(request: ItemRequest, hit: RecordHit) -> str:
    """A receipt is about the whole of a series, and a reminder that has gone off is stopped as a whole."""
    target = request.args.target
    return "one" if target.once or (isinstance(hit.record, Event) and hit.occurrence and not target.every) else "all"


def _apply_to_one(request: ItemRequest, hit: RecordHit) -> Reply:
    call = request.call
    if request.args.verb == "complete" and not (call.is_reply or _has_come_up(call, hit)):
        return request.choose("That hasn't come up yet. Tick it off all the same?", [hit])
    return request.run(hit, which=_which(request, hit))


def _as_event(request: ItemRequest, record: Record) -> Reply | None:
    """Make an event of a one-off errand that is given an end, a length or a place, which only an event has."""
    call, args, when = request.call, request.args, request.extra.get("when")
    if not isinstance(record, Reminder | Task) or record.is_over or getattr(record, "event_id", None) or args.confirm:
        return None
    if record.space_id not in (None, call.scope.user_id):
        return None
    due, is_lasting = record.planned_for, bool(getattr(when, "minutes", None)) or "minutes" in request.extra
    is_lasting |= args.verb == "end" and getattr(when, "clock_said", False)
    has_more = record.body or record.shape(call.local)["rrule"] or getattr(record, "nag_minutes", None)
    if has_more or not isinstance(due, datetime) or not (is_lasting or request.extra.get("location")):
        return None
    if Event.KIND not in request.capable:
        return None
    made = call.actions["events.create"](call, title=record.label, when=timing.as_when(due, None, call.local))
    if not made.about:
        return None
    changes.remove(call.scope, record)
    reply = request.run(RecordHit(call.record(Event, made.about[0].id)), which="all")
    return Reply((reply.lines[0], f"Was: {record.describe(call.local)}"), reply.offers, reply.about, topic=Event.KIND)
