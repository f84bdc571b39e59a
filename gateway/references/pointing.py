"""Works out what "this" is, in "remind me about this"."""

import re

from gateway.base import Call
from store.records import files
from store.records.base import Shared
from store.records.files import StoredFile
from store.records.links import Link
from store.records.mails import Mail
from store.records.notes import Note

_NOUN = r"(?: (?:one|message|msg|text|photo|pic|picture|image|file|document|doc|pdf|link|note|video|mail|email))?"
_POINTING = re.compile(rf"\b(?:this|that|it){_NOUN}$", re.IGNORECASE)


def resolve_this(call: Call, title: str | None, shared: Shared | None) -> tuple[str | None, Shared | None]:
    """Return the title with its "this" spelled out, and the message that it points at; None where there is none."""
    pronoun = _POINTING.search(title) if title else None
    if shared or (title and not pronoun):
        return title or (shared.name if shared else None), shared
    record = call.last_record() if pronoun else None
    shared = call.shared
    if shared is None and isinstance(record, Note | Link):
        shared = Shared(text=record.url) if isinstance(record, Link) else record.shared or Shared(text=record.content)
    if shared is None and isinstance(record, Mail):
        shared = record.as_shared
    if shared is None and isinstance(record, StoredFile):
        shared = record.as_shared
    captions = [file.label for file in files.sent_in(call.scope, call.shared) if file.caption]
    name = next(iter(captions), call.shared.name) if call.shared else record.label if record else None
    if title and pronoun and pronoun.start():  # "reply to this", "pay it"
        return f"{title}: {name}" if name and shared else title, shared
    return name, shared
