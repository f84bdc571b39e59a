"""The three protocols as a server speaks them: what each refuses in a request, and how each streams an answer."""

import json
import re
from dataclasses import dataclass, field

TOKENS_IN, TOKENS_CACHED, TOKENS_OUT = 900, 600, 100


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a name and its arguments: a dict, or a string that goes as it is."""
    stop: str = "done"
    """Or "truncated", "refused", or "broken" for a stream that just ends."""


def halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def written(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _check_pairs(called, answered, names):
    assert called == answered, "each call needs its result, in order"
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in names), "bad tool name"
    assert len(names) == len(set(names)), "tool names must be unique"


class Responses:
    path = "/v1/responses"

    @staticmethod
    def read(body, headers):
        """Gives the tools' names and the tools' results."""
        assert body["store"] is False
        assert not {"temperature", "max_tokens", "stop"} & body.keys()
        items, names = body["input"], [tool["name"] for tool in body.get("tools", [])]
        results = [item for item in items if item.get("type") == "function_call_output"]
        _check_pairs(
            [item["call_id"] for item in items if item.get("type") == "function_call"],
            [one["call_id"] for one in results],
            names,
        )
        for before, item in zip([{}, *items], items, strict=False):
            if item.get("type") == "function_call" and "id" in item and before.get("type") != "function_call":
                assert any(one.get("encrypted_content") for one in items), "a call came back without its reasoning"
        return names, [one["output"] for one in results]

    @staticmethod
    def stream(says, number):
        part = (
            {"type": "refusal", "refusal": "No."}
            if says.stop == "refused"
            else {"type": "output_text", "text": says.text, "annotations": []}
        )
        output = [{"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": "sealed"}]
        if says.text or says.stop == "refused":
            output.append(
                {
                    "type": "message",
                    "id": f"msg_{number}",
                    "role": "assistant",
                    "status": "completed",
                    "content": [part],
                    "phase": "final_answer",
                }
            )
        for place, (name, arguments) in enumerate(says.calls):
            ids = {"id": f"fc_{number}_{place}", "call_id": f"call_{number}_{place}"}
            output.append({"type": "function_call", **ids, "name": name, "arguments": written(arguments)})
        response = {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 1.0,
            "model": "m",
            "output": [],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }
        yield {"type": "response.created", "sequence_number": 0, "response": response}
        for half in halves(says.text):
            place = {"item_id": f"msg_{number}", "output_index": 1, "content_index": 0}
            yield {"type": "response.output_text.delta", "sequence_number": 1, **place, "delta": half, "logprobs": []}
        usage = {
            "input_tokens": TOKENS_IN,
            "input_tokens_details": {"cached_tokens": TOKENS_CACHED, "cache_write_tokens": 0},
            "output_tokens": TOKENS_OUT,
            "output_tokens_details": {"reasoning_tokens": 10},
            "total_tokens": TOKENS_IN + TOKENS_OUT,
        }
        ending = (
            {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
            if says.stop == "truncated"
            else {"status": "completed"}
        )
        if says.stop != "broken":
            yield {
                "type": f"response.{ending['status']}",
                "sequence_number": 2,
                "response": {**response, **ending, "output": output, "usage": usage},
            }


class Messages:
    path = "/v1/messages"
    last_tools = None

    @staticmethod
    def read(body, headers):
        assert headers["Authorization"].startswith("Bearer ")
        assert body["max_tokens"]
        roles = [message["role"] for message in body["messages"]]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "roles alternate, and end on the user"
        blocks, names = (
            [block for message in body["messages"] for block in message["content"]],
            [tool["name"] for tool in body.get("tools", [])],
        )
        assert all(block["text"] for block in blocks if block["type"] == "text"), "empty text block"
        assert all(block["signature"] == "sealed" for block in blocks if block["type"] == "thinking")
        calls, results = ([block for block in blocks if block["type"] == kind] for kind in ("tool_use", "tool_result"))
        assert all(isinstance(call["input"], dict) and call.keys() == {"type", "id", "name", "input"} for call in calls)
        _check_pairs([call["id"] for call in calls], [result["tool_use_id"] for result in results], names)
        tools = json.dumps(body.get("tools", []))
        thoughts = [block for block in blocks if block["type"] == "thinking"]
        assert not thoughts or tools == Messages.last_tools, "a thinking block is bound to the tools that it saw"
        Messages.last_tools = tools
        deferred = {tool["name"] for tool in body.get("tools", []) if tool.get("defer_loading")}
        lists = (result["content"] for result in results if isinstance(result["content"], list))
        loaded = {block["tool_name"] for content in lists for block in content}
        assert loaded <= deferred, "a reference to a tool that was not deferred"
        return [name for name in names if name not in deferred - loaded], [str(result["content"]) for result in results]

    @staticmethod
    def stream(says, number):
        usage = {
            "input_tokens": TOKENS_IN - TOKENS_CACHED,
            "cache_read_input_tokens": TOKENS_CACHED,
            "output_tokens": 1,
        }
        yield {
            "type": "message_start",
            "message": {
                "id": f"msg_{number}",
                "type": "message",
                "role": "assistant",
                "model": "m",
                "content": [],
                "usage": usage,
            },
        }
        thought = [{"type": "thinking_delta", "thinking": "Hm."}, {"type": "signature_delta", "signature": "sealed"}]
        blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
        if says.text:
            blocks.append(
                ({"type": "text", "text": ""}, [{"type": "text_delta", "text": half} for half in halves(says.text)])
            )
        for place, (name, arguments) in enumerate(says.calls):
            pieces = [{"type": "input_json_delta", "partial_json": half} for half in halves(written(arguments))]
            blocks.append(({"type": "tool_use", "id": f"toolu_{number}_{place}", "name": name, "input": {}}, pieces))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        reasons = {"done": "tool_use" if says.calls else "end_turn", "truncated": "max_tokens", "refused": "refusal"}
        if says.stop != "broken":
            yield {
                "type": "message_delta",
                "delta": {"stop_reason": reasons[says.stop]},
                "usage": {"output_tokens": TOKENS_OUT},
            }
            yield {"type": "message_stop"}


class ChatCompletions:
    path = "/v1/chat/completions"

    @staticmethod
    def read(body, headers):
        messages, names = body["messages"], [tool["function"]["name"] for tool in body.get("tools", [])]
        calls, results = (
            [call for message in messages for call in message.get("tool_calls", [])],
            [one for one in messages if one["role"] == "tool"],
        )
        assert "\\\\d" not in json.dumps(body.get("tools")), "llama.cpp's grammars have no such class"
        assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calls)
        _check_pairs([call["id"] for call in calls], [result["tool_call_id"] for result in results], names)
        return names, [result["content"] for result in results]

    @staticmethod
    def stream(says, number):
        frame = {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        deltas = [{"role": "assistant"}, *({"content": half} for half in halves(says.text))]
        for index, (name, arguments) in enumerate(says.calls):
            deltas.append(
                {
                    "tool_calls": [
                        {
                            "index": index,
                            "id": f"call_{number}_{index}",
                            "type": "function",
                            "function": {"name": name, "arguments": ""},
                        }
                    ]
                }
            )
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": half}}]}
                for half in halves(written(arguments))
            ]
        yield from ({**frame, "choices": [{"index": 0, "delta": delta}]} for delta in deltas)
        reasons = {"done": "tool_calls" if says.calls else "stop", "truncated": "length", "refused": "content_filter"}
        if says.stop != "broken":
            yield {**frame, "choices": [{"index": 0, "delta": {}, "finish_reason": reasons[says.stop]}]}
            counts = {
                "prompt_tokens": TOKENS_IN,
                "completion_tokens": TOKENS_OUT,
                "total_tokens": TOKENS_IN + TOKENS_OUT,
            }
            yield {
                **frame,
                "choices": [],
                "usage": {**counts, "prompt_tokens_details": {"cached_tokens": TOKENS_CACHED}},
            }


PROTOCOLS = {"openai": Responses, "anthropic": Messages, "compatible": ChatCompletions}
