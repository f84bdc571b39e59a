"""The hook: tells the server what the agent has done, and gives the agent the answer. It never fails the agent."""

import json
import os
import re
import socket
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

from plugins.coding import project, spool, transcript
from plugins.coding.masking import mask

CONFIG_FILE = "config.json"
WAIT_SECONDS = 8 * 3600
WAKE = 2
"""The exit code by which a hook with `asyncRewake` wakes the agent."""
EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Notification"),
    *("SubagentStop", "Stop", "StopFailure", "SessionEnd"),
)
_EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SECONDS, _SECONDS_AT_A_STOP = 1.0, 4.0
_MOST_BYTES = 2**20
_MOST_WORDS = 100
"""Further into a command, only a word with a slash is looked up as a path."""
_REST_SECONDS = 30
"""How long a server that has timed out is left alone, so that it does not hold up every tool call."""
_POLL_SECONDS, _SETTLE_SECONDS, _OUTAGE_SECONDS = 2, 6, 600

Json = dict[str, Any]


def run(folder: Path, local_address: str | None, *, is_waiter: bool) -> int:
    try:
        event = json.loads(sys.stdin.buffer.read())
        config = json.loads((folder / CONFIG_FILE).read_bytes())
        config["server"] = config.get("server") or local_address
        root = project.root(event["cwd"])
        if (
            event["hook_event_name"] not in EVENTS
            or not event["session_id"]
            or _is_left_out(config, event, root, folder=folder)
        ):
            return 0
        return _wait(config, event, root) if is_waiter else _relay(config, event, root, folder=folder)
    except Exception:  # Whatever is wrong, the agent's work goes on.
        return 0


def _is_left_out(config: Json, event: Json, root: Path, *, folder: Path) -> bool:
    """Whether a run works in a folder that is left out, or ever has, since its transcript would then tell of it."""
    marker, working = folder / "left-out-runs" / str(crc32(ascii(event["session_id"]).encode())), Path(event["cwd"])
    if not config.get("left_out") or marker.exists():
        return marker.exists()
    given = event.get("tool_input") or {}
    words = re.split(r"""[\s"'=;&|<>()]+""", os.path.expandvars(str(given.get("command") or "").replace("\0", " ")))
    named = [given.get(name) for name in ("file_path", "notebook_path", "path")]
    named += [*words[:_MOST_WORDS], *(word for word in words[_MOST_WORDS:] if "/" in word)]
    # Path.expanduser would raise for a word such as "~2".
    usable = {os.path.expanduser(one) for one in named if isinstance(one, str) and "\0" not in one}  # noqa: PTH111
    paths = [root, working.resolve(), *(Path(os.path.realpath(working / one)) for one in usable)]
    if not any(path.is_relative_to(one) for one in config["left_out"] for path in paths):
        return False
    marker.parent.mkdir(exist_ok=True)
    marker.touch()
    return True


def _post(config: Json, route: str, body: Json, seconds: float) -> Json | None:
    """Return the server's answer, or None if it will never take this. Raise OSError if it may later.

    Importing `http.client` would take a third of the hook's time. An HTTP/1.0 answer simply ends with its connection.
    """
    address, content = urlsplit(config["server"] or ""), json.dumps(body).encode()
    if not address.hostname:
        raise ConnectionError
    head = (
        f"POST {address.path}/plugins/coding/{route} HTTP/1.0\r\nHost: {address.netloc}\r\n"
        f"Authorization: Bearer {config['token']}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    is_secure = address.scheme == "https"
    connection = socket.create_connection((address.hostname, address.port or (443 if is_secure else 80)), seconds)
    if is_secure:
        import ssl

        connection = ssl.create_default_context().wrap_socket(connection, server_hostname=address.hostname)
    with connection, connection.makefile("rb") as stream:
        connection.sendall(head.encode() + content)
        headers, _, answer = stream.read(_MOST_BYTES).partition(b"\r\n\r\n")
    try:
        if (status := int(headers.split()[1])) < 500 and status not in (401, 429):
            return dict(json.loads(answer)) if status == 200 else None
    except (ValueError, IndexError):
        pass
    raise ConnectionError


def _basics(event: Json, root: Path, kind: str) -> Json:
    return {
        "id": os.urandom(6).hex(),
        "at": time.time(),
        "kind": kind,
        "session": event["session_id"],
        "project": str(root),
    }


def _report(event: Json, root: Path, left_out: list[str]) -> Json | None:
    """Boil an event down to what the server needs, with its secrets masked."""
    kind = event["hook_event_name"]
    report = _basics(event, root, kind)
    if kind == "SubagentStop" or event.get("tool_name") == "SubagentHandback":
        text = event.get("last_assistant_message") or (event.get("tool_input") or {}).get("message")
        # One with no type is Claude Code's own, such as the one that suggests prompts.
        helper = {"kind": "SubagentStop", "detail": mask(event.get("agent_type"), 60), "text": mask(text, 1000)}
        return report | helper if helper["detail"] and helper["text"] else None
    if kind.startswith("PostToolUse"):
        return report | _tool_report(event, root)
    text = (
        transcript.typed_part(event.get("prompt") or "") or event.get("message") or event.get("last_assistant_message")
    )
    report["text"] = mask(text, 4000)
    report["detail"] = mask(event.get("notification_type") or event.get("source") or event.get("error"), 60)
    if kind in ("Stop", "SessionEnd"):
        report["conversation"] = transcript.conversation(
            event.get("transcript_path"), event.get("last_assistant_message") or ""
        )
    if kind == "Stop":
        report |= {"is_held": bool(event.get("stop_hook_active")), "is_busy": bool(event.get("background_tasks"))}
        report["outline"] = project.outline(root, left_out)
    return report


def _tool_report(event: Json, root: Path) -> Json:
    given, result, tool = event.get("tool_input") or {}, event.get("tool_response"), str(event["tool_name"])
    result, command = result if isinstance(result, dict) else {}, given.get("command")
    has_failed = event["hook_event_name"] == "PostToolUseFailure" and not event.get("is_interrupt")
    output = event.get("error") or f"{result.get('stdout') or ''}\n{result.get('stderr') or ''}"
    report: Json = {"tool": tool[:100], "command": mask(command, 300), "has_failed": has_failed}
    report["is_helpers"] = bool(event.get("agent_id"))
    report["text"] = mask(str(output)[-8000:])[-600:].strip() if has_failed or command else ""
    path = given.get("file_path") or given.get("notebook_path")
    name = project.inside(root, Path(event["cwd"], path)) if isinstance(path, str) else None
    if name:
        report["file"] = name
        if tool in _EDITING and event["hook_event_name"] == "PostToolUse":
            report |= {"is_edit": True, "checksum": project.checksum(root, name)}
            report["undone"] = project.undone_by_edit(root, name, given.get("old_string"))
    elif isinstance(command, str) and event["hook_event_name"] == "PostToolUse":
        report["undone"] = project.undone_by_command(root, command)
    return report


def _relay(config: Json, event: Json, root: Path, *, folder: Path) -> int:
    if (report := _report(event, root, config.get("left_out") or [])) is None:
        return 0
    kind, resting = event["hook_event_name"], folder / "timed-out"
    waiting, is_all = spool.oldest(folder / "spool")
    try:
        if resting.exists() and 0 <= time.time() - resting.stat().st_mtime < _REST_SECONDS:
            raise ConnectionError
        late = [{**one, "is_late": True} for one in waiting.values()]
        body = {"events": [*late, report] if is_all else late, "sent_at": time.time()}
        answer = _post(config, "events", body, _SECONDS_AT_A_STOP if kind == "Stop" else _SECONDS) or {}
    except OSError as error:
        if isinstance(error, TimeoutError):
            resting.touch()
        spool.add(folder / "spool", report)
        return 0
    for path in waiting:
        path.unlink(missing_ok=True)
    if not is_all:
        spool.add(folder / "spool", report)
    text = "\n".join((answer.get("text", ""), *_file_states(root, answer.get("files", {})))).strip()
    if text and kind == "Stop":
        print(json.dumps({"decision": "block", "reason": text}))
    elif text:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": kind, "additionalContext": text}}))
    return 0


def _file_states(root: Path, checksums: dict[str, int | None]) -> list[str]:
    """Check the files that a digest cites against the present."""
    lines = []
    for name, then in checksums.items():
        now = project.checksum(root, name)
        state = "it is gone" if now is None else "unchanged since" if now == then else "it has changed since"
        lines.append(f"- Edited {name}: {state}.")
    return lines


def _wait(config: Json, event: Json, root: Path) -> int:
    """After a stop: run the listed checks, and wait for advice or for the user's reply to wake the agent with."""
    began, parent = time.time(), os.getppid()
    body: Json = {"session": event["session_id"], "waiter": began}
    heard_at, has_stopped = None, False
    while time.time() - began < WAIT_SECONDS and os.getppid() == parent:
        try:
            answer, heard_at = _post(config, "wait", body, _SECONDS_AT_A_STOP) or {"state": "done"}, time.time()
        except OSError:
            if heard_at is None or time.time() - heard_at > _OUTAGE_SECONDS:
                return 0
            answer = {"state": "stopped"}
        if text := answer.get("text"):
            sys.stderr.buffer.write(text.encode(errors="replace"))
            return WAKE
        checks = config.get("checks", {}).get(str(root), []) if answer.get("unchecked_edit") else []
        if checks and "checks" not in body:
            body["checks"] = [{"command": mask(one, 300), "failure": project.run_check(root, one)} for one in checks]
            body["checked_edit"] = answer["unchecked_edit"]
            continue
        # The hook that reports the stop runs beside this one, and may not have been heard yet.
        is_settling = answer["state"] == "working" and not has_stopped and time.time() - began < _SETTLE_SECONDS
        if answer["state"] != "stopped" and not is_settling:
            return 0
        has_stopped = has_stopped or not is_settling
        time.sleep(_POLL_SECONDS / 4 if is_settling else _POLL_SECONDS)
    return 0
