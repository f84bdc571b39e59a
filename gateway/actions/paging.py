"""Long lists, a page at a time."""

from collections.abc import Sequence

from pydantic import NonNegativeInt

from gateway.actions.declaring import Arguments, Reply
from routines.agenda import Entry
from store.messages import Offer, heading

_PAGE = 25


class Paged(Arguments):
    offset: NonNegativeInt = 0


def page(title: str, entries: Sequence[Entry], action: str, arguments: Paged, *offers: Offer) -> Reply:
    """A page of `entries`, with a button that runs the same action for the next."""
    items = [index for index, entry in enumerate(entries) if entry.ref]
    # The list may have shrunk since the button was made.
    first = min(arguments.offset, (len(items) - 1) // _PAGE * _PAGE)
    last = min(first + _PAGE, len(items))
    shown = entries[items[first - 1] + 1 if first else 0 : items[last - 1] + 1]
    if len(items) > _PAGE:
        title += f" · {first + 1}–{last} of {len(items)}"
    more = (Offer("More", action, arguments.stored(offset=last)),) if last < len(items) else ()
    lines = (heading(title), *(entry.line for entry in shown))
    return Reply(lines, (*offers, *more), tuple(entry.ref for entry in shown if entry.ref))
