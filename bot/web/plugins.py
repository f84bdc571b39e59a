"""Plug-ins' own routes. Each takes only its plug-in's token, which opens nothing else."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import JSONResponse

from bot.wiring import App
from gateway.plugins import background
from store.errors import ActionError, NotFoundError, StoreError, UserError

PREFIX = "/plugins/"
NEEDS_TOKEN = "Send the header Authorization: Bearer <token>, with the token from: secondbrain plugins token NAME"


def router(app: App) -> APIRouter:
    routes = APIRouter()

    @routes.post(PREFIX + "{name}/{route}")
    def answer(request: Request, name: str, route: str, body: Annotated[dict[str, Any], Body()]) -> Response:
        try:
            user_id = request.state.plugin_user_id
            return JSONResponse(background.answer_route(app.plugins, user_id, name, route=route, body=body))
        except StoreError:
            raise
        except (ActionError, UserError) as error:
            status = 404 if isinstance(error, NotFoundError) else 422 if isinstance(error, ActionError) else 503
            return JSONResponse({"detail": str(error)}, status)

    return routes
