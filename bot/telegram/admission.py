"""Who is served. A stranger's update is dropped here, before anything of it is read or stored."""

import logging
from functools import lru_cache

from bot.telegram.updates import Update
from bot.wiring import Brain
from store import tokens, users

_log = logging.getLogger(__name__)


def prepare(brain: Brain, owner_telegram_id: int | None) -> str | None:
    """Gives a new pairing code, unless the owner is known. Earlier codes stop working."""
    with brain.writing(brain.owner_id) as scope:
        tokens.revoke_all(scope, "pair")
        if owner_telegram_id:
            users.attach_telegram(scope.connection, scope.user_id, owner_telegram_id)
        return None if users.get(scope.connection, scope.user_id).telegram_id else tokens.issue(scope, "pair")


def admit(brain: Brain, update: Update) -> int | None:
    """The user whose update it is. `/start` with the pairing code makes its sender one."""
    sender, code = update.sender_id, update.start_code
    if sender is None:
        return None
    with brain.database.read() as connection:
        if user := users.with_telegram_id(connection, sender):
            return user.id
        is_invited = code and tokens.holder(connection, "pair", code, brain.clock())
        is_paired = users.get(connection, brain.owner_id).telegram_id is not None
    if not code or not is_invited:
        _note_stranger(sender, is_paired)
        return None
    with brain.database.write() as connection:
        if user_id := tokens.redeem(connection, "pair", code, brain.clock()):
            users.attach_telegram(connection, user_id, sender)
    _log.info("Paired with Telegram id %d.", sender)
    return user_id


@lru_cache(maxsize=1024)
def _note_stranger(sender: int, is_paired: bool) -> None:
    mend = "" if is_paired else " If that is you, open the pairing link; a restart prints a new one."
    _log.info("Ignoring Telegram id %d, which is not the owner's.%s", sender, mend)
