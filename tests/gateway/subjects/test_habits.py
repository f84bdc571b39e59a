"""Habits and medication."""

import pytest

from tests.support.user import User

ASKED = "did I take my levothyroxine today?"


@pytest.fixture
def patient():
    user = User("2027-03-08T06:00")
    user.say("remind me every day at 7am to take my levothyroxine")
    return user


def verdict(user, text=ASKED):
    return user.ask(text).partition("\n")[0]


def take(user, *days):
    for day in days:
        user.until(f"2027-03-{day:02}T07:05")
        user.say("took my levothyroxine")


def log(user):
    entries = user.app.direct.run(1, "activities.query", {}).data["items"]
    return [(entry["day"][-2:], entry["outcome"]) for entry in reversed(entries)]


def test_a_dose_taken_early_is_todays_and_its_reminder_does_not_come(patient):
    assert verdict(patient) == "Not yet."
    patient.until("2027-03-08T06:52")
    patient.say("took my levothyroxine")
    patient.until("2027-03-08T12:00")
    assert (verdict(patient), patient.pushed()) == ("Yes, at 06:52.", [])
    patient.until("2027-03-09T06:00")
    assert verdict(patient) == "Not yet."


@pytest.mark.parametrize("text", [ASKED, "have i had my meds", "ugh, not sure. did i take the levo this morning"])
def test_the_answer_offers_done_and_undo_takes_it_back(patient, text):
    patient.until("2027-03-08T09:00")
    assert verdict(patient, text) == "Not yet."
    patient.press("Done")
    assert verdict(patient, text) == "Yes, at 09:00."
    patient.say("undo")
    assert verdict(patient, text) == "Not yet."


def test_a_second_tap_keeps_the_first_time(patient):
    take(patient, 8)
    patient.until("2027-03-08T11:00")
    assert "Already done" in patient.ask("took my levothyroxine")
    assert verdict(patient) == "Yes, at 07:05."


def test_a_dose_that_was_taken_earlier_gets_that_time(patient):
    patient.until("2027-03-08T11:00")
    patient.say("took my levothyroxine at 6:30")
    assert verdict(patient) == "Yes, at 06:30."


def test_an_evening_dose_taken_in_the_morning_is_not_put_down_to_yesterday(user):
    user.say("remind me every day at 8pm to take my statin")
    user.until("2027-03-10T20:00")
    user.press("Done")
    user.until("2027-03-11T09:00")
    user.say("took my statin")
    assert verdict(user, "did I take my statin today") == "Yes, at 09:00."


def test_of_two_doses_a_day_the_open_one_is_named(user):
    user.say("remind me every day at 1pm and 9pm to take my amoxicillin")
    user.until("2027-03-10T13:02")
    user.press("Done")
    assert user.ask("did I take my amoxicillin?").startswith("Yes, at 13:02.\nThe next is at 21:00.")
    user.until("2027-03-10T21:30")
    assert user.ask("did I take my amoxicillin?").startswith(
        "Not the 21:00 one yet.\nAn earlier one was done, at 13:02"
    )


def test_done_skipped_and_missed_are_all_kept_even_through_downtime(patient):
    take(patient, 8)
    patient.down_until("2027-03-10T12:00")
    patient.say("skip the levothyroxine tomorrow")
    take(patient, 12, 13)
    assert log(patient) == [
        *(("08", "done"), ("09", "missed"), ("10", "missed"), ("11", "skipped"), ("12", "done"), ("13", "done"))
    ]
    assert verdict(patient, "how many doses did I miss this week?") == "2 missed (Mon 8 Mar to Sat 13 Mar)."
    assert verdict(patient, "what's my levothyroxine streak") == "2 days in a row."
    patient.until("2027-03-15T09:00")
    assert "🔁 Take my levothyroxine · done 3 of 6 · 1 skipped" in patient.texts("weekly-review")[-1]


def test_the_log_outlasts_a_new_hour_a_new_name_and_the_reminder_itself(patient):
    take(patient, 8)
    patient.ask("move the levothyroxine reminder to 6:30am", "rename the levothyroxine reminder to take my thyroxine")
    assert "Already done" in patient.ask("took my thyroxine")
    assert verdict(patient, "did I take my thyroxine") == "Yes, at 07:05."
    patient.say("delete the thyroxine reminder")
    assert verdict(patient) == "Yes, at 07:05."


def test_a_repeating_task_logs_the_times_that_it_was_left_open(user):
    user.say("todo: water the fern every day at 1pm")
    user.until("2027-03-12T15:00")
    assert verdict(user, "how many times did I miss watering the fern").startswith("2 missed")
    user.say("watered the fern")
    assert log(user) == [("10", "missed"), ("11", "missed"), ("12", "done")]
    user.until("2027-03-13T09:00")
    assert verdict(user, "when did I last water the fern") == "Last done yesterday, Fri 12 Mar, 15:00"


def test_logging_needs_no_reminder(user):
    assert user.ask("ran 5k yesterday") == "Logged: ✅ Ran 5k · yesterday, Tue 9 Mar"
    assert user.ask("went for a run, 30 minutes").endswith("2 days in a row.")
    assert verdict(user, "how many times did I run this week").startswith("Done twice")
    user.ask("ran 3k", "delete it")
    assert log(user) == [("09", "done"), ("10", "done")]


def test_a_log_for_a_weekday_is_for_the_last_one(user):
    user.say("went bouldering monday night")
    assert log(user) == [("08", "done")]


def test_anything_can_be_logged_by_a_tap_and_from_then_on_by_saying_so(user):
    user.say("descaled the kettle")
    user.press("Log it")
    assert user.ask("descaled the kettle again").startswith("Logged")


@pytest.mark.parametrize(
    "text",
    [
        *("ran into Tom", "ran out of milk", "read the contract", "didn't run today", "going to run 5k tomorrow"),
        *("did I run?", "Tom ran 5k", "took the train", "had a great day", "log in to the portal", "run 5k at 6pm"),
        "track the status of my order",
    ],
)
def test_what_is_not_a_log(user, text):
    user.say(text)
    assert log(user) == []


@pytest.mark.parametrize("text", ["did I pay the water bill", "did I buy water", "did I lock the back door"])
def test_a_question_about_something_else_gets_no_habits_answer(user, text):
    user.ask("remind me every day at 1pm to drink water", "remind me every day at 1pm to lock the front door")
    assert "🔁" not in user.ask(text)


def test_a_past_tense_that_is_no_habit_still_ticks_off_each_task_that_it_names(user):
    user.ask("todo: email the plumber", "todo: return the drill", "emailed the plumber and returned the drill")
    assert user.kept("tasks", "status") == ["done", "done"]


@pytest.mark.parametrize(
    "text",
    [
        *("took my vitamins", "took some painkillers", "ordered my levothyroxine", "picked up my levothyroxine"),
        *("bought levothyroxine", "got my levothyroxine"),
    ],
)
def test_another_medicine_or_buying_this_one_is_not_the_dose(patient, text):
    patient.say(text)
    patient.until("2027-03-08T08:00")
    assert (verdict(patient), patient.pushed()) == ("Not yet.", ["2027-03-08T07:00"])


def test_a_kind_of_medicine_means_only_one_of_that_kind(patient):
    take(patient, 8)
    assert "🔁" not in patient.ask("did I take my antibiotics?")
    patient.say("remind me every day at 1pm to take my amoxicillin")
    assert verdict(patient, "did I take my antibiotics?") == "Not yet."


@pytest.mark.parametrize("when", ["at 8am", "this morning"])
def test_the_time_that_is_said_chooses_the_dose(patient, when):
    patient.say("remind me every day at 8am and 8pm to take my metformin")
    patient.until("2027-03-08T18:00")
    patient.say(f"I took my metformin {when}")
    patient.until("2027-03-08T21:00")
    assert verdict(patient, "did I take my metformin?") == "Not the 20:00 one yet."


def test_a_daily_task_done_in_the_morning_is_todays_and_only_once(user):
    user.say("todo: take my statin every day at 1pm")
    user.until("2027-03-11T07:30")
    user.say("took my statin")
    user.until("2027-03-11T14:00")
    assert "Already done" in user.ask("took my statin")
    assert (log(user), user.kept("tasks", "due")) == ([("10", "missed"), ("11", "done")], ["2027-03-12T13:00"])


def test_a_weekly_dose_is_never_not_yet_on_its_other_days(user):
    user.say("remind me every wednesday at 1pm to take my methotrexate")
    user.until("2027-03-10T13:00")
    user.press("Done")
    user.until("2027-03-11T09:00")
    assert verdict(user, "did I take my methotrexate?") == "No, and none is due today."


def test_just_after_midnight_tonights_dose_is_the_last_one(user):
    user.say("remind me every day at 11pm to take my sertraline")
    user.until("2027-03-10T23:02")
    user.press("Done")
    user.until("2027-03-11T00:15")
    assert verdict(user, "did I take my sertraline tonight?") == "Yes, yesterday, Wed 10 Mar, 23:02."
    assert "Already done" in user.ask("took my sertraline")


def test_a_daily_task_moved_to_tomorrow_has_missed_today(user):
    user.say("todo: take statin every day at 1pm")
    user.until("2027-03-10T20:00")
    user.say("wrap up my day")
    user.press("Move it to tomorrow")
    assert log(user) == [("10", "missed")]


def test_todays_dose_can_be_skipped_after_it_has_gone_off(patient):
    patient.until("2027-03-08T09:00")
    patient.ask("what's on?", "skip today's levothyroxine")
    assert log(patient) == [("08", "skipped")]
