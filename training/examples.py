"""Turns carriers and public rows into the network's inputs and targets."""

import json
from dataclasses import dataclass
from pathlib import Path

from gateway.language.tagger.encoding import Encoded, Encoder
from gateway.language.tagger.labels import ACTS, BIO, QUESTIONS
from gateway.language.tokens import tokenize
from training.carriers import Carrier, CarrierError

IGNORED = -100


@dataclass(frozen=True)
class Example:
    """Each list has an entry per piece of a word. Only a word's first piece has targets."""

    encoded: Encoded
    message_acts: tuple[str, ...]
    """The acts that would be right for the first request."""
    tags: list[int]
    acts: list[int]
    opens: list[int]
    pasted: list[int]


def _unlabelled(encoded: Encoded, acts: tuple[str, ...]) -> Example:
    tags, token_acts, opens, pasted = ([IGNORED] * len(encoded.ids) for _ in range(4))
    return Example(encoded, acts, tags=tags, acts=token_acts, opens=opens, pasted=pasted)


def from_carrier(carrier: Carrier, encoder: Encoder) -> Example:
    raw = "".join(piece.text for piece in carrier)
    owners = [index for index, piece in enumerate(carrier) for _ in piece.text]
    tokens = tokenize(raw)
    example = _unlabelled(encoder.encode(raw, tokens), (carrier[0].act,))
    last_owner, last_request = -1, None
    for at, position in example.encoded.firsts.items():
        owner = owners[tokens[at].start]
        piece, begins = carrier[owner], owner != last_owner
        example.tags[position] = BIO.index(f"{'B' if begins else 'I'}-{piece.tag}") if piece.tag else 0
        example.pasted[position] = piece.pasted
        if piece.tag and piece.tag != "aside":
            example.acts[position] = ACTS.index(piece.act)
            if begins and piece.tag != "shared":
                example.opens[position] = last_request not in (None, piece.request)
                last_request = piece.request
        last_owner = owner
    return example


def _public_acts(route: str, topics: list[str], effect: str, label: str) -> tuple[str, ...]:
    if route == "general":
        return ("chat", "outside", "help") if "ask_you" in label else ("chat", "outside")
    if route == "email":
        return (f"mail{effect}",)
    if "contacts" in topics:
        return ("person", "find") if effect == "read" else ("contact", "change")
    if effect == "read":
        return tuple(act for act in QUESTIONS if act != "person")
    creates, removals = ("reminder", "task", "shop", "event"), ("delete", "done")
    return removals if "remove" in label else (*creates, *removals, "change") if "update" in label else creates


def from_public(path: Path, encoder: Encoder) -> list[Example]:
    """Read public rows. They say which acts could be right, and have no spans."""
    examples = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            acts = _public_acts(row["route"], row["topic"] or [], row["effect"], label=row["source_label"])
            example = _unlabelled(encoder.encode(row["text"], tokenize(row["text"])), acts)
        except (ValueError, KeyError, TypeError) as error:
            wanted = "text, route, topic, effect and source_label"
            raise CarrierError(f"{path}, line {number}: not a row with {wanted} ({error})") from error
        for position in example.encoded.firsts.values():
            example.pasted[position] = 0
        examples.append(example)
    return examples
