"""Normalises and compares words, to tell when two texts say the same thing."""

import re
import unicodedata

from rapidfuzz.distance import OSA

_COMMON = "the my that this these those a an our of your to for about with and on in at i me is are up out off from it"
STOP_WORDS = frozenset((*_COMMON.split(), "re", "by", "or"))
_SORTED_AS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"})
"""Latin letters that Unicode does not split into a plain letter and an accent."""


def plain_words(text: str) -> list[str]:
    """Split text into words in lower case, with no accents or punctuation."""
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", re.sub(r"['’.]", "", text.casefold()))


def sort_key(text: str) -> list[str]:
    """Return the key for alphabetical order, in which Émile is under E and Łukasz under L."""
    return plain_words(text.lower().translate(_SORTED_AS))


def keywords(text: str) -> list[str]:
    """Return a text's plain words without the stop words, unless those are all that it has."""
    words = plain_words(text)
    return [word for word in words if word not in STOP_WORDS] or words


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ed|ies|es|s|e|y)$", "", word)


def stems_match(first: str, second: str) -> bool:
    """Whether two stems are the same, allowing one typo in a long one. Numbers must agree exactly."""
    if first == second or not (first.isalpha() and second.isalpha()):
        return first == second
    shorter, longer = sorted((first, second), key=len)
    is_doubled = len(shorter) >= 3 and longer == shorter + shorter[-1]  # "stopp", from "stopping"
    return is_doubled or (len(shorter) >= 5 and OSA.distance(first, second, score_cutoff=1) <= 1)
