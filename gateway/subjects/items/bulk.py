"""Deleting many records at once, which always asks first."""

from dataclasses import replace

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.language.intents import Target
from gateway.language.times.when import When
from gateway.references import resolve
from gateway.references.choices import describe_hit
from gateway.references.resolve import RecordHit
from gateway.registry import action
from store.changelog import changes
from store.messages.wording import pluralize
from store.records.base import Ref
from store.records.events import Event
from store.records.tasks import Task

_MAX_SHOWN = 10
_MOST_AT_ONCE = 500
"""So that the write lock is soon free again."""


def _count_phrase(call: Call, refs: list[Ref]) -> str:
    kinds = {ref.kind for ref in refs}
    return pluralize(len(refs), call.scope.kinds[kinds.pop()].NOUN if len(kinds) == 1 else "item")


def confirm(call: Call, hits: list[RecordHit]) -> Reply:
    refs = [hit.ref for hit in hits]
    more = f"…and {len(hits) - _MAX_SHOWN} more." if hits[_MAX_SHOWN:] else None
    offers = (delete_many.offer(f"Delete {_count_phrase(call, refs)}", once=True, typed="yes", refs=refs), NEVER_MIND)
    lines = (describe_hit(hit, call.local) for hit in hits[:_MAX_SHOWN])
    reply = say(f"Delete {_count_phrase(call, refs)}?", *lines, more, offers=offers)
    return replace(reply, topic=refs[0].kind, about=tuple(refs[:_MAX_SHOWN]))


class DeleteMany(Arguments):
    refs: list[Ref]


@action("items.delete_many", "write", tool=True)
def delete_many(call: Call, args: DeleteMany) -> Reply:
    """Delete exactly these records or occurrences, once the user has confirmed it."""
    deleted = []
    for ref in args.refs[:_MOST_AT_ONCE]:
        if record := changes.get_by_ref(call.scope, ref):
            deleted.append(ref)
            if ref.occurrence:
                call.actions[f"{ref.kind}.delete"](call, id=ref.id, occurrence=ref.occurrence, which="one")
            else:
                changes.remove(call.scope, record)
    line = f"🗑 Deleted {_count_phrase(call, deleted)}." if deleted else "They are gone already."
    rest = args.refs[_MOST_AT_ONCE:]
    offers = (delete_many.offer(f"Delete the other {len(rest):,}", once=True, typed="yes", refs=rest),) if rest else ()
    return replace(say(line, offers=offers), topic=args.refs[0].kind)


class ClearList(Arguments):
    list: str | None = None


@action("items.clear_list", "write")
def clear_list(call: Call, args: ClearList) -> Reply:
    """Offer to delete what is open on a named list, or on the plain to-do list."""
    spoken_of = changes.get_by_ref(call.scope, call.recent[0][0]) if args.list == "" and call.recent else None
    name = spoken_of.list if isinstance(spoken_of, Task) else args.list
    open_tasks = resolve.candidates(call, Task.KIND, Target(list=name))
    hits = [RecordHit(task) for task in open_tasks if name or not getattr(task, "list", None)]
    if not hits:
        raise NoMatchError(replace(say(f"There is nothing on your {name or 'to-do'} list."), topic=Task.KIND))
    return confirm(call, hits)


class ClearDays(Arguments):
    when: When | str | None = None


@action("items.clear_days", "write")
def clear_days(call: Call, args: ClearDays) -> Reply:
    """Offer to cancel the events of some days, or all that are to come."""
    target = Target(when=call.time(args.when, spans=True) if args.when else None)
    hits = resolve.resolve(call, target, [Event.KIND]).sure
    if not hits:
        return replace(say("There is nothing in your calendar to clear."), topic=Event.KIND)
    return confirm(call, hits)
