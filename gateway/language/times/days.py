"""Days: by name, by date, and counted from another day. A day with no year is the next such day."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from gateway.language.times.numbers import Length, pattern
from gateway.language.times.parts import BARE, LIKELY, SURE, TIMES, WEAK, Parts
from store.wording import MONTHS, WEEKDAYS, Local, ordinal

_WEEK = timedelta(weeks=1)
_SHORT_DAYS = ("mon", "tue tues", "wed weds", "thu thur thurs", "fri", "sat", "sun")
_ALSO_WORDS = {"sat", "sun", "wed"}
_YEARS = range(1970, 2200)

TIMES.vocabulary("weekday", {f"{name.lower()} {_SHORT_DAYS[index]}": index for index, name in enumerate(WEEKDAYS)})
TIMES.vocabulary(
    "named_day",
    {name.lower(): (index, LIKELY) for index, name in enumerate(WEEKDAYS)}
    | {
        word: (index, WEAK if word in _ALSO_WORDS else LIKELY)
        for index, words in enumerate(_SHORT_DAYS)
        for word in words.split()
    },
)
TIMES.vocabulary("plural_weekday", {f"{name.lower()}s": index for index, name in enumerate(WEEKDAYS)})
TIMES.vocabulary(
    "month_word", {f"{name.lower()} {name[:3].lower()}": index for index, name in enumerate(MONTHS, 1)} | {"sept": 9}
)
TIMES.vocabulary("near_day", {"today": 0, "tomorrow": 1, "yesterday": -1})
TIMES.vocabulary("near_days", {"todays tonights": 0, "tomorrows": 1})
pattern("full_date", r"([0-9]{1,4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,4})")
pattern("short_date", r"([0-9]{1,2})/([0-9]{1,2})")


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def coming(today: date, weekday: int) -> date:
    """The next such weekday after today."""
    return today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)


def _months_from(day: date) -> Iterator[date]:
    return (day.replace(day=1) + relativedelta(months=ahead) for ahead in range(9 * 12))


def length_of(month: date) -> int:
    return calendar.monthrange(month.year, month.month)[1]


def dated(local: Local, day: int, month: int, year: int | None, strength: int) -> Parts | None:
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return None
    firsts = [date(year, month, 1)] if year else (first for first in _months_from(local.today) if first.month == month)
    days = (first.replace(day=day) for first in firsts if day <= length_of(first))
    found = next((candidate for candidate in days if year or candidate >= local.today), None)
    if found is None:
        return Parts(strength, fault=f"{MONTHS[month - 1]}{f' {year}' if year else ''} has no {ordinal(day)}.")
    return Parts(strength, day=found, monthdays=(day,), months=(month,))


@TIMES.rule("month", "{month_word} [.]")
def _month(_: Local, month_word: int) -> int:
    return month_word


@TIMES.rule("year", "{digits}")
def _year(_: Local, digits: re.Match[str]) -> int | None:
    return int(digits[0]) if int(digits[0]) in _YEARS else None


@TIMES.rule("year", "two thousand [and] {number}", "twenty {number}")
def _spoken_year(_: Local, number: int) -> int | None:
    return 2000 + number if 10 <= number < 100 else None


@TIMES.rule("monthday", "{ordinal:day}", "{number:day}")
def _monthday(_: Local, day: int) -> int | None:
    return day if 1 <= day <= 31 else None


@TIMES.rule(
    "date",
    "[the] {monthday} [day] [of|-|/|.] {month} [[,|-|/] {year}]",
    "{month} [the|-|/] {monthday} [[,|-|/] {year}]",
    "{year} [-|/] {month} [-|/] {monthday}",
)
def _spelled_date(local: Local, monthday: int, month: int, year: int | None = None) -> Parts | None:
    """3 March, the third of March, Mar 3 2028"""
    # "May" and "march" are verbs too, and "sep" or "dec" may be anything.
    return dated(local, monthday, month, year, LIKELY if month in (3, 5) and not year else SURE)


@TIMES.rule("date", "{date_this_year:said} [,|of] next year")
def _date_next_year(local: Local, said: tuple[int, int]) -> Parts | None:
    return dated(local, *said, local.today.year + 1, SURE)


@TIMES.rule("date_this_year", "[the] {monthday} [of] {month}", "{month} [the] {monthday}")
def _day_and_month(_: Local, monthday: int, month: int) -> tuple[int, int]:
    return monthday, month


@TIMES.rule("date", "{full_date}", "{short_date}")
def _numeric_date(
    local: Local, full_date: re.Match[str] | None = None, short_date: re.Match[str] | None = None
) -> Parts | None:
    """2027-03-04, 4.3.27, 4/3. Where day and month could swap, the user's custom decides, and the other is kept."""
    match = full_date or short_date
    assert match is not None
    first, second, *rest = (int(group) for group in match.groups())
    if len(match[1]) == 4:
        return dated(local, rest[0], second, first, SURE) if rest and first in _YEARS else None
    year = rest[0] + (2000 if len(match[3]) == 2 else 0) if rest else None
    if year is not None and year not in _YEARS:
        return None
    strength = WEAK if not rest else SURE if len(match[3]) == 4 else LIKELY if "." not in match[0] else WEAK
    orders = [(first, second), (second, first)][:: 1 if local.day_first else -1]
    readings = [reading for day, month in orders if (reading := dated(local, day, month, year, strength))]
    if len(readings) == 2 and readings[0].day and first != second:
        return replace(readings[0], other_day=readings[1].day)
    return readings[0] if readings else None


@TIMES.rule("date", "[the] {ordinal:day}")
def _day_of_month(local: Local, day: int) -> Parts | None:
    """the 18th"""
    days = (first.replace(day=day) for first in _months_from(local.today) if day <= length_of(first))
    found = next((candidate for candidate in days if candidate >= local.today), None)
    return Parts(BARE, day=found, monthdays=(day,)) if found else None


@TIMES.rule("some_month", "{month} [{year}]")
def named_month(local: Local, month: int, year: int | None = None) -> tuple[date, ...]:
    """The months that the words could mean, as their first days."""
    if year:
        return (date(year, month, 1),)
    return tuple(first for first in _months_from(local.today) if first.month == month)[:2]


@TIMES.rule("some_month", "(this|the) month")
def this_month(local: Local) -> tuple[date, ...]:
    return (local.today.replace(day=1), local.today.replace(day=1) + relativedelta(months=1))


@TIMES.rule("some_month", "[the] next month")
def next_month(local: Local) -> tuple[date, ...]:
    return (local.today.replace(day=1) + relativedelta(months=1),)


@TIMES.rule("which", "{ordinal:nth}")
def _nth(_: Local, nth: int) -> int | None:
    return nth if nth <= 31 else None


@TIMES.rule("which", "last", "{ordinal:nth} [to [the]|from|-] last")
def _nth_last(_: Local, nth: int = 1) -> int | None:
    return -nth if nth <= 28 else None


@TIMES.rule("which_day", "[the] {which} [day]", "{monthday:which}")
def _which_day(_: Local, which: int) -> int:
    return which


@TIMES.rule("which_day", "[the] (start|beginning)")
def _first_day(_: Local) -> int:
    return 1


@TIMES.rule("which_day", "[the] end")
def _last_day(_: Local) -> int:
    return -1


@TIMES.rule(
    "date",
    "{which_day:which} of {some_month}",
    "[the] {which} {weekday} (of|in) {some_month}",
)
def _within_month(local: Local, which: int, some_month: tuple[date, ...], weekday: int | None = None) -> Parts | None:
    """the end of the month, the 15th of next month, the last Friday in October"""
    found = []
    for first in some_month:
        days = [first.replace(day=day) for day in range(1, length_of(first) + 1)]
        days = [day for day in days if weekday in (None, day.weekday())]
        found += days[which - 1 : which] if which > 0 else days[which:][:1]
    if not found:
        return None
    day = next((day for day in found if day >= local.today), found[0])
    named = len(some_month) == 2 and some_month[0].month == some_month[1].month
    return Parts(
        SURE,
        day=day,
        weekdays=None if weekday is None else ((which, weekday),),
        monthdays=(which,) if weekday is None else None,
        months=(day.month,) if named else None,
    )


@TIMES.rule("day", "{near_day}", "later {near_day}")
def _near_day(local: Local, near_day: int) -> Parts:
    return Parts(SURE if near_day >= 0 else WEAK, day=local.today + timedelta(days=near_day))


@TIMES.rule("day", "{near_days}")
def _possessive_day(local: Local, near_days: int) -> Parts:
    """The "tomorrow's" of "tomorrow's meeting" describes the meeting, so it counts only where a day must stand."""
    return Parts(BARE, day=local.today + timedelta(days=near_days))


@TIMES.rule("day", "[the] day after tomorrow")
def _day_after_tomorrow(local: Local) -> Parts:
    return Parts(SURE, day=local.today + timedelta(days=2))


@TIMES.rule("day", "{named_day} [.]")
def _weekday(local: Local, named_day: tuple[int, int]) -> Parts:
    weekday, strength = named_day
    same = weekday == local.today.weekday()
    return Parts(strength, day=coming(local.today, weekday), weekdays=((0, weekday),), or_today=same or None)


@TIMES.rule("day", "this {weekday}")
def _this_weekday(local: Local, weekday: int) -> Parts:
    return Parts(SURE, day=coming(local.today - timedelta(days=1), weekday))


@TIMES.rule("day", "[this|the] (coming|upcoming) {weekday}")
def _coming_weekday(local: Local, weekday: int) -> Parts:
    return Parts(SURE, day=coming(local.today, weekday))


@TIMES.rule("day", "[the] (next|following) {weekday}")
def _next_weekday(local: Local, weekday: int) -> Parts:
    """Next week's. People also use it for the nearest one, which is kept as the other reading."""
    nearest, next_weeks = coming(local.today, weekday), monday_of(local.today) + _WEEK + timedelta(days=weekday)
    other = nearest if nearest != next_weeks else None
    return Parts(SURE, day=next_weeks, other_day=other)


@TIMES.rule("day", "last {weekday}")
def _last_weekday(local: Local, weekday: int) -> Parts:
    return Parts(BARE, day=coming(local.today - _WEEK - timedelta(days=1), weekday))


@TIMES.rule("week", "this week")
def _this_week(local: Local) -> date:
    return monday_of(local.today)


@TIMES.rule("week", "[the] (next|following|coming) week")
def _next_week(local: Local) -> date:
    return monday_of(local.today) + _WEEK


@TIMES.rule("week", "[the] week after next")
def _week_after_next(local: Local) -> date:
    return monday_of(local.today) + 2 * _WEEK


@TIMES.rule("day", "{weekday} [,|of] {week}", "{week} [,] [on] {weekday}")
def _weekday_of_week(_: Local, weekday: int, week: date) -> Parts:
    """Wednesday next week"""
    return Parts(SURE, day=week + timedelta(days=weekday))


@TIMES.rule("day", "{weekday} [,] in {length} [time]", "{weekday} [,] {length} from now", "in {length} on {weekday}")
def _weekday_of_later_week(local: Local, weekday: int, length: Length) -> Parts | None:
    """Monday two weeks from now"""
    if length.elapsed is not None or 0 < length.days < 7:
        return None
    return Parts(SURE, day=monday_of(local.today + length.delta) + timedelta(days=weekday))


@TIMES.rule("day", "{weekday} (week|after next)", "a week on {weekday}")
def _weekday_week(local: Local, weekday: int) -> Parts:
    return Parts(SURE, day=coming(local.today, weekday) + _WEEK)


@TIMES.rule("day", "{number} {plural_weekday} from now")
def _weekdays_from_now(local: Local, number: int, plural_weekday: int) -> Parts | None:
    return Parts(SURE, day=coming(local.today, plural_weekday) + _WEEK * (number - 1)) if 0 < number < 53 else None


@TIMES.rule("day", "{weekday} [.] [,] [the] {ordinal:monthday}", "{weekday} {number}")
def _weekday_and_monthday(local: Local, weekday: int, monthday: int = 0, number: int = 0) -> Parts | None:
    """Friday the 26th: the next day that is both. In "Friday 5" the number is an hour."""
    monthday = monthday or (number if number > 12 else 0)
    if not monthday:
        return None
    days = (first.replace(day=monthday) for first in _months_from(local.today) if monthday <= length_of(first))
    found = next((day for day in days if day >= local.today and day.weekday() == weekday), None)
    return Parts(LIKELY, day=found) if found else None


@TIMES.rule("day", "[{weekday} [.] [,]] {date:said}", "{date:said} [,] {weekday}", "next {date:said}")
def _date(_: Local, said: Parts, weekday: int | None = None) -> Parts | None:
    """Thu 11 Mar. A weekday that disagrees with the date picks the other reading if that fits, and else gives way."""
    if weekday is None:
        return said
    if said.other_day and said.other_day.weekday() == weekday:
        return Parts(SURE, day=said.other_day)
    return replace(said, strength=SURE, other_day=None)


@TIMES.rule("day", "{length} ago")
def _ago(local: Local, length: Length) -> Parts:
    return Parts(WEAK, day=(local.wall - length.delta).date())


@TIMES.rule("day", "last night")
def _last_night(local: Local) -> Parts:
    return Parts(WEAK, day=local.today - timedelta(days=1), part="night")


@TIMES.rule("day", "next year")
def _next_year(local: Local) -> Parts:
    return Parts(LIKELY, day=date(local.today.year + 1, 1, 1))


@TIMES.rule("day", "[the] end of [the|this] week", "eow", "[the] end of {week}")
def _end_of_week(local: Local, week: date | None = None) -> Parts:
    """Friday, or at the weekend the Friday after."""
    return Parts(SURE, day=week + timedelta(days=4) if week else coming(local.today - timedelta(days=1), 4))


@TIMES.rule("day", "[the] end of [the|this] year")
def _end_of_year(local: Local) -> Parts:
    return Parts(SURE, day=date(local.today.year, 12, 31))


@TIMES.rule("day", "[the] end of month", "eom")
def _end_of_month(local: Local) -> Parts:
    return Parts(SURE, day=local.today.replace(day=length_of(local.today)))


TIMES.vocabulary("direction", {"from after": 1, "before": -1})


@TIMES.rule("piece", "{length} {direction} {day}", "[the] {unit:length} {direction} {day}")
def _counted_from_day(_: Local, length: Length, direction: int, day: Parts) -> Parts | None:
    """3 days after January 12th, the day before Friday"""
    if length.elapsed is not None or day.day is None:
        return None
    return Parts(SURE, day=(datetime.combine(day.day, time()) + length.delta * direction).date())


@TIMES.rule("piece", "{day}", "{stretch:day}")
def _day_piece(_: Local, day: Parts) -> Parts:
    return day
