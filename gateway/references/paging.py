"""Long lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from pydantic import NonNegativeInt

from gateway.base import Arguments, Reply
from store.db.scope import Scope
from store.messages.lists import ListItem
from store.messages.model import Line, Offer, heading
from store.records.base import Record
from store.search import listing
from store.search.listing import Filters

R = TypeVar("R", bound=Record)

PAGE_SIZE = 25
_MOST_CHARACTERS = 20_000
"""Room for the longest note, whole."""


class Paged(Arguments):
    offset: NonNegativeInt = 0


def page_start(args: Paged, total: int) -> int:
    """Return the offset of the page to show. The list may have shrunk since the button was made."""
    return max(0, min(args.offset, (total - 1) // PAGE_SIZE * PAGE_SIZE))


def load_page(scope: Scope, kind: type[R], filters: Filters, args: Paged) -> tuple[list[R], int]:
    """Load the records for `page_reply`, and count how many there are in all."""
    records, total = listing.page(scope, kind, filters, args.offset, PAGE_SIZE)
    first = page_start(args, total)
    return (records, total) if first == args.offset else listing.page(scope, kind, filters, first, PAGE_SIZE)


def paginate(title: str, entries: Sequence[ListItem], action: str, args: Paged, *offers: Offer) -> Reply:
    """Reply with a page of `entries`, and a button that runs the same action for the next."""
    indexes = [index for index, entry in enumerate(entries) if entry.ref]
    first = page_start(args, len(indexes))
    shown = entries[indexes[first - 1] + 1 if first else 0 : indexes[min(first + PAGE_SIZE, len(indexes)) - 1] + 1]
    return page_reply(title, shown, action, args, len(indexes), *offers)


def page_reply(title: str, shown: Sequence[ListItem], action: str, args: Paged, total: int, *offers: Offer) -> Reply:
    """Reply as `paginate` does, where only this page of the `total` was loaded."""
    first = page_start(args, total)
    last = min(first + PAGE_SIZE, total)
    if total > PAGE_SIZE:
        title += f" · {first + 1}–{last} of {total}"
    more = (Offer("More", action, args.stored(offset=last)),) if last < total else ()
    lines = (heading(title), *(entry.line for entry in shown))
    return Reply(lines, (*offers, *more), tuple(entry.ref for entry in shown if entry.ref))


def first_page(reply: Reply) -> Reply:
    """Cut any reply that would take more than a few messages, and offer the rest."""
    sizes = accumulate(len(line if isinstance(line, str) else line.text) + 1 for line in reply.lines)
    fitting = max(1, sum(size <= _MOST_CHARACTERS for size in sizes))
    if not reply.lines[fitting:]:
        return reply
    rest = [line if isinstance(line, Line) else Line(text=line) for line in reply.lines[fitting:]]
    more = Offer("Show the rest", "general.more", {"lines": rest}, alone=True)
    return replace(reply, lines=reply.lines[:fitting], offers=(*reply.offers, more))
