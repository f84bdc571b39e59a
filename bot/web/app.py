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
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from bot.web import api, editors, guesses, pages, records, tabs
from bot.web.access import Access, TooManyGuesses
from bot.web.rendering import Pages, SignedOut, template
from bot.wiring import Brain
from gateway.actions.declaring import NoSuch, Refusal
from gateway.direct import faults
from store import users
from store.errors import StoreProblem
from store.messages import tidy

_LARGEST_BODY = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NEEDS_TOKEN = "Send the header Authorization: Bearer <token>, with the web token of this installation."

_WRONG_HOST = "This is not an address of this Second Brain. To serve it here, set SECONDBRAIN_PUBLIC_URL."

_log = logging.getLogger(__name__)


def create_app(brain: Brain, web_token: str, scheduler_problem: Callable[[], str | None]) -> FastAPI:
    app = FastAPI(
        title="Second Brain",
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        version=version("second-brain"),
        exception_handlers={
            RequestValidationError: _invalid,
            StoreProblem: _unavailable,
            Refusal: _refused,
            TooManyGuesses: _too_many,
            SignedOut: _signed_out,
        },
    )
    access = Access(brain, web_token)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_LARGEST_BODY)

    @app.middleware("http")
    async def guard(request: Request, carry_on: Callable[[Request], Awaitable[Response]]) -> Response:
        """Runs before a body is read, so that a stranger learns nothing from how theirs is refused."""
        if not access.is_for_us(request) and request.url.path != "/healthz":
            return JSONResponse({"detail": _WRONG_HOST}, 400)
        try:
            request.state.user_id = await run_in_threadpool(access.user, request)
        except TooManyGuesses as error:
            return await _too_many(request, error)
        except StoreProblem as problem:
            return await _unavailable(request, problem)
        if request.state.user_id is None and request.url.path.startswith((api.PREFIX, "/openapi.json")):
            response: Response = JSONResponse({"detail": _NEEDS_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})
        elif access.is_forged(request):
            response = JSONResponse({"detail": "That request came from another site, and was refused."}, 403)
        else:
            response = await carry_on(request)
        response.headers.update(_HEADERS)
        return response

    @app.api_route("/healthz", methods=["GET", "HEAD"], include_in_schema=False)
    def healthz() -> Response:
        """Open to all, so it says which part is failing and leaves the details to `doctor`."""
        try:
            with brain.database.read() as connection:
                users.owner(connection)
        except StoreProblem:
            return JSONResponse({"status": "failing", "part": "store"}, 503)
        if scheduler_problem():
            return JSONResponse({"status": "failing", "part": "scheduler"}, 503)
        return JSONResponse({"status": "ok"})

    @app.get("/openapi.json", include_in_schema=False)
    @app.get(f"{api.PREFIX}/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return JSONResponse(app.openapi())

    for routes in (api.router(brain), records.router(brain)):
        app.include_router(
            routes, prefix=api.PREFIX, dependencies=[Security(HTTPBearer(auto_error=False))], responses=records.ERRORS
        )
    shown = Pages(brain, scheduler_problem)
    for routes in (pages.router(shown, access), tabs.router(shown), editors.router(shown)):
        app.include_router(routes, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


def _error(request: Request, detail: str, status: int) -> Response:
    if request.url.path.startswith(api.PREFIX) or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status)
    return template("error.html", status, detail=detail)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    named = [{**one, "loc": () if one["type"] == "json_invalid" else one["loc"][1:]} for one in error.errors()]
    return _error(request, faults(named), 422)


async def _refused(request: Request, refusal: Refusal) -> Response:
    is_missing = isinstance(refusal, NoSuch)
    is_named = is_missing and request.url.path.startswith(api.PREFIX)
    return _error(
        request, "id: there is no such record." if is_named else tidy(str(refusal)), 404 if is_missing else 422
    )


async def _too_many(request: Request, _: TooManyGuesses) -> Response:
    response = _error(request, "There have been too many wrong tries. Wait a quarter of an hour.", 429)
    response.headers["Retry-After"] = str(guesses.WAIT.seconds)
    return response


async def _signed_out(_request: Request, _: SignedOut) -> Response:
    return template("signin.html", 401, code=None, expired=False)


async def _unavailable(request: Request, problem: StoreProblem) -> Response:
    _log.error("%s", problem)
    is_known = getattr(request.state, "user_id", None) is not None
    return _error(request, str(problem) if is_known else "The store is not working. See the log.", 503)
