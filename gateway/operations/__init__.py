"""Actions for programs and forms: they take fields and give data. The API, the page and MCP share them."""

from collections.abc import Mapping
from typing import Any

from gateway.actions import captures
from gateway.actions.declaring import Action
from gateway.operations import assistant, calendar, errands, knowledge, listing, overview
from store.records import Brief, Capture, Link, Note, Person, Record, Reminder, Routine, Task

_QUERIES: dict[type[Record], type[listing.Paged]] = {
    Task: listing.Tasks,
    Reminder: listing.Query,
    Note: listing.Notes,
    Person: listing.People,
    Link: listing.Links,
    Brief: listing.Briefs,
    Capture: listing.Query,
    Routine: listing.Routines,
}
_ALL = [
    captures.create,
    *(
        one
        for subject in (assistant, calendar, errands, knowledge, listing, overview)
        for one in vars(subject).values()
    ),
    *(
        one
        for kind, model in _QUERIES.items()
        for one in (listing.query_of(kind, model), listing.get_of(kind), listing.remove_of(kind))
    ),
]
OPERATIONS: Mapping[str, Action[Any]] = {one.name: one for one in _ALL if isinstance(one, Action)}
