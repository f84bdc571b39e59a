"""The day at a glance, the hours ahead, what the model has cost, and how the installation is doing."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from itertools import islice

from pydantic import Field

from gateway.actions import observer
from gateway.actions.declaring import Arguments, Call, Nothing, Reply, action
from gateway.operations import assistant
from routines.detectors import DETECTORS, out_of_touch
from routines.observer import is_ignored
from routines.outlook import Outlook
from store import accounts, browsing, changes, events, findings, notices, people, reminders, shapes, tasks, usage
from store.records import Event, Link, Note, Person, Record
from store.schedules import day_start

_FEW, _A_DAYS_WORTH, _MANY = 6, 50, 200


def _shapes(call: Call, records: Iterable[Record], most: int) -> list[shapes.Shape]:
    return [shapes.of(record, call.local) for record in islice(records, most)]


@action("overview.get", "read")
def overview(call: Call, _: Nothing) -> Reply:
    """Today's events and reminders, the tasks to focus on, people to get back to, recent notes and the routines."""
    scope, local = call.scope, call.local
    planned = events.stream(scope, day_start(local.today, local.zone), local.day_end(local.today))
    counts = {kind.KIND: changes.count(scope, kind) for kind in (Event, Note, Person, Link)}
    data = {
        "now": local.iso(scope.now),
        "zone": local.zone.key,
        "events": [shapes.occurrence(one, local) for one in islice(planned, _A_DAYS_WORTH)],
        "reminders": _shapes(call, reminders.waiting(scope, before=local.day_end(local.today)), _A_DAYS_WORTH),
        "tasks": _shapes(call, browsing.focus(scope, local.today, _FEW), _FEW),
        "people": _shapes(call, (person for person, _ in out_of_touch.overdue(Outlook(scope), local.today)), _FEW),
        "birthdays": _shapes(call, people.with_birthdays(scope, local.today, local.today), _FEW),
        "notes": _shapes(call, browsing.page(scope, Note, {"archived": False}, 0, _FEW)[0], _FEW),
        "routines": assistant.described(call).data["items"],
        "counts": {"open_tasks": tasks.count_unfinished(scope), **counts},
        "warnings": accounts.staleness(scope),
        "usage": usage_(call).data,
    }
    return Reply((), data=data)


class Horizon(Arguments):
    hours: int = Field(24, ge=1, le=24 * 31)


@action("overview.horizon", "read")
def horizon(call: Call, given: Horizon) -> Reply:
    """The events, reminders and tasks of the hours ahead, with the tasks that are overdue."""
    scope = call.scope
    until = scope.now + timedelta(hours=given.hours)
    data = {
        "until": call.local.iso(until),
        "events": [shapes.occurrence(one, call.local) for one in islice(events.stream(scope, scope.now, until), _MANY)],
        "reminders": _shapes(call, reminders.waiting(scope, before=until), _MANY),
        "tasks": _shapes(call, tasks.due_by(scope, until), _MANY),
    }
    return Reply((), data=data)


@action("usage.get", "read")
def usage_(call: Call, _: Nothing) -> Reply:
    """The model's tokens against their caps, this month's calls, and how many messages needed no model."""
    scope, budget = call.scope, call.site.budget
    since = day_start(call.local.today.replace(day=1), call.local.zone)
    sent, costly = usage.messages(scope, since)
    standings = usage.standings(scope, budget or usage.Budget())
    data = {
        "has_model": budget is not None,
        **{str(one.period): {"tokens": one.spent, "cap": one.cap} for one in standings},
        "calls": [asdict(spend) for spend in usage.spending(scope, since)],
        "messages": sent,
        "answered_free": sent - costly,
    }
    return Reply((), data=data)


@action("system.get", "read")
def system(call: Call, _: Nothing) -> Reply:
    """Health, accounts, the last deliveries, what came of each detector, and usage."""
    scope, local = call.scope, call.local
    told = findings.told(scope, scope.now - timedelta(days=observer.COUNTED_DAYS))
    data = {
        "status": observer.status(call).text.split("\n")[1:],
        "accounts": [
            {
                "id": one.id,
                "label": one.label,
                "uses": one.uses,
                "problem": one.problem,
                "synced_at": local.iso(one.synced_at),
                "calendars": [
                    calendar.model_dump(include={"id", "name", "writable", "is_default"})
                    for calendar in accounts.collections(scope, account_id=one.id, use="calendar")
                ],
            }
            for one in accounts.every(scope)
        ],
        "deliveries": [shapes.notice(one, local) for one in notices.newest(scope, 20)],
        "detectors": [
            {
                "name": name,
                "label": detector.label,
                "told": sum(one.detector == name for one in told),
                "taken_up": sum(one.detector == name and one.taken_up for one in told),
                "on": name not in scope.preferences.muted,
                "brief_only": is_ignored(scope, name),
            }
            for name, detector in DETECTORS.items()
        ],
        "usage": usage_(call).data,
    }
    return Reply((), data=data)
