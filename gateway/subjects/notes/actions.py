"""Notes."""

from typing import Literal

from pydantic import Field

from gateway.base import Arguments, ById, Call, Reply, say
from gateway.language import words
from gateway.references.paging import Paged, load_page, page_reply
from gateway.registry import action
from store.messages.lists import ListItem
from store.messages.wording import capitalize
from store.patches import add_tags
from store.records import notes
from store.records.base import Shared
from store.records.events import Event
from store.records.notes import Note, NoteFilters, NotePatch
from store.records.reminders import Reminder
from store.records.tasks import Task
from store.text import join_lines
from store.values import Internal


class Create(Arguments):
    text: str | None = Field(None, min_length=1)
    tags: tuple[str, ...] = ()
    shared: Internal[Shared | None] = None


@action("notes.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Keep some words, or a forwarded message, as a note."""
    text = None if (args.text or "").lower() in words.PRONOUNS else args.text
    shared = args.shared or (call.shared if text is None or (call.shared and not call.shared.text) else None)
    if text is None and shared is None and args.text and isinstance(call.last_record(), Task | Reminder | Event):
        return call.actions["lessons.convert"](call, to=Note.KIND)
    if text is None and shared is None:
        return create.ask(args.but(text=None), "text", "What should the note say?")
    content = text or (shared.text or shared.name if shared else "")
    spoken_of = call.last_record()
    if (
        shared and not args.shared and isinstance(spoken_of, Note) and spoken_of.shared == shared
    ):  # A forward is one already.
        note = notes.update(call.scope, spoken_of, NotePatch.of(tags=add_tags(spoken_of.tags, args.tags)))
    else:
        patch = NotePatch.of(content=content, tags=args.tags).but(title=None, shared=shared)
        note = call.create(Note, patch, notes.create, notes.update)
    return say(note.describe(call.local), "Kept as a note." if args.shared else None, about=(note,))


class Listing(Paged):
    which: Literal["current", "pinned", "archived"] = "current"
    tags: tuple[str, ...] = ()


@action("notes.list", "read", tool=True)
def list_(call: Call, args: Listing) -> Reply:
    """List the notes, pinned ones first; or only the pinned, the archived, or those with some tags."""
    filters = NoteFilters(archived=args.which == "archived", pinned=args.which == "pinned" or None, tags=args.tags)
    page, total = load_page(call.scope, Note, filters, args)
    entries = [ListItem(note.describe(call.local), note.ref) for note in page]
    name = "notes" if args.which == "current" else f"{args.which} notes"
    name += "".join(f" #{tag}" for tag in args.tags)
    if not entries:
        return say(f"No {name}." if name != "notes" else "No notes yet. Try “note: the spare key is under the pot”.")
    return page_reply(capitalize(name), entries, list_.name, args, total)


class Update(ById):
    title: str | None = Field(None, min_length=1)
    text: str | None = Field(None, description="To be added at the end, or with `rewrite`, to be all that it says.")
    rewrite: bool = False
    tags: tuple[str, ...] = ()
    untag: bool = False
    pinned: bool | None = None
    archived: bool | None = None


@action("notes.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Add to a note, rewrite or rename it, or tag, pin or archive it."""
    note = call.record(Note, args.id)
    content = args.text and (args.text if args.rewrite else join_lines(note.content, args.text))
    tags = add_tags(note.tags, args.tags, remove=args.untag)
    flags = {"pinned": args.pinned, "archived": args.archived}
    note = notes.update(call.scope, note, NotePatch.of(title=args.title, content=content or None, tags=tags, **flags))
    is_short = len(note.content) < 500
    lines = note.describe_fully(call.scope) if args.text and is_short else [note.describe(call.local)]
    return say("It now says:" if args.rewrite else None, *lines, about=(note,))
