"""Subjects and their actions. Sentences, commands, buttons, tools, routes and forms all derive from these."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar, Unpack, get_type_hints

from gateway.base import Arguments, Ask, Call, Reply, Site
from gateway.language.commands import Command
from gateway.language.matching import Phrasebook
from store.messages.model import Offer
from store.messages.questions import MissingArgument
from store.records.base import Kinds, Record, Shape

if TYPE_CHECKING:
    from gateway.resources import Resource

A = TypeVar("A", bound=Arguments)
Effect = Literal["read", "write", "outbound", "none"]
Returns = Literal["record", "records", "hits", "deletion"]

APPROVAL_LASTS = timedelta(hours=1)


@dataclass(frozen=True, eq=False)
class Action(Generic[A]):
    """Something that the assistant can do. Buttons and questions store its name and arguments, so those only grow."""

    name: str
    description: str
    arguments: type[A]
    effect: Effect
    handler: Callable[[Call, A], Reply]
    tool: bool = False
    """Whether a model may call it."""
    commands: tuple[Command, ...] = ()
    http: str | None = None
    """Its path in the API."""
    mcp: str | None = None
    """Its name as an MCP tool, after the common prefix."""
    on_page: bool = False
    """Whether a plain button on the page may run it."""
    returns: Returns | None = None
    """What its data is, for the OpenAPI document."""
    is_query: bool = False
    """It only gives data, so it runs with no write lock and leaves no turn behind."""
    schema: dict[str, Any] | None = None
    """For a tool that exists only in one model turn: its parameters, which it checks by itself."""
    more_description: Callable[[Site], str] | None = None
    """The part of an MCP tool's description that depends on the installation."""

    @property
    def topic(self) -> str:
        return self.name.partition(".")[0]

    def accepts(self, *names: str) -> bool:
        return set(names) <= self.arguments.model_fields.keys()

    def __call__(self, call: Call, /, **arguments: Any) -> Reply:
        return self.handler(call, self.arguments.model_validate(arguments))

    def ask(self, arguments: A, wants: MissingArgument, question: str, *offers: Offer) -> Reply:
        """Reply by asking for one missing argument. The answer brings the action back, complete."""
        return Reply((question,), offers, asking=Ask(self.name, arguments.stored(), wants))

    def approval(self, label: str, /, **arguments: Any) -> Offer:
        """Offer a button that takes a tap, works once, and expires."""
        return Offer(label, self.name, arguments, once=True, lasts=APPROVAL_LASTS)

    def offer(self, label: str, /, *, once: bool = False, typed: str = "", **arguments: Any) -> Offer:
        return Offer(label, self.name, arguments, once, typed=tuple(typed.split()))


class Exposure(TypedDict, total=False):
    """Where an action can be reached besides sentences and buttons. See `Action`."""

    tool: bool
    commands: tuple[Command, ...]
    http: str | None
    mcp: str | None
    on_page: bool
    returns: Returns
    more_description: Callable[[Site], str]


def action(
    name: str, effect: Effect, *, arguments: type[Arguments] | None = None, **exposure: Unpack[Exposure]
) -> Callable[[Callable[[Call, A], Reply]], Action[A]]:
    """Declare an action. The handler's docstring describes it, and its second parameter's type gives its arguments."""

    def declare(handler: Callable[[Call, A], Reply]) -> Action[A]:
        return Action(name, inspect.getdoc(handler) or "", _model(handler, arguments), effect, handler, **exposure)

    return declare


def query(
    name: str, *, arguments: type[Arguments] | None = None, **exposure: Unpack[Exposure]
) -> Callable[[Callable[[Call, A], Shape]], Action[A]]:
    """Declare an action that only reads, and gives data to a program or the page."""

    def declare(read: Callable[[Call, A], Shape]) -> Action[A]:
        about, model = inspect.getdoc(read) or "", _model(read, arguments)
        return Action(name, about, model, "read", giving_data(read), is_query=True, **exposure)

    return declare


def giving_data(read: Callable[[Call, A], Shape]) -> Callable[[Call, A], Reply]:
    return lambda call, args: Reply((), data=read(call, args))


def _model(handler: Callable[..., object], arguments: type[Arguments] | None) -> Any:
    return arguments or list(get_type_hints(handler).values())[1]


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The `SUBJECT` of a package. The actions in its modules and its `sentences.toml` are found by looking."""

    kinds: tuple[type[Record], ...] = ()
    resources: tuple["Resource[Any, Any]", ...] = ()
    topics: Mapping[str, str] = field(default_factory=dict)
    """What a replay calls each prefix of its actions' names, where that differs."""
    first_tools: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a topic of a message, the tools that a model starts with."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other words that a model may use for a topic."""


class Registry:
    """All that some packages declare. Where two sentences fit a message equally, the earlier package's wins."""

    def __init__(self, packages: Iterable[str]) -> None:
        self.actions: dict[str, Action[Any]] = {}
        self._subjects: list[Subject] = []
        self._folders: list[Path] = []
        for package in map(importlib.import_module, packages):
            self._subjects.append(package.SUBJECT)
            self._folders.append(Path(package.__path__[0]))
            modules = (
                importlib.import_module(module.name)
                for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
            )
            for declared in (value for module in (package, *modules) for value in vars(module).values()):
                if isinstance(declared, Action) and self.actions.setdefault(declared.name, declared) is not declared:
                    raise ValueError(f"Two actions are called {declared.name}.")
        self.resources = {resource.kind.KIND: resource for subject in self._subjects for resource in subject.resources}
        for derived in (derived for resource in self.resources.values() for derived in resource.actions()):
            self.actions.setdefault(derived.name, derived)
        declared_kinds = (kind for subject in self._subjects for kind in subject.kinds)
        self.kinds = Kinds((*declared_kinds, *(resource.kind for resource in self.resources.values())))
        self.topics = {name: topic for subject in self._subjects for name, topic in subject.topics.items()}
        self.synonyms = {word: topic for subject in self._subjects for word, topic in subject.synonyms.items()}
        self.first_tools = {topic: names for subject in self._subjects for topic, names in subject.first_tools.items()}

    @cached_property
    def phrasebook(self) -> Phrasebook:
        files = [file for folder in self._folders if (file := folder / "sentences.toml").exists()]
        return Phrasebook(
            files, [(command, name) for name, declared in self.actions.items() for command in declared.commands]
        )

    def with_actions(self, more: Iterable[Action[Any]]) -> "Registry":
        """Return a copy that has some further actions."""
        extended = copy(self)
        extended.actions = {declared.name: declared for declared in more} | self.actions
        return extended

    @cached_property
    def changeable(self) -> list[str]:
        """The kinds of record that "it" or a name can mean, which are those that chat can change or delete."""
        return [kind for kind in self.kinds if {f"{kind}.update", f"{kind}.delete"} & self.actions.keys()]
