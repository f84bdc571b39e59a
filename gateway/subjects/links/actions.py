"""Saving, listing and changing links. Nothing here opens one."""

from pydantic import Field

from gateway.base import Arguments, ById, Call, Reply, say
from gateway.references.paging import Paged, load_page, page_reply
from gateway.registry import action
from gateway.subjects.links import with_home_expanded
from store.messages.lists import ListItem
from store.patches import add_tags
from store.records import links
from store.records.links import Link, LinkPatch
from store.search.listing import TagFilters
from store.text import first_line, join_lines


class Create(Arguments):
    url: str = Field(min_length=1)
    more: tuple[str, ...] = ()
    title: str | None = None
    tags: tuple[str, ...] = ()


@action("links.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Save links or files' paths. One that is saved already gains the title and tags."""
    title = first_line(args.title, 100) if args.title else None
    details = LinkPatch.of(title=title, summary=args.title if args.title != title else None, tags=args.tags)
    patches = (with_home_expanded(call, details.but(url=url)) for url in dict.fromkeys((args.url, *args.more)))
    saved = tuple(call.create(Link, patch, links.create) for patch in patches)
    return say(*(link.describe(call.local) for link in saved), about=saved)


class Listing(Paged):
    tags: tuple[str, ...] = ()


@action("links.list", "read", tool=True)
def list_(call: Call, args: Listing) -> Reply:
    """List the saved links, newest first, perhaps only those with some tags."""
    page, total = load_page(call.scope, Link, TagFilters(tags=args.tags), args)
    tags = "".join(f" #{tag}" for tag in args.tags)
    if not page:
        return say(f"No links{tags}." if tags else "No links yet. Send me one and I'll keep it.")
    entries = [ListItem(link.describe(call.local), link.ref) for link in page]
    return page_reply(f"Links{tags}", entries, list_.name, args, total)


class Update(ById):
    title: str | None = Field(None, min_length=1)
    text: str | None = Field(None, description="To be added to its summary.")
    tags: tuple[str, ...] = ()
    untag: bool = False


@action("links.update", "write", tool=True)
def update(call: Call, args: Update) -> Reply:
    """Rename a link, tag it, or add to its summary."""
    link = call.record(Link, args.id)
    summary, tags = join_lines(link.summary, args.text), add_tags(link.tags, args.tags, remove=args.untag)
    link = links.update(call.scope, link, LinkPatch.of(title=args.title, summary=summary, tags=tags))
    return say(link.describe(call.local), link.summary, about=(link,))
