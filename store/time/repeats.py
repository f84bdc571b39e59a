"""The part of RFC 5545's recurrence rules that we read and write, in wall time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import lru_cache
from itertools import islice, pairwise, product, takewhile
from typing import Literal, cast

from store.time.expansion import Expansion

Frequency = Literal["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]

_MOST_A_DAY = 96
"""How often an event may come in a day: every quarter of an hour."""
TOO_DENSE = f"comes more than {_MOST_A_DAY} times a day"

_MOST_IF_DENSE = 1000
_LAST_YEAR = 2400
_RANGES = {
    "interval": (1, 9999),
    "count": (1, 20_000),
    "months": (1, 12),
    "hours": (0, 23),
    "minutes": (0, 59),
    "monthdays": (-31, 31),
    "weekdays": (-53, 53),
    "weeks": (-53, 53),
    "year_days": (-366, 366),
    "positions": (-1440, 1440),
}
_DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_UNTIL_FORMAT = "%Y%m%dT%H%M%S"
_PERIODS = {
    "MINUTELY": timedelta(minutes=1),
    "HOURLY": timedelta(hours=1),
}


@dataclass(frozen=True)
class Repeat:
    frequency: Frequency
    interval: int = 1
    weekdays: tuple[tuple[int, int], ...] = ()
    """Pairs of (which in the month, weekday): (0, 4) is every Friday, (-1, 4) the last."""
    monthdays: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    hours: tuple[int, ...] = ()
    minutes: tuple[int, ...] = ()
    count: int | None = None
    until: datetime | None = None
    positions: tuple[int, ...] = ()
    """Which of each period's times count: the last of a month's working days, or some of a day's times."""
    year_days: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    week_start: int = 0
    """These two come only from other calendars."""

    @classmethod
    @lru_cache(maxsize=512)
    def parse(cls, rule: str) -> "Repeat":
        parts = dict(part.split("=") for part in rule.split(";"))

        def numbers(name: str) -> tuple[int, ...]:
            return tuple(dict.fromkeys(int(number) for number in parts.get(name, "").split(",") if number))

        days = dict.fromkeys(day for day in parts.get("BYDAY", "").split(",") if day)
        return cls(
            frequency=cast(Frequency, parts["FREQ"]),
            interval=int(parts.get("INTERVAL", 1)),
            weekdays=tuple((int(day[:-2] or 0), _DAY_CODES.index(day[-2:])) for day in days),
            monthdays=numbers("BYMONTHDAY"),
            months=numbers("BYMONTH"),
            hours=numbers("BYHOUR"),
            minutes=numbers("BYMINUTE"),
            count=int(parts["COUNT"]) if "COUNT" in parts else None,
            until=datetime.strptime(parts["UNTIL"], _UNTIL_FORMAT) if "UNTIL" in parts else None,
            positions=numbers("BYSETPOS"),
            year_days=numbers("BYYEARDAY"),
            weeks=numbers("BYWEEKNO"),
            week_start=_DAY_CODES.index(parts.get("WKST", "MO")),
        )

    def __str__(self) -> str:
        parts = {
            "FREQ": self.frequency,
            "INTERVAL": self.interval if self.interval > 1 else None,
            "BYMONTH": ",".join(map(str, self.months)),
            "BYMONTHDAY": ",".join(map(str, self.monthdays)),
            "BYDAY": ",".join(f"{nth or ''}{_DAY_CODES[day]}" for nth, day in self.weekdays),
            "BYHOUR": ",".join(map(str, self.hours)),
            "BYMINUTE": ",".join(map(str, self.minutes)),
            "BYYEARDAY": ",".join(map(str, self.year_days)),
            "BYWEEKNO": ",".join(map(str, self.weeks)),
            "BYSETPOS": ",".join(map(str, self.positions)),
            "WKST": _DAY_CODES[self.week_start] if self.week_start and self.interval > 1 else None,
            "COUNT": self.count,
            "UNTIL": self.until and self.until.strftime(_UNTIL_FORMAT),
        }
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    @property
    def is_subdaily(self) -> bool:
        """Whether it goes by hours or minutes, round the clock or in a window."""
        return self.frequency in ("MINUTELY", "HOURLY") or self.window is not None

    @property
    def clocks(self) -> list[time]:
        """The times of day that the rule itself names."""
        grid = sorted(time(*clock) for clock in product(self.hours, self.minutes or (0,)))
        if self.frequency != "DAILY" or not self.positions:
            return grid
        return [clock for at, clock in enumerate(grid) if at + 1 in self.positions or at - len(grid) in self.positions]

    @property
    def window(self) -> tuple[time, time, int] | None:
        """For times at even steps of two hours or less, the first, the last, and the step in minutes."""
        clocks = self.clocks if self.frequency == "DAILY" and self.hours[1:] + self.minutes[1:] else []
        minutes = [60 * clock.hour + clock.minute for clock in clocks]
        gaps = [(later - earlier) % (24 * 60) for earlier, later in pairwise([*minutes, *minutes[:1]])]
        if len(clocks) < 4 or min(gaps) > 120 or gaps.count(min(gaps)) < len(gaps) - 1:
            return None
        last = max(range(len(gaps)), key=lambda at: (gaps[at], at))
        return clocks[(last + 1) % len(clocks)], clocks[last], min(gaps)

    def at_clocks(self, clocks: Iterable[time]) -> "Repeat":
        """Return this daily rule at exactly some times of day."""
        wanted = set(clocks)
        hours, minutes = (tuple(sorted({getattr(at, name) for at in wanted})) for name in ("hour", "minute"))
        grid = replace(self, hours=hours, minutes=minutes, positions=())
        positions = tuple(at for at, clock in enumerate(grid.clocks, 1) if clock in wanted)
        return grid if len(positions) == len(grid.clocks) else replace(grid, positions=positions)

    @property
    def is_simple(self) -> bool:
        """Whether its words alone make plain when it comes."""
        days = (*self.monthdays, *(which for which, _ in self.weekdays if which))
        is_plain_day = not days or (len(days) == 1 and not self.weekdays and 0 < days[0] <= 28)
        is_plain_day = is_plain_day and not (self.year_days or self.months[self.frequency == "YEARLY" :])
        return bool(self.interval == 1 and is_plain_day and not (self.is_subdaily or self.hours or self.positions))

    @property
    def stride(self) -> timedelta | None:
        """The gap between occurrences, for a rule such as "every 90 minutes" that counts elapsed time."""
        is_plain = not (self.weekdays or self.monthdays or self.months or self.hours or self.minutes)
        return _PERIODS[self.frequency] * self.interval if self.frequency in _PERIODS and is_plain else None

    def with_days(self, start: datetime) -> "Repeat":
        """Return the same rule, naming the days that it would otherwise take from its start."""
        if self.weekdays or self.monthdays or self.year_days or self.weeks:
            return self
        if self.frequency == "WEEKLY":
            return replace(self, weekdays=((0, start.weekday()),))
        if self.frequency == "MONTHLY":
            return replace(self, monthdays=(start.day,))
        if self.frequency == "YEARLY":
            return replace(self, monthdays=(start.day,), months=self.months or (start.month,))
        return self

    def with_times_of(self, earlier: "Repeat") -> "Repeat":
        """Return this rule with an earlier one's several times of day, if it names none of its own."""
        has_no_place_for_them = self.hours or self.is_subdaily or earlier.is_subdaily
        return self if has_no_place_for_them else replace(self, hours=earlier.hours, minutes=earlier.minutes)

    def expand(self, start: datetime, near: datetime | None = None, *, strict: bool = False) -> Iterator[datetime]:
        """Yield wall times from `start`, leaving out those before `near`.

        Unless `strict`, a day that a month lacks falls on that month's last day, which the RFC would skip: a bill due
        on the 30th is due in February too.
        """
        last = self.last(start, strict=strict) or datetime.max
        since = near or start
        moments = self._expansion(start, strict).moments(since) if since <= last else ()
        return takewhile(lambda moment: moment <= last, moments)

    def last(self, start: datetime, *, strict: bool = False) -> datetime | None:
        """Return a wall time after which it does not come, or None if there is none in sight."""
        counted = _last_by_count(self, start, strict) if self.count else None
        return min(filter(None, (self.until, counted)), default=None)

    def _expansion(self, start: datetime, strict: bool) -> Expansion:
        return Expansion(self.with_days(start), start, clamps=bool(self.monthdays) and not strict)

    def fault(self, start: datetime, *, strict: bool = True) -> str | None:
        """Say why the rule cannot be followed from a start, as words that come after "it"."""
        numbers = {name: getattr(self, name) for name in ("monthdays", "months", "hours", "minutes", "positions")}
        numbers |= {"year_days": self.year_days, "weeks": self.weeks, "interval": (self.interval,)}
        numbers |= {"weekdays": [nth for nth, _ in self.weekdays if nth], "count": (self.count or 1,)}
        for name, (low, high) in _RANGES.items():
            if any(not low <= number <= high or (low < 0 and number == 0) for number in numbers[name]):
                return "has a number that is out of range"
        first = next(self._expansion(start, strict).moments(start), None)
        return "never comes" if first is None or first.year > _LAST_YEAR else None

    def is_too_dense(self, start: datetime) -> bool:
        """Whether it would flood a calendar: it comes very often in a day, and does not soon end."""
        if self.frequency != "MINUTELY" and len(self.minutes) * 24 <= _MOST_A_DAY:
            return False
        days = islice(self._expansion(start, strict=True).days(start.date()), 8)
        is_dense = any(len(times) > _MOST_A_DAY for _, times in days)
        return is_dense and next(islice(self.expand(start, strict=True), _MOST_IF_DENSE, None), None) is not None


@lru_cache(maxsize=4096)
def _last_by_count(repeat: Repeat, start: datetime, strict: bool) -> datetime | None:
    """Find where a counted rule ends. It is cached, since it is the one thing that takes a walk from the start."""
    return repeat._expansion(start, strict).nth(repeat.count or 1)
