"""The editors' routes. A form sends only what was changed in it, and comes back as it was typed if that is refused.

It carries the record as it was served, in `was`, so a field that has been changed elsewhere meanwhile is a conflict.
"""

import json
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from bot.web import form_checks, forms, special_forms
from bot.web.forms import Editor, Values
from bot.web.rendering import Pages, PostedForm, UserId, address, form_key, redirect_to, submission_key
from store.errors import ActionError, ConflictError, FieldError, NotFoundError, StoreError
from store.records import files
from store.records.base import Ref, Shape
from store.records.briefs import Brief
from store.records.events import Event
from store.records.reminders import Reminder
from store.records.routines import Routine

_CARRIED = ("id", "occurrence", "capability", "back", "was")
_INPUT_OF = {"due": "day", "start": "day", "end": "until", "cadence": "how_often", "phones": "phone", "emails": "email"}
_PLAINER = {
    "Input should": "it should",
    "String should": "it should",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "a valid integer, unable to parse string as an integer": "a whole number",
}
"""For pydantic's wording."""
_CONFLICT = (
    "This was changed elsewhere while you had it open, so nothing was saved. Save again to replace what it has now:"
)


class _EditorPage:
    def __init__(self, pages: Pages, editor: Editor) -> None:
        self._pages, self._editor = pages, editor
        names = [
            name
            for verb in ("upsert", "add", "change")
            if (name := f"{editor.kind}.{verb}") in pages.app.registry.actions
        ]
        self._creates, self._changes = names[0], names[-1]

    def open(self, request: Request, user_id: UserId) -> Response:
        editor, asked = self._editor, dict(request.query_params)
        if not asked.get("id") and self._creates.endswith(".change"):
            return redirect_to(editor.tab)
        record = self._stored(user_id, asked)
        values = editor.values(record or self._blank(user_id, asked), self._pages.local(user_id))
        was = json.dumps({name: value for name, value in record.items() if name in editor.fields}) if record else ""
        return self._show(
            request, user_id, {**{name: asked.get(name, "") for name in _CARRIED}, **values, "was": was}, record
        )

    def save(self, request: Request, user_id: UserId, form: PostedForm) -> Response:
        record: Shape = {}
        unanswered = form.pop("unanswered", None) and form.get("once")
        once = submission_key(form)
        try:
            if unanswered and not form.get("id"):  # An earlier Save may have made it, though no answer got back.
                made = self._pages.app.direct.created(user_id, self._editor.kind, form_key(unanswered))
                form["id"] = str(made or "")
            record = self._stored(user_id, form)
            if "preview" in form:
                return self._show(request, user_id, form, record)
            name = self._changes if form.get("id") else self._creates
            local, was = self._pages.local(user_id), _was(form)
            arguments = self._arguments(user_id, self._editor.understood(form, was, local), record)
            form_checks.check(self._editor.kind, form, arguments, was=was, local=local)
            result = self._pages.app.direct.run(user_id, name, arguments, is_present=True, once=once)
        except NotFoundError as error:  # Saving again makes it anew.
            return self._show(request, user_id, {**form, "id": "", "occurrence": ""}, record, error)
        except ConflictError as error:
            return self._show(request, user_id, {**form, "was": json.dumps(_was(form) | error.current)}, record, error)
        except (ActionError, StoreError) as error:
            return self._show(request, user_id, form, record, error)
        if self._editor.kind == Event.KIND and not result.is_waiting:
            view = next((view for view in ("week", "year") if f"view={view}" in form.get("back", "")), None)
            return redirect_to(
                address("calendar", day=result.data.get("start", form.get("day", ""))[:10], view=view), result.turn
            )
        return redirect_to(form.get("back") or self._editor.tab, result.turn)

    def _stored(self, user_id: int, form: Values) -> Shape:
        which = {name: form.get(name) for name in ("id", *self._editor.fields & {"occurrence"})}
        return self._pages.query(user_id, f"{self._editor.kind}.get", **which) if form.get("id") else {}

    def _blank(self, user_id: int, asked: Values) -> Shape:
        if self._editor.kind == Routine.KIND:
            usual = self._pages.query(
                user_id, "routines.preview", capability=asked.get("capability", "morning-brief"), topic="any"
            )
            return {**usual, "topic": None, "name": None}
        with self._pages.app.reading(user_id) as scope:
            day, alert = asked.get("day", scope.local.today.isoformat())[:10], scope.preferences.alert_minutes
        defaults = {
            name: info.default for name, info in self._editor.model.model_fields.items() if not info.is_required()
        }
        needs_a_day = self._editor.kind in (Event.KIND, Reminder.KIND)
        chosen = {"list": asked.get("list"), "relationship": asked.get("relationship"), "tags": asked.get("tag")}
        defaults |= {name: value for name, value in chosen.items() if value}  # The filter that the tab was under.
        return {**defaults, "alert_minutes": alert, **({"start": day, "end": day} if needs_a_day else {})}

    def _arguments(self, user_id: int, form: Values, record: Shape) -> dict[str, Any]:
        editor, was = self._editor, _was(form)
        arguments = editor.arguments(form)
        if not form.get("id"):
            return {name: value for name, value in arguments.items() if value is not None or name == "alert_minutes"}
        if was:
            with suppress(ValueError, TypeError, LookupError, AttributeError):
                local = self._pages.local(user_id)
                changes = editor.changes(form, editor.values(was, local))
                stored = editor.arguments(editor.values(record, local))  # What is already as typed is no conflict.
                replaced = [name for name in changes.keys() & was.keys() if changes[name] != stored.get(name)]
                arguments = {**changes, "expected": {name: was[name] for name in replaced}}
        return {**arguments, **{name: form[name] for name in ("id", "occurrence") if form.get(name)}}

    def _show(
        self, request: Request, user_id: int, form: Values, record: Shape, error: Exception | None = None
    ) -> Response:
        editor, conflict = self._editor, error.current if isinstance(error, ConflictError) else {}
        field, _, reason = str(error or "").partition(": ")
        name = _INPUT_OF.get(field := field.partition(".")[0], field)
        wrong = next((part for part in editor.shown(form) if part.name == name), None)
        for theirs, ours in _PLAINER.items():
            reason = reason.replace(theirs, ours)
        reason = error.reason if isinstance(error, FieldError) else reason
        words = error.sentence if isinstance(error, ActionError) else str(error or "")
        stored = editor.values(record, self._pages.local(user_id)) if conflict else {}
        is_reading = editor.kind == Brief.KIND and request.method == "GET" and "edit" not in request.query_params
        return self._pages.render(
            request,
            "brief.html" if is_reading else "editor.html",
            editor.tab,
            409 if conflict else 422 if error else 200,
            path=editor.noun,
            editor=editor,
            sharing_options=forms.sharing_options,
            record=record,
            attached=self._attached(user_id, record),
            form=form,
            carried={name: form[name] for name in _CARRIED if form.get(name)},
            error=_CONFLICT if conflict else f"{wrong.label}: {reason}" if wrong else words,
            wrong=wrong,
            elsewhere={
                part.label: stored.get(part.name) for part in editor.shown(stored) if editor.field_of(part) in conflict
            },
            preview=self._preview(user_id, form, record) if editor.kind == Routine.KIND else None,
        )

    def _attached(self, user_id: int, record: Shape) -> list[Shape] | None:
        """List a record's files, or return None if it cannot have any."""
        if not record or self._editor.kind not in files.HOLDERS:
            return None
        with self._pages.app.reading(user_id) as scope:
            attached = files.attached_to(scope, [Ref(kind=self._editor.kind, id=record["id"])])
            return [file.shape(scope.local) for file in attached]

    def _preview(self, user_id: int, form: Values, record: Shape) -> str:
        arguments = {**self._arguments(user_id, form, record), "expected": None}
        try:
            return str(
                self._pages.app.direct.run(
                    user_id, "routines.preview", arguments if form.get("id") else {"topic": "any", **arguments}
                ).data["words"]
            )
        except ActionError as error:
            return error.sentence


def _was(form: Values) -> Shape:
    with suppress(ValueError, TypeError, RecursionError):
        return dict(json.loads(form.get("was", "")))
    return {}


def router(pages: Pages) -> APIRouter:
    routes = APIRouter()
    for path, editor in special_forms.editors(pages.app.registry).items():
        page = _EditorPage(pages, editor)
        routes.add_api_route(f"/{path}", page.open)
        routes.add_api_route(f"/{path}", page.save, methods=["POST"])
    return routes
