"""Joining duplicate contacts."""

import pytest


@pytest.fixture
def twice(user):
    for card in (
        {"name": "Ana Silva", "phone": "07700 900123", "company": "Northwind", "notes": "Met in Porto"},
        {"name": "Ana", "phone": "+44 7700 900123", "email": "ana@example.org", "company": "Contoso"},
        {"name": "Tom Reed", "email": "family@example.org"},
        {"name": "Mia Reed", "email": "family@example.org"},
    ):
        user.app.direct.run(user.app.owner_id, "people.upsert", card)
    return user


@pytest.mark.parametrize(
    "texts",
    [("search Ana", "merge these contacts"), ("merge the two Ana contacts",), ("merge contacts Ana Silva and Ana",)],
)
def test_two_become_one_that_loses_no_detail_and_undo_parts_them(twice, texts):
    before = twice.records()["people"]
    assert twice.ask(*texts).startswith("Merged 2 contacts")
    joined, *others = twice.kept("people", "name", "phones", "email", "company", "notes")
    phones = [{"value": "07700 900123", "label": None}]
    assert joined == ("Ana Silva", phones, "ana@example.org", "Northwind", "Met in Porto\nAlso: Contoso")
    assert len(others) == 2
    twice.ask("undo")
    assert twice.records()["people"] == before


@pytest.mark.parametrize("texts", [("show my contacts", "merge these contacts"), ("merge duplicate contacts",)])
def test_among_many_only_the_likely_ones_are_offered_and_a_tap_joins_them(twice, texts):
    twice.ask(*texts)
    assert (twice.buttons, len(twice.kept("people", "name"))) == (["Merge 1. Ana Silva", "Never mind"], 4)
    twice.tap("Merge 1")
    assert twice.kept("people", "name") == ["Ana Silva", "Tom Reed", "Mia Reed"]
    assert "no duplicates" in twice.ask("merge duplicate contacts")


def test_events_follow_and_the_other_name_can_still_be_found(twice):
    twice.ask("add lunch with Mia Reed to my calendar tomorrow at 1", "merge Tom with Mia")
    (kept,) = [person for person in twice.records()["people"] if person["email"] == "family@example.org"]
    assert (twice.kept("events", "people"), kept["notes"]) == ([[kept["id"]]], "Also: Mia Reed")


def test_an_unknown_name_changes_nothing(twice):
    assert "no contact called “Zed”" in twice.ask("merge contacts Tom and Zed")
    assert len(twice.kept("people", "name")) == 4


@pytest.mark.parametrize(
    "text", ["merge the Reed contacts", "merge Tom Reed with Reed", "Tom Reed and Mia Reed are the same person?"]
)
def test_a_shared_name_or_a_question_takes_a_tap(twice, text):
    twice.ask(text)
    assert (twice.buttons[0], len(twice.kept("people", "name"))) == ("Merge 1. Tom Reed", 4)
