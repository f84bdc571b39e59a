"""Uploads and downloads, for the page and the API. A file is only ever served to its owner, and never as a page."""

from collections.abc import Awaitable, Callable
from tempfile import TemporaryFile
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.datastructures import UploadFile
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.web import api
from bot.web.rendering import SHOWN_TYPES, UserId, redirect_to
from bot.wiring import App
from connectors.formats import zip_export
from gateway.turn.direct import DirectResult
from store import blobs
from store.errors import ActionError, FieldError, NotFoundError
from store.records.files import HOLDERS, UNKNOWN_TYPE, Upload

_UPLOAD_PATHS = ("/upload", f"{api.PREFIX}/files/upload")
_MAX_UPLOAD_BYTES = blobs.MAX_BYTES + 2**20
_FORM_SCHEMA = {
    "required": ["file"],
    "properties": {
        "file": {"type": "string", "format": "binary"},
        "caption": {"type": "string"},
        "attach_to": {"type": "string", "description": "A record's kind and id, such as tasks:12."},
    },
}


class BodyLimits:
    """Limits the size of a request's body. An upload may be larger than the rest."""

    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self._usual, self._upload = (RequestBodyLimitMiddleware(app, most) for most in (most_bytes, _MAX_UPLOAD_BYTES))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = scope.get("path") in _UPLOAD_PATHS
        await (self._upload if is_upload else self._usual)(scope, receive, send)


def _receiver(app: App) -> Callable[[Request, int], Awaitable[tuple[DirectResult, str]]]:
    async def receive(request: Request, user_id: UserId) -> tuple[DirectResult, str]:
        """Keep the file of a form, whose body is read only once its sender is known. Return its `back` too."""
        async with request.form(max_files=1) as form:
            file, fields = form.get("file"), {name: text for name, text in form.items() if isinstance(text, str)}
            if not (isinstance(file, UploadFile) and file.filename):
                raise FieldError("file", "it is required.")
            upload = Upload.of(await file.read(), file.filename, file.content_type, at=app.clock())
        kind, _, number = fields.get("attach_to", "").partition(":")
        if kind and not (kind in HOLDERS and number.isascii() and number.isdigit() and len(number) < 10):
            raise FieldError("attach_to", f"write it as KIND:ID, where the kind is one of {', '.join(HOLDERS)}.")
        arguments = {"caption": fields.get("caption", ""), "attach_to": {"kind": kind, "id": number} if kind else None}
        result = await run_in_threadpool(app.direct.run, user_id, "files.upload", arguments, uploads=(upload,))
        return result, fields.get("back", "library")

    return receive


def _download(app: App, user_id: int, file_id: int, *, may_show: bool) -> Response:
    file, content = app.delivery.file(user_id, file_id)
    if file is None:
        raise NotFoundError("That file has been deleted.")
    if content is None:
        raise ActionError("That file's contents are no longer here.")
    is_safe = file.media_type in SHOWN_TYPES
    disposition = f"{'inline' if is_safe and may_show else 'attachment'}; filename*=UTF-8''{quote(file.name, safe='')}"
    headers = {"Content-Disposition": disposition, "Content-Security-Policy": "default-src 'none'; sandbox"}
    return Response(content, media_type=file.media_type if is_safe else UNKNOWN_TYPE, headers=headers)


def api_router(app: App) -> APIRouter:
    routes = APIRouter()
    body = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM_SCHEMA}}}}

    @routes.post("/files/upload", openapi_extra=body)
    def upload_file(received: Annotated[tuple[DirectResult, str], Depends(_receiver(app))]) -> dict[str, Any]:
        """Keep a file. Its text is read afterwards."""
        return received[0].data

    @routes.get("/files/content", response_class=Response)
    def download_file(user_id: UserId, file_id: Annotated[api.RowId, Query(alias="id")]) -> Response:
        """Download a file's bytes."""
        return _download(app, user_id, file_id, may_show=False)

    return routes


def page_router(app: App) -> APIRouter:
    routes = APIRouter()

    @routes.post("/upload")
    def upload(received: Annotated[tuple[DirectResult, str], Depends(_receiver(app))]) -> Response:
        return redirect_to(received[1], received[0].turn)

    @routes.get("/download")
    def download(user_id: UserId, file_id: Annotated[api.RowId, Query(alias="id")], show: bool = False) -> Response:
        return _download(app, user_id, file_id, may_show=show)

    @routes.get("/export.zip")
    def export(user_id: UserId) -> Response:
        file = TemporaryFile()  # noqa: SIM115  (it outlives this call, and goes when the response lets go of it)
        with app.reading(user_id) as scope:
            zip_export.write(scope, file)
        headers = {"Content-Disposition": 'attachment; filename="second-brain.zip"', "Content-Length": str(file.tell())}
        file.seek(0)
        return StreamingResponse(iter(lambda: file.read(2**20), b""), media_type="application/zip", headers=headers)

    return routes
