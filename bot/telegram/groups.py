"""Updates from groups. Only what a member says to the bot, in a group that a member has linked, is kept."""

import re

from sqlalchemy import Connection

from bot.telegram import admission
from bot.telegram.updates import Chat, TelegramUpdate, chat_name
from bot.wiring import App
from routines.scheduler import onboarding
from store.accounts import users
from store.db.scope import Scope
from store.messages.model import Incoming
from store.spaces import groups, memberships
from store.text import clean_text

_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s|$)")


def is_from_group(update: TelegramUpdate) -> bool:
    return update.chat is not None and update.chat.type in ("group", "supergroup")


def admit(
    connection: Connection, app: App, update: TelegramUpdate, *, bot_id: str, username: str
) -> tuple[int, Incoming] | None:
    """Return the group's space and the message for it, if there is one to answer. Speaking to the bot joins a space."""
    chat, now = update.chat, app.clock()
    assert chat is not None
    _follow_changes(connection, app, update, chat)
    user = users.get_by_telegram_id(connection, update.sender.id) if update.sender else None
    incoming = update.incoming(chat_name(bot_id, chat.id), now) if user else None
    if (
        user is None
        or incoming is None
        or (text := _addressed(update, incoming, bot_id=bot_id, username=username)) is None
    ):
        return None
    member, title = Scope(connection, user.id, now), " ".join(clean_text(chat.title).split())[:128] or "chat"
    if incoming.kind == "text" and (command := _COMMAND.match(text)) and command[1].lower() == "start":
        onboarding.link_group(member, chat.id, title, incoming.thread)
    if (group := users.get_by_telegram_id(connection, chat.id)) is None:
        return None
    admission.remember_name(connection, user, update)
    memberships.join(member, group.id)
    if group.name != title:
        users.set_names(connection, group.id, title)
    return group.id, incoming.but(text=text, speaker_id=user.id)


def _addressed(update: TelegramUpdate, incoming: Incoming, *, bot_id: str, username: str) -> str | None:
    """Return the words without our name, if they are a command of ours, mention us, or reply to us."""
    message = update.message or update.edited_message
    if message is None:
        return incoming.text
    if incoming.kind == "forward":
        return None
    if command := _COMMAND.match(incoming.text):
        return incoming.text if (command[2] or username).lower() == username.lower() else None
    text, mentions = re.subn(rf"(?i)(?<![\w@])@{re.escape(username)}\b[,:]? *", "", incoming.text)
    replied = message.reply_to_message if incoming.quoted else None
    is_reply = replied is not None and replied.sender is not None and str(replied.sender.id) == bot_id
    return (text.strip() or ("" if incoming.file else "/help")) if mentions else text if is_reply else None


def _follow_changes(connection: Connection, app: App, update: TelegramUpdate, chat: Chat) -> None:
    """Follow a group's new id, a member's leaving, and our own removal, whoever brought them about."""
    message, now = update.message, app.clock()
    old_id = (message and message.migrate_from_chat_id) or chat.id
    if (space_id := groups.for_chat(connection, old_id)) is None:
        return
    if message and (message.migrate_to_chat_id or message.migrate_from_chat_id):
        groups.move(Scope(connection, space_id, now), message.migrate_to_chat_id or chat.id)
    if update.my_chat_member and update.my_chat_member.new_chat_member.get("status") in ("left", "kicked"):
        groups.unlink(Scope(connection, space_id, now))
    if (
        message
        and message.left_chat_member
        and (user := users.get_by_telegram_id(connection, message.left_chat_member.id))
    ):
        memberships.leave(Scope(connection, user.id, now), space_id)
