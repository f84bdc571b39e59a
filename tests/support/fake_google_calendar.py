"""The Calendar API of the fake Google."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.fake_diary import LONDON, Item, moment
from tests.support.fake_provider import Answer

_EVENTS = r"/calendar/v3/calendars/([^/]+)/events"
_NOT_WITH_A_TOKEN = {"timeMin", "timeMax", "updatedMin", "q", "orderBy", "iCalUID"}


class GoogleCalendar:
    ROUTES = (
        ("GET", "/calendar/v3/users/me/calendarList", "list_calendars"),
        ("GET", _EVENTS, "list_events"),
        ("POST", _EVENTS, "insert_event"),
        ("POST", f"{_EVENTS}/watch", "watch_events"),
        ("POST", "/calendar/v3/channels/stop", "stop_channel"),
        ("GET", rf"{_EVENTS}/([^/]+)", "get_event"),
        ("PATCH", rf"{_EVENTS}/([^/]+)", "patch_event"),
        ("DELETE", rf"{_EVENTS}/([^/]+)", "delete_event"),
        ("GET", rf"{_EVENTS}/([^/]+)/instances", "list_instances"),
    )

    def _paged(self, request, items, **last):
        some, following = self.page(items, request.query.get("pageToken"))
        return {"items": some, **({"nextPageToken": following} if following else last)}

    def list_calendars(self, request):
        entries = [
            {"id": key, "summary": name, "selected": True}
            | ({"primary": True} if key == "main" else {})
            | {"accessRole": {True: "owner", False: "reader"}.get(role, role)}
            for key, (name, role) in self.diary.calendars.items()
        ]
        return self._paged(request, entries[::-1])

    def watch_events(self, request, calendar):
        """A channel lasts a week, and is opened by a `sync` message that comes ahead of this answer."""
        body = request.json
        if body["type"] != "web_hook" or not body["address"].startswith("https://") or body["id"] in self.subscriptions:
            raise self.mistake(f"not a channel: {body}")
        channel = {**body, "resourceId": f"resource-{calendar}", "ends": self.clock() + timedelta(days=7)}
        self.subscriptions[body["id"]] = channel
        if self._tell(channel, "sync") >= 300:
            self.faults.append("the sync message was refused")
        expiration = str(int(channel["ends"].timestamp() * 1000))
        return {"kind": "api#channel", "id": body["id"], "resourceId": channel["resourceId"], "expiration": expiration}

    def stop_channel(self, request):
        if self.subscriptions.get(request.json["id"], {}).get("resourceId") != request.json["resourceId"]:
            raise self.error(404, "notFound")
        del self.subscriptions[request.json["id"]]
        return Answer(204)

    def _tell(self, channel, state, secret=None):
        headers = {"X-Goog-Channel-ID": channel["id"], "X-Goog-Channel-Token": secret or channel["token"]}
        return self.post(channel["address"], headers={**headers, "X-Goog-Resource-State": state}).status_code

    def announce(self, secret=None):
        return [self._tell(channel, "exists", secret) for channel in self.live_subscriptions()]

    def _time(self, item, when):
        if item.all_day:
            return {"date": when.date().isoformat()}
        # The offset is the calendar's, whatever the event's own zone.
        return {"dateTime": when.astimezone(ZoneInfo(LONDON)).isoformat(), "timeZone": item.start.tzinfo.key}

    def _event(self, item):
        event = {"id": item.id, "status": "cancelled" if item.is_gone else "confirmed", "etag": f'"{item.version}"'}
        if item.series:
            event |= {"recurringEventId": item.series, "originalStartTime": self._time(item, item.original)}
        if item.is_gone:
            return {name: value for name, value in event.items() if name != "etag"}
        guests = [
            {"email": address, "responseStatus": reply, **({"self": True} if address == self.address else {})}
            for address, reply in {**item.guests, **({item.organiser: "accepted"} if item.organiser else {})}.items()
        ]
        optional = {
            "summary": item.title,
            "location": item.location,
            "description": item.description,
            "transparency": item.free and "transparent",
            "attendees": guests,
            "recurrence": item.rule and [f"RRULE:{item.rule}"],
        }
        event |= {name: value for name, value in optional.items() if value}
        times = {"start": self._time(item, item.start), "end": self._time(item, item.end)}
        return event | times | {"iCalUID": f"{item.series or item.id}@google.com", "eventType": "default", **item.own}

    def list_events(self, request, calendar):
        asked = request.query
        found = [one for one in self.diary.items.values() if one.calendar == calendar]
        if "syncToken" in asked:
            if _NOT_WITH_A_TOKEN & asked.keys() or asked.get("showDeleted") == "false":
                raise self.mistake(f"a sync token excludes some of {asked}")
            epoch, version = map(int, asked["syncToken"].split("/"))
            if epoch != self.epoch:
                raise self.error(410, "fullSyncRequired")
            found = [one for one in found if one.version > version]
        elif asked.get("showDeleted") != "true":
            found = [one for one in found if one.series or not one.is_gone]
        if "timeMin" in asked:
            since = datetime.fromisoformat(asked["timeMin"])
            found = [one for one in found if self.diary.instances(one)[-1].end > since]
        if "iCalUID" in asked:
            found = [one for one in found if f"{one.series or one.id}@google.com" == asked["iCalUID"]]
        return self._paged(request, [*map(self._event, found)], nextSyncToken=f"{self.epoch}/{next(self.numbers)}")

    def _found(self, calendar, key):
        item = self.diary.find(key)
        if item is None or item.calendar != calendar:
            raise self.error(404, "notFound")
        return item

    def get_event(self, request, calendar, key):
        return self._event(self._found(calendar, key))

    def list_instances(self, request, calendar, key):
        found, asked = self.diary.instances(self._found(calendar, key)), request.query
        if said := asked.get("originalStart"):
            wanted = datetime.fromisoformat(said)
            found = [one for one in found if (one.original == wanted if "T" in said else said in str(one.original))]
        shown = [self._event(one) for one in found if asked.get("showDeleted") == "true" or not one.is_gone]
        return self._paged(request, shown)

    def _read_time(self, item, name, body):
        """A patch is merged into what is there, and null clears a field."""
        merged = {**(self._time(item, getattr(item, name)) if item.start else {}), **body.get(name, {})}
        day, time, zone = map(merged.get, ("date", "dateTime", "timeZone"))
        if bool(day) == bool(time) or (time and body.get("recurrence") and not zone):
            raise self.mistake(f"not a time: {merged}")
        return moment(day) if day else datetime.fromisoformat(time).astimezone(ZoneInfo(zone or LONDON)), bool(day)

    def _written(self, request, before, item, body):
        if self.diary.calendars[item.calendar][1] is False or (item.organiser and body.keys() - {"status"}):
            raise self.error(403, "forbiddenForNonOrganizer" if item.organiser else "requiredAccessLevel")
        if before and request.headers.get("If-Match", f'"{item.version}"') != f'"{item.version}"':
            raise self.error(412, "conditionNotMet")
        (start, all_day), (end, ends_on_a_day) = (self._read_time(item, name, body) for name in ("start", "end"))
        lines = body.get("recurrence", [f"RRULE:{item.rule}"] if item.rule else [])
        if end < start or all_day != ends_on_a_day or any(line.startswith("DTSTART") for line in lines):
            raise self.mistake(f"not an event: {body}")
        guests = {one["email"]: one.get("responseStatus", "needsAction") for one in body.get("attendees", ())}
        after = replace(
            item,
            start=start,
            end=end,
            all_day=all_day,
            title=body.get("summary", item.title),
            location=body.get("location", item.location),
            description=body.get("description", item.description),
            free=body["transparency"] == "transparent" if "transparency" in body else item.free,
            rule=next((line.removeprefix("RRULE:") for line in lines), None),
            guests=guests if "attendees" in body else item.guests,
            is_gone=body["status"] == "cancelled" if "status" in body else item.is_gone,
        )
        return self._event(self.diary.write(before, after, tell=request.query.get("sendUpdates") == "all"))

    def insert_event(self, request, calendar):
        key = request.json.get("id") or self.new_id()
        if not re.fullmatch("[a-v0-9]{5,1024}", key):
            raise self.mistake(f"not an id: {key}")
        if key in self.diary.items:
            raise self.error(409, "duplicate")
        return self._written(request, None, Item(key, calendar), request.json)

    def patch_event(self, request, calendar, key):
        item = self._found(calendar, key)
        return self._written(request, item, item, request.json)

    def delete_event(self, request, calendar, key):
        if (item := self._found(calendar, key)).is_gone:
            raise self.error(410, "deleted")
        self._written(request, item, item, {"status": "cancelled"})
        return Answer(204)
