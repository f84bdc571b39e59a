"""Ranges of days: weeks, weekends, months, from one date to another."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from gateway.language.times.dates import date_parts, month_length, named_month, next_month, this_month
from gateway.language.times.days import monday_of
from gateway.language.times.numbers import Length
from gateway.language.times.parts import LIKELY, SURE, TIMES, WEAK, Parts
from store.messages.wording import Local


@TIMES.rule("stretch", "{week}")
def _week(local: Local, week: date) -> Parts:
    return Parts(SURE, day=max(week, local.today), last_day=week + timedelta(days=6), vague=True)


@TIMES.rule("stretch", "(this|the|my|this coming) weekend")
def _weekend(local: Local, weeks: int = 0) -> Parts:
    saturday = monday_of(local.today) + timedelta(days=5, weeks=weeks)
    return Parts(LIKELY, day=max(saturday, local.today), last_day=saturday + timedelta(days=1), vague=True)


@TIMES.rule("stretch", "next weekend")
def _next_weekend(local: Local) -> Parts:
    return _weekend(local, weeks=1)


@TIMES.rule("stretch", "in {some_month}", "(this|next) {month:named}", "{relative_month:some_month}")
def _whole_month(local: Local, some_month: tuple[date, ...] = (), named: int = 0) -> Parts:
    """in June, next month"""
    first = (some_month or named_month(local, named))[0]
    return Parts(LIKELY, day=max(first, local.today), last_day=first.replace(day=month_length(first)), vague=True)


TIMES.rule("relative_month", "this month")(this_month)
TIMES.rule("relative_month", "next month")(next_month)


@TIMES.rule("stretch", "[in|within] [the] (next|coming) {length}", "(in|within|over) the (next|coming) {unit:length}")
def _days_ahead(local: Local, length: Length) -> Parts | None:
    """in the next 3 days"""
    is_days = length.elapsed is None
    return Parts(LIKELY, day=local.today, last_day=(local.wall + length.delta).date()) if is_days else None


@TIMES.rule("stretch", "[the] rest of [the|this] month")
def _rest_of_month(local: Local) -> Parts:
    return _whole_month(local, this_month(local)).stronger(LIKELY)


@TIMES.rule("stretch", "last week", "[the] (last|past) {number} {unit}", "[the] past {unit}")
def _days_behind(local: Local, number: int = 1, unit: Length | None = None) -> Parts | None:
    """last week, the past 3 days"""
    if unit is None:
        monday = monday_of(local.today) - timedelta(weeks=1)
        return Parts(WEAK, day=monday, last_day=monday + timedelta(days=6))
    length = unit.times(number)
    return Parts(WEAK, day=(local.wall - length.delta).date(), last_day=local.today) if length else None


@TIMES.rule("stretch", "[the] (rest of [the|this]|whole) week")
def _rest_of_week(local: Local) -> Parts:
    return _week(local, monday_of(local.today))


@TIMES.rule(
    "stretch",
    "[from|between] [the] {monthday:first} (<through>|and) [the] {monthday:last} [of] {month} [[,] {year}]",
    "[from] {month} [the] {monthday:first} <through> [the] {monthday:last} [[,] {year}]",
)
def _days_of_a_month(local: Local, first: int, last: int, month: int, year: int | None = None) -> Parts | None:
    """3-5 June, June 3rd to 5th"""
    end = date_parts(local, last, month, year=year)
    if first >= last or end is None or end.day is None:
        return None
    return Parts(SURE, day=end.day.replace(day=first), last_day=end.day)


@TIMES.rule("stretch", "[from] {day:first} <through> {day:last}", "between {day:first} and {day:last}")
def _from_day_to_day(_: Local, first: Parts, last: Parts) -> Parts | None:
    """30 June to 2 July, tomorrow until Sunday"""
    if first.day is None or last.day is None or (first.weekdays and last.weekdays):
        return None
    step = relativedelta(weeks=1) if last.weekdays else relativedelta(months=12 if last.months else 1)
    ends = (last.day + step * count for count in range(60 if last.weekdays or last.monthdays else 1))
    end = next((end for end in ends if end > first.day), None)
    return Parts(first.strength + last.strength, day=first.day, last_day=end) if end else None
