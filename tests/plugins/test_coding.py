"""The hook and the server together, on made-up events and transcripts. No coding agent is run."""

from pathlib import Path

import pytest

from plugins.coding import hook, spool
from plugins.coding.masking import mask
from store import serializers
from store.db import tables

KEY = "sk-" + "a1B2" * 8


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


@pytest.mark.parametrize("way_in", ["cwd", "private", "~/private", "$HOME/private", "-v " * 150 + "./private"])
def test_a_run_that_has_been_in_a_folder_that_is_left_out_says_nothing_more(agent, monkeypatch, way_in):
    monkeypatch.setenv("HOME", str(agent.project))
    (private := agent.project / "private").mkdir()
    agent.configure(left_out=[str(private)])
    if way_in == "cwd":
        agent.prompt("Work out the payroll", cwd=str(private))
    else:
        agent.bash(f"python {way_in}/payroll.py", "No such payroll")
    agent.stop(
        transcript_path=agent.transcript("Work out the payroll for everyone here", "The payroll is worked out now.")
    )
    with agent.user.app.reading(1) as scope:
        assert "payroll" not in serializers.export_json(scope)


def test_the_names_of_files_in_a_folder_that_is_left_out_are_not_sent(agent, monkeypatch):
    (agent.project / "private").mkdir()
    for name in ("lamp.py", "private/payroll.py"):
        (agent.project / name).touch()
    agent.git("init")
    agent.git("add", ".")
    agent.configure(left_out=[str(agent.project / "private")])
    sent = []
    monkeypatch.setattr(hook, "_post", lambda _config, _route, body, _seconds: sent.append(body))
    agent.stop()
    assert ("lamp.py" in str(sent), "payroll" in str(sent)) == (True, False)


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
