"""Matches a message against the subjects' sentences."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gateway.language.commands import Command
from gateway.language.grammar import Grammar, Parse
from gateway.language.intents import Intent, Route
from gateway.language.slots import SLOTS, Slot
from gateway.language.slots.titles import Found
from gateway.language.text import Span, Text
from gateway.language.times.parts import Parts
from gateway.language.times.resolution import resolve_span, resolve_time

_CHANGE_VERBS = ("make", "move", "change", "push", "run", "pause", "send")
_MOST_READINGS = 300
"""How many template matches are tried for one message. Ordinary ones need a few dozen."""


@dataclass(frozen=True)
class Sentence:
    action: str
    say: list[str]
    examples: list[str]
    route: Route = "personal_assistant"
    arguments: dict[str, Any] | None = None
    loose: bool = False
    asks: bool = False
    """For a loose sentence: it is a question, so a question mark does not count against it."""
    telling: bool = False
    """For a loose sentence: its slots are evidence enough, so the tagger is not asked."""
    looks_up: bool = False
    """It names something that the user may not have, and then means something else."""
    unlikely: bool = False
    """For one that looks up: if there is no such thing, that is not worth saying."""

    @property
    def is_lookup(self) -> bool:
        return self.looks_up or self.action == "items.apply"

    @property
    def is_tentative(self) -> bool:
        """Whether it is so loose that it counts only if the record is there."""
        return self.loose and not {"sure_only", "known_list", "correcting", "field"}.isdisjoint(self.arguments or ())


@dataclass(frozen=True)
class Match:
    sentence: Sentence
    template: str
    intent: Intent


def _load(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


class Phrasebook:
    """The sentences in some files, and the commands with their actions' names. The grammar is built on first use."""

    def __init__(self, files: Sequence[Path], commands: Sequence[tuple[Command, str]]) -> None:
        self._files, self.commands = files, commands
        listed = sorted((command.menu, command) for command, _ in commands if command.menu)
        self.menu = {command.name: text for (_, text), command in listed}

    @cached_property
    def sentences(self) -> list[Sentence]:
        """All sentences: strict before loose, then in the order of the files, and within a file from the top."""
        entries = (entry for file in self._files for entry in _load(file)["sentence"])
        return sorted((Sentence(**entry) for entry in entries), key=lambda sentence: sentence.loose)

    @cached_property
    def grammar(self) -> Grammar[None]:
        shared = _load(Path(__file__).with_name("phrases.toml"))
        grammar: Grammar[None] = Grammar(shared["phrases"])
        for name, slot in SLOTS.items():
            grammar.terminal(name)(partial(_slot_ranges, slot))
        for name in ("opening", "asking", "closing"):
            grammar.rule(name, shared["courtesy"][name])(lambda _: True)
        for sentence in self.sentences:
            grammar.rule("sentence", *sentence.say)(partial(lambda sentence: sentence, sentence))
        return grammar


def _slot_ranges(slot: Slot, parse: Parse[None], at: int) -> Iterator[tuple[int, tuple[int, int]]]:
    total = len(parse.words)
    ends = range(min(total, at + slot.most_words), at, -1)
    if slot.to_the_end and total not in ends:
        yield total, (at, total)
    elif not slot.most_words and not slot.to_the_end:
        yield at, (at, at)
    for end in ends:
        yield end, (at, end)


def matches(text: Text, grammar: Grammar[None]) -> Iterator[Match]:
    """Yield the sentences that fit the whole message, the best first, each once."""
    positions = text.word_positions(text.whole)
    words = [text.tokens[at].word for at in positions]
    fits = []
    for order, (first, last, is_request) in enumerate(without_courtesies(text, positions, words, grammar=grammar)):
        for rule, ranges in Parse(grammar, words[first:last], None).whole("sentence"):
            sentence: Sentence = rule.build()
            if not sentence.loose or sentence.asks or is_request or not text.is_question:
                # A set phrase such as "no thanks" is not a courtesy and a remainder.
                place = -1 - (last - first) if not ranges else order
                # Among loose ones, those that depend on a record go first, since they fall back on the rest.
                tier = 0 if not sentence.loose else 1 if sentence.is_lookup or sentence.route == "general" else 2
                fits.append(((tier, place, rule.rank, *_slack(ranges)), rule, first, ranges))
    seen, read = set(), _SlotReader(text, positions)
    for _, rule, first, ranges in sorted(fits, key=lambda fit: fit[0]):
        sentence = rule.build()
        if id(sentence) not in seen and (arguments := read(sentence, first, ranges)) is not None:
            seen.add(id(sentence))
            tentative = sentence.is_tentative or sentence.unlikely
            intent = Intent(sentence.action, arguments, sentence.route, loose=sentence.loose, tentative=tentative)
            yield Match(sentence, rule.template, intent)


class _SlotReader:
    """Reads the slots of one fit after another, and remembers what a closed slot has declined."""

    def __init__(self, text: Text, positions: list[int]) -> None:
        self._text, self._positions = text, positions
        self._declined: set[tuple[str, Span]] = set()
        self._readings = 0

    def __call__(self, sentence: Sentence, first: int, ranges: dict[str, tuple[int, int]]) -> Found | None:
        slots = [(name, self._span(first + start, first + end)) for name, (start, end) in ranges.items()]
        if self._declined.intersection(slots) or self._readings >= _MOST_READINGS:
            return None
        self._readings += 1
        arguments: Found = dict(sentence.arguments or {})
        for name, span in sorted(slots, key=lambda pair: SLOTS[pair[0]].is_open):
            had_time = "when" in arguments
            if not SLOTS[name].read(self._text, span, arguments):
                if not SLOTS[name].is_open and not had_time:
                    self._declined.add((name, span))
                return None
        resolve = resolve_span if arguments.pop("spans", False) else resolve_time
        if isinstance(parts := arguments.get("when"), Parts):
            is_errand = sentence.action in ("reminders.create", "tasks.create")
            arguments["when"] = resolve(parts.as_course() if is_errand else parts, self._text.local)
        return arguments

    def _span(self, start: int, end: int) -> Span:
        """Return a slot's tokens, with the punctuation and emoji on either side, up to the template's next word."""
        positions = self._positions
        return Span(positions[start - 1] + 1 if start else 0, [*positions[end : end + 1], len(self._text.tokens)][0])


def _slack(ranges: dict[str, tuple[int, int]]) -> tuple[int, int]:
    """Count the words left to open slots, and to all slots. Where a template fits in several ways, the fewest wins."""
    sizes = [(SLOTS[name].is_open, end - start) for name, (start, end) in ranges.items()]
    return sum(size for is_open, size in sizes if is_open), sum(size for _, size in sizes)


def without_courtesies(
    text: Text, positions: list[int], words: list[str], grammar: Grammar[None]
) -> list[tuple[int, int, bool]]:
    """List the ranges of words to try, barest first, and whether a "can you" makes each a request."""
    parse = Parse(grammar, words, None)
    is_addressed = len(words) > 2 and text.tokens[positions[0] + 1].word == ","  # "Jeeves, ..."
    firsts, is_request = [0, 1] if is_addressed and words[0] not in ("dont", "not", "never") else [0], False
    while len(firsts) < 7 and (ends := parse.read("asking", firsts[-1]) or parse.read("opening", firsts[-1])):
        is_request = is_request or bool(parse.read("asking", firsts[-1]))
        firsts.append(ends[0][0])
    lasts = [len(words)]
    for at in range(len(words) - 1, max(0, len(words) - 8), -1):
        # "Thanks" is a courtesy unless it is what is to be said or sent; "mate" or "okay" only after a comma.
        is_object = words[at - 1] in ("say", "send", "give", "him", "her", "them", "a", "to", "for", "no")
        is_sure = words[at] in ("please", "instead", "thanks", "thank", "for", "too", "as") and not is_object
        follows_mark = text.tokens[positions[at] - 1].kind == "mark"
        if (is_sure or follows_mark) and any(end == lasts[-1] for end, _ in parse.read("closing", at)):
            lasts.append(at)
    # The whole message is tried last, for a sentence that itself begins or ends with such a word.
    tried = [*firsts[::-1][:3], 0] if not is_addressed or parse.read("opening", 0) else [0, *firsts[::-1][:3]]
    # A remark may lead up to a change: "too often, make it monthly".
    commas = (at for at in range(2, min(6, len(words))) if text.tokens[positions[at] - 1].word == ",")
    tried += [at for at in commas if words[at] in _CHANGE_VERBS and words[at + 1 : at + 2] in (["it"], ["that"])]
    ranges = [(first, lasts[-1]) for first in tried] + [(0, last) for last in lasts[-2::-1] or lasts]
    return [(first, last, is_request) for first, last in dict.fromkeys(ranges) if first < last]
