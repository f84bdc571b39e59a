"""Each editor's fields, and the way between a record's shape and what its form holds."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

from routines.catalog import KINDS
from store.repeats import Repeat
from store.shapes import Shape
from store.wording import WEEKDAYS, Local

Values = dict[str, str]

_DAYS = {day[:2].upper(): day for day in WEEKDAYS}
_RULES = {
    "hourly": "hourly",
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY;BYDAY={weekday}",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2;BYDAY={weekday}",
    "monthly": "FREQ=MONTHLY;BYMONTHDAY={monthday}",
    "scan": "scan",
}


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    type: str = "text"
    """An input's type; or area, select, tags or repeat."""
    options: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""
    is_half: bool = False
    is_required: bool = False


def _half(name: str, label: str, kind: str = "text", hint: str = "", **options: str) -> Input:
    return Input(name, label, "select" if options else kind, options, hint, is_half=True)


@dataclass(frozen=True)
class Editor:
    noun: str
    kind: str
    tab: str
    inputs: tuple[Input, ...]
    creates: str = "upsert"
    changes: str = "upsert"

    def shown(self, values: Values) -> tuple[Input, ...]:
        return self.inputs

    def values(self, shape: Shape, local: Local) -> Values:
        def said(one: Input, value: Any) -> str:
            if one.type == "repeat" and value:
                return local.repeat(Repeat.parse(value))
            return (
                ", ".join(value) if isinstance(value, list) else "" if value is None or value is False else str(value)
            )

        due = shape.get("due") or ""
        return {
            **{one.name: said(one, shape.get(one.name)) for one in self.inputs},
            **({"day": due[:10], "time": due[11:16]} if due else {}),
        }

    def arguments(self, values: Values) -> dict[str, Any]:
        def meant(one: Input, said: str) -> Any:
            if one.type == "tags":
                return [part.strip() for part in said.split(",") if part.strip()]
            return (
                bool(said)
                if one.type == "checkbox"
                else said
                if said or one.is_required or one.name == "content"
                else None
            )

        given = {one.name: meant(one, values.get(one.name, "").replace("\r\n", "\n")) for one in self.shown(values)}
        if self.kind in ("tasks", "reminders"):
            day, time = given.pop("day"), given.pop("time")
            given["due"] = f"{day}T{time}" if day and time else day or time
        return given


class _EventEditor(Editor):
    def values(self, shape: Shape, local: Local) -> Values:
        start, end = shape.get("start") or "", shape.get("end") or ""
        last = "" if end[:10] == start[:10] else end[:10]
        return {
            **super().values(shape, local),
            "day": start[:10],
            "time": start[11:16],
            "until": end[11:16],
            "last_day": last,
        }

    def shown(self, values: Values) -> tuple[Input, ...]:
        of_one = ("title", "day", "last_day", "time", "until", "location")
        return tuple(one for one in self.inputs if one.name in of_one or not values.get("occurrence"))

    def arguments(self, values: Values) -> dict[str, Any]:
        given = super().arguments(values)
        day, time, until, last = (given.pop(name) for name in ("day", "time", "until", "last_day"))
        if time and until and until < time and not last:  # It runs past midnight.
            with suppress(ValueError, OverflowError):
                last = (date.fromisoformat(day or "") + timedelta(days=1)).isoformat()
        end = f"{last or day}T{until}" if time and until else last or (None if time else day)
        return {**given, "start": f"{day}T{time}" if day and time else day, "end": end}


class _RoutineEditor(Editor):
    def shown(self, values: Values) -> tuple[Input, ...]:
        kind = KINDS.get(values.get("capability", ""))  # type: ignore[call-overload]
        own = {
            "due_within_hours": "deadline-watch",
            "include_overdue": "deadline-watch",
            "lead_minutes": "pre-meeting-brief",
        }
        timed = ("how_often", "weekday", "monthday", "at") if kind is None or kind.timing == "meetings" else ()
        wanted = (
            one
            for one in self.inputs
            if one.name not in timed and values.get("capability") == own.get(one.name, values.get("capability"))
        )
        unwanted = {"scan"} if kind and kind.timing == "timed" else set()
        unwanted |= set() if values.get("how_often") == "" else {""}
        return tuple(
            replace(one, options={name: label for name, label in one.options.items() if name not in unwanted})
            if one.name == "how_often"
            else one
            for one in wanted
        )

    def values(self, shape: Shape, local: Local) -> Values:
        repeat = Repeat.parse(shape["cadence"]) if shape.get("cadence") else None
        days = {
            "weekday": list(_DAYS)[repeat.weekdays[0][1]] if repeat and repeat.weekdays else "MO",
            "monthday": str(repeat.monthdays[0]) if repeat and repeat.monthdays else "1",
        }
        rule = {None: "scan", "FREQ=HOURLY": "hourly"}.get(shape.get("cadence"), shape.get("cadence"))
        how_often = next((name for name, usual in _RULES.items() if usual.format(**days) == rule), "")
        return {**super().values(shape, local), **days, "how_often": how_often, "capability": shape["capability"]}

    def arguments(self, values: Values) -> dict[str, Any]:
        given = super().arguments(values)
        days = {name: given.pop(name, None) or usual for name, usual in (("weekday", "MO"), ("monthday", "1"))}
        rule = _RULES.get(given.pop("how_often", None) or "", "").format(**days)
        given |= {"at": None} if rule in ("scan", "hourly") else {}
        return {**given, "capability": values.get("capability"), "cadence": rule or None}


_TITLE = Input("title", "Title", is_required=True)
_REPEAT = Input("rrule", "Repeats", "repeat", hint="In words, such as “every Monday”. Leave it empty for once.")
_TAGS = Input("tags", "Tags", "tags", hint="With commas between.")
_HOW_OFTEN = {"": "As it is", "scan": "As things come up", **{name: name.title() for name in _RULES if name != "scan"}}

EDITORS: Mapping[str, Editor] = {
    "task": Editor(
        "task",
        "tasks",
        "tasks",
        (
            _TITLE,
            _half("day", "Due", "date"),
            _half("time", "Time", "time"),
            _half("status", "Status", todo="To do", in_progress="In progress", done="Done"),
            _half("priority", "Priority", medium="Medium", high="High", low="Low"),
            Input("list", "List"),
            _REPEAT,
            Input("details", "Details", "area"),
        ),
    ),
    "reminder": Editor(
        "reminder", "reminders", "tasks", (_TITLE, _half("day", "Day", "date"), _half("time", "Time", "time"), _REPEAT)
    ),
    "event": _EventEditor(
        "event",
        "events",
        "calendar",
        (
            _TITLE,
            _half("day", "Day", "date"),
            _half("last_day", "Last day", "date", "If it is longer."),
            _half("time", "Starts", "time", "Empty for all day."),
            _half("until", "Ends", "time"),
            Input("location", "Place"),
            _REPEAT,
            Input("alert_minutes", "Alert, in minutes before", "number"),
            Input("attendees", "Guests", "tags", hint="Email addresses, with commas between."),
            Input("description", "Description", "area"),
        ),
    ),
    "note": Editor(
        "note",
        "notes",
        "notes",
        (
            Input("content", "Note", "area"),
            Input("title", "Title", hint="Left empty, it is the first line."),
            _TAGS,
            _half("pinned", "Pinned", "checkbox"),
            _half("archived", "Archived", "checkbox"),
        ),
    ),
    "contact": Editor(
        "contact",
        "people",
        "contacts",
        (
            Input("name", "Name", is_required=True),
            _half("phone", "Phone", "tel"),
            _half("email", "Email"),
            _half("title", "Job title"),
            _half("company", "Company"),
            _half("relationship", "Relationship"),
            _half("location", "Place"),
            _half("birthday", "Birthday", hint="1985-05-14, or --05-14"),
            _half("last_contact", "Last contact", "date"),
            Input("keep_in_touch_days", "Keep in touch, every so many days", "number"),
            Input("notes", "Notes", "area"),
        ),
    ),
    "link": Editor(
        "link",
        "links",
        "library",
        (
            Input("url", "Address or file path", is_required=True),
            Input("title", "Title"),
            _TAGS,
            Input("summary", "Summary", "area"),
        ),
    ),
    "brief": Editor("brief", "briefs", "briefs", (_TITLE, Input("content", "Text", "area")), "write", "change"),
    "routine": _RoutineEditor(
        "routine",
        "routines",
        "routines",
        (
            Input("topic", "Subject or person"),
            Input("how_often", "How often", "select", _HOW_OFTEN, is_half=True),
            _half("at", "At", "time"),
            Input("weekday", "On", "select", _DAYS),
            Input("monthday", "On day of the month", "number"),
            _half("due_within_hours", "Due within, in hours", "number"),
            _half("include_overdue", "Include overdue", "checkbox"),
            Input("lead_minutes", "Minutes before the meeting", "number"),
            _half("delivery", "Deliver to", telegram="Telegram", web="This page", terminal="The terminal"),
            _half("name", "Name"),
            Input("enabled", "Running", "checkbox"),
        ),
        "add",
        "change",
    ),
}
