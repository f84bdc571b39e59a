"""The turn: a message from the inbox is understood, acted on and answered, in one transaction."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

from gateway import situation
from gateway.actions.catalog import ACTIONS
from gateway.actions.declaring import Call, Refusal, Reply, Site, say
from gateway.actions.history import undo
from gateway.language.intents import Route
from gateway.understanding import Understood, explanation, understand
from store import buttons, changes, inbox, outbox, questions
from store.engine import Database
from store.errors import StoreProblem
from store.inbox import Entry
from store.messages import Incoming, Message
from store.questions import Question
from store.records import Channel
from store.schedules import Clock
from store.scope import Scope

_MOST_ATTEMPTS = 5
"""A message that has been claimed this often without an outcome is taken to be what brings the process down."""
_APOLOGY = "Sorry, something went wrong with that message, and nothing was saved or changed. Please try it another way."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turn:
    message: Message | None
    """None when there is nothing to say."""
    route: Route = "general"
    topic: str = "general"
    effect: Literal["read", "write", "none"] = "none"
    when: str | None = None
    rrule: str | None = None
    settles_buttons: bool = False
    """Whether the buttons beside the one that was pressed have served their purpose."""

    def shape(self) -> dict[str, object]:
        """As replays and the API give it."""
        offered = self.message.buttons if self.message else ()
        return {
            "reply": self.message.text if self.message else "",
            "buttons": [button.label for button in offered],
            **{name: getattr(self, name) for name in ("route", "topic", "effect", "when", "rrule")},
            "model_calls": 0,
        }


class Gateway:
    def __init__(self, database: Database, clock: Clock, site: Site) -> None:
        self._database = database
        self._clock = clock
        self._site = site

    def receive(self, user_id: int, channel: Channel, incoming: Incoming, key: str) -> None:
        """Stores a message for `claim` to find. Once this returns, it cannot be lost."""
        with self._database.write() as connection:
            inbox.add(Scope(connection, user_id, self._clock()), channel, incoming, key=key)

    def claim(self, channel: Channel) -> Entry | None:
        with self._database.read() as connection:
            if inbox.next_in_line(connection, channel, self._clock()) is None:
                return None
        with self._database.write() as connection:
            return inbox.claim(connection, channel, self._clock())

    def recover(self, channel: Channel) -> None:
        """For the only process that serves a channel, as it starts: takes back the turns that were cut short."""
        with self._database.write() as connection:
            inbox.release_all(connection, channel)

    def converse(self, user_id: int, channel: Channel, incoming: Incoming) -> Turn:
        """For a door that waits for its answer."""
        with self._database.write() as connection:
            entry = inbox.add(Scope(connection, user_id, self._clock()), channel, incoming, leased=True)
        assert entry is not None
        try:
            return self.take(entry)
        except StoreProblem as problem:
            raise StoreProblem(f"{problem} Your message is kept and will be acted on, so don't repeat it.") from problem

    def take(self, entry: Entry) -> Turn:
        """A StoreProblem leaves the message in the inbox. Any other failure is apologised for, and blocks nothing."""
        if entry.attempts > _MOST_ATTEMPTS:
            return self._apologise(entry, "The program stopped each time that it read this message.")
        try:
            return self._turn(entry)
        except StoreProblem:
            raise
        except Exception as error:
            _log.exception("Message %d could not be handled. It is kept in the inbox table.", entry.id)
            return self._apologise(entry, repr(error))

    def _turn(self, entry: Entry) -> Turn:
        with self._database.read() as connection:
            around = situation.of(Scope(connection, entry.user_id, self._clock()), entry)
        understood = understand(entry.incoming, around)
        with self._database.write() as connection:
            scope = Scope(connection, entry.user_id, self._clock(), "user", entry.id)
            if not inbox.finish(scope, entry) or understood is None:
                return Turn(None)
            if understood.choice and not buttons.spend(scope, understood.choice):
                understood = Understood(explanation("That has been answered already."), choice=understood.choice)
            if understood.ends_question and around.question:
                questions.drop(scope)
                buttons.spend(scope, around.question.choice)
            spoke_at = entry.incoming.edited_at or entry.incoming.sent_at
            reply = _act(Call(scope, spoke_at, around.recent, self._site, ACTIONS), understood)
            message = _answer(scope, entry, reply)
        declared, when = ACTIONS[understood.intent.action], understood.when
        return Turn(
            message,
            route=understood.intent.route,
            topic=reply.topic or declared.topic,
            effect="write" if declared.effect == "outbound" else declared.effect,
            when=around.local.iso(when.as_said(around.local)) if when else None,
            rrule=when.rrule if when else None,
            settles_buttons=entry.incoming.kind == "press" and (declared.effect == "write" or bool(understood.choice)),
        )

    def _apologise(self, entry: Entry, error: str) -> Turn:
        with self._database.write() as connection:
            scope = Scope(connection, entry.user_id, self._clock(), "user", entry.id)
            return Turn(_answer(scope, entry, say(_APOLOGY)) if inbox.finish(scope, entry, error) else None)


def _act(call: Call, understood: Understood) -> Reply:
    scope, intent = call.scope, understood.intent
    try:
        with scope.connection.begin_nested():
            reply = ACTIONS[intent.action](call, **intent.arguments)
    except Refusal as refusal:
        scope.preferences_changed()
        return say(str(refusal))
    if scope.turn and changes.last_undoable_turn(scope) == scope.turn:
        return replace(reply, offers=(*reply.offers, undo.offer("Undo", turn=scope.turn)))
    return reply


def _answer(scope: Scope, entry: Entry, reply: Reply) -> Message:
    choice = buttons.new_token()
    if asking := reply.asking:
        questions.ask(
            scope, Question(action=asking.action, arguments=asking.arguments, wants=asking.wants, choice=choice)
        )
    message = buttons.attach(scope, reply, choice)
    outbox.add(scope, entry.channel, message)
    return message
