"""The day at a glance and the hours ahead, as data."""

from collections.abc import Iterable
from datetime import timedelta
from itertools import islice

from pydantic import Field

from gateway.base import Arguments, Call, NoArguments
from gateway.registry import query
from routines.observer.detectors import out_of_touch
from routines.runner.context import ScanContext
from store.accounts import accounts
from store.changelog import changes
from store.queries import calendar, task_queries
from store.records import people, reminders
from store.records.base import Record, Shape
from store.records.events import Event
from store.records.links import Link
from store.records.notes import Note, NoteFilters
from store.records.people import Person
from store.search import listing
from store.time.schedules import day_start

_MAX_SHOWN, _MAX_TODAY, _MAX_AHEAD = 6, 50, 200


def _shapes(call: Call, records: Iterable[Record], limit: int) -> list[Shape]:
    return [record.shape(call.local) for record in islice(records, limit)]


@query("overview.get", http="/overview", mcp="overview")
def overview(call: Call, _: NoArguments) -> Shape:
    """List today's events and reminders, the tasks to focus on, people to get back to, recent notes and routines."""
    scope, local = call.scope, call.local
    planned = calendar.stream(scope, day_start(local.today, local.zone), local.day_end(local.today))
    to_contact = (person for person, _ in out_of_touch.overdue(ScanContext(scope), local.today))
    counts = {kind.KIND: changes.count(scope, kind) for kind in (Event, Note, Person, Link)}
    return {
        "now": local.iso(scope.now),
        "zone": local.zone.key,
        "events": [occurrence.shape(local) for occurrence in islice(planned, _MAX_TODAY)],
        "reminders": _shapes(call, reminders.waiting(scope, before=local.day_end(local.today)), _MAX_TODAY),
        "tasks": _shapes(call, task_queries.focus(scope, local.today, _MAX_SHOWN), _MAX_SHOWN),
        "people": _shapes(call, to_contact, _MAX_SHOWN),
        "birthdays": _shapes(call, people.with_birthdays(scope, local.today, local.today), _MAX_SHOWN),
        "notes": _shapes(call, listing.page(scope, Note, NoteFilters(archived=False), 0, _MAX_SHOWN)[0], _MAX_SHOWN),
        "routines": call.actions["routines.described"](call).data["items"],
        "counts": {"open_tasks": task_queries.count_unfinished(scope), **counts},
        "warnings": accounts.stale_warnings(scope),
        "usage": call.actions["usage.get"](call).data,
    }


class Horizon(Arguments):
    hours: int = Field(24, ge=1, le=24 * 31)


@query("overview.horizon", mcp="horizon_scan")
def horizon(call: Call, args: Horizon) -> Shape:
    """List the events, reminders and tasks of the hours ahead, with the tasks that are overdue."""
    scope = call.scope
    until = scope.now + timedelta(hours=args.hours)
    planned = islice(calendar.stream(scope, scope.now, until), _MAX_AHEAD)
    return {
        "until": call.local.iso(until),
        "events": [occurrence.shape(call.local) for occurrence in planned],
        "reminders": _shapes(call, reminders.waiting(scope, before=until), _MAX_AHEAD),
        "tasks": _shapes(call, task_queries.due_by(scope, until), _MAX_AHEAD),
    }
