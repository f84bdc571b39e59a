"""The editors whose inputs are not one for each field: those of events, contacts, routines and activities."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import count, pairwise, takewhile
from typing import Any

from dateutil import parser

from bot.web.forms import DAYS, Editor, Input, Values
from gateway.language.reading import read_time
from gateway.registry import Registry
from routines import kinds
from store.errors import FieldError
from store.messages.wording import MONTHS, Local
from store.records import people
from store.records.activities import Activity
from store.records.base import Shape
from store.records.events import Event
from store.records.routines import Routine
from store.time.repeats import Repeat

_RULES = {
    "hourly": "hourly",
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY;BYDAY={weekday}",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2;BYDAY={weekday}",
    "monthly": "FREQ=MONTHLY;BYMONTHDAY={monthday}",
    "scan": "scan",
}
_HOW_OFTEN = {"": "As it is", "scan": "As things come up", **{name: name.title() for name in _RULES if name != "scan"}}
_DAYS_IN = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}
_RUNS_INTO_THE_NEXT = "this one time would run into the next. To end the series, choose “Edit the whole series”."
_POINTS = {"phone": "tel", "email": "text"}


def _shortest_gap(repeat: Repeat) -> int:
    """Count the fewest days from one time of a repeat to the next."""
    days = sorted({day for nth, day in repeat.weekdays if not nth} or repeat.monthdays)
    gaps = [later - earlier for earlier, later in pairwise(days)]
    return min((*gaps, _DAYS_IN.get(repeat.frequency, 1) * repeat.interval))


class _EventEditor(Editor):
    def values(self, shape: Shape, local: Local) -> Values:
        start, end = shape.get("start") or "", shape.get("end") or ""
        last_day = "" if end[:10] == start[:10] else end[:10]
        return {
            **super().values(shape, local),
            "until": end[11:16],
            "last_day": last_day,
            "occurrence": shape.get("occurrence") or "",
        }

    def shown(self, values: Values) -> tuple[Input, ...]:
        of_one_time = ("title", "day", "last_day", "time", "until", "location", "free")
        if not values.get("occurrence"):
            return self.inputs
        parts = (part for part in self.inputs if part.name in of_one_time)
        return tuple(replace(part, hint="If it is longer.") if part.name == "last_day" else part for part in parts)

    def understood(self, values: Values, was: Shape, local: Local) -> Values:
        """Take a last day as the end of the repeat, if as a length it would make the event overlap itself."""
        served, words = self.values(was, local), values.get("rrule", "")
        last_day = values.get("last_day", "")
        if last_day not in ("", served["last_day"]) and last_day < values.get("day", ""):
            raise FieldError("last_day", "it is before the first day.")
        words = served["rrule"] if values.get("occurrence") else words
        is_same_rule = bool(was.get("rrule")) and words == served["rrule"]
        if not words or (is_same_rule and last_day == served["last_day"]):
            return values
        words = re.sub(r"(?i),? (?:until .*|[0-9]+ times?|for [0-9]+ \w+)$", "", words)
        with suppress(ValueError, KeyError, OverflowError):
            first, last = date.fromisoformat(values["day"]), date.fromisoformat(last_day)
            when = read_time(words, local, spans=True)
            repeat = Repeat.parse(was["rrule"] if is_same_rule else (when and when.rrule) or "")
            if (last - first).days >= _shortest_gap(repeat):
                if values.get("occurrence"):
                    raise FieldError("last_day", _RUNS_INTO_THE_NEXT)
                ending = replace(repeat, count=None, until=datetime.combine(last, time(23, 59, 59)))
                rule = str(ending) if is_same_rule else f"{words} until {last.day} {MONTHS[last.month - 1]} {last.year}"
                return values | {"rrule": rule, "last_day": ""}
        return values

    def arguments(self, values: Values) -> dict[str, Any]:
        arguments = super().arguments(values)
        day, clock, until, last = (arguments.pop(name) for name in ("day", "time", "until", "last_day"))
        if clock and until and until < clock and not last:  # It runs past midnight.
            with suppress(ValueError, OverflowError):
                last = (date.fromisoformat(day or "") + timedelta(days=1)).isoformat()
        end = f"{last or day}T{until}" if clock and until else last or None
        return {
            **arguments,
            "start": f"{day}T{clock}" if day and clock else day,
            "end": end or (None if clock or not values.get("id") else day),
        }

    def changes(self, values: Values, before: Values) -> dict[str, Any]:
        changes, arguments = super().changes(values, before), self.arguments(values)
        if changes.keys() & {"start", "end"}:
            changes |= {name: arguments[name] for name in ("start", "end")}
            # The script moves the end along as the start is typed. Without it, an end that is left alone follows too.
            is_end_untouched = all(values.get(name, "") == before[name] for name in ("until", "last_day"))
            if is_end_untouched and before["time"] and values.get("time") and "scripted" not in values:
                del changes["end"]
        return changes


class _RoutineEditor(Editor):
    def shown(self, values: Values) -> tuple[Input, ...]:
        everyone = kinds.capabilities()
        capability = everyone.get(values.get("capability", ""))
        hidden = {name for other in everyone.values() for name in other.options} - set(
            capability.options if capability else ()
        )
        if capability is None or capability.timing == "meetings":
            hidden |= {"how_often", "weekday", "monthday", "at"}
        unwanted = {"scan"} if capability and capability.timing == "timed" else set()
        unwanted |= set() if values.get("how_often") == "" else {""}
        options = {name: label for name, label in _HOW_OFTEN.items() if name not in unwanted}
        return tuple(
            replace(part, options=options) if part.name == "how_often" else part
            for part in self.inputs
            if part.name not in hidden
        )

    def values(self, shape: Shape, local: Local) -> Values:
        repeat = Repeat.parse(shape["cadence"]) if shape.get("cadence") else None
        days = {
            "weekday": list(DAYS)[repeat.weekdays[0][1]] if repeat and repeat.weekdays else "MO",
            "monthday": str(repeat.monthdays[0]) if repeat and repeat.monthdays else "1",
        }
        rule = {None: "scan", "FREQ=HOURLY": "hourly"}.get(shape.get("cadence"), shape.get("cadence"))
        how_often = next((name for name, usual in _RULES.items() if usual.format(**days) == rule), "")
        return {**super().values(shape, local), **days, "how_often": how_often, "capability": shape["capability"]}

    def arguments(self, values: Values) -> dict[str, Any]:
        arguments = super().arguments(values)
        days = {name: arguments.pop(name, None) or usual for name, usual in (("weekday", "MO"), ("monthday", "1"))}
        rule = _RULES.get(arguments.pop("how_often", None) or "", "").format(**days)
        arguments |= {"at": None} if rule in ("scan", "hourly") else {}
        return {**arguments, "capability": values.get("capability"), "cadence": rule or None}


class _ActivityEditor(Editor):
    def values(self, shape: Shape, local: Local) -> Values:
        when = shape.get("at") or shape.get("day") or ""
        return super().values(shape, local) | {"at": when[:16].replace("T", " ")}


def _point_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"


def _read_birthday(words: str, local: Local) -> str:
    """Read "May 14" or "14/5/1985". Only what comes out the same from two defaults was really given."""
    with suppress(ValueError, OverflowError):
        defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))
        one, other = (
            parser.parse(words, default=default, dayfirst=local.day_first and not re.match(r"\d{4}", words))
            for default in defaults
        )
        year = (
            None
            if one.year != other.year
            else one.year
            if str(one.year) in words or one.year <= local.today.year
            else one.year - 100
        )
        if (one.month, one.day) == (other.month, other.day) and (year or 0) <= local.today.year:
            return people.format_birthday(year, one.month, one.day) or ""
    raise FieldError("birthday", "write it as 14 May, or as 14 May 1985.")


class _ContactEditor(Editor):
    """It has a value and a label for each phone and email, and an empty pair for one more."""

    def _numbers(self, values: Values, name: str) -> list[int]:
        return list(takewhile(lambda number: _point_name(name, number) in values, count(1)))

    def field_of(self, part: Input) -> str:
        return f"{part.name[:5]}s" if part.name[:5] in _POINTS else super().field_of(part)

    def shown(self, values: Values) -> tuple[Input, ...]:
        def pairs(name: str) -> Iterator[Input]:
            filled = [number for number in self._numbers(values, name) if values[_point_name(name, number)]]
            for number in range(1, max(filled, default=1) + 2):
                key, label = _point_name(name, number), _point_name(name, number).replace("_", " ").capitalize()
                yield Input(key, label, _POINTS[name], is_half=True)
                yield Input(f"{key}_label", f"{label} label", is_half=True)

        return tuple(one for part in self.inputs for one in (pairs(part.name) if part.name in _POINTS else [part]))

    def values(self, shape: Shape, local: Local) -> Values:
        values = super().values(shape, local) | {"birthday": people.describe_birthday(shape.get("birthday"))}
        for name in _POINTS:
            for number, point in enumerate(shape.get(f"{name}s") or (), 1):
                values |= {
                    _point_name(name, number): point["value"],
                    f"{_point_name(name, number)}_label": point["label"] or "",
                }
        return values

    def understood(self, values: Values, was: Shape, local: Local) -> Values:
        words = values.get("birthday", "").strip()
        is_settled = words in ("", people.describe_birthday(was.get("birthday"))) or people.parse_birthday(words)
        return values if is_settled else values | {"birthday": _read_birthday(words, local)}

    def arguments(self, values: Values) -> dict[str, Any]:
        arguments = {name: value for name, value in super().arguments(values).items() if name[:5] not in _POINTS}
        for name in _POINTS:
            keys = (_point_name(name, number) for number in self._numbers(values, name))
            arguments[f"{name}s"] = [
                {"value": value, "label": values.get(f"{key}_label", "").strip() or None}
                for key in keys
                if (value := values[key].strip())
            ]
        return arguments


def editors(registry: Registry) -> dict[str, Editor]:
    """Return an editor for each kind that has a patch, by its noun."""
    special = {
        Event.KIND: _EventEditor,
        people.Person.KIND: _ContactEditor,
        Routine.KIND: _RoutineEditor,
        Activity.KIND: _ActivityEditor,
    }
    return {
        resource.kind.NOUN: special.get(kind, Editor)(resource)
        for kind, resource in registry.resources.items()
        if resource.patch
    }
