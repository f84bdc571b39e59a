"""Plug-ins, the coding hook and telemetry, through the real command."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.fake_provider import Answer
from tests.support.fake_services import FakeService
from tests.support.installation import WEB_TOKEN, Installation, eventually

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
MORE = """
from datetime import timedelta

@plugin.tick(every=timedelta(hours=1))
def tick(context):
    context.notify("Ticked", key="once")

@plugin.route("echo")
def echo(context, body):
    return body

@plugin.command("shout")
def shout(context, words):
    print(*map(str.upper, words))
"""


def test_a_new_plugin_works_and_changes_with_no_restart_and_a_broken_one_is_named_everywhere(bot, telegram):
    bot.start()
    assert bot.run("plugins", "new", "jar2").returncode == 0
    assert "already" in bot.refusal("plugins", "new", "jar2")
    assert "jar2" in telegram.ask("/jar2").text
    with (bot.home / "plugins/jar2/__init__.py").open("a") as file:
        file.write(MORE)
    eventually(lambda: "Ticked" in str(bot.notices()))
    assert bot.run("shout", "--it", "works").stdout == "--IT WORKS\n"
    token = bot.run("plugins", "token", "jar2").stdout.strip()

    def status(path, bearer):
        with bot.web(headers={"Authorization": f"Bearer {bearer}"}) as web:
            return web.post(path, json={"text": "hi"}).status_code

    assert [
        status(path, token)
        for path in ("/plugins/jar2/echo", "/plugins/jar2/no", "/plugins/coding/events", "/api/second-brain/chat")
    ] == [200, 404, 401, 401]
    bot.run("plugins", "token", "jar2", "--renew")
    assert [status("/plugins/jar2/echo", bearer) for bearer in (token, WEB_TOKEN)] == [401, 401]

    (bot.home / "plugins/sleepy.py").write_text("import time; time.sleep(600)")
    with bot.web() as web:
        reports = [bot.run("plugins").stdout, bot.run("doctor").stdout, web.get("/system", timeout=30).text]
    assert [bool(re.search(r"(?s)sleepy.*hangs as it loads", report)) for report in reports] == [True] * 3
    assert "jar2" in bot.run("chat", "/jar2").stdout


def test_starting_imports_no_plugin_and_no_telemetry(installation):
    imported = installation.run("chat", "what's on today?", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "gateway.turn" in imported
    assert not re.search(r"\| +(plugins|opentelemetry|feedparser|mcp)\b", imported)


def test_the_guides_example_passes_its_test_against_the_wheel_outside_the_checkout(tmp_path):
    blocks = dict(re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", (ROOT / "docs/plugins.md").read_text()))
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "secondbrain/py.typed").exists()
    (site / "water.py").write_text(blocks["water.py"])
    (tmp_path / "test_water.py").write_text(blocks["test_water.py"])
    (metadata := site / "water-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: water\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[secondbrain.plugins]\nwater = water\n")
    # With -S the checkout's editable install is not on the path. The dependencies are.
    elsewhere = Installation(tmp_path, PYTHONPATH=f"{site}:{Path(pytest.__file__).parents[1]}")
    elsewhere.command = [sys.executable, "-S"]
    tested = elsewhere.run("-m", "pytest", "test_water.py")
    assert "1 passed" in tested.stdout, tested.stdout
    for text, expected in (("/water 2", "2 of 6"), ("/skills", "trip-planning")):
        assert expected in elsewhere.run("-c", "from bot.cli import main; main()", "chat", text).stdout


def commands_in(file):
    groups = json.loads(file.read_bytes()).get("hooks", {})
    return {event: [handler["command"] for group in groups[event] for handler in group["hooks"]] for event in groups}


def test_installing_twice_adds_nothing_and_uninstalling_leaves_the_rest_as_it_was(installation):
    file = installation.folder / ".claude/settings.json"
    file.parent.mkdir()
    file.write_text('{"model": "x",}')
    assert "is not JSON" in installation.refusal("coding", "install")
    theirs = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    file.write_text(json.dumps(theirs), encoding="utf-8-sig")
    contents = [(installation.run("coding", "install"), file.read_bytes())[1] for _ in range(2)]
    assert (contents[0], commands_in(file)["Stop"][0], len(commands_in(file)["Stop"])) == (contents[1], "say done", 3)
    assert re.search("coding +on", installation.run("plugins").stdout)
    installation.run("coding", "uninstall")
    assert json.loads(file.read_bytes()) == theirs
    assert "no folder" in installation.refusal("coding", "install", "--project", "missing")


def test_a_hook_on_another_host_spools_while_the_server_is_down_and_then_gets_advice(installation, tmp_path):
    (project := tmp_path / "a project").mkdir()
    laptop = Installation(tmp_path, SECONDBRAIN_HOME=str(tmp_path / "lap top"))
    installation.run("chat", "/plugins coding on")
    token = installation.start().run("plugins", "token", "coding").stdout.encode()
    install = (
        "coding",
        "install",
        "--project",
        project,
        "--server",
        f"http://127.0.0.1:{installation.settings['PORT']}",
    )
    assert "refuses the token" in laptop.refusal(*install, stdin=b"wrong")
    assert laptop.run(*install, stdin=token).returncode == 0
    (command,) = commands_in(project / ".claude/settings.local.json")["PostToolUseFailure"]
    event = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "s",
        "cwd": str(project),
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
        "error": "No rule",
    }

    def fail():
        return subprocess.run(
            command, shell=True, input=json.dumps(event).encode(), capture_output=True, check=True
        ).stdout

    installation.stop()
    assert fail() == fail() == b""
    installation.start()
    answer = eventually(fail)  # A first request may outlast the hook's patience.
    assert "failed in the same way" in json.loads(answer)["hookSpecificOutput"]["additionalContext"]


class Collector(FakeService):
    def answer(self, request):
        return Answer(200, b"")


def test_telemetry_covers_turns_jobs_sends_and_model_calls_and_holds_no_words(bot, telegram, model):
    with Collector() as collector:
        bot.start(
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
            OTEL_BSP_SCHEDULE_DELAY="50",
            OTEL_METRIC_EXPORT_INTERVAL="200",
            **model.settings("compatible"),
        )
        telegram.ask("remind me in 1 second to feed the axolotl")
        assert "axolotl" in telegram.next().text
        telegram.ask("why is an axolotl pink?")

        def spans():
            batches = (
                ExportTraceServiceRequest.FromString(one.content)
                for one in collector.requests
                if one.path == "/v1/traces"
            )
            return {
                span.name
                for batch in batches
                for part in batch.resource_spans
                for scope in part.scope_spans
                for span in scope.spans
            }

        eventually(lambda: spans() == {"turn", "job", "send", "model_call"})
        eventually(lambda: any(b"secondbrain.model_call.tokens" in one.content for one in collector.requests))
        assert not any(
            re.search(b"(?i)axolotl|sk-not|" + bot.settings["TELEGRAM_BOT_TOKEN"].encode(), one.content)
            for one in collector.requests
        )
    assert "Undo" in str(telegram.ask("add task with the collector gone").buttons)
    assert bot.stop() == 0
