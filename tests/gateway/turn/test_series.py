"""Repeats as they are asked for and changed in chat, judged by when they fire."""

import re

import pytest


def fired(user, until):
    user.until(f"2027-{until}")
    return [moment[5:] for moment in user.pushed()]


def test_a_new_hour_for_some_days_leaves_the_others(user):
    user.ask("remind me every day at 6:45am to take my iron", "change my iron to 7:30 at weekends")
    assert fired(user, "03-15T12:00") == ["03-11T06:45", "03-12T06:45", "03-13T07:30", "03-14T07:30", "03-15T06:45"]


@pytest.mark.parametrize(
    ("change", "days"),
    [
        ("add saturdays to that too", ["03-11", "03-13", "03-15", "03-18"]),
        ("change the Thursday update to Fridays from now on", ["03-12", "03-15"]),
        ("move the Thursday update to Friday from now on", ["03-12", "03-15"]),
        ("drop Mondays from the update reminder", ["03-11", "03-18"]),
        ("skip the update on monday", ["03-11", "03-18"]),
        ("pause the update until 17 March", ["03-18"]),
    ],
)
def test_a_change_to_some_days_leaves_the_rest_of_the_series(user, change, days):
    user.ask("remind me every Monday and Thursday at 5pm to send the update", change)
    assert fired(user, "03-18T18:00") == [f"{day}T17:00" for day in days]


def test_an_added_day_with_a_bare_hour_is_in_the_series_own_half_of_the_day(user):
    user.ask("yoga every tuesday 6pm", "add thursdays at 7 too")
    assert sorted(user.kept("events", "start")) == ["2027-03-11T19:00", "2027-03-16T18:00"]


def test_this_week_changes_one_time_though_that_hour_has_passed_today(user):
    assert "Sat 13 Mar, 10:00–11:00 (this one only)" in user.ask("judo every Saturday 9am", "judo is at 10 this week")
    assert "09:00" in user.ask("what's on 20 March?")


def test_a_course_ends_after_its_last_day(user):
    user.say("remind me to use the drops 3 times a day for 2 days, 8am 2pm and 8pm, starting tomorrow")
    assert fired(user, "03-15T12:00") == [f"03-{day}T{hour}:00" for day in (11, 12) for hour in ("08", "14", "20")]


def test_days_may_have_different_hours(user):
    user.say("remind me weekdays at 7am and weekends at 9am to walk Rolo")
    assert fired(user, "03-13T12:00") == ["03-11T07:00", "03-12T07:00", "03-13T09:00"]


def test_a_window_begins_afresh_each_day(user):
    user.say("remind me every 45 minutes between 13 and 15 to stand")
    assert fired(user, "03-11T16:00") == [f"03-{day}T{at}" for day in (10, 11) for at in ("13:00", "13:45", "14:30")]


def test_a_short_repeat_keeps_out_of_quiet_hours_until_a_tap_adds_the_night(user):
    assert "quiet hours" in user.ask("remind me every 2 hours to drink")
    assert fired(user, "03-11T08:00") == [f"03-10T{hour}:00" for hour in (14, 16, 18, 20)] + ["03-11T08:00"]
    user.press("night")
    assert "03-12T02:00" in fired(user, "03-12T03:00")


@pytest.mark.parametrize("words", ["every 6 hours", "every 2 hours round the clock"])
def test_a_long_repeat_or_one_asked_for_overnight_runs_in_the_night(user, words):
    assert "quiet hours" not in user.ask(f"remind me {words} to take a dose")
    assert "03-11T00:00" in fired(user, "03-11T01:00")


def test_a_task_can_repeat_from_when_it_is_done(user):
    user.say("todo: water the ferns every! 3 days")
    user.until("2027-03-15T10:00")
    user.say("mark the ferns done")
    assert user.kept("tasks", "due") == ["2027-03-18"]


def test_an_event_has_just_the_alerts_that_are_asked_for(user):
    user.say("optician on 12 March at 3pm, alert me 1 day before and 45 minutes before")
    user.until("2027-03-12T16:00")
    assert (user.pushed(), user.pushed("alert")) == (["2027-03-11T15:00"], ["2027-03-12T14:15"])


def test_the_receipt_of_an_intricate_repeat_shows_its_next_three_times(user):
    reply = user.ask("remind me on the last working day of each month at 4pm to invoice")
    assert reply.endswith("Next: Wed 31 Mar 16:00, Fri 30 Apr 16:00, Mon 31 May 16:00")
    assert "Next:" not in user.ask("remind me every day at 4pm to stretch")


@pytest.mark.parametrize("words", ["every full moon", "at 9pm every full moon", "every 3 working days"])
def test_a_repeat_that_we_cannot_follow_is_named_and_not_bent(user, words):
    assert re.search("I (can.t|couldn.t place)", user.ask(f"remind me {words} to check the traps"))
    assert user.kept("reminders") == []


DAILY, TWICE = "remind me every day at 7am to take my iron", "remind me every day at 8am and 8pm to take my iron"


@pytest.mark.parametrize(
    ("messages", "hours"),
    [
        (["pause my iron tomorrow"], "- 7 7 7 7 7"),
        (["pause my iron this weekend"], "7 7 - - 7 7"),
        (["pause my iron for 2 days"], "- - 7 7 7 7"),
        (["pause my iron", "resume my iron on Monday"], "- - - - 7 7"),
        (["pause my iron until 20 March", "pause my iron until 14 March"], "- - - 7 7 7"),
        (["pause my iron until Saturday", "skip my iron on Monday", "resume my iron"], "7 7 7 7 - 7"),
        (["stop my iron reminder at weekends"], "7 7 - - 7 7"),
        (["change my iron to weekdays only"], "7 7 - - 7 7"),
        (["stop my iron reminder from Monday"], "7 7 7 7 - -"),
        (["change my iron to 9am from Monday"], "7 7 7 7 9 9"),
        (["change my iron to every day at 9am from Monday"], "7 7 7 7 9 9"),
        (["change my iron to 9am until Sunday"], "9 9 9 9 7 7"),
        (["change my iron to 9am this weekend"], "7 7 9 9 7 7"),
        (["move Saturday's iron to 10am", "pause my iron until Friday"], "- 7 10 7 7 7"),
        (["move tomorrow's iron to 10am", "move tomorrow's iron to 11am"], "11 7 7 7 7 7"),
        (["move tomorrow's iron to 10am", "skip my iron tomorrow"], "- 7 7 7 7 7"),
        (["move tomorrow's iron to 10am", "change my iron to 6am every day"], "6 6 6 6 6 6"),
        (["move tomorrow's iron to 10am", "pause my iron", "resume my iron"], "7 7 7 7 7 7"),
        (["move Saturday's iron to 10am", "stop my iron reminder after Friday"], "7 7 - - - -"),
        (["skip my iron on Saturday", "change my iron to 9am at weekends"], "7 7 - 9 7 7"),
        (["pause my iron", "change my iron to 9am at weekends"], "- - - - - -"),
        (["change my iron to 9am at weekends", "change my iron to 10am at weekends"], "7 7 10 10 7 7"),
        (["change my iron to 9am at weekends", "pause my iron"], "- - - - - -"),
    ],
)
def test_changes_in_a_row_lose_and_double_no_time(user, messages, hours):
    """The hours are those of Thursday to Tuesday."""
    user.ask(DAILY, *messages)
    wanted = [f"03-{day}T{int(hour):02}:00" for day, hour in enumerate(hours.split(), 11) if hour != "-"]
    assert fired(user, "03-16T12:00") == wanted


@pytest.mark.parametrize(
    ("change", "times"),
    [
        ("change the 8pm iron to 9pm every day", ["10T21:00", "11T08:00", "11T21:00"]),
        ("change my iron from 8pm to 9:30pm", ["10T21:30", "11T08:00", "11T21:30"]),
        ("change the 8am iron to 3pm", ["10T20:00", "11T15:00", "11T20:00"]),
        ("skip my iron tomorrow morning", ["10T20:00", "11T20:00"]),
    ],
)
def test_a_change_to_one_of_two_daily_times_leaves_the_other(user, change, times):
    user.ask(TWICE, change)
    assert fired(user, "03-11T23:00") == [f"03-{time}" for time in times]


def test_a_later_hour_does_not_bring_back_what_was_done_today(user):
    user.say(DAILY)
    user.until("2027-03-11T07:05")
    user.ask("mark my iron as done", "change my iron to 9am")
    assert fired(user, "03-12T12:00") == ["03-11T07:00", "03-12T09:00"]


@pytest.mark.parametrize(
    ("repeat", "change", "kept"),
    [
        ("every 8 hours for 3 days", "every 6 hours", "UNTIL=20270313"),
        ("every other Monday at 9am", "Tuesdays", "INTERVAL=2;BYDAY=TU"),
        ("every other Monday at 9am", "10am on Mondays", "INTERVAL=2;BYDAY=MO"),
        ("on the first Monday of every month", "Tuesdays", "FREQ=MONTHLY;BYDAY=1TU"),
        ("every hour between 9 and 17", "every 2 hours", "BYHOUR=9,11,13,15,17"),
    ],
)
def test_a_new_repeat_keeps_what_it_leaves_unsaid(user, repeat, change, kept):
    user.ask(f"remind me {repeat} to turn the compost", f"change the compost to {change}")
    assert kept in user.kept("reminders", "rrule")[0]


@pytest.mark.parametrize(
    ("change", "due"),
    [
        ("skip the ferns this week", "03-19"),
        ("cancel water the ferns on Friday", "03-19"),
        ("pause the ferns until 25 March", "03-26"),
        ("postpone the ferns by 2 days", "03-14"),
        ("move the ferns to Saturday just this once", "03-13"),
    ],
)
def test_one_time_of_a_repeating_task_changes_and_its_rule_stays(user, change, due):
    user.ask("add a task to water the ferns every Friday", change)
    assert user.kept("tasks", "due", "rrule") == [(f"2027-{due}", "FREQ=WEEKLY;BYDAY=FR")]


def test_the_later_times_of_a_repeating_task_are_due_too(user):
    user.say("add a task to water the ferns every Friday")
    assert "Fri 19 Mar" in user.ask("what's due next week?")
    assert "ferns" in user.ask("what's on 26 March?")


@pytest.mark.parametrize(
    ("messages", "times"),
    [
        (["pause yoga until 1 April", "resume yoga"], ["16 18:00", "23 18:00", "30 18:00"]),
        (["move yoga to 7pm from 23 March"], ["16 18:00", "23 19:00", "30 19:00"]),
        (["cancel the next two yoga classes"], ["30 18:00"]),
        (["cancel yoga on 23 March", "resume yoga from 23 March"], ["16 18:00", "23 18:00", "30 18:00"]),
        (["cancel yoga from 23 March", "yes"], ["16 18:00"]),
    ],
)
def test_a_repeating_event_changes_from_a_day_on(user, messages, times):
    user.ask("add yoga every Tuesday at 6pm to my calendar", *messages)
    agenda = user.ask("what's on this month?")
    assert [" ".join(pair) for pair in re.findall(r"Tue (\d+) Mar\n📅 ([\d:]+)", agenda)] == times


def test_an_old_snooze_button_does_not_undo_a_move(user):
    user.say("remind me at 1pm to ring Bo")
    user.until("2027-03-10T13:05")
    user.say("move ring Bo to Friday at 3pm")
    assert "moved since" in user.tap("Snooze")
    assert user.kept("reminders", "due") == ["2027-03-12T15:00"]
