"""Two edits of one record, from the page, a program or chat."""

import html

import pytest

from tests.support.web import filled_form

FIRST = {"id": 1}


@pytest.mark.parametrize("elsewhere", ["tab", "chat"])
def test_the_later_save_of_a_note_is_told_of_the_conflict_and_keeps_its_text(user, channels, elsewhere):
    user.say("note: packing list")
    form = channels.form("note", id=1)
    if elsewhere == "tab":
        channels.submit("note", FIRST, content="packing list\nsun cream")
    else:
        user.say("add sun cream to the packing list note")
    refused = channels.browser.post("/note", data={**form, "content": "packing list\r\npassports"})
    assert (refused.status_code, user.kept("notes", "content")) == (409, ["packing list\nsun cream"])
    assert "packing list\nsun cream" in html.unescape(refused.text)
    channels.browser.post("/note", data=filled_form(refused.text)).raise_for_status()
    assert user.kept("notes", "content") == ["packing list\npassports"]


def test_changes_to_different_fields_are_no_conflict(user, channels):
    user.say("note: packing list")
    form = channels.form("note", id=1)
    user.say("pin it")
    channels.browser.post("/note", data={**form, "content": "what to pack"}).raise_for_status()
    assert user.kept("notes", "title", "pinned") == [("what to pack", True)]


@pytest.mark.parametrize(
    ("noun", "text"),
    [
        ("reminder", "remind me to stretch tomorrow at 9am"),
        ("task", "add task file the report tomorrow at 9am"),
        ("event", "add dentist to my calendar tomorrow at 9am"),
    ],
)
def test_saving_twice_is_no_conflict(user, channels, noun, text):
    user.say(text)
    form = {**channels.form(noun, id=1), "time": "11:30"}
    channels.browser.post(f"/{noun}", data=form).raise_for_status()
    saved = user.records()
    channels.browser.post(f"/{noun}", data=form).raise_for_status()
    assert (channels.form(noun, id=1)["time"], user.records()) == ("11:30", saved)


def test_a_program_can_ask_for_the_same_check(user, channels):
    note = channels.post("notes/upsert", content="first")
    channels.post("notes/upsert", id=1, content="second", expected={"content": note["content"]})
    status, detail = channels.refusal("notes/upsert", id=1, content="third", expected=note)
    assert (status, "content" in detail, user.kept("notes", "content")) == (409, True, ["second"])
    assert channels.refusal("notes/upsert", id=1, content="third", expected={"colour": "red"})[0] == 422
