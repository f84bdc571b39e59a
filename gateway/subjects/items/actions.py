"""Requests about "it" or "the dentist", which may be a record of any kind: find it, and pass the request on."""

from dataclasses import replace

from gateway.base import Call, NoMatchError, Reply, say
from gateway.language.times.when import When
from gateway.references import names, resolve
from gateway.references.resolve import Matches, RecordHit
from gateway.registry import action
from gateway.subjects.items import context, several
from gateway.subjects.items.request import Apply, ItemRequest
from store.records.briefs import Brief
from store.records.events import Event
from store.records.routines import Routine
from store.records.tasks import Task
from store.time.repeats import Repeat
from store.time.schedules import Schedule


@action("items.apply", "write")
def apply(call: Call, args: Apply) -> Reply:
    """Do something to the record that some words, "it" or a place in the last list refer to."""
    request = ItemRequest.of(call, args)
    target = request.args.target
    is_group = target.every and (target.kind or target.list or target.state)
    is_named = target.words or target.when or target.soonest or is_group
    reply = _apply_by_name(request) if is_named and not target.position else context.apply(request)
    return replace(reply, topic=reply.topic or target.kind or "tasks")


def _apply_by_name(request: ItemRequest) -> Reply:
    call, args, target = request.call, request.args, request.args.target
    matches = resolve.resolve(call, target, request.capable)
    if hits := several.resolve_each(request, target) if _is_list(target.words, matches.sure) else []:
        return several.apply_to_all(request, hits)
    sure = _still_to_come(call, matches.sure) if target.every and args.verb in ("update", "skip") else matches.sure
    sure = [hit for hit in sure if names.is_hinted_at(target.hints, hit.record)] or sure
    sure = _with_the_days(request, sure) or sure
    is_unpausable = all(isinstance(hit.record, Task | Event) and not _rule_of(hit) for hit in sure)
    if args.verb in ("pause", "resume") and is_unpausable and Routine.KIND in request.capable:
        sure = resolve.resolve(call, target, [Routine.KIND]).sure or sure
    is_split = len({hit.record.label for hit in sure}) == 1 < len(sure) and all(map(_rule_of, sure))
    if is_split and args.verb in ("pause", "resume") and not target.when:  # They are the parts of one series.
        return several.apply_to_all(request, sure)
    is_one_record = len({hit.record.ref for hit in sure}) == 1
    if len(sure) == 1 and not target.besides and (not target.every or (target.words and not target.when)):
        shown = call.last_record() if isinstance(sure[0].record, Routine) and args.verb == "delete" else None
        if isinstance(shown, Brief) and shown.title.startswith(sure[0].record.label):
            return request.choose("The brief, or the routine that writes it?", [RecordHit(shown), *sure])
        return request.run(sure[0])
    if sure and (target.every or (target.when and target.when.last_day and is_one_record)):
        return several.apply_to_all(request, sure)
    in_view = [hit for hit in sure if hit.record == call.last_record()]
    if len(in_view) == 1 and (call.is_reply or (resolve.is_vague(target) and isinstance(in_view[0].record, Event))):
        return request.run(in_view[0]) if target.when else context.apply(request)
    if sure:
        question = request.choose("Which one?", sure)
        if args.sure_only:
            raise NoMatchError(question)
        return question
    return _apply_to_missing(request, matches)


def _rule_of(hit: RecordHit) -> Repeat | None:
    schedule = getattr(hit.record, "schedule", None)
    return schedule.repeat if isinstance(schedule, Schedule) else None


def _with_the_days(request: ItemRequest, hits: list[RecordHit]) -> list[RecordHit]:
    """Of several series, keep those that come on the days of "10 at weekends" or "skip it on Saturday"."""
    when = request.extra.get("when")
    if not isinstance(when, When) or not (when.for_its_days or request.args.verb == "skip") or when.last_day:
        return hits
    days = {day for _, day in Repeat.parse(when.rrule).weekdays} if when.rrule else {when.start.weekday()}
    return [hit for hit in hits if (rule := _rule_of(hit)) and days & ({day for _, day in rule.weekdays} or days)]


def _is_list(words: str | None, sure: list[RecordHit]) -> bool:
    """Whether the words may name several records, since no one record has them all."""
    hits = sure if words and len(words.split()) > 1 else []
    return bool(words) and not any(resolve.has_all(words or "", hit.record) for hit in hits)


def _still_to_come(call: Call, hits: list[RecordHit]) -> list[RecordHit]:
    return [
        hit for hit in hits if not (isinstance(hit.record, Event) and hit.occurrence and hit.occurrence < call.sent_at)
    ]


def _apply_to_missing(request: ItemRequest, matches: Matches) -> Reply:
    call, args, target = request.call, request.args, request.args.target
    if target.words and Task.KIND in request.capable and args.verb in ("complete", "delete") and not args.sure_only:
        for hit in resolve.resolve(call, target.but(state="done"), [Task.KIND]).sure[:1]:
            return request.run(hit)
    is_one_vague_name = target.words and resolve.is_vague(target) and not (target.when or target.every)
    if is_one_vague_name and call.last_record() and not args.sure_only:
        return context.apply(request)  # "The appointment" may have been saved as a reminder.
    noun = call.scope.kinds[target.kind].NOUN if target.kind in call.scope.kinds and target.kind else ""
    description = f"{'an' if noun == 'event' else 'a'} {noun}" if noun else "anything"
    missing = f"I can't find {description} {f'called “{target.words}”' if target.words else 'like that'}"
    missing += f"{' at that time' if target.when else ''}, so nothing has changed."
    near = matches.near
    raise NoMatchError(
        request.choose(f"{missing} Did you mean:", near) if near else replace(say(missing), topic=target.kind)
    )
