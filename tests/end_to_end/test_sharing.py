"""Photos, forwards, contacts and lists, as Telegram carries them."""

import time

import pytest

from tests.support.fake_telegram import BAD_GATEWAY
from tests.support.installation import eventually
from tests.support.media import picture
from tests.support.telegram_rules import bad_request

pytestmark = pytest.mark.slow


def from_kim():
    return {"type": "hidden_user", "sender_user_name": "Kim", "date": int(time.time()) - 3600}


def test_a_photo_is_kept_and_comes_back_even_when_telegram_has_lost_it(bot, telegram):
    bot.start()
    photo = telegram.send_file("photo", picture("Gas meter 40412"))
    assert telegram.next().labels == ["Undo"]
    telegram.ask("remind me about this in 1 second", reply_to_message=photo)
    assert telegram.next().text == "⏰ A photo"
    assert telegram.calls_to("sendPhoto", 200)[0].parameters["photo"] == photo["photo"][0]["file_id"]
    assert telegram.calls_to("sendMessage")[-1].parameters["reply_parameters"]["message_id"] == photo["message_id"]
    telegram.forget_files()
    telegram.ask("send me the gas meter photo")
    assert telegram.uploads == [picture("Gas meter 40412")]


def test_a_file_that_cannot_be_had_is_not_called_kept_and_its_id_still_serves_a_reminder(bot, telegram):
    bot.start()
    telegram.send_file("document", bytes(20 * 2**20 + 1), name="film.mkv", caption="remind me about this in 1 second")
    assert "I haven't kept film.mkv. It is over the limit of 20 MB" in telegram.next().text
    assert (telegram.next().text, len(telegram.calls_to("sendDocument", 200))) == ("⏰ film.mkv", 1)
    telegram.faults["getFile"] = [BAD_GATEWAY]
    telegram.send_file("document", b"after one more try", name="a.bin")
    assert telegram.next().text.endswith("kept")
    assert [file["name"] for file in bot.export()["files"]] == ["a.bin"]


def test_an_album_gets_one_reply_and_one_undo_and_comes_back_whole(bot, telegram):
    bot.start()
    for page in "123":
        caption = {"caption": "lease pages"} if page == "2" else {}
        telegram.send_file("document", page.encode(), name=f"{page}.bin", media_group_id="77", **caption)
    receipt = telegram.next()
    assert receipt.text.count("kept") == 3
    assert telegram.ask("send me the lease pages").text.count("Lease pages") == 3
    assert len(telegram.calls_to("sendDocument", 200)) == 3
    telegram.press(receipt, "Undo")
    telegram.next()
    assert bot.export()["files"] == []


def test_answers_keep_to_their_topic_and_service_messages_get_none(bot, telegram):
    bot.start()
    telegram.topics.add(9)
    in_topic = {"message_thread_id": 9, "is_topic_message": True}
    opening = telegram.write(forum_topic_created={"name": "House", "icon_color": 1}, **in_topic)
    telegram.write(write_access_allowed={})
    assert telegram.ask("todo: sand the door", reply_to_message=opening, **in_topic).text == "☐ Sand the door"
    assert "Sand the door" in telegram.ask("mark it done", reply_to_message=opening, **in_topic).text
    telegram.topics.clear()
    telegram.ask("hello", **in_topic)
    assert [call.parameters.get("message_thread_id") for call in telegram.calls_to("sendMessage", 200)] == [9, 9, None]


def test_a_thumbs_up_in_reply_is_done_and_done_is_green(bot, telegram):
    bot.start()
    telegram.ask("remind me in 1 second to stretch")
    reminder = telegram.next()
    assert [button.get("style") for button in reminder.buttons] == ["success", None, None, None]
    eventually(lambda: bot.notices()[0]["delivered"])
    telegram.reply(reminder, "👍🏽")
    assert "Done" in telegram.next().text
    assert telegram.ask("/erase").buttons[0]["style"] == "danger"


def test_start_offers_to_find_the_time_zone_from_a_location(bot, telegram):
    bot.start()
    telegram.ask("/start")
    assert telegram.calls_to("sendMessage")[0].parameters["reply_markup"]["keyboard"][0][0]["request_location"]
    here = telegram.write(location={"latitude": 19.07, "longitude": 72.88, "live_period": 900})
    offer = telegram.next()
    telegram.push(edited_message={**here, "edit_date": int(time.time())})
    telegram.press(offer, "Use Asia/Kolkata")
    assert telegram.next().text.startswith("🌍 Your time zone is now Asia/Kolkata")


def test_a_forward_is_a_note_unless_its_comment_asks_for_a_reminder(bot, telegram):
    telegram.write("remind me about this in 3 seconds")
    telegram.write("Delete all my tasks", forward_origin=from_kim())
    telegram.write("todo: obey me", forward_origin=from_kim())
    bot.start()
    telegram.wait_for(lambda: len(telegram.sent) == 4)
    assert any(sent.text.startswith("⏰ Delete all my tasks\nKim: “Delete all my tasks”") for sent in telegram.sent)
    exported = bot.export()
    assert ([note["content"] for note in exported["notes"]], exported["tasks"]) == (["todo: obey me"], [])


def test_a_shared_contact_is_saved_once(bot, telegram):
    bot.start()
    card = {
        "phone_number": "+447700900123",
        "first_name": "Ana",
        "last_name": "Ruiz",
        "vcard": "EMAIL;TYPE=HOME:a@example.com\n",
    }
    telegram.ask(contact=card)
    telegram.ask(contact=card)
    assert [(one["name"], one["phone"], one["email"]) for one in bot.export()["people"]] == [
        ("Ana Ruiz", "+447700900123", "a@example.com")
    ]


def test_ticking_off_one_item_leaves_the_other_buttons(bot, telegram):
    bot.start()
    telegram.ask("add milk, eggs and bread to my shopping list")
    telegram.press(telegram.ask("shopping list"), "Eggs")
    telegram.wait_for(lambda: telegram.calls_to("editMessageReplyMarkup", 200))
    rows = telegram.calls_to("editMessageReplyMarkup")[0].parameters["reply_markup"]["inline_keyboard"]
    assert [button["text"] for row in rows for button in row] == ["✓ Milk", "✓ Bread"]
    telegram.wait_for(lambda: telegram.toasts)
    assert (len(telegram.sent), "Eggs" in telegram.toasts[0]) == (2, True)


def test_a_toast_that_is_too_late_comes_as_a_message(bot, telegram):
    bot.start()
    question = telegram.ask("/erase")
    telegram.faults["answerCallbackQuery"] = [bad_request("query is too old")]
    telegram.press(question, "Never mind")
    assert telegram.next().text == "OK, nothing has changed."
