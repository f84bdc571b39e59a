"""The morning brief, the evening wrap-up and the pinned agenda."""

import pytest


def test_the_brief_has_what_matters_the_day_what_slipped_and_tomorrows_early_start(user):
    user.ask("todo: send the deck tomorrow, high priority", "todo: apply for erasmus, high priority")
    user.ask("todo: pay rent today", "remind me at 2pm to call the landlord", "note: the wifi password is hunter2")
    user.ask("dentist tomorrow at 11", "train to Leeds on Friday at 6:40am")
    user.until("2027-03-11T07:00")
    assert user.texts("morning-brief")[0].split("\n")[1:] == [
        *("", "Most important", "☐ Send the deck · due today, Thu 11 Mar, high priority"),
        *("", "Today", "🟢 09:00–11:00 free", "📅 11:00–12:00 Dentist", "🟢 12:00–18:00 free"),
        *("", "Slipped", "☐ Pay rent · was due yesterday, Wed 10 Mar"),
        "⏰ Call the landlord · was yesterday, Wed 10 Mar, 14:00",
        *("", "High priority, with no date", "☐ Apply for erasmus · high priority"),
        *("", "An early start tomorrow", "📅 Train to Leeds · tomorrow, Fri 12 Mar, 06:40–07:40"),
    ]


@pytest.fixture
def slipping(user):
    user.ask("todo: pay rent today", "remind me at 2pm to call the landlord")
    user.until("2027-03-11T07:00")
    return user


def test_what_slipped_can_be_ticked_off(slipping):
    assert slipping.tap("Done: Pay rent") == "✅ Done: Pay rent"
    assert slipping.tap("Done: Call the") == "✅ Done: Call the landlord"


def test_what_slipped_can_be_moved_by_a_tap_or_in_words(slipping):
    slipping.press("Move: Pay rent")
    slipping.press("Today")
    slipping.press("Move: Call the")
    slipping.say("3pm")
    assert slipping.kept("tasks", "due") + slipping.kept("reminders", "due") == ["2027-03-11", "2027-03-11T15:00"]


@pytest.mark.parametrize("answer", ["done", "snooze until friday"])
def test_an_answered_reminder_has_not_slipped(user, answer):
    user.say("remind me at 2pm to call the landlord")
    user.until("2027-03-10T14:05")
    user.say(answer)
    user.until("2027-03-11T08:00")
    assert user.pushed("morning-brief") == []


def test_yesterdays_dose_can_be_ticked_off_but_not_moved_and_is_not_todays(user):
    user.say("remind me every day at 1pm to take my pill")
    user.until("2027-03-10T13:05")
    user.press("Done")
    user.until("2027-03-12T07:05")
    assert user.buttons == ["Done: Take my pill"]
    user.press("Done: Take")
    assert user.ask("did I take my pill today?").startswith("Not yet.")


def test_a_brief_that_waits_out_quiet_hours_is_fresh_and_not_late(user):
    user.ask("todo: pay rent tomorrow", "todo: fix the gate tomorrow", "quiet hours 23 to 10")
    user.until("2027-03-11T08:00")
    user.say("mark fix the gate as done")
    user.until("2027-03-11T11:00")
    (text,) = user.texts("morning-brief")
    assert (user.pushed("morning-brief"), "Late" in text, "gate" in text) == (["2027-03-11T10:00"], False, False)


def test_ending_quiet_hours_lets_a_waiting_brief_go(user):
    user.ask("todo: pay rent tomorrow", "quiet hours 23 to 10")
    user.until("2027-03-11T08:00")
    user.say("quiet hours 23 to 7")
    assert user.pushed("morning-brief") == ["2027-03-11T08:00"]


def test_the_weekly_review_has_work_on_a_list_but_no_shopping_and_no_password(user):
    user.ask("add fix the invoice to my work list", "add milk to my shopping list", "note: wifi password is hunter2")
    review = user.ask("weekly review")
    assert ("Fix the invoice" in review, "Milk" in review, "hunter2" in review) == (True, False, False)
    assert [task["title"] for task in user.app.direct.run(1, "overview.get", {}).data["tasks"]] == ["fix the invoice"]


def test_the_wrap_up_moves_what_is_still_open_to_tomorrow_in_one_tap(user):
    user.ask("todo: pay rent today", "todo: fix the gate today", "todo: book the van today", "ran 5k")
    user.ask("remind me at 2pm to call the landlord", "mark pay rent as done", "send me a wrap-up every evening at 6")
    user.until("2027-03-10T18:00")
    assert "Done today\n✅ Run\n✅ Pay rent\n\nStill open\n☐ Fix the gate" in user.texts("evening-wrap-up")[0]
    user.say("move book the van to monday")
    user.press("Move all to tomorrow")
    assert user.kept("tasks", "due")[1:] == ["2027-03-11", "2027-03-15"]
    assert user.kept("reminders", "due") == ["2027-03-11T14:00"]


def test_the_pinned_agenda_keeps_up_and_is_no_part_of_the_conversation(user):
    user.ask("todo: pay rent today", "todo: fix the gate tomorrow", "/today")
    user.press("Pin")
    pinned = len(user.shown) - 1
    user.say("remind me at 1pm to post the form")
    assert user.shown[pinned].text == "📌 Today, Wed 10 Mar\n⏰ 13:00 Post the form\n☐ Pay rent"
    assert user.ask("move it to 2pm").startswith("⏰ Post the form")
    user.until("2027-03-11T00:00")
    assert user.shown[pinned].text.startswith("📌 Today, Thu 11 Mar\n☐ Fix the gate\n\nOverdue")
    assert [notice["source"] for notice in user.notices] == ["reminder"]
    user.ask("/unpin", "mark fix the gate as done")
    assert "Fix the gate" in user.shown[pinned].text
