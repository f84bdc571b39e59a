"""The turn: a message from the inbox is understood, acted on and answered, in one transaction."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

from gateway import situation
from gateway.acting import act
from gateway.actions.catalog import ACTIONS
from gateway.actions.declaring import Call, Reply, Site, say
from gateway.language.intents import Intent, Route
from gateway.language.reading import explanation
from gateway.situation import Situation
from gateway.understanding import Understood, pressing, understand
from store import buttons, findings, inbox, outbox, questions
from store.buttons import Pressed
from store.engine import Database
from store.errors import StoreProblem
from store.inbox import Entry
from store.messages import Button, Incoming, Message
from store.questions import Question, Request
from store.records import Channel, Ref
from store.schedules import Clock
from store.scope import Scope

_MOST_ATTEMPTS = 5
"""A message that has been claimed this often without an outcome is taken to be what brings the process down."""
_APOLOGY = "Sorry, something went wrong with that message, and nothing was saved or changed. Please try it another way."
_TOPICS = {"events": "calendar", "agenda": "calendar", "people": "contacts", "mail": "email"}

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
    buttons_left: tuple[Button, ...] | None = None
    """After a press, those of its message that are still of use. None leaves them all."""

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
            # Only the server comes back by itself for what is left; a terminal takes it up when it is next used.
            when = "at your next message here" if channel == "terminal" else "when that is mended"
            raise StoreProblem(f"{problem} Nothing is saved yet; your message will be acted on {when}.") from problem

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
            pressed = buttons.find(scope, understood.press) if understood.press is not None else None
            understood = _take_up(scope, entry, understood, pressed, around)
            call = self._call(scope, entry, around, understood)
            outcome = act(call, understood.intents, understood.redoes)
            message = _answer(scope, entry, outcome.reply, outcome.waiting, tuple(call.replacing))
            buttons_left = _buttons_left(scope, entry, pressed)
        intent, when = outcome.intent, understood.when
        declared = ACTIONS[intent.action]
        topic, effect = intent.taken_as or (outcome.reply.topic or declared.topic, declared.effect)
        return Turn(
            message,
            route=intent.route,
            topic=_TOPICS.get(topic, topic),
            effect="write" if effect == "outbound" else effect,
            when=around.local.iso(when.as_said(around.local)) if when else None,
            rrule=when.rrule if when else None,
            buttons_left=buttons_left,
        )

    def _call(self, scope: Scope, entry: Entry, around: Situation, understood: Understood) -> Call:
        spoke_at = entry.incoming.edited_at or entry.incoming.sent_at
        replacing = list(around.question.replaces) if around.question and understood.answers else []
        return Call(
            scope,
            spoke_at,
            self._site,
            ACTIONS,
            around.recent,
            around.is_fresh,
            around.listed,
            around.shared,
            replacing,
            around.said,
        )

    def _apologise(self, entry: Entry, error: str) -> Turn:
        with self._database.write() as connection:
            scope = Scope(connection, entry.user_id, self._clock(), "user", entry.id)
            return Turn(_answer(scope, entry, say(_APOLOGY)) if inbox.finish(scope, entry, error) else None)


def _take_up(
    scope: Scope, entry: Entry, understood: Understood, pressed: Pressed | None, around: Situation
) -> Understood:
    """Spends the button that was pressed and closes the question that was answered."""
    question = around.question
    if understood.press is not None:
        understood = pressing(understood, pressed, around)
    if pressed and pressed.choice and not buttons.spend(scope, pressed.choice):
        return Understood((explanation("That has been answered already."),))
    if pressed and pressed.finding:
        findings.note_tap(scope, pressed.finding)
    asked_in = question.turn if question and understood.answers else pressed and pressed.choice and pressed.turn
    if asked_in:
        inbox.note_origin(scope, entry, asked_in)
    if question and understood.ends_question:
        questions.drop(scope)
        buttons.spend(scope, question.choice)
    if question and understood.answers:
        waiting = (Intent(request.action, request.arguments) for request in question.waiting)
        return replace(understood, intents=(*understood.intents, *waiting))
    return understood


def _answer(
    scope: Scope, entry: Entry, reply: Reply, waiting: tuple[Request, ...] = (), replaces: tuple[Ref, ...] = ()
) -> Message:
    choice = buttons.new_token()
    if asking := reply.asking:
        question = Question(action=asking.action, arguments=asking.arguments, wants=asking.wants, choice=choice)
        questions.ask(scope, question.but(turn=entry.id, waiting=waiting, replaces=replaces))
    message = buttons.attach(scope, reply, choice)
    outbox.add(scope, entry.channel, message)
    return message


def _buttons_left(scope: Scope, entry: Entry, pressed: Pressed | None) -> tuple[Button, ...] | None:
    if pressed is None or entry.incoming.kind != "press":
        return None
    if pressed.choice == entry.incoming.text and (carrier := _carrier(scope, entry, pressed)):
        spent = buttons.spent(scope, [button.token for button in carrier.buttons])
        return tuple(button for button in carrier.buttons if button.token not in spent)
    is_read = pressed.action in ACTIONS and ACTIONS[pressed.action].effect == "read"
    return None if is_read and not pressed.choice else ()


def _carrier(scope: Scope, entry: Entry, pressed: Pressed) -> Message | None:
    if pressed.turn:
        return outbox.reply_in(scope, pressed.turn)
    return outbox.sent_as(scope, entry.channel, entry.incoming.message_id) if entry.incoming.message_id else None
