"""Plays rows in a replay, which is shown what was said and never what is expected, and keeps the marks."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

KINDS = ("reminders", "tasks", "events", "notes", "people", "links")
_LEFT_IN_A_TITLE = re.compile(r"\b(?:remind|every|today|tonight|tomorr?ow|tmrw?|\d+(?: \d\d)? ?[ap]m)\b")


@dataclass
class Score:
    marks: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    misses: list[str] = field(default_factory=list)

    def mark(self, measure: str, is_so: bool, miss: str = "") -> None:
        self.marks[measure].append(is_so)
        self.misses += [miss] if miss and not is_so else []


def play(scripts: Iterable[tuple[Json, list[Any]]]) -> list[Json]:
    """Play some steps for each row, at the row's own time and in its zone."""
    lines = (
        json.dumps({"id": "", "now": row.get("now", "2027-03-10T12:00:00"), "tz": row.get("tz", "UTC"), "say": steps})
        for row, steps in scripts
    )
    command = [str(Path(sys.executable).with_name("secondbrain")), "replay"]
    done = subprocess.run(command, input="\n".join(lines).encode(), stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def stored(result: Json) -> object:
    """Return the user's records, less what moves on by itself."""
    routines = [(one["name"], one["enabled"], one["cadence"]) for one in result["records"]["routines"]]
    return routines, [result["records"][kind] for kind in KINDS]


def is_title(title: str, core: str, *, most_extra: int) -> bool:
    """Whether a title has some words in a row, few others, and nothing of its time left in it."""
    title, core = (" ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower()))) for text in (title, core))
    before, found, after = title.partition(core)
    extra = f"{before}{after}"
    return bool(found) and len(extra.split()) <= most_extra and not _LEFT_IN_A_TITLE.search(extra)


def rule_parts(rule: str) -> dict[str, set[str]]:
    return {name: set(values.split(",")) for name, values in re.findall(r"(\w+)=([^;]*)", rule.upper())}
