"""Matches a message against plug-ins' sentences, whose slots are whatever words their arguments accept."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Generic, TypeVar

from gateway.language.grammar import Grammar, Parse
from gateway.language.matching import Phrasebook, without_courtesies
from gateway.language.text import Span, Text

T = TypeVar("T")

SLOT = re.compile(r"\{(\w+)\}")
_MOST_WORDS, _MOST_IN_A_SLOT, _MOST_FITS = 60, 40, 200
_OUTER_MARKS = ' \t\n,:;?!."“”'


def _ranges(parse: Parse[None], at: int) -> Iterator[tuple[int, tuple[int, int]]]:
    return ((end, (at, end)) for end in range(at + 1, min(len(parse.words), at + _MOST_IN_A_SLOT) + 1))


@cache
def _courtesies() -> Grammar[None]:
    return Phrasebook((), ()).grammar


class Templates(Generic[T]):
    """Some templates, each with a value."""

    def __init__(self, entries: Sequence[tuple[str, T]]) -> None:
        self._grammar: Grammar[None] = Grammar()
        self._is_empty = not entries
        for slot in {slot for template, _ in entries for slot in SLOT.findall(template)}:
            self._grammar.terminal(f"slot_{slot}")(_ranges)
        for template, value in entries:
            if any(template.count(opening) != template.count(closing) for opening, closing in ("()", "[]", "{}")):
                raise ValueError(f"The brackets of “{template}” do not match.")
            # A message's punctuation and apostrophes are not among its words.
            plain = re.sub(r"[^\w\s()\[\]{}|]", " ", re.sub("['’]", "", template.lower()))
            self._grammar.rule("sentence", SLOT.sub(r"{slot_\1:\1}", plain))(partial(lambda value: value, value))

    def matches(self, text: Text) -> Iterator[tuple[T, dict[str, str]]]:
        """Yield each way in which a template fits the whole message, those that leave least to their slots first."""
        positions = text.word_positions(text.whole)
        if self._is_empty or len(positions) > _MOST_WORDS:
            return
        words = [text.tokens[at].word for at in positions]
        for first, last, _ in without_courtesies(text, positions, words, grammar=_courtesies()):
            fits = Parse(self._grammar, words[first:last], None).whole("sentence")
            fits.sort(key=lambda fit: (sum(end - start for start, end in fit[1].values()), -len(fit[1]), fit[0].rank))
            for rule, ranges in fits[:_MOST_FITS]:
                spans = {name: Span(first + start, first + end) for name, (start, end) in ranges.items()}
                yield rule.build(), {name: _as_typed(text, positions, span) for name, span in spans.items()}


def _as_typed(text: Text, positions: list[int], words: Span) -> str:
    """Return some words with the signs that touch them, such as the $ of an amount."""
    tokens, first, last = text.tokens, positions[words.start], positions[words.end - 1]
    while first and tokens[first].joined and tokens[first - 1].kind == "mark":
        first -= 1
    while (
        tokens[last + 1 :]
        and tokens[last + 1].kind == "mark"
        and (tokens[last + 1].joined or tokens[last + 1].word in "$£€¥₹")
    ):
        last += 1
    return text.raw[tokens[first].start : tokens[last].end].strip(_OUTER_MARKS)
