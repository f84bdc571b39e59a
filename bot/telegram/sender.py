"""Empties the outbox into Telegram, at Telegram's pace."""

import asyncio
import gzip
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from bot.background import BackgroundTasks, Wakeup, retry_store
from bot.telegram import rendering
from bot.telegram.client import BotApiClient, BotApiError
from bot.telegram.health import ProblemTracker
from bot.telegram.rendering import Part
from bot.telegram.updates import chat_name, is_in, message_name, message_number
from bot.wiring import App
from routines.notices.delivery import ClaimedMessage, SendError
from store import telemetry
from store.errors import StoreError
from store.messages.model import Line
from store.records.base import File

_POLL_SECONDS = 0.2
_PER_SECOND, _BURST = 30, 2
_GROUP_RATE = (12 / 60, 8)
"""A steady rate and a burst that together keep within Telegram's 20 a minute."""
_MAX_FILE_BYTES = 50 * 10**6
_ROOM_FOR_A_REMARK = 2000
_FILE_LOST = "⚠️ I couldn't send the file."

_log = logging.getLogger(__name__)


class _TokenBucket:
    """Allows a burst, and then a steady rate."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second, self._burst = per_second, burst
        self._tokens, self._updated_at = float(burst), monotonic()

    def has_room(self) -> bool:
        now = monotonic()
        self._tokens = min(self._burst, self._tokens + (now - self._updated_at) * self._per_second)
        self._updated_at = now
        return self._tokens >= 1

    def spend(self, amount: int = 1) -> None:
        self._tokens -= amount


class Sender:
    def __init__(
        self,
        app: App,
        client: BotApiClient,
        problems: ProblemTracker,
        tasks: BackgroundTasks,
        servers: Callable[[], int],
    ) -> None:
        self.wakeup, self._loop = Wakeup(), asyncio.get_running_loop()
        self._delivery, self._client, self._problems, self._tasks = app.delivery, client, problems, tasks
        self._owner_id, self._servers = app.owner_id, servers
        self._overall = _TokenBucket(_PER_SECOND - _BURST, _BURST)
        self._per_chat: dict[int, _TokenBucket] = defaultdict(lambda: _TokenBucket(per_second=1, burst=10))
        self._per_group: dict[int, _TokenBucket] = defaultdict(lambda: _TokenBucket(*_GROUP_RATE))
        self._replies: dict[int, _TokenBucket] = defaultdict(lambda: _TokenBucket(per_second=1, burst=15))
        self._held_until = 0.0
        self._under_way: set[int] = set()
        self._is_paced = False

    async def run(self) -> None:
        while True:
            self._is_paced = False
            if monotonic() >= self._held_until:
                with suppress(StoreError):  # The scheduler and the receiver report it.
                    self._begin(await asyncio.to_thread(self._delivery.claim, self._may_push))
            await self.wakeup.wait(1 / _PER_SECOND if self._is_paced else _POLL_SECONDS)

    def post_reply(self, user_id: int) -> None:
        """Send a user's reply now, from any thread. One that cannot go at once is left to `run`."""
        if monotonic() >= self._held_until:
            with suppress(StoreError):
                claimed = self._delivery.claim_reply(user_id)
                with suppress(RuntimeError):  # The server has stopped.
                    self._loop.call_soon_threadsafe(self._begin, claimed)

    def _begin(self, claimed: list[ClaimedMessage]) -> None:
        for sending in claimed:
            # A lease can run out while the outcome waits for room on the disk.
            if sending.outbox_item.id not in self._under_way:
                self._under_way.add(sending.outbox_item.id)
                self._tasks.start(self._deliver(sending))

    def _may_push(self, address: int) -> bool:
        """Spend the rate limit for one notice, if there is room. Servers that share a bot share its rate."""
        self._is_paced = self._is_paced or not self._overall.has_room()
        own = (self._per_chat if address > 0 else self._per_group)[address]
        if self._is_paced or not own.has_room():
            return False
        for bucket in (self._overall, own):
            bucket.spend(self._servers())
        return True

    async def _deliver(self, sending: ClaimedMessage) -> None:
        if sending.outbox_item.notice_id is None and self._replies[sending.address].has_room():
            self._replies[sending.address].spend()
        try:
            with telemetry.span("send", kind="notice" if sending.outbox_item.notice_id else "reply"):
                message_id = await self._send(sending)
            await retry_store(self._delivery.sent, sending, message_id)
            if sending.outbox_item.notice_id:
                _log.info("Notice %d, of user %d: sent.", sending.outbox_item.notice_id, sending.outbox_item.user_id)
            owner_only = ("refused",) if sending.outbox_item.user_id == self._owner_id else ()
            if await self._problems.end("unreachable", "limited", "rejected", *owner_only):
                await retry_store(self._delivery.retry_now)
        except BotApiError as failure:
            await self._on_failure(sending, failure)
        finally:
            self._under_way.discard(sending.outbox_item.id)
        self.wakeup.set()

    async def _send(self, sending: ClaimedMessage) -> str:
        message, chat_id = sending.message, sending.address
        chat = chat_name(self._client.bot_id, chat_id)
        if message.toast_for and await self._client.answer_tap(message.toast_for, message.text):
            return f"toast:{message.toast_for}"
        shared, (*earlier, last) = message.shared, rendering.parts(message)
        if message.edits:
            if not is_in(chat, message.edits):
                raise BotApiError("rejected", "the message to edit was another bot's, or in another chat")
            await self._client.edit(chat_id, message_number(message.edits), [*earlier, last][0])
            return message.edits
        if message.with_export:
            await self._client.upload(chat_id, *await retry_store(self._export, sending.outbox_item.user_id), like=last)
        if shared and shared.message_id and is_in(chat, shared.message_id):
            last = replace(last, reply_to=message_number(shared.message_id))
        # A file that we do not hold may still be with Telegram.
        files = message.files or ([shared.file] if shared and shared.file else [])
        leading: list[int | File | Part] = [*files, *earlier]
        lost = []
        if chat_id < 0:
            self._per_group[chat_id].spend(len(leading))
        for count, part in list(enumerate(leading, 1))[sending.outbox_item.parts_sent :]:
            if isinstance(part, Part):
                await self._client.send(chat_id, part)
            elif not await self._send_file(sending, part, like=last):
                lost.append(part)
            await retry_store(self._delivery.record_progress, sending, count)
        if lost and len(last.plain) < _ROOM_FOR_A_REMARK:
            last = replace(last, lines=(*last.lines, Line(text=_FILE_LOST)))
        number = await self._client.send(chat_id, last)
        if message.unpins and is_in(chat, message.unpins):
            await self._client.unpin(chat_id, message_number(message.unpins))
        if message.pin == "now":
            await self._client.pin(chat_id, number)
        return message_name(chat, number)

    async def _send_file(self, sending: ClaimedMessage, file: int | File, like: Part) -> bool:
        """Send Telegram's own copy if it has one, and otherwise ours. Return False if neither can be sent."""
        if isinstance(file, File):
            return await self._client.send_file(sending.address, file, like)
        stored, content = await retry_store(self._delivery.file, sending.outbox_item.user_id, file)
        if stored is None or (stored.source and await self._client.send_file(sending.address, stored.source, like)):
            return True
        try:
            if content:
                await self._client.upload(sending.address, stored.name, content, like)
        except BotApiError as failure:
            if failure.kind != "rejected":
                raise
            return False
        return bool(content)

    def _export(self, user_id: int) -> tuple[str, bytes]:
        content = self._delivery.export(user_id)
        if len(content) < _MAX_FILE_BYTES:
            return "second-brain.json", content
        return "second-brain.json.gz", gzip.compress(content)

    async def _on_failure(self, sending: ClaimedMessage, failure: BotApiError) -> None:
        """Record a failure. A 429 does not say whose limit it is: a group's or flooded chat's is taken as its own."""
        is_group = sending.address < 0
        if failure.retry_after and not is_group and self._replies[sending.address].has_room():
            self._held_until = max(self._held_until, monotonic() + failure.retry_after.total_seconds())
        reason = "unreachable" if failure.kind == "token" or failure.kind == "conflict" else failure.kind
        is_deleted_pin = reason == "rejected" and sending.message.edits
        is_ours = not (is_deleted_pin or (is_group and (failure.moved_to or reason in ("limited", "rejected"))))
        if is_ours and (reason != "refused" or sending.outbox_item.user_id == self._owner_id):
            await self._problems.begin("token" if failure.kind == "token" else reason, str(failure))
        await retry_store(
            self._delivery.failed, sending, SendError(reason, str(failure), failure.retry_after, failure.moved_to)
        )
