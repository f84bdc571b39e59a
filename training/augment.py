"""Multiplies carriers: swaps their spans, joins them, pads pasted texts, and adds the noise of real typing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from random import Random
from zoneinfo import ZoneInfo

from gateway.language.tagger.labels import CHANGES, CREATES
from gateway.language.text import Text
from store.messages.wording import Local
from training.carriers import Carrier, Piece

_LOCAL = Local(datetime(2027, 3, 10, 12, tzinfo=UTC), ZoneInfo("UTC"))
_JOINS = (" and ", ". ", "\n", "\n", ", and ", ". Also ", " oh and ", " and also ", "; ", ", ", " plus ", "\n\n")
_OPENINGS = ("ok ", "hey ", "so ", "um ", "Hi, ", "right ", "oh ", "also ", "btw ", "okay so ", "Hello! ", "and ")
_CLOSINGS = (" please", " pls", " thanks", ". Thanks!", " cheers", ".", ".", "!", " thx", " 🙏", ", thank you")
_FILLERS = (" um ", " uh ", " er ", " like ", " erm ", " you know ")
_LEADS = {"to", "about", "of", "that", "a", "an", "the", "my", "for", "on", "at", "by", "in", "from", "until"}
_CLOCK = re.compile(r"\d[:.]\d\d|\d ?[ap]\.?m|\bat \w|noon|min|hour|o'clock", re.IGNORECASE)
_REMARK = re.compile(r"(?!.*\b(?:not|no|never|leave|keep)\b|.*n'?t\b)[\w' ]{12,60}", re.IGNORECASE)
_REPEAT = re.compile(r"every|each|daily|weekly|monthly|days\b", re.IGNORECASE)


def complete(carrier: Carrier) -> Carrier:
    """Mark what needs no judgement in the user's own words: links, and the times that a request leaves out."""
    return tuple(part for piece in carrier for part in _completed(piece))


def _completed(piece: Piece) -> Iterator[Piece]:
    at = 0
    if piece.tag is None and not piece.pasted and piece.act in (*CREATES, *CHANGES):
        text = Text(piece.text, _LOCAL)
        spans = [(token.start, token.end, "url") for token in text.tokens if token.is_link]
        for phrase in text.times.within(0, len(text.tokens)):
            spans.append((text.tokens[phrase.start].start, text.tokens[phrase.end - 1].end, "aside"))
        for start, end, tag in sorted(spans):
            yield replace(piece, text=piece.text[at:start])
            yield replace(piece, text=piece.text[start:end], tag=tag)
            at = end
    yield replace(piece, text=piece.text[at:])


def _slot(carrier: Carrier, at: int) -> tuple[object, ...]:
    """Describe a span's place so closely that any other span of that description reads well there."""
    piece = carrier[at]
    before = [*carrier[at - 1].text.lower().split()[-1:], ""][0] if at else ""
    lead = before if before in _LEADS else ""
    if piece.tag in ("when", "shared", "was", "end"):
        first = piece.text.lower().split()[0]
        form = (first if first in _LEADS else "", bool(_CLOCK.search(piece.text)), bool(_REPEAT.search(piece.text)))
        return piece.tag, piece.pasted, piece.act == "event", lead, *form, piece.text.isdigit()
    is_listed = piece.act == "shop" or any(other.tag == "list" for other in carrier)
    is_split = any(other.tag == "more" for other in carrier)
    kind = "errand" if piece.act in ("task", "reminder") and lead == "to" else piece.act
    return piece.tag, piece.pasted, kind, lead if lead in ("to", "about", "a", "the") else "", is_listed, is_split


def _own_words(carrier: Carrier) -> tuple[Carrier, Carrier, Carrier]:
    """Split a pasted message into the words before the pasted text, that text, and the words after it."""
    pasted = [at for at, piece in enumerate(carrier) if piece.pasted]
    return carrier[: pasted[0]], carrier[pasted[0] : pasted[-1] + 1], carrier[pasted[-1] + 1 :]


class Augmenter:
    def __init__(self, carriers: Sequence[Carrier], random: Random) -> None:
        self._random = random
        self._fillers: dict[tuple[object, ...], list[str]] = defaultdict(list)
        self._instructions: dict[str, list[tuple[Carrier, Carrier]]] = defaultdict(list)
        self._pasted_texts: list[str] = []
        self._small_print: list[str] = []
        self._joinable: list[Carrier] = []
        self._remarks: list[str] = []
        for carrier in carriers:
            for at, piece in enumerate(carrier):
                if piece.tag:
                    self._fillers[_slot(carrier, at)].append(piece.text)
            if any(piece.pasted for piece in carrier):
                self._take_apart(carrier)
            elif _is_joinable(carrier):
                self._joinable.append(carrier)
            elif len(carrier) == 1 and carrier[0].act == "chat" and _REMARK.fullmatch(carrier[0].text):
                self._remarks.append(carrier[0].text)

    def _take_apart(self, carrier: Carrier) -> None:
        before, pasted, after = _own_words(carrier)
        self._pasted_texts.append("".join(piece.text for piece in pasted))
        self._small_print += [line for piece in pasted if not piece.tag for line in piece.text.split("\n")[1:-1]]
        if _has_plain_instruction(carrier) and (before or after):
            self._instructions[carrier[0].act].append((before, after))

    def vary(self, carrier: Carrier) -> Carrier:
        chance = self._random.random
        if any(piece.pasted for piece in carrier):
            return self._swap_spans(self._vary_pasted(carrier))
        carrier = self._swap_spans(carrier)
        if _is_joinable(carrier) and chance() < 0.12:
            carrier = self._join(carrier, self._random.choices(self._joinable, k=1 + (chance() < 0.25)))
        elif carrier[-1].act in CHANGES and any(piece.tag == "target" for piece in carrier) and chance() < 0.08:
            carrier = self._add_reason(carrier)
        return self._add_noise(carrier)

    def _add_reason(self, carrier: Carrier) -> Carrier:
        """Put a remark before or after a change, since people say why."""
        remark, link = self._random.choice(self._remarks), self._random.choice((", ", ". ", " - "))
        if self._random.random() < 0.6:
            return (*_completed(replace(carrier[0], text=remark + link, tag=None)), *carrier)
        return (*carrier, *_completed(replace(carrier[-1], text=link + remark, tag=None)))

    def _swap_spans(self, carrier: Carrier) -> Carrier:
        def swapped(at: int, piece: Piece) -> Piece:
            fillers = self._fillers.get(_slot(carrier, at)) if piece.tag and self._random.random() < 0.55 else None
            return replace(piece, text=self._random.choice(fillers)) if fillers else piece

        return tuple(swapped(at, piece) for at, piece in enumerate(carrier))

    def _vary_pasted(self, carrier: Carrier) -> Carrier:
        random, act = self._random, carrier[0].act
        before, pasted, after = _own_words(carrier)
        if act == "note" and (before or after) and len(pasted) == 1 and random.random() < 0.4:
            pasted = (replace(pasted[0], text=random.choice(self._pasted_texts)),)
        elif _has_plain_instruction(carrier) and self._instructions[act] and random.random() < 0.6:
            may_be_bare = act in ("event", "contact") and random.random() < 0.2
            before, after = ((), ()) if may_be_bare else random.choice(self._instructions[act])
        if act != "note" and random.random() < 0.25:
            lines = "\n".join(random.choices(self._small_print, k=random.choice((1, 1, 2, 3, 6, 14))))
            pasted = (*pasted, replace(pasted[-1], text=f"\n{lines}", tag=None))
        return (*before, *pasted, *after)

    def _join(self, first: Carrier, others: list[Carrier]) -> Carrier:
        for request, other in enumerate(map(self._swap_spans, others), 1):
            link = replace(first[-1], text=self._random.choice(_JOINS), tag=None)
            first = (*first, link, *(replace(piece, request=request) for piece in other))
        return first

    def _add_noise(self, carrier: Carrier) -> Carrier:
        random, pieces = self._random, list(carrier)
        if random.random() < 0.08 and pieces[0].act != "foreign":
            pieces.insert(0, replace(pieces[0], text=random.choice(_OPENINGS), tag=None))
        if random.random() < 0.12 and pieces[0].act != "foreign" and pieces[-1].text[-1:].isalnum():
            pieces.append(replace(pieces[-1], text=random.choice(_CLOSINGS), tag=None))
        if random.random() < 0.15 and sum(piece.tag == "title" for piece in pieces) < 2:
            pieces = [replace(piece, text=re.sub(r"[,.!?](?= |$)", "", piece.text)) for piece in pieces]
        if random.random() < 0.05:
            at = random.randrange(len(pieces))
            if pieces[at].tag is None:
                pieces[at] = replace(pieces[at], text=pieces[at].text.replace(" ", random.choice(_FILLERS), 1))
        if random.random() < 0.1:
            at = random.randrange(len(pieces))
            pieces[at] = replace(pieces[at], text=self._mistype(pieces[at].text))
        if (case := random.random()) < 0.2:
            pieces = [replace(piece, text=piece.text.lower()) for piece in pieces]
        elif case < 0.45:
            pieces[0] = replace(pieces[0], text=pieces[0].text[:1].upper() + pieces[0].text[1:])
        elif case < 0.46:
            pieces = [replace(piece, text=piece.text.upper()) for piece in pieces]
        return tuple(pieces)

    def _mistype(self, text: str) -> str:
        places = [match.start() for match in re.finditer(r"(?<=[a-z])(?=[a-z]{2})", text)]
        if not places:
            return text
        at = self._random.choice(places)
        slip = self._random.choice((text[at + 1] + text[at], text[at + 1], text[at] * 2 + text[at + 1]))
        return text[:at] + slip + text[at + 2 :]


def _has_plain_instruction(carrier: Carrier) -> bool:
    """Whether a pasted message is one request, whose instruction would do for any other of its act."""
    return carrier[-1].request == 0 and not any(piece.tag and not piece.pasted for piece in carrier)


def _is_joinable(carrier: Carrier) -> bool:
    is_whole = any(piece.tag in ("title", "target", "text", "name", "url") for piece in carrier)
    is_short = sum(len(piece.text) for piece in carrier) < 80 and not any("\n" in piece.text for piece in carrier)
    is_single = carrier[-1].request == 0 and not any(piece.tag == "shared" for piece in carrier)
    return is_whole and is_short and is_single and carrier[0].act in (*CREATES, *CHANGES)
