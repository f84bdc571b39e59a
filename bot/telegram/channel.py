"""The Telegram channel: its receiver, inbox worker and sender, put together."""

import asyncio
import hashlib
import logging
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING

from bot.background import BackgroundTasks, retry_store
from bot.inbox_worker import InboxWorker
from bot.settings import WEBHOOK_PATH, Settings
from bot.telegram import admission, presence, rendering
from bot.telegram.client import BotApiClient, BotApiError
from bot.telegram.health import ProblemTracker, token_error
from bot.telegram.receiver import Receiver
from bot.telegram.sender import Sender
from bot.telegram.updates import message_number
from bot.wiring import App
from gateway.presence import Presence
from gateway.turn.outcome import Turn
from store.accounts import conditions, users
from store.errors import StoreError, UserError
from store.messages.model import Button
from store.queues.inbox import InboxEntry

if TYPE_CHECKING:
    from store.db.postgres import Fleet

_FIRST_CONTACT_SECONDS = 3
_RETRY_SECONDS = 5

_log = logging.getLogger(__name__)


class TelegramChannel:
    def __init__(self, app: App, settings: Settings, tasks: BackgroundTasks, fleet: "Fleet | None") -> None:
        assert settings.bot_token
        self._app, self._settings, self._tasks = app, settings, tasks
        self._client = BotApiClient(settings.bot_token, settings.telegram_url)
        self._username: str | None = None
        self._pairing_code: str | None = None
        self.welcomed = asyncio.Event()
        """Set once the text from `open` has been printed, so that later news does not come before it."""
        self._problems = problems = ProblemTracker(app)
        self._fleet = fleet
        self._sender = Sender(app, self._client, problems, tasks=tasks, servers=lambda: fleet.size if fleet else 1)
        self._worker = InboxWorker(
            app.gateway,
            "telegram",
            tasks,
            on_turn=self._on_turn,
            presence=self._presence,
            post_reply=self._sender.post_reply,
        )
        self.receiver = Receiver(app, self._client, problems, on_work=self.wake, on_claim=self._worker.begin)

    async def open(self) -> str:
        """Return the text to print at the start. A wrong token stops the start; an outage does not."""
        try:
            self._username = await self._client.username(_FIRST_CONTACT_SECONDS)
        except BotApiError as failure:
            if failure.kind == "token":
                raise UserError(token_error(failure)) from None
        else:
            await self._problems.end("token")
        self._pairing_code = admission.prepare_pairing(self._app, self._settings.owner_id)
        self.receiver.owner_chat_id = self._chat_id(self._app.owner_id)
        return self._welcome()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for loop in (self._listen, self._worker.run, self._sender.run, self._register):
                group.create_task(loop())

    @property
    def webhook_secret(self) -> str:
        """The webhook's secret, derived from the token so that all servers agree with no further setting."""
        return hashlib.sha256(f"webhook {self._settings.bot_token}".encode()).hexdigest()

    async def _listen(self) -> None:
        if not self._settings.uses_webhook:
            await self.receiver.run(lambda: self._fleet is None or self._fleet.is_poller)
        url, is_set = f"{self._settings.public_url}{WEBHOOK_PATH}", False
        while True:
            try:
                if not is_set or await self._client.webhook() != url:
                    await self._client.set_webhook(url, self.webhook_secret)
                if last_error := await self._client.webhook_error():
                    raise BotApiError("unreachable", last_error)
                is_set = True
                await self._problems.end("token", "polling", "conflict")
                await retry_store(self._app.health.record_poll)
            except BotApiError as failure:
                is_set = False
                await self._problems.begin("token" if failure.kind == "token" else "polling", str(failure))
            await asyncio.sleep(60 if is_set else _RETRY_SECONDS)

    async def close(self) -> None:
        await self._client.close()

    def send_soon(self) -> None:
        self._sender.wakeup.set()

    def _welcome(self) -> str:
        name, code = self._username, self._pairing_code
        if code is None:
            return f"Telegram: serving you at @{name}." if name else "Telegram: not reachable yet; I'll keep trying."
        if name is None:
            return f"Telegram: not reachable yet; I'll keep trying. To pair, send your bot this:\n  /start {code}"
        return f"Telegram: open this link to pair. It works once, within a day.\n  https://t.me/{name}?start={code}"

    async def _register(self) -> None:
        while True:
            try:
                if self._username is None:
                    self._username = await self._client.username()
                    await self.welcomed.wait()
                    print(self._welcome())
                await retry_store(self._save_username, self._username)
                await self._client.set_menu(self._app.registry.phrasebook.menu)
            except BotApiError as failure:
                if failure.kind == "rejected":
                    return
                wait = failure.retry_after.total_seconds() if failure.retry_after else _RETRY_SECONDS
                await asyncio.sleep(wait)
            else:
                return

    def _save_username(self, name: str) -> None:
        with self._app.writing(self._app.owner_id) as scope:
            conditions.set_bot_name(scope, name)

    def wake(self) -> None:
        self._worker.wakeup.set()
        self.send_soon()

    def _chat_id(self, user_id: int) -> int | None:
        with self._app.database.read() as connection:
            return users.chat_id(connection, user_id)

    def _presence(self, entry: InboxEntry) -> AbstractAsyncContextManager[Presence]:
        return presence.in_chat(self._client, partial(self._chat_id, entry.user_id), entry)

    def _on_turn(self, entry: InboxEntry, turn: Turn) -> None:
        _log.info("Message %d, of user %d: %s, %s.", entry.id, entry.user_id, turn.topic, turn.effect)
        if entry.incoming.tap_id and not (turn.message and turn.message.toast_for):
            self._tasks.start(self._client.answer_tap(entry.incoming.tap_id))
        if turn.buttons_left is not None and entry.incoming.message_id:
            self._tasks.start(self._set_buttons(entry.user_id, entry.incoming.message_id, turn.buttons_left))

    async def _set_buttons(self, user_id: int, message_name: str, buttons: tuple[Button, ...]) -> None:
        with suppress(StoreError):
            if chat_id := await asyncio.to_thread(self._chat_id, user_id):
                await self._client.set_buttons(chat_id, message_number(message_name), rendering.keyboard(buttons))
