"""What a message was taken to ask for."""

from dataclasses import dataclass, field
from typing import Any, Literal

from store.values import Value

Route = Literal["personal_assistant", "workspace", "email", "general"]


@dataclass(frozen=True)
class Intent:
    action: str
    arguments: dict[str, Any] = field(default_factory=dict)
    route: Route = "personal_assistant"
    loose: bool = False
    """The sentence could as well be a title, as "cancel the gym" could. It gives way when we have asked for one."""


class Target(Value):
    """Which record the user means. With neither words nor a position, it is the one just spoken of."""

    words: str | None = None
    kind: str | None = None
    position: int | None = None
    """In the last list shown, from 1; -1 is the last."""
    every: bool = False
