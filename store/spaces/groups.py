"""The tie between a group's chat and its space."""

from sqlalchemy import Connection, select

from store.accounts import users
from store.db.scope import Scope
from store.db.tables import outbox as outbox_table
from store.db.tables import spaces
from store.messages import buttons, notices
from store.messages.model import Draft, Message, Offer
from store.queues import outbox
from store.spaces import invitations, memberships


def for_chat(connection: Connection, chat_id: int) -> int | None:
    """Return the space that a chat has had, whether or not it is still linked."""
    space_id: int | None = connection.scalar(select(spaces.c.user_id).where(spaces.c.chat_id == chat_id))
    return space_id


def link(member: Scope, chat_id: int, title: str, thread: int | None) -> Scope:
    """Give a chat a space, or its old one back. Notices go to the topic that this was asked in."""
    space_id = for_chat(member.connection, chat_id) or memberships.create(member, "group", title).id
    memberships.join(member, space_id)
    group = member.of(space_id)
    group.update_rows(spaces, {}, chat_id=chat_id, thread=thread)
    users.attach_telegram(group.connection, space_id, chat_id)
    return group


def move(group: Scope, chat_id: int) -> None:
    """Follow a group that has become a supergroup, unless the new chat has been given a space of its own."""
    if for_chat(group.connection, chat_id) is None:
        is_linked = users.get(group.connection, group.user_id).telegram_id is not None
        group.update_rows(spaces, {}, chat_id=chat_id)
        users.attach_telegram(group.connection, group.user_id, chat_id if is_linked else None)


def unlink(group: Scope) -> None:
    """Stop sending to a chat that the bot is out of. Its members keep the space, and get its alerts themselves."""
    space = group.household.own_space
    if space is None or not space.has_chat:
        return
    unsent = [item.message for item in outbox.pending_notices(group) if item.message.due and not item.message.brief]
    group.connection.execute(group.delete(outbox_table, outbox_table.c.status == "pending"))
    users.attach_telegram(group.connection, space.id, None)
    group.refresh()
    for member in map(group.of, space.members):
        rest = "What it shares stays with you, and its reminders now come here. /start there links it again."
        invitations.tell(member, f"I'm no longer in the {space.label}.", rest)
        for message in unsent:
            key, title = message.notice or buttons.new_token(), message.lines[0].text
            notices.post(member, _as_draft(group, message), key=key, source="reminder", title=title)


def _as_draft(group: Scope, message: Message) -> Draft:
    stored = ((button.label, buttons.find(group, button.token)) for button in message.buttons)
    offers = tuple(Offer(label, button.action, button.arguments) for label, button in stored if button)
    return Draft(message.lines, offers, message.about, due=message.due, files=message.files)
