"""The tabs that list things."""

from calendar import Calendar
from datetime import date, timedelta
from typing import Annotated, Any, Literal

from dateutil.relativedelta import relativedelta
from fastapi import APIRouter, Query, Request, Response

from bot.web.rendering import Pages, UserId
from store.accounts import tokens
from store.changelog import changes
from store.records import people
from store.records.base import Record, Ref
from store.records.captures import Capture
from store.records.links import Link
from store.records.notes import Note
from store.records.people import Person
from store.records.tasks import Task
from store.search import listing

_PAGE_SIZE, _COLUMN_SIZE, _MAX_CHIPS = 30, 20, 20
_EVENTS_PER_CELL = {"week": 8, "month": 3, "year": 0}
_STATUSES = ("todo", "in_progress", "done")

Cursor = Annotated[int, Query(ge=0, le=1_000_000)]
AnyDay = Annotated[date | None, Query(ge=date(1902, 1, 1), le=date(2398, 12, 31))]


def _weeks(year: int, month: int) -> list[list[date]]:
    return Calendar().monthdatescalendar(year, month)


def router(pages: Pages) -> APIRouter:
    routes = APIRouter()

    def chips(user_id: int, kind: type[Record], field: str) -> list[str]:
        with pages.app.reading(user_id) as scope:
            return listing.common_values(scope, kind, field, _MAX_CHIPS)

    def fetch_page(user_id: int, kind: str, cursor: int, limit: int = _PAGE_SIZE, **filters: Any) -> dict[str, Any]:
        page = pages.query(user_id, f"{kind}.query", cursor=cursor, limit=limit, **filters)
        return {**page, "offset": cursor, "size": limit}

    @routes.get("/calendar")
    def calendar(
        request: Request,
        user_id: UserId,
        view: Literal["week", "month", "year"] = "month",
        day: AnyDay = None,
        cursor: Cursor = 0,
    ) -> Response:
        day = day or pages.local(user_id).today
        months = {month: _weeks(day.year, month) for month in (range(1, 13) if view == "year" else [day.month])}
        weeks = [week for rows in months.values() for week in rows if view != "week" or day in week]
        cells = pages.query(user_id, "events.days", first=weeks[0][0], last=weeks[-1][-1], each=_EVENTS_PER_CELL[view])
        agenda = fetch_page(
            user_id, "events", cursor, limit=_PAGE_SIZE, **{"from": day.isoformat(), "to": day.isoformat()}
        )
        step = {"week": relativedelta(weeks=1), "month": relativedelta(months=1), "year": relativedelta(years=1)}[view]
        values = {"months": months, "weeks": weeks, "cells": cells, "agenda": agenda, "steps": (day - step, day + step)}
        with pages.app.reading(user_id) as scope:
            born = people.with_birthdays(scope, weeks[0][0], weeks[-1][-1])
        dates = (one for week in weeks for one in week if born)
        values["birthdays"] = (
            {one: [person for person in born if person.birthday_from(one) == one] for one in dates}
            if view != "year"
            else {}
        )
        return pages.render(request, "calendar.html", "calendar", view=view, day=day, **values)

    @routes.get("/tasks")
    def tasks(
        request: Request,
        user_id: UserId,
        q: str = "",
        list_name: Annotated[str, Query(alias="list")] = "",
        todo: Cursor = 0,
        in_progress: Cursor = 0,
        done_from: Cursor = 0,
        cursor: Cursor = 0,
    ) -> Response:
        starts = zip(_STATUSES, (todo, in_progress, done_from), strict=True)
        filters: dict[str, Any] = {"q": q, "list": list_name, "limit": _COLUMN_SIZE}
        board = {status: fetch_page(user_id, "tasks", start, status=status, **filters) for status, start in starts}
        reminders = fetch_page(user_id, "reminders", cursor, limit=_COLUMN_SIZE, q=q)
        lists = chips(user_id, Task, "list")
        return pages.render(request, "tasks.html", "tasks", board=board, reminders=reminders, lists=lists)

    @routes.get("/habits")
    def habits(request: Request, user_id: UserId, day: AnyDay = None, cursor: Cursor = 0) -> Response:
        day, step = day or pages.local(user_id).today, relativedelta(months=1)
        page = pages.query(user_id, "habits.month", day=day, cursor=cursor, limit=_COLUMN_SIZE)
        page |= {"offset": cursor, "size": _COLUMN_SIZE}
        values = {"day": day, "weeks": _weeks(day.year, day.month), "steps": (day - step, day + step)}
        return pages.render(request, "habits.html", "habits", page=page, **values)

    @routes.get("/notes")
    def notes(
        request: Request, user_id: UserId, q: str = "", tag: str = "", archived: bool = False, cursor: Cursor = 0
    ) -> Response:
        page = fetch_page(user_id, "notes", cursor, q=q, tag=tag, archived=archived)
        return pages.render(request, "notes.html", "notes", page=page, tags=chips(user_id, Note, "tags"))

    @routes.get("/contacts")
    def contacts(
        request: Request, user_id: UserId, q: str = "", relationship: str = "", last: str = "", cursor: Cursor = 0
    ) -> Response:
        today = pages.local(user_id).today
        since = {
            "recent": {"contacted_since": today - timedelta(days=30)},
            "month": {"not_contacted_since": today - timedelta(days=30)},
            "quarter": {"not_contacted_since": today - timedelta(days=90)},
        }.get(last, {})
        page = fetch_page(user_id, "people", cursor, limit=_PAGE_SIZE, q=q, relationship=relationship, **since)
        relationships = chips(user_id, Person, "relationship")
        return pages.render(request, "contacts.html", "contacts", page=page, relationships=relationships)

    @routes.get("/library")
    def library(
        request: Request,
        user_id: UserId,
        q: str = "",
        tag: str = "",
        cursor: Cursor = 0,
        captures: Cursor = 0,
        files: Cursor = 0,
    ) -> Response:
        page = fetch_page(user_id, "links", cursor, q=q, tag=tag)
        captured = fetch_page(user_id, "captures", captures, limit=_COLUMN_SIZE, q=q)
        tags = chips(user_id, Link, "tags")
        kept = fetch_page(user_id, "files", files, limit=_COLUMN_SIZE, q=q)
        return pages.render(request, "library.html", "library", page=page, captured=captured, kept=kept, tags=tags)

    @routes.get("/capture")
    def capture(request: Request, user_id: UserId, capture_id: Annotated[str, Query(alias="id")]) -> Response:
        return pages.render(
            request, "capture.html", "library", record=pages.query(user_id, "captures.get", id=capture_id)
        )

    @routes.get("/briefs")
    def briefs(request: Request, user_id: UserId, q: str = "", cursor: Cursor = 0) -> Response:
        return pages.render(request, "briefs.html", "briefs", page=fetch_page(user_id, "briefs", cursor, q=q))

    @routes.get("/routines")
    def routines(request: Request, user_id: UserId) -> Response:
        routines, kinds = (pages.query(user_id, name)["items"] for name in ("routines.described", "routines.kinds"))
        return pages.render(request, "routines.html", "routines", routines=routines, kinds=kinds)

    @routes.get("/system")
    def system(request: Request, user_id: UserId) -> Response:
        with pages.app.reading(user_id) as scope:
            sessions = tokens.count(scope, "session")
        state, spaces = pages.query(user_id, "system.get"), pages.query(user_id, "spaces.query", limit=1000)["items"]
        plugins, skills = pages.query(user_id, "plugins.get")["items"], pages.query(user_id, "skills.get")
        values = {"state": state, "spaces": spaces, "sessions": sessions, "plugins": plugins, "skills": skills}
        return pages.render(request, "system.html", "system", **values)

    @routes.get("/export")
    def export(user_id: UserId) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="second-brain.json"'}
        return Response(pages.app.delivery.export(user_id), media_type="application/json", headers=headers)

    @routes.get("/search")
    def search(request: Request, user_id: UserId, q: str = "", cursor: Cursor = 0) -> Response:
        page = fetch_page(user_id, "search", cursor, q=q) if q.strip() else None
        with pages.app.reading(user_id) as scope:
            for hit in page["items"] if page else ():
                record = changes.get_by_ref(scope, Ref(kind=hit["kind"], id=hit["id"]))
                hit["label"] = record.label if record else ""
        registry = pages.app.registry
        nouns = {name: kind.NOUN for name, kind in registry.kinds.items()}
        openable = {Capture.KIND, *(name for name, resource in registry.resources.items() if resource.patch)}
        return pages.render(request, "search.html", "search", page=page, nouns=nouns, openable=openable)

    return routes
