"""The command line, and what it says to a bad set-up."""

import json
import re
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.fake_telegram import BAD_GATEWAY

pytestmark = pytest.mark.slow


def test_chat_works_beside_the_server_which_sends_what_it_set(bot, telegram):
    bot.start()
    telegram.ask("hello")
    done = bot.run("chat", "remind me in 1 second to stretch")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("[Undo]\n")
    assert telegram.next().text == "⏰ Stretch"


def test_a_question_and_its_buttons_outlive_the_process(installation):
    assert "When" in installation.run("chat", "remind", "me", "to", "buy", "milk").stdout
    assert "not running" in installation.run("chat", "in 3 hours").stderr
    assert [reminder["title"] for reminder in installation.export()["reminders"]] == ["buy milk"]
    assert "Undone" in installation.run("chat", "[undo]").stdout


def test_several_first_runs_at_once_share_one_owner_and_lose_nothing(installation):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda number: installation.run("chat", f"todo: errand {number}"), range(4)))
    assert [run.stderr for run in runs] == [""] * 4
    exported = installation.export()
    assert sorted(task["title"] for task in exported["tasks"]) == [f"errand {number}" for number in range(4)]
    assert len(exported["routines"]) == 5


def test_replay_reads_standard_input_and_leaves_the_users_data_alone(installation):
    line = {"id": "é", "now": "2027-03-10T08:00", "tz": "Europe/London", "say": ["todo: café"]}
    done = installation.run("replay", stdin=json.dumps(line, ensure_ascii=False).encode("utf-16"))
    result = json.loads(done.stdout)
    assert (result["id"], result["records"]["tasks"][0]["title"]) == ("é", "café")
    assert not installation.home.exists()


def test_a_wrong_token_is_one_line_that_does_not_repeat_it(bot):
    line = bot.refusal(TELEGRAM_BOT_TOKEN="7000000001:wrong")
    assert "BotFather" in line
    assert "7000000001" not in line


def test_with_telegram_down_at_the_start_the_pairing_link_follows(bot, telegram):
    telegram.faults["getMe"] = [BAD_GATEWAY]
    code = bot.start(TELEGRAM_OWNER_ID=None).output.partition("/start ")[2].split()[0]
    assert "Hello" in telegram.ask(f"/start {code}").text
    telegram.wait_for(lambda: telegram.menu)
    assert bot.pairing_code == code
    assert bot.output.index("not reachable yet") < bot.output.index("open this link to pair")


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ([], {"SECONDBRAIN_TZ": "Mars/Olympus"}, "'Mars/Olympus', which is not a time zone"),
        (["export"], {"SECONDBRAIN_HOME": "/dev/null/data"}, "SECONDBRAIN_HOME"),
        ([], {"TELEGRAM_BOT_TOKEN": "1:a", "SSL_CERT_FILE": "missing.pem"}, "SSL_CERT_FILE"),
        (["replay", "missing.jsonl"], {}, "Cannot read missing.jsonl"),
        (["chat", "x" * 20_000], {}, "16,384 characters"),
        (["serve", "--port", "1"], {}, "--port"),
    ],
)
def test_a_bad_setting_or_argument_is_one_line(installation, arguments, settings, cause):
    assert cause in installation.refusal(*arguments, **settings)


def test_a_port_in_use_is_one_line(installation):
    with socket.create_server(("127.0.0.1", int(installation.settings["PORT"]))):
        assert "set PORT" in installation.refusal("serve")


def test_a_second_server_on_the_same_data_is_refused(installation):
    installation.start()
    assert "already running" in installation.refusal("serve")
    assert "The server is running" in installation.run("doctor").stdout


def test_doctor_gives_an_mcp_configuration_that_names_this_store_and_warns_of_ollamas_context(installation):
    ollama = {"SECONDBRAIN_MODEL": "compatible:m", "COMPATIBLE_BASE_URL": "http://127.0.0.1:11434/v1"}
    report = installation.run("doctor", **ollama).stdout
    server = json.loads(re.search(r"MCP client: (.*)", report)[1])["mcpServers"]["second-brain"]
    assert (Path(server["env"]["SECONDBRAIN_HOME"]), server["args"]) == (installation.home.resolve(), ["mcp"])
    assert Path(server["command"]).exists()
    assert "OLLAMA_CONTEXT_LENGTH" in report


def test_doctor_says_when_the_tagger_cannot_run(installation, tmp_path):
    assert "exact sentences and the tagger" in installation.run("doctor").stdout
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('there is no build for this machine')")
    assert "exact sentences only" in installation.run("doctor", PYTHONPATH=str(tmp_path)).stdout
    assert "Oil the gate" in installation.run("chat", "todo: oil the gate", PYTHONPATH=str(tmp_path)).stdout


def test_a_database_from_a_newer_version_is_refused_and_untouched(installation):
    installation.run("chat", "todo: keep me")
    path = installation.home / "brain.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    for command in ("serve", "doctor"):
        assert "newer version" in installation.refusal(command)
    assert path.read_bytes() == before
