"""Whole chats with their expected records, from chats.jsonl, which is model-written and model-labelled.

A row has `say` as in a replay, `store` with some fields of every record that must exist afterwards, and words that the
last reply has or lacks. Titles and other free text are exact.
"""

import json
import re
from pathlib import Path

import pytest

from bot.replay import script, simulation
from routines import kinds
from tests.support.postgres import scratch

LINES = Path(__file__).with_name("chats.jsonl").read_text(encoding="utf-8").strip().split("\n")


def holds(field, wanted, found):
    if wanted is None or found is None or isinstance(wanted, bool):
        return wanted == found
    match field:
        case "title" | "content" | "location" | "company" | "topic":
            return wanted == found
        case "due" | "start" | "end" | "next_run":
            return found[:16] == wanted
        case "rrule":
            return set(wanted.split(";")) <= set(found.split(";"))
        case "phone":
            return re.sub(r"\D", "", found).endswith(wanted.lstrip("0"))
        case "tags":
            return sorted(wanted) == sorted(found)
    return str(wanted).lower() == str(found).lower()


def is_added(record):
    """A default routine is there whether or not a row names it."""
    return "capability" not in record or record.get("topic") or not kinds.get(record["capability"]).is_default


@pytest.mark.parametrize("line", LINES, ids=lambda line: json.loads(line)["id"])
def test_chat(line):
    row, (conversation,) = json.loads(line), script.read(line, now=None)
    result = simulation.play(conversation, scratch())
    for kind in ("reminders", "tasks", "events", "notes", "people", "links", "routines"):
        wanted, kept = row["store"].get(kind, []), result["records"][kind]
        assert len(list(filter(is_added, kept))) == len(list(filter(is_added, wanted))), kept
        for fields in ({"due": None, "rrule": None, **one} for one in wanted):
            assert any(all(holds(name, fields[name], record.get(name)) for name in fields) for record in kept), kept
    reply = result["turns"][-1]["reply"].lower()
    assert [words for words in row["reply_has"] if words.lower() not in reply] == []
    assert [words for words in row["reply_lacks"] if words.lower() in reply] == []
