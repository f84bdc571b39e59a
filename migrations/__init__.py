"""The schema's history. A released migration is never edited. Private: see docs/architecture.md."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """Oldest first, read from the file names so that an up-to-date start need not import Alembic."""
    return sorted(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def is_declared(name: str | None, kind: str, _parents: object) -> bool:
    """The search index is a virtual table with shadow tables, and the vectors are made on need."""
    return not (kind == "table" and (name or "").startswith(("search_index", "vector")))


def configuration(connection: Connection, tables: MetaData) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "tables": tables})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def upgrade(connection: Connection, tables: MetaData, to: str = "head") -> None:
    """Runs inside the caller's transaction."""
    from alembic import command

    command.upgrade(configuration(connection, tables), to)
