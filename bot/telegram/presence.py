"""While a turn waits on a model: the typing indicator, the draft of its answer, and the files that it needs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from time import monotonic, sleep

from bot.telegram import rendering
from bot.telegram.client import BotApiClient, BotApiError
from gateway.presence import Presence
from store import blobs
from store.errors import StoreError, UserError
from store.messages.model import Message
from store.queues.inbox import InboxEntry
from store.records.base import File
from store.text import clean_text

_TYPING_EVERY = 4.0
_DRAFT_EVERY = 1.0
"""Telegram allows about 40 in 30 seconds."""
_POLL_SECONDS = 0.05
_FETCH_PAUSES = (0, 1, 3)


class _ChatPresence(Presence):
    """Shows a turn's progress in a chat. Its public methods are called on the turn's thread."""

    def __init__(self, client: BotApiClient, get_chat_id: Callable[[], int | None], entry: InboxEntry) -> None:
        self._client, self._get_chat_id = client, get_chat_id
        self._draft_id, self._thread = entry.id, entry.incoming.thread
        self._loop = asyncio.get_running_loop()
        self._markdown = ""
        self.task: asyncio.Task[None] | None = None

    def working(self) -> None:
        self._loop.call_soon_threadsafe(self._start)

    def draft(self, markdown: str) -> None:
        self._markdown = markdown

    def fetch(self, file: File) -> bytes:
        for pause in _FETCH_PAUSES:
            sleep(pause)
            try:
                return asyncio.run_coroutine_threadsafe(self._client.download(file), self._loop).result(timeout=45)
            except TimeoutError:
                break
            except BotApiError as failure:
                if "too big" in str(failure):
                    raise UserError(blobs.TOO_BIG) from None
                if failure.kind not in ("unreachable", "limited"):
                    break
        raise UserError("Telegram didn't hand it over. Please send it again.")

    def _start(self) -> None:
        self.task = self.task or asyncio.create_task(self._show())

    async def _show(self) -> None:
        from gateway.assistant import markdown

        shown, typed_at, drafted_at = "", -_TYPING_EVERY, -_DRAFT_EVERY
        # A failure ends it: it is only for show, and Telegram's limits are better spent on the answer.
        with suppress(BotApiError, StoreError):
            chat_id = await asyncio.to_thread(self._get_chat_id)
            while chat_id:
                if monotonic() - typed_at >= _TYPING_EVERY:
                    typed_at = monotonic()
                    await self._client.show_typing(chat_id, self._thread)
                if chat_id > 0 and self._markdown != shown and monotonic() - drafted_at >= _DRAFT_EVERY:
                    shown, drafted_at = self._markdown, monotonic()
                    part = rendering.parts(Message(lines=tuple(markdown.to_lines(clean_text(shown)))))[-1]
                    await self._client.show_draft(chat_id, self._draft_id, replace(part, thread=self._thread))
                await asyncio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def in_chat(
    client: BotApiClient, get_chat_id: Callable[[], int | None], entry: InboxEntry
) -> AsyncIterator[Presence]:
    chat = _ChatPresence(client, get_chat_id, entry)
    try:
        yield chat
    finally:
        if chat.task:
            chat.task.cancel()
