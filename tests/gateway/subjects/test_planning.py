"""What to do now, a plan for the day, estimates and subtasks."""

import pytest


@pytest.fixture
def busy(user):
    user.ask("todo: write the report by tomorrow, takes 3 hours", "todo: ring the vet ~10m", "add milk to groceries")
    user.ask("todo: tidy the shed", "dentist today at 1pm")
    return user


def test_now_is_what_fits_before_the_next_event(busy):
    assert busy.ask("what should I do now?").split("\n") == [
        *("Do this now", "☐ Ring the vet · no deadline · takes 10 minutes", "Then", "☐ Tidy the shed · no deadline"),
        *("More pressing, but it won't fit", "☐ Write the report · due tomorrow, Thu 11 Mar · takes 3 hours"),
        "You have 1 hour until “Dentist” at 13:00.",
    ]


def test_most_urgent_ignores_the_gap(busy):
    assert busy.ask("what's most urgent").split("\n")[1].startswith("☐ Write the report · due tomorrow")


def test_a_plan_blocks_time_only_on_a_tap_and_the_blocks_make_no_noise(busy):
    assert busy.ask("plan my day").split("\n")[1:-1] == [
        "12:00–12:10 ☐ Ring the vet · no deadline",
        "12:10–12:40 ☐ Tidy the shed · no deadline",
        "13:00–14:00 📅 Dentist",
        "14:00–17:00 ☐ Write the report · due tomorrow, Thu 11 Mar",
    ]
    assert busy.kept("events") == ["dentist"]
    busy.say("mark tidy the shed as done")
    assert busy.tap("Block this time").endswith("I left out what is done, past or now taken.")
    assert busy.kept("events") == ["dentist", "Focus: write the report", "Focus: ring the vet"]
    busy.until("2027-03-10T21:00")
    assert [notice["title"] for notice in busy.notices] == ["dentist"]


@pytest.mark.parametrize(
    "text", ["schedule tomorrow 3pm dentist", "what's the plan for today", "what should I do on Saturday"]
)
def test_what_is_not_a_request_for_advice(busy, text):
    assert not busy.ask(text).startswith(("A plan", "Do this"))


@pytest.mark.parametrize(
    "text",
    ["todo: fix the gate ~1h", "add task fix the gate, 1h, by friday", "need to fix the gate, should take an hour"],
)
def test_a_new_task_keeps_its_estimate(user, text):
    user.say(text)
    assert user.kept("tasks", "title", "estimate_minutes") == [("fix the gate", 60)]


def test_an_estimate_for_an_event_or_a_reminder_is_not_a_tasks(user):
    user.ask("dentist friday at 3pm, takes 30 minutes", "remind me to stretch, 20 minutes")
    assert user.kept("tasks") == []


@pytest.fixture
def moving(user):
    user.ask("todo: move house by friday", "todo: pay rent", "steps for move house: get boxes, book the van")
    return user


def test_subtasks_are_listed_under_their_task_and_suggested_in_its_place(moving):
    listed = moving.ask("my tasks").split("\n")[1:]
    assert listed == ["☐ Move house · due Fri 12 Mar", "↳ ☐ Get boxes", "↳ ☐ Book the van", "☐ Pay rent"]
    assert "☐ Get boxes · next step of “move house” · due Fri 12 Mar" in moving.ask("what should I do now")


def test_the_last_subtask_offers_to_finish_its_task(moving):
    assert moving.ask("mark get boxes as done").endswith("Next step: Book the van")
    assert moving.tap("✓ Book").endswith("That was the last step of “move house”.")
    assert moving.tap("✓ Move") == "✅ Done: Move house"


@pytest.mark.parametrize("words", ["delete move house", "mark move house as done"])
def test_subtasks_go_with_their_task_and_come_back_with_it(moving, words):
    before = moving.records()
    moving.say(words)
    assert [title for title, status in moving.kept("tasks", "title", "status") if status != "done"] == ["pay rent"]
    moving.say("undo")
    assert moving.records() == before


def test_the_subtasks_of_a_repeating_task_open_again(user):
    user.ask("todo: clean the flat every saturday", "steps for clean the flat: hoover, mop", "mark hoover as done")
    user.say("mark clean the flat as done")
    assert user.kept("tasks", "status") == ["todo"] * 3


def test_words_for_subtasks_of_no_known_task_are_read_as_they_would_be_without(user):
    assert "ring the van firm" in user.ask("for the move I need to get boxes and ring the van firm").lower()


def test_an_estimate_just_after_an_event_is_its_length(user):
    user.ask("dentist tomorrow at 3", "that will only take 20 minutes")
    assert user.kept("events", "end") == ["2027-03-11T15:20"]


def test_a_subtask_has_none_of_its_own(moving):
    assert "is a subtask itself" in moving.ask("steps for get boxes: ask the shop")


@pytest.mark.parametrize(
    "note",
    [
        "garden jobs\nmow the lawn\nfix the gate by Friday",
        "Garden jobs:\n- mow the lawn\n- [x] buy seeds\n- fix the gate by Friday",
        "garden jobs: mow the lawn, fix the gate by Friday",
    ],
)
def test_a_notes_lines_become_tasks(user, note):
    user.ask(f"note: {note}", "turn the garden note into tasks")
    assert user.kept("tasks", "title", "due") == [("mow the lawn", None), ("fix the gate", "2027-03-12")]
    assert len(user.kept("notes")) == 1
