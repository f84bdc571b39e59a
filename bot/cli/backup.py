"""`secondbrain backup`, `restore` and `move-to-postgres`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from store.errors import UserError


def backup(
    file: Annotated[Path | None, typer.Argument(help="Left out, it goes in the data folder's backups.")] = None,
) -> None:
    """Save everything, for all users, in one file. Safe while the server runs."""
    from bot import backups, settings, wiring

    config = settings.load()
    with wiring.open_app(config) as app:
        if file is None:
            file = backups.create(app.database, config.home, "manual", app.clock())
        else:
            file = file / f"second-brain-{app.clock():%Y-%m-%d-%H%M%S}.zip" if file.is_dir() else file
            if file.suffix.lower() != ".zip" or not file.parent.is_dir():
                raise UserError(f"Cannot write a backup to {file}. Name a folder that exists, or a .zip file in one.")
            if file.exists() and not backups.is_backup(file):
                raise UserError(f"{file} exists and is not a backup, so it was left alone. Choose another name.")
            backups.write(app.database, config.home, file)
    print(file)


def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` made.")]) -> None:
    """Put a backup in the place of all that is stored, which is itself backed up first. Stop the server first."""
    from bot import backups, settings, wiring

    config = settings.load()
    with closing(wiring.open_database(config)) as database, wiring.require_no_server(config, database):
        previous, missing = backups.restore(file, database, config.home, wiring.system_clock())
    print(f"Restored {file}." + (f" What was there is in {previous}." if previous else ""))
    if missing:
        print(
            f"The contents of {missing:,} of its files were not found. To get them back, put the backups' `files` "
            "folder beside the zip file, and restore again."
        )
    print("Everyone is signed out of the page. Any user whom you have removed since that backup is back: see /users.")


def move_to_postgres() -> None:
    """Copy everything from the SQLite file to the empty PostgreSQL database that DATABASE_URL names."""
    from bot import backups, settings, wiring
    from store.accounts import users
    from store.db import copying, schema

    config = settings.load()
    local = config.but(database_url=None)
    if config.database_url is None or not (config.home / backups.DATABASE_FILE).exists():
        raise UserError(f"This needs DATABASE_URL to be set, and a {backups.DATABASE_FILE} in {config.home}.")
    with (
        wiring.open_app(local) as app,
        closing(wiring.open_database(config)) as target,
        wiring.require_no_server(local, app.database),
        wiring.require_no_server(config, target),
    ):
        schema.migrate(target)
        with target.read() as connection:
            if users.any_has_changes(connection):
                raise UserError(f"{target.name} holds records already, so nothing was moved. Use an empty database.")
        rows = copying.copy(app.database, target)
    print(
        f"Copied {rows:,} rows to {target.name}. The SQLite file is as it was; with DATABASE_URL set, it is not used."
    )
