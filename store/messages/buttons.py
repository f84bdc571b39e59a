"""A button is a stored action. Channels carry only its token, which fits Telegram's 64 bytes."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from store.db.scope import Scope
from store.db.tables import buttons
from store.messages.model import Button, Draft, Line, Message, Offer


@dataclass(frozen=True)
class PressedButton:
    action: str
    arguments: dict[str, Any]
    choice: str | None
    """Names the set of buttons of which only one may be pressed."""
    turn: int | None
    """The turn whose reply carries the button."""
    finding: str | None
    is_approval: bool
    """A model chose its arguments, perhaps out of outside text. Only such a button expires."""


def attach(scope: Scope, draft: Draft, choice: str | None = None) -> Message:
    """Store a draft's offers as buttons, and return the message that can be sent."""
    choice = choice or new_token()
    stored = []
    for offer in draft.offers:
        button = Button(label=offer.label, token=new_token(), typed=offer.typed, style=_style(offer))
        scope.insert(
            buttons,
            token=button.token,
            action=offer.action,
            arguments=offer.arguments,
            choice=button.token if offer.alone else choice if offer.once else None,
            spent=False,
            finding=offer.finding,
            expires_at=offer.lasts and scope.now + offer.lasts,
            turn=scope.turn,
            at=scope.now,
        )
        stored.append(button)
    lines = tuple(Line(text=line) if isinstance(line, str) else line for line in draft.lines)
    copied = {field.name for field in fields(Draft)} - {"lines", "offers"}
    return Message(lines=lines, buttons=tuple(stored), **{name: getattr(draft, name) for name in copied})


def _style(offer: Offer) -> Literal["success", "danger"] | None:
    verb = offer.label.partition(" ")[0].rstrip(",:")
    is_deleting = offer.action.partition(".")[2].startswith(("delete", "clear", "erase", "forget", "remove"))
    return "success" if verb == "Done" else "danger" if is_deleting or verb == "Delete" else None


def new_token() -> str:
    return secrets.token_urlsafe(12)


def find(scope: Scope, token: str) -> PressedButton | None:
    row = scope.rows(buttons, token=token).first()
    if row is None or (row.expires_at and row.expires_at <= scope.now):
        return None
    return PressedButton(row.action, row.arguments, row.choice, row.turn, row.finding, row.expires_at is not None)


def spend(scope: Scope, choice: str) -> bool:
    """Use up all the buttons of a choice. Return False if it had been made already."""
    unspent = scope.update(buttons, buttons.c.choice == choice, ~buttons.c.spent)
    return bool(scope.connection.execute(unspent.values(spent=True)).rowcount)


def spent(scope: Scope, tokens: Collection[str]) -> set[str]:
    query = scope.select(buttons, buttons.c.token.in_(tokens), buttons.c.spent)
    return set(scope.connection.scalars(query.with_only_columns(buttons.c.token)))


def prune(scope: Scope, before: datetime) -> None:
    scope.connection.execute(scope.delete(buttons, buttons.c.at < before))
