"""Tells whether two spans are in one clause, since a reason stands in a clause of its own."""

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
