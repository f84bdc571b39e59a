def test_the_morning_brief_carries_the_day_and_comes_once_despite_restarts(user):
    user.ask("remind me tomorrow at 3pm to call the dentist", "todo: send the forms tomorrow", "todo: pay rent today")
    user.until("2027-03-11T07:00")
    for minute in range(5):
        user.down_until(f"2027-03-11T07:0{minute}")
    assert user.pushed("morning-brief") == ["2027-03-11T07:00"]
    assert user.texts("morning-brief")[0].split("\n") == [
        "☀️ Morning brief · Thu 11 Mar",
        *("", "Today", "⏰ 15:00 Call the dentist", "☐ Send the forms"),
        *("", "Overdue", "☐ Pay rent · was due yesterday, Wed 10 Mar"),
    ]
    assert user.kept("briefs", "kind") == ["morning"]


def test_with_nothing_to_say_it_is_quiet(user):
    user.ask("todo: no date on this", "message me when I have something due tomorrow")
    user.until("2027-03-13T12:00")
    assert user.notices == []


def test_after_days_off_only_todays_brief_comes(user):
    user.say("todo: pay rent today")
    user.down_until("2027-03-14T10:00")
    assert user.pushed("morning-brief") == ["2027-03-14T10:00"]


def test_a_brief_that_waited_out_its_day_is_not_sent(user):
    user.say("todo: pay rent tomorrow")
    user.until("2027-03-11T06:59")
    user.set_reachable(False)
    user.until("2027-03-11T07:01")
    user.down_until("2027-03-12T06:00")
    user.set_reachable(True)
    assert user.pushed("morning-brief") == []


def test_the_brief_can_be_moved_and_paused(user):
    user.ask("todo: pay rent today", "send my morning brief at 6:45")
    user.until("2027-03-11T12:00")
    user.say("turn off the morning brief")
    user.until("2027-03-12T12:00")
    assert user.pushed("morning-brief") == ["2027-03-11T06:45"]


def test_a_task_alerts_at_its_time_unless_it_is_done_or_has_only_a_day(user):
    user.ask("todo: call the bank at 3pm", "todo: call the vet at 4pm", "todo: tidy up today", "mark the vet as done")
    user.until("2027-03-10T23:00")
    assert [(notice["at"][11:16], notice["title"]) for notice in user.notices] == [("15:00", "call the bank")]
    assert user.tap("Done") == "✅ Done: Call the bank"


def test_a_repeating_task_moves_on_when_done_and_an_old_button_does_not_move_it_again(user):
    user.say("todo: water the ferns every wednesday at 1pm")
    user.until("2027-03-10T13:00")
    user.press("Done")
    assert "Already done" in user.tap("Done")
    assert user.kept("tasks", "status", "due") == [("todo", "2027-03-17T13:00")]


def test_a_deadline_watch_warns_once_per_task(user):
    user.ask("message me when I have something due tomorrow", "todo: file the return by friday 5pm")
    user.ask("todo: pay the fee on saturday", "todo: book the van on saturday", "mark the van as done")
    user.until("2027-03-14T12:00")
    assert user.pushed("deadline-watch") == ["2027-03-11T17:00", "2027-03-12T07:00"]
    assert user.texts("deadline-watch")[1] == "⏳ Due soon\n☐ Pay the fee · due tomorrow, Sat 13 Mar"


def test_asking_for_the_same_watch_twice_makes_one(user):
    user.ask("message me when I have something due tomorrow", "warn me about upcoming deadlines")
    assert user.kept("routines", "capability") == ["morning-brief", "deadline-watch"]


def test_a_deleted_default_stays_deleted_across_a_restart(user):
    user.say("delete the morning brief")
    user.down_until("2027-03-10T13:00")
    assert user.kept("routines", "capability") == []


def test_a_short_watch_warns_the_evening_before_of_what_is_due_in_the_night(user):
    user.ask("warn me 2 hours before a task is due", "todo: catch the ferry tomorrow at 6am")
    user.until("2027-03-11T08:00")
    assert user.pushed("deadline-watch") == ["2027-03-10T21:45"]


def test_a_repeating_task_alerts_each_time_though_it_is_not_ticked_off(user):
    user.say("todo: water the ferns every day at 1pm")
    user.until("2027-03-11T14:00")
    assert user.pushed("alert") == ["2027-03-10T13:00", "2027-03-11T13:00"]
