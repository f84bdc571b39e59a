"""What the two SDKs have in common: how they stream, and how they fail."""

import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import httpx2

from connectors.models.messages import Cause, Json, ModelError, ToolCall

UNSTREAMED = "unstreamed"
"""The type of the one event that stands for an answer from a server that does not stream."""
_CAUSES_BY_BODY: dict[Cause, str] = {
    "credit": "insufficient_quota|billing_error|billing_hard_limit|credit balance is too low",
    "name": "model_not_found|not_found_error",
    "context": "context_length_exceeded|exceed_context_size|prompt is too long",
    "key": "authentication_error|permission_error|invalid_api_key",
    "busy": "rate_limit|overloaded|slow_down",
}
_CAUSES_BY_STATUS: dict[int, Cause] = {401: "key", 402: "credit", 403: "key", 404: "name", 429: "busy"}


async def events(stream: Any) -> AsyncIterator[Json]:
    if "json" in stream.response.headers.get("content-type", ""):
        yield {"type": UNSTREAMED, UNSTREAMED: json.loads(await stream.response.aread())}
        return
    async for event in stream:
        yield event.to_dict(warnings=False)


def error_from(body: object, status: int = 200, retry_after: float | None = None) -> ModelError:
    """Name an error's cause. Its body can quote the key or prompt, so none of it is kept.

    The body decides before the status: no credit is a 429 at OpenAI and a 400 at Anthropic, and in a stream all is 200.
    """
    text = str(body)
    named = next((cause for cause, pattern in _CAUSES_BY_BODY.items() if re.search(pattern, text)), None)
    is_rejected = (400 <= status < 500 and status not in (408, 409)) or (status == 200 and "invalid_" in text)
    cause = named or _CAUSES_BY_STATUS.get(status) or ("rejected" if is_rejected else "down")
    return ModelError(cause, f"{cause} ({'in the stream' if status == 200 else f'HTTP {status}'})", retry_after)


@contextmanager
def translate_errors(sdk: ModuleType) -> Iterator[None]:
    try:
        yield
    except sdk.APIStatusError as error:
        raise error_from(error.body, error.status_code, _seconds(error.response.headers.get("retry-after"))) from None
    except (sdk.APIError, httpx2.HTTPError, OSError) as error:
        body = getattr(error, "body", None)
        raise error_from(body) if body else ModelError("down", type(error).__name__) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError("down", f"an answer that could not be read ({type(error).__name__})") from None


def parse_arguments(call: ToolCall) -> Json:
    """Parse a call's arguments for sending back, or return none if they were malformed."""
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _seconds(header: str | None) -> float | None:
    try:
        return float(header) if header else None
    except ValueError:
        return None
