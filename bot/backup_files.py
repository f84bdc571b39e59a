"""The folder in which the automatic backups share the bytes of users' files, so that each is stored once."""

import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time

from sqlalchemy import func, inspect, select

from connectors.formats import archives
from store.db.engine import Database
from store.db.tables import blobs

MANIFEST = "files.txt"
"""In a backup, lists the files that it needs from the folder."""

_FOLDER = "files"
_UNDER_WAY_SECONDS = 3600
"""A file that was used this lately may belong to a backup that is still being written."""


def _intact(file: Path) -> bytes | None:
    content = file.read_bytes() if file.is_file() else b""
    return content if sha256(content).hexdigest() == file.name else None


def move_out(copy: Database, backups: Path) -> list[str]:
    """Move the files' bytes from a copy of the store to the folder, and return their digests."""
    with copy.write() as connection:
        has_table = inspect(connection).has_table(blobs.name)  # Its schema may be an older one.
        rows = connection.execute(select(blobs.c.id, blobs.c.digest)).all() if has_table else []
        for row in rows:
            (folder := backups / _FOLDER).mkdir(mode=0o700, exist_ok=True)
            if not _intact(folder / row.digest):
                with (folder / row.digest).open("wb") as file:
                    file.write(connection.execute(select(blobs.c.content).where(blobs.c.id == row.id)).scalar_one())
                    file.flush()
                    os.fsync(file.fileno())
            (folder / row.digest).touch()
            connection.execute(blobs.update().where(blobs.c.id == row.id).values(content=b""))
    if rows:
        copy.vacuum()
    return sorted({row.digest for row in rows})


def move_in(copy: Database, places: Sequence[Path]) -> int:
    """Put the bytes back, from the folder in any of some places. Return how many were not to be had."""
    missing = 0
    with copy.write() as connection:
        for row in connection.execute(
            select(blobs.c.id, blobs.c.digest).where(func.length(blobs.c.content) == 0)
        ).all():
            if content := next(filter(None, (_intact(place / _FOLDER / row.digest) for place in places)), None):
                connection.execute(blobs.update().where(blobs.c.id == row.id).values(content=content))
            else:
                missing += connection.execute(blobs.delete().where(blobs.c.id == row.id)).rowcount
    return missing


def prune(backups: Path) -> None:
    """Delete the files that no backup needs any more."""
    needed: set[str] = set()
    for backup in backups.glob("*.zip"):
        with suppress(KeyError, *archives.DAMAGED), zipfile.ZipFile(backup) as archive:
            needed.update(archive.read(MANIFEST).decode("ascii").split())
    for file in (backups / _FOLDER).glob("*"):
        if file.name not in needed and time() - file.stat().st_mtime > _UNDER_WAY_SECONDS:
            file.unlink()
