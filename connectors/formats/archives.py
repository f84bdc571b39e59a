"""Reads zip and gzip files in memory, trusting nothing that they say of their sizes."""

import gzip
import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from store.errors import UserError

DAMAGED = (
    zipfile.BadZipFile,
    RuntimeError,
    EOFError,
    ValueError,
    OverflowError,
    struct.error,
    zlib.error,
    lzma.LZMAError,
)
"""What zipfile raises for a damaged file, besides OSError."""

ZIP_MARK, GZIP_MARK = b"PK\x03\x04", b"\x1f\x8b"

_MOST_MEMBERS = 20_000
_MOST_SHRINKAGE, _SMALL = 200, 10 * 2**20
"""Real calendars and notes shrink some twenty times. Past a small size, what shrinks ten times more is padding."""


def _room(raw: bytes, most_bytes: int) -> int:
    return min(most_bytes, max(_SMALL, _MOST_SHRINKAGE * len(raw)))


def gunzip(raw: bytes, most_bytes: int) -> bytes:
    room = _room(raw, most_bytes)
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(room + 1)
    except (OSError, *DAMAGED):
        raise UserError("It is a gzip file that is damaged.") from None
    if len(content) > room:
        raise UserError(f"It unpacks to more than {room // 2**20} MB, the limit for its size. Unpack it first.")
    return content


def members(raw: bytes, is_wanted: Callable[[str], bool], most_bytes: int) -> Iterator[tuple[str, bytes | None]]:
    """Yield each file's name, with its content if it is wanted, unpacking one at a time.

    A zip inside is opened too, but none inside that. All of them share one limit.
    """
    room = _room(raw, most_bytes)
    opened: list[zipfile.ZipInfo] = []

    def walk(packed: bytes, *, is_inner: bool) -> Iterator[tuple[str, bytes | None]]:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files = [member for member in archive.infolist() if not member.filename.endswith("/")]
            zips = {member for member in files if member.filename.lower().endswith(".zip")}
            wanted = {member for member in files if is_wanted(member.filename)} - (zips if is_inner else set())
            opened.extend(wanted)
            _check(opened, room)
            for member in files:
                if member not in wanted:
                    yield member.filename, None
                    continue
                with archive.open(member) as stream:  # With a size, no more is unpacked, and a lie fails its checksum.
                    content = stream.read(member.file_size + 1)
                yield from walk(content, is_inner=True) if member in zips else [(member.filename, content)]

    try:
        yield from walk(raw, is_inner=False)
    except (OSError, *DAMAGED):
        raise UserError("It is a zip file that is damaged or has a password.") from None


def member(source: Path | IO[bytes], name: str, most_bytes: int) -> bytes:
    """Unpack one file of a zip that may itself be too large for memory."""
    try:
        with zipfile.ZipFile(source) as archive:
            entry = archive.getinfo(name)
            _check([entry], min(most_bytes, max(_SMALL, _MOST_SHRINKAGE * entry.compress_size)))
            with archive.open(entry) as stream:
                return stream.read(entry.file_size + 1)
    except (OSError, KeyError, *DAMAGED):
        raise UserError("It is a zip file that is damaged or has a password.") from None


def _check(wanted: list[zipfile.ZipInfo], most_bytes: int) -> None:
    if sum(member.file_size for member in wanted) > most_bytes:
        raise UserError(
            f"It unpacks to more than {most_bytes // 2**20} MB, the limit for a zip file of its size. "
            "Unpack it, and import the parts."
        )
    if len(wanted) > _MOST_MEMBERS:
        raise UserError(f"It holds more than the limit of {_MOST_MEMBERS:,} files. Split it, and import the parts.")
    # zipfile unpacks the other methods with no bound on what comes out.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in wanted):
        raise UserError("It is a zip file in an unusual compression. Unpack it, or zip it again the ordinary way.")
