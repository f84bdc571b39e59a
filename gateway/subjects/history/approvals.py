"""Changes that need approval. Each is tried, previewed and rolled back; its button holds the records shown."""

from collections.abc import Callable, Sequence
from typing import Any

from gateway.base import NEVER_MIND, Arguments, Call, Reply, say
from gateway.registry import action
from store.accounts import accounts, sync_mappings
from store.changelog import changes, history
from store.changelog.entries import Change
from store.db.scope import Scope
from store.errors import ActionError
from store.messages.model import Offer
from store.messages.wording import join_words
from store.records import events
from store.records.base import Kinds
from store.records.events import Event
from store.values import Value

_MAX_SHOWN = 15


class Step(Value):
    kind: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None

    def change(self, kinds: Kinds) -> Change:
        before, after = (kinds[self.kind].model_validate(side) if side else None for side in (self.before, self.after))
        return Change(before, after)


class Apply(Arguments):
    steps: list[Step]
    receipt: list[str]


@action("approvals.apply", "write")
def apply(call: Call, args: Apply) -> Reply:
    """Make some changes that the user has been shown, if their records are still as they were."""
    scope, saved = call.scope, []
    for change in (step.change(scope.kinds) for step in args.steps):
        if change.before and changes.is_superseded(scope, Change(None, change.before)):
            label = change.before.label
            raise ActionError(f"“{label}” has changed since I showed you that, so nothing was done. Ask again.")
        if change.after:
            # An id that the trial took may have been given to another record since; one that undo restores has not.
            is_new = change.before is None and not history.first_seen(scope, change.after.ref)
            is_taken = change.before is None and changes.get_by_ref(scope, change.after.ref) is not None
            saved.append(changes.save(scope, change.after.but(id=0) if is_new or is_taken else change.after))
        elif change.before:
            changes.delete(scope, change.before)
    if any(step.before for step in args.steps):
        return say(*args.receipt, about=tuple(saved))
    return say(*(line for record in saved for line in record.describe_fully(scope)), about=tuple(saved))


def offer(label: str, entries: Sequence[history.LogEntry], receipt: Reply) -> Offer:
    """Build the button that makes some logged changes again, after they have been rolled back."""
    steps = []
    for entry in entries:
        before, after = (side and side.model_dump(mode="json") for side in (entry.before, entry.after))
        steps.append({"kind": entry.ref.kind, "before": before, "after": after})
    return apply.approval(label, steps=steps, receipt=receipt.text.split("\n"))


def preview(call: Call, entries: Sequence[history.LogEntry], receipt: Reply) -> list[str]:
    """Describe what some changes would do, and which guests would hear of them."""
    lines = [line for entry in entries[:_MAX_SHOWN] for line in _describe_change(call, entry, receipt)]
    lines += [f"…and {len(entries) - _MAX_SHOWN} more."] if entries[_MAX_SHOWN:] else []
    guests = sorted({guest for entry in entries for guest in _notified_guests(call, entry)})
    return [*lines, f"{join_words(guests)} will hear of it."] if guests else lines


def _describe_change(call: Call, entry: history.LogEntry, receipt: Reply) -> list[str]:
    before, after = entry.before, entry.after
    if before is None:
        return ["Add " + "\n".join(after.describe_fully(call.scope))] if after else []
    if after is None:
        return [f"Delete {before.describe(call.local)}"]
    if isinstance(before, Event) and isinstance(after, Event) and before.schedule == after.schedule:
        changed = set(before.exceptions) ^ set(after.exceptions)
        if 1 <= len(changed) <= 2 and len(after.exceptions) <= len(before.exceptions) + 1:
            original = min(exception.original for exception in changed)
            sides = before.occurrence(original), after.occurrence(original)
            was, now = (occurrence.describe(call.local) if occurrence else None for occurrence in sides)
            return [f"Change {was}", f"to {now}"] if was and now else [f"Cancel {was}" if was else f"Bring back {now}"]
    old, new = before.describe_fully(call.scope), after.describe_fully(call.scope)
    # Where a record's own lines do not show the change, as with a setting, the action's reply does.
    first, *rest = new if new != old else receipt.text.split("\n")
    return [f"Change {old[0]}", f"to {first}", *rest]


def _notified_guests(call: Call, entry: history.LogEntry) -> set[str]:
    event = entry.after or entry.before
    if not isinstance(event, Event) or not events.differ_remotely(entry.before, entry.after):
        return set()
    is_synced = sync_mappings.calendar_of(call.scope, event) is not None
    return {*event.attendees, *getattr(entry.before, "attendees", ())} if is_synced else set()


def _check_writable(scope: Scope, entry: history.LogEntry) -> None:
    if isinstance(entry.before, Event) and events.differ_remotely(entry.before, entry.after):
        for mapping in sync_mappings.for_record(scope, entry.ref):
            for calendar in accounts.collections(scope, id=mapping.collection_id):
                if not calendar.writable:
                    raise ActionError(f"That is in {calendar.name}, which I can only read, so nothing has changed.")


def run_guarded(call: Call, run: Callable[[], Reply]) -> Reply:
    """Run an action, refusing changes to a read-only calendar and holding for approval those that notify guests."""
    scope = call.scope
    if not accounts.collections(scope, use="calendar"):
        return run()
    with scope.connection.begin_nested() as trial:
        before = changes.last_sequence(scope)
        reply = run()
        entries = history.entries_after(scope, before)
        for entry in entries:
            _check_writable(scope, entry)
        if call.is_approved or not any(_notified_guests(call, entry) for entry in entries):
            return reply
        lines = preview(call, entries, reply)
        trial.rollback()
    scope.refresh()
    offers = (offer("Approve, and tell them", entries, reply), NEVER_MIND)
    return Reply(("This has guests, so nothing has changed yet:", *lines), offers, topic=Event.KIND, outside=True)
