"""Routines and the observer, in the real process."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bot import settings, wiring
from bot.telegram import admission
from store.messages.model import Incoming
from tests.support.fake_telegram import OWNER
from tests.support.installation import eventually

pytestmark = pytest.mark.slow


def said_an_hour_ago(*texts):
    then = datetime.now(UTC) - timedelta(hours=1)
    with wiring.open_app(settings.load(), clock=lambda: then) as app:
        admission.prepare_pairing(app, OWNER)
        for text in ("turn off quiet hours", "turn off the morning brief", "turn off the weekly review", *texts):
            app.gateway.converse(app.owner_id, "terminal", Incoming(text=text, sent_at=then))


def test_a_finding_arrives_without_a_sound_and_its_button_mends_it(bot, telegram):
    said_an_hour_ago("todo: buy stamps", "todo: buy some stamps today", "todo: buy stamps")
    telegram.write("hello")
    bot.start()
    (finding,) = eventually(lambda: [sent for sent in telegram.sent if "same thing" in sent.text])
    assert finding.silent
    telegram.press(finding, "Delete the second Buy stamps")
    eventually(lambda: len(bot.export()["tasks"]) == 2)
    assert "1 of 1 acted on" in bot.run("chat", "/stats").stdout


def test_a_routine_for_the_terminal_shows_there_once_and_is_not_pushed(bot, telegram):
    said_an_hour_ago("todo: pay the fee in 3 hours", "warn me about deadlines in the terminal")
    telegram.write("hello")
    bot.start()
    eventually(bot.notices)
    assert "Due soon" in bot.run("chat", "hello").stdout
    assert "Done: Pay the fee" in bot.run("chat", "[Done]").stdout
    assert "Due soon" not in bot.run("chat", "hello").stdout
    assert [sent for sent in telegram.sent if "Due soon" in sent.text] == []


def test_a_dead_scheduler_ends_the_process_with_a_failure(installation):
    program = (
        "import bot.cli, bot.watchdog, routines.scheduler.loop as loop;"
        "bot.watchdog._BEATS_TO_DIE = 1; loop._STALLED_SECONDS = 0.1; loop.SchedulerLoop._tick = lambda _: None;"
        "bot.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env=installation.settings, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, "could not be revived" in done.stderr) == (1, True)


@pytest.mark.parametrize("pinned_by", ["the bot", "the user"])
def test_a_pinned_agenda_is_edited_until_it_is_deleted(bot, telegram, pinned_by):
    bot.start()
    telegram.ask("todo: pay rent today")
    agenda = telegram.ask("/pin" if pinned_by == "the bot" else "/today")
    if pinned_by == "the user":
        telegram.ask("thanks")  # By its answer, the bot has recorded which message the agenda is.
        telegram.pin(agenda)
    telegram.ask("todo: fix the gate today")
    telegram.wait_for(lambda: telegram.pinned and "Fix the gate" in telegram.pinned[0]["text"])
    telegram.delete(agenda)
    telegram.ask("todo: book the van today")
    telegram.wait_for(lambda: telegram.calls_to("editMessageText", 400))
    assert "isn't pinned" in telegram.ask("/unpin").text
