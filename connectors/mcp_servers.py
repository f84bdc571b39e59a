"""The other MCP servers that the owner has named. Each is started, or connected to, for one request."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO, TypeVar

from pydantic import ValidationError, model_validator

from connectors.formats import textfiles
from connectors.services import ProviderError
from store.errors import UserError
from store.values import Value

if TYPE_CHECKING:
    import mcp

T = TypeVar("T")

FILE = "mcp.json"
_SECONDS, _MOST_PAGES = 60, 20


class Server(Value):
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] | None = None
    url: str | None = None
    headers: dict[str, str] | None = None
    description: str = ""
    allow: tuple[str, ...] = ()
    """The tools that need no tap."""

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        return self


class _File(Value):
    mcpServers: dict[str, Server]


class RemoteTool(Value):
    name: str
    description: str
    schema_: dict[str, Any]


def read(data_folder: Path | None) -> dict[str, Server]:
    if data_folder is None or not (path := data_folder / FILE).exists():
        return {}
    try:
        return _File.model_validate_json(textfiles.read(path)).mcpServers
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = "".join(f"{part}: " for part in error["loc"])
        raise UserError(f"{path} cannot be used. {where}{error['msg'].removeprefix('Value error, ')}.") from None


def list_tools(server: Server) -> list[RemoteTool]:
    async def ask(client: "mcp.Client") -> list[RemoteTool]:
        tools, cursor = list[RemoteTool](), None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += (
                RemoteTool(name=one.name, description=one.description or "", schema_=one.input_schema)
                for one in page.tools
            )
            if not (cursor := page.next_cursor):
                break
        return tools

    return _request(server, ask)


def call_tool(server: Server, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """Return a tool's text, and whether it reports an error."""

    async def ask(client: "mcp.Client") -> tuple[str, bool]:
        result = await client.call_tool(name, arguments)
        texts = [block.text if block.type == "text" else f"({block.type}, left out)" for block in result.content]
        return "\n".join(texts) or json.dumps(result.structured_content, ensure_ascii=False), bool(result.is_error)

    return _request(server, ask)


def _request(server: Server, ask: Callable[["mcp.Client"], Awaitable[T]]) -> T:
    import httpx2  # These are slow to import.
    from mcp import Client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    is_connected = False

    async def run(discarded: TextIO) -> T:
        nonlocal is_connected
        async with asyncio.timeout(_SECONDS), AsyncExitStack() as stack:
            if server.url:
                http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=_SECONDS))
                transport = streamable_http_client(server.url, http_client=http)
            else:  # The SDK passes on only a few harmless variables, so none of our keys.
                command = StdioServerParameters(command=server.command or "", args=list(server.args), env=server.env)
                transport = stdio_client(command, discarded)
            client = await stack.enter_async_context(Client(transport))
            is_connected = True
            return await ask(client)

    try:
        with Path(os.devnull).open("w") as discarded:  # A server's log might hold a user's words.
            return asyncio.run(run(discarded))
    except Exception:  # The SDK's failures come as groups, of many kinds.
        if is_connected:
            raise ProviderError("unsure", "it gave no answer that I could use") from None
        raise ProviderError("down", "it cannot be reached" if server.url else "it could not be started") from None
