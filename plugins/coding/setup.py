"""`secondbrain coding`: adds and removes the hooks, and keeps what belongs to the agent's host."""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
from getpass import getpass
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

from plugins.coding.hook import CONFIG_FILE, EVENTS, WAIT_SECONDS
from secondbrain import CommandContext, PluginError

_OURS = re.compile(r"""secondbrain(?:\.exe)?['"]? hook(?: --wait)?$""")
_TIMEOUT_SECONDS = 10

Json = dict[str, Any]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PluginError(f"{message[0].upper()}{message[1:]}. See: secondbrain coding --help")


def _parser() -> _Parser:
    parser = _Parser(prog="secondbrain coding", description="Second Brain's hooks for Claude Code.")
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")
    install = verbs.add_parser("install", help="Add the hooks, and switch the plug-in on.")
    install.add_argument("--server", metavar="URL", help="A Second Brain on another host. Its token is asked for.")
    uninstall = verbs.add_parser("uninstall", help="Remove the hooks.")
    for verb in (install, uninstall):
        verb.add_argument("--project", type=Path, metavar="FOLDER", help="For this project alone.")
    leave_out = verbs.add_parser("leave-out", help="Send nothing of the work in a folder.")
    leave_out.add_argument("folder", type=Path)
    check = verbs.add_parser("check", help="Run a command in a project whenever the agent stops after edits.")
    check.add_argument("command")
    check.add_argument("--project", type=Path, metavar="FOLDER", default=Path())
    for verb in (leave_out, check):
        verb.add_argument("--remove", action="store_true", help="Take it off the list.")
    return parser


def run(context: CommandContext, words: list[str]) -> None:
    args, config_file = _parser().parse_args(words), context.folder / CONFIG_FILE
    config = _read(config_file)
    if args.verb == "leave-out":
        config["left_out"] = _toggled(config.get("left_out", []), str(args.folder.expanduser().resolve()), args.remove)
        _write(config_file, config)
        return print("Left out:", ", ".join(config["left_out"]) or "nothing")
    if args.project and not args.project.expanduser().is_dir():
        raise PluginError(f"There is no folder {args.project}. Give --project a project's folder.")
    project = args.project and args.project.expanduser().resolve()
    if args.verb == "check":
        checks = config.setdefault("checks", {})
        checks[str(project)] = _toggled(checks.get(str(project), []), args.command, args.remove)
        _write(config_file, config)
        return print(f"Checks for {project}:", "; ".join(checks[str(project)]) or "none")
    # A project's shared settings.json would take this host's paths into its repository.
    user_folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    file = project / ".claude" / "settings.local.json" if project else user_folder / "settings.json"
    before = _read(file)
    settings = _without_ours(before, file)
    if args.verb == "uninstall":
        if settings != before:
            _write(file, settings)
        return print(f"The hooks are removed from {file}." if settings != before else f"{file} has none of our hooks.")
    _write(config_file, config | _connection(context, args.server, config))
    settings = _with_ours(settings, context.folder.parent.parent)
    if _handlers(settings) != _handlers(before):
        _write(file, settings)
    return print(f"The hooks are in {file}. They work from Claude Code's next session on.")


def _toggled(values: list[str], value: str, is_removed: bool) -> list[str]:
    return [other for other in values if other != value] + ([] if is_removed else [value])


def _connection(context: CommandContext, server: str | None, config: Json) -> Json:
    if server is None and config.get("server"):
        return {}
    if server in (None, "local"):
        context.switch_on()
        return {"server": None, "token": context.token()}
    if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#]*", server or ""):
        raise PluginError("--server takes a web address, such as https://brain.example.com, or the word local.")
    ask = "The token from `secondbrain plugins token coding` on the server: "
    token = (getpass(ask) if sys.stdin.isatty() else sys.stdin.readline()).strip()
    if not re.fullmatch(r"[\w-]+", token, re.ASCII):
        raise PluginError("That is no token. On the server, run: secondbrain plugins token coding")
    server = str(server).rstrip("/")
    response = context.request(
        "POST", f"{server}/plugins/coding/events", headers={"Authorization": f"Bearer {token}"}, json={"events": []}
    )
    if response.status != 200:
        advice = {401: "It refuses the token.", 404: "Send it: /plugins coding on"}.get(
            response.status, "Check its address."
        )
        raise PluginError(f"{urlsplit(server).netloc} answers HTTP {response.status}. {advice}")
    return {"server": server, "token": token}


def _read(file: Path) -> Json:
    try:
        content = file.read_bytes() if file.exists() else b""
        value = json.loads(content) if content.strip() else {}
    except OSError as error:
        raise PluginError(f"Cannot read {file}: {error.strerror}.") from None
    except ValueError as error:
        raise PluginError(f"{file} is not JSON ({error}), so I have left it as it is. Mend it first.") from None
    if not isinstance(value, dict):
        raise PluginError(f"{file} does not hold a JSON object, so I have left it as it is. Mend it first.")
    return value


def _write(file: Path, value: Json) -> None:
    """Replace a file whole, through any link to it, and keep its permissions."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{file.name}.part")
    partial.touch(mode=0o600)
    partial.write_text(
        json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8", errors="backslashreplace"
    )
    if file.exists():
        shutil.copymode(file, partial)
    partial.replace(file)


def _handlers(settings: Json) -> list[str]:
    groups = ((event, group) for event, groups in settings.get("hooks", {}).items() for group in groups)
    return sorted(
        json.dumps([event, handler], sort_keys=True) for event, group in groups for handler in group.get("hooks", [])
    )


def _without_ours(settings: Json, file: Path) -> Json:
    """Take our handlers out, and with them any group or event that they leave empty."""

    def others(group: Json) -> list[Json]:
        handlers = [one for one in group.get("hooks", []) if not _OURS.search(str(one.get("command", "")))]
        return [group] if handlers == group.get("hooks", []) else [group | {"hooks": handlers}] if handlers else []

    try:
        hooks = {
            event: [kept for group in groups for kept in others(group)]
            for event, groups in settings.get("hooks", {}).items()
        }
    except (AttributeError, TypeError):
        raise PluginError(
            f"The hooks in {file} are not laid out as Claude Code's are, so I have left it as it is."
        ) from None
    hooks = {event: groups for event, groups in hooks.items() if groups or not settings["hooks"][event]}
    if hooks == settings.get("hooks", {}):
        return settings
    return (
        settings | {"hooks": hooks} if hooks else {name: value for name, value in settings.items() if name != "hooks"}
    )


def _with_ours(settings: Json, data_folder: Path) -> Json:
    program = Path(sys.argv[0]).absolute()
    program = program if program.stem == "secondbrain" else Path(sys.executable).with_name("secondbrain")
    command = f"SECONDBRAIN_HOME={shlex.quote(str(data_folder))} {shlex.quote(str(program))} hook"
    hooks = dict(settings.get("hooks", {}))
    for event in EVENTS:
        handlers: list[Json] = [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]
        if event == "Stop":
            handlers.append(
                {"type": "command", "command": f"{command} --wait", "asyncRewake": True, "timeout": WAIT_SECONDS + 60}
            )
        hooks[event] = [*hooks.get(event, []), {"hooks": handlers}]
    return settings | {"hooks": hooks}
