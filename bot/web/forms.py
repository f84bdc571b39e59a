"""The editors' forms: their inputs, derived from the registry, and the way between a record's shape and a form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from gateway.fields import Upsert
from gateway.resources import FormField, Resource
from store.messages.wording import WEEKDAYS, Local
from store.patches import Day, Long, Title
from store.records.base import Shape
from store.spaces.model import Household
from store.time.repeats import Repeat

Values = dict[str, str]

DAYS = {day[:2].upper(): day for day in WEEKDAYS}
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
            yield Input(
                "last_day", "Last day", "date", hint="If it is longer, or for the end of a repeat.", is_half=True
            )
        yield Input("time", "Starts" if is_span else "Time", "time", hint="Empty for all day." * is_span, is_half=True)
        if is_span:
            yield Input("until", "Ends", "time", is_half=True)
    elif spec.name == "cadence":
        yield Input("how_often", "How often", "select", is_half=True)
        yield Input("at", "At", "time", is_half=True)
        yield Input("weekday", "On", "select", DAYS)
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
        self._field_of = {part.name: name for name, part in parts} | {"until": "end", "last_day": "end", "at": "at"}
        self.fields = frozenset(fields) - {"id"}

    def field_of(self, part: Input) -> str:
        return self._field_of[part.name]

    def shown(self, values: Values) -> tuple[Input, ...]:
        return self.inputs

    def understood(self, values: Values, was: Shape, local: Local) -> Values:
        """Return a form's values as they were most likely meant. `was` is the record as it was served."""
        return values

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
