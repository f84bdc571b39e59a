"""Matches a message against the sentences in sentences/*.toml."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from gateway.language.grammar import Grammar, Parse
from gateway.language.intents import Intent, Route
from gateway.language.slots import SLOTS, Found, Slot
from gateway.language.text import Span, Text
from gateway.language.times.when import settle

_FOLDER = Path(__file__).with_name("sentences")


@dataclass(frozen=True)
class Sentence:
    action: str
    say: list[str]
    examples: list[str]
    route: Route = "personal_assistant"
    arguments: dict[str, Any] | None = None
    loose: bool = False


@dataclass(frozen=True)
class Match:
    sentence: Sentence
    template: str
    intent: Intent


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def sentences() -> list[Sentence]:
    """Strict before loose; otherwise in the order of the files, and within a file from the top."""
    listed = [Sentence(**entry) for name in _load("index")["files"] for entry in _load(name)["sentence"]]
    return sorted(listed, key=lambda sentence: sentence.loose)


def _stretches(slot: Slot, parse: Parse[None], at: int) -> Iterator[tuple[int, tuple[int, int]]]:
    total = len(parse.words)
    ends = range(min(total, at + slot.most_words), at, -1)
    for end in (total, *ends) if slot.to_the_end and total not in ends else ends:
        yield end, (at, end)


@cache
def _grammar() -> Grammar[None]:
    index = _load("index")
    grammar: Grammar[None] = Grammar(index["phrases"])
    for name, slot in SLOTS.items():
        grammar.terminal(name)(partial(_stretches, slot))
    for name in ("opening", "asking", "closing"):
        grammar.rule(name, index["courtesy"][name])(lambda _: True)
    for sentence in sentences():
        grammar.rule("sentence", *sentence.say)(partial(lambda sentence: sentence, sentence))
    return grammar


def match(text: Text) -> Match | None:
    positions = text.word_positions(Span(0, len(text.tokens)))
    words = [text.tokens[at].word for at in positions]
    # A set phrase such as "no thanks" is not a courtesy and a remainder.
    fits = Parse(_grammar(), words, None).matches("sentence", 0) if len(words) < 4 else []
    is_set_phrase = any(end == len(words) and not stretches for _, end, stretches in fits)
    for first, last, is_request in (
        [(0, len(words), False)] if is_set_phrase else _without_courtesies(text, positions, words)
    ):
        is_question = text.raw.rstrip().endswith("?") and not is_request
        # A slot takes the punctuation and emoji on either side of its words, up to the next word of the template.
        starts = [positions[first] if first else 0, *(at + 1 for at in positions[first:last])]
        ends = [*positions[first:], len(text.tokens)]
        parse = Parse(_grammar(), words[first:last], None)
        whole = (fit for fit in parse.matches("sentence", 0) if fit[1] == last - first)
        for rule, _, stretches in sorted(whole, key=lambda fit: (fit[0].rank, *_slack(fit[2]))):
            sentence: Sentence = rule.build()
            if sentence.loose and is_question:
                continue
            found: Found = dict(sentence.arguments or {})
            slots = [(SLOTS[name], Span(starts[a], ends[b])) for name, (a, b) in stretches.items()]
            if all(slot.read(text, span, found) for slot, span in sorted(slots, key=lambda pair: pair[0].order)):
                if "when" in found:
                    found["when"] = settle(found["when"], text.local)
                return Match(sentence, rule.template, Intent(sentence.action, found, sentence.route, sentence.loose))
    return None


def _slack(stretches: dict[str, tuple[int, int]]) -> tuple[int, int]:
    """Where a template fits in several ways, the best leaves the fewest words to its slots, the open ones above all."""
    sizes = [(SLOTS[name].order, end - start) for name, (start, end) in stretches.items()]
    return sum(size for is_open, size in sizes if is_open), sum(size for _, size in sizes)


def _without_courtesies(text: Text, positions: list[int], words: list[str]) -> list[tuple[int, int, bool]]:
    """The stretches of words to try, barest first, and whether a "can you" makes each a request."""
    parse = Parse(_grammar(), words, None)
    firsts, is_request = [0], False
    while len(firsts) < 6 and (ends := parse.read("asking", firsts[-1]) or parse.read("opening", firsts[-1])):
        is_request = is_request or bool(parse.read("asking", firsts[-1]))
        firsts.append(ends[0][0])
    last = len(words)
    for at in range(len(words) - 1, max(0, len(words) - 7), -1):
        # "Thanks" is a courtesy only after a comma or the like; "please" is one unless it is to be said.
        set_off = text.tokens[positions[at] - 1].kind == "mark"
        polite = set_off or (words[at] in ("please", "instead") and words[at - 1] != "say")
        if polite and any(end == last for end, _ in parse.read("closing", at)):
            last = at
    return [(first, last, is_request) for first in reversed(firsts) if first < last]
