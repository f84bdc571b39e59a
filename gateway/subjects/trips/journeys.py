"""Where a saved flight or train goes, and the offer to follow it there."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from gateway.base import Call
from gateway.language import places
from gateway.language.interpret import travel
from store import occasions
from store.changelog import history
from store.messages.model import Offer
from store.queries import calendar
from store.records import trips
from store.records.events import Event
from store.records.preferences import Preferences
from store.time.schedules import day_start

_DAY = timedelta(days=1)
_TO = re.compile(r"(?i:\bto\b|→|->|✈️?|–)\s*(?=(.+))|\b[A-Z]{3}-(?=([A-Z]{3})\b)")
_OWN = re.compile(
    r"(?i)(?!.*\b(?:for|\w+['’]s)\b)\W*(?:my |our |the |return )*(?:fl[iy]|train|ferry|eurostar|[A-Z\d]{2} ?\d)"
)
"""A title that opens with the journey and names no owner, as "Mum's flight" and "Sam flies home" do not."""
_HOMEWARD = re.compile(r"(?i)\b(?:home|back|return)\b")


def is_same_time(zone: str, other: str, moment: datetime) -> bool:
    return moment.astimezone(ZoneInfo(zone)).utcoffset() == moment.astimezone(ZoneInfo(other)).utcoffset()


def _destination(call: Call, title: str, leaves_at: datetime) -> str | None:
    """Return the zone that a journey ends in. Home is where the trip began, or else the zone before this one."""
    named = (travel.zone_of(match[1] or match[2], call.local) for match in _TO.finditer(title))
    if (zone := next(filter(None, named), None)) or not _HOMEWARD.search(title):
        return zone
    if begun := [trip for trip in trips.current(call.scope) if trip.start <= leaves_at]:
        return begun[-1].home_zone
    former = (entry.before for entry in reversed(history.for_record(call.scope, call.scope.preferences.ref)))
    zones = (one.zone for one in former if isinstance(one, Preferences))
    return next((zone for zone in zones if zone != call.local.zone.key), None)


def arrivals(call: Call, zone: str, first: date, last: date) -> Iterator[datetime]:
    """Yield when the user's own journeys of some days reach a zone. One that says only "home" goes to the present."""
    local = call.local
    for one in calendar.between(call.scope, day_start(first, local.zone), local.day_end(last)):
        if occasions.journey(one.title) and not one.event.all_day and _OWN.match(one.title):
            reaches = _destination(call, one.title, one.start)
            if reaches == zone or (zone == local.zone.key and _HOMEWARD.search(one.title)):
                yield one.end


def _stay_offers(call: Call, event: Event) -> tuple[Offer, ...]:
    """Offer to make a trip of some days in the calendar that name a place abroad."""
    stay = event.regular_occurrence(event.schedule.first)
    first, last = stay.days(call.local)
    names = (event.location, re.split(r"(?i)\b(?:to|in|from) ", event.title)[-1]) if first < last else ()
    place = next((found[0] for name in names if name and (found := places.find(name, in_passing=True))), None)
    if (
        place is None
        or not place.zone
        or is_same_time(place.zone, trips.zone_at(call.scope, stay.end - _DAY), stay.end)
    ):
        return ()
    arguments = {"place": place.zone, "first": first.isoformat(), "last": last.isoformat()}
    return (Offer(f"Use {place.name} time on those days", "trips.create", arguments, alone=True),)


def zone_offers(call: Call, event: Event) -> tuple[Offer, ...]:
    """Offer to move the zone when a journey ends. It takes a tap, since the journey may be someone else's."""
    if event.all_day and not event.schedule.rrule:
        return _stay_offers(call, event)
    if event.schedule.rrule or not occasions.journey(event.title):
        return ()
    journey = event.regular_occurrence(event.schedule.first)
    zone = _destination(call, event.title, journey.start)
    if zone is None or any(
        (trip.zone == zone and trip.start == journey.end) or trip.end == journey.end
        for trip in trips.current(call.scope)
    ):
        return ()
    is_planned = any(zone == trip.zone and abs(trip.start - journey.end).days < 2 for trip in trips.current(call.scope))
    if is_same_time(zone, trips.zone_at(call.scope, journey.start), journey.end) and not is_planned:
        return ()
    arguments = {"zone": zone, "at": journey.end.isoformat()}
    return (Offer(f"Switch to {trips.city(zone)} time on arrival", "trips.arrive", arguments, alone=True),)
