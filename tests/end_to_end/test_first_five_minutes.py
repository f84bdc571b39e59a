"""A new user's first five minutes, with the real process and a fake Telegram."""

import re
import stat
from datetime import UTC, datetime, timedelta

from aiogram import methods, types
from pydantic import TypeAdapter

from bot import settings, wiring
from store.accounts import users
from store.messages.model import Incoming
from tests.support.fake_telegram import BAD_GATEWAY, OWNER, STRANGER, TOKEN
from tests.support.installation import eventually


def test_with_no_token_it_starts_and_says_how_to_get_one(installation):
    installation.start(SECONDBRAIN_WEB_TOKEN=None)
    assert re.search(r"1\. .*BotFather.*\n.*2\. .*\n.*3\. .*TELEGRAM_BOT_TOKEN", installation.output)
    with installation.web(headers={}, follow_redirects=True) as browser:
        assert browser.get("/healthz").status_code == 200
        assert "Sign in" in browser.get(installation.sign_in_link).text
        assert "Inbox" in browser.post("/signin", data={"code": installation.sign_in_link.partition("=")[2]}).text
    generated = (installation.home / "web-token").read_text().strip()
    with installation.web(headers={"Authorization": f"Bearer {generated}"}) as web:
        web.post("/api/second-brain/chat", json={"text": "remind me in 1 second to stretch"})
        eventually(lambda: "Mark read" in web.get("/").text)
    assert generated not in installation.output
    for name in ("web-token", "brain.db"):
        assert stat.S_IMODE((installation.home / name).stat().st_mode) == 0o600
    assert installation.stop() == 0


def test_nobody_is_served_until_the_pairing_link_is_used_and_it_works_once(bot, telegram):
    bot.start(TELEGRAM_OWNER_ID=None)
    telegram.write("todo: before pairing")
    telegram.write("/start a-guess", sender=STRANGER)
    greeting = telegram.ask(f"/start {bot.pairing_code}")
    assert "Europe/London" in greeting.text
    assert "I'm in Mumbai" in greeting.text
    assert greeting.text.count("•") == 3
    telegram.write(f"/start {bot.pairing_code}", sender=STRANGER)
    assert "Asia/Kolkata" in telegram.ask("I'm in Mumbai").text
    assert {sent.chat for sent in telegram.sent} == {OWNER}
    assert bot.export()["tasks"] == []
    bot.stop()
    assert "?start=" not in bot.start(TELEGRAM_OWNER_ID=None).output
    assert "No open tasks" in telegram.ask("/tasks").text


def test_reminders_and_tasks_with_traffic_that_aiogram_agrees_is_the_bot_api(bot, telegram):
    bot.start()
    receipt = telegram.ask("remind me to call the dentist tmrw at 3pm")
    assert re.fullmatch(r"⏰ Call the dentist · tomorrow, \w{3} \d+ \w{3}( \d{4})?, 15:00", receipt.text)
    telegram.press(receipt, "Undo")
    assert "Undone" in telegram.next().text

    telegram.ask("remind me in 1 second to stretch")
    reminder = telegram.next()
    assert reminder.text == "⏰ Stretch"
    assert reminder.labels[:2] == ["Done", "Snooze 10 min"]
    telegram.press(reminder, "Done")
    assert telegram.next().text == "✅ Done: Stretch"

    added = telegram.write("add task send the tax forms by friday")
    telegram.next()
    telegram.edit(added, "add task send the tax forms by tomorrow")
    telegram.next()
    assert "Send the tax forms" in telegram.ask("what's on tomorrow?").text
    assert "Done" in telegram.ask("mark the tax forms as done").text
    assert "/signin?code=" in telegram.ask("/web").text
    telegram.set_blocked(False)
    telegram.wait_for(lambda: telegram.menu and len(telegram.calls_to("editMessageReplyMarkup", 200)) == 2)
    telegram.wait_for(lambda: not telegram.queue)
    assert bot.run("doctor").returncode == 0
    assert bot.stop() == 0

    assert telegram.menu == [
        "today",
        "tasks",
        "reminders",
        "routines",
        "undo",
        "settings",
        "web",
        "help",
        "stats",
        "status",
        "usage",
        "plugins",
    ]
    assert len(telegram.calls_to("answerCallbackQuery", 200)) == 2
    assert [(task["title"], task["status"]) for task in bot.export()["tasks"]] == [("send the tax forms", "done")]
    assert TOKEN not in bot.output
    answered = [call for call in telegram.calls if call.status]
    assert len({call.method for call in answered}) == 7
    for call in answered:
        method = getattr(methods, call.method[0].upper() + call.method[1:])
        assert call.status == 200
        assert not _unknown_fields(method.model_validate(call.parameters))
        assert not _unknown_fields(TypeAdapter(method.__returning__).validate_python(call.result))


def _unknown_fields(value):
    """aiogram keeps the fields that it does not know, rather than refuse them."""
    if isinstance(value, list):
        return [name for item in value for name in _unknown_fields(item)]
    if isinstance(value, types.TelegramObject | methods.TelegramMethod):
        return [*(value.model_extra or ()), *_unknown_fields([field for _, field in value])]
    return []


def test_the_morning_brief_a_task_alert_and_a_deadline_warning_arrive(bot, telegram):
    # Set up the evening before, in whichever zone it is now noon.
    now = datetime.now(UTC)
    bot.settings["SECONDBRAIN_TZ"] = f"Etc/GMT{now.hour - 12:+d}"
    evening = now - timedelta(hours=16)
    with wiring.open_app(settings.from_values(bot.settings), clock=lambda: evening) as app:
        with app.database.write() as connection:
            users.attach_telegram(connection, app.owner_id, OWNER)
        for text in ("add task pay the rent due in 2 days", "message me when I have something due tomorrow"):
            app.gateway.converse(app.owner_id, "terminal", Incoming(text=text, sent_at=evening))
        app.gateway.converse(app.owner_id, "terminal", Incoming(text="todo: file it tomorrow", sent_at=evening))
    telegram.write("add task call the bank in 1 second")
    bot.start()
    telegram.wait_for(lambda: len(telegram.sent) == 4)
    by_sign = {sent.text[0]: sent.text for sent in telegram.sent}
    assert "File it" in by_sign["☀"]
    assert "Pay the rent" in by_sign["⏳"]
    assert "Call the bank" in by_sign["🔔"]


def test_in_an_outage_notices_show_on_the_page_and_reach_telegram_afterwards(bot, telegram):
    bot.start()
    telegram.ask("hello")
    telegram.break_down("*", BAD_GATEWAY)
    with bot.web() as web:
        web.post("/api/second-brain/chat", json={"text": "remind me in 1 second to post the form"})
    (notice,) = eventually(bot.notices)
    assert (notice["title"], notice["read"], notice["delivered"]) == ("post the form", False, False)
    eventually(lambda: "Telegram is unreachable" in bot.page())
    telegram.always.clear()
    assert telegram.next().text == "⏰ Post the form"
    eventually(lambda: "Nothing new" in bot.page() and 'class="trouble"' not in bot.page())
    assert len(telegram.sent) == 2
