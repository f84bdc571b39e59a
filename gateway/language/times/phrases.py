"""Finds the parts of a message that are meant as times.

Each piece has a strength, and neighbours and a preposition add theirs. A sure phrase counts anywhere. A likely one
("Friday", "at 5") counts only where it stands clear of the words around it, which is what keeps "Friday Night Lights"
and "at 5 Mill Lane" in a title. A weak one ("sat", "3/4", "13th") counts only where nothing but a time can stand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gateway.language.grammar import Parse
from gateway.language.times import (  # noqa: F401
    bounds,
    clocks,
    dates,
    days,
    holidays,
    modifiers,
    ranges,
    repeats,
    repeats_by_date,
    series,
    zones,
)
from gateway.language.times.numbers import Length
from gateway.language.times.parts import BARE, LIKELY, SURE, TIMES, WEAK, Parts
from gateway.language.tokens import Token
from store.messages.wording import Local

_REACH = 60
"""In a long message, times are looked for this many tokens from either end."""
_MOST_PIECES = 8
_PAUSES = (",", "-", "(")
_LONGEST_ESTIMATE = 6
_OPENERS = {"me", "us", "to", "task", "todo", "reminder", "back", "is", "be"}
_DESCRIBERS = {"the", "a", "an", "my", "our", "your", "his", "her", "their", "that", "last"}
_BOOKINGS = {"table", "dinner", "lunch", "brunch", "breakfast", "booking", "reservation", "tickets", "room"}
_BACKWARD = {"from", "of", "since", "about"}
_CONNECTIVES = {
    *("to", "that", "about", "of", "for", "and", "or", "but", "with", "so", "if", "because", "in", "at", "on", "by"),
    *("re", "i", "im", "we", "is", "not", "dont", "please", "thanks", "instead", "then", "before", "after", "when"),
    *("remind", "reminder", "every", "until", "can", "could", "high", "low", "urgent", "asap", "too"),
}


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    parts: Parts
    preposition: str | None = None


TIMES.vocabulary("for_day", {word: word for word in ("on", "by", "before", "for", "around", "over", "during")})
TIMES.vocabulary("for_clock", {word: word for word in ("at", "by", "before", "after", "for", "around", "from")})


@TIMES.rule("led", "{piece}")
def _alone(_: Local, piece: Parts) -> tuple[Parts, None]:
    return piece, None


@TIMES.rule("led", "due [on|by|at|for|before] [:] {piece}", "deadline [is] [:] {piece}", "no later than {piece}")
def _due(_: Local, piece: Parts) -> tuple[Parts, str]:
    return piece.stronger(LIKELY), "due"


@TIMES.rule("led", "{for_day:word} {piece}", "[starting] {for_clock:word} [<roughly>] {piece}", "starting {piece}")
def _with_preposition(_: Local, piece: Parts, word: str = "at") -> tuple[Parts, str] | None:
    is_clock = bool(piece.clocks or piece.part or piece.fault)
    if (word == "on" and piece.clocks and piece.strength < SURE and not piece.day) or (
        word in ("after", "from") and not piece.clocks
    ):
        return None
    if word == "at" and not (is_clock or piece.strength >= LIKELY):
        return None
    # "For 4" and "by 2" are more often amounts than hours.
    doubtful = word in ("for", "from") or (word in ("over", "during") and not piece.last_day)
    return piece.stronger(WEAK if doubtful else LIKELY), word


@TIMES.rule("led", "(on|due [on|by]) {dotted_date:day}", "on a {day}")
def _day_with_preposition(_: Local, day: Parts) -> tuple[Parts, str]:
    """on 10.12, on a Friday"""
    return day.stronger(LIKELY), "on"


@TIMES.rule("led", "on {number:day} [- {number:other}]")
def _number_as_day(local: Local, day: int, other: int | None = None) -> tuple[Parts, None] | None:
    """on 15, which counts only beside a time; on 4-22"""
    parts = dates.day_of_month(local, day) if other is None else dates.in_figures(local, day, other, strength=LIKELY)
    return (parts, None) if parts and parts.day and (other is None or max(day, other) > 12) else None


@TIMES.rule("led", "<roughly> {piece}")
def _roughly(_: Local, piece: Parts) -> tuple[Parts, None] | None:
    """The "about 7" of "tonight about 7"."""
    return (piece, None) if piece.clocks and piece.strength == BARE else None


@TIMES.rule("step", "{led}", "{led} [,] not {led:dropped}")
def _uncorrected(_: Local, led: tuple[Parts, str | None], dropped: object = None) -> tuple[Parts, str | None]:
    """tomorrow, not today"""
    return led


@TIMES.rule(
    "step",
    "{led:dropped} [,|-|. . .] (no [,] [wait]|wait|sorry|actually|i mean|make that|or rather) [,] "
    "[i mean|make (it|that)] {led}",
)
def _corrected(_: Local, dropped: tuple[Parts, str | None], led: tuple[Parts, str | None]) -> tuple[Parts, str | None]:
    """at 4, no wait 5"""
    return led[0].stronger(dropped[0].strength), dropped[1]


class Times:
    """The times in one message. Positions count its tokens."""

    def __init__(self, tokens: Sequence[Token], local: Local) -> None:
        self.local = local
        self._tokens = tokens
        self._parse = Parse(TIMES, ["" if token.quoted else token.word for token in tokens], local)
        self._chains: dict[tuple[int, int], list[Phrase]] = {}

    @property
    def steps(self) -> int:
        """The number of parser steps taken so far."""
        return self._parse.steps

    def within(self, start: int, end: int, *, opens_with_time: bool = False, spans: bool = False) -> list[Phrase]:
        """Find the phrases between two positions.

        `opens_with_time` says that a time is expected at the first, and `spans` that it may have an end or a length.
        """
        phrases: list[Phrase] = []
        at = start
        while at < end:
            if start + _REACH <= at < end - _REACH:
                at = end - _REACH
            expected = opens_with_time and at == start
            fitting = (phrase for phrase in self._phrases(at, end) if not _dangles(phrase, spans))
            phrase = next((phrase for phrase in fitting if self._is_time(phrase, start, end, expected=expected)), None)
            phrases += [phrase] if phrase else []
            at = phrase.end if phrase else at + 1
        return phrases

    def exactly(self, start: int, end: int, *, spans: bool = False) -> Parts | None:
        """Return the time that these tokens make up, all of them, however weak."""
        start, end = self.without_marks(start, end)
        whole = (phrase.parts for phrase in self._phrases(start, end) if phrase.end == end)
        return next((parts for parts in whole if not (parts.only_qualifies or parts.dangles(spans=spans))), None)

    def cover(self, start: int, end: int) -> tuple[list[Parts], list[int]]:
        """Read tokens that are known to be a time: the longest phrases, however weak, and the positions left over."""
        parts, left, at = [], [], start
        while at < end:
            phrase = next(iter(self._phrases(at, end)), None)
            parts += [phrase.parts] if phrase else []
            left += [] if phrase else [at]
            at = phrase.end if phrase else at + 1
        return parts, left

    def length(self, start: int, end: int) -> Length | None:
        length: Length | None = self._spanning("length", start, end)
        return length

    def find_all(self, symbol: str, start: int, end: int) -> list[tuple[int, int, Any]]:
        """List the (start, end, value) of a symbol's longest readings between two positions, left to right."""
        readings, at = [], start
        while at < end:
            at = end - _REACH if start + _REACH <= at < end - _REACH else at
            fitting = ((stop, value) for stop, value in self._parse.read(symbol, at) if stop <= end)
            stop, value = next(fitting, (0, None))
            readings += [(at, stop, value)] if stop else []
            at = stop or at + 1
        return readings

    def length_at(self, start: int) -> tuple[int, Length] | None:
        """Return the longest length of time that begins at a position, and where it ends."""
        return None if self._is_inside_word(start) else next(iter(self._parse.read("length", start)), None)

    def unit(self, start: int, end: int) -> Length | None:
        unit: Length | None = self._spanning("unit", start, end)
        return unit

    def number(self, start: int, end: int, symbol: str = "number") -> int | None:
        number: int | None = self._spanning(symbol, start, end)
        return number

    def without_marks(self, start: int, end: int) -> tuple[int, int]:
        while start < end and self._tokens[start].kind == "mark" and self._tokens[start].word != "at":
            start += 1
        while start < end and self._tokens[end - 1].kind == "mark":
            if self._word(end - 1) == ")" and "(" in map(self._word, range(max(start, end - _REACH), end)):
                break
            end -= 1
        return start, end

    def _spanning(self, symbol: str, start: int, end: int) -> Any:
        start, end = self.without_marks(start, end)
        return next((value for stop, value in self._parse.read(symbol, start) if stop == end), None)

    def _phrases(self, start: int, limit: int) -> list[Phrase]:
        """List every run of pieces from `start` that agree with each other, longest first."""
        if (start, limit) not in self._chains:
            best: dict[int, Phrase] = {}
            level = [] if self._is_inside_word(start) else [Phrase(start, start, Parts())]
            for _ in range(_MOST_PIECES):
                level = [longer for phrase in level for longer in self._extended(phrase, limit)]
                level = [phrase for phrase in level if best.setdefault(phrase.end, phrase) is phrase]
                if not level:
                    break
            whole = (phrase for phrase in best.values() if not self._is_inside_word(phrase.end))
            self._chains[start, limit] = sorted(whole, key=lambda phrase: -phrase.end)
        return self._chains[start, limit]

    def _extended(self, phrase: Phrase, limit: int) -> list[Phrase]:
        at, is_first = phrase.end, phrase.end == phrase.start
        is_range = self._word(at) == "-" and self._word(at - 1).isdigit() and self._word(at + 1).isdigit()
        for skipped in (_PAUSES, ("of",), _PAUSES) if not (is_first or is_range) else ():
            at += self._word(at) in skipped
        if not is_first and self._word(at) == "t" and self._tokens[at].joined:  # 2027-03-11T15:00
            at += 1
        longer = []
        for end, (piece, preposition) in self._parse.read("step", at):
            both = phrase.parts.plus(piece) if end <= limit else None
            if both is None or self._is_count(piece, phrase, end, limit=limit):
                continue
            if self._word(phrase.end) == "(" and not is_first:
                if self._word(end) != ")" or end >= limit:
                    continue
                end += 1
            if not is_first and (self.is_estimate(phrase.start, 12) or self.is_estimate(at)):
                continue
            longer.append(Phrase(phrase.start, end, both, preposition=preposition if is_first else phrase.preposition))
        return longer

    def _is_count(self, piece: Parts, phrase: Phrase, end: int, limit: int) -> bool:
        """Whether a bare number counts something, and so is no part of the time: the 9 of "tomorrow 9 eggs"."""
        is_party_size = self._word(phrase.start) == "for" and self._word(phrase.start - 1) in _BOOKINGS
        if is_party_size and piece.strength == WEAK:
            return phrase.end == phrase.start and piece.clocks is not None  # "dinner for 4 on Saturday"
        is_number = piece.clocks is not None or (piece.monthdays is not None and self._word(end - 1).isdigit())
        counts = piece.strength == BARE and is_number and phrase.end > phrase.start
        return counts and not self._is_clear_after(end, limit) and not self._parse.read("led", end)

    def is_estimate(self, at: int, most: int = _LONGEST_ESTIMATE) -> bool:
        """Whether hours such as "2h", with no "at", say how long something takes. Beside a day they could be either."""
        hours = self._word(at)
        is_range = "-" in (self._word(at + 2), self._word(at + 3))
        return self._word(at + 1) == "h" and hours in map(str, range(most + 1)) and not is_range

    def _is_time(self, phrase: Phrase, start: int, end: int, *, expected: bool) -> bool:
        parts = phrase.parts
        clear_after = self._is_clear_after(phrase.end, end)
        if parts.only_qualifies:
            return clear_after and not parts.zone
        if self.is_estimate(phrase.start) and (phrase.start, phrase.end) != (start, end):
            return False
        before = self._word(phrase.start - 1) if phrase.start > start else ""
        opens = phrase.start == start or self._tokens[phrase.start - 1].kind == "mark" or before in _OPENERS
        if phrase.preposition is None and not self._opens_well(phrase, opens):
            return False
        if phrase.preposition is None and before in _DESCRIBERS and not (clear_after and parts.strength >= SURE):
            return False
        if parts.strength >= SURE:
            return True
        if parts.strength >= LIKELY:
            return expected or (clear_after and not (phrase.preposition is None and before in _BACKWARD))
        if parts.elapsed is not None:  # "in 15"
            return clear_after
        whole = self.without_marks(start, end) == self.without_marks(phrase.start, phrase.end)
        return expected and (whole or self._word(phrase.end) in ("to", "that", "about"))

    def _opens_well(self, phrase: Phrase, opens: bool) -> bool:
        """Whether its first piece is its own, unlike the "2" of "buy 2 tomorrow" or "night" in "games night Friday"."""
        firsts = [piece for end, (piece, _) in self._parse.read("led", phrase.start) if end <= phrase.end]
        return opens or any(piece.strength > BARE or (piece.monthdays and not piece.months) for piece in firsts)

    def _is_clear_after(self, at: int, limit: int) -> bool:
        return at >= limit or self._tokens[at].kind == "mark" or self._word(at) in _CONNECTIVES

    def _is_inside_word(self, at: int) -> bool:
        """Whether this position is in the middle of something like "B12", "$5" or "10%"."""
        if not 0 < at < len(self._tokens) or not self._tokens[at].joined:
            return False
        left, right = self._tokens[at - 1], self._tokens[at]
        if left.kind != "mark" and right.kind != "mark":
            return True
        if left.word in "$€£₹#+" or right.word in "%°$€£":
            return True
        mark = at - 1 if left.kind == "mark" else at
        return self._tokens[mark].word in "-_/" and self._links_words(mark)

    def _links_words(self, mark: int) -> bool:
        after = self._tokens[mark + 1] if mark + 1 < len(self._tokens) else None
        return self._tokens[mark].joined and after is not None and after.joined and after.kind != "mark"

    def _word(self, at: int) -> str:
        return self._tokens[at].word if 0 <= at < len(self._tokens) else ""


def _is_stray_day(added: Parts, chosen: Parts) -> bool:
    """Whether a day belongs to the title of something that repeats, rather than being the day that the repeat lacks."""
    is_its_weekday = added.weekdays is not None and chosen.period is not None and chosen.period[0] == "WEEKLY"
    return chosen.repeats and added.day is not None and not (added.monthdays or added.last_day or is_its_weekday)


def _dangles(phrase: Phrase, spans: bool) -> bool:
    return not phrase.parts.only_qualifies and phrase.parts.dangles(spans=spans) and phrase.parts.start is None


def combine(
    phrases: Sequence[Phrase], start: int, known: Parts | None, *, spans: bool = False
) -> tuple[Parts | None, list[Phrase]]:
    """Return the one time that an errand is for, and the phrases that say it. The rest belong to its title.

    A time at the front beats one at the back, which beats one in the middle: in "on Friday to book a table for
    Saturday", Saturday is part of the errand. Phrases that add to the chosen one, rather than contradict it, join it.
    """

    def rank(phrase: Phrase) -> tuple[int, ...]:
        sure, purpose = phrase.parts.strength >= SURE, phrase.preposition == "for"
        is_due = phrase.preposition == "due"
        return not phrase.parts.only_qualifies, phrase.start == start, is_due, not purpose, sure, phrase.end

    parts, used = known, []
    for phrase in sorted(phrases, key=rank, reverse=True):
        if parts is None:
            both = None if phrase.parts.only_qualifies else phrase.parts
        elif (phrase.preposition == "for" and not spans) or _is_stray_day(phrase.parts, parts):
            both = None
        else:
            both = parts.plus(phrase.parts)
            both = None if both is None or (phrase.parts.only_qualifies and both.dangles(spans=spans)) else both
        if both:
            parts = both
            used.append(phrase)
    return parts, sorted(used, key=lambda phrase: phrase.start)
