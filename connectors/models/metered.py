"""The only way to call a model: within the user's budget, under a deadline, with a fallback, and with usage logged."""

import asyncio
import importlib
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any, TypeVar, cast

from connectors.media.reader import MediaReader
from connectors.media.worker import EngineUnavailableError, WorkerTimeoutError
from connectors.models.messages import Endpoint, ModelError, ModelRequest, ModelResponse, OnText, Usage
from store import telemetry
from store.accounts import usage
from store.accounts.usage import Budget, Role
from store.db.engine import Database
from store.db.scope import Scope
from store.errors import UserError
from store.records import people
from store.time.schedules import Clock

T = TypeVar("T")
_Pending = Awaitable[tuple[T, Usage | None]]
_Send = Callable[[Endpoint], _Pending[T]]

_CHAT_MODULES = {"openai": "openai_api", "anthropic": "anthropic_api", "compatible": "compatible_api"}
_MAX_WAIT_SECONDS = 2.0
_CHARACTERS_PER_TOKEN = 4
_POLL_SECONDS = 0.1
_LOCAL_PATIENCE = 4

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelConfig:
    """The models that the settings name, and their limits."""

    roles: Mapping[Role, tuple[Endpoint, ...]] = field(default_factory=dict)
    """Each role's first choice, and then its fallbacks."""
    budget: Budget = field(default_factory=Budget)
    seconds: float = 30
    """The deadline of one call."""
    can_polish: bool = False
    can_see_photos: bool = True
    can_extract: bool = False
    warnings: tuple[str, ...] = ()
    """Why a model that is named is not among the roles."""


@dataclass(frozen=True)
class Caller:
    user_id: int
    turn: int | None = None
    seconds: float | None = None
    """A deadline for all attempts together, where the work is not worth the usual wait."""
    before_each: Callable[[float], None] = lambda _seconds: None
    """Called before each attempt with the seconds that it may take."""


class Models:
    def __init__(self, choices: ModelConfig, database: Database, clock: Clock) -> None:
        self.config, self._database, self._clock = choices, database, clock
        self._stopping = threading.Event()
        self.media = MediaReader()

    def has(self, role: Role) -> bool:
        return bool(self.config.roles.get(role))

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    def stop(self) -> None:
        """Cancel the calls under way, and any after them."""
        self._stopping.set()
        self.media.stop()

    def chat(
        self, caller: Caller, role: Role, request: ModelRequest, on_text: OnText = lambda _: None
    ) -> ModelResponse:
        async def send(endpoint: Endpoint) -> tuple[ModelResponse, Usage | None]:
            answer: ModelResponse = await _import(_CHAT_MODULES[endpoint.provider]).chat(endpoint, request, on_text)
            return answer, answer.usage

        text = "".join(message.text for message in request.messages)
        characters = len(f"{request.instructions}{request.loaded_tools}{text}")
        return self._call_with_fallback(caller, role, send, estimate=characters // _CHARACTERS_PER_TOKEN)

    def transcribe(self, caller: Caller, audio: bytes, local_seconds: float | None = None) -> str:
        """Transcribe a recording. `local_seconds` is for one that nobody waits for. A worker's errors pass."""
        seconds = local_seconds or self.config.seconds * _LOCAL_PATIENCE

        def listen(endpoint: Endpoint) -> tuple[str, Usage]:
            with self._database.read() as connection:
                names = people.likely_names(Scope(connection, caller.user_id, self._clock()))
            text = self.media.transcribe(endpoint.model, audio, names, seconds=seconds, is_awaited=not local_seconds)
            return text, Usage()

        def send(endpoint: Endpoint) -> _Pending[str]:
            if endpoint.provider == "local":
                return asyncio.to_thread(listen, endpoint)
            return cast(_Pending[str], _import("openai_api").transcribe(endpoint, audio))

        # Telegram's voice notes take about 200 bytes for what a provider counts as a token.
        return self._call_with_fallback(caller, "transcribe", send, estimate=len(audio) // 200)

    def embed(self, caller: Caller, texts: Sequence[str]) -> list[list[float]]:
        def send(endpoint: Endpoint) -> _Pending[list[list[float]]]:
            return cast(_Pending[list[list[float]]], _import("openai_api").embed(endpoint, texts))

        return self._call_with_fallback(caller, "embed", send, estimate=sum(map(len, texts)) // _CHARACTERS_PER_TOKEN)

    def _call_with_fallback(self, caller: Caller, role: Role, send: _Send[T], estimate: int) -> T:
        """Try a role's models in turn. One that is busy or down gets a second try if there is no other."""
        endpoints, failure = list(self.config.roles.get(role, ())), ModelError("unset")
        deadline = monotonic() + caller.seconds if caller.seconds else None
        for attempt, endpoint in enumerate([*endpoints, *endpoints[-1:]]):
            if attempt == len(endpoints):
                wait = 0.25 if failure.retry_after is None else failure.retry_after
                if failure.reason not in ("busy", "down") or wait > _MAX_WAIT_SECONDS or self._stopping.wait(wait):
                    break
            seconds = min(self.config.seconds, deadline - monotonic()) if deadline else self.config.seconds
            if seconds <= 0:
                break
            try:
                return self._attempt(caller, role, endpoint, send=send, estimate=estimate, seconds=seconds)
            except ModelError as error:
                failure = error
                if error.reason == "cancelled":
                    break
            except (EngineUnavailableError, WorkerTimeoutError):
                if not endpoints[attempt + 1 :]:
                    raise
        raise failure

    def _attempt(
        self, caller: Caller, role: Role, endpoint: Endpoint, send: _Send[T], estimate: int, seconds: float
    ) -> T:
        """Make one call. It is recorded first, with an estimate that stands unless the provider gives a count."""
        is_free = endpoint.provider == "local"
        with self._database.write() as connection:
            scope = Scope(connection, caller.user_id, self._clock(), turn=caller.turn)
            if not is_free and (period := usage.exhausted_period(scope, self.config.budget)):
                raise ModelError("capped", period)
            call_id = usage.begin_call(scope, role, str(endpoint), 0 if is_free else estimate)
        caller.before_each(seconds)
        if not is_free:
            _import(_CHAT_MODULES[endpoint.provider] if role in ("chat", "summarise") else "openai_api")
        try:  # The local worker keeps a deadline of its own.
            with telemetry.span("model_call", role=role, model=str(endpoint)) as traced:
                output, tokens = asyncio.run(self._with_deadline(inf if is_free else seconds, send(endpoint)))
                traced |= {"input_tokens": tokens.input, "output_tokens": tokens.output} if tokens else {}
        except (EngineUnavailableError, WorkerTimeoutError, UserError):
            self._record_outcome(caller, call_id, "failed", tokens=Usage())
            raise
        except ModelError as failure:
            _log.warning("A call to %s failed: %s.", endpoint, failure)
            may_be_billed = failure.reason in ("slow", "cancelled")
            outcome, tokens = ("cancelled", None) if may_be_billed else ("failed", Usage())
            self._record_outcome(caller, call_id, outcome, tokens=tokens)
            raise
        self._record_outcome(caller, call_id, "ok", tokens=tokens)
        return output

    async def _with_deadline(self, seconds: float, work: Awaitable[T]) -> T:
        """Await a call until its deadline. The SDKs' timeouts are per read, so a trickle would never meet them."""
        task, deadline = asyncio.ensure_future(work), monotonic() + seconds
        while not self._stopping.is_set() and (remaining := deadline - monotonic()) > 0:
            if (await asyncio.wait([task], timeout=min(remaining, _POLL_SECONDS)))[0]:
                return task.result()
        task.cancel()
        await asyncio.wait([task], timeout=1)
        if self._stopping.is_set():
            raise ModelError("cancelled")
        raise ModelError("slow", f"no answer in {seconds:.0f} s")

    def _record_outcome(self, caller: Caller, call_id: int, outcome: str, tokens: Usage | None) -> None:
        with self._database.write() as connection:
            counts = (tokens.input, tokens.output, tokens.cached) if tokens else None
            usage.end_call(Scope(connection, caller.user_id, self._clock()), call_id, outcome, counts)


def _import(name: str) -> Any:
    """Import a provider's module. An SDK's first import takes seconds, so do it before a deadline starts."""
    return importlib.import_module(f"connectors.models.{name}")
