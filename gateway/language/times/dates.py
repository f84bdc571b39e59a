"""Dates: spelled out, in digits, and within a month. A date with no year is the next such day."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from gateway.language.times.numbers import token_pattern
from gateway.language.times.parts import BARE, LIKELY, SURE, TIMES, WEAK, WORKING_DAYS, Parts
from store.messages.wording import MONTHS, Local, ordinal

_YEARS = range(1970, 2200)

TIMES.vocabulary(
    "month_word", {f"{name.lower()} {name[:3].lower()}": index for index, name in enumerate(MONTHS, 1)} | {"sept": 9}
)
token_pattern("full_date", r"([0-9]{1,4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,4})")
token_pattern("short_date", r"([0-9]{1,2})/([0-9]{1,2})")
token_pattern("dotted", r"([0-9]{1,2})\.([0-9]{1,2})")


def months_from(day: date) -> Iterator[date]:
    return (day.replace(day=1) + relativedelta(months=ahead) for ahead in range(9 * 12))


def month_length(month: date) -> int:
    return calendar.monthrange(month.year, month.month)[1]


def date_parts(local: Local, day: int, month: int, year: int | None = None, strength: int = SURE) -> Parts | None:
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return None
    firsts = [date(year, month, 1)] if year else (first for first in months_from(local.today) if first.month == month)
    days = (first.replace(day=day) for first in firsts if day <= month_length(first))
    upcoming = next((candidate for candidate in days if year or candidate >= local.today), None)
    if upcoming is None:
        return Parts(strength, fault=f"{MONTHS[month - 1]}{f' {year}' if year else ''} has no {ordinal(day)}.")
    return Parts(strength, day=upcoming, monthdays=(day,), months=(month,))


@TIMES.rule("month", "{month_word} [.]")
def _month(_: Local, month_word: int) -> int:
    return month_word


@TIMES.rule("year", "{digits}")
def _year(_: Local, digits: re.Match[str]) -> int | None:
    return int(digits[0]) if int(digits[0]) in _YEARS else None


@TIMES.rule("year", "two thousand [and] {number}", "twenty {number}")
def _spoken_year(_: Local, number: int) -> int | None:
    return 2000 + number if 10 <= number < 100 else None


TIMES.vocabulary("which_year", {"this": 0, "next": 1})


@TIMES.rule("year", "{which_year} year")
def _near_year(local: Local, which_year: int) -> int:
    return local.today.year + which_year


@TIMES.rule("year", "' {digits}")
def _short_year(_: Local, digits: re.Match[str]) -> int | None:
    return 2000 + int(digits[0]) if len(digits[0]) == 2 else None


@TIMES.rule("monthday", "{ordinal:day}", "{number:day}")
def _monthday(_: Local, day: int) -> int | None:
    return day if 1 <= day <= 31 else None


@TIMES.rule(
    "date",
    "[the] {monthday} [day] [of|-|/|.|,] {month} [[,|-|/|of|in] {year}]",
    "{month} [,] [the|-|/] {monthday} [[,|-|/|of|in] {year}]",
    "{year} [-|/|,|on] {month} [-|/|the] {monthday}",
    "{year} [-|/|,|on] [the] {monthday} [-|/|of] {month}",
    "{monthday} (-|/) {year} (-|/) {month}",
    "{month} (-|/) {year} (-|/) {monthday}",
)
def _spelled_date(local: Local, monthday: int, month: int, year: int | None = None) -> Parts | None:
    """19 August, the nineteenth of August, Aug 19 2028"""
    # "May" and "march" are verbs too, and "sep" or "dec" may be anything.
    return date_parts(local, monthday, month, year=year, strength=LIKELY if month in (3, 5) and not year else SURE)


@TIMES.rule("date", "{full_date}", "{short_date}")
def _numeric_date(
    local: Local, full_date: re.Match[str] | None = None, short_date: re.Match[str] | None = None
) -> Parts | None:
    """2027-03-04, 4.3.27, 4/3. Where day and month could swap, the user's custom decides, and the other is kept."""
    match = full_date or short_date
    assert match is not None
    first, second, *rest = (int(group) for group in match.groups())
    if len(match[1]) == 4:
        return date_parts(local, rest[0], second, year=first) if rest and first in _YEARS else None
    year = rest[0] + (2000 if len(match[3]) == 2 else 0) if rest else None
    if year is not None and year not in _YEARS:
        return None
    strength = WEAK if not rest else SURE if len(match[3]) == 4 else LIKELY if "." not in match[0] else WEAK
    return in_figures(local, first, second, year=year, strength=strength)


def in_figures(local: Local, first: int, second: int, *, year: int | None = None, strength: int) -> Parts | None:
    orders = [(first, second), (second, first)][:: 1 if local.day_first else -1]
    readings = [parts for order in orders if (parts := date_parts(local, *order, year=year, strength=strength))]
    if len(readings) == 2 and readings[0].day and first != second:
        return replace(readings[0], other_day=readings[1].day)
    return readings[0] if readings else None


@TIMES.rule("date", "{number:first} / {number:second} / {year}", "{short_date} [,] {year}")
def _spaced_date(
    local: Local, year: int, first: int = 0, second: int = 0, short_date: re.Match[str] | None = None
) -> Parts | None:
    """4 / 3 / 2027; 4/3, 2027"""
    first, second = map(int, short_date.groups()) if short_date else (first, second)
    return in_figures(local, first, second, year=year, strength=SURE) if 0 <= year - local.today.year < 10 else None


@TIMES.rule("dotted_date", "{dotted} [.]")
def _dotted_date(local: Local, dotted: re.Match[str]) -> Parts | None:
    """10.12, which is a date only where its neighbours say so, since it may be a time of day or an amount."""
    parts = _numeric_date(local, short_date=dotted)
    return replace(parts, strength=BARE) if parts and parts.day else None


@TIMES.rule("date", "{dotted} [.]")
def _plain_dotted_date(local: Local, dotted: re.Match[str]) -> Parts | None:
    """26.03 and 19.3, which are no time of day"""
    first, second = dotted.groups()
    return _dotted_date(local, dotted) if int(first) > (12 if len(second) == 1 else 23) else None


@TIMES.rule("piece", "{dotted_date} [,] ({hours}|(at|from) {hours:led})")
def _dotted_date_and_time(
    _: Local, dotted_date: Parts, hours: Parts | None = None, led: Parts | None = None
) -> Parts | None:
    """10.12 at 9, 3.4. 14:00"""
    time = led.stronger(LIKELY) if led else hours
    return time.stronger(LIKELY).plus(dotted_date) if time and time.strength else None


@TIMES.rule("piece", "on {monthday} (,|at) {hours}")
def _bare_monthday_and_time(local: Local, monthday: int, hours: Parts) -> Parts | None:
    """on 15, 8pm"""
    day = day_of_month(local, monthday) if hours.strength >= LIKELY else None
    return day and hours.plus(day)


@TIMES.rule("date", "[the] {ordinal:day}")
def day_of_month(local: Local, day: int) -> Parts | None:
    """the 18th"""
    days = (first.replace(day=day) for first in months_from(local.today) if day <= month_length(first))
    upcoming = next((candidate for candidate in days if candidate >= local.today), None)
    return Parts(BARE, day=upcoming, monthdays=(day,), is_bare_monthday=True) if upcoming else None


@TIMES.rule("some_month", "[next|this] {month} [[,|of] {year}]")
def named_month(local: Local, month: int, year: int | None = None) -> tuple[date, ...]:
    """Return the months that the words could mean, as their first days."""
    if year:
        return (date(year, month, 1),)
    return tuple(first for first in months_from(local.today) if first.month == month)[:2]


@TIMES.rule("some_month", "(this|the) month")
def this_month(local: Local) -> tuple[date, ...]:
    return (local.today.replace(day=1), local.today.replace(day=1) + relativedelta(months=1))


@TIMES.rule("some_month", "[the] next month")
def next_month(local: Local) -> tuple[date, ...]:
    return (local.today.replace(day=1) + relativedelta(months=1),)


# "The first Tuesday of the month" is a habit, so "the month" is not among these.
TIMES.rule("one_month", "[next|this] {month} [[,|of] {year}]")(named_month)
TIMES.rule("one_month", "this month")(this_month)
TIMES.rule("one_month", "[the] next month")(next_month)


@TIMES.rule("date", "mid [-] {some_month}")
def _mid_month(local: Local, some_month: tuple[date, ...]) -> Parts | None:
    return _within_month(local, 15, some_month)


@TIMES.rule("which", "{ordinal:nth}")
def _nth(_: Local, nth: int) -> int | None:
    return nth if nth <= 31 else None


@TIMES.rule("which", "(penultimate|next to last)")
def _penultimate(_: Local) -> int:
    return -2


@TIMES.rule("which", "last|final", "{ordinal:nth} [[-] (to [the]|from)] [-] last")
def _nth_last(_: Local, nth: int = 1) -> int | None:
    return -nth if nth <= 28 else None


@TIMES.rule("which_day", "[the] {which} [day]", "{monthday:which}")
def _which_day(_: Local, which: int) -> int:
    return which


@TIMES.rule("which_day", "[the] (start|beginning)")
def _first_day(_: Local) -> int:
    return 1


@TIMES.rule("which_day", "[the] middle")
def _middle_day(_: Local) -> int:
    return 15


@TIMES.rule("which_day", "[the] end")
def _last_day(_: Local) -> int:
    return -1


@TIMES.rule("day_kind", "{weekday}")
def _weekday_kind(_: Local, weekday: int) -> tuple[int, ...]:
    return (weekday,)


@TIMES.rule("day_kind", "<working_day>")
def _working_kind(_: Local) -> tuple[int, ...]:
    return WORKING_DAYS


@TIMES.rule(
    "date",
    "{which_day:which} of {some_month}",
    "[the] {which} [day] {relative_month:some_month}",
    "[the] {which} {day_kind} [of|in] {one_month:some_month}",
)
def _within_month(
    local: Local, which: int, some_month: tuple[date, ...], day_kind: tuple[int, ...] = ()
) -> Parts | None:
    """the end of the month, the 15th of next month, the last Friday in October, the first working day of May"""
    matches = []
    for first in some_month:
        days = [first.replace(day=day) for day in range(1, month_length(first) + 1)]
        days = [day for day in days if day.weekday() in day_kind or not day_kind]
        matches += days[which - 1 : which] if which > 0 else days[which:][:1]
    if not matches:
        return None
    day = next((day for day in matches if day >= local.today), matches[0])
    is_named = len(some_month) == 2 and some_month[0].month == some_month[1].month
    return Parts(
        SURE,
        day=day,
        weekdays=((which, day_kind[0]),) if len(day_kind) == 1 else None,
        monthdays=None if day_kind else (which,),
        months=(day.month,) if is_named else None,
    )
