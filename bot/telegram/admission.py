"""Who is served. A stranger's update is dropped here, before anything of it is read or stored."""

import logging
from functools import lru_cache

from sqlalchemy import Connection

from bot.telegram.updates import TelegramUpdate
from bot.wiring import App
from routines.scheduler import onboarding
from store.accounts import tokens, users
from store.accounts.users import User
from store.db import locking
from store.db.scope import Scope
from store.errors import UserError
from store.messages import notices
from store.messages.model import Draft
from store.text import clean_text

_log = logging.getLogger(__name__)


def prepare_pairing(app: App, owner_telegram_id: int | None) -> str | None:
    """Return a new pairing code, unless the owner is known. Earlier codes stop working."""
    with app.writing(app.owner_id) as scope:
        tokens.revoke_all(scope, "pair")
        if owner_telegram_id:
            if (other := users.get_by_telegram_id(scope.connection, owner_telegram_id)) and not other.is_owner:
                raise UserError(
                    f"TELEGRAM_OWNER_ID is the id of user {other.id}, whom you invited. Unset it, or first remove them "
                    f"with: secondbrain chat, then /remove {other.id}"
                )
            users.attach_telegram(scope.connection, scope.user_id, owner_telegram_id)
        return None if users.get(scope.connection, scope.user_id).telegram_id else tokens.issue(scope, "pair")


def admit(connection: Connection, app: App, update: TelegramUpdate) -> int | None:
    """Return the id of the update's user. `/start` with the pairing code or an invitation makes its sender one."""
    sender, code, now = update.sender_id, update.start_code, app.clock()
    if sender is None:
        return None
    if user := users.get_by_telegram_id(connection, sender):
        remember_name(connection, user, update)
        return user.id
    user_id = tokens.redeem(connection, "pair", code, now) if code else None
    if code and (host_id := tokens.redeem(connection, "invite", code, now)):
        host = Scope(connection, host_id, now)
        guest = users.create(connection, host.preferences.zone, now)
        onboarding.create_defaults(guest)
        name = remember_name(connection, users.get(connection, guest.user_id), update)
        text = f"👋 {name or 'Someone'} has used your invitation. /users lists everyone."
        draft = Draft((text,), outside=True)
        notices.post(host, draft, key=f"joined:{guest.user_id}", source="system", title="A new user")
        user_id = guest.user_id
    if user_id is None:
        _log_stranger(sender, users.get(connection, app.owner_id).telegram_id is not None)
        return None
    users.attach_telegram(connection, user_id, sender)
    remember_name(connection, users.get(connection, user_id), update)
    _log.info("Paired user %d with Telegram id %d.", user_id, sender)
    return user_id


def remember_name(connection: Connection, user: User, update: TelegramUpdate) -> str:
    """Keep a user's name as Telegram now has it, since other members call them by it. Return their first name."""
    assert update.sender is not None
    first, last = (
        " ".join(clean_text(name).split())[:64] for name in (update.sender.first_name, update.sender.last_name)
    )
    if first and (first, last or None, update.sender.username) != (user.name, user.last_name, user.username):
        locking.lock_user(connection, user.id)
        users.set_names(connection, user.id, first, last or None, update.sender.username)
    return first


@lru_cache(maxsize=1024)
def _log_stranger(sender: int, is_paired: bool) -> None:
    advice = "" if is_paired else " If that is you, open the pairing link; a restart prints a new one."
    _log.info("Ignoring Telegram id %d, which is not a user's.%s", sender, advice)
