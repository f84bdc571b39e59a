"""Today, the buttons that every tab has, and signing in. All of it works as plain forms."""

import re
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from bot.web import api
from bot.web.access import Access
from bot.web.rendering import Pages, PostedForm, UserId, redirect_to, template
from store.errors import ActionError, StoreError
from store.messages import buttons, notices
from store.messages.model import MAX_MESSAGE, TOO_LONG
from store.queues import outbox

_MAX_NEW, _MAX_EARLIER, _MAX_EXCHANGES = 50, 10, 20


def router(pages: Pages, access: Access) -> APIRouter:
    routes, app = APIRouter(), pages.app

    def inbox(user_id: int) -> dict[str, Any]:
        with app.reading(user_id) as scope:
            local, new = scope.local, notices.newest(scope, _MAX_NEW + 1, unseen=True)
            earlier = notices.newest(scope, _MAX_EARLIER, unseen=False)
            exchanges = outbox.exchanges(scope, "web", _MAX_EXCHANGES)
            messages = [*(reply for _, reply in exchanges), *(notice.message for notice in (*new, *earlier))]
            return {
                "as_sent": lambda notice: notice.message.as_of(replace(local, now=notice.sent_at or notice.at)),
                "new": new[:_MAX_NEW],
                "has_more": len(new) > _MAX_NEW,
                "earlier": earlier,
                "exchanges": exchanges,
                "spent": buttons.spent(scope, [button.token for message in messages for button in message.buttons]),
            }

    def today(request: Request, user_id: int, status: int = 200, error: str | None = None, typed: str = "") -> Response:
        day = pages.query(user_id, "overview.get")
        return pages.render(request, "today.html", "", status, day=day, error=error, typed=typed, **inbox(user_id))

    @routes.get("/")
    def home(request: Request, user_id: UserId) -> Response:
        return today(request, user_id)

    @routes.get("/inbox")
    def inbox_only(request: Request, user_id: UserId) -> Response:
        """Serve the inbox alone, which the page's script polls for new notices."""
        return pages.render(request, "inbox.html", "", **inbox(user_id))

    @routes.post("/say")
    def say(request: Request, user_id: UserId, text: Annotated[str, Form()] = "") -> Response:
        if len(text) > MAX_MESSAGE:
            return today(request, user_id, 422, error=TOO_LONG, typed=text)
        try:
            api.say(app, user_id, text)
        except StoreError as error:
            return today(request, user_id, 503, error=str(error), typed=text)
        return redirect_to("")

    @routes.post("/press")
    def press(user_id: UserId, token: Annotated[str, Form(max_length=64)], form: PostedForm) -> Response:
        """Press a button. In the chat the answer shows in place; elsewhere it is the page's receipt."""
        turn = api.press(app, user_id, token)
        return redirect_to(form.get("back", ""), turn.id if "back" in form else None)

    @routes.post("/read")
    def read(user_id: UserId, ids: Annotated[list[api.RowId], Form()]) -> Response:
        with app.writing(user_id) as scope:
            notices.mark_read(scope, ids)
        return redirect_to("")

    @routes.post("/do")
    def do(user_id: UserId, form: PostedForm) -> Response:
        name, back = form.pop("do", ""), form.pop("back", "")
        action = app.registry.actions.get(name)
        if not (action and action.on_page and re.fullmatch(r"[0-9]{0,9}", form.get("id", ""))):
            raise ActionError("That button is not one of this page's.")
        outcome = app.direct.run(user_id, name, {field: text for field, text in form.items() if text}, is_present=True)
        if name == "briefs.write":
            return redirect_to(f"brief?id={outcome.data['id']}", outcome.turn if outcome.data["edited"] else None)
        return redirect_to(back, outcome.turn)

    @routes.get("/signin")
    def offer_sign_in(request: Request, code: str = "") -> Response:
        """Show the sign-in form without redeeming the code, so that the link survives a preview fetch."""
        if code and access.is_valid_code(code, request):
            return template("signin.html", code=code, expired=False)
        return redirect_to("") if request.state.user_id else template("signin.html", 401, code=None, expired=bool(code))

    @routes.post("/signin")
    def sign_in(request: Request, code: Annotated[str, Form()] = "") -> Response:
        response = redirect_to("")
        if access.sign_in(code, request, response):
            return response
        return template("signin.html", 401, code=None, expired=True)

    @routes.post("/signout")
    def sign_out(request: Request, form: PostedForm) -> Response:
        response = redirect_to("")
        access.sign_out(request, response, everywhere="everywhere" in form)
        return response

    return routes
