"""Today, the buttons that every tab has, and signing in. All of it works as plain forms."""

import re
from collections import defaultdict
from dataclasses import replace
from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from bot.web import api
from bot.web.access import Access
from bot.web.rendering import Pages, PostedForm, UserId, new_notices, redirect_to, submission_key, template
from gateway.turn.outcome import Turn
from routines.notices import delivery
from store.errors import ActionError, StoreError
from store.messages import buttons, notices
from store.messages.model import MAX_MESSAGE, TOO_LONG
from store.queues import inbox as inbox_queue
from store.queues import outbox

_MAX_NEW, _MAX_EARLIER, _MAX_EXCHANGES = 50, 10, 20


def router(pages: Pages, access: Access) -> APIRouter:
    routes, app = APIRouter(), pages.app
    speaking = defaultdict[int, Lock](Lock)  # So that a message sent twice at once is seen to be the same.

    def inbox(user_id: int) -> dict[str, Any]:
        with app.reading(user_id) as scope:
            local, new = scope.local, new_notices(scope, _MAX_NEW + 1)
            others = (one for one in notices.newest(scope, _MAX_NEW + _MAX_EARLIER) if one not in new)
            earlier = [one for one in others if one.read or one.sent_at or delivery.is_finished(scope, one)][
                :_MAX_EARLIER
            ]
            exchanges = outbox.exchanges(scope, "web", _MAX_EXCHANGES)
            messages = [*(reply for _, reply in exchanges), *(notice.message for notice in (*new, *earlier))]
            return {
                "as_sent": lambda notice: notice.message.as_of(replace(local, now=notice.sent_at or notice.at)),
                "new": new[:_MAX_NEW],
                "has_more": len(new) > _MAX_NEW,
                "earlier": earlier,
                "finished": {notice.id for notice in earlier if delivery.is_finished(scope, notice)},
                "exchanges": exchanges,
                "spent": buttons.spent(scope, [button.token for message in messages for button in message.buttons]),
            }

    def today(request: Request, user_id: int, status: int = 200, **shown: object) -> Response:
        values = {"error": None, "typed": "", "secret": None, **shown, **inbox(user_id)}
        return pages.render(request, "today.html", "", status, day=pages.query(user_id, "overview.get"), **values)

    def answered(request: Request, user_id: int, turn: Turn, back: str | None = None) -> Response:
        """Show a turn's reply. A sign-in link is not stored, so it is shown in this response or never."""
        if turn.message and turn.message.secret:
            return today(request, user_id, secret=turn.message)
        return redirect_to(back or "", None if back is None else turn.id)

    @routes.get("/")
    def home(request: Request, user_id: UserId) -> Response:
        return today(request, user_id)

    @routes.get("/inbox")
    def inbox_only(request: Request, user_id: UserId) -> Response:
        """Serve the inbox alone, which the page's script polls for new notices."""
        return pages.render(request, "inbox.html", "", **inbox(user_id))

    @routes.post("/say")
    def say(request: Request, user_id: UserId, form: PostedForm) -> Response:
        text, key = form.get("text", ""), submission_key(form)
        if len(text) > MAX_MESSAGE:
            return today(request, user_id, 422, error=TOO_LONG, typed=text)
        try:
            with speaking[user_id]:
                with app.reading(user_id) as scope:
                    if key and inbox_queue.turn_for_message(scope, "web", key):
                        return redirect_to("")
                turn = api.say(app, user_id, text, message_id=key)
        except StoreError as error:
            return today(request, user_id, 503, error=str(error), typed=text)
        return answered(request, user_id, turn)

    @routes.post("/press")
    def press(
        request: Request, user_id: UserId, token: Annotated[str, Form(max_length=64)], form: PostedForm
    ) -> Response:
        """Press a button. In the chat the answer shows in place; elsewhere it is the page's receipt."""
        return answered(request, user_id, api.press(app, user_id, token), back=form.get("back"))

    @routes.post("/read")
    def read(user_id: UserId, ids: Annotated[list[api.RowId], Form()]) -> Response:
        with app.writing(user_id) as scope:
            notices.mark_read(scope, ids)
        return redirect_to("")

    @routes.post("/do")
    def do(user_id: UserId, form: PostedForm) -> Response:
        once, name, back = submission_key(form), form.pop("do", ""), form.pop("back", "")
        action = app.registry.actions.get(name)
        if not (action and action.on_page and re.fullmatch(r"[0-9]{0,9}", form.get("id", ""))):
            raise ActionError("That button is not one of this page's.")
        arguments = {field: text for field, text in form.items() if text}
        outcome = app.direct.run(user_id, name, arguments, is_present=True, once=once)
        if name == "briefs.regenerate":  # An earlier day's stays as it is, and today's is written.
            back = f"brief?id={outcome.data['id']}"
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
    def sign_in(request: Request, code: Annotated[str, Form()] = "", once: Annotated[str, Form()] = "") -> Response:
        response = redirect_to("")
        if access.sign_in(code, request, response, once=once):
            return response
        return template("signin.html", 401, code=None, expired=True)

    @routes.post("/signout")
    def sign_out(request: Request, form: PostedForm) -> Response:
        response = redirect_to("")
        access.sign_out(request, response, everywhere="everywhere" in form)
        return response

    return routes
