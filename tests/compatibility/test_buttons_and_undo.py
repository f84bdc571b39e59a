"""A release's buttons and change log do what they did in that release, whose outcomes were recorded."""

from datetime import timedelta

import pytest

from tests.compatibility.effects import Player, outcome_differences
from tests.compatibility.harness import read_json

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("recording", ["presses", "undoing"])
def test_each_step_has_the_outcome_that_it_had_in_the_release(release, tmp_path, recording):
    """The steps build on each other, so the first that differs ends the test."""
    with release.installed(tmp_path) as server, release.resume(server).web() as web:
        player = Player(server, web, release.resumed_at + timedelta(minutes=1))
        for number, step in enumerate(read_json(release.data / f"{recording}.json.xz"), 1):
            frozen, current = step.pop("outcome"), player.play(step)
            problems = outcome_differences(frozen, current, kinds=release.exports["owner"].keys())
            assert not problems, f"Step {number}, {step}\nReplied: {frozen['reply']}\nReplies: {current['reply']}"
        assert "Traceback" not in server.output
