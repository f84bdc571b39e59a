"""What the model has cost."""

from gateway.actions.declaring import Call, Nothing, Reply, action, say
from store import usage
from store.messages import heading
from store.schedules import day_start
from store.wording import counted


@action("usage.show", "read")
def show(call: Call, _: Nothing) -> Reply:
    """Show the tokens spent against the caps, and the share of messages that were answered with no model."""
    scope, budget = call.scope, call.site.budget
    since = day_start(call.local.today.replace(day=1), call.local.zone)
    sent, costly = usage.messages(scope, since)
    lines = [] if budget else ["No model is set, so nothing is being spent."]
    for one in usage.standings(scope, budget) if budget else ():
        lines.append(f"{'Today' if one.period == 'day' else 'This month'}: {one.spent:,} of {one.cap:,} tokens")
    for spend in usage.spending(scope, since):
        notes = (
            spend.unanswered and f", {spend.unanswered} unanswered",
            spend.cached and f" ({spend.cached:,} cached)",
        )
        failed, cached = (note or "" for note in notes)
        lines.append(
            f"• {spend.role}, {spend.model}: {counted(spend.calls, 'call')}{failed}, {spend.tokens:,} tokens{cached}"
        )
    share = (sent - costly) / max(sent, 1)
    free = f"Answered for free this month: {sent - costly} of {counted(sent, 'message')} ({share:.0%})"
    return say(heading("Usage"), *lines, free)
