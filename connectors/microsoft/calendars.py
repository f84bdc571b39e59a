"""Outlook calendars.

Graph's listing of changes gives occurrences with no subject, and never says that one was deleted. So it is used only
to learn which series have changed, and each of those is then read whole.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from zoneinfo import ZoneInfo

from connectors import web
from connectors.formats import series, zones
from connectors.formats.batch import BadEntry
from connectors.formats.series import Entry, Moment
from connectors.microsoft import graph, patterns
from connectors.oauth import Session
from connectors.services import Listing, Remote, Trouble
from connectors.web import Json
from store.accounts import Collection
from store.records import Event, Occurrence
from store.schedules import Clock

_BACK, _AHEAD, _RENEWED_AFTER = timedelta(days=60), timedelta(days=500), timedelta(days=90)
"""The window is frozen into the cursor, so now and then all is read afresh in a new one."""
_OF_AN_INSTANCE = "id,type,subject,start,end,originalStart,isAllDay,isCancelled,location,responseStatus"


class OutlookCalendars:
    def __init__(self, session: Session, address: str, zone: ZoneInfo, clock: Clock) -> None:
        self._session, self._address, self._zone, self._clock = session, address, zone, clock

    def collections(self) -> list[Collection]:
        with web.reading():
            found = sorted(
                graph.listed(self._session, graph.url("calendars"))[0], key=lambda one: not one.get("isDefaultCalendar")
            )
            return [
                Collection(use="calendar", key=one["id"], name=one["name"], writable=one["canEdit"]) for one in found
            ]

    def _window(self) -> Json:
        now = self._clock()
        return {"startDateTime": (now - _BACK).isoformat(), "endDateTime": (now + _AHEAD).isoformat()}

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> Listing[Event]:
        now, cursor = self._clock(), json.loads(calendar.cursor or "{}")
        is_whole = not cursor or now - datetime.fromisoformat(cursor["since"]) > _RENEWED_AFTER
        with web.reading():
            try:
                address = graph.url("calendars", calendar.key, "calendarView", "delta") if is_whole else cursor["link"]
                items, link = graph.listed(self._session, address, **(self._window() if is_whole else {}))
            except Trouble as trouble:
                if trouble.why != "gone" or is_whole:
                    raise
                return self.changes(calendar.but(cursor=None), etags)
            if link is None:
                raise Trouble("unsure", "its listing broke off")
            cursor = {"link": link, "since": now.isoformat() if is_whole else cursor["since"]}
            listing = Listing[Event](cursor=json.dumps(cursor), is_whole=is_whole, since=now - _BACK)
            for key, item in {item.get("seriesMasterId") or item["id"]: item for item in items}.items():
                try:
                    is_whole_event = item.get("type") == "singleInstance" and "@removed" not in item
                    # A removal may only mean that it has left the window.
                    is_known = "@removed" not in item or key in etags
                    listing.changed += [self._remote(item)] if is_whole_event else [self._read(key)] if is_known else []
                except BadEntry:
                    listing.unchanged.add(key)
        return listing

    def _read(self, key: str) -> Remote[Event]:
        try:
            return self._remote(graph.call(self._session, "GET", graph.url("events", key)).json)
        except Trouble as trouble:
            if trouble.why != "gone":
                raise
            return Remote(key, "", None)

    def _instances(self, key: str) -> list[Json]:
        return graph.listed(
            self._session, graph.url("events", key, "instances"), **self._window(), **{"$select": _OF_AN_INSTANCE}
        )[0]

    def _remote(self, item: Json) -> Remote[Event]:
        zone = zones.named(item.get("originalStartTimeZone") or "") or self._zone
        master, others = self._entry(item, zone), list[Entry]()
        if item.get("recurrence") and not master.is_off:
            master = replace(master, rule=patterns.rule(item["recurrence"]))
            plain, now = series.event(master), self._clock()
            others = [self._entry(one, zone) for one in self._instances(item["id"])]
            there = {series.instant_of(one.original or one.start or now, plain) for one in others}
            # What the rule gives and Graph does not has been deleted. Near the window's edges, that can't be told.
            by_rule = plain.schedule.between(now - _BACK + timedelta(days=7), now + _AHEAD - timedelta(days=7))
            master = replace(master, without=tuple(series.local(plain, one) for one in by_rule if one not in there))
        event = None if master.is_off else series.event(master, others)
        digest = sha256(repr(event and event.exceptions).encode()).hexdigest()[:16]
        return Remote(item["id"], f"{item['@odata.etag']} {digest}", event, item.get("transactionId"))

    def _entry(self, item: Json, zone: ZoneInfo) -> Entry:
        def moment(said: Json) -> Moment:
            """An all-day event reads as midnight in whatever zone is asked for, so it is never converted."""
            wall = datetime.fromisoformat(said["dateTime"])
            given_in = zones.named(said.get("timeZone", "UTC")) or UTC
            return wall.date() if item.get("isAllDay") else wall.replace(tzinfo=given_in).astimezone(zone)

        people = [one for one in item.get("attendees") or () if one.get("type") != "resource"]
        people += [item["organizer"]] if people and item.get("organizer") else []
        addresses = ((one["emailAddress"].get("address") or "").lower() for one in people)
        original = datetime.fromisoformat(item["originalStart"]) if item.get("type") == "exception" else None
        return Entry(
            start=moment(item["start"]),
            end=moment(item["end"]),
            title=item.get("subject") or "",
            location=(item.get("location") or {}).get("displayName")
            or (item.get("onlineMeeting") or {}).get("joinUrl", ""),
            description=(item.get("body") or {}).get("content", ""),
            guests=tuple(address for address in addresses if address != self._address),
            original=original,
            is_off=bool(item.get("isCancelled")) or (item.get("responseStatus") or {}).get("response") == "declined",
        )

    def key_for(self, calendar: Collection, unique: str) -> str:
        return unique

    def get(self, calendar: Collection, key: str) -> Remote[Event]:
        with web.reading():
            return self._read(key)

    def create(self, calendar: Collection, key: str, event: Event) -> Remote[Event]:
        body = {**_fields(event), "transactionId": key}
        with web.reading():
            made = graph.call(self._session, "POST", graph.url("calendars", calendar.key, "events"), json=body).json[
                "id"
            ]
            return self._with_exceptions(made, None, event)

    def update(self, calendar: Collection, key: str, etag: str, base: Event, event: Event) -> Remote[Event]:
        was = _fields(base)
        if body := {name: value for name, value in _fields(event).items() if value != was[name]}:
            graph.call(
                self._session, "PATCH", graph.url("events", key), {"If-Match": etag.partition(" ")[0]}, json=body
            )
        with web.reading():
            return self._with_exceptions(key, base, event)

    def _with_exceptions(self, key: str, base: Event | None, event: Event) -> Remote[Event]:
        changed, zone = series.changed_occurrences(base, event), ZoneInfo(event.schedule.zone)
        entries = ((self._entry(one, zone), one["id"]) for one in (self._instances(key) if changed else ()))
        ids = {series.instant_of(entry.original or entry.start or datetime.min, event): name for entry, name in entries}
        for original in changed:
            one = event.occurrence(original)
            if one and original not in ids:
                raise Trouble("refused", "Outlook cannot bring back or reach that occurrence")
            if one:
                graph.call(self._session, "PATCH", graph.url("events", ids[original]), json=_timing(one))
            elif original in ids:
                graph.call(self._session, "DELETE", graph.url("events", ids[original]))
        return self._read(key)

    def delete(self, calendar: Collection, key: str, etag: str | None) -> None:
        graph.call(
            self._session, "DELETE", graph.url("events", key), {"If-Match": etag.partition(" ")[0]} if etag else {}
        )


def _timing(one: Occurrence) -> Json:
    zone = one.event.schedule.zone

    def written(moment: datetime) -> Json:
        return {"dateTime": moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None).isoformat(), "timeZone": zone}

    return {
        "subject": one.title,
        "location": {"displayName": one.location or ""},
        "start": written(one.start),
        "end": written(one.end),
    }


def _fields(event: Event) -> Json:
    repeat = event.schedule.repeat
    return {
        **_timing(event.plain(event.schedule.first)),
        "isAllDay": event.all_day,
        "body": {"contentType": "text", "content": event.description or ""},
        "attendees": [{"emailAddress": {"address": one}, "type": "required"} for one in event.attendees],
        "recurrence": patterns.recurrence(repeat, event.schedule.start) if repeat else None,
    }
