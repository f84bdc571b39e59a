"""Finds a Whisper model in CTranslate2's format.

Some mirrors of the hub carry only OpenAI's own weights. Those are converted here, once; the stock converter would
need PyTorch.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import huggingface_hub
from ctranslate2.converters.utils import fuse_linear
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.common_spec import LinearSpec
from faster_whisper.utils import download_model
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_SIZES = ("tiny", "base", "small")
_SOURCES = ["model.safetensors", "config.json", "generation_config.json", "tokenizer.json"]


def find(name: str) -> Path:
    """Return the folder of a model, given as a folder, a size such as "base", or a name on the hub."""
    if Path(name).is_dir():
        return Path(name)
    if name not in _SIZES:
        return Path(download_model(name))
    converted = huggingface_hub.cached_assets_path("second-brain", "whisper") / name
    if converted.is_dir():
        return converted
    try:
        return Path(download_model(name))
    except OSError:
        source = Path(huggingface_hub.snapshot_download(f"openai/whisper-{name}", allow_patterns=_SOURCES))
    with TemporaryDirectory(dir=converted.parent) as scratch:
        (folder := Path(scratch, name)).mkdir()
        _convert(source, folder)
        return folder.replace(converted)


def _convert(source: Path, target: Path) -> None:
    config, generation = (json.loads((source / name).read_bytes()) for name in _SOURCES[1:3])
    weights = load_file(source / "model.safetensors")
    spec = WhisperSpec(
        *(config[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )

    def linear(name: str, layer: Any = None) -> Any:
        layer = layer or LinearSpec()
        layer.weight = weights[f"{name}.weight"]
        if f"{name}.bias" in weights:
            layer.bias = weights[f"{name}.bias"]
        return layer

    def norm(name: str, layer: Any) -> None:
        layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(name: str, layer: Any, fused: tuple[str, ...]) -> None:
        for into, letters in zip(layer.linear, fused, strict=False):
            fuse_linear(into, [linear(f"{name}.{letter}_proj") for letter in letters])
        linear(f"{name}.out_proj", layer.linear[-1])
        norm(f"{name}_layer_norm", layer.layer_norm)

    for name, half in (("model.encoder", spec.encoder), ("model.decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(f"{name}.layer_norm", half.layer_norm)
        for number, layer in enumerate(half.layer):
            prefix = f"{name}.layers.{number}"
            attention(f"{prefix}.self_attn", layer.self_attention, ("qkv",))
            if half is spec.decoder:
                attention(f"{prefix}.encoder_attn", layer.attention, ("q", "kv"))
            linear(f"{prefix}.fc1", layer.ffn.linear_0)
            linear(f"{prefix}.fc2", layer.ffn.linear_1)
            norm(f"{prefix}.final_layer_norm", layer.ffn.layer_norm)
    linear("model.encoder.conv1", spec.encoder.conv1)
    linear("model.encoder.conv2", spec.encoder.conv2)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
