"""Reads a run's prompts and conclusions out of its transcript, leaving out the tool calls and the thinking."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from plugins.coding.masking import mask

_MOST_BYTES, _LONGEST_LINE = 50 * 2**20, 2**20
_LONGEST_PART, _LONGEST = 4000, 30_000
# What Claude Code itself puts into the user's turn.
_INSERTED = re.compile(r"<((?:system|command|local-command|bash|task|ide)[_-][\w-]+)>.*?(?:</\1>|\Z)", re.DOTALL)
_NOT_A_PROMPT = ("[Request interrupted", "Stop hook feedback", "Caveat: ")


def typed_part(prompt: str) -> str:
    """Return what the user wrote of a prompt."""
    text = _INSERTED.sub("", prompt).strip()
    return "" if text.startswith(_NOT_A_PROMPT) else text


def _messages(path: Path) -> Iterator[tuple[str, str]]:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _MOST_BYTES))
        while line := file.readline(_LONGEST_LINE):
            try:
                entry = json.loads(line)
                role, content = entry["type"], entry["message"]["content"]
                blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
                text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
            except (ValueError, LookupError, TypeError, RecursionError):  # Its format is not published, and may change.
                continue
            if not any(entry.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")):
                yield role, typed_part(text) if role == "user" else text.strip()


def conversation(path: object, last_message: str) -> list[list[str]]:
    """Return each prompt with the agent's last words before the next. The file may lag behind `last_message`."""
    exchanges: list[list[str]] = []
    try:
        file = Path(path).expanduser() if isinstance(path, str) else None
        for role, text in _messages(file) if file and file.is_file() else ():
            if role == "user" and text:
                exchanges.append([text, ""])
            elif role == "assistant" and text and exchanges:
                exchanges[-1][1] = text
    except (OSError, RuntimeError, ValueError):
        return []
    if exchanges and last_message:
        exchanges[-1][1] = last_message
    kept, room = list[list[str]](), _LONGEST
    for exchange in (*exchanges[:1], *reversed(exchanges[1:])):  # The goal, and then the latest.
        masked = [mask(text, _LONGEST_PART) for text in exchange]
        if (room := room - len("".join(masked))) < 0:
            break
        kept.append(masked)
    return [*kept[:1], *reversed(kept[1:])]
