"""Telegram's updates, as far as we read them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import AliasChoices, Field

from bot.telegram import plain_text
from bot.telegram.plain_text import Entity
from store.messages.model import Incoming, Location
from store.records.base import File, Shared
from store.records.people import ContactPoint, Person
from store.text import clean_text
from store.values import Value

_JUST_NOW = timedelta(seconds=2)
_FILE_KINDS = ("animation", "document", "video", "video_note", "audio", "voice")
"""An animation is also given as a document, so it comes first."""
_UNREAD_KINDS = {"sticker", "dice", "story", "game", "paid_media", "live_photo", "invoice", "giveaway"}
"""What a person can send and we cannot read. Anything else with no content is a service message."""


class Sender(Value):
    id: int
    first_name: str = ""
    last_name: str = ""
    username: str | None = None


class Chat(Value):
    id: int
    type: str
    title: str = ""


class _File(Value):
    file_id: str
    file_name: str | None = None
    duration: int | None = None
    mime_type: str | None = None


class _Venue(Value):
    title: str
    address: str = ""


class _Quote(Value):
    text: str


class _Contact(Value):
    phone_number: str
    first_name: str = ""
    last_name: str = ""
    vcard: str = ""

    def person(self) -> Person:
        emails = re.findall(r"^(?:\w+\.)?EMAIL[^:\n]*:(\S+@\S+)", self.vcard, re.MULTILINE | re.IGNORECASE)
        return Person(
            name=clean_text(f"{self.first_name} {self.last_name}") or clean_text(self.phone_number),
            phones=(ContactPoint(value=clean_text(self.phone_number)),),
            emails=tuple(ContactPoint(value=clean_text(email)) for email in emails),
        )


class _Content(Value, extra="allow"):
    """What a message holds. A reply to one in another chat gives this much of it."""

    text: str | None = None
    caption: str | None = None
    entities: list[Entity] = Field([], validation_alias=AliasChoices("entities", "caption_entities"))
    rich_message: dict[str, Any] | None = None
    checklist: dict[str, Any] | None = None
    poll: dict[str, Any] | None = None
    origin: dict[str, Any] | None = Field(None, validation_alias=AliasChoices("forward_origin", "origin"))
    photo: list[_File] | None = None
    animation: _File | None = None
    document: _File | None = None
    video: _File | None = None
    video_note: _File | None = None
    audio: _File | None = None
    voice: _File | None = None
    contact: _Contact | None = None
    location: Location | None = None
    venue: _Venue | None = None

    def shared(self) -> Shared:
        return Shared(text=clean_text(self._words()), file=self._file(), sender=self._author())

    @property
    def place(self) -> Location | None:
        name = self.venue and clean_text(", ".join(filter(None, (self.venue.title, self.venue.address))))
        return self.location and self.location.but(name=name or None)

    @property
    def has_unread_content(self) -> bool:
        return not _UNREAD_KINDS.isdisjoint(self.model_extra or ())

    def _words(self) -> str:
        if self.rich_message:
            return plain_text.of_rich_message(self.rich_message)
        if self.checklist:
            return plain_text.of_checklist(self.checklist)
        if self.poll:
            return plain_text.of_poll(self.poll)
        if (self.model_extra or {}).get("sticker", {}).get("emoji") == "👍":
            return "👍"
        return plain_text.with_addresses(self.text or self.caption or "", self.entities)

    def _file(self) -> File | None:
        if self.photo:
            return File(kind="photo", id=self.photo[-1].file_id)
        for kind in _FILE_KINDS:
            if file := getattr(self, kind):
                name = file.file_name and clean_text(file.file_name)
                details = {"name": name, "seconds": file.duration, "media_type": file.mime_type}
                return File.model_validate({"kind": kind, "id": file.file_id, **details})
        return None

    def _author(self) -> str | None:
        origin = self.origin or {}
        author = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
        names = (origin.get("sender_user_name"), author.get("title"), author.get("first_name"), author.get("last_name"))
        return clean_text(" ".join(filter(None, names))) or None


class _Message(_Content):
    message_id: int
    chat: Chat
    sender: Sender | None = Field(None, alias="from")
    date: int = 0
    edit_date: int | None = None
    via_bot: dict[str, Any] | None = None
    media_group_id: str | None = None
    message_thread_id: int | None = None
    is_topic_message: bool = False
    reply_to_message: "_Message | None" = None
    pinned_message: "_Message | None" = None
    external_reply: _Content | None = None
    quote: _Quote | None = None
    left_chat_member: Sender | None = None
    migrate_to_chat_id: int | None = None
    migrate_from_chat_id: int | None = None

    @property
    def thread(self) -> int | None:
        return self.message_thread_id if self.is_topic_message else None

    def quoted(self, chat: str) -> Shared | None:
        """Return what it replies to. In a topic, one that replies to nothing points at the topic's first message."""
        replied = self.reply_to_message
        if replied and "forum_topic_created" not in (replied.model_extra or ()):
            shared = replied.shared().but(message_id=message_name(chat, replied.message_id))
        elif self.external_reply:
            shared = self.external_reply.shared().but(message_id=f"elsewhere:{self.message_id}")
        else:
            return None
        return shared.but(text=clean_text(self.quote.text)) if self.quote else shared


class _CallbackQuery(Value):
    id: str
    sender: Sender = Field(alias="from")
    message: _Message | None = None
    data: str = ""


class _ChatMemberUpdate(Value):
    chat: Chat
    sender: Sender = Field(alias="from")
    new_chat_member: dict[str, Any]


class TelegramUpdate(Value):
    update_id: int
    message: _Message | None = None
    edited_message: _Message | None = None
    callback_query: _CallbackQuery | None = None
    my_chat_member: _ChatMemberUpdate | None = None

    @property
    def sender(self) -> Sender | None:
        event = self.message or self.edited_message or self.callback_query or self.my_chat_member
        return event.sender if event else None

    @property
    def chat(self) -> Chat | None:
        pressed = self.callback_query.message if self.callback_query else None
        source = self.message or self.edited_message or pressed or self.my_chat_member
        return source.chat if source else None

    @property
    def sender_id(self) -> int | None:
        """The sender's id, or None unless the update comes from a person's own chat with the bot."""
        return self.sender.id if self.sender and (self.chat is None or self.chat.type == "private") else None

    @property
    def start_code(self) -> str | None:
        words = (self.message.text or "").split() if self.message and not self.message.origin else []
        return words[1] if len(words) == 2 and words[0].partition("@")[0] == "/start" else None

    @property
    def blocks_us(self) -> bool | None:
        """Whether the user has blocked the bot, or None if the update does not say."""
        return self.my_chat_member.new_chat_member.get("status") == "kicked" if self.my_chat_member else None

    def pinned(self, chat: str) -> str | None:
        """Return the name of the message that the user has pinned, if that is what the update says."""
        pinned = self.message.pinned_message if self.message else None
        return message_name(chat, pinned.message_id) if pinned else None

    def incoming(self, chat: str, now: datetime) -> Incoming | None:
        """Convert the update. Return None for what needs no answer, such as a pin or a live location moving."""
        if press := self.callback_query:
            message_id = message_name(chat, press.message.message_id) if press.message else None
            tap = {"tap_id": press.id, "thread": press.message and press.message.thread}
            return Incoming(kind="press", text=clean_text(press.data), sent_at=now, message_id=message_id).but(**tap)
        if (message := self.message or self.edited_message) is None:
            return None
        is_own = message.origin is None and message.via_bot is None and message.poll is None
        shared, quoted = message.shared(), message.quoted(chat)
        has_content = shared.text or shared.file or message.contact or message.location or message.has_unread_content
        if not (has_content or message.text is not None) or (self.edited_message and not (shared.text and is_own)):
            return None
        is_text = message.text is not None or (shared.text and not shared.file)
        kind = "edit" if self.edited_message else "text" if is_text else "attachment"
        return Incoming(
            kind="contact" if message.contact else kind if is_own else "forward",
            text=shared.text,
            sent_at=_moment(message.date, now),
            edited_at=_moment(message.edit_date or 0, now) if self.edited_message else None,
            message_id=message_name(chat, message.message_id),
            reply_to=quoted.message_id if quoted else None,
            quoted=quoted,
            is_quote=message.quote is not None,
            file=shared.file,
            sender=shared.sender,
            contact=message.contact.person() if message.contact else None,
            album=message.media_group_id and f"{chat}:{message.media_group_id}",
            location=message.place,
            thread=message.thread,
        )


def chat_name(bot_id: str, chat_id: int) -> str:
    """Name the run of numbers that a chat's messages have. Another bot has its own, and so has each supergroup."""
    return bot_id if chat_id > 0 else f"{bot_id}:{chat_id}"


def message_name(chat: str, number: int) -> str:
    return f"{chat}:{number}"


def is_in(chat: str, name: str) -> bool:
    return name.rpartition(":")[0] == chat


def message_number(name: str) -> int:
    return int(name.rpartition(":")[2])


def _moment(timestamp: int, now: datetime) -> datetime:
    """Convert Telegram's time, in whole seconds by its own clock. For a message that has just come, use ours."""
    return datetime.fromtimestamp(timestamp, UTC) if 0 < timestamp < (now - _JUST_NOW).timestamp() else now
