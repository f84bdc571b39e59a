"""Runs a message's intents inside its transaction, and merges their replies into one."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from gateway.base import Call, NoMatchError, Reply, say
from gateway.execute import perform
from gateway.language.intents import CREATE_ACTIONS, Intent
from gateway.registry import Registry
from gateway.subjects.history import undo as history
from gateway.turn import drafts
from gateway.turn.situation import Edit
from gateway.turn.understand import Understanding
from store.changelog import changes
from store.db.scope import Scope
from store.errors import ActionError
from store.messages import refusals
from store.messages.model import Offer
from store.messages.questions import ActionRequest
from store.messages.wording import capitalize
from store.records.base import Ref


@dataclass(frozen=True)
class DispatchResult:
    reply: Reply
    intent: Intent
    """The first intent that writes, or else the first, of those that were run."""
    waiting: tuple[ActionRequest, ...] = ()
    is_sure: bool = True
    """False if any part of the message was not understood, or only guessed at."""


def only_reads(understanding: Understanding, registry: Registry) -> bool:
    """Whether a message is a question. Its readings may fall back on one that writes, which is found out by trying."""
    is_plain = not (understanding.press is not None or understanding.is_answer or understanding.edit)
    return is_plain and all(
        registry.actions[intent.action].effect in ("read", "none") for intent in understanding.intents
    )


def act(call: Call, understanding: Understanding) -> DispatchResult:
    scope, edit = call.scope, understanding.edit
    with scope.connection.begin_nested() if edit else nullcontext() as savepoint:
        if edit:
            _revert(call, edit)
        chosen, replies = _run_or_draft(call, understanding)
        result = _merge(replies, min(chosen, key=lambda intent: call.actions[intent.action].effect != "write"))
        result = replace(result, is_sure=not any(map(_is_doubtful, chosen, replies)))
        is_done = any(reply.about or reply.did_write for reply in replies)
        if savepoint and not is_done:
            savepoint.rollback()  # The edit has come to nothing yet, so what the message did before stands.
            scope.refresh()
            return result
        if is_done and result.reply.asking is None:
            removals = (f"Removed: {capitalize(record.label)}" for record in history.delete_replaced(call))
            result = replace(result, reply=replace(result.reply, lines=(*result.reply.lines, *removals)))
    return replace(result, reply=with_undo(scope, result.reply))


def _run_or_draft(call: Call, understanding: Understanding) -> tuple[list[Intent], list[Reply]]:
    """Run the intents. If a new record is in doubt, all of the new records are only tried, and shown as a draft."""
    meant = (each for intent in understanding.intents for each in _unless_missing(call, intent))
    intents = [drafts.doubted(call, intent) for intent in meant]
    drafted = [intent for intent in intents if intent.doubts]
    if drafted and not understanding.keeps_first:
        drafted = [intent for intent in intents if intent.doubts or intent.action in CREATE_ACTIONS]
    chosen, replies = _run_all(call, [intent for intent in intents if intent not in drafted], understanding.text)
    if drafted:
        chosen, replies = [*chosen, drafted[0]], [*replies, _draft(call, drafted, understanding.text)]
    return chosen, replies


def _unless_missing(call: Call, intent: Intent) -> tuple[Intent, ...]:
    """Try a reading that has several requests to fall back on, and return those if it names no record."""
    reading = intent if intent.otherwise else None
    while reading:
        try:
            with call.scope.connection.begin_nested() as trial:
                perform(replace(call, replacing=[*call.replacing]), call.actions[reading.action], reading.arguments)
                trial.rollback()
        except NoMatchError:
            reading = reading.fallback
            continue
        except ActionError:
            pass
        call.scope.refresh()
        return (reading,)
    return intent.otherwise or (intent,)


def _run_all(call: Call, intents: list[Intent], text: str) -> tuple[list[Intent], list[Reply]]:
    chosen, replies = [], []
    for intent in intents:
        acted_on, reply = _run_with_fallbacks(call, intent, text)
        chosen.append(acted_on)
        replies.append(reply)
        if reply.about:
            call = replace(call, recent=(reply.about, *call.recent), is_fresh=True)
    return chosen, replies


def _draft(call: Call, intents: list[Intent], text: str) -> Reply:
    with call.scope.connection.begin_nested() as trial:
        undoubted = [Intent(intent.action, intent.arguments, provider=intent.provider) for intent in intents]
        _, replies = _run_all(replace(call, replacing=[*call.replacing]), undoubted, text)
        trial.rollback()
    call.scope.refresh()
    lines = tuple(line for reply in replies for line in reply.lines)
    merged = replace(_merge(replies, intents[0]).reply, lines=lines, about=())
    return drafts.present(call, intents, replace(merged, did_write=merged.did_write or len(replies) > 1), text)


def with_undo(scope: Scope, reply: Reply) -> Reply:
    """Add an Undo button if the turn has changed anything."""
    if scope.turn is None or changes.last_undoable_turn(scope) != scope.turn:
        return reply
    undo = history.undo.offer("Undo", typed="never mind nevermind nvm forget", turn=scope.turn)
    return replace(reply, offers=(*reply.offers, undo))


def _revert(call: Call, edit: Edit) -> None:
    """Put back what an edited message changed, unless it has changed again. What it made waits to be written over."""
    for change in reversed(edit.changes):
        if change.before and not (
            changes.is_superseded(call.scope, change) or changes.has_changed_hands(call.scope, change)
        ):
            changes.revert(call.scope, change)
    if edit.undoing:
        with suppress(NoMatchError):
            call.actions[edit.undoing.action](call, **edit.undoing.arguments)
    call.replacing[:] = [change.record.ref for change in edit.changes if not change.before]


def _run_with_fallbacks(call: Call, intent: Intent, text: str) -> tuple[Intent, Reply]:
    misses: list[tuple[Intent, Reply]] = []
    reading: Intent | None = intent
    while reading:
        if misses and (reading := drafts.doubted(call, reading)).doubts:
            return reading, _draft(call, [reading], text)
        try:
            with call.scope.connection.begin_nested():
                before = changes.last_sequence(call.scope)
                action = call.actions[reading.action]
                reply = perform(replace(call, provider=reading.provider), action, reading.arguments)
                reply = replace(reply, did_write=reply.did_write or changes.last_sequence(call.scope) > before)
                reply = replace(reply, listing=_is_listing(call, reading), about=reply.about or _deleted(call, reply))
                return reading, _explain_unsure(reply, reading, misses) if reading.action == "general.unsure" else reply
        except NoMatchError as missing:
            misses.append((reading, replace(missing.reply, listing=_is_listing(call, reading))))
        except ActionError as error:
            call.scope.refresh()
            refusals.add(call.scope, reading.action, str(error))
            return reading, say(error.sentence)
        reading = reading.fallback
    acted_on, reply = min(misses, key=lambda miss: miss[0].tentative)
    return acted_on, replace(reply, is_guess=acted_on.loose and not reply.offers and acted_on.action != "search.find")


def _is_doubtful(intent: Intent, reply: Reply) -> bool:
    return intent.doubtful or reply.is_guess


def _deleted(call: Call, reply: Reply) -> tuple[Ref, ...]:
    """Return the first record that the turn deleted, so that "it" means that and never an earlier one."""
    written = changes.in_turns(call.scope, call.scope.turn) if reply.did_write and call.scope.turn else []
    return tuple(change.record.ref for change in written if change.after is None)[:1]


def _is_listing(call: Call, intent: Intent) -> bool:
    """Whether its reply becomes the list for "the second one". Opening one line of a list leaves that list in place."""
    return call.actions[intent.action].effect == "read" and intent.action not in ("items.show", "mails.show")


def _explain_unsure(unsure: Reply, reading: Intent, misses: list[tuple[Intent, Reply]]) -> Reply:
    """Prefer "I can't find that" to "I didn't catch that", unless it rests on a far-fetched reading."""
    reply = next((reply for intent, reply in misses if not intent.tentative), None)
    reply = unsure if reply is None else replace(reply, offers=reply.offers or unsure.offers, topic=None)
    # A search for a word or two that finds nothing has been answered.
    searched = (intent.arguments.get("text", "") for intent, _ in misses if intent.action == "search.find")
    return replace(reply, is_guess="text" in reading.arguments and all(len(text.split()) > 2 for text in searched))


def _merge(replies: list[Reply], intent: Intent) -> DispatchResult:
    """Merge replies. One question is asked at a time, and comes last; the others wait for its answer."""
    if len(replies) == 1:
        return DispatchResult(replies[0], intent)
    asking = [reply for reply in replies if reply.asking]
    shown = [*(reply for reply in replies if not reply.asking), *asking[:1]]
    # Buttons that exclude each other can belong to only one of the requests.
    undecided = (reply for reply in reversed(shown) if not reply.did_write)
    chooser = next((reply for reply in undecided if any(offer.once for offer in reply.offers)), None)
    offers: list[Offer] = [offer for reply in shown for offer in reply.offers if not offer.once or reply is chooser]
    merged = Reply(
        lines=tuple(line for reply in shown for line in reply.lines),
        offers=tuple(offers),
        about=tuple(dict.fromkeys(ref for reply in shown for ref in reply.about)),
        outside=any(reply.outside for reply in shown),
        files=tuple(file for reply in shown for file in reply.files),
        secret=any(reply.secret for reply in shown),
        asking=asking[0].asking if asking else None,
        topic=replies[0].topic,
        did_write=any(reply.did_write for reply in shown),
    )
    waiting = (
        ActionRequest(action=ask.action, arguments=ask.arguments) for reply in asking[1:] if (ask := reply.asking)
    )
    return DispatchResult(merged, intent, tuple(waiting))
