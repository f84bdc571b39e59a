"""The calendars of the fake Graph."""

import html
import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from tests.support.fake_diary import Item
from tests.support.fake_provider import Answer

_EVENT = "/v1.0/me/events/([^/]+)"
_WINDOWS = {zone: name for name, zone in WINDOWS_TO_OLSON.items()} | {"UTC": "UTC"}
_PLACES = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_WRITABLE = {
    "subject",
    "start",
    "end",
    "isAllDay",
    "location",
    "body",
    "attendees",
    "recurrence",
    "transactionId",
    "showAs",
}
_OF_AN_OCCURRENCE = ("id", "@odata.etag", "type", "start", "end", "seriesMasterId")
MEETING_BLOCK = '<div class="me-email-text">'
_REPLIES = {"needsAction": "notResponded"}


def _rule(recurrence):
    pattern, extent = recurrence["pattern"], recurrence["range"]
    kind, days = pattern["type"], ",".join(day[:2].upper() for day in pattern.get("daysOfWeek", ()))
    rule = f"FREQ={kind.removeprefix('absolute').removeprefix('relative').upper()};INTERVAL={pattern['interval']}"
    if kind == "weekly":
        rule += f";BYDAY={days};WKST={pattern.get('firstDayOfWeek', 'sunday')[:2].upper()}"
    if kind.startswith("relative"):
        rule += f";BYDAY={days};BYSETPOS={_PLACES[pattern['index']]}"
    if kind.startswith("absolute"):  # A shorter month has it on its last day.
        rule += f";BYMONTHDAY={pattern['dayOfMonth']},-1;BYSETPOS=1"
    rule += f";BYMONTH={pattern['month']}" if kind.endswith("Yearly") else ""
    rule += f";COUNT={extent['numberOfOccurrences']}" if extent["type"] == "numbered" else ""
    return rule + (f";UNTIL={extent['endDate'].replace('-', '')}" if extent["type"] == "endDate" else "")


def _recurrence(item):
    """With every field there, whether or not it means anything."""
    given = item.own.get("recurrence") or {
        "pattern": {"type": "weekly", "interval": 1, "daysOfWeek": [f"{item.start:%A}".lower()]},
        "range": {"type": "numbered", "numberOfOccurrences": int(item.rule.rpartition("=")[2])},
    }
    pattern = {"month": 0, "dayOfMonth": 0, "firstDayOfWeek": "sunday", "index": "first"}
    extent = {"startDate": str(item.start.date()), "endDate": "0001-01-01", "numberOfOccurrences": 0}
    extent["recurrenceTimeZone"] = _WINDOWS[item.start.tzinfo.key]
    return {"pattern": pattern | given["pattern"], "range": extent | given["range"]}


def _time(item, when):
    return {
        "dateTime": f"{when if item.all_day else when.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.0000000",
        "timeZone": "UTC",
    }


class GraphCalendar:
    ROUTES = (
        ("GET", "/v1.0/me/calendars", "list_calendars"),
        ("GET", "/v1.0/me/calendars/([^/]+)/calendarView/delta", "event_delta"),
        ("POST", "/v1.0/me/calendars/([^/]+)/events", "create_event"),
        ("GET", _EVENT, "get_event"),
        ("PATCH", _EVENT, "patch_event"),
        ("DELETE", _EVENT, "delete_event"),
        ("GET", f"{_EVENT}/instances", "list_instances"),
    )

    @cached_property
    def html_bodies(self):
        return {}

    def list_calendars(self, request):
        entries = [
            {"id": key, "name": name, "canEdit": writable, "isDefaultCalendar": key == "main"}
            | {"owner": {"name": "Someone", "address": self.diary.owners.get(key, self.mailbox_name)}}
            for key, (name, writable) in self.diary.calendars.items()
        ]
        return self.paged(request, entries[::-1])

    def _version(self, item):
        return max(one.version for one in (item, *self.diary.exceptions(item)))

    def _event(self, item):
        kind = "exception" if item.id in self.diary.items else "occurrence"
        reply = item.guests.get(self.address, "needsAction") if item.organiser else "organizer"
        return {
            "id": item.id,
            "@odata.etag": f'W/"{self._version(item)}"',
            "type": kind if item.series else "seriesMaster" if item.rule else "singleInstance",
            "seriesMasterId": item.series,
            "subject": item.title,
            "start": _time(item, item.start),
            "end": _time(item, item.end),
            "isAllDay": item.all_day,
            "isCancelled": False,
            "isOrganizer": not item.organiser,
            "originalStartTimeZone": _WINDOWS[item.start.tzinfo.key],
            "location": {"displayName": item.location},
            "body": {"contentType": "text", "content": item.description},
            "showAs": "free" if item.free else "busy",
            "onlineMeeting": None,
            "organizer": {"emailAddress": {"address": item.organiser or self.mailbox_name}},
            "responseStatus": {"response": _REPLIES.get(reply, reply)},
            "attendees": [
                {
                    "type": "resource" if address.startswith("room") else "required",
                    "status": {"response": _REPLIES.get(said, said)},
                    "emailAddress": {"address": address},
                }
                for address, said in item.guests.items()
            ],
            **{name: value for name, value in item.own.items() if name != "hangoutLink"},  # That is Google's.
            "recurrence": item.rule and _recurrence(item),
        }

    def _within(self, item, window):
        start, end = map(datetime.fromisoformat, window)
        found = [] if item.is_gone else self.diary.instances(item, end)
        return [one for one in found if not one.is_gone and one.end > start and one.start < end]

    def event_delta(self, request, calendar):
        """The window is frozen into the token, and an occurrence that is deleted is just left out."""
        if "$select" in request.query:
            raise self.mistake("delta takes no $select")
        state = self.delta_state(request) or {
            "window": (request.query["startDateTime"], request.query["endDateTime"]),
            "seen": {},
        }
        found, seen = [], {}
        for item in self.diary.events(calendar):
            if inside := self._within(item, state["window"]):
                seen[item.id] = self._version(item)
            if inside and state["seen"].get(item.id) != seen[item.id]:
                found.append(self._event(item))
                for one in map(self._event, inside if item.rule else ()):
                    found.append(one if one["type"] == "exception" else {name: one[name] for name in _OF_AN_OCCURRENCE})
        # Removals come in a first round too, and items can repeat.
        gone = [*state["seen"]] or [one.id for one in self.diary.items.values() if one.is_gone and not one.series]
        found += [{"id": key, "@removed": {"reason": "deleted"}} for key in gone if key not in seen]
        return self.paged(request, [*found[:1], *found], {**state, "seen": seen})

    def _found(self, key):
        item = self.diary.find(key)
        if not key.startswith("AAMk"):
            raise self.error(400, "ErrorInvalidIdMalformed")
        if item is None or item.is_gone:
            raise self.error(404, "ErrorItemNotFound")
        return item

    def get_event(self, request, key):
        """The body is HTML, unless text is asked for."""
        item = self._found(key)
        content = self.html_bodies.get(key) or f"<html><body><p>{html.escape(item.description)}</p></body></html>"
        is_text = 'outlook.body-content-type="text"' in request.headers.get("Prefer", "")
        return self._event(item) | ({} if is_text else {"body": {"contentType": "html", "content": content}})

    def list_instances(self, request, key):
        """`originalStart` comes only when it is asked for."""
        inside = self._within(self._found(key), (request.query["startDateTime"], request.query["endDateTime"]))
        found = [self._event(one) for one in inside]
        if "originalStart" in request.query.get("$select", ""):
            for event, one in zip(found, inside, strict=True):
                event["originalStart"] = f"{one.original.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        return self.paged(request, [self.selected(request, one) for one in found])

    def _read_time(self, said):
        zone = said["timeZone"] if said["timeZone"] in _WINDOWS else WINDOWS_TO_OLSON.get(said["timeZone"])
        if zone is None:
            raise self.error(400, "TimeZoneNotSupportedException")
        return datetime.fromisoformat(said["dateTime"]).replace(tzinfo=ZoneInfo(zone))

    def _written(self, request, before, item, body, **more):
        if not self.diary.calendars[item.calendar][1]:
            raise self.error(403, "ErrorAccessDenied")
        if before and request.headers.get("If-Match") not in (None, self._event(item)["@odata.etag"]):
            raise self.error(412, "ErrorIrresolvableConflict")
        if body.keys() - _WRITABLE or (before and "transactionId" in body):
            raise self.mistake(f"cannot be written: {body}")
        guests = [one["emailAddress"]["address"] for one in body.get("attendees", ())]
        if "showAs" in body:
            item = replace(item, own={name: value for name, value in item.own.items() if name != "showAs"})
        if "body" in body:
            item, body = self._with_body(item, body)
        after = replace(
            item,
            **{name: self._read_time(body[name]) for name in ("start", "end") if name in body},
            all_day=body.get("isAllDay", item.all_day),
            title=body.get("subject", item.title),
            location=body.get("location", {}).get("displayName", item.location),
            description=body.get("body", {}).get("content", item.description),
            free=body["showAs"] == "free" if "showAs" in body else item.free,
            rule=(body["recurrence"] and _rule(body["recurrence"])) if "recurrence" in body else item.rule,
            guests={one: item.guests.get(one, "needsAction") for one in guests} if "attendees" in body else item.guests,
            own=item.own | {name: body[name] for name in ("recurrence", "transactionId") if name in body},
            **more,
        )
        is_off_midnight = after.all_day and any(one.hour or one.minute for one in (after.start, after.end))
        begins = (body.get("recurrence") or {}).get("range", {}).get("startDate", str(after.start.date()))
        if after.end < after.start or is_off_midnight or begins != str(after.start.date()):
            raise self.mistake(f"not an event: {body}")
        return self._event(self.diary.write(before, after, tell=True))

    def _with_body(self, item, body):
        """A body that lacks the meeting's own block switches the meeting off. HTML is read back as text."""
        content, is_html = body["body"]["content"], body["body"]["contentType"] == "html"
        self.html_bodies[item.id] = content if is_html else None
        if item.own.get("onlineMeeting") and MEETING_BLOCK not in content:
            item = replace(item, own=item.own | {"onlineMeeting": None})
        text = html.unescape(re.sub("<[^>]+>", "", content.replace("</p>", "\n"))).strip() if is_html else content
        return item, body | {"body": {"content": text}}

    def create_event(self, request, calendar):
        mark = request.json.get("transactionId")
        earlier = next((one for one in self.diary.events() if mark and one.own.get("transactionId") == mark), None)
        made = self._event(earlier) if earlier else None
        return Answer(201, made or self._written(request, None, Item(self.new_id(), calendar), request.json))

    def patch_event(self, request, key):
        item = self._found(key)
        return self._written(request, item, item, request.json)

    def delete_event(self, request, key):
        item = self._found(key)
        self._written(request, item, item, {}, is_gone=True)
        return Answer(204)
