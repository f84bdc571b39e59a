"""Trips, and the journeys at their ends."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest

from tests.support.user import User

TRIP = "I'll be in New York from Sunday to Thursday"


def zone(user):
    with user.app.reading(1) as scope:
        return scope.preferences.zone


def test_the_zone_moves_there_and_back_and_says_so(user):
    user.ask("remind me every day at 8am to take my pill", TRIP)
    assert zone(user) == "Europe/London"
    user.until("2027-03-20T09:00")
    assert [at[8:] for at in user.pushed()][3:] == [
        *("14T08:00", "15T12:00", "16T12:00", "17T12:00", "18T12:00", "19T08:00", "20T08:00")
    ]
    assert user.pushed("system") == ["2027-03-14T12:00", "2027-03-19T04:00"]
    assert zone(user) == "Europe/London"


@pytest.mark.parametrize("place", ["Los Angeles", "Tokyo", "Auckland"])
@pytest.mark.parametrize("clock", ["2am", "8am", "1pm", "11pm"])
def test_each_days_reminder_comes_once_whichever_way_the_trip_goes(place, clock):
    user = User("2027-03-13T00:30")
    user.ask(f"remind me every day at {clock} to take my pill", f"I'll be in {place} from Sunday to Monday")
    user.down_until("2027-03-13T00:31")
    user.until("2027-03-17T23:30")
    entries = user.app.direct.run(1, "activities.query", {}).data["items"]
    assert Counter(entry["day"][-2:] for entry in entries) == dict.fromkeys(("13", "14", "15", "16", "17"), 1)
    assert len(user.pushed()) == 5


def test_a_flight_alerts_hours_ahead_and_moves_the_zone_only_on_a_tap(user):
    assert "🔔 3 hours before" in user.ask("flight to New York on Friday at 11am for 8 hours")
    user.until("2027-03-12T20:00")
    assert (user.pushed("alert"), zone(user)) == (["2027-03-12T08:00"], "Europe/London")
    user.press("Switch to New York time")
    assert zone(user) == "America/New_York"


def test_the_flight_home_drops_no_pill(user):
    user.ask("I'm in New York until Thursday", "remind me every day at 1pm to take my pill")
    user.say("flight home tomorrow at 7am for 5 hours")
    user.press("Switch to London time")
    user.until("2027-03-12T14:00")
    assert user.pushed() == ["2027-03-10T18:00", "2027-03-11T17:00", "2027-03-12T13:00"]


def test_a_trip_takes_its_moments_from_saved_flights(user):
    user.ask(
        "flight to New York on Sunday at 9am for 8 hours", "flight to London on 18 March at 11pm for 7 hours", TRIP
    )
    user.until("2027-03-19T07:00")
    assert user.pushed("system") == ["2027-03-14T17:00", "2027-03-19T06:00"]


@pytest.mark.parametrize(
    ("title", "minutes"),
    [("train to Leeds", 120), ("Mum's flight", 180), ("book flights", 10), ("train the new hire", 10)],
)
def test_what_is_a_journey(user, title, minutes):
    event = user.app.direct.run(1, "events.upsert", {"title": title, "start": "2027-03-12T15:00"}).data
    assert event["alert_minutes"] == minutes


@pytest.mark.parametrize("words", ["undo", "New York's off", "cancel my trip", "came home early"])
def test_a_trip_that_has_begun_can_be_ended(user, words):
    user.say("just landed in New York, here until Sunday")
    assert zone(user) == "America/New_York"
    user.say(words)
    assert (zone(user), user.ask("/trips").startswith("No trips")) == ("Europe/London", True)


def test_a_trip_straight_after_another_ends_at_home(user):
    user.ask("I'm in New York until Friday", "I'll be in Chicago from Friday to Sunday")
    user.until("2027-03-13T12:00")
    assert zone(user) == "America/Chicago"
    user.until("2027-03-15T12:00")
    assert zone(user) == "Europe/London"


def test_a_trip_that_passed_in_downtime_moves_nothing(user):
    user.say(TRIP)
    user.down_until("2027-03-20T12:00")
    assert (zone(user), [text for text in user.texts("system") if "🌍" in text]) == ("Europe/London", [])


@pytest.mark.parametrize(
    "text",
    ["my brother's in Tokyo next week", "I'll be in Leeds from Sunday to Thursday", "I'm in meetings until Friday"],
)
def test_what_is_not_a_trip(user, text):
    user.say(text)
    assert user.ask("/trips").startswith("No trips")


def test_a_repeating_task_alerts_once_a_day_and_its_button_outlasts_the_move():
    user = User("2027-03-13T16:00")
    user.ask("todo: take my pill every day at 11am", "I'll be in New York from Sunday to Tuesday")
    user.until("2027-03-14T12:30")
    assert user.tap("Done").startswith("✅ Done")
    user.until("2027-03-15T20:00")
    assert user.pushed("alert") == ["2027-03-14T11:00", "2027-03-15T15:00"]


@pytest.mark.parametrize(("home", "place"), [("Pacific/Auckland", "Honolulu"), ("America/Los_Angeles", "Auckland")])
def test_over_the_date_line_doses_stay_a_day_apart(home, place):
    user = User("2027-03-20T06:00", home)
    user.ask("remind me every day at 8am to take my pill", f"I'll be in {place} from Sunday to Thursday")
    user.until("2027-03-21T08:05")
    user.press("Done")
    user.until("2027-03-21T12:05")
    assert user.ask("did I take my pill today?").startswith("Yes")
    user.until("2027-03-28T12:00")
    hours = [(later - earlier) / timedelta(hours=1) for earlier, later in pairwise(map(user.moment, user.pushed()))]
    assert 19 <= min(hours) <= max(hours) <= 29


def test_a_start_that_fell_in_downtime_doubles_nothing():
    user = User("2027-03-14T09:00")
    user.ask("remind me every day at 8am to take my pill", "I'll be in New York from today to Tuesday")
    user.down_until("2027-03-15T09:00")
    user.until("2027-03-15T20:00")
    assert user.pushed() == ["2027-03-15T12:00"]


def test_someone_elses_journey_sets_no_moment(user):
    user.ask("Mum's flight to New York on Sunday at 10pm for 8 hours", "Sam's train home on 18 March at 9am", TRIP)
    user.until("2027-03-20T09:00")
    assert user.pushed("system") == ["2027-03-14T12:00", "2027-03-19T04:00"]


@pytest.mark.parametrize(
    ("change", "moved_at"), [("cancel the flight", []), ("my flight is delayed 2 hours", ["2027-03-14T20:00"])]
)
def test_the_zone_follows_the_flight_that_it_was_set_by(user, change, moved_at):
    user.say("flight to New York on Sunday at 10am for 8 hours")
    user.press("Switch")
    user.say(change)
    user.until("2027-03-15T09:00")
    assert user.pushed("system") == moved_at


def test_the_button_of_a_cancelled_flight_does_nothing(user):
    user.ask("flight to New York on Sunday at 10am for 8 hours", "cancel the flight")
    assert "moved or cancelled" in user.tap("Switch")
