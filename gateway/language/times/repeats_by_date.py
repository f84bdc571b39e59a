"""Repeats on days of the month, the quarter or the year."""

from dataclasses import replace

from gateway.language.times.parts import LIKELY, SURE, TIMES, WORKING_DAYS, Parts
from gateway.language.times.repeats import Cadence, Numbers, by_day
from store.messages.wording import Local


@TIMES.rule("positions", "[the] {which} [<and> {positions}]")
def _positions(_: Local, which: int, positions: Numbers = ()) -> Numbers | None:
    """the 1st and 15th, first and last"""
    return None if which in positions else (which, *positions)


@TIMES.rule("month_days", "{positions} [day|days]", "{which_day}", "(day|days) {monthdays:positions}")
def _month_days(_: Local, positions: Numbers = (), which_day: int = 0) -> Parts:
    return Parts(monthdays=positions or (which_day,))


@TIMES.rule("month_days", "[the] {which} {number} days")
def _run_of_month_days(_: Local, which: int, number: int) -> Parts | None:
    """the first five days"""
    is_run = abs(which) == 1 and 1 < number <= 28
    return Parts(monthdays=tuple(which * day for day in range(1, number + 1))) if is_run else None


@TIMES.rule("nth_weekdays", "{positions} {one_weekday} [<and> {nth_weekdays:rest}|and {weekday:same}]")
def _nth_weekdays(
    _: Local, positions: Numbers, one_weekday: int, rest: Parts | None = None, same: int | None = None
) -> Parts | None:
    """the first and third Friday; the first Monday and last Friday; the second Tuesday and Thursday"""
    days = tuple((which, day) for which in positions for day in (one_weekday, same) if day is not None)
    is_possible = max(map(abs, positions)) <= 5 and not (rest and rest.positions)
    return Parts(weekdays=(*days, *((rest and rest.weekdays) or ()))) if is_possible else None


@TIMES.rule("nth_weekdays", "{positions} <working_day>")
def _nth_working_days(_: Local, positions: Numbers) -> Parts | None:
    """the last working day"""
    return Parts(weekdays=by_day(WORKING_DAYS), positions=positions) if max(map(abs, positions)) <= 20 else None


@TIMES.rule("nth_weekdays", "{positions} (instance|occurrence|one) of {weekdays}")
def _nth_of_some_days(_: Local, positions: Numbers, weekdays: Numbers) -> Parts | None:
    return Parts(weekdays=by_day(weekdays), positions=positions) if max(map(abs, positions)) <= 4 else None


@TIMES.rule("piece", "<every> {weekday} [the] {ordinal}")
def _weekday_on_a_date(_: Local, weekday: int, ordinal: int) -> Parts | None:
    """every Friday the 13th"""
    parts = Parts(SURE, period=("MONTHLY", 1), weekdays=((0, weekday),), monthdays=(ordinal,))
    return parts if ordinal <= 28 else None


TIMES.rule("month_days", "{nth_weekdays}")(lambda _, nth_weekdays: nth_weekdays)


@TIMES.rule("piece", "[<every>] {month_days} (of|in) (<every>|the) quarter")
def _days_of_each_quarter(_: Local, month_days: Parts) -> Parts | None:
    """the last day of each quarter. A day that counts back from the end is in the quarter's last month."""
    places = month_days.positions or month_days.monthdays or [which for which, _ in month_days.weekdays or ()]
    months = (3, 6, 9, 12) if max(places) < 0 else (1, 4, 7, 10) if min(places) > 0 else None
    return replace(month_days, strength=SURE, period=("MONTHLY", 1), months=months) if months else None


@TIMES.rule(
    "piece",
    "[<every>] {month_days} [of|in|,] ({period}|{adverb:period})",
    "<every> {month_days} (of|in) [the|a] month",
    "({period}|{adverb:period}) [,] [on|at] {month_days}",
    "{nth_weekdays:month_days} (of|in) the month",
)
def _days_of_each_month(_: Local, month_days: Parts, period: Cadence = ("MONTHLY", 1)) -> Parts | None:
    """the last day of every second month, every 5 months on the 19th"""
    return replace(month_days, strength=SURE, period=period) if period[0] == "MONTHLY" else None


@TIMES.rule("piece", "<every> ({positions}|{nth_weekdays})")
def _every_nth(local: Local, positions: Numbers = (), nth_weekdays: Parts | None = None) -> Parts:
    """every 15th, every last Friday. "Every 2nd Friday" has been taken as fortnightly above."""
    return replace(nth_weekdays or _month_days(local, positions), strength=SURE, habit=True)


@TIMES.rule("monthdays", "[the] {monthday} [<and> {monthdays}]")
def _monthdays(_: Local, monthday: int, monthdays: Numbers = ()) -> Numbers | None:
    return None if monthday in monthdays else (monthday, *monthdays)


@TIMES.rule("months", "{month} [<and> {months}]")
def _months(_: Local, month: int, months: Numbers = ()) -> Numbers | None:
    return None if month in months else tuple(sorted((month, *months)))


@TIMES.rule(
    "year_day", "{months} [the] {monthdays}", "{monthdays} [of] {months}", "{month_days} (of|in) [<every>] {months}"
)
def _year_day(_: Local, months: Numbers, monthdays: Numbers = (), month_days: Parts | None = None) -> Parts:
    return replace(month_days or Parts(monthdays=monthdays), months=months)


@TIMES.rule("year_day", "{date:parts}", "{dotted_date:parts}")
def _year_day_in_digits(_: Local, parts: Parts) -> Parts | None:
    return Parts(monthdays=parts.monthdays, months=parts.months) if parts.monthdays and parts.months else None


@TIMES.rule("year_days", "{year_day} [<and> [on|<every>] {year_days:rest}]")
def _year_days(_: Local, year_day: Parts, rest: Parts | None = None) -> Parts:
    """1 May and 1 November are one rule; 3 April and 19 October are two."""
    if rest is None:
        return year_day
    if replace(rest, months=None) == replace(year_day, months=None):
        return replace(rest, months=tuple(sorted({*(year_day.months or ()), *(rest.months or ())})))
    return replace(year_day, others=(replace(rest, others=None), *(rest.others or ())))


@TIMES.rule(
    "piece",
    "<every> {year_days}",
    "({period}|{adverb:period}|{how_many} (a|per) year) [,|:] [on] {year_days}",
    "{year_days} [,|of] ({period}|{adverb:period})",
)
def _days_of_each_year(_: Local, year_days: Parts, period: Cadence = ("YEARLY", 1), how_many: int = 0) -> Parts | None:
    """every August 19th, each year on October 6th and 23rd"""
    return replace(year_days, strength=SURE, period=period) if period[0] == "YEARLY" else None


@TIMES.rule("in_year", "[the] ({ordinal:nth}|{which:nth}) ({weekday}|day)", "day {number:nth}")
def _day_of_year(_: Local, nth: int, weekday: int | None = None) -> Parts | None:
    """the 100th day, the last Friday"""
    if weekday is not None:
        return Parts(weekdays=((nth, weekday),)) if abs(nth) <= 52 else None
    return Parts(year_days=(nth,)) if 0 < abs(nth) <= 365 else None


@TIMES.rule("piece", "({period}|{adverb:period}) [,] on {in_year}", "[<every>] {in_year} (of|in) {period}")
def _day_of_each_year(_: Local, in_year: Parts, period: Cadence) -> Parts | None:
    return replace(in_year, strength=SURE, period=period) if period[0] == "YEARLY" else None


@TIMES.rule("piece", "(in|during) {months}")
def _in_months(_: Local, months: Numbers) -> Parts | None:
    """The "in May and June" of a repeat. One month alone is a stretch of days."""
    return Parts(LIKELY, only_months=months) if months[1:] else None


@TIMES.rule("piece", "<except> [in|during] {months}")
def _except_months(_: Local, months: Numbers) -> Parts:
    return Parts(LIKELY, only_months=tuple(month for month in range(1, 13) if month not in months))


@TIMES.rule("piece", "{month_days} (of|in) <every> {months}")
def _days_of_named_months(_: Local, month_days: Parts, months: Numbers) -> Parts:
    return replace(month_days, strength=SURE, period=("YEARLY", 1), months=months)


@TIMES.rule("piece", "<every> {months}")
def _every_month_named(_: Local, months: Numbers) -> Parts:
    return Parts(LIKELY, period=("YEARLY", 1), months=months)
