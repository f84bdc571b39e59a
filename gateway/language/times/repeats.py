"""Repeats: how often, and on which days of the week."""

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


def by_day(weekdays: Numbers) -> tuple[tuple[int, int], ...]:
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
    return Parts(SURE, period=period, habit=True, weekdays=by_day(weekdays or alternate))


@TIMES.rule("piece", "[from] {weekday:first} <through> {weekday:last}")
def _run_of_days(local: Local, first: int, last: int) -> Parts:
    """Monday to Wednesday"""
    return Parts(LIKELY, habit=True, weekdays=by_day(_weekday_run(local, first, last)), run=(first, last))


@TIMES.rule(
    "piece", "({plural_weekday:first}|{day_sets:days}|[from] {weekday_run:days}) [[<and>] {weekdays:rest}] [only]"
)
def _habitual_weekdays(_: Local, first: int = 0, days: Numbers = (), rest: Numbers = ()) -> Parts:
    """Mondays and Thursdays, weekdays, Mon-Fri"""
    return Parts(LIKELY, habit=True, days_only=True, weekdays=by_day((days or (first,)) + rest))


@TIMES.rule("piece", "{weekdays}")
def _several_weekdays(_: Local, weekdays: Numbers) -> Parts | None:
    """on Monday and Wednesday, once each. Three or more days are a habit."""
    if len(weekdays) > 2 and weekdays != WORKING_DAYS:
        return Parts(LIKELY, habit=True, weekdays=by_day(weekdays))
    strength = WEAK if weekdays in (_WEEKEND, WORKING_DAYS) else LIKELY
    return Parts(strength, weekdays=by_day(weekdays)) if weekdays[1:] else None
