"""What Telegram sends besides plain text. Each message is first checked against aiogram's model of the Bot API."""

import pytest
from aiogram.types import Message

from bot.telegram.updates import TelegramUpdate

CHAT = {"id": 1, "type": "private"}
CHANNEL = {"type": "channel", "chat": {"id": -1, "type": "channel", "title": "Club"}, "message_id": 5, "date": 1}
POINT = {"latitude": 51.5033, "longitude": -0.1196}
VENUE = {"location": POINT, "venue": {"location": POINT, "title": "Cafe Verde", "address": "4 Elm Row"}}


def incoming(user, **fields):
    message = {"message_id": 900 + len(user.turns), "date": 0, "chat": CHAT, **fields}
    Message.model_validate(message)
    return TelegramUpdate.model_validate({"update_id": 1, "message": message}).incoming("bot", user.now)


def send(user, **fields):
    return user.take(incoming(user, **fields)).message.text


def paragraph(text):
    return {"type": "paragraph", "text": text}


def test_the_address_behind_linked_text_is_kept(user):
    links = [(3, 4, "https://a.example/1"), (12, 3, "https://a.example/2")]
    entities = [{"type": "text_link", "offset": at, "length": length, "url": url} for at, length, url in links]
    send(user, text="🎾 Draw and map", entities=entities, forward_origin=CHANNEL)
    assert user.kept("notes", "content") == ["🎾 Draw (https://a.example/1) and map (https://a.example/2)"]


def test_rich_messages_and_checklists_are_text(user):
    cells = [[{"align": "left", "valign": "top", "text": text} for text in ("Ana", "9:00")]]
    blocks = [
        paragraph(["See ", {"type": "url", "text": {"type": "bold", "text": "this"}, "url": "https://a.example"}]),
        {"type": "list", "items": [{"label": "•", "blocks": [paragraph("milk")]}]},
        {"type": "table", "cells": cells},
    ]
    assert incoming(user, rich_message={"blocks": blocks}).text == "See this (https://a.example)\n- milk\nAna | 9:00"
    tasks = [{"id": 1, "text": "tent"}, {"id": 2, "text": "stove", "completion_date": 5}]
    assert incoming(user, checklist={"title": "Camping", "tasks": tasks}).text == "Camping\n- tent\n✓ stove"
    send(user, rich_message={"blocks": [paragraph("todo: sand the door")]})
    assert user.kept("tasks") == ["sand the door"]


@pytest.mark.parametrize(
    "service",
    [
        {"write_access_allowed": {}},
        {"checklist_tasks_done": {}},
        {"forum_topic_edited": {}},
        {"connected_website": "a"},
    ],
)
def test_a_service_message_gets_no_answer(user, service):
    assert incoming(user, **service) is None


def test_what_cannot_be_read_is_said_not_to_be_saved(user):
    assert "haven't saved" in send(user, dice={"emoji": "🎲", "value": 3})


def test_this_is_the_quoted_part_of_a_message(user):
    whole = {"message_id": 5, "date": 0, "chat": CHAT, "text": "Lovely to see you.\nBring the forms."}
    quote = {"text": "Bring the forms", "position": 19}
    send(user, text="remind me about this at 5pm", reply_to_message=whole, quote=quote)
    assert user.kept("reminders") == ["Bring the forms"]


def test_this_is_a_message_in_another_chat_rather_than_our_last(user):
    user.ask("todo: unrelated")
    quote = {"text": "Fees are due", "position": 0}
    send(user, text="remind me about this at 5pm", external_reply={"origin": CHANNEL}, quote=quote)
    user.until("2027-03-10T17:00")
    assert user.texts() == ["⏰ Fees are due\nClub: “Fees are due”"]


def test_quoting_one_line_of_our_list_means_that_record(user):
    listing = user.ask("todo: sand the door", "todo: oil the hinge", "my tasks")
    ours = {"message_id": len(user.shown) - 1, "date": 0, "chat": CHAT, "text": listing}
    send(user, text="delete this", reply_to_message=ours, quote={"text": "Oil the hinge", "position": 9})
    assert user.kept("tasks") == ["sand the door"]


@pytest.mark.parametrize(
    ("sent", "place"), [({"location": POINT}, "51.50330, -0.11960"), (VENUE, "Cafe Verde, 4 Elm Row")]
)
def test_a_location_is_the_place_of_the_event_just_spoken_of(user, sent, place):
    user.ask("lunch with Priya tomorrow at 1pm")
    send(user, **sent)
    assert user.kept("events", "location") == [place]


def test_a_venue_by_itself_is_kept_with_its_map(user):
    send(user, **VENUE)
    assert user.kept("notes", "content")[0].startswith(
        "Cafe Verde, 4 Elm Row\nhttps://www.openstreetmap.org/?mlat=51.5"
    )


@pytest.mark.parametrize(
    ("latitude", "longitude", "zone"),
    [(35.68, 139.69, "Asia/Tokyo"), (33.45, -112.07, "America/Phoenix"), (-33.87, 151.21, "Australia/Sydney")],
)
def test_a_location_by_itself_offers_its_zone_and_changes_nothing(user, latitude, longitude, zone):
    send(user, location={"latitude": latitude, "longitude": longitude})
    assert user.buttons[0] == f"Use {zone}"
    assert "Europe/London" in user.ask("/settings")
