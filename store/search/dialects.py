"""The search index's SQL for FTS5 and for PostgreSQL. Both split, fold and stem words alike."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Phrases = Sequence[Sequence[str]]

_MAX_INDEXED_CHARS = 300_000
"""Characters of one record in PostgreSQL, whose text vectors hold a megabyte at most."""


@dataclass(frozen=True)
class Dialect:
    insert: str
    matches: str
    best_first: str
    contains: str
    row_filter: str
    """Written so that the rows are looked for among the matches, rather than the query run for each row."""
    compact: str | None
    query: Callable[[Phrases, bool, int], str]
    """Of the phrases, whether all are needed, and the fewest letters of a word that also matches as a prefix."""
    normalize: Callable[[str], str]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _fts5_query(phrases: Phrases, every: bool, min_prefix: int) -> str:
    parts = (f'"{" ".join(phrase)}"{"*" * (len(phrase[-1]) >= min_prefix)}' for phrase in phrases)
    return (" AND " if every else " OR ").join(parts)


def fold(text: str) -> str:
    """Strip accents and split into words. PostgreSQL would keep accents, and take an address or path for one word."""
    decomposed = unicodedata.normalize("NFD", text[:_MAX_INDEXED_CHARS])
    plain = "".join(character for character in decomposed if not "\u0300" <= character <= "\u036f")
    return " ".join(word[:200] for word in words(unicodedata.normalize("NFC", plain).lower()))


def _postgres_query(phrases: Phrases, every: bool, min_prefix: int) -> str:
    parts = (f"('{fold(' '.join(phrase))}'{':*' * (len(phrase[-1]) >= min_prefix)})" for phrase in phrases)
    return (" & " if every else " | ").join(parts)


DIALECTS = {
    "sqlite": Dialect(
        insert="INSERT INTO search_index (rowid, user_id, label, body) VALUES (:row, :user, :label, :body)",
        matches="search_index MATCH :query",
        best_first="bm25(search_index, 3, 1)",
        contains="instr(lower(label || ' ' || body), lower(:substring))",
        row_filter="+rowid",
        compact="INSERT INTO search_index (search_index) VALUES ('optimize')",
        query=_fts5_query,
        normalize=lambda _: "",
    ),
    "postgresql": Dialect(
        insert="""INSERT INTO search_index (rowid, user_id, label, body, words) VALUES (:row, :user, :label, :body,
            setweight(to_tsvector('stems', :label_words), 'A') || setweight(to_tsvector('stems', :body_words), 'B'))""",
        matches="words @@ to_tsquery('stems', :query)",
        best_first="ts_rank(words, to_tsquery('stems', :query), 1) DESC",
        contains="strpos(lower(label || ' ' || body), lower(:substring)) > 0",
        row_filter="rowid",
        compact=None,
        query=_postgres_query,
        normalize=fold,
    ),
}
