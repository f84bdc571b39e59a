"""Questions, edits, undo, and what happens when a turn goes wrong."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import gateway
from bot.subjects import registry
from store.messages.model import Incoming
from store.queues import inbox


def test_a_question_survives_a_restart_and_another_request(user):
    assert user.ask("remind me to buy milk").startswith("When")
    user.down_until("2027-03-10T12:30")
    user.ask("what's on tomorrow?", "5pm")
    assert user.kept("reminders", "title", "due") == [("buy milk", "2027-03-10T17:00")]


def test_never_mind_drops_the_question_and_its_buttons(user):
    user.ask("remind me to buy milk", "never mind", "5pm")
    assert "answered already" in user.tap("In 1 hour")
    assert user.kept("reminders") == []


def test_a_question_can_be_answered_by_button_once(user):
    user.say("remind me to buy milk")
    user.press("make it a task")
    user.press("In 1 hour")
    assert (user.kept("tasks"), user.kept("reminders")) == (["buy milk"], [])


def test_editing_a_message_moves_the_same_reminder(user):
    user.say("remind me at 5pm to call Sam")
    (first_id,) = user.kept("reminders", "id")
    user.edit("remind me at 6pm to call Sam")
    user.edit("remind me at 6pm to call Sam and Jo")
    assert user.kept("reminders", "id", "title", "due") == [(first_id, "call Sam and Jo", "2027-03-10T18:00")]
    assert user.edit("remind me at 6pm to call Sam and Jo").message is None


def test_undo_goes_back_a_turn_at_a_time(user):
    user.ask("todo: one", "todo: two", "/tasks", "delete task one", "undo")
    assert user.kept("tasks") == ["one", "two"]
    user.ask("undo", "undo")
    assert user.kept("tasks") == []
    assert user.ask("undo") == "There is nothing to undo."


def test_undo_asks_first_if_the_record_has_changed_since(user):
    (old_undo,) = user.say("todo: draft the report").message.buttons
    user.say("rename it to send the report")
    assert "Undo anyway?" in user.take(Incoming(kind="press", text=old_undo.token, sent_at=user.now)).message.text
    assert user.kept("tasks") == ["send the report"]
    user.press("Undo anyway")
    assert user.kept("tasks") == []


def test_several_matches_get_a_choice_and_deleting_all_asks_first(user):
    user.ask("todo: call the bank", "todo: call the vet", "mark call as done")
    assert user.kept("tasks", "status") == ["todo", "todo"]
    user.press("vet")
    assert user.kept("tasks", "status") == ["todo", "done"]
    user.say("delete all my tasks")
    assert len(user.kept("tasks")) == 2
    user.press("Delete")
    assert user.kept("tasks") == ["call the vet"]


@pytest.mark.parametrize(
    "text",
    [
        *("", "🙂", "asdf qwer", "/nonsense", "I'm in a meeting", "I'm in bed", "I'm in Chinatown", "did I add milk?"),
        *("don't remind me to call Sam at 5", "remind me what I said about Sam", "remind me on 31 February to pay"),
        "todo: " + "x" * 20_000,
    ],
    ids=lambda text: text[:30],
)
def test_these_get_an_answer_and_write_nothing(user, text):
    assert user.ask(text)
    assert user.ask("undo") == "There is nothing to undo."


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("I'm in Mumbai", "Asia/Kolkata"),
        ("in San Francisco now", "America/Los_Angeles"),
        ("just landed in são paulo", "America/Sao_Paulo"),
        ("I'm in Portland, Maine", "America/New_York"),
        ("I'm in DC", "America/New_York"),
        ("set my timezone to UTC+2", "Etc/GMT-2"),
    ],
)
def test_the_zone_is_set_in_words(user, text, zone):
    assert f"now {zone}," in user.ask(text)


def test_a_small_namesake_nearby_does_not_hide_the_great_city(user):
    assert "now Europe/London" in user.ask("I'm in Toronto", "I'm in London")


def test_a_country_of_several_zones_gets_a_question(user):
    assert "Which city" in user.ask("I'm in Australia")
    assert "Australia/Perth" in user.ask("Perth")


def test_a_forward_is_never_a_command(user):
    user.say("todo: keep me")
    user.forward("delete the keep me task")
    assert user.kept("tasks") == ["keep me"]


def test_a_turn_that_raises_saves_nothing_is_kept_and_blocks_nothing(user, monkeypatch):
    real = registry().actions["tasks.create"]

    def save_and_fail(call, given):
        real.handler(call, given)
        raise RuntimeError("a bug")

    with monkeypatch.context() as patch:
        patch.setitem(registry().actions, real.name, replace(real, handler=save_and_fail))
        assert "nothing was saved" in user.ask("todo: doomed")
    user.say("todo: fine")
    assert user.kept("tasks") == ["fine"]
    with user.app.reading(user.app.owner_id) as scope:
        assert inbox.failures(scope) == [(1, "RuntimeError('a bug')")]


def test_a_users_messages_are_taken_in_order_and_only_by_their_own_channel(user):
    gate = user.app.gateway
    for key in ("1", "2", "1"):
        with user.app.writing(user.app.owner_id) as scope:
            inbox.add(scope, "telegram", Incoming(text=f"todo: errand {key}", sent_at=user.now), key=key)
    assert gate.claim("terminal") is None
    first = gate.claim("telegram")
    assert gate.claim("telegram") is None
    gate.handle(first)
    gate.handle(first)
    gate.handle(gate.claim("telegram"))
    assert gate.claim("telegram") is None
    assert user.kept("tasks") == ["errand 1", "errand 2"]


def test_every_action_that_the_source_names_exists():
    root = Path(gateway.__file__).parent.parent
    source = "".join(
        path.read_text("utf-8") for name in ("gateway", "routines") for path in (root / name).rglob("*.py")
    )
    named = set(re.findall(r'(?:Offer\(f?"[^"]*", |Intent\()"(\w+\.\w+)"', source))
    assert len(named) > 10
    assert named <= set(registry().actions)


def test_an_edit_means_what_the_message_meant_when_it_was_sent(user):
    user.ask("todo: buy milk", "delete it", "todo: renew passport")
    assert user.edit("delete it.", which=1).message is None
    user.edit("mark it done", which=1)
    assert user.kept("tasks", "title", "status") == [("buy milk", "done"), ("renew passport", "todo")]


@pytest.mark.parametrize("answer", [lambda user: user.press("Tomorrow"), lambda user: user.say("5pm")])
def test_an_edit_finds_what_came_of_the_messages_question(user, answer):
    user.say("remind me to pay rent")
    answer(user)
    user.edit("remind me to pay rent tomorrow at 6pm", which=0)
    user.edit("remind me to pay the rent", which=0)
    assert user.kept("reminders", "title", "due") == [("pay the rent", "2027-03-11T18:00")]


def test_an_edit_replaces_all_that_the_message_made(user):
    user.say("remind me at 5pm and 9pm to take pills")
    user.edit("remind me at 6pm to take pills")
    assert user.kept("reminders", "due") == ["2027-03-10T18:00"]
    user.edit("todo: take pills")
    assert (user.kept("reminders"), user.kept("tasks")) == ([], ["take pills"])


def test_hours_later_it_needs_a_tap(user):
    user.say("todo: buy milk")
    user.until("2027-03-10T15:00")
    user.say("delete it")
    assert user.kept("tasks") == ["buy milk"]
    user.say("yes")
    assert user.kept("tasks") == []


def test_a_removal_that_is_only_implied_takes_a_tap(user):
    user.ask("add milk to my shopping list", "the milk is off")
    assert user.kept("tasks") == ["milk"]
    user.say("yes")
    assert user.kept("tasks") == []


def test_a_removal_that_is_asked_for_amid_other_words_is_done(user):
    user.say("put pottery in my calendar on friday at 6pm")
    turn = user.say("I don't want to go to pottery after all so could you remove that")
    assert (turn.route, turn.effect, user.kept("events")) == ("personal_assistant", "write", [])


@pytest.mark.parametrize(
    ("text", "route", "effect"),
    [
        ("has the landlord written back yet?", "email", "read"),
        ("tell Fiona by email that Thursday works", "email", "write"),
        ("is there anything in my Outlook calendar on friday", "workspace", "read"),
        ("share the budget sheet in Google Drive with Ana", "workspace", "write"),
    ],
)
def test_mail_and_workspace_requests_get_their_route_and_a_word_on_connecting(user, text, route, effect):
    turn = user.say(text)
    assert (turn.route, turn.effect) == (route, effect)
    assert "secondbrain connect" in turn.message.text


def test_too_many_requests_are_refused_whole(user):
    assert "up to 20" in user.ask("\n".join(f"todo: errand {number}" for number in range(25)))
    assert user.kept("tasks") == []


@pytest.mark.parametrize(
    ("request_", "kind", "field"),
    [("Create a event for today at 6pm", "events", "start"), ("remind me today at 6pm", "reminders", "due")],
)
def test_a_time_that_is_corrected_while_we_wait_for_a_title_is_no_title(user, request_, kind, field):
    user.ask(request_, "No make it 5pm", "piano practice")
    assert user.kept(kind, "title", field) == [("piano practice", "2027-03-10T17:00")]
