"""What Telegram and the people on it do to a bot."""

import re
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from tests.support.fake_telegram import (
    BAD_GATEWAY,
    CONFLICT,
    HANG,
    OWNER,
    PROXY_PAGE,
    STRANGER,
    TOKEN,
    UNAUTHORIZED,
    too_many,
)
from tests.support.installation import eventually

pytestmark = pytest.mark.slow


def remind_from_the_web(bot, title):
    with bot.web() as web:
        web.post("/api/second-brain/chat", json={"text": f"remind me in 1 second to {title}"}).raise_for_status()


def test_a_reminder_stays_due_through_a_502_and_a_429_whose_wait_is_obeyed(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.faults["sendMessage"] = [BAD_GATEWAY, too_many(3)]
    remind_from_the_web(bot, "post the form")
    telegram.wait_for(lambda: telegram.calls_to("sendMessage", 429))
    assert not bot.notices()[0]["delivered"]
    telegram.write("hello")
    assert {telegram.next().text[0], telegram.next().text[0]} == {"⏰", "H"}
    _, _, limited, *after = telegram.calls_to("sendMessage")
    assert min(call.at for call in after) >= limited.at + 3
    eventually(lambda: bot.notices()[0]["delivered"])


def test_a_lasting_409_is_told_once_and_shown_and_reminders_still_go_out(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.break_down("getUpdates", CONFLICT)
    assert "Another program" in telegram.next().text
    assert "Another program" in bot.page()
    assert "409" in bot.refusal("doctor")
    with bot.web() as web:
        health = web.get("/healthz")
    assert (health.status_code, health.json()) == (200, {"status": "ok", "polling": "stopped"})
    bot.stop()
    conflicts = len(telegram.calls_to("getUpdates", 409))
    bot.start()
    telegram.wait_for(lambda: len(telegram.calls_to("getUpdates", 409)) >= conflicts + 5)
    remind_from_the_web(bot, "stretch")
    assert telegram.next().text == "⏰ Stretch"
    assert [notice["source"] for notice in bot.notices()] == ["reminder", "system"]


def test_an_update_id_that_telegram_uses_again_is_a_new_message(bot, telegram):
    bot.start()
    first_id = telegram.next_update_id
    telegram.ask("todo: oil the hinge")
    telegram.wait_for(lambda: not telegram.queue)
    bot.stop()
    telegram.next_update_id = first_id
    bot.start()
    assert "Post the card" in telegram.ask("todo: post the card").text


def test_polling_resumes_after_a_409_and_a_hang_and_handles_each_message_once(bot, telegram):
    telegram.faults["getUpdates"] = [CONFLICT, PROXY_PAGE, HANG]
    for number in range(5):
        telegram.write(f"todo: errand {number}")
    bot.start()
    assert [telegram.next().text for _ in range(5)] == [f"☐ Errand {number}" for number in range(5)]
    assert TOKEN not in bot.output
    assert "Traceback" not in bot.output
    assert len(bot.export()["tasks"]) == len(telegram.sent) == 5


def test_a_webhook_is_named_as_the_cause(bot, telegram):
    telegram.webhook = "https://example.com/hook"
    assert "webhook" in bot.refusal("doctor")
    bot.start()
    eventually(lambda: "deleteWebhook" in bot.page())


def test_a_token_revoked_while_running_is_shown_and_nothing_is_lost(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.break_down("*", UNAUTHORIZED)
    remind_from_the_web(bot, "stretch")
    eventually(lambda: len(bot.notices()) == 2)
    assert "refuses the bot token" in bot.page()
    bot.stop()
    telegram.always.clear()
    bot.start()
    assert telegram.next().text == "⏰ Stretch"
    assert "Hello" in telegram.ask("hello").text


def test_while_blocked_notices_wait_and_unblocking_brings_them(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.blocked.add(OWNER)
    remind_from_the_web(bot, "stretch")
    eventually(lambda: "blocked by the user" in bot.page())
    telegram.set_blocked(False)
    assert telegram.next().text == "⏰ Stretch"


def test_a_stranger_or_a_group_gets_nothing_read_or_written(bot, telegram):
    bot.start()
    receipt = telegram.ask("todo: the owner's own")
    group = {"id": -100200, "type": "supergroup", "title": "Friends"}
    telegram.edit(telegram.write("todo: a stranger's", sender=STRANGER), "/tasks")
    telegram.press(receipt, "Undo", sender=STRANGER)
    telegram.change_membership(group, STRANGER, "member")
    telegram.write("/tasks", sender=STRANGER, chat=group)
    telegram.write("/tasks", chat=group)
    assert telegram.ask("/tasks").text == "Tasks\n☐ The owner's own"
    assert [sent.chat for sent in telegram.sent] == [OWNER, OWNER]
    assert not telegram.calls_to("answerCallbackQuery")
    with closing(sqlite3.connect(bot.home / "brain.db")) as database:
        assert database.execute("SELECT count(*) FROM inbox").fetchone() == (2,)


def test_odd_messages_get_help_and_write_nothing(bot, telegram):
    bot.start()
    sticker = {"file_id": "a", "file_unique_id": "b", "type": "regular", "width": 1, "height": 1}
    assert "can't read that kind" in telegram.ask(sticker=sticker).text
    assert "was empty" in telegram.ask(" \u0000").text
    assert re.search("haven't saved|Not saved", telegram.ask("flibber \ud83d jabber").text)
    telegram.push(message={"message_id": "not a number"})
    telegram.push(message={**telegram.write("/nonsense"), "chat": None})
    assert "You could try" in telegram.next().text
    assert telegram.ask("/undo").text == "There is nothing to undo."


def test_text_arrives_as_typed_and_long_lists_are_paged_and_split(bot, telegram):
    titles = [f"{'👩‍👩‍👧 <b>&amp; ' * 20}number {number}" for number in range(30)]
    bot.run("chat", stdin="\n".join(f"todo: {title}" for title in titles).encode())
    bot.start()
    awkward = "Ask Kim <kim@example.com> re R&D *draft_2"
    assert telegram.ask(f"todo: {awkward}").text == f"☐ {awkward}"
    parts = [telegram.ask("/tasks")]
    while not parts[-1].buttons:
        parts.append(telegram.next())
    assert len(parts) > 1
    telegram.press(parts[-1], "More")
    lines = [line for part in (*parts, telegram.next()) for line in part.text.split("\n")]
    assert [line[2:] for line in lines if line.startswith("☐")] == [*titles, awkward]


def test_a_message_that_comes_again_after_a_kill_is_not_acted_on_twice(bot, telegram):
    bot.start()
    first_id = telegram.next_update_id
    message = telegram.write("todo: only once")
    telegram.next()
    telegram.ask("remind me")
    bot.stop(signal.SIGKILL)
    telegram.queue.insert(0, {"update_id": first_id, "message": message})
    telegram.write("water the fern in 1 second")
    bot.start()
    telegram.wait_for(lambda: any(sent.text == "⏰ Water the fern" for sent in telegram.sent))
    assert [task["title"] for task in bot.export()["tasks"]] == ["only once"]


def test_telegram_is_not_told_that_we_have_a_message_until_it_is_stored(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.wait_for(lambda: not telegram.queue)
    with closing(sqlite3.connect(bot.home / "brain.db", timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        update_id = telegram.next_update_id
        telegram.write("todo: survive")
        telegram.wait_for(
            lambda: any(
                one["update_id"] == update_id for call in telegram.calls_to("getUpdates", 200) for one in call.result
            )
        )
        time.sleep(0.3)  # Room for a loop that confirmed too early to do so.
        bot.stop(signal.SIGKILL)
    assert telegram.queue
    bot.start()
    telegram.wait_for(lambda: any(sent.text == "☐ Survive" for sent in telegram.sent))


def test_update_numbers_may_start_lower_and_a_message_is_read_as_of_its_sending(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.next_update_id = 3
    telegram.wait_for(lambda: not telegram.queue)
    bot.stop()
    telegram.write("remind me in 10 minutes to drain the pasta", date=int(time.time()) - 3600)
    bot.start()
    telegram.next()
    assert telegram.next().text.startswith("⏰ Drain the pasta\nLate: this was for")
