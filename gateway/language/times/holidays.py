"""Holidays that have one date wherever they are kept, or that count from Easter."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

from gateway.language.times.dates import date_parts
from gateway.language.times.parts import BARE, SURE, TIMES, Parts
from store.messages.wording import Local

_FIXED = {
    "new years [day] | new year": (1, 1),
    "australia day": (26, 1),
    "groundhog day": (2, 2),
    "[st [.]|saint] valentines [day]": (14, 2),
    "(st [.]|saint) (patricks|paddys) day": (17, 3),
    "april fools ['] [day]": (1, 4),
    "anzac day": (25, 4),
    "juneteenth": (19, 6),
    "canada day": (1, 7),
    "bastille day": (14, 7),
    "halloween": (31, 10),
    "bonfire night | guy fawkes [night|day]": (5, 11),
    "(veterans|remembrance|armistice) day": (11, 11),
    "(christmas|xmas) eve": (24, 12),
    "(christmas|xmas) [day]": (25, 12),
    "boxing day": (26, 12),
    "new years eve | nye | hogmanay": (31, 12),
}


def _from_easter(days: int) -> Callable[[int], date]:
    return lambda year: easter(year) + timedelta(days=days)


_MOVING: dict[str, Callable[[int], date]] = {
    "shrove tuesday | pancake day": _from_easter(-47),
    "ash wednesday": _from_easter(-46),
    "good friday": _from_easter(-2),
    "easter [sunday|day]": _from_easter(0),
    "easter monday": _from_easter(1),
    "mothering sunday": _from_easter(-21),
    "(martin luther king [jr [.]]|mlk) day": lambda year: date(year, 1, 1) + relativedelta(weekday=MO(3)),
    "presidents ['] day": lambda year: date(year, 2, 1) + relativedelta(weekday=MO(3)),
    "columbus day": lambda year: date(year, 10, 1) + relativedelta(weekday=MO(2)),
    "memorial day": lambda year: date(year, 5, 31) + relativedelta(weekday=MO(-1)),
    "labor day": lambda year: date(year, 9, 1) + relativedelta(weekday=MO),
    "thanksgiving [day]": lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)),
    "black friday": lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)) + timedelta(days=1),
}


def _declare_fixed(template: str, day: int, month: int) -> None:
    @TIMES.rule("date", f"[this|next] ({template}) [[,|of] {{year}}]")
    def read(local: Local, year: int | None = None) -> Parts | None:
        return date_parts(local, day, month, year=year, strength=SURE if year else BARE)


def _declare_moving(template: str, in_year: Callable[[int], date]) -> None:
    @TIMES.rule("day", f"[this|next] ({template}) [[,|of] {{year}}]")
    def read(local: Local, year: int | None = None) -> Parts:
        this_years = in_year(year or local.today.year)
        return Parts(
            SURE if year else BARE,
            day=this_years if year or this_years >= local.today else in_year(local.today.year + 1),
        )


# These name things too, so they are bare: they need an "on", or a time beside them.
for _template, (_day, _month) in _FIXED.items():
    _declare_fixed(_template, _day, _month)
for _template, _in_year in _MOVING.items():
    _declare_moving(_template, _in_year)
