"""Calendars by CalDAV or from a feed, and contacts by CardDAV."""

import re
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

import httpx2

from connectors import http_client
from connectors.dav.client import ADDRESS_BOOKS, CALENDARS, Dav, DavChanges, resource_url
from connectors.formats import ics, ics_writing, textfiles, vcard
from connectors.formats.batch import EntryError
from connectors.services import ChangeSet, ProviderError, Remote
from store.accounts.accounts import Collection
from store.records.events import Event
from store.records.people import Person
from store.time.schedules import Clock

_ICS_HEADERS = {"Content-Type": "text/calendar; charset=utf-8"}


def _listing(changes: DavChanges) -> ChangeSet[Any]:
    """Begin a listing with all but the entries that have a text to be read."""
    return ChangeSet(
        [Remote(key, "", None) for key in changes.gone],
        changes.cursor,
        is_whole=changes.is_whole,
        unchanged=changes.unchanged | changes.missing,
        problems={key: f"{key}: the server lists it, but will not hand it over." for key in changes.missing},
        is_incomplete=bool(changes.missing),
    )


class DavCalendars:
    def __init__(self, dav: Dav, zone: ZoneInfo, clock: Clock) -> None:
        self._dav, self._zone, self._clock = dav, zone, clock

    @cached_property
    def _own_addresses(self) -> list[str]:
        return self._dav.own_addresses()

    def collections(self) -> list[Collection]:
        return list(self._dav.collections(CALENDARS))

    def _remote(self, key: str, etag: str, text: str) -> Remote[Event]:
        """Parse a resource, or raise EntryError. A to-do gives a Remote with no event."""
        parsed = ics.CalendarReader(self._zone, self._own_addresses).calendar(text.replace("\r\n", "\n"))
        event, is_cancelled = next(iter(parsed.events.values()), (None, True))
        if event is None and parsed.problems:
            raise EntryError(parsed.problems[0])
        return Remote(key, etag, None if is_cancelled else event)

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Event]:
        changes = self._dav.changes(CALENDARS, calendar, etags)
        listing: ChangeSet[Event] = _listing(changes)
        for key, (etag, text) in changes.texts.items():
            try:
                listing.changed.append(self._remote(key, etag, text))
            except EntryError as error:
                listing.unchanged.add(key)
                listing.problems[key] = str(error)
        return listing

    def key_for(self, calendar: Collection, token: str) -> str:
        return f"{token}.ics"

    def _download(self, calendar: Collection, key: str) -> tuple[str, str]:
        response = self._dav.call("GET", resource_url(calendar, key))[1].raise_for_status()
        return response.headers.get("etag", "").removeprefix("W/"), textfiles.decode(response.content)

    def get(self, calendar: Collection, key: str) -> Remote[Event]:
        try:
            return self._remote(key, *self._download(calendar, key))
        except EntryError:
            raise ProviderError("refused", "it holds an event that cannot be read") from None

    def create(self, calendar: Collection, key: str, event: Event) -> Remote[Event]:
        organiser, headers = next(iter(self._own_addresses), None), {**_ICS_HEADERS, "If-None-Match": "*"}
        text = ics_writing.write_calendar([(key.removesuffix(".ics"), event)], self._clock(), organiser)
        _, response = self._dav.call("PUT", resource_url(calendar, key), content=text.encode(), headers=headers)
        if response.status != 412:  # That means an earlier try got through.
            response.raise_for_status()
        return self.get(calendar, key)

    def update(self, calendar: Collection, key: str, etag: str, base: Event, event: Event) -> Remote[Event]:
        with http_client.parsing():
            text, organiser = self._download(calendar, key)[1], next(iter(self._own_addresses), None)
            text = ics_writing.apply_change(text, base, event, now=self._clock(), organiser=organiser)
        headers = {**_ICS_HEADERS, "If-Match": etag}
        self._dav.call("PUT", resource_url(calendar, key), content=text.encode(), headers=headers)[1].raise_for_status()
        return self.get(calendar, key)

    def delete(self, calendar: Collection, key: str, etag: str | None) -> None:
        _, response = self._dav.call("DELETE", resource_url(calendar, key), headers={"If-Match": etag} if etag else {})
        response.raise_for_status()


class DavContacts:
    def __init__(self, dav: Dav) -> None:
        self._dav = dav

    def collections(self) -> list[Collection]:
        return list(self._dav.collections(ADDRESS_BOOKS))

    def changes(self, book: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Person]:
        changes = self._dav.changes(ADDRESS_BOOKS, book, etags)
        listing: ChangeSet[Person] = _listing(changes)
        for key, (etag, text) in changes.texts.items():
            try:
                listing.changed.append(Remote(key, etag, vcard.read_card(text.replace("\r\n", "\n"))[0]))
            except EntryError:
                listing.unchanged.add(key)
        return listing


class Feed:
    """A calendar that can only be read, from an .ics address."""

    def __init__(self, http: httpx2.Client, url: str, zone: ZoneInfo) -> None:
        self._http, self._url, self._zone = http, re.sub("^webcals?:", "https:", url), zone

    def collections(self) -> list[Collection]:
        return [Collection(use="calendar", key="feed", name="Calendar feed")]

    def changes(self, calendar: Collection, etags: Mapping[str, str | None]) -> ChangeSet[Event]:
        headers = {"If-None-Match": calendar.cursor} if calendar.cursor else {}
        response = http_client.call(self._http, "GET", self._url, headers=headers, follow_redirects=True)
        if response.status == 304:
            return ChangeSet(cursor=calendar.cursor)
        text = textfiles.decode(response.raise_for_status().content)
        if not re.search(r"(?im)^END:VCALENDAR", text[-200:]):
            raise ProviderError("unsure", "what it gave is not a whole calendar")
        parsed = ics.CalendarReader(self._zone).calendar(text)
        changed = [
            Remote(uid, sha256(event.model_dump_json().encode()).hexdigest(), None if is_cancelled else event)
            for uid, (event, is_cancelled) in parsed.events.items()
        ]
        cursor = response.headers.get("etag")
        return ChangeSet(changed, cursor, is_whole=True, unchanged=set(parsed.unread), problems=parsed.unread)

    def key_for(self, calendar: Collection, token: str) -> str:
        return token

    def get(self, *_: object) -> Remote[Event]:
        raise ProviderError("refused", "a feed can only be read")

    create = update = get

    def delete(self, *_: object) -> None:
        self.get()
