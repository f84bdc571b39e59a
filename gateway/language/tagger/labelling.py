"""Chooses a label for each token, from the network's probabilities and what the time grammar reads."""

import re
from functools import cache
from typing import TYPE_CHECKING

from gateway.language import places
from gateway.language.tagger.labels import BIO
from gateway.language.tagger.model import Scores
from gateway.language.text import Text
from gateway.language.words import SMALL_WORDS

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

_MAY_BE_TITLE = 0.1
_LONGEST_TYPED = 80


def label(text: Text, scores: Scores) -> list[str]:
    return _widened(text, scores, _with_whole_times(text, scores, _best_labels(scores.tags)))


@cache
def _transitions() -> "NDArray[float32]":
    """The cost of each label after each other: nothing, unless it is the inside of a span that has not begun."""
    import numpy

    is_allowed = [[not after.startswith("I") or after[2:] == before[2:] for after in BIO] for before in BIO]
    return numpy.where(is_allowed, 0, -1e4).astype("float32")


def _best_labels(probabilities: "NDArray[float32]") -> list[str]:
    """Find the likeliest well-formed sequence of labels, by Viterbi's algorithm."""
    import numpy

    transitions, steps = _transitions(), []
    first, *rest = numpy.log(probabilities + 1e-9)
    best = first + transitions[0]
    for row in rest:
        paths = best[:, None] + transitions
        steps.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + row
    path = [int(best.argmax())]
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return [BIO[index] for index in reversed(path)]


def _widened(text: Text, scores: Scores, labels: list[str]) -> list[str]:
    """Take into a title a word beside it that may well be of it. A word too many does less harm than one too few."""
    begin, labels = BIO.index("B-title"), [*labels]

    def may_join(row: int, beside: int) -> bool:
        token, other = (text.tokens[scores.positions[at]] for at in (row, beside))
        gap = text.raw[min(token.end, other.end) : max(token.start, other.start)]
        is_likely = scores.tags[row, begin : begin + 2].sum() > _MAY_BE_TITLE and gap == " "
        is_word = token.kind != "mark" and token.word not in SMALL_WORDS
        is_same_quote = token.quoted and other.quoted and token.word not in '"“”' and other.word not in '"“”'
        is_numbering = row > beside and re.match(r" ?#\d", text.raw[other.start if other.word == "#" else other.end :])
        return labels[row] == "O" and bool(is_same_quote or is_numbering or (is_word and is_likely))

    for row in range(1, len(labels)):
        if labels[row - 1].endswith("title") and may_join(row, row - 1):
            labels[row] = "I-title"
        elif labels[row] == "O" and labels[row - 1][2:] in ("to", "from", "place") and _is_one_name(text, scores, row):
            labels[row] = f"I-{labels[row - 1][2:]}"
    for row in reversed(range(len(labels) - 1)):
        if labels[row + 1] == "B-title" and may_join(row, row + 1):
            labels[row : row + 2] = "B-title", "I-title"
    return labels


def _is_one_name(text: Text, scores: Scores, row: int) -> bool:
    """Whether a token and the one before it are the name of a known place: "New York"."""
    pair = text.raw[text.tokens[scores.positions[row - 1]].start : text.tokens[scores.positions[row]].end]
    return len(pair.split(" ")) == 2 and "," not in pair and bool(places.find(pair))


def _with_whole_times(text: Text, scores: Scores, labels: list[str]) -> list[str]:
    """Make one span of a phrase that the grammar reads whole and the network cut up: "2 weeks from 5 May"."""
    rows = {position: row for row, position in enumerate(scores.positions)}
    may_be_cut = len(labels) <= _LONGEST_TYPED and "B-when" in labels
    for phrase in text.times.within(0, len(text.tokens)) if may_be_cut else ():
        if phrase.start not in rows or rows.get(phrase.end - 1) != rows[phrase.start] + phrase.end - 1 - phrase.start:
            continue
        first, end = rows[phrase.start], rows[phrase.end - 1] + 1
        own = labels[first:end]
        is_cut = "B-length" in own or (phrase.parts.repeats and own.count("B-when") > 1)
        is_cut = is_cut or (own.count("B-when") == 1 and own[-1] == "O")  # "At 10", and then "this week".
        kinds = {name[2:] for name in own}
        # A repeat is whole whatever was made of its words, so long as the title is elsewhere.
        is_series = phrase.parts.repeats and kinds & {"shared", "title"} and "B-title" in labels[:first] + labels[end:]
        is_series = is_series and "I-title" not in (own[0], *labels[end : end + 1]) and "when" in kinds
        if is_series or (is_cut and "B-when" in own and kinds <= {"when", "length", ""}):
            labels[first:end] = ["I-when" if own[0] == "I-when" else "B-when", *["I-when"] * (end - first - 1)]
            while labels[end : end + 1] == ["I-length"]:
                labels[end], end = "I-when", end + 1
    return labels
