"""Our own receive loop. The offset moves past an update only once that update is committed to the inbox."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection

from bot.telegram import admission, groups
from bot.telegram.client import BotApiClient, BotApiError
from bot.telegram.health import FOREIGN_WEBHOOK, ProblemTracker
from bot.telegram.rendering import Part
from bot.telegram.updates import TelegramUpdate
from bot.wiring import App
from store.db.scope import Scope
from store.errors import StoreError
from store.messages import pins
from store.messages.model import Incoming, Line
from store.queues import inbox
from store.queues.inbox import InboxEntry

POLL_SECONDS = 10
_FIRST_WAIT, _MAX_WAIT = 0.25, 5.0
_MIN_IDLE_POLL = 0.05
_HEAD_START = 0.04
"""How long the next poll waits for a lone message's reply, with which it would compete for the interpreter."""
_HEARTBEAT_SECONDS = 60.0
_CONFLICTS_TO_NOTIFY = 5
"""A new deployment overlaps the old one for a moment, which is not worth a message."""
_CONFLICT_WINDOW_SECONDS = 120.0

_log = logging.getLogger(__name__)


class Receiver:
    def __init__(
        self,
        app: App,
        client: BotApiClient,
        problems: ProblemTracker,
        on_work: Callable[[], None],
        on_claim: Callable[[InboxEntry], asyncio.Task[None] | None],
    ) -> None:
        self._app, self._client, self._problems = app, client, problems
        self._on_work, self._on_claim = on_work, on_claim
        self._offset: int | None = None
        self._conflicts: list[float] = []
        self._last_heard: float | None = None
        self._has_reported_store = False
        self.username: str | None = None
        """The bot's own, by which it is mentioned in a group."""
        self.owner_chat_id: int | None = None
        """Kept here for when the store cannot even be read."""

    async def run(self, is_our_turn: Callable[[], bool]) -> None:
        wait, is_healthy = _FIRST_WAIT, False
        while True:
            if not is_our_turn():
                await asyncio.sleep(_FIRST_WAIT)
                continue
            try:
                # At the start and after a failure, a poll that returns at once shows the sooner that all is well.
                await self._poll(POLL_SECONDS if is_healthy else 0)
            except BotApiError as failure:
                await self._report(failure)
                pause = failure.retry_after.total_seconds() if failure.retry_after else wait
            except StoreError as error:
                await self._report_store(error)
                pause = wait
            else:
                wait, is_healthy = wait if self._conflicts else _FIRST_WAIT, True
                continue
            await asyncio.sleep(pause)
            wait, is_healthy = min(wait * 2, _MAX_WAIT), False

    async def _poll(self, seconds: int) -> None:
        began = monotonic()
        updates = await self._client.updates(self._offset, seconds)
        # An offset that has been confirmed is not kept: after an idle week, Telegram's numbers may start lower.
        self._offset = None
        if updates:
            answering = await self.take(updates)
            self._offset = updates[-1]["update_id"] + 1
            if answering and len(updates) == 1:
                await asyncio.wait([answering], timeout=_HEAD_START)
        self._conflicts = [at for at in self._conflicts if monotonic() - at < _CONFLICT_WINDOW_SECONDS]
        # Our poll ends a rival's, so one that returns at once proves nothing about a conflict.
        resolved = ("token", "polling", "conflict") if seconds else ("token", "polling")
        if await self._problems.end(*resolved):
            await asyncio.to_thread(self._app.delivery.retry_now)
            self._on_work()
        if self._last_heard is None or not 0 <= self._app.clock().timestamp() - self._last_heard < _HEARTBEAT_SECONDS:
            await asyncio.to_thread(self._app.health.record_poll)
            self._last_heard = self._app.clock().timestamp()
        if not updates:
            await asyncio.sleep(max(0, _MIN_IDLE_POLL - (monotonic() - began)))

    async def take(self, batch: list[dict[str, Any]]) -> asyncio.Task[None] | None:
        """Store a batch of updates in one transaction, and return the turn that this has begun, if any."""
        updates = []
        for raw in batch:
            try:
                updates.append(TelegramUpdate.model_validate(raw))
            except ValidationError:
                _log.error("An update is in a form that this version cannot read, and was skipped.")
        if self.username is None and any(map(groups.is_from_group, updates)):
            self.username = await self._client.username()
        admitted, claimed = await asyncio.to_thread(self._store, updates) if updates else ([], None)
        self._has_reported_store = False
        answering = self._on_claim(claimed) if claimed else None
        if not claimed or [user_id for user_id, _ in admitted] != [claimed.user_id]:
            self._on_work()
        for user_id, update in admitted:
            is_owner = user_id == self._app.owner_id
            self.owner_chat_id = update.sender_id if is_owner else self.owner_chat_id
            if is_owner and update.blocks_us:
                await self._problems.begin("refused", "you have blocked the bot")
            elif (is_owner and await self._problems.end("refused")) or update.blocks_us is False:
                await asyncio.to_thread(self._app.delivery.retry_now)
                self._on_work()
        return answering

    def _store(self, updates: list[TelegramUpdate]) -> tuple[list[tuple[int, TelegramUpdate]], InboxEntry | None]:
        """Return the admitted updates with their users, and the next inbox entry, claimed in the same commit."""
        app, bot_id, admitted = self._app, self._client.bot_id, []
        with app.database.write() as connection:
            for update in updates:
                user_id, incoming = self._admit(connection, update)
                now = app.clock()
                if user_id and incoming:
                    key = f"{bot_id}:{update.update_id}"
                    inbox.add(Scope(connection, user_id, now), "telegram", incoming, key=key, may_be_reused=True)
                if user_id and (pinned := update.pinned(bot_id)):
                    pins.adopt(Scope(connection, user_id, now), pinned)
                if user_id:
                    admitted.append((user_id, update))
            return admitted, inbox.claim(connection, "telegram", app.clock(), if_new=True) if admitted else None

    def _admit(self, connection: Connection, update: TelegramUpdate) -> tuple[int | None, Incoming | None]:
        app, bot_id = self._app, self._client.bot_id
        if groups.is_from_group(update):
            return groups.admit(connection, app, update, bot_id=bot_id, username=self.username or "") or (None, None)
        user_id = admission.admit(connection, app, update)
        return user_id, update.incoming(bot_id, app.clock()) if user_id else None

    async def _report(self, failure: BotApiError) -> None:
        if failure.kind == "token":
            await self._problems.begin("token", notify=True)
        elif failure.kind == "conflict":
            if "webhook" in str(failure) and await self._client.drop_own_webhook():
                return
            self._conflicts.append(monotonic())
            is_lasting = len(self._conflicts) >= _CONFLICTS_TO_NOTIFY
            text = FOREIGN_WEBHOOK if "webhook" in str(failure) else None
            await self._problems.begin("conflict", notify=is_lasting, text=text)
            del self._conflicts[:-_CONFLICTS_TO_NOTIFY]
        else:
            await self._problems.begin("polling", str(failure))

    async def _report_store(self, error: StoreError) -> None:
        """Tell the owner that the store has failed. This alone bypasses the outbox, which cannot be written."""
        if self._has_reported_store:
            return
        self._has_reported_store = True
        _log.error("%s", error)
        text = f"⚠️ I can't save anything just now. {error} Your messages wait at Telegram, for up to a day."
        with suppress(BotApiError):
            if self.owner_chat_id:
                await self._client.send(self.owner_chat_id, Part((Line(text=text),)))
