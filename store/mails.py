"""Recent mail, as far as we keep it."""

from datetime import datetime

from store import changes
from store.records import Mail
from store.scope import Scope
from store.tables import mails


def keep(scope: Scope, mail: Mail) -> Mail:
    known = changes.every(scope, Mail, account_id=mail.account_id, key=mail.key)
    return changes.save(scope, mail.but(id=known[0].id) if known else mail)


def keys(scope: Scope, account_id: int) -> set[str]:
    return {row.key for row in scope.rows(mails, account_id=account_id)}


def prune(scope: Scope, before: datetime) -> None:
    for mail in changes.load(scope, Mail, scope.select(mails, mails.c.at < before)):
        changes.erase(scope, mail)
