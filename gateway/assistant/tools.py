"""The declared actions as a model's tools."""

import ast
import inspect
import json
import textwrap
from collections.abc import Mapping
from datetime import datetime, time
from functools import cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from connectors.models.talk import Json, Tool, ToolCall
from gateway.actions import timing
from gateway.actions.declaring import Action, Arguments, Call, Refusal
from gateway.language.times.when import When
from gateway.language.words import word_set
from store import changes, likeness
from store.messages import MAX_MESSAGE, tidy
from store.records import Reminder
from store.schedules import TICK, instant
from store.values import Value

FIND = Tool(
    "find_tools",
    "Load more tools, for: events, tasks, reminders, notes, people, links, mail, files, routines, briefs or settings.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
_ALWAYS = ("search.find", "agenda.show")
_FOR_TOPIC = {
    "events": ("events.create", "events.update", "events.delete", "agenda.free"),
    "tasks": ("tasks.list", "tasks.create", "tasks.update", "tasks.complete", "tasks.delete"),
    "reminders": ("reminders.list", "reminders.create", "reminders.update", "reminders.delete"),
    "notes": ("notes.list", "notes.create", "notes.update", "notes.delete"),
    "people": ("entities.show", "people.save", "people.list"),
    "links": ("links.list", "links.create", "links.update"),
    "email": ("mails.list", "mails.show", "mails.send", "mails.draft", "mails.update", "tasks.create"),
    "workspace": ("events.create", "events.update", "events.delete", "events.invite", "files.search"),
}
_FOR_ANYTHING = ("tasks.list", "reminders.create", "tasks.create", "events.create", "notes.create")
_ALSO_CALLED = {
    "calendar": "events",
    "agenda": "events",
    "contacts": "people",
    "lists": "tasks",
    "library": "links",
    "inbox": "mails",
}
_NOT_TOOLS = (
    "general.",
    "items.",
    "history.",
    "mail.",
    "workspace.",
    "approvals.",
    "members.",
    "captures.create",
    "entities.forget",
    "lessons.convert",
    "accounts.disconnect",
    "accounts.set_default",
    "mails.confirm",
    "mails.pick",
    "mails.open",
    "notices.",
    "settings.web_link",
    "events.ask_for",
    "briefs.edit",
    "events.add_person",
    "search.answer",
)
"""These find a record from the chat's context, or belong to the user alone."""
_NOT_ARGUMENTS = word_set("also instead anchor shared for_another ask_when known_list known target upcoming")
"""These carry what a sentence or a button knew."""
_WHEN = "English words or local ISO: 'tomorrow 3pm', 'every monday at 9', '2027-03-19 14:00'"
_HINTS = {
    "when": _WHEN,
    "occurrence": "As a result gave it",
    "shift": "ISO 8601 duration: P7D, -PT30M",
    "offset": "Results to skip",
}
_REPEATING = ("events", "reminders", "briefs")
_MOST_FOUND = 10


class Mistake(Exception):
    """The model has called a tool wrongly. The text tells it how."""


def offered(actions: Mapping[str, Action[Any]]) -> dict[str, Action[Any]]:
    """By their names as tools."""
    wanted = (one for one in actions.values() if one.name == "items.delete_many" or not one.name.startswith(_NOT_TOOLS))
    return {one.name.replace(".", "_"): one for one in wanted}


def for_topic(actions: Mapping[str, Action[Any]], topic: str) -> list[Tool]:
    """Those that every turn has come first, so that a provider can cache them."""
    names = (*_ALWAYS, *_FOR_TOPIC.get(_ALSO_CALLED.get(topic, topic), _FOR_ANYTHING))
    return [FIND, *(tool(actions[name]) for name in names)]


def find(actions: Mapping[str, Action[Any]], query: str) -> list[Tool]:
    def stems(text: str) -> set[str]:
        return {likeness.stem(_ALSO_CALLED.get(word, word)) for word in likeness.telling(text)}

    def fit(one: Action[Any]) -> int:
        return 3 * len(wanted & stems(one.name.replace(".", " "))) + len(wanted & stems(one.description))

    wanted = stems(query)
    return [tool(one) for one in sorted(filter(fit, offered(actions).values()), key=fit, reverse=True)[:_MOST_FOUND]]


@cache
def tool(action: Action[Any]) -> Tool:
    schema, notes = action.arguments.model_json_schema(), _notes(action.arguments)
    properties = {
        name: _plain({"type": "string"} if name == "when" else field, schema.get("$defs", {}))
        | ({"description": note} if (note := _HINTS.get(name) or notes.get(name)) else {})
        for name, field in schema["properties"].items()
        if name not in _NOT_ARGUMENTS and (action.topic in _REPEATING or name not in ("which", "occurrence"))
    }
    parameters = {
        "type": "object",
        "properties": properties,
        **({"required": schema["required"]} if "required" in schema else {}),
    }
    return Tool(action.name.replace(".", "_"), action.description, parameters)


def _notes(model: type[Arguments]) -> dict[str, str]:
    """The strings that follow its fields in the source."""
    found = {}
    for base in reversed([base for base in model.__mro__ if issubclass(base, Arguments)]):
        (declared,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
        for field, after in pairwise(getattr(declared, "body", [])):
            if (
                isinstance(field, ast.AnnAssign)
                and isinstance(after, ast.Expr)
                and isinstance(after.value, ast.Constant)
            ):
                found[ast.unparse(field.target)] = str(after.value.value)
    return found


def _plain(schema: Json, definitions: Json) -> Json:
    """With no references, nulls or titles, which cost room and which small models follow badly."""
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return _plain(next(one for one in schema["anyOf"] if one.get("type") != "null"), definitions)
    plain: Json = {name: schema[name] for name in ("type", "enum", "required", "pattern") if name in schema}
    if schema.get("format") == "date":
        plain["format"] = "date"
    if schema.get("format") == "time":
        plain["description"] = "HH:MM"
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {name: _plain(field, definitions) for name, field in schema["properties"].items()}
    return plain


def given(called: ToolCall) -> Json:
    try:
        arguments = json.loads(called.arguments.strip() or "{}")
    except (ValueError, RecursionError):
        raise Mistake("The arguments are not valid JSON.") from None
    if not isinstance(arguments, dict):
        raise Mistake("The arguments must be a JSON object.")
    return {name: _tidied(value) for name, value in arguments.items() if value is not None}


def _tidied(value: Any) -> Any:
    if isinstance(value, list):
        return [_tidied(one) for one in value]
    if isinstance(value, dict):
        return {name: _tidied(one) for name, one in value.items()}
    if (isinstance(value, str) and len(value) > MAX_MESSAGE) or (isinstance(value, int) and abs(value) >= 2**31):
        raise Mistake("An argument is too large.")
    return tidy(value) if isinstance(value, str) else value


def exact(call: Call, action: Action[Any], arguments: Json) -> Json:
    """Checked, and with times pinned down, so that they mean the same whenever the action is run."""
    known = tool(action).parameters["properties"]
    if unknown := arguments.keys() - known.keys():
        raise Mistake(f"Unknown arguments: {', '.join(sorted(unknown))}. It takes: {', '.join(known)}.")
    if not isinstance(arguments.get("when", ""), str):
        raise Mistake(f"when must be a string: {_WHEN}.")
    try:
        checked: Arguments = action.arguments.model_validate(
            {name: value for name, value in arguments.items() if (name, value) != ("when", "")}
        )
        if said := arguments.get("when"):
            checked = checked.but(
                when=timing.usable(call, said, spans=action.topic in ("events", "agenda")).but(other=None)
            )
    except ValidationError as error:
        raise Mistake("; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())) from None
    except Refusal as refusal:
        raise Mistake(f"{refusal} when takes {_WHEN}.") from None
    checked = _localised(checked, call.local.zone)
    occurrence: datetime | None = getattr(checked, "occurrence", None)
    reminder = (
        changes.get(call.scope, Reminder, arguments.get("id", 0))
        if occurrence and action.topic == Reminder.KIND
        else None
    )
    if occurrence and reminder and reminder.schedule.next_after(occurrence - TICK) != occurrence:
        raise Mistake("That reminder has no such occurrence. Leave it out for the next one.")
    if occurrence and action.accepts("which") and "which" not in arguments:
        checked = checked.but(which="one")
    return dict(checked.stored())


def _localised(value: Any, zone: ZoneInfo) -> Any:
    """A moment with no offset is the user's wall time, and a time of day is theirs whatever offset it has."""
    if isinstance(value, Value) and not isinstance(value, When):
        return value.but(**{name: _localised(one, zone) for name, one in vars(value).items()})
    if isinstance(value, list | tuple):
        return type(value)(_localised(one, zone) for one in value)
    if isinstance(value, datetime):
        return value if value.tzinfo else instant(value, zone)
    return value.replace(tzinfo=None) if isinstance(value, time) else value
