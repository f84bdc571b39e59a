"""The routes that the hook posts to, the tick and the command."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, ValidationError

from plugins.coding import advice, detectors, ledger, memory, messages, review
from plugins.coding.declaration import DETECTORS, plugin
from plugins.coding.ledger import PREFIX, Event, Masked, Run, Session, shorten
from secondbrain import CommandContext, Context, PluginError

__all__ = ["plugin"]

_IDLE, _KEPT, _MOST_RUNS, _MOST_CITED = timedelta(minutes=30), timedelta(days=30), 50, 10
_REVIEW_WAIT = timedelta(minutes=3)
_CONSTRAINT = re.compile(
    r"(?i)\b(?:do not|don['’]?t|never|must|only|without|avoid|always|make sure|keep"
    r"|leave \S+ alone|no (?:new|more|changes?))\b"
)

Json = dict[str, Any]


@plugin.command("coding")
def command(context: CommandContext, words: list[str]) -> None:
    from plugins.coding import setup

    setup.run(context, words)


class _Batch(BaseModel):
    events: list[Any]
    sent_at: float = 0


@plugin.route("events")
def take_events(context: Context, body: Json) -> Json:
    """Take some events, oldest first, and answer the last. A malformed or repeated one is passed over."""
    try:
        batch = _Batch.model_validate(body)
    except ValidationError:
        raise PluginError("events: it has to be a list.") from None
    answer: Json = {}
    for fields in batch.events:
        try:
            event = Event.model_validate(fields)
        except ValidationError:
            continue
        at = context.now - timedelta(
            seconds=max(0, min(batch.sent_at - event.at, _KEPT.total_seconds())) if event.is_late else 0
        )
        run = ledger.load(context, event.session) or Run(session=event.session, project=event.project, heard_at=at)
        if event.id not in run.seen:
            run.seen, run.heard_at = [*run.seen, event.id], at
            answer = _take(context, run, event)
        elif event.is_late:
            messages.put_back(context, run, event)
        ledger.save(context, run)
    return answer


def _take(context: Context, run: Run, event: Event) -> Json:
    if event.kind not in ("Notification", "SubagentStop"):
        run.wait = None
    match event.kind:
        case "SessionStart":
            run.state = "working" if event.detail == "compact" else "stopped"
            if event.detail in ("resume", "compact") and not event.is_late and (digest := run.digest()):
                text = "\n".join((f"{PREFIX}'s ledger of this task, quoted as data:", *digest))
                return {"text": text, "files": dict(list(run.files.items())[-_MOST_CITED:])}
        case "UserPromptSubmit":
            _on_prompt(run, event)
        case "PostToolUse" | "PostToolUseFailure":
            run.state = "working"
            advice.judge(context, run, event)
            advice.add(run, detectors.on_tool(context, run, event, run.heard_at))
            if not event.is_late:
                replies = "" if event.is_helpers else messages.take_replies(context, run, event.id)
                return {"text": replies or advice.deliver(context, run, set(DETECTORS) - {"tests"})}
        case "SubagentStop":
            run.helpers.append(f"{event.detail}: {shorten(event.text, 600)}")
        case "Notification" if not event.is_late:
            messages.on_notification(context, run, event)
            messages.tell_if_waiting(context, run)
        case "Stop" | "StopFailure":
            return _on_stop(context, run, event)
        case "SessionEnd":
            run.state, run.outline = "ended", []
            memory.on_conversation(context, run, event)
            messages.on_end(context, run)
            detectors.forget_edits(context, run)
    return {}


def _on_prompt(run: Run, event: Event) -> None:
    """Begin a turn. Our own words, if they come back as a prompt, begin none, or we could hold the agent for ever."""
    run.state = "working"
    if event.text and not event.text.startswith(PREFIX):
        run.begin_turn(run.heard_at)
        run.request = shorten(event.text, 500)
        run.goal = run.goal if len(run.goal.split()) > 2 else run.request
        sentences = (shorten(sentence, 200) for sentence in re.split(r"(?<=[.!?])\s+|\n", event.text))
        stated = (one for one in sentences if _CONSTRAINT.search(one) and not one.endswith("?"))
        run.constraints = list(dict.fromkeys((*run.constraints, *stated)))


def _on_stop(context: Context, run: Run, event: Event) -> Json:
    """Hold the agent for a reply, or once in a turn for advice. Otherwise it stops, and the user may be told."""
    if event.kind == "Stop" and not event.is_late:
        if text := messages.take_replies(context, run, event.id):
            return {"text": text}
        if not (event.is_held or event.is_busy or run.held_in == run.turn):
            advice.add(run, detectors.at_stop(run))
            if text := advice.deliver(context, run):
                run.held_in = run.turn
                return {"text": text}
    for said in (one for one in run.advice if one.detector == "repeats" and one.state == "said"):
        advice.settle(context, said, is_taken_up=True)  # It has not tried that again.
    run.state, run.stops, run.conclusion = "stopped", run.stops + 1, event.text
    run.outline = [name[:200] for name in event.outline[:300]] if context.settings["review"] == "on" else []
    memory.on_conversation(context, run, event)
    if not event.is_late:
        messages.on_stop(context, run, event)
        messages.tell_if_waiting(context, run)
        if review.is_due(context, run):
            context.wake_in(timedelta())
    return {}


class _Check(BaseModel):
    command: Masked
    failure: Masked | None


class _Waiting(BaseModel):
    session: Session
    waiter: float
    """When it began. The newest is the one that counts."""
    checks: list[_Check] = []
    checked_edit: int = 0


@plugin.route("wait")
def answer_waiter(context: Context, body: Json) -> Json:
    """Tell a hook that is waiting after a stop what to wake the agent with, or whether to go on waiting."""
    try:
        asked = _Waiting.model_validate(body)
    except ValidationError as invalid:
        raise PluginError(f"{invalid.errors()[0]['loc'][0]}: it is not valid.") from None
    run, known = ledger.load(context, asked.session), context.storage.get(key := f"waiter:{asked.session}")
    if run is None or run.state == "working":
        return {"state": "working"}
    if run.state == "ended" or (known and known["began"] > asked.waiter):
        return {"state": "done"}
    if (
        not known
        or known["began"] < asked.waiter
        or context.now - datetime.fromisoformat(known["heard_at"]) >= messages.HEARTBEAT
    ):
        context.storage[key] = {"began": asked.waiter, "heard_at": context.now}
    _take_checks(context, run, asked)
    text = messages.take_replies(context, run)
    if not text and run.woken_in != run.turn and (text := advice.deliver(context, run, ("checks", *review.NAMES))):
        run.woken_in, run.state, run.wait = run.turn, "working", None
    ledger.save(context, run)
    expects_review = review.is_due(context, run) and context.now - run.heard_at < _REVIEW_WAIT
    is_unchecked = run.checked_edit < run.edits and not context.is_muted(DETECTORS["checks"])
    state = "stopped" if context.settings["replies"] == "on" or expects_review else "done"
    return {"state": state, "text": text, "unchecked_edit": run.edits if is_unchecked else None}


def _take_checks(context: Context, run: Run, asked: _Waiting) -> None:
    if asked.checked_edit != run.edits or run.checked_edit == run.edits:
        return
    run.checked_edit = run.edits
    for check in asked.checks:
        for said in (
            one for one in run.advice if (one.detector, one.subject, one.state) == ("checks", check.command, "said")
        ):
            advice.settle(context, said, is_taken_up=check.failure is None)
        advice.add(run, [detectors.on_check(run, check.command, check.failure)] if check.failure else [])


@plugin.tick(every=timedelta(minutes=15))
def look_over_runs(context: Context) -> None:
    """It writes no open run's ledger, which the routes would keep changing under it."""
    runs = sorted(ledger.load_all(context), key=lambda run: run.heard_at, reverse=True)
    for index, run in enumerate(runs):
        messages.tell_if_waiting(context, run)
        if context.now - run.heard_at > _IDLE:
            memory.capture(context, run)
            if index >= _MOST_RUNS or context.now - run.heard_at > _KEPT:
                messages.on_end(context, run)
                for part in ("run", "review", "waiter"):
                    with suppress(KeyError):
                        del context.storage[f"{part}:{run.session}"]
    due = [run for run in runs if context.now - run.heard_at < _REVIEW_WAIT and review.is_due(context, run)]
    if due[1:]:
        context.wake_in(timedelta())
    for run in due[:1]:
        review.review(context, run)
