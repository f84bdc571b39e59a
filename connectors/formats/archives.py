"""Reads zip files in memory, trusting nothing that they say of their sizes."""

import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator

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

_MOST_MEMBERS = 20_000
_MOST_SHRINKAGE, _SMALL = 200, 10 * 2**20
"""Real calendars and notes shrink some twenty times. Past a small size, what shrinks ten times more is padding."""


def members(raw: bytes, suffixes: tuple[str, ...], most_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file with one of some suffixes, unpacking one at a time."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            wanted = [member for member in archive.infolist() if member.filename.lower().endswith(suffixes)]
            wanted = [member for member in wanted if "__MACOSX" not in member.filename]
            _check(wanted, min(most_bytes, max(_SMALL, _MOST_SHRINKAGE * len(raw))))
            for member in wanted:
                with archive.open(member) as stream:  # With a size, no more is unpacked, and a lie fails its checksum.
                    yield member.filename, stream.read(member.file_size + 1)
    except (OSError, *DAMAGED):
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
