"""Listing, fetching and deleting records of any kind, and searching them all."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from gateway.actions import search
from gateway.actions.declaring import Action, Arguments, Call, Reply, action
from gateway.operations.fields import Day, Id, Short
from store import browsing, changes, pieces, shapes
from store.records import BriefKind, Capability, Priority, Record


class Paged(Arguments):
    limit: int = Field(50, ge=1, le=1000)
    cursor: int = Field(0, ge=0, le=1_000_000, description="The `next` of the page before.")

    def filters(self, *besides: str) -> dict[str, Any]:
        return {name: one for name, one in self if one not in (None, "") and name not in ("limit", "cursor", *besides)}


class Query(Paged):
    q: Short | None = Field(None, description="Words that it must hold.")


class Tasks(Query):
    status: Literal["todo", "in_progress", "done"] | None = None
    priority: Priority | None = None
    list: Short | None = None
    due_by: Day | None = None


class Links(Query):
    tag: Short | None = None


class Notes(Links):
    pinned: bool | None = None
    archived: bool | None = None


class People(Query):
    relationship: Short | None = None
    contacted_since: Day | None = None
    not_contacted_since: Day | None = None


class Briefs(Query):
    kind: BriefKind | None = None
    routine_id: Id | None = None
    event_id: Id | None = None


class Routines(Paged):
    capability: Capability | None = None
    enabled: bool | None = None


class Which(Arguments):
    id: Id


def page(call: Call, kind: type[Record], given: Paged, filters: dict[str, Any]) -> Reply:
    found, total = browsing.page(call.scope, kind, filters, given.cursor, given.limit)
    following = given.cursor + given.limit
    items = [shapes.of(record, call.local) for record in found]
    return Reply((), data={"items": items, "next": str(following) if following < total else None, "total": total})


def query_of(kind: type[Record], model: type[Paged]) -> Action[Any]:
    def query(call: Call, given: Paged) -> Reply:
        return page(call, kind, given, given.filters())

    return Action(f"{kind.KIND}.query", f"List the {kind.KIND}, a page at a time.", model, "read", query)


def get_of(kind: type[Record]) -> Action[Any]:
    def get(call: Call, given: Which) -> Reply:
        return Reply((), data=shapes.of(call.record(kind, given.id), call.local))

    return Action(f"{kind.KIND}.get", f"One {kind.__name__.lower()}.", Which, "read", get)


def remove_of(kind: type[Record]) -> Action[Any]:
    def remove(call: Call, given: Which) -> Reply:
        return replace(call.actions[f"{kind.KIND}.delete"](call, id=given.id), data={"id": given.id, "deleted": True})

    return Action(
        f"{kind.KIND}.remove", f"Delete a {kind.__name__.lower()}. The user can undo it.", Which, "write", remove
    )


class Search(Paged):
    q: Short
    kind: Literal["tasks", "reminders", "events", "notes", "people", "links", "captures", "predictions"] | None = None


@action("search.query", "read")
def search_(call: Call, given: Search) -> Reply:
    """Search all records, by words and by meaning. Each hit is its record plus `kind`, best first."""
    refs = search.hits(call, given.q, [given.kind] if given.kind else pieces.KINDS).refs if given.q else []
    following = given.cursor + given.limit
    found = filter(None, (changes.follow(call.scope, ref) for ref in refs[given.cursor : following]))
    items = [{**shapes.of(record, call.local), "kind": record.KIND} for record in found]
    return Reply((), data={"items": items, "next": str(following) if refs[following:] else None, "total": len(refs)})
