"""A stand-in for Claude Code, which sends made-up events and transcripts through the hook."""

import io
import json
import subprocess
import sys
from datetime import timedelta

from gateway.plugins import background
from plugins.coding import hook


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
