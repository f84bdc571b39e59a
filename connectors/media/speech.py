"""Speech to text with faster-whisper. It runs in the worker."""

import io
from functools import lru_cache
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel

from connectors.media import whisper_weights
from connectors.media.worker import EngineUnavailableError
from store.errors import UserError

MAX_MINUTES = 60
_RATE = 16_000
_NO_MODEL = (
    "I couldn't fetch the model that I listen with. The owner can let this server reach huggingface.co once, or "
    "point SECONDBRAIN_TRANSCRIBE_MODEL at a model's folder, as local:/path."
)


@lru_cache(maxsize=1)
def _load_model(name: str) -> Any:
    try:
        return WhisperModel(str(whisper_weights.find(name)), device="cpu", compute_type="int8")
    except Exception:  # The hub's client, the disk and the engine each have errors of their own.
        raise EngineUnavailableError(_NO_MODEL) from None


def _samples(audio: bytes) -> np.ndarray[Any, Any]:
    """Decode up to the limit. A file's header may lie about its length, and faster-whisper's decoder has no bound."""
    pieces, count, resampler = [np.zeros(0, np.float32)], 0, av.AudioResampler("flt", "mono", _RATE)
    # With no protocols, a playlist that poses as a recording cannot make the decoder open other files or addresses.
    with av.open(io.BytesIO(audio), mode="r", options={"protocol_whitelist": "none"}) as container:
        for frame in container.decode(audio=0) if container.streams.audio else ():
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0].astype(np.float32))
                count += piece.samples
            if count > MAX_MINUTES * 60 * _RATE:
                raise UserError(f"It is over the limit of {MAX_MINUTES} minutes for listening.")
    return np.concatenate(pieces)


def transcribe(model: str, audio: bytes, names: list[str]) -> str:
    """Transcribe a recording, favouring the spelling of some names."""
    samples = _samples(audio)
    hint = f"{', '.join(names)}." if names else None
    segments, _ = _load_model(model).transcribe(
        samples, vad_filter=True, hotwords=hint, condition_on_previous_text=False
    )
    return " ".join(segment.text.strip() for segment in segments)
