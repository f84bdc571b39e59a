"""A sentence model in ONNX, run here. It is loaded when it is needed, and unloaded when it is idle."""

import threading
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from store.search.vectors import VectorsUnavailableError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_FULL_PRECISION = "onnx/model.onnx"
"""What earlier releases downloaded. It gives nearly the same vectors, so a host that has it need fetch nothing."""
_IDLE_SECONDS = 300
_MAX_TOKENS = 256


class LocalModel:
    def __init__(self, folder: Path | None) -> None:
        """Use the model in `folder`, or else the default one in Hugging Face's cache."""
        self._folder, self._lock = folder, threading.Lock()
        self._files: list[Path] | None = None
        self._loaded: tuple[Any, Any] | None = None
        self._last_used = 0.0

    def files(self) -> list[Path]:
        if self._files is None and self._folder:
            paths = (self._folder / name for name in (_FULL_PRECISION, "model.onnx", _MODEL))
            model = next(filter(Path.is_file, paths), None)
            if model is None or not (self._folder / _TOKENIZER).is_file():
                raise VectorsUnavailableError(f"{self._folder} does not hold model.onnx and tokenizer.json")
            self._files = [model, self._folder / _TOKENIZER]
        elif self._files is None:
            from huggingface_hub import try_to_load_from_cache

            small, full, tokenizer = (
                try_to_load_from_cache(DEFAULT_MODEL, name) for name in (_MODEL, _FULL_PRECISION, _TOKENIZER)
            )
            cached = [small if isinstance(small, str) else full, tokenizer]
            if not all(isinstance(path, str) for path in cached):
                raise VectorsUnavailableError(
                    "The model has not been downloaded yet. The server does that when it can reach huggingface.co"
                )
            self._files = [Path(str(path)) for path in cached]
        return self._files

    def download(self) -> None:
        """Download the default model, unless its files are already here."""
        try:
            self.files()
        except VectorsUnavailableError:
            if self._folder:
                raise
            from huggingface_hub import hf_hub_download, utils

            utils.disable_progress_bars()  # type: ignore[attr-defined]
            utils.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
            try:
                self._files = [Path(hf_hub_download(DEFAULT_MODEL, name)) for name in (_MODEL, _TOKENIZER)]
            except Exception as error:  # The client raises whatever its transport does.
                raise VectorsUnavailableError(
                    f"The model could not be downloaded from huggingface.co ({type(error).__name__})"
                ) from error

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> list[float]:
        """Embed one text alone, which needs no padding and lets a question in between the records of a long batch."""
        import numpy

        with self._lock:
            self._loaded, self._last_used = self._loaded or self._load(), monotonic()
            session, tokenizer = self._loaded
        ids = list(tokenizer.encode(text[:4000]).ids)
        row = numpy.array([ids if len(ids) <= _MAX_TOKENS else [*ids[: _MAX_TOKENS - 1], ids[-1]]], dtype="int64")
        inputs = {"input_ids": row, "attention_mask": numpy.ones_like(row), "token_type_ids": numpy.zeros_like(row)}
        mean = session.run(None, {node.name: inputs[node.name] for node in session.get_inputs()})[0][0].mean(axis=0)
        return list((mean / numpy.linalg.norm(mean)).tolist())

    def _load(self) -> tuple[Any, Any]:
        model, tokenizer_file = self.files()
        try:
            import onnxruntime
            import tokenizers

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 3
            tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
            tokenizer.no_padding()
            tokenizer.no_truncation()
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]), tokenizer
        except Exception as error:  # Both libraries raise classes of their own, with no common base.
            raise VectorsUnavailableError(
                f"The model could not be loaded ({type(error).__name__}: {str(error)[:200]})"
            ) from error

    def release_if_idle(self) -> None:
        with self._lock:
            self._loaded = self._loaded if monotonic() - self._last_used < _IDLE_SECONDS else None
