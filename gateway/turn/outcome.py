"""What came of a turn: its reply, and what its message was taken for."""

from dataclasses import dataclass
from typing import Literal

from gateway.language.intents import Route
from gateway.registry import Registry
from gateway.turn.dispatch import DispatchResult
from gateway.turn.replies import TurnContext
from store.messages.model import Button, Message


@dataclass(frozen=True)
class Turn:
    message: Message | None
    """The reply, or None when there is nothing to say."""
    route: Route = "general"
    topic: str = "general"
    effect: Literal["read", "write", "none"] = "none"
    when: str | None = None
    rrule: str | None = None
    buttons_left: tuple[Button, ...] | None = None
    """After a press, the buttons of that message that are still of use. None leaves them all."""
    model_calls: int = 0
    id: int | None = None
    """The inbox row, for a channel that waited for the turn."""

    def shape(self) -> dict[str, object]:
        """Return the turn as replays and the API give it."""
        offered = self.message.buttons if self.message else ()
        return {
            "reply": self.message.text if self.message else "",
            "buttons": [button.label for button in offered],
            **{name: getattr(self, name) for name in ("route", "topic", "effect", "when", "rrule")},
            "model_calls": self.model_calls,
        }


def classify(context: TurnContext, result: DispatchResult, registry: Registry) -> Turn:
    """Return a turn that says what the message was taken for, and has no reply yet."""
    intent, when, local = result.intent, context.understanding.when, context.situation.local
    action = registry.actions[intent.action]
    topic, effect = intent.guessed_as or (result.reply.topic or action.topic, action.effect)
    return Turn(
        None,
        route="email" if topic == "mails" else intent.route,
        topic=registry.topics.get(topic, topic),
        effect="write" if effect == "outbound" else effect,
        when=local.iso(when.as_said(local)) if when else None,
        rrule=when.rrule if when else None,
    )
