"""What the coding hook adds to a tool call: the installed command, run by a shell, against a running server."""

import json
import subprocess
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from tests.support.installation import Installation

_CALLS = 100


def _measure(name: str, command: str, event: dict[str, object]) -> None:
    milliseconds = []
    for _ in range(_CALLS):
        began = perf_counter()
        subprocess.run(command, shell=True, input=json.dumps(event).encode(), capture_output=True, check=True)
        milliseconds.append((perf_counter() - began) * 1000)
    print(f"{name}: median {median(milliseconds):.0f} ms, 95th percentile {quantiles(milliseconds, n=20)[-1]:.0f} ms")


def main() -> None:
    with TemporaryDirectory() as folder:
        installation, project = Installation(Path(folder)), Path(folder, "project")
        project.mkdir()
        (project / "app.py").write_text("timeout = 30\n")
        subprocess.run(
            "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Begin",
            shell=True,
            cwd=project,
            check=True,
        )
        installation.run("coding", "install", "--project", str(project))
        settings = json.loads((project / ".claude/settings.local.json").read_text())
        command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
        event: dict[str, object] = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(project)}
        shell = event | {
            "tool_name": "Bash",
            "tool_input": {"command": "ls"},
            "tool_response": {"stdout": "a.py\n" * 500},
        }
        edit = event | {"tool_name": "Edit", "tool_input": {"file_path": str(project / "app.py"), "old_string": "20"}}
        try:
            installation.start()
            _measure("A command", command, shell)
            _measure("An edit, which also reads git's log", command, edit)
        finally:
            installation.close()
        _measure("With the server down", command, shell)
