"""Undo."""

from dataclasses import replace

from gateway.actions import zones
from gateway.actions.declaring import Arguments, Call, Reply, action, say
from routines.lines import describe
from store import changes, events, outside
from store.messages import Offer
from store.records import Event, Preferences, Record
from store.wording import headline

_MOST_LISTED = 10


class Undo(Arguments):
    turn: int | None = None
    """The latest that changed anything, unless given."""
    anyway: bool = False


@action("history.undo", "write")
def undo(call: Call, given: Undo) -> Reply:
    """Take back what one of the user's turns changed. Asks first if a record has changed again since."""
    scope = call.scope
    turn = given.turn or changes.last_undoable_turn(scope)
    made = changes.of_turns(scope, turn) if turn else []
    if turn is None or not made:
        return say("That has already been undone." if given.turn else "There is nothing to undo.")
    overtaken = [change for change in made if changes.changed_since(scope, change)]
    if overtaken and not given.anyway:
        record = overtaken[0].record
        current = changes.follow(scope, record.ref)
        return say(
            f"“{headline(record.label)}” has {'changed' if current else 'been deleted'} since then. Undo anyway?",
            describe(current, call.local) if current else None,
            offers=(
                undo.offer("Undo anyway", once=True, typed="yes anyway", turn=turn, anyway=True),
                Offer("Leave it", "general.never_mind", {}, once=True),
            ),
        )
    for change in reversed(made):
        changes.revert(scope, change)
    if any(change.before for change in made):
        zones.follow_user(scope)
    for change in made:
        if isinstance(change.record, Event):
            events.realign(scope, change.record.id)
    # An undo is not itself undone: asking again goes further back.
    for spent in (turn, scope.turn):
        changes.put_beyond_undo(scope, spent or turn)
    now = [(change, changes.follow(scope, change.record.ref)) for change in made[:_MOST_LISTED]]
    lines = [
        describe(back, call.local) if back else f"Removed: {headline(change.record.label)}" for change, back in now
    ]
    more = f"…and {len(made) - _MOST_LISTED} more." if len(made) > _MOST_LISTED else None
    about = tuple(back for _, back in now if back and not isinstance(back, Preferences))
    is_outside = bool(outside.among(scope, (change.record.ref for change in made)))
    return replace(say(f"↩️ Undone. {lines[0]}", *lines[1:], more, about=about), outside=is_outside)


def discard(call: Call) -> list[Record]:
    """Deletes what an edited message had made and no longer asks for."""
    gone = []
    while call.replacing:
        if record := changes.follow(call.scope, call.replacing.pop()):
            remove(call, record)
            gone.append(record)
    return gone


def remove(call: Call, record: Record) -> None:
    """An event takes its reminders with it."""
    changes.delete(call.scope, record)
    if isinstance(record, Event):
        events.realign(call.scope, record.id)
