"""Shared spaces in the API, on the page and in an export."""

import json

import pytest

from connectors.formats import own_export
from store.db.engine import Database
from tests.support.user import Household
from tests.support.web import API, filled_form


@pytest.fixture
def user(tmp_path):
    home = Household(database=Database(tmp_path / "brain.db")).connect()
    home["Tom"].ask("add eggs to the shopping list", "note: his own", "share my party list with Bea")
    return home["Ana"]


def test_a_program_lists_spaces_and_moves_records_in_and_out_of_its_own_only(api, user):
    (space,) = api.get(f"{API}/spaces").json()["items"]
    assert (space["label"], [member["name"] for member in space["members"]]) == ("shopping list", ["Ana", "Tom"])
    (eggs,) = api.get(f"{API}/tasks", params={"space_id": space["id"]}).json()["items"]
    assert (eggs["added_by"], eggs["sharing"]) == (user.members["Tom"], "added by Tom")
    assert api.post(f"{API}/tasks/upsert", json=eggs).json() == eggs
    milk = api.post(f"{API}/tasks/upsert", json={"title": "milk", "space_id": space["id"], "assignee": 2}).json()
    assert (milk["list"], milk["sharing"]) == ("shopping", "for Tom · shared with Tom")
    for wrong in ({"space_id": space["id"] + 1}, {"space_id": 2}, {"assignee": 3}):
        refusal = api.post(f"{API}/tasks/upsert", json={"id": milk["id"], **wrong})
        assert (refusal.status_code, refusal.json()["detail"].partition(":")[0]) == (422, *wrong)
    api.post(f"{API}/tasks/upsert", json={"id": milk["id"], "space_id": None})
    assert user["Tom"].kept("tasks") == ["eggs"]
    assert api.post(f"{API}/notes/upsert", json={"id": 1, "content": "mine"}).status_code == 404
    assert api.get(f"{API}/search", params={"q": "eggs"}).json()["items"][0]["space_id"] == space["id"]


def test_the_page_says_whose_a_record_is_and_an_editor_keeps_that(browser, user):
    assert "added by Tom" in browser.get("/tasks").text
    form = filled_form(browser.get("/task?id=1").text)
    browser.post("/task", data={**form, "title": "duck eggs", "assignee": "1"})
    assert user["Tom"].kept("tasks", "title", "sharing") == [("duck eggs", "for Ana · shared with Ana")]
    assert "Stop sharing: shopping list" in browser.get("/system").text
    assert "Stop sharing this?" in browser.post("/do", data={"do": "spaces.stop", "id": 4, "asks": "True"}).text


def test_an_export_has_what_is_shared_and_importing_it_shares_nothing(user):
    export = json.loads(user.app.delivery.export(1))
    assert [(task["title"], task["space_id"]) for task in export["tasks"]] == [("eggs", 4)]
    with user.app.reading(1) as scope:
        items = own_export.read(export, scope.local, scope.kinds).items
    assert [item.record.space_id for item in items if item.record.KIND == "tasks"] == [None]
