"""The base of each kind's patch, which is what its `create` and `update` take, and the types of its fields."""

from datetime import date, datetime
from typing import Annotated, Any, Self, cast
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, ConfigDict, Field

from store.errors import FieldError
from store.messages.wording import Due
from store.text import clean_text
from store.time.schedules import Schedule
from store.values import Internal, Value

_YEARS = range(1900, 2401)


def _one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it cannot be empty")
    return text


def _clean_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, ("-".join(tag.lstrip("#").lower().split()) for tag in tags))))


def check_year(day: date) -> date:
    if day.year not in _YEARS:
        raise ValueError(f"the year must be from {_YEARS[0]} to {_YEARS[-1]}")
    return day


Id = Annotated[int, Field(ge=1, lt=2**31)]
Short = Annotated[str, Field(max_length=2000), AfterValidator(_one_line)]
Title = Annotated[Short, AfterValidator(_not_empty)]
Long = Annotated[str, Field(max_length=500_000), AfterValidator(clean_text)]
Tags = Annotated[tuple[Short, ...], Field(max_length=100), AfterValidator(_clean_tags)]
Day = Annotated[date, AfterValidator(check_year)]
Start = date | Schedule
"""A whole day, or a moment as a schedule with no repeat, which says whether it follows the user to a new zone."""


class Patch(Value):
    """Changes to some fields of a record. One that is left out stays as it is, and None clears one."""

    model_config = ConfigDict(extra="forbid")

    replaces: Internal[int] = 0
    """For `create`: the id of the record that an edited message had made, which is written over."""

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Make a patch of what a sentence has read. None means unsaid, and the limits set for programs don't apply."""
        if unknown := values.keys() - cls.model_fields.keys():
            raise TypeError(f"{cls.__name__} has no field {unknown.pop()}")
        given = {name: value for name, value in values.items() if value is not None}
        return cast(Self, cls.model_construct(**given))

    def has(self, *names: str) -> bool:
        return not self.model_fields_set.isdisjoint(names)

    def require(self, name: str) -> Any:
        if not getattr(self, name):
            raise FieldError(name, "it is required.")
        return getattr(self, name)

    def values(self, *required: str, optional: tuple[str, ...] = ()) -> dict[str, Any]:
        """Return those of the named fields that are given. Only an optional one can be cleared."""
        if cleared := [name for name in required if self.has(name) and getattr(self, name) is None]:
            raise FieldError(cleared[0], "it cannot be null.")
        values = {name: getattr(self, name) for name in required} | {
            name: getattr(self, name) or None for name in optional
        }
        return {name: value for name, value in values.items() if self.has(name)}


def add_tags(tags: tuple[str, ...], named: tuple[str, ...], *, remove: bool = False) -> tuple[str, ...]:
    return tuple(tag for tag in tags if tag not in named) if remove else tuple(dict.fromkeys((*tags, *named)))


def wall_start(wall: datetime, zone: ZoneInfo) -> Schedule:
    """Return a start at a wall time, which follows the user to a new zone."""
    return Schedule(start=wall, zone=zone.key)


def due_of(start: Start) -> Due:
    return start.first if isinstance(start, Schedule) else start
