"""A model's requests and responses, in a form that belongs to no provider."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
OnText = Callable[[str], None]
"""Called with each new piece of an answer as it arrives."""


@dataclass(frozen=True)
class Endpoint:
    provider: Literal["openai", "anthropic", "compatible", "local"]
    model: str
    key: str | None = field(default=None, repr=False)
    url: str | None = field(default=None, repr=False)
    is_strict: bool = False
    """Whether the SDK checks each response against its types, as the tests want."""

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """The model's own text, which may not be valid JSON."""


@dataclass(frozen=True)
class Usage:
    input: int = 0
    """Input tokens, including the cached ones."""
    output: int = 0
    cached: int = 0


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["user", "assistant"]
    text: str
    jpeg: bytes | None = None

    @property
    def jpeg_base64(self) -> str:
        return base64.b64encode(self.jpeg or b"").decode()


@dataclass(frozen=True)
class ModelResponse:
    text: str
    calls: tuple[ToolCall, ...] = ()
    stop: Literal["done", "truncated", "refused", "paused"] = "done"
    usage: Usage | None = None
    native: tuple[Endpoint, list[Json]] | None = None
    """The raw output, reasoning included, to be sent back unchanged to that model alone."""

    def native_output(self, endpoint: Endpoint) -> list[Json] | None:
        return self.native[1] if self.native and self.native[0] == endpoint else None


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str
    is_error: bool = False
    loads: tuple[Tool, ...] = ()
    """The deferred tools that the model has from here on."""


@dataclass(frozen=True)
class ModelRequest:
    instructions: str
    messages: Sequence[ChatMessage | ModelResponse | ToolResult]
    tools: Sequence[Tool] = ()
    max_tokens: int = 4096
    """The limit on output, which includes reasoning."""
    deferred: Sequence[Tool] = ()
    """The tools that a result may load."""

    @property
    def loaded_tools(self) -> list[Tool]:
        loaded = (tool for message in self.messages if isinstance(message, ToolResult) for tool in message.loads)
        return list({tool.name: tool for tool in (*self.tools, *loaded)}.values())


Cause = Literal["unset", "capped", "slow", "busy", "down", "key", "credit", "name", "context", "rejected", "cancelled"]


class ModelError(Exception):
    """A failed call to a model. Its text never holds a key or anything that was said."""

    def __init__(self, why: Cause, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(detail or why)
        self.reason = why
        self.retry_after = retry_after


def wrap_as_data(text: str) -> str:
    """Wrap outside text in a tag that marks it as data. Any such tag in it is defaced, so it cannot close ours."""
    return f"<outside_data>\n{re.sub('(?i)<(?=[ /]*outside)', '‹', text)}\n</outside_data>"
