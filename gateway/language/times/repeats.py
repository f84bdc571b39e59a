"""Repeats: how often, and on which days."""

from dataclasses import replace

from gateway.language.times.numbers import Length
from gateway.language.times.parts import LIKELY, SURE, TIMES, WEAK, WORKING_DAYS, ClockTime, DayPart, Parts
from store.messages.wording import Local
from store.time.repeats import Frequency

Cadence = tuple[Frequency, int]
Numbers = tuple[int, ...]

_WEEKEND = (5, 6)

TIMES.vocabulary(
    "adverb",
    {
        "hourly": ("HOURLY", 1),
        "daily everyday": ("DAILY", 1),
        "weekly": ("WEEKLY", 1),
        "fortnightly biweekly": ("WEEKLY", 2),
        "monthly": ("MONTHLY", 1),
        "quarterly": ("MONTHLY", 3),
        "semiannually biannually": ("MONTHLY", 6),
        "yearly annually annual": ("YEARLY", 1),
    },
)
TIMES.vocabulary(
    "day_parts", {"mornings": "morning", "afternoons": "afternoon", "evenings": "evening", "nights": "night"}
)
TIMES.vocabulary("day_set", {"weekday workday": WORKING_DAYS, "weekend": _WEEKEND})
TIMES.vocabulary("day_sets", {"weekdays workdays": WORKING_DAYS, "weekends": _WEEKEND})
TIMES.vocabulary("times_word", {"once": 1, "twice": 2, "thrice": 3})


def _by_day(weekdays: Numbers) -> tuple[tuple[int, int], ...]:
    return tuple((0, day) for day in sorted(set(weekdays)))


def _period_of(length: Length) -> Cadence | None:
    if length.months:
        is_whole = not (length.days or length.seconds or length.months % 1)
        months = int(length.months)
        return None if not is_whole else ("MONTHLY", months) if months % 12 else ("YEARLY", months // 12)
    if length.elapsed is None:
        days = int(length.days)
        return ("DAILY", days) if days % 7 else ("WEEKLY", days // 7)
    minutes = length.elapsed.total_seconds() / 60
    if minutes < 1 or minutes % 1:
        return None
    return ("MINUTELY", int(minutes)) if minutes % 60 else ("HOURLY", int(minutes // 60))


@TIMES.rule("nth", "other | alternate")
def _other(_: Local) -> int:
    return 2


@TIMES.rule("nth", "{ordinal}")
def _nth(_: Local, ordinal: int) -> int | None:
    return ordinal if 1 < ordinal <= 100 else None


@TIMES.rule("period", "<every> [single|{nth}] {unit}", "[once] <every> {length}")
def _period(_: Local, unit: Length | None = None, nth: int = 1, length: Length | None = None) -> Cadence | None:
    """every day, every other week, every 90 minutes, once a year"""
    length = unit.times(nth) if unit else length
    return _period_of(length) if length else None


@TIMES.rule("period", "(alternate|alternating) {unit}")
def _alternate(local: Local, unit: Length) -> Cadence | None:
    return _period(local, unit, 2)


@TIMES.rule("period", "[every hour|hourly] on the hour")
def _on_the_hour(_: Local) -> Cadence:
    return ("HOURLY", 1)


@TIMES.rule("period", "<every> quarter")
def _quarter(_: Local) -> Cadence:
    return ("MONTHLY", 3)


@TIMES.rule("piece", "every ! ({length}|[{nth}] {unit:length})")
def _period_from_completion(local: Local, length: Length, nth: int = 1) -> Parts | None:
    """Todoist's "every! 11 days"."""
    period = _period(local, length, nth)
    return Parts(SURE, period=period, from_completion=True) if period else None


@TIMES.rule("piece", "{period}")
def _period_piece(_: Local, period: Cadence) -> Parts:
    return Parts(SURE, period=period)


@TIMES.rule("piece", "<every> ({length}|{unit:length})")
def _impossible_period(_: Local, length: Length) -> Parts:
    return Parts(SURE, fault="A repeat needs a whole number of minutes, hours, days, weeks or months.")


@TIMES.rule("piece", "{adverb}")
def _adverb(_: Local, adverb: Cadence) -> Parts:
    return Parts(LIKELY, period=adverb)


@TIMES.rule("how_many", "{times_word:number}", "{number} (times|x|occurrences)")
def _how_many(_: Local, number: int) -> int | None:
    return number or None


@TIMES.rule("piece", "{how_many} ((a|per|<every>) day|daily)")
def _times_a_day(_: Local, how_many: int) -> Parts | None:
    """twice a day"""
    return Parts(SURE, period=("DAILY", 1), times_a_day=how_many) if how_many <= 12 else None


@TIMES.rule("piece", "({how_many}|{number:how_many} days) ((a|an|per|<every>|/) {unit}|{adverb})")
def _days_a_period(_: Local, how_many: int, unit: Length | None = None, adverb: Cadence | None = None) -> Parts | None:
    """twice a week, 3 times a year"""
    period = _period_of(unit) if unit else adverb
    if period == ("HOURLY", 1) and 60 % how_many == 0:
        return Parts(SURE, period=("MINUTELY", 60 // how_many))
    return Parts(SURE, period=period, days_a_period=how_many) if period else None


@TIMES.rule("piece", "<every> [{nth}] {day_part}")
def _every_part(_: Local, day_part: DayPart, nth: int = 1) -> Parts:
    """every morning"""
    return Parts(SURE, period=("DAILY", nth), part=day_part)


@TIMES.rule("piece", "[<every>] {some_parts}")
def _several_parts(local: Local, some_parts: tuple[DayPart, ...]) -> Parts | None:
    """every morning and evening"""
    hours = sorted({getattr(local.hours, part) for part in some_parts})
    clocks = tuple(ClockTime(60 * at.hour + at.minute, settled=True) for at in hours)
    return Parts(LIKELY, habit=True, clocks=clocks) if hours[1:] else None


@TIMES.rule("some_parts", "({day_part}|{day_parts:day_part}) [<and> [<every>] {some_parts:rest}]")
def _some_parts(_: Local, day_part: DayPart, rest: tuple[DayPart, ...] = ()) -> tuple[DayPart, ...]:
    return (day_part, *rest)


@TIMES.rule("piece", "[in the] {day_parts}", "nightly")
def _parts(_: Local, day_parts: DayPart = "night") -> Parts:
    return Parts(WEAK, habit=True, part=day_parts)


@TIMES.rule("one_weekday", "{weekday} [.]", "{plural_weekday:weekday}")
def _one_weekday(_: Local, weekday: int) -> int:
    return weekday


@TIMES.rule("weekday_run", "{one_weekday:first} <through> {one_weekday:last}")
def _weekday_run(_: Local, first: int, last: int) -> Numbers:
    """Mon-Wed, Saturday through Tuesday"""
    return tuple((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))


@TIMES.rule("some_weekdays", "{weekday_run:days}", "{day_set:days}", "{day_sets:days}", "{one_weekday}")
def _some_weekdays(_: Local, days: Numbers = (), one_weekday: int = 0) -> Numbers:
    return days or (one_weekday,)


TIMES.rule("some_weekdays", "mwf | m / w / f")(lambda _: (0, 2, 4))
TIMES.rule("some_weekdays", "tth | tuth")(lambda _: (1, 3))


@TIMES.rule("some_weekdays", "m - f", "(working|business|work|week) (day|days)")
def _working_days(_: Local) -> Numbers:
    return WORKING_DAYS


@TIMES.rule("weekdays", "{some_weekdays:first} [[<and>|/|+] {weekdays:rest}]")
def _weekdays(_: Local, first: Numbers, rest: Numbers = ()) -> Numbers | None:
    """mon, wed and fri"""
    return None if set(first) & set(rest) else first + rest


@TIMES.rule(
    "piece",
    "<every> [single|{nth}] {weekdays}",
    "(alternate|alternating) {weekdays:alternate}",
    "<every> {number:nth} {weekdays}",
)
def _every_weekday(_: Local, weekdays: Numbers = (), nth: int = 0, alternate: Numbers = ()) -> Parts:
    """every Monday, every third weekend, every 6 Saturdays"""
    if nth > 1 and weekdays == WORKING_DAYS:
        return Parts(SURE, fault="I can't count a repeat in working days. Name the days of the week.")
    interval = 2 if alternate else nth
    period: Cadence | None = ("WEEKLY", interval) if interval else None
    return Parts(SURE, period=period, habit=True, weekdays=_by_day(weekdays or alternate))


@TIMES.rule("piece", "[from] {weekday:first} <through> {weekday:last}")
def _run_of_days(local: Local, first: int, last: int) -> Parts:
    """Monday to Wednesday"""
    return Parts(LIKELY, habit=True, weekdays=_by_day(_weekday_run(local, first, last)), run=(first, last))


@TIMES.rule(
    "piece", "({plural_weekday:first}|{day_sets:days}|[from] {weekday_run:days}) [[<and>] {weekdays:rest}] [only]"
)
def _habitual_weekdays(_: Local, first: int = 0, days: Numbers = (), rest: Numbers = ()) -> Parts:
    """Mondays and Thursdays, weekdays, Mon-Fri"""
    return Parts(LIKELY, habit=True, days_only=True, weekdays=_by_day((days or (first,)) + rest))


@TIMES.rule("piece", "{weekdays}")
def _several_weekdays(_: Local, weekdays: Numbers) -> Parts | None:
    """on Monday and Wednesday, once each. Three or more days are a habit."""
    if len(weekdays) > 2 and weekdays != WORKING_DAYS:
        return Parts(LIKELY, habit=True, weekdays=_by_day(weekdays))
    strength = WEAK if weekdays in (_WEEKEND, WORKING_DAYS) else LIKELY
    return Parts(strength, weekdays=_by_day(weekdays)) if weekdays[1:] else None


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
    return Parts(weekdays=_by_day(WORKING_DAYS), positions=positions) if max(map(abs, positions)) <= 20 else None


@TIMES.rule("nth_weekdays", "{positions} (instance|occurrence|one) of {weekdays}")
def _nth_of_some_days(_: Local, positions: Numbers, weekdays: Numbers) -> Parts | None:
    return Parts(weekdays=_by_day(weekdays), positions=positions) if max(map(abs, positions)) <= 4 else None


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
