"""Removes every mention of a name from the change log, old messages, notices and derived data."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Row, Table, Text, cast, func, or_

from store.changelog import changes
from store.db import tables
from store.db.scope import Scope
from store.messages.model import Incoming
from store.records import plugin_entries
from store.records.base import Ref
from store.search import index

_TEXT_COLUMNS = {
    tables.outbox: ("message",),
    tables.notices: ("message", "grounds", "title"),
    tables.buttons: ("arguments",),
    tables.findings: ("finding",),
    tables.questions: ("question",),
    tables.summaries: ("text",),
    tables.refusals: ("reason",),
    tables.relations: ("subject", "object"),
    tables.effects: ("effect",),
}


def _all_text(value: object) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_all_text, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def scrub(scope: Scope, names: Sequence[str], is_named_in: Callable[[str], bool]) -> None:
    def rows(table: Table, *columns: str) -> list[Row[Any]]:
        texts = [func.lower(cast(table.c[column], Text)) for column in columns]
        query = scope.select(table, or_(*(text.contains(func.lower(name)) for text in texts for name in names)))
        candidates = scope.connection.execute(query).all()
        return [row for row in candidates if is_named_in(_all_text([getattr(row, column) for column in columns]))]

    for ref in {Ref(kind=row.kind, id=row.record_id) for row in rows(tables.changes, "before", "after")}:
        changes.clear_history(scope, ref)
    for row in rows(tables.inbox, "incoming"):  # The row stays, since its key keeps the message from being taken twice.
        if row.status != "pending":
            scope.update_rows(tables.inbox, {"id": row.id}, incoming=Incoming(sent_at=row.at), error=None)
    for row in rows(tables.sync_mappings, "base"):
        if changes.get_by_ref(scope, Ref(kind=row.kind, id=row.record_id)) is None:
            scope.update_rows(tables.sync_mappings, {"id": row.id}, base=None)
    for row in rows(plugin_entries.TABLE, "value"):
        if row.section == "data":
            scope.connection.execute(scope.delete(plugin_entries.TABLE, plugin_entries.TABLE.c.id == row.id))
    for table, columns in _TEXT_COLUMNS.items():
        for row in rows(table, *columns):
            if table is tables.notices:
                scope.connection.execute(scope.delete(tables.outbox, tables.outbox.c.notice_id == row.id))
            if table is not tables.effects or row.status not in ("pending", "sending"):
                scope.connection.execute(scope.delete(table, table.c.id == row.id))
    index.compact(scope)
