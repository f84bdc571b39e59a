"""Trains the tagger and writes its weights. See README.md."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from gateway.language.tagger.encoding import Encoder
from gateway.language.tagger.labels import ACTS
from gateway.language.tagger.model import WEIGHTS
from training import carriers, examples
from training.augment import Augmenter, complete
from training.examples import IGNORED, Example
from training.network import Network, export, pretrained

_SEED = 1
_BATCH_PIECES = 640
_PUBLIC_SHARE, _FULL_EPOCHS = 0.4, 5
"""How many of the public rows an epoch takes. The last few epochs take them all."""
_MASK, _MASKED_SHARE = 103, 0.025
_RATE, _HEAD_RATE, _WARM_UP = 2e-4, 2e-3, 0.04


def _batches(epoch: list[Example], random: Random) -> list[list[Example]]:
    """Group examples of like length, so that little is padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(epoch, key=lambda example: len(example.encoded.ids) * random.uniform(0.9, 1.1)):
        if (len(batches[-1]) + 1) * len(example.encoded.ids) > _BATCH_PIECES:
            batches.append([])
        batches[-1].append(example)
    random.shuffle(batches)
    return batches


def _padded(rows: Sequence[list[int]], padding: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [padding] * (width - len(row)) for row in rows], dtype=torch.long)


def _loss(network: Network, batch: list[Example]) -> Tensor:
    ids = _padded([example.encoded.ids for example in batch], 0)
    shapes = _padded([example.encoded.shapes for example in batch], 0)
    masked = ids.masked_fill((torch.rand(ids.shape) < _MASKED_SHARE) & (ids > _MASK), _MASK)
    tags, acts, opens, pasted = network(masked, shapes, (ids != 0)[:, None, None, :])

    def summed(scores: Tensor, name: str) -> Tensor:
        targets = _padded([getattr(example, name) for example in batch], IGNORED)
        scores = functional.pad(scores, (1, 0)) if scores.shape[-1] == 1 else scores
        return functional.cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="sum")

    allowed = torch.tensor([[act in example.message_acts for act in ACTS] for example in batch])
    message = -acts[:, 0].log_softmax(-1).masked_fill(~allowed, -1e4).logsumexp(-1).sum()
    per_token = summed(tags, "tags") + 0.3 * summed(acts, "acts") + 0.2 * summed(pasted, "pasted")
    total: Tensor = (per_token + 2 * summed(opens, "opens") + 3 * message) / _BATCH_PIECES
    return total


def _optimizer(network: Network) -> torch.optim.AdamW:
    fresh = [*network.head.parameters(), *network.shapes.parameters()]
    body = [part for part in network.parameters() if part.requires_grad and all(part is not new for new in fresh)]
    groups = [{"params": body, "peak": _RATE}, {"params": fresh, "peak": _HEAD_RATE}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def train(public: Path | None, epochs: int, work: Path, target: Path) -> None:
    torch.manual_seed(_SEED)
    torch.set_num_threads(2)
    torch.set_flush_denormal(True)
    files = sorted(Path(__file__).with_name("data").glob("*.txt"))
    own = [complete(carrier) for file in files for carrier in carriers.load(file)]
    encoder, network = Encoder(), pretrained()
    rows = examples.from_public(public, encoder) if public else []
    optimizer, checkpoint, done = _optimizer(network), work / "checkpoint.pt", 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    print(f"{len(own)} carriers and {len(rows)} public rows; {done} of {epochs} epochs are done", flush=True)
    for epoch in range(done, epochs):
        torch.manual_seed(_SEED + epoch)
        random, began, total = Random(_SEED + epoch), time.monotonic(), 0.0
        augmenter = Augmenter(own, random)
        varied = [examples.from_carrier(augmenter.vary(carrier), encoder) for carrier in own]
        share = _PUBLIC_SHARE if epoch < epochs - _FULL_EPOCHS else 1
        batches = _batches(varied + random.sample(rows, int(len(rows) * share)), random)
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            loss = _loss(network.train(), batch)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
            total += loss.item()
        torch.save((epoch + 1, network.state_dict(), optimizer.state_dict()), checkpoint)
        export(network, work / "latest.onnx", scratch=work / "float.onnx")
        print(f"epoch {epoch + 1}: loss {total / len(batches):.4f} in {time.monotonic() - began:.0f} s", flush=True)
    export(network, target, scratch=work / "float.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--public", type=Path, help="public rows with routes and effects, as JSON lines")
    parser.add_argument("--epochs", type=int, default=18)
    parser.add_argument("--work", type=Path, default=Path(".training"), help="for checkpoints; a run resumes from it")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    try:
        arguments.work.mkdir(parents=True, exist_ok=True)
        train(arguments.public, arguments.epochs, work=arguments.work, target=arguments.out)
    except (carriers.CarrierError, OSError, UnicodeDecodeError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
