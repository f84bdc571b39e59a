"""Days: by name, by week, and counted from another day."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import count, islice

from dateutil.relativedelta import FR, MO, SA, SU, TH, TU, WE, relativedelta

from gateway.language.times.dates import month_length, months_from
from gateway.language.times.numbers import Length
from gateway.language.times.parts import BARE, LIKELY, SURE, TIMES, WEAK, DayPart, Parts
from store.messages.wording import WEEKDAYS, Local

_WEEK = timedelta(weeks=1)
_SHORT_DAYS = ("mon", "tue tues", "wed weds", "thu thur thurs", "fri", "sat", "sun")
_RELATIVE = (MO, TU, WE, TH, FR, SA, SU)
_ALSO_WORDS = {"sat", "sun", "wed"}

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
TIMES.vocabulary("near_day", {"today": 0, "tomorrow": 1, "yesterday": -1})
TIMES.vocabulary("near_days", {"todays tonights": 0, "tomorrows": 1})


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def next_weekday(today: date, weekday: int) -> date:
    """Return the next such weekday after today."""
    return today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)


@TIMES.rule("day", "{near_day} [only]", "later {near_day}")
def _near_day(local: Local, near_day: int) -> Parts:
    return Parts(SURE if near_day >= 0 else WEAK, day=local.today + timedelta(days=near_day))


@TIMES.rule("day", "{near_days}")
def _possessive_day(local: Local, near_days: int) -> Parts:
    """The "tomorrow's" of "tomorrow's meeting" describes the meeting, so it counts only where a day must stand."""
    return Parts(BARE, day=local.today + timedelta(days=near_days))


@TIMES.rule("day", "[[the] day [-]] after [-] tomorrow")
def _day_after_tomorrow(local: Local) -> Parts:
    return Parts(SURE, day=local.today + timedelta(days=2))


@TIMES.rule("day", "{named_day} [.]")
def _weekday(local: Local, named_day: tuple[int, int]) -> Parts:
    weekday, strength = named_day
    is_today = weekday == local.today.weekday()
    return Parts(strength, day=next_weekday(local.today, weekday), weekdays=((0, weekday),), or_today=is_today or None)


@TIMES.rule("day", "this {weekday}")
def _this_weekday(local: Local, weekday: int) -> Parts:
    return Parts(SURE, day=next_weekday(local.today - timedelta(days=1), weekday))


@TIMES.rule("day", "[this|the] (coming|upcoming) {weekday}")
def _coming_weekday(local: Local, weekday: int) -> Parts:
    return Parts(SURE, day=next_weekday(local.today, weekday))


@TIMES.rule("day", "[the] (next|following) {weekday}")
def _weekday_next_week(local: Local, weekday: int) -> Parts:
    """Next week's. People also use it for the nearest one, which is kept as the other reading."""
    nearest, next_weeks = next_weekday(local.today, weekday), monday_of(local.today) + _WEEK + timedelta(days=weekday)
    other = nearest if nearest != next_weeks else None
    return Parts(SURE, day=next_weeks, other_day=other)


@TIMES.rule("day", "(last|this past) {weekday}")
def _last_weekday(local: Local, weekday: int) -> Parts:
    return Parts(BARE, day=next_weekday(local.today - _WEEK - timedelta(days=1), weekday))


@TIMES.rule("week", "this week")
def _this_week(local: Local) -> date:
    return monday_of(local.today)


@TIMES.rule("week", "[the] (next|following|coming) week")
def _next_week(local: Local) -> date:
    return monday_of(local.today) + _WEEK


@TIMES.rule("week", "[the] week [-] after [-] next")
def _week_after_next(local: Local) -> date:
    return monday_of(local.today) + 2 * _WEEK


@TIMES.rule("week", "[the] week (of|commencing|beginning|starting) {day}", "w / c {day}")
def _week_of(_: Local, day: Parts) -> date | None:
    return monday_of(day.day) if day.day else None


@TIMES.rule("week", "[the] {which} week (of|in) {some_month}")
def _week_of_month(local: Local, which: int, some_month: tuple[date, ...]) -> date | None:
    """the first week of October, which begins on its first Monday"""
    ends = (month if which > 0 else month.replace(day=month_length(month)) for month in some_month)
    mondays = (day + relativedelta(weekday=MO(which)) for day in ends)
    return next((day for day in mondays if day + _WEEK > local.today), None) if abs(which) <= 4 else None


@TIMES.rule("day", "{weekday} [,|of|in] {week}", "{week} [,] [on] {weekday}")
def _weekday_of_week(_: Local, weekday: int, week: date) -> Parts:
    """Sat next week"""
    return Parts(SURE, day=week + timedelta(days=weekday))


@TIMES.rule("day", "{weekday} [,] in {length} [time]", "{weekday} [,] {length} from now", "in {length} on {weekday}")
def _weekday_of_later_week(local: Local, weekday: int, length: Length) -> Parts | None:
    """Sunday six weeks from now"""
    if length.elapsed is not None or 0 < length.days < 7:
        return None
    return Parts(SURE, day=monday_of(local.today + length.delta) + timedelta(days=weekday))


TIMES.vocabulary("weeks_on", {"week": 1, "fortnight": 2})


@TIMES.rule(
    "day",
    "[the] {weekday} [-] after [-] next",
    "({weekday}|{near_day}) {weeks_on}",
    "a {weeks_on} (on {weekday}|{near_day})",
    "{number:weeks_on} weeks (on {weekday}|{near_day})",
)
def _weeks_on(local: Local, weekday: int | None = None, near_day: int = 0, weeks_on: int = 1) -> Parts | None:
    """Friday week, a fortnight tomorrow"""
    day = local.today + timedelta(days=near_day) if weekday is None else next_weekday(local.today, weekday)
    return Parts(SURE, day=day + _WEEK * weeks_on) if weeks_on < 53 else None


@TIMES.rule("day", "[the] {ordinal:nth} {weekday}")
def _nth_weekday(local: Local, nth: int, weekday: int) -> Parts | None:
    """the second Sunday"""
    days = (first + relativedelta(weekday=_RELATIVE[weekday](nth)) for first in months_from(local.today))
    day = next((day for day in days if day >= local.today and day.day > 7 * (nth - 1)), None) if nth <= 5 else None
    return Parts(WEAK, day=day, weekdays=((nth, weekday),)) if day else None


@TIMES.rule("day", "{number} {plural_weekday} from now")
def _weekdays_from_now(local: Local, number: int, plural_weekday: int) -> Parts | None:
    first = next_weekday(local.today, plural_weekday)
    return Parts(SURE, day=first + _WEEK * (number - 1)) if 0 < number < 53 else None


@TIMES.rule("day", "{weekday} [.] [,] [the] {ordinal:monthday}", "{weekday} {number}")
def _weekday_and_monthday(local: Local, weekday: int, monthday: int = 0, number: int = 0) -> Parts | None:
    """Friday the 26th: the next day that is both. In "Friday 5" the number is an hour."""
    monthday = monthday or (number if number > 12 else 0)
    if not monthday:
        return None
    days = (first.replace(day=monthday) for first in months_from(local.today) if monthday <= month_length(first))
    match = next((day for day in days if day >= local.today and day.weekday() == weekday), None)
    return Parts(LIKELY, day=match) if match else None


@TIMES.rule("day", "[{weekday} [.] [,]] {date:parts}", "{date:parts} [,] {weekday}", "next {date:parts}")
def _date(_: Local, parts: Parts, weekday: int | None = None) -> Parts | None:
    """Thu 11 Mar. A weekday that disagrees picks the date's other reading if that fits, and else becomes that."""
    if weekday is None:
        return parts
    if parts.other_day and parts.other_day.weekday() == weekday:
        return Parts(SURE, day=parts.other_day)
    nearest = parts.day and parts.day + timedelta(days=(weekday - parts.day.weekday() + 3) % 7 - 3)
    return replace(parts, strength=SURE, other_day=nearest if nearest != parts.day else None)


@TIMES.rule("day", "{weekday} [.] [,] {dotted_date}")
def _weekday_and_dotted_date(_: Local, weekday: int, dotted_date: Parts) -> Parts | None:
    """Friday 12.03, if that is a Friday. "Monday 9.10" is a time of day."""
    is_round = dotted_date.months in ((5,), (10,))
    fits = dotted_date.day and dotted_date.day.weekday() == weekday and not is_round
    return replace(dotted_date, strength=SURE) if fits else None


@TIMES.rule("day", "(in|within|after) {number} (business|working|work) (day|days)")
def _working_days_ahead(local: Local, number: int) -> Parts | None:
    days = (local.today + timedelta(days=ahead) for ahead in count(1))
    working = (day for day in days if day.weekday() < 5)
    return Parts(SURE, day=next(islice(working, number - 1, None))) if 0 < number <= 260 else None


@TIMES.rule("day", "{length} ago")
def _ago(local: Local, length: Length) -> Parts:
    return Parts(WEAK, day=(local.wall - length.delta).date())


@TIMES.rule("day", "last night")
def _last_night(local: Local) -> Parts:
    return Parts(WEAK, day=local.today - timedelta(days=1), part="night")


@TIMES.rule("day", "next year", "[the] (start|beginning|first day) of {year}")
def _start_of_year(local: Local, year: int = 0) -> Parts:
    return Parts(SURE if year else LIKELY, day=date(year or local.today.year + 1, 1, 1))


@TIMES.rule("day", "[the] middle of {week}", "mid [-] {week}")
def _middle_of_week(local: Local, week: date) -> Parts:
    return Parts(SURE, day=max(week + timedelta(days=2), local.today))


@TIMES.rule("day", "[the] (start|beginning) of {week}", "early {week}")
def _start_of_week(local: Local, week: date) -> Parts:
    return Parts(SURE, day=max(week, local.today))


@TIMES.rule("day", "[the] end of [the|this] week", "eow", "[the] end of {week}")
def _end_of_week(local: Local, week: date | None = None) -> Parts:
    """Friday, or at the weekend the Friday after."""
    return Parts(SURE, day=week + timedelta(days=4) if week else next_weekday(local.today - timedelta(days=1), 4))


@TIMES.rule("day", "[the] (end|last day) of ([the] year|{year})", "eoy", "year [-] end")
def _end_of_year(local: Local, year: int = 0) -> Parts:
    return Parts(SURE, day=date(year or local.today.year, 12, 31))


@TIMES.rule("day", "[the] end of month", "eom", "month [-] end")
def _end_of_month(local: Local) -> Parts:
    return Parts(SURE, day=local.today.replace(day=month_length(local.today)))


TIMES.vocabulary("direction", {"from after": 1, "before": -1})


@TIMES.rule("piece", "{length} {direction} {day}", "[the] {unit:length} {direction} {day}")
def _counted_from_day(_: Local, length: Length, direction: int, day: Parts) -> Parts | None:
    """9 days after 23 October, the day before Friday"""
    if length.elapsed is not None or day.day is None:
        return None
    return Parts(SURE, day=(datetime.combine(day.day, time()) + length.delta * direction).date())


@TIMES.rule("piece", "the {day_part} {direction} {day}")
def _part_beside_day(_: Local, day_part: DayPart, direction: int, day: Parts) -> Parts | None:
    """the night before Halloween"""
    return Parts(SURE, day=day.day + timedelta(days=direction), part=day_part) if day.day else None


@TIMES.rule(
    "piece",
    "[the] [{ordinal:nth}] {weekday} {direction} {day}",
    "{number:nth} {plural_weekday:weekday} {direction} {day}",
)
def _weekday_from_day(_: Local, weekday: int, direction: int, day: Parts, nth: int = 1) -> Parts | None:
    """the Friday before Christmas, the second Monday after 5 May"""
    if day.day is None or not 0 < nth < 53:
        return None
    return Parts(SURE, day=day.day + relativedelta(days=direction, weekday=_RELATIVE[weekday](nth * direction)))


@TIMES.rule("piece", "[the] [{ordinal:nth}] ((closest|nearest) {weekday}|{weekday} (closest|nearest)) [to] {day}")
def _nearest_weekday(_: Local, weekday: int, day: Parts, nth: int = 1) -> Parts | None:
    if (date_ := day.day) is None or nth > 5:
        return None
    steps = sorted((step for step in range(-21, 22) if (date_.weekday() + step) % 7 == weekday), key=abs)
    return Parts(SURE, day=date_ + timedelta(days=steps[nth - 1]))


@TIMES.rule("piece", "{day}", "{stretch:day}")
def _day_piece(_: Local, day: Parts) -> Parts:
    return day
