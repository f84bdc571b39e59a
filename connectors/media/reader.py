"""Chooses the engine for a file, and runs it in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from connectors.media.worker import EngineUnavailableError, Worker
from store.records.files import DOCX

MAX_TEXT = 1_000_000
_PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/tiff", "image/bmp")
_ENGINES = {"ocr": ("rapidocr", "read pictures"), "voice": ("faster_whisper", "listen to recordings")}


@dataclass(frozen=True)
class FileText:
    text: str = ""
    remark: str | None = None
    """Why it is not all there."""
    is_final: bool = True
    """False if another try, with more time or an engine, would read more."""


def is_installed(extra: str) -> bool:
    return find_spec(_ENGINES[extra][0]) is not None


def require(extra: str) -> None:
    if not is_installed(extra):
        raise EngineUnavailableError(
            f"I can't {_ENGINES[extra][1]} yet. The owner can add that by installing second-brain[{extra}], "
            "which `make run` does."
        )


def is_readable(media_type: str) -> bool:
    return media_type in (*_PICTURES, "application/pdf", DOCX) or media_type.startswith("text/")


class MediaReader:
    """One worker serves those who wait for a reply, and another the long readings, which must not delay them."""

    def __init__(self) -> None:
        self.prompt, self.background = Worker(), Worker()

    def read(self, content: bytes, media_type: str, *, seconds: float, is_awaited: bool) -> FileText:
        """Read a picture or a document. A long scan is read as far as half of the time allows."""
        worker = self.prompt if is_awaited else self.background
        if media_type in _PICTURES:
            require("ocr")
            return FileText(worker.call("connectors.media.pictures:read_picture", content, seconds=seconds))
        text: FileText = worker.call(
            "connectors.media.documents:read", content, media_type, seconds / 2, seconds=seconds
        )
        return text

    def transcribe(self, model: str, audio: bytes, names: Sequence[str], *, seconds: float, is_awaited: bool) -> str:
        require("voice")
        worker = self.prompt if is_awaited else self.background
        return str(worker.call("connectors.media.speech:transcribe", model, audio, list(names), seconds=seconds))

    def stop(self) -> None:
        self.prompt.stop()
        self.background.stop()
