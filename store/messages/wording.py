"""A user's local time, and the wording of days, times and repeats for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from store.spaces.model import Household
from store.time.repeats import Repeat
from store.time.schedules import Schedule, day_start, wall_time
from store.values import Value

# Spelled out here because strftime's names change with the host's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SHOW_SECONDS_WITHIN = timedelta(seconds=100)
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_UNITS = {
    "MINUTELY": "minute",
    "HOURLY": "hour",
    "DAILY": "day",
    "WEEKLY": "week",
    "MONTHLY": "month",
    "YEARLY": "year",
}


class Hours(Value):
    """The times of day that are assumed when the user names none."""

    default: time = time(9)
    morning: time = time(9)
    lunch: time = time(12)
    afternoon: time = time(15)
    closing: time = time(17)
    evening: time = time(18)
    night: time = time(20)


@dataclass(frozen=True)
class Local:
    """The present moment, with a user's time zone and their preferences for reading and wording times."""

    now: datetime
    zone: ZoneInfo
    twelve_hour: bool = False
    day_first: bool = True
    hours: Hours = field(default_factory=Hours)
    names_near_days: bool = True
    """False for words that may be read on another day, when "tomorrow" would be wrong."""
    household: Household = field(default=Household(), compare=False)
    """For saying whose a shared record is."""

    @property
    def wall(self) -> datetime:
        return wall_time(self.now, self.zone)

    @property
    def today(self) -> date:
        return self.wall.date()

    def date_of(self, due: date | datetime) -> date:
        return due.astimezone(self.zone).date() if isinstance(due, datetime) else due

    def day_end(self, day: date) -> datetime:
        """Return the first instant of the day after."""
        return day_start(day + timedelta(days=1), self.zone)

    def iso(self, due: date | datetime | None) -> str | None:
        if isinstance(due, datetime):
            return due.astimezone(self.zone).isoformat(timespec="seconds")
        return due.isoformat() if due else None

    def clock(self, at: time | datetime) -> str:
        is_imminent = isinstance(at, datetime) and timedelta() < at - self.now < _SHOW_SECONDS_WITHIN
        at = at.astimezone(self.zone).time() if isinstance(at, datetime) else at
        minutes = f"{at.minute:02}:{at.second:02}" if is_imminent and at.second else f"{at.minute:02}"
        if self.twelve_hour:
            return f"{at.hour % 12 or 12}:{minutes} {'am' if at.hour < 12 else 'pm'}"
        return f"{at.hour:02}:{minutes}"

    def date(self, day: date) -> str:
        year = "" if day.year == self.today.year else f" {day.year}"
        return f"{WEEKDAYS[day.weekday()][:3]} {day.day} {MONTHS[day.month - 1][:3]}{year}"

    def when(self, due: "Due") -> str:
        """Word a day or moment, such as "tomorrow, Thu 11 Mar, 15:00"."""
        day = self.date_of(due)
        clock = self.clock(due) if isinstance(due, datetime) else None
        near = _NEAR_DAYS.get((day - self.today).days) if self.names_near_days else None
        return ", ".join(filter(None, (near, self.date(day), clock)))

    def repeat(self, repeat: Repeat) -> str:
        """Word a rule: "every 2 weeks on Mon and Wed, 5 times". A single time of day is left to the caller."""
        clocks = [self.clock(clock) for clock in repeat.clocks]
        if window := repeat.window:
            first_time, last_time, step = window
            steps = Repeat("MINUTELY", step) if step % 60 else Repeat("HOURLY", step // 60)
            words = _repeat_days(replace(steps, weekdays=repeat.weekdays))
            words += f" from {self.clock(first_time)} to {self.clock(last_time)}"
        elif repeat.is_subdaily and repeat.hours and not repeat.minutes:
            first = next((hour for hour in repeat.hours if (hour - 1) % 24 not in repeat.hours), 0)
            end = (first + len(repeat.hours)) % 24
            words = f"{_repeat_days(repeat)} between {self.clock(time(first))} and {self.clock(time(end))}"
        elif repeat.is_subdaily and clocks:
            words = f"{_repeat_days(repeat)} from {clocks[0]} to {clocks[-1]}"
        else:
            words = _repeat_days(repeat) + (f" at {join_words(clocks)}" if clocks else "")
        if repeat.count:
            words += f", {pluralize(repeat.count, 'time')}"
        if repeat.until:
            clock = "" if repeat.until.time() >= time(23, 59) else f", {self.clock(repeat.until.time())}"
            words += f" until {self.date(repeat.until.date())}{clock}"
        return words

    def rule(self, schedule: Schedule) -> str:
        """Word a schedule's repeat, if it has one."""
        words = self.repeat(schedule.repeat) if schedule.repeat else ""
        return f"{words}, counted from when it's done" if words and schedule.from_completion else words


Due = date | datetime


def join_words(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def pluralize(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else re.sub('(?<=[^aeiou])y$', 'ie', noun) + 's'}"


def format_minutes(minutes: int) -> str:
    """Word a length of time, such as "1 hour 30 minutes"."""
    days, rest = divmod(minutes, 24 * 60)
    amounts = {"day": days, "hour": rest // 60, "minute": rest % 60}
    return " ".join(pluralize(amount, unit) for unit, amount in amounts.items() if amount) or "0 minutes"


def format_days(days: int) -> str:
    """Word a period as it would follow "every", such as "2 weeks" or "month"."""
    size, unit = next(pair for pair in ((365, "year"), (30, "month"), (7, "week"), (1, "day")) if days % pair[0] == 0)
    return pluralize(days // size, unit).removeprefix("1 ")


def ordinal(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{ordinal(-number)} last"
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def capitalize(title: str) -> str:
    """Capitalise a title to open a line. Words such as "iPhone" and addresses keep their spelling."""
    first = title.split(" ", 1)[0].rstrip(",:").replace("'", "").replace("’", "")
    return title[0].upper() + title[1:] if first.isalpha() and first.islower() else title


def _repeat_days(repeat: Repeat) -> str:
    unit = _UNITS[repeat.frequency]
    period = f"every {unit}" if repeat.interval == 1 else f"every {repeat.interval} {unit}s"
    months = join_words(MONTHS[month - 1] for month in repeat.months) if repeat.months else ""
    if repeat.positions and not (repeat.frequency == "DAILY" and repeat.hours):
        which = join_words(map(ordinal, repeat.positions))
        if repeat.weekdays == tuple((0, day) for day in range(5)) and not (repeat.monthdays or repeat.hours):
            return f"{period} on the {which} working day{months and f' of {months}'}"
        return f"{_repeat_days(replace(repeat, positions=()))} (the {which} of those)"
    if repeat.year_days:
        return f"{period} on the {join_words(map(ordinal, repeat.year_days))} day"
    if repeat.months and repeat.frequency not in ("MONTHLY", "YEARLY"):
        return f"{_repeat_days(replace(repeat, months=()))} in {months}"
    if repeat.monthdays and len(repeat.weekdays) == 1 and not (repeat.weekdays[0][0] or months):
        return f"{period} on {WEEKDAYS[repeat.weekdays[0][1]]} the {join_words(map(ordinal, repeat.monthdays))}"
    if repeat.monthdays:
        days = join_words(ordinal(day) if day > 0 else f"{ordinal(day)} day" for day in repeat.monthdays)
        return f"{period} on the {days}{months and f' of {months}'}"
    if any(nth for nth, _ in repeat.weekdays):
        days = join_words(f"{ordinal(nth)} {WEEKDAYS[day]}" for nth, day in repeat.weekdays)
        return f"{period} on the {days}{months and f' of {months}'}"
    if not repeat.weekdays:
        return period
    weekdays = sorted(day for _, day in repeat.weekdays)
    is_workweek = weekdays == [0, 1, 2, 3, 4]
    days = join_words(WEEKDAYS[day] if len(weekdays) == 1 else WEEKDAYS[day][:3] for day in weekdays)
    if period in ("every week", "every day"):
        return "every weekday" if is_workweek else f"every {days}"
    return f"{period} on {'weekdays' if is_workweek else days}"


def join_dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def hashtags(tags: Iterable[str]) -> str:
    return " ".join(f"#{tag}" for tag in tags)
