"""Outlook calendars.

Graph's listing of changes gives occurrences with no subject, and never says that one was deleted. So it is used only
to learn which series have changed, and each of those is then read in full.
"""

import html
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from connectors import http_client
from connectors.formats import series, zones
from connectors.formats.series import CalendarEntry, Moment
from connectors.http_client import Json
from connectors.microsoft import graph, patterns
from connectors.oauth import Session
from connectors.services import ChangeSet, ProviderError, Remote
from store.accounts.accounts import Collection
from store.records.events import Event
from store.time.occurrences import Occurrence
from store.time.schedules import Clock

_BACK, _AHEAD, _RENEWED_AFTER = timedelta(days=60), timedelta(days=500), timedelta(days=90)
"""The window is frozen into the cursor, so now and then all is read afresh in a new one."""
_MARGIN = timedelta(days=7)
_INSTANCE_FIELDS = "id,type,subject,start,end,originalStart,isAllDay,isCancelled,location,responseStatus,showAs"
_FREE = ("free", "workingElsewhere")


class OutlookCalendars:
    def __init__(self, session: Session, address: str, zone: ZoneInfo, clock: Clock) -> None:
        self._session, self._address, self._zone, self._clock = session, address, zone, clock

    def collections(self) -> list[Collection]:
        with http_client.parsing():
            items, _ = graph.list_all(self._session, graph.url("calendars"))
            items.sort(key=lambda item: not item.get("isDefaultCalendar"))
            return [
                Collection(
                    use="calendar",
                    key=item["id"],
                    name=item["name"],
                    writable=item["canEdit"],
                    is_own=item["canEdit"] and _owner(item) == _owner(items[0]),
                )
                for item in items
            ]

    def _window(self) -> Json:
        now = self._clock()
        return {"startDateTime": (now - _BACK).isoformat(), "endDateTime": (now + _AHEAD).isoformat()}

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Event]:
        now, cursor = self._clock(), json.loads(calendar.cursor or "{}")
        is_whole = not cursor or now - datetime.fromisoformat(cursor["since"]) > _RENEWED_AFTER
        with http_client.parsing():
            try:
                address = graph.url("calendars", calendar.key, "calendarView", "delta") if is_whole else cursor["link"]
                items, link = graph.list_all(self._session, address, **(self._window() if is_whole else {}))
            except ProviderError as error:
                if error.reason != "gone" or is_whole:
                    raise
                return self.changes(calendar.but(cursor=None), etags)
            if link is None:
                raise ProviderError("unsure", "its listing broke off")
            cursor = {"link": link, "since": now.isoformat() if is_whole else cursor["since"]}
            synced_at = datetime.fromisoformat(cursor["since"])
            since, until = synced_at - _BACK, synced_at + _AHEAD
            listing = ChangeSet[Event](cursor=json.dumps(cursor), is_whole=is_whole, since=since, until=until)
            for key, item in {item.get("seriesMasterId") or item["id"]: item for item in items}.items():
                with listing.reading(key, item.get("subject")):
                    if "@removed" not in item:
                        is_single = item.get("type") == "singleInstance"
                        listing.changed.append(self._remote(item) if is_single else self._fetch(key))
                    elif key in etags or item["id"] != key:
                        remote = self._fetch(key)
                        # It may only have left the window. If it is still inside, it has left this calendar.
                        first = remote.record and next(remote.record.ending_after(since + _MARGIN), None)
                        has_left = item["id"] == key and first and first.start < until - _MARGIN
                        listing.changed.append(Remote(key, "", None) if has_left else remote)
        return listing

    def _fetch(self, key: str) -> Remote[Event]:
        try:
            return self._remote(graph.call(self._session, "GET", graph.url("events", key)).json)
        except ProviderError as error:
            if error.reason != "gone":
                raise
            return Remote(key, "", None)

    def _instances(self, key: str) -> list[Json]:
        params = {**self._window(), "$select": _INSTANCE_FIELDS}
        return graph.list_all(self._session, graph.url("events", key, "instances"), **params)[0]

    def _event_zone(self, item: Json) -> ZoneInfo:
        rule_zone = ((item.get("recurrence") or {}).get("range") or {}).get("recurrenceTimeZone")
        return zones.by_name(rule_zone or "") or zones.by_name(item.get("originalStartTimeZone") or "") or self._zone

    def _remote(self, item: Json) -> Remote[Event]:
        zone = self._event_zone(item)
        master, others = self._entry(item, zone), list[CalendarEntry]()
        if item.get("recurrence") and not master.is_cancelled:
            master = replace(master, rule=patterns.to_rule(item["recurrence"]))
            plain, now = series.build_event(master), self._clock()
            others = [self._entry(instance, zone) for instance in self._instances(item["id"])]
            if not _place(item):  # An instance comes without the call's link, which stands in for the series' place.
                others = [replace(entry, location=entry.location or None) for entry in others]
            listed = {series.to_instant(entry.original or entry.start or now, plain) for entry in others}
            # What the rule gives and Graph does not has been deleted. Near the window's edges, that can't be told.
            by_rule = plain.schedule.between(now - _BACK + _MARGIN, now + _AHEAD - _MARGIN)
            deleted = tuple(series.to_local(plain, start) for start in by_rule if start not in listed)
            master = replace(master, exdates=deleted)
        event = None if master.is_cancelled else series.build_event(master, others)
        return Remote(
            item["id"], series.etag(item["@odata.etag"], event), event, previous_key=item.get("transactionId")
        )

    def _entry(self, item: Json, zone: ZoneInfo) -> CalendarEntry:
        def moment(field: Json) -> Moment:
            """Read a start or end. An all-day event is at midnight in whatever zone is asked for, so is kept as is."""
            wall = datetime.fromisoformat(field["dateTime"])
            field_zone = zones.by_name(field.get("timeZone", "UTC")) or UTC
            return wall.date() if item.get("isAllDay") else wall.replace(tzinfo=field_zone).astimezone(zone)

        guests = [guest for guest in item.get("attendees") or () if guest.get("type") != "resource"]
        guests += [item["organizer"]] if guests and item.get("organizer") and not item.get("isOrganizer") else []
        addresses = ((guest["emailAddress"].get("address") or series.UNNAMED_GUEST).lower() for guest in guests)
        original = datetime.fromisoformat(item["originalStart"]) if item.get("type") == "exception" else None
        if original and original.astimezone(zone).time() == time():  # An all-day series' midnight, given in UTC.
            original = original.astimezone(zone)
        is_declined = (item.get("responseStatus") or {}).get("response") == "declined"
        return CalendarEntry(
            start=moment(item["start"]),
            end=moment(item["end"]),
            title=item.get("subject") or "",
            location=_place(item) or (item.get("onlineMeeting") or {}).get("joinUrl", ""),
            description=(item.get("body") or {}).get("content", ""),
            guests=tuple(address for address in addresses if address != self._address),
            original=original,
            is_cancelled=is_declined or bool(item.get("isCancelled")),
            is_free=item.get("showAs") in _FREE,
        )

    def key_for(self, calendar: Collection, token: str) -> str:
        return token

    def get(self, calendar: Collection, key: str) -> Remote[Event]:
        with http_client.parsing():
            return self._fetch(key)

    def create(self, calendar: Collection, key: str, event: Event) -> Remote[Event]:
        body = {**_event_fields(event), "attendees": _invitees(event.attendees), "transactionId": key}
        with http_client.parsing():
            created = graph.call(self._session, "POST", graph.url("calendars", calendar.key, "events"), json=body).json
            return self._push_exceptions(created["id"], None, event)

    def update(self, calendar: Collection, key: str, etag: str, base: Event, event: Event) -> Remote[Event]:
        before = _event_fields(base)
        body = {name: value for name, value in _event_fields(event).items() if value != before[name]}
        with http_client.parsing():
            if set(event.attendees) != set(base.attendees):
                body["attendees"] = self._merge_attendees(key, base, event)
            if "body" in body and base.description:
                body["body"] = self._edited_body(key, base.description, event.description or "") or body["body"]
            if body:
                graph.call(self._session, "PATCH", graph.url("events", key), headers=series.if_match(etag), json=body)
            return self._push_exceptions(key, base, event)

    def _edited_body(self, key: str, old: str, new: str) -> Json | None:
        """Add words to an event's own HTML, in which a Teams meeting lives. Return None if plain text will do."""
        item = graph.call(self._session, "GET", graph.url("events", key), headers=graph.AS_HTML).json
        if item["body"]["contentType"].lower() == "html" and new.startswith(old):
            added = "".join(f"<p>{html.escape(line)}</p>" for line in new.removeprefix(old).strip().split("\n"))
            content = re.sub(r"(?i)</body>|\Z", lambda end: added + end[0], item["body"]["content"], count=1)
            return {"contentType": "html", "content": content}
        if item.get("isOnlineMeeting") or item.get("onlineMeeting"):
            raise ProviderError("refused", "rewriting its description would switch off its online meeting")
        return None

    def _merge_attendees(self, key: str, base: Event, event: Event) -> list[Json]:
        """Build the new guest list. It replaces the old, so rooms and optional guests are sent back as they are."""
        guests = graph.call(self._session, "GET", graph.url("events", key)).json.get("attendees") or ()
        by_address = {(guest["emailAddress"].get("address") or "").lower(): guest for guest in guests}
        dropped = set(base.attendees) - set(event.attendees)
        remaining = [guest for address, guest in by_address.items() if address not in dropped]
        return [*remaining, *_invitees(sorted(set(event.attendees) - set(base.attendees) - by_address.keys()))]

    def _push_exceptions(self, key: str, base: Event | None, event: Event) -> Remote[Event]:
        if not (changed := series.changed_occurrences(base, event, self._clock())):
            return self._fetch(key)
        zone = self._event_zone(graph.call(self._session, "GET", graph.url("events", key)).json)
        entries = {item["id"]: self._entry(item, zone) for item in self._instances(key)}
        ids = {series.to_instant(one.original or one.start or datetime.min, event): key for key, one in entries.items()}
        for original in changed:
            occurrence = event.occurrence(original)
            if occurrence and original not in ids:
                raise ProviderError("refused", "Outlook cannot bring back or reach that occurrence")
            if occurrence:
                body = _occurrence_fields(occurrence)
                if entries[ids[original]].is_free == occurrence.free:  # It may be tentative, or out of office.
                    del body["showAs"]
                graph.call(self._session, "PATCH", graph.url("events", ids[original]), json=body)
            elif original in ids:
                graph.call(self._session, "DELETE", graph.url("events", ids[original]))
        return self._fetch(key)

    def delete(self, calendar: Collection, key: str, etag: str | None) -> None:
        graph.call(self._session, "DELETE", graph.url("events", key), headers=series.if_match(etag))


def _owner(calendar: Json) -> str:
    return str((calendar.get("owner") or {}).get("address") or "").lower()


def _place(item: Json) -> str | None:
    return (item.get("location") or {}).get("displayName")


def _invitees(addresses: Iterable[str]) -> list[Json]:
    return [{"emailAddress": {"address": address}, "type": "required"} for address in series.addresses(addresses)]


@cache
def _windows_zone(zone: str, year: int) -> tuple[str, ZoneInfo]:
    """Find a Windows zone that keeps the same time, or else UTC. Graph takes only some of IANA's names."""
    names = {iana: name for name, iana in WINDOWS_TO_OLSON.items()}
    equivalent = ZoneInfo(zone) if zone in names else zones.equivalent(ZoneInfo(zone), year, ZoneInfo("Etc/UTC"))
    if equivalent and equivalent.key in names and zone != "UTC":
        return names[equivalent.key], equivalent
    return "UTC", ZoneInfo("UTC")


def _occurrence_fields(occurrence: Occurrence) -> Json:
    name, zone = _windows_zone(occurrence.event.schedule.zone, occurrence.start.year)
    times = {
        field: {"dateTime": moment.astimezone(zone).replace(tzinfo=None).isoformat(), "timeZone": name}
        for field, moment in (("start", occurrence.start), ("end", occurrence.end))
    }
    place, show_as = {"displayName": occurrence.location or ""}, "free" if occurrence.free else "busy"
    return {"subject": occurrence.title, "location": place, "showAs": show_as, **times}


def _event_fields(event: Event) -> Json:
    repeat = event.schedule.repeat
    return {
        **_occurrence_fields(event.regular_occurrence(event.schedule.first)),
        "isAllDay": event.all_day,
        "body": {"contentType": "text", "content": event.description or ""},
        "recurrence": patterns.to_recurrence(repeat, event.schedule.start) if repeat else None,
    }
