"""Google Calendar. A series is its master and its exceptions, which Google lists apart and we put together."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from urllib.parse import quote
from zoneinfo import ZoneInfo

from connectors import html_text, http_client, oauth
from connectors.formats import ics, series, zones
from connectors.formats.series import CalendarEntry, Moment
from connectors.http_client import Json
from connectors.oauth import Session
from connectors.services import ChangeSet, ProviderError, Remote
from store.accounts.accounts import Collection
from store.records.events import Event
from store.time.occurrences import Occurrence
from store.time.schedules import Clock

API = "https://www.googleapis.com/calendar/v3"
_FIRST_SYNC_REACH = timedelta(days=365)
_NOTIFY_ALL = {"sendUpdates": "all"}


class GoogleCalendars:
    def __init__(self, session: Session, zone: ZoneInfo, clock: Clock) -> None:
        self._session, self._zone, self._clock = session, zone, clock

    def _pages(self, url: str, **params: object) -> list[Json]:
        def get(previous: Json | None) -> Json:
            token = {"pageToken": previous["nextPageToken"]} if previous else {}
            return self._session.call("GET", url, params={**params, **token}).raise_for_status().json

        return list(oauth.paginate(get, "nextPageToken"))

    def _items(self, url: str, **params: object) -> list[Json]:
        return [item for page in self._pages(url, **params) for item in page.get("items", ())]

    def collections(self) -> list[Collection]:
        """List the calendars that the user shows in Google's own pages, the primary one first."""
        items = self._items(f"{API}/users/me/calendarList")
        shown = [item for item in items if item.get("selected") or item.get("primary")]
        return [
            Collection(
                use="calendar",
                key=item["id"],
                name=item.get("summaryOverride") or item.get("summary", ""),
                writable=item["accessRole"] in ("owner", "writer", "writerWithoutPrivateAccess"),
                is_own=_is_own(item),
            )
            for item in sorted(shown, key=lambda item: not item.get("primary"))
        ]

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Event]:
        since = None if calendar.cursor else self._clock() - _FIRST_SYNC_REACH
        params = {"timeMin": since.isoformat()} if since else {"syncToken": calendar.cursor}
        try:
            pages = self._pages(events_url(calendar), showDeleted=True, maxResults=1000, **params)
        except ProviderError as error:
            if error.reason != "gone" or since:
                raise
            return self.changes(calendar.but(cursor=None), etags)
        with http_client.parsing():
            listing = ChangeSet[Event](cursor=pages[-1]["nextSyncToken"], is_whole=bool(since), since=since)
            groups: dict[str, dict[str, Json]] = {}
            for item in (item for page in pages for item in page.get("items", ())):
                groups.setdefault(item.get("recurringEventId") or item["id"], {})[item["id"]] = item
            for key, items in groups.items():
                is_complete = key in items and (since or not items[key].get("recurrence"))
                with listing.reading(key, items.get(key, {}).get("summary"), parts=items):
                    parts = items if is_complete else self._series_parts(calendar, key)
                    if key in parts:
                        listing.changed.append(self._remote(key, parts))
                        listing.changed += [Remote(name, "", None) for name in parts if name != key and name in etags]
                    else:  # A guest of some occurrences never gets their master, so each is an event by itself.
                        listing.changed += [self._remote(name, {name: item}) for name, item in items.items()]
        return listing

    def _series_parts(self, calendar: Collection, key: str) -> dict[str, Json]:
        """Fetch an event and its exceptions, by id. A listing has only the parts of a series that changed."""
        response = self._session.call("GET", events_url(calendar, key))
        if response.status in (404, 410):
            return {}
        master = response.raise_for_status().json
        is_series = master.get("recurrence") and master.get("status") != "cancelled"
        parts = self._items(events_url(calendar), iCalUID=master["iCalUID"], showDeleted=True) if is_series else []
        return {**{part["id"]: part for part in parts if part.get("recurringEventId") == key}, key: master}

    def _remote(self, key: str, parts: dict[str, Json]) -> Remote[Event]:
        if not parts[key].get("location"):  # A call's link stands in, but not for a place cleared from one occurrence.
            for item in parts.values():
                item["location"] = item.get("location") or item.get("hangoutLink", "")
        master = self._entry(parts[key])
        others = [self._entry(item) for name, item in sorted(parts.items()) if name != key]
        event = None if master.is_cancelled else series.build_event(master, others)
        return Remote(key, series.etag(parts[key].get("etag", ""), event), event)

    def _moment(self, field: Json | None) -> Moment | None:
        if not field or "dateTime" not in field:
            return date.fromisoformat(field["date"]) if field else None
        zone, moment = zones.by_name(field.get("timeZone", "")) or self._zone, datetime.fromisoformat(field["dateTime"])
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def _entry(self, item: Json) -> CalendarEntry:
        guests = [guest for guest in item.get("attendees", ()) if not guest.get("resource")]
        is_declined = any(guest.get("self") and guest.get("responseStatus") == "declined" for guest in guests)
        description = item.get("description", "")
        if "</" in description or "<br" in description:
            description = html_text.extract(description).text
        lines = item.get("recurrence")
        repeat = ics.CalendarReader(self._zone).entry(ics.parse_properties(lines)) if lines else CalendarEntry(None)
        return replace(
            repeat,
            start=self._moment(item.get("start")),
            end=self._moment(item.get("end")),
            title=item.get("summary", ""),
            location=item.get("location", ""),  # An exception comes in full, so it inherits nothing.
            description=description,
            guests=tuple(guest.get("email") or series.UNNAMED_GUEST for guest in guests if not guest.get("self")),
            original=self._moment(item.get("originalStartTime")),
            is_cancelled=is_declined or item.get("status") == "cancelled" or item.get("eventType") == "workingLocation",
            is_free=item.get("transparency") == "transparent",
        )

    def key_for(self, calendar: Collection, token: str) -> str:
        return token

    def get(self, calendar: Collection, key: str) -> Remote[Event]:
        with http_client.parsing():
            parts = self._series_parts(calendar, key)
            return self._remote(key, parts) if parts else Remote(key, "", None)

    def create(self, calendar: Collection, key: str, event: Event) -> Remote[Event]:
        body = {
            "id": key,
            **_event_fields(event),
            "attendees": [{"email": address} for address in series.addresses(event.attendees)],
        }
        response = self._session.call("POST", events_url(calendar), params=_NOTIFY_ALL, json=body)
        if response.status != 409:  # That means an earlier try got through.
            response.raise_for_status()
        return self._push_exceptions(calendar, key, base=None, event=event)

    def update(self, calendar: Collection, key: str, etag: str, base: Event, event: Event) -> Remote[Event]:
        """Send only what has changed, so that what we don't store, such as guests' replies, stays as it is."""
        before = _event_fields(base)
        body = {name: value for name, value in _event_fields(event).items() if value != before[name]}
        if set(event.attendees) != set(base.attendees):
            guests = self._session.call("GET", events_url(calendar, key)).raise_for_status().json.get("attendees", [])
            dropped = set(base.attendees) - set(event.attendees)
            remaining = [guest for guest in guests if guest.get("email", "").lower() not in dropped]
            invited = set(event.attendees) - {guest.get("email", "").lower() for guest in guests}
            body["attendees"] = [*remaining, *({"email": address} for address in series.addresses(invited))]
        if "recurrence" in body and event.schedule.rrule:
            body["recurrence"] += self._date_lines(calendar, key)
        if body:
            self._patch(calendar, key, etag=etag, body=body)
        return self._push_exceptions(calendar, key, base=base, event=event)

    def _date_lines(self, calendar: Collection, key: str) -> list[str]:
        lines = self._session.call("GET", events_url(calendar, key)).raise_for_status().json.get("recurrence", [])
        return [line for line in lines if not line.upper().startswith("RRULE")]

    def _patch(self, calendar: Collection, key: str, etag: str | None, body: Json) -> None:
        """Change some fields. A cancelled occurrence may have no etag."""
        self._session.call(
            "PATCH", events_url(calendar, key), series.if_match(etag), params=_NOTIFY_ALL, json=body
        ).raise_for_status()

    def _push_exceptions(self, calendar: Collection, key: str, base: Event | None, event: Event) -> Remote[Event]:
        for original in series.changed_occurrences(base, event, self._clock()):
            occurrence, start = event.occurrence(original), series.to_local(event, original).isoformat()
            body = {"status": "confirmed", **_occurrence_fields(occurrence)} if occurrence else {"status": "cancelled"}
            for instance in self._items(
                f"{events_url(calendar, key)}/instances", originalStart=start, showDeleted=True
            )[:1]:
                if occurrence or instance.get("status") != "cancelled":
                    self._patch(calendar, instance["id"], etag=instance.get("etag"), body=body)
        return self.get(calendar, key)

    def delete(self, calendar: Collection, key: str, etag: str | None) -> None:
        self._session.call(
            "DELETE", events_url(calendar, key), series.if_match(etag), params=_NOTIFY_ALL
        ).raise_for_status()


def _is_own(calendar: Json) -> bool:
    """An administrator has an owner's rights to colleagues' main calendars too, which go by their addresses."""
    is_a_persons = "@" in calendar["id"] and not calendar["id"].endswith(".calendar.google.com")
    return bool(calendar.get("primary")) or (calendar["accessRole"] == "owner" and not is_a_persons)


def events_url(calendar: Collection, key: str = "") -> str:
    return f"{API}/calendars/{quote(calendar.key, safe='')}/events/{quote(key, safe='')}".removesuffix("/")


def _occurrence_fields(occurrence: Occurrence) -> Json:
    def time_field(moment: datetime) -> Json:
        """Write a start or end. A patch merges, so the other way of giving a time has to be cleared."""
        text = series.to_local(occurrence.event, moment).isoformat()
        if occurrence.event.all_day:
            return {"date": text, "dateTime": None}
        return {"date": None, "dateTime": text, "timeZone": occurrence.event.schedule.zone}

    return {
        "summary": occurrence.title,
        "location": occurrence.location or "",
        "start": time_field(occurrence.start),
        "end": time_field(occurrence.end),
        "transparency": "transparent" if occurrence.free else "opaque",
    }


def _event_fields(event: Event) -> Json:
    rule = series.format_rule(event)
    fields = {"description": event.description or "", "recurrence": [f"RRULE:{rule}"] if rule else []}
    return _occurrence_fields(event.regular_occurrence(event.schedule.first)) | fields
