"""Several days, or several days and hours, that are said as one time."""

from dataclasses import replace

from gateway.language.times.dates import date_parts
from gateway.language.times.parts import LIKELY, SURE, TIMES, Parts
from store.messages.wording import Local

_MOST = 12


def _listed(first: Parts, *rest: Parts) -> Parts | None:
    others = tuple(part for other in rest for part in other.each())
    return replace(first, strength=SURE, others=others) if len(others) < _MOST else None


@TIMES.rule("some_dates", "{monthdays} [of] {month} [[,] {year}]", "{month} {monthdays} [[,] {year}]")
def _dates_of_a_month(local: Local, monthdays: tuple[int, ...], month: int, year: int | None = None) -> Parts | None:
    """3, 10 and 17 April. They run forward, unlike "April 17, 3" and its hour."""
    days = [parts for day in monthdays if (parts := date_parts(local, day, month, year=year)) and parts.day]
    return _listed(*days) if len(days) == len(monthdays) > 1 and monthdays == tuple(sorted(monthdays)) else None


@TIMES.rule("some_dates", "[{weekday} [,]] {date:parts}")
def _one_date(_: Local, parts: Parts, weekday: int | None = None) -> Parts | None:
    return parts if parts.day and parts.months and weekday in (None, parts.day.weekday()) else None


@TIMES.rule("date_list", "{some_dates} [<and> [on] {date_list:rest}]")
def _date_list(_: Local, some_dates: Parts, rest: Parts | None = None) -> Parts | None:
    return _listed(*some_dates.each(), rest) if rest else some_dates


@TIMES.rule("piece", "{date_list}")
def _several_dates(_: Local, date_list: Parts) -> Parts | None:
    """3 May, 10 May and 2 June"""
    return date_list if date_list.others else None


@TIMES.rule("slot_days", "[on] {day}", "[on] [<every>] {weekdays}", "at {day_sets:weekdays}")
def _slot_days(_: Local, day: Parts | None = None, weekdays: tuple[int, ...] = ()) -> Parts:
    return day or Parts(LIKELY, habit=True, weekdays=tuple((0, day) for day in sorted(weekdays)))


@TIMES.rule("slot", "{slot_days} [at] {hours}", "[at] {hours} {slot_days}")
def _slot(_: Local, slot_days: Parts, hours: Parts) -> Parts | None:
    return slot_days.plus(hours) if slot_days.strength else None


@TIMES.rule("slots", "{slot} [(<and>|[,] but|;|/) {slots:rest}]")
def _slots(_: Local, slot: Parts, rest: Parts | None = None) -> Parts | None:
    """Where the first is a habit, so are the others: "every Monday at 9 and Friday at 5"."""
    if rest is None:
        return slot
    others = [
        replace(other, day=None, or_today=None) if slot.habit and other.weekdays else other for other in rest.each()
    ]
    is_alike = all(bool(other.day) == bool(slot.day) for other in others)
    return _listed(slot, *others) if is_alike else None


@TIMES.rule("piece", "{slots}")
def _different_hours(_: Local, slots: Parts) -> Parts | None:
    """weekdays at 7 and weekends at 9"""
    return slots if slots.others else None
