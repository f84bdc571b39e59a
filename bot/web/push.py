"""Where Google and Microsoft announce changes. Each notification carries the secret of its subscription."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field, ValidationError

from bot.wiring import App
from routines.sync import notifications

_MOST_SECRETS = 20
"""Graph may put several subscriptions' notifications in one request."""


class _GraphNotification(BaseModel):
    secret: str | None = Field(None, alias="clientState")


class _GraphBatch(BaseModel):
    value: list[_GraphNotification]


def router(app: App) -> APIRouter:
    routes = APIRouter()

    def receive(secrets: list[str]) -> Response:
        known = [secret for secret in secrets[:_MOST_SECRETS] if notifications.receive(app.database, app.clock, secret)]
        return Response(status_code=202 if known else 403)

    @routes.post(notifications.PATH.format(provider="google"))
    def google(
        x_goog_channel_token: Annotated[str, Header()] = "", x_goog_resource_state: Annotated[str, Header()] = ""
    ) -> Response:
        """A channel opens with a `sync` message, which announces nothing and may come before its secret is stored."""
        return Response() if x_goog_resource_state == "sync" else receive([x_goog_channel_token])

    @routes.post(notifications.PATH.format(provider="microsoft"))
    async def microsoft(request: Request, token: Annotated[str, Query(alias="validationToken")] = "") -> Response:
        """Graph first checks an address by having it echo a token."""
        if token:
            return PlainTextResponse(token)
        try:
            batch = _GraphBatch.model_validate_json(await request.body())
        except ValidationError:
            return Response(status_code=400)
        return await run_in_threadpool(receive, list(dict.fromkeys(entry.secret or "" for entry in batch.value)))

    return routes
