"""The page as a Telegram Mini App: signs in whoever Telegram's signed init data names."""

import hmac
import json
from datetime import datetime, timedelta
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Form, Request, Response

from bot.web.access import Access
from bot.web.rendering import redirect_to, template
from bot.wiring import App
from store.accounts import users

_FRESH = timedelta(minutes=10)
"""Init data does not expire by itself, and whoever has a copy could sign in with it."""


def telegram_id(init_data: str, bot_token: str, now: datetime) -> int | None:
    """Return the user whom some init data names, if Telegram has just signed it for our bot."""
    fields = dict(parse_qsl(init_data, keep_blank_values=True))
    given = fields.pop("hash", "").encode()
    signed = "\n".join(f"{name}={value}" for name, value in sorted(fields.items())).encode()
    expected = hmac.digest(hmac.digest(b"WebAppData", bot_token.encode(), "sha256"), signed, "sha256").hex()
    if not hmac.compare_digest(given, expected.encode()) or "user" not in fields:
        return None
    is_fresh = abs(now.timestamp() - int(fields["auth_date"])) < _FRESH.total_seconds()
    return int(json.loads(fields["user"])["id"]) if is_fresh else None


def router(app: App, access: Access) -> APIRouter:
    routes = APIRouter()

    @routes.get("/app")
    def launch() -> Response:
        """Serve the form that posts the init data, which Telegram puts in the address's fragment."""
        return template("launch.html")

    @routes.post("/app")
    def sign_in(request: Request, init_data: Annotated[str, Form()] = "") -> Response:
        named = telegram_id(init_data, app.bot_token, app.clock()) if app.bot_token else None
        with app.database.read() as connection:
            user = users.get_by_telegram_id(connection, named) if named else None
        if user is None:
            return template("signin.html", 401, code=None, expired=True)
        access.start_session(user.id, request, response := redirect_to(""))
        return response

    return routes
