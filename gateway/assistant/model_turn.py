"""The part of a turn that needs a model: answering what was not understood."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from connectors.models.messages import ModelError
from connectors.models.metered import Caller, Models
from gateway.assistant import extensions, loop, prompt, receipts, tools
from gateway.assistant.tool_executor import ToolLog
from gateway.base import Call, Reply
from gateway.fetching import Fetcher
from gateway.language import interpret
from gateway.language.intents import Route
from gateway.language.tagger.decoding import tag
from gateway.language.text import Text
from gateway.presence import Presence
from routines.memory import summary
from store.accounts import usage
from store.changelog import outside
from store.db import guards
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import UserError
from store.messages import notices
from store.queues import inbox
from store.queues.inbox import InboxEntry
from store.records.base import File, Shared
from store.records.notes import Note
from store.time.schedules import Clock

_WARN_AT = 0.8
_PHOTO_REQUEST = "If this is a poster, ticket or invitation, add its event to my calendar. If not, say what it shows."


class ModelUnavailableError(Exception):
    """The model did nothing, for the reason given, and the message is to be answered without it."""


class TurnTakenError(Exception):
    """The server is stopping, or another process has answered. Either way, the message is not ours to finish."""


@dataclass(frozen=True)
class ModelTurn:
    models: Models
    database: Database
    clock: Clock
    entry: InboxEntry
    presence: Presence
    has_pasted: bool
    """Whether the message itself holds outside text. It is sent whole, since where that begins is only a guess."""

    def _scope(self, connection: Connection) -> Scope:
        return self.entry.scope(connection, self.clock())

    @contextmanager
    def _writing(self, longer_by: float = 0) -> Iterator[Scope]:
        with self.database.write() as connection:
            scope = self._scope(connection)
            if not inbox.extend_lease(scope, self.entry, timedelta(seconds=longer_by)):
                raise TurnTakenError
            yield scope

    @property
    def _caller(self) -> Caller:
        def before_each(seconds: float) -> None:
            with self._writing(seconds):
                self.presence.working()

        return Caller(self.entry.actor_id, self.entry.id, before_each=before_each)

    def _fetch(self, file: File) -> bytes:
        self.presence.working()
        try:
            return self.presence.fetch(file)
        except UserError as error:
            raise ModelUnavailableError(str(error)) from None

    def answer(
        self, make_call: Callable[[Scope], Call], fetcher: Fetcher, route: Route, topic: str
    ) -> Callable[[Call], Reply]:
        """Run the tool loop. Return a function that makes the reply, for the transaction that ends the turn."""
        with self.database.read() as connection:
            call = make_call(self._scope(connection))
            shared = _pointed_at(call)
        file, text = shared.file if shared else None, self.entry.incoming.text or _PHOTO_REQUEST
        jpeg = self._fetch(file) if file and file.kind == "photo" and self.models.config.can_see_photos else None
        near = fetcher.near(self.entry.user_id, text, [Note.KIND], in_transaction=False)
        active = call.site.plugins.active(self.entry.user_id) if call.site.plugins else []
        with self.database.read() as connection:
            call = make_call(self._scope(connection))
            more = extensions.gather(call, active)
            call = replace(call, registry=call.registry.with_actions(more.actions))
            loaded = tools.for_topic(call.registry, "events" if jpeg else _tool_topic(call, text, route, topic=topic))
            skills = [tools.to_tool(action) for action in more.actions if action.name == extensions.LOAD_SKILL]
            loaded += skills if prompt.has_room(text, [*loaded, *skills]) else []
            request = prompt.first_request(
                call, text, shared, jpeg=jpeg, tools=loaded, near=near, hint=more.hint, has_pasted=self.has_pasted
            )
        request = replace(request, deferred=tools.others(call.registry, loaded))
        log = ToolLog(has_read_outside=bool(jpeg or self.has_pasted or (shared and shared.text)))

        readers = {name for name, action in tools.actions_by_tool(call.actions).items() if action.effect == "read"}

        def tool_call(scope: Scope) -> Call:
            """A tool says what it means by id, so it gets none of the chat's "it" and "this"."""
            return Call(scope, call.site, call.registry, fetcher=fetcher, channel=call.channel)

        def attempt(work: Callable[[Call], str], tool: str | None) -> str:
            if tool in readers:
                with suppress(guards.WriteInReadError), self.database.read() as reader, guards.only_reading(reader):
                    return work(tool_call(self._scope(reader)))
            with self._writing() as scope:
                return work(tool_call(scope))

        def transact(work: Callable[[Call], str], tool: str | None) -> str:
            return fetcher.run(partial(attempt, work, tool))

        try:
            result = loop.run(self.models, self._caller, request, log=log, transact=transact, show=self.presence.draft)
        except ModelError:
            raise TurnTakenError from None
        if result.error and not (result.text or log.receipts or log.proposals):
            raise ModelUnavailableError(result.error)

        def make_reply(call: Call) -> Reply:
            summary.schedule_if_due(call.scope)
            return receipts.build_reply(log, text, result.text, error=result.error)

        return make_reply


def _pointed_at(call: Call) -> Shared | None:
    """Return what "this" means, unless it is our own answer with no outside text, which is in the history already."""
    is_ours = call.last_messages and call.shared and call.shared.text and call.shared.text in call.last_messages[0].text
    if is_ours and call.shared and not call.shared.sender and not call.shared.file:
        last = call.last_messages[0]
        if not (last.outside or last.brief or last.notice or outside.among(call.scope, last.about)):
            return None
    return call.shared


def _tool_topic(call: Call, text: str, route: Route, topic: str) -> str:
    """Choose the topic whose tools the model starts with, given what the local attempt took the message for."""
    if route in ("email", "workspace"):
        return route
    if topic in ("events", "reminders"):
        return topic
    tagging = tag(Text(text, call.as_sent))
    return interpret.topic(tagging) if tagging else "general"


def budget_warning(scope: Scope, models: Models) -> str | None:
    """Warn that most of the model budget is used, at most once a day and once a month."""
    for budget in reversed(usage.budget_status(scope, models.config.budget)):
        key, spent, cap = f"budget:{budget.period}:{budget.since}", budget.spent, budget.cap
        if spent >= cap * _WARN_AT and cap and not notices.mentioned(scope, [key]):
            notices.mark_mentioned(scope, key)
            which = "today's" if budget.period == "day" else "this month's"
            return f"⚠️ Over {_WARN_AT:.0%} of {which} model budget is used: {spent:,} of {cap:,} tokens."
    return None
