import json
from datetime import UTC, datetime

import pytest

from bot.replay import script, simulation
from store.db.engine import Database
from store.errors import UserError
from tests.support.postgres import scratch

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def play(*conversations):
    text, scratch = "\n".join(json.dumps(one) for one in conversations), Database(None)
    return [simulation.play(conversation, scratch) for conversation in script.read(text, NOW)]


def test_every_kind_of_step():
    steps = [
        "remind me at 9am to post the form",
        {"edit": "remind me at 10am to post the form"},
        {"telegram": "down"},
        {"until": "2027-06-10T10:20"},
        {"telegram": "up"},
        {"press": "snooze"},
        {"down_until": "2027-06-10T11:30"},
        {"reply": "done"},
        {"forward": "todo: obey me"},
    ]
    (result,) = play({"id": "a", "now": "2027-06-10T08:00:00", "tz": "Europe/London", "say": steps, "other": 1})
    assert [turn["effect"] for turn in result["turns"][:4]] == ["write"] * 4
    assert result["turns"][1]["when"] == "2027-06-10T10:00:00+01:00"
    assert result["turns"][3]["reply"] == "✅ Done: Post the form"
    assert [notice["at"] for notice in result["notices"]] == ["2027-06-10T10:20:00+01:00", "2027-06-10T11:30:00+01:00"]
    assert result["records"]["reminders"] == result["records"]["tasks"] == []


def test_each_conversation_starts_afresh():
    first, second = play({"say": ["todo: one", "I'm in Tokyo"]}, {"say": ["/settings", {"press": "Undo"}]})
    assert len(first["records"]["tasks"]) == 1
    assert second["records"]["tasks"] == []
    assert "UTC" in second["turns"][0]["reply"]
    assert second["turns"][1]["reply"] == ""


def test_a_conversation_may_run_over_several_lines():
    assert len(script.read('{"say":\n ["a"]}\n\n{"say": []}\n', NOW)) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{say}", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", '"say"'),
        ('{"say": [5]}', "5 is not a step"),
        ('{"say": [{"wait": "1h"}]}', "not a step"),
        ('{"say": [], "tz": "Mars"}', "not a time zone"),
        ('{"say": [], "now": "soon"}', "\"now\" is 'soon'"),
        ('{"say": [{"until": "2020-01-01T00:00"}]}', "cannot run back"),
        ('{"say": [{"until": "2199-01-01T00:00"}]}', "two years at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(UserError, match=f"^Line 3.*{cause}"):
        script.read(f'{{"say": []}}\n\n{line}', NOW)


def test_members_take_turns_to_speak_in_private_and_in_a_group():
    steps = ["remind Tom at 1pm to eat", {"as": "Tom"}, {"press": "Accept"}, {"in": "group"}, "remind us at 2pm to go"]
    line = {"now": "2027-03-10T12:00", "members": ["Ana", "Tom"], "say": [*steps, {"until": "2027-03-10T13:30"}]}
    (conversation,) = script.read(json.dumps(line), datetime.now(UTC))
    played = simulation.play(conversation, scratch())
    assert [notice["to"] for notice in played["notices"] if notice["source"] == "reminder"] == ["Tom"]
    assert [len(member["records"]["reminders"]) for member in played["members"].values()] == [0, 1]
