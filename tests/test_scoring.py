"""The scorer tells a right record from each way of being wrong."""

import pytest

from benchmarks.scoring import conversations

SAID = "remind me to call the dentist tomorrow at 3pm"
RIGHT = {"title": "call the dentist", "due": "2027-03-11T15:00"}


@pytest.mark.slow
def test_right_wrong_and_mended_by_a_tap():
    stores = (
        [RIGHT],
        [RIGHT | {"due": "2027-03-11T16:00"}],
        [RIGHT | {"rrule": "FREQ=DAILY"}],
        [RIGHT | {"title": "vet"}],
        [],
    )
    rows = [{"say": [SAID], "store": {"reminders": reminders}} for reminders in stores]
    rows.append({"say": ["flibber jabber"], "store": {"tasks": [{"title": "flibber"}, {"title": "jabber"}]}})
    assert {name: list(map(int, marks)) for name, marks in conversations.score(rows).marks.items()} == {
        "right": [1, 0, 0, 0, 0, 0],
        "with one tap": [1, 0, 0, 0, 0, 1],
        "wrong": [0, 1, 1, 1, 1, 0],
    }
