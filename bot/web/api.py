"""The API's routes for chat and notices. Their names and shapes are a promise: see docs/http.md."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from bot.wiring import App
from gateway.turn.outcome import Turn
from store.messages import notices
from store.messages.model import MAX_MESSAGE, Incoming, Message
from store.text import clean_text

PREFIX = "/api/second-brain"

RowId = Annotated[int, Field(ge=1, lt=2**31)]


class _Said(BaseModel):
    text: str = Field(max_length=MAX_MESSAGE)


class _Pressed(BaseModel):
    token: str = Field(min_length=1, max_length=64)


class _Read(BaseModel):
    # With no field, all are marked, so a misspelt one must not pass for none.
    model_config = ConfigDict(extra="forbid")

    id: RowId | None = None
    ids: list[RowId] | None = Field(None, max_length=1000)


def say(app: App, user_id: int, text: str, *, message_id: str | None = None) -> Turn:
    return app.gateway.converse(
        user_id, "web", Incoming(text=clean_text(text), sent_at=app.clock(), message_id=message_id)
    )


def press(app: App, user_id: int, token: str) -> Turn:
    """Press a button and mark its notice read, so that Telegram is no longer tried for that notice."""
    turn = app.gateway.converse(user_id, "web", Incoming(kind="press", text=clean_text(token), sent_at=app.clock()))
    with app.writing(user_id) as scope:
        unseen = notices.newest(scope, None, unseen=True)
        ids = [notice.id for notice in unseen if any(button.token == token for button in notice.message.buttons)]
        notices.mark_read(scope, ids)
    return turn


def _serialize(turn: Turn) -> dict[str, Any]:
    message = turn.message or Message(lines=())
    files = {"files": message.files} if message.files else {}
    return {**turn.shape(), "button_tokens": [button.token for button in message.buttons], **files}


def router(app: App) -> APIRouter:
    routes = APIRouter()

    @routes.post("/chat")
    def chat(request: Request, body: _Said) -> dict[str, Any]:
        """Say something, as in chat."""
        return _serialize(say(app, request.state.user_id, body.text))

    @routes.post("/press")
    def press_button(request: Request, body: _Pressed) -> dict[str, Any]:
        """Press a button, by its token."""
        return _serialize(press(app, request.state.user_id, body.token))

    @routes.get("/notices")
    def list_notices(
        request: Request,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        cursor: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    ) -> dict[str, Any]:
        with app.reading(request.state.user_id) as scope:
            newest = notices.newest(scope, limit + 1, before=cursor)
            items = [notice.shape(scope.local) for notice in newest[:limit]]
        return {"items": items, "next": str(newest[limit - 1].id) if newest[limit:] else None}

    @routes.post("/notices/read")
    def read_notices(request: Request, body: _Read | None = None) -> dict[str, Any]:
        ids = [*(body.ids or ()), *filter(None, [body.id])] if body and body.model_fields_set else None
        with app.writing(request.state.user_id) as scope:
            return {"marked": notices.mark_read(scope, ids)}

    return routes
