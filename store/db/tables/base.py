"""What every table is built from."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    false,
)
from sqlalchemy.schema import SchemaItem


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is not None and value.tzinfo is None:
            raise ValueError("a wall time was given where an instant is needed")
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Json = JSON(none_as_null=True)


def required(name: str, column_type: Any) -> Column[Any]:
    return Column(name, column_type, nullable=False)


def user_table(name: str, *items: SchemaItem, metadata: MetaData = metadata) -> Table:
    """Define a table whose rows belong to a user. Ids are never reused, so an old button can't reach a new record."""
    owner = Column("user_id", Integer, ForeignKey(users.c.id, ondelete="CASCADE"), nullable=False)
    return Table(name, metadata, Column("id", Integer, primary_key=True), owner, *items, sqlite_autoincrement=True)


def shareable_table(name: str, *items: SchemaItem, is_assignable: bool = False) -> Table:
    """Define a table whose rows may be in a shared space. Such a row has the space as its `user_id` too."""
    columns: list[Column[Any]] = [Column("space_id", Integer), Column("added_by", Integer)]
    if is_assignable:
        rotation = Column("rotation", Json, nullable=False, server_default="[]")
        columns += [Column("assignee", Integer), rotation, Column("done_by", Integer)]
    return user_table(name, *columns, *items)


def is_shareable(table: Table) -> bool:
    return "added_by" in table.c


users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    required("role", Text),
    Column("telegram_id", BigInteger, unique=True),
    required("last_change", Integer),
    required("created_at", Instant),
    Column("name", Text),
    Column("last_name", Text),
    Column("username", Text),
    Column("is_sharing", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)
