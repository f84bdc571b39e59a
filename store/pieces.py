"""A record's words in pieces short enough to be embedded, or shown as what matched."""

import re

from store.records import Capture, Link, Note, Record

KINDS = ("tasks", "reminders", "events", "notes", "people", "links", "captures", "predictions")
"""Those that are searched. A brief only repeats them."""
_LONGEST = 700
_MOST = 2000


def split(text: str) -> list[str]:
    """Between sentences or lines where it can be."""
    pieces = [""]
    for sentence in re.split(r"(?<=[.!?])\s+|\n+", text):
        for part in re.findall(rf"(?s)\S.{{0,{_LONGEST - 2}}}(?:\s|$)|\S{{1,{_LONGEST}}}", sentence):
            if len(pieces[-1]) + len(part) > _LONGEST:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part.strip()}".strip()
    return list(filter(None, pieces))[:_MOST]


def of(record: Record) -> list[str]:
    match record:
        case Note():
            is_titled = not record.content.startswith(record.title.removesuffix("…"))
            parts = [record.title if is_titled else "", record.content, " ".join(record.tags)]
        case Link():
            parts = [record.title, record.summary or "", " ".join(record.tags), record.page or ""]
        case Capture():
            parts = [record.title, record.text]
        case _:
            parts = [record.label, record.body or ""]
    return split("\n".join(parts))
