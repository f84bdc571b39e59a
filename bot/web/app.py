"""The application: its guards, its errors and its routes."""

import logging
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from bot.web import accounts, api, editors, files, mini_app, pages, plugins, push, rate_limit, records, tabs
from bot.web.access import Access, RateLimitError
from bot.web.rendering import Pages, SignedOutError, template
from bot.wiring import App
from gateway.turn.direct import describe_errors
from store.accounts import conditions
from store.errors import ActionError, ConflictError, NotFoundError, StoreError
from store.text import clean_text

_MAX_BODY_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NEEDS_TOKEN = "Send the header Authorization: Bearer <token>, with the web token of this installation."
_WRONG_HOST = "This is not an address of this Second Brain. To serve it here, set SECONDBRAIN_PUBLIC_URL."

_NO_SUCH_PAGE = "There is no such page. The address may be mistyped, or out of date."
_POLLING_FAULTS = ("token", "conflict", "polling", "deaf")

_log = logging.getLogger(__name__)


def create_app(app: App, web_token: str, scheduler_problem: Callable[[], str | None]) -> FastAPI:
    server = FastAPI(
        title="Second Brain",
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        version=version("second-brain"),
        exception_handlers={
            RequestValidationError: _on_invalid,
            StoreError: _on_store_error,
            ActionError: _on_action_error,
            RateLimitError: _on_rate_limit,
            SignedOutError: _on_signed_out,
            HTTPException: _on_http_error,
        },
    )
    access = Access(app, web_token)
    server.add_middleware(files.BodyLimits, most_bytes=_MAX_BODY_BYTES)

    @server.middleware("http")
    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        """Check access before a body is read, so that a stranger learns nothing from how theirs is refused."""
        if not access.is_our_host(request) and request.url.path != "/healthz":
            return JSONResponse({"detail": _WRONG_HOST}, 400)
        plugin = request.url.path.split("/")[2] if request.url.path.startswith(plugins.PREFIX) else None
        try:
            if plugin is None:
                request.state.user_id = await run_in_threadpool(access.user, request)
            else:
                request.state.plugin_user_id = await run_in_threadpool(access.plugin_user, request, plugin)
        except RateLimitError as error:
            return await _on_rate_limit(request, error)
        except StoreError as error:
            return await _on_store_error(request, error)
        if plugin is not None and request.state.plugin_user_id is None:
            response: Response = JSONResponse({"detail": plugins.NEEDS_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})
        elif request.url.path.startswith((api.PREFIX, "/openapi.json")) and request.state.user_id is None:
            response = JSONResponse({"detail": _NEEDS_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})
        elif access.is_forged(request):
            response = JSONResponse({"detail": "That request came from another site, and was refused."}, 403)
        else:
            response = await call_next(request)
        response.headers.update({name: value for name, value in _HEADERS.items() if name not in response.headers})
        return response

    @server.api_route("/healthz", methods=["GET", "HEAD"], include_in_schema=False)
    def healthz() -> Response:
        """Say which part is failing. It is open to all, so it leaves the details to `doctor`."""
        try:
            with app.database.read() as connection:
                is_deaf = conditions.is_ongoing(connection, _POLLING_FAULTS)
        except StoreError:
            return JSONResponse({"status": "failing", "part": "store"}, 503)
        if scheduler_problem():
            return JSONResponse({"status": "failing", "part": "scheduler"}, 503)
        return JSONResponse({"status": "ok", **({"polling": "stopped"} if is_deaf else {})})

    @server.get("/openapi.json", include_in_schema=False)
    @server.get(f"{api.PREFIX}/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return JSONResponse(server.openapi())

    for routes in (api.router(app), records.router(app), files.api_router(app)):
        server.include_router(
            routes, prefix=api.PREFIX, dependencies=[Security(HTTPBearer(auto_error=False))], responses=records.ERRORS
        )
    renderer = Pages(app, scheduler_problem)
    page_routes = (pages.router(renderer, access), *(module.router(renderer) for module in (tabs, editors, accounts)))
    for routes in (
        *page_routes,
        files.page_router(app),
        mini_app.router(app, access),
        push.router(app),
        plugins.router(app),
    ):
        server.include_router(routes, include_in_schema=False)
    server.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return server


def _error_response(request: Request, detail: str, status: int, *, for_people: str | None = None) -> Response:
    if request.url.path.startswith(api.PREFIX) or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status)
    return template("error.html", status, detail=for_people or detail, root="../" * (request.url.path.count("/") - 1))


async def _on_http_error(request: Request, error: HTTPException) -> Response:
    for_people = _NO_SUCH_PAGE if error.status_code in (404, 405) else None
    response = _error_response(request, error.detail, error.status_code, for_people=for_people)
    response.headers.update(error.headers or {})
    return response


async def _on_invalid(request: Request, error: RequestValidationError) -> Response:
    errors = [{**entry, "loc": () if entry["type"] == "json_invalid" else entry["loc"][1:]} for entry in error.errors()]
    return _error_response(request, describe_errors(errors), 422, for_people=_NO_SUCH_PAGE)


async def _on_action_error(request: Request, error: ActionError) -> Response:
    detail = clean_text(str(error))
    if isinstance(error, NotFoundError):
        is_api = request.url.path.startswith(api.PREFIX)
        return _error_response(request, "id: there is no such record." if is_api else detail, 404)
    return _error_response(
        request, detail, 409 if isinstance(error, ConflictError) else 422, for_people=clean_text(error.sentence)
    )


async def _on_rate_limit(request: Request, _: RateLimitError) -> Response:
    response = _error_response(request, "There have been too many wrong tries. Wait a quarter of an hour.", 429)
    response.headers["Retry-After"] = str(rate_limit.WAIT.seconds)
    return response


async def _on_signed_out(_request: Request, _: SignedOutError) -> Response:
    return template("signin.html", 401, code=None, expired=False)


async def _on_store_error(request: Request, error: StoreError) -> Response:
    _log.error("%s", error)
    is_signed_in = getattr(request.state, "user_id", None) is not None
    return _error_response(request, str(error) if is_signed_in else "The store is not working. See the log.", 503)
