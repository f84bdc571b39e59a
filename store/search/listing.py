"""Filtered and paged listings of records. The database does both, so a page costs the same however many there are."""

import json
from collections import Counter
from typing import Any, TypeVar

from pydantic import ConfigDict, Field
from sqlalchemy import ColumnElement, Select, Table, Text, and_, cast, func

from store.changelog import changes
from store.db.scope import Scope
from store.patches import Id, Short
from store.records.base import Record
from store.search import index
from store.values import Internal, Value

R = TypeVar("R", bound=Record)

_MAX_SAMPLED = 2000


class Filters(Value):
    """Which records of a kind to list, and in what order. By default, a field must equal the column of its name."""

    model_config = ConfigDict(extra="forbid")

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
            return kind.TABLE.c.id.in_(index.ids_with(scope, value, kind.KIND))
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
    total = scope.connection.scalar(query.with_only_columns(func.count(table.c.id))) or 0
    return changes.load(scope, kind, query.order_by(*filters.order(table)).offset(offset).limit(limit)), total


def common_values(scope: Scope, kind: type[Record], field: str, limit: int) -> list[str]:
    """List the commonest values of a field, or tags, among the newest records: those worth offering as filters."""
    table, counts = kind.TABLE, Counter[str]()
    query = scope.select(table, table.c[field].is_not(None)).with_only_columns(table.c[field])
    for value in scope.connection.scalars(query.order_by(table.c.id.desc()).limit(_MAX_SAMPLED)):
        counts.update(value if isinstance(value, list) else [value])
    return sorted(value for value, _ in counts.most_common(limit))
