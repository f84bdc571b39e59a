"""Slash commands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.language.intents import Intent

_COMMAND = re.compile(r"/([a-z_][a-z0-9_]*)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Command:
    name: str
    menu: tuple[int, str] | None = None
    """Its place and its description in the menu, if it is listed there."""
    pattern: str = ".*"
    """What may follow it. Named groups are the action's arguments."""


def split(raw: str) -> tuple[str, str] | None:
    """Return a command's name and what follows it."""
    match = _COMMAND.fullmatch(raw)
    return (match[1].lower(), (match[2] or "").strip()) if match else None


def read(raw: str, commands: Sequence[tuple[Command, str]]) -> Intent | str:
    """Return a command's intent, or else the text to read as a sentence: "/remind me at 5" is "remind me at 5"."""
    if (parts := split(raw)) is None:
        return raw
    name, rest = parts
    for command, action in commands:
        if command.name == name and (fields := re.fullmatch(command.pattern, rest, re.DOTALL)):
            arguments = {key: value for key, value in fields.groupdict().items() if value}
            return Intent(action, arguments, "general" if action.startswith("general.") else "personal_assistant")
    return f"{name} {rest}".strip()
