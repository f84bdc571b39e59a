"""Messages that the tagger cuts badly, or takes for more than they are."""

import pytest


@pytest.mark.parametrize(
    ("text", "title"),
    [("flight to New York Sunday 8am", "flight to New York"), ("Flight from Leeds Friday 6pm", "Flight from Leeds")],
)
def test_a_journey_keeps_its_whole_place_and_its_direction(user, text, title):
    user.say(text)
    assert user.kept("events") == [title]


@pytest.mark.parametrize(
    ("change", "start", "end"),
    [
        ("the surveyor can't get there till 12 on thursday now", "12:00", "13:00"),
        ("Can we make it for 3 hours instead?", "10:00", "13:00"),
        ("Have this run until 1730.", "10:00", "17:30"),
        ("ugh I really don't want to see the surveyor on thursday", "10:00", "11:00"),
    ],
)
def test_a_start_an_end_a_length_and_a_grumble_are_told_apart(user, change, start, end):
    user.ask("surveyor visit Thursday 10am", change)
    assert user.kept("events", "start", "end") == [(f"2027-03-11T{start}", f"2027-03-11T{end}")]


def test_a_request_to_swap_is_no_new_name(user):
    user.ask("schedule Chen job Friday 1pm", "swap Rossi and Chen around")
    assert user.kept("events") == ["Chen job"]


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("bought all the shopping", ["done", "done", "done", "todo"]),
        ("I got the oats and the soap but they had no jam", ["done", "done", "todo", "todo"]),
    ],
)
def test_what_was_bought_is_ticked_off_and_nothing_else(user, text, statuses):
    user.ask("add oats, soap, jam to my shopping list", "todo: revise optics", text)
    assert user.kept("tasks", "status") == statuses


def test_hours_from_one_day_to_another_come_on_each(user):
    user.say("Remind me to turn the cheese at 9am and 6pm from tomorrow until Saturday")
    user.until("2027-03-15T12:00")
    assert len(user.texts()) == 6


def test_the_day_is_today(user):
    assert "Haircut" in user.ask("haircut today 4pm", "what is my plan for the day")


def test_whose_it_is_stays_in_the_title(user):
    user.say("Isla dentist appointment on 16 March at 4pm")
    assert user.kept("events") == ["Isla dentist appointment"]


def test_one_more_of_a_thing_does_not_move_the_first(user):
    user.ask("Put in calendar coal delivery Friday 10 am", "One more coal delivery is coming Saturday 10 am")
    assert sorted(user.kept("events", "start")) == ["2027-03-12T10:00", "2027-03-13T10:00"]


def test_the_reason_for_a_skip_is_no_new_name(user):
    user.ask("Remind me every Friday at 6pm to put the bins out.", "Not this week, my neighbour is kindly doing them.")
    assert user.kept("reminders", "title", "due") == [("put the bins out", "2027-03-19T18:00")]


def test_a_weekday_and_its_date_are_one_day(user):
    user.say("Camp starts on Monday, August 2nd.")
    assert user.kept("events", "start") == ["2027-08-02"]
