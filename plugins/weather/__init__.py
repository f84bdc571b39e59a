"""Forecasts from Open-Meteo, which needs no key."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

from plugins.weather import cues
from secondbrain import Context, Days, Plugin, PluginError, Setting, UnavailableError

plugin = Plugin(
    "Weather",
    "It sends a town's name to Open-Meteo.com, and adds the forecast to your morning brief.",
    settings=[
        Setting("place", "Your town, such as Leeds or Portland, Maine. Unset, it is your time zone's city."),
        Setting("units", "For temperatures.", default="celsius", choices=("celsius", "fahrenheit")),
        Setting("brief", "Whether the morning brief has the forecast.", default="on", choices=("on", "off")),
        Setting("forecast_url", "For a server of your own.", default="https://api.open-meteo.com"),
        Setting("geocoding_url", "For a server of your own.", default="https://geocoding-api.open-meteo.com"),
    ],
)

_DAILY = ("weather_code", "temperature_2m_min", "temperature_2m_max", "precipitation_probability_max")
_MOST_DAYS = 16
_LIKELY, _POSSIBLE = 60, 30
# Each WMO code has the words of the highest entry that it reaches.
_SKIES = {
    0: "☀️ clear", 1: "🌤 mostly clear", 2: "⛅ partly cloudy", 3: "☁️ overcast", 45: "🌫 fog", 51: "🌦 drizzle",
    56: "🌧 freezing drizzle", 61: "🌧 rain", 65: "🌧 heavy rain", 66: "🌧 freezing rain", 71: "🌨 snow",
    80: "🌦 showers", 85: "🌨 snow showers", 95: "⛈ thunderstorms",
}  # fmt: skip
_WHERE_AND_WHEN = "([(in|for|at) {place}] [[for|on|over] {days}]|[for|on] {days} (in|at) {place})"
_IN_AND_WHEN = "([in {place}] [[for|on|over] {days}]|[for|on] {days} in {place})"
_ASK = "[whats|what is|hows|how is|check|show [me]|give me|tell me|get]"
_LIKE = "[[going to|gonna] be] [like|looking [like]|doing] [outside|out] [right now|now]"
_WILL_IT = "(will it|is it (going to|gonna|likely to|supposed to|due to|meant to))"


def _town(words: str) -> str:
    """Refuse what is no town's name, before it could be sent anywhere."""
    if len(words.split()) > 5 or re.match(r"(?i)(?:the (?!hague)|(?:my|our|an?|this|that|here|there)\b)", words):
        raise ValueError("it is no town")
    return words


Place = Annotated[str, AfterValidator(_town)]


class _NoSuchPlaceError(PluginError):
    pass


@dataclass(frozen=True)
class _Day:
    day: date
    sky: str
    low: float
    high: float
    chance: int | None

    def describe(self, unit: str) -> str:
        falling = "snow" if "snow" in self.sky else "rain"
        chance = f" · {self.chance}% chance of {falling}" if (self.chance or 0) >= 10 else ""
        return f"{self.sky} · {round(self.low)} to {round(self.high)} {unit}{chance}"


def _get(context: Context, url: str, **params: object) -> Any:
    response = context.request("GET", url, params=params)
    if response.status != 200:
        raise UnavailableError(f"Open-Meteo would not answer that (HTTP {response.status}).")
    return response.json()


def _locate(context: Context, place: str) -> dict[str, Any]:
    """Find a town. What follows a comma picks among those of one name, which the service cannot do."""
    name, _, region = (part.strip().casefold() for part in " ".join(place.split())[:100].partition(","))
    if (key := f"place:{name},{region}") not in context.storage:
        found = _get(context, f"{context.settings['geocoding_url']}/v1/search", name=name, count=20).get("results", [])
        regions = ("admin1", "admin2", "country", "country_code")
        region = {"uk": "gb", "usa": "us"}.get(region, region)
        fitting = [
            one for one in found if not region or region in (str(one.get(field)).casefold() for field in regions)
        ]
        if not fitting:
            raise _NoSuchPlaceError(f"I can't find a place called “{place[:60]}”.")
        context.storage[key] = {
            field: fitting[0].get(field) for field in ("name", "country", "latitude", "longitude", "timezone")
        }
    return dict(context.storage[key])


def _whereabouts(context: Context) -> tuple[dict[str, Any], bool]:
    """Return where the user is, and whether that is only a guess from their time zone."""
    if trip := context.trip:
        return _locate(context, trip), False
    if context.settings["place"]:
        home = _locate(context, context.settings["place"])
        zone = str(context.now.tzinfo)
        if (
            zone.startswith(("UTC", "Etc/"))
            or context.now.astimezone(ZoneInfo(home["timezone"] or zone)).utcoffset() == context.now.utcoffset()
        ):
            return home, False
    area, _, city = str(context.now.tzinfo).rpartition("/")
    if area in ("", "Etc", "US"):
        raise PluginError("I don't know where you are. Send, for example: /plugins weather place Leeds")
    return _locate(context, city.replace("_", " ")), True


def _forecast(context: Context, place: dict[str, Any], days: Days) -> list[_Day]:
    daily = _get(
        context,
        f"{context.settings['forecast_url']}/v1/forecast",
        latitude=place["latitude"],
        longitude=place["longitude"],
        daily=",".join(_DAILY),
        temperature_unit=context.settings["units"],
        timezone="auto",
        past_days=1,  # It may be tomorrow there.
        forecast_days=_MOST_DAYS,
    )["daily"]
    wanted = []
    for day, code, low, high, chance in zip(*(daily[name] for name in ("time", *_DAILY)), strict=True):
        if days.first <= date.fromisoformat(day) <= days.last and None not in (code, low, high):
            wanted.append(
                _Day(date.fromisoformat(day), _SKIES[max(one for one in _SKIES if one <= code)], low, high, chance)
            )
    if not wanted:
        raise PluginError(f"I have the forecast only from today, and for {_MOST_DAYS} days.")
    return wanted


def _report(context: Context, place: str, days: Days | None) -> tuple[list[_Day], list[str]]:
    found, is_guess = (_locate(context, place), False) if place else _whereabouts(context)
    forecast = _forecast(context, found, days or Days(context.now.date(), context.now.date()))
    unit = "°C" if context.settings["units"] == "celsius" else "°F"
    name = ", ".join(filter(None, (found["name"], found["country"] if place else None)))
    lines = [f"{name}, {context.format_time(one.day)}: {one.describe(unit)}" for one in forecast]
    if forecast[1:]:
        lines = [name, *(f"{context.format_time(one.day)}: {one.describe(unit)}" for one in forecast)]
    return forecast, [*lines, "Not there? Send: /plugins weather place TOWN"] if is_guess else lines


@plugin.action(
    command="weather",
    read_only=True,
    tool=True,
    sentences=[
        f"{_ASK} [the|todays] weather [forecast|report] {_LIKE} {_WHERE_AND_WHEN}",
        f"what will the weather be [like] {_WHERE_AND_WHEN}",
        f"how (hot|cold|warm) (is it [(going to|gonna) (be|get)]|will it (be|get)) [outside|out] {_IN_AND_WHEN}",
        f"({_WILL_IT} be|is it) (hot|cold|warm|sunny|nice|dry|chilly|freezing) [outside|out] {_IN_AND_WHEN}",
        f"({_WILL_IT} snow|(do|will) i need a (coat|jacket)) {_IN_AND_WHEN}",
        "weather {place} {days}",
    ],
)
def forecast(context: Context, place: Place = "", days: Days | None = None) -> str:
    """Give the weather forecast, for where the user is unless a place is named."""
    return "\n".join(_report(context, place, days)[1])


@plugin.action(read_only=True, sentences=[f"{_ASK} [the|todays] (forecast|temperature) {_LIKE} {_IN_AND_WHEN}"])
def forecast_if_meant(context: Context, place: Place = "", days: Days | None = None) -> str | None:
    """Give the forecast, unless the place shows that these words were about something else."""
    try:
        return forecast(context, place, days)
    except _NoSuchPlaceError:
        return None


@plugin.action(
    read_only=True,
    sentences=[
        f"({_WILL_IT} (rain|be (wet|rainy|raining))|is it raining|[is there] any rain [due|forecast|expected])"
        f" [outside|later] {_WHERE_AND_WHEN}",
        f"((do|will) i need|should i (take|bring|pack)) (an|a|my) (umbrella|brolly|raincoat) {_IN_AND_WHEN}",
        f"[whats the|what are the] (chance|chances) of rain {_WHERE_AND_WHEN}",
    ],
)
def rain(context: Context, place: Place = "", days: Days | None = None) -> str:
    """Say whether it will rain."""
    found, lines = _report(context, place, days)
    chances = [0 if "snow" in one.sky else one.chance for one in found if one.chance is not None]
    if not chances:
        return "\n".join(lines)
    answer = (
        "Rain is likely."
        if max(chances) >= _LIKELY
        else "It might rain."
        if max(chances) >= _POSSIBLE
        else "Rain is unlikely."
    )
    return "\n".join((answer, *lines))


def _question(words: str) -> str:
    if not cues.is_question(words):
        raise ValueError("it is not about the weather")
    return words


@plugin.action(read_only=True, guesses=["{question}"])
def answer(
    context: Context, question: Annotated[str, AfterValidator(_question)], days: Days | None = None
) -> str | None:
    """Answer a question in any other words, unless it turns out to name no town."""
    try:
        return (rain if cues.asks_of_rain(question) else forecast)(context, cues.place_in(question), days)
    except _NoSuchPlaceError:
        return None


@plugin.section("Weather")
def morning(context: Context) -> list[str]:
    return _report(context, "", None)[1][:1] if context.settings["brief"] == "on" else []
