"""Tells the user when the agent needs them or has finished, and takes their replies to it."""

from datetime import datetime, timedelta

from plugins.coding import ledger
from plugins.coding.declaration import plugin
from plugins.coding.ledger import PREFIX, Event, Run, Wait, shorten
from secondbrain import Button, Context

PATIENCE, LONG_WORK = timedelta(seconds=30), timedelta(minutes=5)
HEARTBEAT = timedelta(minutes=1)
"""How often a hook that is waiting is noted as still there."""
# How long Claude Code has waited already when it sends each of its notifications.
_WAITED = dict.fromkeys(
    ("permission_prompt", "elicitation_dialog", "elicitation_url_dialog", "agent_needs_input"), 6
) | {"idle_prompt": 60, "": 0}
_TOO_OLD = timedelta(minutes=15)


def _tell(context: Context, run: Run, text: str, *, key: str) -> None:
    context.notify(text, key=f"{run.session}:{key}", on_reply=Button("", pass_on, session=run.session), at_once=True)


def _ending(text: str) -> str:
    return text if len(text) <= 700 else f"{text[:300].rstrip()} … {text[-350:].lstrip()}"


def on_stop(context: Context, run: Run, event: Event) -> None:
    """Report long work at once. After short work, only an unanswered question or an error is worth a message."""
    key, worked = f"stop:{run.stops}", context.now - (run.turn_began or context.now)
    if event.kind == "StopFailure":
        run.wait = Wait(
            key=key,
            since=context.now,
            text=f"It has stopped on an error: {event.text or event.detail}",
            needs_keyboard=True,
        )
    elif event.is_busy:
        return
    elif worked >= LONG_WORK:
        _tell(
            context,
            run,
            f"💻 {run.name}: finished after {worked // timedelta(minutes=1)} min.\n{_ending(run.conclusion)}",
            key=key,
        )
    elif "?" in run.conclusion[-200:]:
        run.wait = Wait(key=key, since=context.now, text=_ending(run.conclusion))


def on_notification(context: Context, run: Run, event: Event) -> None:
    if event.detail in _WAITED and run.wait is None:
        is_idle, since = event.detail == "idle_prompt", context.now - timedelta(seconds=_WAITED[event.detail])
        text = _ending(run.conclusion) if is_idle and run.conclusion else shorten(event.text, 300)
        run.wait = Wait(
            key=f"stop:{run.stops}" if is_idle else f"ask:{event.id}",
            since=since,
            text=text,
            needs_keyboard=not is_idle,
        )


def tell_if_waiting(context: Context, run: Run) -> None:
    if run.wait is None or (waited := context.now - run.wait.since) > _TOO_OLD:
        return
    if waited < PATIENCE:
        context.wake_in(PATIENCE - waited)
    else:
        where = " at the keyboard" if run.wait.needs_keyboard else ""
        _tell(context, run, f"💻 {run.name} is waiting for you{where}.\n{run.wait.text}", key=run.wait.key)


@plugin.action()
def pass_on(context: Context, session: str, text: str) -> str | None:
    """Keep the user's reply for the agent's hook to take."""
    if context.settings["replies"] != "on" and text.lower().startswith("remind me"):
        return None
    if context.settings["replies"] != "on":
        return "I have not passed that on. To let replies instruct the agent, send: /plugins coding replies on"
    if (run := ledger.load(context, session)) is None or run.state == "ended":
        return "That run has ended, so I have not passed that on."
    context.storage[f"reply:{session}"] = [*context.storage.get(f"reply:{session}", []), text]
    heard_at = context.storage.get(f"waiter:{session}", {}).get("heard_at")
    if run.state == "stopped" and heard_at and context.now - datetime.fromisoformat(heard_at) < 2 * HEARTBEAT:
        return f"💻 Passing that to {run.name}."
    if run.state == "working" and not run.wait:
        return f"💻 {run.name} gets that at its next step."
    return f"💻 {run.name} gets that once it moves again. A reply cannot wake it just now, or grant a permission."


def take_replies(context: Context, run: Run, event_id: str = "") -> str:
    """Word the replies that are waiting, as the user's next instruction."""
    replies = context.storage.pop(f"reply:{run.session}", [])
    if not replies or context.settings["replies"] != "on":
        return ""
    run.begin_turn(context.now)
    run.request, run.wait, run.passed_on = shorten(" ".join(replies), 500), None, (event_id, replies)
    return "\n".join((f"{PREFIX} passes on the user's next instruction, which they sent from their phone:", *replies))


def put_back(context: Context, run: Run, event: Event) -> None:
    """Keep replies for another try. An event that comes again from the spool shows that its answer was lost."""
    if run.passed_on and run.passed_on[0] == event.id:
        key = f"reply:{run.session}"
        context.storage[key] = [*run.passed_on[1], *context.storage.get(key, [])]
        run.passed_on = None


def on_end(context: Context, run: Run) -> None:
    if replies := context.storage.pop(f"reply:{run.session}", []):
        text = f"💻 {run.name} ended before it got your reply: {shorten(' '.join(replies), 500)}"
        context.notify(text, key=f"{run.session}:lost:{run.turn}", at_once=True)
