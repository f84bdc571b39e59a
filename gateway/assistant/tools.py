"""The declared actions as a model's tools."""

import json
from collections.abc import Mapping
from datetime import datetime, time
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from connectors.models.messages import Json, Tool, ToolCall
from gateway import timing
from gateway.base import Arguments, Call
from gateway.language.times.when import When
from gateway.registry import Action, Registry
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import MAX_MESSAGE
from store.records.reminders import Reminder
from store.search import similarity
from store.text import clean_text
from store.time.schedules import TICK, instant
from store.values import Value, is_internal

FIND_TOOLS = Tool(
    "find_tools",
    "Load more tools, for: events, tasks, reminders, notes, people, links, mail, files, routines, briefs or settings.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
_ALWAYS = ("search.find", "agenda.show")
_WHEN = "English words or local ISO: 'tomorrow 3pm', 'every monday at 9', '2027-03-19 14:00'"
_HINTS = {
    "when": _WHEN,
    "occurrence": "As a result gave it",
    "shift": "ISO 8601 duration: P7D, -PT30M",
    "offset": "Results to skip",
}
_MOST_FOUND = 10


class ToolCallError(Exception):
    """The model has called a tool wrongly. The text tells it how."""


def actions_by_tool(actions: Mapping[str, Action[Any]]) -> dict[str, Action[Any]]:
    """Return the actions that a model may call, by their tool names."""
    return {action.name.replace(".", "_"): action for action in actions.values() if action.tool}


def for_topic(registry: Registry, topic: str) -> list[Tool]:
    """List a topic's tools. Those that every turn has come first, so that a provider can cache them."""
    names = (*_ALWAYS, *registry.first_tools.get(registry.synonyms.get(topic, topic), registry.first_tools["general"]))
    return [FIND_TOOLS, *(to_tool(registry.actions[name]) for name in names)]


def others(registry: Registry, loaded: list[Tool]) -> list[Tool]:
    return [tool for tool in map(to_tool, actions_by_tool(registry.actions).values()) if tool not in loaded]


def find(registry: Registry, query: str) -> list[Tool]:
    def stems(text: str) -> set[str]:
        return {similarity.stem(registry.synonyms.get(word, word)) for word in similarity.keywords(text)}

    def score(action: Action[Any]) -> int:
        return 3 * len(wanted & stems(action.name.replace(".", " "))) + len(wanted & stems(action.description))

    wanted = stems(query)
    ranked = sorted(filter(score, actions_by_tool(registry.actions).values()), key=score, reverse=True)
    return [to_tool(action) for action in ranked[:_MOST_FOUND]]


def to_tool(action: Action[Any]) -> Tool:
    if action.schema is None:
        return _declared_tool(action)
    fields, definitions = action.schema["properties"], action.schema.get("$defs", {})
    properties = {
        name: _simplify(field, definitions) | {key: field[key] for key in field.keys() & {"description"}}
        for name, field in fields.items()
    }
    parameters = {"type": "object", "properties": properties, "required": action.schema.get("required", [])}
    return Tool(action.name.replace(".", "_"), action.description, parameters)


@cache
def _declared_tool(action: Action[Any]) -> Tool:
    schema, declared = action.arguments.model_json_schema(), action.arguments.model_fields
    properties = {
        name: _simplify({"type": "string"} if name == "when" else field, schema.get("$defs", {}))
        | ({"description": note} if (note := _HINTS.get(name) or declared[name].description) else {})
        for name, field in schema["properties"].items()
        if not is_internal(declared[name])
    }
    required = {"required": schema["required"]} if "required" in schema else {}
    parameters = {"type": "object", "properties": properties, **required}
    return Tool(action.name.replace(".", "_"), action.description, parameters)


def _simplify(schema: Json, definitions: Json) -> Json:
    """Strip a schema of references, nulls and titles, which cost room and which small models follow badly."""
    if "$ref" in schema:
        return _simplify(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return _simplify(next(option for option in schema["anyOf"] if option.get("type") != "null"), definitions)
    plain: Json = {name: schema[name] for name in ("type", "enum", "required", "pattern") if name in schema}
    if "pattern" in plain:  # llama.cpp turns a schema into a grammar, and cannot parse this class.
        plain["pattern"] = plain["pattern"].replace(r"\d", "[0-9]")
    if schema.get("format") == "date":
        plain["format"] = "date"
    if schema.get("format") == "time":
        plain["description"] = "HH:MM"
    if "items" in schema:
        plain["items"] = _simplify(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {name: _simplify(field, definitions) for name, field in schema["properties"].items()}
    return plain


def parse_arguments(tool_call: ToolCall) -> Json:
    try:
        arguments = json.loads(tool_call.arguments.strip() or "{}")
    except (ValueError, RecursionError):
        raise ToolCallError("The arguments are not valid JSON.") from None
    if not isinstance(arguments, dict):
        raise ToolCallError("The arguments must be a JSON object.")
    return {name: _clean(value) for name, value in arguments.items() if value is not None}


def _clean(value: Any) -> Any:
    if isinstance(value, list):
        return [_clean(member) for member in value]
    if isinstance(value, dict):
        return {name: _clean(member) for name, member in value.items()}
    if (isinstance(value, str) and len(value) > MAX_MESSAGE) or (isinstance(value, int) and abs(value) >= 2**31):
        raise ToolCallError("An argument is too large.")
    return clean_text(value) if isinstance(value, str) else value


def _is_placeholder(action: Action[Any], name: str, value: Any) -> bool:
    """Whether an optional argument is a 0 or a "" that it cannot be. Small models write those to leave one out."""
    field = action.arguments.model_fields[name]
    has_floor = any(getattr(rule, "ge", 0) or getattr(rule, "min_length", 0) for rule in field.metadata)
    return value in (0, "") and not field.is_required() and (has_floor or (name, value) == ("when", ""))


def validate(call: Call, action: Action[Any], arguments: Json) -> Json:
    """Check the arguments, and make their times absolute so that they mean the same whenever the action is run."""
    known = to_tool(action).parameters["properties"]
    if unknown := arguments.keys() - known.keys():
        raise ToolCallError(f"Unknown arguments: {', '.join(sorted(unknown))}. It takes: {', '.join(known)}.")
    if action.schema:
        return arguments
    if not isinstance(arguments.get("when", ""), str):
        raise ToolCallError(f"when must be a string: {_WHEN}.")
    try:
        filled = {name: value for name, value in arguments.items() if not _is_placeholder(action, name, value)}
        checked: Arguments = action.arguments.model_validate(filled)
        if phrase := arguments.get("when"):
            when = timing.valid_time(call, phrase, spans=action.topic in ("events", "agenda"))
            checked = checked.but(when=when.but(other=None))
    except ValidationError as error:
        details = (f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in error.errors())
        raise ToolCallError("; ".join(details)) from None
    except ActionError as error:
        raise ToolCallError(f"{error} when takes {_WHEN}.") from None
    checked = _localise(checked, call.local.zone)
    occurrence: datetime | None = getattr(checked, "occurrence", None)
    if occurrence and action.topic == Reminder.KIND:
        reminder = changes.get(call.scope, Reminder, arguments.get("id", 0))
        if reminder and reminder.schedule.next_after(occurrence - TICK) != occurrence:
            raise ToolCallError("That reminder has no such occurrence. Leave it out for the next one.")
    if occurrence and action.accepts("which") and "which" not in arguments:
        checked = checked.but(which="one")
    return dict(checked.stored())


def _localise(value: Any, zone: ZoneInfo) -> Any:
    """Take a moment with no offset as the user's wall time, and a time of day as theirs whatever offset it has."""
    if isinstance(value, Value) and not isinstance(value, When):
        return value.but(**{name: _localise(member, zone) for name, member in vars(value).items()})
    if isinstance(value, list | tuple):
        return type(value)(_localise(member, zone) for member in value)
    if isinstance(value, datetime):
        return value if value.tzinfo else instant(value, zone)
    return value.replace(tzinfo=None) if isinstance(value, time) else value
