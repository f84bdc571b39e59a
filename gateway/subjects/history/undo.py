"""Undo."""

from dataclasses import replace

from gateway.base import Arguments, Call, Reply, say
from gateway.language.commands import Command
from gateway.registry import action
from store import zones
from store.changelog import changes, outside
from store.messages.model import Offer
from store.messages.wording import capitalize
from store.records.base import Record
from store.records.preferences import Preferences

_MAX_LISTED = 10


class Undo(Arguments):
    turn: int | None = None
    """The latest that changed anything, unless given."""
    anyway: bool = False


@action("history.undo", "write", commands=(Command("undo", (5, "Take back the last change")),))
def undo(call: Call, args: Undo) -> Reply:
    """Take back what one of the user's turns changed. Asks first if a record has changed again since."""
    scope = call.scope
    turn = args.turn or changes.last_undoable_turn(scope)
    if args.turn is None and changes.pass_fence(scope, turn):
        return say("Undo doesn't change who shares what; /shared does. Say it again for the change before that.")
    to_undo = changes.in_turns(scope, turn) if turn else []
    if turn is None or not to_undo:
        return say("That has already been undone." if args.turn else "There is nothing to undo.")
    if (actor_id := changes.actor_of(scope, turn)) != scope.actor_id:
        return say(f"Only {scope.household.name(actor_id)} can undo that.")
    if moved := next((change.record for change in to_undo if changes.has_changed_hands(scope, change)), None):
        changes.disable_undo(scope, turn)
        return replace(
            say(f"I can't undo that: who shares “{capitalize(moved.label)}” has changed since."), outside=True
        )
    changed_again = [change for change in to_undo if changes.is_superseded(scope, change)]
    if changed_again and not args.anyway:
        record = changed_again[0].record
        current = changes.get_by_ref(scope, record.ref)
        return say(
            f"“{capitalize(record.label)}” has {'changed' if current else 'been deleted'} since then. Undo anyway?",
            current.describe(call.local) if current else None,
            offers=(
                undo.offer("Undo anyway", once=True, typed="yes anyway", turn=turn, anyway=True),
                Offer("Leave it", "general.never_mind", {}, once=True),
            ),
        )
    for change in reversed(to_undo):
        changes.revert(scope, change)
    if any(change.before for change in to_undo):
        zones.move_to_user_zone(scope)
    for change in to_undo:
        change.record.update_dependents(scope)
    # An undo is not itself undone: asking again goes further back.
    for spent_turn in (turn, scope.turn):
        changes.disable_undo(scope, spent_turn or turn)
    to_undo = [change for change in to_undo if not change.record.is_side_effect] or to_undo
    shown = [(change.record, changes.get_by_ref(scope, change.record.ref)) for change in to_undo[:_MAX_LISTED]]
    lines = [now.describe(call.local) if now else f"Removed: {capitalize(was.label)}" for was, now in shown]
    more = f"…and {len(to_undo) - _MAX_LISTED} more." if len(to_undo) > _MAX_LISTED else None
    about = tuple(now for _, now in shown if now and not isinstance(now, Preferences))
    is_outside = bool(outside.among(scope, (change.record.ref for change in to_undo)))
    return replace(say(f"↩️ Undone. {lines[0]}", *lines[1:], more, about=about), outside=is_outside)


def delete_replaced(call: Call) -> list[Record]:
    """Delete the records that an edited message had made and no longer asks for, and return them."""
    deleted = []
    while call.replacing:
        if record := changes.get_by_ref(call.scope, call.replacing.pop()):
            changes.remove(call.scope, record)
            deleted.append(record)
    return deleted
