"""One request for several records: "the first two", "milk and eggs", "everything except the nappies"."""

from dataclasses import replace
from typing import Any

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.language.intents import Target
from gateway.language.slots.errands import listed
from gateway.language.slots.targets import named
from gateway.language.text import Text
from gateway.references import resolve
from gateway.references.choices import describe_hit
from gateway.references.resolve import RecordHit
from gateway.registry import action
from gateway.subjects.items import bulk
from gateway.subjects.items.request import UNCLEAR, Apply, ItemRequest, Verb
from store.records.base import Ref
from store.records.events import Event
from store.records.routines import Routine
from store.records.tasks import Task

_MOST_NAMED = 20
_MOST_SHOWN = 10


def resolve_each(request: ItemRequest, target: Target) -> list[RecordHit]:
    """Resolve a list such as "milk and eggs" or "1 and 3". Returns nothing unless every part is a sure match."""
    call, names = request.call, listed(target.words or "")[:_MOST_NAMED]
    parts = [named(text := Text(name, call.local), text.whole) for name in names]
    if len(names) < 2:
        return []
    if all(part.position for part in parts):
        hits = [resolve.in_last_list(call, part) for part in parts]
        return [hit for some in hits for hit in some if hit.record.KIND in request.capable] if all(hits) else []
    matches = [resolve.resolve(call, target.but(words=name, said=None), request.capable).sure for name in names]
    is_each_its_own = all(len(hits) == 1 for hits in matches) and len({hits[0].ref for hits in matches}) == len(names)
    return [hits[0] for hits in matches] if is_each_its_own else []


def in_view(request: ItemRequest) -> list[RecordHit]:
    """List what "all of them" is: what we last showed, or else the list that the exceptions are on."""
    call, target = request.call, request.args.target
    shown = call.last_messages[0].about if call.last_messages and call.is_fresh else ()
    if 1 == len(shown) < target.count:  # "Both" may have come as two messages.
        shown = tuple(dict.fromkeys(ref for about in call.recent[: target.count] for ref in about))
    hits = [hit for hit in resolve.load(call, shown) if hit.record.KIND in request.capable]
    if target.besides and not all(_excepted(call, name, hits) for name in target.besides):
        tasks = [hit.record for hit in resolve.resolve(call, Target(words=target.besides[0]), [Task.KIND]).sure]
        name = tasks[0].list if len(tasks) == 1 and isinstance(tasks[0], Task) else None
        return [RecordHit(task) for task in resolve.candidates(call, Task.KIND, Target(list=name))] if name else []
    return hits


def _excepted(call: Call, name: str, hits: list[RecordHit]) -> list[RecordHit]:
    target = named(text := Text(name, call.local), text.whole)
    if target.position:
        refs = [hit.record.ref for hit in resolve.in_last_list(call, target)]
        return [hit for hit in hits if hit.record.ref in refs]
    on_time = resolve.filter_by_time(call, hits, target.when) if target.when else hits
    return resolve.match_title(target.words, on_time).sure if target.words else on_time


def apply_to_all(request: ItemRequest, hits: list[RecordHit]) -> Reply:
    call, args = request.call, request.args
    excepted = [_excepted(call, name, hits) for name in args.target.besides]
    hits = [hit for hit in hits if not any(hit.record == other.record for some in excepted for other in some)]
    if not hits or not all(excepted):
        raise NoMatchError(say(UNCLEAR))
    if args.verb in ("delete", "stop") and not any(isinstance(hit.record, Routine) for hit in hits):
        return bulk.confirm(call, hits)
    if args.verb == "delete":
        return request.choose("Which one?", hits)
    has_unnamed_events = resolve.is_vague(args.target) and any(isinstance(hit.record, Event) for hit in hits)
    if args.confirm or (has_unnamed_events and args.target.count == 1 and not args.target.position):
        return _confirm(request, hits)
    return _run_each(request, hits)


def _confirm(request: ItemRequest, hits: list[RecordHit]) -> Reply:
    refs = [hit.ref for hit in hits]
    lines = [describe_hit(hit, request.call.local) for hit in hits[:_MOST_SHOWN]]
    lines += [f"…and {len(hits) - _MOST_SHOWN} more."] if hits[_MOST_SHOWN:] else []
    yes = apply_many.offer("Yes", once=True, typed="yes", refs=refs, verb=request.args.verb, changes=request.extra)
    if request.extra and len(hits) <= _MOST_SHOWN:
        return replace(request.preview(hits, lambda: _run_each(request, hits), yes), is_guess=True)
    question = f"Shall I {request.verb_as_said} {'these' if hits[1:] else 'this'}?"
    return Reply((question, *lines), (yes, NEVER_MIND), tuple(refs[:_MOST_SHOWN]), topic=refs[0].kind)


def _run_each(request: ItemRequest, hits: list[RecordHit]) -> Reply:
    replies = [request.capable[hit.record.KIND](request.call, **request.arguments(hit)) for hit in hits]
    lines = (line for reply in replies for line in reply.lines)
    return replace(say(*lines, about=tuple(hit.record for hit in hits)), topic=hits[0].record.KIND)


class ApplyMany(Arguments):
    refs: list[Ref]
    verb: Verb
    changes: dict[str, Any]


@action("items.apply_many", "write")
def apply_many(call: Call, args: ApplyMany) -> Reply:
    """Do one thing to exactly these records or occurrences, once the user has confirmed it."""
    hits = resolve.load(call, args.refs)
    return (
        _run_each(ItemRequest.of(call, Apply(verb=args.verb, **args.changes)), hits) if hits else say("They are gone.")
    )
