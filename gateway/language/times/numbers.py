"""Numbers in digits and in words, and lengths of time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from gateway.language.grammar import Parse
from gateway.language.times.parts import TIMES
from store.messages.wording import Local

_SMALL = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh"),
    *("twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth"),
    "twentieth",
)
_TENS = ("twenty", "thirty", "forty fourty", "fifty", "sixty", "seventy", "eighty", "ninety")
_LONGEST_YEARS = 100

TIMES.vocabulary("small", {word: value for value, word in enumerate(_SMALL, 1)})
TIMES.vocabulary("tens", {word: 10 * value for value, word in enumerate(_TENS, 2)})
TIMES.vocabulary("ordinal_word", {word: value for value, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30})


def token_pattern(symbol: str, expression: str) -> None:
    """Declare a symbol for a single token of this shape; its value is the match."""
    shape = re.compile(expression)

    @TIMES.terminal(symbol)
    def read(parse: Parse[Local], at: int) -> Iterator[tuple[int, re.Match[str]]]:
        if at < len(parse.words) and (match := shape.fullmatch(parse.words[at])):
            yield at + 1, match


token_pattern("digits", r"[0-9]{1,4}")
token_pattern("decimal", r"([0-9]{1,3}\.[0-9]{1,2})|([1-9])/([2-8])")


@TIMES.terminal("lone_tens")
def _lone_tens(parse: Parse[Local], at: int) -> Iterator[tuple[int, int]]:
    """The "forty" of "forty-five" is no number by itself."""
    for end, tens in parse.read("tens", at):
        if parse.words[end : end + 1] != ["-"] or all(small > 9 for _, small in parse.read("small", end + 1)):
            yield end, tens


@TIMES.rule("number", "{digits}", "{small}", "{tens} [-] {small}", "{lone_tens:tens}")
def _number(_: Local, digits: re.Match[str] | None = None, tens: int = 0, small: int = 0) -> int | None:
    """7, seven, twenty-five"""
    if digits:
        return int(digits[0])
    return None if tens and small > 9 else tens + small


@TIMES.rule("amount", "(a|{small}) hundred [[and] {number}]")
def _hundreds(_: Local, small: int = 1, number: int = 0) -> int:
    return 100 * small + number


@TIMES.rule("ordinal", "{digits} (st|nd|rd|th)", "[{tens} [-]] {ordinal_word}")
def _ordinal(_: Local, digits: re.Match[str] | None = None, tens: int = 0, ordinal_word: int = 0) -> int | None:
    """3rd, third, twenty-first"""
    return (int(digits[0]) if digits else tens + ordinal_word) or None


@TIMES.rule("amount", "{number}", "{decimal} [of an|an]")
def _amount(_: Local, number: int = 0, decimal: re.Match[str] | None = None) -> float:
    """2, 1.5, 3/4"""
    if decimal:
        return float(decimal[1]) if decimal[1] else int(decimal[2]) / int(decimal[3])
    return number


TIMES.vocabulary("fraction", {"half ½ 1/2": 0.5, "quarter ¼ 1/4": 0.25, "¾ 3/4": 0.75})


@TIMES.rule("amount", "{number} [-] [and [-] [a|an] [-]] {fraction}")
def _and_a_fraction(_: Local, number: int, fraction: float) -> float:
    """two and a half, 1 1/2"""
    return number + fraction


def _idiom(template: str, amount: float) -> None:
    TIMES.rule("amount", template)(lambda _: amount)


_idiom("a | an | another", 1)
_idiom("[a] half [-] [of] [a|an] [-] | ½ [an]", 0.5)
_idiom("[a|one] quarter [[-] of] [[-] (a|an)]", 0.25)
_idiom("[a] couple [of]", 2)
_idiom("[a] few", 3)
_idiom("three [-] quarters [[-] of] [[-] (a|an)] | ¾", 0.75)
_idiom("¼ [of] [an]", 0.25)


@dataclass(frozen=True)
class Length:
    months: float = 0
    days: float = 0
    seconds: float = 0

    def times(self, amount: float) -> "Length | None":
        length = Length(self.months * amount, self.days * amount, self.seconds * amount)
        return length if length.months <= 12 * _LONGEST_YEARS and length.days <= 366 * _LONGEST_YEARS else None

    @property
    def elapsed(self) -> timedelta | None:
        """The elapsed time, for hours and minutes. Whole days and longer count on the calendar, and give None."""
        if self.months or not (self.seconds or self.days % 1):
            return None
        return timedelta(days=self.days, seconds=round(self.seconds))

    @property
    def minutes(self) -> int:
        """The length in minutes, counting a month as thirty days."""
        return round((self.months * 30 + self.days) * 24 * 60 + self.seconds / 60)

    @property
    def delta(self) -> relativedelta:
        whole_months = int(self.months)
        days = self.days + 30 * (self.months - whole_months)
        return relativedelta(months=whole_months, days=int(days), seconds=round(self.seconds + days % 1 * 86400))


TIMES.vocabulary(
    "unit",
    {
        "s sec secs second seconds": Length(seconds=1),
        "m min mins minute minutes": Length(seconds=60),
        "h hr hrs hour hours": Length(seconds=3600),
        "d day days": Length(days=1),
        "w wk wks week weeks": Length(days=7),
        "fortnight fortnights": Length(days=14),
        "mo mos mth mths month months": Length(months=1),
        "y yr yrs year years": Length(months=12),
    },
)


@TIMES.rule("one_length", "{amount} [more|-] {unit}")
def _one_length(_: Local, amount: float, unit: Length) -> Length | None:
    """20 mins, half an hour, a fortnight"""
    return unit.times(amount) if amount else None


@TIMES.rule("one_length", "[{amount} [-]] {unit} [-] and [-] a [-] {fraction}")
def _length_and_a_fraction(_: Local, unit: Length, fraction: float, amount: float = 1) -> Length | None:
    return unit.times(amount + fraction)


@TIMES.rule("one_length", "{number:hours} (h|hr|hrs|hour|hours) {number:minutes}")
def _hours_and_minutes(_: Local, hours: int, minutes: int) -> Length | None:
    """1h30"""
    return Length(seconds=3600 * hours + 60 * minutes) if 5 <= minutes < 60 else None


@TIMES.rule("length", "{one_length:first} [[<and>] {one_length:second} [[<and>] {one_length:third}]]")
def _length(_: Local, **lengths: Length) -> Length | None:
    """2 hours and 15 minutes"""
    terms = [(length.months, length.days, length.seconds) for length in lengths.values()]
    sizes = [months * 2_600_000 + days * 86_400 + seconds for months, days, seconds in terms]
    if sizes != sorted(set(sizes), reverse=True):
        return None
    return Length(*map(sum, zip(*terms, strict=True)))
