"""Reads and writes notes as Markdown files, with the front matter that Obsidian and others use."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import yaml

from store.records.notes import Note
from store.text import clean_text

_FRONT_MATTER = re.compile(r"--- *\n\s*([\w -]+:.*?)\n(?:---|\.\.\.) *(?:\n|$)", re.DOTALL)
"""Front matter opens with a field, which tells it from words between two rules."""
_LONGEST_FRONT_MATTER = 20_000
_NOTION_ID = re.compile(r" [0-9a-f]{32}$")
_NOT_PROSE = re.compile(r"(?s)```.*?```|<[a-z][^<>\n]*>")
_HASHTAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Split a text into its fields and the rest. What is not YAML between two rules is part of the note."""
    if (front := _FRONT_MATTER.match(text)) and len(front[1]) <= _LONGEST_FRONT_MATTER:
        with suppress(yaml.YAMLError, RecursionError):
            fields = yaml.load(front[1], yaml.BaseLoader)
            if isinstance(fields, dict):
                return {key.lower(): value for key, value in fields.items()}, text[front.end() :].strip()
    return {}, text


def as_tags(names: Iterable[str]) -> tuple[str, ...]:
    tags = ("-".join(clean_text(name).lstrip("#").lower().split()) for name in names)
    return tuple(dict.fromkeys(filter(None, tags)))


def read_note(text: str, name: str, written_at: datetime) -> Note | None:
    """Read a note, or None if it is empty. Its title is the front matter's, its opening heading, or its file's name."""
    matter, content = _front_matter(clean_text(text))
    fields = {key: " ".join(clean_text(value).split()) for key, value in matter.items() if isinstance(value, str)}
    if not (content or fields.get("title")):
        return None
    heading = re.match(r"# +(.+)", content)
    listed = matter["tags"] if isinstance(matter.get("tags"), list) else fields.get("tags", "").split(",")
    inline = _HASHTAG.findall(_NOT_PROSE.sub("", content))
    with suppress(ValueError):
        created = datetime.fromisoformat(fields.get("created") or fields.get("date") or "")
        if 1900 <= created.year <= 2400:
            written_at = created if created.tzinfo else created.replace(hour=created.hour or 12, tzinfo=UTC)
    stem = _NOTION_ID.sub("", clean_text(PurePath(name).stem))
    return Note(
        title=fields.get("title") or (heading[1].strip() if heading else stem),
        content=content,
        tags=as_tags(tag for tag in (*listed, *inline) if isinstance(tag, str)),
        pinned=fields.get("pinned") == "true",
        archived=fields.get("archived") == "true",
        written_at=written_at,
    )


def to_files(notes: Iterable[Note]) -> Iterator[tuple[str, str]]:
    """Yield each note's file name and text. A name has only letters, digits and spaces, and the id makes it unique."""
    for note in notes:
        name = " ".join(re.findall(r"[^\W_]+", note.title))[:50].strip()
        fields = {
            "title": note.title,
            "tags": note.tags,
            "created": note.written_at.isoformat(),
            "pinned": note.pinned,
            "archived": note.archived,
        }
        front = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items() if value)
        yield f"{name} {note.id}.md".strip(), f"---\n{front}---\n{note.content}\n"
