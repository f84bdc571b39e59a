"""The real SDKs, with strict validation, against a scripted server of each protocol."""

import pytest

from connectors.models.metered import Caller
from gateway.subjects.agenda import actions as agenda
from store.accounts import conditions, usage
from store.db import guards
from tests.support.model_protocols import Says
from tests.support.scripted_model import HANG, KEY, MOVES_FRIDAY, Fails, Stalls, calls

UNCLEAR = "recuérdame llamar a mamá mañana"
A_TASK = ("tasks_create", {"title": "Llamar a mamá", "when": "tomorrow"})


def spending(user):
    with user.app.reading(user.app.owner_id) as scope:
        return [
            (one.role, one.model, one.calls, one.unanswered, one.tokens, one.cached)
            for one in usage.by_model(scope, user.now)
        ]


def test_parallel_calls_give_true_receipts_and_one_undo(helped, model, provider):
    user = helped(provider)
    user.ask("dentist friday 1pm", "haircut friday 2pm", "physio friday 4pm")
    model.script = list(MOVES_FRIDAY)
    assert user.ask("move everything from friday afternoon to next week").split("\n") == [
        "📅 Dentist · Fri 19 Mar, 13:00–14:00",
        "Was: Fri 12 Mar, 13:00–14:00",
        "📅 Haircut · Fri 19 Mar, 14:00–15:00",
        "Was: Fri 12 Mar, 14:00–15:00",
        "📅 Physio · Fri 19 Mar, 16:00–17:00",
        "Was: Fri 12 Mar, 16:00–17:00",
        "",
        "Enjoy the free afternoon!",
    ]
    assert user.turns[-1].model_calls == 3
    assert spending(user) == [("chat", f"{provider}:m", 3, 0, 3000, 1800)]
    user.press("Undo")
    assert user.kept("events", "start") == ["2027-03-12T13:00", "2027-03-12T14:00", "2027-03-12T16:00"]


def test_wrong_arguments_go_back_to_be_mended(helped, model, provider):
    wrong = [
        '{"title": "x',
        "[]",
        {"titel": "x"},
        {"title": "x", "priority": "top"},
        {"title": "x", "when": "blue moon"},
        {},
    ]
    model.script = [
        calls(*(("tasks_create", one) for one in wrong), ("no_such", {}), ("tasks_delete", {"id": 10**30})),
        calls(A_TASK),
        "",
    ]
    user = helped(provider)
    assert user.ask(UNCLEAR).startswith("☐ Llamar a mamá · due tomorrow, Thu 11 Mar")
    causes = (
        "not valid JSON",
        "JSON object",
        "titel",
        "priority",
        "blue moon",
        "What's the task?",
        "no tool",
        "too large",
    )
    assert [cause in result for cause, result in zip(causes, model.asked[1].results, strict=True)] == [True] * 8
    assert user.kept("tasks") == ["Llamar a mamá"]


@pytest.mark.parametrize(
    ("script", "sentence", "attempts"),
    [
        ([Says(calls=[A_TASK], stop="truncated")], "cut short", 1),
        ([Says(stop="refused")], "declined", 1),
        ([Fails(429, retry_after=600)], "too busy", 1),
        ([Fails(500), Fails(529)], "can't reach", 2),
        ([Fails(401)], "refuses the key", 1),
        ([Fails(429, kind="insufficient_quota")], "out of credit", 1),
        ([Fails(400, kind="invalid_request_error", message="Your credit balance is too low.")], "out of credit", 1),
        ([Fails(404, kind="not_found_error")], "no model of that name", 1),
        ([Fails(400, kind="exceed_context_size_error")], "context is too small", 1),
        ([Fails(200, kind="insufficient_quota")], "out of credit", 1),
        ([Fails(200, kind="overloaded_error")] * 2, "too busy", 2),
        ([Says("Half an", [A_TASK], "broken")] * 2, "can't reach", 2),
        ([HANG], "too long", 1),
        ([Stalls(Says("Half an"))], "too long", 1),
    ],
)
def test_when_the_model_fails_the_user_gets_a_sentence_and_the_local_choices(
    helped, model, provider, caplog, script, sentence, attempts
):
    model.script = list(script)
    user = helped(provider, seconds=0.5 if sentence == "too long" else 30)
    assert sentence in user.ask(UNCLEAR).split("\n")[0]
    assert (spending(user)[0][2], user.kept("tasks")) == (attempts, [])
    user.press("Save as a note")
    assert user.kept("notes", "content") == [UNCLEAR]
    assert KEY not in caplog.text


def test_tools_found_in_mid_turn_can_be_called(helped, model, provider):
    model.script = [calls(("find_tools", {"query": "people"})), calls(("people_save", {"name": "Ana Ruiz"})), ""]
    user = helped(provider)
    user.say(UNCLEAR)
    assert ["people_save" in asked.tools for asked in model.asked] == [False, True, True]
    assert user.kept("people", "name") == ["Ana Ruiz"]


def test_a_429_is_tried_again_and_both_calls_are_on_record(helped, model, provider):
    model.script = [Fails(429, retry_after=0), "Paris."]
    user = helped(provider)
    assert user.ask("what is the capital of France?") == "Paris."
    assert spending(user) == [("chat", f"{provider}:m", 2, 1, 1000, 600)]


def test_a_truncated_answer_is_shown_and_said_to_be(helped, model, provider):
    model.script = [Says("It began in", stop="truncated")]
    assert helped(provider).ask("why did Rome fall?").startswith("It began in\nThe model's answer was cut short.")


@pytest.mark.parametrize(
    ("first", "second"), [("openai", "anthropic"), ("anthropic", "compatible"), ("compatible", "openai")]
)
def test_a_fallback_takes_over_in_the_middle_of_a_turn(helped, model, first, second):
    model.script = [calls(A_TASK), Fails(503), "Hecho."]
    user = helped(SECONDBRAIN_MODEL=f"{first}:a, {second}:b")
    assert user.ask(UNCLEAR).startswith("☐ Llamar")
    assert [asked.results[0][:5] for asked in model.asked[1:]] == ["Done."] * 2
    assert model.asked[1].path != model.asked[2].path


def test_a_server_that_does_not_stream_is_understood(helped, model):
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": "<think>hm</think>Paris."},
    }
    model.script = [{"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}]
    user = helped()
    assert user.ask("what is the capital of France?") == "Paris."
    assert spending(user)[0][4] > 500  # It gave no count, so the estimate stands.


def test_each_role_has_its_own_model(helped, model):
    vector = {"object": "embedding", "index": 0, "embedding": [0.5, 1.0]}
    model.script = [
        {"object": "list", "model": "e", "data": [vector], "usage": {"prompt_tokens": 3, "total_tokens": 3}},
        {"text": "hello"},
    ]
    user = helped("anthropic", SECONDBRAIN_EMBEDDINGS="openai:e", SECONDBRAIN_TRANSCRIBE_MODEL="compatible:t")
    caller = Caller(user.app.owner_id)
    assert (user.app.models.embed(caller, ["a"]), user.app.models.transcribe(caller, b"ogg")) == (
        [[0.5, 1.0]],
        "hello",
    )
    assert [one[:2] for one in spending(user)] == [("embed", "openai:e"), ("transcribe", "compatible:t")]


def test_a_tool_that_reads_takes_no_write_lock(helped, model, monkeypatch):
    user, by_day, are_guarded = helped(), agenda.agenda.by_day, []

    def watching(scope, *arguments):
        with pytest.raises(guards.WriteInReadError):
            conditions.set_mark(scope, "doctor")
        are_guarded.append(True)
        return by_day(scope, *arguments)

    monkeypatch.setattr(agenda.agenda, "by_day", watching)
    model.script = [calls(("agenda_show", {"when": "friday"})), "Nada."]
    user.say(UNCLEAR)
    assert are_guarded == [True]
