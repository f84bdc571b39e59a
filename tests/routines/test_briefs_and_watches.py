import pytest


def test_the_morning_brief_carries_the_day_and_comes_once_despite_restarts(user):
    user.ask("remind me tomorrow at 3pm to call the dentist", "todo: send the forms tomorrow", "todo: pay rent today")
    user.until("2027-03-11T07:00")
    for minute in range(5):
        user.down_until(f"2027-03-11T07:0{minute}")
    assert user.pushed("morning-brief") == ["2027-03-11T07:00"]
    assert user.texts("morning-brief")[0].split("\n") == [
        "☀️ Morning Brief · Thu 11 Mar",
        *("", "Most important", "☐ Send the forms · due today, Thu 11 Mar"),
        *("", "Today", "⏰ 15:00 Call the dentist"),
        *("", "Slipped", "☐ Pay rent · was due yesterday, Wed 10 Mar"),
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
    assert user.kept("routines", "capability").count("deadline-watch") == 1


def test_a_deleted_default_stays_deleted_across_a_restart(user):
    user.say("delete the morning brief")
    user.down_until("2027-03-10T13:00")
    assert user.kept("routines", "capability") == [
        "weekly-review",
        "next-24-hours-radar",
        "pre-meeting-brief",
        "follow-up-watch",
    ]
    user.say("create a morning brief")
    assert ("morning-brief", "2027-03-11T07:00") in user.kept("routines", "capability", "next_run")


def test_a_short_watch_warns_the_evening_before_of_what_is_due_in_the_night(user):
    user.ask("warn me 2 hours before a task is due", "todo: catch the ferry tomorrow at 6am")
    user.until("2027-03-11T08:00")
    assert user.pushed("deadline-watch") == ["2027-03-10T21:45"]


def test_a_repeating_task_alerts_each_time_though_it_is_not_ticked_off(user):
    user.say("todo: water the ferns every day at 1pm")
    user.until("2027-03-11T14:00")
    assert user.pushed("alert") == ["2027-03-10T13:00", "2027-03-11T13:00"]


def test_the_morning_brief_has_birthdays_and_what_is_watched_but_no_notes(user):
    user.ask(
        "note: the gate code is 4471", "add contact Ana Ruiz, birthday 11 March", "tell me when anything mentions Acme"
    )
    user.until("2027-03-13T12:00")
    (text,) = user.texts("morning-brief")
    assert ["4471" not in text, "Ana Ruiz's birthday" in text, text.endswith("Watching Acme")] == [True] * 3


def test_the_weekly_review_looks_back_and_ahead(user):
    user.ask("todo: pay the fee", "mark the fee as done", "todo: book the van by 17 March", "dentist 18 March at 3pm")
    user.ask("note: ask about the crown", "save https://example.org/van-hire-prices", "physio 25 March at 3pm")
    user.ask("add contact Ana Ruiz", "keep in touch with Ana every week")
    user.until("2027-03-15T09:00")
    (text,) = user.texts("weekly-review")
    for words in ("☑ Pay the fee", "☐ Book the van", "Dentist", "crown", "van-hire", "get back to\n👤 Ana Ruiz"):
        assert words in text
    assert "Physio" not in text


def test_a_scoped_brief_keeps_to_its_subject_and_leaves_the_plain_one_alone(user):
    user.ask("create a morning brief for Harbor launch", "todo: test the Harbor launch page", "todo: pay rent tomorrow")
    user.until("2027-03-11T07:00")
    plain, scoped = user.kept("briefs", "title", "content")
    assert (plain[0], scoped[0]) == ("Morning Brief · Thu 11 Mar", "Morning Brief: Harbor launch · Thu 11 Mar")
    assert ["rent" in plain[1], "rent" in scoped[1], "page" in scoped[1]] == [True, False, True]


def test_a_review_of_a_person_finds_them_by_their_first_name(user):
    user.ask("add contact Jordan Lee", "todo: send Jordan the deck", "create a review for Jordan Lee every day at 1pm")
    user.until("2027-03-10T13:00")
    assert "Send Jordan the deck" in user.texts("scheduled-review")[0]


@pytest.mark.parametrize(
    ("cadence", "runs"),
    [
        ("daily at 6pm", ["03-10T18:00", "03-11T18:00"]),
        ("every hour", ["03-10T13:00", "03-10T14:00"]),
        ("on weekdays at 8am", ["03-11T08:00", "03-12T08:00", "03-15T08:00"]),
        ("every other friday at 4pm", ["03-12T16:00", "03-26T16:00"]),
        ("monthly on the 11th at 11pm", ["03-11T23:00"]),
    ],
)
def test_a_review_keeps_its_cadence(user, cadence, runs):
    user.ask("todo: print the Board slides", f"create a review for Board {cadence}")
    user.until(f"2027-{runs[-1]}")
    assert [at[5:] for at in user.pushed("scheduled-review")] == runs


def test_an_hourly_review_sleeps_through_the_night(user):
    user.ask("todo: print the Board slides", "create a review for Board every hour")
    user.until("2027-03-11T08:00")
    assert [at[11:] for at in user.pushed("scheduled-review")][-3:] == ["21:00", "07:00", "08:00"]


def test_the_radar_tells_a_day_once_and_not_what_was_just_entered_or_seen(user):
    user.ask("dentist friday at 10am", "physio friday at 4pm", "haircut tomorrow at 3pm", "yoga saturday at 10am")
    user.ask("add event standup every day at 9am")
    user.until("2027-03-12T08:00")
    user.say("what's on tomorrow?")
    user.until("2027-03-13T12:00")
    assert user.pushed("next-24-hours-radar") == ["2027-03-11T10:00"]
    assert [line[2:9] for line in user.texts("next-24-hours-radar")[0].split("\n")[1:]] == ["Dentist", "Physio "]


def test_a_topic_watch_gathers_the_users_own_entries_and_never_reports_itself(user):
    user.ask("note: Acme was here before", "message me when anything mentions Acme")
    user.ask("note: Acme wants a discount", "todo: ring Acme", "todo: ring Bolt", "note: Acme gone", "delete it")
    user.until("2027-03-10T19:00")
    user.ask("mark ring Acme as done", "add contact Kim Lau at Acme")
    user.until("2027-03-16T12:00")
    assert user.pushed("topic-watch") == ["2027-03-10T18:00", "2027-03-11T18:00"]
    assert user.texts("topic-watch") == [
        "👁 New on Acme\n📝 Acme wants a discount\n☐ Ring Acme",
        "👁 New on Acme\n👤 Kim Lau · Acme",
    ]


def test_a_topic_watch_finds_a_brief_that_the_user_was_not_shown(user):
    user.ask(
        "todo: ring Acme", "create a review for Acme every day at 1pm on the web", "tell me when anything mentions Acme"
    )
    user.until("2027-03-10T14:00")
    assert user.pushed("scheduled-review") == []
    assert user.texts("topic-watch") == ["👁 New on Acme\n📄 Review: Acme · Wed 10 Mar"]


def test_after_days_off_the_other_routines_come_as_one_digest(user):
    user.ask("todo: print the Board slides by friday", "create a review for Board every day at 4pm")
    user.ask("tell me when anything mentions Acme", "note: Acme rang", "budget meeting tomorrow at 2pm in Room 4")
    user.down_until("2027-03-16T10:00")
    user.until("2027-03-16T15:00")
    assert [notice["title"] for notice in user.notices] == [
        "I was away for more than a day",
        "While I was off",
        "Morning Brief · Tue 16 Mar",
    ]
    for words in ("Review: Board", "Weekly Review", "Acme rang", "What came of “budget meeting”"):
        assert words in user.notices[1]["text"]
    assert "Thanks for your time" in user.tap("Open Follow-Up")
    user.until("2027-03-16T16:00")
    assert user.pushed("scheduled-review") == ["2027-03-16T16:00"]


def test_a_brief_can_be_edited_is_then_left_alone_and_is_regenerated_with_its_own_scope(user):
    user.ask("todo: test the Harbor page", "todo: pay rent today", "create a morning brief for Harbor", "run it now")
    user.ask("change this brief to say mine", "run the Harbor morning brief now")
    assert user.kept("briefs", "content") == ["mine"]
    user.ask("regenerate it")
    ((content, routine_id),) = user.kept("briefs", "content", "routine_id")
    assert ("Harbor page" in content, "rent" in content, routine_id) == (True, False, 6)
    user.say("delete this brief")
    assert (user.kept("briefs"), len(user.kept("routines", "name"))) == ([], 6)


def test_asking_for_a_brief_is_not_a_change_to_undo(user):
    user.ask("todo: pay rent today", "brief me")
    assert "Undo" not in user.buttons
    assert user.ask("undo") == "↩️ Undone. Removed: Pay rent"


@pytest.mark.parametrize("text", ["cancel the meeting", "cancel the review", "delete the check", "delete the draft"])
def test_an_everyday_word_in_a_routines_name_does_not_name_it(user, text):
    user.say(text)
    assert user.kept("routines", "enabled") == [True] * 5


@pytest.mark.parametrize(
    "text",
    [
        "design review every friday at 4pm",
        "tell me what's due tomorrow",
        "message me tomorrow about the deadline",
        "send the weekly summary to Tom every friday",
        "show yesterday's morning brief",
        "prepare the brief before the meeting with Jo",
        "ping me every friday to review the numbers",
        "did you send the morning brief at 7?",
    ],
)
def test_these_ask_for_no_routine(user, text):
    before = user.records()["routines"]
    user.say(text)
    assert user.records()["routines"] == before


def test_days_can_be_left_out_of_a_routine(user):
    user.ask("no morning brief on weekends", "not on fridays")
    assert user.records()["routines"][0]["cadence"] == "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH"
