"""`secondbrain backup`, `restore` and `move-to-postgres`"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from store.errors import Problem


def backup(
    file: Annotated[Path | None, typer.Argument(help="Left out, it goes in the data folder's backups.")] = None,
) -> None:
    """Save everything, for all users, in one file. Safe while the server runs."""
    from bot import backups, settings, wiring

    chosen = settings.load()
    with wiring.opened(chosen) as brain:
        if file is None:
            file = backups.keep(brain.database, chosen.home, "manual", brain.clock())
        else:
            file = file / f"second-brain-{brain.clock():%Y-%m-%d-%H%M%S}.zip" if file.is_dir() else file
            if file.suffix.lower() != ".zip" or not file.parent.is_dir():
                raise Problem(f"Cannot write a backup to {file}. Name a folder that exists, or a .zip file in one.")
            if file.exists() and not backups.is_one(file):
                raise Problem(f"{file} exists and is not a backup, so it was left alone. Choose another name.")
            backups.make(brain.database, chosen.home, file)
    print(file)


def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` made.")]) -> None:
    """Put a backup in the place of all that is stored, which is itself backed up first. Stop the server first."""
    from bot import backups, settings, wiring

    chosen = settings.load()
    with closing(wiring.database_of(chosen)) as database, wiring.no_server(chosen, database):
        former = backups.restore(file, database, chosen.home, wiring.system_clock())
    print(f"Restored {file}." + (f" What was there is in {former}." if former else ""))
    print("Everyone is signed out of the page. Any user whom you have removed since that backup is back: see /users.")


def move_to_postgres() -> None:
    """Copy everything from the SQLite file to the empty PostgreSQL database that DATABASE_URL names."""
    from bot import backups, settings, wiring
    from store import copying, schema, users

    chosen = settings.load()
    local = replace(chosen, database_url=None)
    if chosen.database_url is None or not (chosen.home / backups.DATABASE_FILE).exists():
        raise Problem(f"This needs DATABASE_URL to be set, and a {backups.DATABASE_FILE} in {chosen.home}.")
    with (
        wiring.opened(local) as brain,
        closing(wiring.database_of(chosen)) as target,
        wiring.no_server(local, brain.database),
        wiring.no_server(chosen, target),
    ):
        schema.migrate(target)
        with target.read() as connection:
            if users.have_written(connection):
                raise Problem(f"{target.name} holds records already, so nothing was moved. Use an empty database.")
        rows = copying.copy(brain.database, target)
    print(
        f"Copied {rows:,} rows to {target.name}. The SQLite file is as it was; with DATABASE_URL set, it is not used."
    )
