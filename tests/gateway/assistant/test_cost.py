"""When a model is called, how much it is sent, and the budget."""

import json

import pytest

from bot.settings import from_values
from bot.subjects import registry
from gateway.assistant import tools
from routines.notices import polish
from store.errors import UserError
from tests.support.scripted_model import HANG, Fails, calls

QUESTION = "who wrote Emma?"


def test_everyday_requests_and_fourteen_idle_days_cost_no_call(helped, model):
    user = helped()
    assert user.ask("what have I got tomorrow") == "Nothing on for tomorrow, Thu 11 Mar."
    user.ask(
        "remind me to call mom at 5pm",
        "actually make it 6pm",
        "budget meeting tomorrow at 1",
        "note: the key is under the pot",
    )
    user.ask(
        "where is the key?",
        "/tasks",
        "/nonsense",
        "mark the tax forms as done",
        "search zebra",
        "thanks",
        "any new email?",
    )
    user.forward("what should I focus on?")
    user.until("2027-03-24T12:00")
    assert model.asked == []
    assert "(100%)" in user.ask("/usage")


@pytest.mark.parametrize(
    "text",
    [
        "what should I wear on friday?",
        "Reunión con Pablo mañana 15:00",
        "erinnere mich morgen um 9 an den Müll",
        "BA117 Fri 12 March\nDeparts LHR 08:25\nArrives JFK 11:05\nHotel check-in 3pm",
        "write a haiku about rain",
        "cancel that thing with the Germans",
    ],
)
def test_what_is_not_settled_here_goes_to_the_model(helped, model, text):
    user = helped()
    before = user.records()
    user.say(text)
    assert (len(model.asked), user.records()) == (1, before)


def test_a_reminder_goes_out_while_the_model_is_down(helped, model):
    model.script = [Fails(500)] * 9
    user = helped()
    user.ask("remind me at 1pm to stretch", QUESTION)
    user.until("2027-03-10T13:00")
    assert user.pushed() == ["2027-03-10T13:00"]


@pytest.mark.slow
def test_the_prompt_stays_under_its_ceiling_and_keeps_its_prefix_however_old_the_install(helped, model, provider):
    user = helped(provider)
    user.say(QUESTION)
    model.script = ["😀 “long” " * 900] * 30
    for number in range(9):
        user.ask(f"note: {'é' * 500}", f"why is {number} {'so very odd ' * 300}?")
    user.forward("ü" * 9000)
    user.say(f"why {'is this ' * 510}?")
    user.say(QUESTION)
    bodies = [json.loads(asked.raw) for asked in model.asked if asked.tools]
    read = (body | {"tools": [tool for tool in body["tools"] if "defer_loading" not in tool]} for body in bodies)
    assert max(len(json.dumps(body)) for body in read) < 12_000
    first, last = (json.loads(asked.raw) for asked in (model.asked[0], model.asked[-1]))
    for part in ("tools", "instructions", "system"):
        assert first.get(part) == last.get(part)
    assert "Wednesday 2027-03-10 12:00, Europe/London" in model.asked[-1].raw


@pytest.mark.parametrize("topic", ["events", "tasks", "reminders", "notes", "people", "links", "general"])
def test_each_topics_tools_leave_room_for_a_whole_telegram_message(topic):
    assert len(json.dumps([vars(tool) for tool in tools.for_topic(registry(), topic)])) < 5400


def test_every_tool_has_a_flat_schema_and_can_be_found():
    for name, action in tools.actions_by_tool(registry().actions).items():
        assert "$ref" not in json.dumps(tools.to_tool(action).parameters)
        assert name in [tool.name for tool in tools.find(registry(), name.replace("_", " "))]


def test_only_the_topics_tools_are_loaded_until_more_are_asked_for(helped, model):
    model.script = [calls(("find_tools", {"query": "contacts"})), calls(("people_save", {"name": "Ana"})), ""]
    user = helped()
    user.say("move everything from friday afternoon to next week")
    assert ["events_update" in model.asked[0].tools, *("people_save" in asked.tools for asked in model.asked[:2])] == [
        True,
        False,
        True,
    ]
    assert user.kept("people", "name") == ["Ana"]


def test_older_turns_live_on_in_a_summary_whose_call_is_counted(helped, model):
    user = helped(SECONDBRAIN_SUMMARISE_MODEL="anthropic:small")
    model.script = ["Austen."] * 8 + ["They like Austen."]
    user.ask(*[QUESTION] * 8)
    user.down_until("2027-03-13T12:00")
    user.say("who wrote Ulysses?")
    assert ("They like Austen." in model.asked[-1].raw, "Emma" in model.asked[-1].raw) == (True, False)
    assert "summarise, anthropic:small: 1 call" in user.ask("/usage")


@pytest.mark.parametrize(("setting", "back"), [("DAILY", "2027-03-11T00:00"), ("MONTHLY", "2027-04-01T00:00")])
def test_a_cap_warns_once_then_stops_calls_until_its_period_ends(helped, model, setting, back):
    user = helped(**{f"SECONDBRAIN_{setting}_TOKENS": "6,000"})
    replies = [user.ask(QUESTION) for _ in range(7)]
    assert ["80%" in reply for reply in replies] == [False] * 4 + [True, False, False]
    assert ("budget is used up" in replies[-1], len(model.asked)) == (True, 6)
    assert user.ask("todo: pay rent") == "☐ Pay rent"
    assert "6,000 of 6,000 tokens" in user.ask("/usage")
    assert "3 of 9 messages (33%)" in user.shown[-1].text
    user.down_until(back)
    user.say(QUESTION)
    assert len(model.asked) == 7


def test_polish_rewrites_a_follow_up_and_sums_up_the_week(helped, model):
    user = helped(SECONDBRAIN_POLISH="on")
    model.script = ["Lovely to talk budgets.", "A light week."]
    user.ask("add contact Ana Ruiz", "todo: send Ana the figures", "budget meeting with Ana today at 1pm")
    user.until("2027-03-15T09:00")
    assert user.texts("follow-up-watch")[0].endswith("\n\nLovely to talk budgets.")
    assert "A light week.\n\nWhat was on" in user.texts("weekly-review")[0]
    assert any("Lovely" in content for content in user.kept("briefs", "content"))


@pytest.mark.parametrize("failure", [Fails(400), HANG])
def test_if_polish_fails_the_plain_brief_goes_out(helped, model, monkeypatch, failure):
    monkeypatch.setattr(polish, "SECONDS", 0.3)
    user, model.script = helped(SECONDBRAIN_POLISH="on"), [failure]
    user.ask("add contact Ana Ruiz", "todo: send Ana the figures", "budget meeting with Ana today at 1pm")
    user.until("2027-03-10T14:00")
    assert "Thanks for your time" in user.texts("follow-up-watch")[0]


def test_a_compatible_server_with_an_address_of_its_own_never_gets_openais_key():
    values = {
        "SECONDBRAIN_MODEL": "openai:a, compatible:b",
        "OPENAI_API_KEY": "k",
        "COMPATIBLE_BASE_URL": "http://h/v1",
    }
    assert [(one.key, one.url) for one in from_values(values).models.roles["chat"]] == [
        ("k", None),
        (None, "http://h/v1"),
    ]


def test_a_key_alone_names_no_model_and_a_missing_key_is_a_warning():
    assert [
        role
        for role, models in from_values({"OPENAI_API_KEY": "k", "SECONDBRAIN_EMBEDDINGS": "local"}).models.roles.items()
        if models
    ] == ["transcribe"]
    chosen = from_values(
        {"SECONDBRAIN_MODEL": "anthropic:a, compatible:llama3:8b", "OPENAI_BASE_URL": "http://h/v1"}
    ).models
    assert chosen.warnings == ("ANTHROPIC_API_KEY is not set, so anthropic:a will not be used.",)
    assert list(map(str, chosen.roles["chat"])) == ["compatible:llama3:8b"]


@pytest.mark.parametrize(
    "given",
    [
        {"SECONDBRAIN_MODEL": "gpt-6-luna"},
        {"SECONDBRAIN_MODEL": "openai:"},
        {"SECONDBRAIN_DAILY_TOKENS": "lots"},
        {"SECONDBRAIN_POLISH": "maybe"},
    ],
)
def test_a_bad_setting_is_named(given):
    with pytest.raises(UserError, match=next(iter(given))):
        from_values(given)
