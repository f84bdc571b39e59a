"""The application: its guards, its errors and its routes."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from bot.web import api, pages
from bot.web.access import Access
from bot.wiring import Brain
from store import users
from store.errors import StoreProblem

_LARGEST_BODY = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NEEDS_TOKEN = "Send the header Authorization: Bearer <token>, with the web token of this installation."

_log = logging.getLogger(__name__)


def create_app(brain: Brain, web_token: str, scheduler_problem: Callable[[], str | None]) -> FastAPI:
    app = FastAPI(
        title="Second Brain",
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid, StoreProblem: _unavailable},
    )
    access = Access(brain, web_token)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_LARGEST_BODY)

    @app.middleware("http")
    async def guard(request: Request, carry_on: Callable[[Request], Awaitable[Response]]) -> Response:
        """Runs before a body is read, so that a stranger learns nothing from how theirs is refused."""
        try:
            request.state.user_id = await run_in_threadpool(access.user, request)
        except StoreProblem as problem:
            return await _unavailable(request, problem)
        if request.state.user_id is None and request.url.path.startswith(api.PREFIX):
            response: Response = JSONResponse({"detail": _NEEDS_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})
        elif access.is_forged(request):
            response = JSONResponse({"detail": "That request came from another site, and was refused."}, 403)
        else:
            response = await carry_on(request)
        response.headers.update(_HEADERS)
        return response

    @app.api_route("/healthz", methods=["GET", "HEAD"])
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

    app.include_router(api.router(brain))
    app.include_router(pages.router(brain, access, scheduler_problem))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


async def _invalid(_request: Request, error: RequestValidationError) -> Response:
    """Names each field. FastAPI's own answer would echo the whole input."""
    faults = []
    for fault in error.errors():
        field = "body" if fault["type"] == "json_invalid" else ".".join(map(str, fault["loc"][1:] or fault["loc"]))
        faults.append(f"{field}: {fault['msg']}")
    return JSONResponse({"detail": "; ".join(faults[:10]).encode("utf-8", "replace").decode()}, 422)


async def _unavailable(request: Request, problem: StoreProblem) -> Response:
    _log.error("%s", problem)
    is_known = getattr(request.state, "user_id", None) is not None
    return JSONResponse({"detail": str(problem) if is_known else "The store is not working. See the log."}, 503)
