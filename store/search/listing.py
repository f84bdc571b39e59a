"""Filtered and paged listings of records. The database does both, so a page costs the same however many there are."""

import json
from collections import Counter
from typing import Any, ClassVar, TypeVar

from pydantic import ConfigDict, Field
from sqlalchemy import ColumnElement, Select, Table, Text, and_, cast, func

from store.changelog import changes
from store.db.scope import Scope
from store.patches import Id, Short
from store.records.base import Record
from store.search import index
from store.search.similarity import sort_key
from store.values import Internal, Value

R = TypeVar("R", bound=Record)

_MAX_SAMPLED, _MAX_PARTLY_TYPED = 2000, 300


class Filters(Value):
    """Which records of a kind to list, and in what order. By default, a field must equal the column of its name."""

    model_config = ConfigDict(extra="forbid")
    ALPHABETICAL_BY: ClassVar[str | None] = None
    """A column to sort by in the place of `order`, ignoring case and accents, which neither database does by itself."""

    def condition(self, scope: Scope, kind: type[Record], name: str, value: Any) -> ColumnElement[bool]:
        return kind.TABLE.c[name].__eq__(value)

    def order(self, table: Table) -> tuple[Any, ...]:
        return (table.c.id.desc(),)

    def query(self, scope: Scope, kind: type[Record]) -> Select[Any]:
        active = ((name, value) for name, value in self if value not in (None, "", ()))
        return scope.select(kind.TABLE, *(self.condition(scope, kind, name, value) for name, value in active))


class TextFilters(Filters):
    q: Short | None = Field(None, description="Words that it must hold.")

    def condition(self, scope: Scope, kind: type[Record], name: str, value: Any) -> ColumnElement[bool]:
        if name == "q":
            partly = [ref.id for ref in index.partly_typed(scope, value, [kind.KIND], _MAX_PARTLY_TYPED)]
            return kind.TABLE.c.id.in_(index.ids_with(scope, value, kind.KIND)) | kind.TABLE.c.id.in_(partly)
        return super().condition(scope, kind, name, value)


class SpaceFilter(Filters):
    space_id: Id | None = Field(None, description="A shared space that it must be in.")


class TagFilters(TextFilters):
    tag: Short | None = None
    tags: Internal[tuple[str, ...]] = ()

    def condition(self, scope: Scope, kind: type[Record], name: str, value: Any) -> ColumnElement[bool]:
        if name not in ("tag", "tags"):
            return super().condition(scope, kind, name, value)
        tags = value if name == "tags" else [value]
        quoted = (json.dumps(tag.lstrip("#").lower(), ensure_ascii=False) for tag in tags)
        return and_(*(cast(kind.TABLE.c.tags, Text).contains(tag, autoescape=True) for tag in quoted))


def page(scope: Scope, kind: type[R], filters: Filters, offset: int, limit: int) -> tuple[list[R], int]:
    """Return one page of records, and how many there are in all."""
    query, table = filters.query(scope, kind), kind.TABLE
    if filters.ALPHABETICAL_BY:
        rows = scope.connection.execute(query.with_only_columns(table.c[filters.ALPHABETICAL_BY], table.c.id))
        ids = [number for _, number in sorted((sort_key(name), number) for name, number in rows)]
        wanted = ids[offset : offset + limit]
        records = changes.load(scope, kind, scope.select(table, table.c.id.in_(wanted)))
        return sorted(records, key=lambda record: wanted.index(record.id)), len(ids)
    total = scope.connection.scalar(query.with_only_columns(func.count(table.c.id))) or 0
    return changes.load(scope, kind, query.order_by(*filters.order(table)).offset(offset).limit(limit)), total


def common_values(scope: Scope, kind: type[Record], field: str, limit: int) -> list[str]:
    """List the commonest values of a field, or tags, among the newest records: those worth offering as filters."""
    table, counts = kind.TABLE, Counter[str]()
    query = scope.select(table, table.c[field].is_not(None)).with_only_columns(table.c[field])
    for value in scope.connection.scalars(query.order_by(table.c.id.desc()).limit(_MAX_SAMPLED)):
        counts.update(value if isinstance(value, list) else [value])
    merged, spellings = Counter[str](), dict[str, str]()
    for value, count in counts.most_common():  # Filters ignore case, so each takes its commonest spelling.
        merged[spellings.setdefault(value.lower(), value)] += count
    return sorted((value for value, _ in merged.most_common(limit)), key=sort_key)
