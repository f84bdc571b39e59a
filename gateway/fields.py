"""Turns the fields that a program or a form gives into a patch."""

from typing import Annotated, Any, ClassVar, TypeVar, cast, get_args, get_type_hints

from pydantic import Field, create_model, model_validator
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from gateway import time_fields
from gateway.base import Arguments, Call
from store.patches import Id, Patch
from store.records.base import Record
from store.spaces.shareable import Shareable
from store.time.schedules import Schedule
from store.values import is_internal

P = TypeVar("P", bound=Patch)

Time = Annotated[str, Field(max_length=200, description="A day, an ISO 8601 moment, or words such as “friday 3pm”.")]
Rule = Annotated[str, Field(max_length=500, description="An RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO, or words.")]


class Upsert(Arguments):
    """With no id it makes a record. With one, it changes only the fields that are given, and null clears one."""

    READ_ONLY: ClassVar[frozenset[str]] = frozenset()
    """Passed over, so that a record can be sent back as it was read."""

    id: Id | None = None
    expected: dict[str, Any] | None = Field(
        None, description="Some fields as you last read them. If any has changed since, nothing is saved."
    )

    @model_validator(mode="before")
    @classmethod
    def _writable(cls, values: Any) -> Any:
        return (
            {name: value for name, value in values.items() if name not in cls.READ_ONLY}
            if isinstance(values, dict)
            else values
        )


def is_time(field: FieldInfo) -> bool:
    return Schedule in get_args(field.annotation)


def upsert_model(kind: type[Record], patch: type[Patch], base: type[Upsert]) -> type[Upsert]:
    """Derive the arguments of an upsert from a patch, with text in the place of its times and its rule."""
    fields: dict[str, Any] = {
        name: (field.annotation, field) for name, field in patch.model_fields.items() if not is_internal(field)
    }
    for name, (_, field) in fields.items():
        if is_time(field) or name == "rrule":
            fields[name] = ((Time if is_time(field) else Rule) | None, Field(None, description=field.description))
    model = cast(type[Upsert], create_model(f"{kind.__name__}Fields", __base__=base, __doc__=Upsert.__doc__, **fields))
    model.READ_ONLY = frozenset({"kind", *shape_types(kind)} - model.model_fields.keys())
    return model


def shape_types(kind: type[Record]) -> dict[str, Any]:
    """Return the type of each field in a kind's public shape."""
    stored: dict[str, Any] = {
        name: field.annotation for name, field in kind.model_fields.items() if name not in kind.HIDDEN
    }
    stored |= {"sharing": str | None} if issubclass(kind, Shareable) else {}
    computed = kind.computed.__annotations__["return"]
    return stored | (get_type_hints(computed) if is_typeddict(computed) else {})


def to_patch(call: Call, patch: type[P], args: Upsert, record: Record | None) -> P:
    """Turn an upsert's arguments into a patch for a record, or for a new one."""
    values = {name: getattr(args, name) for name in args.model_fields_set & patch.model_fields.keys()}
    main = next((name for name in ("due", "start") if name in patch.model_fields), None)
    together: dict[str, Any] = {name: values.pop(name) for name in (main, "end", "rrule") if main and name in values}
    for name, text in values.items():
        if is_time(patch.model_fields[name]):
            values[name] = time_fields.read_start(call, name, text)[0] if text else None
    if main:
        timed = time_fields.read_timing(call, main, together, record=record, occurrence=values.get("occurrence"))
        values |= {name: value for name, value in timed.items() if name in patch.model_fields}
    return patch.of().but(**values)
