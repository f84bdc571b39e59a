"""The hook and the server together, on made-up events and transcripts. No coding agent is run."""

import io
import json
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from gateway.plugins import background
from plugins.coding import hook, spool
from plugins.coding.masking import mask
from store import serializers
from store.db import tables
from tests.support.user import User

KEY = "sk-" + "a1B2" * 8
FAILURE = "Exit code 1\nE   ImportError: no module named beam\n1 failed in {}s"


class Agent:
    """Plays Claude Code's part. The hook's requests go straight to the routes, and its sleeps turn the clock."""

    def __init__(self, user, tmp_path, monkeypatch, capsys):
        self.user, self.folder, self.project = user, tmp_path / "hook", tmp_path / "lighthouse"
        self.is_up, self._monkeypatch, self._capsys, self.meanwhile = True, monkeypatch, capsys, []
        for folder in (self.folder, self.project):
            folder.mkdir()
        self.configure()
        monkeypatch.setattr(hook, "_post", self._post)
        monkeypatch.setattr(hook, "time", self)
        user.say("/plugins coding on")

    def time(self):
        return self.user.now.timestamp()

    def sleep(self, seconds):
        self.user.run_until(self.user.now + timedelta(seconds=seconds))
        if self.meanwhile:
            self.meanwhile.pop(0)()

    def configure(self, **more):
        (self.folder / "config.json").write_text(json.dumps({"token": "t", **more}))

    def _post(self, _config, route, body, _seconds):
        if not self.is_up:
            raise ConnectionRefusedError
        return background.answer_route(
            self.user.app.plugins, 1, "coding", route=route, body=json.loads(json.dumps(body))
        )

    def run(self, content, is_waiter=False):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return hook.run(self.folder, "http://unused", is_waiter=is_waiter), self._capsys.readouterr()

    def send(self, name, session="s1", is_waiter=False, **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.project), **fields}
        status, printed = self.run(json.dumps(event).encode(), is_waiter)
        if is_waiter:
            assert status == (2 if printed.err else 0)
            return printed.err
        answer = json.loads(printed.out or "{}")
        assert status == 0
        assert answer.get("decision") == ("block" if answer and name == "Stop" else None)
        return answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text="Fix the lamp's timer", **more):
        return self.send("UserPromptSubmit", prompt=text, **more)

    def bash(self, command, error=None, out="", **more):
        fields = {"error": error} if error else {"tool_response": {"stdout": out, "stderr": ""}}
        return self.send(
            "PostToolUse" + "Failure" * bool(error), tool_name="Bash", tool_input={"command": command}, **fields, **more
        )

    def edit(self, name="lamp.py", text="timer = 1\n", **more):
        file = self.project / name
        old = file.read_text() if file.exists() else ""
        file.write_text(text)
        return self.send(
            "PostToolUse", tool_name="Edit", tool_input={"file_path": str(file), "old_string": old}, **more
        )

    def stop(self, text="Done.", **more):
        return self.send("Stop", last_assistant_message=text, **more)

    def wait(self):
        return self.send("Stop", is_waiter=True)

    def transcript(self, prompt, conclusion):
        def entry(role, content, **flags):
            return json.dumps({"type": role, "message": {"role": role, "content": content}, **flags})

        lines = [
            json.dumps({"type": "summary"}),
            entry("user", "<command-name>/clear</command-name>"),
            entry("user", f"{prompt}<system-reminder>reminder noise</system-reminder>"),
            entry(
                "assistant", [{"type": "thinking", "thinking": "noise"}, {"type": "text", "text": "First some noise."}]
            ),
            entry("assistant", [{"type": "tool_use", "name": "Bash", "input": {"command": "noise"}}]),
            entry("user", [{"type": "tool_result", "content": "noise"}]),
            entry("user", "side noise", isSidechain=True),
            entry("assistant", [{"type": "text", "text": conclusion}]),
            '{"type": "assistant", "mess',
        ]
        (path := self.folder / "transcript.jsonl").write_text("\n".join(lines))
        return str(path)

    def git(self, *arguments):
        options = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *options, *arguments], cwd=self.project, check=True, capture_output=True)

    def stats(self, label):
        return next(line for line in self.user.ask("/stats").split("\n") if label in line)

    @property
    def captures(self):
        return self.user.app.direct.run(1, "captures.query", {}).data["items"]


@pytest.fixture
def agent(owner, tmp_path, monkeypatch, capsys):
    return Agent(owner, tmp_path, monkeypatch, capsys)


def test_a_run_is_remembered_once_without_its_noise_or_secrets(agent):
    user = agent.user
    path = agent.transcript(
        f"Make the foghorn retry, with the key {KEY}", "The foghorn now retries three times with back-off."
    )
    agent.prompt(f"use {KEY}")
    agent.bash(f"curl -H 'Authorization: Bearer {KEY[3:]}' x", error=f"password: {KEY[3:]}")
    for session in ("s1", "s2"):
        agent.send("SessionEnd", session, transcript_path=path)
    (capture,) = agent.captures
    assert ("noise" in capture["text"], capture["title"]) == (
        False,
        "lighthouse: Make the foghorn retry, with the key [secret]",
    )
    with user.app.reading(1) as scope:
        assert KEY[3:] not in str(
            [scope.connection.execute(table.select()).all() for table in tables.metadata.tables.values()]
        )
    user.restart_at(user.moment("2027-03-16T12:00"))
    assert "retries three times" in user.ask("what did I work on in lighthouse last week?")
    assert "no coding runs" in user.ask("what did I work on in lighthouse today")
    assert "Captured: Lighthouse: Make the foghorn" in user.ask("what did I do on 10 March?")
    assert "lighthouse" in user.ask("search foghorn")


def test_a_run_that_never_ends_is_brought_up_to_date_when_it_goes_idle(agent):
    for words in ("first", "second"):
        agent.stop(
            f"The {words} conclusion of the work.",
            transcript_path=agent.transcript("Make the foghorn retry when it fails", "Lagging."),
        )
    agent.sleep(3600)
    assert ["second conclusion" in capture["text"] for capture in agent.captures] == [True]


def test_trivial_runs_and_folders_that_are_left_out_leave_nothing(agent):
    agent.send("SessionEnd", transcript_path=agent.transcript("hi", "Hello!"))
    agent.configure(left_out=[str(agent.project.parent)])
    agent.send(
        "SessionEnd",
        "s2",
        transcript_path=agent.transcript("Make the foghorn retry when it fails", "It retries three times now."),
    )
    assert agent.captures == []


@pytest.mark.parametrize(
    "text",
    [
        "export DB_PASSWORD=hunter2hunter2", '{"api_key": "hunter2hunter2"}', "postgres://me:hunter2@db/x",
        "my password is hunter2",
        "mysql --password hunter2", "curl -u me:hunter2 x", "ghp_hunter2hunter2hunter2", "123456789:hunter2" + "A" * 28,
        "-----BEGIN RSA PRIVATE KEY-----\nhunter2", "the token is hunter2hunter2", "AWS_SECRET_ACCESS_KEY: 'hunter2 x'",
        "**Password:** hunter2", "**API key**: hunter2", "`DB_PASSWORD`: `a hunter2`", "SECRET_KEY_BASE=hunter2",
        'password: str = "hunter2"', 'os.environ["API_KEY"] = "hunter2"', 'token := "hunter2"', "PASSWORD=a&b;hunter2",
        '{\\"password\\": \\"hunter2\\"}', "mysql -u root -phunter2",
    ],
)  # fmt: skip
def test_secrets_are_masked(text):
    assert "hunter2" not in mask(text)
    assert mask(mask(text)) == mask(text)


def test_ordinary_talk_of_tokens_and_keys_is_not_masked():
    text = "The token count is wrong if key == 3; see the task-runner-configuration and http://localhost:8000/a"
    assert mask(text) == text


@pytest.mark.parametrize("way_in", ["cwd", "command"])
def test_a_run_that_has_been_in_a_folder_that_is_left_out_says_nothing_more(agent, way_in):
    (private := agent.project / "private").mkdir()
    agent.configure(left_out=[str(private)])
    if way_in == "cwd":
        agent.prompt("Work out the payroll", cwd=str(private))
    else:
        agent.bash("python private/payroll.py", "No such payroll")
    agent.stop(
        transcript_path=agent.transcript("Work out the payroll for everyone here", "The payroll is worked out now.")
    )
    with agent.user.app.reading(1) as scope:
        assert "payroll" not in serializers.export_json(scope)


def test_a_resumed_run_is_remembered_under_each_of_its_days(agent):
    path = agent.transcript("Make the foghorn retry when it fails", "It retries three times now, with back-off.")
    agent.send("SessionEnd", transcript_path=path)
    first_day = Path(path).read_text()
    agent.user.restart_at(agent.user.moment("2027-03-16T12:00"))
    agent.transcript("Now make the lamp turn more slowly", "It turns once in ten seconds from now on.")
    Path(path).write_text(f"{first_day}\n{Path(path).read_text()}")
    agent.send("SessionEnd", transcript_path=path)
    answers = [agent.user.ask(f"what did I work on in lighthouse {when}") for when in ("last week", "today")]
    assert [("foghorn" in answer, "lamp" in answer) for answer in answers] == [(True, False), (False, True)]


def test_a_reply_goes_to_no_helper_and_outlasts_an_answer_that_the_hook_never_got(agent, monkeypatch):
    agent.user.say("/plugins coding replies on")
    agent.send("Notification", notification_type="idle_prompt")
    agent.sleep(1)
    agent.user.reply("do not deploy")
    assert agent.bash("ls", agent_id="a1", agent_type="Explore") == ""

    def time_out(*request):
        agent._post(*request)
        raise ConnectionResetError

    with monkeypatch.context() as patch:
        patch.setattr(hook, "_post", time_out)
        assert agent.bash("ls") == ""
    assert [agent.bash("ls").endswith("do not deploy") for _ in range(2)] == [True, False]


def test_the_user_hears_after_half_a_minute_of_waiting_and_not_if_it_goes_on(agent):
    for is_answered in (True, False):
        agent.send(
            "Notification", notification_type="permission_prompt", message="Claude needs your permission to use Bash"
        )
        agent.sleep(20)
        assert agent.user.texts("coding") == []
        if is_answered:
            agent.bash("ls")
        agent.sleep(10)
    assert agent.user.texts("coding") == [
        "💻 lighthouse is waiting for you at the keyboard.\nClaude needs your permission to use Bash"
    ]


@pytest.mark.parametrize(("start", "is_silent"), [("2027-03-10T12:00", False), ("2027-03-10T23:00", True)])
def test_long_work_is_reported_once_and_without_a_sound_in_quiet_hours(agent, start, is_silent):
    agent.user.until(start)
    for seconds in (20, 600):
        agent.prompt()
        agent.sleep(seconds)
        agent.stop("The timer is fixed.")
        agent.sleep(50)
    agent.send("Notification", notification_type="idle_prompt", message="Claude is waiting for your input")
    agent.sleep(1)
    assert agent.user.texts("coding") == ["💻 lighthouse: finished after 10 min.\nThe timer is fixed."]
    assert agent.user.shown[-1].silent == is_silent


def test_a_reply_wakes_the_agent_only_if_that_is_switched_on_and_is_never_a_request_to_us(agent):
    user = agent.user
    agent.prompt()
    agent.stop("Shall I drop the old table?")
    agent.sleep(31)
    asked = len(user.shown) - 1
    assert "not passed that on" in user.reply("yes, and add task tests").message.text
    user.reply("remind me at 5pm to check the table", to=asked)
    assert (agent.wait(), user.kept("reminders")) == ("", ["check the table"])
    user.say("/plugins coding replies on")
    agent.meanwhile = [lambda: None, lambda: user.reply("yes, and add task tests", to=asked)]
    assert agent.wait().endswith("\nyes, and add task tests")
    assert (user.shown[-1].text, user.kept("tasks"), agent.bash("ls")) == ("💻 Passing that to lighthouse.", [], "")
    user.reply("and then stop", to=asked)
    agent.send("SessionEnd")
    agent.sleep(1)
    assert "ended before it got your reply: and then stop" in user.texts("coding")[-1]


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


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff{",
        b"[]",
        b'{"hook_event_name": 3, "cwd": null}',
        b'{"hook_event_name": "PostToolUse", "session_id": "s", "cwd": "/", "tool_input": 7}',
    ],
)
def test_a_malformed_event_is_harmless(agent, content):
    assert agent.run(content) == (0, ("", ""))


def test_what_the_server_missed_is_spooled_masked_and_within_a_limit_and_is_no_news_later(agent, monkeypatch):
    monkeypatch.setattr(spool, "MOST_FILES", 5)
    agent.is_up = False
    agent.send(
        "SessionEnd",
        "old",
        transcript_path=agent.transcript(
            f"Make the foghorn retry with {KEY}", "It retries three times now, with back-off."
        ),
    )
    for _ in range(8):
        agent.send("Notification", notification_type="permission_prompt", message=KEY)
    files = list((agent.folder / "spool").iterdir())
    assert (len(files), any(KEY in file.read_text() for file in files), agent.wait()) == (5, False, "")
    agent.is_up = True
    agent.send("SessionStart", "new")
    agent.sleep(60)
    assert (len(agent.captures), agent.user.notices, list((agent.folder / "spool").iterdir())) == (1, [], [])
