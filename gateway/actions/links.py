"""The library: web links and references to files. Nothing here opens either."""

from pathlib import Path

from pydantic import Field

from gateway.actions.declaring import Arguments, Call, One, Reply, action, say
from gateway.actions.notes import retagged
from gateway.actions.paging import Paged, one_page, stored
from routines.agenda import Entry
from routines.lines import describe
from store import changes
from store.records import Link
from store.records.base import joined, opening


class Create(Arguments):
    url: str = Field(min_length=1)
    more: tuple[str, ...] = ()
    title: str | None = None
    tags: tuple[str, ...] = ()


@action("links.create", "write")
def create(call: Call, given: Create) -> Reply:
    """Save links or files' paths. One that is saved already gains the title and tags."""
    made = []
    for said in dict.fromkeys((given.url, *given.more)):
        url = (Path.home() / said[2:]).as_uri() if said.startswith("~/") else said
        title = opening(given.title, 100) if given.title else None
        summary = given.title if given.title != title else None
        known = next((one for one in changes.every(call.scope, Link, url=url) if one.ref not in call.replacing), None)
        if known:
            tags = retagged(known.tags, given.tags)
            made.append(
                changes.save(
                    call.scope, known.but(title=title or known.title, summary=summary or known.summary, tags=tags)
                )
            )
        else:
            made.append(call.keep(Link(url=url, title=title or Link.name_for(url), summary=summary, tags=given.tags)))
    return say(*(describe(link, call.local) for link in made), about=tuple(made))


class Listing(Paged):
    tags: tuple[str, ...] = ()


@action("links.list", "read")
def list_(call: Call, given: Listing) -> Reply:
    """List the saved links, newest first, perhaps only those with some tags."""
    found, total = stored(call.scope, Link, {"tags": given.tags}, given)
    tags = "".join(f" #{tag}" for tag in given.tags)
    if not found:
        return say(f"No links{tags}." if tags else "No links yet. Send me one and I'll keep it.")
    entries = [Entry(describe(link, call.local), link.ref) for link in found]
    return one_page(f"Links{tags}", entries, list_.name, given, total)


class Update(One):
    title: str | None = Field(None, min_length=1)
    text: str | None = None
    """To be added to its summary."""
    tags: tuple[str, ...] = ()
    untag: bool = False


@action("links.update", "write")
def update(call: Call, given: Update) -> Reply:
    """Rename a link, tag it, or add to its summary."""
    link = call.record(Link, given.id)
    link = link.but(title=given.title or link.title, summary=joined(link.summary, given.text) or None)
    link = changes.save(call.scope, link.but(tags=retagged(link.tags, given.tags, remove=given.untag)))
    return say(describe(link, call.local), link.summary, about=(link,))


@action("links.delete", "write")
def delete(call: Call, given: One) -> Reply:
    """Delete a link."""
    link = call.record(Link, given.id)
    changes.delete(call.scope, link)
    return say(f"🗑 Deleted: {describe(link, call.local)}")
