"""The API's routes for records. Each is an operation under another name."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from bot.web import schemas
from bot.web.schemas import Deleted, Page
from bot.wiring import Brain
from gateway.actions.declaring import Nothing
from gateway.direct import WAITING
from gateway.operations import OPERATIONS

ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": schemas.Error}, 422: {"model": schemas.Error}}
_WAITS: dict[int | str, dict[str, Any]] = {202: {"model": schemas.Error, "description": "It waits for the user's tap."}}
_KINDS: dict[str, tuple[str, Any]] = {
    "tasks": ("tasks", schemas.Task),
    "reminders": ("reminders", schemas.Reminder),
    "calendar": ("events", schemas.Event),
    "notes": ("notes", schemas.Note),
    "people": ("people", schemas.Person),
    "links": ("links", schemas.Link),
    "briefs": ("briefs", schemas.Brief),
    "routines": ("routines", schemas.Routine),
}
_WRITES = {"briefs": {"generate": "write", "update": "change"}, "routines": {"create": "add", "update": "change"}}


def _table() -> Iterator[tuple[str, str, Any]]:
    """The path, the operation and the shape of its answer."""
    yield from (("/overview", "overview.get", dict), ("/usage", "usage.get", dict))
    yield from (("/search", "search.query", Page[schemas.Hit]), ("/routines/catalog", "routines.kinds", dict))
    yield from (("/captures", "captures.create", dict), ("/captures", "captures.query", Page[schemas.Record]))
    yield "/captures/delete", "captures.remove", Deleted
    for path, (kind, shape) in _KINDS.items():
        yield f"/{path}", f"{kind}.query", Page.__class_getitem__(shape)
        yield from (
            (f"/{path}/{word}", f"{kind}.{verb}", shape)
            for word, verb in _WRITES.get(path, {"upsert": "upsert"}).items()
        )
        yield f"/{path}/delete", f"{kind}.remove", Deleted


def _endpoint(brain: Brain, name: str) -> Callable[..., Response]:
    def endpoint(request: Request, given: Any = None) -> Response:
        arguments = given.model_dump(exclude_unset=True, by_alias=True) if given else {}
        done = brain.direct.run(request.state.user_id, name, arguments)
        if done.is_waiting:
            return JSONResponse({"detail": WAITING, "pending": True}, 202)
        undo = next((one.token for one in done.receipt.buttons if one.label == "Undo"), None) if done.receipt else None
        return JSONResponse({**done.data, "undo_token": undo} if name.endswith(".remove") else done.data)

    def bare(request: Request) -> Response:
        return endpoint(request, None)

    model: Any = OPERATIONS[name].arguments
    endpoint.__annotations__["given"] = Annotated[model, Query()] if OPERATIONS[name].effect == "read" else model
    endpoint.__defaults__ = None if name != "briefs.write" else endpoint.__defaults__
    return bare if model is Nothing else endpoint


def router(brain: Brain) -> APIRouter:
    routes = APIRouter()
    for path, name, shape in _table():
        operation = OPERATIONS[name]
        routes.add_api_route(
            path,
            _endpoint(brain, name),
            methods=["GET" if operation.effect == "read" else "POST"],
            operation_id=name.replace(".", "_"),
            summary=operation.description,
            responses={200: {"model": shape}, **(_WAITS if name in ("events.upsert", "events.remove") else {})},
        )

    @routes.post("/sync")
    def sync(request: Request) -> dict[str, Any]:
        """Sync every account now, and wait for the result."""
        return {"accounts": [], **brain.direct.run(request.state.user_id, "accounts.sync", {}).data}

    return routes
