"""The search index, which the change log keeps in step."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, TextClause, TextualSelect, column, text

from store.db.scope import Scope
from store.records.base import SEARCH_CODES, Record, Ref
from store.search import similarity
from store.search.dialects import DIALECTS, Dialect, fold, words
from store.spaces.shareable import space_of

_MAX_TERMS = 24
_MIN_PREFIX, _MIN_TYPED = 4, 3
"""A phrase's last word also matches as a prefix if it has so many letters; or, where nothing else does, so many."""
_LONGEST_ENDING = 5
"""The letters that stemming may have taken off a word that is being typed."""
_MOST_CHECKED = 5000
_PHONE = re.compile(r"\+?[0-9 ().-]{5,}")
_PHONE_DIGITS = 9
"""The last of a number, which are the same with a country's code or a trunk 0 in front."""


@lru_cache(maxsize=256)
def _sql(statement: str) -> TextClause:
    return text(statement)


def _dialect(connection: Connection) -> Dialect:
    return DIALECTS[connection.dialect.name]


def _rowid(scope: Scope, ref: Ref) -> int:
    return ref.id * SEARCH_CODES + scope.kinds.codes[ref.kind]


def _ref(scope: Scope, rowid: int) -> Ref:
    return Ref(kind=scope.kinds.by_code[rowid % SEARCH_CODES], id=rowid // SEARCH_CODES)


def _indexed_text(record: Record | None) -> tuple[str, str] | None:
    return None if record is None or record.SEARCH_CODE is None else (record.label, record.body)


def put(connection: Connection, rows: Sequence[Sequence[object]]) -> None:
    """Insert rows into the index. Each is a rowid, a user id, a label and a body."""
    dialect = _dialect(connection)
    values = [
        {
            "row": row,
            "user": user,
            "label": label,
            "body": body,
            "label_words": dialect.normalize(str(label)),
            "body_words": dialect.normalize(str(body)),
        }
        for row, user, label, body in rows
    ]
    connection.execute(_sql(dialect.insert), values)


def update(scope: Scope, versions: Sequence[tuple[Record | None, Record | None]]) -> None:
    """Take in some changes, each a record as it was and as it is."""
    rows = []
    for before, after in versions:
        record, old, new = after or before, _indexed_text(before), _indexed_text(after)
        if record and (old or new) and (old != new or space_of(before) != space_of(after)):
            rowid = _rowid(scope, record.ref)
            if old:
                scope.run(_sql("DELETE FROM search_index WHERE rowid = :row"), row=rowid)
            rows += [(rowid, space_of(after) or scope.user_id, *new)] if new else []
    if rows:
        put(scope.connection, rows)


def clear(scope: Scope) -> None:
    scope.run(_sql("DELETE FROM search_index WHERE user_id = :user"))
    compact(scope)


def compact(scope: Scope) -> None:
    """Merge the index's segments. Until then, FTS5 still holds the words of what was deleted."""
    if statement := _dialect(scope.connection).compact:
        scope.connection.execute(_sql(statement))


def _query(scope: Scope, terms: Sequence[str], *, every: bool = True) -> str:
    """Build a full-text query. A term is only ever text, whatever punctuation it holds."""
    return _dialect(scope.connection).query(list(filter(None, map(words, terms[:_MAX_TERMS]))), every, _MIN_PREFIX)


def _is_visible(scope: Scope) -> str:
    return f"user_id IN ({', '.join(map(str, scope.owner_ids))})"


def _of_kinds(scope: Scope, kinds: Collection[str]) -> str:
    codes = ", ".join(str(scope.kinds.codes[kind]) for kind in kinds)
    return f"rowid % {SEARCH_CODES} IN ({codes}) AND {_is_visible(scope)}"


def _find(scope: Scope, where: str, limit: int, **values: str) -> list[Ref]:
    rows = scope.run(_sql(f"SELECT rowid FROM search_index WHERE {where} LIMIT :limit"), limit=limit, **values)
    return [_ref(scope, row) for row in rows.scalars()]


def matching(scope: Scope, terms: Sequence[str], kinds: Collection[str], limit: int, *, every: bool) -> list[Ref]:
    """Find the records with all the terms, or with any, best first."""
    dialect, query = _dialect(scope.connection), _query(scope, terms, every=every)
    where = f"{dialect.matches} AND {_of_kinds(scope, kinds)} ORDER BY {dialect.best_first}, rowid DESC"
    return _find(scope, where, limit, query=query) if query else []


def containing(scope: Scope, substring: str, kinds: Collection[str], limit: int) -> list[Ref]:
    """Find what is not indexed as words: punctuation, emoji, the middle of a number, a script with no spaces."""
    where = f"{_of_kinds(scope, kinds)} AND {_dialect(scope.connection).contains} ORDER BY rowid DESC"
    return _find(scope, where, limit, substring=substring)


def partly_typed(scope: Scope, search: str, kinds: Collection[str], limit: int) -> list[Ref]:
    """Find a phone number however it is spaced, or words by their beginnings, which the index of stems can miss."""
    if _PHONE.fullmatch(search) and len(digits := re.sub(r"\D", "", search).lstrip("0")) >= _MIN_TYPED:
        return containing(scope, digits[-_PHONE_DIGITS:], kinds, limit)
    typed, dialect = fold(search).split()[:_MAX_TERMS], _dialect(scope.connection)
    beginnings = [[word[: max(_MIN_TYPED, len(word) - _LONGEST_ENDING)]] for word in typed if len(word) >= _MIN_TYPED]
    if not beginnings:
        return []
    sql = f"SELECT rowid, label, body FROM search_index WHERE {dialect.matches} AND {_of_kinds(scope, kinds)}"
    rows: Any = scope.run(
        _sql(f"{sql} ORDER BY rowid DESC LIMIT :limit"), query=dialect.query(beginnings, True, _MIN_TYPED), limit=limit
    )
    texts = ((row, f" {fold(f'{label} {body}'[:_MOST_CHECKED])}") for row, label, body in rows)
    return [_ref(scope, row) for row, text in texts if all(f" {word}" in text for word in typed)]


def resembling(scope: Scope, label: str) -> list[Ref]:
    return matching(scope, similarity.keywords(label), scope.kinds.codes, _MAX_TERMS, every=False)


def count_matches(scope: Scope, term: str, limit: int) -> int:
    """Count the user's records that have a term, no further than `limit`."""
    if not (query := _query(scope, [term])):
        return 0
    where = f"{_dialect(scope.connection).matches} AND {_is_visible(scope)}"
    matches = f"SELECT 1 FROM search_index WHERE {where} LIMIT :limit"
    return int(scope.run(_sql(f"SELECT count(*) FROM ({matches}) AS found"), query=query, limit=limit).scalar_one())


def with_term(scope: Scope, refs: Sequence[Ref], term: str) -> list[Ref]:
    """Return those of the records that have a term."""
    dialect, rows = _dialect(scope.connection), {_rowid(scope, ref): ref for ref in refs}
    rowids = ", ".join(map(str, rows))
    sql = f"SELECT rowid FROM search_index WHERE {dialect.matches} AND {dialect.row_filter} IN ({rowids})"
    return [rows[row] for row in scope.run(text(sql), query=_query(scope, [term])).scalars()] if rows else []


def existing(scope: Scope, refs: Sequence[Ref]) -> set[Ref]:
    """Return those of the records that are in the index, and so have not been deleted."""
    rows = {_rowid(scope, ref): ref for ref in refs}
    sql = f"SELECT rowid FROM search_index WHERE rowid IN ({', '.join(map(str, rows))}) AND {_is_visible(scope)}"
    return {rows[row] for row in scope.run(text(sql)).scalars()} if rows else set()


def has_all_terms(scope: Scope, ref: Ref, terms: Sequence[str]) -> bool:
    matches = _dialect(scope.connection).matches
    sql = f"SELECT 1 FROM search_index WHERE {matches} AND rowid = :row AND {_is_visible(scope)}"
    query = _query(scope, terms)
    return bool(query) and scope.run(_sql(sql), query=query, row=_rowid(scope, ref)).first() is not None


def ids_with(scope: Scope, search: str, kind: str) -> TextualSelect:
    """Build a subquery for the ids of the records of a kind that have all the words of a search."""
    dialect, query = _dialect(scope.connection), _query(scope, search.split())
    conditions, values = [], {}
    if query:
        conditions.append(dialect.matches)
        values["query"] = query
    if not (query and search.isascii()):
        conditions.append(dialect.contains)
        values["substring"] = search
    select_ids = f"SELECT rowid / {SEARCH_CODES} AS id FROM search_index"
    sql = " UNION ".join(f"{select_ids} WHERE {condition} AND {_of_kinds(scope, [kind])}" for condition in conditions)
    return text(sql).bindparams(**values).columns(column("id"))
