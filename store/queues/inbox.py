"""Messages received. A row is committed before its sender is told that we have it, and its id names the turn."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, func, or_, select

from store.db import locking
from store.db.scope import Scope, user_select
from store.db.tables import inbox
from store.messages.model import Incoming
from store.records.base import Channel

LEASE = timedelta(seconds=60)
_PREVIOUS = (
    user_select(inbox, inbox.c.channel == bindparam("channel"), inbox.c.id < bindparam("id"))
    .order_by(inbox.c.id.desc())
    .limit(bindparam("limit"))
)
_OLDEST = select(func.min(inbox.c.id)).where(inbox.c.channel == bindparam("channel"), inbox.c.status == "pending")
_NEXT = (
    inbox.select()
    .where(inbox.c.id.in_(_OLDEST.group_by(inbox.c.user_id)), inbox.c.status.concat("") == "pending")
    .where(or_(inbox.c.leased_until.is_(None), inbox.c.leased_until <= bindparam("now")))
    .order_by(inbox.c.id)
    .limit(1)
)
_TO_CLAIM = _NEXT.with_for_update(skip_locked=True)
_UPDATE = inbox.update().where(inbox.c.id == bindparam("entry"))
_BY_KEY = select(inbox.c.id, inbox.c.incoming).where(
    inbox.c.channel == bindparam("channel"), inbox.c.key == bindparam("key")
)


@dataclass(frozen=True)
class InboxEntry:
    id: int
    user_id: int
    channel: Channel
    incoming: Incoming
    attempts: int = 1

    @property
    def sent_at(self) -> datetime:
        """When the user spoke, or for an edit, when they edited."""
        return self.incoming.edited_at or self.incoming.sent_at

    @property
    def actor_id(self) -> int:
        """The user who sent it, who in a group is the member who spoke."""
        return self.incoming.speaker_id or self.user_id

    def scope(self, connection: Connection, now: datetime) -> Scope:
        """Return the view in which its turn acts."""
        return Scope(
            connection,
            self.user_id,
            now,
            origin="user",
            turn=self.id,
            spoken_at=self.sent_at,
            speaker_id=self.incoming.speaker_id,
        )


def add(
    scope: Scope,
    channel: Channel,
    incoming: Incoming,
    *,
    key: str | None = None,
    may_be_reused: bool = False,
    leased: bool = False,
) -> InboxEntry | None:
    """Store a message. Return None if it is here already under the channel's `key`.

    If keys `may_be_reused`, as Telegram's are after its numbers restart, it must also be the same message.
    """
    if known := scope.connection.execute(_BY_KEY, {"channel": channel, "key": key}).first() if key else None:
        if not may_be_reused or _is_same(Incoming.model_validate(known.incoming), incoming):
            return None
        scope.connection.execute(_UPDATE, {"entry": known.id, "key": f"{key} before {known.id}"})
    entry_id = scope.insert(
        inbox,
        channel=channel,
        key=key,
        message_id=None if incoming.kind == "press" else incoming.message_id,
        incoming=incoming,
        status="pending",
        attempts=int(leased),
        leased_until=scope.now + LEASE if leased else None,
        at=scope.now,
    )
    return InboxEntry(entry_id, scope.user_id, channel, incoming)


def _is_same(stored: Incoming, incoming: Incoming) -> bool:
    """Times are left out, since a message that has just come is given our own. So is a transcript."""
    is_same_message = stored.message_id == incoming.message_id and (stored.kind == "edit") == (incoming.kind == "edit")
    return is_same_message and (incoming.kind not in ("press", "edit") or stored.text == incoming.text)


def attempts_at_next(connection: Connection, channel: Channel, now: datetime) -> int | None:
    """Return how often the message that `claim` would take has been tried, or None if there is none."""
    row = connection.execute(_NEXT, {"channel": channel, "now": now}).first()
    return row.attempts if row else None


def claim(connection: Connection, channel: Channel, now: datetime, *, if_new: bool = False) -> InboxEntry | None:
    """Lease the oldest message that nobody holds and whose user has no earlier one unfinished."""
    row = connection.execute(_TO_CLAIM, {"channel": channel, "now": now}).first()
    if row is None or (if_new and row.attempts):
        return None
    lease = {"leased_until": now + LEASE, "attempts": row.attempts + 1, "holder": locking.server_id(connection)}
    connection.execute(_UPDATE, {"entry": row.id, **lease})
    return InboxEntry(row.id, row.user_id, channel, Incoming.model_validate(row.incoming), row.attempts + 1)


def finish(scope: Scope, entry: InboxEntry, error: str | None = None) -> bool:
    """Mark a message done or failed. Return False if another process has finished it since our lease ran out."""
    outcome = {"status": "failed" if error else "done", "error": error, "leased_until": None}
    return bool(scope.update_rows(inbox, {"id": entry.id, "status": "pending"}, **outcome))


def extend_lease(scope: Scope, entry: InboxEntry, longer_by: timedelta) -> bool:
    """Extend our lease through a wait. Return False if another process has finished the message."""
    until = scope.now + longer_by + LEASE
    return bool(scope.update_rows(inbox, {"id": entry.id, "status": "pending"}, leased_until=until))


def save_incoming(scope: Scope, entry: InboxEntry) -> None:
    scope.update_rows(inbox, {"id": entry.id}, incoming=entry.incoming)


def merge_album(scope: Scope, entry: InboxEntry) -> InboxEntry:
    """Fold the waiting messages of an entry's album into it. Their rows stay, so that none is taken twice."""
    incoming = entry.incoming
    for row in scope.rows(inbox, channel=entry.channel, status="pending").all():
        other = Incoming.model_validate(row.incoming)
        if row.id > entry.id and (other.album, other.kind) == (incoming.album, incoming.kind):
            text = "\n".join(filter(None, (incoming.text, other.text)))
            incoming = incoming.but(text=text, rest_of_album=(*incoming.rest_of_album, other.shared))
            scope.update_rows(inbox, {"id": row.id}, status="done", origin=entry.id)
    save_incoming(scope, merged := replace(entry, incoming=incoming))
    return merged


def release_all(connection: Connection, channel: Channel) -> None:
    held = inbox.update().where(inbox.c.channel == channel, inbox.c.status == "pending")
    connection.execute(held.values(leased_until=None))


def earlier_versions(scope: Scope, entry: InboxEntry) -> list[InboxEntry]:
    """List the message that `entry` edits, and the edits between, newest first."""
    same_message = (inbox.c.channel == entry.channel, inbox.c.message_id == entry.incoming.message_id)
    query = scope.select(inbox, *same_message, inbox.c.id < entry.id)
    rows = scope.connection.execute(query.order_by(inbox.c.id.desc()))
    return [InboxEntry(row.id, row.user_id, entry.channel, Incoming.model_validate(row.incoming)) for row in rows]


def set_origin(scope: Scope, entry: InboxEntry, asked_in: int) -> None:
    """Tie an answer to the message that began the exchange, so that an edit of that one finds what came of it."""
    question_row = scope.rows(inbox, id=asked_in).first()
    scope.update_rows(inbox, {"id": entry.id}, origin=(question_row and question_row.origin) or asked_in)


def turns_with_answers(scope: Scope, turns: Collection[int]) -> list[int]:
    query = scope.select(inbox, inbox.c.origin.in_(turns)).with_only_columns(inbox.c.id)
    return sorted({*turns, *scope.connection.scalars(query)})


def previous_entries(scope: Scope, entry: InboxEntry, limit: int) -> list[InboxEntry]:
    """List the user's previous messages on the same channel, newest first."""
    rows = scope.run(_PREVIOUS, channel=entry.channel, id=entry.id, limit=limit)
    return [InboxEntry(row.id, row.user_id, entry.channel, Incoming.model_validate(row.incoming)) for row in rows]


def original_message(scope: Scope, turn: int) -> Incoming | None:
    """Return a turn's message or, if that answered a question of ours, the message that led to the question."""
    row = scope.rows(inbox, id=turn).first()
    row = scope.rows(inbox, id=row.origin).first() if row and row.origin else row
    return Incoming.model_validate(row.incoming) if row else None


def turn_for_message(scope: Scope, channel: Channel, message_id: str) -> int | None:
    query = scope.select(inbox, inbox.c.channel == channel, inbox.c.message_id == message_id)
    turn: int | None = scope.connection.scalar(query.with_only_columns(func.max(inbox.c.id)))
    return turn


def turns_by_key(scope: Scope, channel: Channel, prefix: str) -> list[int]:
    query = scope.select(inbox, inbox.c.channel == channel, inbox.c.key.startswith(prefix, autoescape=True))
    return list(scope.connection.scalars(query.with_only_columns(inbox.c.id)))


def failures(scope: Scope) -> list[tuple[int, str]]:
    """List the id and error of each message that could not be handled."""
    rows = scope.connection.execute(scope.select(inbox, inbox.c.status == "failed").order_by(inbox.c.id))
    return [(row.id, row.error) for row in rows]


def prune(scope: Scope, before: datetime) -> None:
    scope.connection.execute(scope.delete(inbox, inbox.c.status == "done", inbox.c.at < before))
