"""Copies all that one database holds into another with the same schema, whichever kind each is."""

from sqlalchemy import JSON, Connection, MetaData, Table, func, select, text

import migrations
from store.db.engine import Database
from store.errors import UserError
from store.search import index

_BATCH_SIZE = 1000
_LARGE_BATCH_SIZES = {"blobs": 1, "files": 50}
"""For the tables whose rows are large."""


def _reflect_tables(connection: Connection) -> list[Table]:
    """Read the tables from the database itself, since its schema may be an older one."""
    schema = MetaData()
    schema.reflect(
        connection, only=lambda name, _: name != "alembic_version" and migrations.is_declared(name, "table", None)
    )
    for column in (column for table in schema.tables.values() for column in table.c if isinstance(column.type, JSON)):
        column.type = JSON(none_as_null=True)
    return schema.sorted_tables


def _last_id(connection: Connection, table: Table) -> int:
    """Return the highest id that a table ever gave. Were one reused, an old button could reach a new record."""
    if connection.dialect.name == "sqlite":
        sql = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    last_issued = connection.scalar(text(sql), {"name": table.name}) or 0
    return max(last_issued, connection.scalar(select(func.max(table.c.id))) or 0)


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    values = {"name": table.name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        sql = "SELECT setval(pg_get_serial_sequence(:name, 'id'), greatest(:last, 1), :last > 0)"
        connection.execute(text(sql), values)


def copy(source: Database, target: Database) -> int:
    """Replace all that is in the target, in one transaction. Return the number of rows."""
    total = 0
    with source.read() as reader, target.write() as writer:
        target_tables = {table.name: table for table in _reflect_tables(writer)}
        writer.execute(target_tables["users"].delete())
        for table in _reflect_tables(reader):
            expected = reader.scalar(select(func.count(table.c.id))) or 0
            size = _LARGE_BATCH_SIZES.get(table.name, _BATCH_SIZE)
            for start in range(0, _last_id(reader, table) + 1, size) if expected else ():
                query = table.select().where(table.c.id.between(start, start + size - 1))
                if batch := reader.execute(query).mappings().all():
                    writer.execute(target_tables[table.name].insert(), [dict(row) for row in batch])
            if writer.scalar(select(func.count(target_tables[table.name].c.id))) != expected:
                raise UserError(f"Not all of {table.name} could be copied, so nothing was changed.")
            _set_last_id(writer, target_tables[table.name], _last_id(reader, table))
            total += expected
        writer.execute(text("DELETE FROM search_index"))
        index_rows = reader.execute(text("SELECT rowid, user_id, label, body FROM search_index"))
        for indexed in index_rows.partitions(_BATCH_SIZE):
            index.put(writer, indexed)
    return total
