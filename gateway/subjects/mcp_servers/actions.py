"""Listing and calling another server's tools. All that a server says is outside text."""

import json
from dataclasses import replace
from hashlib import sha256
from typing import Any

from connectors import mcp_servers
from connectors.keyring import Keyring
from connectors.mcp_servers import Server
from connectors.services import ProviderError
from gateway.base import Arguments, Call, Reply
from gateway.registry import action
from store.accounts import users
from store.db.scope import Scope
from store.errors import ActionError, UserError
from store.messages import notices
from store.text import clean_text, first_line

_LONGEST_RESULT, _LONGEST_ARGUMENTS, _MOST_IN_FULL = 12_000, 3000, 3


def available(call: Call) -> dict[str, Server]:
    if call.scope.speaker_id or not users.get(call.scope.connection, call.scope.user_id).is_owner:
        return {}
    try:
        return mcp_servers.read(call.site.data_folder)
    except UserError:  # `doctor` names the fault.
        return {}


def _server(call: Call, name: str) -> Server:
    if (server := available(call).get(name)) is None:
        raise ActionError(f"There is no MCP server called “{name[:60]}”.")
    return server


class ListTools(Arguments):
    server: str
    query: str = ""


@action("mcp.tools", "read")
def list_tools(call: Call, args: ListTools) -> Reply:
    """List a server's tools. Those whose names or descriptions fit `query` best come with their parameters."""
    server = _server(call, args.server)
    tools = call.fetch(("mcp tools", args.server), lambda _: mcp_servers.list_tools(server))
    if isinstance(tools, ProviderError):
        raise ActionError(f"{args.server}: {tools}.")
    words = args.query.lower().split()
    ranked = sorted(
        tools,
        key=lambda tool: -sum(3 * (word in tool.name.lower()) + (word in tool.description.lower()) for word in words),
    )
    lines = [
        f"{tool.name}: {tool.description[:300]} {json.dumps(tool.schema_)[:800]}" for tool in ranked[:_MOST_IN_FULL]
    ]
    lines += [f"{tool.name}: {first_line(tool.description)}" for tool in ranked[_MOST_IN_FULL:]]
    return Reply(tuple(map(clean_text, lines or ["It has no tools."])), outside=True)


class CallTool(Arguments):
    server: str
    tool: str
    arguments: dict[str, Any] = {}  # noqa: RUF012  (pydantic copies it)


@action("mcp.call", "outbound")
def call_tool(call: Call, args: CallTool) -> Reply:
    """Call a tool of a server. Unless the owner has allowed that tool, it waits for the user's tap."""
    server, label = _server(call, args.server), f"{args.server} · {first_line(args.tool, 100)}"
    shown = json.dumps(args.arguments, ensure_ascii=False)
    if len(shown) > _LONGEST_ARGUMENTS:
        raise ActionError(
            f"The arguments are too long to show the user. The most is {_LONGEST_ARGUMENTS:,} characters."
        )
    if not (call.is_approved or args.tool in server.allow):
        return Reply((f"🔌 Call {label}", shown), (call_tool.approval("Approve", **args.stored()),), outside=True)
    user_id, digest = call.scope.user_id, sha256(args.model_dump_json().encode()).hexdigest()[:16]
    key = f"{notices.PLAN_MENTION}mcp:{call.scope.turn}:{digest}"

    def call_once(keyring: Keyring) -> tuple[str, bool]:
        """Note the call before making it, so that a turn which is run again after a crash does not repeat it."""
        with keyring.database.write() as connection:
            if notices.mentioned(scope := Scope(connection, user_id, keyring.clock()), [key]):
                raise ProviderError("unsure", "I was cut short while calling it")
            notices.mark_mentioned(scope, key)
        return mcp_servers.call_tool(server, args.tool, args.arguments)

    result = call.fetch(key, call_once)
    if isinstance(result, ProviderError):
        doubt = (
            "It may have been done, so check before asking again."
            if result.reason == "unsure"
            else "It was not called."
        )
        return Reply((f"⚠️ {label}: {result}. {doubt}",), outside=True)
    text, is_error = result
    opening = f"⚠️ {label} reports an error" if is_error else f"🔌 Called {label}"
    return replace(
        Reply((opening, *clean_text(text[:_LONGEST_RESULT]).split("\n")), outside=True), did_write=not is_error
    )
