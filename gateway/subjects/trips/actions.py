"""Planning, changing and calling off a trip."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pydantic import Field

from gateway.base import Arguments, ById, Call, NoArguments, NoMatchError, Reply, change_receipt, say
from gateway.language import places
from gateway.language.commands import Command
from gateway.registry import action
from gateway.subjects.settings.actions import describe_zone
from gateway.subjects.trips import journeys
from store import occasions, time_limit
from store.changelog import changes
from store.errors import ActionError
from store.messages.model import Offer, heading
from store.queries import calendar
from store.records import trips
from store.records.trips import Trip
from store.time.schedules import NEVER, TICK, day_start, instant

_LEAVES_AT = time(12)
"""With no journey saved, the morning of the first day is taken to be at home."""
_DAY = timedelta(days=1)


class Create(Arguments):
    place: str
    first: date | None = Field(None, description="The day of going. Left out, the user is there already.")
    last: date | None = Field(None, description="The last day there.")


def _start(call: Call, zone: str, first: date | None) -> datetime:
    if first is None:
        return call.scope.now
    noon = instant(datetime.combine(first, _LEAVES_AT), call.local.zone)
    return max(next(journeys.arrivals(call, zone, first, first), noon), call.scope.now)


def _end(call: Call, trip: Trip, last: date) -> datetime:
    arrivals = (at for at in journeys.arrivals(call, trip.home_zone, last, last + _DAY) if at > trip.start)
    return next(arrivals, day_start(last + _DAY, ZoneInfo(trip.zone)))


def _save(call: Call, trip: Trip, before: Trip | None = None, offers: tuple[Offer, ...] = ()) -> Reply:
    time_limit.lift()
    zone = call.local.zone
    saved = trips.save(call.scope, trip)
    reply = change_receipt(call.local, before, saved) if before else say(saved.describe(call.local), about=(saved,))
    moved = [f"Your time zone is now {describe_zone(call.local)}."] if call.local.zone != zone else []
    lines = (*(() if saved.is_over and moved else reply.lines), *moved)
    return replace(
        reply, lines=lines if before else (*lines, "Your reminders and routines go with you."), offers=offers
    )


@action("trips.create", "write", tool=True)
def create(call: Call, args: Create) -> Reply:
    """Move the user's time zone to a place for some days, and back. It puts nothing in the calendar."""
    scope, local, matches = call.scope, call.local, places.find(args.place)
    if not matches or not matches[0].zone:
        raise NoMatchError(say(f"I don't know one time zone for “{args.place}”. Name the city, and the days."))
    if args.last and args.last < local.today:
        raise ActionError("Those days have passed.")
    zones = [place.zone for place in matches if place.zone]
    zone, name = local.zone.key if local.zone.key in zones else zones[0], trips.city(matches[0].name)
    start, days = _start(call, zone, args.first), f"{args.first or local.today} to {args.last}"
    as_event = (Offer("Add it to my calendar", "events.create", {"title": f"In {name}", "when": days}, alone=True),)
    same = next((trip for trip in trips.current(scope) if trip.zone == zone and _overlaps(call, trip, args)), None)
    home = same.home_zone if same else trips.zone_at(scope, start)
    if all(
        journeys.is_same_time(zone, home, at)
        for at in (start, day_start(args.last or local.today, local.zone))
        if at >= start
    ):
        offers = as_event if args.last else ()
        raise NoMatchError(say(f"{name} keeps the same time as you, so no clock needs to move.", offers=offers))
    trip = (
        same.but(start=start if args.first else same.start)
        if same
        else Trip(place=name, zone=zone, home_zone=home, start=start)
    )
    trip = trip.but(end=_end(call, trip, args.last) if args.last else trip.end)
    return _save(call, trip, before=same, offers=as_event if args.last and not same else ())


def _overlaps(call: Call, trip: Trip, args: Create) -> bool:
    """Whether some days restate a trip. With no first day, they give its new end."""
    begins, ends = call.local.date_of(trip.start), call.local.date_of(trip.end) if trip.end else date.max
    return (args.first or begins) <= ends and begins <= (args.last or date.max)


class Arrive(Arguments):
    zone: str
    at: datetime


@action("trips.arrive", "write")
def arrive(call: Call, args: Arrive) -> Reply:
    """Move the user's time zone when a journey ends: as the start or the end of a trip, or else for good."""
    ending = calendar.between(call.scope, args.at - TICK, args.at)
    if not any(one.end == args.at and occasions.journey(one.title) for one in ending):
        raise ActionError("That journey has been moved or cancelled, so your time zone stays as it is.")
    for trip in reversed(trips.current(call.scope)):
        if trip.zone == args.zone and abs(trip.start - args.at) < 2 * _DAY and args.at < (trip.end or NEVER):
            return _save(call, trip.but(start=args.at), before=trip)
        if trip.home_zone == args.zone and trip.start < args.at < (trip.end or args.at) + 2 * _DAY:
            return _save(call, trip.but(end=args.at), before=trip)
    home = trips.zone_at(call.scope, args.at)
    return _save(call, Trip(place=trips.city(args.zone), zone=args.zone, home_zone=home, start=args.at))


class Change(Arguments):
    place: str | None = None
    """With none, the trip under way or else the next."""
    last: date | None = None
    shift: timedelta | None = None
    is_off: bool = False
    is_over: bool = False
    home: str | None = None
    """Where the user says that they are back, if they do."""


@action("trips.change", "write")
def change(call: Call, args: Change) -> Reply:
    """Give a trip a new last day, move it, end it or call it off."""
    zones = {place.zone for place in places.find(args.place)} if args.place else None
    trip = next((trip for trip in trips.current(call.scope) if zones is None or trip.zone in zones), None)
    is_elsewhere = trip and args.home and all(place.zone != trip.home_zone for place in places.find(args.home))
    if trip is None or (args.is_over and (trip.status != "away" or is_elsewhere)):
        raise NoMatchError(say("I know of no such trip."))
    if args.is_over:
        return _save(call, trip.but(end=max(call.scope.now, trip.start + TICK)), before=trip)
    if args.is_off:
        return delete(call, id=trip.id)
    if args.last:
        return _save(call, trip.but(end=_end(call, trip, args.last)), before=trip)
    by = args.shift or timedelta()
    start = trip.start + by if trip.status == "planned" else trip.start
    return _save(call, trip.but(start=start, end=trip.end and trip.end + by), before=trip)


@action("trips.delete", "write", tool=True)
def delete(call: Call, args: ById) -> Reply:
    """Call off a trip. If it has begun, the time zone goes back."""
    trip = call.record(Trip, args.id)
    time_limit.lift()
    changes.remove(call.scope, trip)
    return say(f"🗑 Called off: your trip to {trip.place}.", f"Your time zone is {describe_zone(call.local)}.")


@action("trips.list", "read", tool=True, commands=(Command("trips"),))
def list_(call: Call, _: NoArguments) -> Reply:
    """List the trips that are under way or to come."""
    if not (coming := trips.current(call.scope)):
        raise NoMatchError(say("No trips. Try “I'll be in New York from Sunday to Thursday”."))
    return say(heading("Trips"), *(trip.describe(call.local) for trip in coming), about=tuple(coming))
