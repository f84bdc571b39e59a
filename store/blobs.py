"""A user's file contents, stored once under their SHA-256. They outlive a deleted file for a while, for Undo."""

from datetime import datetime
from hashlib import sha256

from sqlalchemy import ColumnElement, func

from store.db.scope import Scope
from store.db.tables import blobs
from store.errors import ActionError
from store.records.files import TABLE as FILES
from store.records.files import StoredFile, format_size

MAX_BYTES = 20 * 2**20
"""The most that Telegram hands to a bot."""
DEFAULT_QUOTA = 1024 * 2**20
TOO_BIG = f"It is over the limit of {format_size(MAX_BYTES)} for a file."


def _is_used(scope: Scope) -> ColumnElement[bool]:
    return blobs.c.digest.in_(scope.select(FILES, FILES.c.user_id == scope.user_id).with_only_columns(FILES.c.digest))


def _total(scope: Scope, *where: ColumnElement[bool]) -> int:
    return int(scope.connection.scalar(scope.select(blobs, *where).with_only_columns(func.sum(blobs.c.size))) or 0)


def used_bytes(scope: Scope) -> int:
    """Count the user's own files, and those that they have put in shared spaces."""
    shared = scope.select(FILES, FILES.c.added_by == scope.user_id).with_only_columns(func.sum(FILES.c.size))
    return _total(scope, _is_used(scope)) + int(scope.connection.scalar(shared) or 0)


def exists(scope: Scope, digest: str) -> bool:
    return _total(scope, blobs.c.digest == digest) > 0


def get(scope: Scope, file: StoredFile) -> bytes | None:
    row = scope.of(file.space_id or scope.user_id).rows(blobs, digest=file.digest).first()
    return row.content if row else None


def put(scope: Scope, content: bytes, quota: int) -> str:
    """Store some bytes and return their digest, or refuse them. Deleted files make way if room is short."""
    if not content or len(content) > MAX_BYTES:
        raise ActionError(TOO_BIG if content else "It is empty.")
    if exists(scope, digest := sha256(content).hexdigest()):
        return digest
    if (used := used_bytes(scope)) + len(content) > quota:
        raise ActionError(
            f"Your files take {format_size(used)} of the {format_size(quota)} that you have here, and this one is "
            f"{format_size(len(content))}. Delete some, or ask the owner to raise SECONDBRAIN_FILES_MB."
        )
    if _total(scope) + len(content) > quota:
        delete_unused(scope)
    scope.insert(blobs, digest=digest, size=len(content), content=content)
    return digest


def delete_unused(scope: Scope) -> None:
    scope.connection.execute(scope.delete(blobs, ~_is_used(scope)))


def prune(scope: Scope, before: datetime) -> None:
    """Note which contents no file has any more, and delete those that none has had since a moment."""
    is_used, since = _is_used(scope), blobs.c.unused_since
    scope.connection.execute(scope.update(blobs, is_used, since.is_not(None)).values(unused_since=None))
    scope.connection.execute(scope.update(blobs, ~is_used, since.is_(None)).values(unused_since=scope.now))
    scope.connection.execute(scope.delete(blobs, since < before))
