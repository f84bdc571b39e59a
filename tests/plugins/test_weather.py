import pytest

from tests.support.fake_provider import Answer
from tests.support.fake_services import OpenMeteo


@pytest.fixture
def service(owner):
    with OpenMeteo() as fake:
        owner.ask(*(f"/plugins weather {name}_url {fake.url}" for name in ("forecast", "geocoding")))
        yield fake


def test_it_is_off_until_asked_for_and_then_answers_the_question_that_was_asked(owner, service):
    assert "is off" in owner.ask("will it rain tomorrow?")
    assert (owner.turns[-1].route, owner.turns[-1].effect, service.requests) == ("general", "none", [])
    assert owner.tap("Turn on").split("\n")[1:3] == [
        "Rain is likely.",
        "London, tomorrow, Thu 11 Mar: 🌧 rain · 0 to 10 °C · 85% chance of rain",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weather", "Leeds, today"),
        ("hey what's the weather like?", "Leeds, today"),
        ("do I need an umbrella", "Rain is unlikely."),
        ("is it gonna rain tmrw", "Rain is likely."),
        ("how cold will it be on friday", "Leeds, Fri 12 Mar"),
        ("what's the weather in New York this weekend", "New York, United States\nSat 13 Mar: ⛅"),
        ("weather tomorrow in new york please", "New York, United States, tomorrow"),
        ("off to New York on Friday and wondering how cold it's going to be", "New York, United States, Fri 12 Mar"),
        ("will it stay dry for the washing tomorrow", "Rain is likely.\nLeeds, tomorrow"),
        ("london wether tmrw", "London, United Kingdom, tomorrow"),
        ("what temperature does the oven need today", "nothing"),
        ("/weather London", "London, United Kingdom, today"),
        ("/weather tomorrow", "Leeds, tomorrow"),
        ("/weather london tomorrow", "London, United Kingdom, tomorrow"),
        ("weather in Atlantis", "can't find a place called “Atlantis”"),
        ("weather on 25 March", "only from today, and for 16 days"),
        ("will it rain on 22 March", "Leeds, Mon 22 Mar"),
        ("remind me to check the weather tomorrow at 8", "⏰ Check the weather"),
    ],
)
def test_questions(owner, service, text, expected):
    assert expected in owner.ask("/plugins weather on", "/plugins weather place Leeds", text)


@pytest.mark.parametrize(
    "text",
    [
        "forecast review on friday at 3pm",
        "check the temperature in the freezer tomorrow",
        "get the forecast for Dana tomorrow",
    ],
)
def test_a_plan_that_only_has_a_word_of_the_weathers_is_not_taken_or_sent_out(owner, service, text):
    owner.ask("/plugins weather on", text)
    assert (owner.turns[-1].topic == "plugins", service.requests) == (False, [])


def test_a_region_picks_among_towns_of_one_name_and_a_town_is_looked_up_once(owner, service):
    owner.ask("/plugins weather on", "weather in Portland, Maine", "weather in portland, maine")
    assert [request.query.get("latitude") for request in service.requests] == [None, "43.7", "43.7"]
    assert "Undo" not in owner.buttons


def test_the_morning_brief_has_the_forecast_for_where_the_user_is(owner, service):
    owner.ask("/plugins weather on", "/plugins weather place Leeds", "/plugins weather units Fahrenheit")
    owner.until("2027-03-11T08:00")
    assert "Weather\nLeeds, today, Thu 11 Mar: 🌧 rain · 31 to 50 °F" in owner.texts("morning-brief")[0]
    assert "Weather\nNew York, today" in owner.ask("I'm in New York", "brief me")


def test_the_brief_comes_without_it_while_the_service_is_down(owner, service):
    owner.ask("/plugins weather on", "add task post the form tomorrow")
    service.failure = Answer(429, {"error": True, "reason": "Daily API request limit exceeded."}, {"Retry-After": 600})
    owner.until("2027-03-11T08:00")
    (brief,) = owner.texts("morning-brief")
    assert ("Post the form" in brief, "Weather" in brief) == (True, False)
    assert "limiting how fast" in owner.ask("weather")


def test_a_replay_calls_no_service(user):
    assert user.ask("/plugins weather on", "weather") == "A replay calls no outside service."
