"""Running a plug-in's actions, and taking back what one did by itself."""

from gateway.base import Arguments, Call, Reply, say
from gateway.plugins import actions
from gateway.plugins.actions import Request
from gateway.registry import action
from store.changelog import changes, history
from store.changelog.entries import Change
from store.messages.model import Offer
from store.messages.wording import pluralize


def _run_or_offer(call: Call, args: Request) -> Reply:
    assert call.site.plugins is not None
    loaded = actions.load(call, args.plugin)
    return (
        actions.run(call, loaded, args)
        if args.plugin in call.site.plugins.switched_on(call.scope)
        else offer(call, **args.stored())
    )


@action("plugins.run", "write")
def run(call: Call, args: Request) -> Reply:
    """Run one of a plug-in's actions."""
    return _run_or_offer(call, args)


@action("plugins.ask", "read")
def ask(call: Call, args: Request) -> Reply:
    """Run one of a plug-in's read-only actions."""
    return _run_or_offer(call, args)


@action("plugins.offer", "none")
def offer(call: Call, args: Request) -> Reply:
    """Offer to switch on the plug-in that would answer."""
    loaded = actions.load(call, args.plugin)
    switch = {"plugin": args.plugin, "on": True, "then": args.stored()}
    button = Offer(f"Turn on {loaded.title}", "plugins.switch", switch, once=True, typed=("yes", "turn", "on"))
    return say(f"{loaded.title} can do that, but it is off. {loaded.declared.about}", offers=(button,))


class Undo(Arguments):
    after: int
    through: int


@action("plugins.undo", "write")
def undo(call: Call, args: Undo) -> Reply:
    """Take back some numbered changes that a plug-in made by itself, except to records that have changed since."""
    entries = [entry for entry in history.entries_after(call.scope, args.after) if entry.sequence <= args.through]
    undone, kept = 0, 0
    for change in (Change(entry.before, entry.after) for entry in reversed(entries)):
        if changes.is_superseded(call.scope, change) or changes.has_changed_hands(call.scope, change):
            kept += 1
        else:
            changes.revert(call.scope, change)
            undone += 1
    left = f"I left {pluralize(kept, 'record')} that had changed since." if kept else None
    return say(f"↩️ Undone: {pluralize(undone, 'change')}." if undone else "Nothing was undone.", left)
