"""An action's arguments: declared by its function's signature, and given as words or as JSON."""

import inspect
from collections.abc import Mapping
from functools import cached_property
from typing import Any, get_args, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from gateway.language.reading import read_as, read_time
from secondbrain import Days, PastDays
from secondbrain._plugin import DeclaredAction
from store.messages.wording import Local


class ArgumentError(ValueError):
    """The text names the argument, and what is wrong with it."""


class Signature:
    def __init__(self, action: DeclaredAction) -> None:
        hints = get_type_hints(action.function, include_extras=True)
        parameters = list(inspect.signature(action.function).parameters.values())[1:]
        self.names = [parameter.name for parameter in parameters]
        self._days: dict[str, type[Days]] = {}
        self._fields: dict[str, Any] = {}
        for parameter in parameters:
            hint = hints.get(parameter.name, str)
            if days := next((kind for kind in (PastDays, Days) if kind in (hint, *get_args(hint))), None):
                self._days[parameter.name], hint = days, str
            self._fields[parameter.name] = hint, ... if parameter.default is parameter.empty else parameter.default

    @cached_property
    def _model(self) -> Any:
        return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **self._fields)

    @property
    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._model.model_json_schema()
        for name in self._days:
            schema["properties"][name]["description"] = "In English words: 'tomorrow', 'last week', '19 March'"
        return schema

    @property
    def coming_days(self) -> list[str]:
        return [name for name, kind in self._days.items() if kind is Days]

    def read(self, given: Mapping[str, Any], local: Local) -> dict[str, Any]:
        """Return the values to call the function with."""
        try:
            values = {name: value for name, value in self._model.model_validate(given) if name in given}
        except ValidationError as invalid:
            error = invalid.errors()[0]
            reason = "it is missing" if error["type"] == "missing" else f"I can't use “{str(error['input'])[:60]}”"
            raise ArgumentError(f"{str(error['loc'][0]).replace('_', ' ').capitalize()}: {reason}.") from None
        return values | {
            name: _read_days(kind, values[name], local) for name, kind in self._days.items() if name in values
        }


def _read_days(kind: type[Days], words: str, local: Local) -> Days:
    if kind is PastDays and (past := read_as("past_days", words, local)).get("first"):
        return PastDays(past["first"], past["last"] or past["first"])
    when = read_time(words, local, spans=True) if kind is Days else None
    if when is None or when.fault or when.rrule:
        raise ArgumentError(f"I can't read “{words[:60]}” as a day.")
    first = when.start.date() if when.day_said else local.today
    return Days(first, when.last_day or first)
