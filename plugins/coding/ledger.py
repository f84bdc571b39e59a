"""What the server is told of a run, and what it keeps."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from plugins.coding.masking import mask
from secondbrain import Context

PREFIX = "Second Brain"
"""What all that we say to the agent begins with."""
_MOST = {"constraints": 10, "tried": 20, "advice": 20, "helpers": 5, "seen": 300}
_MOST_FILES, _MOST_FAILURES = 50, 30

Masked = Annotated[str, AfterValidator(mask)]
"""The hook has masked it already, but the server does not count on that."""
Session = Annotated[str, Field(pattern=r"^[\x21-\x7e]{1,200}$")]


class Event(BaseModel):
    id: str = Field(max_length=40)
    at: float = 0
    kind: str
    session: Session
    project: str = Field(max_length=4096)
    is_late: bool = False
    """It was spooled, so nobody waits for an answer to it."""
    text: Masked = ""
    detail: str = ""
    tool: str = ""
    command: Masked = ""
    file: str | None = None
    is_edit: bool = False
    has_failed: bool = False
    checksum: int | None = None
    undone: Masked | None = None
    conversation: list[tuple[Masked, Masked]] = []
    outline: list[str] = []
    is_helpers: bool = False
    """The tool call is a helper agent's, to whom the user's replies must not go."""
    is_held: bool = False
    is_busy: bool = False
    """Work goes on in the background, and will wake it."""


class Advice(BaseModel):
    detector: str
    key: str
    text: str
    evidence: str
    subject: str = ""
    """The command or file that it is about."""
    turn: int = 0
    edit: int = 0
    """The run's count of edits when it was found."""
    state: Literal["pending", "said", "judged"] = "pending"


class TestRun(BaseModel):
    command: str
    failure: str | None
    edit: int
    turn: int


class Wait(BaseModel):
    key: str
    since: datetime
    text: str
    needs_keyboard: bool = False


class Run(BaseModel):
    """One session's ledger. A turn is one instruction from the user, and all that the agent does about it."""

    session: str
    project: str
    state: Literal["working", "stopped", "ended"] = "working"
    heard_at: datetime
    goal: str = ""
    request: str = ""
    constraints: list[str] = []
    tried: list[str] = []
    advice: list[Advice] = []
    helpers: list[str] = []
    conclusion: str = ""
    files: dict[str, int | None] = {}
    """The checksum that the agent left each with."""
    outline: list[str] = []
    failures: dict[str, int] = {}
    last_test: TestRun | None = None
    turn: int = 0
    turn_began: datetime | None = None
    held_in: int = -1
    woken_in: int = -1
    stops: int = 0
    edits: int = 0
    last_edit: tuple[int, int, str] | None = None
    """Of code rather than prose: its number, its turn and its file."""
    checked_edit: int = 0
    wait: Wait | None = None
    seen: list[str] = []
    passed_on: tuple[str, list[str]] | None = None
    """The event that the user's last replies were the answer to, in case the hook never got it."""
    days: dict[str, date] = {}
    """By a hash of each exchange, the day whose capture has it."""

    @property
    def name(self) -> str:
        return re.split(r"[\\/]", self.project.rstrip("\\/"))[-1][:80] or "a project"

    def begin_turn(self, now: datetime) -> None:
        self.turn, self.turn_began, self.state, self.conclusion = self.turn + 1, now, "working", ""

    def digest(self) -> list[str]:
        said = [advice.text for advice in self.advice if advice.state != "pending"]
        return [
            *([f"Goal: {self.goal}"] if self.goal else []),
            *([f"Last request: {self.request}"] if self.request != self.goal else []),
            *(f"- Constraint: {text}" for text in self.constraints),
            *(f"- Tried: {text}" for text in self.tried[-8:]),
            *(f"- Helper {text[:300]}" for text in self.helpers[-2:]),
            *(f"- Advised: {text}" for text in said[-3:]),
        ]


def load(context: Context, session: str) -> Run | None:
    return Run.model_validate(stored) if (stored := context.storage.get(f"run:{session}")) else None


def load_all(context: Context) -> Iterator[Run]:
    return (Run.model_validate(context.storage[key]) for key in list(context.storage) if key.startswith("run:"))


def save(context: Context, run: Run) -> None:
    stored = run.model_dump(mode="json")
    stored |= {name: stored[name][-most:] for name, most in _MOST.items()}
    stored["files"], stored["failures"] = (
        dict(list(stored[name].items())[-most:])
        for name, most in (("files", _MOST_FILES), ("failures", _MOST_FAILURES))
    )
    context.storage[f"run:{run.session}"] = stored


def shorten(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
