"""The tool loop: ask the model, run what it calls, and ask again, for a few rounds at most."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from connectors.models.messages import ModelError, ModelRequest, ModelResponse, Tool, ToolCall, ToolResult
from connectors.models.metered import Caller, Models
from gateway.assistant import receipts, tool_executor, tools
from gateway.assistant.tool_executor import ToolLog
from gateway.assistant.tools import ToolCallError
from gateway.base import Call
from store.messages import refusals
from store.text import clean_text

Transaction = Callable[[Callable[[Call], str], str | None], str]
"""Runs some work in a transaction that suits the tool named, and again if the work turns out to need the network."""

_MOST_ROUNDS = 6
_MOST_CALLS_PER_ROUND = 30
_ERRORS = {
    "slow": "The model took too long to answer.",
    "busy": "The model is too busy to answer just now.",
    "key": "The model's provider refuses the key.",
    "credit": "The account with the model's provider is out of credit.",
    "name": "The model's provider has no model of that name at that address. Check SECONDBRAIN_MODEL.",
    "context": "The model's context is too small for that. Give it 16,000 tokens or more.",
    "rejected": "The model's provider wouldn't take that request.",
    "refused": "The model declined to help with that.",
    "truncated": "The model's answer was cut short.",
    "empty": "The model gave no answer.",
    "rounds": "The model hadn't finished after several tries, so I stopped it.",
}


@dataclass(frozen=True)
class LoopResult:
    text: str = ""
    error: str | None = None
    """A sentence for the user, if the model did not get to the end."""


def describe_error(error: ModelError) -> str:
    if error.reason == "capped":
        when, again = ("Today's", "tomorrow") if str(error) == "day" else ("This month's", "next month")
        return f"{when} model budget is used up, so I'm working without the model until {again}."
    return _ERRORS.get(error.reason, "I can't reach the model just now.")


def run(
    models: Models,
    caller: Caller,
    request: ModelRequest,
    log: ToolLog,
    transact: Transaction,
    show: Callable[[str], None],
) -> LoopResult:
    """Run the loop. Each tool call is a transaction of its own, and none is open while the model thinks."""
    last_calls: list[tuple[str, str]] = []
    for _ in range(_MOST_ROUNDS):
        try:
            answer = _ask(models, caller, request, show=show)
        except ModelError as error:
            if error.reason == "cancelled":
                raise
            return LoopResult(error=describe_error(error))
        text = clean_text(answer.text)
        if answer.stop in ("refused", "truncated"):  # Its last call may be half written, so none is run.
            return LoopResult(text if answer.stop == "truncated" and not answer.calls else "", _ERRORS[answer.stop])
        if not answer.calls and answer.stop == "done":
            return LoopResult(text, None if text or log.receipts or log.proposals else _ERRORS["empty"])
        calls = [(tool_call.name, tool_call.arguments) for tool_call in answer.calls]
        if calls and calls == last_calls:  # A small model may go on like this for ever.
            return LoopResult(error=None if log.receipts or log.proposals else _ERRORS["rounds"])
        last_calls, request = calls, replace(request, messages=[*request.messages, answer])
        log.round += 1
        for index, tool_call in enumerate(answer.calls):
            is_over_limit = index >= _MOST_CALLS_PER_ROUND
            request = _with_result(request, tool_call, log, transact=transact, is_over_limit=is_over_limit)
    return LoopResult(error=_ERRORS["rounds"])


def _ask(models: Models, caller: Caller, request: ModelRequest, show: Callable[[str], None]) -> ModelResponse:
    chunks: list[str] = []

    def on_text(chunk: str) -> None:
        chunks.append(chunk)
        so_far = "".join(chunks)
        show("" if receipts.claims_a_change(so_far[-2000:]) else so_far)

    def before_each(seconds: float) -> None:
        chunks.clear()
        caller.before_each(seconds)

    return models.chat(replace(caller, before_each=before_each), "chat", request, on_text=on_text)


def _log_refusal(name: str, reason: str, call: Call) -> str:
    refusals.add(call.scope, clean_text(name), clean_text(f"The model's call failed: {reason}"))
    return ""


def _with_result(
    request: ModelRequest, tool_call: ToolCall, log: ToolLog, transact: Transaction, *, is_over_limit: bool
) -> ModelRequest:
    """Run one tool call, and return the request with its result."""
    found: list[Tool] = []

    def work(call: Call) -> str:
        if tool_call.name != tools.FIND_TOOLS.name:
            return tool_executor.run(call, log, tool_call)
        found[:] = tools.find(call.registry, str(tools.parse_arguments(tool_call).get("query", "")))
        return f"You now have: {', '.join(tool.name for tool in found) or 'nothing more'}."

    try:
        if is_over_limit:
            raise ToolCallError("Too many calls at once. Make this one again.")
        text = transact(work, tool_call.name)
        result = ToolResult(tool_call, text, loads=tuple(tool for tool in found if tool in request.deferred))
    except ToolCallError as error:
        result = ToolResult(tool_call, f"Error: {error}", is_error=True)
        transact(partial(_log_refusal, tool_call.name[:64], str(error)), None)
    return replace(request, messages=[*request.messages, result])
