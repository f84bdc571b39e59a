"""What a plug-in declares."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

from secondbrain._context import CommandContext, Context, Function
from secondbrain._values import Finding, Reply

NAME = re.compile(r"[a-z][a-z0-9_]{0,31}")

_Action = TypeVar("_Action", bound=Callable[..., str | Reply | None])
_Tick = TypeVar("_Tick", bound=Callable[[Context], None])
_Section = TypeVar("_Section", bound=Callable[[Context], Iterable[str]])
_Find = TypeVar("_Find", bound=Callable[[Context], Iterable[Finding]])
_Channel = TypeVar("_Channel", bound=Callable[[Context, str, str], None])
_Command = TypeVar("_Command", bound=Callable[[CommandContext, list[str]], None])
_Route = TypeVar("_Route", bound=Callable[[Context, dict[str, Any]], dict[str, Any]])


def _checked(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"“{name}” is not a name: use up to 32 small letters, digits and _, beginning with a letter.")
    return name


@dataclass(frozen=True)
class Setting:
    """Something that each user sets, with /plugins or on the page."""

    name: str
    about: str
    _: KW_ONLY
    default: str = ""
    choices: Sequence[str] = ()
    required: bool = False
    """Until it is set, the plug-in's functions are not run."""
    secret: bool = False
    """It is stored encrypted, and is never shown or exported."""


class Detector:
    """A kind of finding, with a line and a switch in /stats. `Plugin.detector` makes one."""

    def __init__(self, name: str, label: str) -> None:
        self.name, self.label = name, label
        self._find: Function | None = None

    def __call__(self, find: _Find) -> _Find:
        """Have a function run every hour. What it finds goes to the user, within the observer's daily limit."""
        self._find = find
        return find


@dataclass(frozen=True)
class DeclaredAction:
    function: Function
    command: str | None
    sentences: tuple[str, ...]
    guesses: tuple[str, ...]
    read_only: bool
    tool: bool


@dataclass
class Declarations:
    """All that a plug-in has declared, for the program that runs it."""

    title: str
    about: str
    settings: dict[str, Setting]
    owner_only: bool
    actions: dict[str, DeclaredAction] = field(default_factory=dict)
    tick: Function | None = None
    every: timedelta = timedelta()
    sections: dict[str, Function] = field(default_factory=dict)
    detectors: dict[str, Detector] = field(default_factory=dict)
    channel: Function | None = None
    commands: dict[str, Function] = field(default_factory=dict)
    routes: dict[str, Function] = field(default_factory=dict)


class Plugin:
    """A module is a plug-in if its `plugin` is one of these. Its name is that of its folder or its entry point."""

    def __init__(self, title: str, about: str, *, settings: Sequence[Setting] = (), owner_only: bool = False) -> None:
        """Set `owner_only` if it reads the host, which invited members must not."""
        self._declared = Declarations(title, about, {_checked(one.name): one for one in settings}, owner_only)

    def action(
        self,
        *,
        command: str | None = None,
        sentences: Sequence[str] = (),
        guesses: Sequence[str] = (),
        read_only: bool = False,
        tool: bool = False,
    ) -> Callable[[_Action], _Action]:
        """Declare an action: a function of a context and its own typed arguments. To decline, it returns None.

        What follows `command` is its first argument. In `sentences`, `{name}` is that argument. `guesses` are
        looser sentences, tried only on a message that the assistant would otherwise search for or give up on. As a
        `tool` it is described to a model by its docstring, and needs the user's tap unless it is `read_only`.
        """

        def declare(function: _Action) -> _Action:
            sure, loose = ((some,) if isinstance(some, str) else tuple(some) for some in (sentences, guesses))
            declared = DeclaredAction(function, command and _checked(command), sure, loose, read_only, tool)
            if self._declared.actions.setdefault(function.__name__, declared) is not declared:
                raise ValueError(f"Two actions are called {function.__name__}.")
            return function

        return declare

    def tick(self, *, every: timedelta) -> Callable[[_Tick], _Tick]:
        """Declare the function that runs by itself: at once when switched on or set up, and then at an interval."""
        if every < timedelta(minutes=1) or self._declared.tick:
            raise ValueError("A plug-in has one tick, at most once a minute.")

        def declare(function: _Tick) -> _Tick:
            self._declared.tick, self._declared.every = function, every
            return function

        return declare

    def section(self, title: str) -> Callable[[_Section], _Section]:
        """Declare a section of the morning brief. The function gives its lines, and with none it is left out."""
        return _adding(self._declared.sections, title)

    def detector(self, name: str, label: str) -> Detector:
        """Declare a detector. Use it as a decorator, or pass it to `Context.admit`."""
        return self._declared.detectors.setdefault(_checked(name), Detector(name, label))

    def channel(self, send: _Channel) -> _Channel:
        """Declare the function that is given the title and text of each notice that Telegram is not taking."""
        self._declared.channel = send
        return send

    def command(self, name: str) -> Callable[[_Command], _Command]:
        """Declare `secondbrain NAME`. The function gets the rest of the command line."""
        return _adding(self._declared.commands, _checked(name))

    def route(self, name: str) -> Callable[[_Route], _Route]:
        """Declare `POST /plugins/PLUGIN/NAME`, behind the plug-in's token. The function takes and returns JSON."""
        return _adding(self._declared.routes, _checked(name))


def _adding(functions: dict[str, Function], name: str) -> Callable[[Any], Any]:
    def declare(function: Function) -> Function:
        functions[name] = function
        return function

    return declare
