"""A kind of record as programs and the page reach it. Its routes, MCP tools and editor derive from one declaration."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import Field, create_model

from gateway.base import Arguments, ById, Call, Reply, say
from gateway.fields import Upsert, to_patch, upsert_model
from gateway.registry import Action, Exposure, giving_data
from store.changelog import changes, history
from store.db.scope import Scope
from store.errors import ConflictError, FieldError
from store.patches import Id, Patch
from store.records.base import Record, Shape
from store.search import listing
from store.search.listing import Filters, TextFilters
from store.values import is_internal

R = TypeVar("R", bound=Record)
P = TypeVar("P", bound=Patch)


class Cursor(Arguments):
    limit: int = Field(50, ge=1, le=1000)
    cursor: int = Field(0, ge=0, le=1_000_000, description="The `next` of the page before.")

    def page(self, items: list[Shape], total: int) -> Shape:
        following = self.cursor + self.limit
        return {"items": items, "next": str(following) if following < total else None, "total": total}


class RecordId(Arguments):
    id: Id


@dataclass(frozen=True)
class FormField:
    """One field of an editor. The sort of input comes from the field's type."""

    name: str
    label: str = ""
    hint: str = ""
    is_half: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels for its values, where those are not words already."""


REPEAT_FIELD = FormField("rrule", "Repeats", "In words, such as “every Monday”. Leave it empty for once.")
SPACE_FIELD = FormField("space_id", "Shared", is_half=True)
ASSIGNEE_FIELD = FormField("assignee", "For", is_half=True)
TAGS_FIELD = FormField("tags", hint="With commas between.")


@dataclass(frozen=True, kw_only=True)
class Resource(Generic[R, P]):
    """Gives a kind the actions `query`, `get`, `upsert`, `remove` and `delete`, unless its subject has its own."""

    kind: type[R]
    filters: type[Filters] = TextFilters
    patch: type[P] | None = None
    create: Callable[[Scope, P], R] | None = None
    update: Callable[[Scope, R, P], R] | None = None
    upsert_help: str = ""
    """What a program needs to know beyond the fields' own descriptions."""
    base_fields: type[Upsert] = Upsert
    prepare: Callable[[Call, P], P] | None = None
    """Completes a patch with what only the gateway knows."""
    path: str = ""
    """In the API, if that is not the kind's name."""
    mcp: str | None = ""
    """The first word of its MCP tools, if that is not the kind's noun. With None it has none."""
    mcp_list: str = ""
    tab: str = "search"
    """The page that lists it."""
    form: tuple[FormField, ...] = ()
    """The editor's layout. By default it has every field, in order."""

    @cached_property
    def fields(self) -> type[Upsert]:
        assert self.patch is not None
        return upsert_model(self.kind, self.patch, self.base_fields)

    @cached_property
    def query_fields(self) -> type[Cursor]:
        public: dict[str, Any] = {
            name: (info.annotation, info) for name, info in self.filters.model_fields.items() if not is_internal(info)
        }
        return create_model(f"{self.kind.__name__}Query", __base__=Cursor, **public)

    def list_page(self, call: Call, args: Cursor) -> Shape:
        filters = self.filters.model_construct(**args.model_dump(exclude={"limit", "cursor"}))
        records, total = listing.page(call.scope, self.kind, filters, args.cursor, args.limit)
        return args.page([record.shape(call.local) for record in records], total)

    def load(self, call: Call, args: Upsert) -> R | None:
        """Return the record that an upsert names, having checked that it is still as the caller expects."""
        if args.id is None:
            return None
        if args.expected:
            get = call.actions[f"{self.kind.KIND}.get"]
            shape = get(call, **args.model_dump(include=set(get.arguments.model_fields))).data
            if unknown := sorted(args.expected.keys() - shape.keys()):
                raise FieldError("expected", f"a {self.kind.NOUN} has no field “{unknown[0][:60]}”.")
            wanted = args.model_dump(mode="json", exclude_unset=True)
            stale = [name for name, read in args.expected.items() if shape[name] not in (read, wanted.get(name, read))]
            if stale:
                raise ConflictError({name: shape[name] for name in stale})
        return call.record(self.kind, args.id)

    def save(self, call: Call, args: Upsert) -> tuple[R, P]:
        assert self.patch is not None
        assert self.update is not None
        record = self.load(call, args)
        patch = to_patch(call, self.patch, args, record)
        patch = self.prepare(call, patch) if self.prepare else patch
        if record:
            return self.update(call.scope, record, patch), patch
        if self.create is None:
            raise FieldError("id", "it is required.")
        return self.create(call.scope, patch), patch

    def actions(self) -> Iterator[Action[Any]]:
        name, noun, path = self.kind.KIND, self.kind.NOUN, f"/{self.path or self.kind.KIND}"

        def mcp(verb: str) -> str | None:
            return None if self.mcp is None else f"{self.mcp or noun}_{verb}"

        def get(call: Call, args: RecordId) -> Shape:
            return call.record(self.kind, args.id).shape(call.local)

        def upsert(call: Call, args: Upsert) -> Reply:
            before = changes.last_sequence(call.scope)
            record, _ = self.save(call, args)
            return receipt(call, record, before)

        def delete(call: Call, args: ById) -> Reply:
            record = call.record(self.kind, args.id)
            changes.remove(call.scope, record)
            return say(f"🗑 Deleted: {record.describe(call.local)}")

        def remove(call: Call, args: RecordId) -> Reply:
            return replace(call.actions[f"{name}.delete"](call, id=args.id), data={"id": args.id, "deleted": True})

        exposure: Exposure = {"http": path, "mcp": self.mcp_list or mcp("list"), "returns": "records"}
        about, listed = f"List the {name}, a page at a time.", giving_data(self.list_page)
        yield Action(f"{name}.query", about, self.query_fields, "read", listed, is_query=True, **exposure)
        yield Action(f"{name}.get", f"Fetch one {noun}.", RecordId, "read", giving_data(get), is_query=True)
        yield Action(f"{name}.delete", f"Delete a {noun}.", ById, "write", delete, tool=True)
        exposure = {"http": f"{path}/delete", "mcp": mcp("delete"), "on_page": True, "returns": "deletion"}
        yield Action(f"{name}.remove", f"Delete a {noun}. The user can undo it.", RecordId, "write", remove, **exposure)
        if self.update is None:
            return
        verb, word, does = "change", "update", f"Change some fields of a {noun}."
        if self.create:
            verb, word, does = "upsert", "upsert", f"Add a {noun}, or with an id, change some of its fields."
        exposure = {"http": f"{path}/{word}", "mcp": mcp(word), "on_page": True, "returns": "record"}
        yield Action(f"{name}.{verb}", f"{does} {self.upsert_help}".strip(), self.fields, "write", upsert, **exposure)


def receipt(call: Call, record: Record, since: int) -> Reply:
    """Reply with a saved record, and a line for each other that has been written since a numbered change."""
    others = (other for other in history.written_since(call.scope, since) if other.ref != record.ref)
    lines = tuple(saved.describe(call.local) for saved in (record, *others))
    return Reply(lines, about=(record.ref,), data=record.shape(call.local))
