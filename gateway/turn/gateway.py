"""The turn: a message from the inbox is understood, acted on and answered, in one transaction.

If the result is unsure and there is a model, the transaction is rolled back and the model answers instead.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from connectors.keyring import Keyring
from connectors.models.metered import Models
from gateway import importing
from gateway.assistant import receipts
from gateway.assistant.model_turn import ModelTurn, ModelUnavailableError, TurnTakenError, budget_warning
from gateway.base import Call, LaterWrite, Reply, Site, say
from gateway.fetching import Fetcher
from gateway.language.intents import Intent
from gateway.plugins.reading import with_plugins
from gateway.presence import Presence
from gateway.registry import Registry
from gateway.turn import captions, imports, replies
from gateway.turn.dispatch import DispatchResult, act, only_reads, with_undo
from gateway.turn.intake import Intake
from gateway.turn.outcome import Turn, classify
from gateway.turn.replies import TurnContext
from gateway.turn.situation import load_situation
from gateway.turn.understand import Understanding, understand, understand_press, warm_up
from routines.memory.recall import Recall
from store import telemetry, time_limit
from store.accounts import usage
from store.changelog import changes
from store.db import guards
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import StoreError, TimeLimitError
from store.messages import buttons
from store.messages.model import Incoming
from store.queues import inbox
from store.queues.inbox import InboxEntry
from store.records.base import Channel
from store.records.files import Upload
from store.time.schedules import Clock

_MOST_ATTEMPTS = 8
"""A message that has been claimed this often without an outcome is taken to be what brings the process down."""
_APOLOGY = "Sorry, something went wrong with that message, and nothing was saved or changed. Please try it another way."
_LONGEST_FETCH = timedelta(minutes=5)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Handover:
    """A message that is left to the model, with what the local attempt made of it."""

    context: TurnContext
    result: DispatchResult


class Gateway:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        site: Site,
        registry: Registry,
        models: Models,
        keyring: Keyring,
        recall: Recall | None,
    ) -> None:
        self._database, self._clock, self._site, self._registry = database, clock, site, registry
        self._models, self._keyring, self._recall = models, keyring, recall

    def claim(self, channel: Channel) -> InboxEntry | None:
        with self._database.read() as connection:
            attempts = inbox.attempts_at_next(connection, channel, self._clock())
        if attempts is None:
            return None
        if attempts:
            warm_up(self._registry.phrasebook)  # A kill during this slow part is not to be counted against the message.
        with self._database.write() as connection:
            return inbox.claim(connection, channel, self._clock())

    def recover(self, channel: Channel) -> None:
        """Release a channel's interrupted turns. Only for the one process that serves the channel, as it starts."""
        with self._database.write() as connection:
            inbox.release_all(connection, channel)

    def converse(self, user_id: int, channel: Channel, incoming: Incoming, presence: Presence | None = None) -> Turn:
        """Store a message and answer it at once, for a channel that waits for the reply."""
        with self._database.write() as connection:
            entry = inbox.add(Scope(connection, user_id, self._clock()), channel, incoming, leased=True)
        assert entry is not None
        try:
            return replace(self.handle(entry, presence), id=entry.id)
        except StoreError as error:
            # Only the server comes back by itself for what is left; a terminal takes it up when it is next used.
            when = "at your next message here" if channel == "terminal" else "when that is mended"
            raise StoreError(f"{error} Nothing is saved yet; your message will be acted on {when}.") from error

    def handle(self, entry: InboxEntry, presence: Presence | None = None) -> Turn:
        """Answer a message. A StoreError leaves it in the inbox; other failures get an apology and block nothing."""
        with telemetry.span("turn", channel=entry.channel, kind=entry.incoming.kind) as traced:
            turn = self._handle(entry, presence, traced)
            traced.update(route=turn.route, topic=turn.topic, effect=turn.effect, model_calls=turn.model_calls)
            return turn

    def _handle(self, entry: InboxEntry, presence: Presence | None, traced: telemetry.Attributes) -> Turn:
        if entry.attempts > _MOST_ATTEMPTS:
            return self._apologise(entry, "The program stopped each time that it read this message.")
        try:
            return self._report_interrupted(entry) or self._turn(entry, presence or Presence())
        except TurnTakenError:
            return Turn(None)
        except StoreError:
            raise
        except TimeLimitError as error:
            _log.warning("Message %d passed its time limit.", entry.id)
            return self._apologise(entry, None, str(error))
        except Exception as error:
            traced["error.type"] = type(error).__name__
            _log.exception("Message %d could not be handled. It is kept in the inbox table.", entry.id)
            return self._apologise(entry, repr(error))

    def _turn(self, entry: InboxEntry, presence: Presence) -> Turn:
        """Answer a message: as an import, or locally, or with the model. If the model fails, locally after all."""
        hold = partial(self._extend_lease, entry, presence)
        intake = Intake(self._models, self._database, self._clock, presence=presence, extend_lease=hold)
        entry = intake.with_album(entry)
        if importing.is_import_request(entry.incoming) and not entry.incoming.speaker_id:
            return self._import(entry, intake)
        entry, uploads = intake.receive(entry)
        fetcher = Fetcher(self._keyring, self._recall, hold)
        locally = partial(self._answer_locally, entry, uploads, fetcher)
        try:
            answer = fetcher.run(locally)
            return answer if isinstance(answer, Turn) else self._answer_with_model(answer, fetcher, presence)
        except ModelUnavailableError as error:
            answer = fetcher.run(partial(locally, model_error=str(error)))
            assert isinstance(answer, Turn)  # There is no handover once the model has failed.
            return answer

    def _answer_locally(
        self, entry: InboxEntry, uploads: tuple[Upload, ...], fetcher: Fetcher, model_error: str | None = None
    ) -> Turn | _Handover:
        """Understand a message, then act and reply in one transaction. A handover leaves nothing written."""
        with self._database.read() as connection:
            situation = load_situation(Scope(connection, entry.user_id, self._clock()), entry, uploads)
        if self._site.plugins and not entry.incoming.speaker_id:
            situation = replace(situation, with_plugins=partial(with_plugins, self._site.plugins, entry.user_id))
        understanding = understand(entry.incoming, situation, self._registry)
        if understanding is None:
            with self._finishing(entry):
                return Turn(None)
        context = TurnContext(entry, situation, understanding)
        result, left_to_write = self._try_reading(context, fetcher)
        with self._finishing(entry) as scope, time_limit.limited():
            context = replies.consume_answer(scope, context, self._registry)
            call = self._call(scope, context, fetcher)
            result = result or act(call, context.understanding)
            for write in left_to_write:
                write(scope)
            if model_error is None and self._needs_model(context, result):
                scope.connection.rollback()
                return _Handover(context, result)
            return self._reply(call, context, result, model_error=model_error)

    def _try_reading(self, context: TurnContext, fetcher: Fetcher) -> tuple[DispatchResult | None, list[LaterWrite]]:
        """Answer a question with no write lock. Return no result if it turns out to need one."""
        understanding = context.understanding
        if understanding.press is not None:
            with self._database.read() as connection:
                pressed = buttons.find(self._scope(connection, context.entry), understanding.press)
            if pressed and not pressed.choice and pressed.action in self._registry.actions:
                understanding = understand_press(understanding, pressed, None, registry=self._registry)
                understanding = replace(understanding, press=None)
        if not only_reads(understanding, self._registry):
            return None, []
        later: list[LaterWrite] = []
        with suppress(guards.WriteInReadError), self._database.read() as connection:
            call = replace(self._call(self._scope(connection, context.entry), context, fetcher), later_writes=later)
            with guards.only_reading(connection), time_limit.limited():
                return act(call, understanding), later
        return None, []

    def _needs_model(self, context: TurnContext, result: DispatchResult) -> bool:
        incoming, understanding = context.entry.incoming, context.understanding
        if not self._models.has("chat") or understanding.press is not None or understanding.is_answer:
            return False
        if understanding.edit and understanding.edit.changes:
            return False
        if incoming.kind == "attachment" and not incoming.text:
            return bool(incoming.file and incoming.file.kind == "photo" and self._models.config.can_see_photos)
        is_command = incoming.text.startswith("/")
        return incoming.kind in ("text", "edit", "attachment") and not is_command and not result.is_sure

    def _reply(self, call: Call, context: TurnContext, result: DispatchResult, *, model_error: str | None) -> Turn:
        """Put the reply of a local answer in the outbox."""
        scope, entry = call.scope, context.entry
        reply = replace(result.reply, lines=(model_error, *result.reply.lines)) if model_error else result.reply
        reply = replies.mark_outside_text(scope, context, reply)
        is_toast = replies.needs_no_receipt(scope, context, reply)
        message = replies.send(
            scope,
            entry,
            reply,
            waiting=result.waiting,
            replaces=tuple(call.replacing),
            as_toast=is_toast,
            answers_pasted=context.understanding.has_pasted,
        )
        return replace(
            classify(context, result, self._registry),
            message=message,
            model_calls=usage.calls_in_turn(scope) if model_error or entry.incoming.heard else 0,
            buttons_left=replies.buttons_left(scope, context, self._registry),
        )

    def _answer_with_model(self, handover: _Handover, fetcher: Fetcher, presence: Presence) -> Turn:
        context, entry = handover.context, handover.context.entry
        turn = classify(context, handover.result, self._registry)
        kept, has_pasted = self._keep_files(context), context.understanding.has_pasted
        model_turn = ModelTurn(
            self._models, self._database, self._clock, entry=entry, presence=presence, has_pasted=has_pasted
        )
        make_reply = model_turn.answer(
            partial(self._call, context=context), fetcher, route=turn.route, topic=handover.result.reply.topic or ""
        )
        with self._finishing(entry) as scope:
            replies.consume_answer(scope, context, self._registry)
            reply = with_undo(scope, make_reply(self._call(scope, context)))
            reply = replace(reply, lines=(*kept.lines, *reply.lines), about=reply.about or kept.about)
            if warning := budget_warning(scope, self._models):
                reply = replace(reply, lines=(*reply.lines, "", warning))
            message = replies.send(scope, entry, reply, answers_pasted=has_pasted)
            turn = replace(turn, message=message, model_calls=usage.calls_in_turn(scope))
        route = "personal_assistant" if turn.route == "general" else turn.route
        return replace(turn, route=route, effect="write") if reply.about else turn

    def _keep_files(self, context: TurnContext) -> Reply:
        """Keep a message's files ahead of the model's answer, which decides nothing about that."""
        first = context.understanding.intents[0]
        if first.action != captions.KEEP:
            return Reply(())
        with self._writing(context.entry) as scope:
            return self._registry.actions[first.action](self._call(scope, context), **first.arguments)

    def _import(self, entry: InboxEntry, intake: Intake) -> Turn:
        """Import a message's files. A rerun after an interruption adds nothing twice.

        With no caption, only a file's name said that it was to be imported, so one that cannot be is kept as it is.
        """
        lines, unread = imports.run(entry, intake, file_quota=self._site.file_quota)
        uploads = () if entry.incoming.text else intake.read_files(entry, unread)
        with self._finishing(entry) as scope:
            reply = Reply(tuple(lines))
            if uploads:
                call = Call(scope, self._site, self._registry, uploads=uploads, channel=entry.channel)
                kept = act(call, Understanding((Intent(captions.KEEP),))).reply
                reply = replace(kept, lines=(*lines, "", *kept.lines))
            message = replies.send(scope, entry, replace(reply, outside=True))
            return Turn(message, "personal_assistant", "import", effect="write")

    def _report_interrupted(self, entry: InboxEntry, error: str | None = None) -> Turn | None:
        """Report what an interrupted model turn had written, if anything. Such a turn is never run again."""
        if not (self._models.has("chat") or entry.attempts > 1):
            return None
        with self._database.read() as connection:
            written = changes.in_turns(Scope(connection, entry.user_id, self._clock()), entry.id)
        if not written:
            return None
        with self._writing(entry) as scope:
            reply = with_undo(scope, receipts.interrupted(scope.local, written))
            return Turn(replies.send(scope, entry, reply) if inbox.finish(scope, entry, error) else None)

    def _apologise(self, entry: InboxEntry, error: str | None, text: str = _APOLOGY) -> Turn:
        if report := self._report_interrupted(entry, error):
            return report
        with self._writing(entry) as scope:
            return Turn(replies.send(scope, entry, say(text)) if inbox.finish(scope, entry, error) else None)

    def _call(self, scope: Scope, context: TurnContext, fetcher: Fetcher | None = None) -> Call:
        situation, question = context.situation, context.situation.question
        return Call(
            scope,
            self._site,
            self._registry,
            recent=situation.recent,
            is_fresh=situation.is_fresh,
            is_reply=situation.is_reply,
            listed=situation.listed,
            shared=situation.shared,
            replacing=list(question.replaces) if question and context.understanding.is_answer else [],
            last_messages=situation.last_messages,
            uploads=situation.uploads,
            fetcher=fetcher,
            channel=context.entry.channel,
            is_approved=bool(context.pressed and context.pressed.is_approval),
        )

    def _extend_lease(self, entry: InboxEntry, presence: Presence) -> None:
        with self._writing(entry) as scope:
            if not inbox.extend_lease(scope, entry, _LONGEST_FETCH):
                raise TurnTakenError
        presence.working()

    @contextmanager
    def _finishing(self, entry: InboxEntry) -> Iterator[Scope]:
        """Open the transaction that ends a turn, and mark the inbox row done in it."""
        with self._writing(entry) as scope:
            if not inbox.finish(scope, entry):
                raise TurnTakenError
            yield scope

    @contextmanager
    def _writing(self, entry: InboxEntry) -> Iterator[Scope]:
        with self._database.write() as connection:
            yield self._scope(connection, entry)

    def _scope(self, connection: Connection, entry: InboxEntry) -> Scope:
        return entry.scope(connection, self._clock())
