"""Trips, for the length of which the user's time zone is another."""

from datetime import datetime
from typing import ClassVar, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import Column, Index, Text

from store import zones
from store.changelog import changes
from store.db.scope import Scope
from store.db.tables.base import Instant, required, user_table
from store.errors import ActionError
from store.messages.wording import Local, join_dotted
from store.records.base import Record
from store.time.schedules import NEVER, TICK

TABLE = user_table(
    "trips",
    required("place", Text),
    required("zone", Text),
    required("home_zone", Text),
    required("start", Instant),
    Column("end", Instant),
    required("status", Text),
    Index(None, "user_id"),
)


class Trip(Record):
    KIND, NOUN, TABLE = "trips", "trip", TABLE
    IN_REPLAY = IS_WATCHED = False
    BOOKKEEPING: ClassVar[set[str]] = {"status", "home_zone"}

    place: str
    zone: str
    home_zone: str
    start: datetime
    end: datetime | None = None
    """With none, the user stays in its zone."""
    status: Literal["planned", "away", "over"] = "planned"

    @property
    def label(self) -> str:
        return f"{self.place} trip"

    @property
    def is_over(self) -> bool:
        return self.status == "over"

    @property
    def wakes_at(self) -> datetime | None:
        return {"planned": self.start, "away": self.end, "over": None}[self.status]

    @property
    def identity(self) -> object:
        return self.zone, self.start

    def describe(self, local: Local) -> str:
        """Word it, with each moment in the zone that the user is in up to then."""
        home, there = (Local(local.now, ZoneInfo(zone), local.twelve_hour) for zone in (self.home_zone, self.zone))
        begins = f"from {home.when(self.start)} {city(self.home_zone)} time" if self.status == "planned" else "now"
        ends = None
        if self.end:
            is_midnight = self.end == there.day_end(last_day := there.date_of(self.end - TICK))
            until = f"the end of {there.date(last_day)}" if is_midnight else there.when(self.end)
            ends = f"until {until} there, then {city(self.home_zone)} time again"
        return join_dotted(f"🌍 {self.place} time", begins, ends)

    def update_dependents(self, scope: Scope) -> None:
        is_under_way = self.start <= scope.now < (self.end or NEVER) and scope.preferences.zone == self.zone
        if is_under_way and changes.get(scope, Trip, self.id) is None:
            zones.change(scope, self.home_zone, trip_at=scope.now)


def city(zone: str) -> str:
    return zone.rpartition("/")[2].replace("_", " ")


def current(scope: Scope) -> list[Trip]:
    """List the trips that are under way or to come, in order."""
    trips = changes.load(scope, Trip, scope.select(TABLE, TABLE.c.status != "over"))
    return sorted(trips, key=lambda trip: trip.start)


def zone_at(scope: Scope, moment: datetime) -> str:
    """Return the zone that the user will be in at a moment."""
    begun = [trip for trip in current(scope) if trip.start <= moment]
    if not begun:
        return scope.preferences.zone
    return begun[-1].zone if moment < (begun[-1].end or NEVER) else begun[-1].home_zone


def save(scope: Scope, trip: Trip) -> Trip:
    """Save a trip, and move the user's zone if its moment has come."""
    if trip.end and trip.end <= trip.start:
        raise ActionError("That trip would end before it begins.")
    if trip.status == "away" and trip.start > scope.now:
        trip = trip.but(status="planned")
        zones.change(scope, trip.home_zone, trip_at=scope.now)
    return advance(scope, changes.save(scope, trip))


def follow_journey(scope: Scope, arrived: datetime, arrives: datetime | None) -> None:
    """Move a trip's start or end with the journey that set it. If that is cancelled, a one-way trip is too."""
    for trip in current(scope) if arrived > scope.now and arrived != arrives else ():
        if trip.start == arrived and trip.end is None and arrives is None:
            changes.delete(scope, trip)
        elif trip.start == arrived and arrives and arrives < (trip.end or NEVER):
            changes.save(scope, trip.but(start=arrives))
        elif trip.end == arrived and arrives and arrives > trip.start:
            changes.save(scope, trip.but(end=arrives))


def advance(scope: Scope, trip: Trip) -> Trip:
    """Begin or end a trip, if it is time. One that begins during another goes home to where that one would have."""
    if trip.end and trip.end - TICK <= scope.now:
        if trip.status == "away" and scope.preferences.zone == trip.zone:
            zones.change(scope, trip.home_zone, trip_at=trip.end)
        return changes.save(scope, trip.but(status="over"))
    if trip.status != "planned" or trip.start > scope.now:
        return trip
    home = scope.preferences.zone
    for earlier in (other for other in current(scope) if other.status == "away"):
        home = earlier.home_zone if earlier.end and earlier.zone == home else home
        goes_on = earlier.end and trip.end and earlier.end > trip.end
        changes.save(scope, earlier.but(status="planned", start=trip.end) if goes_on else earlier.but(status="over"))
    trip = changes.save(scope, trip.but(status="away", home_zone=home))
    zones.change(scope, trip.zone, trip_at=trip.start)
    return trip
