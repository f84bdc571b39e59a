"""The search index: an FTS5 table that the change log keeps in step. All that is particular to FTS5 is here."""

import re
from collections.abc import Collection, Sequence

from sqlalchemy import TextualSelect, column, text

from store import likeness
from store.records import Record, Ref
from store.scope import Scope

_KINDS = ("tasks", "reminders", "events", "notes", "people", "links", "briefs", "mails", "captures", "predictions")
"""A row's number is its record's id times `_SPREAD`, plus its kind's place here. So only append."""
_SPREAD = 64
_MOST_TERMS = 24

_CONTAINS = "instr(lower(label || ' ' || body), lower(:piece))"
_MATCHES = "SELECT rowid FROM search_index WHERE search_index MATCH :query"
_DELETE = text("DELETE FROM search_index WHERE rowid = :row AND user_id = :user")
_HAS_ALL = text("SELECT 1 FROM search_index WHERE search_index MATCH :query AND rowid = :row AND user_id = :user")
_INSERT = text("INSERT INTO search_index (rowid, user_id, label, body) VALUES (:row, :user, :label, :body)")


def _words(record: Record | None) -> tuple[str, str] | None:
    return None if record is None or record.body is None else (record.label, record.body)


def update(scope: Scope, before: Record | None, after: Record | None) -> None:
    record, old, new = after or before, _words(before), _words(after)
    if record is None or old == new:
        return
    key = {"row": record.id * _SPREAD + _KINDS.index(record.KIND), "user": scope.user_id}
    if old:
        scope.connection.execute(_DELETE, key)
    if new:
        scope.connection.execute(_INSERT, {**key, "label": new[0], "body": new[1]})


def _query(terms: Sequence[str], *, every: bool) -> str:
    """A term is only ever text, whatever marks it holds."""
    phrases = []
    for term in terms[:_MOST_TERMS]:
        if words := re.findall(r"[^\W_]+", term):
            phrases.append(f'"{" ".join(words)}"{"*" if len(words[-1]) > 3 else ""}')
    return (" AND " if every else " OR ").join(phrases)


def matching(scope: Scope, terms: Sequence[str], kinds: Collection[str], limit: int, *, every: bool) -> list[Ref]:
    """Those with all the terms, or with any, best first."""
    query, best_first = _query(terms, every=every), "bm25(search_index, 3, 1), rowid DESC"
    return _find(scope, "search_index MATCH :query", best_first, query, kinds, limit) if query else []


def rarity(scope: Scope, term: str, most: int) -> int:
    """How many of the user's records have it, counting no further than `most`."""
    query = _query([term], every=True)
    counting = (
        "SELECT count(*) FROM (SELECT 1 FROM search_index WHERE search_index MATCH :query AND user_id = :user "
        "LIMIT :most)"
    )
    return int(scope.run(text(counting), query=query, most=most).scalar_one()) if query else 0


def among(scope: Scope, refs: Sequence[Ref], term: str) -> list[Ref]:
    """Those of them that have it."""
    rows = {ref.id * _SPREAD + _KINDS.index(ref.kind): ref for ref in refs}
    asked = text(
        f"SELECT rowid FROM search_index WHERE search_index MATCH :query AND +rowid IN ({', '.join(map(str, rows))})"
    )
    return [rows[row] for row in scope.connection.scalars(asked, {"query": _query([term], every=True)})] if rows else []


def compact(scope: Scope) -> None:
    """Until its pieces are merged, the index still holds the words of what was deleted."""
    scope.connection.execute(text("INSERT INTO search_index (search_index) VALUES ('optimize')"))


def resembling(scope: Scope, label: str) -> list[Ref]:
    return matching(scope, likeness.telling(label), _KINDS, _MOST_TERMS, every=False)


def ids_with(scope: Scope, words: str, kind: str) -> TextualSelect:
    """A subquery for the records of a kind that have all the words."""
    query = _query(words.split(), every=True)
    test = "search_index MATCH :query" if query and words.isascii() else f"({_CONTAINS} OR rowid IN ({_MATCHES}))"
    wanted = f"{test} AND user_id = :owner AND rowid % {_SPREAD} = {_KINDS.index(kind)}"
    values = {"query": query or '""', "owner": scope.user_id} | ({"piece": words} if ":piece" in test else {})
    return (
        text(f"SELECT rowid / {_SPREAD} AS id FROM search_index WHERE {wanted}")
        .bindparams(**values)
        .columns(column("id"))
    )


def has_all(scope: Scope, ref: Ref, terms: Sequence[str]) -> bool:
    query = _query(terms, every=True)
    wanted = {"query": query, "row": ref.id * _SPREAD + _KINDS.index(ref.kind), "user": scope.user_id}
    return bool(query) and scope.connection.execute(_HAS_ALL, wanted).first() is not None


def containing(scope: Scope, piece: str, kinds: Collection[str], limit: int) -> list[Ref]:
    """For what the index does not see as words: marks, emoji, the middle of a number, a script with no spaces."""
    return _find(scope, "instr(lower(label || ' ' || body), lower(:query))", "rowid DESC", piece, kinds, limit)


def _find(scope: Scope, test: str, order: str, query: str, kinds: Collection[str], limit: int) -> list[Ref]:
    places = ", ".join(str(_KINDS.index(kind)) for kind in kinds)
    wanted = f"{test} AND user_id = :user AND rowid % {_SPREAD} IN ({places})"
    statement = text(f"SELECT rowid FROM search_index WHERE {wanted} ORDER BY {order} LIMIT :limit")
    rows = scope.connection.scalars(statement, {"query": query, "user": scope.user_id, "limit": limit})
    return [Ref(kind=_KINDS[row % _SPREAD], id=row // _SPREAD) for row in rows]
