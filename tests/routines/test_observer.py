"""The detectors, and the gate before everything unasked."""

import json

import pytest

from benchmarks import month
from bot.replay import script, simulation
from routines.runner.context import ScanContext
from store.db.engine import Database
from store.queues import jobs

TITLES = ("buy stamps", "book the van", "fix the gate", "pay the fee", "wash the car")


def enter_twice(user, *titles):
    user.ask(*(f"todo: {title}" for title in titles for _ in range(2)))


def add_unseen(user, title, start, **fields):
    """Adds an event as a program would, with no receipt to tell of a clash."""
    user.app.direct.run(1, "events.upsert", {"title": title, "start": start, **fields})


def test_a_clash_that_the_receipt_told_of_is_not_pushed(user):
    assert "Clashes with" in user.ask("dentist friday at 3pm", "physio friday at 3:30pm")
    user.until("2027-03-12T12:00")
    assert user.pushed("observer") == []
    assert "clash" not in "".join(user.texts("morning-brief"))


def test_a_clash_is_told_once_and_its_button_fixes_it(user):
    user.say("dentist friday at 3pm")
    add_unseen(user, "physio", "2027-03-12T15:30")
    user.say("haircut friday at 4:30pm")
    user.until("2027-03-10T18:00")
    assert user.pushed("observer") == ["2027-03-10T12:15"]
    user.press("Move Physio to 17:30")
    assert user.kept("events", "start")[1] == "2027-03-12T17:30"
    assert "Clashes: 1 of 1 acted on" in user.ask("/stats")


def test_two_series_that_clash_each_week_are_told_once(user):
    user.say("yoga every thursday 6pm")
    add_unseen(user, "choir", "2027-03-11T18:00", rrule="FREQ=WEEKLY")
    user.down_until("2027-03-10T13:00")
    user.until("2027-03-20T12:00")
    assert len(user.pushed("observer")) == 1


@pytest.mark.parametrize(("times", "count"), [(2, 0), (3, 1), (5, 1)])
def test_a_task_put_off_three_times(user, times, count):
    user.say("todo: file expenses by tomorrow")
    for day in range(12, 12 + times):
        user.say(f"move the expenses to {day} March")
        user.until(f"2027-03-10T{day + 1}:00")
    assert len(user.pushed("observer")) == count


def test_a_daily_reminder_that_is_always_snoozed_is_offered_a_better_time(user):
    user.say("remind me every day at 1pm to stretch")
    for day in (10, 11, 12):
        user.until(f"2027-03-{day}T13:00")
        user.say("snooze 2 hours")
    user.until("2027-03-12T14:00")
    assert "every day" in user.tap("Move Stretch to 15:00")
    user.until("2027-03-13T16:00")
    assert [at for at in user.pushed() if at > "2027-03-13"] == ["2027-03-13T15:00"]


def test_a_high_priority_task_that_has_not_moved(user):
    user.ask("todo: renew the passport, high priority", "todo: fix the gate", "todo: sign the lease, high priority")
    user.down_until("2027-03-20T12:00")
    user.say("started on the lease")
    user.until("2027-03-26T12:00")
    assert user.pushed("observer") == ["2027-03-24T12:00"]
    assert "passport" in user.texts("observer")[0]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("todo: renew my passport", "todo: renew the pasport", 1),
        ("todo: call Tom", "todo: call Tim", 0),
        ("todo: pay invoice 101", "todo: pay invoice 102", 0),
        ("todo: pay rent on 1 April", "todo: pay rent on 1 May", 0),
        ("dentist friday at 3pm", "add event dentist friday at 3pm", 1),
        ("add contact Ana Ruiz 07700 900123", "add contact Annie 07700900123", 1),
        ("note: the gate code is 4471", "note: gate code 4471", 1),
        ("remind me at 5pm to take tablets", "remind me at 9pm to take tablets", 0),
    ],
)
def test_near_duplicates(user, first, second, count):
    user.ask(first, second)
    user.until("2027-03-10T13:00")
    assert [text[0] for text in user.texts("observer")] == ["👯"] * count


def test_a_meeting_with_no_place_asks_for_one(user):
    user.ask("budget meeting tomorrow at 10am", "sales meeting tomorrow at 11am in Room 4", "haircut tomorrow at 9am")
    user.until("2027-03-10T13:00")
    assert len(user.pushed("observer")) == 1
    user.press("Add a place")
    user.say("https://meet.example/abc")
    assert user.kept("events", "location")[0] == "https://meet.example/abc"


def test_a_birthday_is_told_days_ahead_unless_there_is_a_reminder(user):
    user.ask("add contact Ana Ruiz, birthday 15 March", "add contact Bo Chen, birthday 15 March")
    user.say("remind me a day before Bo's birthday")
    user.until("2027-03-14T12:00")
    assert user.pushed("observer") == ["2027-03-12T09:00"]
    assert user.tap("Remind me on") == "⏰ Wish Ana a happy birthday · tomorrow, Mon 15 Mar, 09:00"


def test_keeping_in_touch_counts_a_meeting_as_contact(user):
    user.ask(
        "keep in touch with Ana every week",
        "keep in touch with Bo every week",
        "lunch with Bo on sunday at 1pm at Cafe Verde",
    )
    user.until("2027-03-18T12:00")
    assert user.pushed("observer") == ["2027-03-17T09:00"]
    assert "Last contact: today" in user.tap("We spoke")


def test_three_a_day_across_restarts_and_the_rest_join_the_morning_brief(user):
    enter_twice(user, *TITLES[:3])
    user.until("2027-03-10T13:00")
    user.down_until("2027-03-10T14:00")
    enter_twice(user, *TITLES[3:])
    user.until("2027-03-10T15:00")
    user.ask("mark wash the car as done", "1")
    user.until("2027-03-12T12:00")
    assert user.pushed("observer") == ["2027-03-10T12:15"] * 3
    (brief,) = user.texts("morning-brief")
    assert ("Pay the fee" in brief, "car" in brief) == (True, False)


def test_with_no_morning_brief_the_rest_come_the_next_day(user):
    user.say("turn off the morning brief")
    enter_twice(user, *TITLES)
    user.until("2027-03-12T12:00")
    assert user.pushed("observer") == ["2027-03-10T12:15"] * 3 + ["2027-03-11T07:00"] * 2


def test_a_slot_is_spent_only_on_delivery(user):
    enter_twice(user, *TITLES[:3])
    user.set_reachable(False)
    user.until("2027-03-10T13:00")
    user.ask("mark buy stamps as done", "1")
    enter_twice(user, TITLES[3])
    user.until("2027-03-10T14:00")
    user.set_reachable(True)
    assert [notice["title"].removesuffix(" is there twice") for notice in user.notices] == list(TITLES[1:4])


def test_a_finding_waits_out_quiet_hours(user):
    user.until("2027-03-10T23:00")
    enter_twice(user, "buy stamps")
    user.until("2027-03-11T08:00")
    assert user.pushed("observer") == ["2027-03-11T07:00"]


def test_a_notice_that_an_outage_carries_into_the_night_waits_too(user):
    enter_twice(user, "buy stamps")
    user.say("remind me at 9pm to lock up")
    user.set_reachable(False)
    user.until("2027-03-10T23:00")
    user.set_reachable(True)
    user.until("2027-03-11T08:00")
    assert [(notice["source"], notice["at"][11:16]) for notice in user.notices] == [
        ("reminder", "23:00"),
        ("observer", "07:00"),
        ("morning-brief", "07:00"),
    ]


def test_a_time_that_the_user_chose_ignores_quiet_hours_and_a_default_does_not(user):
    user.ask("todo: pay the Acme rent today", "quiet hours 9pm to 8:30am", "create a review for Acme every day at 6am")
    user.until("2027-03-11T09:00")
    assert user.pushed("scheduled-review") == ["2027-03-11T06:00"]
    assert user.pushed("morning-brief") == ["2027-03-11T08:30"]


@pytest.mark.parametrize(
    ("set_up", "source", "meanwhile"),
    [
        (["warn me about deadlines", "todo: pay the fee tomorrow at 9am"], "deadline-watch", "mark the fee as done"),
        (
            ["note: budget is over", "budget meeting today at 1:30pm"],
            "pre-meeting-brief",
            "move the budget meeting to friday",
        ),
        (["todo: buy stamps", "todo: buy stamps"], "observer", "stop telling me about duplicates"),
        (["todo: pay the fee", "create a review for fee daily at 12:30pm"], "scheduled-review", "pause the fee review"),
    ],
)
@pytest.mark.parametrize("changes", [True, False])
def test_a_queued_notice_is_checked_again_at_sending(user, set_up, source, meanwhile, changes):
    user.ask(*set_up)
    user.set_reachable(False)
    user.until("2027-03-10T13:00")
    user.say(meanwhile if changes else "hello")
    user.set_reachable(True)
    assert len(user.pushed(source)) == (not changes)


def test_what_still_holds_of_a_queued_warning_is_told_afresh(user):
    user.ask("warn me about deadlines", "todo: pay the fee tomorrow at 9am", "todo: book the van tomorrow at 9am")
    user.set_reachable(False)
    user.until("2027-03-10T13:00")
    user.say("mark the fee as done")
    user.set_reachable(True)
    user.until("2027-03-10T14:00")
    assert user.texts("deadline-watch") == ["⏳ Due soon\n☐ Book the van · due tomorrow, Thu 11 Mar, 09:00"]


def test_why_shows_the_evidence_and_less_of_this_mutes_the_kind(user):
    enter_twice(user, "buy stamps")
    user.until("2027-03-10T13:00")
    assert user.ask("why did you send this?") == "These two say nearly the same.\n☐ Buy stamps\n☐ Buy stamps"
    user.say("less of this")
    enter_twice(user, "book the van")
    user.say("dentist friday at 3pm")
    add_unseen(user, "physio", "2027-03-12T15:00")
    user.until("2027-03-10T14:00")
    assert [text[0] for text in user.texts("observer")] == ["👯", "⚠"]
    assert "Near-duplicates: 0 of 1 acted on · off" in user.ask("/stats")


def test_stop_this_after_a_brief_stops_the_brief_and_not_what_it_lists(user):
    user.say("remind me every day at 8am to stretch")
    user.until("2027-03-11T07:00")
    user.say("stop this")
    assert (user.kept("reminders"), user.kept("routines", "enabled")[0]) == (["stretch"], False)


def test_a_change_in_words_counts_as_uptake(user):
    enter_twice(user, "buy stamps")
    user.until("2027-03-10T13:00")
    user.say("delete the second one")
    assert "Near-duplicates: 1 of 1 acted on" in user.ask("/stats")


def test_a_kind_that_is_always_ignored_stops_interrupting(user):
    for day, title in zip((10, 11, 12, 13, 16), TITLES, strict=True):
        user.until(f"2027-03-{day}T12:00")
        enter_twice(user, title)
    user.until("2027-03-17T08:00")
    assert len(user.pushed("observer")) == 4
    assert "Wash the car" in user.texts("morning-brief")[-1]


@pytest.mark.slow
def test_a_scan_that_sleeps_sends_just_what_one_every_quarter_hour_would(monkeypatch):
    def sent():
        line = json.dumps({"now": f"{month.START}T08:30", "tz": "Europe/London", "say": month.steps(days=5)})
        return simulation.play(script.read(line, now=None)[0], Database(None))["notices"]

    sleeping = sent()
    monkeypatch.setattr(ScanContext, "next_scan", property(lambda context: jobs.next_scan(context.now)))
    assert sent() == sleeping
    assert len({notice["source"] for notice in sleeping}) >= 9
