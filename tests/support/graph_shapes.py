"""Holds requests to the fake Graph, and its answers, to the shapes in Microsoft's reference pages and their examples.

A shape is a type, a pattern for a string, a list of one shape, or a dict of fields. Only the fields in use are listed.
"""

import re

_MOMENT = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,7})?Z"
_DAY = "sunday|monday|tuesday|wednesday|thursday|friday|saturday"
_WALL_TIME = {"dateTime": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,7})?", "timeZone": str}
_ADDRESS = {"name": str, "address": str}
_RECIPIENT = {"emailAddress": _ADDRESS}
_BODY = {"contentType": "text|html", "content": str}
_RESPONSE = {"response": "none|organizer|tentativelyAccepted|accepted|declined|notResponded", "time": _MOMENT}
_PLACE = {"street": str, "city": str}
_RECURRENCE = {
    "pattern": {
        "type": "daily|weekly|(absolute|relative)(Monthly|Yearly)",
        **dict.fromkeys(("interval", "month", "dayOfMonth"), int),
        "daysOfWeek": [_DAY],
        "firstDayOfWeek": _DAY,
        "index": "first|second|third|fourth|last",
    },
    "range": {
        "type": "endDate|noEnd|numbered",
        **dict.fromkeys(("startDate", "endDate"), r"\d{4}-\d\d-\d\d"),
        "recurrenceTimeZone": str,
        "numberOfOccurrences": int,
    },
}
RESOURCES = {
    "event": {
        **dict.fromkeys(("subject", "seriesMasterId", "originalStartTimeZone", "transactionId"), str),
        **dict.fromkeys(("isAllDay", "isCancelled", "isOrganizer", "isOnlineMeeting"), bool),
        "type": "singleInstance|occurrence|exception|seriesMaster",
        "showAs": "unknown|free|tentative|busy|oof|workingElsewhere",
        "start": _WALL_TIME,
        "end": _WALL_TIME,
        "originalStart": _MOMENT,
        "location": {"displayName": str},
        "body": _BODY,
        "onlineMeeting": {"joinUrl": str},
        "organizer": _RECIPIENT,
        "responseStatus": _RESPONSE,
        "attendees": [{**_RECIPIENT, "type": "required|optional|resource", "status": _RESPONSE}],
        "recurrence": _RECURRENCE,
    },
    "calendar": {"name": str, "canEdit": bool, "isDefaultCalendar": bool, "owner": _ADDRESS},
    "contact": {
        **dict.fromkeys(("parentFolderId", "displayName", "mobilePhone", "companyName", "jobTitle"), str),
        **{name: [str] for name in ("businessPhones", "homePhones")},
        **dict.fromkeys(("homeAddress", "businessAddress"), _PLACE),
        "emailAddresses": [_ADDRESS],
        "birthday": _MOMENT,
    },
    "contactFolder": {"displayName": str},
    "message": {
        **dict.fromkeys(("conversationId", "internetMessageId", "subject", "bodyPreview"), str),
        **{name: [_RECIPIENT] for name in ("replyTo", "toRecipients", "ccRecipients")},
        "from": _RECIPIENT,
        "body": _BODY,
        "receivedDateTime": _MOMENT,
        "isRead": bool,
    },
    "driveItem": {"name": str, "webUrl": str},
    "subscription": {
        **dict.fromkeys(("resource", "notificationUrl", "clientState"), str),
        "changeType": "(created|updated|deleted)(,(created|updated|deleted))*",
        "expirationDateTime": _MOMENT,
    },
}
_PATHS = {
    "/subscriptions": "subscription",
    "/events|/calendarView": "event",
    "/calendars$": "calendar",
    "/contactFolders$": "contactFolder",
    "/contacts": "contact",
    "/messages|/sendMail": "message",
    "/drive/": "driveItem",
}
_ANYWHERE = {"id": str, "@odata.etag": 'W/".*"', "@removed": {"reason": "changed|deleted"}}
_PAGE = dict.fromkeys(("@odata.nextLink", "@odata.deltaLink"), r"https://graph\.microsoft\.com/v1\.0/.*")
_OPTIONS = {"$select", "$top", "$filter", "$orderby", "$search", "$skiptoken", "$deltatoken"}
_WINDOW = {"startDateTime", "endDateTime"}


def _faults(value, shape, where):
    if value is None:
        return
    if not isinstance(value, shape if isinstance(shape, type) else type(shape)):
        yield f"{where} is of the wrong type: {value!r}"
    elif isinstance(shape, dict):
        for name, inner in value.items():
            yield from _faults(inner, shape[name], f"{where}.{name}") if name in shape else [f"{where} has no {name}"]
    elif isinstance(shape, list):
        for inner in value:
            yield from _faults(inner, shape[0], where)
    elif isinstance(shape, str) and not re.fullmatch(shape, value):
        yield f"{where} cannot be {value!r}"


def _resource(request):
    name = next(name for pattern, name in _PATHS.items() if re.search(pattern, request.path))
    return name, RESOURCES[name] | _ANYWHERE


def request_faults(request):
    name, shape = _resource(request)
    options = _OPTIONS | (_WINDOW if re.search("calendarView|instances", request.path) else set())
    yield from (f"{request.path} takes no {option}" for option in request.query.keys() - options)
    yield from (f"{name} has no {one}" for one in request.query.get("$select", "id").split(",") if one not in shape)
    if request.headers.get("Content-Type") == "application/json":
        yield from _faults(request.json, {"destinationId": str} if request.path.endswith("/move") else shape, name)


def answer_faults(request, body):
    name, shape = _resource(request)
    return _faults(body, {"value": [shape], **_PAGE} if "value" in body else shape, f"the fake's {name}")
