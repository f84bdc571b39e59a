"""Reminders go out once and on time, whatever happens in between."""

import pytest

from tests.support.user import User


def test_after_downtime_it_comes_once_marked_late_with_its_own_time():
    user = User("2027-03-10T08:00")
    user.say("remind me at 9am to post the form")
    user.until("2027-03-10T08:55")
    user.down_until("2027-03-10T11:30")
    user.down_until("2027-03-10T11:40")
    assert user.pushed() == ["2027-03-10T11:30"]
    assert user.texts() == ["⏰ Post the form\nLate: this was for today, Wed 10 Mar, 09:00."]


def test_a_series_makes_one_catch_up_and_carries_on():
    user = User("2027-03-10T07:30")
    user.say("remind me every hour round the clock to drink water")
    user.down_until("2027-03-10T22:00")
    user.until("2027-03-10T22:45")
    assert user.pushed() == ["2027-03-10T22:00", "2027-03-10T22:30"]
    assert "Missed 13 earlier ones" in user.texts()[0]


def test_an_outage_of_days_does_not_put_a_reminder_out_of_date(user):
    user.ask("remind me at 1pm to post the form", "remind me every day at 2pm to stretch")
    user.set_reachable(False)
    user.until("2027-03-11T15:00")
    assert user.notices == []
    user.set_reachable(True)
    assert [text.partition("\n")[0] for text in user.texts()] == ["⏰ Post the form", "⏰ Stretch"]
    assert "Late: this was for yesterday, Wed 10 Mar, 13:00." in user.texts()[0]


def test_done_and_snooze_touch_only_their_own_occurrence():
    user = User("2027-04-05T07:30")
    user.say("remind me every day at 8am to take tablets")
    user.until("2027-04-05T08:00")
    assert user.tap("Done") == "✅ Done: Take tablets\nNext: tomorrow, Tue 6 Apr, 08:00"
    user.until("2027-04-06T08:00")
    user.press("Snooze")
    user.until("2027-04-07T09:00")
    assert user.pushed() == ["2027-04-05T08:00", "2027-04-06T08:00", "2027-04-06T08:10", "2027-04-07T08:00"]


def test_stop_this_ends_the_series_replied_to_and_undo_brings_it_back(user):
    user.ask("remind me every day at 1pm to take tablets", "remind me every day at 2pm to stretch")
    user.until("2027-03-10T14:00")
    assert user.reply("stop this", to=-2).message.text == "🛑 Stopped: Take tablets · every day"
    user.until("2027-03-11T13:30")
    user.say("undo")
    user.until("2027-03-12T13:30")
    assert [notice["at"][:16] for notice in user.notices if notice["title"] == "take tablets"] == [
        "2027-03-10T13:00",
        "2027-03-12T13:00",
    ]


def test_skipping_one_leaves_the_rest(user):
    user.ask("remind me every day at 8am to walk the dog", "skip the dog on friday")
    user.until("2027-03-13T09:00")
    assert user.pushed() == ["2027-03-11T08:00", "2027-03-13T08:00"]


def test_a_reminder_cancelled_during_an_outage_is_not_sent(user):
    user.say("remind me at 1pm to post the form")
    user.set_reachable(False)
    user.until("2027-03-10T13:05")
    user.say("cancel the form reminder")
    user.set_reachable(True)
    assert user.notices == []


def test_a_time_that_has_passed_gets_a_question():
    user = User("2027-03-10T15:00")
    assert "has passed" in user.ask("remind me today at 9am to post the form")
    assert user.kept("reminders") == []
    user.say("4pm")
    assert user.kept("reminders", "title", "due") == [("post the form", "2027-03-10T16:00")]


def test_the_users_zone_counts_and_not_the_hosts():
    user = User(zone="Asia/Kolkata")
    user.say("remind me every day at 8am to stretch")
    user.until("2027-03-11T12:00")
    assert [notice["at"] for notice in user.notices if notice["source"] == "reminder"] == ["2027-03-11T08:00:00+05:30"]


@pytest.mark.parametrize(
    ("clock", "start", "expected"),
    [
        ("00:00", "2027-03-26", ["03-27T00:00", "03-28T00:00", "03-29T00:00"]),
        ("2:30am", "2027-03-26", ["03-27T02:30", "03-28T03:30", "03-29T02:30"]),
        ("08:00", "2027-03-26", ["03-27T08:00", "03-28T08:00", "03-29T08:00"]),
        ("00:00", "2027-10-29", ["10-30T00:00", "10-31T00:00", "11-01T00:00"]),
        ("2:30am", "2027-10-29", ["10-30T02:30", "10-31T02:30", "11-01T02:30"]),
        ("08:00", "2027-10-29", ["10-30T08:00", "10-31T08:00", "11-01T08:00"]),
    ],
)
def test_once_a_day_across_both_clock_changes(clock, start, expected):
    user = User(f"{start}T12:00", "Europe/Berlin")
    user.say(f"remind me every day at {clock} to check the kiln")
    user.until(f"2027-{expected[-1][:5]}T12:00")
    assert [at[5:] for at in user.pushed()] == expected


def test_in_two_hours_is_elapsed_time_across_a_clock_change():
    user = User("2027-10-31T01:30", "Europe/Berlin")
    user.say("remind me in 2 hours to check the kiln")
    user.until("2027-10-31T05:00")
    assert [notice["at"] for notice in user.notices] == ["2027-10-31T02:30:00+01:00"]


def test_the_30th_falls_on_the_last_day_of_february():
    user = User("2027-01-20T12:00")
    user.say("remind me on the 30th of every month to pay the loan")
    for day in ("01-30", "02-28", "03-01", "03-30"):
        user.down_until(f"2027-{day}T08:59")
        user.until(f"2027-{day}T09:01")
    assert user.pushed() == ["2027-01-30T09:00", "2027-02-28T09:00", "2027-03-30T09:00"]
    assert user.kept("reminders", "rrule") == ["FREQ=MONTHLY;BYMONTHDAY=30"]


def test_a_day_with_no_time_is_nine_in_the_morning_and_says_so(user):
    assert user.ask("remind me on friday to return the drill") == "⏰ Return the drill · Fri 12 Mar, 09:00"


def test_repeats_follow_the_user_to_a_new_zone_and_a_countdown_does_not(user):
    user.ask("remind me every day at 8am to stretch", "remind me in 3 hours to check in")
    assert "Stretch · every day · next tomorrow, Thu 11 Mar, 08:00" in user.ask("I'm in New York now")
    user.until("2027-03-11T14:00")
    assert user.pushed() == ["2027-03-10T15:00", "2027-03-11T13:00"]
    user.say("undo")
    assert user.kept("reminders", "due") == ["2027-03-12T08:00"]


def test_after_more_than_a_day_off_it_warns_once_of_what_telegram_drops(user):
    user.down_until("2027-03-11T11:00")
    assert user.texts("system") == []
    user.down_until("2027-03-13T11:00")
    user.down_until("2027-03-13T12:00")
    (warning,) = user.texts("system")
    assert "24 hours" in warning
    assert "Thu 11 Mar, 11:00" in warning


def test_done_by_name_is_for_the_last_that_went_off_however_long_ago(user):
    user.say("remind me on the 11th of every month to pay rent")
    user.down_until("2027-03-14T10:00")
    user.say("mark pay rent as done")
    assert "Already done" in user.ask("mark pay rent as done")
    assert user.kept("reminders", "due") == ["2027-04-11T09:00"]


def test_done_shortly_before_one_goes_off_is_for_that_one(user):
    user.say("remind me every day at 1pm to take tablets")
    user.until("2027-03-11T12:30")
    user.say("tablets done")
    assert user.kept("reminders", "due") == ["2027-03-12T13:00"]


def test_moving_a_series_keeps_its_skips_and_naming_a_day_moves_only_that_one(user):
    user.ask("remind me every day at 11am to take tablets", "skip tablets on friday", "move tablets to 10am")
    user.say("move it to 3pm tomorrow")
    user.until("2027-03-13T12:00")
    assert user.pushed() == ["2027-03-11T15:00", "2027-03-13T10:00"]


def test_nagging_goes_on_until_done(user):
    user.say("remind me at 1pm to call the clinic and nag me every 20 minutes until it's done")
    user.until("2027-03-10T13:45")
    user.say("done")
    user.until("2027-03-10T16:00")
    assert [at[11:] for at in user.pushed()] == ["13:00", "13:20", "13:40"]


def test_one_that_is_moved_while_it_waits_out_an_outage_is_not_sent_for_its_old_time(user):
    user.say("remind me at 1pm to post the form")
    user.set_reachable(False)
    user.until("2027-03-10T13:05")
    user.say("move the form reminder to 5pm")
    user.set_reachable(True)
    user.until("2027-03-10T18:00")
    assert user.pushed() == ["2027-03-10T17:00"]


def test_undoing_a_move_does_not_send_it_again(user):
    user.ask("remind me at 1pm to post the form", "move it to 2pm")
    user.until("2027-03-10T14:05")
    user.say("undo")
    assert user.pushed() == ["2027-03-10T14:00"]


def test_flying_east_past_a_reminder_sends_it_at_once(user):
    user.ask("remind me every day at 1pm to take tablets", "I'm in Mumbai")
    user.until("2027-03-11T12:00")
    assert user.pushed() == ["2027-03-10T12:00", "2027-03-11T07:30"]
