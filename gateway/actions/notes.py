"""Notes."""

from typing import Literal

from pydantic import Field

from gateway.actions.declaring import Arguments, Call, One, Reply, action, say
from gateway.actions.describing import in_full
from gateway.actions.paging import Paged, one_page, stored
from gateway.language import words
from routines.agenda import Entry
from routines.lines import describe
from store import changes
from store.records import Event, Note, Reminder, Shared, Task
from store.records.base import joined, opening
from store.wording import headline


class Create(Arguments):
    text: str | None = Field(None, min_length=1)
    tags: tuple[str, ...] = ()
    shared: Shared | None = None


@action("notes.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Keep some words, or a forwarded message, as a note."""
    text = None if (given.text or "").lower() in words.PRONOUNS else given.text
    shared = given.shared or (call.shared if text is None or (call.shared and not call.shared.text) else None)
    if text is None and shared is None and given.text and isinstance(call.spoken_of(), Task | Reminder | Event):
        return call.actions["lessons.convert"](call, to=Note.KIND)
    if text is None and shared is None:
        return create.ask(given.but(text=None), "text", "What should the note say?")
    content = text or (shared.text or shared.name if shared else "")
    note = Note(title=opening(content), content=content, tags=given.tags, shared=shared, written_at=call.sent_at)
    kept = call.spoken_of()
    if shared and not given.shared and isinstance(kept, Note) and kept.shared == shared:  # A forward is one already.
        note = changes.save(call.scope, kept.but(tags=retagged(kept.tags, given.tags)))
    else:
        earlier = call.earlier(Note)
        note = call.keep(note.but(pinned=earlier.pinned, archived=earlier.archived) if earlier else note)
    return say(describe(note, call.local), "Kept as a note." if given.shared else None, about=(note,))


def retagged(tags: tuple[str, ...], named: tuple[str, ...], *, remove: bool = False) -> tuple[str, ...]:
    return tuple(tag for tag in tags if tag not in named) if remove else tuple(dict.fromkeys((*tags, *named)))


class Listing(Paged):
    which: Literal["current", "pinned", "archived"] = "current"
    tags: tuple[str, ...] = ()


@action("notes.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the notes, pinned ones first; or only the pinned, the archived, or those with some tags."""
    pinned = {"pinned": True} if given.which == "pinned" else {}
    found, total = stored(
        call.scope, Note, {"archived": given.which == "archived", "tags": given.tags, **pinned}, given
    )
    entries = [Entry(describe(note, call.local), note.ref) for note in found]
    name = "notes" if given.which == "current" else f"{given.which} notes"
    name += "".join(f" #{tag}" for tag in given.tags)
    if not entries:
        return say(f"No {name}." if name != "notes" else "No notes yet. Try “note: the spare key is under the pot”.")
    return one_page(headline(name), entries, list_.name, given, total)


class Update(One):
    title: str | None = Field(None, min_length=1)
    text: str | None = None
    """To be added at the end, or with `rewrite`, to be all that it says."""
    rewrite: bool = False
    tags: tuple[str, ...] = ()
    untag: bool = False
    pinned: bool | None = None
    archived: bool | None = None


@action("notes.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Add to a note, rewrite or rename it, or tag, pin or archive it."""
    note = call.record(Note, given.id)
    if given.text and given.rewrite:
        note = note.but(
            content=given.text, title=opening(given.text) if note.title == opening(note.content) else note.title
        )
    elif given.text:
        note = note.but(content=joined(note.content, given.text))
    note = note.but(tags=retagged(note.tags, given.tags, remove=given.untag))
    note = changes.save(
        call.scope, note.but(**given.model_dump(include={"title", "pinned", "archived"}, exclude_none=True))
    )
    is_short = len(note.content) < 500
    lines = in_full(call, note) if given.text and is_short else [describe(note, call.local)]
    return say("It now says:" if given.rewrite else None, *lines, about=(note,))


@action("notes.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a note."""
    note = call.record(Note, given.id)
    changes.delete(call.scope, note)
    return say(f"🗑 Deleted: {describe(note, call.local)}")
