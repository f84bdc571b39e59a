"""Other programs at the doors of the real process."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from bot.subjects import registry
from tests.support.installation import WEB_TOKEN, eventually

pytestmark = pytest.mark.slow


def test_an_mcp_client_uses_the_brain_and_its_reminder_fires_in_the_server(installation):
    async def use():
        command = str(Path(sys.executable).with_name("secondbrain"))
        async with Client(StdioServerParameters(command=command, args=["mcp"], env=installation.settings)) as client:

            async def call(name, /, **arguments):
                return await client.call_tool(f"second_brain_{name}", arguments)

            tools = (await client.list_tools()).tools
            assert len(tools) == sum(bool(action.mcp) for action in registry().actions.values()) > 30
            for tool in tools:
                if tool.annotations.read_only_hint:
                    assert not (await client.call_tool(tool.name, {"q": "a"} if "search" in tool.name else {})).is_error
            task = (await call("task_upsert", title="Tax", due="friday")).structured_content
            assert (await call("search", q="tax")).structured_content["items"] == [{**task, "kind": "tasks"}]
            refused = await call("task_upsert", title="Tax", priority="urgent")
            assert (refused.is_error, refused.content[0].text[:9]) == (True, "priority:")
            await call("reminder_upsert", title="Stretch", due="in 1 second")

    installation.start()
    asyncio.run(use())
    (notice,) = eventually(installation.notices)
    assert notice["text"] == "⏰ Stretch"


def test_generated_requests_find_no_server_error(installation):
    installation.start()
    done = subprocess.run(
        [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"http://127.0.0.1:{installation.settings['PORT']}/openapi.json",
            ),
            *(
                "--header",
                f"Authorization: Bearer {WEB_TOKEN}",
                "--seed",
                "1",
                "--max-examples",
                "10",
                "--phases",
                "fuzzing",
            ),
            *("--checks", "not_a_server_error,response_schema_conformance", "--generation-database", "none"),
        ],
        capture_output=True,
        encoding="utf-8",
        env={"PYTHONUTF8": "1"},
    )
    assert done.returncode == 0, done.stdout
