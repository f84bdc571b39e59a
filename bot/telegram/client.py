"""The Bot API calls that we make, each with a deadline, and their failures sorted by what to do about them."""

import asyncio
import logging
import re
import warnings
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal, TypeVar

from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    KeyboardButton,
    LinkPreviewOptions,
    ReplyKeyboardMarkup,
    ReplyParameters,
    WebAppInfo,
    error,
)
from telegram.request import HTTPXRequest
from telegram.warnings import PTBUserWarning

from bot.settings import WEBHOOK_PATH
from bot.telegram.rendering import Keyboard, Part
from store.errors import UserError
from store.records.base import File

T = TypeVar("T")
FailureKind = Literal["token", "conflict", "refused", "limited", "rejected", "unreachable"]

_CALL_SECONDS = 10.0
_DOWNLOAD_SECONDS = 30.0
_UPLOAD_SECONDS = 45.0
_POLL_GRACE_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 24 * 3600
_ERROR_NOISE = re.compile(r"^httpx\.\w+: ?|\. Parsing the server response.*")
_TOPIC_GONE = re.compile("(?i)thread not found|topic_(?:closed|deleted)")
_UPDATE_KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]


class BotApiError(Exception):
    """A Bot API call failed. The text never holds the token."""

    def __init__(
        self, kind: FailureKind, detail: str, retry_after: timedelta | None = None, moved_to: int | None = None
    ) -> None:
        super().__init__(detail)
        self.kind = kind
        self.retry_after = retry_after
        self.moved_to = moved_to


class BotApiClient:
    def __init__(self, token: str, url: str) -> None:
        self.bot_id = token.partition(":")[0]
        self._token = token
        # The deadlines are ours, on the whole call: httpx's are per read, and a trickle would never meet them.
        try:
            self._request = HTTPXRequest(read_timeout=None, write_timeout=None, connect_timeout=None, pool_timeout=None)
        except (OSError, ValueError, RuntimeError) as failure:
            cause = "the certificates cannot be read" if isinstance(failure, OSError) else "the proxy cannot be used"
            advice = "Check SSL_CERT_FILE, HTTPS_PROXY and ALL_PROXY."
            raise UserError(f"Cannot set up a connection to Telegram: {cause}. {advice}") from None
        # The library logs an error page whole, and a proxy's page quotes the address, which holds the token.
        logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
        self._bot = Bot(
            token,
            base_url=f"{url}/bot",
            base_file_url=f"{url}/file/bot",
            request=self._request,
            get_updates_request=self._request,
        )
        warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'", PTBUserWarning)
        warnings.filterwarnings("ignore", ".*retry_after", PTBUserWarning)

    async def close(self) -> None:
        await self._request.shutdown()

    async def username(self, seconds: float = _CALL_SECONDS) -> str:
        return (await self._call(self._bot.get_me(), seconds)).username or ""

    async def webhook(self) -> str:
        return (await self._call(self._bot.get_webhook_info())).url

    async def webhook_error(self) -> str | None:
        """Return Telegram's last error, while it has updates that it could not hand over."""
        state = await self._call(self._bot.get_webhook_info())
        return state.last_error_message if state.pending_update_count else None

    async def set_webhook(self, url: str, secret: str) -> None:
        """Set the webhook, with one connection so that updates come in order."""
        await self._call(
            self._bot.set_webhook(url, max_connections=1, allowed_updates=_UPDATE_KINDS, secret_token=secret)
        )

    async def drop_own_webhook(self) -> bool:
        """Delete a webhook that we set while TELEGRAM_WEBHOOK was on. Another program's is left alone."""
        with suppress(BotApiError):
            return (await self.webhook()).endswith(WEBHOOK_PATH) and await self._call(self._bot.delete_webhook())
        return False

    async def set_menu(self, commands: Mapping[str, str]) -> None:
        await self._call(self._bot.set_my_commands(list(commands.items())))

    async def updates(self, offset: int | None, wait: int) -> list[dict[str, Any]]:
        """Fetch raw updates. The library parses a batch as a whole, so one odd update would block the rest."""
        params = {"offset": offset, "timeout": wait, "allowed_updates": _UPDATE_KINDS}
        updates = await self._call(self._bot.do_api_request("getUpdates", params), wait + _POLL_GRACE_SECONDS)
        if not isinstance(updates, list) or not all(map(_is_update, updates)):
            raise BotApiError("unreachable", "the answer was not Telegram's")
        return updates

    async def send(self, chat_id: int, part: Part) -> int:
        """Send a part and return its message id. If Telegram rejects the markup, it goes as plain text."""
        try:
            return await self._send(chat_id, part, part.html, parse_mode="HTML")
        except BotApiError as failure:
            if part.thread and failure.kind == "rejected" and _TOPIC_GONE.search(str(failure)):
                return await self.send(chat_id, replace(part, thread=None))
            if failure.kind != "rejected" or "parse entities" not in str(failure):
                raise
        return await self._send(chat_id, part, part.plain, parse_mode=None)

    async def send_file(self, chat_id: int, file: File, like: Part) -> bool:
        """Send a file by its id, placed as a part is. Return False if Telegram no longer has it."""
        try:
            await self._call(getattr(self._bot, f"send_{file.kind}")(chat_id, file.id, **_placement(like)))
        except BotApiError as failure:
            if failure.kind != "rejected":
                raise
            return False
        return True

    async def upload(self, chat_id: int, name: str, content: bytes, like: Part) -> None:
        await self._call(self._bot.send_document(chat_id, content, filename=name, **_placement(like)), _UPLOAD_SECONDS)

    async def download(self, file: File) -> bytes:
        remote = await self._call(self._bot.get_file(file.id))
        return bytes(await self._call(remote.download_as_bytearray(), _DOWNLOAD_SECONDS))

    async def show_typing(self, chat_id: int, thread: int | None) -> None:
        await self._call(self._bot.send_chat_action(chat_id, "typing", message_thread_id=thread))

    async def show_draft(self, chat_id: int, draft_id: int, part: Part) -> None:
        await self._call(
            self._bot.send_message_draft(chat_id, draft_id, part.html, message_thread_id=part.thread, parse_mode="HTML")
        )

    async def answer_tap(self, tap_id: str, toast: str | None = None) -> bool:
        """Stop a button's spinner, perhaps with a toast. Return False if that failed, as it does when it is late."""
        with suppress(BotApiError):
            return await self._call(self._bot.answer_callback_query(tap_id, toast))
        return False

    async def set_buttons(self, chat_id: int, message_id: int, keyboard: Keyboard) -> None:
        with suppress(BotApiError):
            await self._call(self._bot.edit_message_reply_markup(chat_id, message_id, reply_markup=_markup(keyboard)))

    async def edit(self, chat_id: int, message_id: int, part: Part) -> None:
        no_preview = LinkPreviewOptions(is_disabled=True)
        request = self._bot.edit_message_text(
            part.html,
            chat_id,
            message_id,
            parse_mode="HTML",
            link_preview_options=no_preview,
            reply_markup=_markup(part.keyboard),
        )
        try:
            await self._call(request)
        except BotApiError as failure:
            if "not modified" not in str(failure):
                raise

    async def pin(self, chat_id: int, message_id: int) -> None:
        with suppress(BotApiError):
            await self._call(self._bot.pin_chat_message(chat_id, message_id, disable_notification=True))

    async def unpin(self, chat_id: int, message_id: int) -> None:
        with suppress(BotApiError):
            await self._call(self._bot.unpin_chat_message(chat_id, message_id))

    async def _send(self, chat_id: int, part: Part, text: str, parse_mode: str | None) -> int:
        reply_to = ReplyParameters(part.reply_to, allow_sending_without_reply=True) if part.reply_to else None
        request = self._bot.send_message(
            chat_id,
            text,
            parse_mode=parse_mode,
            reply_markup=_part_markup(part),
            reply_parameters=reply_to,
            link_preview_options=LinkPreviewOptions(is_disabled=True),
            **_placement(part),
        )
        return (await self._call(request)).message_id

    async def _call(self, call: Awaitable[T], seconds: float = _CALL_SECONDS) -> T:
        try:
            async with asyncio.timeout(seconds):
                return await call
        except TimeoutError:
            raise BotApiError("unreachable", f"no answer in {seconds:g} seconds") from None
        except error.RetryAfter as limit:
            asked = limit.retry_after
            pause = asked.total_seconds() if isinstance(asked, timedelta) else asked
            wait = timedelta(seconds=min(max(pause, 0), _LONGEST_WAIT_SECONDS))
            raise BotApiError("limited", f"asked to wait {wait.total_seconds():g} seconds", wait) from None
        except error.ChatMigrated as migration:
            raise BotApiError("unreachable", "the group has a new id", moved_to=migration.new_chat_id) from None
        except error.TelegramError as failure:
            detail = _ERROR_NOISE.sub("", failure.message.replace(self._token, "…"))
            raise BotApiError(_classify(failure), detail[:200] or "the connection was lost") from None
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
            raise BotApiError("unreachable", "the answer was not Telegram's") from None


def _is_update(raw: object) -> bool:
    return isinstance(raw, dict) and type(raw.get("update_id")) is int


def _markup(keyboard: Keyboard) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(key.label, callback_data=key.token, style=key.style) for key in row] for row in keyboard
    ]
    return InlineKeyboardMarkup(rows) if rows else None


def _part_markup(part: Part) -> InlineKeyboardMarkup | ReplyKeyboardMarkup | None:
    if part.web_app:
        return InlineKeyboardMarkup([[InlineKeyboardButton("Open it here", web_app=WebAppInfo(part.web_app))]])
    if part.asks_location:
        button = KeyboardButton("📍 Find my time zone", request_location=True)
        return ReplyKeyboardMarkup([[button]], resize_keyboard=True, one_time_keyboard=True)
    return _markup(part.keyboard)


def _placement(part: Part) -> dict[str, Any]:
    return {"message_thread_id": part.thread, "disable_notification": part.silent or None}


def _classify(failure: error.TelegramError) -> FailureKind:
    match failure:
        case error.InvalidToken() | error.EndPointNotFound():
            return "token"
        case error.Conflict():
            return "conflict"
        case error.Forbidden():
            return "refused"
        case error.BadRequest():
            return "refused" if "chat not found" in failure.message.lower() else "rejected"
        case _:
            return "unreachable"
