"""A message under reading, and the ways to cut a title out of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gateway.language.times.phrases import Times
from gateway.language.tokens import tokenize
from store.wording import Local

_LOOSE_START = re.compile(r"^(?:[\s:,;.!?]|[-–—]+(?![\w-]))+")
_LOOSE_END = re.compile(r"(?<![\s:,;.!?–—-])[\s:,;.!?–—-]+$")
_WRAPPED = re.compile(r'"([^"]+)"|“([^”]+)”|\'([^\']+)\'')


@dataclass(frozen=True)
class Span:
    """From one token up to, but not including, another."""

    start: int
    end: int


class Text:
    def __init__(self, raw: str, local: Local) -> None:
        self.raw = raw
        self.local = local
        self.tokens = tokenize(raw)
        self.times = Times(self.tokens, local)

    def word_positions(self, span: Span) -> list[int]:
        return [at for at in range(span.start, span.end) if self.tokens[at].kind != "mark"]

    def words(self, span: Span) -> list[str]:
        return [self.tokens[at].word for at in self.word_positions(span)]

    def cut(self, span: Span, without: Iterable[Span] = ()) -> str:
        """The text as typed, less some stretches and the punctuation that they leave hanging."""
        pieces, at = [], span.start
        for gap in (*sorted(without, key=lambda gap: gap.start), Span(span.end, span.end)):
            if gap.start > at:
                pieces.append(self.raw[self.tokens[at].start : self.tokens[gap.start - 1].end])
            at = max(at, gap.end)
        text = " ".join(filter(None, (_LOOSE_END.sub("", _LOOSE_START.sub("", piece)) for piece in pieces)))
        text = re.sub(r" ?\( ?\)", "", text).strip()
        wrapped = _WRAPPED.fullmatch(text)
        return wrapped[wrapped.lastindex or 0] if wrapped else text
