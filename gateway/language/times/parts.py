"""What the words of a time say, before anything is assumed."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

from gateway.language.grammar import Grammar
from store.messages.wording import Local
from store.time.repeats import Frequency

TIMES: Grammar[Local] = Grammar(
    {
        "and": ", | and | , and",
        "through": "- | to | through [to] | thru | until",
        "every": "every [!] | each",
        "working_day": "(working|business|work|week) (day|days) | weekday | weekdays | workday | workdays",
        "except": "except [for] | but not | not | excluding | apart from | other than | skipping | skip",
        "roughly": "about | around | approximately | approx | roughly | exactly | like",
    }
)

WORKING_DAYS = (0, 1, 2, 3, 4)
DayPart = Literal["morning", "lunch", "afternoon", "closing", "evening", "night"]

# How much a piece looks like a time. Neighbours and a preposition add up; see `phrases`.
BARE = 0
WEAK = 1
LIKELY = 2
SURE = 4


@dataclass(frozen=True)
class ClockTime:
    minutes: int
    """Since midnight."""
    settled: bool
    """False while it could be either half of the day."""


@dataclass(frozen=True)
class Parts:
    strength: int = BARE
    day: date | None = None
    other_day: date | None = None
    """A second reading, as "next Friday" and "3/4" have."""
    last_day: date | None = None
    """With `day`, a range such as "next week"."""
    vague: bool | None = None
    """Whether the range is a week or a month, which says roughly when rather than for how long."""
    or_today: bool | None = None
    """For today's weekday: it means next week's, unless it comes with a time that is still ahead."""
    is_bare_monthday: bool | None = None
    """For "the 20th", which is the next such day unless it corrects a date in another month."""
    clocks: tuple[ClockTime, ...] | None = None
    end_clock: ClockTime | None = None
    part: DayPart | None = None
    elapsed: timedelta | None = None
    zone: str | None = None
    fault: str | None = None
    """Why no such time exists."""

    period: tuple[Frequency, int] | None = None
    habit: bool | None = None
    """Whether it repeats, at a period that the days imply: "Mondays"."""
    weekdays: tuple[tuple[int, int], ...] | None = None
    monthdays: tuple[int, ...] | None = None
    months: tuple[int, ...] | None = None
    year_days: tuple[int, ...] | None = None
    only_months: tuple[int, ...] | None = None
    except_weekdays: tuple[int, ...] | None = None
    except_days: tuple[date, ...] | None = None
    run: tuple[int, int] | None = None
    """For "Monday to Wednesday", which is a habit for a reminder and one range for an event."""
    positions: tuple[int, ...] | None = None
    """Which of the month's `weekdays`, for "the last working day"."""
    times_a_day: int | None = None
    days_a_period: int | None = None
    """For "twice a week"."""
    for_its_days: bool | None = None
    """Whether the time of day came before the days, as it does for a part of a series: "7:30 at weekends"."""
    days_only: bool | None = None
    """Whether it is a habit only by a plural, as "Tuesdays" is, and so says nothing of how often."""
    from_completion: bool | None = None
    overnight: bool | None = None
    others: "tuple[Parts, ...] | None" = None
    """Further days, perhaps with hours of their own, that one rule cannot hold. All else is the same for them."""
    start: date | None = None
    until: date | None = None
    until_clock: ClockTime | None = None
    count: int | None = None
    lasting: relativedelta | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.period or self.habit)

    @property
    def only_qualifies(self) -> bool:
        """Whether it is something like "for 10 days" or "UTC", which means nothing without a time beside it."""
        days, times = (self.day, self.weekdays, self.monthdays, self.start), (self.clocks, self.part, self.elapsed)
        return not self.repeats and all(anchor is None for anchor in (*days, *times, self.fault))

    @property
    def needs_repeat(self) -> bool:
        bounds = (self.until, self.count, self.lasting, self.except_weekdays, self.except_days, self.until_clock)
        return not self.repeats and any(
            bound is not None for bound in (*bounds, self.from_completion, self.only_months)
        )

    def dangles(self, *, spans: bool) -> bool:
        """Whether it has an end or a length and nothing that these could belong to. With `spans`, an event could."""
        of_a_repeat = (self.count, self.except_weekdays, self.except_days, self.only_months, self.from_completion)
        return self.needs_repeat and not (spans and not any(of_a_repeat))

    def stronger(self, by: int) -> "Parts":
        return replace(self, strength=self.strength + by)

    def plus(self, other: "Parts") -> "Parts | None":
        """Return both together, or None where they contradict each other."""
        if self.day and other.day:
            return _with_one_day(self, other) or _with_one_day(other, self)
        if {self.period, other.period} > {("DAILY", 1)} and any(map(_is_subdaily, (self, other))):
            hourly, daily = (self, other) if _is_subdaily(self) else (other, self)  # "Every 3 hours, every day."
            return hourly.plus(replace(daily, period=None))
        added = {name: value for name in _FIELDS if (value := getattr(other, name)) is not None}
        if any(getattr(self, name) not in (None, value) for name, value in added.items()):
            return None
        both = replace(self, strength=self.strength + other.strength, **added)
        if both.lasting and both.lasting.days > 1 and (both.clocks or ())[1:] and not both.repeats:
            both = replace(both, period=("DAILY", 1))  # "At 9 and 5 for a week."
        if self.clocks and not self.repeats and other.habit and other.weekdays:
            both = replace(both, for_its_days=True)
        if both.elapsed is not None and (both.clocks or both.part or both.day):
            return None
        return both

    def as_course(self) -> "Parts":
        """Read "at 9 and 6, from tomorrow until Monday" as every one of those days. Anything else is left as it is."""
        is_course = self.clocks and self.start and self.until and not (self.repeats or self.day)
        return replace(self, period=("DAILY", 1)) if is_course else self

    def without_day(self) -> "Parts":
        cleared: dict[str, Any] = dict.fromkeys(_DAY_FIELDS)
        return replace(self, **cleared)

    def each(self) -> list["Parts"]:
        """List it and its others, each by itself."""
        first = replace(self, others=None)
        rest = replace(first.without_day(), habit=self.habit)
        alone = [
            replace(rest, **{name: value for name in _FIELDS if (value := getattr(other, name)) is not None})
            for other in self.others or ()
        ]
        return [first, *alone]

    def completed_by(self, other: "Parts") -> "Parts":
        """Take from another time the day, or the time of day, that this one lacks."""
        if self.elapsed is not None or other.elapsed is not None:
            return self
        has_day = self.repeats or any((self.day, self.weekdays, self.monthdays, self.start))
        wanted = [name for name in _FIELDS if name not in _CLOCK_FIELDS and not has_day]
        wanted += ["part"] if self.clocks and not has_day else [] if self.clocks or self.part else _CLOCK_FIELDS
        return replace(self, **{name: getattr(other, name) for name in wanted if getattr(self, name) is None})


def _is_subdaily(parts: Parts) -> bool:
    return parts.period is not None and parts.period[0] in ("MINUTELY", "HOURLY")


def _with_one_day(named: Parts, dated: Parts) -> Parts | None:
    """Join two pieces that each have a day: a weekday and its date, or "Tuesday" and "next week"."""
    if not (named.day and dated.day) or named.last_day or named.others or named.repeats:
        return None
    if dated.last_day and dated.vague and (named.monthdays or named.weekdays) and not named.months:
        days = (dated.day + timedelta(days=step) for step in range((dated.last_day - dated.day).days + 1))
        fits = (d for d in days if (d.day == named.day.day if named.monthdays else d.weekday() == named.day.weekday()))
        is_one = named.monthdays or (dated.last_day - dated.day).days < 7
        day = next(fits, None) if is_one else None
        return replace(named.without_day(), day=day).plus(dated.without_day()) if day else None
    is_its_weekday = named.weekdays and not named.monthdays and dated.day.weekday() == named.day.weekday()
    is_same = named.day == dated.day and not dated.last_day
    return dated.plus(named.without_day()) if is_same or is_its_weekday else None


_DAY_FIELDS = [
    "day",
    "other_day",
    "last_day",
    "vague",
    "or_today",
    "is_bare_monthday",
    "weekdays",
    "monthdays",
    "months",
    "run",
]
_CLOCK_FIELDS = ["clocks", "end_clock", "part", "zone"]
_FIELDS = [field.name for field in fields(Parts) if field.name != "strength"]
