"""What a shared location means: the place of what was just spoken of, or where the user is."""

from dataclasses import replace
from datetime import datetime
from math import cos, radians
from zoneinfo import ZoneInfo

from gateway.base import NEVER_MIND, Arguments, Call, Reply, say
from gateway.registry import action
from gateway.subjects.settings.actions import describe_zone, set_zone
from store.messages.model import Location, Offer
from store.records.base import Shared
from store.records.events import Event
from store.records.people import Person

_NEIGHBOURS = 5


def _zones_near(location: Location, now: datetime) -> list[str]:
    """List the zones of the nearest airfields, one for each clock time. Near a border that is more than one."""
    import airportsdata

    def distance(airfield: airportsdata.Airport) -> float:
        east = (airfield["lon"] - location.longitude + 180) % 360 - 180
        return (airfield["lat"] - location.latitude) ** 2 + (east * cos(radians(location.latitude))) ** 2

    zones = [airfield["tz"] for airfield in sorted(airportsdata.load().values(), key=distance)[:_NEIGHBOURS]]
    by_offset: dict[object, str] = {}
    for zone in zones:
        by_offset.setdefault(now.astimezone(ZoneInfo(zone)).utcoffset(), zone)
    return list(by_offset.values())


class Locate(Arguments):
    location: Location


@action("settings.locate", "write")
def locate(call: Call, args: Locate) -> Reply:
    """Give the event or contact just spoken of a place. Otherwise keep a venue, or offer a location's time zone."""
    location, record = args.location, call.last_record()
    is_placeless = isinstance(record, Event | Person) and (call.is_reply or not record.location)
    note = Shared(text=f"{location.name or 'A place'}\n{location.map_url}")
    if location.name and not is_placeless:
        reply = call.actions["notes.create"](call, shared=note)
    elif is_placeless and record:
        name = "events.update" if isinstance(record, Event) else "people.save"
        reply = call.actions[name](call, id=record.id, location=location.as_text)
    else:
        return _offer_zones(call, location, Offer("Keep as a note", "notes.create", {"shared": note}, once=True))
    return replace(reply, outside=True)


def _offer_zones(call: Call, location: Location, keep: Offer) -> Reply:
    zones = _zones_near(location, call.scope.now)
    if zones == [call.scope.preferences.zone]:
        return say(f"🌍 That is in your time zone, {describe_zone(call.local)}.", offers=(keep,))
    there = describe_zone(replace(call.local, zone=ZoneInfo(zones[0])))
    offers = (
        set_zone.offer(f"Use {zone}", once=True, typed="" if at else "yes", place=zone) for at, zone in enumerate(zones)
    )
    return say(f"🌍 That is in {there}. Make it your time zone?", offers=(*offers, keep, NEVER_MIND))
