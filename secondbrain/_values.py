"""What a plug-in's functions take, return and raise."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any


class PluginError(Exception):
    """Stops a function, with nothing saved. Its text is shown to the user, so it names the cause and no secret."""


class UnavailableError(PluginError):
    """A failure that should pass by itself. A tick that raises it is run again later, and the user is not told."""


class Button:
    """Runs one of the plug-in's actions when it is tapped. The arguments are stored, so they have to be JSON."""

    def __init__(self, label: str, action: Callable[..., Any], /, **arguments: Any) -> None:
        self.label, self.action, self.arguments = label, action, arguments


@dataclass(frozen=True)
class Reply:
    """An action's answer, in plain text."""

    text: str
    buttons: Sequence[Button] = ()


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that a detector has noticed."""

    key: str
    """The same for as long as it is the same matter, which is reported once."""
    text: str
    evidence: str
    """What it rests on. A finding with none is dropped."""
    buttons: Sequence[Button] = ()


@dataclass(frozen=True)
class Days:
    """As an argument's type, it takes words such as "tomorrow" or "this weekend"."""

    first: date
    last: date


class PastDays(Days):
    """As an argument's type, it takes words such as "on Monday" or "last week", and reads them backwards."""


@dataclass(frozen=True, kw_only=True)
class Response:
    """The answer to `Context.request`."""

    status: int
    url: str
    """After any redirects."""
    headers: Mapping[str, str]
    """With their names in lower case."""
    content: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError:
            raise UnavailableError(f"The service's answer (HTTP {self.status}) could not be read.") from None
