import json

import pytest

from store import serializers
from tests.support.scripted_model import Fails

DANA = (
    "add contact Dana Whitfield, director at Acme, dana@acme.com",
    "note: Dana leads Harbor",
    "lunch with Dana today at 1pm",
    "call with Dana friday 3pm",
    "todo: send Dana the deck",
    "todo: buy a bandana",
    "Dana is also known as Dee",
    "note: Dee likes sailing",
)


def test_one_page_has_all_that_is_known_of_someone(user):
    user.ask(*DANA)
    user.until("2027-03-11T09:00")
    page = user.ask("what do I know about Dee?")
    for part in (
        "director at Acme",
        "Dana leads Harbor (note of Wed 10 Mar)",
        "Coming up\n📅 Call",
        "Past meetings\n📅 Lunch",
        "☐ Send Dana",
        "sailing",
    ):
        assert part in page
    assert "bandana" not in page
    assert (
        user.ask("tell me about Acme") == "Acme · organisation\n\nRelations\n• Dana Whitfield works at Acme (contact)"
    )


def test_forgetting_asks_first_and_leaves_no_trace(user):
    user.ask(*DANA, "note: Dana owes me", "delete it")
    user.until("2027-03-11T09:00")
    assert "cannot be undone" in user.ask("forget Dana")
    user.say("note: Dana called again")
    assert "cannot be undone" in user.tap("Forget Dana")
    assert user.tap("Forget Dana").startswith("Forgotten")
    with user.app.database.read() as connection:
        dump = "".join(connection.connection.driver_connection.iterdump()).lower().replace("bandana", "")
    assert [word for word in ("dana ", "whitfield", "sailing", b"whitfield".hex()) if word in dump] == []
    assert (user.kept("tasks"), user.ask("what did I do yesterday?")) == (
        ["buy a bandana"],
        "Yesterday, Wed 10 Mar\n☐ Added: Buy a bandana",
    )


def test_forgetting_a_thing_is_still_a_plain_deletion(user):
    assert user.ask("todo: milk", "forget milk") == "🗑 Deleted: ☐ Milk"
    assert "can't find" in user.ask("forget the dentist")


@pytest.mark.parametrize(
    ("first", "correction", "second", "kind", "titles"),
    [
        (
            "remind me to buy stamps tomorrow",
            "no, that was a task",
            "remind me to post it all on friday at 3pm",
            "tasks",
            ["buy stamps", "post it all"],
        ),
        (
            "jot down pay Bo at 6pm",
            "make that a reminder",
            "jot down pay Jo at 5pm",
            "reminders",
            ["pay Jo", "pay Bo"],
        ),
        ("gym friday 3pm", "that should be a reminder", "gym on monday at 7am", "reminders", ["gym", "gym"]),
        (
            "zorble the widget",
            "no, that was a note",
            "zorble the gadget",
            "notes",
            ["zorble the widget", "zorble the gadget"],
        ),
    ],
)
def test_a_correction_converts_and_is_learned(user, first, correction, second, kind, titles):
    user.ask(first, correction, second)
    kept = {
        name: [one["title"] for one in some] for name, some in user.records().items() if some and name != "routines"
    }
    assert kept == {kind: titles}


def test_a_correction_can_be_undone_or_kept_to_once(user):
    user.ask(
        "remind me to buy stamps tomorrow",
        "no, that was a task",
        "undo",
        "remind me to eat at 5pm",
        "no, that was a task",
    )
    user.press("Just this once")
    user.say("remind me to rest at 6pm")
    assert (user.kept("reminders"), user.kept("tasks")) == (["rest", "buy stamps"], ["eat"])


def test_a_phrase_is_taught_listed_and_forgotten(user):
    user.ask("when I say EOD I mean 6pm", "remind me to file by EOD friday", "note: EOD is late")
    assert "“EOD” means “6pm”" in user.ask("what have you learned?")
    user.ask("forget EOD", "remind me to rest at EOD")
    assert (user.kept("reminders", "due"), user.kept("notes")) == (
        ["2027-03-10T17:00", "2027-03-12T18:00"],
        ["EOD is late"],
    )


def test_a_refusal_is_logged_with_its_reason(user):
    reason = user.ask("email kim@example.com that I'm late")
    assert reason in user.ask("what have you refused?")


def test_the_night_writes_the_journal_even_after_downtime(user):
    user.ask("todo: pay rent", "mark it done", "note: gate code 4471", "todo: a slip", "undo")
    user.down_until("2027-03-16T12:00")
    with user.app.reading(1) as scope:
        (entry,) = serializers.for_export(scope)["journal"]
    assert (entry["day"], entry["figures"]) == ("2027-03-10", {"done": 1, "new_tasks": 1, "new_notes": 1})
    assert user.ask("what did I do last wednesday?") == "Wed 10 Mar\n✅ Finished: Pay rent\n📝 Noted: Gate code 4471"


def test_a_prediction_is_asked_about_on_its_day_and_scored(user):
    user.ask("I'm 70% sure we ship by March 11", "20% chance it rains", "friday")
    for day in (11, 12):
        user.until(f"2027-03-{day}T09:00")
        user.say("yes")
    assert user.pushed() == ["2027-03-11T09:00", "2027-03-12T09:00"]
    user.until("2027-03-15T09:00")
    assert "Brier score 0.37 over 2 predictions" in user.texts("weekly-review")[0]


def test_extraction_waits_for_the_model_and_believes_only_the_text(helped, model):
    found = [{"text": 1, "subject": "Dana", "predicate": "mentors", "object": other} for other in ("Kofi", "Nobody")]
    user, model.script = helped(SECONDBRAIN_EXTRACT="on"), [Fails(400), json.dumps(found)]
    user.say("note: apparently Kofi got a lot from having Dana as his mentor")
    user.until("2027-03-10T12:15")
    assert "mentors" not in user.ask("what do I know about Kofi?")
    user.until("2027-03-11T12:00")
    assert "Relations\n• Dana mentors Kofi (note of Wed 10 Mar)\n\nNotes" in user.ask("what do I know about Kofi?")
    assert len(model.asked) == 2
    user.ask("delete the mentor note", "note: Kofi likes tea")
    assert "mentors" not in user.ask("what do I know about Kofi?")
