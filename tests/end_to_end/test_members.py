import json
import re

import pytest

from tests.support import postgres
from tests.support.fake_telegram import OWNER, STRANGER

pytestmark = pytest.mark.slow

GUEST = 777


@pytest.fixture
def code(bot, telegram):
    """Of the invitation that the guest has used."""
    bot.settings["DATABASE_URL"] = postgres.new_url() if postgres.IS_THE_STORE else None
    bot.start()
    telegram.wait_for(lambda: telegram.menu)
    telegram.ask("todo: the owner's errand")
    invitation = re.search(r"start[= ](\S+)", telegram.ask("/invite").text)[1]
    telegram.write(f"/start {invitation}", sender=GUEST)
    assert {telegram.next().chat, telegram.next().chat} == {OWNER, GUEST}
    telegram.ask("todo: the guest's errand", sender=GUEST)
    return invitation


def test_each_user_has_their_own_records_and_zone_and_an_invitation_works_once(code, telegram):
    telegram.write(f"/start {code}", sender=STRANGER)
    assert "Tokyo" in telegram.ask("I'm in Tokyo", sender=GUEST).text
    assert "London" in telegram.ask("/settings").text
    assert "owner" not in telegram.ask("search errand", sender=GUEST).text
    assert "guest" not in telegram.ask("show my tasks").text
    assert "Morning Brief" in telegram.ask("/routines", sender=GUEST).text
    for command in ("/invite", "/users", "/remove 1"):
        assert "Only the owner" in telegram.ask(command, sender=GUEST).text
    assert STRANGER not in {sent.chat for sent in telegram.sent}


def test_a_user_exports_and_erases_only_their_own(code, telegram):
    telegram.ask("/export", sender=GUEST)
    assert [task["title"] for task in json.loads(telegram.uploads[0])["tasks"]] == ["the guest's errand"]
    question = telegram.ask("/erase", sender=GUEST)
    assert "guest" in telegram.ask("show my tasks", sender=GUEST).text
    telegram.press(question, "Erase", sender=GUEST)
    assert "has been erased" in telegram.next().text
    for asked in ("search errand", "undo", "show my tasks"):
        assert "guest" not in telegram.ask(asked, sender=GUEST).text
    assert "owner" in telegram.ask("search errand").text


def test_a_user_is_named_by_number_or_telegram_id_and_cannot_be_made_the_owner(code, bot, telegram):
    assert "last heard from" in telegram.ask("/status", sender=GUEST).text
    assert "Users" in telegram.ask("/remove").text
    assert "Remove them" in telegram.ask(f"/remove {GUEST}").labels
    assert "no such user" in telegram.ask("/remove 99999999999").text
    bot.stop()
    assert "/remove 2" in bot.refusal(TELEGRAM_OWNER_ID=str(GUEST))


def test_the_owners_erasing_leaves_the_bot_as_it_was(code, telegram):
    telegram.press(telegram.ask("/erase"), "Erase")
    assert "has been erased" in telegram.next().text
    assert "last heard from" in telegram.ask("/status").text
    assert "https://t.me/" in telegram.ask("/invite").text
    assert "guest" in telegram.ask("show my tasks", sender=GUEST).text


def test_a_removed_user_is_a_stranger_and_leaves_nothing(code, bot, telegram):
    telegram.press(telegram.ask("/users"), "Remove 2")
    telegram.press(telegram.next(), "Remove them")
    assert "Removed" in telegram.next().text
    telegram.write("show my tasks", sender=GUEST)
    assert "only you" in telegram.ask("/users").text
    bot.stop()
    assert telegram.sent[-1].chat == OWNER
    assert not any(b"guest" in file.read_bytes() for file in bot.home.glob("brain.db*"))
