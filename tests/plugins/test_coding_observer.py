"""The advice that a coding agent is given, on made-up events."""

import json
from datetime import timedelta

import pytest

from tests.support.coding_agent import Agent
from tests.support.user import User

FAILURE = "Exit code 1\nE   ImportError: no module named beam\n1 failed in {}s"


def test_the_same_failure_three_times_is_said_once_with_its_evidence_and_uptake_is_counted(agent):
    agent.prompt()
    answers = [agent.bash("pytest -q", FAILURE.format(f"0.{number}")) for number in range(4)]
    assert [bool(answer) for answer in answers] == [False, False, True, False]
    assert "no module named beam" in answers[2]
    for error in ("A", "B", "C", "C", "C", None):
        agent.bash("make build", error)
    assert "1 of 2 acted on" in agent.stats("same failure")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("edit", "No test has run"), ("pass edit", "No test has run"), ("edit fail", "last test run failed"),
        ("edit piped", "last test run failed"), ("edit fail pass", ""), ("prose", ""), ("", ""),
        ("edit mention", "No test has run"),
    ],
)  # fmt: skip
def test_a_stop_with_tests_failing_or_not_run_is_held_once(agent, steps, expected):
    acts = {
        "edit": agent.edit,
        "prose": lambda: agent.edit("README.md"),
        "pass": lambda: agent.bash("cd app && CI=1 npm run test:unit"),
        "fail": lambda: agent.bash("uv run pytest", FAILURE),
        "piped": lambda: agent.bash(".venv/bin/python -m pytest | tail", out="2 failed, 3 passed"),
        "mention": lambda: agent.bash("cat pytest.ini; pip install pytest"),
    }
    agent.prompt()
    assert [acts[step]() for step in steps.split()] == [""] * len(steps.split())
    reason = agent.stop()
    assert (expected in reason, bool(reason)) == (True, bool(expected))
    if expected:
        agent.prompt(reason)
        agent.edit(text="again")
        assert agent.stop() == agent.wait() == ""
        acts["pass"]()
        assert "1 of 1 acted on" in agent.stats("stopping with tests")


def test_two_open_runs_in_one_file(agent):
    assert agent.edit(session="one") == agent.edit("other.py", session="two") == ""
    assert "Run one edited lamp.py" in agent.edit(session="two")
    agent.send("SessionEnd", "two")
    assert agent.edit(session="one") == ""


def test_undoing_a_recent_commit_by_an_edit_or_by_git_unless_the_user_asked(agent):
    agent.git("init")
    for text, subject in (("timeout = 30\n", "Begin"), ("timeout = 120\n", "Wait longer for the relay")):
        (agent.project / "lamp.py").write_text(text)
        agent.git("add", ".")
        agent.git("commit", "-m", subject)
    assert agent.edit(text="timeout = 90\n") == ""
    agent.git("checkout", ".")
    assert "Wait longer for the relay" in agent.edit(text="timeout = 30\n")
    agent.git("reset", "--hard", "HEAD~1")
    assert "Wait longer" in agent.bash("git reset --hard HEAD~1", session="two")
    agent.prompt("please revert the last commit", session="three")
    assert agent.bash("git reset --hard HEAD~1", session="three") == ""


def test_only_a_listed_check_is_run_and_its_failure_wakes_the_agent_once(agent):
    agent.prompt()
    agent.edit("notes.md")
    assert agent.stop() == agent.wait() == ""
    agent.configure(checks={str(agent.project): ["echo lint is unhappy; test -e mended"]})
    assert "lint is unhappy" in agent.wait()
    agent.edit("mended.md")
    (agent.project / "mended").touch()
    assert agent.stop() == agent.wait() == ""
    assert "1 of 1 acted on" in agent.stats("listed check")


def test_the_hourly_limit_survives_a_restart_and_what_waits_is_checked_for_staleness_and_mutes(agent):
    def fail(command):
        return [agent.bash(command, "No") for _ in range(3)][-1]

    assert all(fail(f"tool {number}") for number in range(6))
    agent.user.restart_at(agent.user.now + timedelta(minutes=5))
    assert fail("mended") == fail("waits") == agent.bash("mended") == ""
    agent.sleep(3600)
    late = agent.bash("ls")
    assert ("`waits`" in late, "`mended`" in late) == (True, False)
    agent.user.say("/stats")
    agent.user.press("Turn off: Coding: the same failure")
    assert fail("muted") == ""


def test_a_resumed_task_gets_its_ledger_with_files_checked_and_only_named_helpers(agent, tmp_path):
    agent.prompt("Fix the lamp's timer. Don't touch the schema.")
    (tmp_path / "outside.py").write_text("private")
    (agent.project / "link.py").symlink_to(tmp_path / "outside.py")
    for name in ("same.py", "changed.py", "gone.py", "link.py"):
        agent.edit(name)
    agent.send("SubagentStop", agent_type="Explore", last_assistant_message="The timer lives in relay.py")
    agent.send("SubagentStop", agent_type="", last_assistant_message="A suggested prompt")
    (agent.project / "changed.py").write_text("other")
    (agent.project / "gone.py").unlink()
    assert agent.send("SessionStart", source="startup") == ""
    digest = agent.send("SessionStart", source="resume")
    for expected in (
        "Constraint: Don't touch the schema.",
        "relay.py",
        "same.py: unchanged",
        "changed.py: it has changed",
        "gone.py: it is gone",
    ):
        assert expected in digest
    assert not any(word in digest for word in ("suggested", "link.py", "outside"))


def test_a_model_reviews_only_when_switched_on_and_advice_without_real_evidence_is_dropped(
    model, tmp_path, monkeypatch, capsys
):
    agent = Agent(User(models=model.choices("compatible")), tmp_path, monkeypatch, capsys)
    agent.user.say("note: the lamp timer helper is in shared/timers")
    agent.prompt("Write a lamp timer helper")
    agent.stop()
    agent.sleep(60)
    assert (agent.wait(), model.asked) == ("", [])
    findings = [
        {"detector": "drift", "advice": "It rewrote the schema.", "quote": "I rewrote the schema"},
        {"detector": "exists", "advice": "Reuse the shared helper.", "quote": "timer helper is in shared/timers"},
    ]
    model.script = [f"```json\n{json.dumps({'findings': findings})}\n```", '{"followed": [1]}']
    agent.user.say("/plugins coding review on")
    woken = agent.wait()
    assert ("Reuse the shared helper" in woken, "schema" in woken, "outside_data" in model.asked[0].raw) == (
        True,
        False,
        True,
    )
    assert agent.stop("I used the shared one.") == agent.wait() == ""
    assert "1 of 1 acted on" in agent.stats("exists already")
    assert "summarise" in str(agent.user.app.direct.run(1, "usage.get", {}).data)
