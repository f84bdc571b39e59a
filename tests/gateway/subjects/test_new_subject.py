"""A subject that is registered with one line is everywhere."""

import json

import pytest

from bot import subjects
from connectors.formats import sources
from gateway import importing
from gateway.assistant import tools
from gateway.registry import Registry
from store import serializers
from store.db.engine import Database
from store.records.base import Kinds
from store.records.tasks import Task
from tests.gateway.subjects.plants.record import TABLE, Plant
from tests.support.channels import Channels
from tests.support.user import User

_WITH_PLANTS = Registry((*subjects.PACKAGES, "tests.gateway.subjects.plants"))


@pytest.fixture
def gardener(monkeypatch):
    """Makes a user of a program that has the toy subject."""
    monkeypatch.setattr(subjects, "registry", lambda: _WITH_PLANTS)

    def make():
        user = User(database=Database(None))
        with user.app.database.write() as connection:
            TABLE.create(connection)
        return user

    return make


def test_chat_adds_finds_deletes_and_undoes(gardener):
    user = gardener()
    assert (user.ask("I planted a fig"), user.buttons) == ("🌱 fig", ["Undo"])
    assert user.ask("/plant basil") == "🌱 basil"
    assert user.ask("search fig") == "🌱 fig"
    assert user.ask("delete the basil") == "🗑 Deleted: 🌱 basil"
    assert user.kept("plants", "name") == ["fig"]
    user.tap("Undo")
    assert user.kept("plants", "name") == ["fig", "basil"]
    assert "plants_create" in tools.actions_by_tool(user.app.registry.actions)


def test_the_api_mcp_and_the_page_have_it(gardener):
    channels = Channels(gardener())
    fig = channels.post("plants/upsert", name="Fig", care="Water on Sundays")
    assert fig == {"id": 1, "name": "Fig", "care": "Water on Sundays", "indoors": True}
    assert channels.get("plants", q="sundays")["items"] == [fig]
    assert channels.get("search", q="sundays")["items"] == [{**fig, "kind": "plants"}]
    assert set(channels.get("openapi.json")["components"]["schemas"]["Plant"]["properties"]) == set(fig)
    assert channels.mcp("plant_upsert", id=1, indoors=False) == {**fig, "indoors": False}
    assert 'href="plant?id=1' in channels.browser.get("/search?q=fig").text
    channels.submit("plant", {"id": 1}, name="Brown Turkey")
    assert channels.mcp("plant_list")["items"] == [{**fig, "name": "Brown Turkey", "indoors": False}]
    assert channels.post("plants/delete", id=1)["deleted"]
    assert channels.get("plants")["items"] == []


def test_it_is_exported_imported_and_erased(gardener):
    first, second = gardener(), gardener()
    first.say("I planted a fig")
    with first.app.reading(1) as scope:
        export = serializers.export_json(scope)
    assert json.loads(export)["plants"] == [{"id": 1, "name": "fig", "care": None, "indoors": True}]

    def read(how):
        return sources.read_content(export.encode(), "export.json", how, written_at=second.now)

    report = importing.import_file(second.app.database, second.app.clock, 1, read, lambda *_: None, is_day_first=None)
    assert (report.lines()[0].startswith("Imported 1 plant"), second.kept("plants", "name")) == (True, ["fig"])
    second.say("/erase")
    second.tap("Erase everything")
    assert second.kept("plants", "name") == []


def test_two_kinds_cannot_share_a_search_code(monkeypatch):
    monkeypatch.setattr(Plant, "SEARCH_CODE", Task.SEARCH_CODE)
    with pytest.raises(ValueError, match="search code of its own"):
        Kinds([Task, Plant])
