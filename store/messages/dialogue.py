"""The conversation history for a model. Outside text is left out, so that it cannot linger and act later."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from store.changelog import outside
from store.db.scope import Scope
from store.db.tables import inbox, model_calls, outbox, summaries
from store.messages.model import Incoming, Message

_MAX_CHARS = 600
_WITHHELD = "[an answer that showed outside text]"


@dataclass(frozen=True)
class Exchange:
    turn: int
    asked: str
    answered: str


@dataclass(frozen=True)
class Summary:
    text: str = ""
    last_turn: int = 0


def _truncate(text: str) -> str:
    return text if len(text) <= _MAX_CHARS else f"{text[:_MAX_CHARS]}…"


def _exchanges(scope: Scope, limit: int, *where: ColumnElement[bool]) -> list[Exchange]:
    query = scope.select(outbox, *where).join(inbox, inbox.c.id == outbox.c.turn).add_columns(inbox.c.incoming)
    rows = scope.connection.execute(query.order_by(outbox.c.id.desc()).limit(limit))
    pairs = [(row.turn, Incoming.model_validate(row.incoming), Message.model_validate(row.message)) for row in rows]
    outside_refs, exchanges = outside.among(scope, (ref for _, _, reply in pairs for ref in reply.about)), []
    for turn, incoming, reply in reversed(pairs):
        if incoming.speaker_id != scope.speaker_id:  # In a group, another member's words are outside text.
            continue
        if incoming.kind in ("text", "edit") and incoming.text and not reply.answers_pasted:
            asked = _truncate(incoming.text)
        else:
            asked = "[tapped a button]" if incoming.kind == "press" else "[shared something]"
        is_withheld = reply.outside or reply.secret or reply.brief or outside_refs.intersection(reply.about)
        exchanges.append(Exchange(turn, asked, _WITHHELD if is_withheld else _truncate(reply.text)))
    return exchanges


def latest(scope: Scope, since: datetime, limit: int) -> list[Exchange]:
    """List the last exchanges since a moment, oldest first."""
    return _exchanges(scope, limit, outbox.c.at >= since)


def unsummarised(scope: Scope, limit: int) -> list[Exchange]:
    """List the exchanges with a model since the summary. The rest are in the records, and no model need see them."""
    calls = model_calls.c
    turns = select(calls.turn).where(
        calls.user_id == scope.user_id, calls.role == "chat", calls.turn > get_summary(scope).last_turn
    )
    return _exchanges(scope, limit, outbox.c.turn.in_(turns))


def get_summary(scope: Scope) -> Summary:
    row = scope.rows(summaries).first()
    return Summary(row.text, row.last_turn) if row else Summary()


def save_summary(scope: Scope, summary: Summary) -> None:
    scope.put(summaries, {}, text=summary.text, last_turn=summary.last_turn)
