import json
import re
import shlex
import signal
import time
from configparser import ConfigParser
from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.fake_telegram import BAD_GATEWAY, PROXY_PAGE, TOKEN
from tests.support.installation import WEB_TOKEN, eventually

pytestmark = pytest.mark.slow

_ROOT = Path(__file__).parents[2]


def test_the_procfile_needs_a_store_and_a_key_that_last_where_the_disk_does_not(installation):
    kind, program, *arguments = shlex.split((_ROOT / "Procfile").read_text())
    assert (kind, program) == ("web:", "secondbrain")
    lasting = {"DATABASE_URL": postgres.new_url(), "SECONDBRAIN_SECRET_KEY": "a long secret"}
    for name in lasting:
        assert "Heroku wipes this disk" in installation.refusal(*arguments, DYNO="web.1", **{**lasting, name: None})
    assert _healthy(installation.start(*arguments, DYNO="web.1", **lasting))
    assert "unused-password" not in installation.output


def _healthy(installation):
    with installation.web() as web:
        return web.get("/healthz").status_code == 200


def test_the_images_command_needs_somewhere_for_the_data_to_last(installation):
    steps = dict(re.findall(r"^([A-Z]+) (.+)", (_ROOT / "Dockerfile").read_text(), re.MULTILINE))
    program, *arguments = json.loads(steps["CMD"])
    given = dict(one.split("=") for one in steps["ENV"].split())
    given |= {"PATH": None, "SECONDBRAIN_HOME": "/no-volume"}
    assert program == "secondbrain"
    assert "Docker wipes this disk" in installation.refusal(*arguments, **given)
    given |= {"SECONDBRAIN_HOME": str(installation.home), "DATABASE_URL": postgres.new_url()}
    assert _healthy(installation.start(*arguments, SECONDBRAIN_SECRET_KEY="a long secret", **given))


def test_the_units_command_serves_and_ends_cleanly_when_told_to(installation):
    unit = ConfigParser()
    unit.read(_ROOT / "deploy/second-brain.service")
    program, *arguments = shlex.split(unit["Service"]["ExecStart"])
    assert Path(program).name == "secondbrain"
    assert _healthy(installation.start(*arguments))
    assert installation.stop(signal.SIGTERM) == 0


def test_a_webhook_takes_only_what_has_its_secret_and_gives_way_to_polling(bot, telegram):
    bot.start(TELEGRAM_WEBHOOK="on", SECONDBRAIN_PUBLIC_URL="https://brain.example.com")
    path = eventually(lambda: telegram.webhook).removeprefix("https://brain.example.com")
    telegram.write("todo: by webhook")
    update = telegram.queue.pop()
    with bot.web(headers={"Host": "brain.example.com"}) as web:

        def post(secret):
            return web.post(path, json=update, headers={"X-Telegram-Bot-Api-Secret-Token": secret}).status_code

        assert ([post(""), post("a-guess")], bot.export()["tasks"]) == ([403, 403], [])
        assert [post(telegram.webhook_secret) for _ in range(2)] == [200, 200]
    assert (telegram.next().text, telegram.calls_to("getUpdates")) == ("☐ By webhook", [])
    bot.stop()
    bot.start()
    assert telegram.ask("show my tasks").text.count("By webhook") == 1


def test_the_owner_is_told_while_postgres_is_away_and_what_waited_is_then_done(bot, telegram):
    url = postgres.new_url()
    bot.start(DATABASE_URL=url)
    telegram.ask("hello")
    with postgres.away(url):
        telegram.write("todo: wait for it")
        assert "can't save anything" in telegram.next().text
    assert telegram.next().text == "☐ Wait for it"


def test_the_log_names_what_happened_and_holds_no_text_or_secret(bot, telegram):
    bot.start()
    telegram.faults["sendMessage"] += [PROXY_PAGE, BAD_GATEWAY]
    telegram.ask("remind me in 1 second to feed the axolotl")
    telegram.next()
    telegram.ask("delete the axolotl note")
    with bot.web() as web:
        web.get("/api/second-brain/search?q=axolotl")
        assert web.post("/api/second-brain/tasks/upsert", json={"title": "axolotl"}).status_code == 200
    time.sleep(0.2)
    bot.stop(signal.SIGTERM)
    assert "Message 1, of user 1: reminders, write." in bot.output
    assert [one for one in ("axolotl", "Warning", TOKEN.partition(":")[2], WEB_TOKEN) if one in bot.output] == []
