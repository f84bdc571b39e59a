"""Works through a channel's inbox: each user's messages in order, and different users' side by side."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from functools import partial

from bot.background import BackgroundTasks, Wakeup, retry_store_on
from gateway.presence import Presence
from gateway.turn.gateway import Gateway
from gateway.turn.outcome import Turn
from store.errors import StoreError
from store.queues.inbox import InboxEntry
from store.records.base import Channel

_POLL_SECONDS = 1.0
_ALONE_SECONDS = 2.0
_MAX_THREADS = 64


class InboxWorker:
    def __init__(
        self,
        gateway: Gateway,
        channel: Channel,
        tasks: BackgroundTasks,
        on_turn: Callable[[InboxEntry, Turn], None] = lambda _entry, _turn: None,
        presence: Callable[[InboxEntry], AbstractAsyncContextManager[Presence]] = lambda _: nullcontext(Presence()),
        post_reply: Callable[[int], None] = lambda _user_id: None,
    ) -> None:
        """`post_reply` is called on the turn's thread, which spares the reply a wait for another."""
        self.wakeup = Wakeup()
        self._gateway, self._tasks, self._on_turn = gateway, tasks, on_turn
        self._channel: Channel = channel
        self._under_way: set[int] = set()
        self._presence, self._post_reply = presence, post_reply
        # Turns have threads of their own, so that those waiting on a model hold up no sending or polling.
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "turn")

    async def run(self) -> None:
        while True:
            with suppress(StoreError):  # The messages stay where they are until the store works again.
                while entry := await asyncio.to_thread(self._gateway.claim, self._channel):
                    answering = self.begin(entry)
                    # A retried message runs alone, so that another crash is not counted against its neighbours.
                    if answering and entry.attempts > 1:
                        await asyncio.wait([answering], timeout=_ALONE_SECONDS)
            await self.wakeup.wait(_POLL_SECONDS)

    def begin(self, entry: InboxEntry) -> asyncio.Task[None] | None:
        """Start answering a claimed entry, unless that is already under way."""
        if entry.id in self._under_way:
            return None
        self._under_way.add(entry.id)
        return self._tasks.start(self._answer(entry))

    def _run_turn(self, entry: InboxEntry, presence: Presence) -> Turn:
        turn = self._gateway.handle(entry, presence)
        if turn.message:
            self._post_reply(entry.user_id)
        return turn

    async def _answer(self, entry: InboxEntry) -> None:
        try:
            async with self._presence(entry) as presence:
                turn = await retry_store_on(self._threads, partial(self._run_turn, entry, presence))
            self._on_turn(entry, turn)
        finally:
            self._under_way.discard(entry.id)
        self.wakeup.set()
