"""Anthropic's Messages API."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

import anthropic

from connectors.models import sdks
from connectors.models.messages import (
    ChatMessage,
    Endpoint,
    Json,
    ModelError,
    ModelRequest,
    ModelResponse,
    OnText,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
)

_STOPS: dict[str, Literal["truncated", "refused", "paused"]] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "truncated",
    "refusal": "refused",
    "pause_turn": "paused",
}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


async def chat(endpoint: Endpoint, request: ModelRequest, on_text: OnText) -> ModelResponse:
    by_role = groupby(_blocks(endpoint, request), key=lambda pair: pair[0])
    params: dict[str, Any] = {
        "model": endpoint.model,
        "system": [{"type": "text", "text": request.instructions, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": role, "content": [block for _, block in blocks]} for role, blocks in by_role],
        "max_tokens": request.max_tokens,
    }
    if request.tools:  # A thinking block is bound to the list of tools, so that list must not grow within a turn.
        deferred = (_declared(tool) | {"defer_loading": True} for tool in request.deferred)
        params["tools"] = [*map(_declared, request.tools), *deferred]
    api = anthropic.AsyncAnthropic(
        api_key=endpoint.key,
        base_url=endpoint.url or "https://api.anthropic.com",
        max_retries=0,
        _strict_response_validation=endpoint.is_strict,
    )
    message: Json = {}
    with sdks.translate_errors(anthropic):
        async with api, await api.messages.create(stream=True, **params) as stream:
            async for event in sdks.events(stream):
                _apply_event(message, event, on_text)
        return _answer(endpoint, message)


def _declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}


def _blocks(endpoint: Endpoint, request: ModelRequest) -> Iterator[tuple[str, Json]]:
    for message in request.messages:
        match message:
            case ChatMessage():
                source = {"type": "base64", "media_type": "image/jpeg", "data": message.jpeg_base64}
                yield from [(message.role, {"type": "image", "source": source})] if message.jpeg else []
                yield message.role, {"type": "text", "text": message.text}
            case ToolResult():
                content = [{"type": "tool_reference", "tool_name": tool.name} for tool in message.loads] or message.text
                fields = {"tool_use_id": message.call.id, "content": content, "is_error": message.is_error}
                yield "user", {"type": "tool_result", **fields}
            case ModelResponse():
                calls = [
                    {"type": "tool_use", "id": call.id, "name": call.name, "input": sdks.parse_arguments(call)}
                    for call in message.calls
                ]
                blocks = message.native_output(endpoint) or [{"type": "text", "text": message.text}, *calls]
                yield from (("assistant", block) for block in blocks if block.get("text") != "")


def _apply_event(message: Json, event: Json, on_text: OnText) -> None:
    match event["type"]:
        case "message_start" | sdks.UNSTREAMED:
            message |= event.get("message") or event[sdks.UNSTREAMED]
        case "content_block_start":
            message["content"].append(event["content_block"])
        case "content_block_delta" if name := _DELTA_FIELDS.get(event["delta"]["type"]):
            block = message["content"][event["index"]]
            block[name] = block.get(name, "") + event["delta"][name]
            if name == "text":
                on_text(event["delta"][name])
        case "message_delta":
            message["stop_reason"] = event["delta"].get("stop_reason")
            message["usage"] |= {name: count for name, count in event["usage"].items() if count is not None}


def _answer(endpoint: Endpoint, message: Json) -> ModelResponse:
    if not message.get("stop_reason"):
        raise ModelError("down", "the answer broke off")
    blocks, usage, calls = message["content"], message["usage"], []
    for block in (block for block in blocks if block["type"] == "tool_use"):
        calls.append(ToolCall(block["id"], block["name"], block.pop("partial_json", "") or json.dumps(block["input"])))
        block["input"] = sdks.parse_arguments(calls[-1])
    cached, written = (usage.get(f"cache_{name}_input_tokens") or 0 for name in ("read", "creation"))
    return ModelResponse(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        calls=tuple(calls),
        stop=_STOPS.get(message["stop_reason"], "done"),
        usage=Usage(usage["input_tokens"] + cached + written, usage["output_tokens"], cached),
        native=(endpoint, blocks),
    )
