"""Finds a span's clause, since a reason stands in a clause of its own."""

import re

from gateway.language.text import Span, Text

_BREAK = re.compile(r"(?i)[,;!?\n]|\.\s|\s[-–—]\s|\b(?:so|because|cos|since|but|and (?=it|that|we|i\b))")
_PRONOUN = re.compile(r"(?i)\b(?:it|its|it['’]s|that|thats|that['’]s|this|let['’]?s)\b")


def is_same(text: Text, first: Span, second: Span) -> bool:
    first, second = sorted((first, second), key=lambda span: span.start)
    return not _BREAK.search(text.raw, text.tokens[first.end - 1].end, text.tokens[second.start].start + 1)


def has_pronoun(text: Text, span: Span) -> bool:
    """Whether the words that lead up to a span, within its clause, speak of "it"."""
    return _PRONOUN.search(_BREAK.split(text.raw[: text.tokens[span.start].start])[-1]) is not None


def leading(text: Text, span: Span) -> range:
    """Return the positions from the start of a span's clause to its first word."""
    opens = max((match.end() for match in _BREAK.finditer(text.raw, 0, text.tokens[span.start].start)), default=0)
    return range(next(at for at, token in enumerate(text.tokens) if token.start >= opens), span.start + 1)


def is_denied(text: Text, span: Span) -> bool:
    """Whether it is the second of "this, not that"."""
    return any(text.tokens[at].word in ("not", "instead", "rather") for at in leading(text, span))
