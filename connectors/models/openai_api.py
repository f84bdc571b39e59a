"""OpenAI's Responses API, with nothing stored there; and the audio and embedding routes that others share."""

from collections.abc import Iterator, Sequence
from typing import Any

import openai

from connectors.models import sdks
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


def client(endpoint: Endpoint) -> openai.AsyncOpenAI:
    # A local server wants no key, but the SDK insists on one. Retries and the deadline are the caller's.
    return openai.AsyncOpenAI(
        api_key=endpoint.key or "none",
        base_url=endpoint.url or "https://api.openai.com/v1",
        max_retries=0,
        _strict_response_validation=endpoint.is_strict,
    )


async def chat(endpoint: Endpoint, request: ModelRequest, on_text: OnText) -> ModelResponse:
    params: dict[str, Any] = {
        "model": endpoint.model,
        "instructions": request.instructions,
        "input": list(_items(endpoint, request)),
        "max_output_tokens": request.max_tokens,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if request.tools:
        params["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in request.loaded_tools]
    with sdks.translate_errors(openai):
        async with client(endpoint) as api, await api.responses.create(stream=True, **params) as stream:
            async for event in sdks.events(stream):
                if event["type"] == "response.output_text.delta":
                    on_text(event["delta"])
                elif event["type"] in ("response.completed", "response.incomplete", sdks.UNSTREAMED):
                    return _answer(endpoint, event.get("response") or event[sdks.UNSTREAMED])
                elif event["type"] in ("response.failed", "error"):
                    raise sdks.error_from((event.get("response") or event).get("error") or event)
    raise ModelError("down", "the answer broke off")


def _items(endpoint: Endpoint, request: ModelRequest) -> Iterator[Json]:
    for message in request.messages:
        match message:
            case ChatMessage(jpeg=None):
                yield {"role": message.role, "content": message.text}
            case ChatMessage():
                url = f"data:image/jpeg;base64,{message.jpeg_base64}"
                picture = {"type": "input_image", "detail": "auto", "image_url": url}
                yield {"role": message.role, "content": [{"type": "input_text", "text": message.text}, picture]}
            case ToolResult():
                yield {"type": "function_call_output", "call_id": message.call.id, "output": message.text}
            case ModelResponse() if native := message.native_output(endpoint):
                yield from native
            case ModelResponse():
                yield from [{"role": "assistant", "content": message.text}] if message.text else []
                for call in message.calls:
                    yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _answer(endpoint: Endpoint, response: Json) -> ModelResponse:
    output, usage = response["output"], response.get("usage")
    messages = [item for item in output if item["type"] == "message"]
    final = [message for message in messages if message.get("phase") != "commentary"] or messages
    parts = [part for message in final for part in message["content"]]
    calls = [item for item in output if item["type"] == "function_call"]
    reason = (response.get("incomplete_details") or {}).get("reason")
    is_refused = reason == "content_filter" or any(part["type"] == "refusal" for part in parts)
    cached = ((usage or {}).get("input_tokens_details") or {}).get("cached_tokens") or 0
    return ModelResponse(
        text="".join(part["text"] for part in parts if part["type"] == "output_text"),
        calls=tuple(ToolCall(call["call_id"], call["name"], call["arguments"]) for call in calls),
        stop="refused" if is_refused else "truncated" if response.get("status") == "incomplete" else "done",
        usage=Usage(usage["input_tokens"], usage["output_tokens"], cached) if usage else None,
        native=(endpoint, output),
    )


async def transcribe(endpoint: Endpoint, audio: bytes) -> tuple[str, Usage | None]:
    with sdks.translate_errors(openai):
        async with client(endpoint) as api:
            result = (await api.audio.transcriptions.create(model=endpoint.model, file=("voice.ogg", audio))).to_dict()
        counts: Any = result.get("usage") or {}
        usage = Usage(counts["input_tokens"], counts["output_tokens"]) if "input_tokens" in counts else None
        return str(result["text"]), usage


async def embed(endpoint: Endpoint, texts: Sequence[str]) -> tuple[list[list[float]], Usage | None]:
    with sdks.translate_errors(openai):
        async with client(endpoint) as api:
            response = await api.embeddings.create(model=endpoint.model, input=list(texts), encoding_format="float")
        vectors = [row.embedding for row in sorted(response.data, key=lambda row: row.index)]
        return vectors, Usage(response.usage.prompt_tokens) if response.usage else None
