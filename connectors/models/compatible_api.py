"""Chat Completions, as Ollama, llama.cpp and other compatible servers offer it."""

import json
from collections.abc import Iterator
from typing import Any

import openai

from connectors.models import openai_api, sdks
from connectors.models.messages import (
    ChatMessage,
    Endpoint,
    Json,
    ModelError,
    ModelRequest,
    ModelResponse,
    OnText,
    ToolCall,
    ToolResult,
    Usage,
)


async def chat(endpoint: Endpoint, request: ModelRequest, on_text: OnText) -> ModelResponse:
    params: dict[str, Any] = {
        "model": endpoint.model,
        "messages": [{"role": "system", "content": request.instructions}, *_messages(request)],
        "max_tokens": request.max_tokens,
        "stream_options": {"include_usage": True},
    }
    if request.tools:
        params["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.loaded_tools]
    builder = _AnswerBuilder(on_text)
    with sdks.translate_errors(openai):
        async with (
            openai_api.client(endpoint) as api,
            await api.chat.completions.create(stream=True, **params) as stream,
        ):
            async for event in sdks.events(stream):
                builder.add(event.get(sdks.UNSTREAMED, event))
        return builder.answer()


def _messages(request: ModelRequest) -> Iterator[Json]:
    for message in request.messages:
        match message:
            case ChatMessage(jpeg=None):
                yield {"role": message.role, "content": message.text}
            case ChatMessage():
                picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{message.jpeg_base64}"}}
                yield {"role": message.role, "content": [{"type": "text", "text": message.text}, picture]}
            case ToolResult():
                yield {"role": "tool", "tool_call_id": message.call.id, "content": message.text}
            case ModelResponse():
                # These servers parse the arguments of earlier calls, and refuse the whole request if they can't.
                calls = []
                for call in message.calls:
                    function = {"name": call.name, "arguments": json.dumps(sdks.parse_arguments(call))}
                    calls.append({"id": call.id, "type": "function", "function": function})
                yield {"role": "assistant", "content": message.text, **({"tool_calls": calls} if calls else {})}


class _AnswerBuilder:
    def __init__(self, on_text: OnText) -> None:
        self._on_text, self._text, self._is_refused = on_text, "", False
        self._calls: list[Json] = []
        self._finish: str | None = None
        self._usage: Usage | None = None

    def add(self, chunk: Json) -> None:
        if chunk.get("error"):
            raise sdks.error_from(chunk["error"])
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self._usage = Usage(usage["prompt_tokens"], usage["completion_tokens"], cached)
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self._finish = choice.get("finish_reason") or self._finish
            self._is_refused |= bool(delta.get("refusal"))
            if delta.get("content"):
                self._text += delta["content"]
                self._on_text(delta["content"])
            for call in delta.get("tool_calls") or ():
                self._add_to_call(call)

    def _add_to_call(self, delta: Json) -> None:
        """Extend a tool call. Some servers give every call the same index, so a new id begins a new call too."""
        call = next((earlier for earlier in reversed(self._calls) if earlier["index"] == delta.get("index")), None)
        if call is None or delta.get("id") not in (None, "", call["id"]):
            call_id = delta.get("id") or f"call_{len(self._calls)}"
            call = {"index": delta.get("index"), "id": call_id, "name": "", "arguments": ""}
            self._calls.append(call)
        function = delta.get("function") or {}
        arguments = function.get("arguments") or ""
        call["name"] = function.get("name") or call["name"]
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def answer(self) -> ModelResponse:
        if self._finish is None:
            raise ModelError("down", "the answer broke off")
        is_refused = self._is_refused or self._finish == "content_filter"
        return ModelResponse(
            text=self._text.rpartition("</think>")[2],  # A local reasoning model may think aloud first.
            calls=tuple(ToolCall(call["id"], call["name"], call["arguments"]) for call in self._calls),
            stop="refused" if is_refused else "truncated" if self._finish == "length" else "done",
            usage=self._usage,
        )
