"""The bookkeeping around a reply: the question and the buttons that it answers, and those that it brings."""

from dataclasses import dataclass, replace

from gateway.base import Reply
from gateway.language.intents import Intent, explanation
from gateway.references.paging import first_page
from gateway.registry import Registry
from gateway.turn import drafts
from gateway.turn.situation import Situation
from gateway.turn.understand import Understanding, understand_press
from store.changelog import changes, outside
from store.db.scope import Scope
from store.messages import buttons, findings, live_lists, questions
from store.messages.buttons import PressedButton
from store.messages.model import Button, Message
from store.messages.questions import ActionRequest, Question
from store.queues import inbox, outbox
from store.queues.inbox import InboxEntry
from store.records.base import Record, Ref
from store.records.tasks import Task
from store.search import index

_LONGEST_TOAST = 100


@dataclass(frozen=True)
class TurnContext:
    """A message, and all that has been worked out about it."""

    entry: InboxEntry
    situation: Situation
    understanding: Understanding
    pressed: PressedButton | None = None


def consume_answer(scope: Scope, context: TurnContext, registry: Registry) -> TurnContext:
    """Spend the button that was pressed and close the question that was answered, adding the intents that they held."""
    understanding, question, pressed = context.understanding, context.situation.question, None
    if understanding.press is not None:
        pressed = buttons.find(scope, understanding.press)
        understanding = understand_press(understanding, pressed, question, registry=registry)
    if pressed and pressed.choice and not buttons.spend(scope, pressed.choice):
        understanding = Understanding((explanation("That has been answered already."),))
        return replace(context, understanding=understanding, pressed=pressed)
    if pressed and pressed.finding:
        findings.mark_tapped(scope, pressed.finding)
    asked_in = question.turn if question and understanding.is_answer else pressed and pressed.choice and pressed.turn
    if asked_in:
        inbox.set_origin(scope, context.entry, asked_in)
    if question and understanding.ends_question:
        questions.clear(scope)
        if understanding.is_answer or question.action != drafts.SAVE:  # A draft that was passed over can be saved.
            buttons.spend(scope, question.choice)
    if question and understanding.is_answer:
        waiting = (Intent(request.action, request.arguments) for request in question.waiting)
        understanding = replace(understanding, intents=(*understanding.intents, *waiting))
    return replace(context, understanding=understanding, pressed=pressed)


def mark_outside_text(scope: Scope, context: TurnContext, reply: Reply) -> Reply:
    """Mark where outside text may have got to, so that a model is never later given it as the user's own."""
    incoming, situation = context.entry.incoming, context.situation
    has_shared = any(intent.arguments.get("shared") for intent in context.understanding.intents)
    has_pasted = reply.did_write and (context.understanding.has_pasted or has_shared)
    for ref in reply.about if has_pasted or (context.pressed and context.pressed.is_approval) else ():
        outside.mark(scope, ref)
    typed = incoming.text.casefold() if incoming.kind != "press" else ""
    for record in filter(None, (changes.get_by_ref(scope, ref) for ref in reply.about if reply.did_write)):
        if record.label.casefold() not in typed and _is_derived(scope, record):
            outside.mark(scope, record.ref)
    is_pointing = situation.shared or (situation.question and situation.question.arguments.get("shared"))
    return replace(reply, outside=True) if is_pointing else reply


def _is_derived(scope: Scope, record: Record) -> bool:
    """Whether it takes its name from a record of outside text, as a reminder for an invitation does."""
    if not any(change.after == record and not change.before for change in changes.in_turns(scope, scope.turn or 0)):
        return False
    name = record.label.casefold()
    sources = outside.among(scope, index.resembling(scope, record.label))
    names = (source.label.casefold() for ref in sources if (source := changes.get_by_ref(scope, ref)))
    return any(other in name or name in other for other in names)


def send(
    scope: Scope,
    entry: InboxEntry,
    reply: Reply,
    waiting: tuple[ActionRequest, ...] = (),
    replaces: tuple[Ref, ...] = (),
    *,
    as_toast: bool = False,
    answers_pasted: bool = False,
) -> Message:
    """Put a reply in the outbox, and store its buttons and its question."""
    choice, incoming = buttons.new_token(), entry.incoming
    if incoming.heard:
        reply = replace(reply, lines=(f"🎤 “{incoming.text}”", *reply.lines))
    if asking := reply.asking:
        question = Question(action=asking.action, arguments=asking.arguments, wants=asking.wants, choice=choice)
        questions.save(scope, question.but(turn=entry.id, waiting=waiting, replaces=replaces))
    message = buttons.attach(scope, first_page(reply), choice)
    message = message.but(thread=incoming.thread, toast_for=incoming.tap_id if as_toast else None)
    message = message.but(answers_pasted=True, outside=True) if answers_pasted else message
    outbox.add(scope, entry.channel, message)
    return message


def needs_no_receipt(scope: Scope, context: TurnContext, reply: Reply) -> bool:
    """Whether a tap changed nothing, or ticked an item off a named list, where its button's going shows as much."""
    action, offers = context.understanding.intents[0].action, [offer.action for offer in reply.offers]
    if context.entry.incoming.tap_id is None or len(reply.text) > _LONGEST_TOAST:
        return False
    if action in ("general.never_mind", "general.explain"):
        return True
    is_tick = action == "tasks.complete" and offers == ["history.undo"] and context.pressed and context.pressed.choice
    task = changes.get_by_ref(scope, reply.about[0]) if is_tick and reply.about else None
    return isinstance(task, Task) and task.list is not None


def buttons_left(scope: Scope, context: TurnContext, registry: Registry) -> tuple[Button, ...] | None:
    entry, pressed = context.entry, context.pressed
    if pressed is None or entry.incoming.kind != "press":
        return None
    is_anothers_undo = pressed.action == "history.undo" and changes.actor_of(scope, pressed.turn or 0) not in (
        None,
        scope.actor_id,
    )
    if is_anothers_undo or live_lists.is_live(scope, entry.incoming.message_id):
        return None
    if pressed.choice == entry.incoming.text and (message := _message_with_button(scope, entry, pressed)):
        spent = buttons.spent(scope, [button.token for button in message.buttons])
        return tuple(button for button in message.buttons if button.token not in spent)
    is_read = pressed.action in registry.actions and registry.actions[pressed.action].effect == "read"
    is_read |= pressed.action == "spaces.join"
    return None if is_read and not pressed.choice else ()


def _message_with_button(scope: Scope, entry: InboxEntry, pressed: PressedButton) -> Message | None:
    if pressed.turn:
        return outbox.get_reply(scope, pressed.turn)
    return outbox.get_sent(scope, entry.channel, entry.incoming.message_id) if entry.incoming.message_id else None
