"""The same create or change through chat, the API, the page and MCP gives the same record, hidden fields included."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from store import serializers
from tests.support.channels import Channels
from tests.support.user import User

pytestmark = pytest.mark.slow

_PATHS = {"reminder": "reminders", "task": "tasks", "event": "calendar", "note": "notes", "contact": "people"}
_TOOLS = {"event": "calendar", "contact": "person", "link": "library"}
_KINDS = {"contact": "people"}


@dataclass
class Request:
    """One wish: in a sentence, as the API's fields, and as the inputs of an editor where those differ."""

    text: str
    fields: dict
    inputs: dict = field(default_factory=dict)

    def __post_init__(self):
        inputs = {name: ", ".join(value) if isinstance(value, list) else value for name, value in self.fields.items()}
        if moment := inputs.pop("due", None) or inputs.pop("start", None):
            inputs |= {"day": moment[:10], "time": moment[11:16]}
        self.inputs = {name: value for name, value in {**inputs, **self.inputs}.items() if name != "end"}


days = st.integers(2, 40).map(lambda ahead: date(2027, 3, 10) + timedelta(days=ahead))
clocks = st.tuples(st.integers(13, 20), st.sampled_from([0, 15, 30])).map(lambda clock: f"{clock[0]}:{clock[1]:02}")
titles = st.sampled_from(["water the ferns", "oil the gate", "tune the piano"])
repeats = st.sampled_from(
    [None, "every day", "every {:%A}", "every 2 weeks on {:%A}", "every month", "every day 3 times"]
)


def spoken(day):
    return f"{day.day} {day:%B}"


@st.composite
def timed(draw, noun, opening, name):
    """A task, reminder or event, and then a new title, hour, day or repeat for it."""
    title, day, clock, repeat = draw(titles), draw(days), draw(clocks), draw(repeats)
    words = repeat and repeat.format(day)
    when = f"{words} at {clock} starting {spoken(day)}" if words else f"on {spoken(day)} at {clock}"
    create = Request(
        f"{opening} {title} {when}", {"title": title, name: f"{day}T{clock}", **({"rrule": words} if words else {})}
    )
    hour, later, it = (
        draw(clocks),
        day + timedelta(days=draw(st.integers(1, 6))),
        "all of them" if words and noun == "event" else "it",
    )
    changes = [
        Request("rename it to polish the brass", {"title": "polish the brass"}),
        Request(f"move {it} to {hour}", {name: f"{day}T{hour}"}),
        Request(f"move {it} to {spoken(later)}", {name: f"{later}T{clock}"}),
    ]
    if not words:
        changes.append(Request("make it weekly", {"rrule": "every week"}))
    if noun == "task":
        changes += [
            Request("make it high priority", {"priority": "high"}),
            Request("mark it as done", {"status": "done"}),
        ]
    if noun == "event":
        changes.append(Request("it's at Cafe Verde", {"location": "Cafe Verde"}))
    return noun, create, draw(st.sampled_from(changes))


@st.composite
def notes(draw):
    text, tag = draw(titles), draw(st.sampled_from(["house", "garden"]))
    changes = [
        Request("pin it", {"pinned": True}),
        Request("archive it", {"archived": True}),
        Request("rename it to Chores", {"title": "Chores"}),
        Request("tag it #spring", {"tags": [tag, "spring"]}),
    ]
    return "note", Request(f"note: {text} #{tag}", {"content": text, "tags": [tag]}), draw(st.sampled_from(changes))


@st.composite
def contacts(draw):
    name, phone = draw(st.sampled_from(["Ana Ruiz", "Juma Okoro"])), f"07700 900{draw(st.integers(100, 999))}"
    changes = [
        Request(f"{name}'s number is 07700 900000", {"phone": "07700 900000"}),
        Request(f"{name}'s email is me@example.com", {"email": "me@example.com"}),
        Request(f"{name} works at Helios", {"company": "Helios"}),
        Request(f"{name}'s birthday is 14 May", {"birthday": "--05-14"}),
    ]
    return (
        "contact",
        Request(f"add contact {name} {phone}", {"name": name, "phone": phone}),
        draw(st.sampled_from(changes)),
    )


@st.composite
def links(draw):
    url = draw(st.sampled_from(["https://example.com/kayak-routes", "/srv/papers/lease.pdf", "~/papers/lease.pdf"]))
    changes = [Request("rename it to Keepsake", {"title": "Keepsake"}), Request("tag it #later", {"tags": ["later"]})]
    return "link", Request(f"save this link {url}", {"url": url}), draw(st.sampled_from(changes))


WISHES = {
    "reminder": timed("reminder", "remind me to", "due"),
    "task": timed("task", "add task", "due"),
    "event": timed("event", "add event", "start"),
    "note": notes(),
    "contact": contacts(),
    "link": links(),
}


def by_chat(channels, _noun, _which, request):
    channels.user.say(request.text)


def by_api(channels, noun, which, request):
    channels.post(f"{_PATHS.get(noun, 'links')}/upsert", **which, **request.fields)


def by_page(channels, noun, which, request):
    channels.submit(noun, which, **request.inputs)


def by_mcp(channels, noun, which, request):
    channels.mcp(f"{_TOOLS.get(noun, noun)}_upsert", **which, **request.fields)


@pytest.mark.parametrize("kind", WISHES)
def test_every_channel_gives_the_same_record(kind):
    channels = Channels(User())

    def stored(noun):
        with channels.user.app.reading(1) as scope:
            return serializers.for_export(scope)[_KINDS.get(noun, f"{noun}s")]

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(WISHES[kind])
    def check(wish):
        (noun, create, change), outcomes = wish, {}
        for send in (by_chat, by_api, by_page, by_mcp):
            channels.start_afresh()
            send(channels, noun, {}, create)
            (created,) = stored(noun)
            send(channels, noun, {"id": created["id"]}, change)
            outcomes[send.__name__] = [{**record, "id": None} for record in (created, *stored(noun))]
        for channel, outcome in outcomes.items():
            assert outcome == outcomes["by_chat"], channel

    check()
