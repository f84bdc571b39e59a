"""A group in Telegram, with the bot's privacy mode off, so that it is handed every message."""

import re
import time

import pytest

from tests.support.fake_telegram import OWNER, STRANGER, TOM, group
from tests.support.installation import eventually

pytestmark = pytest.mark.slow

FLAT, SUPER = -77, -1_001_234_567_890
US = "@brain_test_bot"


@pytest.fixture
def flat(bot, telegram):
    """Says something in a group that is not linked yet, and whose members are the owner, Tom and a stranger."""
    bot.start()
    telegram.wait_for(lambda: telegram.menu)
    telegram.write(f"/start {re.search(r'start=(.+)', telegram.ask('/invite').text)[1]}", sender=TOM)
    assert {telegram.next().chat, telegram.next().chat} == {OWNER, TOM}
    return lambda text=None, chat=FLAT, **fields: telegram.write(text, chat=group(chat), **fields)


def test_only_members_words_to_the_bot_in_a_linked_group_are_answered_or_kept(flat, bot, telegram):
    flat(f"{US} add unlinked to the shopping list")
    flat("/start", sender=STRANGER)
    flat(f"/start{US}", sender=TOM)
    welcome = telegram.next()
    assert welcome.chat == FLAT
    for text in ("add chatter to the shopping list", "/today@other_bot", f"mail chatter{US}", f"{US}x chatter"):
        flat(text)
    flat(f"{US} add chatter to the shopping list", sender=STRANGER)
    flat(f"{US} chatter", forward_origin={"type": "hidden_user", "sender_user_name": "X", "date": 1})
    telegram.press(welcome, "Join", sender=STRANGER)
    flat(f"{US.upper()}, add milk to the shopping list")
    assert telegram.next().text == "☐ Milk · shopping list · added by Sam"
    flat("shopping list", sender=TOM, reply_to_message=telegram._messages[welcome.id])
    listed = telegram.next()
    telegram.press(listed, "Milk", sender=TOM)
    telegram.wait_for(lambda: "☑ Milk · done by Tom" in telegram._messages[listed.id]["text"])
    assert telegram.sent[-1] == listed
    bot.stop()
    assert not any(
        b"chatter" in file.read_bytes() or b"unlinked" in file.read_bytes() for file in bot.home.glob("brain.db*")
    )


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_group_keeps_its_space_as_a_supergroup(flat, telegram, is_announced):
    flat("/start")
    flat(f"{US} remind us in 4 seconds to eat")
    assert [telegram.next().chat, telegram.next().chat] == [FLAT, FLAT]
    telegram.open_chat(SUPER)
    telegram.migrated[FLAT] = SUPER
    if is_announced:
        flat(migrate_to_chat_id=SUPER)
        flat(chat=SUPER, migrate_from_chat_id=FLAT)
    reminder = telegram.next()
    assert (reminder.chat, reminder.text.startswith("⏰ Eat")) == (SUPER, True)
    telegram.press(reminder, "Done", sender=TOM)
    assert telegram.next().text == "✅ Done: Eat · by Tom"


def test_replies_stay_in_their_topic_and_notices_go_to_the_linked_one(flat, telegram):
    telegram.topics |= {5, 9}
    flat("/start", chat=SUPER, message_thread_id=5, is_topic_message=True)
    flat(f"{US} remind us in 2 seconds to eat", chat=SUPER, message_thread_id=9, is_topic_message=True)
    assert [int(telegram._messages[telegram.next().id]["message_thread_id"]) for _ in range(3)] == [5, 9, 5]


@pytest.mark.parametrize("is_announced", [True, False])
def test_when_the_bot_is_removed_a_reminder_goes_to_those_still_in_the_group(flat, telegram, is_announced):
    flat("/start", sender=TOM)
    flat(f"{US} remind us in 4 seconds to eat")
    assert [telegram.next().chat, telegram.next().chat] == [FLAT, FLAT]
    flat(left_chat_member={"id": TOM, "is_bot": False, "first_name": "Tom"}, sender=STRANGER)
    telegram.blocked.add(FLAT)
    if is_announced:
        telegram.change_membership(group(FLAT), STRANGER, "kicked")
    news, reminder = telegram.next(), telegram.next()
    assert (news.chat, "no longer in the Flat 4 group" in news.text) == (OWNER, True)
    assert (reminder.chat, reminder.text.startswith("⏰ Eat"), "Done" in reminder.labels) == (OWNER, True, True)
    assert "No reminders" in telegram.ask("/reminders", sender=TOM).text


def test_a_flood_in_a_group_keeps_to_its_rate_and_holds_up_nobody(flat, telegram):
    flat("/start")
    for _ in range(25):
        flat("/today")
    eventually(lambda: sum(sent.chat == FLAT for sent in telegram.sent) >= 8)
    began = time.time()
    telegram.write("/today")
    telegram.wait_for(lambda: any(sent.chat == OWNER and sent.at > began for sent in telegram.sent))
    assert sum(sent.chat == FLAT for sent in telegram.sent) < 20
    assert telegram.calls_to("sendMessage", 429) == []
