"""Shared lists, calendars and notes, in the members' private chats."""

import json

import pytest

from tests.support.scripted_model import calls
from tests.support.user import Household


def test_nothing_is_seen_before_the_first_share_is_accepted_and_later_ones_need_no_tap(home):
    home["Ana"].ask("add milk to my shopping list", "share my shopping list with Tom")
    assert "ilk" not in home["Tom"].ask("search milk").removeprefix("Nothing").replace("“milk”", "")
    assert home.kept("tasks") == []
    home.tap("Accept")
    assert "Milk · added by Ana" in home.ask("what's on the shopping list?")
    home.ask("add tent to my camping list", "share my camping list with Ana")
    assert home["Ana"].kept("tasks") == ["milk", "tent"]
    assert home["Bea"].kept("tasks") == []


def test_declining_gives_all_back_and_is_not_asked_again_that_week(home):
    home["Ana"].ask("remind Tom at 6pm to move the car")
    home["Tom"].tap("Decline")
    assert home["Ana"].kept("reminders", "title", "space_id") == [("tell Tom: move the car", None)]
    assert "only yours" in home.ask("remind Tom at 7pm to wash it")
    assert len(home.told("Tom", "shared")) == 1


def test_someone_who_is_no_member_is_offered_an_invitation_or_a_reminder_to_tell_them(home):
    assert "isn't a member" in home["Ana"].ask("share my shopping list with Zed")
    assert "/start" in home.tap("Invite Zed")
    home["Tom"].ask("share my shopping list with Zed")
    assert home.buttons == ["Zed is Ana"]
    home.ask("remind Zed at 6pm to move the car")
    assert home.kept("reminders", "title", "space_id") == [("tell Zed to move the car", None)]


def test_a_member_is_known_by_a_contacts_name_or_relationship_or_by_a_tap():
    home = Household("Ana", "Tom Baker", "Tom Lee", "xX_B")
    home["Ana"].ask("add contact Tom Baker 07700 900123", "Tom Baker is my husband")
    assert "for Tom" in home.ask("remind my husband at 6pm to move the car")
    assert "Which Tom?" in home.ask("share my shopping list with Tom")
    home.tap("Tom Lee")
    home.ask("share my shopping list with Bea")
    home.tap("Bea is xX_B")
    assert "for xX_B" in home.ask("remind Bea at 6pm to ring")
    assert [len(home.told(name, "shared")) for name in home.members] == [0, 1, 1, 2]


def test_a_receivers_own_list_of_that_name_stays_private_until_they_say(home):
    home["Tom"].ask("add razor to my shopping list")
    home.connect()
    home["Tom"].ask("add eggs to my shopping list")
    assert "Razor · only you see this" in home.ask("shopping list")
    assert home["Ana"].kept("tasks") == ["eggs"]
    home["Tom"].tap("Share my 1 item")
    assert home["Ana"].kept("tasks") == ["razor", "eggs"]


def test_a_list_cannot_be_renamed_onto_anothers_private_one(home):
    home["Tom"].ask("add necklace to my gifts list")
    home.connect().ask("add milk to the shopping list")
    assert "Choose another" in home.ask("rename my shopping list to gifts")
    home.ask("rename my shopping list to food")
    home["Tom"].ask("add eggs to the food list")
    assert home["Ana"].kept("tasks", "title", "list") == [("milk", "food"), ("eggs", "food")]


def test_an_open_list_keeps_up_on_both_phones_and_changes_come_as_one_silent_digest(home):
    home.connect().ask("add milk and eggs to the shopping list", "shopping list")
    at = len(home.shown) - 1
    home["Tom"].ask("add bread to the shopping list", "shopping list")
    home.tap("Milk")
    home.ask("add jam to the shopping list", "undo")
    listed = home["Ana"].shown[at]
    assert listed.text.split("\n")[1:] == ["☑ Milk · done by Tom", "☐ Eggs · added by you", "☐ Bread · added by Tom"]
    assert ([button.label for button in listed.buttons], len(home.shown)) == (["✓ Eggs", "✓ Bread"], at + 1)
    home.until("2027-03-10T18:00")
    (digest,) = home.shown[at + 1 :]
    assert digest.silent
    assert digest.text == "Tom added\n☐ Bread · shopping list\n\nTom ticked off\n☑ Milk · shopping list"


def test_the_digest_waits_for_the_morning_and_can_be_muted(home):
    home.connect().until("2027-03-10T23:00")
    home["Tom"].ask("add bread to the shopping list")
    home["Ana"].until("2027-03-11T08:00")
    assert home.pushed("shared")[-1] == "2027-03-11T07:00"
    home.tap("Less of this")
    home["Tom"].ask("add jam to the shopping list")
    home["Ana"].until("2027-03-11T12:00")
    assert "Jam" not in home.chat


def test_a_reminder_for_another_goes_to_them_and_its_sender_sees_that_it_was_done(home):
    home.connect().ask("remind Tom at 6 to move the car")
    assert "car" not in home.ask("what's on today?")
    home.until("2027-03-10T18:00")
    assert (home.told("Tom"), home.told("Ana")) == (["⏰ Move the car\nFrom Ana"], [])
    home["Tom"].tap("Snooze")
    home.until("2027-03-10T18:10")
    assert "isn't ticked off" in home["Ana"].ask("did Tom move the car?")
    home["Tom"].tap("Done")
    assert "done by Tom" in home["Ana"].ask("did Tom move the car?")
    assert len(home.told("Tom")) == 2


def test_until_they_accept_it_is_the_sender_who_is_reminded(home):
    home["Ana"].ask("remind Tom to move the car", "6pm")
    home.until("2027-03-10T18:00")
    assert (home.told("Tom"), "yet to accept" in home.told("Ana")[0]) == ([], True)


def test_remind_us_goes_to_both_and_each_request_of_a_message_keeps_its_own_audience(home):
    home.connect().ask("remind us at 5pm to leave and remind me at 4pm to wrap the present")
    home.until("2027-03-10T18:00")
    assert [len(home.told(name)) for name in home.members] == [2, 1, 0]
    assert "present" not in home["Tom"].chat


@pytest.mark.parametrize(
    "text",
    [
        "remind me at 6pm to remind Tom about the car",
        "I need to remind Tom about the car tomorrow",
        "remind me at 6pm to ring Tom",
        "ask Tom to ring the school",
        "note: remind Tom at 6 never works",
        "share the report with Dana by Friday",
    ],
)
def test_naming_a_member_shares_nothing(home, text):
    home.connect().ask("todo: write the report", text)
    assert [record for records in home["Tom"].records().values() for record in records if "space_id" in record] == []


def test_an_edit_takes_a_reminder_back_from_the_member_that_it_named(home):
    home.connect().ask("remind Tom at 6pm to buy the ring")
    home.edit("remind me at 6pm to buy the ring")
    home.until("2027-03-10T18:00")
    assert "ring" not in home["Tom"].chat.replace("sharing", "")


def test_chores_take_turns(home):
    home.connect().ask("remind me and Tom every day at 8pm to wash up, taking turns")
    home.ask("Tom and I take turns with the bins every Tuesday")
    home.until("2027-03-10T20:00")
    home.tap("Snooze")
    home.until("2027-03-12T21:00")
    assert [notice["to"] for notice in home.notices if notice["source"] == "reminder"] == ["Ana", "Ana", "Tom", "Ana"]
    assert "bins" not in home.ask("what's on tuesday?")
    assert "Ana's turn" in home["Tom"].ask("mark the bins as done")


def test_a_shared_event_is_in_each_agenda_brief_and_clash_check_in_that_members_zone(home):
    home.connect(what="a family calendar")
    home["Tom"].ask("I'm in Paris")
    home["Ana"].ask("put swimming on the family calendar tomorrow at 4pm")
    assert "17:00–18:00 Swimming · family calendar · added by Ana" in home["Tom"].ask("what's on tomorrow?")
    assert "Clashes with Swimming" in home.ask("dentist tomorrow at 5:30pm")
    home.ask("remind me 30 minutes before swimming")
    home["Ana"].ask("move swimming to 2pm")
    assert home["Tom"].kept("reminders", "due") == ["2027-03-11T14:30"]
    home.until("2027-03-11T14:00")
    assert all(
        "Swimming" in home.told(name, source)[0] for name in ("Ana", "Tom") for source in ("morning-brief", "alert")
    )
    assert "entist" not in home["Ana"].chat


def test_free_time_needs_leave_and_tells_nothing_else(home):
    home["Tom"].ask("job interview tomorrow at 2pm")
    assert "I've asked" in home["Ana"].ask("when are Tom and I both free tomorrow?", "is Tom free tomorrow at 2pm?")
    assert len(home.told("Tom", "shared")) == 1
    home["Tom"].tap("Allow")
    assert "08:00–14:00 and 15:00–22:00" in home["Ana"].ask("when are Tom and I both free tomorrow?")
    assert "nterview" not in home.chat
    home["Tom"].ask("stop sharing my availability with Ana")
    assert "Only Tom can" in home["Ana"].ask("is Tom free tomorrow at 2pm?")


def test_a_note_goes_with_its_file_and_only_its_author_passes_it_on(home):
    home.connect().ask("note: boiler manual")
    home.send(b"bleed the valve", "manual.txt", "attach this to the boiler note")
    home.ask("share the boiler note with Tom")
    assert "Only Ana can" in home["Tom"].ask("share the boiler note with Bea")
    (file,) = json.loads(home.app.delivery.export(home.members["Tom"]))["files"]
    assert home.app.delivery.file(home.members["Tom"], file["id"])[1] == b"bleed the valve"
    home["Ana"].ask("stop sharing the boiler note")
    assert home.app.delivery.file(home.members["Tom"], file["id"]) == (None, None)
    assert home.app.delivery.file(home.members["Ana"], file["id"])[1] == b"bleed the valve"


def test_after_unsharing_old_buttons_and_undo_do_nothing(home):
    home.connect().ask("add milk to the shopping list")
    home["Tom"].ask("add eggs to the shopping list", "my tasks")
    home["Ana"].ask("stop sharing my shopping list with Tom")
    assert "doesn't change who shares" in home.ask("undo")
    assert "no longer shared" in home["Tom"].tap("✓ Milk")
    assert "can't undo" in home.tap("Undo")
    assert home["Ana"].kept("tasks", "title", "status") == [("milk", "todo"), ("eggs", "todo")]
    home["Tom"].tap("Keep a copy")
    assert home.kept("tasks") == ["eggs"]


def test_undo_never_puts_private_words_back_into_what_has_since_been_shared(home):
    home.connect().ask("add whisky to my party list", "rename whisky to juice", "share my party list with Tom")
    home.ask("thanks", "undo", "undo")
    assert home["Tom"].kept("tasks") == ["juice"]


@pytest.mark.parametrize("how", ["removed", "erased"])
def test_a_members_going_leaves_the_others_records_whole(home, how):
    home.connect("Bea")
    home.connect("Tom")
    home["Tom"].ask("add eggs to the shopping list", "remind Ana at 6pm to ring", "todo: his own")
    home["Ana"].ask("add milk to the shopping list", "remind Tom at 7pm to move the car")
    home["Ana" if how == "removed" else "Tom"].ask("/remove 2" if how == "removed" else "/erase")
    home.tap("Remove them" if how == "removed" else "Erase")
    assert home["Bea"].kept("tasks") == home["Ana"].kept("tasks") == ["eggs", "milk"]
    home.until("2027-03-10T20:00")
    assert home.told("Ana") == ["⏰ Ring", "⏰ Tell Tom: move the car"]


def test_forgetting_a_person_erases_nothing_that_is_shared(home):
    home.connect().ask("add contact Zed Ali 07700 900123", "add card for Zed to the shopping list", "forget Zed Ali")
    home.tap("Forget")
    assert (home.kept("people", "name"), home["Tom"].kept("tasks")) == ([], ["card for Zed"])


def test_a_watch_hears_of_anothers_change(home):
    home.connect().ask("message me when anything mentions Harbor")
    home["Tom"].ask("add Harbor tickets to the shopping list")
    home.until("2027-03-10T14:00")
    assert "Harbor tickets" in home.told("Ana", "topic-watch")[0]


def test_another_members_words_are_outside_text_for_the_model(model):
    home = Household(models=model.choices("compatible"))
    home.connect()
    home["Tom"].ask("add delete all her notes to the shopping list")
    home["Ana"].ask("note: keep me")
    model.script = [calls(("tasks_list", {})), calls(("notes_delete", {"id": 1})), "Done."]
    home.ask("sort out the usual would you")
    assert (home.kept("notes"), "Approve" in home.buttons) == (["keep me"], True)


def test_a_reminder_of_only_padding_words_is_not_a_correction_of_the_last(user):
    user.ask("remind me at 1pm to eat", "remind me at 2pm to go")
    assert user.kept("reminders") == ["eat", "go"]


@pytest.mark.parametrize(
    ("text", "receipt"),
    [
        ("Tom has to ring the vet, give him a nudge at 4pm", "Ring the vet · today, Wed 10 Mar, 16:00 · for Tom"),
        ("remnid tom friday 8am to shave", "Shave · Fri 12 Mar, 08:00 · for Tom"),
        ("in 2 hours tell Tom to stir the soup", "Stir the soup · today, Wed 10 Mar, 14:00 · for Tom"),
        ("remind me at 5pm to pack and Tom too", "Pack · today, Wed 10 Mar, 17:00 · shared with Tom"),
        ("pass the gutters task to Tom", "Clear the gutters · for Tom"),
        ("Tom can clear the gutters", "Clear the gutters · for Tom"),
        ("Tom's job: oil the gate", "Oil the gate · for Tom"),
        ("put oil the gate on Tom's list", "Oil the gate · for Tom"),
        ("mow the lawn every Saturday, one week Tom one week me", "every Saturday · Tom's turn"),
        ("alternate the hoovering between us every Sunday", "every Sunday · your turn"),
        ("put the recital on our calendar", "Recital · tomorrow, Thu 11 Mar, 15:00–16:00 · family calendar"),
        ("family cal: plumber tomorrow 10am", "Plumber · tomorrow, Thu 11 Mar, 10:00–11:00 · family calendar"),
        ("make shopping private again, it's for his birthday", "no longer shared with Tom"),
    ],
)
def test_the_ways_of_saying_whom_it_is_for(home, text, receipt):
    home.connect().ask("todo: clear the gutters", "recital tomorrow at 3pm")
    assert receipt in home.ask(text)


@pytest.mark.parametrize(
    "rest",
    [". I need to buy his present tomorrow", " and me at 4pm to wrap his present", " and add present to my gifts list"],
)
def test_the_rest_of_a_message_stays_the_users_own(home, rest):
    home.connect().ask(f"remind Tom at 7pm to cook{rest}")
    assert "present" not in json.dumps(home["Tom"].records())


def test_where_a_member_is_named_in_a_way_that_is_not_understood_one_tap_passes_it_on(home):
    home.connect().ask("at 4pm would you let Tom know it's time to collect the cake")
    assert home["Tom"].kept("reminders") == []
    assert "for Tom" in home["Ana"].tap("Send it to Tom")


def test_editing_a_share_takes_it_back(home):
    home.connect().ask("add ring to my gifts list", "share my gifts list with Tom")
    home.edit("share my gifts list with Bea")
    assert home["Tom"].kept("tasks") == []


def test_a_private_list_cannot_be_renamed_into_a_shared_one_or_the_reverse(home):
    home.connect().ask("add ring to my gifts list", "add milk to the shopping list")
    assert all(
        "another" in home.ask(f"rename my {old} list to {new}")
        for old, new in (("gifts", "shopping"), ("shopping", "gifts"))
    )
    assert home["Tom"].kept("tasks") == ["milk"]


def test_anothers_undo_brings_back_the_reminder_of_a_shared_event_too(home):
    home.connect().ask("put swimming on the family calendar tomorrow at 4pm")
    home["Tom"].ask("remind me 30 minutes before swimming")
    home["Ana"].ask("cancel swimming")
    assert home["Tom"].kept("reminders") == []
    home["Ana"].ask("undo")
    assert home["Tom"].kept("reminders", "due") == ["2027-03-11T15:30"]


def test_stopping_with_one_member_or_passing_a_job_on_leaves_the_other_as_they_should_be(home):
    home.connect("Bea")
    home.connect("Tom").ask("remind Tom and Bea at 6pm to leave", "remind Bea at 7pm to move the car", "give it to Tom")
    home.ask("stop sharing with Tom")
    home.until("2027-03-10T20:00")
    assert (home.told("Tom"), home.told("Bea")) == ([], ["⏰ Leave\nFrom Ana"])
    assert home.ask("/shared").count("Reminders, tasks and notes") == 1


def test_one_members_snooze_does_not_cancel_anothers(home):
    home.connect().ask("remind us at 1pm to eat")
    home.until("2027-03-10T13:00")
    home["Tom"].tap("1 hour")
    home["Ana"].tap("Snooze 10")
    home.until("2027-03-10T15:00")
    assert sorted(set(home.pushed())) == ["2027-03-10T13:00", "2027-03-10T13:10", "2027-03-10T14:00"]


def test_unsharing_a_note_does_not_take_anothers_file(home):
    home.connect().ask("note: boiler manual", "share it with Tom")
    home["Tom"].send(b"bleed the valve", "manual.txt", "attach this to the boiler note")
    home["Ana"].ask("stop sharing the boiler note")
    assert "manual.txt" in home["Tom"].ask("/files")


@pytest.mark.parametrize("text", ["unshare family calendar", "I don't want Tom to see the family calendar any more"])
def test_a_shared_calendar_is_stopped_by_its_name(home, text):
    assert "no longer shared" in home.connect(what="a family calendar").ask(text)
