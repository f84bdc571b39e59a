"""The brief before a meeting and the follow-up after it."""

import pytest


def test_the_brief_has_the_people_what_is_open_and_the_last_meeting(user):
    user.ask(
        "add contact Jordan Lee, CTO at Northwind", "coffee with Jordan today at 1pm", "I spoke to Jordan yesterday"
    )
    user.ask("todo: send Jordan the deck", "note: Harbor launch needs pricing", "note: the gate code is 4471")
    user.ask("save https://example.org/harbor-launch-plan", "Harbor launch planning with Jordan tomorrow at 2pm")
    user.until("2027-03-11T15:00")
    assert user.pushed("pre-meeting-brief")[-1] == "2027-03-11T13:00"
    text = user.texts("pre-meeting-brief")[-1]
    for words in ("last contact Wed 10 Mar", "the deck", "needs pricing", "harbor-launch-plan", "Last met\n📅 Coffee"):
        assert words in text
    assert "4471" not in text
    assert user.tap("Send Jordan") == "✅ Done: Send Jordan the deck"


def test_with_nothing_known_no_brief_is_pushed(user):
    user.say("budget meeting today at 3pm")
    user.until("2027-03-10T15:00")
    assert user.pushed("pre-meeting-brief") == []
    assert "no people, tasks, notes or links" in user.ask("brief me on my 3pm")


def test_a_brief_ignores_quiet_hours_and_a_follow_up_waits_for_the_morning(user):
    user.ask("note: Tokyo office wants a date", "call with Tokyo office today at 11pm")
    user.until("2027-03-11T08:00")
    assert user.pushed("pre-meeting-brief") == ["2027-03-10T22:00"]
    assert user.pushed("follow-up-watch") == ["2027-03-11T07:00"]


def test_a_scoped_routine_and_the_plain_one_send_one_brief_between_them(user):
    user.ask(
        "add contact Jordan Lee",
        "brief me 30 minutes before meetings with Jordan Lee",
        "lunch with Jordan today at 2pm",
    )
    user.until("2027-03-10T14:00")
    assert user.pushed("pre-meeting-brief") == ["2027-03-10T13:30"]
    assert user.texts("pre-meeting-brief")[0].startswith("📋 Pre-Meeting Brief: Jordan Lee")


@pytest.mark.parametrize(
    ("messages", "drafts"),
    [
        (["budget meeting today at 2pm"], 1),
        (["add contact Priya Shah, CFO at Acme", "lunch with Priya today at 1pm"], 1),
        (["add contact Priya Shah", "lunch with Priya today at 1pm"], 0),
        (["add contact Ben Taylor, friend", "call with Ben today at 1pm"], 0),
        (["Mia's birthday is 19 March", "add to calendar Mia has swimming today 4:30pm at the leisure centre"], 0),
        (["add contact Rosa Kim, teacher", "piano lesson with Rosa today at 2pm"], 0),
        (["add contact Sam Oak, manager", "train to Leeds with Sam today at 2pm"], 0),
        (["add contact Sam Oak, manager", "gym with Sam today at 2pm"], 0),
        (["add event team meeting every wednesday at 1pm"], 1),
        (["haircut today at 2pm"], 0),
        (["add event planning workshop today all day"], 0),
        (["add contact Jo Hart, my wife", "dinner with Jo today at 7pm"], 0),
        (["add event standup every day at 1pm"], 0),
        (["add contact Sam Oak", "add event sync with Sam every day at 1pm"], 1),
        (["budget meeting today at 2pm", "todo: follow up on the budget"], 0),
        (["budget meeting today at 2pm", "draft a follow-up for the budget meeting"], 0),
    ],
)
def test_what_gets_a_follow_up(user, messages, drafts):
    user.ask(*messages)
    user.until("2027-03-12T12:00")
    assert len(user.pushed("follow-up-watch")) == drafts


def test_a_deleted_draft_is_not_made_again(user):
    user.say("budget meeting today at 1pm")
    user.until("2027-03-10T14:00")
    user.say("delete it")
    user.until("2027-03-10T18:00")
    assert (user.kept("briefs"), len(user.kept("events")), len(user.pushed("follow-up-watch"))) == ([], 1, 1)


def test_no_brief_comes_for_a_meeting_that_ended_in_downtime(user):
    user.ask("note: the budget is over", "budget meeting today at 2pm")
    user.down_until("2027-03-10T18:00")
    assert user.pushed("pre-meeting-brief") == []


def test_a_draft_has_what_was_promised_and_no_private_task(user):
    user.ask("add contact Dana Okafor, CFO at Northwind", "todo: send Dana the contract")
    user.ask("todo: decide whether to drop Dana", "todo: send Dana the quote but pad it by 10%")
    user.ask("todo: get tough with Dana", "todo: send Dana a surprise gift", "todo: send my complaint to Dana")
    user.say("call with Dana today at 2pm")
    user.until("2027-03-10T15:00")
    assert user.texts("follow-up-watch")[0].split("\n")[2:] == [
        "Hi Dana,",
        "Thanks for your time today.",
        "Next steps as I have them:",
        "• I'll send you the contract",
        "Let me know if I've missed anything.",
    ]


@pytest.mark.parametrize("way", ["reply", "say", "tap"])
def test_what_came_of_a_meeting_becomes_a_note_and_tasks(user, way):
    user.say("budget meeting today at 1pm")
    user.until("2027-03-10T14:00")
    answer = "Went well, they will cut travel. I need to send the figures by Friday and book a room"
    if way == "tap":
        user.press("Tell you")
    (user.reply if way == "reply" else user.say)(answer)
    assert user.kept("notes", "title", "content") == [("budget meeting · Wed 10 Mar", answer)]
    assert user.kept("tasks", "title", "due") == [("send the figures", "2027-03-12"), ("book a room", None)]
    user.say("undo")
    assert user.kept("notes") + user.kept("tasks") == []


def test_another_request_after_that_question_is_not_its_answer(user):
    user.say("budget meeting today at 1pm")
    user.until("2027-03-10T14:00")
    user.say("dentist friday at 3pm")
    assert (user.kept("notes"), len(user.kept("events"))) == ([], 2)


def test_the_questions_stop_while_nobody_answers_and_go_on_after_an_answer(user):
    user.ask(*(f"{topic} meeting today at {hour}pm" for hour, topic in enumerate(("tax", "rent", "ad", "pay"), 1)))
    user.say("hiring meeting tomorrow at 1pm")
    user.until("2027-03-10T18:00")
    assert len(user.pushed("follow-up-watch")) == 3
    index = max(at for at, message in enumerate(user.shown) if message.asks_outcome)
    user.reply("We agreed on a poster", to=index)
    user.until("2027-03-11T15:00")
    assert user.pushed("follow-up-watch")[-1] == "2027-03-11T14:00"


@pytest.mark.parametrize("contacts", [["Dana Whitfield", "Dana Okafor"], ["Dana Okafor"], ["Dana Whitfield"], []])
def test_a_brief_has_nothing_of_a_namesake(user, contacts):
    user.ask(*(f"add contact {name}" for name in contacts), "note: Dana Whitfield approved 60k")
    user.ask("note: Dana O'Brien has 60k", "note: Dana McKay has 60k")
    user.ask("note: Dana Okafor wants a summary", "call with Dana Okafor today at 4pm")
    brief = user.ask("brief me on my 4pm")
    assert ("60k" in brief, "Whitfield" in brief, "wants a summary" in brief) == (False, False, True)


def test_a_meeting_gets_two_messages_before_it_even_if_its_brief_turns_up_late(user):
    user.say("budget meeting on Friday at 2pm in Room 4")
    user.until("2027-03-11T18:00")
    user.say("note: the budget is 10% over")
    user.until("2027-03-12T14:00")
    own = [notice for notice in user.notices if notice["source"] != "morning-brief"]
    assert [notice["source"] for notice in own] == ["next-24-hours-radar", "alert"]
    assert "10% over" in own[1]["text"]


def test_a_meeting_that_will_get_a_brief_gets_no_other_warning(user):
    user.ask("note: the budget is 10% over", "budget meeting on Friday at 2pm")
    user.until("2027-03-12T13:00")
    assert "Add a place" in user.buttons
    user.until("2027-03-12T18:00")
    sources = [notice["source"] for notice in user.notices if notice["source"] != "morning-brief"]
    assert sources == ["pre-meeting-brief", "alert", "follow-up-watch"]


def test_a_past_meeting_is_contact_but_an_event_that_only_names_someone_is_not(user):
    user.ask("add contact Ana Ruiz", "add contact Bo Lind", "lunch with Ana today at 1pm")
    user.say("add event Bo's recital today at 2pm")
    user.until("2027-03-10T16:00")
    assert user.kept("people", "last_contact") == ["2027-03-10", None]


def test_the_next_meeting_has_not_begun(user):
    user.ask("budget meeting today at 1pm", "design review today at 3pm")
    user.until("2027-03-10T13:20")
    for text in ("brief me on my next meeting", "when's my next meeting?", "move my next meeting to 4pm"):
        assert "Design review" in user.ask(text)


def test_regenerating_leaves_nothing_stale(user):
    user.ask("note: the budget is 10% over", "budget meeting today at 3pm", "brief me on the budget meeting")
    user.ask("move the budget meeting to 4pm", "brief me on the budget meeting")
    (content,) = user.kept("briefs", "content")
    assert "16:00" in content
    user.ask("delete the budget note", "regenerate the meeting brief")
    assert "10%" not in user.kept("briefs", "content")[0]


def test_a_program_that_asks_for_an_edited_brief_is_told_that_it_was_kept(user):
    user.ask("todo: pay rent today", "brief me", "edit the brief to say Just the rent")
    outcome = user.app.direct.run(1, "briefs.write", {"kind": "morning"})
    assert (outcome.data["edited"], outcome.data["content"]) == (True, "Just the rent")


def test_what_is_promised_to_one_guest_is_not_drafted_to_two(user):
    user.ask("add contact Dana Okafor", "add contact Raj Patel", "todo: send Dana the bid")
    user.say("meeting with Dana and Raj today at 1pm")
    user.until("2027-03-10T15:00")
    assert "bid" not in "".join(user.kept("briefs", "content")[-1:] + user.texts("follow-up-watch"))


def test_an_edited_answer_replaces_the_note_and_a_reminder_in_reply_is_a_reminder(user):
    user.say("budget meeting today at 1pm")
    user.until("2027-03-10T14:00")
    asked = len(user.shown) - 1
    user.reply("went well. I need to send the deck by Friday")
    user.edit("went well. I need to send the deck by Monday")
    user.reply("remind me tomorrow at 9am to call Dana", to=asked)
    assert user.kept("notes", "content") == ["went well. I need to send the deck by Monday"]
    assert (user.kept("tasks", "due"), user.kept("reminders")) == (["2027-03-15"], ["call Dana"])


def test_a_meeting_that_is_moved_after_its_brief_gets_only_its_alert(user):
    user.ask("note: the budget is 10% over", "budget meeting today at 2pm")
    user.until("2027-03-10T13:20")
    user.say("move the budget meeting to 4pm")
    user.until("2027-03-10T16:00")
    assert [notice["source"] for notice in user.notices] == ["pre-meeting-brief", "alert"]


@pytest.mark.parametrize("contact", ["add contact Mia, daughter", "add contact Bo Lind"])
def test_a_childs_lesson_gets_no_brief_for_a_note_that_only_names_the_child(user, contact):
    user.ask(contact, "note: Mia's shoe size is 2", "add to calendar Mia has piano today at 4pm")
    user.until("2027-03-10T18:00")
    assert [notice["source"] for notice in user.notices] == ["alert"]


def test_a_follow_up_to_a_guest_keeps_back_what_is_owed_to_someone_who_was_only_spoken_of(user):
    user.ask("add contact Dana Whitfield", "todo: send Dana the contract")
    meeting = {"title": "Call about Dana", "start": "2027-03-10T13:00", "attendees": ["sam@example.com"]}
    user.app.direct.run(1, "events.upsert", meeting)
    draft = user.ask("draft a follow-up for the Dana call")
    assert ("Thanks for your time" in draft, "contract" in draft) == (True, False)
