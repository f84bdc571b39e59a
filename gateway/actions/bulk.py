"""Deleting many records at once, which always asks first."""

from dataclasses import replace

from gateway.actions import finding, history
from gateway.actions.declaring import NEVER_MIND, Arguments, Call, Missing, Reply, action, say
from gateway.actions.describing import NOUNS, describe_hit
from gateway.actions.finding import Hit
from gateway.language.intents import Target
from gateway.language.times.when import When
from store import changes
from store.records import Event, Ref, Task
from store.wording import counted

_MOST_SHOWN = 10


def _how_many(refs: list[Ref]) -> str:
    kinds = {ref.kind for ref in refs}
    return counted(len(refs), NOUNS[kinds.pop()] if len(kinds) == 1 else "item")


def confirm(call: Call, hits: list[Hit]) -> Reply:
    refs = [hit.ref for hit in hits]
    more = f"…and {len(hits) - _MOST_SHOWN} more." if hits[_MOST_SHOWN:] else None
    offers = (delete_many.offer(f"Delete {_how_many(refs)}", once=True, typed="yes", refs=refs), NEVER_MIND)
    lines = (describe_hit(hit, call.local) for hit in hits[:_MOST_SHOWN])
    return replace(
        say(f"Delete {_how_many(refs)}?", *lines, more, offers=offers),
        topic=refs[0].kind,
        about=tuple(refs[:_MOST_SHOWN]),
    )


class DeleteMany(Arguments):
    refs: list[Ref]


@action("items.delete_many", "write")
def delete_many(call: Call, given: DeleteMany) -> Reply:
    """Delete exactly these records or occurrences, once the user has confirmed it."""
    gone = []
    for ref in given.refs:
        if record := changes.follow(call.scope, ref):
            gone.append(ref)
            if ref.occurrence:
                call.actions[f"{ref.kind}.delete"](call, id=ref.id, occurrence=ref.occurrence, which="one")
            else:
                history.remove(call, record)
    return replace(say(f"🗑 Deleted {_how_many(gone)}." if gone else "They are gone already."), topic=given.refs[0].kind)


class ClearList(Arguments):
    list: str | None = None


@action("items.clear_list", "write")
def clear_list(call: Call, given: ClearList) -> Reply:
    """Offer to delete what is open on a named list, or on the plain to-do list."""
    spoken_of = changes.follow(call.scope, call.recent[0][0]) if given.list == "" and call.recent else None
    name = spoken_of.list if isinstance(spoken_of, Task) else given.list
    found = [
        one for one in finding.in_play(call, Task.KIND, Target(list=name)) if name or not getattr(one, "list", None)
    ]
    if not found:
        raise Missing(replace(say(f"There is nothing on your {name or 'to-do'} list."), topic=Task.KIND))
    return confirm(call, [Hit(task) for task in found])


class ClearDays(Arguments):
    when: When | str | None = None


@action("items.clear_days", "write")
def clear_days(call: Call, given: ClearDays) -> Reply:
    """Offer to cancel the events of some days, or all that are to come."""
    target = Target(when=call.time(given.when, spans=True) if given.when else None)
    hits = finding.resolve(call, target, [Event.KIND]).sure
    return (
        confirm(call, hits) if hits else replace(say("There is nothing in your calendar to clear."), topic=Event.KIND)
    )
