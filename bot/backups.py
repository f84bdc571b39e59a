"""Backups. Each is a zip file of the store, as SQLite whatever it runs on, and the keys that go with it."""

import os
import shutil
import zipfile
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import migrations
from bot import backup_files, scratch
from connectors.formats import archives
from store.db import copying, schema, tables
from store.db.engine import Database
from store.errors import StoreError, UserError

DATABASE_FILE, VECTORS_FILE = "brain.db", "vectors.db"
SECRET_KEY_FILE, WEB_TOKEN_FILE = "secret-key", "web-token"
FOLDER = "backups"
_KEYS = (SECRET_KEY_FILE, WEB_TOKEN_FILE)
_RETENTION = {"nightly": 7, "before-upgrade": 3, "before-restore": 3}


def write(database: Database, home: Path, to: Path, *, shares_files: bool = False) -> None:
    """Write a snapshot of the store, which is safe while the server runs. The file appears whole or not at all.

    If it `shares_files`, the bytes of the users' files go in a folder beside it, which other backups use too.
    """
    with scratch.scratch_folder(to.parent) as folder:
        with closing(Database(folder / DATABASE_FILE)) as copy:
            if database.path:
                copy.replace_with(database)
            else:
                with copy.write() as connection:
                    migrations.upgrade(connection, tables.metadata, schema.revision(database) or "head")
                copying.copy(database, copy)
            digests = backup_files.move_out(copy, to.parent) if shares_files else []
        with os.fdopen(os.open(folder / "zip", os.O_CREAT | os.O_WRONLY, 0o600), "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for part in filter(Path.exists, (folder / DATABASE_FILE, *(home / name for name in _KEYS))):
                    archive.write(part, part.name)
                if digests:
                    archive.writestr(backup_files.MANIFEST, "\n".join(digests))
            file.flush()
            os.fsync(file.fileno())
        (folder / "zip").replace(to)


def create(database: Database, home: Path, kind: str, now: datetime) -> Path:
    """Write a backup in the data folder. Only the newest few of each automatic kind are retained."""
    folder = home / FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    for abandoned in (*home.glob(f"{scratch.PREFIX}*"), *folder.glob(f"{scratch.PREFIX}*")):  # After a power cut.
        if now.timestamp() - abandoned.stat().st_mtime > 24 * 3600:
            shutil.rmtree(abandoned, ignore_errors=True)
    write(database, home, file := folder / f"{kind}-{now:%Y-%m-%d-%H%M%S}.zip", shares_files=kind in _RETENTION)
    for old in sorted(folder.glob(f"{kind}-*.zip"))[: -_RETENTION[kind]] if kind in _RETENTION else ():
        old.unlink()
    backup_files.prune(folder)
    return file


def is_backup(file: Path) -> bool:
    with suppress(*archives.DAMAGED), zipfile.ZipFile(file) as archive:
        return DATABASE_FILE in archive.namelist()
    return False


def has_nightly(home: Path, now: datetime) -> bool:
    return any((home / FOLDER).glob(f"nightly-{now:%Y-%m-%d}-*.zip"))


def restore(archive: Path, database: Database, home: Path, now: datetime) -> tuple[Path | None, int]:
    """Restore a backup. Return where the previous data went, and how many files' bytes could not be found.

    Nothing is touched until the backup is verified.
    """
    with scratch.scratch_folder(home) as folder:
        _unpack(archive, folder)
        with closing(Database(folder / DATABASE_FILE)) as backup:
            _verify(archive, backup)
            schema.migrate(backup)
            with backup.write() as connection:  # Sessions and invitations that have been ended since stay ended.
                connection.execute(tables.tokens.delete())
            missing = backup_files.move_in(backup, (archive.parent, home / FOLDER))
            previous = _preserve_current(database, home, now)
            if database.path:
                database.path.touch(0o600)
            database.replace_with(backup)
        for key in filter(Path.exists, (folder / name for name in _KEYS)):
            key.chmod(0o600)
            key.replace(home / key.name)
    for derived in home.glob(f"{VECTORS_FILE}*"):
        derived.unlink()
    return previous, missing


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder, [DATABASE_FILE, *(name for name in _KEYS if name in zipped.namelist())])
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise UserError(f"Cannot read {archive}: {error.strerror}. Nothing was changed.") from error
    except (KeyError, *archives.DAMAGED):
        raise UserError(f"{archive} is not a whole Second Brain backup. Nothing was changed.") from None


def _verify(archive: Path, backup: Database) -> None:
    try:
        is_intact = backup.check_integrity() is None and schema.revision(backup) is not None
    except StoreError:
        is_intact = False
    if not is_intact:
        raise UserError(f"The database in {archive} is damaged. Nothing was changed; try an earlier backup.")


def _preserve_current(database: Database, home: Path, now: datetime) -> Path | None:
    """Back up the current data. A file that is too damaged for that is renamed instead."""
    try:
        if damage := database.check_integrity():
            raise StoreError(damage)
        return create(database, home, "before-restore", now) if schema.revision(database) else None
    except StoreError as error:
        if database.path is None or "damaged" not in str(error):
            raise
    database.close()
    for part in sorted(home.glob(f"{DATABASE_FILE}-*")):
        part.replace(home / f"damaged-{now:%Y-%m-%d-%H%M%S}.db{part.name.removeprefix(DATABASE_FILE)}")
    return database.path.replace(home / f"damaged-{now:%Y-%m-%d-%H%M%S}.db")
