"""Runs the tagger's network on onnxruntime. training/ makes its weights."""

import logging
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gateway.language.tagger.encoding import Encoder
from gateway.language.text import Text

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.onnx")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """Probabilities, with a row for each token that the network saw."""

    positions: list[int]
    tags: "NDArray[float32]"
    acts: "NDArray[float32]"
    opens: "NDArray[float32]"
    pasted: "NDArray[float32]"
    message_acts: "NDArray[float32]"


@cache
def _load() -> tuple[Any, Encoder] | str:
    try:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = onnxruntime.InferenceSession(WEIGHTS, options, ["CPUExecutionProvider"])
        each_run = onnxruntime.RunOptions()  # Otherwise the 30 MB that a long message needs is kept for good.
        each_run.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        return partial(session.run, None, run_options=each_run), Encoder()
    except Exception as error:  # Both libraries raise classes of their own, with no common base.
        fault = f"{type(error).__name__}: {str(error)[:200]}"
        _log.warning("The tagger could not be loaded, so only exact sentences are understood (%s).", fault)
        return fault


def load_fault() -> str | None:
    """Load the network, and say why if that fails."""
    return loaded if isinstance(loaded := _load(), str) else None


def score(text: Text) -> Scores | None:
    """Run the network on a message. Return None where it cannot be loaded."""
    if isinstance(loaded := _load(), str):
        return None
    import numpy

    def softmax(scores: "NDArray[float32]") -> "NDArray[float32]":
        odds: NDArray[float32] = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds

    run, encoder = loaded
    encoded = encoder.encode(text.raw, text.tokens)
    inputs = {"ids": numpy.array([encoded.ids], "int64"), "shapes": numpy.array([encoded.shapes], "int64")}
    tags, acts, opens, pasted = (output[0] for output in run(inputs))
    rows = list(encoded.firsts.values())
    return Scores(
        positions=list(encoded.firsts),
        tags=softmax(tags[rows]),
        acts=softmax(acts[rows]),
        opens=1 / (1 + numpy.exp(-opens[rows, 0])),
        pasted=1 / (1 + numpy.exp(-pasted[rows, 0])),
        message_acts=softmax(acts[0]),
    )
