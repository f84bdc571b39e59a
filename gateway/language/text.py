"""A tokenized message, and the ways to cut a title out of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from gateway.language import words
from gateway.language.times.phrases import Times
from gateway.language.tokens import tokenize
from store.messages.wording import Local

_LOOSE_START = re.compile(r"^(?:[\s:,;.!?]|[-–—]+(?![\w-]))+")
_LOOSE_END = re.compile(r"(?<![\s:,;.!?–—-])[\s:,;.!?–—-]+$")
_LEAD_IN = re.compile(r"^(?:[:,;]|[-–—]+(?=\s))")
_REQUESTING = re.compile(r"\b(?:can|could|would|will) (?:you|u)\b", re.IGNORECASE)
_WRAPPED = re.compile(r'"([^"]+)"|“([^”]+)”|\'([^\']+)\'')


@dataclass(frozen=True)
class Span:
    """A range of tokens, from `start` up to but not including `end`."""

    start: int
    end: int

    def without(self, gaps: Iterable["Span"]) -> list["Span"]:
        pieces, at = [], self.start
        for gap in (*sorted(gaps, key=lambda gap: gap.start), Span(self.end, self.end)):
            if min(gap.start, self.end) > at:
                pieces.append(Span(at, min(gap.start, self.end)))
            at = max(at, gap.end)
        return pieces


class Text:
    def __init__(self, raw: str, local: Local) -> None:
        self.raw = raw
        self.local = local
        self.tokens = tokenize(raw)
        self.times = Times(self.tokens, local)
        self.whole = Span(0, len(self.tokens))
        self._excerpts: dict[str, Text] = {}

    def excerpt(self, raw: str) -> "Text":
        """Return some of its words as a text of their own, which is parsed once however often it is read."""
        if raw not in self._excerpts:
            self._excerpts[raw] = Text(raw, self.local)
        return self._excerpts[raw]

    @cached_property
    def is_question(self) -> bool:
        closing = takewhile(lambda token: token.kind == "mark", reversed(self.tokens))
        first, second, *_ = *self.words(Span(0, min(4, len(self.tokens)))), "", ""
        is_inverted = first in words.AUXILIARIES and second in ("i", "you", "we", "there", "it", "my", "the", "any")
        is_asked = first in words.QUESTION_WORDS or is_inverted or any(token.word == "?" for token in closing)
        return is_asked and not (first not in words.QUESTION_WORDS and _REQUESTING.search(self.raw))

    def find_spans(self, symbol: str, span: Span) -> list[tuple[Span, Any]]:
        """Find the spans that one of the time reader's symbols matches, with their values."""
        return [(Span(start, end), value) for start, end, value in self.times.find_all(symbol, span.start, span.end)]

    def as_typed(self, span: Span) -> str:
        """Return a span as typed, but for the colon or comma that led into it."""
        return _LEAD_IN.sub("", self._slice(span)).strip() if span.start < span.end else ""

    def _slice(self, span: Span) -> str:
        return self.raw[self.tokens[span.start].start : self.tokens[span.end - 1].end]

    def word_positions(self, span: Span) -> list[int]:
        return [at for at in range(span.start, span.end) if self.tokens[at].kind != "mark"]

    def words(self, span: Span) -> list[str]:
        return [self.tokens[at].word for at in self.word_positions(span)]

    def cut(self, span: Span, without: Iterable[Span] = ()) -> str:
        """Return a span as typed, less some other spans and the punctuation that they leave hanging."""
        pieces = map(self._slice, span.without(without))
        text = " ".join(filter(None, (_LOOSE_END.sub("", _LOOSE_START.sub("", piece)) for piece in pieces)))
        text = re.sub(r" ?\( ?\)", "", text).strip()
        wrapped = _WRAPPED.fullmatch(text)
        return wrapped[wrapped.lastindex or 0] if wrapped else text
