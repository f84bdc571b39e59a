"""Decodes text as people's editors and shells save it."""

from pathlib import Path

from store.errors import UserError

# Other code pages are left out: with Windows-1251 among them, chardet misreads one short Western file in ten.
_LIKELY = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def guess_encoding(raw: bytes) -> str:
    import chardet  # It is slow to import.

    return chardet.detect(raw, include_encodings=_LIKELY, max_bytes=len(raw) or 1)["encoding"] or "utf-8"


def decode(raw: bytes, encoding: str | None = None) -> str:
    """Decode a user's file, with lines that end in a line feed."""
    text = raw.decode(encoding or guess_encoding(raw), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
