"""The page for connecting an account. Its forms bypass the actions, so that no password is kept in a turn."""

from typing import Any

from fastapi import APIRouter, Request, Response

from bot.web.rendering import Pages, PostedForm, UserId
from connectors.known_hosts import KNOWN_HOSTS
from store.accounts.accounts import Provider
from store.errors import UserError

_MAX_FIELD = 4000
_SIGN_INS: tuple[Provider, ...] = ("google", "microsoft")


def router(pages: Pages) -> APIRouter:
    routes, app = APIRouter(), pages.app
    clients = [name for name in _SIGN_INS if f"{name.upper()}_CLIENT_ID" in app.oauth_clients]

    def show(request: Request, **values: Any) -> Response:
        blank: dict[str, Any] = {"lines": (), "errors": (), "form": {}, "link": None, "pending": None}
        status = 422 if values.get("errors") else 200
        return pages.render(
            request, "accounts.html", "system", status, clients=clients, hosts=KNOWN_HOSTS, **blank | values
        )

    @routes.get("/accounts")
    def open_page(request: Request, _user_id: UserId) -> Response:
        return show(request)

    @routes.post("/accounts")
    def submit(request: Request, user_id: UserId, form: PostedForm) -> Response:
        from bot.web import account_forms  # It loads the HTTP and IMAP clients.

        if any(len(text) > _MAX_FIELD for text in form.values()):
            return show(request, errors=[f"A field is over the limit of {_MAX_FIELD:,} characters."])
        try:
            if provider := next((name for name in clients if name == form.get("provider")), None):
                return show(request, **account_forms.begin_sign_in(app, user_id, provider))
            lines, errors = account_forms.connect(app, user_id, form)
        except UserError as error:
            lines, errors = [], [str(error)]
        if not errors:
            return show(request, lines=lines)
        typed = {name: text for name, text in form.items() if name != "password"}
        return show(request, lines=lines, errors=errors, form=typed, pending=form.get("pending"))

    return routes
