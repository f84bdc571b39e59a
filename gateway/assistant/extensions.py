"""The tools that depend on the installation and the user: skills, plug-ins' actions and other MCP servers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from gateway.base import Arguments, Call, Reply, say
from gateway.plugins.actions import Request
from gateway.plugins.catalog import Loaded
from gateway.registry import Action
from gateway.subjects.mcp_servers import actions as mcp
from gateway.subjects.plugins import actions as plugins
from gateway.subjects.skills import actions as skills
from gateway.subjects.skills import library
from store.errors import ActionError
from store.text import first_line

LOAD_SKILL = "skills.load"
_SKILLS_LISTED, _PART_CHARACTERS, _LONGEST_HINT, _LONGEST_TOOL_NAME = 900, 3500, 400, 64


class _AnyArguments(Arguments):
    model_config = ConfigDict(extra="allow")


class _SkillPart(Arguments):
    name: str
    part: int = Field(1, ge=0)


@dataclass(frozen=True)
class Extensions:
    actions: list[Action[Any]]
    hint: str | None
    """Tells the model what else `find_tools` would find."""


def _tool(
    name: str, description: str, schema: dict[str, Any], run: Callable[[Call, dict[str, Any]], Reply]
) -> Action[Any]:
    """Make a tool. It counts as a read: one that would change anything gives an approval in its place."""

    def handle(call: Call, args: _AnyArguments) -> Reply:
        try:
            return run(call, args.model_dump())
        except ValidationError as invalid:
            raise ActionError("; ".join(f"{error['loc'][0]}: {error['msg']}" for error in invalid.errors())) from None

    return Action(name, description, _AnyArguments, "read", handle, tool=True, schema=schema)


def _load_skill(call: Call, arguments: dict[str, Any]) -> Reply:
    args = _SkillPart.model_validate(arguments)
    text, part = skills.named(library.read(call.site.data_folder), args.name).instructions, max(1, args.part)
    more = f"(It goes on: load part {part + 1}.)" if text[part * _PART_CHARACTERS :] else None
    return say(text[(part - 1) * _PART_CHARACTERS : part * _PART_CHARACTERS] or "It has no such part.", more)


def _run_plugin(loaded: Loaded, action: str, call: Call, arguments: dict[str, Any]) -> Reply:
    request = Request(plugin=loaded.name, action=action, arguments=arguments).stored()
    if loaded.declared.actions[action].read_only:
        return plugins.ask(call, **request)
    lines = (
        f"🔌 {loaded.title}: {action.replace('_', ' ')}",
        *(f"{name}: {value}" for name, value in arguments.items()),
    )
    return Reply(lines, (plugins.run.approval("Approve", **request),), outside=True)


def gather(call: Call, active: Sequence[Loaded]) -> Extensions:
    if call.scope.speaker_id:
        return Extensions([], None)
    listed = library.read(call.site.data_folder).listing(_SKILLS_LISTED)
    about = f"Load a skill's instructions when a request fits one:\n{listed}"
    actions, topics = [_tool(LOAD_SKILL, about, _SkillPart.model_json_schema(), _load_skill)], []
    for loaded in active:
        for name, declared in loaded.declared.actions.items():
            if declared.tool and len(tool_name := f"plugin_{loaded.name}.{name}") <= _LONGEST_TOOL_NAME:
                about = f"{loaded.title}: {' '.join((declared.function.__doc__ or name).split())}"
                actions.append(
                    _tool(tool_name, about, loaded.signatures[name].schema, partial(_run_plugin, loaded, name))
                )
                topics.append(loaded.title)
    if servers := mcp.available(call):
        named = [f"{name} ({server.description})" if server.description else name for name, server in servers.items()]
        for name, ours in (
            ("mcp_servers.tools", call.actions["mcp.tools"]),
            ("mcp_servers.call", call.actions["mcp.call"]),
        ):
            about = f"{ours.description} The MCP servers: {', '.join(named)}."
            run = partial(lambda action, call, arguments: action(call, **arguments), ours)
            actions.append(_tool(name, about, ours.arguments.model_json_schema(), run))
        topics += named
    hint = first_line(f"find_tools also has tools for: {', '.join(dict.fromkeys(topics))}.", _LONGEST_HINT)
    return Extensions(actions, hint if topics else None)
