"""The editors. A form sends only what was changed in it, and comes back as it was typed if that is refused."""

import json
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from bot.web.forms import EDITORS, Editor, Values
from bot.web.rendering import Pages, Posted, User, address, back_to
from gateway.actions.declaring import NoSuch, Refusal
from store.errors import StoreProblem

_CARRIED = ("id", "occurrence", "capability", "back", "was")
_LABELS = {"due": "day", "start": "day", "end": "until", "cadence": "how_often"}


def _changed(editor: Editor, form: Values) -> dict[str, Any]:
    given, was = editor.arguments(form), dict[str, Any]()
    if not form.get("id"):
        return {name: one for name, one in given.items() if one is not None or name == "alert_minutes"}
    with suppress(ValueError, TypeError, RecursionError):
        was = dict(json.loads(form.get("was", "")))
    names = {name for name, one in given.items() if name not in was or one != was[name]}
    names |= {"start", "end"} if names & {"start", "end"} else set()
    return {
        **{name: given[name] for name in names},
        **{name: form[name] for name in ("id", "occurrence") if form.get(name)},
    }


def _add(routes: APIRouter, pages: Pages, path: str, editor: Editor) -> None:
    def stored(user_id: int, form: Values) -> dict[str, Any]:
        which = {name: form.get(name) for name in (("id", "occurrence") if path == "event" else ("id",))}
        return pages.look(user_id, f"{editor.kind}.get", **which) if form.get("id") else {}

    def blank(user_id: int, asked: Values) -> dict[str, Any]:
        if path == "routine":
            kind = asked.get("capability", "morning-brief")
            return {
                **pages.look(user_id, "routines.preview", capability=kind, topic="any"),
                "topic": None,
                "name": None,
            }
        with pages.brain.reading(user_id) as scope:
            day, alert = asked.get("day", scope.local.today.isoformat())[:10], scope.preferences.alert_minutes
        return {"start": day, "end": day, "alert_minutes": alert, "due": day if path == "reminder" else None}

    def show(request: Request, user_id: int, form: Values, record: dict[str, Any], error: str = "") -> Response:
        field, _, rest = error.partition(": ")
        wrong = next((one for one in editor.inputs if one.name == _LABELS.get(field, field.partition(".")[0])), None)
        return pages.show(
            request,
            "brief.html"
            if path == "brief" and request.method == "GET" and "edit" not in request.query_params
            else "editor.html",
            editor.tab,
            422 if error else 200,
            path=path,
            editor=editor,
            record=record,
            form=form,
            carried={name: form[name] for name in _CARRIED if form.get(name)},
            error=f"{wrong.label}: {rest}" if wrong else error,
            wrong=wrong,
            preview=_preview(pages, user_id, editor, form) if path == "routine" else None,
        )

    @routes.get(f"/{path}")
    def open_(request: Request, user_id: User) -> Response:
        asked = dict(request.query_params)
        if path == "brief" and not asked.get("id"):
            return back_to(editor.tab)
        record = stored(user_id, asked)
        form = {
            **{name: asked.get(name, "") for name in _CARRIED},
            **editor.values(record or blank(user_id, asked), pages.local(user_id)),
        }
        form["occurrence"] = record.get("occurrence") or ""
        return show(request, user_id, {**form, "was": json.dumps(editor.arguments(form)) if record else ""}, record)

    @routes.post(f"/{path}")
    def save(request: Request, user_id: User, form: Posted) -> Response:
        name, record = f"{editor.kind}.{editor.changes if form.get('id') else editor.creates}", dict[str, Any]()
        try:
            record = stored(user_id, form)
            if "preview" in form:
                return show(request, user_id, form, record)
            done = pages.brain.direct.run(user_id, name, _changed(editor, form), is_present=True)
        except (Refusal, StoreProblem) as refusal:
            form = (
                {**form, "id": "", "occurrence": ""} if isinstance(refusal, NoSuch) else form
            )  # Saving again makes it anew.
            return show(request, user_id, form, record, str(refusal))
        if path == "event" and done.data:
            return back_to(address("calendar", day=done.data["start"][:10], view=_view(form)), done.turn)
        return back_to(form.get("back") or editor.tab, done.turn)


def _view(form: Values) -> str | None:
    return next((view for view in ("week", "year") if f"view={view}" in form.get("back", "")), None)


def _preview(pages: Pages, user_id: int, editor: Editor, form: Values) -> str:
    given = _changed(editor, form)
    try:
        return str(
            pages.brain.direct.run(
                user_id, "routines.preview", given if form.get("id") else {"topic": "any", **given}
            ).data["words"]
        )
    except Refusal as refusal:
        return str(refusal)


def router(pages: Pages) -> APIRouter:
    routes = APIRouter()
    for path, editor in EDITORS.items():
        _add(routes, pages, path, editor)
    return routes
