"""The page, and the way in to it. Everything works as plain forms; the script only saves reloading."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.web import api
from bot.web.access import Access
from bot.wiring import Brain
from store import buttons, conditions, notices, outbox
from store.errors import StoreProblem
from store.messages import MAX_MESSAGE, TOO_LONG

_MOST_NEW, _MOST_EARLIER, _MOST_EXCHANGES = 50, 10, 20

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _page(name: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(name).render(values), status)


def _back_home() -> Response:
    # Every address is relative, so that the page also works under a proxy's sub-path.
    return RedirectResponse("./", 303)


def router(brain: Brain, access: Access, scheduler_problem: Callable[[], str | None]) -> APIRouter:
    routes = APIRouter()

    def home_page(user_id: int, status: int = 200, error: str | None = None, typed: str = "") -> Response:
        with brain.reading(user_id) as scope:
            local, new = scope.local, notices.newest(scope, _MOST_NEW + 1, unseen=True)
            exchanges = outbox.exchanges(scope, "web", _MOST_EXCHANGES)
            return _page(
                "home.html",
                status,
                local=local,
                as_sent=lambda notice: notice.message.as_of(replace(local, now=notice.sent_at or notice.at)),
                troubles={*(one.text for one in conditions.current(scope)), *filter(None, [scheduler_problem()])},
                new=new[:_MOST_NEW],
                has_more=len(new) > _MOST_NEW,
                earlier=notices.newest(scope, _MOST_EARLIER, unseen=False),
                exchanges=exchanges,
                spent=buttons.spent(scope, [button.token for _, reply in exchanges for button in reply.buttons]),
                error=error,
                typed=typed,
            )

    def submit(request: Request, work: Callable[[int], object], typed: str = "") -> Response:
        user_id = request.state.user_id
        if user_id is None:
            return _page("signin.html", 401, code=None, expired=False)
        if len(typed) > MAX_MESSAGE:
            return home_page(user_id, 422, TOO_LONG, typed)
        try:
            work(user_id)
        except StoreProblem as problem:
            return home_page(user_id, 503, str(problem), typed)
        return _back_home()

    @routes.get("/")
    def home(request: Request) -> Response:
        user_id = request.state.user_id
        return home_page(user_id) if user_id else _page("signin.html", 401, code=None, expired=False)

    @routes.post("/say")
    def say(request: Request, text: Annotated[str, Form()] = "") -> Response:
        return submit(request, lambda user_id: api.say(brain, user_id, text), text)

    @routes.post("/press")
    def press(request: Request, token: Annotated[str, Form(max_length=64)]) -> Response:
        return submit(request, lambda user_id: api.press(brain, user_id, token))

    @routes.post("/read")
    def read(request: Request, ids: Annotated[list[api.RowId], Form()]) -> Response:
        def mark(user_id: int) -> None:
            with brain.writing(user_id) as scope:
                notices.mark_read(scope, ids)

        return submit(request, mark)

    @routes.get("/signin")
    def offer_sign_in(request: Request, code: str = "") -> Response:
        """Uses nothing up, so the link survives being fetched for a preview."""
        if access.is_valid(code):
            return _page("signin.html", code=code, expired=False)
        return _back_home() if request.state.user_id else _page("signin.html", 401, code=None, expired=True)

    @routes.post("/signin")
    def sign_in(request: Request, code: Annotated[str, Form()] = "") -> Response:
        response = _back_home()
        return (
            response if access.sign_in(code, request, response) else _page("signin.html", 401, code=None, expired=True)
        )

    @routes.post("/signout")
    def sign_out(request: Request) -> Response:
        response = _back_home()
        access.sign_out(request, response)
        return response

    return routes
