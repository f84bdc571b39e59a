"""The time zone, formats, usual hours, and the web page's sign-in link."""

from dataclasses import replace
from datetime import time
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from gateway.base import Arguments, Call, NoArguments, Reply, say
from gateway.language import places
from gateway.language.commands import Command
from gateway.registry import action
from store import time_limit, zones
from store.accounts import tokens
from store.changelog import changes
from store.messages.model import heading
from store.messages.wording import Local, format_minutes
from store.queues import jobs, outbox
from store.records import trips
from store.records.preferences import Preferences, QuietHours
from store.records.routines import Routine

_MAX_LISTED = 10


def describe_zone(local: Local) -> str:
    return f"{local.zone.key}, where it is {local.clock(local.now)} on {local.date(local.today)}"


def _hours_line(local: Local) -> str:
    names = ("morning", "afternoon", "evening", "night")
    parts = ", ".join(f"{name} {local.clock(getattr(local.hours, name))}" for name in names)
    return f"A reminder with no time is at {local.clock(local.hours.default)}; {parts}"


def _events_line(preferences: Preferences) -> str:
    lead = preferences.alert_minutes
    alert = "have no alert" if lead is None else f"alert {format_minutes(lead)} before"
    return f"New events last {format_minutes(preferences.event_minutes)} and {alert}"


def _quiet_line(call: Call) -> str:
    quiet, clock = call.scope.preferences.quiet, call.local.clock
    if quiet.start == quiet.end:
        return "No quiet hours"
    return f"Quiet hours are {clock(quiet.start)} to {clock(quiet.end)}"


@action("settings.show", "read", tool=True, commands=(Command("settings", (6, "Time zone and formats")),))
def show(call: Call, _: NoArguments) -> Reply:
    """Show the settings, and how to change each."""
    local = call.local
    clock, other_clock = ("12", "24") if local.twelve_hour else ("24", "12")
    example, other_order = ("3 April", "month") if local.day_first else ("March 4", "day")
    return say(
        heading("Settings"),
        f"Time zone: {describe_zone(local)}. To change it, say “I'm in Mumbai”.",
        f"Clock: {clock}-hour",
        f"Dates: 3/4 means {example}",
        f"{_hours_line(local)}. To change one, say “evening means 7pm”.",
        f"{_events_line(call.scope.preferences)}. To change that, say “set event alerts to 15 minutes”.",
        f"{_quiet_line(call)}. To change them, say “quiet hours 11pm to 8am”.",
        offers=(
            set_formats.offer(f"Use {other_clock}-hour time", twelve_hour=not local.twelve_hour),
            set_formats.offer(f"Read dates {other_order} first", day_first=not local.day_first),
        ),
    )


class SetZone(Arguments):
    place: str | None = None


@action("settings.set_zone", "write", tool=True)
def set_zone(call: Call, args: SetZone) -> Reply:
    """Set the time zone from a city, a country or a zone's name. Reminders and routines follow it."""
    if args.place is None:
        return set_zone.ask(args, "place", "Which city are you in?")
    matches = places.find(args.place)
    if not matches:
        question = f"I don't know a time zone for “{args.place}”. Name a big city near you, or a zone like Asia/Tokyo."
        return set_zone.ask(args, "place", question)
    if not matches[0].zone:
        return set_zone.ask(args, "place", f"{matches[0].name} has more than one time zone. Which city are you in?")
    scope = call.scope
    # Of two towns with one name, the one in the user's present zone is the likelier.
    candidates = list(dict.fromkeys(place.zone for place in matches if place.zone))
    zone = scope.preferences.zone if scope.preferences.zone in candidates else candidates[0]
    offset = scope.now.astimezone(ZoneInfo(zone)).utcoffset()
    others = [other for other in candidates if scope.now.astimezone(ZoneInfo(other)).utcoffset() != offset]
    offers = tuple(set_zone.offer(f"I meant {other}", once=True, place=other) for other in others[:2])
    if zone == scope.preferences.zone:
        return say(f"🌍 Your time zone is already {describe_zone(call.local)}.", offers=offers)
    time_limit.lift()
    for trip in (trip for trip in trips.current(scope) if trip.status == "away" and trip.home_zone == zone):
        changes.save(scope, trip.but(status="over"))
    moved = [record.describe(call.local) for record in zones.change(scope, zone)]
    more = f"…and {len(moved) - _MAX_LISTED} more." if len(moved) > _MAX_LISTED else None
    return say(f"🌍 Your time zone is now {describe_zone(call.local)}.", *moved[:_MAX_LISTED], more, offers=offers)


class SetFormats(Arguments):
    twelve_hour: bool | None = None
    day_first: bool | None = None


@action("settings.set_formats", "write", tool=True)
def set_formats(call: Call, args: SetFormats) -> Reply:
    """Choose the 12- or 24-hour clock, and whether 3/4 is read day first."""
    saved = changes.save(call.scope, call.scope.preferences.but(**args.model_dump(exclude_none=True)))
    return say(saved.describe(call.local))


class SetHour(Arguments):
    part: Literal["default", "morning", "lunch", "afternoon", "closing", "evening", "night"]
    at: time


@action("settings.set_hour", "write", tool=True)
def set_hour(call: Call, args: SetHour) -> Reply:
    """Choose the time that a day with no time, or a word such as "evening", stands for from now on."""
    preferences = call.scope.preferences
    changes.save(call.scope, preferences.but(hours=preferences.hours.but(**{args.part: args.at})))
    name = {"default": "A reminder with no time", "closing": "The end of the day"}.get(args.part, args.part.title())
    return say(f"⚙️ {name} is now at {call.local.clock(getattr(call.local.hours, args.part))}.")


class SetEvents(Arguments):
    minutes: int | None = Field(None, ge=1)
    alert_minutes: int | None = Field(None, description="Negative for none.")


@action("settings.set_events", "write", tool=True)
def set_events(call: Call, args: SetEvents) -> Reply:
    """Choose how long new events last, and how long before them they alert."""
    preferences = call.scope.preferences
    preferences = preferences.but(event_minutes=args.minutes or preferences.event_minutes)
    if args.alert_minutes is not None:
        preferences = preferences.but(alert_minutes=None if args.alert_minutes < 0 else args.alert_minutes)
    return say(f"⚙️ {_events_line(changes.save(call.scope, preferences))}.")


class SetQuiet(Arguments):
    start: time
    end: time = Field(description="The same as `start` for none.")


@action("settings.set_quiet", "write", tool=True)
def set_quiet(call: Call, args: SetQuiet) -> Reply:
    """Choose the hours in which nothing is sent but reminders, alerts, meeting briefs and routines at a chosen time."""
    changes.save(call.scope, call.scope.preferences.but(quiet=QuietHours(start=args.start, end=args.end)))
    outbox.release_held(call.scope)
    for routine in changes.find(call.scope, Routine, enabled=True):  # One may be waiting for the old hours to end.
        jobs.schedule(call.scope, Routine.KIND, routine.id, routine.wakes_at)
    exceptions = "Reminders, alerts, meeting briefs and routines at a time you chose still come."
    return say(f"⚙️ {_quiet_line(call)}.", None if args.start == args.end else exceptions)


@action("settings.web_link", "read", commands=(Command("web", (7, "A sign-in link for the web page")),))
def web_link(call: Call, _: NoArguments) -> Reply:
    """Give a link that signs in to the web page, once."""
    local_only = "It opens only on the computer that I run on; set SECONDBRAIN_PUBLIC_URL to reach it from elsewhere."
    reply = say(
        "This link signs you in to the web page. It works once, within an hour.",
        call.site.sign_in_link(tokens.issue(call.scope, "sign-in")),
        None if call.site.public else local_only,
    )
    is_https = call.site.url.startswith("https://")
    return replace(reply, secret=True, web_app=f"{call.site.url}/app" if is_https else None)
