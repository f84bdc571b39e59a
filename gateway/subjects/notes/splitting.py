"""Making tasks of a note's lines."""

import re

from gateway.base import ById, Call, Reply
from gateway.language import commitments
from gateway.language.slots.errands import listed
from gateway.references import names
from gateway.registry import action
from store.changelog import outside
from store.errors import ActionError
from store.records.notes import Note

_MOST_LINES = 50
_BULLET = re.compile(r"\s*(?:(?:[-–•*·☐]|\d+[.)]|\[ ?\])\s*)+")
_TICKED = re.compile(r"(?i)[\s*-]*(?:\[x\]|[☑✅✓✔])")


def _items(note: Note) -> list[str]:
    """List a note's open lines, less its heading. Of a single line, what is listed after its colon."""
    lines = [line for line in note.content.split("\n") if line.strip()]
    if len(lines) == 1:
        return listed(re.sub(r"^[^:]*: ", "", lines[0]))
    if any(map(_BULLET.match, lines)):
        lines = list(filter(_BULLET.match, lines))
    elif lines and not note.has_own_title and not names.is_errand(lines[0]):
        lines = lines[1:]
    lines = [line for line in lines if not _TICKED.match(line) and not line.rstrip().endswith(":")]
    return list(filter(None, (line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines)))


@action("notes.split", "write", tool=True)
def split(call: Call, args: ById) -> Reply:
    """Make a task of each line of a note. The note stays."""
    note = call.record(Note, args.id)
    if not 0 < len(items := _items(note)) <= _MOST_LINES:
        raise ActionError(f"I make tasks of 1 to {_MOST_LINES} lines, and that note has {len(items)}.")
    made = [call.actions["tasks.create"](call, **commitments.as_task(item.strip(), call.as_sent)) for item in items]
    about = tuple(ref for reply in made for ref in reply.about)
    if outside.among(call.scope, [note.ref]):
        outside.mark(call.scope, *about)
    return Reply(tuple(line for reply in made for line in reply.lines), about=about)
