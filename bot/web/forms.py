"""The editors' forms: their inputs, derived from the registry, and the way between a record's shape and a form."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from gateway.fields import Upsert
from gateway.registry import Registry
from gateway.resources import FormField, Resource
from routines import kinds
from store.messages.wording import WEEKDAYS, Local
from store.patches import Day, Long, Title
from store.records.base import Shape
from store.records.events import Event
from store.records.routines import Routine
from store.spaces.model import Household
from store.time.repeats import Repeat

Values = dict[str, str]

_DAYS = {day[:2].upper(): day for day in WEEKDAYS}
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
_TYPES: dict[object, str] = {Long: "area", bool: "checkbox", int: "number", Day: "date"}


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    type: str = "text"
    """An input's type; or area, select, tags, repeat, or space or member, whose options are the user's own."""
    options: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""
    is_half: bool = False
    is_required: bool = False


def _inputs(spec: FormField, info: FieldInfo) -> Iterator[Input]:
    """Yield the inputs for one field. A time or a cadence takes several."""
    label, (annotation, *_) = spec.label or spec.name.replace("_", " ").capitalize(), get_args(info.annotation)
    bare = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    if spec.name in ("due", "start"):
        is_span = spec.name == "start"
        yield Input("day", "Day" if is_span else label, "date", is_half=True)
        if is_span:
            yield Input("last_day", "Last day", "date", hint="If it is longer.", is_half=True)
        yield Input("time", "Starts" if is_span else "Time", "time", hint="Empty for all day." * is_span, is_half=True)
        if is_span:
            yield Input("until", "Ends", "time", is_half=True)
    elif spec.name == "cadence":
        yield Input("how_often", "How often", "select", _HOW_OFTEN, is_half=True)
        yield Input("at", "At", "time", is_half=True)
        yield Input("weekday", "On", "select", _DAYS)
        yield Input("monthday", "On day of the month", "number")
    else:
        options = {
            value: spec.choices.get(value, value.replace("_", " ").capitalize())
            for value in get_args(bare)
            if get_origin(bare) is Literal
        }
        by_name = {"rrule": "repeat", "phone": "tel", "space_id": "space", "assignee": "member"}.get(spec.name)
        sort = (
            "select" if options else "tags" if get_origin(bare) is tuple else by_name or _TYPES.get(annotation, "text")
        )
        yield Input(spec.name, label, sort, options, spec.hint, spec.is_half, is_required=annotation == Title)


def sharing_options(household: Household, sort: str) -> dict[str, str]:
    """Return the options of a "space" or a "member" input."""
    spaces = household.spaces.values()
    if sort == "space":
        return {"": "private", **{str(space.id): household.title(space) for space in spaces}}
    return {"": "anyone", **{str(member): household.name(member) for space in spaces for member in space.everyone}}


class Editor:
    """The form for a kind of record. It is served under the kind's noun."""

    def __init__(self, resource: Resource[Any, Any]) -> None:
        self.kind, self.noun, self.tab = resource.kind.KIND, resource.kind.NOUN, resource.tab
        self.model, fields = resource.kind, resource.fields.model_fields
        layout = resource.form or [FormField(name) for name in fields if name not in Upsert.model_fields]
        parts = [(spec.name, part) for spec in layout for part in _inputs(spec, fields[spec.name])]
        self.inputs = tuple(part for _, part in parts)
        self.field_of = {part.name: name for name, part in parts} | {"until": "end", "last_day": "end", "at": "at"}
        self.fields = frozenset(fields) - {"id"}

    def shown(self, values: Values) -> tuple[Input, ...]:
        return self.inputs

    def values(self, shape: Shape, local: Local) -> Values:
        def text(part: Input, value: Any) -> str:
            if part.type == "repeat" and value:
                return local.repeat(Repeat.parse(value))
            return (
                ", ".join(value)
                if isinstance(value, list | tuple)
                else ""
                if value is None or value is False
                else str(value)
            )

        moment = shape.get("due") or shape.get("start") or ""
        return {part.name: text(part, shape.get(part.name)) for part in self.inputs} | {
            "day": moment[:10],
            "time": moment[11:16],
        }

    def arguments(self, values: Values) -> dict[str, Any]:
        def value(part: Input, text: str) -> Any:
            if part.type == "tags":
                return [word.strip() for word in text.split(",") if word.strip()]
            if part.type == "checkbox":
                return bool(text)
            return text if text or part.is_required or part.name == "content" else None

        arguments = {
            part.name: value(part, values.get(part.name, "").replace("\r\n", "\n")) for part in self.shown(values)
        }
        if "due" in self.fields:
            day, time = arguments.pop("day"), arguments.pop("time")
            arguments["due"] = f"{day}T{time}" if day and time else day or time
        return arguments

    def changes(self, values: Values, before: Values) -> dict[str, Any]:
        """Return the arguments in which a form differs from how it was served."""
        served = self.arguments(before)
        return {
            name: value for name, value in self.arguments(values).items() if name not in served or value != served[name]
        }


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
        return tuple(part for part in self.inputs if part.name in of_one_time or not values.get("occurrence"))

    def arguments(self, values: Values) -> dict[str, Any]:
        arguments = super().arguments(values)
        day, time, until, last = (arguments.pop(name) for name in ("day", "time", "until", "last_day"))
        if time and until and until < time and not last:  # It runs past midnight.
            with suppress(ValueError, OverflowError):
                last = (date.fromisoformat(day or "") + timedelta(days=1)).isoformat()
        end = f"{last or day}T{until}" if time and until else last or None
        return {
            **arguments,
            "start": f"{day}T{time}" if day and time else day,
            "end": end or (None if time or not values.get("id") else day),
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
            "weekday": list(_DAYS)[repeat.weekdays[0][1]] if repeat and repeat.weekdays else "MO",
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


def editors(registry: Registry) -> dict[str, Editor]:
    """Return an editor for each kind that has a patch, by its noun."""
    special = {Event.KIND: _EventEditor, Routine.KIND: _RoutineEditor}
    return {
        resource.kind.NOUN: special.get(kind, Editor)(resource)
        for kind, resource in registry.resources.items()
        if resource.patch
    }
