"""Turns the network's probabilities into requests, each with its act and its spans."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby

from gateway.language.tagger import grouping, labelling, model
from gateway.language.tagger.grouping import Marked
from gateway.language.tagger.labels import ACTS, BIO, TAGS, TIME_TAGS
from gateway.language.tagger.model import Scores
from gateway.language.text import Span, Text
from gateway.language.words import word_set

_LEAST_PASTED_WORDS = 7
_EMPTY = word_set("the a for at on in by to starting from")


@dataclass(frozen=True)
class TaggedSpan:
    tag: str
    span: Span
    split_confidence: float = 1.0
    """How sure the network is that it neither goes on from the span before nor is two, and which request it is of."""


@dataclass(frozen=True)
class Request:
    acts: dict[str, float]
    """The probability of each act."""
    spans: tuple[TaggedSpan, ...] = ()

    @property
    def act(self) -> str:
        return max(self.acts, key=self.acts.__getitem__)

    def chance(self, acts: Collection[str]) -> float:
        return sum(self.acts[act] for act in acts)

    def all(self, *tags: str) -> list[Span]:
        return [tagged.span for tagged in self.spans if tagged.tag in tags]

    def first(self, tag: str) -> Span | None:
        return next(iter(self.all(tag)), None)

    def retagged(self, span: Span, tag: str) -> "Request":
        return replace(self, spans=tuple(replace(old, tag=tag) if old.span == span else old for old in self.spans))

    def taken_as(self, act: str) -> "Request":
        return replace(self, acts={name: float(name == act) for name in ACTS})


@dataclass(frozen=True)
class Tagging:
    text: Text
    requests: tuple[Request, ...]
    """At least one. Spans that hold for all of them are in each."""
    tags: dict[int, str]
    """For each token that the network saw, its tag, or "" for none."""
    pasted: Span | None
    scores: Scores

    def chance(self, position: int, tags: Collection[str]) -> float:
        """Return the probability that a token has one of some tags."""
        row = self.scores.tags[self.scores.positions.index(position)]
        return float(sum(row[1 + 2 * TAGS.index(tag) : 3 + 2 * TAGS.index(tag)].sum() for tag in tags))

    def mean_chance(self, span: Span, tag: str) -> float:
        chances = [self.chance(at, (tag,)) for at in range(span.start, span.end) if at in self.tags]
        return sum(chances) / len(chances)

    def likeliest_pasted(self, tag: str) -> Span | None:
        """Find the untagged words of the pasted text that come nearest to having a tag."""
        free = (at for at, own in self.tags.items() if not own and not self.is_own(at))
        chances = {at: self.chance(at, (tag,)) for at in free if self.text.tokens[at].kind != "mark"}
        if not chances:
            return None
        start = end = peak = max(chances, key=chances.__getitem__)
        while chances.get(start - 1, 0) > chances[peak] / 4:
            start -= 1
        while chances.get(end + 1, 0) > chances[peak] / 4:
            end += 1
        return Span(start, end + 1)

    @property
    def own_words(self) -> list[str]:
        """The user's own words that are in no span."""
        return [self.text.tokens[at].word for at, tag in self.tags.items() if not tag and self.is_own(at)]

    def is_own(self, position: int) -> bool:
        """Whether a token is the user's own, rather than pasted."""
        return self.pasted is None or not self.pasted.start <= position < self.pasted.end


def tag(text: Text) -> Tagging | None:
    """Tag a message. Return None if it has no tokens, or the network cannot be loaded."""
    if not text.tokens or (scores := model.score(text)) is None:
        return None
    labels = labelling.label(text, scores)
    runs: list[list[int]] = []
    for row, label in enumerate(labels):
        if label.startswith("B"):
            runs.append([row])
        elif label != "O":
            runs[-1].append(row)
    runs = _tidied(text, scores, labels, runs=runs)
    tags = {position: label[2:] for position, label in zip(scores.positions, labels, strict=True)}
    return Tagging(text, _requests(text, scores, labels, runs=runs), tags, pasted=_pasted(text, scores), scores=scores)


def _tidied(text: Text, scores: Scores, labels: list[str], runs: list[list[int]]) -> list[list[int]]:
    """Drop spans that hold no telling word, and join the pieces of one time or range."""
    kept: list[list[int]] = []
    for rows in runs:
        tokens = [text.tokens[scores.positions[row]] for row in rows]
        is_more = kept and kept[-1][-1] + 1 == rows[0] and labels[kept[-1][0]] == labels[rows[0]]
        ends_open = is_more and text.tokens[scores.positions[rows[0] - 1]].word in ("of", "on", "at", "the", "every")
        if is_more and labels[rows[0]][2:] in TIME_TAGS and (ends_open or tokens[0].joined):
            kept[-1] += rows
        elif kept and _is_range(text, scores, labels, halves=(kept[-1], rows)):
            kept[-1] += [rows[0] - 1, *rows]
        elif any(token.kind != "mark" and (token.word not in _EMPTY or labels[rows[0]] == "B-old") for token in tokens):
            kept.append(rows)
    return kept


def _is_range(text: Text, scores: Scores, labels: list[str], halves: tuple[list[int], list[int]]) -> bool:
    first, second = halves
    if (labels[first[0]], labels[second[0]], second[0] - first[-1]) != ("B-when", "B-when", 2):
        return False
    is_joined = text.tokens[scores.positions[second[0] - 1]].word in ("to", "-", "until", "through")
    start, end = scores.positions[first[0]], scores.positions[second[-1]] + 1
    return is_joined and text.times.exactly(start, end, spans=True) is not None


def _requests(text: Text, scores: Scores, labels: list[str], runs: list[list[int]]) -> tuple[Request, ...]:
    def marked(rows: list[int]) -> Marked:
        span = Span(scores.positions[rows[0]], scores.positions[rows[-1]] + 1)
        return Marked(labels[rows[0]][2:], span, float(scores.opens[rows[0]]))

    shared = [TaggedSpan("shared", marked(rows).span) for rows in runs if labels[rows[0]] == "B-shared"]
    runs = [rows for rows in runs if labels[rows[0]] not in ("B-shared", "B-aside")]
    marks = [marked(rows) for rows in runs]
    groups: list[list[tuple[TaggedSpan, list[int]]]] = [[]]
    for rows, mark, (opens, confidence) in zip(runs, marks, grouping.group(text, marks), strict=True):
        groups += [[]] if opens else []
        is_list = "B-list" in labels or ACTS[scores.acts[rows[0]].argmax()] == "shop"
        confidence = min(confidence, _edge_confidence(scores, labels, rows) if is_list else 1.0)
        groups[-1].append((TaggedSpan(mark.tag, mark.span, confidence), rows))
    requests = []
    for index, group in enumerate(groups):
        votes = [scores.acts[[row for _, rows in group for row in rows]].mean(axis=0)] if group else []
        # Only the message's own vote has learned from messages that ask for nothing, so it counts for more.
        votes += [scores.message_acts] * (0 if index else 1 if len(groups) > 1 else 4)
        acts = {act: float(sum(vote[at] for vote in votes)) / len(votes) for at, act in enumerate(ACTS)}
        requests.append(Request(acts, (*(tagged for tagged, _ in group), *shared)))
    return tuple(requests)


def _edge_confidence(scores: Scores, labels: list[str], rows: list[int]) -> float:
    """Say how sure it is where one item of a list ends and the next begins, when nothing stands between them."""
    if labels[rows[0]] != "B-title":
        return 1.0
    begin, confidence = BIO.index("B-title"), 1.0
    for row in rows if rows[0] and labels[rows[0] - 1].endswith("title") else rows[1:]:
        begins, goes_on = scores.tags[row, begin : begin + 2].tolist()
        confidence = min(confidence, (begins if row == rows[0] else goes_on) / (begins + goes_on + 1e-9))
    return confidence


def _pasted(text: Text, scores: Scores) -> Span | None:
    """Find the stretch from the first pasted words to the last, going by runs too long to be a slip."""
    rows = groupby(zip(scores.positions, (scores.pasted > 0.5).tolist(), strict=True), key=lambda pair: pair[1])
    runs = [[position for position, _ in run] for is_pasted, run in rows if is_pasted]
    spans = [Span(run[0], run[-1] + 1) for run in runs if len(run) > 2]
    whole = Span(spans[0].start, spans[-1].end) if spans else None
    return whole if whole and len(text.word_positions(whole)) >= _LEAST_PASTED_WORDS else None
